"""CPU time of the scores of one comparison: hazecast's, group by group, and those of `scores` on whole arrays.

    python benchmarks/score_functions.py

Nine models are scored at each site, in each season, region and situation, and over all days. `scores` takes one call
for each score and grouping. It is spared what it lacks (NME, the refined index of agreement, the skills of several
categories and the moving-threshold AUC), and hazecast is not.
"""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import xarray as xr
from scores import categorical, continuous, probability

from hazecast.verification.scores import category_scores, concentration_scores, event_auc, moving_threshold_auc

MODELS, DAYS, SITES = 9, 365, (5, 20, 123)
GROUPS = {"all": 1, "season": 4, "forest_season": 3, "situation": 3, "region": 3}
FLOORS = [15, 25, 35]
VALUE_SCORES = [
    continuous.rmse,
    continuous.mae,
    continuous.additive_bias,
    continuous.pbias,
    continuous.correlation.pearsonr,
]


def by_hazecast(forecasts: np.ndarray, observed: np.ndarray, groupings: list[np.ndarray]) -> None:
    said, seen = (1 + np.digitize(values, FLOORS) for values in (forecasts, observed))
    for labels in [np.indices(observed.shape)[0], *groupings]:
        for group in np.unique(labels):
            cases = np.flatnonzero(labels == group)
            outcome, category = observed.take(cases), seen.take(cases)
            for model in range(MODELS):
                forecast = forecasts[model].take(cases)
                concentration_scores(forecast, outcome)
                category_scores(said[model].take(cases), category, len(FLOORS) + 1)
                event_auc(forecast, outcome >= FLOORS[1])
                moving_threshold_auc(forecast, outcome)


def by_library(forecasts: np.ndarray, observed: np.ndarray, groupings: list[np.ndarray]) -> None:
    forecast, outcome = (
        xr.DataArray(forecasts, dims=["model", "site", "day"]),
        xr.DataArray(observed, dims=["site", "day"]),
    )
    samples = [(forecast, outcome, ["model", "site"])]
    for labels in groupings:
        masks = xr.DataArray(labels == np.unique(labels)[:, None, None], dims=["group", "site", "day"])
        samples.append((forecast.where(masks), outcome.where(masks), ["model", "group"]))
    for said, seen, kept in samples:
        for score in VALUE_SCORES:
            score(said, seen, preserve_dims=kept)
        alerts, events = ((values >= FLOORS[1]).where(values.notnull()) for values in (said, seen))
        table = categorical.BinaryContingencyManager(alerts, events).transform(preserve_dims=kept)
        table.probability_of_detection(), table.false_alarm_ratio(), table.threat_score()
        probability.roc_auc(said / forecasts.max(), events, preserve_dims=kept, check_args=False)


def milliseconds(call: Callable[[], object]) -> int:
    call()
    start = time.process_time()
    call()
    return round(1000 * (time.process_time() - start))


def main() -> None:
    random, figures = np.random.default_rng(0), {}
    print(f"{'sites':>6}{'hazecast, ms':>14}{'scores, ms':>12}")
    for sites in SITES:
        observed = random.gamma(3, 8, (sites, DAYS))
        forecasts = observed * random.lognormal(0, 0.3, (MODELS, sites, DAYS))
        groupings = [random.integers(count, size=observed.shape) for count in GROUPS.values()]
        here, library = (
            milliseconds(partial(way, forecasts, observed, groupings)) for way in (by_hazecast, by_library)
        )
        figures |= {f"sites_{sites}_ms": here, f"sites_{sites}_library_ms": library}
        print(f"{sites:6}{here:14,}{library:12,}")
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
