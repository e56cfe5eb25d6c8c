"""The issue-time wall. Every input of every model comes through `AsOfView`."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import BaseModel, ConfigDict, Field, field_validator

from hazecast.data.network import Guidance, Network
from hazecast.data.time_zones import offset_hours
from hazecast.data.variables import SPECIES, WEATHER
from hazecast.messages.errors import InputError
from hazecast.standards.categories import Scale
from hazecast.standards.daily import LATEST_FIRST_HOUR, DailyStatistic
from hazecast.standards.standard import DEFAULT_STANDARD, standard_named

FEWEST_LEAD_DAYS, MOST_LEAD_DAYS = 2, 5
END_OF_DAY_0 = 24 + LATEST_FIRST_HOUR
RECENT_DAYS = 7
NEVER = np.iinfo(np.int64).min
BLOCK_ISSUES = 3000
"""Of all the sites in one view together. More would outgrow the processor's cache."""


class Timing(BaseModel):
    """When a forecast is issued, what is known by then, and which daily values it gives."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    issue_hour: int = Field(ge=0, le=23)
    observation_delay_hours: int = Field(ge=0, le=96)
    guidance_delay_hours: int = Field(ge=0, le=96)
    assume_perfect_weather: bool
    last_lead_day: int = Field(FEWEST_LEAD_DAYS, ge=FEWEST_LEAD_DAYS, le=MOST_LEAD_DAYS)
    standard: str = DEFAULT_STANDARD

    @field_validator("standard")
    @classmethod
    def _has_a_sound_file(cls, name: str) -> str:
        try:
            standard_named(name)
        except InputError as error:
            raise ValueError(str(error)) from error
        return name

    @property
    def leads(self) -> tuple[int, ...]:
        return tuple(range(self.last_lead_day + 1))

    def daily(self, pollutant: str) -> DailyStatistic:
        return standard_named(self.standard).daily(pollutant)

    def scale(self, pollutant: str) -> Scale | None:
        """None for a pollutant that the standard does not grade."""
        return standard_named(self.standard).scales.get(pollutant)

    @property
    def wall(self) -> int:
        """The first hour whose observation is not yet known, counted from the midnight that starts Day 0."""
        return self.issue_hour - self.observation_delay_hours

    def delay_of(self, source: Guidance) -> int:
        return self.guidance_delay_hours if source.delay_hours is None else source.delay_hours


def hour_numbers(times: xr.DataArray | xr.Variable | pd.Index | np.ndarray) -> np.ndarray:
    return np.asarray(times).astype("datetime64[h]").astype(np.int64)


class AsOfView:
    """What one site knew at each day's issue time.

    `hours` count from the local standard midnight that starts each issue's Day 0, and results are (issue, hour), with
    NaN for whatever was not known.
    """

    def __init__(self, network: Network, site: str, timing: Timing, dates: pd.DatetimeIndex) -> None:
        self.network, self.site, self.timing, self.dates = network, site, timing, dates
        self._rows = np.asarray(network.sites.index.get_loc(site))
        self._midnights = hour_numbers(dates) - offset_hours(network.sites["timezone"].iloc[int(self._rows)], dates)

    def reading(self, sites: str | Sequence[str]) -> "AsOfView":
        """Other sites as seen at this one's issue times, though their own may come hours later.

        For a list of sites, results are (site, issue, hour).
        """
        seen, index = copy.copy(self), self.network.sites.index
        seen._rows = np.asarray(index.get_loc(sites) if isinstance(sites, str) else list(map(index.get_loc, sites)))
        return seen

    def a_day_earlier(self) -> "AsOfView":
        earlier = AsOfView(self.network, self.site, self.timing, self.dates - pd.Timedelta(days=1))
        earlier._rows = self._rows
        return earlier

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a result without its hours."""
        return (*self._rows.shape, len(self.dates))

    def observed(self, variable: str, hours: range) -> np.ndarray:
        values, ends = self.outcome(variable, hours), np.array(hours) + 1
        if variable in self.network.waits:
            ends = ends + self._series(self.network.waits, variable, hours)
        return np.where(ends <= self.timing.wall, values, np.nan)

    def last_observed(self, variable: str, count: int) -> np.ndarray:
        """So many hours, up to the wall."""
        return self.observed(variable, range(self.timing.wall - count, self.timing.wall))

    def outcome(self, variable: str, hours: range) -> np.ndarray:
        """What came to be observed, on either side of the wall. For targets and scores, never for inputs."""
        if variable not in self.network.observations:
            return self._blank(hours)
        return self._series(self.network.observations, variable, hours)

    @cached_property
    def guidance_variables(self) -> list[str]:
        names = {str(name) for source in self.network.guidance for name in source.values}
        if self.timing.assume_perfect_weather:
            names |= WEATHER.keys() & set(self.network.observations)
        return sorted(names)

    def guidance(self, variable: str, hours: range, training: bool = False) -> np.ndarray:
        """For each hour, the latest usable run that has it; failing that, a series with no run times.

        A stitched series is made of short forecasts, so it stands for Day 0 only, except when `training`.
        """
        values, runs = self._blank(hours), np.full((*self.shape, len(hours)), NEVER)
        for source in self._sources(variable, dated=True):
            self._take_later_runs(values, runs, source, source.values, variable, hours)
        perfect = self.timing.assume_perfect_weather and variable not in SPECIES
        for source in self._sources(variable, dated=False):
            if source.analysis:
                published = self.timing.issue_hour - self.timing.delay_of(source)
                end = hours.stop if perfect else min(self.timing.wall, published)
            else:
                end = hours.stop if training else END_OF_DAY_0
            series = self._series(source.values, variable, hours)
            values = np.where(np.isnan(values) & (np.array(hours) < end), series, values)
        if perfect and variable in WEATHER:
            values = np.where(np.isnan(values), self.outcome(variable, hours), values)
        return values

    def members(self, variable: str, hours: range, ensemble: Guidance) -> np.ndarray:
        """(member, issue, hour): the ensemble's own runs where they are kept, and `guidance` elsewhere."""
        assert ensemble.members is not None
        shape = (*self.shape, len(hours))
        values = np.full((*shape, ensemble.members.sizes["member"]), np.nan)
        if variable in ensemble.members:
            self._take_later_runs(values, np.full(shape, NEVER), ensemble, ensemble.members, variable, hours)
        values = np.moveaxis(values, -1, 0)
        return (
            np.where(lacking, self.guidance(variable, hours), values) if (lacking := np.isnan(values)).any() else values
        )

    def has_members(self, ensemble: Guidance) -> np.ndarray:
        """Whether each issue's latest usable run of this ensemble is one whose members are kept."""
        assert ensemble.members is not None
        runs = hour_numbers(ensemble.members["run_time"])
        reaches_day_0 = runs[-1] + ensemble.members.sizes["lead"] > self._midnights + self.timing.issue_hour
        return (self._latest_runs(runs, ensemble) >= 0) & reaches_day_0

    def issued(self, pollutant: str) -> np.ndarray:
        """(issue, lead): the forecasts that can be made and fairly scored."""
        day_0 = range(self.timing.issue_hour, END_OF_DAY_0)
        dated, stitched = np.zeros((2, *self.shape), bool)
        for source in self.network.guidance:
            for variable in map(str, source.values):
                if source.dated and not dated.all():
                    found = self._blank(day_0)
                    self._take_later_runs(found, np.full(found.shape, NEVER), source, source.values, variable, day_0)
                    dated |= ~np.isnan(found).all(axis=-1)
                elif source.stitched:
                    stitched |= ~np.isnan(self._series(source.values, variable, day_0)).all(axis=-1)
        recent = self.last_observed(pollutant, 24 * RECENT_DAYS)
        active = dated | stitched | ~np.isnan(recent).all(axis=-1)
        # With only a stitched series to go on, later days would need a better forecast than anyone had.
        any_stitched = any(source.stitched for source in self.network.guidance)
        later_days = dated | (not any_stitched)
        return np.stack([active & (later_days | (lead == 0)) for lead in self.timing.leads], -1)

    def _sources(self, variable: str, dated: bool) -> Iterator[Guidance]:
        return (source for source in self.network.guidance if source.dated == dated and variable in source.values)

    def _blank(self, hours: range) -> np.ndarray:
        return np.full((*self.shape, len(hours)), np.nan)

    def _series(self, values: xr.Dataset, variable: str, hours: range) -> np.ndarray:
        # Bare variables, since a morning makes thousands of these calls and a DataArray takes long to build.
        series, times = values.variables[variable].values, values.variables["time"].values
        positions = self._midnights[:, None] - hour_numbers(times[:1]) + np.array(hours)
        found = series[self._rows[()]].take(positions, axis=-1, mode="clip")
        return np.where((positions >= 0) & (positions < len(times)), found, np.nan)

    def _latest_runs(self, run_times: np.ndarray, source: Guidance) -> np.ndarray:
        deadlines = self._midnights + self.timing.issue_hour - self.timing.delay_of(source)
        return np.searchsorted(run_times, deadlines, side="right") - 1

    def _take_later_runs(
        self, values: np.ndarray, runs: np.ndarray, source: Guidance, offered: xr.Dataset, variable: str, hours: range
    ) -> None:
        """Replace `values`, and the `runs` they came from, wherever a later usable run has the hour."""
        table, run_times = offered.variables[variable].values, hour_numbers(offered.variables["run_time"].values)
        valid_times, rows = self._midnights[:, None] + np.array(hours), self._rows.reshape(-1, 1)
        # Each hour starts from the latest usable run that began by then, and goes back until every site has a value.
        started = np.searchsorted(run_times, valid_times, side="right") - 1
        run = np.minimum(started, self._latest_runs(run_times, source)[:, None]).ravel()
        cells, valid_times = np.arange(run.size), valid_times.ravel()
        members = table.shape[3] if table.ndim > 3 else 1
        flat_values, flat_runs = values.reshape(len(rows), run.size, members), runs.reshape(len(rows), run.size)
        while len(cells):
            times = run_times.take(run, mode="clip")
            leads = valid_times[cells] - times
            later = (times > flat_runs.take(cells, axis=1)) & ((run >= 0) & (leads < table.shape[2]))
            if not (open_ := later.any(axis=0)).all():
                cells, run, times, leads, later = (part[..., open_] for part in (cells, run, times, leads, later))
            found = table[rows, run, leads].reshape(*later.shape, members)
            absent = np.isnan(found).all(axis=-1)
            taken, at = later & ~absent, cells if len(cells) < flat_runs.shape[1] else slice(None)
            flat_values[:, at] = np.where(taken[..., None], found, flat_values[:, at])
            flat_runs[:, at] = np.where(taken, times, flat_runs[:, at])
            lacking = (later & absent).any(axis=0)
            cells, run = cells[lacking], run[lacking] - 1


def at_sites(
    network: Network,
    sites: Iterable[str],
    timing: Timing,
    dates: pd.DatetimeIndex,
    compute: Callable[[AsOfView], np.ndarray],
) -> np.ndarray:
    """(site, ...), from views that each have many sites. That is quicker than a view for each."""
    return np.concatenate([compute(view) for _, view in site_blocks(network, sites, timing, dates)])


def site_blocks(
    network: Network, sites: Iterable[str], timing: Timing, dates: pd.DatetimeIndex
) -> Iterator[tuple[list[str], AsOfView]]:
    """The sites in their order, each on its own clock, and as many to a view as is quickest."""
    size = max(1, BLOCK_ISSUES // max(1, len(dates)))
    for _, group in groupby(sites, network.sites["timezone"].get):
        alike = list(group)
        for block in (alike[first : first + size] for first in range(0, len(alike), size)):
            yield block, AsOfView(network, block[0], timing, dates).reading(block)
