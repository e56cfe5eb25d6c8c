"""Back trajectories from HYSPLIT endpoint files and FLEXPART's `trajectories.txt`, as guidance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from hazecast.data.air_paths import PATH_HOURS, PATH_VARIABLES, displacement
from hazecast.messages.errors import InputError
from hazecast.messages.validation import StrictModel
from hazecast.sources.conventions import Conventions
from hazecast.sources.inputs import GuidanceInput
from hazecast.sources.scope import EVERYTHING, Parsed, Scope

REACH_KM = 50
"""A trajectory serves the sites that lie this near its end."""


@dataclass(frozen=True)
class Trajectory:
    arrival: datetime
    run_time: datetime
    """The latest weather run behind it. One made from analyses is known only once the air has arrived."""
    points: np.ndarray
    """Rows of hours before arrival, latitude and longitude, starting at the arrival."""


def read_hysplit(lines: list[str]) -> Iterator[Trajectory]:
    grids = int(lines[0].split()[0])
    count, direction = lines[1 + grids].split()[:2]
    if direction != "BACKWARD":
        raise ValueError(f"its trajectories run {direction.lower()}")
    # Trajectory, grid, year, month, day, hour, minute, forecast hour, age, latitude, longitude. Diagnostics may wrap.
    rows = [line.split()[:11] for line in lines[3 + grids + int(count) :] if line[:6].strip().isdigit()]
    table = np.array(rows, float)
    for number in np.unique(table[:, 0]):
        points = table[table[:, 0] == number]
        year, month, day, hour, minute = points[0, 2:7].astype(int).tolist()
        arrival = datetime(datetime.strptime(f"{year % 100:02}", "%y").year, month, day, hour, minute)
        run_time = arrival + timedelta(hours=float((points[:, 8] - points[:, 7]).max()))
        yield Trajectory(arrival, run_time, points[:, 8:] * [-1, 1, 1])


def read_flexpart(lines: list[str]) -> Iterator[Trajectory]:
    end = datetime.strptime(lines[0][:8] + lines[0][9:15].replace(" ", "0"), "%Y%m%d%H%M%S")
    releases = int(lines[2])
    # Release, seconds since it, and the plume's centre, in columns that may touch.
    fields = [(0, 5), (5, 13), (22, 31), (13, 22)]
    table = np.array([[line[a:b] for a, b in fields] for line in lines[3 + 2 * releases :] if line.strip()], float)
    if np.median(table[:, 1]) > 0:
        raise ValueError("its trajectories run forward")
    for number in range(1, releases + 1):
        first, last, west, south, east, north = map(float, lines[1 + 2 * number].split()[:6])
        points = table[(table[:, 0] == number) & (table[:, 1] < 0), 1:] * [-1 / 3600, 1, 1]
        arrival = end + timedelta(seconds=(first + last) / 2)
        if len(points):
            yield Trajectory(arrival, arrival, np.vstack([[0, (south + north) / 2, (west + east) / 2], points]))


class TrajectoryFiles(StrictModel):
    """`docs/sources.md` describes the fields."""

    format: Literal["hysplit", "flexpart"]
    files: str
    run_time_pattern: re.Pattern | None = None
    delay_hours: NonNegativeInt | None = None

    def guidance(self, paths: list[Path]) -> GuidanceInput:
        """`paths` are those that `files` names."""
        return GuidanceInput(f"{self.format} trajectories", _Trajectories(paths, self), self.delay_hours)


@dataclass(frozen=True)
class _Trajectories:
    paths: list[Path]
    settings: TrajectoryFiles

    def read(self, sites: pd.DataFrame, conventions: Conventions, scope: Scope = EVERYTHING) -> pd.DataFrame:
        recipe = [self.settings.model_dump(), sites.to_json(), conventions.encoding]
        lack = f"no trajectory ends within {REACH_KM} km of a site with coordinates"
        parts = scope.parts(self.paths, recipe, lambda path: self._parse(path, sites, conventions.encoding), lack)
        return pd.concat(parts, ignore_index=True)

    def _parse(self, path: Path, sites: pd.DataFrame, encoding: str) -> Parsed:
        rows, run_time = [], self._run_time(path)
        places = sites["latitude"].to_numpy(), sites["longitude"].to_numpy()
        for trajectory in self._trajectories(path, encoding):
            hours, latitude, longitude = trajectory.points.T
            end = latitude[0], longitude[0]
            # A path that left the weather model's grid stays where it left.
            offsets = [np.interp(PATH_HOURS, hours, km) for km in displacement(latitude, longitude, end)]
            # Rounded up, so that nothing seems older than it is.
            times = [pd.Timestamp(time).ceil("h") for time in (run_time or trajectory.run_time, trajectory.arrival)]
            for site in sites.index[np.hypot(*displacement(*places, end)) <= REACH_KM]:
                rows.append([site, *times, *np.concatenate(offsets)])
        table = pd.DataFrame(rows, columns=["site", "run_time", "time", *PATH_VARIABLES])
        return Parsed(table.astype(dict.fromkeys(["run_time", "time"], "datetime64[s]")))

    def _trajectories(self, path: Path, encoding: str) -> list[Trajectory]:
        reader = read_hysplit if self.settings.format == "hysplit" else read_flexpart
        try:
            return list(reader(path.read_text(encoding).lstrip("\ufeff").splitlines()))
        except (ValueError, IndexError, OSError) as error:
            raise InputError(f"{path}: not {self.settings.format} back trajectories: {error}") from error

    def _run_time(self, path: Path) -> datetime | None:
        if self.settings.run_time_pattern is None:
            return None
        found = self.settings.run_time_pattern.findall(path.as_posix())
        try:
            return datetime.strptime(found[-1], "%Y%m%d%H")
        except (ValueError, IndexError, TypeError) as error:
            raise InputError(f"{path}: run_time_pattern finds no YYYYMMDDHH in this path") from error
