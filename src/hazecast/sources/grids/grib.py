"""GRIB2, one message at a time.

Messages are chosen by their WMO codes. As whole datasets they cannot be: ecCodes has no name for NOAA's smoke, and
one file mixes rain summed over different hours.
"""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pyproj

from hazecast.data.variables import SURFACE, VARIABLES
from hazecast.messages.errors import InputError
from hazecast.sources.grids.geometry import Grid, GridCells
from hazecast.sources.grids.request import GridRequest, GridSeries, hour_number
from hazecast.sources.headers import split_header

# Kinds of level, by WMO code table 4.5.
GROUND = (1,)
SCREEN = (103,)  # A height above the ground.
LOWEST_AIR = (*GROUND, *SCREEN, 104, 105)  # Sigma and hybrid levels.
WHOLE_SKY = (*GROUND, 10, 200)
USUAL = {
    "0.0.0": ("temperature [K]", SCREEN),
    "0.0.6": ("dew_point [K]", SCREEN),
    "0.1.0": ("specific_humidity", SCREEN),
    "0.1.1": ("relative_humidity [%]", SCREEN),
    "0.1.8": ("precipitation [mm]", GROUND),
    "0.2.2": ("wind_u [m/s]", SCREEN),
    "0.2.3": ("wind_v [m/s]", SCREEN),
    "0.2.8": ("omega", ()),
    "0.2.9": ("wind_w", ()),
    "0.3.0": ("pressure [Pa]", GROUND),
    "0.3.4": ("geopotential", ()),
    "0.3.5": ("geopotential_height", ()),
    "0.3.18": ("pbl_height [m]", GROUND),
    "0.4.7": ("shortwave [W/m2]", GROUND),
    "0.6.1": ("cloud_cover [%]", WHOLE_SKY),
    "0.20.0": ("smoke", SCREEN),
}
"""By discipline, category and number: the variable, and the kinds of level that stand for the surface."""
NCEP = {
    "0.3.196": ("pbl_height [m]", GROUND),
    "0.4.192": ("shortwave [W/m2]", GROUND),
    "0.13.193": ("pm25 [ug/m3]", LOWEST_AIR),
    "0.14.193": ("o3 [ppb]", LOWEST_AIR),
}
"""Numbers from 192 up mean what each centre chooses."""
MASS_DENSITY = "0.20.0"
MICROGRAMS_A_KILOGRAM = 1e9
NOAA_SMOKE_IN_KILOGRAMS_FROM = np.datetime64("2021-12-21T18")
"""HRRR's earlier runs are in ug/m3, under the same code."""
DENSEST_SMOKE = 1e7
"""In ug/m3, anywhere in a grid. GridCells that are on fire reach tens of thousands."""
MINUTES = {0: 1, 1: 60, 2: 1440, 10: 180, 11: 360, 12: 720}
"""The units of `forecastTime`, by WMO code table 4.4."""
WIND_ALONG_GRID = 0b1000
STEP_TYPES = ("instant", "avg", "accum")
STATISTICS = ("probabilityType", "percentileValue", "derivedForecast")


def libraries() -> tuple[ModuleType, ModuleType]:
    try:
        import cfgrib
        import eccodes
    except (ImportError, RuntimeError) as error:
        raise InputError("GRIB2 needs two more packages: pip install cfgrib eccodes") from error
    return cfgrib, eccodes


def read(path: Path, request: GridRequest) -> Iterator[GridSeries]:
    cfgrib, eccodes = libraries()
    try:
        for _, message in cfgrib.FileStream(str(path), errors="raise").items():
            if series := _series(message, path, request):
                yield series
    except (eccodes.GribInternalError, EOFError, KeyError) as error:
        raise InputError(f"cannot be read as GRIB2: {error}") from error


