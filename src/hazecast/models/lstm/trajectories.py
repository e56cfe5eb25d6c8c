"""Back trajectories from a weather model's winds, and their clusters."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr
from scipy.cluster.vq import kmeans2, vq
from scipy.ndimage import map_coordinates

from hazecast.data.air_paths import KM_A_DEGREE, PATH_HOURS, displacement
from hazecast.data.variables import SURFACE
from hazecast.features.view import hour_numbers

LEVELS_BY_PREFERENCE = (850, 925, 700, 1000, SURFACE)
STEP_HOURS = 3
CLUSTERS = 5
CLUSTERED_PATHS = 2000

Wind = Callable[[float, np.ndarray], np.ndarray]
"""From hours before arrival and (latitude, longitude) to (u, v) in m/s, both along the first axis."""


def follow_back(wind: Wind, position: np.ndarray) -> np.ndarray:
    """(`PATH_HOURS`, latitude and longitude, ...): where the air at `position` was, by fourth-order Runge-Kutta."""

    def backward(hours: float, where: np.ndarray) -> np.ndarray:
        u, v = wind(hours, where)
        return -3.6 / KM_A_DEGREE * np.stack([v, u / np.cos(np.deg2rad(where[0].clip(-89, 89)))])

    path, half = [], STEP_HOURS / 2
    for hours in range(0, PATH_HOURS[-1], STEP_HOURS):
        first = backward(hours, position)
        second = backward(hours + half, position + half * first)
        third = backward(hours + half, position + half * second)
        fourth = backward(hours + STEP_HOURS, position + STEP_HOURS * third)
        position = position + STEP_HOURS * (first + 2 * second + 2 * third + fourth) / 6
        if hours + STEP_HOURS in PATH_HOURS:
            path.append(position)
    return np.stack(path)


def grid_position(fields: xr.Dataset, latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """Fractional rows and columns of the maps."""
    rows, columns = fields["latitude"].to_numpy(), fields["longitude"].to_numpy()
    middle = columns.mean()
    longitude = (longitude - middle + 180) % 360 - 180 + middle
    return np.stack([(latitude - rows[0]) / (rows[1] - rows[0]), (longitude - columns[0]) / (columns[1] - columns[0])])


def paths_from_winds(fields: xr.Dataset, places: np.ndarray) -> np.ndarray | None:
    """(place, map, `PATH_VARIABLES`) for (place, latitude and longitude), with a map for each run and lead.

    The air stays on one pressure level, and beyond the maps it keeps the wind of their edge. Hours before a run
    started come from earlier runs, so a path is known as soon as its run is. None if the maps have no winds.
    """
    levels = [level for level in LEVELS_BY_PREFERENCE if level in fields["level"]]
    if not levels or not {"wind_u", "wind_v"} <= set(fields):
        return None
    winds = [fields[name].sel(level=levels[0]).to_numpy() for name in ("wind_u", "wind_v")]
    winds = [component.reshape(-1, *component.shape[2:]) for component in winds]
    blank = np.isnan(winds[0]).all(axis=(1, 2))
    # Gaps count as calm, since interpolation would spread them even to where their weight is zero.
    winds = [np.nan_to_num(component) for component in winds]
    run_times, leads = hour_numbers(fields["run_time"]), fields["lead"].to_numpy()
    issuing_runs = np.repeat(np.arange(len(run_times)), len(leads))
    arrivals = (run_times[:, None] + leads).ravel()

    def wind(hours: float, where: np.ndarray) -> np.ndarray:
        runs = np.minimum(issuing_runs, np.searchsorted(run_times + leads[0], arrivals - hours, side="right") - 1)
        steps = np.interp(arrivals - hours - run_times[runs], leads, np.arange(len(leads)), np.nan, np.nan)
        maps = np.where(runs >= 0, runs * len(leads) + steps, np.nan)
        known = np.nan_to_num(maps)
        lost = np.isnan(maps + where[0]) | blank[np.floor(known).astype(int)] | blank[np.ceil(known).astype(int)]
        points = np.nan_to_num([np.broadcast_to(maps, lost.shape), *grid_position(fields, *where)])
        return np.where(lost, np.nan, [map_coordinates(field, points, order=1, mode="nearest") for field in winds])

    start = np.broadcast_to(places.T[..., None], (2, len(places), len(arrivals)))
    path = follow_back(wind, start)
    return np.moveaxis(np.concatenate(displacement(path[:, 0], path[:, 1], tuple(start))), 0, -1).astype(np.float32)


@dataclass(frozen=True)
class PathClusters:
    centres: np.ndarray

    @classmethod
    def fit(cls, paths: np.ndarray, seed: int) -> Self:
        """K-means on whole training paths, which lie along the last axis."""
        paths = paths.reshape(-1, paths.shape[-1]).astype(float)
        paths = np.unique(paths[~np.isnan(paths).any(axis=1)], axis=0)
        if len(paths) < CLUSTERS:
            return cls(paths[:0])
        random = np.random.default_rng(seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "One of the clusters is empty")  # Its input is constant, and dropped.
            return cls(kmeans2(random.permutation(paths)[:CLUSTERED_PATHS], CLUSTERS, 30, minit="++", rng=random)[0])

    def indicators(self, paths: np.ndarray) -> np.ndarray:
        """A column for each cluster: 1 in the path's own, 0 in the others, NaN without a path."""
        whole = ~np.isnan(paths).any(axis=-1)
        columns = np.full((*whole.shape, len(self.centres)), np.nan, np.float32)
        if len(self.centres) and whole.any():
            columns[whole] = np.eye(len(self.centres))[vq(paths[whole].astype(float), self.centres)[0]]
        return columns
