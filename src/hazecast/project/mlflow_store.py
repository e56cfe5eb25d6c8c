"""Keeps MLflow's store usable, and its failures away from forecasts."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

logger = logging.getLogger(__name__)

SQLITE = "sqlite:///"
LOCK_SECONDS = 60
ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}
"""Where MLflow keeps absolute paths. It has no call that changes them."""


@contextmanager
def never_fatal() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _warn_once(str(error).partition("\n")[0] or type(error).__name__)


@cache
def _warn_once(cause: str) -> None:
    logger.warning("MLflow's record of this run is incomplete, which changes no result: %s", cause)


@contextmanager
def mended_store(uri: str, project: Path, artifacts: str | None) -> Iterator[None]:
    """Open the store inside this block. Runs take turns, so one that is being made is not taken for half made."""
    if not uri.startswith(SQLITE):
        yield
        return
    path = Path(uri.removeprefix(SQLITE))
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock", timeout=LOCK_SECONDS):
        if path.exists() and not _is_whole(path):
            _set_aside(path)
        if path.exists() and artifacts and "://" not in artifacts and not Path(artifacts).is_absolute():
            _follow_move(path, project, Path(artifacts))
        yield
        _run_pragma(path, "journal_mode = wal")  # A write then waits for the disk once, not three times.


def flush_store(uri: str) -> None:
    """Empty the write-ahead log into the store, so that a copy of that one file is whole."""
    if uri.startswith(SQLITE):
        _run_pragma(Path(uri.removeprefix(SQLITE)), "wal_checkpoint(truncate)")


def _run_pragma(path: Path, pragma: str) -> None:
    with closing(sqlite3.connect(path)) as store, suppress(sqlite3.OperationalError):  # Another run is using it.
        store.execute(f"pragma {pragma}")


def _is_whole(path: Path) -> bool:
    """MLflow adds an experiment only once it has made every table. A store that is busy or unreadable raises."""
    with closing(sqlite3.connect(path)) as store:
        try:
            return store.execute("select count(*) from experiments").fetchone()[0] > 0
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB"):
                return False
            raise


def _set_aside(path: Path) -> None:
    kept = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    for part in [*path.parent.glob(f"{path.name}-*"), path]:  # SQLite's journals go with it.
        part.rename(f"{kept}{part.name.removeprefix(path.name)}")
    logger.warning("%s was damaged or half made. It is kept as %s, and a new store is begun.", path, kept.name)


def _follow_move(path: Path, project: Path, artifacts: Path) -> None:
    """Point a moved or copied project's store at the artifacts that came with it."""
    here, ending = (project / artifacts).as_uri(), (Path("/") / artifacts).as_uri().removeprefix("file://")
    with closing(sqlite3.connect(path)) as store, store:
        places = {place for [place] in store.execute("select artifact_location from experiments") if place}
        for before in (place for place in places - {here} if place.startswith("file:") and place.endswith(ending)):
            for table, column in ARTIFACT_COLUMNS.items():
                store.execute(
                    f"update {table} set {column} = :here || substr({column}, length(:before) + 1) "
                    f"where instr({column} || '/', :before || '/') = 1",
                    {"here": here, "before": before},
                )
