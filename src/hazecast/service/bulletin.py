"""One morning's bulletin: everything that its page shows and the archive keeps."""

import datetime
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, model_validator

from hazecast.features.places import Aggregate

PROTOCOL = "issued"
"""Forecasts that went out are scored under this name, apart from any backtest."""
REPLAYED = "replayed"
"""And under this one, those made after their morning: replays, and overdue issues."""
PUBLISHED, PUBLISHED_REPLAY = "published", "published_replay"
"""What was published is scored by area, which a standard may define otherwise than the study does a district."""
Status = Literal["whole", "degraded"]


class Heading(BaseModel):
    model_config = ConfigDict(frozen=True)

    date: datetime.date
    """Day 0."""
    issue_hour: int
    made_at: datetime.datetime
    """By the clock, in UTC."""
    version: int = 0
    """Counted from 1 for each date, by the archive."""
    reissue: bool = False
    """Whether an earlier version has the same issue hour."""
    status: Status
    stale: bool
    overdue: bool = False
    """Whether it is stale for having been made after its day, when the next issue was due."""
    replay: bool = False
    """Whether a past morning was run later, with `issue_time`."""
    notices: list[str]
    """What a reader has to know first, the gravest first."""
    caveat: str
    standard: str
    district_aggregate: Aggregate | None = None
    """Release 0.1.0 did not keep it."""
    alert_probability: float
    models_version: str
    models_date: datetime.date
    """The issue time up to which the models learned."""

    @model_validator(mode="before")
    @classmethod
    def _mark_old_replays(cls, given: Any) -> Any:
        """Release 0.1.0 did not mark them. Nothing else was made days late, on real data that were not stale."""
        if isinstance(given, dict) and "replay" not in given:
            delay = pd.Timestamp(given["made_at"]) - pd.Timestamp(given["date"], tz="UTC")
            late = delay > pd.Timedelta(days=2)
            return given | {"replay": late and not given["stale"] and "simulated" not in given["caveat"]}
        return given

    @model_validator(mode="before")
    @classmethod
    def _mark_old_overdue_issues(cls, given: Any) -> Any:
        """Release 0.1.0 said so only in a notice."""
        if isinstance(given, dict) and "overdue" not in given:
            return given | {"overdue": any(notice.endswith(" out of date.") for notice in given["notices"])}
        return given

    @property
    def issue_time(self) -> datetime.datetime:
        """In local standard time."""
        return datetime.datetime.combine(self.date, datetime.time(self.issue_hour))

    @property
    def protocol(self) -> str:
        return REPLAYED if self.replay or self.overdue else PROTOCOL


@dataclass(frozen=True)
class Bulletin:
    heading: Heading
    forecasts: pd.DataFrame
    """The forecast table of every model, which scores and later blends read, and a flag `fallback`."""
    rows: pd.DataFrame
    """The same as it went out: the rows of `bulletin.csv`."""
    reasons: pd.DataFrame
    hourly: pd.DataFrame
    """level, site, pollutant, model, hour (from the midnight that starts Day 0), value, low, high, members."""
    places: pd.DataFrame
    """level, site, name, district, latitude, longitude, timezone, offset (hours from UTC)."""
    inputs: pd.DataFrame
    """What was late or missing, with `late_inputs.LATE_COLUMNS`."""
    scores: pd.DataFrame
    """Of the last 30 days' bulletins."""
    recent_days: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By area and day: what was forecast, published and observed."""
    standing: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What forecasters had published or called when it was made."""
