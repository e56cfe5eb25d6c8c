"""A bag of learners: its training data, and what training leaves."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from hazecast.models.lstm.cell import Activations, next_states
from hazecast.models.lstm.settings import Activation

PREDICTION_ROWS = 2048
"""Samples times learners. So many at once stay in the processor's cache."""


@dataclass(frozen=True)
class BagData:
    """Scaled samples, shared by the learners of a bag."""

    inputs: np.ndarray
    """(sample, step, input), with no gaps."""
    targets: np.ndarray
    """(sample, step), NaN where a step has none."""
    blocks: np.ndarray
    """(sample,): a block goes whole to training or to validation. There must be at least two."""
    seeds: np.ndarray
    """(learner,): all that sets one learner apart from another."""


@dataclass(frozen=True)
class Bag:
    """Trained learners, each with the weights of its best epoch. Loss curves are NaN after a learner stops."""

    gates: np.ndarray
    head: np.ndarray
    seeds: np.ndarray
    training_loss: np.ndarray
    validation_loss: np.ndarray

    @property
    def best_epochs(self) -> np.ndarray:
        """Counted from 1."""
        return np.nanargmin(self.validation_loss, axis=1) + 1

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def first(self, learners: int) -> Self:
        """The smaller bag that the first seeds alone would have given."""
        return type(self)(**{name: values[:learners] for name, values in self.arrays().items()})

    def predict(self, inputs: np.ndarray, activation: Activation) -> np.ndarray:
        """Every learner's outputs, (learner, sample, step). It uses numpy, so that a morning need not import torch."""
        activations = Activations(lambda value: 0.5 + 0.5 * np.tanh(0.5 * value), getattr(np, activation))
        blocks = np.array_split(inputs.astype(np.float32), 1 + len(inputs) * len(self.seeds) // PREDICTION_ROWS)
        return np.concatenate([self._outputs(block, activations) for block in blocks], axis=1)

    def _outputs(self, inputs: np.ndarray, activations: Activations) -> np.ndarray:
        """Samples lie along the last axis in memory, which makes each gate one long run."""
        (samples, steps, width), learners = inputs.shape, len(self.seeds)
        joined = np.zeros((learners, self.gates.shape[1], samples), np.float32)
        joined[:, width], cell, outputs = 1, np.float32(0), np.empty((learners, samples, steps), np.float32)
        for step in range(steps):
            joined[:, :width] = inputs[:, step].T
            hidden, cell = next_states((self.gates.mT @ joined).mT, cell, activations)
            joined[:, width + 1 :] = hidden.mT
            outputs[..., step] = (self.head @ joined[:, width:])[:, 0]
        return outputs
