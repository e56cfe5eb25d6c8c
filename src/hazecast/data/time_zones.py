"""Local standard time, as it was on each date. Almaty, Whitehorse and others have changed theirs."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

SUMMER_DAYS = 270
"""A shift forward that lasts no longer is summer time, whatever the tz database calls it, as in Ireland."""
RAMADAN_DAYS = 50
"""A shift back that lasts no longer is a pause, as in Morocco."""


def standard_minutes(timezone: str, dates: Any) -> np.ndarray:
    """Local standard time minus UTC on these local dates. A missing date gets any of the others' offsets."""
    times = np.asarray(dates, "datetime64[s]")
    if np.isnat(times).all():
        return np.zeros(times.shape, int)
    first, last = (end.reduce(times, axis=None).astype("datetime64[Y]") for end in (np.fmin, np.fmax))
    years = np.arange(first, last + 1).astype(int) + 1970
    by_day = np.concatenate([_standard_minutes_in(timezone, year) for year in years.tolist()])
    if not np.ptp(by_day):
        return np.full(times.shape, by_day[0])[()]
    return by_day.take((times.astype("datetime64[D]") - first).astype(int), mode="clip")


def offset_hours(timezone: str, dates: Any) -> Any:
    """The standard offset, rounded up. In a half-hour zone a local hour is filed under the UTC hour it starts in."""
    return -(-standard_minutes(timezone, dates) // 60)


@cache
def _standard_minutes_in(timezone: str, year: int) -> np.ndarray:
    year = min(max(year, 1900), 2200)  # Beyond these it is mistyped.
    before, days, after = (_minutes_without_summer_time(timezone, near) for near in (year - 1, year, year + 1))
    minutes = pd.Series(np.concatenate([before, days, after]))
    if minutes.nunique() > 1:
        for width, first, second in [(RAMADAN_DAYS, "max", "min"), (SUMMER_DAYS, "min", "max")]:
            # One pass backward and one forward flatten whatever is narrower than the window, and keep steps in place.
            minutes = minutes.rolling(width, 1).agg(first)[::-1].rolling(width, 1).agg(second)[::-1]
    return minutes.to_numpy(int)[len(before) : -len(after)]


@cache
def _minutes_without_summer_time(timezone: str, year: int) -> list[int]:
    zone, first = ZoneInfo(timezone), datetime(year, 1, 1, 12)
    noons = (first + timedelta(day) for day in range((first.replace(year=year + 1) - first).days))
    none = timedelta()
    return [
        ((zone.utcoffset(noon) or none) - max(zone.dst(noon) or none, none)) // timedelta(minutes=1) for noon in noons
    ]
