"""What the blend's inputs are called in its reasons. No model finds anything by these words."""

import numpy as np

from hazecast.data.pollutants import POLLUTANTS
from hazecast.features.daily.columns import Input, species_of
from hazecast.features.daily.guidance import LEAST_VENTILATION

SPOKEN = {
    **{name: one.label.lower() if one.label[1:].islower() else one.label for name, one in POLLUTANTS.items()},
    "so2": "SO2",
    "co": "CO",
    "wind_u": "wind direction",
    "wind_v": "wind direction",
    "pbl_height": "mixing height",
    "shortwave": "sunshine",
    "temperature_925hpa": "temperature at 925 hPa",
    "temperature_850hpa": "temperature at 850 hPa",
}
REASONS = {
    "recent": "Recent {variable} here",
    "nearby": "Recent {variable} at nearby sites",
    "weeks": "Level of {variable} in recent weeks",
    "distant": "{variable} at {site}",
    "observed": "Observed {variable}",
    "forecast": "Forecast {variable}",
    "chemistry": "Chemistry model's forecast",
    "chemistry error": "Chemistry model's recent error",
    "season": "Time of year",
    "weekend": "Day of the week",
    "drift": "The blend's own recent error",
    "member": "{variable}",
}
MEMBERS = {"sin_lstm": "The sin-LSTM", "ml2": "The forest, ML2"}
LABELS = {"excess over nearby sites": "this month against nearby sites", "daily value": "for the day"}
"""For a statistic whose key does not read well aloud."""
COMPARISONS = {
    "wind_u": ("more from the east", "more from the west"),
    "wind_v": ("more from the north", "more from the south"),
    "share from the west": ("more from the east", "more from the west"),
    "share from the south": ("more from the north", "more from the south"),
    "steadiness": ("more changeable", "steadier"),
}
"""What a low and a high value mean, for inputs whose numbers would tell a listener nothing."""
VENTILATION = "log of ventilation in m2/s"
ZERO_CELSIUS = 273.15


def reason_for(one: Input) -> str:
    """Inputs with the same reason are explained together."""
    species = species_of(one.variable)
    reason = REASONS[one.group].format(
        variable=(SPOKEN | MEMBERS).get(species, species.replace("_", " ")), site=one.site
    )
    return reason if species == one.variable else f"{reason} (NOAA AQM)"


def details_for(one: Input, values: np.ndarray, typical: float) -> list[str]:
    """What to say of each of these values of an input."""
    if not one.statistic:
        return [""] * len(values)
    kind, _, label = one.statistic.rpartition(", ")
    label, unit = LABELS.get(label, label), one.unit
    if kind == VENTILATION:
        label, unit = f"{label} ventilation", "m2/s"
        values, typical = 10**values - LEAST_VENTILATION, 10**typical - LEAST_VENTILATION
    elif (words := COMPARISONS.get(kind) or COMPARISONS.get(one.variable)) or not unit:
        low, high = words or ("lower", "higher")
        return np.where(values > typical, f"{label}: {high} than usual", f"{label}: {low} than usual").tolist()
    if unit == "K":
        values, typical, unit = values - ZERO_CELSIUS, typical - ZERO_CELSIUS, "C"
    elif unit == "mm":
        values, typical, unit = 24 * values, 24 * typical, "mm a day"
    return _with_numbers(label, values, unit, typical, one.is_difference)


def _with_numbers(label: str, values: np.ndarray, unit: str, typical: float, signed: bool) -> list[str]:
    """A difference has a sign and no typical value, which would be about zero."""
    distinct, positions = np.unique(_rounded(values), return_inverse=True)
    usual = float(_rounded(np.array(typical)))
    ending = "" if signed or np.isnan(usual) or usual == 0 else f", typically {usual:g}"
    texts = [
        f"{label}: about the same" if signed and not value else f"{label}: {value:{'+' * signed}g} {unit}{ending}"
        for value in distinct.tolist()
    ]
    return [texts[position] for position in positions.tolist()]


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) >= 100, values.round(), values.round(1)) + 0
