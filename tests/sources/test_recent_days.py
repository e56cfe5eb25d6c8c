"""The last days must be those of a full read, however the files grew and whatever befell the cache."""

import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from agencies import samples
from input_files import SETTINGS, write
from model_files import site_in_cell, write_wrf

from hazecast.data.cuts import known_at, since
from hazecast.data.network_file import read_network, write_network
from hazecast.messages.errors import InputError
from hazecast.simulation import network as simulation
from hazecast.sources import mapped_file, read_cache
from hazecast.sources.assembly import assemble
from hazecast.sources.folder import folder_inputs
from hazecast.sources.grids import extraction
from hazecast.sources.history import History

START, DAY, HOUR = pd.Timestamp("2021-01-01"), pd.Timedelta(days=1), pd.Timedelta(hours=1)
DAYS = 5
SITES = {"sites.csv": "site,timezone\na,UTC\nb,Asia/Seoul\ndead,UTC\n"}
PM25 = "pm25 [ug/m3]"


def readings(days):
    """In order of time. One monitor sticks for the four days up to day 296, and one dies in its first week."""
    hours = np.repeat(np.arange(24 * days), 3)
    rows = pd.DataFrame({"site": ["a", "b", "dead"] * 24 * days, "time": START + hours * HOUR})
    rows[PM25] = np.random.default_rng(0).uniform(5, 60, len(rows)).round(1)
    rows.loc[(rows["site"] == "a") & (hours // 24 >= 293) & (hours // 24 <= 296), PM25] = 2.0
    return rows[(rows["site"] != "dead") | (hours < 100)]


def runs(days):
    rows = pd.MultiIndex.from_product(
        [["a"], days, range(0, 48, 3), ["x", "y"]], names=["site", "day", "lead", "member"]
    )
    rows = rows.to_frame(index=False)
    rows["run_time"] = (START + rows["day"] * DAY).dt.tz_localize("UTC")
    rows["time"] = rows["run_time"] + rows["lead"] * HOUR
    rows[PM25] = rows.pop("day") % 50 + rows["lead"] + (rows["member"] == "x")
    return rows


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "out" / "cache.sqlite", tmp_path / "out" / "network.nc")


@pytest.fixture
def parsed_rows(monkeypatch):
    counts, read_table = [], mapped_file.read_table

    def counting(*arguments):
        table = read_table(*arguments)
        counts.append(len(table.rows))
        return table

    monkeypatch.setattr(mapped_file, "read_table", counting)
    return counts


def assert_part_of(recent, whole, before=None):
    hours = recent.observations.indexes["time"]
    assert len(hours) == 24 * DAYS
    assert hours[-1] + HOUR == (before or whole.observations.indexes["time"][-1] + HOUR)
    expected = since(known_at(whole, before) if before else whole, hours[0])
    pd.testing.assert_frame_equal(recent.sites, whole.sites)
    pd.testing.assert_frame_equal(recent.official, expected.official)
    xr.testing.assert_equal(recent.observations, expected.observations.reindex(time=hours))
    for own, other in zip([*recent.guidance, recent.fields], [*expected.guidance, expected.fields], strict=True):
        if own or other:
            xr.testing.assert_equal(own.values, other.values)
            if not before and other.members:
                xr.testing.assert_equal(own.members, other.members)


def check(history, inputs, before=None):
    recent = history.recent(inputs, SETTINGS, before, DAYS)
    assert recent.unread == []
    assert_part_of(recent.network, assemble(inputs, SETTINGS)[0], before)
    return recent.network


LAYOUTS = {
    "appended": lambda rows, new: rows,
    "appended to an export by site": lambda rows, new: pd.concat([rows[~new].sort_values("site"), rows[new]]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_csv_is_parsed_again_only_when_it_changes(tmp_path, history, parsed_rows, layout):
    record = readings(302)
    for days in (300, 302):
        rows = record[record["time"] < START + days * DAY].copy()
        rows.loc[rows["time"] == START + 298 * DAY, PM25] = days / 8  # A correction, of changing length.
        text = LAYOUTS[layout](rows, rows["time"] >= START + 300 * DAY).to_csv(index=False, lineterminator="\r\n")
        inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": "Hourly data\n\n" + text + "\r\n"}))
        parsed_rows.clear()
        network = check(history, inputs)
        assert network.observations["pm25"].sel(site="a", time=START + 298 * DAY) == days / 8
    parsed_rows.clear()
    history.recent(inputs, SETTINGS, days=DAYS)
    assert parsed_rows == []


def test_a_fault_that_began_before_the_days_is_removed_from_them(tmp_path, history):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(301).to_csv(index=False)}))
    assert check(history, inputs).observations["pm25"].sel(site="a")[:24].isnull().all()


