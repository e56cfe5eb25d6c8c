"""Inputs from guidance. Each is (site, issue, lead), or (site, issue, 1) if it holds for every lead."""

import numpy as np

from hazecast.data.air_paths import PATH_VARIABLES
from hazecast.data.variables import SPECIES
from hazecast.features.daily.columns import (
    MEMORY_DAYS,
    Columns,
    Input,
    View,
    change_in,
    last_hours,
    last_issues,
    latest_day,
    level_of,
    species_of,
)
from hazecast.features.daily.observed import latest_days
from hazecast.features.view import AsOfView, Timing
from hazecast.standards.daily import mean_of_present

PARTS_OF_DAY = {"night": slice(6), "morning": slice(6, 12), "afternoon": slice(12, 18), "evening": slice(18, 24)}
NORMAL_DAYS = 14
CALM = 0.5
"""In m/s: about where an anemometer starts to turn. A lighter wind has little direction."""
LEAST_VENTILATION = 50
"""In m2/s: a calm wind through a layer of 100 m. It keeps the log finite."""
INVERSION_LEVELS = {"temperature_925hpa": 925, "temperature_850hpa": 850}

Means = dict[str, np.ndarray]
"""(site, issue, Day-1 to the last lead), for the whole day and for each of its parts."""


def guidance_hours(timing: Timing) -> range:
    """From Day-1 to the last lead."""
    return range(-24, 24 * len(timing.leads))


def guidance_columns(sites: AsOfView, pollutant: str, view: View) -> tuple[Columns, np.ndarray]:
    """The columns, and the (site, issue, hour) that have any guidance."""
    training, hours = view != "forecast", guidance_hours(sites.timing)
    columns: Columns = {}
    weather: dict[str, Means] = {}
    present = np.zeros((*sites.shape, len(hours)), bool)
    for variable in sites.guidance_variables:
        if variable in PATH_VARIABLES:
            continue
        hourly = sites.guidance(variable, hours, training)
        present |= ~np.isnan(hourly)
        days = hourly.reshape(*sites.shape, -1, 24)
        if species_of(variable) == pollutant:
            columns |= _chemistry_forecast(sites, variable, days, training) | _chemistry_error(sites, variable)
        elif species_of(variable) in SPECIES:
            columns |= _other_species(variable, days)
        else:
            weather[variable] = _means(days)
            columns |= _weather(variable, weather[variable])
    # A station's own wind and warming are too local to stand for a model's.
    return columns | ({} if view == "hindsight" else _derived(weather) | _inversions(weather)), present


def _means(days: np.ndarray) -> Means:
    parts = {"daily mean": slice(24)} | PARTS_OF_DAY
    return {label: mean_of_present(days[..., hours]) for label, hours in parts.items()}


def _weather(variable: str, means: Means) -> Columns:
    """Changes hold in a season that training never saw; levels do not."""
    levels = {label: values[..., 1:] for label, values in means.items()} | {"day before": means["daily mean"][..., :-1]}
    changes = {"change from the day before": np.diff(means["daily mean"])}
    for label in ["daily mean", "afternoon"]:
        yesterday = means[label][..., 0]
        normal = mean_of_present(last_issues(yesterday, NORMAL_DAYS))
        changes[f"{label} against yesterday's"] = levels[label] - yesterday[..., None]
        changes[f"{label} against the last {NORMAL_DAYS} days'"] = levels[label] - normal[..., None]
    columns = {level_of("forecast", variable, label): values for label, values in levels.items()}
    return columns | {change_in("forecast", variable, label): values for label, values in changes.items()}


def _derived(weather: dict[str, Means]) -> Columns:
    """What forecasters work out from several variables."""
    columns: Columns = {}
    if temperature := weather.get("temperature"):
        warming = change_in("forecast", "temperature", "rise from night to afternoon")
        columns[warming] = temperature["afternoon"] - temperature["night"]
    speed, depth, u, v = map(weather.get, ["wind_speed", "pbl_height", "wind_u", "wind_v"])
    if speed and depth:
        for label in ["daily mean", "night", "morning", "afternoon"]:
            ventilation = Input("forecast", "pbl_height", f"log of ventilation in m2/s, {label}")
            columns[ventilation] = np.log10((speed[label] * depth[label]).clip(0) + LEAST_VENTILATION)
    if speed and u and v:
        for label in ["daily mean", "afternoon"]:
            net = np.hypot(u[label], v[label])
            shares = {"share from the west": u[label] / (net + CALM), "share from the south": v[label] / (net + CALM)}
            shares["steadiness"] = net / (speed[label].clip(0) + CALM)
            columns |= {
                Input("forecast", "wind_direction", f"{name}, {label}"): values for name, values in shares.items()
            }
    return {one: values[..., 1:] for one, values in columns.items()}


def _inversions(weather: dict[str, Means]) -> Columns:
    """Warm air aloft holds the night's emissions near the ground. A level that lies under the ground says nothing."""
    columns: Columns = {}
    surface, pressure = weather.get("temperature"), weather.get("pressure")
    for variable, level in INVERSION_LEVELS.items():
        if surface and (aloft := weather.get(variable)):
            for label in ["daily mean", "night", "afternoon"]:
                under_ground = pressure["daily mean"] < level if pressure else False
                one = Input(
                    "forecast", "inversion", f"{label} temperature at {level} hPa against the surface", unit="C"
                )
                columns[one] = np.where(under_ground, np.nan, aloft[label] - surface[label])[..., 1:]
    return columns


def _other_species(variable: str, days: np.ndarray) -> Columns:
    means = {"daily mean": days, "afternoon": days[..., PARTS_OF_DAY["afternoon"]]}
    return {
        level_of("forecast", variable, label): mean_of_present(values[..., 1:, :]) for label, values in means.items()
    }


def _daily_values(sites: AsOfView, variable: str, first: int, count: int, training: bool = False) -> np.ndarray:
    daily = sites.timing.daily(species_of(variable))
    start = daily.hours(first).start
    hourly = sites.guidance(variable, range(start, start + 24 * count), training)
    return daily.forecast(hourly.reshape(*sites.shape, count, 24))


def _chemistry_forecast(sites: AsOfView, variable: str, days: np.ndarray, training: bool) -> Columns:
    daily = _daily_values(sites, variable, -1, len(sites.timing.leads) + 1, training)
    labelled = {"daily value": daily[..., 1:], "day before": daily[..., :-1], "yesterday": daily[..., :1]}
    labelled |= {label: mean_of_present(days[..., 1:, PARTS_OF_DAY[label]]) for label in ["morning", "afternoon"]}
    labelled["as forecast a day earlier"] = _daily_values(sites.a_day_earlier(), variable, 1, len(sites.timing.leads))
    return {level_of("chemistry", variable, label, direct=True): values for label, values in labelled.items()}


def _chemistry_error(sites: AsOfView, variable: str) -> Columns:
    pollutant, hours = species_of(variable), range(sites.timing.wall - 24, sites.timing.wall)
    hourly = sites.guidance(variable, hours) - sites.observed(pollutant, hours)
    daily = _daily_values(sites, variable, latest_day(sites.timing), 1)[..., 0] - latest_days(sites, pollutant)
    errors = {f"last {count} hours": last_hours(hourly, count) for count in (3, 24)}
    errors |= {f"last {count} days": mean_of_present(last_issues(daily, count)) for count in (7, MEMORY_DAYS)}
    return {change_in("chemistry error", variable, label): values[..., None] for label, values in errors.items()}
