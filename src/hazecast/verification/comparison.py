"""The models of one protocol, pollutant, level and lead, side by side on the days that they share."""

from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from hazecast.data.forecasts import QUANTILES
from hazecast.data.network import Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.regions import correlated_regions
from hazecast.standards.categories import EVENT_CATEGORY, Scale
from hazecast.standards.standard import standard_named
from hazecast.verification.probability_scores import INTERVALS, event_chance_scores, quantile_scores, situations
from hazecast.verification.references import NAIVE, PERSISTENCE, RAW_MODELS
from hazecast.verification.scores import Scores, category_scores, concentration_scores, event_auc, moving_threshold_auc

GOOD_COVERAGE = 0.8
"""A model with under this share of the best-covered model's days does not narrow the days of the others."""
SEASONS = {"Mar-May": (3, 4, 5), "Jun-Aug": (6, 7, 8), "Sep-Nov": (9, 10, 11), "Dec-Feb": (12, 1, 2)}
NO_REGION = "no region"
Scorer = Callable[["Comparison", str, np.ndarray], Scores]


class Key(NamedTuple):
    protocol: str
    pollutant: str
    level: str
    lead_day: int


class Graded(Protocol):
    """Any settings that name a standard."""

    @property
    def standard(self) -> str: ...


def well_covered(has: dict[str, np.ndarray]) -> list[str]:
    """The models whose cases, given as masks, decide which cases are shared."""
    most = max((mask.sum() for mask in has.values()), default=0)
    return [model for model, mask in has.items() if mask.sum() >= GOOD_COVERAGE * most]


def _remembered(score: Scorer) -> Callable[..., Scores]:
    """The report's tables ask again for most of the scores of `scores.csv`."""

    @wraps(score)
    def remembering(comparison: "Comparison", model: str, cases: np.ndarray) -> Scores:
        known = comparison.known_scores.setdefault(cases.tobytes(), {})
        if (score, model) not in known:
            known[score, model] = score(comparison, model, cases)
        return known[score, model]

    return remembering


