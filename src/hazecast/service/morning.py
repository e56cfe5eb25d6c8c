"""Makes one morning's bulletin from the recent data and the models in service."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC
from functools import partial
from typing import NamedTuple

import pandas as pd

from hazecast.backtest.driver import ModelForecasts
from hazecast.backtest.meanwhile import meanwhile
from hazecast.data.cuts import known_at, since
from hazecast.data.forecasts import REASON_COLUMNS
from hazecast.data.network import HOUR, Network
from hazecast.features.protocols import forward_refits
from hazecast.features.view import AsOfView, at_sites
from hazecast.messages.errors import InputError
from hazecast.service import issue_dates
from hazecast.service.archive import NEVER, BulletinArchive
from hazecast.service.basis import issued_on, with_fallbacks
from hazecast.service.bulletin import PROTOCOL, Bulletin, Heading
from hazecast.service.bulletin_rows import bulletin_rows
from hazecast.service.errors import NothingToForecast
from hazecast.service.late_inputs import MAPS, guidance_between, late_inputs, listed_inputs, without_variables
from hazecast.service.model_forecasts import HISTORY_DAYS, differences
from hazecast.service.model_set import ModelSet, training_days
from hazecast.service.model_store import ModelStore
from hazecast.service.monitors import (
    NOT_REPORTING,
    PASSED_OVER,
    RESTING,
    SUSPECT,
    YEAR,
    all_off_season,
    known_monitors,
    recent_doubts,
    with_resting,
)
from hazecast.service.morning_forecasts import morning_forecasts
from hazecast.service.notices import InputNotices, Notice, replay_notice, stale_notice
from hazecast.service.publishing.areas import place_names
from hazecast.service.publishing.review import recent_days, standing_forecasts
from hazecast.service.record import recent_scores
from hazecast.service.settings import BulletinOptions
from hazecast.verification.daily import caveat

SHOWN_HOURS = range(-72, 24)
"""Of readings beside the hourly curves: the last three days and today, as far as they are known."""


class Morning(NamedTuple):
    """What makes one issue's forecasts, and what they are made from."""

    date: pd.Timestamp
    forecast: Callable[[], ModelForecasts]
    models_version: str
    models_date: pd.Timestamp
    inputs: pd.DataFrame
    """What was late, missing or resting."""
    expected: dict[str, list[str]]
    """By pollutant: the sites whose monitors should be reporting."""
    unread: list[str]


def next_bulletin(
    network: Network, unread: list[str], store: ModelStore, archive: BulletinArchive, settings: BulletinOptions
) -> Bulletin:
    """That of `issue_time`, or else the latest possible. It is never older than the models or the last bulletin."""
    if settings.issue_time is None:
        last = archive.last_issued()
        # An hour that has no models yet must not hold up the others.
        served = {hour: store.at(hour).in_service() for hour in settings.hours if store.at(hour).served}
        not_before = {
            hour: max((last - hour * HOUR).floor("D"), served[hour].trained_at if hour in served else NEVER)
            for hour in settings.hours
        }
        time = issue_dates.latest_time(network, settings, not_before)
        date, settings = time.normalize().as_unit("s"), issue_dates.at_hour(settings, time.hour)
        models = served.get(time.hour) or store.at(time.hour).in_service()
    else:
        settings = issue_dates.at_hour(settings, issue_dates.named_hour(settings.issue_time, network, settings))
        date = issue_dates.issue_date(network, settings)
        models = store.at(settings.issue_hour).in_service(date)
    return make_bulletin(network, unread, date, models, archive, settings)


def make_bulletin(
    network: Network,
    unread: list[str],
    date: pd.Timestamp,
    models: ModelSet,
    archive: BulletinArchive,
    settings: BulletinOptions,
) -> Bulletin:
    """`unread` says which input files had to be left out."""
    _check_fit(models, network, settings)
    network = known_at(network, issue_dates.utc_issue_time(date, network, settings))
    inputs, expected = _judge_inputs(models, network, settings, date)
    resting = inputs.loc[inputs["state"].isin(RESTING) & (inputs["input"] != ""), ["site", "input"]]
    resting = resting.rename(columns={"input": "pollutant"})
    forecast = partial(morning_forecasts, models, network, settings, date, resting)
    morning = Morning(date, forecast, str(models.version), models.trained_at, inputs, expected, unread)
    return _bulletin_of(morning, network, archive, settings)


