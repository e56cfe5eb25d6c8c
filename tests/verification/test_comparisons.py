"""Scores of forecast tables that are small enough to work out by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from networks import TIMING, small_network
from support import settings

from hazecast.data.forecasts import QUANTILES
from hazecast.standards.standard import standard_named
from hazecast.verification.comparison import compare
from hazecast.verification.hourly import hourly_scores
from hazecast.verification.scoreboard import scores_of

OBSERVED = np.array([10.0, 10, 50, 50, 50, 10, 10, 50])
PERSISTENCE = np.r_[10, OBSERVED[:-1]]


def scores(**forecasts):
    """Of site `a`. The model `mine` has quantiles 5 either side of its value, and a chance of 25%."""
    days = pd.DataFrame({"date": pd.date_range("2021-06-01", periods=len(OBSERVED)), "observed": OBSERVED})
    rows = pd.concat(days.assign(model=model, forecast=values) for model, values in forecasts.items())
    rows = rows.assign(protocol="forward", pollutant="pm25", level="site", site="a", lead_day=1).dropna()
    for column in ("forecast", "observed"):
        rows[f"{column}_category"] = standard_named("us_epa").scales["pm25"].category(rows[column])
    median = rows["forecast"].where(rows["model"] == "mine")
    rows = rows.assign(**{name: median + 5 * np.sign(level - 0.5) for name, level in QUANTILES.items()})
    rows["p_exceed"] = 0 * median + 0.25
    table = scores_of(compare(rows, small_network(pm25=np.ones(24)), settings()), "")
    return table.query("grouping in ['all', 'situation']").set_index(["model", "group", "score"]).sort_index()


@pytest.mark.parametrize("best", ["persistence", "latest_hours", "climatology"])
def test_a_score_stands_beside_the_best_naive_forecasts(best):
    naive = dict.fromkeys(["persistence", "latest_hours", "climatology"], OBSERVED + 9) | {best: OBSERVED + 4}
    found = scores(**naive, mine=OBSERVED + 2).loc["mine", "all"]
    assert found.loc["rmse", ["value", "best_naive", "best_naive_model", "unit"]].tolist() == [2, 4, best, "ug/m3"]
    assert found.loc["crps", "best_naive"] == 4
    assert found.loc["pod", "unit"] == "%"


def test_a_model_with_fewer_days_meets_the_naive_forecast_that_was_best_on_those():
    early = np.arange(8) < 3
    found = scores(
        persistence=OBSERVED + 5,
        latest_hours=OBSERVED + np.where(early, 1, 20),
        mine=np.where(early, OBSERVED, np.nan),
        theirs=OBSERVED,
    )
    assert found.loc[("mine", "all", "rmse"), "best_naive_model"] == "latest_hours"
    assert found.loc[("theirs", "all", "rmse"), "best_naive_model"] == "persistence"


def test_days_after_a_bad_day_and_onsets_are_scored_apart():
    found = scores(persistence=PERSISTENCE, mine=PERSISTENCE).loc["mine"]
    assert found.xs("rmse", level="score")["n"].to_dict() == {
        "all": 8,
        "after_bad_day": 3,
        "after_other_day": 5,
        "onset": 2,
    }
    values = found["value"]
    assert values["after_bad_day", "interval_coverage_80"] == pytest.approx(200 / 3)
    assert values["onset", "interval_coverage_80"] == 0
    assert values["after_other_day"][["mean_chance", "event_frequency"]].tolist() == [25, 40]
    assert found.loc[("all", "csi"), ["value", "persistence"]].tolist() == [0.4, 0.4]


def curve(model, error, days=10, hours=range(48), low=np.nan, high=np.nan):
    """For a site whose reading is the number of hours since the start of June, in local time."""
    issues = pd.DataFrame({"issue_date": pd.date_range("2021-06-01", periods=days, unit="s")})
    rows = issues.merge(pd.DataFrame({"hour": hours}), how="cross")
    rows["time"] = rows["issue_date"] + pd.to_timedelta(rows.pop("hour"), "h")
    truth = (rows["time"] - pd.Timestamp("2021-06-01")) / pd.Timedelta(hours=1)
    labels = {"model": model, "level": "site", "site": "a", "pollutant": "pm25"}
    return rows.assign(**labels, forecast=truth + error, low=truth + low, high=truth + high)


def test_hourly_curves_are_scored_in_local_time_from_the_issue_on():
    network = small_network(timezone="Asia/Seoul", pm25=np.arange(24 * 12))
    hourly = pd.concat([curve("mine", 2, low=-1, high=3), curve("yesterday", -24, days=9), curve("thin", 1, days=2)])
    table = hourly_scores([hourly], network, TIMING, [pd.Timestamp("2021-06-05").date()])
    whole = table[table["hour"].isna()].set_index(["lead_day", "model"])
    assert whole.loc[0, "n"].to_dict() == {"mine": 8 * 17, "yesterday": 8 * 17, "thin": 2 * 17}
    assert whole.loc[1, "bias"].to_dict() == {"mine": 2, "yesterday": -24, "thin": 1}
    assert whole["interval_coverage_80"].dropna().to_dict() == {(0, "mine"): 100, (1, "mine"): 100}
    assert table.query("model == 'mine'")["hour"].dropna().tolist() == list(range(7, 48))
    assert hourly_scores([hourly[:0]], network, TIMING).dtypes.equals(table.dtypes)


def test_a_districts_curve_meets_its_sites_rivals_and_no_hour_past_the_last_lead():
    network = small_network(pm25=np.arange(24 * 14))
    network = replace(network, sites=network.sites.assign(district="d"))
    by_district = curve("mine", 2, hours=range(80)).assign(level="district", site="d")
    table = hourly_scores([curve("yesterday", -24, hours=range(80)), by_district], network, TIMING)
    districts = table.query("level == 'district' and lead_day == 2 and hour.isna()")
    assert districts.set_index("model")["bias"].to_dict() == {"yesterday": -24, "mine": 2}
    assert table["hour"].max() == 71
