"""What the report's figures show. Its tables hold every protocol, lead and season."""

from typing import Literal

from pydantic import ConfigDict, Field

from hazecast.features.protocols import Backtest
from hazecast.features.view import MOST_LEAD_DAYS
from hazecast.messages.validation import StrictModel


class ReportSettings(StrictModel):
    protocol: Literal["forward", "paper", "issued", "replayed", "published", "published_replay"] | None
    lead_day: int | None = Field(ge=0, le=MOST_LEAD_DAYS)
    season: Literal["all", "wildfire", "cold", "other"]


class ReportOptions(Backtest):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # A folder may be named 2024.

    output_dir: str
    hour_folder: str = ""
    """Below each folder of backtest outputs. The first issue hour has none."""
    alert_probability: float = Field(gt=0, lt=1)
    outlines: str | None
    report: ReportSettings
