"""Whether chances and ranges mean what they say, and what each alert threshold would have done."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from hazecast.reporting.colours import INK, PALETTE, RULE
from hazecast.reporting.figures import PointLabels
from hazecast.reporting.names import lead_name, model_colour, model_label
from hazecast.reporting.report.cells import estimate_columns
from hazecast.reporting.report.data import ReportData, in_view, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row, TableExhibit
from hazecast.reporting.report.panels import MARKERS, add_key, grid, model_style, model_symbols, symbol
from hazecast.reporting.report.selection import distinct_models, scored_models, uncertain_models
from hazecast.verification.bootstrap import estimate_ratio
from hazecast.verification.comparison import Comparison
from hazecast.verification.probability_scores import alert_sweep, best_naive_chances, reliability
from hazecast.verification.references import OFFICIAL
from hazecast.verification.scoreboard import References

NEEDS = "forecasts with chances: run the blend pipeline"
FEWEST_FIRM = 10
ALERT_PROBABILITIES = [step / 20 for step in range(1, 20)]
SITUATIONS = {
    "all": "All days",
    "after_bad_day": "After a bad day",
    "after_other_day": "After any other day",
    "onset": "Onsets",
}


def _situations(comparison: Comparison) -> dict[str, np.ndarray]:
    return comparison.groups["all"] | comparison.groups["situation"]


def _chance_models(comparison: Comparison, among: np.ndarray | None = None) -> list[tuple[str, np.ndarray]]:
    return [(model, cases) for model, cases in uncertain_models(comparison, among) if model in comparison.chances]


def _featured(data: ReportData) -> tuple[str, np.ndarray]:
    """The model whose chances the figures show, and its cases."""
    data.required_scale()
    if not (models := _chance_models(data.main)):
        raise MissingData(NEEDS + (", and report on the forward protocol" if data.main.key.protocol == "paper" else ""))
    model, cases = max(models, key=lambda found: len(found[1]))
    if not data.main.events[cases].any():
        raise MissingData("a scored day that was bad")
    return model, cases


def _first_model(table: pd.DataFrame) -> dict[str, str]:
    if table.empty:
        raise MissingData(NEEDS)
    return {"model": table["model"].iloc[0]}


def probability_scores(data: ReportData) -> TableExhibit:
    def rows(comparison: Comparison) -> Iterator[Row]:
        for model, cases in uncertain_models(comparison):
            scores = comparison.probability_scores(model, cases)
            naive_mae = References(comparison, cases, cases).beside("mae").best_naive
            row = {"model": model, "n": len(cases), "crps": scores["crps"], "best_naive_crps": naive_mae}
            row |= {name: scores[name] for name in ("pinball", "interval_coverage_80", "interval_coverage_90")}
            if "brier" in scores:
                events = comparison.events[cases]
                naive = best_naive_chances(events, comparison.sites.codes[cases], comparison.naive_alerts(cases))
                errors, naive_errors = ((said - events) ** 2 for said in (comparison.chances[model][cases], naive))
                skill = estimate_ratio(
                    errors, naive_errors, comparison.dates[cases], data.settings.seed, lambda ratio: 1 - ratio
                )
                row |= {"events": int(events.sum()), "brier": scores["brier"]} | estimate_columns("brier_skill", skill)
            yield row

    table = data.rows(rows)
    caption = "An honest 80% range holds 80% of the observations."
    return TableExhibit(table, caption, _first_model(table), ignores=("lead_day",))


def bad_day_situations(data: ReportData) -> TableExhibit:
    data.required_scale()

    def rows(comparison: Comparison) -> Iterator[Row]:
        for situation, group in _situations(comparison).items():
            for model, cases in _chance_models(comparison, group):
                scores, references = comparison.probability_scores(model, cases), References(comparison, cases, group)
                alerts = _alerts(comparison, model, cases, [data.settings.alert_probability]).iloc[0]
                row = {"model": model, "situation": SITUATIONS[situation], "n": len(cases)}
                row |= {
                    name: scores[name] for name in ("interval_coverage_80", "mean_chance", "event_frequency", "crps")
                }
                row |= {"best_naive_crps": references.beside("mae").best_naive}
                row |= {name: int(alerts[name]) for name in ("events", "hits", "false_alarms")}
                yield row | {
                    f"best_naive_{name}": references.beside(name).best_naive for name in ("hits", "false_alarms")
                }

    table = data.rows(rows)
    return TableExhibit(
        table,
        "Days are sorted by the last complete day before the issue, and an onset is a bad day after one that was not. "
        "Reliable chances average the share of days that were bad. Onsets are picked by their outcome, so even an "
        "honest range misses more of them than it claims. The model's warnings are its alerts.",
        _first_model(table),
    )


def reliability_diagram(data: ReportData) -> ChartExhibit:
    model, _ = _featured(data)

    def rows(comparison: Comparison) -> Iterator[Row]:
        for situation, group in _situations(comparison).items():
            # Every onset was a bad day, whatever its chance.
            for name, cases in _chance_models(comparison, group) if situation != "onset" else ():
                for band in reliability(comparison.chances[name][cases], comparison.events[cases]).to_dict("records"):
                    yield {"model": name, "situation": SITUATIONS[situation]} | band

    table, view = data.rows(rows), view_of(data.main, all_leads=True)
    shown = in_view(table, view | {"model": model})
    by_situation = shown.groupby("situation", sort=False)
    styles = dict(zip(sorted(set(shown["lead_day"])), zip(cycle(PALETTE), cycle(MARKERS)), strict=False))
    figure, panels = grid(len(by_situation), "Forecast chance of a bad day", "How often one came", height=2.3)
    for axes, (situation, bands) in zip(panels, by_situation, strict=True):
        axes.plot([0, 1], [0, 1], color=RULE, linewidth=1)
        for lead, points in bands.groupby("lead_day"):
            (colour, marker), firm = styles[lead], points["n"] >= FEWEST_FIRM
            axes.plot(points["chance"][firm], points["frequency"][firm], color=colour, linewidth=1)
            sizes, faces = 14 + 14 * np.log10(points["n"]) ** 1.5, np.where(firm, colour, "white")
            axes.scatter(
                points["chance"], points["frequency"], sizes, faces, marker=marker, edgecolors=colour, zorder=3
            )
        axes.set(title=situation, xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    add_key(figure, [symbol(lead_name(lead), colour, marker, "-") for lead, (colour, marker) in styles.items()])
    caption = (
        f"Honest chances lie on the diagonal. Larger points rest on more days, and open ones on under {FEWEST_FIRM}. "
        "After any other day, the chance is that of an onset."
    )
    return ChartExhibit(figure, view, caption, table, model_label(model))


def _alerts(comparison: Comparison, model: str, cases: np.ndarray, probabilities: list[float]) -> pd.DataFrame:
    return alert_sweep(comparison.chances[model][cases], comparison.events[cases], probabilities).assign(n=len(cases))


def _probabilities(data: ReportData) -> list[float]:
    return sorted({*ALERT_PROBABILITIES, data.settings.alert_probability})


def alert_table(data: ReportData) -> TableExhibit:
    def rows(comparison: Comparison) -> Iterator[Row]:
        for model, cases in _chance_models(comparison):
            yield from _alerts(comparison, model, cases, _probabilities(data)).assign(model=model).to_dict("records")

    model, _ = _featured(data)
    table = data.rows(rows)
    return TableExhibit(
        table,
        "What each choice of alert_probability would have done. The one that is set is marked.",
        {"model": model},
        marked=table["alert_probability"] == data.settings.alert_probability,
    )


def alert_choices(data: ReportData) -> ChartExhibit:
    main, least, (model, cases) = data.main, data.settings.alert_probability, _featured(data)
    sweep = _alerts(main, model, cases, _probabilities(data)).dropna(subset="far").set_index("alert_probability")
    figure, [axes] = grid(1, "Alerts that were false (FAR), %", "Bad days caught (POD), %", height=2.7)
    axes.plot(sweep["far"], sweep["pod"], ".-", color=model_colour(model), markersize=5)
    others, rivals = [], {*distinct_models(main), OFFICIAL} - {model}
    for other, other_cases in scored_models(main):
        if other in rivals and not np.isnan((scores := main.category_scores(other, other_cases))["far"]):
            axes.plot(scores["far"], scores["pod"], markersize=6, **model_style(data, other))
            others.append(other)
    ring: dict[str, Any] = {"markersize": 12, "markerfacecolor": "none", "markeredgewidth": 1.5}
    chosen = sweep[sweep.index == least]
    axes.plot(chosen["far"], chosen["pod"], "o", color=INK, **ring)
    named = sweep.reindex([0.1, 0.5, 0.7, 0.9, 0.3]).drop(least, errors="ignore").dropna()
    PointLabels(axes, [(f"{chance:g}", far, pod) for chance, far, pod in named[["far", "pod"]].itertuples()])
    axes.set(xlim=(-4, 104), ylim=(-4, 106), title=f"{main.events[cases].sum():,} bad days, n = {len(cases):,}")
    axes.grid()
    line = symbol(f"{model_label(model)}'s alerts", model_colour(model), ".", "-")
    choice = symbol(f"Set: {least:g}" + ", no alerts" * chosen.empty, INK, "o", **ring | {"markersize": 9})
    add_key(figure, [line, choice, *model_symbols(data, main, others)])
    caption = (
        "Each dot is a choice of alert_probability. A lower one catches more bad days and raises more false alarms."
        " The top left is best."
    )
    return ChartExhibit(figure, view_of(main), caption)
