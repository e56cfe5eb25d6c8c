import numpy as np
import pandas as pd
from backtests import backtest_baselines
from networks import TIMING, runs, small_network
from support import settings

from hazecast.features.view import AsOfView
from hazecast.models.baselines import methods as baselines


def issues_of(network):
    return AsOfView(network, "a", TIMING, network.dates)


def test_persistence_is_the_last_complete_day_within_a_week():
    days = np.r_[10, 20, np.full(9, np.nan)]
    forecasts = baselines.last_complete_day(issues_of(small_network(pm25=days.repeat(24))), "pm25")[:, 0]
    np.testing.assert_array_equal(forecasts, np.r_[np.nan, 10, [20] * 7, np.nan, np.nan])


def test_the_raw_model_needs_the_daytime_of_its_day():
    def day_2(hours):
        network = small_network(pm25=np.ones(24), guidance=[runs(["2021-06-01"], hours=hours)])
        return baselines.ctm(issues_of(network), "pm25", "pm25")[0, 2].tolist()

    assert day_2(72) == [59.5, False]
    assert day_2(65) == [56, True]
    assert np.isnan(day_2(58)[0])


def test_the_kalman_filter_learns_each_leads_own_bias():
    observed = np.random.default_rng(0).uniform(10, 30, 62)
    raw = np.column_stack([observed[lead : lead + 60] + 5 * (lead + 1) for lead in range(3)])
    view = issues_of(small_network(pm25=observed[:60].repeat(24)))
    last_day, ages = baselines.last_complete_day(view, "pm25").T
    errors = baselines.known_errors(view.dates, raw, last_day, ages.astype(int))
    corrected = raw - baselines.kalman_states(errors)[..., 0]
    np.testing.assert_array_equal(corrected[0], raw[0])
    np.testing.assert_allclose(corrected[-1], observed[59:], atol=0.01)


def test_climatology_follows_the_season_across_the_new_year():
    dates = pd.date_range("2019-01-01", "2020-12-31")
    training = pd.Series(20 + 10 * np.cos(2 * np.pi * dates.day_of_year / 365), dates)
    forecasts = baselines.climatology(training, pd.DatetimeIndex(["2021-12-31", "2021-07-01"]), TIMING.leads)
    np.testing.assert_allclose(forecasts, [[30] * 3, [10] * 3], atol=0.4)


def test_latest_hours_keeps_this_mornings_hours_and_holds_the_last_three():
    pm25 = np.r_[np.full(24, 10.0), 20, 20, 20, 40, 50, 60, np.full(18, 999)]
    today, *later = baselines.latest_hours(issues_of(small_network(pm25=pm25)), "pm25")[1]
    assert today == (210 + 18 * 50) / 24
    assert later == [(210 + 18 * 10) / 24] * 2


def test_latest_hours_of_ozone_repeats_the_last_afternoon():
    ozone = np.r_[np.full(10, 20.0), np.full(8, 60), np.full(12, 20), np.full(42, 999)]
    assert baselines.latest_hours(issues_of(small_network(o3=ozone)), "o3")[1].tolist() == [60, 60, 60]


def test_every_naive_forecast_has_the_same_days_and_noaas_model_stays_apart_from_ctm():
    pm25 = np.r_[np.full(24 * 40, 10.0), np.full(24 * 3, np.nan), np.full(24, 10.0)]
    guidance = [runs(pd.date_range("2021-06-01", periods=44), "pm25_aqm")]
    rows = backtest_baselines(small_network(pm25=pm25, guidance=guidance), settings(test_start="2021-07-06"))
    assert rows.groupby("model").size().to_dict() == dict.fromkeys(
        ["aqm", "climatology", "latest_hours", "persistence"], 27
    )
