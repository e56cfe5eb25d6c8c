"""Where the LSTM trains, and how much of it at once."""

from dataclasses import replace

import torch

from hazecast.messages.errors import InputError
from hazecast.models.lstm.settings import Training

CPU_UNITS = 2560
"""The hidden units, over all learners, that a core trains together. With fewer, Python's share of a step is felt."""


def on_this_machine(training: Training) -> Training:
    """With `auto` settled: a GPU if there is one, and bfloat16 only where the hardware has it."""
    if training.device == "cuda" and not torch.cuda.is_available():
        raise InputError("lstm.training.device is cuda, but torch finds no GPU")
    on_gpu = training.device != "cpu" and torch.cuda.is_available()
    if training.precision == "auto":
        native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu.get_capabilities().get("avx512_bf16")
        training = replace(training, precision="bfloat16" if native else "float32")
    return replace(training, device="cuda" if on_gpu else "cpu")


def bags_at_once(learners: int, shape: tuple[int, ...], training: Training) -> int:
    """How many bags of at most this (sample, step, input) shape to train together. A GPU fills a third of itself."""
    hidden = training.hidden_units
    if on_this_machine(training).device == "cpu":
        return max(1, CPU_UNITS // (learners * hidden))
    samples, steps, inputs = shape
    numbers_a_learner = steps * training.batch_size * (2 * inputs + 12 * hidden) + 24 * hidden * (inputs + hidden)
    bytes_a_bag = 4 * (learners * numbers_a_learner + 3 * samples * steps * inputs)
    return max(1, torch.cuda.get_device_properties().total_memory // 3 // bytes_a_bag)
