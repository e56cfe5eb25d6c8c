"""hazecast as a stranger gets it: a wheel, installed outside the checkout, and watched for any use of the network."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from networks import simulated
from support import QUICK, ROOT, copy_project

from hazecast.cli import _assignments
from hazecast.simulation.folder import write_folder


class Stranger:
    def __init__(self, home):
        self.packages, self.log = home / "packages", home / "network.log"
        self.log.touch()
        # Nothing else is passed on, since Kedro and MLflow keep quiet where they see CI or pytest.
        self.environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(self.packages / "bin"), str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join([str(self.packages), str(Path(__file__).parent)]),
            "NETWORK_LOG": str(self.log),
            "OMP_NUM_THREADS": "1",
            "LOKY_MAX_CPU_COUNT": "1",
            "COLUMNS": "200",
        } | {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")}

    def run(self, folder, *command, status=0):
        done = subprocess.run(command, cwd=folder, env=self.environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def network_use(self):
        noted = self.log.read_text()
        self.log.write_text("")
        return noted


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    source, stranger = copy_project(home / "source"), Stranger(home)
    for name in ["README.md", ".gitignore"]:
        shutil.copy(ROOT / name, source)
    (source / "conf/own/credentials.yml").write_text("aqs_key: secret")
    stranger.run(source, sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", home)
    install = ["install", "--no-index", "--no-deps", "--target", stranger.packages, *home.glob("*.whl")]
    stranger.run(home, sys.executable, "-m", "pip", *install)
    shutil.rmtree(source)
    return stranger


def test_the_watch_notes_and_refuses_a_connection(stranger, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        stranger.run(
            tmp_path, "python", "-c", f"import socket; socket.socket().connect({server.getsockname()})", status=1
        )
    assert "socket.connect" in stranger.network_use()


def test_the_wheel_has_the_studies_but_no_credentials(stranger):
    assert (stranger.packages / "hazecast/conf/own/globals.yml").is_file()
    assert not list(stranger.packages.rglob("credentials*"))


def test_help_loads_no_heavy_library(stranger, tmp_path):
    printed = stranger.run(tmp_path, "python", "-X", "importtime", "-m", "hazecast", "--help")
    assert "--pipelines" in printed
    assert "hazecast init DIR" in printed
    assert not {line.split("|")[-1].strip() for line in printed.splitlines()} & {"mlflow", "pandas", "torch"}


def test_the_demo_and_a_users_data_run_offline_in_an_empty_folder(stranger, tmp_path):
    printed = stranger.run(tmp_path, "hazecast", "--pipelines", "data_engineering")
    assert "6 sites" in printed
    assert "mlflow" not in printed.lower()
    assert "WARNING" not in printed
    assert "simulated" in (tmp_path / "data/demo/03_primary/observed_days.csv").read_text()
    write_folder(simulated("2021-01-01", "2021-03-15", sites=1, ozone_sites=0), tmp_path / "in")
    parameters = _assignments(QUICK | {"input_dir": "in", "output_dir": "out", "test_start": "2021-03-01"})
    printed = stranger.run(tmp_path, "hazecast", "--env", "own", "--params", ",".join(parameters))
    assert "Loading data from" not in printed
    assert {"persistence", "sin_lstm", "ml2"} <= set(pd.read_csv(tmp_path / "out/08_reporting/daily.csv")["model"])
    assert stranger.network_use() == ""


def test_a_new_project_is_edited_run_by_either_command_and_never_replaced(stranger, tmp_path):
    stranger.run(tmp_path, "hazecast", "init", "mine")
    project = tmp_path / "mine"
    (project / "conf/own/parameters.yml").write_text("standard: mine")
    assert "Nothing was written" in stranger.run(tmp_path, "hazecast", "init", "mine", status=1)
    for folder, command in [(project / "data", ["hazecast"]), (project, ["kedro", "run"])]:
        assert "'standard'" in stranger.run(folder, *command, "--env", "own", "--pipelines", "download", status=1)
    assert stranger.network_use() == ""
