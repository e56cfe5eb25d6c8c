"""How an issue's standard grades, colours and rounds the pollutants that the issue has."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hazecast.data.forecasts import QUANTILES
from hazecast.reporting.colours import ink_on
from hazecast.service.bulletin import Bulletin
from hazecast.standards.categories import EVENT_CATEGORY, Scale
from hazecast.standards.standard import Standard, standard_named

UNGRADED = "#e3e7ec"


@dataclass(frozen=True)
class Grading:
    standard: Standard
    scales: dict[str, Scale]
    """By pollutant. A standard need not grade them all."""
    colours: list[tuple[str, str]]
    """The background and the text, by category number. The first is for what has no category."""
    shown: dict[tuple[str, float], float]
    """By pollutant and value: the issue's own, rounded all at once, since a large network has thousands."""

    @classmethod
    def of(cls, issue: Bulletin) -> Self:
        standard, pollutants = standard_named(issue.heading.standard), issue.rows["pollutant"].unique()
        scales = {name: standard.scales[name] for name in pollutants if name in standard.scales}
        colours = [UNGRADED, *(category.colour for category in standard.categories)]
        shown: dict[tuple[str, float], float] = {}
        for name, scale in scales.items():
            values = issue.rows.loc[issue.rows["pollutant"] == name, ["forecast", *QUANTILES]].to_numpy(float).round(6)
            values = values[~np.isnan(values)]
            shown |= {(name, value): rounded for value, rounded in zip(values, scale.shown(values), strict=True)}
        return cls(standard, scales, [(colour, ink_on(colour)) for colour in colours], shown)

    @property
    def names(self) -> tuple[str, ...]:
        return max((scale.names for scale in self.scales.values()), key=len, default=())

    def concentration(self, value: float | None, pollutant: str) -> str:
        """Rounded as the standard does before it grades, so that one figure never appears under two categories."""
        if value is None:
            return "\N{EN DASH}"
        if scale := self.scales.get(pollutant):
            rounded = self.shown[pollutant, value] if (pollutant, value) in self.shown else float(scale.shown(value))
            return f"{rounded:z.{scale.decimals}f}"
        return f"{value:z.0f}"

    def alert_level(self, pollutant: str) -> tuple[str, str]:
        """The first category that is warned of, and the concentration at which it starts."""
        scale = self.scales[pollutant]
        return scale.names[EVENT_CATEGORY - 1], self.concentration(scale.floors[EVENT_CATEGORY - 2], pollutant)
