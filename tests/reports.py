"""Reports of a network with awkward names and every kind of forecast, and of one with next to nothing."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from backtests import backtest, backtest_baselines
from networks import simulated, small_network
from scipy.stats import norm
from support import settings

from hazecast.data.forecasts import QUANTILES, forecast_table
from hazecast.models.baselines.model import Baselines
from hazecast.models.blend.reasons import TYPICAL
from hazecast.models.forests.sweep import sweep_table
from hazecast.reporting.report.build import Report, build_report
from hazecast.reporting.report.contents import TABLES
from hazecast.verification.comparison import compare
from hazecast.verification.daily import daily_table, observed_table
from hazecast.verification.hourly import hourly_scores
from hazecast.verification.scoreboard import scores_of

SCRIPT = "<script>alert(1)</script>"
LONG_NAME = "Sacramento Del Paso Manor, north of the Interstate 80 interchange"
EXTRA_MODEL = "my_gradient_boosting"
CHOSEN = settings(test_start="2021-05-15", protocols=["forward", "paper"], alert_probability=0.33)
SPREADS = {"ml1": 0.5, "ml2": 0.4, "sin_lstm": 0.3, "blend": 0.1, EXTRA_MODEL: 0.6}


class Made(NamedTuple):
    report: Report
    daily: pd.DataFrame
    scores: pd.DataFrame


def noisy(network, chosen, spreads):
    """Forward forecasts: the observations, each model's with its own spread of log ratios."""
    days = observed_table(network, chosen).query("date >= @chosen.test_start")
    rows = pd.concat(days.assign(model=model, lead_day=lead) for model in spreads for lead in (0, 1, 2))
    levels = rows["model"].map({"sin_lstm": "district" if network.has_districts else "site"}).fillna("site")
    rows = rows[(rows["level"] == levels) | (rows["model"] == "blend")]
    spread = rows["model"].map(spreads)
    rows = rows.assign(
        protocol="forward", gaps=0, forecast=rows["observed"] * np.random.default_rng(0).lognormal(0, spread)
    )
    median = rows["forecast"].where(rows["model"] == "blend")
    rows["p_exceed"] = norm.cdf(np.log(median / rows["pollutant"].map({"pm25": 35.5, "o3": 71})) / spread)
    rows = rows.assign(**{name: median * np.exp(spread * norm.ppf(level)) for name, level in QUANTILES.items()})
    return forecast_table([rows.drop(columns="observed")], "")


def made(network, chosen, forecasts, **tables):
    daily = daily_table([backtest_baselines(network, chosen), *forecasts], network, chosen)
    comparisons = compare(daily, network, chosen)
    tables = dict.fromkeys(TABLES, pd.DataFrame()) | tables
    tables |= {"switch_sweep": sweep_table(daily)}
    tables |= {"removed_readings": pd.DataFrame(columns=["site", "source", "variable"])}
    return Made(build_report(comparisons, network, chosen, tables), daily, scores_of(comparisons, ""))


def explanations(forecasts):
    blend = forecasts.query("model == 'blend'")[["level", "site", "pollutant", "date", "lead_day", "forecast"]]
    parts = pd.DataFrame({"reason": [TYPICAL, "wind", "rain"], "detail": "", "amount": [0.0, 2.0, -0.5]})
    reasons = blend.merge(parts, how="cross")
    reasons["amount"] += (reasons.pop("forecast") - 1.5) * (reasons["reason"] == TYPICAL)
    steps = [("all", 0, "all"), ("pm25", 0, "all")]
    steps += [("all", 1 + step, f"Day+{step // 4} {step % 4 * 6:02}-{step % 4 * 6 + 6:02}") for step in range(15)]
    shuffles = pd.DataFrame(steps, columns=["input", "step", "step_label"])
    labels = {"protocol": "forward", "pollutant": "pm25"}
    importance = pd.concat(shuffles.assign(group=group) for group in ("observed", "guidance"))
    return {
        "blend_reasons": reasons,
        "lstm_importance": importance.assign(
            **labels, lead_day=1, rmse=5.0, rmse_increase=importance["step"] / 9, n=90
        ),
        "lstm_inputs": pd.DataFrame(labels | {"region": "수도권", "group": "observed", "input": ["pm25", SCRIPT]}),
        "forest_predictors": pd.DataFrame(
            labels | {"predictor": ["lag"], "ml1_importance": 1, "ml2_importance": 1, "ml1_selected": 1}
        ),
    }


@cache
def awkward_network():
    network = simulated(sites=4, districts=[2, 1])
    sites = dict(zip(network.sites.index, [SCRIPT, "=1+1", "종로구", "$5 or $6"], strict=True))
    districts = dict(zip(network.sites["district"].unique(), ["=1+1", SCRIPT, "서울"], strict=True))
    table = network.sites.rename(sites).replace({"district": districts})
    table["name"] = [LONG_NAME, "서울특별시 종로구 종로35가길 대기환경측정소", None, "Short"]
    table["region"] = table["region"].map(dict(zip(table["region"].unique(), ["수도권", SCRIPT], strict=True)))

    def renamed(values):
        # A third dirtier, so that both pollutants have bad days.
        return (1.3 * values).assign_coords(site=[sites[site] for site in values["site"].to_numpy()])

    guidance = tuple(replace(source, values=renamed(source.values), members=None) for source in network.guidance)
    dates = pd.date_range("2021-06-01", "2021-07-10", unit="s")
    official = pd.DataFrame({"date": dates, "issue_time": dates - pd.Timedelta(hours=17), "category": "2"})
    official = official.merge(pd.DataFrame({"site": list(districts.values())}), how="cross")
    official = official.assign(level="district", pollutant="pm25")
    return replace(
        network, sites=table, observations=renamed(network.observations), guidance=guidance, official=official
    )


@cache
def full_report():
    network = awkward_network()
    forecasts = noisy(network, CHOSEN, SPREADS)
    yesterday = backtest(Baselines(CHOSEN), network).hourly
    curve = yesterday.query("model == 'persistence'")
    curve = curve.assign(model="blend", low=curve["forecast"] - 9, high=curve["forecast"] + 9)
    hours = hourly_scores([yesterday, curve], network, CHOSEN)
    return made(network, CHOSEN, [forecasts], hourly_scores=hours, **explanations(forecasts))


@cache
def bare_report():
    """One site with no coordinates or guidance, three weeks of baselines, and a standard with no ozone grades."""
    network = small_network(o3=np.random.default_rng(0).uniform(20, 40, 24 * 62))
    return made(network, settings(standard="korea"), [])


def day_one(table, **more):
    wanted = {"protocol": "forward", "pollutant": "pm25", "level": "district", "lead_day": 1} | more
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]
