"""A scratch project that benchmarks run commands in, as a user would."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml
from studies import CONF

from hazecast.cli import DEGRADED


def add_rival_option(parser: argparse.ArgumentParser) -> None:
    """The variable is for `make bench AGAINST=DIR`."""
    text = "another checkout, such as a release, to time in turn with this one"
    parser.add_argument("--against", type=Path, default=os.environ.get("AGAINST"), help=text)


def scratch_project(folder: Path, checkout: Path = CONF.parent) -> Path:
    """With the code and settings of a checkout, and its own outputs and MLflow store."""
    for name in ["conf", "src"]:
        shutil.copytree(checkout / name, folder / name, dirs_exist_ok=True)
    shutil.copy(checkout / "pyproject.toml", folder)
    return folder


def run(project: Path, pipelines: str, study: str, **parameters: object) -> float:
    """Seconds from the command to its end."""
    command = [sys.executable, "-m", "kedro", "run", "--pipelines", pipelines, "--env", study]
    assignments = ",".join(f"{name}={value}" for name, value in parameters.items())
    start = time.perf_counter()
    done = subprocess.run(command + ["--params", assignments] * bool(parameters), cwd=project, capture_output=True)
    if done.returncode not in (0, DEGRADED):
        sys.exit(f"{pipelines} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
    return time.perf_counter() - start


class GrowingStudy:
    """`china_cmaq` as the study `growing`, whose files hold only the rows that existed at a time."""

    def __init__(self, project: Path, published: Path) -> None:
        conf = shutil.copytree(project / "conf/china_cmaq", project / "conf/growing", dirs_exist_ok=True)
        (conf / "globals.yml").write_text(yaml.dump({"input_dir": "growing", "output_dir": "data/growing"}))
        catalog = yaml.safe_load((conf / "catalog.yml").read_text(encoding="utf-8"))
        inputs = catalog["inputs"]
        del inputs["downloads"]
        self._files = {}
        for source in inputs["observations"] + inputs["guidance"]:
            # A reading exists once its hour is over, and a run six hours after its start.
            column, hours = (source["run_time"], 6) if "run_time" in source else (source["time"], 1)
            for name in list(source["files"]):
                table = _as_written(published / name)
                stamps = table[column].str.replace(r"( \d+)$", r"\1:00", regex=True)  # Some give the hour alone.
                arrivals = pd.to_datetime(stamps, format="mixed") + pd.Timedelta(hours=hours)
                grown = Path(name).with_suffix(".csv").name
                source["files"][grown] = source["files"].pop(name)
                self._files[project / "growing" / grown] = table, arrivals
        (conf / "catalog.yml").write_text(yaml.dump(catalog, sort_keys=False))
        (project / "growing").mkdir(exist_ok=True)

    def grow_to(self, local_time: pd.Timestamp) -> None:
        for path, (table, arrivals) in self._files.items():
            table[arrivals <= local_time].to_csv(path, index=False)


def _as_written(path: Path) -> pd.DataFrame:
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="calamine", dtype=str, keep_default_na=False)
    return pd.read_csv(path, dtype=str, keep_default_na=False).rename(columns={"Unnamed: 0": ""})
