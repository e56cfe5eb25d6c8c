"""Weather, ensembles and CAMS chemistry from Open-Meteo, each labelled with when it could be known."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pyrate_limiter import Duration, Rate

from hazecast.download.client import Client, Service
from hazecast.download.errors import AbsentError, BusyError, ClosedError, FailedError, QuotaError
from hazecast.download.limits import Limits
from hazecast.download.pieces import SERVICE_CONVENTIONS, Need, Piece, Plan
from hazecast.download.settings import DownloadSettings
from hazecast.sources.agencies import open_meteo
from hazecast.sources.agencies.batch import Batch
from hazecast.sources.archive.products import GUIDANCE
from hazecast.sources.scope import NoReadingsError

FORECAST_DAYS = 7
"""To the end of Day+5, and the most that the air-quality API takes. CAMS itself ends after five."""
CYCLES = (0, 12)
SNAPSHOT_REST = timedelta(hours=3)
"""The models run every 6 or 12 hours, so a morning's second download needs no second copy."""
MAX_CALLS, MAX_PLACES = 500, 50
"""Of one request."""


class ForecastModel(NamedTuple):
    series: list[str]
    query: dict[str, str]
    cell_degrees: float | None
    """Of a regular grid, or None for ECMWF's octahedral one of 9 km."""
    members: int = 1

    def calls_a_place(self, days: float) -> float:
        """Open-Meteo counts a call for every ten series and every two weeks, and never less than one."""
        return max(1, len(self.series) * self.members / 10 * max(1, days / 14))

    def places_a_request(self, days: float) -> int:
        return min(MAX_PLACES, math.floor(MAX_CALLS / self.calls_a_place(days)))


SURFACE = ForecastModel(list(open_meteo.WEATHER), {"models": "ecmwf_ifs", "wind_speed_unit": "ms"}, None)
# The same model on a coarser grid. Only this one has pressure levels.
UPPER_AIR = ForecastModel(list(open_meteo.UPPER_AIR), {"models": "ecmwf_ifs025"}, 0.25)
ENSEMBLE = ForecastModel(
    [name for name in SURFACE.series if name != "boundary_layer_height"], SURFACE.query | UPPER_AIR.query, 0.25, 51
)
CHEMISTRY = ForecastModel(list(open_meteo.CHEMISTRY), {"domains": "cams_global"}, 0.4)


class Product(NamedTuple):
    kind: str
    """`snapshot`: the forecast as it stands, dated when it arrives. `run`: a model run, by its start.
    `stitched`: past short forecasts, joined into one series."""
    address: str
    model: ForecastModel
    since: datetime = datetime.min


# Snapshots come first, since they cannot be had later.
PRODUCTS = {
    "weather_forecasts": Product("snapshot", "forecast", SURFACE),
    "upper_air_forecasts": Product("snapshot", "forecast", UPPER_AIR),
    "chemistry_forecasts": Product("snapshot", "air_quality", CHEMISTRY),
    "ensemble_forecasts": Product("snapshot", "ensemble", ENSEMBLE),
    "weather_runs": Product("run", "single_runs", SURFACE, datetime(2024, 3, 14)),
    "upper_air_runs": Product("run", "single_runs", UPPER_AIR, datetime(2026, 4, 2)),
    "weather_history": Product("stitched", "historical_forecast", SURFACE, datetime(2017, 1, 1)),
    "upper_air_history": Product("stitched", "historical_forecast", UPPER_AIR, datetime(2024, 2, 3)),
    "chemistry_history": Product("stitched", "air_quality", CHEMISTRY, datetime(2022, 8, 4)),
}


def _check(status: int, body: str) -> None:
    if status == 404:
        raise ClosedError("HTTP 404. Check download.urls")
    # A large reply is streamed, and has sent its status by the time that the run is found to be missing.
    if "modelRunUnavailable" in body[-1000:]:
        raise AbsentError("the model run is not available")
    if status not in (400, 429) or not (found := re.search(r'"reason"\s*:\s*"((?:[^"\\]|\\.)*)"', body)):
        return
    reason = found[1]
    if status == 400:
        raise (AbsentError if "run is not available" in reason else FailedError)(reason)
    if reason.startswith(("Hourly", "Daily", "Monthly")):
        raise QuotaError(reason)
    raise BusyError(reason, wait=60)


def service(settings: DownloadSettings) -> Service:
    pace, daily = (Rate(600, Duration.MINUTE), Rate(5000, Duration.HOUR)), settings.daily_calls.open_meteo
    return Service("Open-Meteo", Limits(pace, daily, resets_at_offset=0) if daily else Limits(), _check)


def pieces(plan: Plan, places: pd.DataFrame) -> Iterator[Piece]:
    for name, product in PRODUCTS.items():
        if len(places) and GUIDANCE[name].group in plan.settings.guidance:
            fetcher = ProductFetcher(plan, name, product, places)
            yield from {"snapshot": fetcher.snapshot, "run": fetcher.runs, "stitched": fetcher.months}[product.kind]()


def grid_cells(places: pd.DataFrame, cell_degrees: float | None) -> list[pd.Series]:
    """The row and column of each place."""
    if cell_degrees:
        return [(places[name] / cell_degrees).round() for name in ["latitude", "longitude"]]
    # O1280 has 1,280 rows from each pole to the equator. The first has 20 points, and each has 4 more than the last.
    row = np.floor(places["latitude"] / (90 / 1280.25))
    points_in_row = 20 + 4 * (1279.5 - (row + 0.5).abs())
    return [row, (places["longitude"] * points_in_row / 360).round()]


