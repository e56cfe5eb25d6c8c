"""The Lightning module that trains the learners of one or many bags together."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn.functional import pad

from hazecast.models.lstm.bag import Bag, BagData
from hazecast.models.lstm.kernels import Kernels, adam_update, compiled_kernels
from hazecast.models.lstm.learners import draw_learner
from hazecast.models.lstm.network import BatchedLstm, Step, Weights, by_step
from hazecast.models.lstm.settings import Training

BLANK_ROW = 0  # A sample with no targets, which fills short batches.
ALIGNMENT = 8  # Tensor cores and vector registers want it, and kernels are compiled for each width.


class _AdamState(NamedTuple):
    weights: Tensor
    mean: Tensor
    square: Tensor
    steps: Tensor

    @classmethod
    def start(cls, weights: Tensor) -> Self:
        return cls(weights, torch.zeros_like(weights), torch.zeros_like(weights), weights.new_zeros(len(weights), 1))


class _Rows:
    """Each running learner's rows of the samples, kept on the device. Iterating gives batches, (learner, batch)."""

    def __init__(self, rows: list[np.ndarray], batch_size: int, device: torch.device) -> None:
        self._batch_size = batch_size
        self._batches = np.array([math.ceil(len(learner_rows) / batch_size) for learner_rows in rows])
        table = np.full((len(rows), self._batches.max() * batch_size), BLANK_ROW)
        for line, learner_rows in zip(table, rows, strict=True):
            line[: len(learner_rows)] = learner_rows
        self._table = torch.from_numpy(table).to(device)

    def __iter__(self) -> Iterator[Tensor]:
        for number, batch in enumerate(self._table.split(self._batch_size, 1)[: self._batches.max()]):
            yield batch[: np.flatnonzero(self._batches > number)[-1] + 1].clone(memory_format=torch.contiguous_format)

    def keep(self, learners: np.ndarray) -> None:
        self._table, self._batches = self._table[learners], self._batches[learners]

    def shuffle(self, epoch: int) -> None:
        """Samples of one size share a permutation. Each was drawn in an order of its own, so their batches differ."""
        for batches in np.unique(self._batches).tolist():
            learners, size = self._batches == batches, batches * self._batch_size
            self._table[learners, :size] = self._table[learners][:, np.random.default_rng(epoch).permutation(size)]


