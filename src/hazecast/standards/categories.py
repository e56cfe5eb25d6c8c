"""One pollutant's categories and index under a standard. Categories are numbered from 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveInt

from hazecast.messages.validation import StrictModel

EVENT_CATEGORY = 3
"""A day in this category or a worse one is an event: the kind that agencies warn of."""
DECIMALS = 6
"""Values are rounded to this first, so that float error cannot move a mean across a boundary."""


class Index(StrictModel):
    name: str
    tops: tuple[PositiveInt, ...] = Field(min_length=EVENT_CATEGORY)
    """The index at the top of each band."""
    continuous: bool = False
    """Whether a band's line starts where the last one ends, and is rounded up. Otherwise it starts one step above."""
    extends: bool = False
    """Whether the highest band's line goes on past its top."""


@dataclass(frozen=True)
class Scale:
    names: tuple[str, ...]
    tops: tuple[float, ...]
    """The highest value of each band, in the standard's unit. Bands beyond the categories share the last."""
    decimals: int
    """How many the standard grades by."""
    truncates: bool
    """Otherwise it rounds, halves upward."""
    index: Index | None = None
    per_unit: float = 1.0
    """The standard's units in one of hazecast's."""

    @cached_property
    def floors(self) -> tuple[float, ...]:
        """The lowest value of each category after the first."""
        margin = 10.0**-self.decimals * (1 if self.truncates else 0.5)
        return tuple(round((top + margin) / self.per_unit, DECIMALS) for top in self.tops[: len(self.names) - 1])

    def category(self, values: ArrayLike) -> np.ndarray:
        """As floats, NaN where the value is."""
        return np.where(np.isnan(values), np.nan, categorise(values, self.floors))

    def shown(self, values: ArrayLike) -> np.ndarray:
        """To the standard's decimals, and never across a boundary, so that a printed value has one category."""
        steps = self._steps(values)
        return (steps + np.sign(self.category(values) - self.category(steps / 10**self.decimals))) / 10**self.decimals

    def index_of(self, values: ArrayLike) -> np.ndarray:
        """NaN under a standard that has no index."""
        if self.index is None:
            return np.full(np.shape(values), np.nan)
        steps = self._steps(np.asarray(values, float) * self.per_unit).clip(0)
        tops, top_indices = (
            np.round(np.array(self.tops) * 10**self.decimals),
            np.array(self.index.tops[: len(self.tops)]),
        )
        bottoms, bottom_indices = (np.r_[0, ends[:-1] + (not self.index.continuous)] for ends in (tops, top_indices))
        band = np.searchsorted(tops, steps).clip(max=len(tops) - 1)
        slopes = (top_indices - bottom_indices) / (tops - bottoms)
        exact = np.round(bottom_indices[band] + slopes[band] * (steps - bottoms[band]), DECIMALS)
        whole = np.ceil(exact) if self.index.continuous else np.floor(exact + 0.5)
        return whole if self.index.extends and len(tops) == len(self.index.tops) else np.minimum(whole, top_indices[-1])

    def _steps(self, values: ArrayLike) -> np.ndarray:
        """As whole numbers of the last decimal."""
        steps = np.round(np.round(np.asarray(values, float), DECIMALS) * 10**self.decimals, DECIMALS)
        return np.floor(steps if self.truncates else steps + 0.5)


def categorise(values: ArrayLike, floors: ArrayLike) -> np.ndarray:
    return 1 + np.searchsorted(floors, np.round(np.asarray(values, float), DECIMALS), side="right")
