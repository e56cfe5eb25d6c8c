"""The sin-LSTM behind the model interface: a piece for each bag. Torch is imported only to train."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.network import Network
from hazecast.features.protocols import Protocol, Refit, Split, forward_refits, refit_on
from hazecast.models.interface import Batching, Diagnostics, Features, Fit, Fitted, ModelInfo, Prediction
from hazecast.models.lstm.bag import Bag
from hazecast.models.lstm.diagnostics import diagnose_bags
from hazecast.models.lstm.fitted import FittedBag, prepare_bag
from hazecast.models.lstm.joining import joined_forecasts
from hazecast.models.lstm.plans import LstmFeatures
from hazecast.models.lstm.sequences import build_sequences
from hazecast.models.lstm.steps import STEPS
from hazecast.models.papers import PaperModel
from hazecast.models.states import Arrays
from hazecast.storage.hashing import fingerprint

logger = logging.getLogger(__name__)


class BaggedLstm(PaperModel[LstmFeatures]):
    name = "lstm"
    outputs = (ModelInfo("sin_lstm", "LSTM", "#cc79a7", "Many small neural networks, averaged"),)

    def features(self, network: Network, pollutant: str, sites: list[str], dates: pd.DatetimeIndex) -> LstmFeatures:
        shared = network, self.backtest, pollutant, sites, dates
        return LstmFeatures(*shared, self.settings, build_sequences(Features(*shared)))

    def splits(self, features: LstmFeatures, protocol: Protocol) -> list[Split]:
        if protocol == "paper":
            return [features.held_out_year()]
        return [*features.due_refits(forward_refits(features.dates, self.backtest))]

    def renewal(
        self, features: LstmFeatures, refit: Refit, replayed: list[Refit], served: list[dict[str, Any]]
    ) -> Refit | None:
        alike = [bag["trained_at"] for bag in served if bag["recipe"] == self._bag_recipe(features)]
        last = pd.Timestamp(alike[0]) if alike else None
        before = (
            [refit_on(last, features.dates, self.backtest)] if last and features.dates[0] <= last < refit.date else []
        )
        due = features.due_refits(replayed or [*before, refit])[-1]
        if due.date < refit.date:
            grown = "LSTM, %s: its data have grown by under a fifth since %s, so that refit stands"
            logger.info(grown, features.pollutant, due.date.date())
        return None if due.date == last else refit_on(due.date, features.dates, self.backtest, refit.months)

    @property
    def trains_on_cpu(self) -> bool:
        from hazecast.models.lstm.hardware import on_this_machine

        return on_this_machine(self.settings.training).device == "cpu"

    def jobs(self, features: LstmFeatures, split: Split) -> Iterator[tuple[Any, Any]]:
        from hazecast.models.lstm.hardware import on_this_machine

        for plan in features.bags(split):
            learned, data = prepare_bag(features.sequences, plan, self.backtest, self.settings)
            yield (plan, learned), (data, on_this_machine(self.settings.training))

    @staticmethod
    def work(jobs: list[Any]) -> list[Arrays]:
        from hazecast.models.lstm.training import train_bags

        return [bag.arrays() for bag in train_bags([data for data, _ in jobs], jobs[0][1])]

    def batching(self, all_features: Iterable[LstmFeatures]) -> Batching:
        from hazecast.models.lstm.hardware import bags_at_once, on_this_machine

        training = on_this_machine(self.settings.training)
        shapes = ((features.most_samples, STEPS, features.sequences.width) for features in all_features)
        together = min(bags_at_once(self.settings.learners, shape, training) for shape in shapes)
        return Batching(together, training.device == "cuda")

    def fit(self, features: LstmFeatures, split: Split, results: list, past: pd.DataFrame) -> list[Fitted]:
        shared = {"trained_at": str(features.dates[split.issues[0]].date()), "recipe": self._bag_recipe(features)}
        return [
            Fitted(
                FittedBag(inputs, centre, span, self.settings.training.activation, Bag(**arrays)),
                plan.places,
                features.sequences.level,
                plan.months,
                shared | {"region": plan.region, "group": plan.group, "samples": int(plan.training.sum())},
            )
            for (plan, (inputs, centre, span)), arrays in results
        ]

    def predict(
        self, pieces: list[Fitted], features: LstmFeatures, issues: np.ndarray, members: pd.DataFrame
    ) -> Prediction:
        sequences = features.sequences
        return joined_forecasts([piece for piece in pieces if piece.level == sequences.level], sequences, issues)

    def diagnose(self, all_features: Iterable[LstmFeatures], fits: list[Fit]) -> Diagnostics:
        return diagnose_bags({features.pollutant: features.sequences for features in all_features}, fits, self.backtest)

    def files(self, state: FittedBag) -> dict[str, bytes]:
        return super().files(asdict(state))

    def load(self, files: Mapping[str, bytes]) -> FittedBag:
        return FittedBag.from_state(super().load(files))

    def _bag_recipe(self, features: LstmFeatures) -> str:
        """A hash of a bag's settings and of the inputs that it is offered."""
        sequences, shaping = features.sequences, {"seed", "exclude_dates", "min_history_days"}
        settings = self.backtest.model_dump(include=shaping) | {"lstm": self.settings.model_dump()}
        offered = sequences.training_inputs.names, sequences.regions.dropna().to_dict()
        return fingerprint(features.pollutant, sequences.level, self.backtest.terms(), settings, offered)
