"""Every model's backtest, without Kedro."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.driver import backtest_model, make_features
from hazecast.backtest.workers import workers
from hazecast.models.baselines.model import Baselines
from hazecast.models.blend.adapter import BlendModel
from hazecast.models.forests.model import Forests
from hazecast.models.lstm.model import BaggedLstm
from hazecast.verification.comparison import compare
from hazecast.verification.daily import caveat
from hazecast.verification.scoreboard import scores_of


class Results(NamedTuple):
    forecasts: pd.DataFrame
    hourly: pd.DataFrame
    reasons: pd.DataFrame
    tables: dict
    logs: list


def backtest(model, network, folder=None, members=()):
    features = make_features(model, network)
    with TemporaryDirectory() as scratch, workers(model.backtest.dask_scheduler, processes=False) as pool:
        checkpoints = Checkpoints(Path(folder or scratch))
        made, fits = backtest_model(model, features, members, pool, checkpoints)
        checkpoints.drop_unused()
    return Results(*made, *model.diagnose(features, fits))


def backtest_baselines(network, settings):
    return backtest(Baselines(settings), network).forecasts


def forests(network, settings, folder=None):
    return backtest(Forests(settings, settings.forests), network, folder)


def lstm(network, settings, folder=None):
    return backtest(BaggedLstm(settings, settings.lstm), network, folder)


def blend(network, settings, folder=None, members=None):
    """Forecasts, reasons and the members' weights."""
    made = backtest(BlendModel(settings), network, folder, [] if members is None else [members])
    return made.forecasts, made.reasons, made.tables["blend_weights"]


def every_model(network, settings):
    tables = [backtest_baselines(network, settings), forests(network, settings)[0], lstm(network, settings)[0]]
    return pd.concat([*tables, blend(network, settings, members=pd.concat(tables))[0]], ignore_index=True)


def score_table(daily, network, settings):
    return scores_of(compare(daily, network, settings), caveat(network, settings))
