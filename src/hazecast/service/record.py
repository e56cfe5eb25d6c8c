"""What was issued, and what forecasters called, beside what came to be observed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

import numpy as np
import pandas as pd

from hazecast.data.forecasts import forecast_table
from hazecast.data.network import Network
from hazecast.features.places import Aggregate
from hazecast.features.protocols import Backtest
from hazecast.service.archive import BulletinArchive
from hazecast.service.basis import issued_on
from hazecast.service.bulletin import PROTOCOL, PUBLISHED, PUBLISHED_REPLAY, REPLAYED
from hazecast.service.calls import read_calls
from hazecast.service.publishing.publication import Publications
from hazecast.standards.standard import standard_named
from hazecast.verification.comparison import compare
from hazecast.verification.daily import daily_table
from hazecast.verification.references import NAIVE
from hazecast.verification.scoreboard import group_scores

SCORED_DAYS = 30
RECENT_SCORES = ["rmse", "bias", "accuracy", "events", "hits", "false_alarms"]


@dataclass(frozen=True)
class Districting:
    """What a bulletin meant by each district."""

    districts: dict[str, str]
    """By site."""
    aggregate: Aggregate | None

    def members(self, district: str) -> set[str]:
        return {site for site, name in self.districts.items() if name == district}


def issued_daily(
    archive: BulletinArchive, network: Network, backtest: Backtest, first: date | None = None, last: date | None = None
) -> pd.DataFrame:
    """Rows as in `daily.csv`, under the archive's protocols. Calls are the model `official`.

    `first` and `last` bound the days of issue. A district is scored on the sites that it had when it was forecast.
    """
    calls = read_calls(archive, first)
    calls, archive = calls[calls["issue_hour"] == backtest.issue_hour], archive.at(backtest.issue_hour)
    calls = calls[calls["standard"] == backtest.standard].assign(model="official", gaps=0)
    parts = []
    spans = list(_spans(archive, first, last)) or [(_districting_of(network, backtest), date.max, date.max)]
    for districting, start, end in reversed(spans):
        forecasts = archive.forecasts(start, end, fallbacks=True)
        # A call goes with the latest bulletin before it.
        within = (issued_on(calls).dt.date >= start) | (start == spans[0][1])
        made, calls = calls[within], calls[~within]
        replayed = issued_on(made).isin(issued_on(forecasts[forecasts["protocol"] == REPLAYED]))
        made = made.assign(protocol=pd.Series(np.where(replayed, REPLAYED, PROTOCOL), made.index, "str"))
        parts.append(_rows_as_issued(forecasts, made, districting, network, backtest))
    rows = pd.concat(reversed(parts))
    # Calls for sites make no call for their district.
    return rows[rows["forecast"].notna() | rows["forecast_category"].notna()].reset_index(drop=True)


def published_daily(archive: BulletinArchive, network: Network, backtest: Backtest) -> pd.DataFrame:
    """Rows as in `daily.csv` for the issues that were published from. What was published is the model `official`.

    They are areas' values by the standard's rule, so that the models, the forecasters and the monitors mean the same.
    """
    archive, entries = archive.at(backtest.issue_hour), Publications(archive).entries()
    ours = (entries["issue_time"].dt.hour == backtest.issue_hour) & (entries["standard"] == backtest.standard)
    # On a later day the forecaster knows more than the issue did, and the two cannot be compared.
    ours &= entries["published_on"] == entries["issue_time"].dt.normalize()
    entries, area_value = entries[ours], standard_named(backtest.standard).area_value
    issue_dates = entries["issue_time"].dt.normalize()
    official = entries[["level", "pollutant", "date"]].assign(
        site=entries["area"],
        category=entries["category"].astype("Int8"),
        lead_day=(entries["date"] - issue_dates).dt.days.astype("int8"),
        protocol=entries["replay"].map({False: PUBLISHED, True: PUBLISHED_REPLAY}),
        model="official",
        gaps=0,
    )
    parts = []
    for then, start, end in _spans(archive, issue_dates.min(), issue_dates.max()) if len(entries) else []:
        forecasts = archive.forecasts(start, end, fallbacks=True)
        forecasts = forecasts[
            issued_on(forecasts).isin(issue_dates) & ((forecasts["level"] == "site") | (not area_value))
        ]
        forecasts["protocol"] = forecasts["protocol"].map({PROTOCOL: PUBLISHED, REPLAYED: PUBLISHED_REPLAY})
        made = official[issue_dates.between(pd.Timestamp(start), pd.Timestamp(end))]
        rows = _rows_as_issued(
            forecasts, made, replace(then, aggregate=area_value or then.aggregate), network, backtest
        )
        rows = rows[rows["level"] == ("district" if then.districts else "site")]
        parts.append(rows[rows["forecast"].notna() | rows["forecast_category"].notna()])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def comparable_forecasts(archive: BulletinArchive, network: Network, backtest: Backtest) -> pd.DataFrame:
    """The archive's forecasts, less those for districts that have since come to mean something else."""
    archive = archive.at(backtest.issue_hour)
    now, tables = _districting_of(network, backtest), []
    for then, start, end in _spans(archive, None, None):
        same = [name for name in set(then.districts.values()) if then.members(name) == now.members(name)]
        table = archive.forecasts(start, end)
        unchanged = table["site"].isin(same) & (then.aggregate in (None, now.aggregate))
        tables.append(table[(table["level"] == "site") | unchanged])
    return forecast_table(tables, "")


