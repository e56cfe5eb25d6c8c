"""An agency's week, 2 to 8 March 2015, on three of Beijing's monitors: two issues a day, published and scored."""

import json
import re
import sqlite3
from functools import partial

import pandas as pd
import pytest
import yaml
from browser import layout_faults, opened
from commands import typed
from support import settings

from hazecast.data.cuts import known_at, since
from hazecast.data.forecasts import UNCERTAINTY
from hazecast.data.network_file import read_network
from hazecast.datasets.forecasters_files import ForecastersFiles
from hazecast.project.issue_hours import with_one_hour
from hazecast.reporting.bulletin.page import bulletin_page
from hazecast.service import issue_dates
from hazecast.service.archive import BulletinArchive
from hazecast.service.model_store import ModelStore
from hazecast.service.morning import next_bulletin
from hazecast.service.publishing.publication import Publications
from hazecast.standards.standard import standard_named
from hazecast.verification.daily import KEYS

DAYS, HOURS, OFFSET = pd.date_range("2015-03-02", "2015-03-08"), [7, 14], pd.Timedelta(hours=8)
FRIDAY = pd.Timestamp("2015-03-06T14:00")
DISTRICTS = {"001002": "West", "001003": "West", "001004": "South"}
PARAMETERS = {
    "issue_hour": "7 14",
    "last_lead_day": 4,
    "pollutants": ["pm25", "pm10", "no2"],
    "paper_models": [],
    "check_days": 7,
    "test_start": "2015-03-02",
    "guidance_time_zone": "local",
    "agency": {"name": "Basin Air District", "state_code": "BJ"},
}


def write_inputs(source, folder):
    folder.mkdir(parents=True)
    sites = pd.read_csv(source / "sites.csv", dtype={"site": str})
    sites.assign(district=sites["site"].map(DISTRICTS)).dropna().to_csv(folder / "sites.csv", index=False)
    for name, time in {"observations": "time", "guidance": "run_time"}.items():
        rows = pd.read_parquet(source / f"{name}.parquet")
        kept = rows["site"].isin(DISTRICTS) & pd.to_datetime(rows[time]).between("2014-12-01", "2015-03-14")
        rows[kept].to_parquet(folder / f"{name}.parquet")


def with_saturday_in_the_west(text, forecast):
    return re.sub(r"(?m)^(West +\| Sat 2015-03-07) \|.*$", rf"\1 | {forecast} | PM2.5 | yes", text)


def friday_afternoon(project, now):
    """By the commands. The first edit contradicts itself, and the second has a slip that is then corrected."""
    printed = [typed(project, "--pipelines forecast --params issue_time=2015-03-06", now=now)]
    path = project / typed(project, "draft", now=now).split()[-1]
    text = path.read_text("utf-8-sig").replace("Author: ", "Author: Duty desk") + "Still air holds the haze in.\n"
    for forecast, status in [("180 | moderate", 1), ("18 |", 0), ("180 | red", 0)]:
        path.write_text(with_saturday_in_the_west(text, forecast), "utf-8")
        printed.append(typed(project, "publish", status, now))
    return printed


@pytest.fixture(scope="module")
def week(real_data, tmp_path_factory):
    project = tmp_path_factory.mktemp("week")
    out = project / "data/own"
    write_inputs(real_data / "networks/urban_air", out / "01_raw")
    (project / "conf/own").mkdir(parents=True)
    (project / "conf/own/parameters.yml").write_text(yaml.dump(PARAMETERS))
    typed(project, "--pipelines train --params issue_time=2015-03-02")

    chosen = settings(**with_one_hour(PARAMETERS | {"only_hour": None}))
    network, store = read_network(out / "03_primary/network.nc"), ModelStore(out / "06_models/service")
    files = ForecastersFiles(BulletinArchive(out / "09_issued"), out / "08_reporting")
    with pytest.MonkeyPatch.context() as patch:
        for time in (day + pd.Timedelta(hours=hour) for day in DAYS for hour in HOURS):
            now = time - OFFSET + pd.Timedelta(minutes=5)
            patch.setattr(issue_dates, "utc_now", lambda now=now: now)
            if time == FRIDAY:
                printed = friday_afternoon(project, now)
                continue
            known = since(known_at(network, now), now - pd.Timedelta(days=60))
            files.archive.add(
                next_bulletin(known, [], store, files.archive, chosen), partial(bulletin_page, geojson=None)
            )
            if time.hour == 14 and time < FRIDAY:
                files.publish(files.write_draft()[0], "", chosen.agency)
    typed(project, "")
    return project, files.archive, printed


def table(week, name):
    return pd.read_csv(
        week[0] / "data/own/08_reporting" / name, dtype={"site": str}, parse_dates=["date"] * ("daily" in name)
    )


def test_each_run_issues_the_hour_that_is_due_from_that_hours_models(week):
    headings = [heading for day in week[1].dates() for heading in week[1].headings(day)]
    assert [(one.issue_hour, one.version, one.models_version) for one in headings] == [(7, 1, "1"), (14, 2, "2")] * 7
    assert not any(one.reissue or one.replay or one.stale for one in headings)


