"""An agency's files as one source of readings at a study's sites."""

import json
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from hazecast.messages.errors import InputError
from hazecast.sources.agencies import nearby
from hazecast.sources.agencies.batch import Batch, ReadRequest, codes_of_names, first_known, station_table
from hazecast.sources.agencies.files import check_rows, check_size
from hazecast.sources.agencies.formats import AgencyOptions, Format
from hazecast.sources.agencies.monitors import hourly
from hazecast.sources.conventions import Conventions
from hazecast.sources.districts import KOREAN_DISTRICTS
from hazecast.sources.naming import naming
from hazecast.sources.scope import EVERYTHING, NoReadingsError, Parsed, Scope

logger = logging.getLogger(__name__)


@dataclass
class AgencySource:
    format: Format
    files: dict[Path, str | None]
    """Each with its site, where the catalog gives one."""
    options: AgencyOptions = field(default_factory=AgencyOptions)
    station_lists: list[Path] = field(default_factory=list)
    districts: Path = KOREAN_DISTRICTS
    run_time_of: Callable[[Path], pd.Timestamp] | None = None
    _surveyed: Batch | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.station_lists and not self.format.read_stations:
            raise InputError(f"{self.station_lists[0]}: this format takes no list of `stations`")
        for path in self.paths:
            check_size(path)

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *self.station_lists, *([self.districts] if self.format.korean else [])]

    def survey(self, wanted: Collection[str] | None, conventions: Conventions, scope: Scope) -> Batch:
        """What the files hold for these sites, or for all. It is kept for `read`, so that they are read once."""
        self._surveyed = self._batch(wanted, conventions, scope)
        return self._surveyed

    def read(self, sites: pd.DataFrame, conventions: Conventions, scope: Scope = EVERYTHING) -> pd.DataFrame:
        batch, self._surveyed = self._surveyed or self._batch(sites.index, conventions, scope), None
        if batch.readings.empty and not scope.whole:
            raise NoReadingsError
        readings = self._weather(batch, sites) if self.format.weather else self._monitored(batch, sites)
        if readings.empty:
            held = ", ".join(batch.stations["site"][:5])
            raise NoReadingsError(
                f"{self.paths[0]}: no readings for these sites" + (f". Its stations include: {held}" if held else "")
            )
        readings = readings.dropna(axis=1, how="all")
        return readings if "wind_speed" in readings else readings.drop(columns="wind_direction", errors="ignore")

    def _monitored(self, batch: Batch, sites: pd.DataFrame) -> pd.DataFrame:
        readings = batch.readings
        if codes := codes_of_names(first_known([sites["name"].reset_index(), batch.stations])):
            readings = readings.assign(site=readings["site"].map(codes).fillna(readings["site"]))
        return hourly(readings[readings["site"].isin(sites.index)], sites)

    def _weather(self, batch: Batch, sites: pd.DataFrame) -> pd.DataFrame:
        stations = batch.stations[batch.stations["reports"].notna()]
        pairs = []
        for station, places in ({site: [site] for site in self.files.values() if site} | self._assigned()).items():
            for place in places:
                served = sites.index[(sites.index == place) | (sites["district"] == place)]
                if served.empty:
                    logger.warning("%s: its entry names '%s', which is no site and no district", self.paths[0], place)
                pairs += [(station, site) for site in served]
        pairs += nearby.serving(stations, sites.drop([site for _, site in pairs]), self.districts)
        unserved = sites.index.difference([site for _, site in pairs])
        cause = f"no station or point lies within {nearby.MAX_DISTANCE_KM} km of, or in the district of"
        if not pairs:
            raise InputError(
                f"{self.paths[0]}: {cause}, any site. Name a list of `stations`, give the sites their "
                "latitude and longitude, or say under `sites` which station serves which."
            )
        if len(unserved):
            logger.warning("%s: %s: %s", self.paths[0], cause, ", ".join(unserved))
        table = pd.DataFrame(pairs, columns=["station", "site"])
        zones = table.groupby("station")["site"].first().map(sites["timezone"]).to_frame("timezone")
        return nearby.at_sites(hourly(batch.readings[batch.readings["site"].isin(zones.index)], zones), table)

    def _assigned(self) -> dict[str, list[str]]:
        return {station: [to] if isinstance(to, str) else to for station, to in self.options.sites.items()}

    def _batch(self, wanted: Collection[str] | None, conventions: Conventions, scope: Scope) -> Batch:
        conventions = conventions.model_copy(update={"encoding": self.format.encoding or conventions.encoding})
        everything = wanted is None or self.format.weather
        request = ReadRequest(
            conventions.overridden_by(self.options),
            None if everything else frozenset([*(() if wanted is None else wanted), *self.options.sites]),
        )
        listed = []
        for path in self.station_lists:
            assert self.format.read_stations is not None
            with naming(path):
                listed.append(self.format.read_stations(path, request))
        batch = self._read_files(request, scope)
        stations = first_known([*listed, batch.stations])
        if self.options.timezone:
            stations["timezone"] = self.options.timezone
        return Batch(batch.readings, stations) if self.format.weather else self._renamed(batch.readings, stations)

    def _read_files(self, request: ReadRequest, scope: Scope) -> Batch:
        unused: dict[Path, str] = {}

        def parse(path: Path) -> Parsed:
            with naming(path):
                if not path.stat().st_size and not self.format.publishes_empty_files:
                    raise InputError("the file is empty")
                site = self.files[path]
                batch = self._read_as(site, path, request) if site else self.format.read(path, request)
                dated = batch.readings.assign(run_time=self.run_time_of(path)) if self.run_time_of else batch.readings
            if batch.unused:
                unused[path] = batch.unused
            return Parsed(dated, _station_lines(batch, request.conventions.pollutants))

        recipe = [
            self.format.name,
            self.options.model_dump(),
            sorted(request.wanted or []),
            request.conventions.values(),
        ]
        parts, rows, first = [], 0, self.paths[0]
        lines: dict[str, None] = {}
        for parsed in scope.each(self.files, recipe, parse):
            parts += [parsed.rows] if len(parsed.rows) else []
            for line in reversed(parsed.facts.splitlines()):
                lines[line] = lines.pop(line, None)
            check_rows(first, rows := rows + len(parsed.rows))
        for path, cause in unused.items():
            if not rows and scope.whole:
                raise InputError(f"{path}: {cause}")
            logger.warning("%s is left out: %s", path, cause)
        # Later files know best where a station stands now.
        stations = pd.DataFrame(map(json.loads, reversed(lines)), columns=[*station_table(), "reports", "measures"])
        return Batch(pd.concat(parts or [Batch().readings], ignore_index=True), first_known([stations]))

    def _read_as(self, site: str, path: Path, request: ReadRequest) -> Batch:
        batch = self.format.read(path, ReadRequest(request.conventions, site=site))
        if len(batch.stations) > 1:
            raise InputError(f"it holds {len(batch.stations)} stations, so it cannot be given to the one site '{site}'")
        return Batch(batch.readings.assign(site=site), batch.stations.assign(site=site), batch.unused)

    def _renamed(self, readings: pd.DataFrame, stations: pd.DataFrame) -> Batch:
        """With each station under the id of its site."""
        if several := [station for station, to in self._assigned().items() if len(to) != 1]:
            raise InputError(f"{self.paths[0]}: under `sites`, the monitor '{several[0]}' must have exactly one site")
        assigned = {station: to for station, (to,) in self._assigned().items()}
        ids = {name: assigned.get(code, code) for name, code in codes_of_names(stations).items()} | assigned
        if not ids:
            return Batch(readings, stations)
        readings, stations = (
            rows.assign(site=rows["site"].map(ids).fillna(rows["site"])) for rows in (readings, stations)
        )
        return Batch(readings, first_known([stations]))


def _station_lines(batch: Batch, pollutants: Collection[str]) -> str:
    """A JSON line a station. `reports` and `measures` are blank unless it has readings, and has one of these."""
    readings, stations = batch.readings, batch.stations
    measuring = readings["site"][readings.filter(list(pollutants)).notna().any(axis=1)]
    marks = {"reports": readings["site"], "measures": measuring}
    marked = {name: np.where(stations["site"].isin(sites.unique()), 1.0, np.nan) for name, sites in marks.items()}
    return stations.assign(**marked).to_json(orient="records", lines=True, double_precision=15).strip()
