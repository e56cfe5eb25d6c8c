"""A run's record in MLflow. kedro-mlflow reads `mlflow.yml` and opens the store."""

import logging
import os
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from kedro.io import DataCatalog
from kedro_mlflow.framework.hooks.mlflow_hook import MlflowHook
from kedro_mlflow.io.catalog.switch_catalog_logging import switch_catalog_logging

from hazecast.project.comparing import headline
from hazecast.project.configuration import dotted
from hazecast.project.folders import DEFAULT_STUDY
from hazecast.project.mlflow_store import flush_store, mended_store, never_fatal
from hazecast.project.nested_runs import finish_logging

LONGEST_VALUE = 5000
"""MLflow refuses parameters and tags not much longer."""


class Recorder:
    """It does nothing if the store cannot be opened, or if `mlflow.yml` turns the pipelines' tracking off."""

    def __init__(self, context: Any) -> None:
        for name in ["kedro_mlflow", "mlflow"]:  # Each sets its own level as it is imported.
            logging.getLogger(name).setLevel(logging.WARNING)
        logging.getLogger("mlflow.store.db").setLevel(logging.CRITICAL)  # It logs a traceback, then raises the same.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")  # Or a server that is down costs minutes.
        self._config: Any = None
        self._run_id: str | None = None
        with never_fatal():
            given = dict(dotted(context.config_loader["mlflow"]))
            artifacts = given.get("tracking.experiment.create_experiment_kwargs.artifact_location")
            with mended_store(given.get("server.mlflow_tracking_uri") or "", context.project_path, artifacts):
                MlflowHook().after_context_created(context)
            self._config = context.mlflow.tracking

    def begin(self, name: str, run_params: dict[str, Any], parameters: dict[str, Any]) -> None:
        pipelines = set(run_params["pipeline_names"] or ["__default__"])
        if self._run_id or not self._config or pipelines <= set(self._config.disable_tracking.pipelines):
            return
        self._name, self._callers_run = self._config.run.name or name, mlflow.active_run()
        self._run_id = (self._callers_run or mlflow.start_run(self._config.run.id)).info.run_id
        tags = {name: str(value)[:LONGEST_VALUE] for name, value in run_params.items() if value}
        mlflow.set_tags(tags | {"mlflow.runName": self._name, "role": "pipeline"})
        values = {name: str(value)[:LONGEST_VALUE] for name, value in dotted(parameters, "parameters.")}
        mlflow.log_params(values | {"study": run_params["env"] or DEFAULT_STUDY})

    def silence_if_off(self, catalog: DataCatalog) -> None:
        """kedro-mlflow's datasets would each begin a run of their own."""
        if not self._run_id:
            switch_catalog_logging(catalog, False)

    def join_thread(self) -> None:
        """Under ThreadRunner, since a run is active in one thread only."""
        if self._run_id and not mlflow.active_run():
            mlflow.start_run(self._run_id)

    def describe_inputs(self, note: str, fingerprint: str, hashes: dict[str, str]) -> None:
        if self._run_id:
            self._name += f" ({note})" if note else ""
            mlflow.set_tags({"mlflow.runName": self._name, "note": note})
            mlflow.log_param("input_hash", fingerprint)
            mlflow.log_dict(hashes, "input_hashes.json")

    def log_headline(self, scores: pd.DataFrame) -> None:
        if self._run_id:
            metrics, scored = headline(scores)
            mlflow.log_metrics(metrics)
            mlflow.set_tag("scored", scored)

    def log_issue(self, title: str, parameters: dict[str, Any], status: str, notices: list[str], page: Path) -> None:
        if self._run_id:
            name, description = self._name.replace(": forecast", f": {title}", 1), "\n\n".join(notices)[:LONGEST_VALUE]
            mlflow.set_tags({"mlflow.runName": name, "status": status, "mlflow.note.content": description})
            mlflow.log_params(parameters)
            mlflow.log_artifact(str(page))

    def end(self, status: str, cause: str = "") -> None:
        """A failure's cause is the tag `error`. A run that the caller began is the caller's to end."""
        finish_logging()
        if self._run_id and not self._callers_run:
            with never_fatal():
                self.join_thread()
                if cause:
                    mlflow.set_tag("error", cause[:LONGEST_VALUE])
            self._run_id = None
            mlflow.end_run(status)
            flush_store(mlflow.get_tracking_uri())
