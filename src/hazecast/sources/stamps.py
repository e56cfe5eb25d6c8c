"""What a column of stamps says of itself: whether they start or end their hours."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hazecast.sources.conventions import DateOrder, Stamp
from hazecast.sources.times import parse_times

CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:\s*[APap][Mm])?"
SPACED_RANGE = rf"^(.*{CLOCK})(?:\s+(?:-|to)\s+|\s*[~\u2013]\s*)(?:\S+[ T])?{CLOCK}$"
TIGHT_RANGE = r"^(?P<start>.*\s(?P<hour>\d\d?)(?::\d\d)?)-(?P<end>\d\d?)(?::(?P<minute>\d\d))?$"
"""`00:00-01:00`, which is also how the Azores write midnight."""
HOUR_24 = r"(?:[ T]24(?::?00){0,2}(?:\s*(?:Z|[-+]\d\d:?\d\d))?|^(?:19|20)\d{6}24(?:00)?)$"
DAY = np.timedelta64(1, "D")


class Stamps(NamedTuple):
    times: pd.Series
    zoned: pd.Series
    mark: Stamp | None
    """`start` for ranges of hours, and `end` for days that run from 1 to 24."""
    silent: bool
    """Whether they are too few to tell, having no 00:00."""


def read_stamps(written: pd.Series, site: pd.Series, order: DateOrder | None, layout: str | None) -> Stamps:
    hour_24 = np.full(len(written), False)
    if written.dtype.kind != "M":
        codes, distinct = pd.factorize(written)
        text = pd.Series(distinct, name=written.name).astype("str")
        starts = _range_starts(text)
        times, zoned = (
            pd.Series(parsed.to_numpy()[codes], written.index)
            for parsed in parse_times(text if starts is None else starts, order, layout)
        )
        if starts is not None:
            return Stamps(times, zoned, "start", silent=False)
        suspects = text[text.str.contains("24", regex=False)]
        hour_24 = suspects.str.contains(HOUR_24).reindex(text.index, fill_value=False).to_numpy()[codes]
    else:
        times, zoned = parse_times(written, order)
    minutes = (times.to_numpy() + np.timedelta64(30, "s")).astype("datetime64[m]").astype(np.int64) % (24 * 60)
    midnight = minutes == 0
    hour_0 = midnight & ~hour_24 & ~zoned.to_numpy()
    if hour_0.any() and _midnights_keep_the_old_date(times, site, hour_0):
        return Stamps(times.mask(hour_0, times + DAY), zoned, "end", silent=False)
    ends = hour_24.any() and not hour_0.any() and (minutes == 60).any()
    return Stamps(times, zoned, "end" if ends else None, silent=not ends and not (midnight & ~hour_24).any())


def _range_starts(text: pd.Series) -> pd.Series | None:
    """The first half of each stamp, if all are ranges."""
    if text[:1].str.match(SPACED_RANGE).all() and text.str.match(SPACED_RANGE).all():
        return text.str.replace(SPACED_RANGE, r"\1", regex=True)
    if not text[:1].str.match(TIGHT_RANGE).all() or (parts := text.str.extract(TIGHT_RANGE))["start"].isna().any():
        return None
    lengths = (parts["end"].astype(int) + (parts["minute"] == "59") - parts["hour"].astype(int)) % 24
    # An offset stays the same from row to row, or has the two values of winter and summer.
    ranges = parts["end"].nunique() > 2 or lengths.isin([1]).all()
    return parts["start"].rename(text.name) if ranges else None


def _midnights_keep_the_old_date(times: pd.Series, site: pd.Series, hour_0: np.ndarray) -> bool:
    """Whether, in the file's order, 00:00 stands beside 23:00 of the same date and never beside 01:00."""
    steps = np.abs(np.diff(times.to_numpy()))
    at_midnight = steps[(hour_0[1:] != hour_0[:-1]) & (steps < DAY)]
    if (at_midnight >= np.timedelta64(23, "h")).sum() <= (at_midnight <= np.timedelta64(1, "h")).sum():
        return False  # The usual case, which is spared the look at each site.
    rows = pd.DataFrame({"site": site, "time": times, "hour_0": hour_0}).drop_duplicates()
    midnights = rows["time"][rows["hour_0"]]
    gaps = [rows.groupby("site")["time"].shift(step)[rows["hour_0"]] - midnights for step in (1, -1)]
    beside_evening = np.any([gap.between(pd.Timedelta(hours=23), DAY, "left") for gap in gaps], axis=0)
    beside_morning = np.any([gap.between(pd.Timedelta(0), pd.Timedelta(hours=1), "right") for gap in gaps], axis=0)
    return bool((beside_evening & ~beside_morning).mean() > 0.5)
