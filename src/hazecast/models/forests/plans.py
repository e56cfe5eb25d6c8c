"""A site's rows, the fits that each split asks of it, and the job that makes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hazecast.data.network import Guidance
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.places import excluded_days
from hazecast.features.protocols import HeldOut, Split, day_folds
from hazecast.features.view import AsOfView
from hazecast.models.forests.rows import HourlyRows, hourly_rows
from hazecast.models.forests.settings import ForestSettings
from hazecast.models.forests.site import SiteForests, trainable_days
from hazecast.models.forests.states import forests_state
from hazecast.models.interface import Features
from hazecast.models.states import Arrays, as_arrays
from hazecast.standards.categories import Scale
from hazecast.standards.standard import DEFAULT_STANDARD, standard_named

ALL_MONTHS = "all months"
FEWEST_CALENDAR_DAYS = 14


@dataclass(frozen=True)
class ForecastRows:
    mean: HourlyRows
    members: HourlyRows | None


@dataclass(frozen=True)
class ForestJob:
    training: HourlyRows
    observed: np.ndarray
    testing: ForecastRows | None
    """A backtest's forests forecast where they grow and are then dropped, since thousands would fill the disk."""
    scale: Scale
    settings: ForestSettings
    seed: int


def fit_forests(jobs: list[ForestJob]) -> list[Arrays]:
    [job] = jobs
    forests = SiteForests.fit(job.training, job.observed, job.scale, job.settings, job.seed)
    if job.testing is None:
        return [as_arrays(forests_state(forests))]
    arrays = forecast_arrays(forests, job.testing)
    arrays |= {"importances": forests.importances(len(job.training.names)), "threshold": np.array([forests.threshold])}
    if job.testing.members:
        arrays["ml1_members"] = forests.ml1_hours(job.testing.members, arrays["ml2_members"])
    return [arrays]


def forecast_arrays(forests: SiteForests, rows: ForecastRows) -> Arrays:
    # A call to a forest costs as much as hundreds of rows, so the members share the mean's calls.
    together = rows.mean.followed_by(rows.members) if rows.members else rows.mean
    hourly, members = np.split(forests.ml2_hours(together), [len(rows.mean.past)])
    daily = forests.forecast(rows.mean, hourly)[0]
    return {"daily": daily, "gaps": rows.mean.gaps(forests.columns), "hourly": hourly, "ml2_members": members}


@dataclass(frozen=True)
class SeasonFit:
    season: str
    trained_on: str
    """The season, or `ALL_MONTHS` if it had too few days or lacked a month."""
    training: np.ndarray
    testing: np.ndarray
    """Both are positions among the issue dates."""
    with_weather: bool


