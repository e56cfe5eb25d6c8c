"""From time stamps as people write them to UTC hours."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hazecast.data.network import HOUR
from hazecast.data.time_zones import offset_hours, standard_minutes
from hazecast.messages.errors import InputError
from hazecast.sources.conventions import FIXED_OFFSET, DateOrder, Stamp, TimeZone

OFFSET = r"(?i)\d:?\d\d(?:\.\d+)?\s*(?:Z|(?:UTC|GMT)|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)$"
ISO = r"\d{4}(?:-\d\d?-|/\d\d?/)\d\d?(?:[T ](?:[01]?\d|2[0-3]):\d\d(?::\d\d)?(?:Z|[-+]\d\d:\d\d)?)?"
ISO_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?[ T]+"
BARE_NUMBERS = {
    r"^(\d{4})(\d\d)(\d\d)(\d\d|\d{4})$": r"\1-\2-\3 \4",
    r"^(\d{4})(\d\d)(\d\d) ": r"\1-\2-\3 ",
    r"^(\d{4}) (\d\d?) (\d\d?)\b": r"\1-\2-\3",
    rf"^({ISO_DATE}\d\d?)$": r"\1:00",
    rf"^({ISO_DATE})(\d\d?)(\d\d)$": r"\1\2:\3",
}
"""In turn, these give their separators to stamps such as 2021070113, `2021 7 1 13` and `20210701 1300`."""
YEAR_LAST = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"
SPREADSHEET_DAYS = r"[2-6]\d{4}(?:[.,]\d+)?"
SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
UNIX_TIME = r"(?:[2-9]|1[0-8])\d{8}(?:\d{3})?(?:\.\d+)?"
"""Seconds or milliseconds, up to 2030. Later ones look like 2021070110, and need the layout `unix`."""
MINUTE = np.timedelta64(1, "m")
NEAR_THE_HOUR = pd.Timedelta(minutes=10)


def parse_times(stamps: pd.Series, order: DateOrder | None, layout: str | None = None) -> tuple[pd.Series, pd.Series]:
    """Times without a zone, and whether each came with an offset, in which case it is now UTC."""
    if stamps.dtype.kind == "M":
        zoned = stamps.dt.tz is not None
        times = stamps.dt.tz_convert(None) if zoned else stamps
        return times.astype("datetime64[s]"), pd.Series(zoned, stamps.index)
    codes, written = pd.factorize(stamps)  # Every site repeats the same few stamps.
    times, zoned_once = _parse_text(pd.Series(written).astype("str"), order, layout)
    if times.isna().any():
        raise InputError(f"'{written[times.isna().argmax()]}' in the column '{stamps.name}' is not a date and time")
    return pd.Series(times.to_numpy()[codes], stamps.index), pd.Series(zoned_once.to_numpy()[codes], stamps.index)


def _parse_text(text: pd.Series, order: DateOrder | None, layout: str | None) -> tuple[pd.Series, pd.Series]:
    if layout is None and text.str.fullmatch(ISO).all():  # The usual case, which needs none of the mending below.
        times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        return times.dt.tz_convert(None).astype("datetime64[s]"), text.str.contains(r":\d\d[-+Z]")
    if layout == "unix" or (layout is None and text.str.fullmatch(UNIX_TIME).all()):
        counts = pd.to_numeric(text, errors="coerce")
        seconds = counts.where(counts < 1e11, counts / 1000).round()
        return pd.to_datetime(seconds, unit="s", errors="coerce").astype("datetime64[s]"), pd.Series(True, text.index)
    if layout is None and text.str.fullmatch(SPREADSHEET_DAYS).all():
        days = pd.to_timedelta(text.str.replace(",", ".").astype(float), unit="D").dt.round("min")
        return (SPREADSHEET_EPOCH + days).astype("datetime64[s]"), pd.Series(False, text.index)
    if layout is None:
        text = _year_first(text, order)
        text = text if text.str.match(rf"{ISO_DATE}\d\d?:").all() else _with_separators(text)
    text, ends_day = _without_hour_24(text, layout)
    text, zoned = _with_plain_offsets(text)
    times = pd.to_datetime(text, format=layout or "ISO8601", errors="coerce", utc=True)
    if layout is None:
        # A stamp without its year would be given this one.
        other = times.isna() & text.str.contains(r"\d{4}|\d-[A-Za-z]{3}-\d")
        times = times.dt.as_unit("us")
        times[other] = pd.to_datetime(text[other], format="mixed", errors="coerce", utc=True)
    return (times.dt.tz_convert(None) + pd.to_timedelta(ends_day.astype(int), unit="D")).astype("datetime64[s]"), zoned


def _with_separators(text: pd.Series) -> pd.Series:
    for spelling, standard in BARE_NUMBERS.items():
        if text.str.match(spelling).any():  # Far quicker than replacing.
            text = text.str.replace(spelling, standard, regex=True)
    return text


def _without_hour_24(text: pd.Series, layout: str | None) -> tuple[pd.Series, pd.Series]:
    """With 00:00 in its place, and which stamps therefore belong to the next day."""
    before, after = ("[ T]", ":00|$") if layout is None or " " in layout else ("", "$")
    ends_day = text.str.contains(f"{before}24(?:{after})")
    midnights = text[ends_day].str.replace(re.compile(f"({before})24({after})"), r"\g<1>00\2", regex=True)
    return text.mask(ends_day, midnights), ends_day


def _with_plain_offsets(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """With +9 for UTC+9, which POSIX puts west of Greenwich, and which stamps have an offset."""
    marked = text[text.str.contains(r"(?::|T\d).*[-+ZzUuGg]")]  # The rest are spared two slow expressions.
    zoned = marked.str.contains(OFFSET).reindex(text.index, fill_value=False)
    return text.mask(zoned, marked.str.replace(r"(?i)\s*(?:UTC|GMT)([-+]\d)", r"\1", regex=True)), zoned


def _year_first(text: pd.Series, order: DateOrder | None) -> pd.Series:
    """Dates such as 31/12/2021 in ISO order. One order holds for the whole column."""
    if not (year_last := text.str.match(YEAR_LAST)).any():
        return text
    parts = text[year_last].str.extract(YEAR_LAST)
    first, second = parts[0].astype(int), parts[1].astype(int)
    if order is None and first.max() <= 12 and second.max() <= 12 and (first != second).any():
        example = text[(first != second).idxmax()]
        raise InputError(f"'{example}' may be day first or month first. Set date_order to day_first or month_first.")
    day, month = (first, second) if order == "day_first" or (order is None and first.max() > 12) else (second, first)
    century = np.where(parts[2] < "69", "20", "19")  # As strptime reads a year of two digits.
    year = parts[2].where(parts[2].str.len() == 4, century + parts[2])
    dates = year + "-" + month.astype("str").str.zfill(2) + "-" + day.astype("str").str.zfill(2)
    rewritten = dates + text[parts.index].str.replace(YEAR_LAST, "", regex=True)
    return rewritten.where(month <= 12, "").reindex(text.index).fillna(text)


def to_standard_time(
    times: pd.Series, zoned: pd.Series, keys: pd.DataFrame, sites: pd.DataFrame, zone: TimeZone
) -> pd.Series:
    """Each row's time in its site's local standard time.

    `keys` has the `site` of each row, and whatever else tells apart rows with the same stamp. Clock times that never
    happened become missing, and so does the autumn's doubled hour unless it stands exactly twice.
    """
    if zone == "local" and not zoned.any():
        return times
    local = times.copy()
    if fixed := FIXED_OFFSET.fullmatch(zone):
        sign, hours, minutes = fixed.groups("0")
        local[~zoned] -= (-1 if sign == "-" else 1) * (60 * int(hours) + int(minutes)) * MINUTE
    for timezone, here in _rows_by_zone(keys["site"], sites):
        if zone == "clock" and (on_clock := here & ~zoned).any():
            local[on_clock] = _clock_to_utc(times[on_clock], keys[on_clock], timezone)
        rows = (here & zoned).to_numpy() if zone == "local" else here
        utc = local.to_numpy()[rows]
        nearly_local = utc + standard_minutes(timezone, utc) * MINUTE
        local[rows] = utc + standard_minutes(timezone, nearly_local) * MINUTE
    return local


def _rows_by_zone(site: pd.Series, sites: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    if sites["timezone"].nunique() == 1:
        yield sites["timezone"].iloc[0], np.full(len(site), True)
        return
    site_codes, names = pd.factorize(site)
    zone_codes, zones = pd.factorize(sites["timezone"].reindex(names))
    for code, zone in enumerate(zones):
        yield zone, zone_codes[site_codes] == code


def _clock_to_utc(times: pd.Series, keys: pd.DataFrame, timezone: str) -> pd.Series:
    summer, winter = (
        times.dt.tz_localize(timezone, ambiguous=np.full(len(times), early), nonexistent="NaT").dt.tz_convert(None)
        for early in (True, False)
    )
    doubled = summer.notna() & (summer != winter)
    twins = times[doubled].groupby([times[doubled], *(keys[doubled][key] for key in keys)], dropna=False)
    oldest_first = (times.diff().dt.total_seconds().dropna() >= 0).mean() >= 0.5
    resolved = (
        summer[doubled]
        .where(twins.cumcount(ascending=bool(oldest_first)) == 0, winter[doubled])
        .where(twins.transform("size") == 2)
    )
    return summer.mask(doubled, resolved)


def nearest_hours(local: pd.Series, site: pd.Series) -> pd.Series:
    """Stamps a little off the hour go to it, at sites that report hourly. The rest go to the nearest minute."""
    hours = local.dt.round("h")
    off = (local - hours).abs()
    if not (off > pd.Timedelta(0)).any():
        return local
    hourly = (off > NEAR_THE_HOUR).groupby(site).transform("mean") < 0.25
    return hours.where(hourly & (off <= NEAR_THE_HOUR), local.dt.round("min"))


def hour_starts(local: pd.Series, site: pd.Series, sites: pd.DataFrame, stamp: Stamp, period_hours: int) -> pd.Series:
    """The UTC hour in which each averaging interval starts, from its stamp in local standard time."""
    starts = local.dt.floor("h") if stamp == "start" else local.dt.ceil("h") - pd.Timedelta(hours=period_hours)
    return (starts - site_offsets(site, sites, starts)).astype("datetime64[s]")


def site_offsets(site: pd.Series, sites: pd.DataFrame, dates: pd.Series) -> np.ndarray:
    """Local standard time minus UTC for each row, as the data model rounds it."""
    offsets = np.zeros(len(site), int)
    for timezone, here in _rows_by_zone(site, sites):
        offsets[here] = offset_hours(timezone, dates.to_numpy()[here])
    return offsets * HOUR
