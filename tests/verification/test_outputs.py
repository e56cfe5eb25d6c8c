import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from backtests import backtest_baselines, score_table
from kedro_viz.api.rest.responses.utils import get_encoded_response
from networks import simulated
from support import settings

from hazecast.datasets.tables import CsvDataset, ForecastsDataset
from hazecast.messages.errors import InputError
from hazecast.verification.daily import daily_table

CHOSEN = settings(test_start="2021-06-01")


@pytest.fixture(scope="module")
def network():
    return simulated(sites=4, districts=[1, 1], ozone_sites=0)


def overall(scores, score="rmse", level="site"):
    return scores.query("grouping == 'all' and lead_day == 1 and score == @score and level == @level").set_index(
        "model"
    )


@pytest.mark.parametrize("aggregate", ["mean", "max"])
def test_district_rows_aggregate_their_sites(network, aggregate):
    chosen = settings(test_start="2021-06-01", district_aggregate=aggregate)
    daily = daily_table([backtest_baselines(network, chosen)], network, chosen).query(
        "model == 'ctm' and lead_day == 1"
    )
    sites = daily[daily["site"].isin(["simulated 1", "simulated 2"])].groupby("date")[["forecast", "observed"]]
    district = daily[daily["site"] == "district 01"].set_index("date")[["forecast", "observed"]]
    pd.testing.assert_frame_equal(district, sites.agg(aggregate), atol=1e-5)


def test_models_share_their_days_and_a_thin_one_shrinks_only_its_own(network):
    rows = backtest_baselines(network, CHOSEN)
    alone = overall(score_table(daily_table([rows], network, CHOSEN), network, CHOSEN))
    thin = rows.query("model == 'ctm' and date < '2021-06-11'").assign(model="ml2")
    daily = daily_table([rows, thin], network, CHOSEN)
    scores = overall(score_table(daily, network, CHOSEN))
    assert alone["n"].nunique() == 1
    pd.testing.assert_frame_equal(scores.drop("ml2"), alone)
    days = daily.query("model == 'persistence' and level == 'site' and lead_day == 1 and date < '2021-06-11'")
    errors = (days["forecast"] - days["observed"]).dropna()
    assert scores.loc["ml2", "n"] == len(errors)
    assert scores.loc["ml2", "persistence"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert scores.loc["ml2", "ctm"] == scores.loc["ml2", "value"]


def with_official(network, categories):
    issued = pd.to_datetime(["2021-06-10 05:00", "2021-06-10 17:00"])
    rows = {"level": "district", "site": "district 01", "issue_time": issued, "date": pd.Timestamp("2021-06-11")}
    return replace(network, official=pd.DataFrame(rows | {"pollutant": "pm25", "category": categories}))


def test_official_forecasts_are_scored_by_category(network):
    network = with_official(network, ["Moderate", "3"])
    daily = daily_table([backtest_baselines(network, CHOSEN)], network, CHOSEN)
    [row] = daily[daily["model"] == "official"].itertuples()
    assert (row.lead_day, row.forecast_category) == (1, 2)
    scores = score_table(daily, network, CHOSEN)
    assert overall(scores, "accuracy", "district").loc["official", "value"] == 100 * (row.observed_category == 2)
    assert "official" not in overall(scores, "rmse", "district").index


def test_an_unknown_official_category_is_refused(network):
    network = with_official(network, ["mauve", "3"])
    with pytest.raises(InputError, match="'mauve' is not a pm25 category"):
        daily_table([backtest_baselines(network, CHOSEN)], network, CHOSEN)


def test_every_row_says_what_it_rests_on(network):
    chosen = settings(test_start="2021-06-01", assume_perfect_weather=True)
    short_runs = replace(network.guidance[0], values=network.guidance[0].values.isel(lead=slice(66)))
    network = replace(network, guidance=(short_runs,))
    daily = daily_table([backtest_baselines(network, chosen)], network, chosen)
    label = "simulated; upper bound: perfect weather"
    assert set(score_table(daily, network, chosen)["note"]) == {label}
    notes = daily[daily["model"] == "ctm"].groupby("lead_day")["note"].agg(set)
    assert notes.tolist() == [{label}, {label}, {f"{label}; guidance incomplete"}]


def test_users_text_stays_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"site": ["=1+1", "060010007", "NA", "서울, 중구"], "value": [-1.5, 2, 3, 4]})
    dataset = CsvDataset(str(tmp_path / "table.csv"))
    dataset.save(table)
    assert (tmp_path / "table.csv").read_text("utf-8-sig").splitlines()[1] == '"\'=1+1",-1.5'
    pd.testing.assert_frame_equal(dataset.load(), table)


def test_a_failed_write_leaves_the_good_file(tmp_path, monkeypatch):
    def fill_the_disk(table, file, *options):
        raise OSError("No space left on device")

    dataset = CsvDataset(str(tmp_path / "table.csv"))
    dataset.save(pd.DataFrame({"value": [1]}))
    monkeypatch.setattr("pyarrow.csv.write_csv", fill_the_disk)
    with pytest.raises(Exception, match="No space left"):
        dataset.save(pd.DataFrame({"value": [2]}))
    assert dataset.load()["value"].tolist() == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


@pytest.mark.parametrize("kind", [CsvDataset, ForecastsDataset])
def test_a_table_previews_in_a_form_that_kedro_viz_can_send(tmp_path, kind):
    table = pd.DataFrame({"site": ["007", "=1"], "date": pd.to_datetime(["2021-07-01"] * 2), "forecast": [1.5, None]})
    dataset = kind(str(tmp_path / "table"))
    dataset.save(table)
    sent = json.loads(get_encoded_response(dataset.preview()))
    assert sent["columns"] == list(table)
    assert [(site, date[:10], forecast) for site, date, forecast in sent["data"]] == [
        ("007", "2021-07-01", 1.5),
        ("=1", "2021-07-01", None),
    ]