@pytest.mark.parametrize("note", ["plain", "two\nlines"])
def test_late_rows_and_changes_to_old_ones_are_seen(tmp_path, history, note):
    rows, path = readings(100).assign(note=note), tmp_path / "observations.csv"
    lately, long_ago = START + 97 * DAY, START + 18 * DAY
    rows.loc[rows["time"].isin([lately, long_ago]), PM25] = 11.1
    late = rows["time"] == lately

    def reading(time):
        """At site a, as a morning two days later has it."""
        network = check(history, folder_inputs(tmp_path), time + 2 * DAY + 7 * HOUR)
        return network.observations["pm25"].sel(site="a", time=time).item()

    write(tmp_path, SITES | {path.name: rows[~late].to_csv(index=False)})
    assert np.isnan(reading(lately))
    write(tmp_path, {path.name: pd.concat([rows[~late], rows[late]]).to_csv(index=False)})
    assert [reading(lately), reading(long_ago)] == [11.1, 11.1]

    # The hardest change to see keeps the file's size, its first and last rows, and its date, as `cp -p` can.
    before, text = path.stat(), path.read_text()
    path.write_text(re.sub(rf"(a,({lately}|{long_ago})),11.1", r"\1,22.2", text))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert [reading(lately), reading(long_ago)] == [22.2, 22.2]


def test_a_growing_parquet_file_new_guidance_and_issued_forecasts(tmp_path, history, parsed_rows):
    issued = pd.DataFrame({"site": "b", "issue_time": START + np.arange(101) * DAY + 5 * HOUR, "pollutant": "pm25"})
    issued = issued.assign(date=issued["issue_time"].dt.date, category="good")
    for days in (100, 101):
        write(tmp_path, SITES | {"guidance.csv": runs(range(days)).to_csv(index=False)})
        write(tmp_path, {"official.csv": issued[:days].to_csv(index=False)})
        readings(days).to_parquet(tmp_path / "observations.parquet")
        parsed_rows.clear()
        network = check(history, folder_inputs(tmp_path))
    assert len(network.official) == DAYS - 1  # The first was issued the evening before, in UTC.
    before = START + 50 * DAY + 7 * HOUR
    [earlier] = check(history, folder_inputs(tmp_path), before).guidance
    assert list(earlier.members.indexes["run_time"]) == [START + day * DAY for day in (48, 49, 50)]


def test_silent_and_broken_inputs_leave_the_rest(tmp_path, history):
    files = {"observations.csv": readings(40).to_csv(index=False), "guidance_old.csv": runs([0]).to_csv(index=False)}
    files |= {
        "guidance_new.csv": runs([45]).to_csv(index=False),
        "guidance_cut.csv": "site,run_time,time,x\na,2021-02-01,2021-02",
    }
    inputs = folder_inputs(write(tmp_path, SITES | files))
    network, [cause] = history.recent(inputs, SETTINGS, days=DAYS)
    assert "guidance_cut.csv: cannot be read" in cause
    assert [source.name for source in network.guidance] == ["guidance_new.csv"]
    assert network.sites_measuring("pm25") == ["a", "b"]
    later = history.recent(inputs, SETTINGS, START + 200 * DAY, DAYS).network
    assert (later.pollutants, later.guidance, len(later.dates)) == ([], (), DAYS + 1)
    write(tmp_path, {"observations.csv": "site,time\n"})
    with pytest.raises(InputError, match=r"observations\.csv: the file has a header but no rows"):
        history.recent(inputs, SETTINGS, days=DAYS)


def change(cache, statement):
    with closing(sqlite3.connect(cache)) as database, database:
        database.execute(statement)


DAMAGE = {
    "overwritten": lambda cache: cache.write_text("damaged" * 100),
    "cut short": lambda cache: cache.write_bytes(cache.read_bytes()[:5000]),
    "rows changed": lambda cache: change(cache, "UPDATE contents SET rows = substr(rows, 9)"),
    "rows lost": lambda cache: change(cache, "DELETE FROM contents"),
    "dates changed": lambda cache: change(cache, "UPDATE entries SET last = 0"),
    "another layout": lambda cache: change(cache, "ALTER TABLE entries DROP COLUMN checksum"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_made_again(tmp_path, history, parsed_rows, damage):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(9).to_csv(index=False)}))
    history.recent(inputs, SETTINGS, days=DAYS)
    DAMAGE[damage](history.cache)
    check(history, inputs)
    parsed_rows.clear()
    history.recent(inputs, SETTINGS, days=DAYS)
    assert parsed_rows == []


