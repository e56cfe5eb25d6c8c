"""The state of the air at and around each site, in terms that mean the same on every network.

Concentrations enter as log(value + offset), less the same of the site's last 24 hours, which is called its level.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hazecast.data.network import Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.daily.columns import MEMORY_DAYS, last_hours, last_issues, ranked
from hazecast.features.daily.neighbours import Neighbours
from hazecast.features.view import AsOfView, Timing
from hazecast.standards.daily import DailyStatistic, mean_of_present

Cells = tuple[np.ndarray, ...]
"""The site, issue and lead of each row."""
Named = dict[str, np.ndarray]

WINDOWS = [(1, 0), (3, 0), (3, 3), (6, 6), (6, 12), (6, 18), (3, 24), (24, 24)]
"""How many hours, and how long before the latest."""
RANGES_KM = (25, 100, 400)
"""A town, an air basin, and about a day's travel."""
CYCLE_DAYS = 14
LARGEST_INPUT = 2
"""A factor of 7. Beyond it a worse day is the same situation at a higher level, so forecasts scale with it."""
USUAL_CHANGE = 0.25
"""From day to day, in the log. It stands for two days of a site's own record."""
STEADIEST_CHANGE = 0.05
HARMONICS = 5
BY_SITE_AND_ISSUE = ("level", "usual_level", "changeability")
NEARBY = "nearby"
"""Starts the name of every input that comes from other sites. All are zero for a lone site."""


def log_offset(pollutant: str) -> float:
    """About a clean day's value, so that noise near zero does not look like a large change."""
    return 5.0 if POLLUTANTS[pollutant].skewed else 30.0


def to_log(pollutant: str, values: np.ndarray) -> np.ndarray:
    return np.log(np.clip(values, 0, None) + log_offset(pollutant))


def from_log(pollutant: str, logs: np.ndarray) -> np.ndarray:
    return (np.exp(logs) - log_offset(pollutant)).clip(0)


@dataclass(frozen=True)
class Situations:
    """Arrays are (site, issue). A stored model finds its inputs by name, so none may be respelt or redefined."""

    pollutant: str
    timing: Timing
    dates: pd.DatetimeIndex
    by_issue: Named
    level: np.ndarray
    """Of the last 24 hours, or failing that of the last days with readings. NaN after a month of silence."""
    usual_level: np.ndarray
    """The median of the last month."""
    changeability: np.ndarray
    """The site's day-to-day change over the last month, as a multiple of `USUAL_CHANGE`."""
    seasons: np.ndarray
    """(site, `harmonics`): its level through the year. This alone is learned, so it is NaN until a model gives it."""

    @classmethod
    def from_hours(
        cls, pollutant: str, timing: Timing, dates: pd.DatetimeIndex, hourly: np.ndarray, neighbours: Neighbours
    ) -> Self:
        """`hourly` is (site, issue, hour): the 48 hours before the wall."""
        daily = timing.daily(pollutant)
        hours_gone = (timing.wall - daily.first_hour) % 24  # Of the day that the wall falls in.
        needed = 1 if daily.is_mean else 16  # The night alone says nothing of a peak.
        enough = np.isfinite(hourly[..., 24:]).sum(axis=-1) >= needed
        day = to_log(pollutant, np.where(enough, daily.forecast(hourly[..., 24:]), np.nan))
        levels = _last_hours(pollutant, daily, hours_gone, hourly) | _last_days(day)
        level = day
        for fallback in (mean_of_present(last_issues(day, 3)), levels["week's mean"], levels["month's median"]):
            level = np.where(np.isnan(level), fallback, level)
        level = np.where(np.isnan(level), to_log(pollutant, last_hours(hourly, 24)), level)
        changes = last_issues(np.abs(day - levels["a day earlier"]), MEMORY_DAYS)
        change = (np.nansum(changes, -1) + 2 * USUAL_CHANGE) / (np.isfinite(changes).sum(axis=-1) + 2)

        inputs = {name: values - level for name, values in levels.items()}
        inputs["level"] = (level - np.log(log_offset(pollutant))).clip(0, 4) - 1
        inputs |= (
            _variability(pollutant, hourly, changes) | _daily_cycle(pollutant, hours_gone, hourly, day) | _gaps(day)
        )
        inputs["no last 3 hours"] = np.isnan(levels["3 hours, 0 ago"])
        surge = levels["3 hours, 0 ago"] - day - inputs["usual last 3 hours"]
        inputs |= _nearby(neighbours, day, level, levels, surge)
        return cls(
            pollutant,
            timing,
            dates,
            {name: np.nan_to_num(values.astype("f4")) for name, values in inputs.items()},
            level,
            np.where(np.isnan(levels["month's median"]), level, levels["month's median"]),
            (change + STEADIEST_CHANGE) / (USUAL_CHANGE + STEADIEST_CHANGE),
            np.full((len(level), HARMONICS), np.nan),
        )

    def during(self, span: slice) -> Self:
        by_issue = {name: values[:, span] for name, values in self.by_issue.items()}
        arrays = {name: getattr(self, name)[:, span] for name in BY_SITE_AND_ISSUE}
        return replace(self, dates=self.dates[span], by_issue=by_issue, **arrays)

    def inputs(self, cells: Cells) -> Named:
        sites, issues, leads = cells
        hours_ahead = 24 * leads.astype(int) + self.timing.daily(self.pollutant).hours().stop - self.timing.wall
        weekday, angle = self.dates.day_of_week.to_numpy()[issues], self.timing.wall * np.pi / 12
        season, seasons = harmonics(self.dates.day_of_year.to_numpy()[issues] + leads), self.seasons[sites]
        normal = (season * seasons).sum(axis=1)
        inputs = {name: values[sites, issues] for name, values in self.by_issue.items()}
        inputs["today so far"] = inputs["today so far"] * (hours_ahead < 24)
        inputs |= {
            "clock: hours ahead": np.log(hours_ahead / 40),
            "clock: share of the day gone": (1 - hours_ahead / 24).clip(0),
            "clock: sine": np.full(len(leads), np.sin(angle)),
            "clock: cosine": np.full(len(leads), np.cos(angle)),
            "Saturday": ((weekday + leads) % 7 == 5) / 2,
            "Sunday": ((weekday + leads) % 7 == 6) / 2,
            "Monday": ((weekday + leads) % 7 == 0) / 2,
            "weekend yesterday": ((weekday - 1) % 7 >= 5) / 2,
            "season: sine": season[:, 2] / 2,
            "season: cosine": season[:, 1] / 2,
            "season: normal level": np.nan_to_num(normal - self.level[sites, issues]),
            "season: normal against the year": np.nan_to_num(2 * (normal - seasons[:, 0])),
        }
        return {name: values.clip(-LARGEST_INPUT, LARGEST_INPUT) for name, values in inputs.items()}


