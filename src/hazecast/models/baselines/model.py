"""The baselines as one model. It learns the climate, and the state of the Kalman filter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.curves import curve_rows, ensemble_curves
from hazecast.data.forecasts import forecast_rows
from hazecast.data.network import Network
from hazecast.features.gaps import Gap
from hazecast.features.protocols import HeldOut, Protocol, Split
from hazecast.features.view import AsOfView, site_blocks
from hazecast.models.baselines import methods
from hazecast.models.interface import Features, Fitted, Model, ModelInfo, Prediction

NAMED_GUIDANCE = ("aqm", "aqm_corrected")
KALMAN_DAYS = 45
"""How far back a forecast takes the filter. Models that are older still lose under 0.01% of a change in bias."""


@dataclass
class BaselineFeatures(Features):
    """Arrays are (site, issue, ...)."""

    @cached_property
    def running(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The daily values and the gaps of the baselines that learn nothing."""
        persistence = self.last_days[0][..., None].repeat(len(self.backtest.leads), -1)
        latest = self.at_sites(partial(methods.latest_hours, pollutant=self.pollutant))
        whole = np.zeros(latest.shape)
        # With no reading in the last 24 hours it falls back, so that both are scored on the same days.
        daily = {
            "persistence": (persistence, whole),
            "latest_hours": (np.where(np.isnan(latest), persistence, latest), whole),
        }
        for model, variable in self.raw_models.items():
            raw = self.at_sites(partial(methods.ctm, pollutant=self.pollutant, variable=variable))
            daily[model] = raw[..., 0], raw[..., 1] * Gap.GUIDANCE
        return daily

    @property
    def raw_models(self) -> dict[str, str]:
        """The variable of the guidance that each chemistry model comes in."""
        named = {model: f"{self.pollutant}_{model}" for model in NAMED_GUIDANCE}
        offered = self.view.guidance_variables
        return {"ctm": self.pollutant} | {model: variable for model, variable in named.items() if variable in offered}

    @cached_property
    def last_days(self) -> tuple[np.ndarray, np.ndarray]:
        found = self.at_sites(partial(methods.last_complete_day, pollutant=self.pollutant))
        return found[..., 0], found[..., 1].astype(int)

    @cached_property
    def raw_errors(self) -> list[methods.KnownErrors]:
        return [
            methods.known_errors(self.dates, *arrays)
            for arrays in zip(self.running["ctm"][0], *self.last_days, strict=True)
        ]

    @cached_property
    def kalman_states(self) -> np.ndarray:
        return np.stack([methods.kalman_states(errors) for errors in self.raw_errors])


