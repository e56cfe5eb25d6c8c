"""The bags that each protocol asks for: one for each refit, region and three-month group."""

import calendar
import logging
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from hazecast.features.protocols import HeldOut, Refit, Split, paper_test_year
from hazecast.features.regions import correlated_regions
from hazecast.models.interface import Features
from hazecast.models.lstm.sequences import Sequences
from hazecast.models.lstm.settings import LstmSettings
from hazecast.models.papers import PAPER_LEADS

REFIT_GROWTH = 1.2
REGION_SAMPLES = 1000
ALL_MONTHS = "all months"
GROUPS = {
    "-".join(calendar.month_abbr[month] for month in months): months
    for months in ([(first + offset) % 12 + 1 for offset in range(3)] for first in range(12))
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BagPlan:
    split_name: str
    region: str
    group: str
    training: np.ndarray
    split_training: np.ndarray
    """(place, issue) masks of the samples that this bag trains on, and that any bag of its split may."""
    places: list[str]
    months: list[int]
    """A month comes once for each of its three groups that this bag stands for."""


@dataclass
class LstmFeatures(Features):
    settings: LstmSettings
    sequences: Sequences

    @property
    def most_samples(self) -> int:
        """That any bag could train on."""
        regions = self.sequences.regions
        return len(self.dates) * (len(regions) if regions.isna().any() else regions.value_counts().max())

    def due_refits(self, refits: list[Refit]) -> list[Refit]:
        """The LSTM takes up a refit when its training data have grown by a fifth or by a place, and at least yearly."""
        taken: list[Refit] = []
        renew_by = pd.DateOffset(years=1, months=1 - min(self.backtest.refit_months, 12))
        for refit in refits:
            if (
                not taken
                or refit.date >= taken[-1].date + renew_by
                or _has_grown(*map(self._training, [taken[-1], refit]))
            ):
                taken.append(refit)
            taken[-1] = replace(taken[-1], issues=range(taken[-1].issues.start, refit.issues.stop))
        return taken

    def held_out_year(self) -> HeldOut:
        """No training sample reaches into the year. The days after it were trained on, and are not scored."""
        year = paper_test_year(self.dates, self.backtest)
        first, last = (self.dates + pd.Timedelta(days=days) for days in (-1, PAPER_LEADS[-1] + 1))
        allowed = (first.year != year) & (last.year != year)
        return HeldOut(f"test year {year}", np.flatnonzero(self.dates.year == year), allowed, date(year, 12, 31))

    def bags(self, split: Split) -> list[BagPlan]:
        """Those that a split's issues, or its months, need."""
        training, places = self._training(split), self.sequences.days.columns
        tested = np.isin(np.arange(len(self.dates)), split.issues) & self.sequences.issued[..., 0]
        label = f"LSTM, {self.pollutant}, {split.name}"
        if len(waiting := places[~training.any(axis=1) & tested.any(axis=1)]):
            logger.warning("%s: too little history at %s", label, ", ".join(waiting))
        plans = []
        for region, members in self._regions(training).items():
            inside = places.isin(members)[:, None]
            needed = {*split.months, *self.dates.month[(inside & tested).any(axis=0)]}
            for group, (samples, months) in self._groups(inside & training, needed).items():
                plans.append(BagPlan(split.name, region, group, samples, training, members, months))
        if self.settings.seasonal and (thin := [plan.region for plan in plans if plan.group == ALL_MONTHS]):
            fewest = self.settings.min_group_days
            logger.info(f"{label}: all months stand in for groups with fewer than {fewest} days in {', '.join(thin)}")
        return plans

    @cached_property
    def _has_targets(self) -> np.ndarray:
        return ~np.isnan(self.sequences.targets).all(axis=2) & self.sequences.issued[..., 0]

    def _training(self, split: Split) -> np.ndarray:
        """A place's samples with guidance, or all of them while those are too few; none without enough history."""
        # A bag pools places, so it must wait for the hours of the westernmost.
        end_hour = self.backtest.daily(self.pollutant).hours(PAPER_LEADS[-1]).stop + self.sequences.time_zone_spread
        usable, needed = self._has_targets & split.complete(len(self.dates), end_hour), self.backtest.min_history_days
        guided = usable & self.sequences.training_inputs.guided
        usable = np.where(guided.sum(axis=1, keepdims=True) >= needed, guided, usable)
        return usable & (usable.sum(axis=1, keepdims=True) >= needed)

    def _regions(self, training: np.ndarray) -> dict[str, list[str]]:
        """The places of each, among those that have samples."""
        days, samples = self.sequences.days, training.sum(axis=1)
        regions = self.sequences.regions[samples > 0]
        if regions.isna().any():
            learned_from = days.where(training.T).loc[:, samples > 0]
            regions = correlated_regions(learned_from, pd.Series(samples, days.columns), REGION_SAMPLES)
        return {str(region): list(map(str, places)) for region, places in regions.groupby(regions).groups.items()}

    def _groups(self, training: np.ndarray, needed: set[int]) -> dict[str, tuple[np.ndarray, list[int]]]:
        """The samples and months of each group that holds a needed month. Thin groups share one bag of all months."""
        groups: dict[str, tuple[np.ndarray, list[int]]] = {}
        thin: list[int] = []
        for group, months in GROUPS.items():
            if needed.isdisjoint(months):
                continue
            samples = training & self.dates.month.isin(months)
            if self.settings.seasonal and samples.any(axis=0).sum() >= self.settings.min_group_days:
                groups[group] = samples, months
            else:
                thin += months
        return groups | ({ALL_MONTHS: (training, thin)} if thin else {})


def _has_grown(before: np.ndarray, now: np.ndarray) -> bool:
    new_place = (now.any(axis=1) & ~before.any(axis=1)).any()
    return bool(new_place or now.sum() >= max(1, REFIT_GROWTH * before.sum()))
