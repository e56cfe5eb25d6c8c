"""ML1, ML2 and the switch for one site, pollutant and season, from hourly rows to daily values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hazecast.models.forests.histogram import classification_forest, regression_forest
from hazecast.models.forests.ml1 import ML1
from hazecast.models.forests.ml2 import ML2
from hazecast.models.forests.rows import PAST_HOURS, HourlyRows, fill_from_day_before, fill_short_gaps
from hazecast.models.forests.settings import ForestSettings
from hazecast.models.forests.switch import PUBLISHED_THRESHOLD, OperationalSwitch, switch
from hazecast.models.papers import PAPER_LEADS
from hazecast.standards.categories import Scale
from hazecast.standards.daily import running_mean

MODELS = ("ml1", "ml2", "ml_operational")
TUNING_FOLDS = 3
THIN_HOUR_SHARE = 0.1


def _trailing(rows: HourlyRows, hourly: np.ndarray, model: str) -> np.ndarray:
    """The model's own target at each hour: the trailing mean for ML1, the hour itself for ML2."""
    width = rows.daily.averaging_hours if model == "ml1" else 1
    return np.pad(running_mean(hourly, width), [(0, 0), (width - 1, 0)], constant_values=np.nan)


def _filled_past(rows: HourlyRows) -> np.ndarray:
    return fill_from_day_before(fill_short_gaps(rows.past))


def _lags(rows: HourlyRows, model: str) -> np.ndarray:
    """The model's target 24 hours before each of the first 24 hours."""
    return _trailing(rows, _filled_past(rows), model)[:, -24:]


def _targets(rows: HourlyRows, model: str) -> np.ndarray:
    return _trailing(rows, np.hstack([rows.past, rows.outcome]), model)[:, PAST_HOURS:]


def trainable_days(rows: HourlyRows) -> np.ndarray:
    """The issues that give both models at least half a day of rows."""
    usable = [~np.isnan(_lags(rows, model) + _targets(rows, model)) for model in ("ml1", "ml2")]
    return np.all(usable, axis=0).sum(axis=1) >= 12


@dataclass(frozen=True)
class SiteForests:
    ml1: ML1
    ml2: ML2
    columns: np.ndarray
    """The predictors that training had."""
    threshold: float = PUBLISHED_THRESHOLD

    @classmethod
    def fit(cls, rows: HourlyRows, observed: np.ndarray, scale: Scale, settings: ForestSettings, seed: int) -> Self:
        """Learn from the first 24 hours of each issue, so from each hour once. `observed` is each issue's Day 0."""
        library, trees, depth = settings.library, settings.trees, settings.depth
        shared = {"forest_features": settings.forest_features, "random_state": seed}
        ml1 = ML1(scale.floors, classification_forest(library, trees, depth), **shared)  # type: ignore[arg-type]
        first, second = (regression_forest(library, count, depth) for count in (trees, 2 * trees))
        ml2 = ML2(first, second, **shared)  # type: ignore[arg-type]
        columns = np.flatnonzero(~np.isnan(rows.predictors[:, :24]).all(axis=(0, 1)))
        for name, model in {"ml1": ml1, "ml2": ml2}.items():
            lags, targets = _lags(rows, name), _targets(rows, name)
            usable = ~np.isnan(lags + targets)
            # Such as the hour at which a monitor is calibrated nearly every day.
            usable &= usable.sum(axis=0) >= THIN_HOUR_SHARE * usable.sum(axis=0).max()
            model.fit(np.dstack([rows.predictors[:, :24, columns], lags])[usable], targets[usable])
        if settings.switch_ppb != "tuned":
            return cls(ml1, ml2, columns, settings.switch_ppb)
        if rows.pollutant != "o3":
            return cls(ml1, ml2, columns)
        return cls(ml1, ml2, columns, cls._tuned_threshold(rows, observed, scale, settings, seed))

    @classmethod
    def _tuned_threshold(
        cls, rows: HourlyRows, observed: np.ndarray, scale: Scale, settings: ForestSettings, seed: int
    ) -> float:
        """From forecasts of training days that were held out in turn, since a forest flatters its own rows."""
        untuned = settings.model_copy(update={"switch_ppb": PUBLISHED_THRESHOLD})
        forecasts = np.empty((len(observed), 2))
        for held_out in np.array_split(np.arange(len(observed)), TUNING_FOLDS):
            rest = np.delete(np.arange(len(observed)), held_out)
            forests = cls.fit(rows.take(rest), observed[rest], scale, untuned, seed)
            forecasts[held_out] = forests.forecast(rows.take(held_out))[0][:2, :, 0].T
        scored = ~np.isnan(observed + forecasts.sum(axis=1))
        if not scored.any():
            return PUBLISHED_THRESHOLD
        return OperationalSwitch("tuned", scale.floors).fit(forecasts[scored], observed[scored]).threshold_

    def forecast(self, rows: HourlyRows, ml2_hours: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Daily values (`MODELS`, issue, lead) and hourly ones (ML1 and ML2, issue, hour)."""
        ml2_hours = self.ml2_hours(rows) if ml2_hours is None else ml2_hours
        hourly = np.stack([self.ml1_hours(rows, ml2_hours), ml2_hours])
        days = np.full((len(MODELS), len(rows.past), len(PAPER_LEADS)), np.nan)
        # The hours already observed take their place in the day.
        ml1, ml2 = (
            np.hstack([_trailing(rows, rows.past, model), values])
            for model, values in zip(MODELS, hourly, strict=False)
        )
        for lead in PAPER_LEADS:
            day = rows.daily.hours(lead)
            if day.stop <= rows.hours.stop:
                hours = np.array(day) - rows.hours.start + PAST_HOURS
                # ML1's values are running means already: the day's is the highest that lies wholly within it.
                days[0, :, lead] = np.fmax.reduce(ml1[:, hours[rows.daily.averaging_hours - 1 :]], axis=1)
                days[1, :, lead] = rows.daily.forecast(ml2[:, hours])
        days[2] = switch(days[0], days[1], self.threshold) if rows.pollutant == "o3" else days[1]
        return days.clip(0), hourly

    def ml2_hours(self, rows: HourlyRows) -> np.ndarray:
        """A day at a time, each with the day before as its lag: observed at first, then the model's own forecast."""
        days = [_lags(rows, "ml2")]
        for start in range(0, len(rows.hours), 24):
            days.append(self._predict(self.ml2, rows.predictors[:, start : start + 24], days[-1]))
        return np.hstack(days[1:])

    def ml1_hours(self, rows: HourlyRows, ml2_hours: np.ndarray) -> np.ndarray:
        """Past the first day the lag is ML2's running mean. ML1 runs high by design, so its own would compound."""
        hours = np.hstack([_filled_past(rows), ml2_hours])
        return self._predict(self.ml1, rows.predictors, _trailing(rows, hours, "ml1")[:, PAST_HOURS - 24 :])

    def _predict(self, model: ML1 | ML2, predictors: np.ndarray, lags: np.ndarray) -> np.ndarray:
        table = np.dstack([predictors[..., self.columns], lags[:, : predictors.shape[1]]])
        return model.predict(table.reshape(-1, table.shape[-1])).reshape(table.shape[:2]).clip(0)

    def importances(self, width: int) -> np.ndarray:
        """(3, `width` predictors, the lag and the category): ML1's and ML2's importances, and ML1's selection."""
        table = np.zeros((3, width + 2))
        columns = np.r_[self.columns, width, width + 1]
        table[:2, columns[:-1]] = self.ml1.feature_importances_, self.ml2.feature_importances_
        table[2, columns[self.ml1.regression_columns_]] = 1
        return table
