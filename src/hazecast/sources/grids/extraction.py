"""Reads model files one by one, and keeps only their values at the points that were asked for."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal, NamedTuple

import numpy as np
import pandas as pd

from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError
from hazecast.messages.progress import progress_bar
from hazecast.sources.arrays import MAX_BYTES
from hazecast.sources.grids import cf, grib, ioapi, physics, wrf
from hazecast.sources.grids.request import GridRequest, GridSeries, ReadingOptions, hour_times
from hazecast.sources.grids.timeline import Steps
from hazecast.sources.headers import split_header
from hazecast.sources.naming import naming
from hazecast.sources.scope import NoReadingsError, Parsed, Scope
from hazecast.sources.units import convert

GridFormat = Literal["wrf", "ioapi", "cf", "grib2"]
READERS: dict[GridFormat, Callable[[Path, GridRequest], Iterator[GridSeries]]] = {
    "wrf": wrf.read,
    "ioapi": ioapi.read,
    "cf": cf.read,
    "grib2": grib.read,
}


Keep = Callable[[str, Steps], bool]
"""Says which variables to hold on to, and may refuse the file."""
STEP_COLUMNS = ["name", "run", "member", "level", "hours", "since", "values"]


class SeriesKey(NamedTuple):
    run: int
    member: str
    level: int


class Extract:
    """What has been read. Values wait in `spool`, a temporary file, so that memory never holds them twice."""

    def __init__(self, spool: IO[bytes], points: int) -> None:
        self._spool = spool
        self._places: dict[str, dict[SeriesKey, list[int]]] = defaultdict(lambda: defaultdict(list))
        self.members: set[str] = set()
        self.leads: set[int] = set()
        self.hours: set[int] = set()
        self.reached = np.zeros(points, bool)
        """Whether each point lies in any file's grid."""

    def add(self, file: Parsed) -> None:
        for line in file.facts.splitlines():
            self.reached |= np.unpackbits(np.frombuffer(bytes.fromhex(line), np.uint8), count=len(self.reached)) > 0
        rows = file.rows[STEP_COLUMNS].to_numpy() if len(file.rows) else []
        for name, run, member, level, hours, since, values in rows:
            self._places[name][SeriesKey(run, member, level)].append(self._spool.tell())
            pickle.dump(Steps(hours, since, values.reshape(len(hours), -1)), self._spool)
            self.members.add(member)
            self.leads.update((hours - run).tolist())
            self.hours.update(hours.tolist())

    @property
    def variables(self) -> list[str]:
        return sorted(self._places)

    def axis(self, field: Literal["run", "member", "level"]) -> list:
        return sorted({getattr(key, field) for places in self._places.values() for key in places})

    def series(self, name: str) -> Iterator[tuple[SeriesKey, list[Steps]]]:
        """One variable, earlier runs first."""
        for key, places in sorted(self._places[name].items()):
            yield key, [self._load(place) for place in places]

    def _load(self, place: int) -> Steps:
        self._spool.seek(place)
        return pickle.load(self._spool)


def coordinates(sites: pd.DataFrame, path: Path) -> tuple[np.ndarray, np.ndarray]:
    if sites[["latitude", "longitude"]].dropna().empty:
        raise InputError(f"{path}: to read a grid, the table of sites needs latitude and longitude")
    return sites["latitude"].to_numpy(float), sites["longitude"].to_numpy(float)


@contextmanager
def extract(
    paths: list[Path], format_: GridFormat, request: GridRequest, reference_temperature: float, keep: Keep, scope: Scope
) -> Iterator[Extract]:
    """Users' errors within the block are put down to the first file."""

    def parse(path: Path) -> Parsed:
        with naming(path):
            rows, member = [], request.member(path)
            for name, series, steps in _file_steps(path, format_, request, reference_temperature):
                if keep(name, steps):
                    key = SeriesKey(series.run, member or series.member, series.level)
                    rows.append((name, *key, steps.hours, steps.since, steps.values.ravel()))
        return Parsed(_dated_rows(rows, request.options.stitched), np.packbits(request.reached).tobytes().hex())

    places = [request.latitude.tolist(), request.longitude.tolist(), list(request.levels), request.step_hours]
    recipe = [format_, request.options.model_dump(), places, reference_temperature]
    with TemporaryFile() as spool:
        found = Extract(spool, len(request.latitude))
        named_members = len(set(map(request.member, paths)))
        with progress_bar("Reading model files", len(paths)) as advance:
            for count, parsed in enumerate(scope.each(paths, recipe, parse), start=1):
                found.add(parsed)
                held = spool.tell() / max(named_members, len(found.members))
                if held * (len(paths) / count if scope.whole else 1) > MAX_BYTES:
                    raise InputError(
                        f"{paths[0]}: {len(paths):,} such files would take over {MAX_BYTES // 2**30} GB of memory. Ask "
                        "for fewer variables or a lower max_lead_hours, or for fields a larger resolution_degrees or "
                        "step_hours."
                    )
                advance(1)
        with naming(paths[0]):
            _check_variables(found.variables, request.options, scope)
            yield found


