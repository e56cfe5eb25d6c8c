"""The blend on every open network, beside the best naive forecast and boosted quantile regression on the same days.

python benchmarks/skill.py [--networks ontario ...] [--leads 1] [--no-boosting]

Each network's blend starts from the pretrained version that left that network out.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xgboost
from open_networks import open_network
from studies import CONF, study_settings

from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.driver import backtest_model, make_features
from hazecast.backtest.workers import THIS_PROCESS
from hazecast.data.forecasts import QUANTILES, forecast_rows, forecast_table
from hazecast.data.network import Network
from hazecast.features.daily.situation import from_log, to_log
from hazecast.features.protocols import Backtest, forward_refits
from hazecast.models.baselines.model import Baselines
from hazecast.models.blend.adapter import BlendModel
from hazecast.models.blend.cells import day_cells
from hazecast.models.blend.plans import MOST_ROWS, BlendPlan
from hazecast.standards.categories import EVENT_CATEGORY
from hazecast.verification.comparison import Comparison, compare
from hazecast.verification.daily import daily_table
from hazecast.verification.scores import event_scores

NETWORKS = {
    "california": {},
    "ontario": {},
    "northwest_2015": {"test_start": "2015-07-26"},
    "british_columbia": {"test_start": "2018-05-01"},
    "beijing": {},
    "denver": {},
}
"""With the test periods of those that are not studies. The first hour of `northwest_2015` is the last of 23 July."""
ALERT_PROBABILITY = 0.3
BOOSTED_LEVELS = np.array([0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99])
BOOSTING = {
    "objective": "reg:quantileerror",
    "quantile_alpha": BOOSTED_LEVELS,
    "eta": 0.1,
    "max_depth": 5,
    "max_bin": 32,
}


def boosted_forecasts(plan: BlendPlan, leads: list[int]) -> pd.DataFrame:
    """XGBoost's quantiles of the change in the log, from the inputs of the blend's regressions, at the same refits."""
    backtest, rows, level = plan.backtest, plan.forecast_rows, plan.situations.level[..., None]
    change = to_log(plan.pollutant, day_cells(plan.observed, backtest.leads)) - level
    quantiles = np.full((*change.shape, len(BOOSTED_LEVELS)), np.nan)
    for refit in forward_refits(plan.dates, backtest):
        for lead in leads:
            known = refit.complete(len(plan.dates), backtest.daily(plan.pollutant).hours(lead).stop)
            usable = np.isfinite(change[..., lead]) & known
            x, y = rows.rows.values[:, :, lead][usable], change[..., lead][usable]
            if not len(y):
                continue
            drawn = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
            booster = xgboost.train(BOOSTING | {"min_child_weight": 20}, xgboost.DMatrix(x[drawn], y[drawn]), 60)
            tested = rows.rows.values[:, refit.issues, lead]
            found = booster.inplace_predict(tested.reshape(-1, x.shape[1])).reshape(*tested.shape[:2], -1)
            quantiles[:, refit.issues, lead] = from_log(plan.pollutant, np.sort(found) + level[:, refit.issues])
    quantiles[~rows.issued] = np.nan
    shares = np.diff(np.r_[0, (BOOSTED_LEVELS[1:] + BOOSTED_LEVELS[:-1]) / 2, 1])
    table = forecast_rows(
        plan.dates, quantiles @ shares, model="boosted", level="site", site=plan.sites, pollutant=plan.pollutant
    )
    quantiles = quantiles[np.isfinite(quantiles[..., 0])]
    table[list(QUANTILES)] = quantiles[:, np.isin(BOOSTED_LEVELS, list(QUANTILES.values()))]
    if scale := backtest.scale(plan.pollutant):
        bad = scale.floors[EVENT_CATEGORY - 2]
        table["p_exceed"] = [1 - np.interp(bad, row, BOOSTED_LEVELS, left=0, right=1) for row in quantiles]
    return table.assign(protocol="forward")


def forecasts_of(network: Network, backtest: Backtest, boosted_leads: list[int]) -> list[pd.DataFrame]:
    tables = []
    with TemporaryDirectory() as scratch:
        for model in (Baselines(backtest), BlendModel(backtest)):
            features = make_features(model, network)
            tables.append(backtest_model(model, features, [], THIS_PROCESS, Checkpoints(Path(scratch)))[0].forecasts)
    plans = [plan for plan in features if isinstance(plan, BlendPlan) and boosted_leads]
    return [*tables, forecast_table(boosted_forecasts(plan, boosted_leads) for plan in plans)]


def score_rows(comparison: Comparison) -> dict[str, dict[str, float]]:
    """A naive forecast alerts when its value is bad, and the others at `ALERT_PROBABILITY`."""
    cases, rows = comparison.scored("blend"), {}
    after_bad_day = comparison.scored("blend", among=comparison.groups["situation"].get("after_bad_day", cases[:0]))
    for model in dict.fromkeys(["blend", "boosted", comparison.best_naive(cases), "persistence", "climatology"]):
        if not model or not comparison.covers(model, cases):
            continue
        row = {"n": len(cases), "bad_days": comparison.events[cases].sum()}
        row["rmse"] = np.sqrt(comparison.squared_error(model, cases) / len(cases))
        alerts = comparison.categories[model][cases] >= EVENT_CATEGORY
        if model in comparison.quantiles:
            scores = comparison.probability_scores(model, cases)
            row |= {
                "pinball": scores["pinball"],
                "brier_skill": scores["brier_skill_network"],
                "covers_80": scores["interval_coverage_80"],
            }
            if len(after_bad_day):
                row["after_bad_day"] = comparison.probability_scores(model, after_bad_day)["interval_coverage_80"]
            alerts = comparison.chances[model][cases] >= ALERT_PROBABILITY
        caught = (alerts & comparison.events[cases]).sum()
        rows[model] = row | {"caught": caught, "csi": event_scores(alerts, comparison.events[cases])["csi"]}
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", default=list(NETWORKS), choices=list(NETWORKS))
    parser.add_argument("--leads", nargs="+", type=int, default=[1])
    parser.add_argument("--no-boosting", action="store_true")
    arguments, rows = parser.parse_args(), {}
    shared = {"refit_months": 4, "observation_delay_hours": 0, "last_lead_day": max(2, *arguments.leads)}
    for name in arguments.networks:
        network = open_network(name)
        settings = study_settings(name if (CONF / name).exists() else "own", **shared, **NETWORKS[name])
        tables = forecasts_of(network, settings, [] if arguments.no_boosting else arguments.leads)
        for key, comparison in compare(daily_table(tables, network, settings), network, settings).items():
            if key.lead_day in arguments.leads:
                rows |= {
                    (name, key.pollutant, key.lead_day, model): row for model, row in score_rows(comparison).items()
                }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["network", "pollutant", "lead", "model"]).round(3)
    print(table.to_string(na_rep=""))
    print(json.dumps(json.loads(table.reset_index().to_json(orient="records"))))


if __name__ == "__main__":
    main()
