"""What the forest estimators share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


def rows_to_predict(estimator: BaseEstimator, X: Any, **options: Any) -> np.ndarray:
    """scikit-learn's checks take longer than a day's forecast, so a table that plainly passes them is spared them."""
    plain = type(X) is np.ndarray and X.dtype.kind == "f" and X.size and not hasattr(estimator, "feature_names_in_")
    if plain and X.shape[1:] == (getattr(estimator, "n_features_in_", None),) and np.isfinite(X).all():
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, reset=False, **options)


class PaperEstimator(BaseEstimator):
    """Fills missing predictors with their training mean, and divides each by its largest absolute training value."""

    random_state: int | None

    def _fit_scaling(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows, target = validate_data(self, X, y, ensure_all_finite="allow-nan", y_numeric=True, dtype=np.float64)
        self.fill_ = np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0).clip(1)
        largest = np.abs(np.nan_to_num(rows)).max(axis=0)
        self.scale_ = np.where(largest > 0, largest, 1)
        return self._fill_and_scale(rows), target

    def _scaled(self, X: ArrayLike) -> np.ndarray:
        return self._fill_and_scale(rows_to_predict(self, X, ensure_all_finite="allow-nan"))

    def _fill_and_scale(self, rows: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(rows), self.fill_, rows) / self.scale_

    def _seeded(self, forest: Any) -> Any:
        return clone(forest).set_params(random_state=self.random_state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def eliminate_features(rows: np.ndarray, target: np.ndarray, keep: int | None) -> np.ndarray:
    """The columns that recursive feature elimination leaves to a linear regression."""
    if keep is None or keep >= rows.shape[1]:
        return np.arange(rows.shape[1])
    # A triangular factor and its mirror image have the same least-squares fit as the thousands of rows.
    table = np.column_stack([rows, target])
    factor = np.asarray(np.linalg.qr(table - table.mean(axis=0), mode="r"))
    factor = np.vstack([factor, -factor])
    return RFE(LinearRegression(), n_features_to_select=keep).fit(factor[:, :-1], factor[:, -1]).get_support(True)


def spread_over(columns: np.ndarray, importances: np.ndarray, width: int) -> np.ndarray:
    spread = np.zeros(width)
    spread[columns] = importances
    return spread
