"""What one pollutant's tables and figures are made from, and which part of it the figures show."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hazecast.backtest.caveats import scores_caveat
from hazecast.data.network import Network
from hazecast.features.places import observed_days
from hazecast.reporting.names import label, lead_name, unit_name
from hazecast.reporting.outlines import Outlines
from hazecast.reporting.report.exhibits import MissingData, Row, View
from hazecast.reporting.settings import ReportOptions
from hazecast.standards.categories import EVENT_CATEGORY, Scale
from hazecast.standards.standard import standard_named
from hazecast.verification.bootstrap import Estimate, rmse_skill
from hazecast.verification.comparison import NO_REGION, Comparison, Key


class ProtocolText(NamedTuple):
    name: str
    meaning: str
    warning: bool = False


PROTOCOLS = {
    "forward": ProtocolText(
        "forward protocol", "Each day was forecast by models trained only on earlier days, as in service."
    ),
    "paper": ProtocolText(
        "paper protocol (trained on later days too)",
        "It is each paper's own split, and can flatter a model: it shows no skill in service.",
        warning=True,
    ),
    "issued": ProtocolText("as issued", "These forecasts were issued in time, and are scored as first archived."),
    "replayed": ProtocolText(
        "replayed later, not issued in time", "These mornings were run afterwards, with issue_time.", warning=True
    ),
    "published": ProtocolText(
        "as published",
        "Official is what was published. Every forecast and observation is the value of an area, which under US "
        "standards is its highest monitor.",
    ),
    "published_replay": ProtocolText(
        "published from replays", "These were published on mornings that were run afterwards.", warning=True
    ),
}
"""In order of claim to the headline."""
LONGEST_NAME = 22


@dataclass(frozen=True)
class ReportData:
    pollutant: str
    network: Network
    settings: ReportOptions
    comparisons: dict[Key, Comparison]
    """This pollutant's alone, like the rows of `tables`."""
    tables: dict[str, pd.DataFrame]
    """Other outputs, by their names in the catalog. Those of a model that was not run are empty."""
    _skills: dict[tuple[Key, str, str], Estimate] = field(default_factory=dict, init=False)

    @property
    def unit(self) -> str:
        return unit_name(self.pollutant)

    @cached_property
    def caveat(self) -> str:
        return scores_caveat(self.network, self.settings)

    @property
    def scale(self) -> Scale | None:
        return self.settings.scale(self.pollutant)

    def required_scale(self) -> Scale:
        if self.scale:
            return self.scale
        raise MissingData(
            f"categories, and the {self.settings.standard} standard has none for {label(self.pollutant).lower()}"
        )

    @property
    def category_colours(self) -> list[str]:
        """The agency's, from the first category up."""
        return [category.colour for category in standard_named(self.settings.standard).categories]

    def shown(self, values: ArrayLike) -> np.ndarray:
        """Daily values as the standard rounds them, so that no number on the page lies in two categories."""
        return self.scale.shown(values) if self.scale else np.round(np.asarray(values, float), self.decimals)

    @property
    def decimals(self) -> int:
        return self.scale.decimals if self.scale else 1

    @property
    def bad_day_floor(self) -> float:
        """The lowest value shown for a bad day."""
        return float(self.shown(self.required_scale().floors[EVENT_CATEGORY - 2]))

    @property
    def definitions(self) -> str:
        """What the values are, and which of them are bad."""
        text = f"Values are the {self.settings.daily(self.pollutant).name}, in {self.unit}."
        if not self.scale:
            return f"{text} The standard has no categories for them, and so no bad days."
        category = self.scale.names[EVENT_CATEGORY - 1]
        return f"{text} A bad day is {self.bad_day_floor:g} or more: “{category}” or worse."

    @cached_property
    def days(self) -> pd.DataFrame:
        """(date, site): the whole record's daily values."""
        return observed_days(self.network, self.pollutant, self.settings, self.settings.exclude_dates)

    @cached_property
    def models(self) -> list[str]:
        """Every one that was scored, in any view."""
        return list(dict.fromkeys(model for comparison in self.comparisons.values() for model in comparison.models))

    @cached_property
    def regions(self) -> pd.Series:
        """Each site's."""
        regions = self.network.sites["region"].to_dict()
        for comparison in self.comparisons.values():
            if comparison.key.level == "site":
                regions |= {site: comparison.regions[cases[0]] for site, cases in comparison.groups["site"].items()}
        return pd.Series(regions, dtype="str").fillna(NO_REGION)

    @cached_property
    def outlines(self) -> Outlines:
        sites = self.network.sites.loc[self.days.columns]
        if sites[["latitude", "longitude"]].dropna().empty:
            raise MissingData("latitude and longitude in the table of sites")
        return Outlines.around(sites, self.settings.outlines)

    @cached_property
    def scored(self) -> list[Comparison]:
        """The comparisons that have scores, with the one that figures show first.

        That is at the level where every model forecasts, and the lead that most do, tomorrow among equals.
        """
        wanted = self.settings.report
        return sorted(
            (comparison for comparison in self.comparisons.values() if len(comparison.scored()) and comparison.values),
            key=lambda comparison: (
                comparison.key.protocol != wanted.protocol,
                list(PROTOCOLS).index(comparison.key.protocol),
                comparison.key.level != "district",
                comparison.key.lead_day != wanted.lead_day,
                -len(comparison.values),
                abs(comparison.key.lead_day - 1),
            ),
        )

    @property
    def main(self) -> Comparison:
        if not self.scored:
            raise MissingData("a forecast day that was also observed")
        return self.scored[0]

    @property
    def at_sites(self) -> Comparison:
        return self.comparisons.get(self.main.key._replace(level="site"), self.main)

    def leads(self, like: Comparison) -> list[Comparison]:
        """`like` at every lead."""
        return [other for key, other in self.comparisons.items() if key[:3] == like.key[:3] and len(other.scored())]

    def one_lead_each(self) -> list[Comparison]:
        """For each protocol and level, the comparison that figures would show."""
        return list({comparison.key[:3]: comparison for comparison in reversed(self.scored)}.values())[::-1]

    def skill(self, comparison: Comparison, model: str, reference: str | None) -> Estimate:
        """By how many percent the RMSE is below the reference's, on the shared days that both forecast."""
        if model not in comparison.values or reference not in comparison.values:
            return Estimate(np.nan, np.nan, np.nan)
        if (key := (comparison.key, model, reference)) not in self._skills:
            cases = comparison.scored(model, reference)
            errors, reference_errors = (
                comparison.values[name][cases] - comparison.observed[cases] for name in (model, reference)
            )
            self._skills[key] = rmse_skill(errors, reference_errors, comparison.dates[cases], self.settings.seed)
        return self._skills[key]

    def season_cases(self, comparison: Comparison) -> np.ndarray:
        """The cases that the Northwest paper's figures show."""
        season = self.settings.report.season
        cases = comparison.groups["all" if season == "all" else "forest_season"].get(season, np.array([], int))
        if not len(comparison.scored(among=cases)):
            raise MissingData(f"scored days in the {season} season, or another report.season")
        return cases

    @property
    def season_words(self) -> str:
        season = self.settings.report.season
        return "" if season == "all" else f"{season} season"

    def rows(self, make: Callable[[Comparison], Iterable[Row]]) -> pd.DataFrame:
        """A table of the rows that `make` gives for every comparison."""
        return pd.DataFrame(
            [key._asdict() | row for key, comparison in self.comparisons.items() for row in make(comparison)]
        )

    def table(self, name: str, needs: str) -> pd.DataFrame:
        if name not in self.tables or self.tables[name].empty:
            raise MissingData(needs)
        return self.tables[name]

    @cached_property
    def names(self) -> str:
        """Of every site, district and region, whose letters the figures need."""
        return self.network.sites.to_csv()

    @cached_property
    def site_names(self) -> dict[str, str]:
        return self.network.sites["name"].dropna().to_dict()

    def short_name(self, place: str, level: str) -> str:
        """For a figure. A site goes by its name, where that tells it from the others."""
        name = self.site_names.get(place) if level == "site" else None
        text = " ".join((name if name and list(self.site_names.values()).count(name) == 1 else str(place)).split())
        # East Asian letters are twice as wide.
        longest = LONGEST_NAME if text.isascii() else 2 * LONGEST_NAME // 3
        return text if len(text) <= longest else f"{text[: longest - 7]}…{text[-6:]}"


def view_of(comparison: Comparison, *, all_leads: bool = False) -> View:
    key = comparison.key
    return {"protocol": key.protocol, "level": key.level} | ({} if all_leads else {"lead_day": key.lead_day})


def in_view(table: pd.DataFrame, view: View) -> pd.DataFrame:
    return table[(table[list(view)] == pd.Series(view)).all(axis=1)]


def view_words(view: View) -> list[str]:
    words: dict[str, Callable] = {
        "protocol": lambda name: PROTOCOLS[name].name,
        "level": "by {}".format,
        "lead_day": lead_name,
    }
    return [word(view[name]) for name, word in words.items() if name in view]
