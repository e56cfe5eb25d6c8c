"""What each forecast rests on. Without the latest run: an older run, then observations only, then climatology."""

import numpy as np
import pandas as pd

from hazecast.data.network import Network
from hazecast.features.gaps import Gap
from hazecast.features.places import Aggregate
from hazecast.verification.references import NAIVE

LATEST_RUN, OLDER_RUN, OBSERVATIONS_ONLY, CLIMATOLOGY = "latest run", "older run", "observations only", "climatology"
CASE = ["level", "site", "pollutant", "date", "lead_day"]


def with_fallbacks(forecasts: pd.DataFrame, network: Network, aggregate: Aggregate) -> pd.DataFrame:
    """Climatology in the blend's place wherever the blend has no forecast. Those rows are flagged `fallback`."""
    climate = forecasts[(forecasts["model"] == "climatology") & (forecasts["level"] == "site")]
    if network.has_districts:
        districts = climate.assign(level="district", site=climate["site"].map(network.sites["district"]))
        combined = districts.groupby([*CASE, "protocol"], as_index=False).agg({"forecast": aggregate})
        climate = pd.concat([climate, combined.assign(gaps=np.int8(0))])
    blended = pd.MultiIndex.from_frame(forecasts.loc[forecasts["model"] == "blend", CASE])
    needed = climate[~pd.MultiIndex.from_frame(climate[CASE]).isin(blended)].assign(model="blend", fallback=True)
    return pd.concat([forecasts.assign(fallback=False), needed], ignore_index=True)


def basis_of(rows: pd.DataFrame, network: Network, late: pd.DataFrame) -> pd.Series:
    """For rows with `gaps` and `fallback`. A district has an older run if any of its sites has."""
    behind = late.loc[(late["kind"] == "guidance") & (late["state"] != "replaced"), "site"]
    older = np.where(
        rows["level"] == "site", rows["site"].isin(behind), rows["site"].isin(network.sites["district"][behind])
    )
    # The blend tells when no run reaches a day, for the other models too.
    alone = (rows["gaps"] & Gap.OBSERVATIONS_ONLY.value > 0) | rows["fallback"]
    alone = alone.groupby([rows[key] for key in CASE]).transform("any") & ~rows["model"].isin(["ctm", "ctm_kalman"])
    unguided = all(source.analysis for source in network.guidance)
    conditions = {
        CLIMATOLOGY: rows["fallback"] | (rows["model"] == "climatology"),
        OBSERVATIONS_ONLY: alone | rows["model"].isin(NAIVE) | unguided,
        OLDER_RUN: older,
    }
    return pd.Series(np.select(list(conditions.values()), list(conditions), LATEST_RUN), rows.index, "str")


def issued_on(forecasts: pd.DataFrame) -> pd.Series:
    return forecasts["date"] - pd.to_timedelta(forecasts["lead_day"].astype(int), unit="D")
