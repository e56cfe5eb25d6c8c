"""Daily service through the commands that an agency types, on files that grow each morning."""

import json
import re
import shutil
import sqlite3

import pandas as pd
import pytest
import yaml
from commands import typed
from networks import simulated
from support import QUICK, copy_project, kedro_run

from hazecast.data.cuts import known_at
from hazecast.data.forecasts import UNCERTAINTY
from hazecast.service.model_set import training_days
from hazecast.service.model_store import ModelStore
from hazecast.simulation.folder import write_folder
from hazecast.verification.daily import KEYS

MORNINGS = pd.date_range("2021-06-10", periods=2)
PARAMETERS = QUICK | {"paper_models": ["forests"], "test_start": "2021-06-10"}


def table(project, name):
    return pd.read_csv(project / "data/own/08_reporting" / name)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Two mornings, each on the data that existed then, a call, and days later a backtest on all the data."""
    project, network = (
        copy_project(tmp_path_factory.mktemp("service")),
        simulated("2021-03-01", "2021-06-14", 2, ozone_sites=1),
    )
    (project / "conf/own/parameters.yml").write_text(yaml.dump(PARAMETERS))
    inputs, runs, bulletins = project / "data/own/01_raw", {}, []
    first, second = (known_at(network, date + pd.Timedelta(hours=15), 1, 6) for date in MORNINGS)
    write_folder(first, inputs)
    runs["untrained"] = typed(project, "--pipelines forecast", status=1)
    typed(project, "--pipelines train")
    named = "--env own --pipelines forecast --params issue_time=2021-06-10T07:00"
    runs["named"] = kedro_run(project, *named.split(), PYTHONVERBOSE="1")
    assert runs["named"].returncode == 0, runs["named"].stdout
    bulletins.append(table(project, "bulletin.csv"))
    write_folder(second, inputs)
    runs["latest"] = typed(project, "--pipelines forecast", status=3)
    bulletins.append(table(project, "bulletin.csv"))
    typed(project, "call --site 'simulated 2' --pollutant pm25 --date 2021-06-12 --category moderate")
    write_folder(network, inputs)
    typed(project, "--pipelines data_engineering,pnw_random_forest,blend,evaluation --to-outputs scores")
    return project, runs, pd.concat(bulletins)


def test_the_mornings_give_the_backtests_forecasts(service):
    project, _, bulletins = service
    daily = table(project, "daily.csv")
    issued_on = pd.to_datetime(daily["date"]) - pd.to_timedelta(daily["lead_day"], unit="D")
    backtest = daily[(daily["protocol"] == "forward") & issued_on.isin(MORNINGS)]
    found, expected = (
        rows.set_index(KEYS[1:]).sort_index()[["forecast", *UNCERTAINTY]] for rows in (bulletins, backtest)
    )
    assert {"blend", "ml2", "ctm_kalman"} <= set(bulletins["model"])
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-4)
    assert list(bulletins)[: daily.shape[1]] == list(daily)


def test_evaluation_scores_the_archive_and_the_call_apart_from_the_backtest(service):
    scores = table(service[0], "scores.csv").query("pollutant == 'pm25' and grouping == 'all' and score == 'accuracy'")
    counts = scores.query("lead_day == 1").set_index(["protocol", "model"])["n"]
    assert (counts["replayed", "blend"], counts["replayed", "official"]) == (4, 1)
    assert "issued" not in counts  # The second morning was made years after its day.
    assert counts["forward", "blend"] > 4
    assert ("forward", "official") not in counts


def test_stale_data_is_said_first_everywhere(service):
    project, runs, bulletins = service
    assert runs["latest"].startswith("STALE DATA: this is the forecast of 2021-06-11")
    document = json.loads((project / "data/own/08_reporting/bulletin.json").read_text())
    assert next(iter(document.values()))[0].startswith("STALE DATA")
    assert "<h1>Stale" in (project / "data/own/08_reporting/bulletin.html").read_text()
    assert (bulletins["note"].str.startswith("stale data", na=False) == (bulletins["status"] == "degraded")).all()


def test_a_forecast_without_models_names_the_command_to_run(service):
    assert (
        service[1]["untrained"] == "Error: No models are in service. First run: hazecast --pipelines train --env own\n"
    )


def test_a_morning_imports_neither_torch_nor_the_other_pipelines(service):
    modules = set(re.findall(r"^import '(.+?)'", service[1]["named"].stderr, re.MULTILINE))
    assert "hazecast.service.morning" in modules
    assert not modules & {"torch", "hazecast.pipelines.evaluation.nodes", "hazecast.pipelines.train.nodes"}


def query(project, sql):
    with sqlite3.connect(project / "mlflow.db") as store:
        return store.execute(sql).fetchall()


@pytest.fixture
def copied(service, tmp_path):
    return shutil.copytree(service[0], tmp_path / "copy", ignore=shutil.ignore_patterns("src"))


def test_a_replay_is_marked_and_leaves_the_bulletin_that_went_out(copied):
    before = (copied / "data/own/08_reporting/bulletin.html").read_bytes()
    printed = typed(copied, "--pipelines forecast --params issue_time=2021-06-10")
    assert printed.startswith("REPLAY: this is the forecast of 2021-06-10")
    assert "The bulletin is data/own/08_reporting/replays/2021-06-10/bulletin.html" in printed
    assert json.loads((copied / "data/own/08_reporting/replays/2021-06-10/bulletin.json").read_text())["replay"]
    assert (copied / "data/own/08_reporting/bulletin.html").read_bytes() == before


def test_a_copied_project_logs_its_morning_in_its_own_folder(service, copied):
    original = set(service[0].rglob("mlartifacts/**/*"))
    typed(copied, "--pipelines forecast", status=3)
    assert set(service[0].rglob("mlartifacts/**/*")) == original
    assert str(service[0]).encode() not in repr(query(copied, "select artifact_uri from runs")).encode()
    assert str(copied) in query(copied, "select storage_location from model_versions")[0][0]
    [(run, name)] = query(copied, "select run_uuid, name from runs order by start_time desc limit 1")
    logged = dict(query(copied, f"select key, value from params where run_uuid = '{run}'"))
    logged |= dict(query(copied, f"select key, value from tags where run_uuid = '{run}'"))
    assert name == "own: forecast 2021-06-14 07:00 v1"
    assert [logged[key] for key in ["issue_time", "model_version", "status"]] == ["2021-06-14T07:00", "1", "degraded"]
    assert list(copied.glob(f"mlartifacts/**/{run}/artifacts/bulletin.html"))


def test_a_removed_site_an_all_zero_one_and_ozone_in_ppm_are_named_and_none_stops_a_morning_or_a_training(copied):
    inputs = copied / "data/own/01_raw"
    sites, readings = (pd.read_csv(inputs / f"{name}.csv") for name in ["sites", "observations"])
    pd.concat([sites[:1], sites[:1].assign(site="zeros", name="Old Mill")]).to_csv(inputs / "sites.csv", index=False)
    zeros = readings.loc[readings["site"] == "simulated 1", ["time"]].assign(site="zeros", **{"pm25 [ug/m3]": 0.0})
    readings = pd.concat([readings, zeros])
    readings.loc[readings["time"] >= "2021-06-04", "o3 [ppb]"] /= 1000
    readings.to_csv(inputs / "observations.csv", index=False)
    printed = typed(copied, "--pipelines forecast --params issue_time=2021-06-14", status=3)
    assert "Ozone at simulated 1 read about 0.0" in printed
    assert "Passed over, as not in the list of sites: simulated 2." in printed
    assert "is not forecast at Old Mill" in printed
    assert table(copied, "replays/2021-06-14/bulletin.csv").query("pollutant == 'o3'")["forecast"].min() > 25

    printed = typed(copied, "--pipelines train --params paper_models=[]")
    assert all(text in printed for text in ["simulated 2", "off its scale", "In service: version 2"])
    assert training_days(ModelStore(copied / "data/own/06_models/service").in_service())["o3"].min(axis=None) > 5


def test_train_takes_a_record_that_is_too_short_for_a_backtest(tmp_path):
    write_folder(simulated("2021-05-01", "2021-06-10", 1, ozone_sites=0), tmp_path / "data/own/01_raw")
    assert "In service: version 1" in typed(tmp_path, "--pipelines train --params paper_models=[]")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:5000])


def without_runs_table(path):
    query(path.parent, "drop table runs")


@pytest.mark.parametrize("damage", [cut_short, without_runs_table])
def test_a_damaged_store_or_read_cache_does_not_stop_the_morning(copied, damage):
    damage(copied / "mlflow.db")
    cut_short(copied / "data/own/02_intermediate/read_cache.sqlite")
    printed = typed(copied, "--pipelines forecast --params issue_time=2021-06-12")
    assert "Traceback" not in printed
    assert (copied / "data/own/09_issued/2021-06-12/v1/bulletin.html").is_file()
