import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from hazecast.models.forests.base import eliminate_features
from hazecast.models.forests.histogram import (
    HistogramForestClassifier,
    HistogramForestRegressor,
    classification_forest,
    regression_forest,
)
from hazecast.models.forests.ml1 import ML1
from hazecast.models.forests.ml2 import ML2
from hazecast.models.forests.switch import OperationalSwitch


def table(rows=1500, seed=0):
    random = np.random.default_rng(seed)
    X = random.uniform(0, 1, (rows, 8))
    return X, 20 + 45 * X[:, 0] * X[:, 1] + 25 * X[:, 2] + random.normal(0, 4, rows)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        ML1(),
        ML2(),
        OperationalSwitch(),
        OperationalSwitch("tuned"),
        HistogramForestRegressor(10),
        HistogramForestClassifier(10),
    ],
    ids=repr,
)
def test_scikit_learns_estimator_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert not [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"]


def test_feature_elimination_equals_rfe_on_all_rows():
    X, y = table()
    expected = RFE(LinearRegression(), n_features_to_select=5).fit(X, y).get_support(True)
    np.testing.assert_array_equal(eliminate_features(X, y, 5), expected)


def test_ml1_is_fitted_on_the_observed_category_and_applied_to_the_predicted_one():
    X, y = table()
    model = ML1(classifier=DummyClassifier(strategy="constant", constant=3)).fit(X, y)
    columns, scaled = model.regression_columns_, X / X.max(axis=0)
    assert len(columns) == 5
    assert 8 in columns
    regression = LinearRegression().fit(np.c_[scaled, 1 + np.digitize(y, [55, 71, 86])][:, columns], y)
    np.testing.assert_allclose(model.predict(X), regression.predict(np.c_[scaled, np.full(len(X), 3)][:, columns]))


def test_ml2_weighs_a_second_forest_of_hard_rows_in_three_bands():
    X, y = table()
    tree = DecisionTreeRegressor(max_depth=5, random_state=0)
    first = tree.fit(X, y).predict(X)
    hard = abs(first - y) > 5
    both = np.c_[first, tree.fit(X[hard], y[hard]).predict(X)]
    expected, bands = np.empty(len(y)), np.digitize(first, np.percentile(first, [33, 67]))
    for band in (bands == number for number in range(3)):
        expected[band] = LinearRegression(fit_intercept=False).fit(both[band], y[band]).predict(both[band])
    np.testing.assert_allclose(ML2(tree, tree, random_state=0).fit(X, y).predict(X), expected)


def test_ml2_falls_back_to_its_first_forest():
    X, y = table(300)
    easy = ML2(hard_error=1000).fit(X, y)
    np.testing.assert_array_equal(easy.predict(X), easy.first_.predict(X / X.max(axis=0)))
    negative = ML2().fit(X, y)
    negative.band_weights_ *= -1
    np.testing.assert_array_equal(negative.predict(X), easy.predict(X))


def test_the_two_libraries_agree():
    (X, y), (new_X, new_y) = table(), table(seed=1)
    errors = {}
    for library in ("xgboost", "sklearn"):
        forest = regression_forest(library, 50, 7)
        models = (
            ML1(classifier=classification_forest(library, 50, 7), random_state=0),
            ML2(forest, forest, random_state=0),
        )
        errors[library] = [np.std(model.fit(X, y).predict(new_X) - new_y) for model in models]
    assert errors["xgboost"] == pytest.approx(errors["sklearn"], rel=0.06)


def test_the_switch_uses_ml1_from_50_ppb_of_ml2():
    days = np.array([[60, 49.9], [60, 50], [40, 70]])
    assert OperationalSwitch().fit(days, [0, 0, 0]).predict(days).tolist() == [49.9, 60, 40]


def test_a_tuned_switch_finds_where_ml1_becomes_the_better():
    ml2 = np.arange(30.0, 70)
    observed = np.where(ml2 < 62, ml2, 75)
    assert OperationalSwitch("tuned").fit(np.c_[np.full(40, 75), ml2], observed).threshold_ == 62


@pytest.mark.parametrize("trees", [7, 20])
def test_a_long_record_is_shared_among_all_the_trees(trees):
    random = np.random.default_rng(0)
    rows = random.uniform(size=(12_000, 3))
    forest = HistogramForestRegressor(trees, random_state=0).fit(rows, 50 + 10 * (rows[:, 0] > 0.5) + rows[:, 1])
    assert len(forest.booster_.get_dump()) == trees
    np.testing.assert_allclose(forest.predict([[0.2, 0.5, 0.5], [0.8, 0.5, 0.5]]), [50.5, 60.5], atol=0.1)
    labels = np.zeros(len(rows), int)
    labels[:40], labels[-40:], rows[:40, 2], rows[-40:, 2] = 1, 2, -1, 2
    found = HistogramForestClassifier(trees, random_state=0).fit(rows, labels).predict(rows)
    assert all((found[labels == category] == category).mean() > 0.9 for category in range(3))
