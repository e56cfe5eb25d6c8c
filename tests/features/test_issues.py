from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from networks import TIMING, lstm_samples, runs, simulated, small_network

from hazecast.data.network import Guidance
from hazecast.features.view import AsOfView, at_sites
from hazecast.models.lstm.scaling import MinMax

DAYS = ["2021-06-01", "2021-06-02", "2021-06-03"]
HOURS = np.arange(144.0)


def second_day(network, **timing):
    return AsOfView(network, "a", TIMING.model_copy(update=timing), pd.DatetimeIndex(DAYS[1:2]))


def series(variable, **options):
    return Guidance("series", small_network(**{variable: HOURS}).observations, **options)


@pytest.mark.parametrize(("delay", "last"), [(0, 30), (1, 29), (12, 18)])
def test_observations_are_known_once_their_hour_has_ended_and_the_delay_passed(delay, last):
    known = second_day(small_network(pm25=HOURS), observation_delay_hours=delay).observed("pm25", range(-24, 24))
    np.testing.assert_array_equal(known[0], np.where(HOURS[:48] <= last, HOURS[:48], np.nan))


def test_a_mean_over_three_hours_is_unknown_until_they_have_all_ended():
    network = small_network(pm25=HOURS // 3)
    network = replace(network, waits=xr.zeros_like(network.observations) + (2 - HOURS % 3))
    known = second_day(network, issue_hour=8, observation_delay_hours=0).observed("pm25", range(9))
    assert np.isnan(known[0]).tolist() == [False] * 6 + [True] * 3


@pytest.mark.parametrize(("delay", "own_delay", "expected"), [(7, None, 1012), (8, None, 36), (8, 2, 1012)])
def test_guidance_is_the_latest_run_that_is_old_enough(delay, own_delay, expected):
    network = small_network(pm25=HOURS, guidance=[runs(DAYS, delay_hours=own_delay)])
    assert second_day(network, guidance_delay_hours=delay).guidance("pm25", range(12, 13)) == expected


def test_earlier_runs_fill_what_the_latest_lacks_and_later_hours_stay_masked():
    source = runs(DAYS)
    source.values["pm25"][0, 1, 5] = np.nan
    values = second_day(small_network(pm25=HOURS, guidance=[source])).guidance("pm25", range(-1, 73))[0]
    np.testing.assert_array_equal(values[[0, 1, 6, 72, 73]], [23, 1000, 29, 1071, np.nan])


def test_the_latest_run_wins_across_sources():
    newer = runs(["2021-06-01 18:00"])
    network = small_network(pm25=HOURS, guidance=[runs(DAYS[:1]), newer])
    assert second_day(network).guidance("pm25", range(12, 13)) == 18


def test_stitched_guidance_stands_for_day_0_only():
    issues = second_day(small_network(pm25=HOURS, guidance=[series("temperature")]))
    assert np.isnan(issues.guidance("temperature", range(30, 32))).tolist() == [[False, True]]
    assert issues.guidance("temperature", range(60, 61), training=True) == 84
    assert issues.issued("pm25").tolist() == [[True, False, False]]


def test_dated_runs_open_every_lead_beside_a_stitched_series():
    network = small_network(pm25=HOURS, guidance=[series("temperature"), runs(DAYS[1:], "temperature")])
    assert second_day(network).issued("pm25").all()
    assert second_day(network).guidance("temperature", range(12, 13)) == 12


def test_analyses_and_observed_weather_stand_in_only_when_asked():
    guidance = [series("pressure", analysis=True), series("pm25", analysis=True)]
    network = small_network(pm25=HOURS, temperature=HOURS, guidance=guidance)
    for perfect in (False, True):
        issues = second_day(network, assume_perfect_weather=perfect)
        seen = [np.isfinite(issues.guidance(name, range(7, 72))).any() for name in ("pressure", "temperature", "pm25")]
        assert seen == [perfect, perfect, False]


def test_the_fifteen_steps_are_those_of_the_paper():
    timing = TIMING.model_copy(update={"issue_hour": 9, "observation_delay_hours": 0})
    sequences = lstm_samples(small_network(pm25=HOURS), "pm25", timing)
    inputs = sequences.forecast_inputs
    observed = inputs.values[0, 1, :, inputs.names.index("observed/pm25")]
    np.testing.assert_array_equal(observed, [8.5, 14.5, 20.5, 26.5, 31] + [np.nan] * 10)
    targets = sequences.targets[0, 1]
    np.testing.assert_array_equal(targets[4:12], [34, 38.5, 44.5, 50.5, 56.5, 62.5, 68.5, 74.5])
    # Perfect steps, joined to the hours observed, give the observed days.
    daily = sequences.daily(targets[None].astype(float), np.array([0]), np.array([1]))
    np.testing.assert_allclose(daily[0], sequences.days["a"].iloc[1:4])


def test_pm25_reads_the_change_in_the_weather_and_ozone_the_weather_itself():
    network = small_network(pm25=HOURS, o3=HOURS, guidance=[series("temperature")])
    for pollutant, name, first in [("pm25", "change in temperature", -9), ("o3", "temperature", 8.5)]:
        inputs = lstm_samples(network, pollutant).training_inputs
        steps = inputs.values[0, 1, :, inputs.names.index(f"weather/{name}")]
        np.testing.assert_array_equal(steps, first + 6 * np.arange(15))


def test_scaling_holds_inputs_within_their_training_range():
    samples = np.array([[10, 7, np.nan], [20, 7, np.nan], [60, 7, np.nan]])
    assert MinMax.varies(samples).tolist() == [True, False, False]
    scaled = MinMax.fit(samples[:, :1]).scale(np.array([[900], [20], [np.nan]]))
    np.testing.assert_allclose(scaled, [[0.6], [-0.2], [0]])


def test_sites_read_together_are_as_each_alone_whatever_their_clocks_and_gaps():
    network = simulated(end="2021-03-20", sites=5, members=3)
    zones = ["America/Denver"] * 2 + ["America/Los_Angeles"] * 2 + ["America/Denver"]
    chemistry, ensemble = network.guidance
    values = chemistry.values
    holed = values.where(np.random.default_rng(0).random(values["pm25"].shape) > 0.4)
    network = replace(
        network, sites=network.sites.assign(timezone=zones), guidance=(replace(chemistry, values=holed), ensemble)
    )
    sites, hours = list(network.sites.index), range(-24, 72)
    for read in [
        lambda view: view.observed("pm25", hours),
        lambda view: view.guidance("temperature", hours),
        lambda view: view.a_day_earlier().guidance("pm25", hours),
        lambda view: view.members("temperature", hours, ensemble).max(axis=0),
        lambda view: view.issued("pm25"),
    ]:
        alone = np.stack([read(AsOfView(network, site, TIMING, network.dates)) for site in sites])
        assert np.isfinite(alone).any()
        np.testing.assert_array_equal(at_sites(network, sites, TIMING, network.dates, read), alone)
