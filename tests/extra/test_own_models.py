"""docs/own_models.md, as it is written."""

import re
import shlex
import sys

import mlflow
import pandas as pd
import pytest
from backtests import backtest
from commands import hazecast
from networks import simulated
from support import ROOT, copy_project, settings
from verification.test_the_wall import without_the_future

from hazecast.messages.errors import InputError
from hazecast.models.extra.loading import extra_models
from hazecast.models.registry import recipe_of

PAGE = (ROOT / "docs/own_models.md").read_text()
[COMMAND], [MODULE] = (re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL) for language in ["sh", "python"])
START = pd.Timestamp("2021-07-01")
CHOSEN = settings(test_start=str(START.date()), test_end="2021-07-10")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "my_models.py").write_text(MODULE)
    yield lambda path, name="mine": extra_models({name: path}, CHOSEN, tmp_path)
    sys.modules.pop("my_models", None)


def test_the_pages_command_scores_both_models(tmp_path):
    project = copy_project(tmp_path)
    (project / "my_models.py").write_text(MODULE)
    simulation = "start: 2021-04-01, end: 2021-07-10, sites: 1, ozone_sites: 0"
    (project / "conf/demo/catalog.yml").write_text(
        f"inputs: {{type: hazecast.datasets.inputs.SimulatedDataset, {simulation}}}"
    )
    (project / "conf/demo/parameters.yml").write_text("{paper_models: [], test_start: 2021-06-15}")
    run = hazecast(project, *shlex.split(COMMAND)[2:])
    assert run.returncode == 0, run.stdout + run.stderr

    reporting = project / "data/demo/08_reporting"
    counts = pd.read_csv(reporting / "daily.csv").groupby("model")["forecast"].count()
    assert counts["ridge"] == counts["damped"] == counts["climatology"]
    [logged] = mlflow.MlflowClient(f"sqlite:///{project}/mlflow.db").search_runs(["1"], "tags.role = 'pipeline'")
    for name in ["ridge", "damped"]:
        assert name in (reporting / "report.html").read_text()
        assert logged.data.metrics[f"forward/pm25/day1/{name}/rmse"] > 0


@pytest.mark.parametrize("path", ["my_models.Damped", "my_models.trees", "sklearn.linear_model.Ridge"])
def test_no_forecast_changes_when_the_future_is_noise(load, path):
    def issued(network):
        rows = backtest(*load(path), network).forecasts
        return rows[rows["date"] - pd.to_timedelta(rows["lead_day"], unit="D") == START].reset_index(drop=True)

    network = simulated("2021-05-01", "2021-07-10", sites=1)
    before = issued(network)
    assert len(before) == 6
    pd.testing.assert_frame_equal(issued(without_the_future(network, START, CHOSEN)), before, check_exact=True)
    assert not issued(without_the_future(network, START, CHOSEN, early_hours=48)).equals(before)


def test_an_edit_to_the_module_makes_saved_forecasts_stale(load, tmp_path):
    before = recipe_of(load("my_models.Damped"))
    (tmp_path / "my_models.py").write_text(MODULE.replace("wall - 24", "wall - 12"))
    assert recipe_of(load("my_models.Damped")) != before


@pytest.mark.parametrize(
    ("path", "name", "cause"),
    [
        ("my_models.Dampd", "mine", "'my_models.Dampd' cannot be imported"),
        ("sklearn.svm.SVC", "mine", "neither a scikit-learn regressor nor"),
        ("sklearn.ensemble.StackingRegressor", "mine", "cannot be made.*estimators"),
        ("my_models.Damped", "blend", "one of hazecast's own models"),
    ],
)
def test_a_wrong_path_or_name_is_refused(load, path, name, cause):
    with pytest.raises(InputError, match=f"extra_models.{name}: .*{cause}"):
        load(path, name)
