"""New models replace those in service only if they pass, and are registered either way."""

from dataclasses import replace

import mlflow
import numpy as np
import pandas as pd
import pytest
from mornings import renamed
from networks import simulated
from support import settings

from hazecast.data.cuts import known_at, since
from hazecast.data.forecasts import forecast_rows, forecast_table
from hazecast.datasets.registry import RegistryDataset
from hazecast.messages.errors import InputError
from hazecast.pipelines.rollback.nodes import go_back
from hazecast.pipelines.train.nodes import announce
from hazecast.service import issue_dates
from hazecast.service.archive import BulletinArchive
from hazecast.service.bulletin import Heading
from hazecast.service.model_checks import check_against, compare_errors
from hazecast.service.model_forecasts import forecast_with
from hazecast.service.model_store import ModelStore
from hazecast.service.model_trial import errors, replayed, trial_scores
from hazecast.service.morning import next_bulletin
from hazecast.service.retraining import blend_history, check_replacement, checked_models
from hazecast.service.training import fit_models
from hazecast.simulation.folder import write_folder
from hazecast.verification.daily import KEYS

JULY, AUGUST = pd.Timestamp("2021-07-01"), pd.Timestamp("2021-08-01")


def chosen(**overrides):
    return settings(quick=True, paper_models="forests", **overrides)


def retrain(store, network, chosen, date):
    return store.put(checked_models(store, network, chosen.model_copy(update={"issue_time": date})))


@pytest.fixture(scope="module")
def network():
    """Not marked as simulated, like the input folder that is written from it."""
    return replace(simulated("2021-04-01", "2021-08-05", pm25_sites=0), simulated=False)


@pytest.fixture(scope="module")
def july(network, tmp_path_factory):
    return retrain(ModelStore(tmp_path_factory.mktemp("july")), network, chosen(), JULY)


@pytest.fixture
def store(july, tmp_path):
    made = ModelStore(tmp_path / "study/06_models/service")
    made.serve(made.add(july))
    return made


def scaled(network, factor, first=None):
    observations = network.observations.copy(deep=True)
    observations["o3"].loc[:, first:] *= factor
    return replace(network, observations=observations)


def test_the_scores_are_of_days_that_the_models_had_not_seen(network, july):
    """They equal those of models whose data ended where the trial began, and not those of the stored models."""
    june = pd.date_range("2021-06-01", "2021-06-30", unit="s")
    blind = fit_models(known_at(network, june[0] + pd.Timedelta(hours=15)), chosen(), june[0], months=[6])
    unseen, seen = (trial_scores(errors(replayed(models, network, june), july, network)) for models in (blind, july))
    assert july.about.scores == pytest.approx(unseen)
    assert unseen["trial/o3/day1/n"] <= 2 * 28
    for name in ["trial/o3/day1/blend/rmse", "trial/o3/day1/ml2/rmse"]:
        assert seen[name] < 0.95 * unseen[name]
    assert unseen["trial/o3/day1/blend/rmse"] < unseen["trial/o3/day1/persistence/rmse"]


def test_a_monthly_retraining_is_served_registered_and_taken_back(network, store, mlflow_store, tmp_path):
    new = retrain(store, network, chosen(), AUGUST)
    assert store.served == [1, 2]
    assert {"o3 blend, unseen days", "o3 blend, days that both learned"} < {check.name for check in new.about.checks}
    client, dates = mlflow.MlflowClient(), pd.DatetimeIndex([AUGUST])
    with mlflow.start_run():
        RegistryDataset().save((store, [7]))
        RegistryDataset().save((store, [7]))
    [registered] = client.search_model_versions()
    logged = client.get_logged_model(registered.source.removeprefix("models:/"))
    assert registered.tags["data_hash"] == network.fingerprint
    assert logged.params["forests.trees"] == "3"
    assert {metric.key: metric.value for metric in logged.metrics} == new.about.scores
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".pkl", ".pickle", ".py", ".pt")]

    [artifact] = (path for path in tmp_path.rglob("manifest.json") if not path.is_relative_to(store.folder))
    stored = [path.relative_to(store.path_of(2)) for path in store.path_of(2).rglob("*.*")]
    assert all((artifact.parent / name).samefile(store.path_of(2) / name) for name in stored)

    loaded = mlflow.pyfunc.load_model("models:/hazecast-study@in_service")
    asked = pd.DataFrame({"inputs": [str(write_folder(network, tmp_path / "in"))], "issue_date": ["2021-08-01"]})
    found = loaded.predict(asked).set_index(KEYS)["forecast"]
    expected = forecast_with(new, network, chosen(), dates).forecasts.set_index(KEYS)["forecast"]
    pd.testing.assert_series_equal(found.sort_index(), expected.sort_index(), atol=0.05)
    with pytest.raises(InputError, match="learned from the days up to 2021-08-01"):
        loaded.predict(asked.assign(issue_date="2021-07-31"))

    store.put(go_back(store, None, [7], None))
    with mlflow.start_run():
        RegistryDataset().save((store, [7]))
    assert store.in_service().version == 1
    assert client.get_model_version_by_alias("hazecast-study", "in_service").tags["stored_version"] == "1"


