"""Runs the evaluation pipeline, report included, on a year of every model's forecasts for `pnw_scale`.

    python benchmarks/evaluation.py [--share 0.1] [--test-start 2020-01-01] [--keep DIR]

The models' forecasts are observations with noise, since only their number matters. The time covers reading the saved
network and forecasts, the baselines, scoring, and writing every file. It leaves out imports and MLflow.
Workers draw the figures. The peak of memory includes making the inputs.
"""

import argparse
import json
import logging
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from kedro.io import DataCatalog
from kedro.runner import SequentialRunner
from scipy.stats import norm
from studies import study_configuration, study_network, study_settings

from hazecast.data.forecasts import QUANTILES, forecast_table
from hazecast.data.network import Network
from hazecast.models.blend.reasons import REST, TYPICAL
from hazecast.pipelines.evaluation import create_pipeline
from hazecast.project.issue_hours import with_one_hour
from hazecast.project.parameters import Settings
from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.verification.daily import observed_table

ERRORS = {"ml1": 0.35, "ml2": 0.25, "ml_operational": 0.27, "sin_lstm": 0.28, "blend": 0.2}
"""The standard deviation of each model's log ratio."""
FILES = {
    "forest_forecasts": ["ml1", "ml2", "ml_operational"],
    "lstm_forecasts": ["sin_lstm"],
    "blend_forecasts": ["blend"],
}
REASONS = [TYPICAL, "recent readings", "raw model", "wind", "temperature", REST]


def noisy_forecasts(network: Network, settings: Settings) -> pd.DataFrame:
    days = observed_table(network, settings).query("date >= @settings.test_start")
    rows = pd.concat(days.assign(model=model, lead_day=lead) for model in ERRORS for lead in settings.leads)
    errors = rows["model"].map(ERRORS)
    rows["forecast"] = rows.pop("observed").clip(0.1) * np.random.default_rng(0).lognormal(0, errors)
    median = rows["forecast"].where(rows["model"] == "blend")
    floors = rows["pollutant"].map(
        {name: settings.scale(name).floors[EVENT_CATEGORY - 2] for name in network.pollutants}
    )
    quantiles = {name: median * np.exp(errors * norm.ppf(level)) for name, level in QUANTILES.items()}
    return rows.assign(protocol="forward", gaps=0, p_exceed=norm.cdf(np.log(median / floors) / errors), **quantiles)


def measure(folder: Path, share: float, test_start: str) -> dict[str, float]:
    overrides = {"output_dir": str(folder), "test_start": test_start}
    configuration, settings = study_configuration("pnw_scale", overrides), study_settings("pnw_scale", **overrides)
    entries = configuration["catalog"]
    sizes = {name: round(share * entries["inputs"][name]) for name in ["sites", "ozone_sites", "pm25_sites"]}
    network = study_network("pnw_scale", **sizes)
    catalog = DataCatalog.from_config(entries | {"report": entries["report"]["dataset"]})
    catalog["parameters"] = parameters = with_one_hour(configuration["parameters"])
    for name, value in parameters.items():
        catalog[f"params:{name}"] = value
    catalog.save("network", network)
    catalog.save("removed_readings", pd.DataFrame(columns=["site", "source", "variable"]))
    rows = noisy_forecasts(network, settings)
    for name, models in FILES.items():
        catalog.save(name, forecast_table([rows[rows["model"].isin(models)]], ""))
    blend = rows.loc[rows["model"] == "blend", ["level", "site", "pollutant", "date", "lead_day", "forecast"]]
    reasons = blend.merge(pd.DataFrame({"reason": REASONS, "detail": "as high as on 9 days in 10"}), how="cross")
    catalog.save("blend_reasons", reasons.assign(amount=(reasons.pop("forecast") / len(REASONS)).round(3)))
    del network, rows, blend, reasons
    start, cpu_start = time.perf_counter(), time.process_time()
    SequentialRunner().run(create_pipeline(), catalog)
    workers = psutil.Process().children()
    seconds = {
        "wall_seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu_start,
        "workers_cpu_seconds": sum(sum(worker.cpu_times()[:2]) for worker in workers),
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "workers_gb": sum(worker.memory_info().rss for worker in workers) / 1e9,
    }
    outputs = folder / "08_reporting"
    with (outputs / "daily.csv").open("rb") as daily:
        counts = {"sites": sizes["sites"], "forecasts": sum(1 for _ in daily) - 1}
    counts["figures"] = len(list(outputs.glob("figures/*.pdf")))
    return counts | seconds | {"page_mb": (outputs / "report.html").stat().st_size / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the study's sites")
    parser.add_argument("--test-start", default="2020-01-01")
    parser.add_argument("--keep", type=Path, help="a folder to leave the outputs in")
    options = parser.parse_args()
    logging.disable(logging.INFO)
    with TemporaryDirectory() as scratch:
        figures = measure(options.keep or Path(scratch), options.share, options.test_start)
    for name, value in figures.items():
        print(f"{name:14} {value:14,.1f}")
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
