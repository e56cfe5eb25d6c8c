"""ML2: a forest, a second one for the rows that it misses, and weights to join them."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from hazecast.models.forests.base import PaperEstimator, eliminate_features, spread_over
from hazecast.models.forests.histogram import HistogramForestRegressor

BAND_PERCENTILES = (33, 67)
WEIGHING_ROWS = 3000
"""Enough to fix two weights in each band."""


class ML2(RegressorMixin, PaperEstimator):
    """The two-phase forest of Fan et al. (2023). Its target is the hourly value.

    Args:
        first: Any regressor with `random_state`; XGBoost's forest of 100 trees of depth 7 by default.
        second: Likewise, with 200 trees. It learns the value, not the residual, from the hard rows.
        hard_error: A row is hard if the first forest misses it by more than this.
        forest_features: How many columns RFE leaves to the forests; all by default.
    """

    def __init__(
        self,
        first: BaseEstimator | None = None,
        second: BaseEstimator | None = None,
        hard_error: float = 5.0,
        forest_features: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.first = first
        self.second = second
        self.hard_error = hard_error
        self.forest_features = forest_features
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, target = self._fit_scaling(X, y)
        self.forest_columns_ = eliminate_features(rows, target, self.forest_features)
        rows = rows[:, self.forest_columns_]
        self.first_ = self._seeded(HistogramForestRegressor() if self.first is None else self.first).fit(rows, target)
        first = self.first_.predict(rows)
        hard = np.abs(first - target) > self.hard_error
        self.second_ = None
        if hard.any():
            self.second_ = self._seeded(HistogramForestRegressor(200) if self.second is None else self.second)
            self.second_.fit(rows[hard], target[hard])
            some = np.random.default_rng(self.random_state).permutation(len(rows))[:WEIGHING_ROWS]
            self._weigh(first[some], self.second_.predict(rows[some]), target[some])
        return self

    def _weigh(self, first: np.ndarray, second: np.ndarray, target: np.ndarray) -> None:
        self.band_edges_ = np.percentile(first, BAND_PERCENTILES)
        both, bands = np.column_stack([first, second]), np.digitize(first, self.band_edges_)
        self.band_weights_ = np.tile([1.0, 0.0], (len(BAND_PERCENTILES) + 1, 1))
        for band in np.unique(bands):
            self.band_weights_[band] = np.linalg.lstsq(both[bands == band], target[bands == band])[0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        rows = self._scaled(X)[:, self.forest_columns_]
        first = self.first_.predict(rows)
        if self.second_ is None:
            return first
        weights = self.band_weights_[np.digitize(first, self.band_edges_)]
        joined = weights[:, 0] * first + weights[:, 1] * self.second_.predict(rows)
        return np.where(joined < 0, first, joined)

    @property
    def feature_importances_(self) -> np.ndarray:
        return spread_over(self.forest_columns_, self.first_.feature_importances_, self.n_features_in_)
