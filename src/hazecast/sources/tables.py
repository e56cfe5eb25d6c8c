"""Files as tables with named columns, before any value is interpreted."""

import csv
import logging
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
from python_calamine import CalamineError

from hazecast.messages.errors import InputError
from hazecast.sources.cells import DATE_TEXT, Cells, column_key, joined_header, sheet_cells, text_cells

logger = logging.getLogger(__name__)

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (".csv", ".parquet", *WORKBOOKS)
MAX_FILE_BYTES = 4 * 2**30
PADDING = " \t\r\n\xa0\u3000\x1a"
NUMBER = r"\s*[-+]?\d[\d.,]*\s*"


def normalised(text: pd.Series, form: Literal["NFC", "NFKC"]) -> pd.Series:
    """One spelling of each character. A Mac stores accents and Hangul in pieces."""
    if pyarrow.compute.all(pyarrow.compute.string_is_ascii(pa.array(text)), min_count=0).as_py():
        return text
    return text.map({cell: unicodedata.normalize(form, cell) for cell in text.dropna().unique()}).astype("str")


@dataclass(frozen=True)
class Table:
    path: Path
    rows: pd.DataFrame
    """Text, except where the file has types of its own. Blank cells are missing."""
    units: dict[str, str] = field(default_factory=dict)
    """From a row of units below the header."""
    repeated: dict[str, str] = field(default_factory=dict)
    """A header that stands twice is named after the column on its left, as `Ozone Status`. Here each is as written."""

    def where(self, wanted: pd.Series) -> "Table":
        return replace(self, rows=self.rows[wanted].reset_index(drop=True))

    def find(self, name: str) -> str | None:
        """The header that stands for `name`."""
        if name in self.rows:
            return name
        return next((header for header in self.rows if column_key(header) == column_key(name)), None)

    def header(self, name: str) -> str:
        if (header := self.find(name)) is not None:
            return header
        if copies := [header for header, written in self.repeated.items() if column_key(written) == column_key(name)]:
            raise self.error(f"the column '{name}' stands twice. A mapping may name one of: {', '.join(copies)}")
        raise self.error(f"no column '{name}'. Its columns are: {', '.join(self.rows)}")

    def column(self, name: str) -> pd.Series:
        return self.rows[self.header(name)]

    def filled(self, name: str) -> pd.Series:
        """A column that every row must fill."""
        values = self.column(name)
        if values.isna().any():
            row = ", ".join(self.rows[values.isna()].iloc[0].dropna().astype(str))
            raise self.error(f"'{name}' is blank in the row: {row}")
        return values

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}")


class Layout(NamedTuple):
    delimiter: str | None = None
    header_rows: int = 1
    sheet: str | None = None
    expected: Sequence[str] = ()
    """More names by which to know the header."""
    dated: bool = False
    """Whether the first required column dates every row. Lines without a date are then titles, units and footers."""
    label: str | None = None
    """A column that may be given instead by a line above each header, such as `Station,Barrie`."""
    short_rows: bool = False
    """Whether a row may stop early, as a day of hours does while it lasts."""


PLAIN = Layout()


