"""Quality checks: on each reading by itself, then on each monitor's series, then against history and neighbours."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hazecast.data.network import Doubt, empty_table
from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.variables import VARIABLES
from hazecast.sources.faults import Monitor, Verdict, equal_run_lengths
from hazecast.sources.scale_shifts import DailyPeaks
from hazecast.sources.sites import neighbours_of

REMOVED_COLUMNS = {
    "source": "str",
    "site": "str",
    "time": "datetime64[s]",
    "variable": "str",
    "value": "float64",
    "reason": "str",
}
OBSERVATIONS = "observations"
LIMITS = {name: variable.faults for name, variable in VARIABLES.items() if variable.faults}
LOWEST_COMMON_CEILING = 985
WITNESS_SHARE = 1 / 4
"""A witness sees a high reading if its own has this share of it."""
FEWEST_FOR_A_DOUBT = 6


class Checked(NamedTuple):
    observations: xr.Dataset
    removed: pd.DataFrame
    waits: xr.Dataset
    """As in the data model: how long each reading, kept or not, was held for its verdict."""


def drop_faults(observations: xr.Dataset, sites: pd.DataFrame) -> Checked:
    verdicts = {name: _series_verdicts(observations, name, sites) for name in LIMITS if name in observations}
    return _carry_out(verdicts, observations)


def drop_scale_shifts(observations: xr.Dataset, sites: pd.DataFrame) -> Checked:
    times = observations.indexes["time"]
    verdicts = {
        name: DailyPeaks(observations[name].to_numpy(), times, sites).shifts(limits.plumes)
        for name, limits in LIMITS.items()
        if name in POLLUTANTS and name in observations
    }
    return _carry_out(verdicts, observations)


def _carry_out(verdicts: dict[str, Iterator[tuple[int, Verdict]]], observations: xr.Dataset) -> Checked:
    """Each verdict comes with its site's row, and names hours of the time axis."""
    cleaned, waits, removed = observations.copy(), xr.Dataset(), []
    sites, times = observations["site"].to_numpy(), observations["time"].to_numpy()
    for variable, on_variable in verdicts.items():
        given = observations[variable]
        values, wait = given.to_numpy().copy(), np.zeros(given.shape, np.int16)
        for row, verdict in on_variable:
            hours = verdict.readings
            hours = np.arange(hours.start, hours.stop) if isinstance(hours, slice) else hours
            wait[row, hours] = np.maximum(wait[row, hours], verdict.hour - hours)
            if verdict.fault and len(hours := hours[~np.isnan(values[row, hours])]):
                labels = {"source": OBSERVATIONS, "site": sites[row], "variable": variable, "reason": verdict.fault}
                removed.append(pd.DataFrame(labels | {"time": times[hours], "value": values[row, hours]}))
                values[row, hours] = np.nan
        cleaned[variable] = given.copy(data=values)
        if wait.any():
            waits[variable] = given.copy(data=wait)
    return Checked(cleaned, removed_table(removed), waits)


def _series_verdicts(observations: xr.Dataset, variable: str, sites: pd.DataFrame) -> Iterator[tuple[int, Verdict]]:
    arrays = {name: observations[name].to_numpy() for name in LIMITS if name in observations}
    for row in np.flatnonzero(~np.isnan(arrays[variable]).all(axis=1)).tolist():
        monitor = _monitor(arrays, variable, row, sites)
        for verdict in monitor.verdicts():
            yield row, verdict._replace(readings=monitor.hours[verdict.readings])


def _monitor(arrays: dict[str, np.ndarray], variable: str, row: int, sites: pd.DataFrame) -> Monitor:
    """One site's readings of a variable, with what its other monitors and its neighbours say of them."""
    limits, hours = LIMITS[variable], np.flatnonzero(~np.isnan(arrays[variable][row]))
    values = arrays[variable][row, hours]

    def witness(name: str | None) -> np.ndarray:
        return _while_working(arrays[name][row])[hours] if name in arrays else np.full(len(hours), np.nan)

    whole = witness(limits.part_of)
    part = witness(next((name for name in LIMITS if LIMITS[name].part_of == variable), None))
    part_rise, rise = np.diff(part, prepend=np.nan), np.diff(values, prepend=np.nan)
    neighbours = cache(lambda: neighbours_of(row, sites))

    def seen_beside(position: int) -> bool:
        before, now = np.fmax(whole[position - 1 : position + 1], part[position - 1 : position + 1])
        return bool(now > WITNESS_SHARE * values[position] and now != before)

    def seen_nearby(position: int) -> bool:
        # The very same value at two sites is a code of their logger.
        theirs = arrays[variable][neighbours(), hours[position]]
        return bool(((theirs > WITNESS_SHARE * values[position]) & (theirs != values[position])).any())

    return Monitor(
        hours,
        values,
        limits,
        # At its ceiling, a monitor reads less than there is.
        above_whole=(whole < LOWEST_COMMON_CEILING) & (values > 1.5 * whole + 100),
        without_part=(part_rise < 0.05 * rise) & (part < WITNESS_SHARE * values),
        seen_beside=seen_beside,
        seen_nearby=seen_nearby,
    )


def _while_working(series: np.ndarray) -> np.ndarray:
    """A monitor that reads nothing or has stopped is no witness."""
    return np.where((series > 0) & (equal_run_lengths(series) < 4), series, np.nan)


def removed_table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat([empty_table(REMOVED_COLUMNS), *parts]).astype(REMOVED_COLUMNS).drop_duplicates()
    return table.sort_values(list(REMOVED_COLUMNS), ignore_index=True)


def doubts_of(removed: pd.DataFrame) -> tuple[Doubt, ...]:
    """The stretches of readings that a wrong unit would explain. A value out of range that only repeats is a code."""
    off_scale = removed[(removed["source"] == OBSERVATIONS) & removed["reason"].isin(["wrong_scale", "out_of_range"])]
    off_scale = off_scale.dropna(subset="time").sort_values(["site", "variable", "time"])
    pauses = off_scale.groupby(["site", "variable"])["time"].diff() > pd.Timedelta(days=2)
    stretches = off_scale.groupby(["site", "variable", pauses.cumsum()]).agg(
        first=("time", "min"), last=("time", "max"), distinct=("value", "nunique"), typical=("value", "median")
    )
    return tuple(
        Doubt(site, variable, first, last, typical)
        for (site, variable, _), first, last, distinct, typical in stretches.itertuples(name=None)
        if distinct >= FEWEST_FOR_A_DOUBT and variable in VARIABLES
    )
