"""The scope that keeps to some days, and parses only the files that have changed."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hazecast.data.cuts import STITCHED_HOURS
from hazecast.messages.errors import InputError
from hazecast.sources.read_cache import CachedFile, ReadCache
from hazecast.sources.scope import Parse, Parsed, Scope
from hazecast.storage.hashing import file_hash, fingerprint

DATED_BY = ["run_time", "issue_time", "time"]
SECONDS_AHEAD = 3600 * STITCHED_HOURS
EARLIEST, LATEST = -(2**40), 2**40
NO_ROWS = pd.DataFrame()


@functools.cache
def _code() -> list[str]:
    package = Path(__file__).parents[1]
    return [file_hash(path) for folder in ("sources", "data") for path in sorted((package / folder).rglob("*.py"))]


@dataclass
class Window(Scope):
    """The rows from `first` to `last`, in seconds from 1970. By default none: the cache is only refreshed."""

    cache: ReadCache
    keep_seconds: int
    """How much of the end of each file the next window is likely to need."""
    unread: dict[Path, str]
    """Collects why files were left out."""
    first: int = LATEST
    last: int = LATEST
    newest: int = EARLIEST
    """The latest `CachedFile.newest` met so far."""
    whole = False

    def each(self, paths: Iterable[Path], recipe: object, parse: Parse) -> Iterator[Parsed]:
        source = fingerprint(recipe, _code())
        entries = self.cache.entries(source)
        for path in paths:
            if path in self.unread:
                continue
            entry, rows = entries.get(str(path)), None
            try:
                status = path.stat()
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                if entry is None or entry.stamp != stamp or self.first < entry.horizon:
                    entry, rows = self._refresh(source, path, stamp, parse(path))
            except (InputError, FileNotFoundError) as error:
                self.unread[path] = str(error)
                continue
            self.newest = max(self.newest, entry.newest)
            if entry.last < self.first or entry.first > self.last + SECONDS_AHEAD:
                yield Parsed(NO_ROWS)
            else:
                yield Parsed(self._within(self.cache.rows(source, entry.path) if rows is None else rows))
        yield Parsed(NO_ROWS, self.cache.facts(source))

    def _within(self, rows: pd.DataFrame) -> pd.DataFrame:
        starts, ends = _spans(rows)
        return rows[(ends >= self.first) & (starts <= self.last + (0 if "run_time" in rows else SECONDS_AHEAD))]

    def _refresh(self, source: str, path: Path, stamp: str, parsed: Parsed) -> tuple[CachedFile, pd.DataFrame]:
        starts, ends = _spans(parsed.rows)
        numbers = parsed.rows.select_dtypes("float")
        filled = numbers.notna().any(axis=1) | (numbers.shape[1] == 0)
        newest = _or(ends[filled & (ends <= pd.Timestamp.now("UTC").timestamp())].max(), EARLIEST)
        horizon = min(self.first, newest - self.keep_seconds)
        horizon = horizon if (ends < horizon).any() else EARLIEST
        recent = (ends >= horizon).to_numpy()
        span = _or(starts[recent].min(), LATEST), _or(ends[recent].max(), EARLIEST)
        entry, rows = CachedFile(str(path), stamp, horizon, *span, newest), parsed.rows[recent].reset_index(drop=True)
        self.cache.put(source, entry, rows, parsed.facts)
        return entry, rows


def _spans(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """When each row starts and ends. A row with no time has NaN."""
    starts = rows[next(name for name in DATED_BY if name in rows)]
    first, last = (
        (times - pd.Timestamp(0, unit="s")).dt.total_seconds() for times in (starts, rows.get("until", starts))
    )
    return first, last


def _or(seconds: float, default: int) -> int:
    return default if pd.isna(seconds) else int(seconds)
