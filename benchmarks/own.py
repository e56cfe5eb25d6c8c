"""The backtest and `train` of `--env own`, with default settings, on a simulated input folder of four years.

    python benchmarks/own.py [--sites 5 20] [--against DIR] [--keep DIR]

Each is one command, timed from start to end. `--against` times another checkout too, on the same files.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from projects import add_rival_option, run, scratch_project
from studies import CONF, study_settings

from hazecast.simulation.folder import write_folder
from hazecast.simulation.network import Simulation
from hazecast.sources.assembly import assemble

COMMANDS = {"backtest": "__default__", "train": "train"}


def input_folder(folder: Path, sites: int) -> Path:
    if not folder.exists():
        inputs = Simulation(start="2020-01-01", end="2023-12-31", sites=sites).inputs()
        write_folder(assemble(inputs, study_settings("own"))[0], folder)
    return folder


def timed(checkout: Path, folder: Path) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        project = scratch_project(Path(scratch), checkout)
        return {name: run(project, its, "own", input_dir=folder, output_dir="out") for name, its in COMMANDS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, nargs="+", default=[5, 20])
    add_rival_option(parser)
    parser.add_argument("--keep", type=Path, help="a folder for the input files, which are used again")
    arguments = parser.parse_args()
    checkouts = {"seconds": CONF.parent} | ({"against": arguments.against} if arguments.against else {})
    rows: dict[str, dict[str, float]] = {}
    with TemporaryDirectory() as scratch:
        for sites in arguments.sites:
            folder = input_folder((arguments.keep or Path(scratch)).absolute() / f"{sites}_sites", sites)
            for column, checkout in checkouts.items():
                for command, seconds in timed(checkout, folder).items():
                    rows.setdefault(f"{command}, {sites} sites", {})[column] = round(seconds, 1)
    table = pd.DataFrame(rows).T
    if arguments.against:
        table["share"] = (table["seconds"] / table["against"]).round(2)
    print(table.to_string())
    print(json.dumps(table.to_dict("index")))


if __name__ == "__main__":
    main()
