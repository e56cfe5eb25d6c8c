"""Every model's forecasts beside what was observed: the rows of `daily.csv`."""

from functools import reduce

import numpy as np
import pandas as pd

from hazecast.data.forecasts import KEYS, UNCERTAINTY
from hazecast.data.network import Level, Network, empty_table
from hazecast.data.pollutants import POLLUTANTS
from hazecast.data.variables import VARIABLES
from hazecast.features.gaps import NOTES
from hazecast.features.places import at_level, observed_days
from hazecast.features.protocols import Backtest, tested_days
from hazecast.messages.errors import InputError
from hazecast.standards.categories import DECIMALS
from hazecast.standards.standard import standard_named

OBSERVED_COLUMNS = {"level": "str", "site": "str", "pollutant": "str", "date": "datetime64[s]", "observed": "float64"}
VALUES = ["forecast", "observed", "unit", "forecast_category", "observed_category", *UNCERTAINTY, "spread", "note"]


def caveat(network: Network, backtest: Backtest) -> str:
    """What every output of a run has to say about itself."""
    caveats = {"simulated": network.simulated, "upper bound: perfect weather": backtest.assume_perfect_weather}
    return "; ".join(text for text, holds in caveats.items() if holds)


def daily_table(
    forecasts: list[pd.DataFrame],
    network: Network,
    backtest: Backtest,
    observed: pd.DataFrame | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Models keep the order in which they come. `label` starts every note, in place of the `caveat`."""
    rows = pd.concat(forecasts, ignore_index=True)
    if network.has_districts:
        # A model with intervals brings its own district rows, since intervals cannot be averaged.
        sites = rows[~rows["model"].isin(rows["model"][rows["level"] == "district"].unique())]
        rows = pd.concat([rows, _district_rows(sites, network, backtest)], ignore_index=True)
    rows = pd.concat([rows, *_official_rows(network, backtest)], ignore_index=True)
    observed = observed_table(network, backtest) if observed is None else observed[list(OBSERVED_COLUMNS)]
    rows = rows.merge(observed, how="left", on=["level", "site", "pollutant", "date"])
    rows = rows.round(dict.fromkeys(["forecast", "observed", *UNCERTAINTY, "spread"], DECIMALS))
    rows["unit"] = rows["pollutant"].map({name: VARIABLES[name].unit for name in POLLUTANTS})
    for column in ["forecast", "observed"]:
        rows[f"{column}_category"] = _categories(rows[column], rows["pollutant"], backtest)
    if "category" in rows:
        rows["forecast_category"] = rows["forecast_category"].fillna(rows["category"])
    rows["note"] = _notes(rows["gaps"], caveat(network, backtest) if label is None else label)
    rows["model"] = pd.Categorical(rows["model"], rows["model"].unique())
    return rows.sort_values(KEYS, ignore_index=True)[KEYS + VALUES].astype({"model": "str"})


def _categories(values: pd.Series, pollutants: pd.Series, backtest: Backtest) -> pd.Series:
    categories = pd.Series(np.nan, values.index)
    for pollutant, its_values in values.groupby(pollutants):
        if scale := backtest.scale(str(pollutant)):
            categories[its_values.index] = scale.category(its_values)
    return categories.astype("Int8")


def _notes(gaps: pd.Series, label: str) -> pd.Series:
    notes = {
        flags: "; ".join(filter(None, [label, *(text for gap, text in NOTES.items() if flags & gap)]))
        for flags in gaps.unique().tolist()
    }
    return gaps.map(notes).astype("str")


def _district_rows(rows: pd.DataFrame, network: Network, backtest: Backtest) -> pd.DataFrame:
    flags = {str(gap): rows["gaps"] & gap.value for gap in NOTES}
    groups = rows.assign(level="district", site=rows["site"].map(network.sites["district"]), **flags).groupby(KEYS)
    gaps = reduce(np.bitwise_or, (groups[flag].max() for flag in flags))
    return groups[["forecast"]].agg(backtest.district_aggregate).assign(gaps=gaps).reset_index()


def observed_table(network: Network, backtest: Backtest) -> pd.DataFrame:
    levels: list[Level] = ["site", "district"] if network.has_districts else ["site"]
    parts = [empty_table(OBSERVED_COLUMNS)]
    for pollutant in network.pollutants:
        days = observed_days(network, pollutant, backtest, backtest.exclude_dates)
        for level in levels:
            values = at_level(days, network, level, backtest.district_aggregate).stack().dropna()
            parts.append(values.reset_index(name="observed").assign(level=level, pollutant=pollutant))
    return pd.concat(parts, ignore_index=True)


def _official_rows(network: Network, backtest: Backtest) -> list[pd.DataFrame]:
    """Of several forecasts issued on one day, the nearest to the models' issue time is compared with them."""
    rows = network.official[network.official["pollutant"].isin(network.pollutants)]
    if rows.empty:
        return []
    issue_dates = rows["issue_time"].dt.normalize()
    rows = rows.assign(
        model="official",
        gaps=0,
        category=official_categories(network, backtest),
        lead_day=(rows["date"] - issue_dates).dt.days,
        issue=network.dates.get_indexer(issue_dates),
        apart=(rows["issue_time"] - issue_dates - pd.Timedelta(hours=backtest.issue_hour)).abs(),
    )
    rows = rows[rows["lead_day"].isin(backtest.leads) & (rows["issue"] >= 0)].sort_values("apart", kind="stable")
    rows = rows.drop_duplicates(KEYS[1:])
    return [
        rows[tested_days(network.dates, protocol, backtest)[rows["issue"], rows["lead_day"]]].assign(protocol=protocol)
        for protocol in backtest.protocols
    ]


def official_categories(network: Network, backtest: Backtest) -> pd.Series:
    rows = network.official
    categories = pd.Series(pd.NA, rows.index, "Int8")
    for (pollutant, written), alike in rows.groupby(["pollutant", "category"]):
        if scale := backtest.scale(str(pollutant)):
            category = standard_named(backtest.standard).category_number(str(pollutant), str(written))
            if category is None:
                raise InputError(
                    f"official: '{written}' is not a {pollutant} category of {backtest.standard}. "
                    f"Use 1 to {len(scale.names)}, or one of: {', '.join(scale.names)}"
                )
            categories[alike.index] = category
    return categories