class SinLstm(LightningModule):
    """Learners with their own samples, weights, optimiser state and early stopping.

    They are held in order of falling sample size, so those with batches left in an epoch are always the first rows
    of every tensor. A learner that stops is cut out, and costs nothing further.
    """

    def __init__(self, bags: Sequence[BagData], training: Training) -> None:
        super().__init__()
        self.automatic_optimization = False
        self._bags, self._training = bags, training
        self._learners = [draw_learner(bag, seed, training) for bag in bags for seed in bag.seeds]
        first_rows_of_bags = 1 + np.cumsum([0] + [len(bag.inputs) for bag in bags[:-1]])
        first_rows = np.repeat(first_rows_of_bags, [len(bag.seeds) for bag in bags])
        batches = np.array([len(learner.bootstrap) // training.batch_size for learner in self._learners])
        self._last_epochs = np.minimum(training.max_epochs, training.max_steps // batches)
        self._running = np.argsort(-batches, kind="stable")
        learners = [(self._learners[index], first_rows[index]) for index in self._running]
        layout = training.batch_size, torch.device(training.device)
        self._training_rows = _Rows([first + learner.bootstrap for learner, first in learners], *layout)
        self._validation_rows = _Rows([first + learner.validation for learner, first in learners], *layout)
        self._losses = np.full((2, len(self._learners), training.max_epochs), np.nan, dtype=np.float32)

    def on_fit_start(self) -> None:
        training, device = self._training, self.device
        self._network = BatchedLstm(
            training.activation, compiled_kernels(device.type) if training.compile else Kernels()
        )
        self._rate = torch.tensor(training.learning_rate, device=device)

        # Narrower bags get blank inputs in front. Their weights stay zero.
        width = max(bag.inputs.shape[-1] for bag in self._bags)
        width += -(width + 1) % ALIGNMENT
        self._samples, self._targets = self._joined_samples(width), self._joined_targets()
        self._best = self._initial_weights(width)
        self._adam = [_AdamState.start(weights[self._running].flatten(1)) for weights in self._best]

    def _joined_samples(self, width: int) -> Tensor:
        """(step, row, input): the blank row, then each bag's samples."""
        precision = getattr(torch, self._training.precision)
        inputs = [torch.as_tensor(bag.inputs, device=self.device).to(precision) for bag in self._bags]
        padded = [pad(bag_inputs, (width - bag_inputs.shape[-1], 0)) for bag_inputs in inputs]
        return by_step(torch.cat([torch.zeros_like(padded[0][:1]), *padded]))

    def _joined_targets(self) -> Tensor:
        """(step, row), with the rows of `_joined_samples`."""
        targets = torch.from_numpy(np.concatenate([bag.targets for bag in self._bags])).float()
        return pad(targets.T, (1, 0), value=torch.nan).contiguous().to(self.device)

    def _initial_weights(self, width: int) -> Weights:
        hidden = self._training.hidden_units
        gates = np.zeros((len(self._learners), width + 1 + hidden, 4 * hidden), "float32")
        for padded, learner in zip(gates, self._learners, strict=True):
            padded[-len(learner.gates) :] = learner.gates
        head = np.stack([learner.head for learner in self._learners])
        return Weights(torch.from_numpy(gates).to(self.device), torch.from_numpy(head).to(self.device))

    def configure_optimizers(self) -> None:
        """`adam_update` steps every learner on its own."""

    def train_dataloader(self) -> _Rows:
        return self._training_rows

    def val_dataloader(self) -> _Rows:
        return self._validation_rows

    def on_train_epoch_start(self) -> None:
        # Squared errors and their counts, for training and for validation.
        self._totals = torch.zeros(2, 2, len(self._running), device=self.device)

    @torch.no_grad()
    def training_step(self, rows: Tensor) -> None:
        tape: list[Step] = []
        errors, counts = self._errors(rows, self._totals[0], tape)
        gradients = self._network.gradients(self._weights(len(rows)), tape, 2 * errors / counts.clamp(min=1)[:, None])
        updates = self._network.kernels.adam, adam_update  # The head is too small to repay compiling.
        for update, state, gradient in zip(updates, self._adam, gradients, strict=True):
            weights, mean, square, steps = (part[: len(rows)] for part in state)
            update(weights, gradient.flatten(1), mean, square, steps, self._rate)

    def validation_step(self, rows: Tensor) -> None:
        self._errors(rows, self._totals[1])

    def on_train_epoch_end(self) -> None:
        """Keep the weights of each learner that improved, and cut out those that are done."""
        epoch = self.current_epoch
        self._losses[:, self._running, epoch] = (self._totals[:, 0] / self._totals[:, 1]).cpu().numpy()
        validation = np.nan_to_num(self._losses[1, self._running, : epoch + 1], nan=np.inf)
        stale_epochs = epoch - validation.argmin(axis=1)
        for best, current in zip(self._best, self._weights(len(self._running)), strict=True):
            best[self._running[stale_epochs == 0]] = current[stale_epochs == 0]
        going = (stale_epochs < self._training.patience) & (epoch + 1 < self._last_epochs[self._running])
        if not going.all():
            self._running = self._running[going]
            self._adam = [_AdamState(*(part[going] for part in state)) for state in self._adam]
            self._training_rows.keep(going)
            self._validation_rows.keep(going)
        self._training_rows.shuffle(epoch)
        self.trainer.should_stop = not going.any()

    def trained_bags(self) -> list[Bag]:
        gates, head = (weights.cpu().numpy() for weights in self._best)
        bags, end = [], 0
        for bag in self._bags:
            learners = slice(end, end := end + len(bag.seeds))
            unpadded = np.ascontiguousarray(gates[learners, -len(self._learners[learners.start].gates) :])
            bags.append(Bag(unpadded, head[learners], bag.seeds, *self._losses[:, learners]))
        return bags

    def _weights(self, learners: int) -> Weights:
        return Weights(
            *(
                state.weights[:learners].view(learners, *shaped.shape[1:])
                for state, shaped in zip(self._adam, self._best, strict=True)
            )
        )

    def _errors(self, rows: Tensor, totals: Tensor, tape: list[Step] | None = None) -> tuple[Tensor, Tensor]:
        """Errors (step, learner, batch), zero where there is no target, and each learner's count of targets."""
        targets = self._targets[:, rows]
        absent = targets.isnan()
        outputs = self._network.outputs(self._weights(len(rows)), self._samples, rows, tape)
        errors = (outputs - targets).masked_fill_(absent, 0)
        counts = (~absent).sum((0, 2))
        totals[0, : len(rows)] += errors.square().sum((0, 2))
        totals[1, : len(rows)] += counts
        return errors, counts
