"""A regression of one lead's daily value on every input, for all sites together."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import xgboost
from scipy.optimize import nnls

from hazecast.models.blend.kernel_ridge import KernelRidge
from hazecast.models.blend.scaling import InputKinds, Scaling

# Chosen on days before the test periods. More trees, or a larger share for them, moved no RMSE by 1%.
FOLDS = 5
TREES = 100
TREE_SHARE = 1 / 3
HEAD_START = 0.5
"""The share of the smooth model that the trees start from, which lets them go beyond the worst day of training."""
BINS = 32
TREE_SETTINGS = {"eta": 0.05, "max_depth": 4, "subsample": 0.6, "colsample_bynode": 0.3, "max_bin": BINS, "nthread": 1}
LEAF_DAYS = 5
TREE_ROWS, BIN_ROWS = 10_000, 1000
"""Enough to grow such small trees, and to place their bins."""


@dataclass(frozen=True)
class Regression:
    """It works on the root of the concentration, where clean and dirty days have errors of more like size."""

    scaling: Scaling
    smooth: KernelRidge
    trees: np.ndarray
    """The bytes of XGBoost's own format, or none."""
    variance: np.ndarray
    """Of the root's error, as a constant and a share of the value. Squaring a mean root would fall short by this."""

    @classmethod
    def fit(
        cls, kinds: InputKinds, values: np.ndarray, observed: np.ndarray, days: np.ndarray, trees: bool, seed: int
    ) -> tuple[Self, np.ndarray]:
        """The model, and each row's forecast from the smooth part fitted without that row's stretch of days."""
        scaling = Scaling.fit(kinds, values)
        x, y = scaling(values), np.sqrt(observed.clip(0))
        distinct, day_numbers = np.unique(days, return_inverse=True)
        rows_a_day = len(days) / len(distinct)
        smooth, fitted, held_out = KernelRidge.fit(
            x, y, kinds.direct, rows_a_day, day_numbers * FOLDS // len(distinct), seed
        )
        variance = nnls(np.column_stack([np.ones(len(y)), held_out.clip(0) ** 2]), (y - held_out) ** 2)[0]
        grown = _grown_trees(x, y - HEAD_START * fitted, len(distinct), seed) if trees else b""
        model = cls(scaling, smooth, np.frombuffer(grown, np.uint8), variance)
        return model, model.concentration(held_out)

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The forecasts, that of a typical day, and (row, input) how much each input moved them from it."""
        x = np.vstack([np.zeros(values.shape[1]), self.scaling(values)])
        roots, parts = self.smooth.predict(x), self.smooth.contributions(x)
        if self.trees.size:
            kept = 1 - TREE_SHARE * (1 - HEAD_START)
            roots = kept * roots + TREE_SHARE * self._booster.inplace_predict(x)
            paths = self._booster.predict(xgboost.DMatrix(x, nthread=1), pred_contribs=True, approx_contribs=True)
            parts = kept * parts + TREE_SHARE * (paths - paths[0])[:, :-1]
        forecasts = self.concentration(roots)
        chord = (roots.clip(0) + max(roots[0], 0)) * (1 + self.variance[1])
        return forecasts[1:], forecasts[:1], (parts * chord[:, None])[1:]

    def concentration(self, roots: np.ndarray) -> np.ndarray:
        return self.variance[0] + roots.clip(0) ** 2 * (1 + self.variance[1])

    @cached_property
    def _booster(self) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees))

    def arrays(self) -> dict[str, np.ndarray]:
        return vars(self.scaling) | vars(self.smooth) | {"trees": self.trees, "variance": self.variance}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        scaling, smooth = (
            {field.name: arrays[field.name] for field in fields(part)} for part in (Scaling, KernelRidge)
        )
        return cls(Scaling(**scaling), KernelRidge(**smooth), arrays["trees"], arrays["variance"])


def _grown_trees(x: np.ndarray, y: np.ndarray, days: int, seed: int) -> bytes:
    drawn = np.random.default_rng(seed).permutation(len(y))[:TREE_ROWS]
    bins = xgboost.QuantileDMatrix(x[drawn[:BIN_ROWS]], max_bin=BINS, nthread=1)
    rows = xgboost.QuantileDMatrix(x[drawn].astype("f4"), y[drawn], ref=bins, max_bin=BINS, nthread=1)
    settings = TREE_SETTINGS | {"min_child_weight": LEAF_DAYS * max(1, len(drawn) / days), "seed": seed}
    return bytes(xgboost.train(settings, rows, TREES).save_raw())
