"""The table of hourly forecasts. Times are local standard."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from hazecast.data.network import HOUR, empty_table

CURVE_COLUMNS = {
    **dict.fromkeys(["model", "level", "site", "pollutant"], "str"),
    **dict.fromkeys(["issue_date", "time"], "datetime64[s]"),
    **dict.fromkeys(["forecast", "spread", "low", "high"], "float64"),
    "members": "int64",
}
BAND = (0.1, 0.9)


def curve_rows(
    dates: pd.DatetimeIndex, hours: range, columns: Mapping[str, np.ndarray], members: int = 0, **labels: str
) -> pd.DataFrame:
    """Rows from (issue, hour) arrays, of which one is `forecast`. Hours count from the midnight that starts Day 0."""
    cells = issues, positions = np.nonzero(~np.isnan(columns["forecast"]))
    issue_dates = dates.to_numpy()[issues]
    times = {"issue_date": issue_dates, "time": issue_dates + np.array(hours)[positions] * HOUR, "members": members}
    # Left to pandas, each label would first become a Python object in every row.
    texts = {name: pd.array([label], "str").repeat(len(issues)) for name, label in labels.items()}
    return pd.DataFrame(texts | times | {name: values[cells] for name, values in columns.items()}, copy=False)


def ensemble_band(members: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that describe an ensemble, whose members run along the first axis."""
    if len(members) < 2:
        return {}
    low, high = np.quantile(members, BAND, axis=0)
    return {"spread": members.std(axis=0), "low": low, "high": high}


def ensemble_curves(
    dates: pd.DatetimeIndex, hours: range, values: np.ndarray, kept: np.ndarray, members: np.ndarray, **labels: str
) -> list[pd.DataFrame]:
    """Rows from (issue, hour) values. `members` is (member, issue, hour) for the issues whose members are `kept`."""
    rows = [] if kept.all() else [curve_rows(dates[~kept], hours, {"forecast": values[~kept]}, 0, **labels)]
    if kept.any():
        columns = {"forecast": values[kept]} | ensemble_band(members)
        rows.append(curve_rows(dates[kept], hours, columns, len(members), **labels))
    return rows


def curve_table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([empty_table(CURVE_COLUMNS), *parts], ignore_index=True).astype(CURVE_COLUMNS)
