"""The rows of `hourly_scores.csv`: every model's hourly curve on the hours that the models share."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from hazecast.data.network import HOUR, Network
from hazecast.data.variables import VARIABLES
from hazecast.features.places import district_network, excluded_days
from hazecast.features.view import AsOfView, Timing
from hazecast.standards.daily import mean_of_present
from hazecast.verification.comparison import well_covered
from hazecast.verification.scores import concentration_scores

VALUES = ["forecast", "low", "high"]
SCORES = ["rmse", "mae", "bias", "r"]
HOURLY_SCORE_COLUMNS = {
    "pollutant": "str",
    "level": "str",
    "lead_day": "int64",
    "hour": "Int64",
    "model": "str",
    "n": "int64",
    **dict.fromkeys([*SCORES, "interval_coverage_80"], "float64"),
    "unit": "str",
}
Curves = dict[str, np.ndarray]
"""Each model's (place, issue, hour) of forecast, low and high."""


class CurveRows(NamedTuple):
    """Where one model's rows lie. A large network's tables are too large to be copied."""

    pollutant: str
    level: str
    model: str
    table: pd.DataFrame
    positions: np.ndarray

    def as_array(self, places: pd.Index, issues: pd.DatetimeIndex, hours: range) -> np.ndarray:
        rows = self.table[["site", "issue_date", "time", *VALUES]].take(self.positions)
        hour = ((rows["time"] - rows["issue_date"]) // HOUR).to_numpy() - hours.start
        site, names = pd.factorize(rows["site"])
        cells = np.stack([places.get_indexer(names)[site], issues.get_indexer(rows["issue_date"]), hour])
        ahead = (cells >= 0).all(axis=0) & (hour < len(hours))
        curve = np.full((len(places), len(issues), len(hours), len(VALUES)), np.nan, np.float32)
        curve[*cells[:, ahead]] = rows[VALUES].to_numpy(np.float32)[ahead]
        return curve


def hourly_scores(
    tables: Sequence[pd.DataFrame], network: Network, timing: Timing, excluded: Collection[date] = ()
) -> pd.DataFrame:
    """From tables of model, level, site, pollutant, issue_date, time (local standard), forecast, low and high.

    There is a row for each lead, with no `hour`, and one for each `hour` from the midnight that starts Day 0. Hours
    before the issue time are no forecast, and are left out.
    """
    issues = pd.DatetimeIndex(sorted({issue for table in tables for issue in table["issue_date"].unique()}))
    all_rows = list(_rows_of_each_curve(tables))
    records = []
    for pollutant, level in sorted({(rows.pollutant, rows.level) for rows in all_rows}):
        hours = range(timing.issue_hour, timing.daily(pollutant).hours(max(timing.leads)).stop)
        places = district_network(replace(network, guidance=())) if level == "district" else network
        curves = _curves([rows for rows in all_rows if rows.pollutant == pollutant], network, places, issues, hours)
        views = (AsOfView(places, place, timing, issues) for place in places.sites.index)
        observed = np.stack([view.outcome(pollutant, hours) for view in views])
        leads = np.maximum(np.array(hours) - timing.daily(pollutant).first_hour, 0) // 24
        for lead in np.unique(leads):
            day = leads == lead
            outcomes = observed[:, :, day]
            outcomes[:, excluded_days(issues + pd.Timedelta(days=lead), excluded)] = np.nan
            labels = {"pollutant": pollutant, "level": level, "unit": VARIABLES[pollutant].unit, "lead_day": lead}
            day_curves = {model: curve[:, :, day] for model, curve in curves.items()}
            records += [labels | record for record in _lead_records(day_curves, outcomes, np.array(hours)[day])]
    return pd.DataFrame(records, columns=list(HOURLY_SCORE_COLUMNS)).astype(HOURLY_SCORE_COLUMNS).round(6)


def _rows_of_each_curve(tables: Sequence[pd.DataFrame]) -> Iterator[CurveRows]:
    """In the order in which they first come."""
    for table in tables:
        groups = table.groupby(["pollutant", "level", "model"], sort=False).indices
        for (pollutant, level, model), positions in sorted(groups.items(), key=lambda group: group[1][0]):
            yield CurveRows(pollutant, level, model, table, positions)


def _curves(
    all_rows: list[CurveRows], network: Network, places: Network, issues: pd.DatetimeIndex, hours: range
) -> Curves:
    """At districts, a model that gives sites' curves alone has their means, so that the others have their rivals."""
    sites, districts = network.sites.index, places.sites.index
    of_sites = {rows.model: rows for rows in all_rows if rows.level == "site"}
    if places is network:
        return {model: rows.as_array(sites, issues, hours) for model, rows in of_sites.items()}
    given = {rows.model: rows.as_array(districts, issues, hours) for rows in all_rows if rows.level == "district"}
    return {
        model: _district_means(rows.as_array(sites, issues, hours), network, districts)
        for model, rows in of_sites.items()
        if model not in given
    } | given


def _district_means(curve: np.ndarray, network: Network, districts: pd.Index) -> np.ndarray:
    """Without `low` and `high`, since intervals cannot be averaged."""
    means = np.full((len(districts), *curve.shape[1:]), np.nan, np.float32)
    for row, district in enumerate(districts):
        means[row, ..., 0] = mean_of_present(curve[network.sites["district"] == district, ..., 0].astype(float), 0)
    return means


def _lead_records(curves: Curves, observed: np.ndarray, hours: np.ndarray) -> Iterator[dict]:
    has = {model: ~np.isnan(curve[..., 0] + observed) for model, curve in curves.items()}
    shared = np.all([has[model] for model in well_covered(has)], axis=0)
    parts = [(None, slice(None)), *((hour, slice(at, at + 1)) for at, hour in enumerate(hours))]
    for model, curve in curves.items():
        scored = shared & has[model]
        for hour, part in parts:
            if (cases := scored[:, :, part]).any():
                yield {"model": model, "hour": hour} | _scores(curve[:, :, part][cases], observed[:, :, part][cases])


def _scores(curve: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    forecast, low, high = curve.T.astype(float)
    scores, ranged = concentration_scores(forecast, observed), ~np.isnan(low)
    inside = (low <= observed) & (observed <= high)
    coverage = 100 * inside[ranged].mean() if ranged.any() else np.nan
    return {"n": len(observed), "interval_coverage_80": coverage} | {name: scores[name] for name in SCORES}
