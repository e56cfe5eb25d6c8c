"""The air here is made up. These tests check the workings, and say nothing of skill."""

from dataclasses import replace

import backtests
import numpy as np
import pandas as pd
import pytest
from blend.windy import DATES, FIRST_TESTED, chosen, windy_network
from networks import simulated
from support import settings
from verification.test_the_wall import without_the_future

from hazecast.data.forecasts import CATEGORY_CHANCES, QUANTILES, UNCERTAINTY
from hazecast.features.gaps import Gap
from hazecast.features.view import AsOfView
from hazecast.models.blend.adapter import BlendModel
from hazecast.models.blend.reasons import REST, TYPICAL
from hazecast.service.model_forecasts import forecast_with
from hazecast.service.training import fit_models
from hazecast.verification.daily import observed_table

KEYS = ["level", "site", "pollutant", "date", "lead_day"]


def issue_numbers(rows):
    return (rows["date"] - DATES[0]).dt.days - rows["lead_day"]


def rmse(rows, network):
    rows = rows.merge(observed_table(network, chosen()))
    return np.sqrt(((rows["forecast"] - rows["observed"]) ** 2).mean())


@pytest.fixture(scope="module")
def plain():
    return backtests.blend(windy_network(), chosen())


def test_it_learns_from_guidance_at_every_lead(plain):
    assert plain[0].groupby("lead_day").size().tolist() == [90, 87, 84]
    assert all(rmse(rows, windy_network()) < 3 for _, rows in plain[0].groupby("lead_day"))