def last_tested_bulletin(
    tested: ModelForecasts, network: Network, archive: BulletinArchive, settings: BulletinOptions
) -> Bulletin:
    """From the forecasts that a backtest made on its last morning. Nothing is fitted or predicted again."""
    refit = forward_refits(network.dates, settings)[-1]
    date = network.dates[refit.issues[-1]]
    forecasts, hourly = tested.forecasts, tested.hourly
    reasons = tested.reasons[list(REASON_COLUMNS)].fillna({"detail": ""}).astype(REASON_COLUMNS)
    made = ModelForecasts(
        forecasts[(forecasts["protocol"] == "forward") & (issued_on(forecasts) == date)],
        hourly[(hourly["issue_date"] == date) & (hourly["model"] != "persistence")],
        reasons[issued_on(reasons) == date],
    )
    recent = since(network, date - pd.Timedelta(days=HISTORY_DAYS))
    recent = known_at(recent, issue_dates.utc_issue_time(date, network, settings))
    monitors, guided = known_monitors(recent, {}), {str(name) for source in recent.guidance for name in source.values}
    inputs = late_inputs(recent, settings, date, monitors, guided)
    morning = Morning(date, lambda: made, "backtest", refit.date, inputs, monitors, [])
    bulletin = _bulletin_of(morning, recent, archive, settings.model_copy(update={"issue_time": None}))
    return replace(bulletin, heading=bulletin.heading.model_copy(update={"version": 1}))


def _bulletin_of(morning: Morning, network: Network, archive: BulletinArchive, settings: BulletinOptions) -> Bulletin:
    date, forecast, models_version, models_date, inputs, expected, unread = morning
    # A simulated study has no clock.
    latest = archive.last_issued() if network.simulated else issue_dates.time_due(network, settings)
    replay = settings.issue_time is not None and date + settings.issue_hour * HOUR < latest
    due, places = _date_due(network, settings), _places(network)
    look_back = meanwhile(partial(_look_back, archive, network, settings, date, replay))
    made = forecast()
    forecasts = with_fallbacks(made.forecasts.assign(protocol=PROTOCOL), network, settings.district_aggregate)
    if not (forecasts["model"] == "blend").any():
        raise InputError(f"{network.origin}: none of these sites has models in service, or recent readings")
    earlier, record, refusals = look_back()
    rows = bulletin_rows(forecasts, earlier, inputs, network, settings)

    now, stale = issue_dates.utc_now(), stale_notice(date, due, _silent_hours(inputs, expected))
    notices = [
        *InputNotices(inputs, rows, expected, place_names(places), recent_doubts(network, date)),
        *(Notice(f"Left out: {cause}", True) for cause in unread + refusals),
    ]
    notices = [
        *([replay_notice(date, now)] if replay else []),
        *([Notice(stale, True)] if stale else []),
        *sorted(notices, key=lambda notice: not notice.degrades),
    ]
    heading = Heading(
        date=date.date(),
        issue_hour=settings.issue_hour,
        made_at=now.tz_localize(UTC).to_pydatetime(),
        status="degraded" if any(notice.degrades for notice in notices) else "whole",
        stale=stale is not None,
        overdue=due is not None and date < due,
        replay=replay,
        notices=[notice.text for notice in notices],
        caveat=caveat(network, settings),
        standard=settings.standard,
        district_aggregate=settings.district_aggregate,
        alert_probability=settings.alert_probability,
        models_version=models_version,
        models_date=models_date.date(),
    )
    hourly = _hourly(made.hourly, network, settings, date)
    return Bulletin(heading, forecasts, rows, made.reasons, hourly, places, inputs, **record)


def _date_due(network: Network, settings: BulletinOptions) -> pd.Timestamp | None:
    """The issue that the clock calls for, unless the user named one."""
    return None if network.simulated or settings.issue_time else issue_dates.date_due(network, settings)


def _check_fit(models: ModelSet, network: Network, settings: BulletinOptions) -> None:
    if found := differences(models, network, settings):
        raise InputError(
            f"The models in service were trained with {'; '.join(found)}. Change that back, or run the pipeline train "
            "and then serve its models, which it will hold back, with the command that it gives"
        )
    if not network.forecast_sites.index.isin([site for sites in models.about.sites.values() for site in sites]).any():
        raise InputError(
            f"{network.origin}: none of these sites is known to the models in service. "
            "Give each network an output_dir of its own"
        )


