"""The page, the text for mail, and the records in AirNow's layout."""

import datetime
import re
import textwrap
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from hazecast.reporting.colours import ink_on
from hazecast.reporting.names import label
from hazecast.reporting.pages import render
from hazecast.reporting.public.outlook import PublicOutlook, day_name
from hazecast.service.publishing.publication import Publication
from hazecast.storage.spreadsheet import FORMULA_START

PAGE, TEXT, RECORDS = PRODUCTS = "forecast.html", "forecast.txt", "reportingarea.dat"
MAIL_WIDTH = 72


def public_products(publication: Publication) -> dict[str, bytes]:
    outlook = PublicOutlook(publication)
    colours = [(category.colour, ink_on(category.colour)) for category in outlook.standard.categories]
    page = render("public/public.html", caveat="", outlook=outlook, colours=colours, day_name=day_name)
    texts = {PAGE: page, TEXT: "\n".join(_mail(outlook)) + "\n", RECORDS: "".join(_airnow_records(outlook))}
    return {name: text.encode() for name, text in texts.items()}


def _mail(outlook: PublicOutlook) -> Iterator[str]:
    publication = outlook.publication
    yield from filter(None, [publication.agency.name, "Air quality forecast"])
    yield from map(_wrapped, [outlook.origin, *outlook.warnings])
    if outlook.action_days:
        yield ""
    for date, areas in outlook.action_days.items():
        yield _wrapped(f"ACTION DAY on {day_name(date)}: {'; '.join(areas)}")
    for area, days in outlook.areas:
        yield f"\n{area.name}"
        for entry in (entry for day in days for entry in day):
            facts = [outlook.category_name(entry.category), outlook.figure(entry), label(entry.pollutant)]
            yield f"  {entry.date:%a %d %b}: {', '.join(filter(None, facts))}{', ACTION DAY' * entry.action_day}"
    if publication.discussion:
        yield "\nDiscussion"
        yield from map(_wrapped, publication.discussion.split("\n"))
    yield "\nHealth advice"
    for category, pollutants, text in outlook.advice:
        yield _wrapped(f"{outlook.category_name(category)} ({pollutants}): {text}")


def _wrapped(line: str) -> str:
    return textwrap.fill(line, MAIL_WIDTH, break_long_words=False, break_on_hyphens=False)


def _airnow_records(outlook: PublicOutlook) -> Iterator[str]:
    """The 17 fields of `reportingarea.dat`. `docs/bulletin.md` names them."""
    publication = outlook.publication
    remarks = [*outlook.warnings, "Automatic forecast." * publication.automatic, publication.discussion]
    discussion, agency = _field(" ".join(remarks)), publication.agency
    for area, days in outlook.areas:
        where = ["" if degrees is None else f"{degrees:.4f}" for degrees in (area.latitude, area.longitude)]
        for rank, entry in (pair for day in days for pair in enumerate(day)):
            zone = datetime.datetime.combine(entry.date, datetime.time(12), ZoneInfo(area.timezone)).tzname() or ""
            when = [f"{publication.date:%m/%d/%y}", f"{entry.date:%m/%d/%y}", "", zone]
            kind = [str((entry.date - publication.date).days), "F", "N" if rank else "Y"]
            place = [_field(area.name), _field(agency.state_code or ""), *where]
            grade = [label(entry.pollutant).upper(), "" if entry.index is None else str(entry.index)]
            grade += [outlook.category_name(entry.category), "Yes" if entry.action_day else "No"]
            yield "|".join([*when, *kind, *place, *grade, discussion, _field(agency.name or "")]) + "\n"


def _field(text: str) -> str:
    """The layout has no quoting, so text loses whatever would end its field, or run in a spreadsheet."""
    line = " ".join(text.replace("|", "/").replace('"', "'").split())
    return f"'{line}" if re.match(FORMULA_START, line) else line
