"""Configuration checked against its model, with mistakes named."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from hazecast.messages.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")


class StrictModel(BaseModel):
    """Configuration that refuses an unknown field, and never changes."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _as_list(given: Any) -> Any:
    """`--params` splits at commas, so a list may come as words."""
    return given.split() if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]


Words = BeforeValidator(_as_list)


def validated(model: type[Model], values: Any, subject: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{subject}: {'; '.join(map(_describe, error.errors()))}") from error


def check_format(path: Path, found: object, known: int) -> None:
    if found != known:
        raise InputError(f"{path}: its format is {found}, and this hazecast reads format {known}")


def _describe(problem: Any) -> str:
    name, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    if problem["type"] in UNKNOWN:
        return f"'{name}' is unknown"
    if problem["type"] in ("missing", "value_error"):
        return f"'{name}': {cause}" if name else cause
    return f"'{name}': {cause}, not {problem['input']!r}"
