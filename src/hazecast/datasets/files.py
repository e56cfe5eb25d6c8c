"""What hazecast's own files share: a write replaces a file whole or not at all."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from kedro.io import AbstractDataset, DatasetError

from hazecast.messages.errors import InputError
from hazecast.storage.atomic import replacing

Data = TypeVar("Data")


@contextmanager
def saved_earlier(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, DatasetError) as error:
        cause = error.__cause__ or error
        raise InputError(f"{path}: cannot be read. Run the pipeline that makes it. ({cause})") from error


class FileDataset(AbstractDataset[Data, Data], Generic[Data]):
    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._filepath, self.metadata = Path(filepath), metadata

    @abstractmethod
    def _read(self, path: Path) -> Data: ...

    @abstractmethod
    def _write(self, data: Data, path: Path) -> None: ...

    def load(self) -> Data:
        with saved_earlier(self._filepath):
            return self._read(self._filepath)

    def save(self, data: Data) -> None:
        with replacing(self._filepath) as draft:
            self._write(data, draft)

    def _exists(self) -> bool:
        return self._filepath.is_file()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self._filepath)}
