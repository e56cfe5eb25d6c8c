"""A small bag of neural networks that gives the quantiles of a day's value from the situation. It needs numpy alone."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from hazecast.features.daily.situation import Named

NORMAL_SCORES = np.linspace(-3, 3, 13)
"""The quantiles lie at these points of a standard normal: from 0.13% to 99.87%."""
LEVELS = ndtr(NORMAL_SCORES).astype("f4")
MEDIAN = len(LEVELS) // 2
_GAP, _LEVEL = np.indices((len(LEVELS), len(LEVELS)))
OUTWARD = np.select([_GAP > MEDIAN, _GAP < MEDIAN], [1.0 * (_LEVEL >= _GAP), -1.0 * (_LEVEL <= _GAP)], 1).astype("f4")
"""Takes the median and the gaps on either side of it to the quantiles, which so cannot cross."""
LOSS_WEIGHTS = (np.exp(NORMAL_SCORES**2 / 4) / np.exp(NORMAL_SCORES**2 / 4).mean()).astype("f4")
"""The tails have few cases to learn from, so their pinball loss counts for more."""
LEARNERS = 5
HIDDEN_UNITS = 48
BLOCK_ROWS = 256
"""So many at once stay in the processor's cache."""
WARM_UP_STEPS = 20
ADAM_DECAYS = (0.9, 0.99)


class Optimiser(NamedTuple):
    learning_rate: float
    weight_decay: float
    input_noise: np.ndarray
    """By input: the standard deviation of noise added in training, so that no day is learned by heart."""


@dataclass(frozen=True)
class QuantileModel:
    inputs: list[str]
    parameters: list[np.ndarray]
    """The weights and then the biases of each of three layers. The first axis is the learner."""

    @classmethod
    def untrained(cls, inputs: list[str], random: np.random.Generator) -> Self:
        """He et al.'s (2015) initial weights, with an output layer that starts near a narrow normal distribution."""
        parameters = []
        for (width_in, width), gain in zip(
            pairwise([len(inputs), HIDDEN_UNITS, HIDDEN_UNITS, len(LEVELS)]), (1.4, 1.4, 0.1), strict=True
        ):
            weights = random.normal(0, gain / np.sqrt(width_in), (LEARNERS, width_in, width))
            parameters += [weights.astype("f4"), np.zeros((LEARNERS, 1, width), "f4")]
        parameters[-1][..., np.arange(len(LEVELS)) != MEDIAN] = -2
        return cls(inputs, parameters)

    def matrix(self, inputs: Named) -> np.ndarray:
        """(row, input)."""
        return np.array([inputs[name] for name in self.inputs], float).T

    def learner(self, number: int) -> Self:
        return replace(self, parameters=[values[number : number + 1] for values in self.parameters])

    def quantiles(self, x: np.ndarray) -> np.ndarray:
        """(row, level), averaged over the learners, in the precision of `x`."""
        parameters = [values.astype(x.dtype) for values in self.parameters]
        blocks = np.array_split(x, 1 + len(x) // BLOCK_ROWS)
        return np.concatenate([_layers(parameters, block)[-1].mean(axis=0) for block in blocks]) @ OUTWARD

    def trained(self, x: np.ndarray, y: np.ndarray, batches: np.ndarray, optimiser: Optimiser, seed: int) -> Self:
        """By AdamW (Loshchilov and Hutter 2019) on the pinball loss. `batches` is (step, learner, row number)."""
        parameters = [values.astype("f4") for values in self.parameters]
        means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
        random, (first, second) = np.random.default_rng(seed), ADAM_DECAYS
        for step, rows in enumerate(batches, 1):
            noise = random.standard_normal((rows.shape[1], x.shape[1]), "f4") * optimiser.input_noise.astype("f4")
            rate = optimiser.learning_rate * min(step / WARM_UP_STEPS, 1) * (1 - (step - 1) / len(batches))
            gradients = pinball_gradients(parameters, x[rows] + noise, y[rows])
            for number, (values, gradient) in enumerate(zip(parameters, gradients, strict=True)):
                means[number] += (1 - first) * (gradient - means[number])
                squares[number] += (1 - second) * (gradient**2 - squares[number])
                direction = means[number] / (1 - first**step) / (np.sqrt(squares[number] / (1 - second**step)) + 1e-7)
                values -= rate * (direction + optimiser.weight_decay * values * (number % 2 == 0))
        return replace(self, parameters=parameters)


def _layers(parameters: list[np.ndarray], x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both hidden layers, and the median with its gaps."""
    first = np.maximum(x @ parameters[0] + parameters[1], 0)
    second = np.maximum(first @ parameters[2] + parameters[3], 0)
    outputs = second @ parameters[4] + parameters[5]
    gaps = np.exp(np.minimum(outputs, 0))
    gaps[..., MEDIAN] = outputs[..., MEDIAN]
    return first, second, gaps


def pinball_gradients(parameters: list[np.ndarray], x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """Of each learner's mean weighted pinball loss. `x` is (learner, row, input)."""
    first, second, gaps = _layers(parameters, x)
    by_quantile = ((gaps @ OUTWARD > y[..., None]) - LEVELS) * LOSS_WEIGHTS / y.shape[-1]
    gaps[..., MEDIAN] = 1
    error = by_quantile @ OUTWARD.T * gaps
    gradients: list[np.ndarray] = []
    for number, below in ((4, second), (2, first), (0, x)):
        gradients = [below.mT @ error, error.sum(axis=1, keepdims=True), *gradients]
        if number:
            error = error @ parameters[number].mT * (below > 0)
    return gradients
