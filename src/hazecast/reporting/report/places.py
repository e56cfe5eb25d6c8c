"""Where the sites are, and how the models did at each place."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from hazecast.reporting.colours import INK, MUTED, PALETTE, RULE
from hazecast.reporting.figures import NARROW, SMALL_TEXT, WIDE, PointLabels, degrees_label
from hazecast.reporting.names import lead_name, model_colour
from hazecast.reporting.report.data import ReportData, in_view, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row
from hazecast.reporting.report.panels import add_colour_key, add_key, grid, model_style, model_symbols, symbol
from hazecast.reporting.report.selection import featured_models, figure_name, panel_models, references
from hazecast.verification.comparison import Comparison
from hazecast.verification.references import OFFICIAL

MOST_PLACES = 24
"""A figure with a row for each place falls back to regions beyond this."""
MOST_LABELS = 40
OPEN_MARKER: dict[str, Any] = {"markerfacecolor": "white", "clip_on": False}
CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def station_map(data: ReportData) -> ChartExhibit:
    outlines, everywhere = data.outlines, data.network.sites.dropna(subset=["longitude", "latitude"])
    sites = everywhere[everywhere.index.isin(data.days.columns)]
    figure, [axes] = grid(1, height=3)
    outlines.draw(axes)
    outlines.draw_scale(axes)
    for axis, sides in [(axes.xaxis, "EW"), (axes.yaxis, "NS")]:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(partial(degrees_label, sides)))
    axes.tick_params(labelsize=SMALL_TEXT)
    axes.grid()
    symbols, size = [], 6 if len(sites) <= MOST_LABELS else 4
    styles = zip(cycle(PALETTE[:7]), cycle("os^DvP"))
    for (region, members), (colour, marker) in zip(sites.groupby(data.regions), styles, strict=False):
        style: dict[str, Any] = {"markersize": size, "markeredgecolor": "white", "markeredgewidth": 0.4}
        symbols.append(symbol(data.short_name(str(region), "region"), colour, marker))
        axes.plot(members["longitude"], members["latitude"], linestyle="", color=colour, marker=marker, **style)
    others, window = everywhere.drop(sites.index), outlines.window
    others = others[others["longitude"].between(*window.intervalx) & others["latitude"].between(*window.intervaly)]
    if len(others):
        axes.plot(others["longitude"], others["latitude"], "+", color=MUTED, markersize=size, zorder=1)
        symbols.append(symbol("Other stations", MUTED, "+"))
    level = "district" if data.network.has_districts else "site"
    named = sites.groupby(level)[["longitude", "latitude"]].mean()
    if len(named) <= MOST_LABELS:
        PointLabels(axes, [(data.short_name(str(place), level), x, y) for place, x, y in named.itertuples()])
    add_key(figure, symbols[:18])
    caption = f"Sites by region, with each {level}'s name where there is room."
    if data.network.forecast_sites["region"].isna().all():
        caption += " None was given, so regions join places whose scored days rise and fall together."
    if unplaced := len(data.days.columns) - len(sites):
        caption += f" Left out for want of coordinates: {unplaced}."
    return ChartExhibit(figure, {}, caption, subject="sites")


def _scores_by_place(data: ReportData, grouping: str, models: list[str], sample: str, names: list[str]) -> pd.DataFrame:
    """On the days that the model `sample` forecast."""

    def rows(comparison: Comparison) -> Iterator[Row]:
        if comparison.key.level != data.main.key.level or sample not in comparison.has:
            return
        for place, group in comparison.groups[grouping].items():
            for model in models:
                if model in comparison.has and len(cases := comparison.scored(model, sample, among=group)):
                    scores = comparison.value_scores(model, cases) | comparison.category_scores(model, cases)
                    counts = {"group": place, "model": model, "n": len(cases), "events": scores.get("events", np.nan)}
                    yield counts | {name: scores.get(name, np.nan) for name in names}

    return data.rows(rows)


def _bars_and_dots(axes: Axes, heights: np.ndarray, bars: np.ndarray, dots: np.ndarray, colour: str) -> None:
    """A cross stands for a bar that is undefined."""
    axes.hlines(heights, 0, np.nan_to_num(bars), colour, linewidth=4.2)
    axes.plot(dots, heights, "o", color=INK, markersize=3.2, **OPEN_MARKER, markeredgewidth=0.7)
    undefined, left_edge = heights[np.isnan(bars)], axes.get_yaxis_transform()
    axes.plot([0.03] * len(undefined), undefined, "x", color=MUTED, markersize=3, transform=left_edge)


def place_comparison(data: ReportData) -> ChartExhibit:
    main = data.main
    grouping = "site" if len(main.groups["site"]) <= MOST_PLACES else "region"
    level = main.key.level if grouping == "site" else "region"
    # Under the paper protocol the LSTM has one year, and its rivals must be scored on that year too.
    sample = featured_models(main)[0]
    wanted = [*references(main), *featured_models(main), OFFICIAL]
    models = [model for model in main.models if model in wanted and len(main.scored(model, sample))]
    titles = {"accuracy": "Accuracy, %", "pod": "POD, %", "far": "FAR, %"} if main.scale else {}
    titles["rmse"] = f"RMSE, {data.unit}"
    table = _scores_by_place(data, grouping, models, sample, list(titles))
    shown = table[table["protocol"] == main.key.protocol].set_index(["lead_day", "model", "group"]).to_dict("index")
    lead, later = main.key.lead_day, any(day == main.key.lead_day + 1 for day, _, _ in shown)
    places = in_view(table, view_of(main))["group"].unique()[:MOST_PLACES]
    height = 1.25 + max(1, len(places) * (0.075 * len(models) + 0.09))
    figure = Figure((WIDE if len(titles) > 1 else NARROW, height), layout="constrained")
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    step = min(0.8 / len(models), 0.2)
    for axes, (score, title) in zip(panels, titles.items(), strict=True):
        for order, model in enumerate(models):
            heights = np.arange(len(places)) + step * (order - (len(models) - 1) / 2)
            now, next_day = (
                np.array([shown.get((day, model, place), {}).get(score, np.nan) for place in places])
                for day in (lead, lead + 1)
            )
            _bars_and_dots(axes, heights, now, next_day, model_colour(model))
        axes.set_title(title)
        axes.set_xlim(0, None if score == "rmse" else 100)
        axes.locator_params("x", nbins=4)
        axes.tick_params("y", length=0)
        axes.grid(axis="x")
    panels[0].set_yticks(range(len(places)), [data.short_name(place, level) for place in places])
    panels[0].set_ylim(len(places) - 0.5, -0.5)
    symbols = [symbol(figure_name(main, model, sample), model_colour(model), line="-", linewidth=4) for model in models]
    symbols += [symbol(lead_name(lead + 1), INK, "o", markersize=4, markerfacecolor="white")] * later
    add_key(figure, [*symbols, symbol("Undefined", MUTED, "x", markersize=4)])
    caption = f"Bars are {lead_name(lead)}, by {level}. The CSV has n and the bad days of each."
    if OFFICIAL not in models:
        caption += " Official forecasts would need an official file among the inputs."
    return ChartExhibit(figure, view_of(main) | {"level": level}, caption, table)


def _site_scores(data: ReportData) -> pd.DataFrame:
    comparison = data.at_sites
    season = np.zeros(len(comparison.observed), bool)
    season[data.season_cases(comparison)] = True
    rows = [
        {"model": model, "site": site, "n": len(cases)} | comparison.value_scores(model, cases)
        for model in panel_models(comparison)
        for site, group in comparison.groups["site"].items()
        if len(cases := comparison.scored(model, among=group[season[group]]))
    ]
    return pd.DataFrame(rows)


def _score_maps(data: ReportData, score: str, name: str, palette: str, caption: str) -> ChartExhibit:
    outlines = data.outlines
    rows = _site_scores(data).join(data.network.sites[["longitude", "latitude"]], on="site")
    rows = rows.dropna(subset=["longitude", "latitude", score])
    if rows.empty:
        raise MissingData("a site with coordinates whose score is defined")
    if score == "nmb":
        reach = max(5, rows[score].abs().quantile(0.95))
        shades = Normalize(-reach, reach)
    else:
        shades = Normalize(*np.clip(rows[score].quantile([0.03, 0.97]) + np.array([-0.02, 0.02]), -1, 1))
    by_model = rows.groupby("model", sort=False)
    figure, panels = grid(len(by_model), height=2.05, shared=False)
    size = 60 if rows["site"].nunique() <= MOST_LABELS else 20
    for axes, (model, sites) in zip(panels, by_model, strict=True):
        outlines.draw(axes)
        dots = axes.scatter(sites["longitude"], sites["latitude"], size, sites[score], cmap=palette, norm=shades)
        dots.set(edgecolor=INK, linewidth=0.4)
        axes.set_title(figure_name(data.at_sites, str(model)))
    outlines.draw_scale(panels[0])
    add_colour_key(figure, dots, name, extend="both")
    return ChartExhibit(figure, view_of(data.at_sites), caption, subject=data.season_words)


def nmb_maps(data: ReportData) -> ChartExhibit:
    return _score_maps(data, "nmb", "NMB, %", "RdBu_r", "At red sites a model runs high, and at blue ones low.")


def ioa_maps(data: ReportData) -> ChartExhibit:
    return _score_maps(data, "ioa", "IOA", "viridis", "Lighter is better.")


def _taylor_frame(axes: Axes, radius: float) -> None:
    """Arcs of equal standard deviation, dotted ones of equal centred RMS difference, and rays of equal correlation."""
    turn, rings = np.linspace(0, np.pi, 121), np.arange(0.5, radius + 0.1, 0.5)
    for ring in rings:
        x, y = ring * np.cos(turn), ring * np.sin(turn)
        axes.plot(x[:61], y[:61], color=MUTED if ring in (1, radius) else RULE, linewidth=0.6)
        inside = (1 + x >= 0) & (np.hypot(1 + x, y) <= radius)
        axes.plot(1 + x[inside], y[inside], color=MUTED, linewidth=0.6, linestyle=":")
    for correlation in CORRELATIONS:
        x, y = radius * correlation, radius * np.sqrt(1 - correlation**2)
        axes.plot([0, x], [0, y], color=RULE, linewidth=0.6)
        axes.text(1.06 * x, 1.04 * y, f"{correlation:g}", ha="center", va="center", color=MUTED, fontsize=SMALL_TEXT)
    axes.text(0.86 * radius, 0.92 * radius, "Correlation", ha="center")
    axes.set(xlim=(0, 1.12 * radius), ylim=(0, 1.09 * radius), xticks=[0, *rings], yticks=rings[:-1], aspect="equal")
    axes.spines[["left", "bottom"]].set_bounds(0, radius)


def taylor_diagram(data: ReportData) -> ChartExhibit:
    table = _site_scores(data)
    rows = table.dropna(subset=["r", "normalised_sd"])
    if rows.empty:
        raise MissingData("forecasts and observations that vary")
    radius = float(np.clip(np.ceil(2 * rows["normalised_sd"].quantile(0.98) + 0.1) / 2, 1.5, 3))
    figure, [axes] = grid(1, "Standard deviation over the observed one", height=3.3)
    _taylor_frame(axes, radius)
    size, opacity = (3, 0.6) if rows["site"].nunique() > MOST_LABELS else (5.5, 0.85)
    dots: dict[str, Any] = {"linestyle": "", "markersize": size, "alpha": opacity, "markeredgewidth": 0}
    for model, sites in rows.groupby("model", sort=False):
        spread, correlation = sites["normalised_sd"].clip(upper=radius), sites["r"].clip(0, 1)
        across, up = spread * correlation, spread * np.sqrt(1 - correlation**2)
        axes.plot(across, up, clip_on=False, **dots, **model_style(data, str(model)))
    axes.plot(1, 0, "o", color=INK, zorder=3, **OPEN_MARKER)
    models = model_symbols(data, data.at_sites, rows["model"].unique())
    add_key(figure, [*models, symbol("Observed", INK, "o", markerfacecolor="white")])
    caption = (
        "A point for each site. Nearer the open circle is better: dotted rings mark each 0.5 of centred RMS difference."
    )
    if outside := int(((rows["normalised_sd"] > radius) | (rows["r"] < 0)).sum()):
        caption += f" Points beyond the diagram lie on its edge: {outside}."
    key = data.at_sites.key._asdict() | {"season": data.settings.report.season}
    return ChartExhibit(figure, view_of(data.at_sites), caption, table.assign(**key)[[*key, *table]], data.season_words)
