"""Retrains every forest of the simulated `pnw_scale` network, and forecasts 72 hours for each of 30 members.

    python benchmarks/pnw_scale.py

It does so for a tenth of the sites and for all. Times are CPU seconds summed over all processes, so on two cores the
wait is about half as long. They include building the rows, and leave out simulating the network.
"""

import json
import os
import time
from collections import defaultdict

import numpy as np
import psutil
from studies import study_network, study_settings

from hazecast.backtest.driver import make_features
from hazecast.backtest.jobs import run_jobs
from hazecast.backtest.workers import workers
from hazecast.data.forecasts import forecast_table
from hazecast.data.network import Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.protocols import EVERY_MONTH, refit_on
from hazecast.models.forests.model import Forests
from hazecast.models.interface import Fitted


def cpu_seconds() -> float:
    """Of this process and of its workers, living or ended."""
    return sum(os.times()[:4]) + sum(sum(worker.cpu_times()[:2]) for worker in psutil.Process().children())


def measure(network: Network) -> dict[str, float]:
    settings, dates = study_settings("pnw_scale"), network.dates
    model, refit = Forests(settings, settings.forests), refit_on(dates[-1], dates, settings, EVERY_MONTH)
    results, memory, parent = defaultdict(list), 0, psutil.Process()
    start, cpu_start = time.perf_counter(), cpu_seconds()
    jobs = (
        ((features.pollutant, *features.sites, features.rows.names, fit), job)
        for features in make_features(model, network)
        for fit, job in model.jobs(features, refit)
    )
    with workers(None, processes=True) as pool:
        for (pollutant, site, predictors, fit), arrays in run_jobs(model.work, jobs, pool, None):
            if dates[-1].month in POLLUTANTS[pollutant].seasons[fit.season]:
                results[pollutant, site] += [
                    Fitted(arrays, [site], details={"season": fit.season, "predictors": predictors})
                ]
            memory = max(memory, sum(process.memory_info().rss for process in [parent, *parent.children()]))
    wall, fitted = time.perf_counter() - start, cpu_seconds()
    hours = 0
    for features in make_features(model, network, dates=dates[-1:]):
        made = model.predict(results[features.pollutant, *features.sites], features, np.arange(1), forecast_table([]))
        hours += sum(curves["members"].sum() for curves in made.hourly)
    return {
        "monitors": len(results),
        "retrain_cpu_minutes": (fitted - cpu_start) / 60,
        "forecast_cpu_seconds": cpu_seconds() - fitted,
        "member_hours": hours,
        "wall_seconds": wall,
        "memory_gb": memory / 1e9,
    }


def main() -> None:
    tenth = measure(study_network("pnw_scale", sites=18, ozone_sites=5, pm25_sites=14))
    whole = measure(study_network("pnw_scale"))
    print(f"{'':22} {'a tenth':>10} {'all':>10}")
    for name in whole:
        print(f"{name:22} {tenth[name]:10.2f} {whole[name]:10.2f}")
    each = [figures["retrain_cpu_minutes"] / figures["monitors"] for figures in (tenth, whole)]
    whole["cost_of_ten_times_the_sites"] = 10 * each[1] / each[0]
    print(json.dumps({name: round(float(value), 2) for name, value in whole.items()}))


if __name__ == "__main__":
    main()
