"""Skill against the naive forecasts, on average and on the bad days."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hazecast.reporting.colours import INK
from hazecast.reporting.names import lead_name, model_colour, model_label
from hazecast.reporting.report.cells import estimate_columns
from hazecast.reporting.report.data import ReportData, in_view, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row, TableExhibit
from hazecast.reporting.report.panels import add_key, grid, model_style, model_symbols
from hazecast.reporting.report.selection import distinct_models, ranked_models, scored_models
from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.verification.bootstrap import percentage
from hazecast.verification.comparison import GOOD_COVERAGE, Comparison
from hazecast.verification.references import NAIVE
from hazecast.verification.scores import Scores, event_scores

AGAINST = {"best_naive": "Against the best naive forecast", "raw_model": "Against the raw model"}


class Warnings(NamedTuple):
    """One way of warning of bad days: a model's value, or its chance reaching `alert_probability`."""

    model: str
    by_chance: bool
    cases: np.ndarray
    warned: np.ndarray
    scores: Scores

    @property
    def label(self) -> str:
        return model_label(self.model) + "'s alerts" * self.by_chance


def warnings_of(data: ReportData, comparison: Comparison, model: str, cases: np.ndarray) -> list[Warnings]:
    """The last is the way that the model warns in service."""
    ways = [(False, cases, comparison.categories[model][cases] >= EVENT_CATEGORY)]
    if model in comparison.chances and len(cases := comparison.with_uncertainty(model, cases)):
        ways.append((True, cases, comparison.chances[model][cases] >= data.settings.alert_probability))
    return [
        Warnings(model, by_chance, days, warned, event_scores(warned, comparison.events[days]))
        for by_chance, days, warned in ways
    ]


def reference_of(comparison: Comparison, model: str, against: str) -> str | None:
    return comparison.best_naive(comparison.scored(model)) if against == "best_naive" else comparison.raw_model


def skilled_models(data: ReportData, comparison: Comparison) -> list[str]:
    """All but the naive forecasts: the best first, then those that cannot be ranked at this lead."""
    others = (model for other in data.leads(comparison) for model in distinct_models(other))
    return [model for model in dict.fromkeys([*ranked_models(comparison), *others]) if model not in NAIVE]


def skill_by_lead(data: ReportData) -> ChartExhibit:
    def rows(comparison: Comparison) -> Iterator[Row]:
        for against in AGAINST:
            for model in (model for model in comparison.values if model not in NAIVE):
                if (reference := reference_of(comparison, model, against)) and reference != model:
                    row = {"model": model, "against": against, "reference": reference}
                    skill = estimate_columns("skill", data.skill(comparison, model, reference))
                    yield row | {"n": len(comparison.scored(model, reference))} | skill

    main, table = data.main, data.rows(rows)
    view = view_of(main, all_leads=True)
    if table.empty or (shown := in_view(table, view)).empty:
        raise MissingData("a model beside the naive forecasts")
    models = [model for model in skilled_models(data, main) if model in set(shown["model"])]
    shifts = min(0.09, 0.8 / len(models)) * (np.arange(len(models)) - (len(models) - 1) / 2)
    leads, by_reference = [other.key.lead_day for other in data.leads(main)], shown.groupby("against", sort=False)
    figure, panels = grid(len(by_reference), y="Cut in RMSE, %", height=2.2, shared=False)
    for axes, (against, skills) in zip(panels, by_reference, strict=True):
        for model, shift in zip(models, shifts, strict=True):
            points = skills[skills["model"] == model]
            across = points["lead_day"] + shift
            axes.vlines(across, points["skill_low"], points["skill_high"], color=model_colour(model))
            axes.plot(across, points["skill"], linestyle="", markersize=5, **model_style(data, model))
        axes.set_xticks(leads, map(lead_name, leads))
        axes.set(title=AGAINST[against], xlim=(leads[0] - 0.5, leads[-1] + 0.5))
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.grid(axis="y")
    add_key(figure, model_symbols(data, main, models))
    caption = "Higher is better. Bars are 95% intervals, from resampling runs of days with all their places."
    return ChartExhibit(figure, view, caption, table)


def bad_days(data: ReportData) -> TableExhibit:
    data.required_scale()

    def rows(comparison: Comparison) -> Iterator[Row]:
        for model, cases in scored_models(comparison):
            for way in warnings_of(data, comparison, model, cases):
                events, dates = comparison.events[way.cases], comparison.dates[way.cases]
                pod = percentage(way.warned & events, events, dates, data.settings.seed)
                far = percentage(way.warned & ~events, way.warned, dates, data.settings.seed)
                yield (
                    {"model": way.label if way.by_chance else model, "n": len(way.cases)}
                    | {name: way.scores[name] for name in ("events", "hits", "false_alarms", "csi")}
                    | estimate_columns("pod", pod)
                    | estimate_columns("far", far)
                )

    caption = "A model warns when its value is that of a bad day. Small figures are 95% intervals."
    if any(comparison.chances for comparison in data.comparisons.values()):
        caption += f" Alerts go out from a chance of {data.settings.alert_probability:g}."
    return TableExhibit(data.rows(rows), caption, wide=True)


def days_compared(data: ReportData) -> TableExhibit:
    def rows(comparison: Comparison) -> Iterator[Row]:
        for model in comparison.models:
            has = comparison.has[model]
            yield {
                "model": model,
                "days_forecast": int(has.sum()),
                "coverage": 100 * has.mean(),
                "n": len(comparison.scored(model)),
                "narrows_the_rest": "yes" if model in comparison.well_covered and not has.all() else "no",
            }

    return TableExhibit(
        data.rows(rows),
        f"Scores use the n observed days that the models share. A model with under {GOOD_COVERAGE:.0%} of the "
        "best-covered one's days is scored on its own part of those, and takes none from the rest.",
    )
