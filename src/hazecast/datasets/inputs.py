"""A study's inputs: the user's folder, named files, downloads, or a simulated network."""

import os
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

from kedro.io import AbstractDataset, DatasetError

from hazecast.download.settings import Keys, gather_keys
from hazecast.messages.errors import InputError
from hazecast.messages.validation import validated
from hazecast.simulation.network import Simulation
from hazecast.sources.archive.store import Store
from hazecast.sources.folder import folder_inputs
from hazecast.sources.history import History
from hazecast.sources.inputs import Inputs
from hazecast.sources.study import Study

Loaded = TypeVar("Loaded")


class _InputsDataset(AbstractDataset[NoReturn, Loaded], Generic[Loaded]):
    def __init__(self, path: str = "", metadata: dict[str, Any] | None = None, **recipe: Any) -> None:
        self._path, self._recipe, self.metadata = Path(path), recipe, metadata

    def save(self, data: NoReturn) -> None:
        raise DatasetError("Inputs are never written")

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._path)}


class InputFolderDataset(_InputsDataset[Inputs]):
    def load(self) -> Inputs:
        return folder_inputs(self._path)


class StudyDataset(_InputsDataset[Inputs]):
    """Takes the fields of `Study`. Relative file names start at `path`."""

    def load(self) -> Inputs:
        return validated(Study, self._recipe, "The catalog's inputs").inputs(self._path)


class SimulatedDataset(_InputsDataset[Inputs]):
    """Takes the fields of `Simulation`, and the `input_dir` that a user gave, which is a mistake."""

    def load(self) -> Inputs:
        recipe = dict(self._recipe)
        if folder := recipe.pop("input_dir", None):
            raise InputError(f"This study is simulated, and would not read {folder}. For your data, add: --env own")
        return validated(Simulation, recipe, "The catalog's inputs").inputs()


class ArchiveDataset(_InputsDataset[Store]):
    """The folder that downloads add to, piece by piece."""

    def load(self) -> Store:
        return Store(self._path)

    def save(self, data: Store) -> None:
        """Each piece was written as it arrived, so that a download can resume."""
        if data.folder != self._path:
            raise InputError(f"The catalog's archive is {self._path}, but its stored_archive is {data.folder}")


class HistoryDataset(_InputsDataset[History]):
    """`path` is the cache of recent rows, and `network` the saved network."""

    def load(self) -> History:
        return History(self._path, Path(self._recipe["network"]))

    def save(self, data: History) -> None:
        """Each file's rows were added as it was read."""


class KeysDataset(_InputsDataset[Keys]):
    """Services' keys, from the entry's `credentials` or else from the environment."""

    def load(self) -> Keys:
        return gather_keys(self._recipe.get("credentials") or {}, os.environ)
