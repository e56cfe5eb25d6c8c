from dataclasses import replace

import backtests
import numpy as np
import pandas as pd
import pytest
from networks import simulated
from support import settings

from hazecast.models.blend import pretrained, quantile_model
from hazecast.models.blend.pretrained import WEIGHTS_FILE, pretrained_for, pretraining_note
from hazecast.models.blend.quantile_model import LEARNERS, NORMAL_SCORES, Optimiser, QuantileModel
from hazecast.service.model_forecasts import forecast_with
from hazecast.service.training import fit_models


def placed(year, *places):
    """Ten days of a real network, with a site at each latitude and longitude."""
    network = simulated(start=f"{year}-08-01", end=f"{year}-08-10", sites=len(places), ozone_sites=0)
    latitude, longitude = np.array(places, float).T
    sites = network.sites.assign(latitude=latitude, longitude=longitude, timezone="America/Los_Angeles")
    return replace(network, sites=sites, simulated=False)


FRESNO, TORONTO, DELHI, UNKNOWN = (36.8, -119.8), (43.7, -79.4), (28.6, 77.2), (np.nan, np.nan)
BEIJING, SPOKANE = (39.9, 116.4), (47.7, -117.4)


@pytest.mark.parametrize(
    ("year", "place", "left_out"),
    [
        (2023, FRESNO, "california"),
        (2023, TORONTO, ""),
        (2023, DELHI, ""),
        (2018, FRESNO, ""),
        (2018, UNKNOWN, "british_columbia"),
    ],
)
def test_a_network_gets_a_version_that_has_not_seen_its_days(year, place, left_out):
    network = placed(year, place)
    found = pretrained_for(network, "pm25")
    assert found.left_out == left_out
    assert not any(teacher.overlaps(network) for teacher in found.teachers)
    whole = pretrained_for(placed(2010, DELHI), "pm25").model
    assert np.array_equal(found.model.parameters[0], whole.parameters[0]) == (not left_out)


def test_a_backtest_says_what_it_overlaps(caplog):
    backtests.blend(placed(2023, FRESNO), settings())
    assert "overlaps the blend's pretraining on california, so a version without it is used" in caplog.text
    assert "scores there may be too good" in pretraining_note(placed(2015, BEIJING, SPOKANE))
    assert not pretraining_note(placed(2023, DELHI))


def test_a_pollutant_without_a_model_starts_from_one_like_it():
    network = placed(2010, DELHI)
    for pollutant, like in {"pm10": "pm25", "no2": "o3"}.items():
        assert pretrained_for(network, pollutant).teachers == pretrained_for(network, like).teachers


def test_the_weights_are_small():
    assert WEIGHTS_FILE.stat().st_size < 2e6


def test_a_stored_set_does_not_read_the_packages_weights(monkeypatch):
    network, quick, morning = placed(2010, DELHI), settings(paper_models=[]), pd.DatetimeIndex(["2010-08-09"])
    models = fit_models(network, quick, morning[0])
    before = forecast_with(models, network, quick, morning).forecasts
    monkeypatch.setattr(pretrained, "_shipped", dict)
    pd.testing.assert_frame_equal(forecast_with(models, network, quick, morning).forecasts, before)
    assert "blend" in set(before["model"])


def test_gradients_are_those_of_the_pinball_loss():
    random = np.random.default_rng(0)
    model = QuantileModel.untrained(["a", "b"], random).learner(0)
    parameters, x, y = (
        [values.astype(float) for values in model.parameters],
        random.normal(size=(20, 2)),
        random.normal(size=20),
    )

    def loss(changed):
        errors = y[:, None] - QuantileModel(model.inputs, changed).quantiles(x)
        return (errors * (quantile_model.LEVELS - (errors < 0)) @ quantile_model.LOSS_WEIGHTS).mean()

    for number, gradient in enumerate(quantile_model.pinball_gradients(parameters, x[None], y[None])):
        step = 1e-7 * random.normal(size=gradient.shape)
        moved = [values + step if layer == number else values for layer, values in enumerate(parameters)]
        assert loss(moved) - loss(parameters) == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_training_finds_a_spread_that_depends_on_an_input():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (4000, 2)).astype("f4")
    y = x[:, 0] + (0.4 + 0.3 * x[:, 1]) * random.normal(size=len(x))
    batches = random.integers(len(x), size=(300, LEARNERS, 64))
    model = QuantileModel.untrained(["centre", "spread"], random).trained(
        x, y, batches, Optimiser(0.01, 0, np.zeros(2)), 0
    )
    found = model.quantiles(np.array([[0.5, -0.5], [-0.5, 0.5]]))
    true = np.array([[0.5], [-0.5]]) + np.outer([0.25, 0.55], NORMAL_SCORES)
    np.testing.assert_allclose(found[:, 3:-3], true[:, 3:-3], atol=0.1)
