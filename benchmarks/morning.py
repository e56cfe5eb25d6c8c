"""Times a morning, from `kedro run --pipelines forecast` to the bulletin, and the refusal of a misspelt parameter.

    python benchmarks/morning.py [--against CHECKOUT] [--keep DIR] [--sites 173] [--years 10] [--params NAME=VALUE]

Models are trained first, which takes far longer than the mornings: `--keep` saves that on a second run. `china_cmaq` is
timed if HAZECAST_DATA is set, on files that have just grown by a day. Memory is measured on `pnw_scale`, with the
pages that processes share counted once.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import yaml
from projects import GrowingStudy, add_rival_option, run, scratch_project

from hazecast.service.archive import BulletinArchive

REPEATS = 3
SCORED_ISSUES = 32
Figures = Iterator[tuple[str, float]]


def peak_gb(project: Path, pipeline: str, parameters: dict[str, str]) -> Figures:
    """Of the largest process, and of all together. Sampling slows the command, so it is not timed."""
    largest = together = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, project, pipeline, "pnw_scale", **parameters)
        while wait([running], 0.2).not_done:
            with suppress(psutil.NoSuchProcess):
                used = [process.memory_full_info() for process in psutil.Process().children(recursive=True)]
                largest = max([largest, *(memory.rss for memory in used)])
                together = max(together, sum(getattr(memory, "pss", memory.rss) for memory in used))
        running.result()
    yield from {f"{pipeline}_gb": largest / 1e9, f"{pipeline}_together_gb": together / 1e9}.items()


def fill_archive(issued: BulletinArchive, days: int) -> None:
    """Earlier issues, moved back from the latest. Those too old for a morning to open are links to one another."""
    latest = issued.read(issued.dates()[-1])
    for back in range(1, days):
        shift = pd.Timedelta(days=back)
        day = latest.heading.date - shift
        if back > SCORED_ISSUES:
            shutil.copytree(issued.path(day + pd.Timedelta(days=1), 1), issued.path(day, 1), copy_function=os.link)
            continue
        moved = {
            name: (table := getattr(latest, name)).assign(date=table["date"] - shift) for name in ["forecasts", "rows"]
        }
        heading = latest.heading.model_copy(update={"date": day, "overdue": False})  # So that a morning scores it.
        issued.add(replace(latest, heading=heading, **moved), lambda _: "")


def misspelling(project: Path) -> Figures:
    for _ in range(REPEATS):
        start = time.perf_counter()
        command = [sys.executable, "-m", "kedro", "run", "--params", "isue_hour=9"]
        if "isue_hour" not in subprocess.run(command, cwd=project, capture_output=True, text=True).stderr:
            sys.exit("A misspelt parameter was not named")
        yield "misspelling_s", time.perf_counter() - start


def pnw_scale(project: Path, sites: int, years: int | None, parameters: dict[str, str]) -> Figures:
    path = project / "conf/pnw_scale/catalog.yml"
    catalog = yaml.safe_load(path.read_text())
    inputs, output = catalog["inputs"], project / "data/pnw_scale"
    ozone_sites = max(1, round(inputs["ozone_sites"] * sites / inputs["sites"]))
    pm25_sites = max(sites - ozone_sites, round(inputs["pm25_sites"] * sites / inputs["sites"]))
    inputs |= {"sites": sites, "ozone_sites": ozone_sites, "pm25_sites": pm25_sites}
    path.write_text(yaml.dump(catalog))
    trained = (output / "06_models/service/in_service.json").exists()
    unmeasured = dict.fromkeys(["train_gb", "train_together_gb"], float("nan")).items()
    yield from unmeasured if trained else peak_gb(project, "train", parameters)
    if years:
        inputs["start"] = inputs["start"].replace(year=inputs["end"].year + 1 - years)
        path.write_text(yaml.dump(catalog))
    shutil.rmtree(output / "09_issued", ignore_errors=True)
    yield from peak_gb(project, "data_engineering", parameters)
    yield from peak_gb(project, "forecast", parameters)
    fill_archive(BulletinArchive(output / "09_issued"), (inputs["end"] - inputs["start"]).days)
    for _ in range(REPEATS):
        yield "pnw_scale_s", run(project, "forecast", "pnw_scale", **parameters)


def china_cmaq(project: Path, parameters: dict[str, str]) -> Figures:
    study, output = GrowingStudy(project, Path(os.environ["HAZECAST_DATA"])), project / "data/growing"
    first, *mornings = pd.date_range(end="2021-07-13 07:00", periods=REPEATS + 1)
    study.grow_to(first)
    if not (output / "06_models/service/in_service.json").exists():
        # A morning takes as long however many epochs the LSTM had.
        run(project, "train", "growing", **{"lstm.training.max_epochs": 1} | parameters)
    shutil.rmtree(output / "09_issued", ignore_errors=True)
    run(project, "forecast", "growing", **parameters)
    fill_archive(BulletinArchive(output / "09_issued"), 365)
    for morning in mornings:
        study.grow_to(morning)
        yield "china_cmaq_s", run(project, "forecast", "growing", **parameters)


def figures_of(project: Path, arguments: argparse.Namespace) -> Figures:
    parameters = dict(word.split("=") for word in arguments.params.split(",") if word)
    compileall.compile_dir(project / "src", quiet=1)  # As installing does.
    yield from misspelling(project)
    if arguments.sites:
        yield from pnw_scale(project, arguments.sites, arguments.years, parameters)
    if "HAZECAST_DATA" in os.environ:
        yield from china_cmaq(project, parameters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_rival_option(parser)
    parser.add_argument("--keep", type=Path, help="a folder to work in, whose trained models are used again")
    parser.add_argument("--sites", type=int, default=173, help="of pnw_scale; 0 leaves it out")
    parser.add_argument("--years", type=int, help="of pnw_scale's data and issues on disk; the study has four")
    parser.add_argument("--params", default="", help="for every run, as for `kedro run`")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        projects = {"this": scratch_project(folder / "this")}
        if arguments.against:
            projects["against"] = scratch_project(folder / "against", arguments.against)
        # The checkouts take turns, so that both meet the same load on the machine.
        turns = zip(*(figures_of(project, arguments) for project in projects.values()), strict=True)
        rows = [(turn[0][0], *(value for _, value in turn)) for turn in turns]
    table = pd.DataFrame(rows, columns=["figure", *projects]).groupby("figure", sort=False).median().dropna(how="all")
    if arguments.against:
        table["ratio"] = table["this"] / table["against"]
    print(f"Each time is the median of {REPEATS}.", table.round(2).to_string(), sep="\n")
    print(json.dumps({"sites": arguments.sites} | json.loads(table.round(2).to_json())))


if __name__ == "__main__":
    main()
