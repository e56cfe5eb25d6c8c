"""The parameters that a set of models is trained with, and stored with."""

from datetime import datetime
from functools import cache
from typing import Any

import yaml
from pydantic import Field

from hazecast.features.protocols import Backtest
from hazecast.models.forests.settings import ForestSettings
from hazecast.models.lstm.settings import LstmSettings
from hazecast.models.papers import PaperModels
from hazecast.sources.conventions import Conventions
from hazecast.storage.bundled import BUNDLED_CONF


class ModelSettings(Conventions, PaperModels, Backtest):
    """`docs/parameters.md` describes the fields."""

    issue_time: datetime | None
    dask_scheduler: str | None
    refit_lstm: bool
    check_days: int = Field(ge=7, le=92)
    lstm: LstmSettings
    forests: ForestSettings


def as_of_this_release(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored settings, with the default of each parameter added since and without those dropped since.

    So a new parameter's default must leave older models as they were, or come with a migration.
    """
    return _filled(stored, {name: _defaults()[name] for name in ModelSettings.model_fields})


@cache
def _defaults() -> dict[str, Any]:
    files = sorted((BUNDLED_CONF / "base").glob("parameters*.yml"))
    return {name: value for path in files for name, value in yaml.safe_load(path.read_bytes()).items()}


def _filled(stored: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _filled(stored.get(name, {}), default) if isinstance(default, dict) else stored.get(name, default)
        for name, default in defaults.items()
    }
