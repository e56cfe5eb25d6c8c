"""Records and scores as MLflow runs and metrics."""

from abc import abstractmethod
from typing import Any, NoReturn, TypeVar

import mlflow
from kedro.io import AbstractDataset, DatasetError
from mlflow.entities import Run

from hazecast.models.records import RunLog
from hazecast.project.mlflow_store import never_fatal
from hazecast.project.nested_runs import start_logging

Data = TypeVar("Data")


class MlflowDataset(AbstractDataset[Data, NoReturn]):
    """Writes to the pipeline's run, if tracking is on. A failure to do so stops nothing."""

    def __init__(self, metadata: dict[str, Any] | None = None) -> None:
        self.metadata = metadata

    @abstractmethod
    def _log(self, data: Data, run: Run) -> None: ...

    def save(self, data: Data) -> None:
        if run := mlflow.active_run():
            with never_fatal():
                self._log(data, run)

    def load(self) -> NoReturn:
        raise DatasetError("Read these through MLflow")

    def _describe(self) -> dict[str, Any]:
        return {}


class MetricsDataset(MlflowDataset[dict[str, float]]):
    def _log(self, data: dict[str, float], run: Run) -> None:
        mlflow.log_metrics(data)


class NestedRunsDataset(MlflowDataset[list[RunLog]]):
    def _log(self, data: list[RunLog], run: Run) -> None:
        if data:
            start_logging(data, run.info.run_id)
