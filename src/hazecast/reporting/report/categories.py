"""How often the forecast category was right, and how well bad days were told from others."""

from collections.abc import Iterator
from itertools import compress, product

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import roc_curve

from hazecast.data.pollutants import POLLUTANTS
from hazecast.models.forests.switch import PUBLISHED_THRESHOLD
from hazecast.reporting.colours import INK, PALETTE, RULE
from hazecast.reporting.figures import SMALL_TEXT
from hazecast.reporting.names import model_colour, model_label
from hazecast.reporting.report.cells import number
from hazecast.reporting.report.concentrations import scores_by_season
from hazecast.reporting.report.data import ReportData, in_view, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row, TableExhibit
from hazecast.reporting.report.panels import add_key, grid, model_style, symbol
from hazecast.reporting.report.selection import (
    featured_models,
    figure_name,
    leading_model,
    panel_models,
    references,
    region_cases,
    scored_models,
)
from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.standards.contingency import contingency_table
from hazecast.standards.standard import DEFAULT_STANDARD, standard_named
from hazecast.verification.comparison import Comparison
from hazecast.verification.scoreboard import group_scores
from hazecast.verification.scores import moving_threshold_curve

THRESHOLD_MARKERS = "oX^P"
RATES = ["accuracy", "pod", "far"]


def category_skill(data: ReportData) -> TableExhibit:
    names = data.required_scale().names
    kept = ["events", "accuracy", "hss", "kss", *(f"csi_{number}" for number in range(1, len(names) + 1))]
    key = ", ".join(f"{number} {name}" for number, name in enumerate(names, 1))
    return scores_by_season(data, Comparison.category_scores, kept, f"Each category has its own CSI: {key}. ")


def contingency(data: ReportData) -> TableExhibit:
    names = data.required_scale().names

    def rows(comparison: Comparison) -> Iterator[Row]:
        for model, cases in scored_models(comparison):
            counts = contingency_table(
                comparison.categories[model][cases], comparison.observed_categories[cases], len(names)
            )
            for name, row in zip(names, counts.tolist(), strict=True):
                yield {"model": model, "forecast_category": name} | dict(zip(names, row, strict=True))

    caption = "Days, with a row for each forecast category and a column for each observed one."
    return TableExhibit(data.rows(rows), caption, {"model": leading_model(data.main)}, wide=True)


def region_and_season_cases(comparison: Comparison) -> Iterator[tuple[str, str, np.ndarray]]:
    groups = comparison.groups
    regions = [("all", groups["all"]["all"]), *(groups["region"].items() if len(groups["region"]) > 1 else [])]
    for (region, here), (season, then) in product(regions, (groups["all"] | groups["season"]).items()):
        yield region, season, here[np.isin(here, then, assume_unique=True)]


def regions_and_seasons(data: ReportData) -> TableExhibit:
    data.required_scale()

    def rows(comparison: Comparison) -> Iterator[Row]:
        for region, season, group in region_and_season_cases(comparison):
            for model, cases, scores, rivals in group_scores(comparison, group):
                row = {"model": model, "region": region, "season": season, "n": len(cases)}
                row |= {name: scores[name] for name in ["events", *RATES]}
                row |= {f"best_naive_{name}": rivals.beside(name).best_naive for name in RATES}
                yield row | {f"ctm_{name}": rivals.beside(name).ctm for name in RATES if comparison.raw_model}

    caption = "The references are on the same days. For POD and FAR the best naive forecast is that with the best CSI."
    return TableExhibit(data.rows(rows), caption, {"model": featured_models(data.main)[0]}, row_labels=2)


def _roc_frame(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=RULE, linewidth=0.8)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def _marked_thresholds(data: ReportData) -> np.ndarray:
    """The paper's are the first four bin edges. They move up if they would stop short of a bad day."""
    pollutant, count = POLLUTANTS[data.pollutant], len(THRESHOLD_MARKERS)
    edges = np.array(pollutant.bin_edges)
    scale = data.settings.scale(data.pollutant) or standard_named(DEFAULT_STANDARD).scales[data.pollutant]
    return edges[:count] if edges[count - 1] >= scale.floors[EVENT_CATEGORY - 2] else edges[-count:]


