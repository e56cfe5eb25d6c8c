"""WRF and WRF-Chem history files."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import xarray as xr

from hazecast.data.variables import SURFACE
from hazecast.messages.errors import InputError
from hazecast.sources.grids import netcdf, physics
from hazecast.sources.grids.geometry import MODEL_SPHERE, Grid, GridCells
from hazecast.sources.grids.request import INVERSION_LEVELS, GridRequest, GridSeries, hour_number
from hazecast.sources.headers import split_header

logger = logging.getLogger(__name__)

USUAL = {
    "T2": "temperature [K]",
    "Q2": "mixing_ratio",
    "PSFC": "pressure [Pa]",
    "U10": "wind_u [m/s]",
    "V10": "wind_v [m/s]",
    "PBLH": "pbl_height [m]",
    "SWDOWN": "shortwave [W/m2]",
    "RAINC + RAINNC + RAINSH": "precipitation [mm]",
    "RAINC + RAINNC": "precipitation [mm]",
    "RAINNC": "precipitation [mm]",
    "PM2_5_DRY": "pm25",
    "PM10": "pm10",
    **{gas: gas for gas in ["o3", "no2", "so2", "co"]},
}
PROJECTIONS = {
    1: "+proj=lcc +lat_1={TRUELAT1} +lat_2={TRUELAT2} +lat_0={TRUELAT1} +lon_0={STAND_LON}",
    2: "+proj=stere +lat_0={pole} +lat_ts={TRUELAT1} +lon_0={STAND_LON}",
    3: "+proj=merc +lat_ts={TRUELAT1} +lon_0={CEN_LON}",
}
LATITUDE_LONGITUDE = 6
ALOFT = ["P", "PB", "T", "PH", "PHB", "QVAPOR", "U", "V", "W"]
BASE_THETA = 300
CLOCK_SLACK = pd.Timedelta(minutes=5)
"""With an adaptive time step, output comes a little after the hour."""


def read(path: Path, request: GridRequest) -> Iterator[GridSeries]:
    with netcdf.open_lazily(path) as file:
        netcdf.require(file, "WRF output", ["MAP_PROJ", "START_DATE", "DX", "DY"], ["Times", "XLAT", "XLONG"])
        times = pd.DatetimeIndex([_time(row.tobytes().decode()) for row in file["Times"].to_numpy()])
        # A restart may have brought newer boundaries, so START_DATE dates the run, not SIMULATION_START_DATE.
        run = request.run(path, _time(file.attrs["START_DATE"]), times.to_numpy()[0])
        if file.attrs.get("OBS_NUDGE_OPT") and not request.options.analysis:
            logger.warning("%s was nudged to observations. If they came after its run time, set analysis.", path)
        hours = hour_number(times.round("h"))
        steps = np.intersect1d(request.wanted(run, hours), np.flatnonzero(abs(times - times.round("h")) <= CLOCK_SLACK))
        cells = request.cells(_grid(file))
        series = partial(GridSeries, cells=cells, run=run, hours=hours[steps], along_grid=True)
        for expression, header in netcdf.chosen(file, request, USUAL).items():
            if any(str(size).endswith("_stag") for name in netcdf.terms(expression) for size in file[name].dims[-2:]):
                raise InputError(f"'{expression}' lies on the cells' edges. For wind, use U10 and V10.")
            values, since = netcdf.lowest_layer_sum(file, expression, steps, cells), None
            if split_header(header)[0] == "precipitation":
                values = values + _tipped_buckets(file, expression, steps, cells)
                since = np.full(
                    len(steps), hour_number(_time(file.attrs.get("SIMULATION_START_DATE", file.START_DATE)))
                )
            yield series(header, netcdf.unit_of(file, expression), values, since=since)
        if levels := [level for level in request.levels if level != SURFACE]:
            netcdf.require(file, "WRF output with the air above the ground", [], ALOFT)
            for header, level, values in _pressure_levels(file, levels, steps, cells):
                yield series(header, "", values, level=level)
        if request.temperatures_aloft and request.options.variables is None and {"P", "PB", "T"} <= set(file):
            pressure, temperature = _pressure_and_temperature(file, steps, cells)
            for level, name in INVERSION_LEVELS.items():
                above_ground = np.where(
                    pressure[:, 0] >= level, physics.at_pressure(temperature, pressure, level), np.nan
                )
                if not np.isnan(above_ground).all():
                    yield series(name, "K", above_ground)


def _time(written: str) -> np.datetime64:
    return np.datetime64(written.strip("\0 ").replace("_", "T"), "s")


def _grid(file: xr.Dataset) -> Grid:
    """The origin comes from the first cell's own position, so nests and cropped files are placed rightly."""
    latitude, longitude = file.variables["XLAT"], file.variables["XLONG"]
    # Both corners, at the first and last time.
    corners = [
        np.array([degrees[(step,) * (degrees.ndim - 2) + (end, end)].to_numpy() for step in (0, -1) for end in (0, -1)])
        for degrees in (longitude, latitude)
    ]
    (ny, nx), kind = latitude.shape[-2:], int(file.MAP_PROJ)
    if kind in PROJECTIONS:
        pole = np.copysign(90, file.TRUELAT1)
        projection = f"{PROJECTIONS[kind].format(**file.attrs, pole=pole)} {MODEL_SPHERE}"
        (x, y), dx, dy = pyproj.Proj(projection)(corners[0], corners[1]), float(file.DX), float(file.DY)
    elif kind == LATITUDE_LONGITUDE and file.attrs.get("POLE_LAT", 90) == 90:
        projection, (x, y) = None, corners
        x = x[0] + (x - x[0]) % 360
        dx, dy = (x[1] - x[0]) / (nx - 1), (y[1] - y[0]) / (ny - 1)
    else:
        raise InputError(
            f"MAP_PROJ {kind} is not Lambert, polar stereographic, Mercator or unrotated latitude-longitude"
        )
    if not np.allclose([(x - x[0]) / dx, (y - y[0]) / dy], [[0, nx - 1] * 2, [0, ny - 1] * 2], atol=0.25):
        raise InputError("XLAT and XLONG do not follow its projection. Moving nests and thinned grids cannot be read.")
    return Grid.regular(projection, x[0], y[0], dx, dy, nx, ny)