@dataclass
class ProductFetcher:
    plan: Plan
    name: str
    product: Product
    places: pd.DataFrame

    @cached_property
    def _asked_at(self) -> pd.Series:
        """For each site, the first site of its grid cell, whose call it shares."""
        cells = grid_cells(self.places, self.product.model.cell_degrees)
        return self.places.index.to_series().groupby(cells).transform("min")

    def calls(self, need: Need, days: float = FORECAST_DAYS) -> float:
        return self.product.model.calls_a_place(days) * self._asked_at[need.sites].nunique()

    def snapshot(self) -> Iterator[Piece]:
        def fetch(client: Client, need: Need) -> Batch:
            rows = self._readings(client, need.sites, FORECAST_DAYS, forecast_days=FORECAST_DAYS)
            return _dated(rows, _next_hour(client.clock.now()))

        due = _next_hour(self.plan.now)
        fresh = [path.stem for path in self.plan.store.files(self.name) if path.stem > _stem(due - SNAPSHOT_REST)]
        yield Piece(
            f"{self.name}/{max(fresh, default=_stem(due))}",
            list(self.places.index),
            fetch,
            datetime.min,
            optional=self.product.model.members > 1,
            calls=self.calls,
        )

    def runs(self) -> Iterator[Piece]:
        def fetch(run: datetime, client: Client, need: Need) -> Batch:
            query = {"run": f"{run:%Y-%m-%dT%H:%M}", "forecast_days": FORECAST_DAYS}
            return _dated(self._readings(client, need.sites, FORECAST_DAYS, **query), run)

        first = max(self.plan.start, self.product.since)
        for run in self.plan.runs(self.places, CYCLES, GUIDANCE[self.name].delay_hours or 0, first):
            yield Piece(
                f"{self.name}/{_stem(run.time)}",
                run.sites,
                partial(fetch, run.time),
                datetime.min,
                history_to=run.history_to,
                may_be_absent=True,
                calls=self.calls,
            )

    def months(self) -> Iterator[Piece]:
        def days(start: datetime, end: datetime, need: Need) -> int:
            # The day of `end` is asked for too, since an hour's rain and sunshine stand under the next hour's stamp.
            return (end.date() - max(start, need.since).date()).days + 1

        def fetch(start: datetime, end: datetime, client: Client, need: Need) -> Batch:
            first = max(start, need.since)
            dates = {"start_date": f"{first:%Y-%m-%d}", "end_date": f"{end:%Y-%m-%d}"}
            rows = self._readings(client, need.sites, days(start, end, need), **dates)
            return Batch(rows[(rows["time"] >= first) & (rows["time"] < end)])

        def calls(start: datetime, end: datetime, need: Need) -> float:
            return self.calls(need, days(start, end, need))

        for month, next_month in self.plan.months_from(max(self.plan.start, self.product.since)):
            start, end = max(month, self.product.since), min(next_month, self.plan.now)
            yield Piece(
                f"{self.name}/{month:%Y-%m}",
                list(self.places.index),
                partial(fetch, start, end),
                next_month + self.plan.trailing,
                rest=SNAPSHOT_REST,
                history_to=end,
                may_be_absent=True,
                calls=partial(calls, start, end),
            )

    def _readings(self, client: Client, sites: list[str], days: int, **query: Any) -> pd.DataFrame:
        asked_at = self._asked_at[sites]
        points = self.places.loc[asked_at.unique()]
        step = self.product.model.places_a_request(days)
        parts = [points.iloc[start : start + step] for start in range(0, len(points), step)]
        readings = pd.concat(self._request(client, part, days, query) for part in parts)
        sharing = pd.DataFrame({"site": sites, "asked_at": asked_at.to_numpy()})
        return sharing.merge(readings.rename(columns={"site": "asked_at"})).drop(columns="asked_at")

    def _request(self, client: Client, points: pd.DataFrame, days: int, query: dict[str, Any]) -> pd.DataFrame:
        model = self.product.model
        position = {name: ",".join(f"{value:.4f}" for value in points[name]) for name in ["latitude", "longitude"]}
        query = model.query | position | query | {"hourly": ",".join(model.series), "timezone": "GMT"}
        url = getattr(self.plan.settings.urls, self.product.address)
        reply = client.json(url, query, calls=model.calls_a_place(days) * len(points))
        found = open_meteo.points_of(reply, Path("the reply"))
        if len(found.places) != len(points):
            raise FailedError(f"{len(points)} places were asked for, and {len(found.places)} came")
        try:
            return open_meteo.at_points(found, list(points.index), SERVICE_CONVENTIONS, np.full(len(points), True))
        except NoReadingsError:
            raise AbsentError("every value of the reply is null") from None


def _dated(rows: pd.DataFrame, run_time: datetime) -> Batch:
    return Batch(rows[rows["time"] >= run_time].assign(run_time=pd.Timestamp(run_time).as_unit("s")))


def _next_hour(moment: datetime) -> datetime:
    return pd.Timestamp(moment).ceil("h").to_pydatetime()


def _stem(hour: datetime) -> str:
    return f"{hour:%Y-%m-%dT%H}"
