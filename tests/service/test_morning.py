"""A morning with everything in place, and mornings without."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mornings import (
    NO_ARCHIVE,
    SETTINGS,
    TODAY,
    issue_from,
    models,
    network,
    renamed,
    whole_issue,
    without_readings,
    without_runs,
)

from hazecast.backtest.driver import ModelForecasts
from hazecast.data.forecasts import QUANTILES
from hazecast.data.network import Guidance
from hazecast.messages.errors import InputError
from hazecast.reporting.bulletin.inputs import input_groups
from hazecast.service.archive import BulletinArchive
from hazecast.service.model_forecasts import forecast_with
from hazecast.service.morning import last_tested_bulletin

DEAD = "simulated 3"


def blend(issue):
    return issue.rows[issue.rows["model"] == "blend"].set_index(["level", "site", "pollutant", "lead_day"])


def bases(issue):
    return blend(issue).groupby("lead_day")["basis"].agg(set).tolist()


def test_a_whole_morning_has_every_place_and_day():
    issue, rows = whole_issue(), blend(whole_issue())
    assert (issue.heading.status, issue.heading.stale, len(issue.inputs)) == ("whole", False, 0)
    assert rows.groupby(["level", "pollutant"]).size().tolist() == [3, 6, 3, 9]
    assert bases(issue) == [{"latest run"}] * 3
    assert (np.diff(rows[list(QUANTILES)]) >= 0).all()
    assert rows["alert"].tolist() == (rows["p_exceed"] >= SETTINGS.alert_probability).tolist()
    assert rows["observed"].isna().all()
    both = rows.loc["site", "simulated 1"]["forecast"].unstack("pollutant")
    indices = pd.DataFrame({name: SETTINGS.scale(name).index_of(values) for name, values in both.items()})
    assert rows.loc["site", "simulated 1", "o3"]["leading_pollutant"].tolist() == indices.idxmax(axis=1).tolist()
    assert issue.hourly.query("model == 'observed'")["hour"].max() == SETTINGS.wall - 1
    curves = issue.hourly.query("model == 'ml2' and pollutant == 'pm25'").pivot(index="hour", columns="site")["high"]
    np.testing.assert_allclose(
        curves["district 01"], curves[["simulated 1", "simulated 2"]].mean(axis=1), equal_nan=False
    )


def test_without_the_latest_run_an_older_one_is_used_as_far_as_it_reaches():
    issue = issue_from(without_runs("2021-06-11T12"))
    assert bases(issue)[:2] == [{"older run"}] * 2
    assert issue.heading.status == "degraded"
    assert set(issue.inputs["state"]) == {"late"}
    assert issue.inputs["age_hours"].between(24 + 6, 48).all()
    assert (blend(issue)["forecast"] != blend(whole_issue())["forecast"]).all()


def test_without_any_run_the_forecast_is_from_observations():
    for changed in [without_runs("2021-06-07"), replace(network(), guidance=())]:
        issue = issue_from(changed)
        assert bases(issue) == [{"observations only"}] * 3
        assert (issue.heading.status, set(issue.inputs["state"])) == ("degraded", {"missing"})
        assert blend(issue)["q90"].notna().all()


def test_a_stitched_series_does_not_cost_the_later_days():
    first_day = network().guidance[0].values.isel(lead=slice(24)).stack(time=["run_time", "lead"])
    times = pd.date_range(first_day["run_time"][0].item(), periods=first_day.sizes["time"], freq="h", unit="s")
    stitched = Guidance("history", first_day.drop_vars(["time", "run_time", "lead"]).assign_coords(time=times))
    changed = without_runs("2021-06-07")
    issue = issue_from(replace(changed, guidance=(*changed.guidance, stitched)))
    assert bases(issue)[1:] == [{"observations only"}] * 2


def test_with_nothing_at_all_it_is_climatology_and_says_first_that_the_data_are_stale():
    issue = issue_from(without_runs("2021-06-01", without_readings("2021-06-01")))
    assert bases(issue) == [{"climatology"}] * 3
    climate = issue.rows[issue.rows["model"] == "climatology"]
    assert blend(issue)["forecast"].tolist() == climate["forecast"].tolist()
    assert issue.heading.notices[0] == "STALE DATA: no monitor has reported in the 279 hours before the issue time."
    assert issue.heading.protocol == "issued"  # It went out on its day.


@pytest.mark.parametrize(("died", "state"), [("2021-06-11T12", "late"), ("2021-03-01", "missing")])
def test_a_dead_monitor_degrades_its_own_site_only(died, state):
    issue = issue_from(without_readings(died, DEAD))
    assert issue.inputs[["site", "state"]].to_numpy().tolist() == [[DEAD, state]]
    assert (issue.heading.status, issue.heading.stale) == ("degraded", False)
    rows, whole = blend(issue).loc["site"], blend(whole_issue()).loc["site"]
    assert rows.index.equals(whole.index)
    assert rows.loc[DEAD, "note"].str.contains("recent observations missing").all()
    pd.testing.assert_frame_equal(rows.drop(DEAD)[["basis", "note"]], whole.drop(DEAD)[["basis", "note"]])


def test_a_pollutant_with_no_recent_reading_anywhere_keeps_its_unit_and_categories():
    rows = blend(issue_from(without_readings("2021-03-01")))
    assert rows.index.equals(blend(whole_issue()).index)
    assert rows[["unit", "forecast_category", "category_name", "aqi"]].notna().all(axis=None)


def test_a_site_with_no_valid_reading_is_named():
    sites, observations = network().sites, network().observations
    sites = pd.concat([sites, sites[-1:].set_axis(pd.Index(["zeros"], name="site")).assign(name="Old Mill")])
    guidance = tuple(
        replace(source, values=source.values.reindex(site=sites.index), members=None) for source in network().guidance
    )
    issue = issue_from(
        replace(network(), sites=sites, observations=observations.reindex(site=sites.index), guidance=guidance)
    )
    assert issue.heading.notices[0].startswith("Air quality is not forecast at Old Mill: without a valid reading")
    assert issue.inputs[["site", "state"]].to_numpy().tolist() == [["zeros", "not reporting"]]


def test_another_networks_inputs_give_no_bulletin():
    with pytest.raises(InputError, match="none of these sites is known to the models in service"):
        issue_from(renamed(network()))


def test_a_brief_gap_at_one_monitor_is_only_listed():
    issue = issue_from(without_readings("2021-06-12T08", DEAD))
    assert (issue.heading.status, issue.inputs["site"].tolist()) == ("whole", [DEAD])


def test_inputs_unlike_any_in_training_are_flagged():
    observations = network().observations.copy(deep=True)
    observations["pm25"].loc[DEAD, "2021-06-11":] = 3000
    issue = issue_from(replace(network(), observations=observations))
    assert blend(issue).loc["site", DEAD]["unusual"].all()
    assert issue.rows["observed"].isna().all()
    assert "outside anything seen in training" in issue.heading.notices[-1]
    assert issue.heading.status == "whole"


def test_a_file_that_was_left_out_degrades_the_issue():
    heading = issue_from(network(), unread=["guidance.csv: cut short"]).heading
    assert (heading.status, heading.notices[0]) == ("degraded", "Left out: guidance.csv: cut short")


def test_earlier_issues_give_the_change_and_the_scores_and_a_damaged_one_is_named(tmp_path):
    issued = BulletinArchive(tmp_path)
    before = [issued.add(issue_from(network(), TODAY - pd.Timedelta(days=back)), lambda _: "")[0] for back in (2, 1)]
    issue = issue_from(network(), issued=issued)
    now, then = (blend(made).loc["site", DEAD, "pm25"] for made in (issue, before[1]))
    np.testing.assert_allclose(now["change"], [*(now["forecast"][:2] - then["forecast"][1:].to_numpy()), np.nan])

    day = network().observations["pm25"].sel(time=slice("2021-06-11T08", "2021-06-12T07")).mean("time")
    errors = blend(before[0]).loc["site"].xs(("pm25", 1), level=[1, 2])["forecast"] - day.to_series()
    scores = issue.scores.set_index(["level", "pollutant", "lead_day", "model"]).sort_index()
    assert scores.loc["site", "pm25", 1, "blend"][["n", "rmse"]].tolist() == [
        3,
        pytest.approx((errors**2).mean() ** 0.5),
    ]

    damaged = issued.path(before[0].heading.date, 1) / "forecasts.parquet"
    damaged.write_bytes(b"")
    after = issue_from(network(), issued=issued)
    assert (after.heading.status, str(damaged) in after.heading.notices[0]) == ("degraded", True)
    assert blend(after)["forecast"].equals(blend(issue)["forecast"])


def test_a_backtests_last_morning_is_the_bulletin_that_the_models_would_have_issued():
    made = forecast_with(models(), network(), SETTINGS, pd.date_range(end=TODAY, periods=2))
    with_paper = pd.concat([made.forecasts, made.forecasts.assign(protocol="paper", forecast=0.0)])
    found = last_tested_bulletin(ModelForecasts(with_paper, *made[1:]), network(), NO_ARCHIVE, SETTINGS)
    assert (found.heading.date, found.heading.status) == (TODAY.date(), "whole")
    pd.testing.assert_frame_equal(blend(found).sort_index(), blend(whole_issue()).sort_index(), atol=1e-4)
    assert [len(found.hourly), len(found.reasons)] == [len(whole_issue().hourly), len(whole_issue().reasons)]


def test_sites_of_one_name_are_told_apart_in_the_notices():
    silent = without_readings("2021-06-11T12", ["simulated 2", DEAD])
    issue = issue_from(replace(silent, sites=silent.sites.assign(name=["Berkeley", "Alameda", "Alameda"])))
    names = ["Alameda (simulated 2)", "Alameda (simulated 3)"]
    assert f"PM2.5 readings were late at {', '.join(names)}." in issue.heading.notices
    assert input_groups(issue)[0].sites == names
