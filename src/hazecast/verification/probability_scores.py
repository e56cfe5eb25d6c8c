"""Scores of quantiles and chances, from paired arrays with no gaps. A score that is undefined is NaN."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri

from hazecast.data.forecasts import QUANTILES
from hazecast.standards.contingency import ratio
from hazecast.verification.scores import Scores, event_scores

LEVELS = tuple(QUANTILES.values())
INTERVALS = {80: ("q10", "q90"), 90: ("q05", "q95")}
CRPS_LEVELS = (np.arange(20) + 0.5) / 20
RELIABILITY_EDGES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.9)
"""Closer together at the low end, where most chances of a rare event lie."""


def pinball_loss(quantiles: np.ndarray, observed: np.ndarray, levels: np.ndarray | tuple = LEVELS) -> float:
    """The mean of max(a (o - q), (a - 1) (o - q)) over cases and levels a, from (case, level) quantiles q.

    It runs from 0, which is perfect, in the observations' unit (Koenker and Bassett 1978).
    """
    shortfall = observed[:, None] - quantiles
    return float((shortfall * (np.asarray(levels) - (shortfall < 0))).mean())


def crps(quantiles: np.ndarray, observed: np.ndarray, levels: tuple[float, ...] = LEVELS) -> float:
    """The continuous ranked probability score: twice the pinball loss, integrated over levels from 0 to 1.

    It runs from 0, which is perfect, in the observations' unit, and a single value's is its absolute error
    (Gneiting and Raftery 2007). The distribution scored runs straight through the (case, level) quantiles on normal
    probability paper, and on into both tails.
    """
    return 2 * pinball_loss(quantiles @ _interpolation_weights(levels), observed, CRPS_LEVELS)


@cache
def _interpolation_weights(levels: tuple[float, ...]) -> np.ndarray:
    """(level, CRPS level)."""
    return make_interp_spline(ndtri(levels), np.eye(len(levels)), k=1)(ndtri(CRPS_LEVELS)).T


def quantile_scores(quantiles: np.ndarray, observed: np.ndarray) -> Scores:
    """From the forecast table's `QUANTILES`, as (case, level).

    An interval's coverage is the percentage of observations inside it, ends included. An honest one's is its width.
    """
    named = dict(zip(QUANTILES, quantiles.T, strict=True))
    return {"crps": crps(quantiles, observed), "pinball": pinball_loss(quantiles, observed)} | {
        f"interval_coverage_{width}": 100 * float(np.mean((named[low] <= observed) & (observed <= named[high])))
        for width, (low, high) in INTERVALS.items()
    }


def brier_score(chances: np.ndarray | float, events: np.ndarray) -> float:
    """mean (p - e)^2, where e is 1 on a bad day and 0 on another. From 0, which is perfect, to 1 (Brier 1950)."""
    return float(np.mean((chances - events.astype(float)) ** 2))


def best_naive_chances(events: np.ndarray, places: np.ndarray, naive_alerts: Iterable[np.ndarray] = ()) -> np.ndarray:
    """Whichever has the lowest Brier score: a naive forecast's yes or no, or each place's frequency on these days.

    One frequency for all places would credit a model for knowing which of them are dirty.
    """
    frequency = np.bincount(places, events)[places] / np.bincount(places)[places]
    return min([frequency, *naive_alerts], key=lambda chances: brier_score(chances, events)).astype(float)


def event_chance_scores(
    chances: np.ndarray, events: np.ndarray, places: np.ndarray, naive_alerts: Iterable[np.ndarray] = ()
) -> Scores:
    """Skill is 1 - Brier score / a reference's: 1 is perfect, and 0 no better (Wilks 2011). `places` are integers.

    brier_skill                   against `best_naive_chances`
    brier_skill_network           against one frequency for all places
    mean_chance, event_frequency  100 mean p and 100 mean e. Reliable chances make them equal
    """
    brier = brier_score(chances, events)
    return {
        "brier": brier,
        "brier_skill": 1 - ratio(brier, brier_score(best_naive_chances(events, places, naive_alerts), events)),
        "brier_skill_network": 1 - ratio(brier, brier_score(events.mean(), events)),
        "mean_chance": 100 * float(chances.mean()),
        "event_frequency": 100 * float(events.mean()),
    }


def situations(events: np.ndarray, after_bad_day: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the cases by whether the last complete day, which persistence repeats, was bad.

    An onset is a bad day after one that was not. Onsets are picked by their outcome, so even a perfect model's
    intervals miss more of them than they claim: judge its chances of an onset on all of `after_other_day`.
    """
    return {"after_bad_day": after_bad_day, "after_other_day": ~after_bad_day, "onset": events & ~after_bad_day}


def reliability(chances: np.ndarray, events: np.ndarray) -> pd.DataFrame:
    """For each band of chances that was used: their mean, how often the event came, and n (Wilks 2011)."""
    bands = pd.DataFrame({"chance": chances, "event": events}).groupby(np.digitize(chances, RELIABILITY_EDGES))
    return bands.agg(chance=("chance", "mean"), frequency=("event", "mean"), n=("event", "size"))


def alert_sweep(chances: np.ndarray, events: np.ndarray, probabilities: list[float]) -> pd.DataFrame:
    """`event_scores`, had an alert gone out whenever the chance reached each of `probabilities`."""
    return pd.DataFrame(
        [{"alert_probability": least} | event_scores(chances >= least, events) for least in probabilities]
    )
