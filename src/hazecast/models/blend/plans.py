"""What the blend fits at each refit: its regressions, and the refinement of the pretrained model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hazecast.features.daily.columns import Input, View, variable_key
from hazecast.features.daily.rows import DailyRows, Rows, daily_rows
from hazecast.features.daily.situation import Cells, Situations, situations
from hazecast.features.protocols import Refit
from hazecast.features.view import at_sites
from hazecast.models.blend.calibration import USUAL_CORRELATION, Calibration
from hazecast.models.blend.cells import day_cells, forward_rows
from hazecast.models.blend.model import Basis, Blend, Mixture, RegressionPart
from hazecast.models.blend.pretrained import Pretrained, pretrained_for
from hazecast.models.blend.refinement import RefinementJob, RefinementPlan
from hazecast.models.blend.regression import Regression
from hazecast.models.blend.scaling import InputKinds
from hazecast.models.interface import Features
from hazecast.models.states import Arrays

MOST_ROWS = 30_000
"""For a regression. It bounds the time of a refit on a large network."""
WORTH_DAYS: dict[Basis, int] = {"hindsight": 120, "observed": 45}
"""With this many days of guidance, a part that learned from a far longer record without it counts for half.

Chosen on `china_cmaq` in 2020.
"""
SMALLEST_SHARE = 0.05
"""A part that would count for less is not worth fitting."""
UNREFINED_WIDTH = 1.1
"""On a network that it has not seen, the pretrained model's ranges are this much too narrow, on average."""


@dataclass(frozen=True)
class PartJob:
    kinds: InputKinds
    values: np.ndarray
    observed: np.ndarray
    days: np.ndarray
    trees: bool
    seed: int

    def run(self) -> Arrays:
        values = self.values.astype(float)
        model, held_out = Regression.fit(self.kinds, values, self.observed, self.days, self.trees, self.seed)
        return model.arrays() | {"held_out": held_out}


@dataclass(frozen=True)
class PartPlan:
    basis: Basis
    lead: int
    share: float
    inputs: list[Input]
    cells: Cells


Plan = PartPlan | RefinementPlan
Job = PartJob | RefinementJob


