"""A trained blend for one pollutant, and how it is stored."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field
from functools import partial
from typing import Literal, Self

import numpy as np
from safetensors.numpy import load, save

from hazecast.features.daily.columns import Input
from hazecast.models.blend.format_1 import Errors, input_from_words
from hazecast.models.blend.quantile_model import QuantileModel
from hazecast.models.blend.regression import Regression
from hazecast.models.states import Arrays, as_arrays, from_arrays

FORMAT = 2
Basis = Literal["guided", "hindsight", "observed"]
"""What a part learned from: days with guidance, days with observed weather for guidance, or observations alone."""


@dataclass(frozen=True)
class RegressionPart:
    """One of the regressions."""

    basis: Basis
    lead: int
    share: float
    """Its weight in a forecast that has guidance. Without guidance, the `observed` part stands alone."""
    inputs: list[Input]
    model: Regression


@dataclass(frozen=True)
class Mixture:
    """The quantile models, and how they join the regressions. A stored set has its own copy of the pretrained one."""

    pretrained: QuantileModel
    refined: QuantileModel
    highest_level: float
    """Above this level, local history says less and less."""
    seasons: dict[str, list[float]]
    """By site, as `Situations` holds them."""
    regression_weights: np.ndarray
    widths: np.ndarray
    """Both (without and with guidance, lead)."""
    correlation: float
    """Of the errors at two sites of one district."""

    def novelty(self, level: np.ndarray) -> np.ndarray:
        """From 0 at the highest level of training to 1 at e times that, where the pretrained model stands alone."""
        return np.nan_to_num(level - self.highest_level).clip(0, 1)

    def rarity(self, level: np.ndarray) -> np.ndarray:
        """The same, from half the highest level. Of a skewed pollutant, training held few such days."""
        return self.novelty(level + np.log(2))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        state = from_arrays(arrays)
        return cls(**state | {name: QuantileModel(**state[name]) for name in ("pretrained", "refined")})


@dataclass(frozen=True)
class Blend:
    pollutant: str
    sites: list[str]
    """Those that it learned from. It forecasts others too."""
    parts: list[RegressionPart]
    """There are none until the network has `min_history_days`."""
    member_weights: np.ndarray
    """(lead, member)."""
    mixture: Mixture | None
    errors: dict[str, Errors] = field(default_factory=dict)
    """What a blend of format 1 has in place of a mixture."""

    @property
    def typical(self) -> dict[Input, float]:
        """Every input of any part, with its value on a typical day of training."""
        parts = sorted(self.parts, key=lambda part: part.basis != "hindsight")
        return {
            one: value for part in parts for one, value in zip(part.inputs, part.model.scaling.typical, strict=True)
        }

    def files(self) -> dict[str, bytes]:
        assert self.mixture
        about = {
            "format": FORMAT,
            "pollutant": self.pollutant,
            "sites": self.sites,
            "parts": [[part.basis, part.lead, part.share, list(map(astuple, part.inputs))] for part in self.parts],
        }
        groups = {str(number): part.model.arrays() for number, part in enumerate(self.parts)}
        groups |= {"mixture": as_arrays(asdict(self.mixture)), "members": {"weights": self.member_weights}}
        arrays = {f"{key}/{name}": values.copy() for key, group in groups.items() for name, values in group.items()}
        return {"blend.json": json.dumps(about).encode(), "blend.safetensors": save(arrays)}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        about = json.loads(files["blend.json"])
        groups: dict[str, Arrays] = {}
        for path, values in load(files["blend.safetensors"]).items():
            key, name = path.split("/")
            groups.setdefault(key, {})[name] = values
        stored_input = Input if "format" in about else partial(input_from_words, about["pollutant"])
        parts = [
            RegressionPart(
                basis, lead, share, [stored_input(*one) for one in inputs], Regression.from_arrays(groups[str(number)])
            )
            for number, (basis, lead, share, inputs) in enumerate(about["parts"])
        ]
        mixture = Mixture.from_arrays(groups["mixture"]) if "mixture" in groups else None
        errors = {key: Errors(**groups[key]) for key in about.get("errors", [])}
        return cls(about["pollutant"], about["sites"], parts, groups["members"]["weights"], mixture, errors)
