"""The forecast table, which every model yields."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from hazecast.data.network import empty_table

TEXT, STR = pa.large_string(), pd.StringDtype("pyarrow", np.nan)
QUANTILES = {"q05": 0.05, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q95": 0.95}
CATEGORY_CHANCES = [f"p_category_{number}" for number in range(1, 7)]
"""NaN for a category that the standard does not have."""
UNCERTAINTY = [*QUANTILES, "p_exceed", *CATEGORY_CHANCES]
KEYS = ["protocol", "model", "level", "site", "pollutant", "date", "lead_day"]
FORECAST_COLUMNS = {
    "protocol": "str",
    "model": "str",
    "level": "str",
    "site": "str",
    "pollutant": "str",
    "date": "datetime64[s]",
    "lead_day": "int8",
    "forecast": "float64",
    "spread": "float64",
    "gaps": "int8",
    **dict.fromkeys(UNCERTAINTY, "float64"),
    "pooled": "float64",  # The blend before the papers' models join it. Its errors teach the next refit.
}
REASON_COLUMNS = {
    **{name: FORECAST_COLUMNS[name] for name in ["level", "site", "pollutant", "date", "lead_day"]},
    "reason": "str",
    "detail": "str",
    "amount": "float64",
}


def label_columns(labels: Mapping[str, str | Sequence[str]], series: np.ndarray) -> dict[str, Any]:
    """Left to pandas, each label would first become a Python object in every row."""
    return {
        name: pd.arrays.ArrowStringArray(
            pa.repeat(pa.scalar(text, TEXT), len(series))
            if isinstance(text, str)
            else pa.array(text, TEXT).take(series),
            dtype=STR,
        )
        for name, text in labels.items()
    }


def forecast_rows(
    dates: pd.DatetimeIndex,
    values: np.ndarray,
    gaps: ArrayLike = 0,
    spread: ArrayLike = np.nan,
    **labels: str | Sequence[str],
) -> pd.DataFrame:
    """Rows from (series, issue, lead) daily values, NaN where there is no forecast.

    `labels` are the model, level, site and pollutant: each one name, or a name for each series.
    """
    cells = series, issues, leads = np.nonzero(~np.isnan(values))
    columns = label_columns(labels, series)
    columns |= {"date": dates.to_numpy()[issues] + leads.astype("timedelta64[D]"), "lead_day": leads}
    arrays = {"forecast": values, "spread": spread, "gaps": gaps}
    columns |= {name: np.broadcast_to(array, values.shape)[cells] for name, array in arrays.items()}
    return pd.DataFrame(columns, copy=False)


def forecast_table(parts: Iterable[pd.DataFrame], fingerprint: str = "") -> pd.DataFrame:
    """A model that does not apply gives an empty table with the same columns."""
    table = pd.concat([empty_table(FORECAST_COLUMNS), *parts], ignore_index=True).astype(FORECAST_COLUMNS)
    table.attrs["fingerprint"] = fingerprint
    return table
