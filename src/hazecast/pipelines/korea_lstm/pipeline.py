from kedro.pipeline import Node, Pipeline

from hazecast.features.protocols import Backtest
from hazecast.models.lstm.model import BaggedLstm
from hazecast.models.lstm.settings import LstmSettings
from hazecast.models.papers import PaperModels
from hazecast.pipelines._backtest import backtest_pipeline
from hazecast.pipelines._parameters import PAPER_MODELS


def configure_lstm(backtest: Backtest, lstm: LstmSettings, chosen: PaperModels) -> list[BaggedLstm]:
    return [BaggedLstm(backtest, lstm, BaggedLstm.name in chosen.paper_models)]


def create_pipeline() -> Pipeline:
    configure = Node(configure_lstm, ["backtest", "params:lstm", "paper_models"], "lstm_models", name="configure_lstm")
    diagnostics = {"lstm_inputs": "lstm_inputs", "lstm_importance": "lstm_importance", "logs": "lstm_learner_runs"}
    return Pipeline([PAPER_MODELS]) + backtest_pipeline("lstm", configure, diagnostics=diagnostics)
