"""A bag with all that it needs to forecast."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hazecast.features.protocols import Backtest
from hazecast.models.lstm.bag import Bag, BagData
from hazecast.models.lstm.learned_inputs import Cells, LearnedInputs
from hazecast.models.lstm.plans import BagPlan
from hazecast.models.lstm.sequences import Sequences
from hazecast.models.lstm.settings import Activation, LstmSettings
from hazecast.models.lstm.steps import GUIDANCE_GROUPS

BLOCK_DAYS = 7


@dataclass(frozen=True)
class FittedBag:
    inputs: LearnedInputs
    target_centre: float
    target_span: float
    activation: Activation
    bag: Bag

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {"inputs": LearnedInputs.from_state(state["inputs"]), "bag": Bag(**state["bag"])}
        return cls(**state | parts)

    def steps(self, samples: np.ndarray) -> np.ndarray:
        """(learner, sample, step) in the pollutant's unit, from samples in their inputs' units."""
        outputs = self.bag.predict(self.inputs.scale(samples), self.activation).astype(float)
        return (outputs * self.target_span + self.target_centre) * self.inputs.level(samples)

    def forecast(self, sequences: Sequences, cells: Cells) -> np.ndarray:
        return self.steps(self.inputs.for_forecasts(sequences, cells))


def prepare_bag(
    sequences: Sequences, plan: BagPlan, backtest: Backtest, settings: LstmSettings
) -> tuple[tuple[LearnedInputs, float, float], BagData]:
    """The first fields of a `FittedBag`, and its training data. Both come from the bag's own training samples."""
    cells = _, issues = np.nonzero(plan.training)
    # A bag learns nothing reliable about guidance from a few days of it.
    guided = sequences.training_inputs.guided[cells].sum() >= backtest.min_history_days
    left_out = [*settings.leave_out, *([] if guided else GUIDANCE_GROUPS)]
    usual = sequences.days.where(plan.training.T).mean().fillna(sequences.days.where(plan.split_training.T).mean())
    first_seed = backtest.seed_for(sequences.pollutant, plan.split_name, plan.region, plan.group)
    inputs, samples = LearnedInputs.fit(sequences, plan.training, usual[plan.places].to_dict(), left_out, first_seed)
    targets = sequences.targets[cells] / inputs.level(samples)
    centre, span = float(np.nanmean(targets)), float(np.nanmax(targets) - np.nanmin(targets)) or 1
    days = sequences.dates.to_numpy().astype("datetime64[D]").astype(int)
    blocks = days[issues] // (BLOCK_DAYS if np.ptp(issues) >= BLOCK_DAYS else 1)
    data = BagData(inputs.scale(samples), (targets - centre) / span, blocks, first_seed + np.arange(settings.learners))
    return (inputs, centre, span), data
