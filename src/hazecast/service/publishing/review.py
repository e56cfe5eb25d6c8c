"""What a bulletin shows of the forecasters' work: how the last days went, and what stands for the next."""

from datetime import date, timedelta

import pandas as pd

from hazecast.data.network import Network
from hazecast.features.protocols import Backtest
from hazecast.features.view import MOST_LEAD_DAYS
from hazecast.service.archive import BulletinArchive
from hazecast.service.basis import issued_on
from hazecast.service.bulletin import PROTOCOL
from hazecast.service.calls import read_calls
from hazecast.service.publishing.areas import GRADE, area_grades, area_level, leading
from hazecast.service.publishing.publication import Publications
from hazecast.service.record import SCORED_DAYS
from hazecast.standards.standard import standard_named
from hazecast.verification.daily import observed_table

AREA_DAY = ["area", "date"]


def standing_forecasts(archive: BulletinArchive, issue_time: pd.Timestamp, standard: str, replay: bool) -> pd.DataFrame:
    """The last publication up to this issue, and the last calls, for the days from yesterday on.

    `source` is `published`, `automatic` or `call`.
    """
    today = issue_time.normalize()
    yesterday = today - pd.Timedelta(days=1)
    entries = Publications(archive).entries(
        (today - timedelta(MOST_LEAD_DAYS)).date(), today.date() if replay else None
    )
    entries = entries[(entries["issue_time"] <= issue_time) & (~entries["replay"] | replay)]
    for time in ["issue_time", "published_on"]:
        entries = entries[entries[time] == entries[time].max()]
    entries = entries[entries["date"] >= today].rename(columns={"area": "site"}).assign(source="published")
    entries["source"] = entries["source"].mask(entries["automatic"], "automatic")
    calls = read_calls(archive, yesterday.date()).assign(source="call", action_day=False)
    if replay:
        calls = calls[issued_on(calls) <= today]
    calls = calls.drop_duplicates(["level", "site", "pollutant", "date"], keep="last").astype({"category": "Int64"})
    rows = pd.concat([entries, calls], ignore_index=True)
    return rows.loc[rows["standard"] == standard, ["level", "site", "date", *GRADE, "action_day", "source"]]


def recent_days(
    archive: BulletinArchive,
    network: Network,
    places: pd.DataFrame,
    backtest: Backtest,
    today: pd.Timestamp,
    replay: bool,
) -> pd.DataFrame:
    """For each area and each of the last 30 days: the worst pollutant as `forecast_`, `published_` and `observed_`.

    What counts is the last that was published before the day began, and the model's forecast in the same issue.
    Where nothing was published, it is the model's last before the day.
    """
    standard, start = standard_named(backtest.standard), today - timedelta(SCORED_DAYS)
    first, last = (start - timedelta(backtest.last_lead_day)).date(), (today - timedelta(1)).date()
    if (issued := _issued(archive, first, last, replay)) is None:
        return pd.DataFrame()
    forecast = leading(area_grades(issued, "forecast", places, standard, "issue_time"), "issue_time")
    published = Publications(archive).entries(first, last)
    ours = (published["standard"] == backtest.standard) & (published["level"] == area_level(places))
    published = leading(published[ours & (~published["replay"] | replay)], "issue_time", "published_on")
    keys = [*AREA_DAY, "issue_time"]
    published = _named(published, "published", [*keys, "published_on"])
    days = _named(forecast, "forecast", keys).merge(published, how="outer", on=keys)
    ahead = days["published_on"].fillna(days["issue_time"]) < days["date"]
    days = days.assign(was_published=days["published_on"].notna(), ahead=ahead)
    days = days.sort_values(["was_published", "ahead", "issue_time", "published_on"]).drop_duplicates(
        AREA_DAY, keep="last"
    )
    observed = leading(area_grades(observed_table(network, backtest), "observed", places, standard))
    days = days.merge(_named(observed, "observed", AREA_DAY), how="left", on=AREA_DAY)
    days = days[(days["date"] >= start) & (days["date"] < today) & days["area"].isin(places["site"])]
    return days.drop(columns=["was_published", "ahead", "published_on"]).sort_values(AREA_DAY, ignore_index=True)


def _issued(archive: BulletinArchive, first: date, last: date, replays: bool) -> pd.DataFrame | None:
    """The blend's rows in the first version of each issue time."""
    tables = {}
    for heading in (heading for day in archive.dates(first, last) for heading in archive.headings(day)):
        if heading.issue_time not in tables and (replays or heading.protocol == PROTOCOL):
            table = archive.table(heading.date, heading.version, "forecasts")
            tables[heading.issue_time] = table.loc[
                table["model"] == "blend", ["level", "site", "pollutant", "date", "forecast"]
            ]
    return pd.concat(tables, names=["issue_time", None]).reset_index("issue_time") if tables else None


def _named(grades: pd.DataFrame, prefix: str, keys: list[str]) -> pd.DataFrame:
    times = {name: "datetime64[s]" for name in keys if name != "area"}
    return (
        grades[[*keys, *GRADE]]
        .astype({"area": "str"} | times)
        .rename(columns={name: f"{prefix}_{name}" for name in GRADE})
    )
