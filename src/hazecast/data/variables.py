"""The one name and one unit of each variable."""

from typing import NamedTuple


class Variable(NamedTuple):
    unit: str
    lowest: float
    highest: float
    """A reading outside these bounds is a fault or a code for "missing". Monitors do read a little below zero."""
    molar_mass: float | None = None
    lowest_peak: float = 0
    """Weeks of values that never pass this were given in a larger unit than their header says."""
    modelled_in_part: bool = False
    """Whether a model may give a small part of it, as one of smoke alone does."""


SPECIES = {
    "pm25": Variable("ug/m3", -15, 5000, lowest_peak=0.5, modelled_in_part=True),
    "pm10": Variable("ug/m3", -15, 20000, lowest_peak=0.5, modelled_in_part=True),
    "o3": Variable("ppb", -10, 600, 47.997, lowest_peak=0.5),
    "no2": Variable("ppb", -10, 950, 46.006, lowest_peak=0.2),
    "so2": Variable("ppb", -10, 5000, 64.066),
    "co": Variable("ppm", -0.5, 90, 28.010),
}
WEATHER = {
    "temperature": Variable("K", 200, 335),
    "temperature_925hpa": Variable("K", 190, 330),
    "temperature_850hpa": Variable("K", 190, 330),
    "dew_point": Variable("K", 180, 310),
    "relative_humidity": Variable("%", 0, 110, lowest_peak=1.2),
    "pressure": Variable("hPa", 450, 1100),
    "wind_speed": Variable("m/s", 0, 90),
    "wind_direction": Variable("degree", 0, 360),
    "wind_u": Variable("m/s", -90, 90),
    "wind_v": Variable("m/s", -90, 90),
    "pbl_height": Variable("m", 0, 8000),
    "precipitation": Variable("mm", 0, 400),
    "shortwave": Variable("W/m2", -20, 1600),
    "cloud_cover": Variable("%", 0, 100.1),
}
VARIABLES = SPECIES | WEATHER

FIELD_VARIABLES = {
    "geopotential_height": "m",
    "temperature": "K",
    "relative_humidity": "%",
    "wind_u": "m/s",
    "wind_v": "m/s",
    "wind_w": "m/s",
}
"""What a weather model's maps may hold, with units."""
SURFACE = 0
FIELD_LEVELS = (SURFACE, 1000, 925, 850, 700, 500, 300)
"""The surface, then pressures in hPa."""
