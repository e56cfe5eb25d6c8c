"""A simulated backtest ends with the bulletin of its last morning, so that a first run shows one."""

from pathlib import Path

import pandas as pd
from kedro.pipeline import Node, Pipeline

from hazecast.backtest.driver import ModelForecasts
from hazecast.data.network import Network
from hazecast.pipelines.forecast.nodes import print_bulletin
from hazecast.pipelines.forecast.pipeline import OPTIONS
from hazecast.reporting.bulletin.page import bulletin_page
from hazecast.service.archive import BulletinArchive
from hazecast.service.bulletin import Bulletin
from hazecast.service.morning import last_tested_bulletin
from hazecast.service.settings import BulletinOptions

MODELS = ["baseline", "forest", "lstm", "blend"]
Drawn = tuple[Bulletin, str] | tuple[()]


def draw_last_morning(
    network: Network,
    issued: BulletinArchive,
    bulletin_options: BulletinOptions,
    outlines: str | None,
    blend_reasons: pd.DataFrame,
    **tables: pd.DataFrame,
) -> tuple[Drawn, Drawn]:
    """A real network's bulletins come only from the models in service."""
    if not network.simulated or "forward" not in bulletin_options.protocols:
        return (), ()
    forecasts, curves = (
        pd.concat([tables[f"{model}_{kind}"] for model in MODELS], ignore_index=True)
        for kind in ["forecasts", "curves"]
    )
    bulletin = last_tested_bulletin(ModelForecasts(forecasts, curves, blend_reasons), network, issued, bulletin_options)
    drawn = bulletin, bulletin_page(bulletin, outlines)
    return drawn, drawn


def announce_last_morning(drawn: Drawn, page: Path) -> None:
    if drawn:
        print("The last morning of the backtest:")
        print_bulletin(drawn[0], page)


def create_pipeline() -> Pipeline:
    """The report is an input only so that the bulletin is printed after the scores."""
    tables = [f"{model}_{kind}" for model in MODELS for kind in ["forecasts", "curves"]]
    names = ["network", "issued", "bulletin_options", "blend_reasons", "report", *tables]
    inputs = {name: name for name in names} | {"outlines": "params:outlines"}
    made = ["last_morning", "last_mornings_bulletin"]
    return Pipeline(
        [
            OPTIONS,
            Node(draw_last_morning, inputs, made, name="draw_last_morning"),
            Node(announce_last_morning, made, None, name="announce_last_morning"),
        ]
    )
