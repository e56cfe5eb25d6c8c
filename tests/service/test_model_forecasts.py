"""Stored models give the backtest's forecasts, and cope with a morning that differs from their training."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from backtests import every_model
from networks import simulated
from support import ROOT, settings

from hazecast.data.cuts import known_at, since
from hazecast.features.gaps import Gap
from hazecast.messages.errors import InputError
from hazecast.service.basis import issued_on
from hazecast.service.model_forecasts import HISTORY_DAYS, forecast_with
from hazecast.service.model_store import ModelStore
from hazecast.service.training import fit_models
from hazecast.verification.daily import KEYS

# The second refit: the LSTM is not yet due, and the forests' seasons change before the third.
REFIT = pd.Timestamp("2021-04-15")
MORNINGS = pd.date_range(REFIT, periods=30)
CHOSEN = settings(
    quick=True,
    test_start="2021-03-15",
    issue_time=str(REFIT),
    lstm={"min_group_days": 80, "training": {"device": "cpu"}},
)


@pytest.fixture(scope="module")
def network():
    """Its third monitor dies in February."""
    made = simulated("2020-09-01", "2021-05-14", 3, districts=[2], ozone_sites=1, members=4, field_levels=[850])
    made.observations["pm25"].loc["simulated 3", "2021-02-01":] = np.nan
    return made


@pytest.fixture(scope="module")
def backtest(network):
    return every_model(network, CHOSEN)


@pytest.fixture(scope="module")
def models(network, backtest, tmp_path_factory):
    """Trained on only what existed at the refit, and read back from disk."""
    store = ModelStore(tmp_path_factory.mktemp("service"))
    return store.serve(store.add(fit_models(known_at(network, utc(REFIT)), CHOSEN, REFIT, history=backtest)))


def utc(date):
    return date + pd.Timedelta(hours=CHOSEN.issue_hour + 8)


def morning(network, date):
    return since(known_at(network, utc(date)), date - pd.Timedelta(days=HISTORY_DAYS))


def issue(models, network, date=MORNINGS[-1], chosen=CHOSEN):
    return forecast_with(models, network, chosen, pd.DatetimeIndex([date]))


def assert_as_backtest(forecasts, backtest, dates):
    """The LSTM's float32 sums depend a little on how many samples go through at once."""
    found, expected = (
        table.set_index(KEYS).sort_index() for table in (forecasts, backtest[issued_on(backtest).isin(dates)])
    )
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-4)


def test_thirty_issues_after_a_training_are_the_backtests(network, backtest, models):
    forecasts = forecast_with(models, network, CHOSEN, MORNINGS).forecasts
    assert (
        set(forecasts["model"])
        == {*models.names, "persistence", "latest_hours", "ctm", "ctm_kalman"}
        >= {"blend", "ml1", "sin_lstm"}
    )
    assert_as_backtest(forecasts, backtest, MORNINGS)
    assert {bag.details["trained_at"] for bag in models.about.pieces_of("lstm")} == {"2021-03-15"}


@pytest.mark.parametrize("day", [0, 16, 29])
def test_a_morning_needs_only_the_recent_days_that_existed(network, backtest, models, day):
    date = MORNINGS[day]
    assert_as_backtest(issue(models, morning(network, date), date).forecasts, backtest, [date])


def test_every_month_has_its_three_groups_and_every_season_its_forests(models):
    for pollutant, places in [("pm25", ["district 01", "district 02"]), ("o3", ["district 01"])]:
        for place in places:
            bags = [bag for bag in models.about.pieces_of("lstm") if bag.pollutant == pollutant and place in bag.places]
            assert len(bags) > 1
            assert sorted(month for bag in bags for month in bag.months) == sorted([*range(1, 13)] * 3)
    assert len(models.about.pieces_of("forests")) == 3 * 3 + 2


def test_curves_carry_the_ensembles_spread_and_add_up_to_the_days(network, models):
    made = issue(models, morning(network, MORNINGS[-1]))
    curves = made.hourly[made.hourly["pollutant"] == "pm25"]
    assert curves.groupby("model")["members"].max().to_dict() == {"blend": 0, "ctm": 0, "ml2": 4, "sin_lstm": 6}
    assert curves["time"].min() == MORNINGS[-1] + pd.Timedelta(hours=7)
    spread = curves[curves["members"] > 0]
    assert (spread["low"] <= spread["high"]).all()
    assert (spread.groupby("model")["spread"].mean() > 0).all()
    tomorrow = MORNINGS[-1] + pd.Timedelta(days=1)
    means = curves[curves["time"].dt.normalize() == tomorrow].groupby(["model", "site"])["forecast"].mean()
    days = made.forecasts.query("pollutant == 'pm25' and lead_day == 1").set_index(["model", "site"])["forecast"]
    np.testing.assert_allclose(means, days[means.index], atol=1e-3)


