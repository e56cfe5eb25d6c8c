"""The LSTM's inputs: 15 steps of six hours, from 06:00 on Day-1 to the end of Day+2."""

from dataclasses import dataclass

import numpy as np

from hazecast.data.air_paths import PATH_VARIABLES
from hazecast.data.variables import SPECIES
from hazecast.features.gaps import gaps_by_lead
from hazecast.features.view import AsOfView
from hazecast.models.lstm.maps import above, look_up
from hazecast.models.papers import PAPER_LEADS
from hazecast.standards.daily import mean_of_present

HOURS = range(-18, 72)
STEP_HOURS = 6
MIDDLES = HOURS[STEP_HOURS // 2 :: STEP_HOURS]
STEPS = len(MIDDLES)
DAY_HOURS, FORTNIGHT_HOURS = 24, 336
RECENT_HOURS = (3, DAY_HOURS, FORTNIGHT_HOURS)
GUIDANCE_GROUPS = ("chemistry", "weather", "upper air", "pattern", "trajectory")

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class StepInputs:
    values: np.ndarray
    """(place, issue, step, input), NaN where absent."""
    names: list[str]
    """Each is `group/input`."""
    guided: np.ndarray
    """(place, issue): whether any guidance reaches past the issue time."""
    gaps: np.ndarray
    """(place, issue, lead)."""


def recent_name(pollutant: str, hours: int) -> str:
    return f"recent/{pollutant} over {hours} hours"


def step_means(hourly: np.ndarray) -> np.ndarray:
    return mean_of_present(hourly.reshape(len(hourly), STEPS, STEP_HOURS))


def step_inputs(
    places: list[AsOfView],
    upwind: list[AsOfView],
    pollutant: str,
    maps: dict[str, np.ndarray],
    map_numbers: np.ndarray,
    training: bool,
) -> StepInputs:
    shape = len(places), len(places[0].dates)
    guided, gaps = np.empty(shape, bool), np.empty((*shape, len(PAPER_LEADS)), np.int8)
    for index, place in enumerate(places):
        guidance, has_guidance = _guidance(place, pollutant, training)
        expects_guidance = bool(guidance or maps)
        if maps:
            guidance |= _upper_air(place, maps, map_numbers[index])
            has_guidance |= ~np.isnan(map_numbers[index]).repeat(STEP_HOURS, 1)
        columns = _observed(place, pollutant) | _upwind(place, upwind) | guidance | _calendar(place)
        if index == 0:
            values = np.empty((*shape, STEPS, len(columns)), np.float32)
        for position, column in enumerate(columns.values()):
            values[index, ..., position] = column
        guided[index] = has_guidance[:, place.timing.issue_hour - HOURS.start :].any(axis=1)
        unobserved = np.isnan(columns[recent_name(pollutant, DAY_HOURS)][:, 0])
        gaps[index] = gaps_by_lead(~has_guidance & expects_guidance, HOURS, unobserved, PAPER_LEADS)
    return StepInputs(values, list(columns), guided, gaps)


def _observed(place: AsOfView, pollutant: str) -> Columns:
    columns = {f"observed/{name}": step_means(place.observed(str(name), HOURS)) for name in place.network.observations}
    columns["observed/mask"] = step_means(np.isfinite(place.observed(pollutant, HOURS)).astype(float))
    # Repeated at every step, these spare a small network from having to remember them.
    recent = place.observed(pollutant, range(place.timing.wall - max(RECENT_HOURS), place.timing.wall))
    for hours in RECENT_HOURS:
        columns[recent_name(pollutant, hours)] = mean_of_present(recent[:, -hours:])[:, None]
    return columns


def _upwind(place: AsOfView, upwind: list[AsOfView]) -> Columns:
    """Predictor sites' readings, on this place's clock."""
    return {
        f"upwind/{site.site} {name}": step_means(place.reading(site.site).observed(str(name), HOURS))
        for site in upwind
        for name, values in place.network.observations.items()
        if values.sel(site=site.site).notnull().any()
    }


def _guidance(place: AsOfView, pollutant: str, training: bool) -> tuple[Columns, np.ndarray]:
    """The columns, and the (issue, hour) that have any guidance."""
    columns: Columns = {}
    present: dict[str, np.ndarray] = {}
    blank = np.zeros((len(place.dates), len(HOURS)), bool)
    for name in place.guidance_variables:
        if name not in PATH_VARIABLES:
            hourly, group = place.guidance(name, HOURS, training), "chemistry" if name in SPECIES else "weather"
            # A day's mean builds and clears as the weather changes, in any season. A peak needs heat and light itself.
            if group == "weather" and place.timing.daily(pollutant).is_mean:
                columns[f"weather/change in {name}"] = _change(step_means(hourly))
            else:
                columns[f"{group}/{name}"] = step_means(hourly)
            present[group] = present.get(group, blank) | ~np.isnan(hourly)
    columns |= {f"{group}/mask": step_means(hourly.astype(float)) for group, hourly in present.items()}
    return columns, present.get("chemistry", blank) | present.get("weather", blank)


def _change(steps: np.ndarray) -> np.ndarray:
    """From the mean of the first 24 hours, or of all steps where those are absent."""
    before = mean_of_present(steps[:, : 24 // STEP_HOURS])
    return steps - np.where(np.isnan(before), mean_of_present(steps), before)[:, None]


def _upper_air(place: AsOfView, maps: dict[str, np.ndarray], numbers: np.ndarray) -> Columns:
    assert place.network.fields is not None
    latitude, longitude = place.network.sites.loc[place.site, ["latitude", "longitude"]]
    values = look_up(above(place.network.fields.values, maps, latitude, longitude), numbers)
    columns = {f"upper air/{name}": values[..., column] for column, name in enumerate(maps)}
    return columns | {"upper air/mask": ~np.isnan(numbers)}


def _calendar(place: AsOfView) -> Columns:
    middles = np.array(MIDDLES)
    return {
        "calendar/sine of hour": np.sin(2 * np.pi * middles / 24),
        "calendar/cosine of hour": np.cos(2 * np.pi * middles / 24),
        "calendar/step": np.arange(STEPS),
        "calendar/weekend": (place.dates.day_of_week.to_numpy()[:, None] + middles // 24) % 7 >= 5,
    }
