"""A forward test of the way that a set of models was made, on the last days before its training.

The set itself has learned from those days. So the same data and settings are fitted once more, short of them.
"""

import io
from collections import ChainMap
from typing import Any

import pandas as pd

from hazecast.data.cuts import since
from hazecast.data.forecasts import forecast_table
from hazecast.data.network import Network
from hazecast.features.protocols import refit_on
from hazecast.service.basis import issued_on
from hazecast.service.model_forecasts import HISTORY_DAYS, forecast_with
from hazecast.service.model_set import ModelSet
from hazecast.service.training import TooLittleHistory, fit_models, reaching
from hazecast.verification.daily import KEYS, daily_table
from hazecast.verification.scores import concentration_scores

FILE = "trial.parquet"
SCORES = ["rmse", "nmb", "r2"]


def days_before(date: pd.Timestamp, count: int) -> pd.DatetimeIndex:
    return pd.date_range(end=date - pd.Timedelta(days=1), periods=count, unit="s")


def replayed(models: ModelSet, network: Network, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """What these models forecast on these mornings."""
    if dates.empty:
        return forecast_table([], "")
    recent = since(reaching(network, dates[-1]), dates[0] - pd.Timedelta(days=HISTORY_DAYS))
    return forecast_with(models, recent, models.about.settings, dates).forecasts


def with_trial(models: ModelSet, network: Network, **fitting: Any) -> ModelSet:
    """The set, with the trial's forecasts among its files. There are none if the shorter record is too short."""
    settings = models.about.settings
    dates = days_before(models.trained_at, settings.check_days)
    try:
        trial = fit_models(network, settings, dates[0], earlier=models, months=set(dates.month), **fitting)
        forecasts = replayed(trial, network, dates)
    except TooLittleHistory:
        forecasts = forecast_table([], "")
    return ModelSet(models.about, ChainMap({FILE: forecasts.to_parquet(index=False)}, models.files))  # type: ignore[arg-type]


def unseen_forecasts(models: ModelSet, network: Network, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """Forecasts made with no sight of their days: the trial's before the set's training, and its own from then on."""
    trial = pd.read_parquet(io.BytesIO(models.files[FILE])) if FILE in models.files else forecast_table([], "")
    since_training = replayed(models, network, dates[dates >= models.trained_at])
    return forecast_table([trial[issued_on(trial).isin(dates)], since_training], "")


def errors(forecasts: pd.DataFrame, models: ModelSet, network: Network) -> pd.DataFrame:
    """`forecast` and `observed` by `daily.KEYS`, for the days that were complete at the training of `models`."""
    settings, dates = models.about.settings, reaching(network, models.trained_at).dates
    rows = daily_table([forecasts], network, settings).dropna(subset=["forecast", "observed"])
    refit = refit_on(models.trained_at, dates, settings)
    last = {
        name: dates[refit.complete(len(dates), settings.daily(name).hours().stop)].max() for name in network.pollutants
    }
    known = rows["date"] <= pd.to_datetime(rows["pollutant"].astype(object).map(last))
    return rows[known].set_index(KEYS)[["forecast", "observed"]]


def trial_scores(scored: pd.DataFrame) -> dict[str, float]:
    """Each model's scores on the days that all have, at the coarsest level, which is the one that all share."""
    scores = {}
    for (pollutant, lead), rows in scored.reset_index().groupby(["pollutant", "lead_day"]):
        rows = rows[rows["level"] == rows["level"].min()]
        table = rows.pivot(index=["site", "date", "observed"], columns="model", values="forecast").dropna()
        scores[f"trial/{pollutant}/day{lead}/n"] = float(len(table))
        for model, values in table.items() if len(table) > 1 else []:
            found = concentration_scores(values.to_numpy(), table.index.get_level_values("observed").to_numpy())
            scores |= {f"trial/{pollutant}/day{lead}/{model}/{name}": float(found[name]) for name in SCORES}
    return {name: value for name, value in scores.items() if pd.notna(value)}
