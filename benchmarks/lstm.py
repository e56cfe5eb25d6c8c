"""Whole epochs of a 40-learner bag, beside `torch.nn.LSTM` learner by learner and the same bag under autograd.

    python benchmarks/lstm.py [--precision float32] [--device cpu] [--batch-size 32]
    python benchmarks/lstm.py --paper-size

The inputs are random numbers: this measures speed, not skill. It needs only torch and Lightning.
"""

import argparse
import json
import time
from dataclasses import replace
from statistics import median
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn

from hazecast.models.lstm.activations import with_slope
from hazecast.models.lstm.bag import BagData
from hazecast.models.lstm.cell import next_states
from hazecast.models.lstm.hardware import bags_at_once, on_this_machine
from hazecast.models.lstm.kernels import COMPILER_OPTIONS
from hazecast.models.lstm.learners import draw_learner
from hazecast.models.lstm.network import BatchedLstm, Weights
from hazecast.models.lstm.settings import Training
from hazecast.models.lstm.training import train_bags

LEARNERS, STEPS = 40, 15
SAMPLES = 1280
TIMED_EPOCHS = 3
DISTRICTS_BY_REGION = [5, 4, 5, 3, 1, 1]
DAYS_A_GROUP = 639  # Three months of seven years.


def cell(gates: Tensor, state: Tensor, head: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    hidden, state = next_states(gates.float(), state, with_slope("sin", state)[0])
    return hidden.to(gates.dtype), state, head[..., 0] + (head[..., 1:] * hidden).sum(-1)


compiled_cell = torch.compile(cell, dynamic=False, options=COMPILER_OPTIONS)


class AutogradLstm(BatchedLstm):
    """The same batched network, polynomials and Adam, with the backward pass left to autograd and `torch.compile`."""

    def outputs(self, weights: Weights, samples: Tensor, rows: Tensor, tape: list | None = None) -> Tensor:
        if tape is None:
            return super().outputs(weights, samples, rows)
        with torch.enable_grad(), torch.compiler.config.patch(unbacked_sources=""):
            leaves = [part.detach().requires_grad_() for part in weights]
            # Two products a step spare autograd the gradient of the inputs.
            units = weights.head.shape[-1] - 1
            by_input, recurrent = leaves[0].to(samples.dtype).split([samples.shape[-1], units], 1)
            state, hidden, outputs = weights.head.new_zeros(*rows.shape, units).requires_grad_(), None, []
            for inputs in samples[:-1]:
                gates = torch.bmm(inputs[rows], by_input)
                gates = gates if hidden is None else gates.baddbmm_(hidden, recurrent)
                hidden, state, output = compiled_cell(gates, state, leaves[1])
                outputs.append(output)
            tape += [torch.stack(outputs), leaves]
        return tape[0].detach()

    def gradients(self, weights: Weights, tape: list, d_outputs: Tensor) -> Weights:
        return Weights(*torch.autograd.grad(*tape, d_outputs))


def random_bag(samples: int, inputs: int, number: int = 0) -> BagData:
    values = np.random.default_rng(number).random((samples, STEPS, inputs), dtype=np.float32) - 0.5
    targets = values[..., :4].sum(-1) * values[..., 4].cumsum(1) / 4
    return BagData(values, targets, np.arange(samples) // 16, number * LEARNERS + np.arange(LEARNERS))


def bag_epoch(bag: BagData, training: Training) -> float:
    """Seconds an epoch, with validation and Lightning, after a first epoch that compiles."""
    ends: list[float] = []

    def clock() -> None:
        if training.device == "cuda":
            torch.cuda.synchronize()
        ends.append(time.perf_counter())

    train_bags([bag], replace(training, max_epochs=1 + TIMED_EPOCHS), clock)
    return median(np.diff(ends))


def autograd_epoch(bag: BagData, training: Training) -> float:
    with patch("hazecast.models.lstm.module.BatchedLstm", AutogradLstm):
        return bag_epoch(bag, training)


def nn_lstm_epoch(bag: BagData, training: Training) -> float:
    """Seconds for the same epoch, one learner after another, in float32. Its cell has tanh, since it has no other."""
    size, device = training.hidden_units, training.device
    inputs, targets = torch.tensor(bag.inputs, device=device), torch.tensor(bag.targets, device=device)
    seconds = []
    for seed in [bag.seeds[0], *bag.seeds]:
        learner = draw_learner(bag, seed, training)
        lstm = nn.LSTM(size, size, batch_first=True).to(device)
        head = nn.Linear(size, 1).to(device)
        optimiser = torch.optim.Adam([*lstm.parameters(), *head.parameters()], training.learning_rate, fused=True)
        start = time.perf_counter()
        for rows in torch.tensor(learner.bootstrap, device=device).split(training.batch_size):
            optimiser.zero_grad()
            nn.functional.mse_loss(head(lstm(inputs[rows])[0])[..., 0], targets[rows]).backward()
            optimiser.step()
        with torch.no_grad():
            rows = learner.validation
            nn.functional.mse_loss(head(lstm(inputs[rows])[0])[..., 0], targets[rows]).item()
        seconds.append(time.perf_counter() - start)
    return sum(seconds[1:])  # The first warms up.


def side_by_side(training: Training) -> dict[str, float]:
    """The worst ratios."""
    print(f"units {'bag, s':>8} {'nn.LSTM, s':>11} {'autograd, s':>12} {'vs_nn_lstm':>11} {'vs_autograd':>12}")
    ratios = []
    for size in (16, 32, 64):
        torch.compiler.reset()  # As in a run, which compiles for one size.
        bag, sized = random_bag(SAMPLES, size), replace(training, hidden_units=size)
        ours, *rivals = (epoch(bag, sized) for epoch in (bag_epoch, nn_lstm_epoch, autograd_epoch))
        ratios.append(np.array(rivals) / ours)
        print("{:5} {:8.3f} {:11.3f} {:12.3f} {:11.2f} {:12.2f}".format(size, ours, *rivals, *ratios[-1]))
    return dict(zip(["vs_nn_lstm", "vs_autograd"], np.min(ratios, axis=0).round(2).tolist(), strict=True))


def paper_size(training: Training) -> dict[str, float]:
    """All 2,880 learners for 50 epochs, timed from the samples in memory to the weights, compilation included."""
    sizes = [districts * DAYS_A_GROUP for districts in DISTRICTS_BY_REGION for _ in range(12)]
    bags = [random_bag(size, 64, number) for number, size in enumerate(sizes)]
    together = bags_at_once(LEARNERS, (max(sizes), STEPS, 64), training)
    ends: list[float] = []
    start = time.perf_counter()
    trained = [
        bag
        for first in range(0, len(bags), together)
        for bag in train_bags(bags[first : first + together], training, lambda: ends.append(time.perf_counter()))
    ]
    figures = {
        "learners": sum(len(bag.seeds) for bag in trained),
        "seconds": round(time.perf_counter() - start, 1),
        "first_epoch_seconds": round(ends[0] - start, 1),
        "validation_loss": float(np.mean([bag.validation_loss.min(axis=1) for bag in trained])),
    }
    print("\n".join(f"{name:20} {value:g}" for name, value in figures.items()))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--precision", choices=["auto", "float32", "bfloat16"], default="auto")
    parser.add_argument("--paper-size", action="store_true", help="train 2,880 learners for 50 epochs")
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--no-compile", action="store_true")
    options = parser.parse_args()
    training = Training(
        hidden_units=64,
        activation="sin",
        batch_size=options.batch_size,
        learning_rate=0.003,
        max_epochs=50,
        max_steps=10_000,
        patience=50,
        device=options.device,
        precision=options.precision,
        compile=not options.no_compile,
    )
    training = on_this_machine(training)
    figures = paper_size(training) if options.paper_size else side_by_side(training)
    device = torch.cuda.get_device_name() if training.device == "cuda" else f"{torch.get_num_threads()} CPU threads"
    print(json.dumps({**figures, "device": device, "precision": training.precision}))


if __name__ == "__main__":
    main()