def situations(
    network: Network, pollutant: str, timing: Timing, sites: list[str], dates: pd.DatetimeIndex
) -> Situations:
    """Each site sees the others as they were at its own issue time. A year is made at a time, to bound the memory."""
    years = [
        _situations(network, pollutant, timing, sites, dates[first : first + 366])
        for first in range(0, len(dates), 366)
    ]
    by_issue = {name: np.hstack([year.by_issue[name] for year in years]) for name in years[0].by_issue}
    arrays = {name: np.hstack([getattr(year, name) for year in years]) for name in BY_SITE_AND_ISSUE}
    return Situations(pollutant, timing, dates, by_issue, seasons=years[0].seasons, **arrays)


def _situations(
    network: Network, pollutant: str, timing: Timing, sites: list[str], dates: pd.DatetimeIndex
) -> Situations:
    span = pd.date_range(dates[0] - pd.Timedelta(days=MEMORY_DAYS), dates[-1], unit="s")
    everywhere, offsets = network.forecast_sites, network.offsets[sites]
    neighbours, rows = Neighbours(everywhere), everywhere.index.get_indexer(sites)
    by_clock = []
    clocks, offset_values = pd.factorize(offsets)
    for offset in offset_values:
        clock = AsOfView(network, sites[np.argmax(offsets == offset)], timing, span)
        hourly = clock.reading(list(everywhere.index)).last_observed(pollutant, 48)
        by_clock.append(Situations.from_hours(pollutant, timing, span, hourly, neighbours))

    def chosen(arrays: list[np.ndarray]) -> np.ndarray:
        return np.stack(arrays)[clocks, rows, MEMORY_DAYS:]

    by_issue = {name: chosen([one.by_issue[name] for one in by_clock]) for name in by_clock[0].by_issue}
    arrays = {name: chosen([getattr(one, name) for one in by_clock]) for name in BY_SITE_AND_ISSUE}
    return Situations(pollutant, timing, dates, by_issue, seasons=by_clock[0].seasons[rows], **arrays)


