"""Every learner and fold as a run in MLflow. Each takes 10 ms, so a worker logs them while the pipeline goes on."""

import math
import time
from concurrent.futures import Future

import mlflow
from mlflow.entities import Metric, Param, Run
from rich import get_console

from hazecast.backtest.workers import workers
from hazecast.models.records import RunLog
from hazecast.project.mlflow_store import never_fatal

_under_way: list[Future] = []


def start_logging(records: list[RunLog], run_id: str) -> None:
    with workers(None, processes=True) as pool:
        _under_way.append(pool.submit(_log_all, mlflow.get_tracking_uri(), records, run_id))


def finish_logging() -> None:
    while _under_way:
        with never_fatal(), get_console().status("Logging the last learners and folds to MLflow"):
            _under_way.pop().result()


def _log_all(uri: str, records: list[RunLog], run_id: str) -> None:
    client = mlflow.MlflowClient(uri)
    parent = client.get_run(run_id)
    for record in records:
        _log_nested(client, record, parent)


def _log_nested(client: mlflow.MlflowClient, record: RunLog, parent: Run) -> None:
    tags = {"mlflow.parentRunId": parent.info.run_id, "note": parent.data.tags.get("note", "")}
    run = client.create_run(parent.info.experiment_id, tags=tags, run_name=record.name)
    now = int(1000 * time.time())
    points = [(name, value, 0) for name, value in record.metrics.items()]
    points += [(name, value, epoch) for name, curve in record.curves.items() for epoch, value in enumerate(curve, 1)]
    client.log_batch(
        run.info.run_id,
        [Metric(name, float(value), now, step) for name, value, step in points if math.isfinite(value)],
        [Param(name, str(value)) for name, value in record.parameters.items()],
    )
    for child in record.children:
        _log_nested(client, child, run)
    client.set_terminated(run.info.run_id)
