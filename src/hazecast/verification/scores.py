"""Scores of values and categories, from paired arrays with no gaps. A score that is undefined is NaN.

In the formulas f is a forecast and o its observation. `scores` lacks five of these, and takes about twice as long over
the rest even when one call serves all groups, as `benchmarks/score_functions.py` shows. The tests hold these functions
to it and to scikit-learn.
"""

import numpy as np

from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.standards.contingency import (
    contingency_table,
    critical_success,
    hanssen_kuipers_skill,
    heidke_skill,
    ratio,
)

Scores = dict[str, float]


def refined_agreement(forecast: np.ndarray, observed: np.ndarray) -> float:
    """The refined index of agreement, from -1 to 1, which is perfect (Willmott et al. 2012).

    With A = sum |f - o| and B = 2 sum |o - mean o|, it is 1 - A / B where A <= B, and B / A - 1 elsewhere
    (Eqs. 5 and 6 of Fan et al. 2023).
    """
    error, variation = np.abs(forecast - observed).sum(), 2 * np.abs(observed - observed.mean()).sum()
    return 1 - ratio(error, variation) if error <= variation else ratio(variation, error) - 1


def concentration_scores(forecast: np.ndarray, observed: np.ndarray) -> Scores:
    """How near the values came (Emery et al. 2017; the last two are the axes of Taylor 2001).

    rmse                     sqrt(mean (f - o)^2)       0 (perfect) up
    mae                      mean |f - o|               0 (perfect) up
    bias                     mean (f - o)               0 is unbiased
    nmb                      100 sum (f - o) / sum o    -100% up; 0 is unbiased
    nme                      100 sum |f - o| / sum o    0% (perfect) up
    r, r2                    Pearson's r, its square    -1 to 1, 0 to 1
    ioa                      `refined_agreement`        -1 to 1
    normalised_sd            sd f / sd o                0 up; 1 is as variable as observed
    normalised_centred_rmse  sd (f - o) / sd o          0 (perfect) up
    """
    error = forecast - observed
    bias, mae, observed_mean = float(error.mean()), float(np.abs(error).mean()), observed.mean()
    forecast_sd, observed_sd = (values.std() if np.ptp(values) else 0.0 for values in (forecast, observed))
    covariance = (forecast - forecast.mean()) @ (observed - observed_mean) / len(observed)
    correlation = ratio(covariance, forecast_sd * observed_sd)
    return {
        "rmse": float(np.sqrt(error @ error / len(error))),
        "mae": mae,
        "bias": bias,
        "nmb": 100 * ratio(bias, observed_mean),
        "nme": 100 * ratio(mae, observed_mean),
        "r": correlation,
        "r2": correlation**2,
        "ioa": refined_agreement(forecast, observed),
        "normalised_sd": ratio(forecast_sd, observed_sd),
        "normalised_centred_rmse": ratio(error.std(), observed_sd),
    }


def event_scores(alerts: np.ndarray, events: np.ndarray) -> Scores:
    """How well bad days were warned of, from two boolean arrays (Wilks 2011; Eqs. 9 and 10 of Ho et al. 2023).

    pod  100 hits / events                          0 to 100% (perfect)
    far  100 false alarms / (hits + false alarms)   0 (perfect) to 100%; the false alarm ratio, not the rate
    csi  hits / (events + false alarms)             0 to 1 (perfect)
    """
    hits, false_alarms, event_count = (
        int(np.count_nonzero(days)) for days in (alerts & events, alerts & ~events, events)
    )
    return {
        "pod": 100 * ratio(hits, event_count),
        "far": 100 * ratio(false_alarms, hits + false_alarms),
        "csi": ratio(hits, event_count + false_alarms),
        "events": event_count,
        "hits": hits,
        "false_alarms": false_alarms,
    }


def category_scores(forecast: np.ndarray, observed: np.ndarray, categories: int) -> Scores:
    """`event_scores`, and the agreement of categories numbered from 1 (Wilks 2011; Eq. 8 of Ho et al. 2023).

    With P the share of days in the right category, and f_k and o_k the shares forecast and observed in category k:

    accuracy  100 P                                         0 to 100% (perfect)
    hss       (P - sum f_k o_k) / (1 - sum f_k o_k)         up to 1; 0 is no better than chance
    kss       (P - sum f_k o_k) / (1 - sum o_k^2)           up to 1; 0 is no better than chance
    csi_k     days right in k / days forecast or seen in k  0 to 1 (perfect)
    """
    table = contingency_table(forecast, observed, categories)
    return (
        {"accuracy": 100 * ratio(table.trace(), table.sum())}
        | event_scores(forecast >= EVENT_CATEGORY, observed >= EVENT_CATEGORY)
        | {"hss": heidke_skill(table), "kss": hanssen_kuipers_skill(table)}
        | {f"csi_{category}": critical_success(table, category) for category in range(1, categories + 1)}
    )


def who_was_right(first: np.ndarray, second: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Percentages of categories that both, only the first, only the second and neither got right (Ho et al. 2023)."""
    return 100 * contingency_table(1 + (first != observed), 1 + (second != observed), 2).ravel() / len(observed)


def event_auc(forecast: np.ndarray, events: np.ndarray) -> float:
    """The area under the usual ROC curve, from 0 to 1. Guessing gives 0.5 (Mason and Graham 2002).

    It is P(f on a bad day > f on another day), with ties counted as half.
    """
    others = np.sort(forecast[~events])
    ranks = sum(np.searchsorted(others, forecast[events], side=side).sum() for side in ("left", "right"))
    return ratio(ranks / 2, events.sum() * len(others))


def moving_threshold_curve(
    forecast: np.ndarray, observed: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """P(f >= t | o < t) and P(f >= t | o >= t) at each threshold t: the ROC curve of Ho et al. (2023).

    Each threshold needs an observation below it, and one at or above it.
    """
    alerts, events, hits = (
        len(values) - np.searchsorted(np.sort(values), thresholds)
        for values in (forecast, observed, np.minimum(forecast, observed))
    )
    return (alerts - hits) / (len(observed) - events), hits / events


def moving_threshold_auc(forecast: np.ndarray, observed: np.ndarray) -> float:
    """The area under `moving_threshold_curve`, from 0 to 1, with every observed value as a threshold."""
    thresholds = np.unique(observed)[1:]
    if not len(thresholds):
        return np.nan
    false_positive, true_positive = moving_threshold_curve(forecast, observed, thresholds)
    order = np.lexsort([true_positive, false_positive])
    false_positive, true_positive = (
        np.concatenate([[0], rate[order], [1]]) for rate in (false_positive, true_positive)
    )
    return float(np.trapezoid(true_positive, false_positive))
