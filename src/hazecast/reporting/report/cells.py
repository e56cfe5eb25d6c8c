"""Tables as the page shows them: headings, numbers, and the choices that filter their rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from hazecast.reporting.names import lead_name, model_label
from hazecast.reporting.report.columns import COLUMNS, column, qualified
from hazecast.reporting.report.data import ReportData
from hazecast.reporting.report.exhibits import VIEW_COLUMNS, Row, TableExhibit
from hazecast.verification.bootstrap import Estimate

UNDEFINED = "\N{EN DASH}"
LONGEST_UNBROKEN_TEXT = 24


class Cell(NamedTuple):
    text: str
    aside: str = ""
    """An interval, a share or an id, in smaller type."""
    style: str = ""
    """Its classes. A number has none."""
    colour: str = ""
    """Of a category's swatch."""


class ShownRow(NamedTuple):
    labels: list[Cell]
    cells: list[Cell]
    marked: bool = False
    place: str | None = None


class Menu(NamedTuple):
    name: str
    heading: str
    options: dict[str, str]
    """Each value's text."""
    first: str


@dataclass(frozen=True)
class ShownTable:
    headings: ShownRow
    menus: list[Menu]
    bodies: list[tuple[dict[str, str], list[ShownRow]]]
    """The choices under which each is shown, and its rows."""
    views: list[str]
    """The page's menus that it follows."""


def number(value: float, decimals: int = 0) -> str:
    return UNDEFINED if value != value else f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def interval(low: float, high: float, decimals: int = 0) -> str:
    return "" if pd.isna(low) else f"{number(low, decimals)} to {number(high, decimals)}"


def estimate_columns(name: str, estimate: Estimate) -> Row:
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=True))


class _Formatter:
    def __init__(self, data: ReportData, rows: pd.DataFrame) -> None:
        self._data, self._rows = data, rows
        self._columns = {name: column(name, data.models) for name in rows}
        categories = data.scale.names if data.scale else ()
        self._colours = dict(zip(categories, data.category_colours, strict=False))

    def heading(self, name: str) -> Cell:
        described = self._columns[name]
        text = ", ".join(filter(None, [described.heading, described.unit.format(unit=self._data.unit)]))
        numeric = name != "lead_day" and self._rows[name].dtype.kind in "iuf"
        return Cell(text, style="" if numeric else "text", colour=self._colours.get(name, ""))

    def cell(self, name: str, row: dict[str, Any], best: float | None = None) -> Cell:
        value = row[name]
        if name == "lead_day":
            return Cell(lead_name(value), style="text")
        if isinstance(value, pd.Timestamp):
            return Cell(f"{value:%Y-%m-%d}", style="text")
        if isinstance(value, str):
            return self._text_cell(name, value, row)
        described, aside = self._columns[name], ""
        if described.graded:
            return Cell(number(float(self._data.shown(value)), self._data.decimals))
        if f"{name}_low" in row:
            # A space keeps the numbers in line where there is no interval.
            aside = interval(row[f"{name}_low"], row[f"{name}_high"], described.decimals) or " "
        if f"{name}_share" in row:
            aside = f"{row[f'{name}_share']:.1f}%"
        return Cell(number(value, described.decimals), aside, "best" if value == best else "")

    def _text_cell(self, name: str, value: str, row: dict[str, Any]) -> Cell:
        if name == "site" and row.get("level", "site") == "site" and value in self._data.site_names:
            return Cell(self._data.site_names[value], value, "text")
        text = model_label(value) if name.endswith("model") else value
        style = f"text {value}" if name.endswith("_meets") else "prose" if len(text) > LONGEST_UNBROKEN_TEXT else "text"
        return Cell(text, style=style, colour=self._colours.get(value, "") if name.endswith("category") else "")


def shown_table(table: TableExhibit, data: ReportData) -> ShownTable:
    rows = table.rows.reset_index(drop=True)
    formatter, records = _Formatter(data, rows), rows.to_dict("records")
    views = [name for name in VIEW_COLUMNS if name in rows and name not in table.ignores]
    choices = [*views, *table.menus]
    # A site's name is shown with its id, and the page names the level above the table.
    unshown = [*choices, "pollutant", "name", "level"]
    names = [name for name in rows if name not in unshown and not qualified(name, rows)]
    marked = [False] * len(rows) if table.marked is None else table.marked.tolist()

    def shown_row(index: int, best: dict[str, float]) -> ShownRow:
        cells = [formatter.cell(name, records[index], best.get(name)) for name in names]
        place = records[index]["site"] if table.series else None
        return ShownRow(cells[: table.row_labels], cells[table.row_labels :], marked[index], place)

    bodies = []
    for values, body in rows.groupby(choices, sort=False) if choices else [((), rows)]:
        best = _best(body) if names[0] == "model" else {}
        chosen = dict(zip(choices, map(str, values), strict=True))
        bodies.append((chosen, [shown_row(index, best) for index in body.index]))
    menus = [
        Menu(
            name,
            formatter.heading(name).text,
            {str(value): formatter.cell(name, {name: value}).text for value in rows[name].unique()},
            str(first),
        )
        for name, first in table.menus.items()
    ]
    headings = [formatter.heading(name) for name in names]
    return ShownTable(ShownRow(headings[: table.row_labels], headings[table.row_labels :]), menus, bodies, views)


def _best(rows: pd.DataFrame) -> dict[str, float]:
    """Each score's best value, among the models that were scored on the same, full sample."""
    full = rows[rows["n"] == rows["n"].max()] if "n" in rows else rows[:0]
    return {
        name: full[name][described.badness(full[name]).idxmin()]
        for name, described in COLUMNS.items()
        if described.badness and name in full and full[name].nunique() > 1
    }
