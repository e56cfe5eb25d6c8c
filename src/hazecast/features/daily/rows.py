"""The blend's inputs for a network, gathered into one array."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.network import Network
from hazecast.features.daily.columns import MEMORY_DAYS, Columns, Input, View, last_hours, last_issues, latest_day
from hazecast.features.daily.guidance import guidance_columns, guidance_hours
from hazecast.features.daily.neighbours import Neighbours
from hazecast.features.daily.observed import observed_columns
from hazecast.features.gaps import gaps_by_lead
from hazecast.features.view import AsOfView, Timing, site_blocks
from hazecast.standards.daily import mean_of_present


@dataclass(frozen=True)
class Rows:
    inputs: list[Input]
    values: np.ndarray
    """(..., input), NaN where absent."""

    def __getitem__(self, cells: Any) -> "Rows":
        return Rows(self.inputs, self.values[cells])

    def columns(self, wanted: list[Input]) -> np.ndarray:
        """These inputs, in this order, whether or not the network still has them."""
        numbers = {one: number for number, one in enumerate(self.inputs)}
        found = np.array([numbers.get(one, -1) for one in wanted], int)
        return np.where(found >= 0, self.values[..., found], np.nan).astype(float)


@dataclass(frozen=True)
class DailyRows:
    """Arrays are (site, issue, lead)."""

    sites: pd.Index
    dates: pd.DatetimeIndex
    rows: Rows
    issued: np.ndarray
    guided: np.ndarray
    """Whether any guidance reaches past the issue time."""
    gaps: np.ndarray
    known_share: np.ndarray
    known_mean: np.ndarray
    """The part of a 24-hour mean that has been observed already: its share of the day, and its mean."""
    known_floor: np.ndarray
    """The daily value if every hour not yet observed were zero."""
    latest_value: np.ndarray
    """The daily value of `latest_day`, if it is complete."""
    variability: np.ndarray
    """The recent change from day to day in the root of the daily value. Blends of format 1 scale their ranges by it."""
    reporting: np.ndarray
    """Whether the site has observed the pollutant in recent weeks."""

    def during(self, span: slice) -> "DailyRows":
        arrays = {name: values[:, span] for name, values in vars(self).items() if name not in ("sites", "dates")}
        return DailyRows(self.sites, self.dates[span], **arrays)

    def rest_of_day(self, daily: np.ndarray, cells: Any = ...) -> np.ndarray:
        """What the hours not yet observed must average, for the day to have this value."""
        return (daily - self.known_share[cells] * self.known_mean[cells]) / (1 - self.known_share[cells])

    def with_known_hours(self, rest_of_day: np.ndarray, cells: Any = ...) -> np.ndarray:
        return rest_of_day + self.known_share[cells] * (self.known_mean[cells] - rest_of_day)


def daily_rows(
    network: Network, pollutant: str, timing: Timing, sites: list[str], dates: pd.DatetimeIndex, view: View
) -> DailyRows:
    """Nothing here is learned, so a morning gets the backtest's rows from the last weeks of data alone."""
    if view == "hindsight":
        network = replace(network, guidance=tuple(source for source in network.guidance if source.analysis))
        timing = timing.model_copy(update={"assume_perfect_weather": True})
    span = pd.date_range(dates.min() - pd.Timedelta(days=MEMORY_DAYS), dates.max(), unit="s")
    kept = span.get_indexer(dates)
    measuring, offsets = network.forecast_sites, network.offsets
    neighbours, calendar = Neighbours(measuring), _calendar(span, timing.leads)
    arrays: dict[str, np.ndarray] = {}
    for _, on_clock in offsets[sites].groupby(offsets):
        observed = observed_columns(AsOfView(network, on_clock.index[0], timing, span), neighbours, pollutant)
        for names, block in site_blocks(network, list(on_clock.index), timing, span):
            guidance, present = guidance_columns(block, pollutant, view)
            rows, shape = measuring.index.get_indexer(names), (*block.shape, len(timing.leads))
            columns = {one: values[rows, :, None] for one, values in observed.items()} | calendar | guidance
            values = np.stack([np.broadcast_to(column, shape) for column in columns.values()], -1, dtype="f4")
            for key, array in {"values": values, **_state(block, pollutant, present)}.items():
                if key not in arrays:
                    arrays[key] = np.empty((len(sites), len(dates), len(timing.leads), *array.shape[3:]), array.dtype)
                arrays[key][list(map(sites.index, names))] = array[:, kept]
    return DailyRows(pd.Index(sites, name="site"), dates, Rows(list(columns), arrays.pop("values")), **arrays)


def _calendar(dates: pd.DatetimeIndex, leads: tuple[int, ...]) -> Columns:
    after_solstice = dates.day_of_year.to_numpy()[:, None] + leads + 10
    return {
        Input("season"): np.cos(2 * np.pi * after_solstice / 365.25),
        Input("weekend"): (dates.day_of_week.to_numpy()[:, None] + leads) % 7 >= 5,
    }


def _state(sites: AsOfView, pollutant: str, present: np.ndarray) -> dict[str, np.ndarray]:
    timing, daily, hours = sites.timing, sites.timing.daily(pollutant), guidance_hours(sites.timing)
    is_today = np.array(timing.leads) == 0
    recent = last_hours(sites.last_observed(pollutant, 24), 24)
    today, latest = (sites.observed(pollutant, daily.hours(lead)) for lead in (0, latest_day(timing)))
    changes = np.abs(np.diff(np.sqrt(daily.forecast(latest).clip(0)), prepend=np.nan))
    return {
        "issued": sites.issued(pollutant),
        "guided": present[..., timing.issue_hour - hours.start :].any(axis=-1, keepdims=True),
        "gaps": gaps_by_lead(~present & bool(sites.guidance_variables), hours, np.isnan(recent), timing.leads),
        "known_share": np.isfinite(today).mean(axis=-1)[..., None] * is_today * daily.is_mean,
        "known_mean": np.nan_to_num(mean_of_present(today))[..., None],
        "known_floor": daily.forecast(np.nan_to_num(today)).clip(0)[..., None] * is_today,
        "latest_value": daily.observed(latest)[..., None],
        "variability": mean_of_present(last_issues(changes, MEMORY_DAYS), needed=5)[..., None],
        "reporting": np.isfinite(last_issues(recent, MEMORY_DAYS)).any(axis=-1)[..., None],
    }
