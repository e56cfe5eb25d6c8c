"""What a reader has to be told before the forecast, and which of it makes a bulletin degraded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from hazecast.data.network import Doubt
from hazecast.data.pollutants import POLLUTANTS
from hazecast.service.basis import CLIMATOLOGY, OBSERVATIONS_ONLY, OLDER_RUN
from hazecast.service.monitors import LONG_SILENCE, NOT_REPORTING, OUT_OF_SEASON, PASSED_OVER, RESTING

BRIEF_GAP_HOURS = 12
STALE_HOURS = 24
"""Readings are stale when no monitor at all has reported for this long before the issue time."""
TOLERATED_SHARE = 0.1
"""A large network always has a few monitors down. A fault at more than this share of them degrades a bulletin."""
NAMED_PLACES = 5
NOT_FORECAST = {
    OUT_OF_SEASON: "out of season",
    NOT_REPORTING: f"without a valid reading for {LONG_SILENCE.days} days or more (out of season, retired or faulty)",
}


class Notice(NamedTuple):
    text: str
    degrades: bool = False


def replay_notice(date: pd.Timestamp, now: pd.Timestamp) -> Notice:
    return Notice(f"REPLAY: this is the forecast of {date:%Y-%m-%d}, made on {now:%Y-%m-%d}. It did not go out then.")


def stale_notice(date: pd.Timestamp, due: pd.Timestamp | None, silent_hours: float) -> str | None:
    """`due` is the issue that the clock calls for, unless the user named one."""
    if due is not None and date < due:
        return (
            f"STALE DATA: this is the forecast of {date:%Y-%m-%d}, the latest that the data allow. "
            f"It is {_count((due - date).days, 'day')} out of date."
        )
    if not silent_hours < STALE_HOURS:
        span = "weeks" if pd.isna(silent_hours) else f"{silent_hours:.0f} hours"
        return f"STALE DATA: no monitor has reported in the {span} before the issue time."
    return None


@dataclass(frozen=True)
class InputNotices:
    inputs: pd.DataFrame
    """With `late_inputs.LATE_COLUMNS`."""
    rows: pd.DataFrame
    expected: Mapping[str, list[str]]
    """By pollutant: the sites whose monitors should be reporting."""
    names: pd.Series
    """By id."""
    doubts: Sequence[Doubt] = ()

    def __iter__(self) -> Iterator[Notice]:
        faults = self._suspects, self._guidance, self._readings, self._fallbacks
        for notices in (*faults, self._not_forecast, self._passed_over, self._unusual):
            yield from notices()

    def _suspects(self) -> Iterator[Notice]:
        for pollutant in dict.fromkeys(doubt.variable for doubt in self.doubts):
            first, *others = [doubt for doubt in self.doubts if doubt.variable == pollutant]
            sites = pd.Series([doubt.site for doubt in [first, *others]])
            also = f" The same holds at {self._places(rest)}." if len(rest := sites[sites != first.site]) else ""
            widespread = pollutant not in self.expected or self._share(sites, pollutant) > TOLERATED_SHARE
            yield Notice(f"{first._replace(site=self._places(sites[:1]))}{also}", widespread)

    def _guidance(self) -> Iterator[Notice]:
        late = self.inputs[(self.inputs["kind"] == "guidance") & (self.inputs["state"] != "replaced")]
        if len(late):
            widespread = any(self._share(late["site"], pollutant) > TOLERATED_SHARE for pollutant in self.expected)
            yield Notice(f"Guidance was {_states(late)} at {self._places(late['site'])}.", widespread)
        for state in self.inputs.loc[self.inputs["kind"] == "maps", "state"]:
            yield Notice(f"The weather maps were {state}.", True)

    def _readings(self) -> Iterator[Notice]:
        """A few hours' gap at a few monitors is not worth a notice: every network has some."""
        late = self.inputs[(self.inputs["kind"] == "readings") & self.inputs["state"].isin(["late", "missing"])]
        for pollutant in self.expected:
            silent = late[late["input"] == pollutant]
            if self._share(silent["site"], pollutant) < 0.5:
                silent = silent[~(silent["age_hours"] < BRIEF_GAP_HOURS)]
            if len(silent):
                yield Notice(
                    f"{POLLUTANTS[pollutant].label} readings were {_states(silent)} at {self._places(silent['site'])}.",
                    self._share(silent["site"], pollutant) > TOLERATED_SHARE,
                )

    def _fallbacks(self) -> Iterator[Notice]:
        blend = self.rows[self.rows["model"] == "blend"]
        at_sites = blend[blend["level"] == "site"]
        # Observations only is no fall when nothing is late: the study has no guidance, or none that reaches so far.
        fallen = [OLDER_RUN, OBSERVATIONS_ONLY] if (self.inputs["kind"] == "guidance").any() else []
        for basis in [*fallen, CLIMATOLOGY]:
            if len(resting_on := blend[blend["basis"] == basis]):
                article, places = "an " if basis == OLDER_RUN else "", self._places(resting_on["site"], "place")
                share = (at_sites["basis"] == basis).groupby(at_sites["pollutant"]).mean().max()
                yield Notice(
                    f"{len(resting_on)} of {len(blend)} forecasts rest on {article}{basis}, at {places}.",
                    # Late guidance has degraded the bulletin already, if it is widespread.
                    basis == CLIMATOLOGY and share > TOLERATED_SHARE,
                )

    def _not_forecast(self) -> Iterator[Notice]:
        readings = self.inputs[self.inputs["kind"] == "readings"]
        forecast = pd.MultiIndex.from_frame(self.rows.loc[self.rows["model"] == "blend", ["pollutant", "site"]])
        absent = readings[~pd.MultiIndex.from_frame(readings[["input", "site"]]).isin(forecast)]
        absent = absent[absent["state"].isin([*RESTING, "late", "missing"])]
        reasons = absent["state"].map(NOT_FORECAST).fillna("with too few valid readings")
        for (pollutant, reason), sites in absent["site"].groupby([absent["input"], reasons]):
            subject = POLLUTANTS[pollutant].label if pollutant else "Air quality"
            yield Notice(f"{subject} is not forecast at {self._places(sites)}: {reason}.")

    def _passed_over(self) -> Iterator[Notice]:
        if len(unlisted := self.inputs.loc[self.inputs["state"] == PASSED_OVER, "site"]):
            yield Notice(f"Passed over, as not in the list of sites: {self._places(unlisted)}.")

    def _unusual(self) -> Iterator[Notice]:
        if len(unusual := self.rows.loc[self.rows["unusual"], "site"]):
            places = self._places(unusual, "place")
            yield Notice(f"Inputs lie outside anything seen in training at {places}. Trust these forecasts less.")

    def _share(self, sites: pd.Series, pollutant: str) -> float:
        return float(pd.Index(self.expected[pollutant]).isin(sites).mean())

    def _places(self, places: pd.Series, noun: str = "site") -> str:
        distinct = places.drop_duplicates()
        named = distinct.map(self.names).fillna(distinct)
        return ", ".join(named) if len(named) <= NAMED_PLACES else _count(len(named), noun)


def _states(inputs: pd.DataFrame) -> str:
    return " or ".join(sorted(set(inputs["state"])))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
