"""The table of hourly forecasts. Times are local standard."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hazecast.data.forecasts import label_columns
from hazecast.data.network import HOUR, empty_table

CURVE_COLUMNS = {
    **dict.fromkeys(["model", "level", "site", "pollutant"], "str"),
    **dict.fromkeys(["issue_date", "time"], "datetime64[s]"),
    **dict.fromkeys(["forecast", "spread", "low", "high"], "float64"),
    "members": "int64",
}
BAND = (0.1, 0.9)


def curve_rows(
    dates: pd.DatetimeIndex, hours: range, columns: Mapping[str, np.ndarray], members: int = 0, **labels: Any
) -> pd.DataFrame:
    """Rows from (issue, hour) arrays, of which one is `forecast`. Hours count from the midnight that starts Day 0.

    Where a label is a list, the arrays have a first axis for it.
    """
    cells = np.nonzero(~np.isnan(columns["forecast"]))
    issue_dates = dates.to_numpy()[cells[-2]]
    times = {"issue_date": issue_dates, "time": issue_dates + np.array(hours)[cells[-1]] * HOUR, "members": members}
    texts = label_columns(labels, cells[0])
    return pd.DataFrame(texts | times | {name: values[cells] for name, values in columns.items()}, copy=False)


def ensemble_band(members: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that describe an ensemble, whose members run along the first axis."""
    if len(members) < 2:
        return {}
    low, high = np.quantile(members, BAND, axis=0)
    return {"spread": members.std(axis=0), "low": low, "high": high}


def ensemble_curves(
    dates: pd.DatetimeIndex, hours: range, values: np.ndarray, kept: np.ndarray, members: np.ndarray, **labels: Any
) -> list[pd.DataFrame]:
    """Rows from (issue, hour) values. `members` is (member, issue, hour) for the issues whose members are `kept`."""
    rows = [] if kept.all() else [curve_rows(dates[~kept], hours, {"forecast": values[..., ~kept, :]}, 0, **labels)]
    if kept.any():
        columns = {"forecast": values[..., kept, :]} | ensemble_band(members)
        rows.append(curve_rows(dates[kept], hours, columns, len(members), **labels))
    return rows


def curve_table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([empty_table(CURVE_COLUMNS), *parts], ignore_index=True).astype(CURVE_COLUMNS)
