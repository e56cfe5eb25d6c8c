"""The LSTM cell of Ho et al. (2023), whose equation numbers these are, for numpy arrays and torch tensors alike.

Gates lie along the last axis in the order of `torch.nn.LSTM`: input, forget, cell, output.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

Array = Any


class Activations(NamedTuple):
    sigmoid: Callable[[Array], Array]
    squash: Callable[[Array], Array]
    """The sine, in place of the usual tanh."""


def four_gates(gates: Array) -> list[Array]:
    units = gates.shape[-1] // 4
    return [gates[..., start : start + units] for start in range(0, 4 * units, units)]


def next_states(gates: Array, cell: Array, activations: Activations) -> tuple[Array, Array]:
    """The hidden state and the cell state after a step, from the weighted sums that enter its gates."""
    (into, forget, candidate, out), (sigmoid, squash) = four_gates(gates), activations
    cell = sigmoid(forget) * cell + sigmoid(into) * squash(candidate)  # Eqs. 1-3 and 5
    return sigmoid(out) * squash(cell), cell  # Eqs. 4 and 6
