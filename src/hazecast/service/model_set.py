"""Every model of one training, as files and a description of them."""

import shutil
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, field_validator

from hazecast.data.network import Level, Network
from hazecast.models.baselines.model import Baselines, learned_days
from hazecast.models.interface import Fitted, Model
from hazecast.models.registry import MODELS
from hazecast.service.model_settings import ModelSettings, as_of_this_release
from hazecast.storage.hashing import fingerprint


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class StoredPiece(_Part):
    """A `Fitted`, with files in place of its state."""

    model: str
    pollutant: str
    level: Level
    places: list[str]
    months: list[int]
    details: dict[str, Any]
    files: dict[str, str]
    """The path within the set of each file that the model asks for."""


class Check(_Part):
    name: str
    passed: bool
    detail: str
    ratio: float | None = None
    """Of the new RMSE to the old, where errors were compared."""

    def __str__(self) -> str:
        return f"{'Passed' if self.passed else 'Failed'}: {self.name} ({self.detail})"


class Description(_Part):
    trained_at: date
    """The models learned from what was complete at this day's issue time."""
    data_hash: str
    simulated: bool
    note: str
    settings: ModelSettings
    guidance: list[str]
    """The names of the sources."""
    guided_days: dict[str, int]
    """By variable of the guidance."""
    dropped_guidance: list[str] = []
    """Variables that had stopped coming before the training. A morning does not miss them."""
    daily_statistics: dict[str, str] = {}
    """Empty for a set of format 1, whose standards were all hazecast's own."""
    map_grid: str | None
    pieces: list[StoredPiece]
    scores: dict[str, float] = {}
    checks: list[Check] = []

    @field_validator("settings", mode="before")
    @classmethod
    def _from_any_release(cls, settings: Any) -> Any:
        return as_of_this_release(settings) if isinstance(settings, dict) else settings

    def pieces_of(self, model: str) -> list[StoredPiece]:
        return [piece for piece in self.pieces if piece.model == model]

    @property
    def sites(self) -> dict[str, list[str]]:
        """By pollutant: those that had enough history or, in a network's first weeks, those that the blend saw."""
        pieces = [*self.pieces_of("blend"), *self.pieces_of(Baselines.name)]
        return {piece.pollutant: piece.places for piece in pieces if piece.places}


class Files(Mapping[str, bytes]):
    """Each is read when it is asked for."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self.paths = paths

    def __getitem__(self, name: str) -> bytes:
        return self.paths[name].read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


class NewFiles(Files):
    """In a temporary folder that lasts as long as they do, since a large network's would take much of the memory."""

    def __init__(self) -> None:
        super().__init__({})
        self._folder = Path(mkdtemp(prefix="hazecast-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def add(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            self.paths.setdefault(name, self._folder / str(len(self.paths))).write_bytes(content)


@dataclass(frozen=True)
class ModelSet:
    about: Description
    files: Mapping[str, bytes]
    """By path within the set's folder."""
    version: int = 0
    """From 1, once stored."""

    @property
    def trained_at(self) -> pd.Timestamp:
        return pd.Timestamp(self.about.trained_at).as_unit("s")

    @property
    def data_hash(self) -> str:
        return self.about.data_hash

    @property
    def names(self) -> list[str]:
        """The models that were fitted."""
        outputs = (info for model in MODELS if self.about.pieces_of(model.name) for info in model.outputs)
        climate = ["climatology"] if any(piece.places for piece in self.about.pieces_of(Baselines.name)) else []
        return [*climate, *(info.name for info in outputs if info.kind == "learned")]

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.about.checks if not check.passed]

    def __str__(self) -> str:
        note = f" ({self.about.note})" if self.about.note else ""
        return f"version {self.version}, trained for {self.about.trained_at}: {', '.join(self.names)}{note}"

    def load(self, model: Model, piece: StoredPiece) -> Fitted:
        state = model.load({name: self.files[path] for name, path in piece.files.items()})
        return Fitted(state, piece.places, piece.level, piece.months, piece.details)


def training_days(models: ModelSet) -> dict[str, pd.DataFrame]:
    """By pollutant: the (date, site) values that a set learned from."""
    baselines = Baselines(models.about.settings)
    return {
        piece.pollutant: learned_days(models.load(baselines, piece).state[piece.pollutant])
        for piece in models.about.pieces_of(baselines.name)
    }


def stored_pieces(model: Model, fitted: Iterable[tuple[str, Fitted]]) -> Iterable[tuple[StoredPiece, dict[str, bytes]]]:
    """Each piece of a pollutant, and its files by path."""
    for number, (pollutant, piece) in enumerate(fitted):
        files = model.files(piece.state)
        paths = {name: f"{model.name}/{pollutant}/{number:04}.{name}" for name in files}
        described = {"level": piece.level, "places": piece.places, "months": piece.months, "details": piece.details}
        stored = StoredPiece.model_validate({"model": model.name, "pollutant": pollutant, "files": paths} | described)
        yield stored, {paths[name]: content for name, content in files.items()}


def map_grid(network: Network) -> str | None:
    """Patterns learned on one grid mean nothing on another."""
    if network.fields is None:
        return None
    return fingerprint([network.fields.values[axis].to_numpy().round(4).tolist() for axis in ("latitude", "longitude")])
