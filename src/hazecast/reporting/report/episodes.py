"""The worst episodes, day by day."""

import numpy as np
import pandas as pd

from hazecast.reporting.names import lead_name, model_colour, model_label
from hazecast.reporting.report.data import ReportData, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, TableExhibit
from hazecast.reporting.report.panels import add_key, grid, model_style, model_symbols, symbol
from hazecast.reporting.report.selection import distinct_models, leading_model, references
from hazecast.verification.comparison import Comparison

EPISODES = 4
DAYS_AROUND = pd.Timedelta(days=7)
BAND_OPACITY = 0.16


def worst_days(comparison: Comparison) -> list[tuple[str, pd.Timestamp]]:
    """The places and dates of the highest observations, more than a week apart, since one episode reaches many."""
    left, found = comparison.scored(), list[tuple[str, pd.Timestamp]]()
    while len(left) and len(found) < EPISODES:
        peak = left[comparison.observed[left].argmax()]
        found.append((comparison.sites[peak], comparison.dates[peak]))
        left = left[abs(comparison.dates[left] - comparison.dates[peak]) > DAYS_AROUND]
    return found


def episode_series(data: ReportData) -> ChartExhibit:
    main = data.main
    leader, ranged = leading_model(main), list(main.quantiles)[:1]
    models = list(dict.fromkeys([*references(main), *ranged, leader]))
    peaks = worst_days(main)
    figure, panels = grid(len(peaks), y=data.unit, height=1.9, shared=False)
    for axes, (place, date) in zip(panels, peaks, strict=True):
        at_place = main.groups["site"][place]
        days = pd.date_range(date - DAYS_AROUND, date + DAYS_AROUND)
        found, across = main.dates[at_place].get_indexer(days), np.arange(len(days))
        cases, gaps = at_place[found], np.where(found < 0, np.nan, 0)
        for model in models:
            weight, values = 1.7 if model == leader else 0.9, main.values[model][cases] + gaps
            axes.plot(across, values, linewidth=weight, markersize=1.7 + weight, **model_style(data, model))
        for model in ranged:
            low, high = (end[cases] + gaps for end in main.central_interval(model))
            axes.fill_between(across, low, high, color=model_colour(model), alpha=BAND_OPACITY, linewidth=0)
        axes.plot(across, main.observed[cases] + gaps, "o-", color="black", markersize=4)
        axes.set_xticks(across[1::3], [f"{day.day} {day:%b}" for day in days[1::3]])
        axes.set(title=f"{data.short_name(place, main.key.level)}, {date:%Y-%m-%d}", xlim=(-0.9, len(days) - 0.7))
        top = axes.set_ylim(0)[1]
        if main.scale:
            edges = np.minimum([0, *main.scale.floors, np.inf], top)
            colours = data.category_colours[: len(edges) - 1]
            axes.vlines([-0.72] * len(colours), edges[:-1], edges[1:], colours, linewidth=6)
    bands = [
        symbol(f"{model_label(model)}, 80%", model_colour(model), line="-", linewidth=8, alpha=BAND_OPACITY)
        for model in ranged
    ]
    add_key(figure, [symbol("Observed", "black", "o", "-"), *model_symbols(data, main, models, "-"), *bands])
    caption = (
        f"The highest scored days, more than a week apart, with each day's {lead_name(main.key.lead_day)} forecast."
    )
    return ChartExhibit(
        figure, view_of(main), caption + " The strip on the left shows the categories." * bool(main.scale)
    )


def episode_peaks(data: ReportData) -> TableExhibit:
    rows = []
    for first in data.one_lead_each():
        models = {comparison: distinct_models(comparison) for comparison in data.leads(first)}
        for place, date in worst_days(first):
            for comparison, names in models.items():
                for case in np.flatnonzero((comparison.sites == place) & (comparison.dates == date)):
                    row = {"site": place, "date": date} | comparison.key._asdict()
                    row["observed"] = comparison.observed[case]
                    if comparison.chances:
                        row["p_exceed"] = next(iter(comparison.chances.values()))[case]
                    # The models of most interest come last in the forecast table, and here the nearest to hand.
                    rows.append(row | {model: comparison.values[model][case] for model in reversed(names)})
    caption = "What each model said of each peak. Picking days by their observations favours a model that runs high."
    return TableExhibit(pd.DataFrame(rows), caption, row_labels=3, ignores=("lead_day",))
