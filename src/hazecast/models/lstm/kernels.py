"""The element-wise arithmetic of training, in functions small enough to compile in seconds."""

import functools
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from hazecast.models.lstm.activations import with_slope
from hazecast.models.lstm.cell import four_gates, next_states
from hazecast.models.lstm.settings import Activation

ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8
MAX_GRADIENT_NORM = 1.0
COMPILER_OPTIONS: dict[str, Any] = {"cpp.enable_floating_point_contract_flag": "fast"}  # Fused multiply-adds.

logger = logging.getLogger(__name__)


def cell_forward(
    gates: Tensor, cell: Tensor, head: Tensor, next_inputs: Tensor, rows: Tensor, activation: Activation
) -> tuple[Tensor, Tensor, Tensor]:
    """One step: the next step's inputs joined to the hidden state, the cell state, and the output."""
    hidden, cell = next_states(gates.to(cell.dtype), cell, with_slope(activation, cell)[0])
    output = head[..., 0] + (head[..., 1:] * hidden).sum(-1)
    return torch.cat([next_inputs[rows], hidden.to(gates.dtype)], -1), cell, output


def cell_backward(
    gates: Tensor,
    before: Tensor,
    after: Tensor,
    head: Tensor,
    d_output: Tensor,
    d_hidden: Tensor,
    d_cell: Tensor,
    activation: Activation,
) -> tuple[list[Tensor], Tensor]:
    """Gradients of the gates, in parts to be joined, and of the cell state `before` the step."""
    (sigmoid, squash), slope = with_slope(activation, after)
    into, forget, candidate, out = four_gates(gates.to(after.dtype))
    into, forget, out = sigmoid(into), sigmoid(forget), sigmoid(out)
    d_hidden = d_hidden + d_output[..., None] * head[..., 1:]
    d_cell = d_cell + d_hidden * out * slope(after)
    d_gates = [
        d_cell * squash(candidate) * into * (1 - into),
        d_cell * before * forget * (1 - forget),
        d_cell * into * slope(candidate),
        d_hidden * squash(after) * out * (1 - out),
    ]
    parts = [part.to(gates.dtype) for part in d_gates]
    # Compiled for a GPU, a join works out all four gates for each element, and doubles the time.
    return parts if gates.is_cuda else [torch.cat(parts, -1)], d_cell * forget


def adam_update(weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, count: Tensor, rate: Tensor) -> None:
    """One Adam step in place, a learner to a row. `torch.optim` has no step count or clipping for each row."""
    beta1, beta2 = ADAM_BETAS
    clipped = gradient * (MAX_GRADIENT_NORM / (gradient.norm(dim=1, keepdim=True) + 1e-6)).clamp(max=1)
    count += 1
    mean.lerp_(clipped, 1 - beta1)
    square.lerp_(clipped.square(), 1 - beta2)
    step_size = rate / (1 - beta1**count)
    root_mean_square = square.sqrt() / (1 - beta2**count).sqrt()
    weights -= step_size * mean / (root_mean_square + ADAM_EPSILON)


class Kernels(NamedTuple):
    forward: Callable[..., tuple[Tensor, Tensor, Tensor]] = cell_forward
    backward: Callable[..., tuple[list[Tensor], Tensor]] = cell_backward
    adam: Callable[..., None] = adam_update


def any_number_of_learners() -> AbstractContextManager[None]:
    """Learners stop one by one, so kernels compiled in here leave the first axis open. Fixing the rest is faster."""
    return torch.compiler.config.patch(unbacked_sources=".*:0")  # type: ignore[attr-defined]


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(function, options=COMPILER_OPTIONS)


@functools.cache
def compiled_kernels(device: str) -> Kernels:
    """The same functions, each fused into one pass over memory; unchanged where there is no compiler."""
    try:
        _compiled(torch.sin)(torch.zeros(8, device=device))
    except RuntimeError as error:
        logger.warning("The LSTM trains without compiled kernels, which is slower: %s", str(error).splitlines()[0])
        return Kernels()
    return Kernels(*map(_compiled, Kernels()))
