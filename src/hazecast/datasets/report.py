"""The report's figures and tables, as files beside it."""

from pathlib import Path
from typing import Any, NoReturn

import pandas as pd
from kedro.io import AbstractDataset, DatasetError
from kedro_datasets.matplotlib import MatplotlibDataset
from PIL import Image

from hazecast.storage.spreadsheet import write_csv

Exhibits = dict[str, bytes | pd.DataFrame | None]


class ExhibitsDataset(AbstractDataset[Exhibits, NoReturn]):
    """A file for each name. One that is None is removed, lest an earlier run's pass for this one's.

    Other files in the folder stay, which a `PartitionedDataset` would delete.
    """

    def __init__(self, path: str, suffix: str, metadata: dict[str, Any] | None = None) -> None:
        self._path, self._suffix, self.metadata = Path(path), suffix, metadata

    def save(self, data: Exhibits) -> None:
        self._path.mkdir(parents=True, exist_ok=True)
        for name, exhibit in data.items():
            path = self._path / f"{name}{self._suffix}"
            if exhibit is None:
                path.unlink(missing_ok=True)
            elif isinstance(exhibit, bytes):
                path.write_bytes(exhibit)
            else:
                with path.open("wb") as file:
                    write_csv(exhibit, file)

    def load(self) -> NoReturn:
        raise DatasetError(f"Read the files in {self._path}")

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._path)}


class PreviewDataset(MatplotlibDataset):
    """Figures that are drawn already, one above the other in a PNG file. With none, there is no file."""

    def __init__(self, filepath: str, **options: Any) -> None:
        super().__init__(filepath=filepath, **options)
        self.path = Path(filepath)

    def save(self, data: list[Image.Image]) -> None:
        if not data:
            self.path.unlink(missing_ok=True)
            return
        sheet = Image.new("RGB", (max(image.width for image in data), sum(image.height for image in data)), "white")
        top = 0
        for image in data:
            sheet.paste(image, (0, top))
            top += image.height
        self.path.parent.mkdir(parents=True, exist_ok=True)
        sheet.save(self.path, compress_level=1)