def _judge_inputs(
    models: ModelSet, network: Network, settings: BulletinOptions, date: pd.Timestamp
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """What was late, missing or resting; and by pollutant, the sites whose monitors should be reporting."""
    history = training_days(models)
    monitors = known_monitors(network, history)
    dropped = set(models.about.dropped_guidance) - guidance_between(network, models.trained_at, None)
    with_maps = bool(models.about.pieces_of("lstm") and models.about.map_grid) and MAPS not in dropped
    guided = set(models.about.guided_days) - dropped
    late = late_inputs(without_variables(network, dropped), settings, date, monitors, guided, with_maps)
    suspects = dict.fromkeys((doubt.variable, doubt.site) for doubt in recent_doubts(network, date))
    late = pd.concat([late, *(listed_inputs(name, [site], SUSPECT) for name, site in suspects)], ignore_index=True)
    inputs = with_resting(late, monitors, history, date)
    resting = set(inputs.loc[inputs["state"].isin(RESTING), ["input", "site"]].itertuples(index=False, name=None))
    expected = {
        pollutant: active
        for pollutant, sites in monitors.items()
        if (active := [site for site in sites if (pollutant, site) not in resting])
    }
    due = _date_due(network, settings)
    data_ended = due is not None and date < due < date + YEAR
    if not expected or (data_ended and all_off_season(monitors, history, due)):
        raise NothingToForecast("Every monitor is out of season, so no bulletin was made.")
    served = inputs["site"].isin([site for sites in expected.values() for site in sites])
    idle = network.forecast_sites.index.difference([site for sites in monitors.values() for site in sites])
    kept = inputs[served | (inputs["kind"] != "guidance")]
    not_forecast = [listed_inputs("", idle, NOT_REPORTING), listed_inputs("", network.unlisted_sites, PASSED_OVER)]
    return pd.concat([kept, *not_forecast], ignore_index=True), expected


def _look_back(
    archive: BulletinArchive, network: Network, settings: BulletinOptions, date: pd.Timestamp, replay: bool
) -> tuple[pd.DataFrame | None, dict[str, pd.DataFrame], list[str]]:
    """The issue before's rows and the recent scores. A damaged old bulletin is named, and does not hold up this one."""
    try:
        headings = [*archive.headings((date - issue_dates.DAY).date()), *archive.headings(date.date())]
        earlier = [one for one in headings if one.issue_time < date + settings.issue_hour * HOUR]
        before = [heading for heading in earlier if replay or not heading.replay]
        rows = archive.table(before[-1].date, before[-1].version, "rows") if before else None
        return (
            rows,
            {
                "scores": recent_scores(archive, network, settings, date, replay),
                "recent_days": recent_days(archive, network, _places(network), settings, date, replay),
                "standing": standing_forecasts(archive, date + settings.issue_hour * HOUR, settings.standard, replay),
            },
            [],
        )
    except InputError as refusal:
        return None, {"scores": pd.DataFrame()}, [f"the changes since yesterday and the recent scores. {refusal}"]


def _silent_hours(inputs: pd.DataFrame, expected: dict[str, list[str]]) -> float:
    """The age of the newest reading, if every monitor is behind. NaN if there is none at all."""
    ages = inputs.loc[(inputs["kind"] == "readings") & inputs["state"].isin(["late", "missing"]), "age_hours"]
    return ages.min() if len(ages) == sum(map(len, expected.values())) else 0.0


def _hourly(curves: pd.DataFrame, network: Network, settings: BulletinOptions, date: pd.Timestamp) -> pd.DataFrame:
    labels, dates = ["level", "site", "pollutant", "model"], pd.DatetimeIndex([date])
    curves = curves.assign(hour=(curves["time"] - date) // HOUR, value=curves["forecast"])
    parts = [curves[[*labels, "hour", "value", "low", "high", "members"]]]
    for pollutant in network.pollutants:
        sites = network.sites_measuring(pollutant)
        shown = partial(AsOfView.observed, variable=pollutant, hours=SHOWN_HOURS)
        known = at_sites(network, sites, settings, dates, shown)[:, 0]
        readings = pd.DataFrame(known, sites, SHOWN_HOURS).rename_axis(index="site", columns="hour").stack().dropna()
        parts.append(readings.reset_index(name="value").assign(level="site", pollutant=pollutant, model="observed"))
    table = pd.concat(parts, ignore_index=True).fillna({"members": 0})
    if network.has_districts:
        # A district's band joins its sites' bands, as if each member were high or low at all of them together.
        site_rows = table[table["level"] == "site"]
        districts = site_rows["site"].map(network.sites["district"])
        hours = site_rows.assign(level="district", site=districts).groupby([*labels, "hour"])
        joined = hours.agg(dict.fromkeys(["value", "low", "high"], settings.district_aggregate) | {"members": "max"})
        table = pd.concat([table, joined.reset_index()], ignore_index=True)
    return table.astype(dict.fromkeys(labels, "str") | {"hour": int, "members": int})


def _places(network: Network) -> pd.DataFrame:
    sites = network.forecast_sites[["name", "district", "latitude", "longitude", "timezone"]].assign(
        offset=network.offsets
    )
    districts = sites.groupby("district").agg(
        {"latitude": "mean", "longitude": "mean", "timezone": "first", "offset": "max"}
    )
    levels = {"district": districts.rename_axis("site"), "site": sites}
    table = pd.concat(levels, names=["level"]).reset_index()
    return table.astype(dict.fromkeys(["level", "site", "name", "district"], "str"))
