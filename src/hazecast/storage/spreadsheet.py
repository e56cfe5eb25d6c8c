"""CSV files that open rightly in a spreadsheet."""

import codecs
import re
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

FORMULA_START = r"[=+\-@\t\r]"


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    columns, all_ascii = {}, True
    for name, values in table.items():
        column = pa.array(values)
        if values.dtype == "str":
            texts = column.unique().drop_null().to_pylist()
            all_ascii &= "".join(texts).isascii()
            if any(re.match(FORMULA_START, text) for text in texts):
                column = pyarrow.compute.replace_substring_regex(column, f"^({FORMULA_START})", r"'\1")
            if "" in texts:
                column = pyarrow.compute.if_else(pyarrow.compute.equal(column, ""), None, column)
        elif values.dtype.kind == "M" and str(name).endswith("date"):
            column = column.cast(pa.date32())
        columns[str(name)] = column
    if not all_ascii:
        file.write(codecs.BOM_UTF8)  # Without it, Excel garbles Korean names.
    pyarrow.csv.write_csv(pa.table(columns), file)
