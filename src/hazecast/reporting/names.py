"""What things are called on a page."""

from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.variables import SPECIES, VARIABLES

LABELS = {name: name.upper() for name in SPECIES} | {name: pollutant.label for name, pollutant in POLLUTANTS.items()}


def model_label(model: str) -> str:
    from hazecast.models.registry import model_info  # Workers that only draw need not load every model's libraries.

    return model_info(model).label


def model_colour(model: str) -> str:
    from hazecast.models.registry import model_info

    return model_info(model).colour


def label(variable: str) -> str:
    return LABELS.get(variable, variable)


def unit_name(variable: str) -> str:
    return VARIABLES[variable].unit.replace("ug/m3", "µg/m³")


def lead_name(lead: int) -> str:
    return f"Day+{lead}" if lead else "Day 0"
