"""The cells of a text file or a workbook's sheet, and the row that heads them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate, islice, zip_longest
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineWorkbook

from hazecast.messages.errors import InputError

DELIMITERS = ",;\t|"
WHITESPACE = "whitespace"
HEADER_SEARCH_ROWS = 50
MAX_SHEET_BYTES = 2**30
MAX_EMPTY_CELLS = 10_000_000
FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>')
FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]{2}\d{5}|[A-Z]\d{6})')
"""Without one of these, a sheet spans fewer than `MAX_EMPTY_CELLS`."""
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE_TEXT = (
    r"(?i)\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?"
    rf"(?:\d{{4}}[-/]\d|\d+[-/. 年년]+\d+[-/. 月월]+\d|\d+[a-z]*\W*{MONTH}\W*\d|{MONTH}\W+\d|\d\d?:\d\d|\d{{8}})"
)
"""How a cell that holds a date or a time starts."""


class Cells(NamedTuple):
    above: list[list[str]]
    """The rows before the header."""
    headers: list[str]
    body: pd.DataFrame
    """Text, in numbered columns."""
    widths: np.ndarray | None = None
    """How many cells each row of a text file has, if not all have the header's."""


@lru_cache(maxsize=4096)
def column_key(header: object) -> str:
    """A header without its case, spaces and punctuation, so that `Run Time` is `run_time`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(header)).casefold())


def joined_header(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each column's cells from top to bottom. Above the last row, a blank continues the cell on its left."""
    *upper, last = rows
    spanned: list[Iterable[str]] = [accumulate(cells, lambda left, cell: cell.strip() or left) for cells in upper]
    return [" ".join(filter(None, map(str.strip, cells))) for cells in zip_longest(*spanned, last, fillvalue="")]


def _find_header(readings_of_top: list[list[list[str]]], names: Collection[str], height: int) -> tuple[int, int]:
    """Which reading of the top rows, and which row of it, starts the header.

    That is the first row with all of the names. Failing any, the one with most, or else the widest above a date.
    """
    keys = set(map(column_key, names))
    merits = {}
    for start in range(len(readings_of_top[0])):
        for reading, rows in enumerate(readings_of_top):
            header = joined_header(rows[start : start + height])
            found = len(keys & set(map(column_key, header)))
            if keys and found == len(keys):
                return reading, start
            dated = [any(re.match(DATE_TEXT, cell) for cell in row[:9]) for row in rows[start : start + height + 2]]
            width = sum(map(bool, header))
            heads_dates = width > 1 and not re.match(DATE_TEXT, header[0]) and any(dated[height:])
            merits[reading, start] = (found, width * heads_dates, width)
    return max(merits, key=merits.__getitem__)


def text_cells(path: Path, names: Collection[str], encoding: str, delimiter: str | None, header_rows: int) -> Cells:
    open_bytes: Callable[[], IO[bytes]]
    if delimiter == WHITESPACE:
        with path.open(encoding=encoding) as file:
            content = "".join("\t".join(line.lstrip("\ufeff").split()) + "\n" for line in file).encode()
        open_bytes, delimiter, encoding = partial(io.BytesIO, content), "\t", "utf-8"
    else:
        open_bytes = partial(io.FileIO, path)
    with io.TextIOWrapper(open_bytes(), encoding) as file:
        lines = [file.readline().lstrip("\ufeff") for _ in range(HEADER_SEARCH_ROWS)]
    if not "".join(lines).strip():
        raise InputError(f"{path}: the file is empty")
    marks = delimiter or DELIMITERS
    tops = [[next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines] for mark in marks]
    choice, start = _find_header(tops, names, header_rows)
    first_row = start + header_rows
    above, headers = tops[choice][:start], joined_header(tops[choice][start:first_row])
    with suppress(pa.ArrowInvalid), open_bytes() as stream:
        return Cells(above, headers, _even_rows(stream, encoding, marks[choice], first_row, len(headers)))
    with io.TextIOWrapper(open_bytes(), encoding, newline="") as file:
        rows = list(csv.reader(islice(file, first_row, None), delimiter=marks[choice], skipinitialspace=True))
    return Cells(above, headers, _padded(rows, len(headers), path), np.array([len(row) for row in rows], int))


def _even_rows(stream: IO[bytes], encoding: str, delimiter: str, skipped: int, width: int) -> pd.DataFrame:
    """Quickly, but only if every row is as wide as the header."""
    columns = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        stream,
        pyarrow.csv.ReadOptions(skip_rows=skipped, column_names=columns, encoding=encoding),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string())),  # As pandas holds text.
    )
    return table.to_pandas().set_axis(range(width), axis=1)


def _padded(rows: list[list[str]], width: int, path: Path) -> pd.DataFrame:
    width = max([width, *map(len, rows)])
    if width * len(rows) > 4 * sum(map(len, rows)) + MAX_EMPTY_CELLS:
        raise InputError(f"{path}: one row has {width:,} cells, far more than the others")
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], columns=range(width), dtype="str")


def sheet_cells(path: Path, names: Collection[str], sheet: str | None, header_rows: int) -> Cells:
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = workbook.sheet_names
        if sheet is not None and sheet not in sheets:
            raise InputError(f"{path}: no sheet '{sheet}'. Its sheets are: {', '.join(sheets)}")
        sheet = sheets[0] if sheet is None else sheet
        if zipfile.is_zipfile(path):
            _refuse_vast_sheet(path, sheet)
        found = workbook.get_sheet_by_name(sheet, load_merged_cells=False)
        filled = (row for row in found.iter_rows() if row.count("") < len(row)) if found.height else ()
        rows = [[_cell_text(cell) for cell in row] for row in filled]
    top = rows[:HEADER_SEARCH_ROWS]
    start = _find_header([top], names, header_rows)[1] if rows else 0
    headers = joined_header(top[start : start + header_rows]) if rows else []
    if not rows or (names and sheets[1:] and not {*map(column_key, names)} & {*map(column_key, headers)}):
        lack = f"has no column '{next(iter(names))}'" if rows else "is empty"
        raise InputError(f"{path}: the sheet '{sheet}' {lack}. A mapping's `sheet` may be: {', '.join(sheets)}")
    return Cells(top[:start], headers, _padded(rows[start + header_rows :], len(headers), path))


def _cell_text(cell: object) -> str:
    # A spreadsheet holds site 7 as 7.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _refuse_vast_sheet(path: Path, sheet: str) -> None:
    """The library makes room for every cell up to the farthest, so one stray cell could take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        sheets, links = (
            ElementTree.fromstring(archive.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = next(entry for entry in sheets.iterfind(".//{*}sheet") if entry.get("name") == sheet)
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
        member = archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
        if member.file_size > MAX_SHEET_BYTES:
            raise InputError(f"{path}: the sheet '{sheet}' unpacks to over 1 GB. Save it as CSV.")
        content = archive.read(member)
    if FAR_CELL.search(content) and (filled := FILLED_CELL.findall(content)):
        column = max({letters for letters, _ in filled}, key=lambda letters: (len(letters), letters)).decode()
        width = sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(column)))
        row = max(int(number) for _, number in filled)
        if width * row > 4 * len(filled) + MAX_EMPTY_CELLS:
            raise InputError(
                f"{path}: the sheet '{sheet}' has stray cells as far out as column {column} and row {row}. Clear them."
            )
