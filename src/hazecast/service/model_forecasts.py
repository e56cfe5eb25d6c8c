"""Every model's forecasts from a stored set. Nothing is trained here."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter

import joblib
import pandas as pd

from hazecast.backtest.driver import AllFeatures, ModelForecasts, gather, make_features
from hazecast.backtest.meanwhile import meanwhile
from hazecast.data.forecasts import forecast_table
from hazecast.data.network import Network
from hazecast.features.protocols import Backtest
from hazecast.messages.errors import RunFirst
from hazecast.models.interface import Model, Prediction
from hazecast.models.registry import models_for
from hazecast.service.model_set import ModelSet, StoredPiece, map_grid
from hazecast.service.training import reaching

HISTORY_DAYS = 50
"""How many days before the first issue the network should hold."""
FEWEST_A_SHARE = 10
"""Fewer monitors are forecast sooner than another process starts."""

logger = logging.getLogger(__name__)


def differences(models: ModelSet, network: Network, backtest: Backtest) -> list[str]:
    """Why these models cannot forecast for this run. Settings that only shape training do not count."""
    trained = models.about.settings.terms() | {"simulated": models.about.simulated}
    asked = backtest.terms() | {"simulated": network.simulated}
    found = [f"{name}={trained[name]}, not {value}" for name, value in asked.items() if trained[name] != value]
    now = backtest.daily_statistics()
    return found or [
        f"another daily value of {name}" for name, then in models.about.daily_statistics.items() if now[name] != then
    ]


def forecast_with(models: ModelSet, network: Network, settings: Backtest, dates: pd.DatetimeIndex) -> ModelForecasts:
    """The issues of these local dates. A site that the models do not know gets the blend and the running baselines."""
    if found := differences(models, network, settings):
        raise RunFirst(f"The models in service were trained with {'; '.join(found)}.", "train")
    dates = pd.DatetimeIndex(dates, name="date").as_unit("s").sort_values()
    network = reaching(network, dates[-1])
    if models.about.pieces_of("lstm") and network.fields and map_grid(network) != models.about.map_grid:
        logger.warning("The weather maps are not on the grid that the LSTM was trained on, so it does without them")
        network = replace(network, fields=None)
    by_model = [_Forecaster(model, models, network, dates) for model in models_for(models.about.settings)]
    started = [
        meanwhile(partial(one.alone, sites)) for one in by_model if not one.model.members for sites in one.shares()
    ]
    combining = [(one, one.features(one.sites())) for one in by_model if one.model.members]
    joined = Prediction()
    for result in started:
        joined += result()
    for one, features in combining:
        joined += one.predict(features, forecast_table(joined.forecasts).assign(protocol="forward"))
    made = gather(joined, settings.issue_hour)
    # Yesterday's hours are there to score other curves against. A bulletin draws them as readings.
    return made._replace(hourly=made.hourly[made.hourly["model"] != "persistence"])


@dataclass(frozen=True)
class _Forecaster:
    """One model of a stored set. Its `sites` are by pollutant."""

    model: Model
    models: ModelSet
    network: Network
    dates: pd.DatetimeIndex

    @cached_property
    def pieces(self) -> list[StoredPiece]:
        months = set(self.dates.month)
        return [piece for piece in self.models.about.pieces_of(self.model.name) if not months.isdisjoint(piece.months)]

    def sites(self) -> dict[str, list[str]]:
        """Those that are still listed, and have history or recent readings."""
        sites = {}
        for pollutant in dict.fromkeys(piece.pollutant for piece in self.pieces):
            known = {*self.models.about.sites.get(pollutant, []), *self.network.sites_measuring(pollutant)}
            if listed := [site for site in self.network.forecast_sites.index if site in known]:
                sites[pollutant] = listed
        return sites

    def shares(self) -> Iterator[dict[str, list[str]]]:
        """A share of the monitors for each core, if the model takes them one by one."""
        monitors = [(pollutant, site) for pollutant, sites in self.sites().items() for site in sites]
        size = max(FEWEST_A_SHARE, math.ceil(len(monitors) / (joblib.cpu_count() if self.model.by_site else 1)))
        for first in range(0, len(monitors), size):
            share = groupby(monitors[first : first + size], itemgetter(0))
            yield {pollutant: [site for _, site in group] for pollutant, group in share}

    def features(self, sites: dict[str, list[str]]) -> AllFeatures:
        first = self.dates[0] - pd.Timedelta(days=self.model.warm_up_days)
        return make_features(
            self.model, self.network, sites, pd.date_range(first, self.dates[-1], unit="s", name="date")
        )

    def predict(self, all_features: AllFeatures, members: pd.DataFrame) -> Prediction:
        joined = Prediction()
        for features in all_features:
            if pieces := [
                self.models.load(self.model, piece)
                for piece in self.pieces
                if piece.pollutant == features.pollutant and (piece.places == features.sites or not self.model.by_site)
            ]:
                joined += self.model.predict(pieces, features, features.dates.get_indexer(self.dates), members)
        return joined

    def alone(self, sites: dict[str, list[str]]) -> Prediction:
        """Of a model that reads no other's forecasts, in three tables, which are quick to pass between processes."""
        made = gather(self.predict(self.features(sites), forecast_table([])), self.model.backtest.issue_hour)
        return Prediction(*([table] for table in made))
