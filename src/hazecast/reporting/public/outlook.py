"""A publication in the words and the order in which the public reads it."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from zoneinfo import ZoneInfo

from hazecast.reporting.names import label
from hazecast.service.publishing.publication import Area, Entry, Publication
from hazecast.standards.standard import Standard, standard_named


@dataclass(frozen=True)
class PublicOutlook:
    publication: Publication

    @property
    def standard(self) -> Standard:
        return standard_named(self.publication.standard)

    @cached_property
    def areas(self) -> list[tuple[Area, list[list[Entry]]]]:
        """By name, each with its days, and each day with its worst pollutant first."""
        ranked = sorted(self.publication.entries, key=lambda e: (e.area, e.date, -e.category, -(e.index or 0)))
        areas = [
            (self.publication.areas[area], [list(day) for _, day in groupby(entries, lambda entry: entry.date)])
            for area, entries in groupby(ranked, lambda entry: entry.area)
        ]
        return sorted(areas, key=lambda pair: pair[0].name)

    @property
    def action_days(self) -> dict[datetime.date, list[str]]:
        """The names of the areas."""
        days: dict[datetime.date, list[str]] = {}
        for area, its_days in self.areas:
            for entries in its_days:
                if any(entry.action_day for entry in entries):
                    days.setdefault(entries[0].date, []).append(area.name)
        return dict(sorted(days.items()))

    @property
    def advice(self) -> list[tuple[int, str, str]]:
        """A category, its pollutants and their advice, for each that is forecast, from the worst down."""
        pollutants: dict[tuple[int, str], list[str]] = {}
        for category, name in sorted({(e.category, e.pollutant) for e in self.publication.entries}, reverse=True):
            pollutants.setdefault((category, self.standard.advice(name, category)), []).append(label(name))
        return [(category, ", ".join(names), text) for (category, text), names in pollutants.items()]

    @property
    def warnings(self) -> list[str]:
        """What must be known before the forecast is believed."""
        one = self.publication
        texts = {
            f"REPLAY: the forecast of {day_name(one.date)} {one.date.year}, made afterwards.": one.replay,
            "The monitors' readings behind this forecast are out of date.": one.stale,
            f"Not a real forecast: {one.caveat}.": one.caveat,
        }
        return [text for text, holds in texts.items() if holds]

    @property
    def origin(self) -> str:
        one = self.publication
        time = one.published_at.astimezone(ZoneInfo(self.areas[0][0].timezone))
        when = f"{'Corrected' if one.correction else 'Published'} {day_name(time)} {time:%Y, %H:%M %Z}"
        if one.automatic:
            return f"{when}. Automatic forecast: it comes from a model, and no forecaster has changed it."
        return f"{when}, by {one.author}."

    def category_name(self, category: int) -> str:
        return self.standard.categories[category - 1].name.title().replace(" For ", " for ")

    def figure(self, entry: Entry) -> str:
        return f"{self.standard.index.name} {entry.index}" if self.standard.index and entry.index is not None else ""


def day_name(date: datetime.date) -> str:
    return f"{date:%A} {date.day} {date:%B}"