def roc_moving_threshold(data: ReportData) -> ChartExhibit:
    main, marks = data.main, _marked_thresholds(data)
    markers = dict(zip(marks, THRESHOLD_MARKERS, strict=True))
    models = list(dict.fromkeys([*references(main), *featured_models(main)]))
    regions = {name: cases for name, cases in region_cases(main, *models).items() if np.ptp(main.observed[cases])}
    if not regions:
        raise MissingData("observed values that vary")
    figure, panels = grid(len(regions), "False positive rate", "True positive rate", height=2.4)
    for axes, (region, cases) in zip(panels, regions.items(), strict=True):
        _roc_frame(axes)
        observed, curves = main.observed[cases], []
        marked = (marks > observed.min()) & (marks <= observed.max())
        thresholds = np.unique([*np.quantile(observed, np.linspace(0.01, 0.99, 60)), *marks[marked], observed.max()])
        thresholds = thresholds[thresholds > observed.min()]
        for model in models:
            colour, area = model_colour(model), main.curve_scores(model, cases)["auc_moving_threshold"]
            false, true = moving_threshold_curve(main.values[model][cases], observed, thresholds)
            name = f"{model_label(model)} {area:.2f}"
            curves += axes.plot([1, *false, 0], [1, *true, 0], color=colour, linewidth=1.1, label=name)
            for mark, marker in compress(markers.items(), marked):
                at = np.searchsorted(thresholds, mark)
                axes.plot(false[at], true[at], marker=marker, color=colour, markerfacecolor="white", markersize=5)
        axes.legend(handles=curves, loc="lower right", fontsize=SMALL_TEXT, title="AUC", title_fontsize=SMALL_TEXT)
        axes.set_title(f"{data.short_name(region, 'region')}, n = {len(cases):,}")
    symbols = [symbol(f"{mark} {data.unit}", INK, marker, markerfacecolor="white") for mark, marker in markers.items()]
    add_key(figure, symbols)
    caption = (
        "The paper's curve: one threshold moves for forecast and observation together, so the event changes along it."
    )
    return ChartExhibit(figure, view_of(main), caption)


def roc_fixed_event(data: ReportData) -> ChartExhibit:
    main, floor = data.main, data.bad_day_floor
    figure, [axes] = grid(1, "False positive rate", "True positive rate", height=2.7)
    _roc_frame(axes)
    symbols = []
    for model in panel_models(main):
        cases = main.scored(model)
        forecast, events = main.values[model][cases], main.events[cases]
        if events.all() or not events.any():
            continue
        axes.plot(*roc_curve(events, forecast)[:2], color=model_colour(model), linewidth=1.1)
        warned = main.categories[model][cases] >= EVENT_CATEGORY
        axes.plot(warned[~events].mean(), warned[events].mean(), markersize=6, zorder=3, **model_style(data, model))
        name = f"{figure_name(main, model)} {number(main.curve_scores(model, cases)['auc'], 2)}"
        symbols.append(symbol(name, model_colour(model), model_style(data, model)["marker"], "-"))
    if not symbols:
        raise MissingData("both bad days and days that were not")
    axes.legend(handles=symbols, loc="lower right", fontsize=SMALL_TEXT, title="AUC", title_fontsize=SMALL_TEXT)
    axes.set_title(f"{main.events[main.scored()].sum():,} bad days, n = {len(main.scored()):,}")
    caption = (
        "The usual curve: the event is always a bad day, and only the forecast that triggers a warning moves. "
        f"Markers show a warning from {floor:g} {data.unit}."
    )
    return ChartExhibit(figure, view_of(main), caption)


def switch_sweep(data: ReportData) -> ChartExhibit:
    comparison, needs = data.at_sites, "ML1 and ML2 forecasts of days in more than one category"
    table = data.table("switch_sweep", needs)
    rows = in_view(table, {"protocol": comparison.key.protocol, "lead_day": comparison.key.lead_day})
    if rows["hss"].isna().all():
        raise MissingData(needs)
    figure, [axes] = grid(1, "ML2 is used below this forecast of its own, ppb", "Score", height=2.7)
    for name, colour, line in [("hss", PALETTE[0], "-"), ("kss", PALETTE[5], "--")]:
        axes.plot(rows["switch_ppb"], rows[name], color=colour, linestyle=line, label=name.upper())
    axes.axvline(PUBLISHED_THRESHOLD, color=INK, linewidth=0.8, linestyle=":", label="The paper's switch")
    axes.set(title=f"n = {rows['n'].iloc[0]:,}", xlim=(0, 100))
    axes.grid(axis="y")
    add_key(figure, axes.get_legend_handles_labels()[0])
    caption = (
        "From ML1 alone, on the left, to ML2 alone, in US categories. It describes the scored days: a switch picked"
        " from it would flatter."
    )
    return ChartExhibit(figure, view_of(comparison), caption)
