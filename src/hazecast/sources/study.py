"""A study's inputs, as its catalog describes them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, NonNegativeInt, Tag, model_validator

from hazecast.messages.errors import InputError
from hazecast.messages.validation import StrictModel
from hazecast.sources.agencies.airkorea_forecasts import IssuedGrades
from hazecast.sources.agencies.formats import FORMATS, AgencyFiles, IssuedForecastFiles, OpenMeteoFiles
from hazecast.sources.agencies.open_meteo import run_time_of
from hazecast.sources.agencies.source import AgencySource
from hazecast.sources.agencies.surveyed_sites import SurveyedSites
from hazecast.sources.archive.reading import Archive
from hazecast.sources.districts import KOREAN_DISTRICTS
from hazecast.sources.grids.config import GridFiles
from hazecast.sources.inputs import GuidanceInput, Inputs, SiteSource, Source
from hazecast.sources.mapping import MappedTables
from hazecast.sources.official import OfficialFile
from hazecast.sources.paths import Files, matching_files, named_files
from hazecast.sources.pinned import PinnedFiles, fetch
from hazecast.sources.sites import ListedSites, SitesFile
from hazecast.sources.table_mapping import TableMapping
from hazecast.sources.trajectories import TrajectoryFiles


class MappedFiles(TableMapping):
    files: Files


class MappedGuidance(MappedFiles):
    name: str
    delay_hours: NonNegativeInt | None = None
    analysis: bool = False
    shortest_lead_hours: NonNegativeInt | None = None


def _by_format(choose: Callable[[object], str]) -> Discriminator:
    """A mistake is then reported once, against the kind of entry that was meant."""
    return Discriminator(
        lambda given: choose(given.get("format") if isinstance(given, dict) else getattr(given, "format", None))
    )


Observations = Annotated[
    Annotated[MappedFiles, Tag("table")] | Annotated[AgencyFiles, Tag("agency")],
    _by_format(lambda name: "agency" if name else "table"),
]
GuidanceFiles = Annotated[
    Annotated[MappedGuidance, Tag("table")]
    | Annotated[OpenMeteoFiles, Tag("open_meteo")]
    | Annotated[GridFiles, Tag("grid")],
    _by_format(lambda name: "open_meteo" if name == "open_meteo" else "grid" if name else "table"),
]


class Study(StrictModel):
    downloads: list[PinnedFiles] = Field(default=[])
    sites: str | list[dict[str, Any]] | list[str] | None = None
    """A table, its rows, or the ids of stations in agencies' files. By default, all of those stations."""
    districts: str | None = None
    observations: list[Observations] = Field(default=[])
    guidance: list[GuidanceFiles] = Field(default=[])
    fields: GridFiles | None = None
    trajectories: TrajectoryFiles | None = None
    official: str | IssuedForecastFiles | None = None
    archive: str | None = None
    """The download pipeline's folder. What it holds comes after the sources listed here."""

    @model_validator(mode="before")
    @classmethod
    def _ids_are_text(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(sites := given.get("sites"), list) and int in map(type, sites):
            raise ValueError("put the ids in `sites` in quotes, since YAML changes a number that starts with 0")
        return given

    @model_validator(mode="after")
    def _has_observations(self) -> Self:
        if not self.observations and not self.archive:
            raise ValueError("list `observations`, or name an `archive`")
        return self

    def inputs(self, folder: Path) -> Inputs:
        folder = fetch(self.downloads, folder) if self.downloads else folder
        find = _Finder(folder, matching_files(folder, self.districts)[0] if self.districts else KOREAN_DISTRICTS)
        observations = [find.observations(given) for given in self.observations]
        guidance = [find.guidance(given) for given in self.guidance]
        official = find.official(self.official) if self.official else None
        sites = self.sites or None
        if self.archive:
            archive = Archive(folder / self.archive, find.districts)
            observations += archive.observations()
            guidance += archive.guidance()
            official, sites = official or archive.official(), sites or archive.sites
        if self.trajectories:
            guidance.append(self.trajectories.guidance(matching_files(folder, self.trajectories.files)))
        return Inputs(
            sites=find.sites(sites, observations),
            observations=observations,
            guidance=guidance,
            fields=self.fields.fields(named_files(folder, self.fields.files)) if self.fields else None,
            official=official,
            recipe=self.model_dump(exclude_defaults=True) | ({"sites": sites} if sites else {}),
        )


@dataclass(frozen=True)
class _Finder:
    """From each entry of a study to the source that reads its files."""

    folder: Path
    districts: Path

    def sites(self, given: str | list | None, observations: list[Source]) -> SiteSource:
        if isinstance(given, str):
            return SitesFile(matching_files(self.folder, given)[0])
        if given and isinstance(given[0], dict):
            return ListedSites(given)
        monitors = [source for source in observations if isinstance(source, AgencySource) and not source.format.weather]
        if not monitors:
            raise InputError("The catalog's inputs: `sites` must be a table, since no agency's files describe them")
        return SurveyedSites(monitors, given, self.districts)

    def observations(self, given: MappedFiles | AgencyFiles) -> Source:
        files = named_files(self.folder, given.files)
        if isinstance(given, MappedFiles):
            return MappedTables(files, given, "observation")
        station_lists = list(named_files(self.folder, given.stations))
        files = {path: site for path, site in files.items() if path not in station_lists} or files
        return AgencySource(FORMATS[given.format], files, given, station_lists, self.districts)

    def guidance(self, given: MappedGuidance | OpenMeteoFiles | GridFiles) -> GuidanceInput:
        files = named_files(self.folder, given.files)
        if isinstance(given, GridFiles):
            return given.guidance(files)
        if isinstance(given, MappedGuidance):
            tables = MappedTables(files, given, "guidance")
            return GuidanceInput(given.name, tables, given.delay_hours, given.analysis, given.shortest_lead_hours)
        source = AgencySource(
            FORMATS[given.format], files, given, run_time_of=run_time_of if given.series == "runs" else None
        )
        return GuidanceInput(
            given.name, source, given.delay_hours, given.series == "analysis", given.shortest_lead_hours
        )

    def official(self, given: str | IssuedForecastFiles) -> Source:
        if isinstance(given, str):
            return OfficialFile(matching_files(self.folder, given)[0])
        return IssuedGrades(list(named_files(self.folder, given.files)), self.districts)