def read_table(path: Path, required: Sequence[str], encoding: str, layout: Layout = PLAIN) -> Table:
    """The rows below the header that names the `required` columns."""
    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over {MAX_FILE_BYTES // 2**30} GB. Split it, by year or by site.")
        names = [*required, *layout.expected]
        if path.suffix.lower() == ".parquet":
            rows = pd.read_parquet(path)
            rows = rows.reset_index(drop=rows.index.names == [None])
            table = _named(path, rows, [str(header).strip() for header in rows])
        elif path.suffix.lower() in WORKBOOKS:
            table = _from_cells(path, sheet_cells(path, names, layout.sheet, layout.header_rows), required, layout)
        else:
            cells = text_cells(path, names, encoding, layout.delimiter, layout.header_rows)
            table = _from_cells(path, cells, required, layout)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}: not {encoding} text. Save it as UTF-8, or set encoding. ({error})") from error
    except (OSError, pa.ArrowException, CalamineError, csv.Error, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error
    if table.rows.empty:
        raise table.error("the file has a header but no rows")
    for name in required:
        table.header(name)
    return replace(table, rows=table.rows.reset_index(drop=True))


def _from_cells(path: Path, cells: Cells, required: Sequence[str], layout: Layout) -> Table:
    """A file may be several tables one below another, each with its titles, header and footer."""
    body = cells.body
    keys = [column_key(header) for header in cells.headers]
    if not required or column_key(required[0]) not in keys:
        return _named(path, body, cells.headers)
    key_cells = body[keys.index(column_key(required[0]))]
    undated = ~_are_dates(key_cells) if layout.dated else (key_cells == cells.headers[key_cells.name]).to_numpy()
    headers = {-1: cells.headers} | _later_headers(body, undated, {*map(column_key, required)} & {*keys}, layout)
    blocks = np.searchsorted(list(headers), np.arange(len(body)), side="right") - 1
    labels = _labels(cells, undated, layout.label) if layout.label and column_key(layout.label) not in keys else None

    tables = []
    for header in dict.fromkeys(map(tuple, headers.values())):
        under = np.array([tuple(other) == header for other in headers.values()])[blocks]
        for start in list(headers)[1:]:
            under[start : start + layout.header_rows] = False
        units: dict[int, str] = {}
        if layout.dated:
            column = [*map(column_key, header)].index(column_key(required[0]))
            dated = under & (~undated if column == key_cells.name else _are_dates(body[column]))
            dated &= ~_short_captions(cells, dated, column, header)
            units = _units(path, body, under, dated, blocks)
            under &= ~_notes(path, body, under, dated, blocks)
        _refuse_uneven_rows(path, cells, under, header, layout.short_rows)
        table = _named(path, body if under.all() else body[under], header, units)
        tables.append(table if labels is None else replace(table, rows=table.rows.assign(**{labels.name: labels})))
    rows = pd.concat([table.rows for table in tables]).sort_index() if tables[1:] else tables[0].rows
    _require_same_units(path, [table.units for table in tables])
    return Table(
        path,
        rows,
        {name: unit for table in tables for name, unit in table.units.items()},
        {name: written for table in tables for name, written in table.repeated.items()},
    )


def _are_dates(cells: pd.Series) -> np.ndarray:
    """Numbers count where they are the rule, as years are. In no known spelling, anything with a digit does."""
    written = pd.Series(cells.unique())
    if written.str.match(r"\d{4}-\d").all():  # The usual case, which is spared a slow expression.
        return np.full(len(cells), True)
    dates = written.str.match(DATE_TEXT)
    found = ~cells.isin(written[~dates]).to_numpy()
    numbers = cells.isin(written[~dates & written.str.fullmatch(NUMBER)]).to_numpy()
    found = found | numbers if numbers.sum() > found.sum() else found
    return found if found.any() else cells.str.contains(r"\d").to_numpy()


def _short_captions(cells: Cells, dated: np.ndarray, column: int, header: Sequence[str]) -> np.ndarray:
    """Lines such as `Exported,2021-08-01`, which have a date in the right place, but start as no full row does."""
    if cells.widths is None or not column:
        return np.full(len(dated), False)
    short, firsts = cells.widths < sum(map(bool, header)), cells.body[0]
    full = firsts[dated & ~short]
    return short & (cells.widths == column + 1) & ~firsts.isin(full).to_numpy() & (len(full) > 0)


def _later_headers(body: pd.DataFrame, suspects: np.ndarray, keys: set[str], layout: Layout) -> dict[int, list[str]]:
    """By the row at which each starts."""
    if not suspects.any():
        return {}
    starts = np.flatnonzero(suspects)
    near = np.unique(starts[:, None] + np.arange(layout.header_rows))
    rows = dict(zip(near, body.reindex(near).fillna("").to_numpy(), strict=True))
    headers: dict[int, list[str]] = {}
    for start in starts.tolist():
        header = joined_header([rows[start + line] for line in range(layout.header_rows)])
        if keys <= set(map(column_key, header)) and start >= max(headers, default=-99) + layout.header_rows:
            headers[start] = [cell.lstrip("\ufeff") for cell in header]
    return headers


def _notes(path: Path, body: pd.DataFrame, under: np.ndarray, dated: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Undated lines that are no readings: those with no number in them, and those below a table's last date."""
    notes = under & ~dated
    if not notes.any():
        return notes
    last_dated = np.full(blocks[-1] + 1, -1)
    np.maximum.at(last_dated, blocks[dated], np.flatnonzero(dated))
    lines = body[notes]
    with_numbers = lines.index[lines.apply(lambda cells: cells.str.fullmatch(NUMBER)).any(axis=1)]
    notes[with_numbers] = with_numbers > last_dated[blocks[with_numbers]]
    if dated.any() and len(footer := with_numbers[with_numbers > last_dated.max()]) and blocks[footer[0]] == blocks[-1]:
        line = ", ".join(filter(None, body.iloc[footer[0]]))
        logger.warning("%s: the lines after its last time are taken for a footer, such as: %s", path, line)
    return notes


def _units(path: Path, body: pd.DataFrame, under: np.ndarray, dated: np.ndarray, blocks: np.ndarray) -> dict[int, str]:
    """By column, from an undated line right below each header."""
    if dated.all():
        return {}
    firsts = np.flatnonzero(under)[np.unique(blocks[under], return_index=True)[1]]
    lines = [body.iloc[row].str.strip(" []()") for row in firsts[~dated[firsts]] if dated[row + 1 : row + 3].any()]
    units = [line[line != ""].to_dict() for line in lines]
    _require_same_units(path, units)
    return units[0] if units else {}


def _require_same_units(path: Path, units: list[dict]) -> None:
    for column in {column for line in units for column in line}:
        if len(found := sorted({line[column] for line in units if column in line})) > 1:
            raise InputError(f"{path}: its tables give one column in {' and '.join(found)}. Make a file of each.")


def _labels(cells: Cells, undated: np.ndarray, label: str) -> pd.Series | None:
    """For each row, what the last line such as `Station,Barrie` or `Station: Barrie` above it said."""
    lines = [
        *enumerate(cells.above, -len(cells.above)),
        *((row, line) for row, *line in cells.body[undated].itertuples()),
    ]
    values = {}
    for row, line in lines:
        name, *rest = re.split(r"[:\t]", "\t".join(filter(None, map(str.strip, line))), maxsplit=1)
        if rest and column_key(name) == column_key(label):
            values[row] = unicodedata.normalize("NFC", rest[0].strip().replace("\t", ", "))
    return pd.Series(values, name=label, dtype="str").reindex(cells.body.index, method="ffill") if values else None


def _refuse_uneven_rows(path: Path, cells: Cells, rows: np.ndarray, header: Sequence[str], short_rows: bool) -> None:
    """A short row may be cut off, and a long one split at a decimal comma. A header that ends blank is open-ended."""
    if cells.widths is None:
        return
    named = len(np.trim_zeros(np.array(list(map(bool, header))), "b"))
    filled = (cells.body != "") & (cells.body != "\x1a")
    overflowing = filled.iloc[:, named:].any(axis=1) & (named == len(header) or header != tuple(cells.headers))
    cut_off = (cells.widths < named) & filled.any(axis=1) & (not short_rows)
    uneven = rows & (cut_off | overflowing).to_numpy()
    if uneven.any():
        line = cells.body.iloc[uneven.argmax(), : cells.widths[uneven.argmax()]]
        raise InputError(
            f"{path}: cannot be read: its header has {named} cells, and this row has {len(line)}: {', '.join(line)}"
        )


def _named(path: Path, body: pd.DataFrame, headers: Sequence[str], units: dict[int, str] | None = None) -> Table:
    """Without padding, unnamed columns or blank rows."""
    counts, left = Counter(headers), ""
    columns, named_units, repeated = {}, {}, {}
    for position, header in enumerate(headers):
        if not header or header.startswith("Unnamed: "):
            continue
        name = f"{left} {header}".strip() if counts[header] > 1 else (left := header)
        if counts[header] > 1:
            name = name if name not in columns and left else f"{name} {position + 1}"
            repeated[name] = header
        values = body.iloc[:, position]
        columns[name] = _trimmed(values.astype("str")) if values.dtype.kind == "O" else values
        if units and position in units:
            named_units[name] = units[position]
    rows = pd.DataFrame(columns, copy=False)
    # One full column shows that no row is blank.
    full = any(not values.hasnans for values in columns.values())
    return Table(path, rows if full else rows.dropna(how="all"), named_units, repeated)


def _is_bare_ascii(text: pd.Series) -> bool:
    """With no spaces either, as numbers are. Read as signed, the bytes of all other letters lie below the space."""
    chunks = pa.chunked_array(pa.array(text)).chunks
    return all(np.frombuffer(chunk.buffers()[-1] or b"", np.int8).min(initial=127) > ord(" ") for chunk in chunks)


def _trimmed(text: pd.Series) -> pd.Series:
    """With blank cells missing. Clean text is not copied, since a large file would then be held twice."""
    if not _is_bare_ascii(text):
        stripped = normalised(text, "NFC").str.strip(PADDING)
        text = text if stripped.array.equals(text.array) else stripped
    return text.mask(blank) if (blank := text == "").any() else text
