"""A table's columns of values as variables in their own units."""

import numpy as np
import pandas as pd

from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError
from hazecast.sources.cells import column_key
from hazecast.sources.conventions import Conventions
from hazecast.sources.flags import flagged_by_columns, without_codes
from hazecast.sources.headers import decorated_variable, is_bookkeeping, name_and_unit, split_header
from hazecast.sources.numbers import NotANumberError, looks_numeric, parse_numbers
from hazecast.sources.plausibility import convert_keeping_codes
from hazecast.sources.table_mapping import TableMapping
from hazecast.sources.tables import Table

UNIT_COLUMNS = ["unit", "units", "conc unit", "unit of measure", "units of measure", "unit of measurement"]


def variables_by_header(table: Table, keys: list[str]) -> dict[str, str]:
    """Each column that is not among the `keys` and holds a variable, with its `name [unit]`."""
    for header in table.repeated.values():
        if split_header(header)[0] in VARIABLES:
            raise table.error(f"the column '{header}' stands twice")
    taken = set(map(column_key, keys))
    names = {
        header: split_header(header)[0]
        for header in table.rows
        if column_key(header) not in taken and header not in table.repeated and not is_bookkeeping(header)
    }
    variables = {}
    for header, name in names.items():
        unit = name_and_unit(header)[1] or table.units.get(header)
        meant = decorated_variable(name_and_unit(header)[0]) if unit else None
        if meant and meant not in names.values():
            variables[header] = f"{meant} [{unit}]"
        elif name in VARIABLES or (name and looks_numeric(table.rows[header])):
            variables[header] = header
    return variables


def read_values(
    table: Table, columns: dict[str, str], mapping: TableMapping, conventions: Conventions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(row, variable): the values, and whether each is flagged. `columns` has the `name [unit]` of each."""
    if not columns:
        raise InputError("no column holds a variable, such as 'pm25 [ug/m3]'")
    names = {column: split_header(header)[0] for column, header in columns.items()}
    numbers, flagged = _numbers(table, names, mapping, conventions)
    values = {}
    for column, name in names.items():
        if name in values:
            twins = [other for other in names if names[other] == name]
            raise InputError(f"two columns hold {name}: '{twins[0]}' and '{twins[1]}'")
        written = numbers[column]
        if column in mapping.blank_is_zero:
            written = written.mask(table.column(column).isna(), 0)
        if codes := mapping.missing_in(column):
            written = written.mask(written.isin(pd.to_numeric(pd.Series(codes), errors="coerce")))
        values[name] = written.to_numpy()
        for unit, rows in _units(table, column, columns, written, mapping) if name in VARIABLES else ():
            if unit != VARIABLES[name].unit:
                converted = convert_keeping_codes(values[name], name, unit, conventions.reference_temperature)
                values[name] = np.where(rows, converted, values[name])
    return pd.DataFrame(values, copy=False), flagged.rename(columns=names)


def _numbers(
    table: Table, names: dict[str, str], mapping: TableMapping, conventions: Conventions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    directions = [column for column, name in names.items() if name == "wind_direction"]
    flagged = flagged_by_columns(table, list(names), mapping)
    if not mapping.codes:
        try:  # Most tables hold plain numbers, and are spared the search for codes.
            return parse_numbers(table, names, conventions.decimal_mark, directions), flagged
        except NotANumberError:
            pass
    plain, marked = without_codes(table, list(names), mapping)
    try:
        return parse_numbers(plain, names, conventions.decimal_mark, directions), flagged | marked
    except NotANumberError as error:
        raise InputError(
            f"{error}. A mapping's `missing`, `codes` or `flag_marks` can say what such text means."
        ) from error


def unit_column(table: Table) -> str | None:
    return next(filter(None, map(table.find, UNIT_COLUMNS)), None)


def _units(
    table: Table, column: str, columns: dict[str, str], numbers: pd.Series, mapping: TableMapping
) -> list[tuple[str, bool | np.ndarray]]:
    """Each unit of a column with its rows: from the mapping, or else the header, the row of units or their column."""
    name, unit = split_header(columns[column])
    header = mapping.unit_column or (unit_column(table) if len(columns) == 1 else None)
    stated = table.column(header).astype("str").mask(numbers.isna(), "") if header else None
    distinct = [one for one in stated.dropna().unique() if one] if stated is not None else []
    if unit and len({column_key(one).replace("\N{GREEK SMALL LETTER MU}", "u") for one in distinct}) > 1:
        raise InputError(
            f"'{header}' gives '{column}' in {' and '.join(distinct)}. Choose its rows with `where`, or map it as "
            f"'{name}' with no unit, and each row is converted from its own."
        )
    if unit := unit or table.units.get(table.header(column)):
        return [(unit, True)]
    if stated is not None and not stated.hasnans:
        return [(one, (stated == one).to_numpy()) for one in distinct]
    if unit := name_and_unit(table.header(column))[1]:
        return [(unit, True)]
    raise InputError(f"the column '{column}' needs its unit, as in '{name} [{VARIABLES[name].unit}]'")
