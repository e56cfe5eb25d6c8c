"""Benchmarks for photochemical models (Emery et al. 2017), for the MDA8 and 24-hour PM2.5.

About a third of published applications met the goals, and two thirds the criteria.
"""

import numpy as np

from hazecast.data.pollutants import POLLUTANTS

RATINGS = ("goal", "criterion", "neither")


def rating(pollutant: str, score: str, value: float) -> str | None:
    """The best of `RATINGS` that a value meets, or None if it is undefined."""
    if np.isnan(value):
        return None
    limits = POLLUTANTS[pollutant].benchmarks[score]
    met = [value > limit if score == "r" else abs(value) < limit for limit in limits]
    return RATINGS[[*met, True].index(True)]
