"""Daily observations at sites and districts, and the network as districts see it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from hazecast.data.network import Level, Network
from hazecast.features.view import AsOfView, Timing, at_sites
from hazecast.standards.daily import mean_of_present

Aggregate = Literal["mean", "max"]


def excluded_days(dates: pd.DatetimeIndex, excluded: Collection[date]) -> np.ndarray:
    return dates.isin(pd.to_datetime(list(excluded)))


def observed_days(
    network: Network,
    pollutant: str,
    timing: Timing,
    excluded: Collection[date],
    sites: list[str] | None = None,
    dates: pd.DatetimeIndex | None = None,
) -> pd.DataFrame:
    """(date, site): each day's observed value, NaN if it is incomplete or excluded. By default, the whole record."""
    dates, daily = network.dates if dates is None else dates, timing.daily(pollutant)
    sites = sites or network.sites_measuring(pollutant)

    def observed(view: AsOfView) -> np.ndarray:
        return daily.observed(view.outcome(pollutant, daily.hours()))

    days = at_sites(network, sites, timing, dates, observed) if sites else np.empty((0, len(dates)))
    table = pd.DataFrame(days.T, dates, pd.Index(sites, name="site"))
    table.loc[excluded_days(dates, excluded)] = np.nan
    return table


def at_level(days: pd.DataFrame, network: Network, level: Level, aggregate: Aggregate) -> pd.DataFrame:
    """(date, place) from (date, site)."""
    if level == "site":
        return days
    return days.T.groupby(network.sites["district"]).agg(aggregate).T.rename_axis(columns="site")


def district_network(network: Network) -> Network:
    """The network with each district's hourly means in place of its sites. Predictor sites stay as they are."""
    sites = network.sites
    # The suffix keeps a predictor site apart from a district of the same name.
    places = sites["district"].mask(sites["predictor_only"], sites.index + " site")
    table = sites.groupby(places).agg(
        {"latitude": "mean", "longitude": "mean", "region": "first", "predictor_only": "first"}
    )
    # The easternmost site's issue time comes first, so nothing known by then is early for the others.
    table["timezone"] = sites["timezone"][network.offsets.groupby(places).idxmax()].to_numpy()
    table = table.assign(name=None, district=None).rename_axis("site")
    members = [np.flatnonzero(places == place) for place in table.index]

    def merged(values: xr.Dataset, latest: bool = False) -> xr.Dataset:
        def merge(array: np.ndarray) -> np.ndarray:
            return np.stack([array[rows].max(0) if latest else mean_of_present(array[rows], 0) for rows in members])

        arrays = {name: (array.dims, merge(array.to_numpy())) for name, array in values.data_vars.items()}
        return xr.Dataset(arrays, dict(values.coords) | {"site": table.index.to_numpy()})

    return replace(
        network,
        sites=table,
        observations=merged(network.observations),
        waits=merged(network.waits, latest=True),
        guidance=tuple(replace(source, values=merged(source.values), members=None) for source in network.guidance),
    )
