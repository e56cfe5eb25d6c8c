"""Which of a comparison's models and regions an exhibit shows. Any model in the forecast table can be among them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hazecast.reporting.names import model_label
from hazecast.reporting.report.exhibits import MissingData
from hazecast.verification.comparison import Comparison
from hazecast.verification.references import NAIVE
from hazecast.verification.scoreboard import References

KOREAN_PAPERS_MODEL = "sin_lstm"
MOST_REGIONS = 6


def scored_models(comparison: Comparison, among: np.ndarray | None = None) -> Iterator[tuple[str, np.ndarray]]:
    """Each model that has cases there, and its cases."""
    for model in comparison.models:
        if len(cases := comparison.scored(model, among=among)):
            yield model, cases


def uncertain_models(comparison: Comparison, among: np.ndarray | None = None) -> Iterator[tuple[str, np.ndarray]]:
    """Each model that gives quantiles there, and the cases for which it does."""
    for model in comparison.quantiles:
        if len(cases := comparison.with_uncertainty(model, comparison.scored(among=among))):
            yield model, cases


def figure_name(comparison: Comparison, model: str, *sample: str) -> str:
    """A model's label, which says so if it lacks some of the shared days that the `sample` models forecast."""
    return model_label(model) + ("" if comparison.covers(model, comparison.scored(*sample)) else " (fewer days)")


@lru_cache(maxsize=32)
def distinct_models(comparison: Comparison) -> list[str]:
    """Those with values on shared days, less any that only repeats another, as the operational forest can."""
    models: list[str] = []
    for model, values in comparison.values.items():
        repeats = model not in comparison.quantiles and any(
            np.array_equal(values, comparison.values[other], equal_nan=True) for other in models
        )
        if len(comparison.scored(model)) and (model in NAIVE or not repeats):
            models.append(model)
    return models


def ranked_models(comparison: Comparison) -> list[str]:
    """The well-covered models, from the lowest RMSE up."""
    cases = comparison.scored()
    models = [model for model in distinct_models(comparison) if model in comparison.well_covered]
    return sorted(models, key=lambda model: comparison.squared_error(model, cases))


def leading_model(comparison: Comparison) -> str:
    """The best that is not naive, if there is one."""
    models = [*ranked_models(comparison), *distinct_models(comparison), *comparison.models]
    return next((model for model in models if model not in NAIVE and model in comparison.values), models[0])


def references(comparison: Comparison) -> list[str]:
    """The naive forecasts that are best on average and on bad days, and the raw model if it has the shared days."""
    cases = comparison.scored()
    naive_scores = References(comparison, cases, cases)
    wanted = [naive_scores.beside(score).best_naive_model for score in ("rmse", "csi")]
    return [model for model in comparison.well_covered if model in (*wanted, comparison.raw_model)]


def panel_models(comparison: Comparison) -> list[str]:
    """The models that get a panel each: all but the lesser naive forecasts."""
    kept = references(comparison)
    models = distinct_models(comparison)
    return [model for model in models if model not in NAIVE or model in kept] or models


def featured_models(comparison: Comparison) -> list[str]:
    """What the Korean paper's figures show: its own model, and the leading one."""
    paper = [model for model in distinct_models(comparison) if model == KOREAN_PAPERS_MODEL]
    return list(dict.fromkeys([*paper, leading_model(comparison)]))


def region_cases(comparison: Comparison, *models: str) -> dict[str, np.ndarray]:
    """The scored cases of the regions that get a panel each: the largest."""
    regions = {name: comparison.scored(*models, among=cases) for name, cases in comparison.groups["region"].items()}
    largest = sorted(regions, key=lambda name: -len(regions[name]))[:MOST_REGIONS]
    if not len(regions[largest[0]]):
        raise MissingData("days that the compared models all forecast")
    return {name: cases for name, cases in regions.items() if name in largest and len(cases)}