class Baselines(Model[BaselineFeatures]):
    name = "baselines"
    outputs = (
        ModelInfo("persistence", "Persistence", "#5d6672", "The last complete day, repeated", "naive"),
        ModelInfo("latest_hours", "Latest hours", "#8f98a3", "The latest readings, carried forward", "naive"),
        ModelInfo("climatology", "Climatology", "#c2c8cf", "The usual value for the time of year", "naive"),
        ModelInfo("ctm", "Raw model", "#e69f00", "The chemistry model's own forecast", "guidance"),
        ModelInfo("ctm_kalman", "Kalman filter", "#8c6d1f", "The chemistry model, less its recent bias", "guidance"),
        ModelInfo("aqm", "NOAA AQM", "#b35806", "NOAA's national air quality model", "guidance"),
        ModelInfo("aqm_corrected", "NOAA AQM, corrected", "#7f3b08", "NOAA's model, less its bias", "guidance"),
    )
    warm_up_days = KALMAN_DAYS

    def features(self, network: Network, pollutant: str, sites: list[str], dates: pd.DatetimeIndex) -> BaselineFeatures:
        return BaselineFeatures(network, self.backtest, pollutant, sites, dates)

    def splits(self, features: BaselineFeatures, protocol: Protocol) -> list[Split]:
        """Under the paper protocol, each year's climate comes from the other years."""
        if protocol == "forward":
            return [*super().splits(features, protocol)]
        years = features.dates.year
        return [HeldOut(f"year {year}", np.flatnonzero(years == year), years != year) for year in years.unique()]

    def fit(self, features: BaselineFeatures, split: Split, results: list, past: pd.DataFrame) -> list[Fitted]:
        known = split.complete(len(features.dates), features.backtest.daily(features.pollutant).hours().stop)
        days = features.observed.loc[known].reindex(features.dates)
        state = {
            "first_date": str(features.dates[0]),
            "sites": features.sites,
            "days": days.to_numpy(),
            "kalman": features.kalman_states[:, split.issues[0]],
        }
        ready = days.columns[days.count() >= self.backtest.min_history_days].tolist()
        return [Fitted({features.pollutant: state}, ready, details={} if split.months else {"backtest": True})]

    def predict(
        self, pieces: list[Fitted], features: BaselineFeatures, issues: np.ndarray, members: pd.DataFrame
    ) -> Prediction:
        [fitted], dates = pieces, features.dates[issues]
        state, issued = fitted.state[features.pollutant], features.issued[:, issues]
        daily = {model: (values[:, issues], gaps[:, issues]) for model, (values, gaps) in features.running.items()}
        raw, gaps = daily["ctm"]
        daily["ctm_kalman"] = (raw - _kalman_bias(state, features, issues)).clip(0), gaps
        climate, days = np.full(issued.shape, np.nan), learned_days(state)
        for row, site in enumerate(features.sites):
            if site in fitted.places:
                climate[row] = methods.climatology(days[site], dates, self.backtest.leads)
        daily["climatology"] = climate, np.zeros(issued.shape)
        # In service climatology is the last resort, so it is given even where nothing else can be.
        always = [] if fitted.details.get("backtest") else ["climatology"]
        forecasts = []
        for model in (info.name for info in self.outputs if info.name in daily):
            values, gaps = daily[model]
            labels = {"model": model, "level": "site", "site": features.sites, "pollutant": features.pollutant}
            forecasts.append(forecast_rows(dates, np.where(issued | (model in always), values, np.nan), gaps, **labels))
        blocks = site_blocks(features.network, features.sites, self.backtest, dates)
        return Prediction(forecasts, [rows for sites, view in blocks for rows in _curves(sites, view, features)])


def learned_days(state: dict[str, Any]) -> pd.DataFrame:
    """(date, site): the daily values that a fit was given."""
    return pd.DataFrame(
        state["days"], pd.date_range(state["first_date"], periods=len(state["days"]), unit="s"), state["sites"]
    )


def _kalman_bias(state: dict[str, Any], features: BaselineFeatures, issues: np.ndarray) -> np.ndarray:
    """(site, issue, lead). The filter goes on from the fit's state, or starts afresh at a new site."""
    stored = dict(zip(state["sites"], state["kalman"], strict=True))
    span = slice(max(0, issues[0] - KALMAN_DAYS), issues[-1] + 1)
    states = [
        methods.kalman_states(methods.KnownErrors(errors.days[span], errors.errors[span]), stored.get(site))
        for site, errors in zip(features.sites, features.raw_errors, strict=True)
    ]
    return np.stack(states)[..., 0][:, issues - span.start]


def _curves(sites: list[str], view: AsOfView, features: BaselineFeatures) -> Iterator[pd.DataFrame]:
    pollutant = features.pollutant
    hours = range(view.timing.issue_hour, features.backtest.daily(pollutant).hours(view.timing.last_lead_day).stop)
    labels: dict[str, Any] = {"level": "site", "site": sites, "pollutant": pollutant}
    repeated = {"forecast": methods.repeated_hours(view, pollutant, hours)}
    yield curve_rows(view.dates, hours, repeated, 0, model="persistence", **labels)
    for model, variable in features.raw_models.items():
        if variable in view.guidance_variables:
            kept, members = _members(view, variable, hours)
            yield from ensemble_curves(
                view.dates, hours, view.guidance(variable, hours), kept, members, model=model, **labels
            )


def _members(view: AsOfView, variable: str, hours: range) -> tuple[np.ndarray, np.ndarray]:
    """Which issues have an ensemble's members, and their (member, site, issue, hour) values."""
    for source in view.network.guidance:
        if source.members and variable in source.members and (kept := view.has_members(source)).any():
            return kept, view.members(variable, hours, source)[..., kept, :]
    return np.zeros(len(view.dates), bool), np.empty(0)