@pytest.mark.parametrize(
    ("damage", "overrides", "date", "failed"),
    [
        (lambda network: scaled(network, 1.96), {}, AUGUST, "o3 record"),
        (lambda network: replace(network, guidance=()), {}, AUGUST, "guidance record"),
        (lambda network: network, {"forests": {"depth": 1, "weather": []}}, AUGUST, "o3 ml_operational, unseen days"),
        (renamed, {}, AUGUST, "same network"),
        (lambda network: network, {"observation_delay_hours": 3}, AUGUST, "same terms"),
        (lambda network: network, {}, pd.Timestamp("2021-05-20"), "not older"),
    ],
)
@pytest.mark.usefixtures("no_blend")
def test_worse_models_are_stored_and_not_served(network, store, damage, overrides, date, failed):
    new = retrain(store, damage(network), chosen(**overrides), date)
    assert failed in [check.name for check in new.failed_checks]
    assert (store.versions, store.served) == ([1, 2], [1])
    with pytest.raises(InputError, match=f"Failed: {failed}.*model_version=2"):
        announce(new)
    assert store.put(go_back(store, 2, [7], None)).version == store.in_service().version == 2


def test_a_training_that_would_be_refused_stops_before_it_replaces_the_saved_network(network, store):
    other = replace(renamed(network), fingerprint="other")
    with pytest.raises(InputError, match="another network, so nothing was changed"):
        check_replacement(other, lambda: network, store, chosen())
    check_replacement(other, lambda: other, store, chosen())  # data_engineering has replaced it, on purpose.
    first_day = known_at(network, network.observations.indexes["time"][24])
    with pytest.raises(InputError, match="too little history"):
        check_replacement(first_day, lambda: network, store, chosen())


def test_a_last_month_in_the_wrong_unit_shows_on_the_days_before_it(network, july):
    damaged = scaled(network, 10, "2021-07-02")
    checks = check_against(fit_models(damaged, chosen(), AUGUST), july, damaged)
    assert {check.name for check in checks if not check.passed} >= {"o3 blend, days that both learned"}


@pytest.mark.usefixtures("no_blend")
def test_damaged_models_are_replaced_and_a_site_that_would_lose_its_models_is_named(network, store):
    observations = network.observations.copy(deep=True)
    observations["o3"].loc["simulated 2", :"2021-07-20"] = np.nan
    short = replace(network, observations=observations)
    assert "forests for o3 at simulated 2" in str(retrain(store, short, chosen(), AUGUST).failed_checks)
    next(store.path_of(1).rglob("*.safetensors")).unlink()
    assert retrain(store, short, chosen(), AUGUST).version == store.in_service().version == 3


def test_folders_of_one_name_have_a_registered_model_each(july, mlflow_store, tmp_path):
    stores = {name: ModelStore(tmp_path / name / "out/06_models/service") for name in ["north", "south"]}
    for name, store in stores.items():
        store.put(replace(july, about=july.about.model_copy(update={"note": name}), version=0))
    with mlflow.start_run():
        for name in ["north", "south", "north"]:
            RegistryDataset().save((stores[name], [7]))
    client = mlflow.MlflowClient()
    notes = {
        model.name: client.get_model_version_by_alias(model.name, "in_service").tags["note"]
        for model in client.search_registered_models()
    }
    assert notes == {"hazecast-out": "north", "hazecast-south-out": "south"}


