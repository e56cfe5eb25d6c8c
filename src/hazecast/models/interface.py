"""What every model offers. One driver, in `backtest`, fits and runs them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from hazecast.data.network import Level, Network
from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.places import observed_days
from hazecast.features.protocols import EVERY_MONTH, Backtest, Protocol, Refit, Split, forward_refits
from hazecast.features.view import AsOfView, at_sites
from hazecast.models.records import RunLog
from hazecast.models.states import Arrays, as_arrays, from_arrays
from hazecast.storage.hashing import fingerprint

STATE_FILE = "state.safetensors"


class ModelInfo(NamedTuple):
    """One value of the forecast table's `model` column."""

    name: str
    label: str
    colour: str
    description: str
    kind: Literal["naive", "guidance", "learned", "official"] = "learned"
    """Skill is stated against the best `naive` forecast. `guidance` is a chemistry model's."""


@dataclass
class Features:
    """What a model reads of one pollutant at some sites, for an issue on each of consecutive dates."""

    network: Network
    backtest: Backtest
    pollutant: str
    sites: list[str]
    dates: pd.DatetimeIndex

    @cached_property
    def view(self) -> AsOfView:
        """Of the first site, which is the only one where a model goes `by_site`."""
        return AsOfView(self.network, self.sites[0], self.backtest, self.dates)

    def at_sites(self, compute: Callable[[AsOfView], np.ndarray]) -> np.ndarray:
        return at_sites(self.network, self.sites, self.backtest, self.dates, compute)

    @cached_property
    def observed(self) -> pd.DataFrame:
        """(date, site): the daily values, for targets and never for inputs."""
        return observed_days(
            self.network, self.pollutant, self.backtest, self.backtest.exclude_dates, self.sites, self.dates
        )

    def targets(self, split: Split) -> np.ndarray:
        """(site, issue, lead): the daily values that a split may learn from, at every site's clock, and else NaN."""
        values = np.stack([self.observed.shift(-lead).to_numpy().T for lead in self.backtest.leads], -1)
        ends = [
            self.backtest.daily(self.pollutant).hours(lead).stop + int(np.ptp(self.network.offsets))
            for lead in self.backtest.leads
        ]
        return np.where(np.column_stack([split.complete(len(self.dates), end) for end in ends]), values, np.nan)

    @cached_property
    def issued(self) -> np.ndarray:
        """(site, issue, lead): the forecasts that can be made and fairly scored."""
        return self.at_sites(lambda view: view.issued(self.pollutant))


@dataclass(frozen=True)
class Fitted:
    """One piece of a fitted model, such as a site's forests for a season, and what it can forecast."""

    state: Any
    places: list[str]
    level: Level = "site"
    months: Sequence[int] = EVERY_MONTH
    details: dict[str, Any] = field(default_factory=dict)
    """Plain values, which a stored set's manifest shows."""


class Fit(NamedTuple):
    """What one split of a backtest gave."""

    pollutant: str
    split: Split
    pieces: list[Fitted]


@dataclass
class Prediction:
    """Rows of the forecast table, of the table of curves, and of the reasons."""

    forecasts: list[pd.DataFrame] = field(default_factory=list)
    hourly: list[pd.DataFrame] = field(default_factory=list)
    reasons: list[pd.DataFrame] = field(default_factory=list)

    def __iadd__(self, other: "Prediction") -> Self:
        self.forecasts += other.forecasts
        self.hourly += other.hourly
        self.reasons += other.reasons
        return self


class Diagnostics(NamedTuple):
    tables: dict[str, pd.DataFrame]
    logs: list[RunLog]


class Batching(NamedTuple):
    """How many jobs `work` gets at once, and whether it runs them on a GPU."""

    jobs: int = 1
    on_gpu: bool = False


F = TypeVar("F", bound=Features)


class Model(ABC, Generic[F]):
    """A model needs `fit` and `predict`. Slow fits become `jobs`, which the driver spreads over cores and resumes."""

    name: str
    """Of its folder in a stored set."""
    outputs: tuple[ModelInfo, ...]
    source = ""
    """For a researcher's model: where it came from, and a hash of that file."""
    members: tuple[str, ...] = ()
    """The models whose forecasts it reads."""
    pollutants = tuple(POLLUTANTS)
    """Those that it applies to."""
    by_site = False
    """Whether each site is fitted and forecast apart from the others."""
    warm_up_days = 0
    """How many issues before the first forecast one its features must hold."""

    def __init__(self, backtest: Backtest, settings: Any = None, enabled: bool = True) -> None:
        self.backtest, self.settings, self.enabled = backtest, settings, enabled

    def recipe(self) -> str:
        """Changes with the parameters that shape its forecasts, beyond those that all models share."""
        return fingerprint(self.name, self.backtest.seed, self.source or self.settings)

    def features(self, network: Network, pollutant: str, sites: list[str], dates: pd.DatetimeIndex) -> F:
        """Nothing may be learned here, since the features of all splits are made at once."""
        return Features(network, self.backtest, pollutant, sites, dates)  # type: ignore[return-value]

    def splits(self, features: F, protocol: Protocol) -> Sequence[Split]:
        return forward_refits(features.dates, self.backtest) if protocol == "forward" else []

    def renewal(self, features: F, refit: Refit, replayed: list[Refit], served: list[dict[str, Any]]) -> Refit | None:
        """The refit to make for daily service, or None to keep the pieces in service, whose details are `served`.

        When a training replays one of the backtest's refits, `replayed` holds the backtest's, up to that one.
        """
        return refit

    def jobs(self, features: F, split: Split) -> Iterable[tuple[Any, Any]]:
        """A label that stays in this process, and all that `work` needs, for each job."""
        return ()

    @staticmethod
    def work(jobs: list[Any]) -> list[Arrays]:
        """Runs in a worker."""
        return []

    def batching(self, all_features: Iterable[F]) -> Batching:
        return Batching()

    @abstractmethod
    def fit(self, features: F, split: Split, results: list[tuple[Any, Arrays]], past: pd.DataFrame) -> list[Fitted]:
        """From the days that `split` allows and each job's label and result.

        A model with `members` gets their forecasts and its own earlier ones as `past`.
        """

    @abstractmethod
    def predict(self, pieces: list[Fitted], features: F, issues: np.ndarray, members: pd.DataFrame) -> Prediction:
        """For these positions among the features' dates."""

    def diagnose(self, all_features: Iterable[F], fits: list[Fit]) -> Diagnostics:
        return Diagnostics({}, [])

    def files(self, state: Any) -> dict[str, bytes]:
        """Any plain values and arrays can be stored as they are."""
        return {STATE_FILE: save(as_arrays(state))}

    def load(self, files: Mapping[str, bytes]) -> Any:
        return from_arrays(load(files[STATE_FILE]))
