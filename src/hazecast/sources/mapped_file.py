"""One table, read through its mapping."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError
from hazecast.sources import overlaps, reshaping
from hazecast.sources.arrays import KEYS
from hazecast.sources.conventions import Conventions
from hazecast.sources.headers import names_a_series, split_header
from hazecast.sources.sites import listed_or_first, sites_matching
from hazecast.sources.stamps import read_stamps
from hazecast.sources.table_mapping import TableMapping
from hazecast.sources.tables import Layout, Table, read_table
from hazecast.sources.times import hour_starts, nearest_hours, parse_times, site_offsets, to_standard_time
from hazecast.sources.values import read_values, variables_by_header

Role = Literal["observation", "guidance"]
# Columns by which one file's rows speak to those of its source's other files.
ENDS_HOURS, TIME_IF_ENDING, SERIES = "ends hours", "time if ending", "series column"
ROW_KEYS = [*KEYS, ENDS_HOURS, TIME_IF_ENDING]


class TablePart(NamedTuple):
    """Rows that are read together."""

    table: Table
    site: pd.Series
    columns: dict[str, str]
    """Each column of values, with the `name [unit]` that it stands for."""


@dataclass(frozen=True)
class FileReader:
    mapping: TableMapping
    role: Role
    sites: pd.DataFrame
    conventions: Conventions

    def read(self, path: Path, site: str | None) -> pd.DataFrame:
        """Readings. Rows of sites that are not listed keep their times and lose their values."""
        mapping = self.mapping
        table = reshaping.chosen_rows(self._table(path, site), mapping.where)
        if mapping.hour_columns:
            table = reshaping.row_for_each_hour(table, *mapping.hour_columns)
        parts = [self._readings(part) for part in self._parts(table, site) if len(part.site)]
        if not parts:
            return pd.DataFrame({"time": pd.Series(dtype="datetime64[s]")})
        long = mapping.variable_column and parts[1:]
        readings = reshaping.side_by_side(parts, ROW_KEYS) if long else pd.concat(parts, ignore_index=True)
        if mapping.first_date or mapping.last_date:
            readings = readings[self._within_dates(readings)]
        return readings

    def _table(self, path: Path, site: str | None) -> Table:
        mapping = self.mapping
        label = None if site or mapping.wide else mapping.site_column
        expected = mapping.hour_columns or (
            [mapping.variable_column] if mapping.variable_column else mapping.mapped[:1]
        )
        layout = Layout(
            mapping.delimiter,
            mapping.header_rows,
            mapping.sheet,
            expected,
            dated=True,
            label=label,
            short_rows=bool(mapping.hour_columns),
        )
        return read_table(path, mapping.time_columns + ([label] if label else []), self.conventions.encoding, layout)

    def _parts(self, table: Table, site: str | None) -> Iterator[TablePart]:
        mapping = self.mapping
        if mapping.wide:
            yield from (self._part(table, name, columns) for name, columns in mapping.wide.items())
        elif mapping.variable_column and mapping.variables:
            for name, header in mapping.variables.items():
                rows = reshaping.rows_of_variable(table, mapping.variable_column, mapping.value_column, name)
                yield self._part(rows, site, {name: header})
        elif mapping.variables is not None:
            yield self._part(table, site, mapping.variables)
        else:
            keys = [*KEYS, "lead", *self._key_columns(table), *mapping.where, *mapping.valid, *mapping.average_over]
            yield self._part(table, site, variables_by_header(table, keys))

    def _part(self, table: Table, site: str | None, columns: dict[str, str]) -> TablePart:
        if site:
            return TablePart(table, pd.Series(site, table.rows.index, dtype="str"), columns)
        names = sites_matching(table.filled(self.mapping.site_column), self.sites, self.mapping.match_site_by)
        if self.mapping.skip_other_sites:
            listed = names.isin(self.sites.index)
            table, names = table.where(listed), names[listed].reset_index(drop=True)
        return TablePart(table, names, columns)

    def _readings(self, part: TablePart) -> pd.DataFrame:
        table, mapping = part.table, self.mapping
        clocks = listed_or_first(part.site, self.sites.index)
        keys, listed = self._keys(table, clocks).assign(site=part.site), clocks == part.site
        of_listed = table if listed.all() else table.where(listed)
        values, flagged = (
            found.set_axis(keys.index[listed])
            for found in read_values(of_listed, part.columns, mapping, self.conventions)
        )
        flagged &= values.notna()
        good = values.mask(flagged).reindex(keys.index) if flagged.any(axis=None) or not listed.all() else values

        self._refuse_mixed_series(part, keys, good)
        readings = keys.join(good)
        series = next((header for header in table.rows if names_a_series(header)), None)
        if series and not mapping.average_over and not mapping.variable_column:
            readings[SERIES] = (series + "\t" + table.rows[series].astype("str")).astype("category")
        if flagged.any(axis=None):
            marked = keys.join(values.where(flagged)[flagged.any(axis=1)], how="inner")
            readings = pd.concat([readings.assign(flagged=False), marked.assign(flagged=True)], ignore_index=True)
        return readings

    def _refuse_mixed_series(self, part: TablePart, keys: pd.DataFrame, values: pd.DataFrame) -> None:
        table, mapping = part.table, self.mapping
        if len(part.columns) == 1 and not (mapping.where or mapping.variable_column or mapping.average_over):
            overlaps.refuse_mixed_species(table)
        if mapping.average_over:
            # Whatever goes with the monitors that are averaged may differ too, but the pollutant may not.
            averaged = table.rows[[table.header(name) for name in mapping.average_over]].add_prefix("over ")
            used = [header for header in table.rows if not names_a_series(header)]
            overlaps.refuse_mixed_series(table, keys.join(averaged), values, used, [])
            return
        by_header = {} if mapping.mapped else part.columns
        predictors = [column for column, header in by_header.items() if split_header(header)[0] not in VARIABLES]
        used = [*self._key_columns(table), *mapping.mapped, *part.columns]
        overlaps.refuse_mixed_series(table, keys, values, used, predictors)

    def _within_dates(self, readings: pd.DataFrame) -> np.ndarray:
        first, last = self.mapping.first_date or date.min, self.mapping.last_date or date.max
        days = (readings["time"] + site_offsets(readings["site"], self.sites, readings["time"])).dt.normalize()
        return ~((days < pd.Timestamp(first)) | (days > pd.Timestamp(last))).to_numpy()

    def _key_column(self, table: Table, name: str) -> str | None:
        """Where headers name the variables, they name `run_time` and `member` too."""
        by_header = not self.mapping.mapped and self.role == "guidance"
        return getattr(self.mapping, name) or (table.find(name) if by_header else None)

    def _time_columns(self) -> list[str]:
        return self.mapping.time_columns + ([reshaping.HOUR_COLUMN] if self.mapping.hour_columns else [])

    def _key_columns(self, table: Table) -> list[str]:
        optional = (self._key_column(table, name) for name in ("run_time", "member"))
        return [self.mapping.site_column, *self._time_columns(), *filter(None, optional)]

    def _keys(self, table: Table, site: pd.Series) -> pd.DataFrame:
        mapping, order = self.mapping, self.conventions.date_order
        keys = pd.DataFrame({"site": site})
        if member := self._key_column(table, "member"):
            keys["member"] = table.column(member).astype("str").fillna("")
        if run_time := self._key_column(table, "run_time"):
            written = table.filled(run_time)
            # Rounded up, so that a run is never taken to be older than it is.
            local = self._local_times(written, *parse_times(written, order), keys)
            keys["run_time"] = hour_starts(local, site, self.sites, "end", 0)
        written = _joined([table.filled(name) for name in self._time_columns()])
        stamps = read_stamps(written, site, order, mapping.time_format)
        local = nearest_hours(self._local_times(written, stamps.times, stamps.zoned, keys), site)
        if (minutes := local.dt.minute).nunique() > 1:
            keys["minute"] = minutes
        if self.role == "guidance":
            return keys.assign(
                time=hour_starts(local, site, self.sites, mapping.stamp or "start", mapping.period_hours)
            )
        stamp = stamps.mark if stamps.mark == "start" else mapping.stamp or stamps.mark
        stamp = stamp or self.conventions.observation_stamp
        keys["time"] = hour_starts(local, site, self.sites, stamp, mapping.period_hours)
        if not mapping.stamp and stamps.mark == "end":
            keys[ENDS_HOURS] = True
        elif not mapping.stamp and stamps.silent:
            keys[TIME_IF_ENDING] = hour_starts(local, site, self.sites, "end", mapping.period_hours)
        return keys.assign(period_hours=mapping.period_hours)

    def _local_times(self, written: pd.Series, times: pd.Series, zoned: pd.Series, keys: pd.DataFrame) -> pd.Series:
        zone = self.mapping.time_zone or getattr(self.conventions, f"{self.role}_time_zone")
        if zone is None and not zoned.all():
            raise InputError(
                f"'{written[~zoned].iloc[0]}' has no offset. Set guidance_time_zone to UTC, local or clock."
            )
        return to_standard_time(times, zoned, keys, self.sites, zone or "UTC")


def _joined(columns: list[pd.Series]) -> pd.Series:
    """A spreadsheet gives a date the time 00:00, which its column of hours replaces."""
    first, *others = columns
    if not others:
        return first
    stamps = first.astype("str").str.removesuffix(" 00:00:00").str.removesuffix(" 00:00")
    for column in others:
        stamps = stamps + " " + column.astype("str")
    return stamps.rename(first.name)
