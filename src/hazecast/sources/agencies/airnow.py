"""AirNow's hourly files, `HourlyData_YYYYMMDDHH.dat`, its list of sites, and its API's replies."""

import logging
import math
import re
from pathlib import Path
from typing import Any

import pandas as pd

from hazecast.messages.errors import InputError
from hazecast.sources.agencies.batch import ZONES, Batch, ReadRequest, by_variable, station_table
from hazecast.sources.agencies.files import readable, streams
from hazecast.sources.numbers import parse_numbers
from hazecast.sources.tables import Table

logger = logging.getLogger(__name__)

ENCODING = "latin-1"
PARAMETERS = {
    "OZONE": "o3",
    "PM2.5": "pm25",
    "PM10": "pm10",
    "NO2": "no2",
    "SO2": "so2",
    "CO": "co",
    "TEMP": "temperature",
    "RHUM": "relative_humidity",
    "BARPR": "pressure",
    "PRECIP": "precipitation",
    "SRAD": "shortwave",
    "RWS": "wind_speed",
    "RWD": "wind_direction",
    "WS": "wind_speed",
    "WD": "wind_direction",
}
HOURLY_FIELDS = {"date": 0, "hour": 1, "site": 2, "name": 3, "offset": 4, "parameter": 5, "unit": 6, "value": 7}
SITE_FIELDS = {"site": 0, "parameter": 1, "name": 3, "status": 4, "latitude": 8, "longitude": 9, "offset": 11}
HOURLY_START = re.compile(r"\s*\d\d?/\d\d?/\d\d\s*\|\s*\d\d?:\d\d\s*\|")


def read(path: Path, request: ReadRequest) -> Batch:
    lines = hourly_lines(path, request)
    return Batch(unused="the file is empty") if lines is None else from_lines(lines, request)


def hourly_lines(path: Path, request: ReadRequest) -> list[str] | None:
    """The whole lines of the wanted sites, or None if the file is empty."""
    lines = _whole_lines(path, request, HOURLY_FIELDS, "an AirNow hourly file", most_fields=9)
    if not lines:
        return None
    if not any(map(HOURLY_START.match, lines)):
        written = " ".join(lines[0].split("|")[:2])
        raise InputError(f"'{written}' is not a date and hour as in AirNow's hourly files, such as 01/31/24 13:00")
    at = HOURLY_FIELDS["site"]
    return [line for line in lines if not request.wanted or _aqs_id(line.split("|", at + 1)[at]) in request.wanted]


def from_lines(lines: list[str], request: ReadRequest) -> Batch:
    rows = _fields(lines, HOURLY_FIELDS)
    times = pd.to_datetime(rows["date"] + " " + rows["hour"], format="%m/%d/%y %H:%M", errors="coerce")
    if times.isna().any():
        logger.warning("%d of AirNow's lines are left out, for want of a date and hour", times.isna().sum())
    rows = rows.assign(time=times.astype("datetime64[s]"), variable=rows["parameter"].str.upper().map(PARAMETERS))
    rows = rows.dropna(subset=["time", "variable"])
    numbers = parse_numbers(Table(Path("AirNow's lines"), rows), ["value", "offset"], "point")
    # Scalar wind comes after resultant wind.
    samples = rows[["site", "time", "variable", "unit"]].assign(
        value=numbers["value"], rank=rows["parameter"].isin(["WS", "WD"]).astype(int)
    )
    # An offset of 0 is often a blank, so the site list has to confirm it.
    zones = numbers["offset"].mask(numbers["offset"] == 0).map(ZONES)
    stations = station_table(site=rows["site"], name=rows["name"], timezone=zones)
    return Batch(by_variable(samples, request.conventions), stations)


def from_records(records: list[dict[str, Any]], request: ReadRequest) -> Batch:
    """A reply of the API's `aq/data`. Its `Value` is the NowCast, a mean over hours, and so is never read."""
    samples = pd.DataFrame(
        [
            (site, record["UTC"], PARAMETERS[record["Parameter"]], record["Unit"], record["RawConcentration"])
            for record in records
            if (site := _aqs_id(record["FullAQSCode"])) in (request.wanted or [site])
        ],
        columns=["site", "time", "variable", "unit", "value"],
    ).astype({"time": "datetime64[s]", "value": float})
    return Batch(by_variable(samples[samples["value"] != -999], request.conventions))


def read_monitors(path: Path, request: ReadRequest) -> pd.DataFrame:
    """The site list, which has a row for each parameter of each site."""
    lines = _whole_lines(path, request, SITE_FIELDS, "AirNow's monitoring_site_locations.dat")
    if not lines:
        raise InputError("the file is empty")
    rows = _fields(lines, SITE_FIELDS)
    numbers = rows[["latitude", "longitude", "offset"]].apply(pd.to_numeric, errors="coerce")
    place = numbers[["latitude", "longitude"]].mask((numbers["latitude"] == 0) & (numbers["longitude"] == 0))
    offsets = numbers["offset"].where((numbers["offset"] != 0) | (place["longitude"].abs() < 25))
    return rows.drop(columns="offset").assign(timezone=offsets.map(ZONES), **place)


def read_stations(path: Path, request: ReadRequest) -> pd.DataFrame:
    return station_table(**read_monitors(path, request).drop(columns=["parameter", "status"]))


def _whole_lines(
    path: Path, request: ReadRequest, positions: dict[str, int], kind: str, most_fields: float = math.inf
) -> list[str]:
    """A file joins the reports of every agency in the country, and some of their lines come short or run together."""
    with readable(path):
        text = "\n".join(stream.read().decode(request.conventions.encoding) for stream in streams(path))
    lines = [line for line in text.replace("\r", "\n").split("\n") if line.strip("| \x1a")]
    last = max(positions.values())
    whole = [line for line in lines if line.count("|") > last and line.rstrip("| ").count("|") < most_fields]
    if lines and not whole:
        raise InputError(f"not {kind}, or cut short. It has the line: {lines[0][:120]}")
    if len(whole) < len(lines):
        logger.warning("%s: %d of its lines are broken, and are left out", path.name, len(lines) - len(whole))
    return whole


def _fields(lines: list[str], positions: dict[str, int]) -> pd.DataFrame:
    cells = [line.split("|") for line in lines]
    columns = {name: [row[position].strip() or None for row in cells] for name, position in positions.items()}
    return pd.DataFrame(columns | {"site": [_aqs_id(row[positions["site"]]) or None for row in cells]}, dtype="str")


def _aqs_id(written: str) -> str:
    """Newer US ids put the country's code in front of the AQS id."""
    site = written.strip()
    return site[3:] if len(site) == 12 and site.startswith("840") and site.isdigit() else site
