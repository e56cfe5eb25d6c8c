"""The models against the forecasts that people issued: both right, one only, or neither."""

from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Patch

from hazecast.reporting.colours import PALETTE, RULE
from hazecast.reporting.figures import SMALL_TEXT
from hazecast.reporting.names import lead_name, model_colour, model_label
from hazecast.reporting.report.categories import region_and_season_cases
from hazecast.reporting.report.data import ReportData, view_of
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, Row, TableExhibit
from hazecast.reporting.report.panels import add_key, grid
from hazecast.reporting.report.selection import featured_models, region_cases
from hazecast.verification.comparison import Comparison
from hazecast.verification.references import OFFICIAL
from hazecast.verification.scores import who_was_right

OUTCOMES = ["both", "model_only", "official_only", "neither"]
SHORT_NAMES = {"unhealthy for sensitive groups": "sensitive groups"}


def _with_official(data: ReportData) -> Comparison:
    """The nearest to the other figures' comparison that has official forecasts. Of equals, a published one."""
    found = [
        comparison for comparison in data.scored if OFFICIAL in comparison.has and len(comparison.scored(OFFICIAL))
    ]
    if not found:
        raise MissingData("forecasts that people issued for the scored days, in an official file among the inputs")
    found.sort(key=lambda comparison: not comparison.key.protocol.startswith("published"))
    return min(found, key=lambda other: [part != main for part, main in zip(other.key, data.main.key, strict=True)])


def _by_category(comparison: Comparison, model: str, cases: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each observed category's number, its n, and the percentages of `OUTCOMES`."""
    first, second = (comparison.categories[name][cases] for name in (model, OFFICIAL))
    observed = comparison.observed_categories[cases]
    for category in np.unique(observed):
        days = observed == category
        yield int(category), int(days.sum()), who_was_right(first[days], second[days], observed[days])


def official_table(data: ReportData) -> TableExhibit:
    names, shown = data.required_scale().names, _with_official(data)

    def rows(comparison: Comparison) -> Iterator[Row]:
        for region, season, group in region_and_season_cases(comparison) if OFFICIAL in comparison.has else []:
            for model in featured_models(comparison):
                cases = comparison.scored(model, OFFICIAL, among=group)
                for category, count, shares in _by_category(comparison, model, cases):
                    row = {"model": model, "region": region, "season": season, "observed_category": names[category - 1]}
                    yield row | {"n": count} | dict(zip(OUTCOMES, shares, strict=True))

    choices = {"model": featured_models(shown)[0], "region": "all"}
    return TableExhibit(
        data.rows(rows), "Who forecast the right category, on the days that both forecast.", choices, row_labels=2
    )


def official_figure(data: ReportData) -> ChartExhibit:
    names, shown = data.required_scale().names, _with_official(data)
    model = featured_models(shown)[0]
    leads = [lead for lead in data.leads(shown) if {model, OFFICIAL} <= set(lead.has)]
    regions = region_cases(shown, model, OFFICIAL)
    seen = sorted({int(value) for lead in leads for value in lead.observed_categories[lead.scored(model, OFFICIAL)]})
    colours = [PALETTE[4], PALETTE[3], model_colour(OFFICIAL), RULE]
    figure, panels = grid(len(regions), "Share of days, %", height=0.7 + 0.19 * len(seen) * len(leads))
    step = 0.84 / len(leads)
    for axes, region in zip(panels, regions, strict=True):
        bars = [
            (seen.index(category) - 0.42 + step * (order + 0.5), count, shares)
            for order, lead in enumerate(leads)
            if region in lead.groups["region"]
            for category, count, shares in _by_category(
                lead, model, lead.scored(model, OFFICIAL, among=lead.groups["region"][region])
            )
        ]
        heights, counts, shares = map(np.array, zip(*bars, strict=True))
        for colour, share, end in zip(colours, shares.T, shares.cumsum(axis=1).T, strict=True):
            axes.barh(heights, share, 0.88 * step, end - share, color=colour)
        for height, count in zip(heights, counts, strict=True):
            axes.text(102, height, f"{count:,}", va="center", fontsize=SMALL_TEXT)
        axes.set(title=data.short_name(region, "region"), xlim=(0, 122), xticks=[0, 50, 100])
        axes.spines["bottom"].set_bounds(0, 100)
    panels[0].set_yticks(range(len(seen)), [SHORT_NAMES.get(names[rank - 1], names[rank - 1]) for rank in seen])
    panels[0].set_ylim(len(seen) - 0.5, -0.5)
    words = ["Both right", f"{model_label(model)} only", "Official only", "Neither"]
    add_key(figure, [Patch(color=colour, label=word) for colour, word in zip(colours, words, strict=True)])
    order = ", ".join(lead_name(lead.key.lead_day) for lead in leads)
    caption = (
        "By observed category, with a panel for each region and n beside each bar. From the top, a category's bars "
        f"are: {order}."
    )
    return ChartExhibit(figure, view_of(shown, all_leads=True), caption, subject=order)
