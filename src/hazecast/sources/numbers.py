"""Numbers as people write them."""

from collections.abc import Collection, Iterable

import pandas as pd

from hazecast.messages.errors import InputError
from hazecast.sources.conventions import DecimalMark
from hazecast.sources.tables import Table, normalised

MISSING = ["-", "--", ".", "?", "na", "n/a", "#n/a", "nan", "null", "none", "nd", "nodata", "no data", "missing"]
MISSING += ["#div/0!", "#value!", "#num!", "#ref!"]  # A spreadsheet's formula had nothing to work on.
MISSING += ["<samp", "invld", "invalid", "calib", "down", "zero", "span", "purge", "audit", "maint", "offscan"]
MISSING += ["failpwr", "rs232", "outcal", "stndby"]  # What data loggers write when a monitor is not measuring.
COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
COMPASS_DEGREES = {point: str(22.5 * index) for index, point in enumerate(COMPASS)}
GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:\{thousands}\d{{3}})+(?:\{decimal}\d*)?"
GROUPED_BY_COMMAS = GROUPED.format(thousands=",", decimal=".")
GROUPED_BY_POINTS = GROUPED.format(thousands=".", decimal=",")


class NotANumberError(InputError):
    """Text among numbers, which a mapping may explain."""


def looks_numeric(values: pd.Series) -> bool:
    """Whether most of a column's filled cells are numbers."""
    if values.dtype.kind != "O":
        return values.dtype.kind in "iuf"
    return bool(_cleaned(values).dropna().str.fullmatch(r"[-+]?[\d.,]+(?:e[-+]?\d+)?").mean() > 0.5)


def parse_numbers(
    table: Table, names: Collection[str], mark: DecimalMark | None, compass: Collection[str] = ()
) -> pd.DataFrame:
    """These columns as floats. Those in `compass` may also hold compass points."""
    columns = {name: table.column(name) for name in names}
    texts = {name: values for name, values in columns.items() if values.dtype.kind == "O"}
    # Most columns are plain numbers, and cleaning text takes several times as long as converting it.
    plain = {name: numbers for name, text in texts.items() if (numbers := _plain(text)) is not None}
    cleaned = {name: _cleaned(text) for name, text in texts.items() if name not in plain}
    mark = mark or _decimal_mark(table, cleaned, (texts | cleaned).values())
    for name, written in texts.items():
        if name in plain and mark == "point":
            columns[name] = plain[name]
            continue
        text = cleaned.get(name, written)
        text = _with_decimal_points(text.replace(COMPASS_DEGREES) if name in compass else text, mark)
        if (numbers := _plain(text)) is None:
            first, *others = written[text.notna() & pd.to_numeric(text, errors="coerce").isna()].unique()[:8]
            more = f", nor {', '.join(others)}" if others else ""
            raise NotANumberError(f"{table.path}: '{first}' in the column '{name}' is not a number{more}")
        columns[name] = numbers
    for name, values in columns.items():
        if values.dtype.kind not in "iufb":
            raise table.error(f"the column '{name}' does not hold numbers")
    return pd.DataFrame({name: values.astype(float) for name, values in columns.items()}, copy=False)


def _with_decimal_points(text: pd.Series, mark: DecimalMark) -> pd.Series:
    """And without the marks that group thousands."""
    if mark == "comma":
        # A column with 12.5 in it, among others with decimal commas, does not group thousands with points.
        if text[text.str.contains(".", regex=False)].str.fullmatch(GROUPED_BY_POINTS).all():
            text = text.str.replace(".", "", regex=False)
        return text.str.replace(",", ".", regex=False)
    if not text.str.contains(",", regex=False).any():
        return text
    return text.mask(text.str.fullmatch(GROUPED_BY_COMMAS), text.str.replace(",", "", regex=False))


def _plain(text: pd.Series) -> pd.Series | None:
    try:
        return text.astype("float64[pyarrow]").astype(float)
    except ValueError:
        return None


def _cleaned(text: pd.Series) -> pd.Series:
    text = normalised(text, "NFKC").str.lower().str.replace("\N{MINUS SIGN}", "-", regex=False)
    text = text.mask(text.isin(MISSING))
    grouped_by_spaces = "^([-+]?\\d{1,3})[ '\xa0\u202f](\\d{3}\\b)"
    return (
        text.str.replace(grouped_by_spaces, r"\1\2", regex=True) if text.str.contains("[ '\xa0\u202f]").any() else text
    )


def _decimal_mark(table: Table, cleaned: dict[str, pd.Series], every_column: Iterable[pd.Series]) -> DecimalMark:
    with_commas = {name: text[text.str.contains(",", regex=False)] for name, text in cleaned.items()}
    found = {name: text for name, text in with_commas.items() if len(text)}
    if not found:
        return "point"
    if not all(text.str.fullmatch(GROUPED_BY_COMMAS).all() for text in found.values()):
        return "comma"
    if any(text.str.contains(".", regex=False).any() for text in every_column):
        return "point"
    name, text = next(iter(found.items()))
    raise table.error(
        f"the comma of '{text.iloc[0]}' in the column '{name}' may mark decimals or thousands. "
        "Set decimal_mark to comma or point."
    )