@dataclass
class SiteFeatures(Features):
    """Of one site and pollutant."""

    settings: ForestSettings

    @cached_property
    def rows(self) -> HourlyRows:
        return self._rows(self.view, excluded_days(self.dates, self.backtest.exclude_dates))

    @cached_property
    def seasons(self) -> dict[str, np.ndarray]:
        return {name: self.dates.month.isin(months) for name, months in POLLUTANTS[self.pollutant].seasons.items()}

    @cached_property
    def ensemble(self) -> Guidance | None:
        return next((source for source in self.network.guidance if source.members), None)

    @cached_property
    def with_members(self) -> np.ndarray:
        return self.view.has_members(self.ensemble) if self.ensemble else np.zeros(len(self.dates), bool)

    def issues_in(self, season: str, issues: np.ndarray) -> np.ndarray:
        return issues[self.seasons[season][issues] & self.issued[0, issues, 0]]

    def forecast_rows(self, issues: np.ndarray, predictors: list[str]) -> ForecastRows:
        members = None
        if len(dates := self.dates[issues[self.with_members[issues]]]):
            view = AsOfView(self.network, self.view.site, self.backtest, dates)
            members = self._rows(view, np.zeros(len(dates), bool), self.ensemble).with_predictors(predictors)
        return ForecastRows(self.rows.take(issues).with_predictors(predictors), members)

    def folds(self) -> Iterator[HeldOut]:
        """The paper protocol: each season's days, in repeats of random folds."""
        with_weather = self._usable(np.ones(len(self.dates), bool))[1]
        scored = self.issued[0, :, 0] & self.observed.notna().to_numpy()[:, 0] & (self._guided | (not with_weather))
        for season, in_season in self.seasons.items():
            days = np.flatnonzero(in_season & scored)
            for repeat in range(1, self.settings.repeats + 1):
                seed = self.backtest.seed_for(self.view.site, self.pollutant, season, repeat)
                for number, fold in enumerate(day_folds(len(days), self.settings.folds, seed), 1):
                    if len(fold):
                        allowed = ~np.isin(np.arange(len(self.dates)), days[fold])
                        yield HeldOut(f"repeat {repeat} fold {number}", days[fold], allowed)

    def seasons_of(self, split: Split) -> list[str]:
        """Those that a split has to forecast."""
        if split.months:
            return [
                name for name, months in POLLUTANTS[self.pollutant].seasons.items() if set(months) & set(split.months)
            ]
        return [season for season in self.seasons if len(self.issues_in(season, np.asarray(split.issues)))]

    def fits(self, split: Split) -> Iterator[SeasonFit]:
        """There are none if the split leaves too little history."""
        end = max(self.rows.hours.start + 24, self.backtest.daily(self.pollutant).hours().stop)
        usable, with_weather = self._usable(split.complete(len(self.dates), end))
        for season in self.seasons_of(split) if usable.sum() >= self.backtest.min_history_days else []:
            months = self._months[usable & self.seasons[season]]
            whole = len(set(months)) == len(POLLUTANTS[self.pollutant].seasons[season])
            seasonal = whole and len(months) >= self.settings.min_season_days
            training = np.flatnonzero(usable & (self.seasons[season] | (not seasonal)))
            testing = self.issues_in(season, np.asarray(split.issues))
            yield SeasonFit(season, season if seasonal else ALL_MONTHS, training, testing, with_weather)

    def job(self, fit: SeasonFit, split: Split) -> ForestJob:
        training = self.rows.take(fit.training, 24)
        if split.months:
            testing = None
        elif split.protocol == "paper":
            day_0 = self.backtest.daily(self.pollutant).hours().stop - self.rows.hours.start
            testing = ForecastRows(self.rows.take(fit.testing, max(day_0, 1)), None)
        else:
            testing = self.forecast_rows(fit.testing, self.rows.names)
        return ForestJob(
            training=training.without(self._unlearnable(fit)),
            observed=self.observed.to_numpy()[fit.training, 0],
            testing=testing,
            # Korea grades no ozone, yet ML1 needs categories to classify.
            scale=self.backtest.scale(self.pollutant) or standard_named(DEFAULT_STANDARD).scales[self.pollutant],
            settings=self.settings,
            seed=self.backtest.seed_for(self.view.site, self.pollutant, fit.season, split.name),
        )

    def _unlearnable(self, fit: SeasonFit) -> np.ndarray:
        """The predictors to leave out. A forest would take a few days of smog for the nature of a month or weekday."""
        dates = self.dates[fit.training]
        calendar = {"month": dates.month, "weekday": dates.day_of_week}
        thin = [name for name, values in calendar.items() if values.value_counts().min() < FEWEST_CALENDAR_DAYS]
        # A fit of all months is made where a month is lacking, and would forecast it as the one next to it.
        thin += ["month"] if fit.trained_on == ALL_MONTHS else []
        return self.rows.of(*thin) | (self.rows.weather & (not fit.with_weather))

    def _rows(self, view: AsOfView, excluded: np.ndarray, ensemble: Guidance | None = None) -> HourlyRows:
        weather, as_factors = self.settings.weather, self.settings.calendar_as_factors
        return hourly_rows(view, self.pollutant, weather, as_factors, excluded, ensemble)

    @cached_property
    def _months(self) -> np.ndarray:
        return self.dates.month.to_numpy()

    @cached_property
    def _guided(self) -> np.ndarray:
        return self.rows.guided

    @cached_property
    def _trainable(self) -> np.ndarray:
        return trainable_days(self.rows)

    def _usable(self, allowed: np.ndarray) -> tuple[np.ndarray, bool]:
        """The days to train on: only those with guidance, unless they are too few to use it at all."""
        usable = allowed & self._trainable
        with_weather = (usable & self._guided).sum() >= self.backtest.min_history_days
        return usable & (self._guided | (not with_weather)), bool(with_weather)
