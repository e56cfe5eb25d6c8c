import json
from datetime import datetime, timedelta

import pandas as pd
from agencies.samples import SITE
from commands import hazecast
from download.services import KEYS, SECOND_SITE, Reply, Services
from support import QUICK, copy_project

from hazecast.data.network_file import read_network
from hazecast.download.limits import Clock

DAY = timedelta(days=1)
CLOSED_SITE = "060010021"


def succeeds(project, *arguments, statuses=(0,)):
    run = hazecast(project, "--env", "live", *arguments)
    assert run.returncode in statuses, run.stdout + run.stderr
    return run.stdout + run.stderr


def test_from_two_site_ids_and_an_empty_folder_to_a_bulletin(tmp_path):
    project, clock = copy_project(tmp_path), Clock()
    today = datetime.combine(clock.now().date(), datetime.min.time())
    missing_run, bad_hour = today - 100 * DAY, today - 20 * DAY
    with Services(clock, days_of_history=440, airdata_lag=62 * DAY) as services:
        services.limited = False  # With a real clock, the limits would be minutes of waiting.
        services.missing_runs = {missing_run}
        services.runs_from["ecmwf_ifs025"] = today - 45 * DAY  # Earlier days have the upper air's stitched history.
        services.sites[CLOSED_SITE] = datetime(2024, 1, 31)
        services.faults[f"HourlyData_{bad_hour:%Y%m%d%H}"] = [Reply(200, "")]
        asked = {"urls": services.urls, "first_year": services.opened.year, "variables": ["pm25"], "aqm_days": 2}
        asked |= {"guidance": "weather chemistry ensemble aqm", "daily_calls": {"open_meteo": None}}
        backtest = {"test_start": f"{today - 375 * DAY:%Y-%m-%d}", "refit_months": 13, "paper_models": ["forests"]}
        (project / "conf/live/parameters_test.yml").write_text(json.dumps(QUICK | backtest | {"download": asked}))
        (project / "conf/live/credentials.yml").write_text(json.dumps({"services": {"aqs_key": KEYS["aqs_key"]}}))
        entry = {"type": "hazecast.datasets.inputs.KeysDataset", "credentials": "services"}
        (project / "conf/live/catalog_keys.yml").write_text(json.dumps({"service_keys": entry}))
        sites = "download.sites=06-001-0007 06-001-0011 06-001-0021"
        said = succeeds(project, "--pipelines", "download", "--params", sites)
    assert f"no forecast, for {CLOSED_SITE}" in " ".join(said.split())
    outputs = project / "data/live"
    report = pd.read_csv(outputs / "02_intermediate/download_report.csv", index_col="piece")
    assert set(report["service"]) == {"AirData", "AirNow", "Open-Meteo", "NOAA AQM"}
    assert report.loc[f"weather_runs/{missing_run:%Y-%m-%dT%H}", "outcome"] == "not published"

    succeeds(project)
    readings = read_network(outputs / "03_primary/network.nc").observations["pm25"].to_pandas()
    assert list(readings.columns[readings.isna().any()]) == [bad_hour]
    daily = pd.read_csv(outputs / "08_reporting/daily.csv", dtype={"site": str}).dropna(subset=["forecast", "observed"])
    scored_days = daily.query("lead_day == 1 and model == 'blend'").groupby("site")["date"].nunique()
    assert list(scored_days.index) == [SITE, SECOND_SITE]
    assert scored_days.min() > 366

    succeeds(project, "--pipelines", "train")
    succeeds(project, "--pipelines", "forecast", statuses=(0, 3))  # At some hours the first morning is degraded.
    bulletin = pd.read_csv(outputs / "08_reporting/bulletin.csv", dtype={"site": str}).dropna(subset="forecast")
    tomorrow = bulletin.query("lead_day == 1").set_index(["model", "site"])
    assert tomorrow.loc["blend", "basis"].to_dict() == dict.fromkeys([SITE, SECOND_SITE], "latest run")
    raw, corrected = (tomorrow.loc[model, "forecast"] for model in ["aqm", "aqm_corrected"])
    assert (raw - corrected).round(1).tolist() == [4, 4]
    assert "NOAA AQM" in (outputs / "08_reporting/bulletin.html").read_text()
    assert set(bulletin.query("model == 'blend' and basis == 'latest run'")["lead_day"]) == set(range(5))

    written = [
        project / "mlflow.db",
        *(path for name in ["data", "mlartifacts"] for path in (project / name).rglob("*.*")),
    ]
    assert b"download.recent_days" in written[0].read_bytes()
    assert KEYS["aqs_key"] not in said
    assert not [path for path in written if path.is_file() and KEYS["aqs_key"].encode() in path.read_bytes()]
