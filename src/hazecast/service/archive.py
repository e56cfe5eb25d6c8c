"""The archive of everything issued. A version, once there, is never written again.

A date's versions are counted across its issue hours.

2024-07-01/v1/issue.json    the heading, the format version and each table's hash
2024-07-01/v1/*.parquet     the tables
2024-07-01/v1/bulletin.html the page that went out
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

import pandas as pd
from filelock import FileLock
from pyarrow import BufferReader
from pyarrow.parquet import ParquetFile

from hazecast.data.forecasts import FORECAST_COLUMNS, forecast_table
from hazecast.messages.errors import InputError, RunFirst
from hazecast.service.bulletin import Bulletin, Heading
from hazecast.storage.atomic import replacing
from hazecast.storage.hashing import file_hash
from hazecast.storage.sealed import DamagedError, read_sealed, write_sealed

FORMAT = 1
INDEX = "issue.json"
NEVER = pd.Timestamp("1900-01-01")
REMEDY = "Restore it from a backup, or move its folder out of the archive"
TABLES = [field.name for field in fields(Bulletin) if field.name != "heading"]
NewBulletin = tuple[Bulletin, Callable[[Bulletin], str]]
"""A bulletin, and what draws its page once the archive has given it a version."""


@dataclass(frozen=True)
class BulletinArchive:
    folder: Path
    hour: int | None = None
    """The issue hour whose bulletins are read, or else all."""

    def at(self, hour: int | None) -> "BulletinArchive":
        return BulletinArchive(self.folder, hour)

    def add(self, bulletin: Bulletin, page: Callable[[Bulletin], str]) -> tuple[Bulletin, str]:
        """Keep the bulletin as its date's next version, with its page. A version appears whole or not at all."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            day = bulletin.heading.date
            version, reissue = max(self.at(None).versions(day), default=0) + 1, True
            with suppress(InputError):
                reissue = bool(self.at(bulletin.heading.issue_hour).versions(day))
            counted = bulletin.heading.model_copy(update={"version": version, "reissue": reissue})
            bulletin = replace(bulletin, heading=counted)
            text = page(bulletin)
            with replacing(self.path(day, version)) as draft:
                draft.mkdir()
                for name in TABLES:
                    getattr(bulletin, name).to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")
                (draft / "bulletin.html").write_text(text, encoding="utf-8")
                hashes = {path.name: file_hash(path) for path in sorted(draft.iterdir())}
                write_sealed(
                    draft / INDEX, FORMAT, {"heading": bulletin.heading.model_dump(mode="json"), "hashes": hashes}
                )
        return bulletin, text

    def path(self, day: date, version: int) -> Path:
        return self.folder / f"{day:%Y-%m-%d}" / f"v{version}"

    def dates(self, first: date | None = None, last: date | None = None) -> list[date]:
        """Those with a bulletin, in order."""
        names = (path.name for path in self.folder.glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"))
        span = f"{first or date(1000, 1, 1):%Y-%m-%d}", f"{last or date.max:%Y-%m-%d}"
        days = sorted(date.fromisoformat(name) for name in names if span[0] <= name <= span[1])
        return [day for day in days if self.versions(day)]

    def versions(self, day: date) -> list[int]:
        names = (path.name[1:] for path in self.path(day, 0).parent.glob("v*"))
        versions = sorted(int(name) for name in names if name.isdecimal())
        return [
            version for version in versions if self.hour is None or self.heading(day, version).issue_hour == self.hour
        ]

    def headings(self, day: date) -> list[Heading]:
        """In the order of their issue times, and then of their making."""
        return sorted((self.heading(day, version) for version in self.versions(day)), key=lambda one: one.issue_hour)

    def latest(self) -> Bulletin:
        if not (dates := self.dates()):
            raise RunFirst("Nothing has been issued yet.", "forecast")
        return self.read(dates[-1], self.headings(dates[-1])[-1].version)

    def last_issued(self) -> pd.Timestamp:
        """The latest issue time of a bulletin that was no replay, or `NEVER`. A damaged one is passed over."""
        for day in reversed(self.dates()):
            with suppress(InputError):
                if times := [heading.issue_time for heading in self.headings(day) if not heading.replay]:
                    return pd.Timestamp(times[-1]).as_unit("s")
        return NEVER

    def heading(self, day: date, version: int) -> Heading:
        return Heading.model_validate(read_sealed(self.path(day, version) / INDEX, FORMAT, REMEDY)["heading"])

    def table(self, day: date, version: int, name: str) -> pd.DataFrame:
        folder = self.path(day, version)
        path, hashes = folder / f"{name}.parquet", read_sealed(folder / INDEX, FORMAT, REMEDY)["hashes"]
        if path.name not in hashes:  # A table that an earlier release did not keep.
            return pd.DataFrame()
        try:
            return _checked_table(path.read_bytes(), hashes[path.name]).copy(deep=False)
        except (FileNotFoundError, ValueError):
            raise DamagedError.of(path, REMEDY) from None

    def read(self, day: date, version: int | None = None) -> Bulletin:
        """The latest version, unless one is named."""
        version = version or self.versions(day)[-1]
        return Bulletin(self.heading(day, version), **{name: self.table(day, version, name) for name in TABLES})

    def forecasts(self, first: date | None = None, last: date | None = None, fallbacks: bool = False) -> pd.DataFrame:
        """The forecast table of each date's first version at the hour, so that a reissue cannot better the record.

        Climatology that went out in the blend's place is left out, unless `fallbacks`.
        """
        tables = []
        for day in self.dates(first, last):
            version = self.versions(day)[0]
            table = self.table(day, version, "forecasts").assign(protocol=self.heading(day, version).protocol)
            tables.append(table.loc[~table["fallback"] | fallbacks, table.columns.intersection(list(FORECAST_COLUMNS))])
        return forecast_table(tables, "")


@lru_cache(maxsize=128)
def _checked_table(content: bytes, checksum: str) -> pd.DataFrame:
    """A morning looks at a month of forecasts twice, and most days have the same places."""
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError("the checksum differs")
    return ParquetFile(BufferReader(content)).read(use_threads=False).to_pandas(use_threads=False)
