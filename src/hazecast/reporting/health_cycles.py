"""Daily cycles as a check on time zones: sunshine peaks at noon, and warmth and ozone in the afternoon."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import xarray as xr

from hazecast.data.network import Network
from hazecast.data.variables import VARIABLES
from hazecast.features.view import hour_numbers
from hazecast.sources.quality import OBSERVATIONS

FEWEST_DAYS = 14
NOON_DOUBT_HOURS = 1
"""How far noon may lie from 12:00 at a site with no longitude."""
USUAL_CYCLES = {name: variable.cycle for name, variable in VARIABLES.items() if variable.cycle}


@dataclass(frozen=True)
class Cycle:
    source: str
    site: str
    variable: str
    peak: float
    expected: float
    """Both are hours of local standard time."""
    leeway: float

    @property
    def late(self) -> float:
        return (self.peak - self.expected + 12) % 24 - 12

    @property
    def suspect(self) -> bool:
        return abs(self.late) > self.leeway


def daily_cycles(network: Network) -> list[Cycle]:
    """Every cycle that is clear enough to judge."""
    sources = [(OBSERVATIONS, network.observations), *((source.name, source.values) for source in network.guidance)]
    return [cycle for name, values in sources for cycle in _cycles(name, values, network)]


def _cycles(source: str, values: xr.Dataset, network: Network) -> Iterator[Cycle]:
    if "time" in values.dims:
        hours = hour_numbers(values["time"]) % 24
    else:
        hours = (hour_numbers(values["run_time"])[:, None] + values["lead"].to_numpy()).ravel() % 24
    offsets = network.offsets
    # Far west in its zone, a site's noon comes late.
    noon_delays = (offsets - network.sites["longitude"] / 15 + 12) % 24 - 12
    doubts = NOON_DOUBT_HOURS * noon_delays.isna()
    for variable, usual in (entry for entry in USUAL_CYCLES.items() if entry[0] in values):
        for site, series in zip(network.sites.index, values[variable].to_numpy(), strict=True):
            present = ~np.isnan(series.ravel())
            counts = np.bincount(hours[present], minlength=24)
            enough = np.flatnonzero(counts >= FEWEST_DAYS)
            if len(enough) < 4 or np.diff(enough, append=enough[0] + 24).max() > 6:
                continue
            means = np.bincount(hours[present], series.ravel()[present], 24)[enough] / counts[enough]
            angles = 2 * np.pi * (enough + 0.5 + offsets[site]) / 24
            waves = np.column_stack([np.cos(angles), np.sin(angles), np.ones(len(enough))])
            cosine, sine, _ = np.linalg.lstsq(waves, means)[0]
            if np.hypot(cosine, sine) >= usual.amplitude:
                peak = np.arctan2(sine, cosine) * 24 / (2 * np.pi) % 24
                expected = (usual.peak + np.nan_to_num(noon_delays[site])) % 24
                yield Cycle(source, site, variable, peak, expected, usual.leeway + doubts[site])


def clock(hour: float) -> str:
    return f"{round(hour) % 24:02}:00"


def time_zone_warnings(cycles: list[Cycle]) -> list[str]:
    """One for each source and variable, since a mistake in a file is usually made for all of its sites."""
    suspects = (cycle for cycle in cycles if cycle.suspect)
    warnings = []
    for _, (first, *rest) in groupby(suspects, lambda cycle: (cycle.source, cycle.variable)):
        others = [cycle.site for cycle in rest]
        setting = "observation_time_zone" if first.source == OBSERVATIONS else "guidance_time_zone"
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        warnings.append(
            f"In {first.source}, {first.variable} at {first.site} peaks near {clock(first.peak)} local standard time, "
            f"{abs(first.late):.0f} hours {'later' if first.late > 0 else 'earlier'} than is usual. "
            + (f"It is also off at {', '.join(others[:5])}{more}. " if others else "")
            + f"The time zone may be wrong: check the site's timezone, and {setting} or the mapping's time_zone."
        )
    return warnings
