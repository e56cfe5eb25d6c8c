"""Ridge regression on the inputs and on a Matern kernel of them: a Gaussian process with a linear trend."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve, solve
from scipy.special import softmax

# All were chosen by held-out error on days before the test periods of five studies.
LANDMARKS = 300
"""The rows that stand for all in the kernel: Nystrom's approximation (Williams and Seeger 2001)."""
LINEAR_PENALTY = 1.4
"""For each input and each row of a day."""
DIRECT_ADVANTAGE = 4
"""The pollutant's own readings and forecasts are penalised this many times less."""
KERNEL_PENALTY = 0.3
LENGTH_SCALE = 2
"""In standard deviations."""
ADAPTATION = 0.3
"""How far each input's penalty follows its weight in a first, linear fit."""
PENALTY_FACTORS = [(1, 1, 1), (0.2, 0.2, 1), (1, 1, 8), (0.2, 0.2, 8), (4, 4, 0.4), (3, 12, 6)]
"""On most inputs, on the direct ones, and on the kernel."""
DAYS_A_VOTE = 6
"""About how many days make one independent spell of weather."""
PATH_POINTS = 4


@dataclass(frozen=True)
class KernelRidge:
    intercept: np.ndarray
    slopes: np.ndarray
    stretch: np.ndarray
    """Each input's weight in the kernel's distance."""
    landmarks: np.ndarray
    heights: np.ndarray

    @classmethod
    def fit(
        cls, x: np.ndarray, y: np.ndarray, direct: np.ndarray, rows_a_day: float, folds: np.ndarray, seed: int
    ) -> tuple[Self, np.ndarray, np.ndarray]:
        """The model, its value for each row, and that from a fit without the row's fold.

        Penalties grow with `rows_a_day`, because sites that share a day's weather are not independent evidence.
        """
        penalties = LINEAR_PENALTY * x.shape[1] * rows_a_day / np.where(direct, DIRECT_ADVANTAGE, 1)
        relevance = _relevance(x, y, penalties / 2)
        stretch = np.sqrt((relevance + 0.2) / (relevance + 0.2).sum()) / LENGTH_SCALE
        landmarks = x[np.random.default_rng(seed).permutation(len(x))[:LANDMARKS]] * stretch
        # Single precision is four times as fast. Only the sums and the penalty need double.
        design = np.column_stack([np.ones(len(x)), x, _matern((x * stretch).astype("f4"), landmarks)])
        linear = penalties / (1 - ADAPTATION + ADAPTATION * relevance)
        kernel = KERNEL_PENALTY * rows_a_day * (_matern(landmarks, landmarks) + 1e-5 * np.eye(len(landmarks)))
        ridges = [
            block_diag(np.diag(np.r_[1e-9, np.where(direct, on_direct, on_most) * linear]), on_kernel * kernel)
            for on_most, on_direct, on_kernel in PENALTY_FACTORS
        ]
        weights, held_out = _averaged_ridge(design, y, ridges, folds, len(y) / rows_a_day)
        intercept, slopes, heights = np.split(weights, [1, 1 + x.shape[1]])
        return cls(intercept, slopes, stretch, landmarks, heights), design @ weights, held_out

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.intercept + x @ self.slopes + _matern(x * self.stretch, self.landmarks) @ self.heights

    def contributions(self, x: np.ndarray) -> np.ndarray:
        """Each input's part in the change from a typical day, by integrated gradients (Sundararajan et al. 2017)."""
        stretched, gradient = x * self.stretch, np.zeros_like(x)
        weighted = 3 * self.heights[:, None] * np.column_stack([np.ones(len(self.heights)), self.landmarks])
        for share in (np.arange(PATH_POINTS) + 0.5) / PATH_POINTS:
            distances = _distances(share * stretched, self.landmarks)
            pulls = np.exp(np.negative(distances, out=distances), out=distances) @ weighted
            gradient += pulls[:, 1:] - pulls[:, :1] * share * stretched
        return x * self.slopes + stretched * gradient / PATH_POINTS


def _relevance(x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The size of each input's slope in a linear ridge regression, with a mean of 1."""
    centred = x - x.mean(axis=0)
    sizes = np.abs(solve(centred.T @ centred + np.diag(penalties), centred.T @ y, assume_a="pos")) + 1e-12
    return sizes / sizes.mean()


def _averaged_ridge(
    design: np.ndarray, y: np.ndarray, ridges: list[np.ndarray], folds: np.ndarray, days: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and held-out values, averaged over the penalties. The best counts more in a longer record."""
    masks = [folds == fold for fold in np.unique(folds)]
    blocks = [design[mask] for mask in masks]
    moments = [(block.T @ block, block.T @ y[mask]) for block, mask in zip(blocks, masks, strict=True)]
    gram, moment = (np.sum(parts, axis=0) for parts in zip(*moments, strict=True))

    def solutions(gram: np.ndarray, moment: np.ndarray) -> np.ndarray:
        factors = (cho_factor((gram + ridge).T, lower=True, overwrite_a=True, check_finite=False) for ridge in ridges)
        return np.column_stack([cho_solve(factor, moment, check_finite=False) for factor in factors])

    held_out = np.empty((len(y), len(ridges)))
    for mask, block, (its_gram, its_moment) in zip(masks, blocks, moments, strict=True):
        held_out[mask] = block @ solutions(gram - its_gram, moment - its_moment)
    errors = ((held_out - y[:, None]) ** 2).mean(axis=0) + 1e-12
    votes = softmax(-days / DAYS_A_VOTE * np.log(errors))
    return solutions(gram, moment) @ votes, held_out @ votes


def _distances(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Times the root of three, as the kernel takes them, in the type of `points`. One product gives the squares."""
    left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
    right = np.column_stack([-2 * landmarks, np.ones(len(landmarks)), (landmarks**2).sum(axis=1)])
    squares = left.astype(points.dtype) @ (3 * right.T).astype(points.dtype)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _matern(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """(1 + d) exp(-d): the Matern kernel of order 3/2."""
    distances = _distances(points, landmarks)
    decay = np.negative(distances)
    distances += 1
    return np.multiply(distances, np.exp(decay, out=decay), out=decay)