def _tipped_buckets(file: xr.Dataset, expression: str, steps: np.ndarray, cells: GridCells) -> np.ndarray | int:
    """With `bucket_mm`, WRF takes whole buckets out of its rain totals and counts them apart."""
    counters = " + ".join(f"I_{name}" for name in netcdf.terms(expression) if f"I_{name}" in file)
    size = file.attrs.get("BUCKET_MM", 0)
    return size * netcdf.lowest_layer_sum(file, counters, steps, cells) if counters and size > 0 else 0


def _pressure_and_temperature(file: xr.Dataset, steps: np.ndarray, cells: GridCells) -> tuple[np.ndarray, np.ndarray]:
    """(step, layer, point), in hPa and K. WRF writes both as departures from a base state."""
    departure, base, theta = (netcdf.at_cells(file.variables[name], steps, cells) for name in ["P", "PB", "T"])
    pressure = (departure + base) / 100
    return pressure, (theta + BASE_THETA) * (pressure / 1000) ** (2 / 7)


def _pressure_levels(
    file: xr.Dataset, levels: list[int], steps: np.ndarray, cells: GridCells
) -> Iterator[tuple[str, int, np.ndarray]]:
    def columns(name: str, down: int = 0, across: int = 0) -> np.ndarray:
        shifted = replace(cells, rows=cells.rows + down, columns=cells.columns + across)
        return netcdf.at_cells(file.variables[name], steps, shifted)

    def between_faces(values: np.ndarray) -> np.ndarray:
        return (values[:, :-1] + values[:, 1:]) / 2

    pressure, temperature = _pressure_and_temperature(file, steps, cells)
    height = between_faces(columns("PH") + columns("PHB")) / physics.GRAVITY
    humidity = physics.derived(
        {"temperature": temperature, "pressure": pressure, "mixing_ratio": columns("QVAPOR")}, SURFACE
    )
    layers = {
        "temperature [K]": temperature,
        "relative_humidity [%]": humidity["relative_humidity"],
        "wind_u [m/s]": (columns("U") + columns("U", across=1)) / 2,
        "wind_v [m/s]": (columns("V") + columns("V", down=1)) / 2,
        "wind_w": between_faces(columns("W")),
    }
    for level in levels:
        for header, values in layers.items():
            yield header, level, physics.at_pressure(values, pressure, level)
        depth = physics.depth_below(temperature[:, 0], pressure[:, 0], level)
        yield "geopotential_height", level, physics.at_pressure(height, pressure, level) - depth
