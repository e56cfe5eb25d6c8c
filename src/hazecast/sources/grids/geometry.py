"""Where places lie in a model's grid, and which way its north points."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyproj

from hazecast.messages.errors import InputError

MODEL_SPHERE = "+R=6370000"
"""The Earth of WRF, and so of CMAQ. Both take latitudes as they are, with no shift of datum."""


@dataclass(frozen=True)
class GridCells:
    """The cells that hold some points."""

    inside: np.ndarray
    """For each point, whether the grid holds it. The other arrays have only the points that it does."""
    rows: np.ndarray
    columns: np.ndarray
    north: np.ndarray
    """Radians clockwise from the grid's y axis to true north."""

    def true_wind(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Eastward and northward wind, from the wind along the grid's axes."""
        cos, sin = np.cos(self.north), np.sin(self.north)
        return u * cos - v * sin, u * sin + v * cos


@dataclass(frozen=True)
class Grid:
    projection: str | None
    """A PROJ string, or None where x is longitude and y is latitude."""
    x: tuple[float, ...]
    y: tuple[float, ...]
    """The centres of the cells, in the file's order."""

    @classmethod
    def regular(cls, projection: str | None, x: float, y: float, dx: float, dy: float, nx: int, ny: int) -> Self:
        """From the centre of the first cell."""
        return cls(projection, tuple(x + dx * np.arange(nx)), tuple(y + dy * np.arange(ny)))

    def locate(self, latitude: np.ndarray, longitude: np.ndarray) -> GridCells:
        if min(len(self.x), len(self.y)) < 2:
            raise InputError("its grid is one cell wide, so the size of a cell is unknown")
        if self.projection is None:
            centres = np.unwrap(self.x, period=360)
            west = _edges(np.sort(centres))[0]
            x, y, north = west + (longitude - west) % 360, latitude, np.zeros(len(latitude))
        else:
            project, centres = pyproj.Proj(self.projection), np.array(self.x)
            (x, y), (x_south, y_south) = project(longitude, latitude), project(longitude, latitude - 1e-4)
            with np.errstate(invalid="ignore"):  # The far pole projects to infinity.
                north = np.arctan2(x - x_south, y - y_south)
        rows, columns = _positions(np.array(self.y), y), _positions(centres, x)
        inside = (rows >= 0) & (columns >= 0)
        return GridCells(inside, rows[inside], columns[inside], north[inside])


def _edges(centres: np.ndarray) -> np.ndarray:
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (padded[:-1] + padded[1:]) / 2


def _positions(centres: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The cell of each value, or -1 beyond the outer cells' edges."""
    order = np.argsort(centres)
    return np.concatenate([[-1], order, [-1]])[np.searchsorted(_edges(centres[order]), values, side="right")]
