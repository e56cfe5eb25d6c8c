"""From the units that people write to the one unit of each variable."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from hazecast.data.variables import VARIABLES
from hazecast.messages.errors import InputError

if TYPE_CHECKING:
    import pint

LITRE_ATMOSPHERES = 0.082057366  # The gas constant, per mole and kelvin.
AIR_MOLAR_MASS = 28.965
SPELLINGS = {
    "ug/m**3": "ug/m3 ugm-3 ug/m^3 ugm^-3 ugm**-3 ug/m**3 (10**-6g)m**-3 microgramspercubicmeter micrograms/cubicmeter "
    "microgramspercubicmetre micrograms/cubicmeter(lc) ug/m3(lc) ug/m3lc",
    "mg/m**3": "mg/m3 mgm-3 mg/m^3",
    "kg/m**3": "kg/m3 kgm-3 kgm**-3",
    "ppb": "ppb ppbv partsperbillion nmol/mol",
    "ppm": "ppm ppmv partspermillion umol/mol",
    "pphm": "pphm partsperhundredmillion",
    "kelvin": "k °k degk kelvin",
    "degC": "c °c degc celsius degreesc degreescelsius degreescentigrade",
    "degF": "f °f degf fahrenheit degreesf degreesfahrenheit",
    "percent": "% percent pct percentrelativehumidity",
    "dimensionless": "1 fraction 0-1 (0-1) mol/mol molmol-1 molmol**-1 molemole-1",
    "by_mass": "kg/kg kgkg-1 kgkg**-1",
    "tenths": "tenths 1/10",
    "okta": "okta oktas octas eighths",
    "hPa": "hpa mb mbar millibar millibars",
    "Pa": "pa",
    "kPa": "kpa",
    "m/s": "m/s ms-1 mps ms**-1",
    "km/hour": "km/h kph kmh",
    "knot": "kt kts kn knot knots",
    "degree": "° deg degree degrees degreescompass compass",
    "m": "m",
    "cm": "cm",
    "mm": "mm mm/h mm/hr mmh-1 kg/m2 kgm-2 kgm**-2",
    "mm_each_second": "mm/s mms-1 kg/m2/s kgm-2s-1 kgm**-2s**-1",
    "W/m**2": "w/m2 wm-2 w/m^2 wm**-2 w/m**2 watts/m**2 watts/m2",
    "MJ/m**2/hour": "mj/m2",
}
BY_SPELLING = {spelling: unit for unit, spellings in SPELLINGS.items() for spelling in spellings.split()}


@functools.cache
def _registry() -> "pint.UnitRegistry":
    import pint  # Files that are in hazecast's units never need it.

    registry: pint.UnitRegistry = pint.UnitRegistry()
    registry.define("ppb = 1e-9")
    registry.define("pphm = 1e-8")
    registry.define("tenths = 0.1")
    registry.define("okta = 0.125")
    registry.define("mm_each_second = 3600 * mm")  # Rain is held as the hour's total.
    registry.define("by_mass = [mass_fraction]")
    return registry


@functools.cache
def _parse(unit: str) -> "pint.Unit":
    plain = unicodedata.normalize("NFKC", unit).replace("\N{GREEK SMALL LETTER MU}", "u")
    folded = plain.casefold().replace("\N{GREEK SMALL LETTER MU}", "u").replace("\N{MINUS SIGN}", "-")
    key = re.sub(r"\s|(?<=[a-z])[.\N{MIDDLE DOT}](?=[a-z])", "", folded)
    return _registry().parse_units(BY_SPELLING.get(key, plain))


def convert(values: np.ndarray, variable: str, unit: str, reference_temperature: float) -> np.ndarray:
    """Values in the variable's own unit. Gases go from mass to mixing ratio at 1 atm and this temperature in C."""
    known = VARIABLES[variable]
    if unit == known.unit:
        return values
    registry = _registry()
    try:
        given, wanted = _parse(unit), _parse(known.unit)
        if given == wanted:
            return values
        quantity = registry.Quantity(values, given)
        if known.molar_mass and given == registry.by_mass:
            quantity = registry.Quantity(values * AIR_MOLAR_MASS / known.molar_mass)
        elif known.molar_mass and given.is_compatible_with("g/L"):
            litres_a_gram = LITRE_ATMOSPHERES * (273.15 + reference_temperature) / known.molar_mass
            quantity = quantity * registry.Quantity(litres_a_gram, "L/g")
        # Rounding undoes the float error that would put 0.071 ppm below 71 ppb.
        return np.round(quantity.to(wanted).magnitude, 9)
    except Exception as error:  # Pint's parser raises whatever its tokeniser does.
        raise InputError(f"'{unit}' is not a known unit of {variable}, such as {known.unit}") from error
