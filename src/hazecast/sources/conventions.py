"""What a file leaves unsaid about its times, numbers and text."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from hazecast.data.pollutants import DEFAULT_POLLUTANTS, POLLUTANTS
from hazecast.messages.validation import StrictModel, Words

FIXED_OFFSET = re.compile(r"(?:UTC|GMT)(?:([-+])(0?\d|1[0-4])(?::?([0-5]\d))?)?")


def _known_zone(zone: str) -> str:
    if zone not in ("local", "clock") and not FIXED_OFFSET.fullmatch(zone):
        raise ValueError(f"'{zone}' is not local, clock, UTC or a fixed offset such as UTC+1 or UTC-03:30")
    return zone


def _known_pollutant(name: str) -> str:
    if name not in POLLUTANTS:
        raise ValueError(f"'{name}' is not one of {', '.join(POLLUTANTS)}")
    return name


ForecastPollutant = Annotated[str, AfterValidator(_known_pollutant)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]
Stamp = Literal["start", "end"]
DateOrder = Literal["day_first", "month_first"]
DecimalMark = Literal["point", "comma"]
Celsius = Annotated[float, Field(ge=-50, le=50)]


class Overrides(StrictModel):
    """The conventions that any entry of a catalog may set for its own files."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    encoding: str | None = None
    reference_temperature: Celsius | None = None


class Conventions(StrictModel):
    """The top-level parameters that apply to every table, unless its mapping says otherwise."""

    observation_time_zone: TimeZone
    observation_stamp: Stamp
    guidance_time_zone: TimeZone | None
    date_order: DateOrder | None
    decimal_mark: DecimalMark | None
    encoding: str
    reference_temperature: Celsius
    pollutants: Annotated[tuple[ForecastPollutant, ...], Words, Field(min_length=1)] = DEFAULT_POLLUTANTS

    def values(self) -> dict[str, object]:
        """Without the other parameters of a run, which may come along. Saved networks hash no default."""
        return self.model_dump(include=set(Conventions.model_fields), exclude_defaults=True)

    def overridden_by(self, entry: Overrides) -> "Conventions":
        return self.model_copy(update=entry.model_dump(include=set(Overrides.model_fields), exclude_none=True))