def test_a_cache_that_is_held_or_cannot_be_made_is_done_without(tmp_path, history, monkeypatch):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(9).to_csv(index=False)}))
    check(replace(history, cache=tmp_path / "sites.csv" / "cache.sqlite"), inputs)
    history.cache.parent.mkdir()
    monkeypatch.setattr(read_cache, "LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(history.cache, isolation_level=None)) as other_run:
        other_run.execute("BEGIN IMMEDIATE")
        check(history, inputs)


def test_a_run_that_waits_for_the_cache_does_not_block_the_one_that_holds_it(tmp_path, history):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(9).to_csv(index=False)}))
    history.recent(inputs, SETTINGS, days=DAYS)
    with ThreadPoolExecutor(1) as pool, closing(sqlite3.connect(history.cache, 2, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        holder.execute("DELETE FROM entries")
        waiting = pool.submit(history.recent, inputs, SETTINGS, days=DAYS)
        assert not wait([waiting], 0.3).done
        holder.execute("COMMIT")
        assert waiting.result().unread == []


def test_blank_and_mistyped_rows_do_not_move_the_end(tmp_path, history):
    text = readings(30).to_csv(index=False) + "a,2021-06-01 00:00,\na,2061-01-30 00:00,5\n"
    network = history.recent(folder_inputs(write(tmp_path, SITES | {"observations.csv": text})), SETTINGS).network
    assert network.observations.indexes["time"][-1] == START + 30 * DAY - HOUR


def test_other_conventions_are_not_served_from_the_cache(tmp_path, history):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(9).to_csv(index=False)}))
    ends = SETTINGS.model_copy(update={"observation_stamp": "end"})
    check(history, inputs)
    assert_part_of(history.recent(inputs, ends, days=DAYS).network, assemble(inputs, ends)[0])


def test_a_station_that_only_old_files_name_is_still_a_site(tmp_path, history):
    old = samples.airnow(samples.from_start(7, 8), site="060010011").replace(b"07/", b"01/")
    files = {"airnow/old.dat": old, "airnow/new.dat": samples.airnow(samples.from_start(*range(1, 200)))}
    inputs = samples.inputs(tmp_path, files, observations=[{"format": "airnow", "files": "airnow"}])
    for _ in range(2):
        assert list(check(history, inputs).sites.index) == [samples.SITE, "060010011"]


@pytest.mark.parametrize("run_time", ["header", "stitched"])
def test_each_model_file_is_opened_once(tmp_path, history, monkeypatch, run_time):
    latitude, longitude = site_in_cell(2, 2)
    grid = {"format": "wrf", "files": "wrf", "name": "WRF"}
    study = {
        "sites": [{"site": "a", "timezone": "UTC", "latitude": latitude, "longitude": longitude}],
        "observations": [{"files": "o.csv", "skip_other_sites": True}],
        "guidance": [grid | {"run_time": run_time}],
        "fields": grid | {"levels": [0], "resolution_degrees": 0.2, "margin_degrees": 1},
    }
    opened, read = [], extraction.READERS["wrf"]
    monkeypatch.setitem(
        extraction.READERS, "wrf", lambda path, request: opened.append(path.name) or read(path, request)
    )
    for days in [(0, 34, 37), (38,)]:
        for day in days:
            write_wrf(tmp_path / "wrf" / str(day), START + day * DAY, range(0, 73, 6), RAINC=day, RAINNC=0)
        inputs = samples.inputs(tmp_path, {"o.csv": readings(40).to_csv(index=False)}, **study)
        opened.clear()
        network = history.recent(inputs, SETTINGS, days=DAYS).network
    assert opened == ["38", "38"]
    assert_part_of(network, assemble(inputs, SETTINGS)[0])


def test_a_simulation_is_read_from_its_saved_network_while_that_is_current(history, monkeypatch):
    recipe = simulation.Simulation(start="2021-01-01", end="2021-02-01", sites=2, members=2, field_levels=[0])
    whole = assemble(recipe.inputs(), SETTINGS)[0]
    history.saved_network.parent.mkdir()
    write_network(whole, history.saved_network)
    check(history, recipe.model_copy(update={"seed": 1}).inputs())
    monkeypatch.setattr(simulation._World, "observations", None)
    for before in (None, START + 20 * DAY):
        assert_part_of(history.recent(recipe.inputs(), SETTINGS, before, DAYS).network, whole, before)


