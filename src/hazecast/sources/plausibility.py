"""Checks of readings one by one: codes, ranges, flags, times and units."""

from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError
from hazecast.sources.units import convert

MISSING_CODES = [-99999, -9999, -999.9, -999, 9999, 9999.9, 99999]
REAL_VALUES = {"pressure": [99999]}
"""Codes that a variable can truly have in one of its units, here pascals."""
STRAY_GAP = pd.Timedelta(days=60)
STRAY_HOURS, STRAY_SHARE = 48, 0.02
MARGIN = pd.Timedelta(days=2)
"""More than any mistake of time zone."""


def convert_keeping_codes(values: np.ndarray, variable: str, unit: str, reference_temperature: float) -> np.ndarray:
    """As `convert`, but 9999 stays 9999, for `drop_impossible` to find."""
    coded = np.isin(values, [code for code in MISSING_CODES if code not in REAL_VALUES.get(variable, [])])
    return np.where(coded, values, convert(values, variable, unit, reference_temperature))


def impossible(variable: str, values: Any) -> Any:
    """Which values lie outside the variable's range. An extra predictor has only to be finite."""
    known = VARIABLES.get(variable)
    return (values < known.lowest) | (values > known.highest) if known else np.isinf(values)


def drop_impossible(
    readings: pd.DataFrame, variables: list[str], stray: pd.Series
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """Readings without those that cannot be true, are flagged or have no good time, and tables of those removed."""
    untimed = readings["time"].isna()
    flagged = readings["flagged"].eq(True) if "flagged" in readings else pd.Series(False, readings.index)
    removed = []
    for variable in variables:
        values = readings[variable]
        faults = {
            "missing_code": values.isin(MISSING_CODES),
            "flagged": flagged,
            "out_of_range": impossible(variable, values),
            "clock_change": untimed,
            "stray_time": stray,
        }
        for reason, bad in faults.items():
            if bad.any():
                rows = readings.loc[bad & values.notna(), ["site", "time"]]
                removed.append(rows.assign(variable=variable, value=values[rows.index], reason=reason))
                values = values.mask(bad)
        readings = readings.assign(**{variable: values})
    readings = readings[~stray] if stray.any() else readings
    timed = readings.dropna(subset=readings.columns.intersection(["time", "run_time"]))
    return timed.drop(columns="flagged", errors="ignore"), removed


def stray_times(readings: pd.DataFrame, variables: list[str], whole_record: bool) -> pd.Series:
    """Rows that would stretch the record: dated in the future, or a few hours far from all others, or blank out there.

    Only a whole record shows the second kind. In the last days, they may be the first of a monitor's season.
    """
    times = readings["run_time" if "run_time" in readings else "time"]
    hours = pd.DatetimeIndex(times[readings[variables].notna().any(axis=1)].dropna().unique()).sort_values()
    past = hours[hours <= pd.Timestamp.now("UTC").tz_convert(None) + MARGIN]
    hours = past if 2 * len(past) >= len(hours) else hours
    if hours.empty:
        return pd.Series(False, readings.index)
    if whole_record:
        few = min(STRAY_HOURS, STRAY_SHARE * len(hours))
        after_gaps = np.flatnonzero(np.diff(hours) > STRAY_GAP) + 1
        first = max(after_gaps[after_gaps <= few], default=0)
        hours = hours[first : min(after_gaps[len(hours) - after_gaps <= few], default=len(hours))]
    return (times < hours[0] - MARGIN) | (times > hours[-1] + MARGIN)


def _lowest_peak(variable: str, observed: bool) -> float:
    known = VARIABLES[variable]
    return known.lowest_peak if observed or not known.modelled_in_part else 0


def check_units(readings: pd.DataFrame, variables: list[str], observed: bool) -> None:
    """Each site is judged alone, since one site's readings may come in another unit than the rest."""
    codes, sites = pd.factorize(readings["site"])
    for variable in [name for name in variables if name in VARIABLES]:
        values = readings[variable].to_numpy()
        present, lowest_peak = ~np.isnan(values), _lowest_peak(variable, observed)
        believable = np.bincount(codes[~impossible(variable, values) & (values >= lowest_peak)], minlength=len(sites))
        for code in np.flatnonzero(believable < np.bincount(codes[present], minlength=len(sites)) / 2):
            at_site = pd.Series(values[present & (codes == code) & ~np.isin(values, MISSING_CODES)])
            check_unit(variable, at_site, observed, f" at {sites[code]}")


def check_unit(variable: str, values: pd.Series, observed: bool = False, place: str = "") -> None:
    """At one site, a value out of range that only repeats is its logger's code, and no sign of a wrong unit."""
    if variable not in VARIABLES:
        return
    too_small = len(values) > 200 and 0 < values.max() < _lowest_peak(variable, observed)
    outside = values[impossible(variable, values)]
    if too_small or (len(values) > 20 and len(outside) > len(values) / 2 and (not place or outside.nunique() > 3)):
        typical = f"{values.median():g} {VARIABLES[variable].unit}"
        raise InputError(
            f"in the unit given, {variable} is typically {typical}{place}, which cannot be. Check its unit."
        )
