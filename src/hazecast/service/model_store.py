"""Sets of models on disk, and which of them is in service.

A set's folder appears whole and is never changed, and one small file lists the sets in service, of every issue hour.
So readers need no lock.
"""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from hazecast.messages.errors import InputError, RunFirst
from hazecast.messages.validation import validated
from hazecast.service.model_migrations import from_format_1
from hazecast.service.model_set import Description, Files, ModelSet
from hazecast.storage.atomic import replacing
from hazecast.storage.hashing import file_hash
from hazecast.storage.sealed import DamagedError, read_sealed, write_sealed

FORMAT = 2
POINTER_FORMAT = 1
MANIFEST = "manifest.json"
REMEDY = "Restore it from a backup, go back with `--pipelines rollback`, or train again"


@dataclass(frozen=True)
class ModelStore:
    folder: Path
    hour: int | None = None
    """The issue hour whose service is meant, or else any. Versions are counted across all hours."""

    def at(self, hour: int) -> "ModelStore":
        return ModelStore(self.folder, hour)

    @property
    def versions(self) -> list[int]:
        return sorted(int(path.name[1:]) for path in self.folder.glob("v[0-9]*") if path.name[1:].isdigit())

    @property
    def served(self) -> list[int]:
        """The versions put into service and not taken back, the current one last."""
        return [version for version in self._listed() if self.hour is None or self._may_be_for(version, self.hour)]

    def path_of(self, version: int) -> Path:
        return self.folder / f"v{version:04}"

    def load(self, version: int) -> ModelSet:
        if version not in self.versions:
            stored = ", ".join(map(str, self.versions)) or "none"
            raise InputError(f"{self.folder}: there are no models of version {version}. Stored versions: {stored}")
        return read_models(self.path_of(version))

    def in_service(self, date: pd.Timestamp | None = None) -> ModelSet:
        """The current models. For an earlier `date`, the last in service that had not learned from its future."""
        for version in reversed(self._listed()):
            if self.hour is not None and not self._may_be_for(version, self.hour):
                continue
            models = self.load(version)
            if date is None or models.trained_at <= date:
                return models
        if self.served:
            raise InputError(
                f"The models in service learned from days after {date:%Y-%m-%d}. To replay that morning, "
                "run train and then forecast with this issue_time and another output_dir"
            )
        scope = f" for the {self.hour:02}:00 issue" if self._listed() else ""
        raise RunFirst(f"No models are in service{scope}.", "train")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by whatever changes the store. The system frees the lock of a killed run."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.folder}: another run is changing these models. Wait for it to end") from None
        with lock:
            for left_by_a_kill in self.folder.glob(".partial-*"):
                shutil.rmtree(left_by_a_kill)
            yield

    @property
    def checkpoints(self) -> Path:
        """The finished fits of a training that has not been stored yet."""
        return self.folder / ("unfinished" if self.hour is None else f"unfinished_{self.hour:02}")

    def put(self, models: ModelSet) -> ModelSet:
        """Store a new set, and serve it unless it failed a check. One that is stored already is served regardless."""
        with self.locked():
            if models.version:
                return self.serve(models.version)
            version = self.add(models)
            shutil.rmtree(self.at(models.about.settings.issue_hour).checkpoints, ignore_errors=True)
            return self.load(version) if models.failed_checks else self.serve(version)

    def add(self, models: ModelSet) -> int:
        """Store a set under the next version, without serving it."""
        version = max(self.versions, default=0) + 1
        with replacing(self.path_of(version)) as draft:
            for name, content in models.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            checksums = {name: file_hash(draft / name) for name in models.files}
            about = models.about.model_dump(mode="json")
            write_sealed(draft / MANIFEST, FORMAT, {"version": version, "about": about, "files": checksums})
        return version

    def serve(self, version: int) -> ModelSet:
        """Put a stored set into service, once it has been read back whole. Its hour's later sets are taken back."""
        models = self.load(version)
        listed = self._listed() if _is_sound(self._pointer) else []
        later = listed[listed.index(version) :] if version in listed else []
        taken_back = [other for other in later if self._may_be_for(other, models.about.settings.issue_hour)]
        earlier = [other for other in listed if other not in taken_back]
        with replacing(self._pointer) as draft:
            write_sealed(draft, POINTER_FORMAT, [*earlier, version])
        return models

    def previous(self) -> int:
        if len(self.served) < 2:
            raise InputError(f"{self.folder}: no earlier models were in service, so there are none to go back to")
        return self.served[-2]

    def _listed(self) -> list[int]:
        remedy = "Name a version with `--pipelines rollback --params model_version=N`"
        return read_sealed(self._pointer, POINTER_FORMAT, remedy) if self._pointer.exists() else []

    def _may_be_for(self, version: int, hour: int) -> bool:
        """A set that cannot be read may be any hour's, so that an older one never takes its place unnoticed."""
        try:
            return _manifest(self.path_of(version))["about"]["settings"]["issue_hour"] == hour
        except InputError:
            return True

    @property
    def _pointer(self) -> Path:
        return self.folder / "in_service.json"


def _manifest(folder: Path) -> Any:
    return read_sealed(folder / MANIFEST, FORMAT, REMEDY, {1: from_format_1})


def read_models(folder: Path) -> ModelSet:
    """Every file is checked now, so that a fault shows before the season that needs it."""
    manifest = _manifest(folder)
    paths = {name: folder / name for name in manifest["files"]}
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda path: path.is_file() and file_hash(path), paths.values())
        for (name, path), checksum in zip(paths.items(), found, strict=True):
            if checksum != manifest["files"][name]:
                raise DamagedError.of(path, REMEDY)
    return ModelSet(
        validated(Description, manifest["about"], str(folder / MANIFEST)), Files(paths), manifest["version"]
    )


def _is_sound(path: Path) -> bool:
    try:
        read_sealed(path, POINTER_FORMAT, "")
    except DamagedError:
        return False
    return True
