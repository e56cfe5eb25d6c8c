"""The pretrained quantile model, trained a little further on a network's own history."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hazecast.features.daily.columns import ranked
from hazecast.features.daily.situation import Cells, Situations, harmonics, to_log
from hazecast.models.blend.quantile_model import LEARNERS, NORMAL_SCORES, Optimiser, QuantileModel
from hazecast.models.states import Arrays

# Chosen on days before the test periods. On a short record, more steps made it forget how smoke behaves.
STEPS = 170
"""For a year of history. They go with the square root of a shorter one, or of the rows beyond `MANY_ROWS`."""
MANY_ROWS, MOST_STEPS = 20_000, 450
BATCH_ROWS = 128
LEARNING_RATE = 2.5e-3
INPUT_NOISE = 0.08
HALF_LIFE_DAYS = 365
EMPHASIS, HIGHEST_EMPHASISED = 1.5, 4.5
"""A row is drawn in proportion to its concentration to this power, up to this level, since bad days cost the most."""
SEASON_DAYS = 300
"""A site needs readings on this many days of the year for its seasons to be learned."""
SEASON_PENALTIES = [0, 20, 20, 40, 40]


def noise_by_input(inputs: list[str], deviation: float) -> np.ndarray:
    """The clock is known exactly."""
    return np.array([0 if name.startswith("clock") else deviation for name in inputs])


def site_seasons(situations: Situations, issues: np.ndarray) -> np.ndarray:
    """(site, harmonic), by ridge regression on the levels of these issues. NaN for a site with too few days."""
    day_of_year, seasons = situations.dates.day_of_year.to_numpy()[issues], situations.seasons.copy()
    for site, levels in enumerate(situations.level[:, issues]):
        present = situations.by_issue["no last day"][site, issues] == 0
        if len(np.unique(day_of_year[present])) >= SEASON_DAYS:
            terms = harmonics(day_of_year[present])
            seasons[site] = np.linalg.solve(terms.T @ terms + np.diag(SEASON_PENALTIES), terms.T @ levels[present])
    return seasons


def scaled_change(situations: Situations, cells: Cells, observed: np.ndarray) -> np.ndarray:
    """What a quantile model learns: the change in the log from the level, over the site's changeability."""
    return (to_log(situations.pollutant, observed) - situations.level[cells[:2]]) / situations.changeability[cells[:2]]


def log_quantiles(situations: Situations, cells: Cells, changes: np.ndarray) -> np.ndarray:
    """(row, level), from a quantile model's output. It undoes `scaled_change`."""
    return situations.level[cells[:2]][:, None] + situations.changeability[cells[:2]][:, None] * changes


@dataclass(frozen=True)
class RefinementJob:
    pretrained: QuantileModel
    x: np.ndarray
    y: np.ndarray
    batches: np.ndarray
    seed: int

    def run(self) -> Arrays:
        optimiser = Optimiser(LEARNING_RATE, 0, noise_by_input(self.pretrained.inputs, INPUT_NOISE))
        refined = self.pretrained.trained(self.x, self.y, self.batches, optimiser, self.seed)
        return {str(number): values for number, values in enumerate(refined.parameters)}


class RefinementPlan(NamedTuple):
    """Each learner leaves out one stretch of days, so every day has a forecast that did not learn from it."""

    pretrained: QuantileModel
    fold_starts: np.ndarray
    """The first issue of each stretch but the first."""
    highest_level: float
    """The highest that a quarter of the sites reached on one day of training."""
    seasons: np.ndarray

    @classmethod
    def with_job(
        cls, pretrained: QuantileModel, situations: Situations, cells: Cells, observed: np.ndarray, seed: int
    ) -> tuple[Self, RefinementJob]:
        issues, days = cells[1], np.unique(cells[1])
        highest = np.nanmax(ranked(situations.level[:, days].T, {"upper quartile": 0.75})["upper quartile"])
        situations = replace(situations, seasons=site_seasons(situations, days))
        plan = cls(pretrained, days[np.arange(1, LEARNERS) * len(days) // LEARNERS], float(highest), situations.seasons)
        weights = np.exp(EMPHASIS * situations.level[cells[:2]].clip(max=HIGHEST_EMPHASISED))
        weights *= 0.5 ** ((days[-1] - issues) / HALF_LIFE_DAYS)
        random = np.random.default_rng(seed)
        steps = min(int(STEPS * np.sqrt(min(1, len(days) / 365) * max(1, len(issues) / MANY_ROWS))), MOST_STEPS)
        chances = weights * (plan.folds(issues) != np.arange(LEARNERS)[:, None])
        draws = np.stack([random.choice(len(row), (steps, BATCH_ROWS), p=row / row.sum()) for row in chances], 1)
        drawn, batches = np.unique(draws, return_inverse=True)
        cells = tuple(axis[drawn] for axis in cells)
        x, y = pretrained.matrix(situations.inputs(cells)), scaled_change(situations, cells, observed[drawn])
        return plan, RefinementJob(pretrained, x.astype("f2"), y.astype("f4"), batches.reshape(draws.shape), seed)

    def folds(self, issues: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.fold_starts, issues, side="right")

    def refined(self, result: Arrays) -> QuantileModel:
        return QuantileModel(self.pretrained.inputs, [result[str(number)] for number in range(len(result))])

    def held_out(self, refined: QuantileModel, situations: Situations, cells: Cells) -> np.ndarray:
        """(row, level): log quantiles, each from the learner that left out its day."""
        folds, situations = self.folds(cells[1]), replace(situations, seasons=self.seasons)
        x, changes = refined.matrix(situations.inputs(cells)).astype("f4"), np.empty((len(folds), len(NORMAL_SCORES)))
        for fold in range(LEARNERS):
            changes[folds == fold] = refined.learner(fold).quantiles(x[folds == fold])
        return log_quantiles(situations, cells, changes)
