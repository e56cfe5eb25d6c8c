"""A standard as its file states it. `docs/standards.md` describes the fields."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from omegaconf import OmegaConf
from pydantic import Field, NonNegativeInt, PositiveFloat, StringConstraints, model_validator

from hazecast.data.forecasts import CATEGORY_CHANCES
from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError
from hazecast.messages.validation import StrictModel, validated
from hazecast.standards.categories import EVENT_CATEGORY, Index, Scale
from hazecast.standards.daily import DailyStatistic

BUNDLED = Path(__file__).with_name("files")
DEFAULT_STANDARD = "us_epa"
LITRES_A_MOLE = 24.4654
"""Of air at 25 C and one atmosphere."""


class Category(StrictModel):
    name: Annotated[str, StringConstraints(to_lower=True, min_length=1)]
    colour: Annotated[str, StringConstraints(pattern=r"^#[0-9a-fA-F]{6}$")]
    colour_name: Annotated[str, StringConstraints(to_lower=True)]
    advice: str


class PollutantRules(StrictModel):
    daily: DailyStatistic
    unit: Literal["ug/m3", "ppb"] | None = None
    decimals: NonNegativeInt = 0
    tops: tuple[PositiveFloat, ...] = Field(min_length=EVENT_CATEGORY)
    sensitive: str = "Sensitive people"


class Standard(StrictModel):
    title: str
    rounding: Literal["truncate", "nearest"]
    area_value: Literal["mean", "max"] | None = None
    """How an area's published value comes from its monitors', where the standard says."""
    index: Index | None = None
    categories: tuple[Category, ...] = Field(min_length=EVENT_CATEGORY, max_length=len(CATEGORY_CHANCES))
    pollutants: dict[str, PollutantRules]

    @model_validator(mode="after")
    def _bands_are_sound(self) -> Self:
        for pollutant, grading in self.pollutants.items():
            if pollutant not in POLLUTANTS:
                raise ValueError(f"'{pollutant}' is not one of: {', '.join(POLLUTANTS)}")
            if grading.unit not in (None, "ug/m3", VARIABLES[pollutant].unit):
                raise ValueError(f"{pollutant} cannot be given in {grading.unit}")
            if self.index and (len(grading.tops) > len(self.index.tops) or grading.tops[-1] == float("inf")):
                raise ValueError(f"each of the tops of {pollutant} must be a number, with a top of the index to match")
        for tops in [*(grading.tops for grading in self.pollutants.values()), self.index.tops if self.index else ()]:
            if list(tops) != sorted(set(tops)):
                raise ValueError(f"tops must rise: {list(tops)}")
        return self

    def daily(self, pollutant: str) -> DailyStatistic:
        """A pollutant that the standard does not grade takes the US daily value."""
        return (self if pollutant in self.pollutants else standard_named(DEFAULT_STANDARD)).pollutants[pollutant].daily

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """Of the pollutants that it grades."""
        scales, names = {}, tuple(category.name for category in self.categories)
        for pollutant, grading in self.pollutants.items():
            variable = VARIABLES[pollutant]
            per_unit = variable.molar_mass / LITRES_A_MOLE if variable.molar_mass and grading.unit == "ug/m3" else 1
            shape = grading.tops, grading.decimals, self.rounding == "truncate"
            scales[pollutant] = Scale(names[: len(grading.tops)], *shape, self.index, per_unit)
        return scales

    def advice(self, pollutant: str, category: int) -> str:
        return self.categories[category - 1].advice.replace("{sensitive}", self.pollutants[pollutant].sensitive)

    def category_number(self, pollutant: str, written: str) -> int | None:
        """From its name, its colour's or its number."""
        spelt = written.strip().lower().replace("_", " ").removesuffix(".0")
        for number, category in enumerate(self.categories[: len(self.scales[pollutant].names)], 1):
            if spelt in (category.name, category.colour_name, str(number)):
                return number
        return None


@cache
def standard_named(name: str) -> Standard:
    """One of hazecast's, or else `standards/NAME.yml` in the current folder or one above it."""
    return validated(Standard, _content(name), str(_path_of(name)))


def _path_of(name: str) -> Path:
    folders = [BUNDLED, *(folder / "standards" for folder in [Path.cwd(), *Path.cwd().parents])]
    paths = {path.stem: path for folder in reversed(folders) for path in folder.glob("*.yml")}
    if name not in paths:
        raise InputError(
            f"There is no standard '{name}'. Choose from {', '.join(sorted(paths))}, or add standards/{name}.yml"
        )
    return paths[name]


def _content(name: str, basing: tuple[str, ...] = ()) -> Any:
    path = _path_of(name)
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict) or "based_on" not in content:
        return content
    if name in basing:
        raise InputError(f"{path}: it is based on itself")
    return OmegaConf.to_container(OmegaConf.merge(_content(str(content.pop("based_on")), (*basing, name)), content))
