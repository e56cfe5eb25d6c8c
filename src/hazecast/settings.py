"""Kedro's project settings."""

import os
import sys
from pathlib import Path

from kedro.framework.cli.utils import ENTRY_POINT_GROUPS

from hazecast.backtest.collector import collect_seldom
from hazecast.project.configuration import LayeredConfigLoader
from hazecast.project.folders import DEFAULT_STUDY, project_folder
from hazecast.project.hooks import TRACKING
from hazecast.project.staleness import StalenessHooks

collect_seldom()

# Processes already fill the cores, and OpenBLAS's threads would spin while they wait for one. It reads this on loading.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Kedro loads every plugin's commands next, and kedro-mlflow's import all of MLflow. hazecast's commands need none.
if sys.argv[1:2] in (["run"], ["call"], ["draft"], ["publish"], ["sites"]):
    ENTRY_POINT_GROUPS["project"] = "hazecast.no_commands"

HOOKS = (StalenessHooks(), TRACKING)  # The last is called first, so that a refused run is on record too.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-mlflow", "kedro_mlflow")
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": DEFAULT_STUDY,
    "config_patterns": {"mlflow": ["mlflow*"]},
    # A study states only what differs from base, down to a single nested parameter.
    "merge_strategy": {"parameters": "soft", "globals": "soft", "mlflow": "soft"},
    "custom_resolvers": {
        "project_path": lambda: project_folder().as_posix(),
        "hour_folder": lambda: "",  # The loader sets it for each session.
        "folder": lambda path: Path(str(path)).expanduser().as_posix(),
    },
}
