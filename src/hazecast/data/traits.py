"""What the tables of pollutants and variables say of each entry."""

from dataclasses import KW_ONLY, dataclass, field
from math import inf
from typing import NamedTuple


class FaultLimits(NamedTuple):
    repeats: int
    """This many equal readings in a row mean a stuck monitor..."""
    floor: float
    """...unless they are this low, near the detection limit, where it takes many more."""
    jump: float = inf
    """A leap exceeds a multiple of the reading before by this much."""
    plumes: bool = True
    """Whether real air can leap and stay high, as particles do in smoke. Ozone builds up over hours."""
    clear: float = inf
    """Air does not fall from this level to nothing within an hour, and stay there."""
    resolution: float = 0
    """Monitors report no positive value below this."""
    ceiling: float = inf
    """From this level up, equal readings may be the top of a monitor's range."""
    part_of: str | None = None


class UsualCycle(NamedTuple):
    peak: float
    """The hour of solar time at which a sine wave fitted to the mean day peaks."""
    leeway: float
    amplitude: float
    """A weaker cycle, as of ozone on a summit or temperature at sea, says nothing about the clock."""


@dataclass(frozen=True)
class Variable:
    unit: str
    lowest: float
    highest: float
    """A reading outside these bounds is a fault or a code for "missing". Monitors do read a little below zero."""
    _: KW_ONLY
    molar_mass: float | None = None
    lowest_peak: float = 0
    """Weeks of values that never pass this were given in a larger unit than their header says."""
    modelled_in_part: bool = False
    """Whether a model may give a small part of it, as one of smoke alone does."""
    faults: FaultLimits | None = None
    cycle: UsualCycle | None = None
    """Given only where it is regular enough to check a time zone by."""


@dataclass(frozen=True, kw_only=True)
class Pollutant(Variable):
    label: str
    """As it starts a sentence."""
    skewed: bool
    """Whether bad days reach many times the usual level, as smoke does."""
    bin_edges: tuple[int, ...]
    """Of the observed values by which the report groups errors."""
    largest_ratio: int
    """Of forecast to observed, on the report's axes."""
    seasons: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The months of each season of Fan et al. (2023). The papers' models run only where there are any."""
    benchmarks: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The goal and the criterion that Emery et al. (2017) set for each score."""