@dataclass
class BlendPlan(Features):
    """One pollutant's rows, from which each refit takes what was complete by then."""

    def __post_init__(self) -> None:
        self.forecast_rows = self._rows("forecast")

    def _rows(self, view: View) -> DailyRows:
        return daily_rows(self.network, self.pollutant, self.backtest, self.sites, self.dates, view)

    @cached_property
    def situations(self) -> Situations:
        return situations(self.network, self.pollutant, self.backtest, self.sites, self.dates)

    @cached_property
    def pretrained(self) -> Pretrained:
        return pretrained_for(self.network, self.pollutant)

    @cached_property
    def _observed(self) -> np.ndarray:
        return day_cells(self.observed, self.backtest.leads)

    @cached_property
    def _training(self) -> DailyRows:
        stitched = any(source.stitched for source in self.network.guidance)
        return self._rows("training") if stitched else self.forecast_rows

    @cached_property
    def _hindsight(self) -> DailyRows:
        return self._rows("hindsight")

    def measured_weather(self, dates: pd.DatetimeIndex) -> dict[str, np.ndarray]:
        """By variable, (site, issue): whether the site itself measured it in the last three hours."""
        used = {one.variable for one in self.forecast_rows.rows.inputs if one.group == "observed"}

        def measured(name: str) -> np.ndarray:
            hours = at_sites(self.network, self.sites, self.backtest, dates, lambda view: view.last_observed(name, 3))
            return np.asarray(np.isfinite(hours).any(axis=-1))

        names = map(str, self.network.observations)
        return {variable_key(name): measured(name) for name in names if variable_key(name) in used}

    def jobs(self, refit: Refit) -> Iterator[tuple[Plan, Job]]:
        """There are none until the network has `min_history_days`."""
        rows = self._training
        usable = np.isfinite(self.targets(refit)) & rows.issued[..., :1] & (rows.known_share < 1)
        refinable = usable & np.isfinite(self.situations.level)[..., None]
        if _days_in(usable[..., 0]) < self.backtest.min_history_days or _days_in(refinable) < 2:
            return
        for lead in self.backtest.leads:
            yield from self._regression_jobs(refit, lead, usable & (np.array(self.backtest.leads) == lead))
        cells = np.nonzero(refinable)
        targets, seed = rows.rest_of_day(self._observed[cells], cells), self._seed(refit, "refinement")
        yield RefinementPlan.with_job(self.pretrained.model, self.situations, cells, targets, seed)

    def _seed(self, refit: Refit, *names: object) -> int:
        return self.backtest.seed_for(self.pollutant, "blend", f"{refit.date:%Y-%m-%d}", *names)

    def _regression_jobs(self, refit: Refit, lead: int, usable: np.ndarray) -> Iterator[tuple[PartPlan, PartJob]]:
        guided_days = _days_in(usable & self._training.guided)
        if guided_days < self.backtest.min_history_days:
            yield self._job(refit, "observed", lead, 1, usable)
            return
        plan, job = self._job(refit, "guided", lead, 1, usable & self._training.guided)
        weather = [one for one in plan.inputs if one.source == "guidance"]
        hindsight = self._hindsight_share(usable, weather, guided_days)
        observed = 0 if hindsight else _share("observed", _days_in(usable), guided_days)
        if hindsight:
            yield self._job(refit, "hindsight", lead, hindsight, usable & self._hindsight.guided, weather)
        yield self._job(refit, "observed", lead, observed, usable)
        yield replace(plan, share=1 - hindsight - observed), job

    def _hindsight_share(self, mask: np.ndarray, weather: list[Input], guided_days: int) -> float:
        """Zero, unless the weather that guidance forecasts was observed on many days before it began."""
        if not _share("hindsight", _days_in(mask), guided_days):
            return 0
        if not np.isfinite(self._hindsight.rows[mask].columns(weather)).any():
            return 0
        return _share("hindsight", _days_in(mask & self._hindsight.guided), guided_days)

    def _job(
        self, refit: Refit, basis: Basis, lead: int, share: float, mask: np.ndarray, weather: Iterable[Input] = ()
    ) -> tuple[PartPlan, PartJob]:
        seed, cells = self._seed(refit, basis, lead), np.nonzero(mask)
        chosen = np.sort(np.random.default_rng(seed).permutation(len(cells[0]))[:MOST_ROWS])
        cells = tuple(axis[chosen] for axis in cells)
        rows = (self._hindsight if basis == "hindsight" else self._training).rows[cells]
        allowed = set(rows.inputs if basis == "guided" else weather)
        useful = self._informative(rows, cells[1]) & [one.source != "guidance" or one in allowed for one in rows.inputs]
        inputs = [one for one, kept in zip(rows.inputs, useful, strict=True) if kept]
        targets = self._training.rest_of_day(self._observed[cells], cells)
        job = PartJob(InputKinds.of(inputs), rows.values[:, useful], targets, cells[1], share > 0, seed)
        return PartPlan(basis, lead, share, inputs, cells), job

    def _informative(self, rows: Rows, issues: np.ndarray) -> np.ndarray:
        """By input: whether it varies, and is there on enough days."""
        present = pd.DataFrame(np.isfinite(rows.values)).groupby(issues).any().to_numpy()
        often = present.sum(axis=0) >= min(self.backtest.min_history_days, len(present) / 2)
        return often & (np.fmax.reduce(rows.values) > np.fmin.reduce(rows.values))

    def blend(self, refit: Refit, results: list[tuple[Plan, Arrays]], history: pd.DataFrame) -> Blend:
        """`history` holds earlier forward forecasts. Only those whose day had ended by the refit are read."""
        known, history = self.targets(refit), forward_rows(history, self.pollutant)
        calibration = Calibration(self.network, self.backtest, self._training, self.situations, known, history)
        sites = list(self._training.sites[np.isfinite(known).any(axis=(1, 2))])
        regressions = [(plan, arrays) for plan, arrays in results if isinstance(plan, PartPlan)]
        if results:
            plan, arrays = results[-1]
            assert isinstance(plan, RefinementPlan)
            weather = any(one.group in ("observed", "distant") for part, _ in regressions for one in part.inputs)
            mixture = calibration.mixture(plan, plan.refined(arrays), self._held_out(regressions), weather)
        else:
            model, ones = self.pretrained.model, np.ones((2, len(self.backtest.leads)))
            mixture = Mixture(model, model, 0, {}, 0 * ones, UNREFINED_WIDTH * ones, USUAL_CORRELATION)
        parts = [self._part(plan, arrays) for plan, arrays in regressions]
        return Blend(self.pollutant, sites, parts, calibration.member_weights(), mixture)

    def _held_out(self, regressions: list[tuple[PartPlan, Arrays]]) -> np.ndarray:
        """(without and with guidance, site, issue, lead): forecasts of the hours to come, each without its days."""
        held_out = np.full((2, *self._observed.shape), np.nan)
        for plan, arrays in regressions:
            if plan.basis != "hindsight":
                held_out[int(plan.basis == "guided")][plan.cells] = arrays["held_out"]
        return held_out

    def _part(self, plan: PartPlan, arrays: Arrays) -> RegressionPart:
        model = Regression.from_arrays(arrays)
        if plan.basis == "hindsight":
            forecast, observed = (
                view.rows[plan.cells].columns(plan.inputs) for view in (self._training, self._hindsight)
            )
            model = replace(model, scaling=model.scaling.reading(forecast, observed))
        return RegressionPart(plan.basis, plan.lead, plan.share, plan.inputs, model)


def _days_in(mask: np.ndarray) -> int:
    return len(np.unique(np.nonzero(mask)[1]))


def _share(basis: Basis, days: int, guided_days: int) -> float:
    share = (1 - guided_days / max(days, 1)) * WORTH_DAYS[basis] / (WORTH_DAYS[basis] + guided_days)
    return share if share >= SMALLEST_SHARE else 0
