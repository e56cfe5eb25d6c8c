"""The forests' parameters. `docs/parameters.md` describes the fields."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, field_validator

from hazecast.data.variables import SPECIES
from hazecast.messages.validation import Words


class ForestSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    library: Literal["xgboost", "sklearn"]
    trees: PositiveInt
    depth: PositiveInt
    weather: Annotated[list[str], Words]
    calendar_as_factors: bool
    forest_features: PositiveInt | None
    switch_ppb: PositiveFloat | Literal["tuned"]
    min_season_days: PositiveInt
    repeats: PositiveInt
    folds: int = Field(ge=2)

    @field_validator("weather")
    @classmethod
    def _no_chemistry(cls, names: list[str]) -> list[str]:
        if chemistry := sorted(SPECIES.keys() & set(names)):
            raise ValueError(f"the chemistry model is the forests' rival, never a predictor: {', '.join(chemistry)}")
        return names