def test_quantiles_rise_and_chances_agree_with_them(plain):
    rows = plain[0]
    assert (np.diff(rows[list(QUANTILES)]) > 0).all()
    np.testing.assert_allclose(rows[CATEGORY_CHANCES].sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(rows[CATEGORY_CHANCES[2:]].sum(axis=1), rows["p_exceed"], atol=1e-5)
    assert 0 < (rows["p_exceed"] > 0.5).mean() < 1
    for name, level in QUANTILES.items():
        assert ((rows[name] >= 35.5) == (rows["p_exceed"] >= 1 - level)).all()


def test_reasons_run_from_a_typical_day_to_the_forecast_and_name_the_cause(plain):
    forecasts, reasons, _ = plain
    grouped = reasons.groupby(KEYS)
    np.testing.assert_allclose(grouped["amount"].sum(), forecasts.set_index(KEYS)["forecast"].sort_index(), atol=1e-5)
    assert (set(grouped["reason"].first()), set(grouped["reason"].last())) == ({TYPICAL}, {REST})
    largest = grouped.nth(1).query("lead_day == 1 and abs(amount) > 3")
    assert set(largest["reason"]) == {"Forecast wind speed"}
    assert largest["detail"].str.fullmatch(r".+: ([\d.]+ m/s, typically [\d.]+|[-+][\d.]+ m/s)").all()


def test_the_named_reasons_add_up_with_no_remainder_and_the_wind_has_its_true_effect(monkeypatch):
    """The last row closes the sum whatever the others say. With every reason shown, it should have nothing to do."""
    monkeypatch.setattr("hazecast.models.blend.reasons.SHOWN", 99)
    network = windy_network()
    member = observed_table(network, chosen()).rename(columns={"observed": "forecast"})
    member = member.assign(protocol="forward", model="sin_lstm", lead_day=1, gaps=0, forecast=member["forecast"] + 10)
    reasons = backtests.blend(network, chosen(), members=member)[1]
    amounts = reasons.pivot(index=KEYS, columns="reason", values="amount")
    assert amounts[REST].abs().max() < 0.1
    tomorrow = amounts.xs(1, level="lead_day")
    wind = network.guidance[0].values["wind_speed"].sel(site="a", lead=0).to_series()
    effect = -5 * (wind[tomorrow.index.get_level_values("date")] - wind[: DATES[FIRST_TESTED]].mean())
    np.testing.assert_allclose(tomorrow["Forecast wind speed"], effect, atol=2.5)


def test_smoke_is_forecast_beyond_the_worst_day_of_training_and_flagged():
    random = np.random.default_rng(1)
    lasting = 10 + 10 * np.sin(np.arange(len(DATES)) / 4) + random.normal(size=len(DATES))
    network = windy_network(extra=np.where(np.arange(len(DATES)) >= 135, 400, lasting))
    rows = backtests.blend(network, chosen())[0]
    smoky, before = rows[issue_numbers(rows) >= 138], rows[issue_numbers(rows) < 135]
    worst = network.observations["pm25"][:, : 24 * 135].max()
    assert smoky["forecast"].min() > worst
    assert smoky.query("lead_day == 0")["forecast"].min() > 4 * worst
    assert (smoky["gaps"] & Gap.UNUSUAL.value).all()
    assert not (before["gaps"] & Gap.UNUSUAL.value).any()


def test_a_new_site_is_forecast_from_its_first_readings():
    network = windy_network()
    network.observations["pm25"][2, : 24 * 125] = np.nan
    rows = backtests.blend(network, chosen())[0].query("site == 'c'")
    assert issue_numbers(rows).min() == 125
    assert rmse(rows, network) < 3.5


def test_a_dead_monitor_is_flagged_and_leaves_the_others_whole(plain):
    network = windy_network()
    network.observations["pm25"][0, 24 * 125 :] = np.nan
    both = backtests.blend(network, chosen())[0].merge(plain[0], on=KEYS, suffixes=("", "_alive"))
    assert len(both) == len(plain[0])
    dead, others = both[(both["site"] == "a") & (issue_numbers(both) > 126)], both[both["site"] != "a"]
    assert (dead["gaps"] & Gap.OBSERVATIONS.value).all()
    assert not others["gaps"].any()
    np.testing.assert_allclose(others["forecast"], others["forecast_alive"], atol=1.5)


def test_without_guidance_it_falls_back_to_observations_with_wider_intervals(plain):
    network = windy_network()
    source = replace(network.guidance[0], values=network.guidance[0].values.isel(run_time=slice(130)))
    both = backtests.blend(replace(network, guidance=(source,)), chosen())[0].merge(plain[0], on=KEYS)
    late = (both["date"] > DATES[132]) & (both["lead_day"] == 1)
    assert (both["gaps_x"][late] & Gap.OBSERVATIONS_ONLY.value).all()
    assert not both["gaps_x"][issue_numbers(both) < 131].any()
    assert ((both["q90_x"] - both["q10_x"]) > 2 * (both["q90_y"] - both["q10_y"]))[late].all()


@pytest.mark.parametrize("aggregate", ["mean", "max"])
def test_a_district_is_the_aggregate_of_its_sites_when_a_district_model_joins(aggregate, plain):
    network = windy_network(districts={"a": "north", "b": "north", "c": "south"})
    lstm = plain[0].query("site == 'a'").assign(model="sin_lstm", level="district", site="north", forecast=100.0)
    rows, reasons, _ = backtests.blend(network, chosen(district_aggregate=aggregate), members=lstm)
    north = rows.query("site == 'north'").set_index(["date", "lead_day"]).sort_index()
    sites = rows.query("site in ['a', 'b']").groupby(["date", "lead_day"])["forecast"].agg(aggregate)
    np.testing.assert_allclose(north["forecast"], sites, atol=1e-5)
    np.testing.assert_allclose(north["forecast"], 0.8 * north["pooled"] + 20, atol=1e-5)
    assert north["p_exceed"].notna().all()
    np.testing.assert_allclose(
        reasons.query("site == 'north'").groupby(["date", "lead_day"])["amount"].sum(), sites, atol=1e-4
    )


def test_forward_errors_teach_the_weights_and_the_intervals():
    """The noise trebles as the test starts, and one member knows the truth."""
    days = np.arange(len(DATES))
    network = windy_network(noise=np.where(days < 60, 1.0, 3.0))
    early = chosen(test_start=str(DATES[60].date()))
    truth = observed_table(network, early).rename(columns={"observed": "forecast"})
    oracle = truth.assign(protocol="forward", model="ml2", lead_day=2, gaps=0)
    rows, _, weights = backtests.blend(network, early, members=oracle)
    learned = weights.query("lead_day == 2")["ml2"].tolist()
    assert learned[0] == 0 < learned[1] < learned[2]
    rows = rows.query("lead_day == 1").merge(truth.rename(columns={"forecast": "observed"}))
    coverage = rows["observed"].between(rows["q10"], rows["q90"]).groupby((issue_numbers(rows) - 60) // 31).mean()
    assert coverage[0] < 0.7 < coverage[2]


def test_constant_readings_give_that_constant():
    network = windy_network()
    network.observations["pm25"][:] = 5
    rows = backtests.blend(replace(network, guidance=()), chosen())[0]
    np.testing.assert_allclose(rows[["forecast", "q05", "q95"]], 5, atol=1e-3)


def test_a_lone_site_and_its_district_have_the_same_distribution():
    rows = backtests.blend(windy_network(districts={"a": "north", "b": "north", "c": "south"}), chosen())[0]
    site, district = (rows[rows["site"] == name][["forecast", *UNCERTAINTY]] for name in ("c", "south"))
    assert district["p_exceed"].between(0.01, 0.99).mean() > 0
    np.testing.assert_allclose(site, district, atol=1e-6)


def test_smoke_ten_times_the_worst_day_of_training_has_a_value_range_and_chance_that_agree():
    network = replace(windy_network(extra=np.where(np.arange(len(DATES)) >= 135, 500, 0)), guidance=())
    rows = backtests.blend(network, chosen())[0]
    smoky = rows[(issue_numbers(rows) >= 137) & (rows["lead_day"] == 1)]
    assert (smoky["p_exceed"] > 0.75).all()
    assert smoky["forecast"].between(150, 700).all()
    assert (smoky["q50"] > 100).all()
    assert smoky["q90"].between(400, 2500).all()
    assert (rows["p_exceed"][rows["forecast"] >= 35.5] >= 0.3).all()


def test_three_days_of_readings_give_forecasts_from_a_stored_set():
    network = simulated(start="2021-06-01", end="2021-06-04", districts=[2])
    quick, morning = settings(quick=True), pd.Timestamp("2021-06-04")
    made = forecast_with(fit_models(network, quick, morning), network, quick, pd.DatetimeIndex([morning]))
    rows = made.forecasts.query("model == 'blend'")
    assert rows.groupby(["pollutant", "level"])["lead_day"].nunique().tolist() == [3] * 4
    assert ((rows["q10"] < rows["forecast"]) & (rows["forecast"] < rows["q90"])).all()
    np.testing.assert_allclose(
        made.reasons.groupby(KEYS)["amount"].sum(), rows.set_index(KEYS)["forecast"].sort_index(), atol=1e-5
    )


@pytest.mark.parametrize("issue_hour", [7, 16])
def test_each_day_of_the_curve_has_the_forecast_daily_value(issue_hour):
    network = simulated(start="2021-05-20", end="2021-06-10", districts=[2])
    timing = settings(test_start="2021-06-05", issue_hour=issue_hour, observation_delay_hours=0, last_lead_day=3)
    made = backtests.backtest(BlendModel(timing), network)
    day = pd.Timestamp("2021-06-06")
    curves = made.hourly[made.hourly["issue_date"] == day].groupby(["level", "site", "pollutant"])
    daily = made.forecasts[made.forecasts["date"] - pd.to_timedelta(made.forecasts["lead_day"], unit="D") == day]
    assert len(curves) == daily.groupby(["level", "site", "pollutant"]).ngroups > 4
    for row in daily.itertuples():
        statistic, curve = timing.daily(row.pollutant), curves.get_group((row.level, row.site, row.pollutant))
        hours = statistic.hours(row.lead_day)
        values = curve.set_index("time")["forecast"].reindex(day + pd.to_timedelta(hours, unit="h")).to_numpy()
        if row.lead_day == 0 and row.level == "site":
            [readings] = AsOfView(network, row.site, timing, pd.DatetimeIndex([day])).observed(row.pollutant, hours)
            values = np.where(np.isnan(values), readings, values)
        if np.isfinite(values).all():
            assert statistic.forecast(values) == pytest.approx(row.forecast, abs=1e-5)
        else:
            assert row.lead_day == 0


def test_no_reason_names_weather_that_the_site_does_not_measure():
    """Today's wind, which only two sites measure, sets tomorrow's air."""
    network = windy_network()
    wind = network.guidance[0].values["wind_speed"][:, :, 24].to_numpy().repeat(24, 1)
    wind[2] = np.nan
    observations = network.observations.assign(wind_speed=(["site", "time"], wind))
    reasons = backtests.blend(replace(network, observations=observations, guidance=()), chosen())[1]
    assert set(reasons["site"][reasons["reason"] == "Observed wind speed"]) == {"a", "b"}


@pytest.mark.parametrize("start", ["2021-04-20", "2021-05-29"])
def test_noise_in_place_of_the_future_changes_no_range_hour_or_reason(start):
    """Once with a refined model, and once with three days of readings."""
    network, day = simulated(start=start, end="2021-06-06", districts=[2], ozone_sites=0), pd.Timestamp("2021-06-01")
    timing = settings(test_start="2021-06-01")
    made = [backtests.backtest(BlendModel(timing), one) for one in (network, without_the_future(network, day, timing))]

    def issued(table, on):
        dates = table["issue_date"] if "time" in table else table["date"] - pd.to_timedelta(table["lead_day"], unit="D")
        return table[dates == on].reset_index(drop=True)

    for real, noisy in zip(made[0][:3], made[1][:3], strict=True):
        pd.testing.assert_frame_equal(issued(real, day), issued(noisy, day))
        later = day + pd.Timedelta(days=1)
        assert not issued(real, later).equals(issued(noisy, later))
