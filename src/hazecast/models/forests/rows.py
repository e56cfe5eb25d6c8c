"""The forests' rows: one for each hour that an issue forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hazecast.data.network import Guidance
from hazecast.features.gaps import gaps_by_lead
from hazecast.features.view import AsOfView
from hazecast.models.papers import PAPER_LEADS
from hazecast.standards.daily import DailyStatistic

PAST_HOURS = 72
FORECAST_HOURS = 72
SHORT_GAP_HOURS = 3
CALENDAR = {"month": range(1, 13), "hour": range(24), "weekday": range(7)}


@dataclass(frozen=True)
class HourlyRows:
    """One site's issues. Hours run from the wall to the end of Day+2, and at least 72 past the issue time."""

    pollutant: str
    daily: DailyStatistic
    hours: range
    names: list[str]
    predictors: np.ndarray
    """(issue, hour, predictor): weather and calendar."""
    past: np.ndarray
    """(issue, `PAST_HOURS`): the observations before the wall."""
    outcome: np.ndarray
    """(issue, 24): the observations after it, for training."""
    filled: np.ndarray
    """(issue, hour, predictor): where guidance had no value, and the day before stands in if it has one."""

    def take(self, issues: np.ndarray, hours: int | None = None) -> Self:
        """These issues, and only so many hours of each."""
        return replace(
            self,
            hours=self.hours[:hours],
            predictors=self.predictors[issues, :hours],
            past=self.past[issues],
            outcome=self.outcome[issues],
            filled=self.filled[issues, :hours],
        )

    def followed_by(self, other: Self) -> Self:
        return replace(
            self,
            predictors=np.concatenate([self.predictors, other.predictors]),
            past=np.concatenate([self.past, other.past]),
            outcome=np.concatenate([self.outcome, other.outcome]),
            filled=np.concatenate([self.filled, other.filled]),
        )

    def with_predictors(self, names: list[str]) -> Self:
        """The predictors that a model was trained on, blank where these rows lack one."""
        columns = [self.names.index(name) if name in self.names else -1 for name in names]
        predictors, filled = (
            np.pad(values, [(0, 0), (0, 0), (0, 1)], constant_values=blank)[..., columns]
            for values, blank in [(self.predictors, np.nan), (self.filled, True)]
        )
        return replace(self, names=names, predictors=predictors, filled=filled)

    @property
    def weather(self) -> np.ndarray:
        """Which predictors come from guidance."""
        return ~self.of(*CALENDAR)

    def of(self, *variables: str) -> np.ndarray:
        """Which predictors hold these variables, whole or as factors."""
        return np.array([name.split("=")[0] in variables for name in self.names])

    def without(self, predictors: np.ndarray) -> Self:
        return replace(self, predictors=np.where(predictors, np.float32("nan"), self.predictors))

    @property
    def guided(self) -> np.ndarray:
        """The issues with some weather for at least half of their first day."""
        return (~self.filled[:, :24, self.weather]).any(axis=2).sum(axis=1) >= 12

    def gaps(self, columns: np.ndarray) -> np.ndarray:
        """(issue, lead) flags for a model that reads these predictors."""
        unobserved = np.isnan(fill_short_gaps(self.past)[:, -24:]).any(axis=1)
        masked = np.asarray(
            self.filled[..., columns].any(axis=2) | (self.weather.any() and not self.weather[columns].any())
        )
        return gaps_by_lead(masked, self.hours, unobserved, PAPER_LEADS)


def fill_short_gaps(past: np.ndarray) -> np.ndarray:
    """Each missing hour takes the reading of up to `SHORT_GAP_HOURS` earlier."""
    filled = past.copy()
    for _ in range(SHORT_GAP_HOURS):
        filled[:, 1:] = np.where(np.isnan(filled[:, 1:]), filled[:, :-1], filled[:, 1:])
    return filled


def fill_from_day_before(values: np.ndarray) -> np.ndarray:
    """Each missing hour, along the second axis, takes the latest value for that time of day."""
    filled = values.copy()
    for start in range(24, values.shape[1], 24):
        day = filled[:, start : start + 24]
        np.copyto(day, filled[:, start - 24 : start - 24 + day.shape[1]], where=np.isnan(day))
    return filled


def hourly_rows(
    view: AsOfView,
    pollutant: str,
    weather: Sequence[str],
    calendar_as_factors: bool,
    excluded: np.ndarray,
    ensemble: Guidance | None = None,
) -> HourlyRows:
    """Rows with those of the `weather` predictors that the network has. `excluded` marks dates with no targets.

    With an `ensemble`, each member repeats all the issues in turn.
    """
    wall = view.timing.wall
    hours = range(
        wall, max(view.timing.daily(pollutant).hours(PAPER_LEADS[-1]).stop, view.timing.issue_hour + FORECAST_HOURS)
    )
    offered = set(view.guidance_variables) | ({"wind_direction"} if "wind_u" in view.guidance_variables else set())
    copies = ensemble.members.sizes["member"] if ensemble and ensemble.members else 1

    def guidance(variable: str) -> np.ndarray:
        if variable == "wind_direction":
            return np.rad2deg(np.arctan2(-guidance("wind_u"), -guidance("wind_v"))) % 360
        return np.concatenate(view.members(variable, hours, ensemble)) if ensemble else view.guidance(variable, hours)

    columns = {variable: guidance(variable) for variable in weather if variable in offered}
    for name, values in _calendar(view, hours).items():
        values = np.tile(values, (copies, 1))
        columns |= (
            {f"{name}={level}": values == level for level in CALENDAR[name]} if calendar_as_factors else {name: values}
        )

    predictors = np.stack(list(columns.values()), -1, dtype=np.float32)
    first_day = np.array(hours[:24])
    days = np.arange(len(excluded))[:, None] + (first_day - view.timing.daily(pollutant).first_hour) // 24
    outcome = np.where(excluded.take(days, mode="clip"), np.nan, view.outcome(pollutant, hours[:24]))
    return HourlyRows(
        pollutant=pollutant,
        daily=view.timing.daily(pollutant),
        hours=hours,
        names=list(columns),
        predictors=fill_from_day_before(predictors),
        past=np.tile(view.last_observed(pollutant, PAST_HOURS), (copies, 1)),
        outcome=np.tile(outcome, (copies, 1)),
        filled=np.isnan(predictors),
    )


def _calendar(view: AsOfView, hours: range) -> dict[str, np.ndarray]:
    """Every hour has its issue's month, as it has its season. Otherwise a few hours would stand for the next month."""
    days = view.dates.to_numpy().astype("datetime64[D]")[:, None] + np.array(hours) // 24
    return {
        "month": np.broadcast_to(view.dates.month.to_numpy()[:, None], days.shape),
        "hour": np.broadcast_to(np.array(hours) % 24, days.shape),
        "weekday": (days.astype(int) + 3) % 7,  # 1970 began on a Thursday.
    }
