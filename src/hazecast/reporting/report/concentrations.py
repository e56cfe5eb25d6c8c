"""How near the forecast values came."""

from calendar import month_name
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Patch

from hazecast.data.pollutants import POLLUTANTS
from hazecast.reporting.colours import INK
from hazecast.reporting.figures import SMALL_TEXT
from hazecast.reporting.names import model_colour, model_label
from hazecast.reporting.report.cells import number
from hazecast.reporting.report.data import ReportData, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row, TableExhibit
from hazecast.reporting.report.panels import add_colour_key, add_key, grid
from hazecast.reporting.report.selection import featured_models, panel_models, region_cases, scored_models
from hazecast.standards.emery import rating
from hazecast.verification.comparison import Comparison, Scorer

LINEAR_ERROR = 10
"""Violins are drawn on an inverse sinh scale, which is linear to about this error."""
FEWEST_FOR_A_VIOLIN = 8


def scores_by_season(data: ReportData, score: Scorer, names: Sequence[str], caption: str = "") -> TableExhibit:
    """By the Northwest paper's seasons. A model that cannot be given these scores has no row."""

    def rows(comparison: Comparison) -> Iterator[Row]:
        for season, group in (comparison.groups["all"] | comparison.groups["forest_season"]).items():
            for model, cases in scored_models(comparison, group):
                if scores := score(comparison, model, cases):
                    yield {"season": season, "model": model, "n": len(cases)} | {name: scores[name] for name in names}

    return TableExhibit(data.rows(rows), caption + season_note(data), {"season": data.settings.report.season})


def season_note(data: ReportData) -> str:
    spans = [
        f"{name} is {month_name[months[0]]} to {month_name[months[-1]]}"
        for name, months in POLLUTANTS[data.pollutant].seasons.items()
        if name != "other"
    ]
    return f"Of the seasons, {' and '.join(spans)}." if spans else ""


def statistics(data: ReportData) -> TableExhibit:
    return scores_by_season(data, Comparison.value_scores, ["rmse", "bias", "r2", "nmb", "nme", "ioa"])


def emery_benchmarks(data: ReportData) -> TableExhibit:
    if not (limits := POLLUTANTS[data.pollutant].benchmarks):
        raise MissingData("published benchmarks, and there are none for this pollutant")

    def rows(comparison: Comparison) -> Iterator[Row]:
        for model, cases in scored_models(comparison):
            if scores := comparison.value_scores(model, cases):
                row: Row = {"model": model, "n": len(cases)}
                for name in limits:
                    row |= {name: scores[name], f"{name}_meets": rating(data.pollutant, name, scores[name])}
                yield row

    nmb, nme, correlation = (f"{goal:g} ({criterion:g})" for goal, criterion in limits.values())
    return TableExhibit(
        data.rows(rows), f"Goals (and criteria): NMB within {nmb}%, NME under {nme}%, r over {correlation}."
    )


def protocols(data: ReportData) -> TableExhibit:
    def rows(forward: Comparison) -> Iterator[Row]:
        paper = data.comparisons.get(forward.key._replace(protocol="paper"))
        if forward.key.protocol != "forward" or not paper:
            return
        for model in (model for model in forward.values if model in paper.values):
            errors = {"forward": forward.errors(model), "paper": paper.errors(model)}
            both = errors["forward"].index.intersection(errors["paper"].index)
            row: Row = {"model": model}
            for name, days in errors.items():
                row |= {f"{name}_n": len(days), f"{name}_rmse": np.sqrt((days**2).mean())}
            row["both_n"] = len(both)
            yield row | {f"both_{name}_rmse": np.sqrt((days[both] ** 2).mean()) for name, days in errors.items()}

    table = data.rows(rows)
    if table.empty:
        raise MissingData("both protocols: run with protocols set to forward and paper")
    return TableExhibit(
        table[["model", *table.columns.drop(["model", "protocol"])]],
        "The paper protocol trains on days after the one forecast. The two score different "
        "days, so the last columns, on the days that both score, are the fair comparison.",
        row_labels=2,
        ignores=("lead_day",),  # The forests' folds are for Day 0 alone.
    )