class Comparison:
    """A case is a place and day that was observed. Arrays have a value for each, and `cases` are positions."""

    def __init__(self, key: Key, rows: pd.DataFrame, scale: Scale | None, regions: pd.Series) -> None:
        self.key, self.scale = key, scale
        self.known_scores: dict[bytes, dict[tuple[Scorer, str], Scores]] = {}
        places, names = pd.factorize(rows["site"], sort=True)
        days, dates = pd.factorize(rows["date"], sort=True)
        _, firsts, case_of_row = np.unique(places * len(dates) + days, return_index=True, return_inverse=True)
        self.sites = pd.Categorical.from_codes(places[firsts], names)
        self.dates = pd.DatetimeIndex(dates[days[firsts]])
        self.regions = pd.Categorical(regions.reindex(names).fillna(NO_REGION))[self.sites.codes]
        self.observed = rows["observed"].to_numpy()[firsts]
        self.observed_categories = rows["observed_category"].to_numpy(float, na_value=np.nan)[firsts]
        self.events = self.observed_categories >= EVENT_CATEGORY
        rows_of = rows.groupby("model", sort=False).indices
        models = sorted(map(str, rows_of), key=lambda model: rows_of[model][0])

        def by_model(column: str) -> dict[str, np.ndarray]:
            """For the models that give this column."""
            values, found = rows[column].to_numpy(float, na_value=np.nan), {}
            for model in models:
                if not np.isnan(given := values[rows_of[model]]).all():
                    found[model] = np.full(len(firsts), np.nan)
                    found[model][case_of_row[rows_of[model]]] = given
            return found

        self.values, self.categories, self.chances = map(by_model, ["forecast", "forecast_category", "p_exceed"])
        levels = [by_model(name) for name in QUANTILES]
        self.quantiles = {model: np.column_stack([level[model] for level in levels]) for model in levels[0]}
        """(case, quantile)."""
        self.has = {model: ~np.isnan(values) for model, values in (self.categories | self.values).items()}
        self.models = [model for model in models if model in self.has]
        """In the order of the table."""
        self.raw_model = next((model for model in RAW_MODELS if model in self.values), None)
        self.well_covered = well_covered({model: self.has[model] for model in self.models})
        self.shared = np.all([self.has[model] for model in self.well_covered], axis=0)

    def scored(self, *models: str, among: np.ndarray | None = None) -> np.ndarray:
        """The shared cases that all of `models` forecast."""
        cases = np.flatnonzero(self.shared) if among is None else among[self.shared[among]]
        for model in models:
            cases = cases[self.has[model][cases]]
        return cases

    def covers(self, model: str, cases: np.ndarray) -> bool:
        return model in self.has and bool(self.has[model][cases].all())

    def naive_models(self, cases: np.ndarray) -> list[str]:
        """The naive forecasts that were made for every one of `cases`."""
        return [model for model in NAIVE if model in self.values and self.covers(model, cases)]

    def squared_error(self, model: str, cases: np.ndarray) -> float:
        return float(np.sum((self.values[model][cases] - self.observed[cases]) ** 2))

    def best_naive(self, cases: np.ndarray) -> str | None:
        """The naive forecast with the lowest RMSE on `cases`."""
        return min(self.naive_models(cases), key=lambda model: self.squared_error(model, cases), default=None)

    def naive_alerts(self, cases: np.ndarray) -> list[np.ndarray]:
        return [self.categories[model][cases] >= EVENT_CATEGORY for model in self.naive_models(cases)]

    @cached_property
    def groups(self) -> dict[str, dict[str, np.ndarray]]:
        """The cases of each group of each grouping. `season` is the Korean paper's, `forest_season` the other's."""

        def by_mask(masks: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {name: np.flatnonzero(mask) for name, mask in masks.items() if mask.any()}

        def by_month(seasons: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
            return by_mask({name: self.dates.month.isin(months) for name, months in seasons.items()})

        def by_label(labels: pd.Categorical) -> dict[str, np.ndarray]:
            return {str(name): cases for name, cases in pd.Series(labels).groupby(labels).indices.items()}

        last_known = self.categories.get(PERSISTENCE, np.full(len(self.observed), np.nan))
        masks = situations(self.events, last_known >= EVENT_CATEGORY)
        return {
            "all": {"all": np.arange(len(self.observed))},
            "season": by_month(SEASONS),
            "forest_season": by_month(POLLUTANTS[self.key.pollutant].seasons),
            "situation": by_mask({name: mask & ~np.isnan(last_known) for name, mask in masks.items()}),
            "region": by_label(self.regions),
            "site": by_label(self.sites),
        }

    def errors(self, model: str) -> pd.Series:
        """Forecast minus observed, by place and date, on the model's scored cases."""
        cases = self.scored(model)
        index = pd.MultiIndex.from_arrays([self.sites[cases], self.dates[cases]])
        return pd.Series((self.values[model] - self.observed)[cases], index)

    @_remembered
    def value_scores(self, model: str, cases: np.ndarray) -> Scores:
        """Like the other kinds of score, empty if the model does not give what they need."""
        if model not in self.values:
            return {}
        return concentration_scores(self.values[model][cases], self.observed[cases])

    @_remembered
    def category_scores(self, model: str, cases: np.ndarray) -> Scores:
        if not self.scale or model not in self.categories:
            return {}
        return category_scores(self.categories[model][cases], self.observed_categories[cases], len(self.scale.names))

    @_remembered
    def curve_scores(self, model: str, cases: np.ndarray) -> Scores:
        if model not in self.values:
            return {}
        forecast = self.values[model][cases]
        scores = {"auc_moving_threshold": moving_threshold_auc(forecast, self.observed[cases])}
        return scores | ({"auc": event_auc(forecast, self.events[cases])} if self.scale else {})

    def central_interval(self, model: str) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends of each case's 80% interval."""
        low, high = (self.quantiles[model][:, list(QUANTILES).index(name)] for name in INTERVALS[80])
        return low, high

    def with_uncertainty(self, model: str, cases: np.ndarray) -> np.ndarray:
        """Those of `cases` whose forecast came with quantiles."""
        return cases[~np.isnan(self.quantiles[model][cases, 0])] if model in self.quantiles else cases[:0]

    @_remembered
    def probability_scores(self, model: str, cases: np.ndarray) -> Scores:
        """For cases `with_uncertainty`."""
        scores = quantile_scores(self.quantiles[model][cases], self.observed[cases])
        if self.scale and model in self.chances:
            chances, places = self.chances[model][cases], self.sites.codes[cases]
            scores |= event_chance_scores(chances, self.events[cases], places, self.naive_alerts(cases))
        return scores


def compare(daily: pd.DataFrame, network: Network, settings: Graded) -> dict[Key, Comparison]:
    """From the rows of `daily.csv`, whatever models they hold."""
    columns = ["model", "site", "date", "observed", "observed_category", "forecast", "forecast_category", "p_exceed"]
    rows = daily.loc[daily["observed"].notna(), [*Key._fields, *columns, *QUANTILES]]
    comparisons = {}
    for pollutant, pollutant_rows in rows.groupby("pollutant"):
        scale, regions = standard_named(settings.standard).scales.get(str(pollutant)), _regions(pollutant_rows, network)
        for (protocol, level, lead), compared in pollutant_rows.groupby(["protocol", "level", "lead_day"]):
            key = Key(protocol, pollutant, level, int(lead))
            comparisons[key] = Comparison(key, compared, scale, regions[key.level])
    return dict(sorted(comparisons.items()))


def _regions(rows: pd.DataFrame, network: Network) -> dict[str, pd.Series]:
    """Each level's places' regions: the user's, or else from the correlation of the scored days."""
    sites = network.forecast_sites
    if sites["region"].notna().any():
        return {"site": sites["region"], "district": sites.groupby("district")["region"].first()}
    level = "district" if network.has_districts else "site"
    days = rows[rows["level"] == level].groupby(["date", "site"])["observed"].first().unstack()
    regions = correlated_regions(days, days.count(), 1)
    return {"site": sites["district"].map(regions) if network.has_districts else regions, "district": regions}
