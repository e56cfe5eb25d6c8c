"""Maps: coasts and borders from Natural Earth, or the user's GeoJSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from matplotlib.path import Path as Shape
from matplotlib.transforms import Bbox

from hazecast.data.air_paths import KM_A_DEGREE
from hazecast.messages.errors import InputError
from hazecast.reporting.colours import MUTED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PACKAGED = Path(__file__).with_name("outlines.parquet")
"""Natural Earth at 1:10m, which is in the public domain. `scripts/build_outlines.py` makes it."""
STEPS_A_DEGREE = 500
WATER, LAND, BORDER = "#e4eef5", "#f8f8f5", "#a3acb6"
SMALLEST_SPAN = 0.5
"""Degrees of latitude."""
DETAIL = 250
"""Points across a map. Finer bends are left out, to keep pages small."""


@dataclass(frozen=True)
class Outlines:
    """A map's window and what lies in it, in degrees east and north."""

    window: Bbox
    land: Shape
    borders: Shape

    @classmethod
    def around(cls, sites: pd.DataFrame, geojson: str | None = None, shape: float = 1.25, detail: int = DETAIL) -> Self:
        """A window `shape` times as wide as high, around `sites`, of which some must have coordinates."""
        places = sites[["longitude", "latitude"]].dropna().to_numpy(float)
        middle, spans = (places.min(0) + places.max(0)) / 2, np.ptp(places, axis=0)
        stretch = shape / np.cos(np.radians(middle[1]))
        # With one site, or a few side by side, the surroundings are all that the map can tell.
        height = max(1.3 * spans[1], 1.3 * spans[0] / stretch, SMALLEST_SPAN if spans.any() else 8 * SMALLEST_SPAN)
        half = np.array([stretch, 1]) * height / 2
        window = Bbox([middle - half, middle + half])
        grain = height / detail
        if geojson:
            everywhere = Shape(window.padded(1).corners()[[0, 1, 3, 2, 0]], closed=True)
            return cls(window, everywhere, _lines(read_geojson(geojson), window, grain))
        land, borders = _packaged("land", window), _packaged("borders", window)
        return cls(window, _cut(land, window, grain), _lines(borders, window, grain))

    @property
    def km_across(self) -> float:
        return self.window.width * KM_A_DEGREE * np.cos(np.radians(self.window.intervaly.mean()))

    def draw(self, axes: "Axes") -> None:
        """Then plot at (longitude, latitude)."""
        from matplotlib.patches import PathPatch  # A morning draws no figure.

        axes.add_artist(PathPatch(self.land, facecolor=LAND, edgecolor=BORDER, linewidth=0.5, zorder=0))
        axes.add_artist(PathPatch(self.borders, fill=False, edgecolor=BORDER, linewidth=0.5, zorder=0))
        axes.set(xlim=self.window.intervalx, ylim=self.window.intervaly, xticks=[], yticks=[], facecolor=WATER)
        axes.set_aspect(1 / np.cos(np.radians(self.window.intervaly.mean())))
        axes.spines[:].set(visible=True, color=BORDER)

    def draw_scale(self, axes: "Axes") -> None:
        """A bar of a round length, for a map that may hold no coast or border."""
        across = self.km_across
        km = max(step * 10**power for power in range(5) for step in (1, 2, 5) if step * 10**power < across / 4)
        axes.plot([0.97 - km / across, 0.97], [0.03, 0.03], color=MUTED, linewidth=1.5, transform=axes.transAxes)
        axes.text(0.97, 0.045, f"{km} km", color=MUTED, size=8, ha="right", va="bottom", transform=axes.transAxes)


def _thinned(line: np.ndarray, grain: float) -> np.ndarray:
    """Without points that lie within `grain` degrees of the one before."""
    cells = np.round(line / grain)
    return line[np.r_[True, np.diff(cells, axis=0).any(axis=1)]]


def _lines(lines: list[np.ndarray], window: Bbox, grain: float) -> Shape:
    shapes = [Shape(_thinned(line, grain)) for line in lines]
    return Shape.make_compound_path(*(shape for shape in shapes if shape.intersects_bbox(window, filled=False)))


def _cut(rings: list[np.ndarray], window: Bbox, grain: float) -> Shape:
    """Points outside are moved to a frame around the window, so that a continent is not drawn whole."""
    frame = window.expanded(1.05, 1.05)
    rings = [_thinned(ring.clip(frame.min, frame.max), grain) for ring in rings]
    return Shape.make_compound_path(*(Shape([*ring, ring[0]], closed=True) for ring in rings if len(ring) > 3))


@cache
def _packaged_lines(layer: str) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """A layer's lines, with the south-west and north-east corners of each."""
    table = pd.read_parquet(PACKAGED, filters=[("layer", "==", layer)])
    points = table[["east", "north"]].to_numpy() / STEPS_A_DEGREE
    starts = np.flatnonzero(table["line"].diff() != 0)
    return np.split(points, starts[1:]), np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)


def _packaged(layer: str, window: Bbox) -> list[np.ndarray]:
    """Those that may reach into the window, which can lie across the 180th meridian."""
    lines, south_west, north_east = _packaged_lines(layer)
    return [
        lines[index] + turn
        for turn in np.array([[-360, 0], [0, 0], [360, 0]])
        for index in np.flatnonzero(((south_west + turn < window.max) & (north_east + turn > window.min)).all(axis=1))
    ]


def read_geojson(path: str) -> list[np.ndarray]:
    """Every line and ring, as (point, 2) arrays of longitude and latitude."""
    try:
        lines = list(_geojson_lines(json.loads(Path(path).expanduser().read_bytes())))
    except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"outlines: {path} cannot be read as GeoJSON ({type(error).__name__}: {error})") from error
    if not lines:
        raise InputError(f"outlines: {path} holds no lines or polygons")
    if not all((np.abs(line) <= [360, 90]).all() for line in lines):
        raise InputError(f"outlines: {path} is not in degrees of longitude, then latitude")
    return lines


def _geojson_lines(item: Any) -> Iterator[np.ndarray]:
    match item["type"]:
        case "FeatureCollection" | "GeometryCollection":
            for part in item["features" if "features" in item else "geometries"]:
                yield from _geojson_lines(part)
        case "Feature" if item["geometry"]:
            yield from _geojson_lines(item["geometry"])
        case "LineString" | "MultiLineString" | "Polygon" | "MultiPolygon" as kind:
            lines = [item["coordinates"]] if kind == "LineString" else item["coordinates"]
            if kind == "MultiPolygon":
                lines = [ring for polygon in lines for ring in polygon]
            yield from (np.array([(point[0], point[1]) for point in line], float) for line in lines if line)
