"""What to download, from where, and with which keys."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, PositiveInt, SecretStr, field_validator

from hazecast.data.variables import SPECIES
from hazecast.messages.validation import StrictModel, Words, validated

MAX_SITES = 1000
Species = Literal[*SPECIES]  # type: ignore[valid-type]
Product = Literal["weather", "ensemble", "chemistry", "aqm"]


class Addresses(StrictModel):
    airdata: str
    airnow: str
    airnow_api: str
    aqs: str
    openaq: str
    airkorea: str
    forecast: str
    single_runs: str
    historical_forecast: str
    ensemble: str
    air_quality: str
    aqm: str

    @field_validator("*")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if not re.match(r"https?://[^/\s]+", url):
            raise ValueError("must start with https:// or http://")
        return url.rstrip("/")


class DailyCalls(StrictModel):
    """None is no limit."""

    open_meteo: PositiveInt | None
    airkorea: PositiveInt | None


class DownloadSettings(StrictModel):
    """`docs/parameters.md` describes the fields."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    sites: Annotated[list[str], Words, Field(max_length=MAX_SITES)]
    us_services: Annotated[list[Literal["airdata", "airnow", "aqs", "airnow_api"]], Words]
    openaq_locations: Annotated[list[PositiveInt], Words, Field(max_length=MAX_SITES)]
    airkorea_stations: Annotated[list[str], Words, Field(max_length=MAX_SITES)]
    variables: Annotated[list[Species], Words, Field(min_length=1)]
    guidance: Annotated[list[Product], Words]
    first_year: int | None = Field(ge=1990)
    recent_days: int = Field(ge=1, le=1100)
    gap_days: int = Field(ge=0, le=1100)
    aqm_days: int = Field(ge=1, le=3000)
    history: bool
    daily_calls: DailyCalls
    trailing_hours: int = Field(ge=0, le=24 * 60)
    attempts: int = Field(ge=1, le=20)
    backoff_seconds: float = Field(ge=0)
    urls: Addresses

    @field_validator("sites")
    @classmethod
    def _are_aqs_ids(cls, sites: list[str]) -> list[str]:
        ids = [re.sub(r"^840(?=\d{9}$)", "", site.replace("-", "")) for site in sites]
        for written, site in zip(sites, ids, strict=True):
            if not re.fullmatch(r"\d{9}", site):
                raise ValueError(
                    f"{written} is not a nine-digit AQS id. YAML changes a number that starts with 0, "
                    "so write ids with dashes, as in 06-019-0011"
                )
        return sorted(set(ids))

    @property
    def all_sites(self) -> list[str]:
        return sorted({*self.sites, *map(str, self.openaq_locations), *self.airkorea_stations})


class Keys(StrictModel):
    """Each can also come from the environment variable with its name in capitals."""

    model_config = ConfigDict(hide_input_in_errors=True)

    aqs_email: SecretStr | None = None
    aqs_key: SecretStr | None = None
    airnow_api_key: SecretStr | None = None
    openaq_api_key: SecretStr | None = None
    airkorea_service_key: SecretStr | None = None


def gather_keys(credentials: Mapping[str, Any], environment: Mapping[str, str]) -> Keys:
    given = {name: environment.get(name.upper()) for name in Keys.model_fields}
    given |= {name: value for name, value in credentials.items() if value}
    # All text, so that no validation error has a reason to quote one.
    texts = {name: text for name, value in given.items() if (text := str(value or "").strip())}
    return validated(Keys, texts, "The credentials of service_keys")