def test_a_network_is_cut_to_what_had_ended_begun_and_been_issued(tmp_path):
    files = {
        "o.csv": readings(3).iloc[::9].to_csv(index=False),
        "g.csv": runs(range(3)).to_csv(index=False),
        "official.csv": "site,issue_time,date,pollutant,category\nb,2021-01-02 13:00,2021-01-03,pm25,good\n",
    }
    study = {
        "observations": [{"files": "o.csv", "period_hours": 3, "last_date": "2021-01-02"}],
        "official": "official.csv",
    }
    whole = samples.network(
        tmp_path, SITES | files, sites="sites.csv", guidance=[{"files": "g.csv", "name": "g"}], **study
    )

    def ends(hour, *delays, network=whole):
        known = known_at(network, START + DAY + hour * HOUR, *delays)
        observed = known.observations["pm25"].sel(site="a").dropna("time").indexes["time"][-1]
        return (observed - START) // HOUR, known.guidance[0].values.sizes["run_time"], len(known.official)

    assert [ends(2), ends(3), ends(4), ends(4, 2, 5)] == [(23, 2, 0), (26, 2, 0), (26, 2, 1), (23, 1, 1)]
    assert ends(4, 0, 5, network=replace(whole, guidance=(replace(whole.guidance[0], delay_hours=1),)))[1] == 2


def test_dated_files_are_one_source_in_which_later_files_correct_earlier_ones(tmp_path, history, parsed_rows, caplog):
    rows = readings(12)
    files = {"observations.csv": rows[rows["time"] < START + 10 * DAY].to_csv(index=False)}
    files |= {"observations old.csv": "", "guidance_wrf_2021-01-10T00.csv": runs([9]).to_csv(index=False)}
    check(history, folder_inputs(write(tmp_path, SITES | files)))
    assert "observations old.csv is not read" in caplog.text
    new = rows[rows["time"] >= START + 9 * DAY].assign(**{PM25: lambda rows: rows[PM25] + 100})
    write(tmp_path, {"observations_20210112.csv": new.to_csv(index=False)})
    write(tmp_path, {"guidance_wrf_2021-01-11T00.csv": runs([10]).drop(columns="member")[::2].to_csv(index=False)})
    parsed_rows.clear()
    network = check(history, folder_inputs(tmp_path))
    assert parsed_rows[:2] == [len(new), 16]
    assert network.observations["pm25"].sel(site="a", time=START + 9 * DAY) == new[PM25].iloc[0]
    assert [(source.name, source.values.sizes["run_time"]) for source in network.guidance] == [("guidance_wrf", 2)]
    write(tmp_path, {"guidance_wrf_2020.csv": runs([9]).drop(columns="run_time").to_csv(index=False)})
    with pytest.raises(InputError, match="some files of this source have a run_time"):
        assemble(folder_inputs(tmp_path), SETTINGS)


def test_two_readings_at_once_with_different_settings_both_succeed(tmp_path, history):
    inputs = folder_inputs(write(tmp_path, SITES | {"observations.csv": readings(9).to_csv(index=False)}))
    stamps = [SETTINGS.model_copy(update={"observation_stamp": stamp}) for stamp in ("start", "end")] * 2
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda own: history.recent(inputs, own, days=DAYS).network, stamps))
    for network, own in zip(found, stamps, strict=True):
        assert_part_of(network, assemble(inputs, own)[0])


def test_the_last_days_lose_a_wrong_unit_and_name_it_with_the_unlisted_sites(tmp_path, history):
    rows = readings(60).rename(columns={PM25: "o3 [ppb]"})
    rows.loc[(rows["site"] == "a") & (rows["time"] >= START + 50 * DAY), "o3 [ppb]"] /= 1000
    files = {"sites.csv": "site,timezone\na,UTC\nc,UTC\n", "observations.csv": rows.to_csv(index=False)}
    inputs = folder_inputs(write(tmp_path, files))
    recent = history.recent(inputs, SETTINGS, START + 60 * DAY, 20).network
    assert recent.unlisted_sites == ("b",)
    assert [doubt[:4] for doubt in recent.doubts] == [("a", "o3", START + 50 * DAY, START + 60 * DAY - HOUR)]
    assert recent.observations["o3"].count() == 24 * 10
    assert history.recent(inputs, SETTINGS, START + 49 * DAY, 20).network.doubts == ()
    write_network(whole := assemble(inputs, SETTINGS)[0], history.saved_network)
    saved = read_network(history.saved_network)
    assert (saved.doubts, saved.unlisted_sites) == (whole.doubts, ("b", "dead")) == (recent.doubts, ("b", "dead"))
