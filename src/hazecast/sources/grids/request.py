"""What is asked of each model file, and the series in which every format answers."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator, model_validator

from hazecast.data.network import MAX_LEAD_HOURS
from hazecast.data.variables import SURFACE
from hazecast.messages.errors import InputError
from hazecast.messages.validation import StrictModel
from hazecast.sources.grids.geometry import Grid, GridCells
from hazecast.sources.headers import split_header

INVERSION_LEVELS = {925: "temperature_925hpa", 850: "temperature_850hpa"}
RUN_TIME_CHOICES = ("header", "first_step", "stitched")
DIGITS = {"%Y": 4, "%y": 2, "%m": 2, "%d": 2, "%j": 3, "%H": 2}


class ReadingOptions(StrictModel):
    """What model files leave unsaid. `docs/sources.md` describes the fields."""

    variables: dict[str, str] | None = None
    run_time: str = "header"
    run_hour: int | None = Field(default=None, ge=0, le=23)
    member: re.Pattern[str] | None = None
    analysis: bool = False
    precipitation: Literal["since_run_start", "per_step"] | None = None
    max_lead_hours: int = Field(default=96, ge=1, le=MAX_LEAD_HOURS)

    @field_validator("run_time")
    @classmethod
    def _names_a_day(cls, run_time: str) -> str:
        codes = re.findall("%.?", run_time)
        named = {"%Y", "%y"} & set(codes) and ("%j" in codes or {"%m", "%d"} <= set(codes))
        if run_time not in RUN_TIME_CHOICES and not (
            named and set(codes) <= set(DIGITS) and len(set(codes)) == len(codes)
        ):
            raise ValueError(f"give {', '.join(RUN_TIME_CHOICES)}, or part of the files' path, such as 'run_%Y%m%d%H'")
        return run_time

    @model_validator(mode="after")
    def _names_an_hour(self) -> Self:
        if self.run_time not in RUN_TIME_CHOICES and "%H" not in self.run_time and self.run_hour is None:
            raise ValueError("run_time has no %H, so give run_hour: a run must not pass as older than it is")
        return self

    @property
    def stitched(self) -> bool:
        return self.analysis or self.run_time == "stitched"


@dataclass(frozen=True)
class GridSeries:
    """Steps of one variable in one run, at the points that lie inside the grid."""

    header: str
    """`name [unit]`. A unit given here overrides the file's."""
    unit: str
    values: np.ndarray
    """(step, point)."""
    cells: GridCells
    run: int
    hours: np.ndarray
    """Each step's valid time. Like `run`, it counts hours from 1970 in UTC."""
    since: np.ndarray | None = None
    """Where steps are means or sums, the hours at which they began."""
    level: int = SURFACE
    member: str = ""
    along_grid: bool = False
    """Whether winds follow the grid's axes."""


def hour_number(times: object) -> np.ndarray:
    return np.asarray(times, "datetime64[s]").astype("datetime64[h]").astype(np.int64)


def hour_times(numbers: Collection[int]) -> np.ndarray:
    return np.array(numbers, np.int64).astype("datetime64[h]").astype("datetime64[s]")


@dataclass(frozen=True)
class GridRequest:
    options: ReadingOptions
    latitude: np.ndarray
    longitude: np.ndarray
    levels: Collection[int] = (SURFACE,)
    step_hours: int = 1
    wants: Callable[[str], bool] = lambda header: True
    """Whether a variable that the format reads by default is of use."""
    temperatures_aloft: bool = False
    """Whether to give the temperatures of `INVERSION_LEVELS` too, as variables of the surface."""
    located: dict[Grid, GridCells] = field(default_factory=dict)

    def placed(self, header: str, level: int) -> tuple[str, int] | None:
        """The header and level under which a variable is kept, if it is wanted at this level."""
        if level in self.levels:
            return header, level
        name, unit = split_header(header)
        aloft = INVERSION_LEVELS.get(level) if self.temperatures_aloft else None
        if aloft and name in ("temperature", aloft):
            return (f"{aloft} [{unit}]" if unit else aloft), SURFACE
        return None

    def cells(self, grid: Grid) -> GridCells:
        if grid not in self.located:
            self.located[grid] = grid.locate(self.latitude, self.longitude)
        return self.located[grid]

    @property
    def reached(self) -> np.ndarray:
        """Whether each point lies in one of the grids met so far."""
        return np.any([np.zeros(len(self.latitude)), *(cells.inside for cells in self.located.values())], axis=0)

    def run(self, path: Path, stated: np.datetime64 | None, first_step: np.datetime64) -> int:
        """The latest of the times that may be the run's, rounded up, so that no run passes as older than it is."""
        options = self.options
        times = [] if stated is None else [stated]
        if options.run_time not in RUN_TIME_CHOICES:
            times.append(self._time_in_path(path))
        elif options.run_time == "first_step" or (options.stitched and not times):
            times.append(first_step)
        if not times:
            raise InputError(
                "it does not say when its run began. Set run_time to first_step, to a pattern in its path such as "
                "'%Y%m%d%H', or to stitched; or set analysis to true if it was made with hindsight."
            )
        return int(hour_number(pd.Timestamp(max(times)).ceil("h")))

    def wanted(self, run: int, hours: np.ndarray) -> np.ndarray:
        """The positions of the steps that are worth reading."""
        leads = hours - run
        in_reach = self.options.stitched | ((leads >= 0) & (leads <= self.options.max_lead_hours))
        return np.flatnonzero(in_reach & (leads % self.step_hours == 0))

    def member(self, path: Path) -> str:
        if self.options.member is None:
            return ""
        return _last_match(self.options.member, path, "member")[min(1, self.options.member.groups)]

    def _time_in_path(self, path: Path) -> np.datetime64:
        layout = self.options.run_time
        pattern = re.sub("%.", lambda code: rf"\d{{{DIGITS[code[0]]}}}", re.escape(layout))
        written = _last_match(re.compile(pattern), path, "run_time")[0]
        time = datetime.strptime(written, layout)
        return np.datetime64(time if "%H" in layout else time.replace(hour=self.options.run_hour or 0))


def _last_match(pattern: re.Pattern[str], path: Path, setting: str) -> re.Match[str]:
    matches = list(pattern.finditer(path.as_posix()))
    if not matches:
        raise InputError(f"{path}: its path does not hold the pattern given as {setting}")
    return matches[-1]