def harmonics(day_of_year: np.ndarray) -> np.ndarray:
    """(day, term): a constant, and the cosine and sine of the yearly and half-yearly cycles."""
    angle = day_of_year * 2 * np.pi / 365.25
    return np.column_stack([np.ones(len(angle)), np.cos(angle), np.sin(angle), np.cos(2 * angle), np.sin(2 * angle)])


def _last_hours(pollutant: str, daily: DailyStatistic, hours_gone: int, hourly: np.ndarray) -> Named:
    values = {f"{count} hours, {earlier} ago": last_hours(hourly, count, earlier) for count, earlier in WINDOWS}
    values |= ranked(hourly[..., 24:], {"lowest hour": 0, "median hour": 0.5, "highest hour": 1})
    today = np.arange(24) >= 24 - hours_gone
    values["today so far"] = daily.forecast(np.where(today, hourly[..., 24:], np.nan))
    return {name: to_log(pollutant, concentrations) for name, concentrations in values.items()}


def _last_days(day: np.ndarray) -> Named:
    month, week = last_issues(day, MEMORY_DAYS), last_issues(day, 7)
    return (
        {"a day earlier": week[..., -2], "two days earlier": week[..., -3], "week's mean": mean_of_present(week)}
        | ranked(week, {"week's lowest": 0, "week's highest": 1})
        | ranked(month, {"month's low": 0.1, "month's median": 0.5, "month's high": 0.9, "month's highest": 1})
    )


def _variability(pollutant: str, hourly: np.ndarray, daily_changes: np.ndarray) -> Named:
    changes = {
        "hourly change": np.abs(np.diff(to_log(pollutant, hourly[..., 24:]))),
        "week's daily change": daily_changes[..., -7:],
        "month's daily change": daily_changes,
    }
    return {name: 3 * mean_of_present(values) for name, values in changes.items()}  # To about the others' size.


def _daily_cycle(pollutant: str, hours_gone: int, hourly: np.ndarray, day: np.ndarray) -> Named:
    """How these hours of the day usually stand against the whole of it."""
    parts = {
        "usual last 3 hours": hourly[..., -3:],
        "usual rest of the day": hourly[..., 24 : 48 - hours_gone],
    }
    return {
        name: mean_of_present(last_issues(to_log(pollutant, mean_of_present(hours)) - day, CYCLE_DAYS))
        for name, hours in parts.items()
    }


def _gaps(day: np.ndarray) -> Named:
    present = np.isfinite(last_issues(day, MEMORY_DAYS))
    return {
        "short record": 1 - np.log1p(present.sum(axis=-1)) / np.log1p(MEMORY_DAYS),
        "no last day": np.isnan(day),
        "no last 3 days": ~present[..., -3:].any(axis=-1),
    }


def _nearby(neighbours: Neighbours, day: np.ndarray, level: np.ndarray, levels: Named, surge: np.ndarray) -> Named:
    """`surge` is how far the last three hours stand above what the daily cycle would give."""
    anomaly = day - levels["month's median"]
    signals = {
        "anomaly": anomaly,
        "surge": surge,
        "change in 3 hours' mean": levels["3 hours, 0 ago"] - levels["3 hours, 24 ago"],
        "change in a day": day - levels["a day earlier"],
    }
    inputs: Named = {}
    for km in RANGES_KM:
        weights = neighbours.within(km)
        cover = _shrunk_mean(weights, np.where(np.isnan(day), np.nan, 1))
        inputs |= {f"{km} km: cover": cover, f"{km} km: level": _shrunk_mean(weights, day) - cover * level}
        inputs |= {f"{km} km: {name}": _shrunk_mean(weights, values) for name, values in signals.items()}
    # Squaring the ratios lets a few smoky sites show among many clean ones.
    for name, excess in {
        "now": anomaly + surge,
        "this week": levels["week's highest"] - levels["month's median"],
    }.items():
        squares = np.expm1(2 * excess.clip(0, 4))
        inputs[f"worst {name}"] = np.log1p(_shrunk_mean(neighbours.within(RANGES_KM[-1]), squares)) / 2
    for side, weights in neighbours.by_side().items():
        inputs |= {
            f"{side}: anomaly": _shrunk_mean(weights, anomaly + surge),
            f"{side}: surge": _shrunk_mean(weights, surge),
        }
    return {f"{NEARBY}, {name}": values for name, values in inputs.items()}


def _shrunk_mean(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """It fades to zero as the sites that have a value recede."""
    return (weights @ np.nan_to_num(values)) / (weights @ np.isfinite(values) + 0.1)
