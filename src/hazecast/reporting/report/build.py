"""From comparisons to the page, its figures for print and its tables."""

import io
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from hazecast.backtest.caveats import scores_caveat
from hazecast.backtest.workers import THIS_PROCESS, Workers
from hazecast.data.network import Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.variables import VARIABLES
from hazecast.models.registry import model_info
from hazecast.reporting.figures import NARROW, styled
from hazecast.reporting.health_cycles import daily_cycles, time_zone_warnings
from hazecast.reporting.names import label, lead_name
from hazecast.reporting.pages import packed, render
from hazecast.reporting.report.cells import ShownTable, number, shown_table
from hazecast.reporting.report.columns import TERMS, meanings, units_text
from hazecast.reporting.report.contents import PREVIEWS, SECTIONS, ContentsEntry, papers_index
from hazecast.reporting.report.data import PROTOCOLS, ReportData, view_of, view_words
from hazecast.reporting.report.drawing import Drawing, SvgPieces, draw
from hazecast.reporting.report.exhibits import ChartExhibit, MissingData, TableExhibit, View
from hazecast.reporting.report.headline import headline
from hazecast.reporting.settings import ReportOptions
from hazecast.standards.standard import standard_named
from hazecast.storage.spreadsheet import write_csv
from hazecast.verification.comparison import Comparison, Key

MOST_NARROW_COLUMNS = 7


@dataclass
class Report:
    """Figures and tables are by name. Each that a report can have is there, as None if this one lacks it."""

    page: str = ""
    figures: dict[str, bytes | None] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame | None] = field(default_factory=dict)
    previews: dict[str, list[Image.Image]] = field(default_factory=lambda: {name: [] for name in PREVIEWS})
    """An image for each pollutant."""


@dataclass
class Card:
    """An exhibit on the page."""

    name: str
    entry: ContentsEntry
    needs: str = ""
    caption: str = ""
    wide: bool = False
    files: dict[str, str] = field(default_factory=dict)
    """Packed, by their paths beside the page. The page carries them, so that it can be sent alone."""
    table: ShownTable | None = None
    series: dict[str, Any] | None = None
    drawing: Future[Drawing] | None = None
    pieces: SvgPieces | None = None
    view: View = field(default_factory=dict)
    heading: str = ""


def build_report(
    comparisons: dict[Key, Comparison],
    network: Network,
    settings: ReportOptions,
    tables: dict[str, pd.DataFrame],
    pool: Workers = THIS_PROCESS,
) -> Report:
    """`tables` are the other outputs that exhibits draw on, by their names in the catalog. `pool` draws figures."""
    names = [entry.name(pollutant) for pollutant in POLLUTANTS for entries in SECTIONS.values() for entry in entries]
    report = Report(figures=dict.fromkeys(names), tables=dict.fromkeys(names))
    parts = []
    for pollutant in network.pollutants:
        compared = {key: comparison for key, comparison in comparisons.items() if key.pollutant == pollutant}
        rows = {
            name: table[table["pollutant"] == pollutant] if "pollutant" in table else table
            for name, table in tables.items()
        }
        data = ReportData(pollutant, network, settings, compared, rows)
        with styled(data.names):
            parts.append(_pollutant_part(data, report, pool))
    for card in (card for part in parts for cards in part["sections"].values() for card in cards):
        if card.drawing:
            _add_drawing(card, card.drawing.result(), report)
    report.page = render(
        "report/report.html",
        caveat=scores_caveat(network, settings),
        standard_title=standard_named(settings.standard).title,
        study=Path(settings.output_dir).name,
        network=network,
        settings=settings,
        parts=parts,
        sections=list(SECTIONS),
        menus=_menus(list(comparisons)),
        protocols=PROTOCOLS,
        warnings=time_zone_warnings(daily_cycles(network)),
        papers=papers_index(),
        terms=TERMS,
        models=map(model_info, dict.fromkeys(model for compared in comparisons.values() for model in compared.models)),
        number=number,
    )
    return report


def _menus(keys: list[Key]) -> dict[str, dict[Any, tuple[str, str]]]:
    """For each view column, the values that were scored: each one's text in the menu, and above a table."""
    short_names: dict[str, Any] = {"protocol": str, "level": str, "lead_day": lead_name}
    return {
        name: {
            value: (short_name(value), view_words({name: value})[0])
            for value in sorted({getattr(key, name) for key in keys})
        }
        for name, short_name in short_names.items()
    }


def _pollutant_part(data: ReportData, report: Report, pool: Workers) -> dict[str, Any]:
    cards = {
        section: [_card(entry, data, report, pool) for entry in entries if entry.applies(data)]
        for section, entries in SECTIONS.items()
    }
    return {
        "pollutant": data.pollutant,
        "definitions": data.definitions,
        "opening": view_of(data.main) if data.scored else {},
        "headlines": [headline(data, comparison) for comparison in data.scored],
        "sections": cards,
        "drawn": {card.name for section in cards.values() for card in section if not card.needs},
    }


def _card(entry: ContentsEntry, data: ReportData, report: Report, pool: Workers) -> Card:
    """Make an exhibit, and add its files to `report`."""
    card = Card(entry.name(data.pollutant), entry)
    try:
        exhibit = entry.make(data)
    except MissingData as lack:
        card.needs = str(lack)
        return card
    if isinstance(exhibit, ChartExhibit):
        _start_drawing(card, exhibit, data, pool)
    else:
        _add_table(card, exhibit, data)
    if exhibit.rows is not None:
        rows = exhibit.rows.round(dict.fromkeys(exhibit.rows.select_dtypes("float"), 6))
        units = units_text(rows, data.models, VARIABLES[data.pollutant].unit)
        report.tables[card.name] = rows = rows.assign(pollutant=data.pollutant, units=units, note=data.caveat)
        write_csv(rows, file := io.BytesIO())
        card.files[f"tables/{card.name}.csv"] = packed(file.getvalue())
    return card


def _add_table(card: Card, table: TableExhibit, data: ReportData) -> None:
    card.table, card.series = shown_table(table, data), table.series
    headings = card.table.headings.cells
    card.wide = table.wide or len(headings) > MOST_NARROW_COLUMNS
    card.caption = f"{table.caption} {meanings(' '.join(heading.text for heading in headings))}"


def _start_drawing(card: Card, chart: ChartExhibit, data: ReportData, pool: Workers) -> None:
    subject = ", ".join(filter(None, [label(data.pollutant), *view_words(chart.view), chart.subject]))
    card.heading = ". ".join(filter(None, [subject, data.caveat.capitalize()]))
    card.caption, card.view, card.wide = chart.caption, chart.view, chart.figure.get_figwidth() > NARROW
    previewed = card.entry.make.__name__ in PREVIEWS
    card.drawing = pool.submit(draw, chart.figure, card.name, card.entry.title, card.heading, data.names, previewed)


def _add_drawing(card: Card, drawing: Drawing, report: Report) -> None:
    report.figures[card.name], card.pieces = drawing.pdf, drawing.pieces
    card.files = {f"figures/{card.name}.pdf": packed(drawing.pdf)} | card.files
    card.caption += f" {meanings(drawing.words)}"
    if drawing.preview:
        report.previews[card.entry.make.__name__].append(drawing.preview)
