"""From tables of readings to the arrays of the data model."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hazecast.data.network import HOUR, MAX_LEAD_HOURS
from hazecast.messages.errors import InputError

SERIES_KEYS = ["site", "time", "run_time", "member"]
KEYS = [*SERIES_KEYS, "period_hours", "minute", "flagged"]
MAX_BYTES = 8 * 2**30
"""Of one source's arrays."""
MAX_RECORD_YEARS = 50
MAX_GUIDANCE_STEP_HOURS = 6
MEMBER_DAYS = 3


class Ensemble(NamedTuple):
    mean: xr.Dataset
    members: xr.Dataset | None = None
    """Of the latest runs."""


def keeps_members(run_times: Any, latest: Any) -> Any:
    return run_times > latest - np.timedelta64(MEMBER_DAYS, "D")


def keys_of(readings: pd.DataFrame) -> list[str]:
    return [key for key in SERIES_KEYS if key in readings]


def variables_of(readings: pd.DataFrame) -> list[str]:
    return sorted(set(readings.columns) - set(KEYS))


def wind_components(speed: Any, direction: Any) -> dict[str, Any]:
    """From the direction that the wind comes from, in degrees. A calm has none."""
    angle = np.deg2rad(np.where(speed == 0, 0, direction))
    return {"wind_u": -speed * np.sin(angle), "wind_v": -speed * np.cos(angle)}


def with_wind_components(readings: pd.DataFrame) -> pd.DataFrame:
    """Wind as u and v, which can be averaged, beside its speed."""
    if "wind_direction" in readings:
        if "wind_speed" not in readings:
            raise InputError("wind_direction needs wind_speed beside it")
        readings = readings.assign(**wind_components(readings["wind_speed"], readings["wind_direction"]))
    elif {"wind_u", "wind_v"} <= set(readings) and "wind_speed" not in readings:
        readings = readings.assign(wind_speed=np.hypot(readings["wind_u"], readings["wind_v"]))
    return readings.drop(columns="wind_direction", errors="ignore")


def hourly_axis(times: pd.Series) -> pd.DatetimeIndex:
    if times.max().year - times.min().year > MAX_RECORD_YEARS:
        raise InputError(
            f"times run from {times.min()} to {times.max()}, over {MAX_RECORD_YEARS} years. Is one mistyped?"
        )
    return pd.date_range(times.min(), times.max(), freq="h", unit="s", name="time")