def _dated_rows(rows: list[tuple], stitched: bool) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=STEP_COLUMNS)
    if stitched:
        first, last = (hour_times([end(hours) for hours in table["hours"]]) for end in (np.min, np.max))
        return table.assign(time=first, until=last)
    return table.assign(run_time=hour_times(table["run"]))


def _check_variables(found: list[str], options: ReadingOptions, scope: Scope) -> None:
    if not found:
        raise NoReadingsError(
            f"no variable that hazecast knows lies within {options.max_lead_hours} hours after "
            "the run time. Check run_time, or name the variables with `variables`."
        )
    asked = {split_header(header)[0] for header in (options.variables or {}).values()}
    if scope.whole and (unmet := asked - {*found, *physics.INGREDIENTS, "wind_direction"}):
        raise InputError(f"`variables` asks for {', '.join(sorted(unmet))}, which no file has at this level")


def _file_steps(
    path: Path, format_: GridFormat, request: GridRequest, reference_temperature: float
) -> Iterator[tuple[str, GridSeries, Steps]]:
    try:
        all_series = [series for series in READERS[format_](path, request) if len(series.hours)]
    except (OSError, ValueError, RuntimeError, IndexError) as error:
        raise InputError(f"cannot be read as {format_}: {error}") from error
    for group in _simultaneous(all_series, may_repeat=format_ == "grib2"):  # NOAA's files do repeat messages.
        values = {name: _converted(series, name, reference_temperature) for name, series in group.items()}
        series = group.get("wind_u") or group.get("wind_v") or next(iter(group.values()))
        for name, inside in physics.derived(_with_true_wind(values, series), series.level).items():
            everywhere = np.full((len(series.hours), len(series.cells.inside)), np.nan, np.float32)
            everywhere[:, series.cells.inside] = inside
            yield name, series, Steps(series.hours, series.since, everywhere)


def _simultaneous(all_series: list[GridSeries], may_repeat: bool) -> list[dict[str, GridSeries]]:
    """By name, the variables that share their run, member, level, steps and grid."""
    groups: dict[tuple, dict[str, GridSeries]] = defaultdict(dict)
    for series in all_series:
        since = None if series.since is None else series.since.tobytes()
        group = groups[series.run, series.member, series.level, series.hours.tobytes(), since, id(series.cells)]
        name = split_header(series.header)[0]
        if group.setdefault(name, series) is not series and not may_repeat:
            raise InputError(f"two of its variables hold {name}. Say which to read with `variables`.")
    return list(groups.values())


def _with_true_wind(values: dict[str, np.ndarray], series: GridSeries) -> dict[str, np.ndarray]:
    winds = values.keys() & {"wind_u", "wind_v"}
    if not (winds and series.along_grid and series.cells.north.any()):
        return values
    if len(winds) == 1:
        raise InputError("its wind follows the grid, so u and v must be in one file to turn it to true north")
    eastward, northward = series.cells.true_wind(values["wind_u"], values["wind_v"])
    return values | {"wind_u": eastward, "wind_v": northward}


def _converted(series: GridSeries, name: str, reference_temperature: float) -> np.ndarray:
    if name not in VARIABLES:
        return series.values
    unit = split_header(series.header)[1] or series.unit
    if not unit:
        raise InputError(f"it gives {name} no unit. Give one in `variables`, as in '{name} [{VARIABLES[name].unit}]'.")
    return convert(series.values.astype(float), name, unit, reference_temperature)
