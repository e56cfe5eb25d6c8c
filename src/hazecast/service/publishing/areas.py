"""Areas are what an agency publishes for: its districts, or its sites if it has none."""

import numpy as np
import pandas as pd

from hazecast.data.network import Level
from hazecast.standards.standard import Standard

GRADE = ["pollutant", "category", "index"]


def area_level(places: pd.DataFrame) -> Level:
    """`places` is a bulletin's."""
    return "district" if (places["level"] == "district").any() else "site"


def place_names(places: pd.DataFrame) -> pd.Series:
    """By id. Sites that share a name, with each other or with a district, carry their ids too."""
    places = places.drop_duplicates("site", keep="last").set_index("site")
    ids = places.index.to_series()
    names = places["name"].fillna(ids).str.split().str.join(" ")
    return names.mask(names.str.casefold().duplicated(keep=False) & (names != ids), names + " (" + ids + ")")


def area_names(places: pd.DataFrame) -> pd.Series:
    return place_names(places[places["level"] == area_level(places)])


def area_grades(rows: pd.DataFrame, value: str, places: pd.DataFrame, standard: Standard, *keys: str) -> pd.DataFrame:
    """The category and index of each area, date, graded pollutant and `keys`, from the column `value`.

    A district goes by its sites where the standard says how, and otherwise by its own rows.
    """
    level = area_level(places)
    rows = rows[rows["pollutant"].isin(standard.scales) & rows[value].notna()]
    if level == "district" and standard.area_value:
        rows = rows[rows["level"] == "site"]
        rows = rows.assign(area=rows["site"].map(places[places["level"] == "site"].set_index("site")["district"]))
    else:
        rows = rows[rows["level"] == level].rename(columns={"site": "area"})
    grades = rows.groupby(["area", "date", "pollutant", *keys], as_index=False)[[value]].agg(
        standard.area_value or "max"
    )
    grades = grades.rename(columns={value: "value"}).assign(category=np.nan, index=np.nan)
    for pollutant, part in grades.groupby("pollutant"):
        scale = standard.scales[str(pollutant)]
        grades.loc[part.index, "category"] = scale.category(part["value"].to_numpy())
        grades.loc[part.index, "index"] = scale.index_of(part["value"].to_numpy())
    return grades.astype({"category": "Int64", "index": "Int64"})


def leading(grades: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """For each area, date and `keys`, the row of the worst pollutant."""
    ranked = grades.sort_values(["category", "index"], ascending=False, kind="stable")
    return ranked.drop_duplicates(["area", "date", *keys]).sort_values(["area", "date"], ignore_index=True)