def _positions(labels: pd.Series, axis: pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    return axis.get_indexer(distinct)[codes]


def _dense(readings: pd.DataFrame, variables: list[str], axes: dict[str, pd.Index], dtype: type) -> xr.Dataset:
    """The mean of the distinct readings in each cell, whatever their order."""
    shape = tuple(map(len, axes.values()))
    if math.prod(shape) * len(variables) * np.dtype(dtype).itemsize > MAX_BYTES:
        sizes = " by ".join(f"{len(axis):,} {name}s" for name, axis in axes.items())
        raise InputError(f"{sizes} would take over {MAX_BYTES // 2**30} GB of memory. Use fewer, or fewer variables.")
    cells = np.ravel_multi_index([_positions(readings[name], axis) for name, axis in axes.items()], shape)
    values = readings[variables].set_axis(cells)
    if values.index.has_duplicates:
        # Members, and readings within an hour, are distinct even where they are equal.
        apart = {name: readings[name].to_numpy() for name in ("member", "minute") if name in readings}
        distinct = values.assign(**{"": cells}, **apart)
        values = distinct.drop_duplicates()[variables].groupby(level=0).mean().round(9)
    arrays = {}
    for variable in variables:
        flat: np.ndarray = np.full(np.prod(shape), np.nan, dtype)
        flat[values.index] = values[variable]
        arrays[variable] = (list(axes), flat.reshape(shape))
    return xr.Dataset(arrays, {name: axis.to_numpy() for name, axis in axes.items()})


def observation_arrays(readings: pd.DataFrame, sites: pd.Index) -> xr.Dataset:
    """(site, time), with each reading at the last hour of its interval, and `period_hours` to say how long that is."""
    readings = readings.assign(period_hours=readings.get("period_hours", 1))
    readings["time"] += (readings["period_hours"] - 1) * HOUR
    axes = {"site": sites, "time": hourly_axis(readings["time"])}
    return _dense(readings, [*variables_of(readings), "period_hours"], axes, np.float64)


def check_spacing(readings: pd.DataFrame) -> None:
    steps = np.diff(np.unique(readings["time"])) / HOUR
    if len(steps) > 2 and np.quantile(steps, 0.25) > np.max(readings.get("period_hours", 1)):
        raise InputError(
            f"readings come every {np.median(steps):g} hours, but hourly values are needed. "
            "Means over up to six hours can be mapped with period_hours."
        )


def spread_means(observations: xr.Dataset, held: xr.Dataset) -> tuple[xr.Dataset, xr.Dataset]:
    """Each mean over several hours at all of those hours, and their `waits`. `held` are those of the means."""
    periods = observations["period_hours"]
    values, longest = observations.drop_vars("period_hours"), int(periods.max())
    if longest == 1:
        return values, held
    axis = pd.date_range(end=values.indexes["time"][-1], periods=values.sizes["time"] + longest - 1, freq="h", unit="s")
    ends, periods = values.reindex(time=axis), periods.reindex(time=axis)
    held = xr.zeros_like(ends, np.int16).assign(held.reindex(time=axis, fill_value=0) if held else {})
    values, waits = ends, held
    for wait in range(1, longest):
        earlier = ends.where(periods > wait).shift(time=-wait)
        waits = waits.where(values.notnull() | earlier.isnull(), wait + held.shift(time=-wait, fill_value=0))
        values = values.fillna(earlier)
    return values, waits


def refuse_long_steps(hours: np.ndarray) -> None:
    gaps = np.diff(np.unique(hours))
    if len(gaps) and gaps.min() > MAX_GUIDANCE_STEP_HOURS:
        raise InputError(
            f"its steps are {gaps.min():g} hours apart, but hourly values are needed "
            f"(steps of up to {MAX_GUIDANCE_STEP_HOURS} hours are interpolated)"
        )


def guidance_arrays(readings: pd.DataFrame, sites: pd.Index) -> Ensemble:
    variables = variables_of(readings)
    if "run_time" not in readings:
        refuse_long_steps(((readings["time"] - readings["time"].min()) // HOUR).unique())
        return Ensemble(_dense(readings, variables, {"site": sites, "time": hourly_axis(readings["time"])}, np.float32))
    readings = readings.assign(lead=(readings["time"] - readings["run_time"]) // HOUR)
    readings = readings[readings["lead"].between(0, MAX_LEAD_HOURS)]
    if readings.empty:
        raise InputError(f"no time lies within {MAX_LEAD_HOURS} hours after its run_time")
    refuse_long_steps(readings["lead"].unique())

    def axes(rows: pd.DataFrame, *names: str) -> dict[str, pd.Index]:
        return {"site": sites} | {name: pd.Index(rows[name].unique()).sort_values() for name in names}

    mean = _dense(readings, variables, axes(readings, "run_time", "lead"), np.float32)
    if "member" not in readings:
        return Ensemble(mean)
    recent = readings[keeps_members(readings["run_time"], readings["run_time"].max())]
    return Ensemble(mean, _dense(recent, variables, axes(recent, "run_time", "lead", "member"), np.float32))


def every_hour(guidance: xr.Dataset) -> xr.Dataset:
    """Guidance at every hour. Between the steps of a run, which are all known at once, it is interpolated."""
    if "lead" not in guidance.dims:
        return guidance.reindex(time=hourly_axis(guidance["time"].to_series()))
    steps = guidance["lead"].to_numpy()
    if len(steps) == steps[-1] + 1:
        return guidance
    guidance = guidance.reindex(lead=np.arange(steps[-1] + 1))
    for values in guidance.data_vars.values():
        fill_between(np.moveaxis(values.to_numpy(), values.get_axis_num("lead"), -1), steps)
    return guidance


def fill_between(series: np.ndarray, steps: np.ndarray) -> None:
    """Interpolate (..., hour) in place, between the hours that are `steps`."""
    for before, after in pairwise(steps):
        if 1 < after - before <= MAX_GUIDANCE_STEP_HOURS:
            share = np.arange(1, after - before) / (after - before)
            series[..., before + 1 : after] = series[..., [before]] * (1 - share) + series[..., [after]] * share