@pytest.mark.parametrize(("hour", "name"), [(7, "daily.csv"), (14, "at_14/daily.csv")])
def test_the_issues_and_a_replay_equal_the_backtest_at_both_hours(week, hour, name):
    daily = table(week, name)
    daily["issued_on"] = daily["date"] - pd.to_timedelta(daily["lead_day"], unit="D")

    def values(rows):
        return rows.astype({"lead_day": int}).set_index(KEYS[1:]).sort_index()[["forecast", *UNCERTAINTY]]

    backtest = daily[(daily["protocol"] == "forward") & daily["issued_on"].isin(DAYS)]
    assert len(backtest.query("model == 'blend'")) == 7 * 5 * 3 * 5  # Days, places, pollutants and leads.
    pd.testing.assert_frame_equal(values(daily[daily["protocol"] == "issued"]), values(backtest), rtol=0, atol=1e-4)

    replays = f"--pipelines forecast --params issue_time=2015-03-04T{hour:02}:00"
    assert typed(week[0], replays, status=3).startswith("REPLAY")  # That day's weather forecasts really were late.
    replayed = pd.read_csv(
        week[0] / "data/own/08_reporting/replays/2015-03-04/bulletin.csv", dtype={"site": str}, parse_dates=["date"]
    )
    expected = values(backtest[backtest["issued_on"] == "2015-03-04"])
    pd.testing.assert_frame_equal(values(replayed), expected, rtol=0, atol=1e-4)


def test_fridays_outlook_reaches_tuesday_and_its_correction_stands(week):
    project, archive, (_, refused, published, corrected) = week
    assert re.search(r"line \d+: AQI 180 is 'unhealthy', not 'moderate'", refused)
    assert published.startswith("Published: 2015-03-06_v2.txt, by Duty desk, as version 1")
    assert corrected.startswith("Corrected: 2015-03-06_v2.txt, by Duty desk, as version 2")
    publications = Publications(archive).between()
    assert [one.automatic for one in publications] == [True] * 4 + [False] * 2
    assert [f"{entry.date:%a}" for entry in publications[-1].entries[:5]] == ["Fri", "Sat", "Sun", "Mon", "Tue"]
    records = (project / "data/own/08_reporting/public/reportingarea.dat").read_text()
    assert re.search(
        r"03/06/15\|03/07/15\|\|CST\|1\|F\|Y\|West\|BJ\|.*\|PM2.5\|180\|Unhealthy\|Yes\|Still air", records
    )
    standing = json.loads((project / "data/own/08_reporting/bulletin.json").read_text())["standing"]
    assert [row["index"] for row in standing if (row["site"], row["date"]) == ("West", "2015-03-07")] == [180]


def test_what_was_published_is_scored_beside_the_model_on_the_highest_monitor(week):
    assert "published" not in set(table(week, "daily.csv")["protocol"])
    daily = table(week, "at_14/daily.csv")
    rows = (
        daily.query("protocol == 'published'")
        .set_index(["model", "site", "pollutant", "date", "lead_day"])
        .sort_index()
    )
    case = "West", "pm25", pd.Timestamp("2015-03-07"), 1
    sites = daily.query("protocol == 'issued' and model == 'blend' and pollutant == 'pm25' and lead_day == 1")
    sites = sites[(sites["date"] == case[2]) & (sites["site"].map(DISTRICTS) == "West")]
    assert (
        rows.loc[("blend", *case), ["forecast", "observed"]].tolist() == sites[["forecast", "observed"]].max().tolist()
    )
    assert rows.loc[("official", *case), "forecast_category"] == 4
    official = rows.loc["official", "forecast_category"]
    assert len(official) == 5 * 2 * 5
    assert (official != rows.loc["blend", "forecast_category"][official.index]).sum() <= 1

    scores = table(week, "at_14/scores.csv").query(
        "protocol == 'published' and grouping == 'all' and score == 'accuracy'"
    )
    assert set(scores.query("model == 'official'")["lead_day"]) == set(range(5))
    compared = pd.read_csv(next(week[0].glob("data/own/08_reporting/at_14/tables/*pm25*official*")))
    assert "published" in set(compared["protocol"])


def test_sundays_bulletin_opens_with_saturday(week):
    daily, scale = table(week, "daily.csv"), standard_named("us_epa").scales["pm25"]
    saturday = daily[(daily["pollutant"] == "pm25") & (daily["date"] == DAYS[-2])]
    highest = saturday.loc[saturday["site"].map(DISTRICTS) == "West", "observed"].max()
    with opened(week[1].path(DAYS[-1].date(), 1) / "bulletin.html") as page:
        assert page.locator("body > section, body > div").first.get_attribute("id") == "yesterday"
        _, _, published, observed = page.locator("#yesterday tr", has_text="West").locator("td").all_inner_texts()
        assert published == "180 Unhealthy, PM2.5"
        assert observed.startswith(f"{scale.index_of(highest):.0f} ")
        tallies = [row.split("\t")[:2] for row in page.locator(".tallies tr").all_inner_texts()[1:]]
        assert tallies == [["Model", "12"], ["Published", "12"]]
        assert page.locator(".said").count() == 2 * 3
        assert layout_faults(page) == []


def test_each_hour_has_its_runs_its_alias_and_its_way_back(week):
    with sqlite3.connect(week[0] / "mlflow.db") as store:
        names = [name for [name] in store.execute("select name from runs")]
        aliases = dict(store.execute("select alias, version from registered_model_aliases"))
    for start in [
        "own: train at 07:00",
        "own: train at 14:00",
        "own: all pipelines at 07:00",
        "own: all pipelines at 14:00",
    ]:
        assert sum(name.startswith(start) for name in names) == 1
    assert aliases == {"in_service": 1, "in_service_07": 1, "in_service_14": 2}
    assert "only_hour=7 or only_hour=14" in typed(week[0], "--pipelines rollback", 1)
    printed = typed(week[0], "--pipelines rollback --params model_version=1")
    assert re.findall(r"at (\d+):00: version (\d)", printed) == [("07", "1"), ("14", "2")]