def ratios(data: ReportData) -> ChartExhibit:
    comparison = data.at_sites
    season, models = data.season_cases(comparison), panel_models(comparison)
    usable = season[comparison.observed[season] > 0]
    if not len(every := comparison.scored(among=usable)):
        raise MissingData("observed values above zero")
    models = [model for model in models if len(comparison.scored(model, among=usable))]
    logarithmic = POLLUTANTS[data.pollutant].skewed
    across = np.log10(comparison.observed.clip(1)) if logarithmic else comparison.observed
    left, right = across[every].min() - 0.05, across[every].max() + 0.05
    reach, bins = np.log2(POLLUTANTS[data.pollutant].largest_ratio), int(np.clip(np.sqrt(len(every)), 36, 72))
    counts = {}
    for model in models:
        cases = comparison.scored(model, among=usable)
        up = np.log2((comparison.values[model][cases] / comparison.observed[cases]).clip(2**-reach, 2**reach))
        counts[model] = np.histogram2d(up, across[cases], bins, [(-reach, reach), (left, right)])[0]
    figure, panels = grid(len(models), f"Observed, {data.unit}", "Forecast over observed", height=2.2)
    most = max(2, *(cells.max() for cells in counts.values()))
    shades = LogNorm(1, most)
    for axes, (model, cells) in zip(panels, counts.items(), strict=True):
        box = (left, right, -reach, reach)
        image = axes.imshow(cells, "plasma", shades, extent=box, origin="lower", aspect="auto", interpolation="none")
        axes.axhline(0, color=INK, linewidth=0.8, linestyle="--")
        axes.set_title(f"{model_label(model)}, n = {cells.sum():,.0f}")
        powers = np.arange(-reach, reach + 1)
        axes.set_yticks(powers, [f"{2**power:g}" if power >= 0 else f"1/{2**-power:g}" for power in powers])
        if logarithmic:
            _label_logarithms(axes, left, right)
    ticks = [value for value in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000) if value <= most]
    add_colour_key(figure, image, "Days in a cell", ticks=ticks[:: 1 + (len(ticks) > 7)], format="%d").minorticks_off()
    caption = "Above the dashed line a forecast was too high. Ratios beyond the axis lie on its edge."
    return ChartExhibit(figure, view_of(comparison), caption, subject=data.season_words)


def _label_logarithms(axes: Axes, left: float, right: float) -> None:
    ticks = [value for value in (1, 3, 10, 30, 100, 300, 1000) if left <= np.log10(value) <= right]
    ticks = ticks if len(ticks) > 1 else np.unique(np.ceil(10 ** np.linspace(left, right, 4)[:-1])).tolist()
    axes.set_xticks(np.log10(ticks), [f"{value:g}" for value in ticks])


def error_violins(data: ReportData) -> ChartExhibit:
    main, edges = data.main, POLLUTANTS[data.pollutant].bin_edges
    models = featured_models(main)
    regions = region_cases(main, *models)
    names = [f"≤{edges[0]}", *(f"{low}\N{EN DASH}{high}" for low, high in pairwise(edges)), f">{edges[-1]}"]
    labels = f"Observed, {data.unit} (share of days)", f"Forecast minus observed, {data.unit}"
    figure, panels = grid(len(regions), *labels)
    width, reach = 0.84 / len(models), 0.0
    for axes, (region, cases) in zip(panels, regions.items(), strict=True):
        bins = np.digitize(data.shown(main.observed[cases]), edges, right=True)
        for order, model in enumerate(models):
            errors = np.arcsinh((main.values[model][cases] - main.observed[cases]) / LINEAR_ERROR)
            reach = max(reach, np.abs(errors).max())
            for band in np.unique(bins):
                _violin(axes, errors[bins == band], band - 0.42 + width * (order + 0.5), width, model_colour(model))
        shares = 100 * np.bincount(bins, minlength=len(names)) / len(cases)
        texts = [
            f"{name}\n({'<1' if 0 < share < 1 else round(share)}%)" for name, share in zip(names, shares, strict=True)
        ]
        axes.set_xticks(range(len(names)), texts, fontsize=SMALL_TEXT)
        axes.set(title=f"{data.short_name(region, 'region')}, n = {len(cases):,}", xlim=(-0.5, len(names) - 0.5))
        axes.axhline(0, color=INK, linewidth=0.6)
    ticks = np.array([-1000, -300, -100, -30, -10, 0, 10, 30, 100, 300, 1000])
    if reach < np.arcsinh(1):
        ticks = np.arange(-10, 11, 5)
    panels[0].set_yticks(np.arcsinh(ticks / LINEAR_ERROR), map(number, ticks))
    panels[0].set_ylim(-1.05 * max(reach, 0.9), 1.05 * max(reach, 0.9))
    add_key(figure, [Patch(color=model_colour(model), label=model_label(model)) for model in models])
    caption = (
        "A panel for each region. Black marks are medians, and a bin with few days shows each. Large errors are "
        "compressed."
    )
    return ChartExhibit(figure, view_of(main), caption)


def _violin(axes: Axes, errors: np.ndarray, at: float, width: float, colour: str) -> None:
    if len(errors) < FEWEST_FOR_A_VIOLIN or not np.ptp(errors):
        axes.plot(np.full(len(errors), at), errors, ".", color=colour, markersize=4)
    else:
        # Evenly spaced quantiles have the shape of the whole, at a small part of the cost.
        sample = np.quantile(errors, np.linspace(0, 1, min(len(errors), 400)))
        parts = axes.violinplot([sample], [at], widths=0.95 * width, points=40, showextrema=False)
        parts["bodies"][0].set(facecolor=colour, alpha=0.8)  # type: ignore[index]
    axes.plot([at - width / 3, at + width / 3], [np.median(errors)] * 2, color="black", linewidth=1.2)
