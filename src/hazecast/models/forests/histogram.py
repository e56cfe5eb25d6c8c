"""Random forests grown by XGBoost on binned predictors, as scikit-learn estimators."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
import xgboost
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from hazecast.models.forests.base import rows_to_predict

Library = Literal["xgboost", "sklearn"]
BINS = 32
LEAF_ROWS = 5
"""The fewest in a regression's leaf. A classifier with such a floor gives more false alarms."""
BOOTSTRAP_SHARE = 0.632
"""The share of distinct rows in a bootstrap sample. XGBoost draws without replacement."""
POOL_ROWS = 2500
"""The most that a tree draws from. Neighbouring hours are so alike that more rows cost time and add no skill."""


def _pools(weights: np.ndarray, trees: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of some equal groups of trees: which rows it draws from, and their weights.

    Heavy rows, such as those of a rare category, are in every pool. Light ones take turns, and weigh more for it.
    """
    needed = min(trees, len(weights) / POOL_ROWS)
    groups = next(count for count in range(1, trees + 1) if trees % count == 0 and count >= needed)
    chances = (POOL_ROWS * weights / weights.sum()).clip(1 / groups, 1)
    turns, adjusted = np.random.default_rng(seed).random(len(weights)), weights / chances
    for group in range(groups):
        chosen = (turns + group / groups) % 1 < chances
        yield chosen, adjusted[chosen] / adjusted.min()


class _HistogramForest(BaseEstimator):
    def __init__(self, n_estimators: int = 100, max_depth: int = 7, random_state: int | None = None) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.random_state = random_state

    def _grow(self, rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, **options: Any) -> None:
        """Each group of trees is a round that starts from the mean, so that all are averaged and none is boosted."""
        seed, means = self.random_state or 0, np.average(targets, axis=0, weights=weights)
        pools = list(_pools(weights, self.n_estimators, seed))
        parameters = {
            "num_parallel_tree": self.n_estimators // len(pools),
            "learning_rate": 1 / len(pools),
            "base_score": means.tolist(),
            "reg_lambda": 1e-5,
            "max_depth": self.max_depth,
            "subsample": BOOTSTRAP_SHARE,
            "max_bin": BINS,
            "seed": seed,
            "nthread": 1,  # Sites and folds run side by side, which scales better.
        }
        first, residuals = None, means - targets
        for number, (chosen, pool_weights) in enumerate(pools):
            # The first pool places the bins. Rare and extreme rows get more than their share.
            squares = (residuals[chosen] ** 2).sum(axis=1)
            emphasis = pool_weights * (1 + squares / (squares.mean() or 1))
            pool = xgboost.QuantileDMatrix(
                rows[chosen], targets[chosen], weight=emphasis, ref=first, max_bin=BINS, nthread=1
            )
            if first is None:
                first, self.booster_ = pool, xgboost.Booster(parameters | options, [pool])
            hessian = np.outer(pool_weights, np.ones(len(means)))
            self.booster_.boost(pool, number, grad=hessian * residuals[chosen], hess=hessian)

    def _outputs(self, X: ArrayLike) -> np.ndarray:
        rows = rows_to_predict(self, X)
        return self.booster_.inplace_predict(rows).astype(np.float64)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each predictor's share of the fall in training loss."""
        gains = self.booster_.get_score(importance_type="total_gain")
        totals = np.array([gains.get(f"f{column}", 0) for column in range(self.n_features_in_)], float)
        return totals / (totals.sum() or 1)


class HistogramForestRegressor(RegressorMixin, _HistogramForest):
    """Every split considers all predictors."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, target = validate_data(self, X, y, y_numeric=True)
        self._grow(rows, target[:, None].astype(float), np.ones(len(rows)), min_child_weight=LEAF_ROWS)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self._outputs(X)


class HistogramForestClassifier(ClassifierMixin, _HistogramForest):
    """Every split considers the square root of the predictors, and all classes weigh the same."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        # Squared error on class indicators is the Gini impurity, and one tree then serves every class.
        # The first class is left out of a pair, since the second says it all.
        indicators = np.eye(len(self.classes_))[codes]
        self._grow(
            rows,
            indicators[:, -1:] if len(self.classes_) <= 2 else indicators,
            compute_sample_weight("balanced", codes),
            multi_strategy="multi_output_tree",
            colsample_bynode=(int(rows.shape[1] ** 0.5) + 0.01) / (rows.shape[1] + 0.01),
        )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        shares = self._outputs(X)
        if shares.ndim == 1:
            return np.where(shares > 0.5, self.classes_[-1], self.classes_[0]).astype(self.classes_.dtype)
        return self.classes_[shares.argmax(axis=1)]


def regression_forest(library: Library, trees: int, depth: int) -> BaseEstimator:
    if library == "xgboost":
        return HistogramForestRegressor(trees, depth)
    return RandomForestRegressor(trees, max_depth=depth, max_features=1.0)


def classification_forest(library: Library, trees: int, depth: int) -> BaseEstimator:
    if library == "xgboost":
        return HistogramForestClassifier(trees, depth)
    return RandomForestClassifier(trees, max_depth=depth, max_features="sqrt", class_weight="balanced_subsample")
