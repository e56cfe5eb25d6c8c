"""Tables: CSV for people, Parquet between pipelines. kedro-datasets reads and previews them.

Its own writes could leave half a file in place of a whole one, so these replace a file whole or not at all.
"""

from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from kedro_datasets.pandas import csv_dataset, parquet_dataset

from hazecast.data.curves import curve_table
from hazecast.data.forecasts import forecast_table
from hazecast.datasets.files import saved_earlier
from hazecast.messages.validation import check_format
from hazecast.storage.atomic import replacing
from hazecast.storage.spreadsheet import FORMULA_START, write_csv

FORMAT = 1


class CsvDataset(csv_dataset.CSVDataset):
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    DEFAULT_LOAD_ARGS: ClassVar[dict[str, Any]] = {
        "dtype": dict.fromkeys(["site", "group", "region", "source", "member"], "str"),
        "keep_default_na": False,
        "na_values": "",
    }

    def __init__(self, filepath: str, **options: Any) -> None:
        super().__init__(filepath=filepath, **options)
        self.path = Path(filepath)

    def save(self, data: pd.DataFrame) -> None:
        with replacing(self.path) as draft, draft.open("wb") as file:
            write_csv(data, file)

    def load(self) -> pd.DataFrame:
        with saved_earlier(self.path):
            table = super().load()
        for name in table.select_dtypes("str"):
            table[name] = table[name].str.replace(f"^'({FORMULA_START})", r"\1", regex=True)
        return table


class KeptCsvDataset(CsvDataset):
    """A table that later nodes of the same run read. They get it from memory, with its types, which CSV would lose."""

    _kept: pd.DataFrame | None = None

    def save(self, data: pd.DataFrame) -> None:
        super().save(data)
        self._kept = data

    def load(self) -> pd.DataFrame:
        return super().load().astype({"date": "datetime64[s]"}) if self._kept is None else self._kept


class ModelCsvDataset(CsvDataset):
    """A table that a model's pipeline writes. It is empty if that has not been run."""

    def load(self) -> pd.DataFrame:
        return super().load() if self.path.exists() else pd.DataFrame()


class ParquetDataset(parquet_dataset.ParquetDataset):
    """With the version of its format."""

    def __init__(self, filepath: str, **options: Any) -> None:
        super().__init__(filepath=filepath, **options)
        self.path = Path(filepath)

    def save(self, data: pd.DataFrame) -> None:
        versioned = data.copy(deep=False)
        versioned.attrs["format"] = FORMAT
        with replacing(self.path) as draft:
            versioned.to_parquet(draft, index=False)

    def load(self) -> pd.DataFrame:
        with saved_earlier(self.path):
            table = super().load()
        check_format(self.path, table.attrs.get("format"), FORMAT)
        return table


class CurvesDataset(ParquetDataset):
    """A model that has not been run has no rows."""

    def load(self) -> pd.DataFrame:
        return super().load() if self.path.exists() else curve_table([])


class ForecastsDataset(ParquetDataset):
    """A model that has not been run has no rows."""

    def load(self) -> pd.DataFrame:
        return super().load() if self.path.exists() else forecast_table([], "")
