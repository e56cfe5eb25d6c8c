"""The cell's functions in torch.

Compiled for a CPU, torch's own would take half of the time of training. Polynomials stand in for them there.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from hazecast.models.lstm.cell import Activations
from hazecast.models.lstm.settings import Activation

# Fitted by least squares, in powers of the square. Both are within 1e-6.
SINE_OF_TURNS = (6.28318279, -41.3414194, 81.5961381, -76.5796809, 41.2037128, -12.2688106)
TANH_NUMERATOR = (0.999995686, 0.123021598, 0.00227696831, 3.92991518e-06)
TANH_DENOMINATOR = (1, 0.45634008, 0.0210720837, 0.000142348605)
TANH_RANGE = 7


def _polynomial(coefficients: Sequence[float], value: Tensor) -> Tensor:
    total = coefficients[-1] * value + coefficients[-2]
    for coefficient in coefficients[-3::-1]:
        total = total * value + coefficient
    return total


def quick_sine(angle: Tensor) -> Tensor:
    turns = angle * (0.5 / math.pi)
    turns = turns - turns.round()
    return turns * _polynomial(SINE_OF_TURNS, turns * turns)


def quick_tanh(value: Tensor) -> Tensor:
    value = value.clamp(-TANH_RANGE, TANH_RANGE)
    square = value * value
    return value * _polynomial(TANH_NUMERATOR, square) / _polynomial(TANH_DENOMINATOR, square)


def _quick_sigmoid(value: Tensor) -> Tensor:
    return 0.5 + 0.5 * quick_tanh(0.5 * value)


def with_slope(activation: Activation, like: Tensor) -> tuple[Activations, Callable[[Tensor], Tensor]]:
    """The functions for tensors such as `like`, and the derivative of `squash`."""
    quick = torch.compiler.is_compiling() and like.is_cpu
    sigmoid, sine, tanh = (_quick_sigmoid, quick_sine, quick_tanh) if quick else (torch.sigmoid, torch.sin, torch.tanh)
    if activation == "sin":
        return Activations(sigmoid, sine), lambda value: sine(value + math.pi / 2)
    return Activations(sigmoid, tanh), lambda value: 1 - tanh(value).square()
