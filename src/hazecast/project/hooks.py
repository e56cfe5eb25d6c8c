"""Tells a `Recorder` what a run does. Every command loads this module, so it imports nothing slow."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from pydantic_core import to_jsonable_python

from hazecast.messages.errors import users_error
from hazecast.project.configuration import dotted
from hazecast.project.folders import DEFAULT_STUDY
from hazecast.project.mlflow_store import never_fatal
from hazecast.service.errors import NothingToForecast

LONGEST_NAME = 120
FOLDERS = ["input_dir", "output_dir"]
WITHOUT_MLFLOW_DATASETS = {"download", "data_engineering", "forecast"}
"""Pipelines that can run in a process that has no MLflow."""


def open_recorder(context: Any) -> Any:
    from hazecast.project.recorder import Recorder

    return Recorder(context)


class RecorderProcess:
    """A `Recorder` on another core, since opening MLflow takes half as long as a morning. Calls do not wait for it."""

    def __init__(self, context: Any) -> None:
        calls, self._calls = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(context, calls), daemon=True
        )
        self._process.start()
        calls.close()

    @staticmethod
    def can_start() -> bool:
        """Only Linux forks safely, and nothing is gained where MLflow is loaded already."""
        return sys.platform == "linux" and "mlflow" not in sys.modules and not multiprocessing.current_process().daemon

    def __getattr__(self, method: str) -> Callable[..., None]:
        return lambda *arguments: self._calls.send((method, arguments))

    def end(self, status: str, cause: str = "") -> None:
        with self._calls:
            self._calls.send(("end", (status, cause)))
        self._process.join()

    def _serve(self, context: Any, calls: Connection) -> None:
        self._calls.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The run says when it has been interrupted.
        recorder = open_recorder(context)
        with suppress(EOFError):
            while True:
                method, arguments = calls.recv()
                with never_fatal():
                    getattr(recorder, method)(*arguments)
        with never_fatal():
            recorder.end("KILLED")  # A run that is still open has lost its process.


class TrackingHooks:
    """Each run is one MLflow run, named so that runs can be told apart. Tracking never stops a run."""

    command_pipelines: set[str] | None = None
    """Set by the command line. A notebook's session keeps MLflow in its own process."""
    _recorder: Any = None

    def __init__(self) -> None:
        # Under the name of kedro-mlflow's hooks, which stop a run when tracking fails, this takes their place.
        self.__name__ = "mlflow_hook"

    def record(self, method: str, *arguments: Any) -> None:
        """Call a method of the `Recorder`, if there is a run."""
        if self._recorder:
            with never_fatal():
                getattr(self._recorder, method)(*arguments)

    def end(self, status: str, error: BaseException | None = None) -> None:
        self.record("end", status, str(users_error(error) or repr(error)) if error else "")
        self._recorder = None

    def record_failure(self, run_params: dict[str, Any], error: Exception) -> None:
        """Also that of a run which never reached its pipeline, as with a mistake in the catalog."""
        self.record("begin", run_name(run_params), run_params, {})
        self.end("FAILED", error)

    @hook_impl(trylast=True)
    def after_context_created(self, context: Any) -> None:
        """Last, so that a mistake in the parameters is reported without the wait for MLflow."""
        apart = self.command_pipelines and self.command_pipelines <= WITHOUT_MLFLOW_DATASETS
        self._recorder, self._described = None, False
        with never_fatal():
            self._recorder = (
                RecorderProcess(context) if apart and RecorderProcess.can_start() else open_recorder(context)
            )

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, run_params: dict[str, Any], catalog: DataCatalog) -> None:
        parameters = to_jsonable_python(catalog.load("parameters"), serialize_unknown=True)
        self.record("begin", run_name(run_params), run_params, parameters)
        if not isinstance(self._recorder, RecorderProcess):
            self.record("silence_if_off", catalog)

    @hook_impl
    def before_node_run(self, inputs: dict[str, Any]) -> None:
        self.record("join_thread")
        network = inputs["recent"].network if "recent" in inputs else inputs.get("network")
        terms = next((group for group in inputs.values() if hasattr(group, "issue_hour")), None)
        if self._recorder and network is not None and terms and not self._described:
            from hazecast.backtest.caveats import scores_caveat
            from hazecast.verification.daily import caveat

            with never_fatal():
                self._described, note = True, (caveat if "recent" in inputs else scores_caveat)(network, terms)
                self.record("describe_inputs", note, network.fingerprint, network.input_hashes)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        if dataset_name == "scores":
            self.record("log_headline", data)

    @hook_impl
    def after_pipeline_run(self) -> None:
        self.end("FINISHED")

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        if isinstance(error, NothingToForecast):
            self.end("FINISHED")
        else:
            self.end("FAILED", error)


TRACKING = TrackingHooks()


def run_name(run_params: dict[str, Any]) -> str:
    """Such as `own north/in: train, forests.trees=50`: the study, its folder, the pipelines and what was changed."""
    changed = dict(dotted(run_params["runtime_params"] or {}))
    folder = next((str(changed.pop(name)) for name in FOLDERS if name in changed), "")
    subject = f"{run_params['env'] or DEFAULT_STUDY} {folder[-LONGEST_NAME // 3 :]}".strip()
    pipelines = " + ".join(sorted(set(run_params["pipeline_names"] or []) - {"__default__"})) or "all pipelines"
    if (hour := changed.pop("only_hour", None)) is not None:
        pipelines += f" at {hour:0>2}:00"
    name = ", ".join([f"{subject}: {pipelines}", *(f"{name}={value}" for name, value in changed.items())])
    return name[:LONGEST_NAME]
