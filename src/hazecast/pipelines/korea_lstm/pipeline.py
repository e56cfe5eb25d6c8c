from kedro.pipeline import Node, Pipeline

from hazecast.backtest.workers import ready_workers
from hazecast.features.protocols import Backtest
from hazecast.models.lstm.model import BaggedLstm
from hazecast.models.lstm.settings import LstmSettings
from hazecast.models.papers import PaperModels
from hazecast.models.registry import load_libraries
from hazecast.pipelines._backtest import backtest_pipeline
from hazecast.pipelines._parameters import PAPER_MODELS


def configure_lstm(
    backtest: Backtest, lstm: LstmSettings, chosen: PaperModels, dask_scheduler: str | None
) -> list[BaggedLstm]:
    model = BaggedLstm(backtest, lstm, BaggedLstm.name in chosen.paper_models)
    if model.enabled and not dask_scheduler and model.trains_on_cpu:
        # Now, since loky replaces a worker that grows by 300 MB after its first job, and the next would load them anew.
        ready_workers(load_libraries, lstm.training.compile)
    return [model]


def create_pipeline() -> Pipeline:
    settings = ["backtest", "params:lstm", "paper_models", "params:dask_scheduler"]
    configure = Node(configure_lstm, settings, "lstm_models", name="configure_lstm")
    diagnostics = {"lstm_inputs": "lstm_inputs", "lstm_importance": "lstm_importance", "logs": "lstm_learner_runs"}
    return Pipeline([PAPER_MODELS]) + backtest_pipeline("lstm", configure, diagnostics=diagnostics)
