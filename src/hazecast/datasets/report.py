"""The report's figures and tables, as files beside it."""

import base64
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import pandas as pd
from kedro.io import AbstractDataset, DatasetError
from kedro_datasets._typing import ImagePreview
from PIL import Image

from hazecast.datasets.files import FileDataset
from hazecast.datasets.tables import CsvDataset
from hazecast.storage.atomic import replacing

Exhibit: TypeAlias = bytes | pd.DataFrame | None


class ExhibitsDataset(AbstractDataset[dict[str, Exhibit], NoReturn]):
    """A file for each name. One that is None is removed, lest an earlier run's pass for this one's."""

    def __init__(self, path: str, suffix: str, metadata: dict[str, Any] | None = None) -> None:
        self._path, self._suffix, self.metadata = Path(path), suffix, metadata

    def save(self, data: dict[str, Exhibit]) -> None:
        for name, exhibit in data.items():
            path = self._path / f"{name}{self._suffix}"
            if exhibit is None:
                path.unlink(missing_ok=True)
            elif isinstance(exhibit, bytes):
                with replacing(path) as draft:
                    draft.write_bytes(exhibit)
            else:
                CsvDataset(str(path)).save(exhibit)

    def load(self) -> NoReturn:
        raise DatasetError(f"Read the files in {self._path}")

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._path)}


class PreviewDataset(FileDataset[list[Image.Image]]):
    """Images, one above the other in a PNG file that Kedro-Viz shows. With none, there is no file."""

    def save(self, data: list[Image.Image]) -> None:
        if data:
            super().save(data)
        else:
            self._filepath.unlink(missing_ok=True)

    def _write(self, data: list[Image.Image], path: Path) -> None:
        sheet = Image.new("RGB", (max(image.width for image in data), sum(image.height for image in data)), "white")
        top = 0
        for image in data:
            sheet.paste(image, (0, top))
            top += image.height
        sheet.save(path, compress_level=1)

    def _read(self, path: Path) -> list[Image.Image]:
        return [Image.open(path).convert("RGB")]

    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self._filepath.read_bytes()).decode())
