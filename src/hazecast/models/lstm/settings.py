"""The LSTM's parameters. Reading them imports neither torch nor SciPy."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, PositiveInt

from hazecast.messages.validation import Words

InputGroup = Literal["observed", "recent", "upwind", "chemistry", "weather", "upper air", "pattern", "trajectory"]
Activation = Literal["sin", "tanh"]


@dataclass(frozen=True)
class Training:
    """How each learner is trained. `docs/parameters.md` describes the fields."""

    hidden_units: int
    activation: Activation
    batch_size: int
    learning_rate: float
    max_epochs: int
    max_steps: int
    patience: int
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "float32", "bfloat16"]
    compile: bool

    def __post_init__(self) -> None:
        for name in ["hidden_units", "batch_size", "learning_rate", "max_epochs", "max_steps", "patience"]:
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0")


class LstmSettings(BaseModel):
    """`docs/parameters.md` describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    learners: PositiveInt
    seasonal: bool
    min_group_days: PositiveInt
    leave_out: Annotated[list[InputGroup], Words]
    training: Training
