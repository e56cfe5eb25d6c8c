"""The commands that users type."""

import re
import shutil
import sqlite3
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from commands import hazecast
from networks import simulated
from support import QUICK, ROOT, copy_project, kedro_run

from hazecast.simulation.folder import write_folder

OWN = ["--env", "own", "--params"]
DAILY_COLUMNS = (
    "protocol model level site pollutant date lead_day forecast observed unit forecast_category observed_category"
)
WATCH = """
import os, sys
for name in ["CI", "GITHUB_ACTIONS", "PYTEST_CURRENT_TEST", "KEDRO_DISABLE_TELEMETRY", "MLFLOW_DISABLE_TELEMETRY"]:
    os.environ.pop(name, None)
log = open(os.path.join(os.path.dirname(__file__), "connections.txt"), "a", buffering=1)
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(event, arguments, file=log)
        raise OSError("offline")
sys.addaudithook(refuse)
"""
"""Kedro and MLflow keep quiet by themselves under pytest and in CI, so the watched run is told of neither."""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project where `own` has been run, on a folder whose first site is 060010007."""
    project = copy_project(tmp_path_factory.mktemp("project"))
    (project / "conf/own/parameters.yml").write_text(yaml.dump(QUICK | {"protocols": ["forward", "paper"]}))
    for path in write_folder(simulated("2020-11-01", "2021-03-15"), project / "in").iterdir():
        path.write_text(path.read_text().replace("simulated 1", "060010007"))
    (project / "watch").mkdir()
    (project / "watch/sitecustomize.py").write_text(WATCH)
    done = kedro_run(project, *OWN, "input_dir=in,output_dir=out", PYTHONPATH=str(project / "watch"))
    assert done.returncode == 0, done.stdout + done.stderr
    (project / "printed.txt").write_text(done.stdout + done.stderr)
    return project


def outputs(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def query(project, sql):
    with sqlite3.connect(project / "mlflow.db") as store:
        return pd.read_sql(sql, store)


def refusal(project, *arguments, command=hazecast):
    done = command(project, *arguments)
    assert done.returncode == 1
    assert "Traceback" not in done.stdout + done.stderr
    # A mapping to start from may follow the one line that names the cause.
    [message] = done.stderr.partition("\nHere is a mapping")[0].strip().splitlines()
    return message


def test_a_run_writes_the_documented_tables_and_ends_with_scores(project):
    daily = pd.read_csv(project / "out/08_reporting/daily.csv", dtype={"site": str})
    assert list(daily)[:12] == DAILY_COLUMNS.split()
    assert set(daily["site"]) == {"060010007", "simulated 2"}
    assert daily.groupby("protocol")["model"].nunique().to_dict() == {"forward": 10, "paper": 9}
    assert not daily.duplicated(list(daily)[:7]).any()
    scores = pd.read_csv(project / "out/08_reporting/scores.csv")
    assert {"rmse", "accuracy", "pod", "far", "auc", "r2", "nmb", "nme", "ioa", "hss", "kss"} <= set(scores["score"])
    assert pd.read_csv(project / "out/08_reporting/switch_sweep.csv")["switch_ppb"].nunique() == 100
    printed = (project / "printed.txt").read_text()
    assert "sin_lstm" in printed
    assert "out/08_reporting" in printed
    assert "Warning" not in printed


def test_mlflow_has_every_learner_and_fold_under_its_group(project):
    runs = query(project, "select run_uuid, name, status from runs").set_index("run_uuid")
    parents = query(project, "select run_uuid, value from tags where key = 'mlflow.parentRunId'").set_index("run_uuid")
    keys = query(project, "select run_uuid, key from metrics union select run_uuid, key from params")
    logged = keys.groupby("run_uuid")["key"].agg(set)
    root = runs.index[runs["name"] == "own in: all pipelines, output_dir=out"][0]
    assert {"input_hash", "parameters.lstm.learners", "forward/pm25/day1/sin_lstm/rmse"} <= logged[root]
    for name, expected in [("learner 2", {"seed", "best_epoch", "validation_loss"}), ("repeat 2 fold 3", {"ml2_rmse"})]:
        run = runs.index[runs["name"].str.contains(name)][0]
        assert expected <= logged[run]
        assert parents["value"][parents["value"][run]] == root
    assert {"pm25_rmse", "pm25_naive_rmse", "pm25_n"} <= logged[root]
    assert set(runs["status"][[root, *parents.index]]) == {"FINISHED"}


def test_each_pipeline_runs_alone_and_gives_the_same(project):
    def run(words):
        done = hazecast(project, "--pipelines", *words.split(), *OWN, "input_dir=in,output_dir=steps")
        assert done.returncode == 0, done.stdout + done.stderr

    message = refusal(project, "--pipelines", "korea_lstm", *OWN, "input_dir=in,output_dir=steps")
    assert "hazecast --pipelines data_engineering --env own --params input_dir=in,output_dir=steps" in message
    for pipeline in ["data_engineering", "pnw_random_forest", "evaluation --to-outputs daily"]:
        run(pipeline)
    whole, partial = (pd.read_csv(project / name / "08_reporting/daily.csv") for name in ("out", "steps"))
    expected = whole[~whole["model"].isin(["sin_lstm", "blend"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(partial, expected, check_dtype=False)
    for pipeline in ["korea_lstm", "blend", "evaluation"]:
        run(pipeline)
    pd.testing.assert_frame_equal(pd.read_csv(project / "steps/08_reporting/daily.csv"), whole)


def test_results_of_other_inputs_are_not_mixed_in(project):
    shutil.copytree(project / "in", project / "changed", ignore=shutil.ignore_patterns("guidance*"))
    message = refusal(project, "--pipelines", "evaluation", *OWN, "input_dir=changed,output_dir=out")
    assert "built from other inputs. First run: hazecast --pipelines data_engineering" in message
    message = refusal(project, "--pipelines", "evaluation", *OWN, "input_dir=in,output_dir=out,issue_hour=9")
    assert "First run: hazecast --pipelines korea_lstm" in message


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace("time", "when", 1), "no column 'time'"),
        (lambda text: text.replace("ug/m3", "furlongs", 1), "'furlongs' is not a known unit"),
        (lambda text: "", "empty"),
        (lambda text: "\n".join(text.splitlines()[:40]), "too little history"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_good_output(project, tmp_path, damage, cause):
    good = outputs(project / "out")
    folder = shutil.copytree(project / "in", tmp_path / "in")
    (folder / "observations.csv").write_text(damage((folder / "observations.csv").read_text()))
    message = refusal(project, *OWN, f"input_dir={folder},output_dir=out")
    assert str(folder / "observations.csv") in message
    assert cause in message
    assert outputs(project / "out") == good
    assert query(project, "select status from runs order by start_time desc")["status"][0] == "FAILED"
    assert query(project, "select value from tags where key = 'error'")["value"].str.contains(cause, regex=False).any()


def test_a_wrong_parameter_stops_the_run_by_name(project):
    message = refusal(project, *OWN, "isue_hour=9,refit_months=often,lstm.training.hidden=3")
    assert all(
        name in message for name in ["'isue_hour' is unknown", "'refit_months'", "'lstm.training.hidden' is unknown"]
    )


def test_a_run_opens_no_connection_and_edits_no_project_file(project):
    assert (project / "watch/connections.txt").read_text() == ""
    assert (project / "pyproject.toml").read_text() == (ROOT / "pyproject.toml").read_text()


def test_the_report_is_saved_with_its_files_and_logged(project):
    folder = project / "out/08_reporting"
    linked = re.findall(r'<a href="([^#"]+)"', (folder / "report.html").read_text("utf-8"))
    assert {"figures/o3_taylor_diagram.pdf", "tables/pm25_statistics.csv"} <= set(linked)
    assert all((folder / name).is_file() for name in [*linked, "figures/skill_by_lead.png"])
    assert list(project.glob("mlartifacts/**/report.html"))


def test_the_notebooks_read_a_finished_run(project):
    """As in Jupyter, each has its own names, and a cell's last value is printed."""
    runner = """
import ast, json, sys
for path in sys.argv[1:]:
    cells = ["".join(cell["source"]) for cell in json.load(open(path))["cells"] if cell["cell_type"] == "code"]
    names = {"STUDY": "own", "PARAMETERS": {"output_dir": "out"}}
    for cell in cells[1:]:
        *body, last = ast.parse(cell).body
        ending = f"print({ast.unparse(last)})" if isinstance(last, ast.Expr) else ast.unparse(last)
        exec("\\n".join([*map(ast.unparse, body), ending]), names)
"""
    (project / "notebooks").mkdir()
    command = [sys.executable, "-c", runner, *sorted(ROOT.glob("notebooks/*.ipynb"))]
    done = subprocess.run(command, cwd=project / "notebooks", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in ["060010007", "sin_lstm", "/persistence/rmse", "report.html"])


def test_the_default_study_is_the_demo(project):
    message = refusal(project, "--pipelines", "evaluation", command=kedro_run)
    assert message.endswith("First run: kedro run --pipelines data_engineering --env demo")