def _series(message: Any, path: Path, request: GridRequest) -> GridSeries | None:
    if message["edition"] != 2:
        raise InputError("it is GRIB edition 1. Convert it to GRIB2 or to CF NetCDF.")
    header, level = _meaning(message, request)
    placed = request.placed(header, level) if header and level is not None else None
    if not placed or message["stepType"] not in STEP_TYPES:
        return None
    header, level = placed
    if any(message.get(key) is not None for key in STATISTICS) and message.get("derivedForecast:int") != 0:
        return None
    stated, valid = (_time(message[f"{kind}Date"], message[f"{kind}Time"]) for kind in ("data", "validity"))
    began = stated + np.timedelta64(message["forecastTime"] * MINUTES[message["indicatorOfUnitOfTimeRange:int"]], "m")
    run, hours, since = request.run(path, stated, stated), hour_number([valid]), hour_number([began])
    if any(time != time.astype("datetime64[h]") for time in (began, valid)) or not len(request.wanted(run, hours)):
        return None
    cells = request.cells(_grid(message))
    values = _at_cells(message, cells)
    if _code(message) == MASS_DENSITY and (name := split_header(header)[0]) in ("smoke", *VARIABLES):
        header, values = f"{name} [ug/m3]", _micrograms(values, message, stated)
    if message["stepType"] == "accum" and not header.startswith("precipitation"):
        values = values / max(3600 * (hours[0] - since[0]), 1)  # ECMWF sums sunshine in joules.
    return GridSeries(
        header,
        message["units"],
        values[None],
        cells,
        run,
        hours,
        since=None if message["stepType"] == "instant" else since,
        level=level,
        member=str(message.get("perturbationNumber", "")),
        along_grid=bool(message["resolutionAndComponentFlags"] & WIND_ALONG_GRID),
    )


def _code(message: Any) -> str:
    return ".".join(str(message[f"{key}:int"]) for key in ("discipline", "parameterCategory", "parameterNumber"))


def _micrograms(values: np.ndarray, message: Any, run_time: np.datetime64) -> np.ndarray:
    """A mass density in ug/m3. No message says which of its two units it is in."""
    scale = 1 if message["centre"] == "kwbc" and run_time < NOAA_SMOKE_IN_KILOGRAMS_FROM else MICROGRAMS_A_KILOGRAM
    if (highest := scale * message["maximum"]) > DENSEST_SMOKE:
        raise InputError(f"its MASSDEN would reach {highest:.3g} ug/m3, which cannot be. It should be in kg/m3.")
    return scale * values


def _meaning(message: Any, request: GridRequest) -> tuple[str | None, int | None]:
    """The variable, if it is of use, and the level, if it is the surface or a pressure."""
    code = _code(message)
    usual, surfaces = (USUAL | NCEP if message["centre"] == "kwbc" else USUAL).get(code, (None, LOWEST_AIR + WHOLE_SKY))
    given = request.options.variables
    if given is not None:
        header = given.get(code) or given.get(message["shortName"])
    else:
        header = usual if usual and request.wants(usual) else None
    kind, level = message["typeOfFirstFixedSurface:int"], message["level"]
    if message["typeOfLevel"] == "isobaricInhPa":
        return header, level or None
    return header, SURFACE if kind in surfaces and level <= (10 if kind in SCREEN else 1) else None


def _time(day: int, clock: int) -> np.datetime64:
    return np.datetime64(datetime.strptime(f"{day}{clock:04}", "%Y%m%d%H%M"), "m")


def _grid(message: Any) -> Grid:
    kind, nx, ny = message["gridType"], message.get("Ni"), message.get("Nj")
    if kind not in ("regular_ll", "lambert", "polar_stereographic", "mercator"):
        raise InputError(f"its grid, {kind}, is not latitude-longitude, Lambert, polar stereographic or Mercator")
    longitude, latitude = (message[f"{axis}OfFirstGridPointInDegrees"] for axis in ("longitude", "latitude"))
    east, north = -1 if message["iScansNegatively"] else 1, 1 if message["jScansPositively"] else -1
    if kind == "regular_ll":
        # The stated increments are rounded, which adds up across a grid.
        dx = east * (east * (message["longitudeOfLastGridPointInDegrees"] - longitude) % 360 or 360) / (nx - 1)
        dy = (message["latitudeOfLastGridPointInDegrees"] - latitude) / (ny - 1)
        return Grid.regular(None, longitude, latitude, dx, dy, nx, ny)
    projection = message["projString"]
    if kind == "mercator":
        projection = f"+lon_0={longitude} {projection}"  # So that a grid may cross the date line.
    dx, dy = (message[f"D{axis}InMetres"] for axis in ("ij" if kind == "mercator" else "xy"))
    return Grid.regular(projection, *pyproj.Proj(projection)(longitude, latitude), east * dx, north * dy, nx, ny)


def _at_cells(message: Any, cells: GridCells) -> np.ndarray:
    nx, ny = message["Ni"], message["Nj"]
    line, position, length = (
        (cells.columns, cells.rows, ny) if message["jPointsAreConsecutive"] else (cells.rows, cells.columns, nx)
    )
    if message["alternativeRowScanning"]:
        position = np.where(line % 2, length - 1 - position, position)
    message["missingValue"] = missing = 1e30
    values = message["values"][line * length + position]
    return np.where(values == missing, np.nan, values)