def recent_scores(
    archive: BulletinArchive, network: Network, backtest: Backtest, today: pd.Timestamp, replays: bool
) -> pd.DataFrame:
    """Over all places, for the 30 days before `today`, with the rivals' RMSE on each row's own cases."""
    days = pd.date_range(end=today, periods=SCORED_DAYS + backtest.last_lead_day + 1)[:-1]
    rows = issued_daily(archive, network, backtest, days[0], days[-1])
    rows = rows.assign(protocol=REPLAYED) if replays else rows[rows["protocol"] == PROTOCOL]
    records = []
    for key, compared in compare(rows[rows["date"].isin(days[-SCORED_DAYS:])], network, backtest).items():
        for model, cases, scores, references in group_scores(compared, compared.groups["all"]["all"]):
            shown = {name: scores.get(name) for name in RECENT_SCORES}
            naive = {f"{name}_rmse": references.scores[name].get("rmse") for name in NAIVE}
            raw = {"ctm_rmse": references.beside("rmse").ctm}
            records.append(key._asdict() | {"model": model, "n": len(cases)} | shown | naive | raw)
    return pd.DataFrame(records)


def daily_rows(forecasts: list[pd.DataFrame], network: Network, backtest: Backtest) -> pd.DataFrame:
    """Without the study's own official forecasts, which belong to the backtest."""
    return daily_table(forecasts, replace(network, official=network.official[:0]), backtest)


def _spans(archive: BulletinArchive, first: date | None, last: date | None) -> Iterator[tuple[Districting, date, date]]:
    """The first and last day of each run of bulletins with the same districts."""

    def districting(day: date) -> Districting:
        version = archive.versions(day)[0]
        places = archive.table(day, version, "places").dropna(subset="district")
        aggregate = archive.heading(day, version).district_aggregate
        return Districting(dict(zip(places["site"], places["district"], strict=True)), aggregate)

    for shared, grouped in groupby(archive.dates(first, last), districting):
        days = list(grouped)
        yield shared, days[0], days[-1]


def _districting_of(network: Network, backtest: Backtest) -> Districting:
    return Districting(network.forecast_sites["district"].dropna().to_dict(), backtest.district_aggregate)


def _rows_as_issued(
    forecasts: pd.DataFrame, calls: pd.DataFrame, then: Districting, network: Network, backtest: Backtest
) -> pd.DataFrame:
    sites = network.sites.assign(district=pd.Series(then.districts, dtype="str"))
    terms = backtest.model_copy(update={"district_aggregate": then.aggregate or backtest.district_aggregate})
    rows = daily_rows([forecasts, calls], replace(network, sites=sites), terms)
    # Without the readings of a site that was part of it, a district's day cannot be known.
    gone = forecasts[(forecasts["level"] == "site") & ~forecasts["site"].isin(network.forecast_sites.index)]
    gone = gone.assign(level="district", site=gone["site"].map(then.districts).astype("str"))
    keys = ["level", "site", "pollutant", "date"]
    unknown = pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(gone[keys]))
    rows.loc[unknown, ["observed", "observed_category"]] = np.nan
    return rows
