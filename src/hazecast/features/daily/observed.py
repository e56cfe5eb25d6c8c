"""Inputs from observations. Each is (site, issue), and all sites are seen on one clock."""

import numpy as np

from hazecast.data.variables import SPECIES
from hazecast.features.daily.columns import (
    MEMORY_DAYS,
    Columns,
    change_in,
    last_hours,
    last_issues,
    latest_day,
    level_of,
)
from hazecast.features.daily.neighbours import Neighbours
from hazecast.features.view import AsOfView
from hazecast.standards.daily import mean_of_present

LOCAL_WINDOWS = [(1, 0), (3, 0), (3, 3), (6, 6), (12, 12), (24, 0), (3, 24), (24, 24)]
DISTANT_WINDOWS = [(3, 0), (12, 0), (12, 12), (24, 24)]
"""How many hours, and how long before the latest."""
WIND_HOURS = 6


def latest_days(sites: AsOfView, pollutant: str) -> np.ndarray:
    daily = sites.timing.daily(pollutant)
    return daily.forecast(sites.observed(pollutant, daily.hours(latest_day(sites.timing))))


def observed_columns(clock: AsOfView, neighbours: Neighbours, pollutant: str) -> Columns:
    network = clock.network
    sites = clock.reading(list(network.forecast_sites.index))
    columns = _pollutant(sites, neighbours, pollutant)
    for variable in map(str, network.observations):
        if variable not in SPECIES:  # Other pollutants added only noise on the days that chose these inputs.
            columns |= _other_variable(sites, neighbours, variable)
    for site in network.sites.index[network.sites["predictor_only"]]:
        hourly = clock.reading(site).last_observed(pollutant, 48)
        for window in DISTANT_WINDOWS:
            one = level_of("distant", pollutant, _label(*window), site=site)
            columns[one] = np.broadcast_to(last_hours(hourly, *window), sites.shape)
    return columns


def _label(count: int, earlier: int) -> str:
    if earlier:
        return f"{earlier} to {earlier + count} hours ago"
    return f"last {count} hours" if count > 1 else "last hour"


def _pollutant(sites: AsOfView, neighbours: Neighbours, pollutant: str) -> Columns:
    hourly = sites.last_observed(pollutant, 48)
    days, today = latest_days(sites, pollutant), sites.observed(pollutant, range(24))
    month = mean_of_present(last_issues(days, MEMORY_DAYS))
    here = {_label(*window): last_hours(hourly, *window) for window in LOCAL_WINDOWS} | {
        "highest of the last 24 hours": np.fmax.reduce(hourly[..., -24:], -1),
        "today so far": mean_of_present(today),
        "latest daily value": days,
        "daily value before the latest": last_issues(days, 2)[..., 0],
    }
    shared = [_label(1, 0), _label(3, 0), _label(24, 0), "latest daily value"]
    nearby = {label: neighbours.mean(here[label]) for label in shared}
    wind = (_latest_wind(sites, neighbours, variable) for variable in ("wind_u", "wind_v"))
    nearby["last 6 hours upwind"] = neighbours.upwind_mean(last_hours(hourly, WIND_HOURS), *wind)
    groups = {
        "recent": here,
        "nearby": nearby,
        "weeks": {"last 7 days": mean_of_present(last_issues(days, 7)), f"last {MEMORY_DAYS} days": month},
    }
    columns = {
        level_of(group, pollutant, label, direct=True): values
        for group, labelled in groups.items()
        for label, values in labelled.items()
    }
    # This stands for the site's identity, and unlike a name it is there for a new site too.
    return columns | {change_in("weeks", pollutant, "excess over nearby sites"): month - neighbours.mean(month)}


def _latest_wind(sites: AsOfView, neighbours: Neighbours, variable: str) -> np.ndarray:
    hours = range(sites.timing.wall - WIND_HOURS, sites.timing.wall)
    observed, modelled = (mean_of_present(read(variable, hours)) for read in (sites.observed, sites.guidance))
    return _or_nearby(np.where(np.isnan(observed), modelled, observed), neighbours)


def _or_nearby(values: np.ndarray, neighbours: Neighbours) -> np.ndarray:
    return np.where(np.isnan(values), neighbours.mean(values), values)


def _other_variable(sites: AsOfView, neighbours: Neighbours, variable: str) -> Columns:
    hourly = sites.last_observed(variable, 48)
    columns = {level_of("observed", variable, _label(count, 0)): last_hours(hourly, count) for count in (3, 24)}
    change = last_hours(hourly, 3) - last_hours(hourly, 3, 24)
    columns[change_in("observed", variable, "change in 24 hours")] = change
    return {one: _or_nearby(values, neighbours) for one, values in columns.items()}
