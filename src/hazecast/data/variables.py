"""The one name and one unit of each variable."""

from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.traits import FaultLimits, UsualCycle, Variable

SPECIES = POLLUTANTS | {
    "so2": Variable("ppb", -10, 5000, molar_mass=64.066, faults=FaultLimits(repeats=24, floor=15, clear=15)),
    "co": Variable(
        "ppm", -0.5, 90, molar_mass=28.010, faults=FaultLimits(repeats=24, floor=1.5, jump=20, plumes=False, clear=0.5)
    ),
}
WEATHER = {
    "temperature": Variable("K", 200, 335, faults=FaultLimits(repeats=24, floor=0), cycle=UsualCycle(14.5, 3, 1)),
    "temperature_925hpa": Variable("K", 190, 330),
    "temperature_850hpa": Variable("K", 190, 330),
    "dew_point": Variable("K", 180, 310),
    "relative_humidity": Variable("%", 0, 110, lowest_peak=1.2),
    "pressure": Variable("hPa", 450, 1100),
    "wind_speed": Variable("m/s", 0, 90),
    "wind_direction": Variable("degree", 0, 360),
    "wind_u": Variable("m/s", -90, 90),
    "wind_v": Variable("m/s", -90, 90),
    "pbl_height": Variable("m", 0, 8000, cycle=UsualCycle(14, 3.5, 150)),
    "precipitation": Variable("mm", 0, 400),
    "shortwave": Variable("W/m2", -20, 1600, cycle=UsualCycle(12, 2.5, 30)),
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
