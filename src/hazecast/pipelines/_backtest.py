"""The nodes of any model's backtest: features, fitting and diagnostics."""

from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import Any

import pandas as pd
import pyarrow
from kedro.pipeline import Node, Pipeline

from hazecast.backtest.caveats import scores_caveat
from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.driver import AllFeatures, backtest_model, gather, make_features
from hazecast.backtest.workers import workers
from hazecast.data.network import Network
from hazecast.features.protocols import Backtest, check_history
from hazecast.models.interface import Fit, Model, Prediction
from hazecast.models.registry import recipe_of
from hazecast.pipelines._parameters import BACKTEST
from hazecast.storage.hashing import forecasts_hash


def build_features(models: list[Model], network: Network) -> list[AllFeatures]:
    if enabled := [model for model in models if model.enabled]:
        check_history(network, enabled[0].backtest)
    return [make_features(model, network) if model.enabled else [] for model in models]


def fit_and_forecast(
    models: list[Model],
    features: list[AllFeatures],
    network: Network,
    backtest: Backtest,
    dask_scheduler: str | None,
    checkpoints: Checkpoints,
    **members: pd.DataFrame,
) -> dict[str, Any]:
    pyarrow.default_memory_pool().release_unused()  # It keeps what earlier nodes' tables took.
    joined, fits = Prediction(), []
    with workers(dask_scheduler, processes=True) as pool:
        for model, its_features in zip(models, features, strict=True):
            kept = None if model.source else checkpoints  # A checkpoint knows only hazecast's own code.
            made, its_fits = backtest_model(model, its_features, members.values(), pool, kept)
            joined += Prediction([made.forecasts], [made.hourly], [made.reasons])
            fits.append(its_fits)
    forecasts, curves, reasons = gather(joined, backtest.issue_hour)
    forecasts.attrs = {
        "fingerprint": backtest.fingerprint(network),
        "terms": backtest.terms(),
        "recipe": recipe_of(models),
        "members": {name: forecasts_hash(table) for name, table in members.items()},
    }
    reasons = reasons.assign(note=scores_caveat(network, backtest))
    return {"forecasts": forecasts, "curves": curves, "reasons": reasons, "fits": fits, "finished_fits": checkpoints}


def diagnose(
    models: list[Model], features: list[AllFeatures], fits: list[list[Fit]], network: Network, backtest: Backtest
) -> dict[str, Any]:
    [model], [its_features], [its_fits] = models, features, fits
    tables, logs = model.diagnose(its_features, its_fits)
    return {name: table.assign(note=scores_caveat(network, backtest)) for name, table in tables.items()} | {
        "logs": logs
    }


def backtest_pipeline(
    prefix: str, configure: Node, members: Sequence[str] = (), diagnostics: dict[str, str] | None = None
) -> Pipeline:
    """`configure` gives the list `<prefix>_models`. `diagnostics` names the dataset of each table, and of `logs`."""
    shared = {
        "models": f"{prefix}_models",
        "features": f"{prefix}_features",
        "network": "network",
        "backtest": "backtest",
    }
    fitting = shared | {"dask_scheduler": "params:dask_scheduler", "checkpoints": f"{prefix}_checkpoints"}
    made = [
        "forecasts",
        "curves",
        "finished_fits",
        *(["fits"] if diagnostics else []),
        *(["reasons"] if members else []),
    ]
    nodes = [
        BACKTEST,
        configure,
        Node(build_features, [shared["models"], "network"], shared["features"], name=f"build_{prefix}_features"),
        Node(
            _giving(fit_and_forecast, made),
            fitting | {name: name for name in members},
            {name: f"{prefix}_{name}" for name in made},
            name=f"backtest_{prefix}",
        ),
    ]
    if diagnostics:
        inputs = shared | {"fits": f"{prefix}_fits"}
        # Kedro runs nodes that are ready by name. This one comes before the blend, so its logs are written meanwhile.
        nodes.append(Node(_giving(diagnose, diagnostics), inputs, diagnostics, name=f"assess_{prefix}"))
    return Pipeline(nodes)


def _giving(function: Callable[..., dict[str, Any]], names: Collection[str]) -> Callable[..., dict[str, Any]]:
    """Kedro refuses results that a node does not declare."""

    @wraps(function)
    def node(**inputs: Any) -> dict[str, Any]:
        return {name: result for name, result in function(**inputs).items() if name in names}

    return node
