"""Fits and runs any model. A backtest is a loop over splits, a training is one split, and a morning only predicts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.jobs import run_jobs
from hazecast.backtest.workers import THIS_PROCESS, Workers
from hazecast.data.curves import curve_table
from hazecast.data.forecasts import FORECAST_COLUMNS, KEYS, REASON_COLUMNS, forecast_table
from hazecast.data.network import HOUR, Network, empty_table
from hazecast.features.protocols import Split
from hazecast.messages.progress import progress_bar
from hazecast.models.interface import Features, Fit, Fitted, Model, Prediction


@dataclass(frozen=True)
class SiteBySite:
    """Makes each site's features when they are reached, since all of a large network's would fill the memory."""

    model: Model
    network: Network
    monitors: list[tuple[str, str]]
    dates: pd.DatetimeIndex

    def __len__(self) -> int:
        return len(self.monitors)

    def __iter__(self) -> Iterator[Features]:
        return (self.model.features(self.network, pollutant, [site], self.dates) for pollutant, site in self.monitors)


AllFeatures = list[Features] | SiteBySite


class ModelForecasts(NamedTuple):
    forecasts: pd.DataFrame
    hourly: pd.DataFrame
    """With `CURVE_COLUMNS`, from each issue time on."""
    reasons: pd.DataFrame


def make_features(
    model: Model, network: Network, sites: Mapping[str, list[str]] | None = None, dates: pd.DatetimeIndex | None = None
) -> AllFeatures:
    """By default for every monitor and the whole record. `sites` are by pollutant."""
    if sites is None:
        sites = {pollutant: network.sites_measuring(pollutant) for pollutant in network.pollutants}
    sites = {pollutant: sites[pollutant] for pollutant in sites if pollutant in model.pollutants}
    dates = network.dates if dates is None else dates
    if model.by_site:
        return SiteBySite(
            model, network, [(pollutant, site) for pollutant in sites for site in sites[pollutant]], dates
        )
    return [model.features(network, pollutant, sites[pollutant], dates) for pollutant in sites]


def fit_splits(
    model: Model,
    all_features: AllFeatures,
    splits_of: Callable[[Features], Sequence[Split]],
    past: Callable[[str], pd.DataFrame],
    pool: Workers,
    checkpoints: Checkpoints | None,
) -> Iterator[tuple[Features, Split, list[Fitted]]]:
    """Later splits' jobs run while an earlier one is in use. `past` is asked, by pollutant, as each is assembled."""

    def jobs() -> Iterator[tuple[Any, Any]]:
        for features in all_features:
            splits = splits_of(features)
            advance(0 if splits else 1)
            for split in splits:
                yield from model.jobs(features, split)
                yield (features, split, 1 / len(splits)), None

    if not len(all_features):
        return
    batching, results = model.batching(all_features), []
    with progress_bar(model.name, len(all_features)) as advance:
        for label, arrays in run_jobs(model.work, jobs(), pool, checkpoints, batching):
            if arrays is not None:
                results.append((label, arrays))
                continue
            features, split, share = label
            earlier = past(features.pollutant) if model.members else empty_table(FORECAST_COLUMNS)
            yield features, split, model.fit(features, split, results, earlier)
            results = []
            advance(share)


def backtest_model(
    model: Model,
    all_features: AllFeatures,
    members: Collection[pd.DataFrame] = (),
    pool: Workers = THIS_PROCESS,
    checkpoints: Checkpoints | None = None,
) -> tuple[ModelForecasts, list[Fit]]:
    """Under each protocol of the run. `members` are other models' forecast tables."""
    given = forecast_table(table[table["model"].isin(model.members)] for table in members)
    predictions = Prediction()
    fits: list[Fit] = []

    def splits_of(features: Features) -> list[Split]:
        return [split for protocol in model.backtest.protocols for split in model.splits(features, protocol)]

    def past(pollutant: str) -> pd.DataFrame:
        table = forecast_table([given, *predictions.forecasts])
        return table[table["pollutant"] == pollutant]

    for features, split, pieces in fit_splits(model, all_features, splits_of, past, pool, checkpoints):
        fits.append(Fit(features.pollutant, split, pieces))
        if pieces:
            predictions += _as_tested(model.predict(pieces, features, np.asarray(split.issues), given), split)
    made = gather(predictions, model.backtest.issue_hour)
    return made._replace(forecasts=_mean_of_repeats(made.forecasts)), fits


def gather(joined: Prediction, issue_hour: int) -> ModelForecasts:
    hourly = curve_table(joined.hourly)
    return ModelForecasts(
        forecast_table(joined.forecasts).fillna({"protocol": "forward"}),
        hourly[hourly["time"] >= hourly["issue_date"] + issue_hour * HOUR].reset_index(drop=True),
        pd.concat([empty_table(REASON_COLUMNS), *joined.reasons], ignore_index=True),
    )


def _as_tested(prediction: Prediction, split: Split) -> Prediction:
    """Without the days after the split's last. Only the forward protocol's hours are scored."""

    def within(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
        last = split.last_day
        return tables if last is None else [rows[rows["date"] <= pd.Timestamp(last)] for rows in tables]

    forecasts = [rows.assign(protocol=split.protocol) for rows in within(prediction.forecasts)]
    return Prediction(forecasts, prediction.hourly if split.protocol == "forward" else [], within(prediction.reasons))


def _mean_of_repeats(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Repeated cross-validation forecasts each day several times."""
    means = forecasts.groupby(KEYS, sort=False)["forecast"].transform("mean")
    return forecasts.assign(forecast=means).drop_duplicates(KEYS, ignore_index=True)
