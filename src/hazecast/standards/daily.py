"""Daily values from hourly ones. Hours run along the last axis."""

import math
from typing import Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from hazecast.messages.validation import StrictModel

COMPLETE_SHARE = 0.75
LATEST_FIRST_HOUR = 7


def mean_of_present(values: np.ndarray, axis: int | tuple[int, ...] = -1, needed: float = 1) -> np.ndarray:
    """The mean of the values that are there, or NaN if fewer than `needed` are."""
    counts = (~np.isnan(values)).sum(axis)
    return np.where(counts >= needed, np.nansum(values, axis) / np.maximum(counts, 1).astype(values.dtype), np.nan)


def _window_totals(values: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Sums and counts of every full window."""
    start = np.zeros((*values.shape[:-1], 1))
    sums, counts = (np.concatenate([start, part], -1).cumsum(-1) for part in (np.nan_to_num(values), ~np.isnan(values)))
    return sums[..., width:] - sums[..., :-width], counts[..., width:] - counts[..., :-width]


def running_mean(values: np.ndarray, width: int, needed: float | None = None) -> np.ndarray:
    """The mean of every window with `needed` hours, or three quarters. There are `width - 1` fewer than hours."""
    sums, counts = _window_totals(values, width)
    return np.where(counts >= (needed or COMPLETE_SHARE * width), sums / np.maximum(counts, 1), np.nan)


class DailyStatistic(StrictModel):
    """The highest mean over `averaging_hours` within 24 hours of local standard time."""

    name: str
    first_hour: int = Field(0, ge=0, le=LATEST_FIRST_HOUR)
    averaging_hours: int = Field(ge=1, le=24)
    hours_needed: PositiveInt
    """In a window."""
    windows_needed: PositiveInt = 1
    exceedance: float = math.inf
    """A window or a day with too few hours still counts if it reaches this with zeros in its gaps."""

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.hours_needed > self.averaging_hours or self.windows_needed > 25 - self.averaging_hours:
            raise ValueError("no day has so many hours or windows as are needed")
        return self

    @property
    def is_mean(self) -> bool:
        return self.averaging_hours == 24

    def hours(self, lead: int = 0) -> range:
        """Those of a lead's day, from the midnight that starts Day 0."""
        return range(24 * lead + self.first_hour, 24 * (lead + 1) + self.first_hour)

    def observed(self, hours: np.ndarray) -> np.ndarray:
        """From a day's `hours`, or NaN if it is incomplete. A short window that counts has its zero-filled value."""
        zero_filled = (_window_totals(hours, self.averaging_hours)[0] / self.averaging_hours).round(9)
        means = running_mean(hours, self.averaging_hours, self.hours_needed).round(9)
        means = np.where(np.isnan(means) & (zero_filled >= self.exceedance), zero_filled, means)
        highest, windows = np.fmax.reduce(means, -1), (~np.isnan(means)).sum(-1)
        return np.where((windows >= self.windows_needed) | (highest >= self.exceedance), highest, np.nan)

    def forecast(self, hours: np.ndarray) -> np.ndarray:
        """As `observed`, from whichever hours or windows there are."""
        return mean_of_present(hours) if self.is_mean else np.fmax.reduce(running_mean(hours, self.averaging_hours), -1)
