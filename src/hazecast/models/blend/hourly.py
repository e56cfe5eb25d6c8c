"""The blend's forecast hour by hour: a likely shape, scaled so that each day has the forecast daily value."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from hazecast.data.network import HOUR, Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.daily.columns import last_issues
from hazecast.features.daily.situation import from_log, to_log
from hazecast.features.view import Timing, at_sites
from hazecast.models.blend.cells import Districts
from hazecast.standards.daily import mean_of_present

# Chosen by the hourly RMSE on days before the test periods.
CYCLE_DAYS = 30
FLAT_DAYS = {True: 4, False: 0.5}
"""A flat day counts as this many in the daily cycle, for a skewed pollutant and for another."""
FADING_HOURS = 3
"""The latest reading's departure from the cycle falls by a factor of e in this time."""
CHEMISTRY_SHARE = 0.1
SMOOTHING_PASSES = 2


@dataclass(frozen=True)
class Hours:
    """Arrays are (place, issue, lead, hour of the pollutant's day)."""

    pollutant: str
    timing: Timing
    dates: pd.DatetimeIndex
    values: np.ndarray
    known: np.ndarray
    """Which values are readings."""

    @property
    def numbers(self) -> np.ndarray:
        """(lead, hour), counted from the midnight that starts Day 0."""
        return np.array([self.timing.daily(self.pollutant).hours(lead) for lead in self.timing.leads])

    def matched(self, daily: np.ndarray) -> Self:
        """With each day's forecast hours scaled by the largest factor at which no window passes its daily value."""
        width = self.timing.daily(self.pollutant).averaging_hours
        observed, to_come = (
            sliding_window_view(self.values * part, width, axis=-1).sum(axis=-1) for part in (self.known, ~self.known)
        )
        factors = (daily[..., None] * width - observed) / np.where(to_come > 0, to_come, np.nan)
        factor = np.where(np.isnan(daily), np.nan, np.nan_to_num(np.fmin.reduce(factors, -1)).clip(0))
        return replace(self, values=np.where(self.known, self.values, self.values * factor[..., None]))

    def of_districts(self, districts: Districts, daily: np.ndarray) -> Self:
        values = districts.merge(self.values)
        known = np.broadcast_to(self.numbers < self.timing.wall, values.shape)
        return replace(self, values=values, known=known).matched(daily)

    def table(self, level: str, places: pd.Index) -> pd.DataFrame:
        cells = place, issue, lead, hour = np.nonzero(
            np.isfinite(self.values) & (self.numbers >= self.timing.issue_hour)
        )
        issue_dates = self.dates.to_numpy()[issue]
        labels = {"model": "blend", "level": level, "site": places.take(place), "pollutant": self.pollutant}
        times = {"issue_date": issue_dates, "time": issue_dates + self.numbers[lead, hour] * HOUR}
        return pd.DataFrame(labels | times | {"forecast": self.values[cells], "members": 0})


def site_hours(
    network: Network, pollutant: str, timing: Timing, sites: pd.Index, dates: pd.DatetimeIndex, daily: np.ndarray
) -> Hours:
    """`daily` is (site, issue, lead). Shapes are in the log, and (site, issue, hour) through all the leads."""
    statistic, leads = timing.daily(pollutant), timing.leads
    hours, days = range(statistic.first_hour, statistic.hours(leads[-1]).stop), (*daily.shape, 24)
    span = pd.date_range(dates[0] - pd.Timedelta(days=CYCLE_DAYS), dates[-1], unit="s")
    last_day = at_sites(network, sites, timing, span, lambda view: view.last_observed(pollutant, 24))
    readings = at_sites(network, sites, timing, dates, lambda view: view.observed(pollutant, hours)).reshape(days)
    guidance = at_sites(network, sites, timing, dates, lambda view: view.guidance(pollutant, hours))
    chemistry = to_log(pollutant, guidance).reshape(days)

    since_wall = np.array(hours) - timing.wall
    cycle = _daily_cycle(pollutant, last_day)[:, CYCLE_DAYS:]
    shape = cycle[..., since_wall % 24].reshape(days)
    shape += CHEMISTRY_SHARE * np.nan_to_num(
        _about_mean(chemistry) - _about_mean(np.where(np.isnan(chemistry), np.nan, shape))
    )
    shape = shape.reshape(*daily.shape[:2], -1)
    latest = mean_of_present(to_log(pollutant, last_day[:, CYCLE_DAYS:, -1:]) - cycle[..., -1:])[..., None]
    fading = np.exp(-(since_wall.clip(0) + 1) / FADING_HOURS) * np.isfinite(latest)

    # Each day's level is found again after smoothing across days, so little is left for the last scaling to do.
    target = to_log(
        pollutant, pd.DataFrame(daily.reshape(-1, len(leads))).ffill(axis=1).to_numpy().reshape(daily.shape)
    )
    levels, known = target, np.isfinite(readings)
    for _ in range(SMOOTHING_PASSES + 1):
        logs = shape + (1 - fading) * (levels @ _between_days(leads)) + fading * np.nan_to_num(latest)
        values = np.where(known, readings, from_log(pollutant, logs).reshape(days) + 1e-6)
        levels = levels + target - to_log(pollutant, statistic.forecast(values))
    return Hours(pollutant, timing, dates, values, known).matched(daily)


def _daily_cycle(pollutant: str, last_day: np.ndarray) -> np.ndarray:
    """(site, issue, hour from the wall): how each hour has lately stood against the mean of its 24."""
    by_hour = last_issues(np.moveaxis(_about_mean(to_log(pollutant, last_day)), 1, -1), CYCLE_DAYS)
    cycle = np.nansum(by_hour, -1) / (np.isfinite(by_hour).sum(axis=-1) + FLAT_DAYS[POLLUTANTS[pollutant].skewed])
    return gaussian_filter1d(np.moveaxis(cycle, -1, 1), 0.7, mode="wrap")


def _about_mean(logs: np.ndarray) -> np.ndarray:
    return logs - mean_of_present(logs)[..., None]


def _between_days(leads: tuple[int, ...]) -> np.ndarray:
    """(lead, hour): the weights that join the middles of the days with straight lines."""
    middles, hours = 24 * np.array(leads) + 11.5, np.arange(24 * len(leads))
    return np.array([np.interp(hours, middles, one) for one in np.eye(len(leads))])
