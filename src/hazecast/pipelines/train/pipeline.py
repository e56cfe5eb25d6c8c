from kedro.pipeline import Node, Pipeline

from hazecast.pipelines import data_engineering
from hazecast.pipelines._parameters import BACKTEST, CONVENTIONS, parameter_group
from hazecast.pipelines.train import nodes
from hazecast.service.settings import Retraining

SAVED = [f"backtest_{name}_forecasts" for name in ["blend", "lstm", "forest"]]


def create_pipeline() -> Pipeline:
    return data_engineering.create_pipeline().to_outputs("network") + Pipeline(
        [
            BACKTEST,
            CONVENTIONS,
            parameter_group(Retraining, "retraining"),
            Node(
                nodes.read_ahead,
                ["history", "inputs", "network", "conventions"],
                "history_after_training",
                name="read_ahead",
                tags="once",
            ),
            Node(
                nodes.gather_history, ["issued", *SAVED, "network", "backtest"], "blend_history", name="gather_history"
            ),
            Node(
                nodes.train_models,
                ["earlier_models", "network", "blend_history", "retraining"],
                "service_models",
                name="train_models",
            ),
            Node(
                nodes.register,
                ["service_models", "params:issue_hours"],
                ["model_registry", "new_models"],
                name="register_models",
            ),
            Node(nodes.announce, "new_models", None, name="announce_models"),
        ]
    )
