"""One repeat of ten-fold cross-validation on Kennewick, on XGBoost's forests and on scikit-learn's.

    python benchmarks/forests.py

Both have the same trees, depth, folds and worker processes. It also times MLflow's share of a cross-validation.
"""

import json
import time
from tempfile import TemporaryDirectory

import mlflow
from studies import study_network, study_settings

from hazecast.backtest.driver import backtest_model, make_features
from hazecast.backtest.workers import Workers, workers
from hazecast.data.network import Network
from hazecast.models.forests.model import Forests
from hazecast.models.records import RunLog
from hazecast.project.nested_runs import finish_logging, start_logging
from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.verification.daily import daily_table


def cross_validate(network: Network, pool: Workers, **forests: object) -> tuple[float, RunLog]:
    settings = study_settings("kennewick", protocols="paper", forests={"repeats": 1, **forests})
    model, start = Forests(settings, settings.forests), time.perf_counter()
    features = make_features(model, network)
    made, fits = backtest_model(model, features, pool=pool)
    [record] = model.diagnose(features, fits).logs
    seconds = time.perf_counter() - start
    ml1 = daily_table([made.forecasts], network, settings).query(
        "model == 'ml1' and observed_category >= @EVENT_CATEGORY"
    )
    record.metrics |= {"bad_days": len(ml1), "ml1_caught": int((ml1["forecast_category"] >= EVENT_CATEGORY).sum())}
    return seconds, record


def logging_seconds(record: RunLog) -> float:
    with TemporaryDirectory() as folder:
        mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
        with mlflow.start_run(experiment_id=mlflow.create_experiment("benchmark", folder)) as run:
            start = time.perf_counter()
            start_logging([record], run.info.run_id)
            finish_logging()
            return time.perf_counter() - start


def main() -> None:
    network = study_network("kennewick")
    with workers(None, processes=True) as pool:
        cross_validate(network, pool, trees=1)  # Starts the workers.
        (ours, record), (theirs, reference) = (
            cross_validate(network, pool, library=name) for name in ("xgboost", "sklearn")
        )
    logged = logging_seconds(record)

    print(f"{'':8} {'seconds':>8} {'ML1 RMSE':>9} {'ML2 RMSE':>9} {'bad days that ML1 caught':>25}")
    for name, seconds, log in [("xgboost", ours, record), ("sklearn", theirs, reference)]:
        caught = f"{log.metrics['ml1_caught']} of {log.metrics['bad_days']}"
        print(f"{name:8} {seconds:8.1f} {log.metrics['ml1_rmse']:9.2f} {log.metrics['ml2_rmse']:9.2f} {caught:>25}")
    ratio = max(record.metrics[name] / reference.metrics[name] for name in ("ml1_rmse", "ml2_rmse"))
    figures = {"vs_sklearn": theirs / ours, "rmse_ratio": ratio, "mlflow_share": logged / ours}
    figures |= {"ml1_caught": record.metrics["ml1_caught"], "ml1_caught_by_sklearn": reference.metrics["ml1_caught"]}
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
