"""The project's pipelines."""

from kedro.framework.project import find_pipelines
from kedro.pipeline import Pipeline

BACKTEST = ["data_engineering", "korea_lstm", "pnw_random_forest", "blend", "extra_models", "evaluation"]


def register_pipelines() -> dict[str, Pipeline]:
    pipelines = find_pipelines(raise_errors=True)  # Only those that the command asked for, if it named any.
    if not pipelines.keys() >= set(BACKTEST):
        return pipelines
    from hazecast.pipelines import _last_morning

    return pipelines | {"__default__": sum((pipelines[name] for name in BACKTEST), _last_morning.create_pipeline())}