def test_without_guidance_every_model_says_so(network, models):
    rows = issue(models, replace(morning(network, MORNINGS[-1]), guidance=(), fields=None)).forecasts
    for model in ["ml2", "sin_lstm"]:
        own = rows[rows["model"] == model]
        assert len(own)
        assert (own["gaps"] & Gap.GUIDANCE.value).all()
    assert set(rows["model"][rows["site"] == "simulated 3"]) == {"climatology"}


def test_with_nothing_recent_at_all_climatology_is_left(network, models):
    old = morning(network, MORNINGS[-1])
    rows = issue(
        models, replace(old, observations=old.observations.drop_vars("o3")), pd.Timestamp("2021-09-01")
    ).forecasts
    assert rows.groupby("model").size().to_dict() == {"climatology": 4 * 3}


def test_a_new_site_gets_the_blend_and_a_removed_one_nothing(network, models):
    recent, names = morning(network, MORNINGS[-1]), ["simulated 1", "new", "simulated 3"]
    renamed = replace(
        recent,
        sites=recent.sites.set_axis(pd.Index(names, name="site")),
        observations=recent.observations.assign_coords(site=names),
    )
    rows = issue(models, renamed).forecasts
    assert set(rows["model"][rows["site"] == "new"]) == {"blend", "persistence", "latest_hours", "ctm", "ctm_kalman"}
    assert "simulated 2" not in set(rows["site"])


def test_maps_on_another_grid_are_left_out(network, models, caplog):
    recent = morning(network, MORNINGS[-1])
    smaller = replace(recent.fields, values=recent.fields.values.isel(latitude=slice(1, None)))
    found, expected = (issue(models, replace(recent, fields=fields)).forecasts for fields in (smaller, None))
    pd.testing.assert_frame_equal(found, expected)
    assert "not on the grid" in caplog.text


@pytest.mark.parametrize(("name", "value"), [("issue_hour", 9), ("standard", "korea"), ("guidance_delay_hours", 3)])
def test_other_terms_are_refused_by_name(network, models, name, value):
    with pytest.raises(InputError, match=f"trained with {name}={getattr(CHOSEN, name)}, not {value}"):
        issue(models, network, chosen=settings(**{name: value}))


@pytest.mark.usefixtures("no_blend")
def test_the_lstm_in_service_is_kept_until_a_refit_is_due():
    network = simulated("2020-09-01", "2021-05-14", 1, ozone_sites=0)
    small = {"quick": True, "paper_models": "lstm", "lstm": {"seasonal": False}}
    first = fit_models(network, settings(**small), pd.Timestamp("2021-03-15"))

    def refit(date, **overrides):
        [bag] = fit_models(network, settings(**small, **overrides), pd.Timestamp(date), earlier=first).about.pieces_of(
            "lstm"
        )
        return bag.details["trained_at"]

    assert refit("2021-04-15") == "2021-03-15"
    assert refit("2021-05-01") == "2021-05-01"
    assert refit("2021-04-15", seed=1) == refit("2021-04-15", refit_lstm=True) == "2021-04-15"


def test_models_without_the_lstm_never_import_torch():
    code = """
import sys, pandas as pd, networks, support
from hazecast.pipelines import _backtest, korea_lstm, train
from hazecast.service.model_forecasts import forecast_with
from hazecast.service.training import fit_models
network = networks.simulated(end="2021-04-15", sites=1, ozone_sites=0)
chosen = support.settings(quick=True, paper_models="forests")
lstm = korea_lstm.pipeline.configure_lstm(chosen, chosen.lstm, chosen, None)
features = _backtest.build_features(lstm, network)
made = _backtest.fit_and_forecast(lstm, features, network, chosen, None, None)
assert made["forecasts"].empty
assert _backtest.diagnose(lstm, features, made["fits"], network, chosen)["lstm_inputs"].empty
models = fit_models(network, chosen, network.dates[-1])
assert "ml2" in set(forecast_with(models, network, chosen, network.dates[-1:]).forecasts["model"])
assert "torch" not in sys.modules
"""
    paths = f"import sys; sys.path[:0] = {[str(ROOT / 'src'), str(ROOT / 'tests')]}"
    subprocess.run([sys.executable, "-c", paths + code], check=True)
