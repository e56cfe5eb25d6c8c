"""The agency formats, and how a catalog names their files."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd
from pydantic import Field, NonNegativeInt

from hazecast.messages.validation import StrictModel
from hazecast.sources.agencies import airkorea, airnow, asos, epa, open_meteo, openaq, purpleair
from hazecast.sources.agencies.batch import Batch, ReadRequest
from hazecast.sources.conventions import Overrides
from hazecast.sources.paths import Files


class Format(NamedTuple):
    name: str
    read: Callable[[Path, ReadRequest], Batch]
    read_stations: Callable[[Path, ReadRequest], pd.DataFrame] | None = None
    encoding: str | None = None
    """Where the agency does not write the run's `encoding`."""
    weather: bool = False
    """Its stations are not sites, but serve the sites near them."""
    korean: bool = False
    """Its stations fall into districts."""
    publishes_empty_files: bool = False
    """An empty file is then a gap, and no sign of a failed copy."""


FORMATS = {
    known.name: known
    for known in [
        Format("airdata", epa.read),
        Format("aqs", epa.read),
        Format("airnow", airnow.read, airnow.read_stations, airnow.ENCODING, publishes_empty_files=True),
        Format("openaq", openaq.read),
        Format("purpleair", purpleair.read),
        Format("airkorea", airkorea.read, airkorea.read_stations, korean=True),
        Format("asos", asos.read, asos.read_stations, asos.ENCODING, weather=True, korean=True),
        Format("open_meteo", open_meteo.read, weather=True),
    ]
}


class AgencyOptions(Overrides):
    """`docs/sources.md` describes the fields."""

    sites: dict[str, str | list[str]] = Field(default={})
    timezone: str | None = None


class AgencyFiles(AgencyOptions):
    format: Literal["airdata", "aqs", "airnow", "openaq", "purpleair", "airkorea", "asos"]
    files: Files
    stations: str | list[str] = Field(default=[])


class OpenMeteoFiles(AgencyOptions):
    format: Literal["open_meteo"]
    files: Files
    name: str = "Open-Meteo"
    series: Literal["runs", "stitched", "analysis"]
    """The files do not say which, and hindsight must not pass for a forecast, so there is no default."""
    delay_hours: NonNegativeInt | None = None
    shortest_lead_hours: NonNegativeInt | None = None


class IssuedForecastFiles(StrictModel):
    format: Literal["airkorea"]
    files: str | list[str]
