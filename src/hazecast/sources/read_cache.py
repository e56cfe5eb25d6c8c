"""The recent rows of every input file, kept in SQLite. A reading goes on without it whenever it fails."""

import io
import logging
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

logger = logging.getLogger(__name__)

LOCK_WAIT_SECONDS = 30
FILES_A_COMMIT = 200
Result = TypeVar("Result")


class CachedFile(NamedTuple):
    """What is known of one file. Times are seconds from 1970."""

    path: str
    stamp: str
    """Its size and times of change."""
    horizon: int
    """Earlier rows are not kept."""
    first: int
    last: int
    newest: int
    """The last row that has a value and is not dated in the future."""


TABLES = {
    "entries": f"source, {', '.join(CachedFile._fields)}, checksum, PRIMARY KEY (source, path)",
    "contents": "source, path, rows, checksum, PRIMARY KEY (source, path)",
    "facts": "source, line, path, checksum, PRIMARY KEY (source, line)",
}


@dataclass
class ReadCache:
    """A `source` is a hash of all that decides how its files are parsed."""

    database: sqlite3.Connection
    _used: set[str] = field(default_factory=set)
    _puts: int = 0

    def entries(self, source: str) -> dict[str, CachedFile]:
        self._used.add(source)
        query = f"SELECT {', '.join(CachedFile._fields)}, checksum FROM entries WHERE source = ?"
        return {row[0]: CachedFile(*row) for row in self._verified(query, source)}

    def rows(self, source: str, path: str) -> pd.DataFrame:
        found = self._verified("SELECT rows, checksum FROM contents WHERE source = ? AND path = ?", source, path)
        if not found:
            raise sqlite3.DatabaseError(f"the rows of {path} are lost")
        return pd.read_feather(io.BytesIO(found[0][0]))

    def facts(self, source: str) -> str:
        """Each line that any file has ever had, those of later files first."""
        query = "SELECT line, checksum FROM facts WHERE source = ? ORDER BY path DESC, rowid DESC"
        return "\n".join(line for (line,) in self._verified(query, source))

    def put(self, source: str, entry: CachedFile, rows: pd.DataFrame, facts: str) -> None:
        rows.to_feather(table := io.BytesIO(), compression="zstd")
        content = table.getvalue()
        self.database.execute(
            f"REPLACE INTO entries VALUES (?, ?{', ?' * len(entry)})", [source, *entry, _checksum(*entry)]
        )
        self.database.execute(
            "REPLACE INTO contents VALUES (?, ?, ?, ?)", [source, entry.path, content, _checksum(content)]
        )
        self.database.executemany(
            "INSERT INTO facts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET path = max(path, excluded.path)",
            [(source, line, entry.path, _checksum(line)) for line in facts.splitlines()],
        )
        self._puts += 1
        if self._puts % FILES_A_COMMIT == 0:
            self._save_progress()

    def drop_unused(self) -> None:
        """After a finished read, so that the cache does not grow with every change of settings."""
        known = {source for (source,) in self.database.execute("SELECT DISTINCT source FROM entries")}
        for table in TABLES:
            self.database.executemany(f"DELETE FROM {table} WHERE source = ?", [[old] for old in known - self._used])

    def _save_progress(self) -> None:
        version = self.database.execute("PRAGMA data_version").fetchone()
        self.database.execute("COMMIT")
        self.database.execute("BEGIN IMMEDIATE")
        if self.database.execute("PRAGMA data_version").fetchone() != version:
            raise BlockingIOError("another run has changed it")

    def _verified(self, query: str, *parameters: str) -> list[list[Any]]:
        """The rows of a query without their last column, which is their checksum. SQLite keeps none of its own."""
        rows = []
        for *values, checksum in self.database.execute(query, parameters):
            if _checksum(*values) != checksum:
                raise sqlite3.DatabaseError("it is damaged")
            rows.append(values)
        return rows


def _checksum(*values: object) -> int:
    return zlib.crc32(b"".join(value if isinstance(value, bytes) else f"{value},".encode() for value in values))


def with_cache(path: Path, read: Callable[[ReadCache], Result]) -> Result:
    """Read with the cache at `path`; if that is damaged, with a new one; and failing that, with none."""
    for damaged in (False, True):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if damaged:
                path.unlink(missing_ok=True)
            return _read_with(path, read)
        except (sqlite3.Error, OSError) as error:
            logger.warning("The cache %s cannot be used (%s), so every file is read again.", path, error)
            if isinstance(error, OSError) or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                break
    return _read_with(":memory:", read)


def _read_with(path: Path | str, read: Callable[[ReadCache], Result]) -> Result:
    with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database:
        # A run that waits here holds no lock meanwhile, so two cannot wait for each other.
        database.execute("BEGIN IMMEDIATE")
        for table, columns in TABLES.items():
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        cache = ReadCache(database)
        result = read(cache)
        cache.drop_unused()
        database.execute("COMMIT")
        return result
