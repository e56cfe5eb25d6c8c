"""The shortest way to a model of one's own: learn and forecast one site at a time."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.forecasts import forecast_rows
from hazecast.features.protocols import Split
from hazecast.features.view import AsOfView
from hazecast.messages.errors import InputError
from hazecast.models.interface import Features, Fitted, Model, Prediction


class SiteModel(Model[Features]):
    """Arrays are (issue, lead), with an issue for each of `view.dates`."""

    by_site = True

    @abstractmethod
    def learn(self, view: AsOfView, pollutant: str, observed: np.ndarray) -> Any:
        """Whatever `forecast` needs. `observed` holds the daily values, NaN for days that the refit did not know."""

    @abstractmethod
    def forecast(self, learned: Any, view: AsOfView, pollutant: str) -> np.ndarray:
        """Daily values, NaN where there is none."""

    def fit(self, features: Features, split: Split, results: list, past: pd.DataFrame) -> list[Fitted]:
        [observed] = features.targets(split)
        if np.isfinite(observed[:, 0]).sum() < self.backtest.min_history_days:
            return []
        return [Fitted(self.learn(features.view, features.pollutant, observed), features.sites)]

    def predict(
        self, pieces: list[Fitted], features: Features, issues: np.ndarray, members: pd.DataFrame
    ) -> Prediction:
        [site], dates = features.sites, features.dates[issues]
        values = self.forecast(
            pieces[0].state, AsOfView(features.network, site, self.backtest, dates), features.pollutant
        )
        if np.shape(values) != (expected := (len(dates), len(self.backtest.leads))):
            raise InputError(f"extra_models.{self.name}: forecast gave the shape {np.shape(values)}, not {expected}")
        labels = {"model": self.name, "level": "site", "site": site, "pollutant": features.pollutant}
        return Prediction([forecast_rows(dates, np.where(features.issued[:, issues], values, np.nan), **labels)])
