from kedro.pipeline import Node, Pipeline

from hazecast.pipelines._parameters import BACKTEST, CONVENTIONS, parameter_group
from hazecast.pipelines.forecast import nodes
from hazecast.service.settings import BulletinOptions

OPTIONS = parameter_group(BulletinOptions, "bulletin_options")


def create_pipeline() -> Pipeline:
    reading = ["history", "inputs", "archive", "conventions", "bulletin_options"]
    forecasting = ["recent", "service_models", "issued", "bulletin_options", "params:only_hour", "params:outlines"]
    issuing = [
        Node(nodes.read_recent, reading, ["recent", "history_after_morning"], name="read_recent"),
        Node(nodes.forecast, forecasting, "archived_bulletin", name="forecast"),
        Node(nodes.write_bulletin, "archived_bulletin", "bulletin", name="write_bulletin"),
        Node(
            nodes.announce,
            ["archived_bulletin", "bulletin"],
            ["bulletin_status", "bulletin_run"],
            name="announce_bulletin",
        ),
    ]
    return Pipeline([BACKTEST, CONVENTIONS, OPTIONS]) + Pipeline(issuing).tag("issuing")