def test_a_full_disk_under_mlflow_does_not_fail_a_training_whose_models_are_in_service(
    store, mlflow_store, monkeypatch, caplog
):
    def no_room(**_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(mlflow.pyfunc, "log_model", no_room)
    with mlflow.start_run():
        RegistryDataset().save((store, [7]))
    assert "No space left on device" in caplog.text


def test_after_a_feed_stops_both_the_morning_and_the_training_go_on(network, store, monkeypatch, tmp_path):
    """The models were trained on 1 July, when the feed had been down since the evening before."""
    stopped = known_at(network, pd.Timestamp("2021-06-30T23:00"))
    monkeypatch.setattr(issue_dates, "utc_now", lambda: pd.Timestamp("2021-07-04T16:00"))
    assert issue_dates.issue_date(stopped, chosen()) < JULY
    heading = next_bulletin(stopped, [], store, BulletinArchive(tmp_path / "none"), chosen()).heading
    assert (heading.date, heading.stale, heading.protocol) == (JULY.date(), True, "replayed")
    stored_by_the_first_release = heading.model_dump(exclude={"overdue"})
    assert Heading.model_validate(stored_by_the_first_release).protocol == "replayed"
    again = checked_models(store, stopped, chosen())
    assert (again.trained_at, again.failed_checks) == (JULY, [])


def test_a_variable_that_guidance_dropped_is_missed_until_a_retraining(network, store, tmp_path):
    """Whether its last runs are still among the recent days or not."""
    [source] = network.guidance
    dropped = source.values["temperature"].where(source.values["run_time"] <= pd.Timestamp("2021-07-20"))
    changed = replace(network, guidance=(replace(source, values=source.values.assign(temperature=dropped)),))
    forgotten = replace(network, guidance=(replace(source, values=source.values.drop_vars("temperature")),))

    def missed(whole):
        recent, morning = since(whole, pd.Timestamp("2021-06-03")), chosen(issue_time="2021-08-02")
        return "guidance" in set(next_bulletin(recent, [], store, BulletinArchive(tmp_path), morning).inputs["kind"])

    assert [missed(changed), missed(forgotten)] == [True, True]
    store.serve(retrain(store, changed, settings(paper_models=[]), AUGUST).version)
    assert [missed(changed), missed(forgotten)] == [False, False]


def test_one_bad_day_does_not_fail_a_model():
    days = pd.date_range(JULY, periods=30)
    keys = pd.MultiIndex.from_product([["forward"], ["blend"], ["site"], ["a"], ["o3"], days, [0]], names=KEYS)
    old = pd.DataFrame({"forecast": np.random.default_rng(0).normal(0, 5, 30), "observed": 0.0}, keys)
    shuffled = np.r_[40, old["forecast"][:-1]]

    def passes(forecasts):
        return next(compare_errors("", old.assign(forecast=forecasts), old, 1.1)).passed

    assert passes(shuffled)
    assert passes(1.05 * old["forecast"])
    assert not passes(1.2 * old["forecast"])


def test_too_little_history_is_refused(network, store):
    for date in ["2021-04-02", "2020-01-01"]:
        with pytest.raises(InputError, match=f"too little history.*{date}"):
            retrain(store, network, chosen(), pd.Timestamp(date))
    assert store.versions == [1]


def test_the_blend_learns_from_what_was_issued_and_from_a_backtest_on_the_same_terms(network):
    def table(model, days, value, fingerprint="of older data", protocol="forward"):
        labels = {"protocol": protocol, "model": model, "level": "site", "site": "a", "pollutant": "o3"}
        rows = forecast_rows(pd.date_range(JULY, periods=days), np.full((1, days, 1), value), **labels)
        return forecast_table([rows], fingerprint)

    issued, blend = table("blend", 1, 1, protocol="issued"), table("blend", 2, 2)
    members = [table("ml2", 1, 3), table("sin_lstm", 1, 4, "of another run")]
    blend.attrs["terms"] = chosen().terms()
    assert blend_history(issued, blend, members, network, chosen())["forecast"].tolist() == [1, 2, 3]
    assert blend_history(issued, blend, members, network, chosen(issue_hour=9))["forecast"].tolist() == [1]
