"""Intervals from a circular block bootstrap of days (Politis and Romano 1992).

The places of one day stay together, and so do runs of days, because one episode moves them all.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

DRAWS = 1000
CONFIDENCE = 0.95
SHORTEST_BLOCK_DAYS = 7
FEWEST_BLOCKS = 5
FEWEST_DAYS = FEWEST_BLOCKS * SHORTEST_BLOCK_DAYS


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """Both ends are NaN where there are too few days, or the score is often undefined in a resample."""

    @property
    def real(self) -> bool:
        """Whether the interval leaves out zero."""
        return bool(self.low > 0 or self.high < 0)


def block_days(days: int) -> int:
    return max(SHORTEST_BLOCK_DAYS, round(days ** (1 / 3)))


@lru_cache(maxsize=8)
def _draws(days: int, seed: int) -> np.ndarray:
    """(draw, day): how often each resample holds each day."""
    length = block_days(days)
    starts = np.random.default_rng(seed).integers(days, size=(DRAWS, math.ceil(days / length), 1))
    drawn = (starts + np.arange(length)).reshape(DRAWS, -1)[:, :days] % days
    cells = drawn + days * np.arange(DRAWS)[:, None]
    return np.bincount(cells.ravel(), minlength=DRAWS * days).reshape(DRAWS, days).astype(float)


def estimate_ratio(
    parts: np.ndarray, wholes: np.ndarray, dates: pd.DatetimeIndex, seed: int, score: Callable[[np.ndarray], np.ndarray]
) -> Estimate:
    """A `score` of the sum of `parts` over the sum of `wholes`. Each has a value for every case."""
    if not wholes.any():
        return Estimate(np.nan, np.nan, np.nan)
    value = float(score(parts.sum() / wholes.sum()))
    day_of_case, days = pd.factorize(dates, sort=True)
    if len(days) < FEWEST_DAYS:
        return Estimate(value, np.nan, np.nan)
    part, whole = (_draws(len(days), seed) @ np.bincount(day_of_case, terms) for terms in (parts, wholes))
    if np.mean(whole == 0) > 1 - CONFIDENCE:
        return Estimate(value, np.nan, np.nan)
    # Plain percentiles are too narrow when blocks are few, so the tails are set as Student's t would set them.
    blocks = len(days) / block_days(len(days))
    tail = ndtr(stdtrit(blocks - 1, (1 - CONFIDENCE) / 2) * math.sqrt(blocks / (blocks - 1)))
    return Estimate(value, *np.quantile(score(part[whole > 0] / whole[whole > 0]), [tail, 1 - tail]).tolist())


def rmse_skill(errors: np.ndarray, reference_errors: np.ndarray, dates: pd.DatetimeIndex, seed: int) -> Estimate:
    """100 (1 - RMSE / the reference's RMSE): up to 100%, which is perfect, and 0 is no better (Murphy 1988)."""
    return estimate_ratio(errors**2, reference_errors**2, dates, seed, lambda ratio: 100 * (1 - np.sqrt(ratio)))


def percentage(parts: np.ndarray, wholes: np.ndarray, dates: pd.DatetimeIndex, seed: int) -> Estimate:
    """A share of none or all has no interval, since every resample repeats it."""
    share = estimate_ratio(parts, wholes, dates, seed, lambda ratio: 100 * ratio)
    return Estimate(share.value, np.nan, np.nan) if share.low == share.high else share
