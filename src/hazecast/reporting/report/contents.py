"""What the report holds, in order. An exhibit's files are named after the function that makes it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hazecast.reporting.report import (
    categories,
    concentrations,
    episodes,
    explanations,
    hours,
    observations,
    official,
    place_scores,
    places,
    probabilities,
    skill,
)
from hazecast.reporting.report.data import ReportData
from hazecast.reporting.report.exhibits import ChartExhibit, TableExhibit

HO, FAN = "Ho et al. 2023, ", "Fan et al. 2023, "


class ContentsEntry(NamedTuple):
    make: Callable[[ReportData], TableExhibit | ChartExhibit]
    title: str
    source: str = ""
    applies: Callable[[ReportData], bool] = lambda _: True
    """One that does not is left out, where one that only lacks data says what it needs."""

    def name(self, pollutant: str) -> str:
        return f"{pollutant}_{self.make.__name__}"


def _has_a_switch(data: ReportData) -> bool:
    return not data.tables["switch_sweep"].empty


SECTIONS = {
    "Summary": [
        ContentsEntry(skill.bad_days, "Bad days caught and missed"),
        ContentsEntry(skill.skill_by_lead, "Skill by lead"),
        ContentsEntry(skill.days_compared, "Days compared"),
    ],
    "Errors": [
        ContentsEntry(concentrations.statistics, "Statistics", FAN + "Tables 2 and 5"),
        ContentsEntry(concentrations.emery_benchmarks, "Against the benchmarks", "Emery et al. 2017"),
        ContentsEntry(concentrations.ratios, "Ratio to the observed value", FAN + "Figs. 1 and 6"),
        ContentsEntry(concentrations.error_violins, "Error by observed value", HO + "Fig. 4"),
        ContentsEntry(hours.hourly_errors, "Hourly forecasts"),
        ContentsEntry(hours.errors_by_hour, "Hourly error through the days ahead"),
        ContentsEntry(concentrations.protocols, "The paper protocol beside the forward one"),
    ],
    "Categories": [
        ContentsEntry(categories.category_skill, "Agreement in categories", FAN + "Tables 3 and 6"),
        ContentsEntry(categories.contingency, "Contingency table", FAN + "supplement"),
        ContentsEntry(categories.regions_and_seasons, "Accuracy, POD and FAR by region and season", HO + "Table 2"),
        ContentsEntry(categories.roc_moving_threshold, "ROC with a moving threshold", HO + "Fig. 5"),
        ContentsEntry(categories.roc_fixed_event, "ROC for bad days"),
        ContentsEntry(categories.switch_sweep, "The switch from ML2 to ML1", FAN + "Fig. 2", applies=_has_a_switch),
    ],
    "Places": [
        ContentsEntry(place_scores.site_scores, "Each site"),
        ContentsEntry(place_scores.district_scores, "Each district", applies=lambda data: data.network.has_districts),
        ContentsEntry(places.station_map, "Stations and districts", HO + "Fig. 1"),
        ContentsEntry(places.taylor_diagram, "Taylor diagram", FAN + "Figs. 5 and 9"),
        ContentsEntry(places.place_comparison, "Place by place", HO + "Fig. 6"),
        ContentsEntry(places.nmb_maps, "Bias at each site", FAN + "Figs. 3 and 7"),
        ContentsEntry(places.ioa_maps, "Agreement at each site", FAN + "Figs. 4 and 8"),
    ],
    "Alerts": [
        ContentsEntry(probabilities.alert_choices, "Detection against false alarms"),
        ContentsEntry(probabilities.alert_table, "Each alert probability"),
        ContentsEntry(probabilities.bad_day_situations, "After a bad day, and at onsets"),
        ContentsEntry(probabilities.reliability_diagram, "Reliability of the chances"),
        ContentsEntry(probabilities.probability_scores, "Ranges and chances"),
    ],
    "Official": [
        ContentsEntry(official.official_figure, "Who was right, by region", HO + "Fig. 7"),
        ContentsEntry(official.official_table, "Who was right, by season", HO + "Table 3"),
    ],
    "Episodes": [
        ContentsEntry(episodes.episode_series, "The worst episodes"),
        ContentsEntry(episodes.episode_peaks, "Their peaks"),
    ],
    "Reasons": [
        ContentsEntry(explanations.blend_reasons, "What moves the blend"),
        ContentsEntry(explanations.episode_reasons, "The blend's reasons on the worst days"),
        ContentsEntry(explanations.lstm_steps, "What the LSTM relies on, by time step"),
        ContentsEntry(explanations.lstm_importance, "What the LSTM relies on, by input"),
        ContentsEntry(explanations.forest_predictors, "What the forests rely on"),
        ContentsEntry(explanations.lstm_inputs, "The LSTM's inputs", HO + "Table 1"),
    ],
    "Data": [
        ContentsEntry(observations.observation_summary, "Observations by year and category", FAN + "Tables 1 and 4"),
        ContentsEntry(observations.data_health, "Data health"),
    ],
}
PREVIEWS = ["skill_by_lead", "taylor_diagram", "episode_series"]
"""These are also drawn as PNG, for Kedro-Viz."""
TABLES = [
    "switch_sweep",
    "blend_reasons",
    "lstm_inputs",
    "lstm_importance",
    "forest_predictors",
    "removed_readings",
    "hourly_scores",
]
"""The other outputs that exhibits draw on, by their names in the catalog."""


def papers_index() -> dict[str, list[tuple[str, ContentsEntry]]]:
    """For each paper, its figures and then its tables in its own order, with the exhibit that stands for each."""

    def order(entry: ContentsEntry) -> tuple[bool, list[int]]:
        return "Fig" not in entry.source, [int(number) for number in re.findall(r"\b\d\b", entry.source)] or [99]

    entries = sorted((entry for entries in SECTIONS.values() for entry in entries), key=order)
    return {
        paper.removesuffix(", "): [
            (entry.source.removeprefix(paper), entry) for entry in entries if entry.source.startswith(paper)
        ]
        for paper in (HO, FAN)
    }
