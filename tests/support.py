"""What tests in several folders need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from kedro.config import OmegaConfigLoader
from kedro.io import DataCatalog
from omegaconf import OmegaConf

from hazecast.project.parameters import validate_parameters
from hazecast.settings import CONFIG_LOADER_ARGS
from hazecast.sources.assembly import assemble
from hazecast.sources.folder import folder_inputs

ROOT = Path(__file__).parents[1]
QUICK = {
    "lstm": {"learners": 2, "training": {"hidden_units": 4, "max_epochs": 2, "compile": False}},
    "forests": {"trees": 3, "repeats": 2, "folds": 3},
}


def configuration(study):
    OmegaConf.clear_resolver("hour_folder")  # Another test's loader may have left it at a later hour.
    return OmegaConfigLoader(str(ROOT / "conf"), env=study, **CONFIG_LOADER_ARGS)


def settings(study="own", *, quick=False, **overrides):
    """A study's parameters. `quick` shrinks the models."""
    merged = OmegaConf.merge(configuration(study)["parameters"], QUICK if quick else {}, overrides)
    return validate_parameters(OmegaConf.to_container(merged))


def study_network(study):
    """A bundled study's network, and the readings that were removed."""
    inputs = DataCatalog.from_config({"inputs": configuration(study)["catalog"]["inputs"]}).load("inputs")
    return assemble(inputs, settings(study))


def folder_network(folder, files, **overrides):
    """Write files, each from its text, and read them as an input folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return assemble(folder_inputs(folder), settings(**overrides))


def copy_project(folder):
    """The project in a folder of its own, and so with its own outputs and MLflow store."""
    shutil.copytree(ROOT / "conf", folder / "conf")
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("*.egg-info"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def kedro_run(project, *arguments, **environment):
    """In a new interpreter, which takes seconds. Unless that is the point, use `commands.hazecast`."""
    command = [sys.executable, "-m", "kedro", "run", *arguments]
    environment = os.environ | {"COLUMNS": "200"} | environment
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, timeout=600)
