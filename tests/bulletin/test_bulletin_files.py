"""The bulletin's three files, and the lines in the terminal."""

import json

import pandas as pd
import pytest
from bulletins import bulletin, place
from kedro.io import DatasetError
from mornings import whole_issue

from hazecast.datasets.bulletin import BulletinDataset
from hazecast.datasets.tables import CsvDataset
from hazecast.reporting.bulletin.document import bulletin_document
from hazecast.reporting.bulletin.page import bulletin_page
from hazecast.reporting.bulletin.summary import summary_lines


def written(issue, folder):
    BulletinDataset(str(folder)).save((issue, bulletin_page(issue, None)))
    return folder


def test_the_csv_and_the_json_agree(tmp_path):
    folder = written(whole_issue(), tmp_path)
    rows = pd.read_csv(folder / "bulletin.csv").set_index(["model", "level", "site", "pollutant", "lead_day"])
    assert set(rows["issue_time"]) == {"2021-06-12T07:00:00-08:00"}
    assert rows["note"].str.startswith("simulated").all()
    document = json.loads((folder / "bulletin.json").read_text(), parse_constant=pytest.fail)
    days = {
        (place["level"], place["site"], pollutant, day["lead_day"]): day
        for place in document["places"]
        for pollutant, series in place["pollutants"].items()
        for day in series["days"]
    }
    assert set(days) == set(rows.loc["blend"].index)
    for case, day in days.items():
        for name in ["forecast", "q10", "p_exceed", "aqi", "basis", "leading_pollutant"]:
            assert day[name] == pytest.approx(rows.loc[("blend", *case), name])
        assert day["models"]["ctm"] == pytest.approx(rows.loc[("ctm", *case), "forecast"])
        assert sum(reason["amount"] for reason in day["reasons"]) == pytest.approx(day["forecast"], abs=1e-3)


def test_a_failed_write_leaves_all_three_files_as_they_were(tmp_path, monkeypatch):
    before = {path.name: path.read_bytes() for path in written(whole_issue(), tmp_path).iterdir()}

    def no_room(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(CsvDataset, "save", no_room)
    with pytest.raises(DatasetError):
        BulletinDataset(str(tmp_path)).save((whole_issue(), "another page"))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_name_stays_text_in_a_spreadsheet(tmp_path):
    name = '=1+1 <script>alert("name")</script> 종로구'
    folder = written(bulletin([place("a", [10], name=name)]), tmp_path)
    assert set(pd.read_csv(folder / "bulletin.csv")["name"]) == {f"'{name}"}


def test_the_json_keeps_the_keys_of_format_1():
    document = bulletin_document(whole_issue())
    assert document["format"] == 1
    assert {"notices", "date", "version", "status", "stale", "places", "late_inputs", "scores"} <= set(document)
    site = next(place for place in document["places"] if place["level"] == "site")
    assert {"site", "name", "district", "latitude", "longitude", "issue_time", "pollutants"} <= set(site)
    curves = site["pollutants"]["o3"]["hourly"]
    assert list(curves["observed"]) == ["members", "hour", "value"]
    assert (curves["ml2"]["members"], list(curves["ml2"])) == (4, ["members", "hour", "value", "low", "high"])


def test_the_terminal_names_sites_and_counts_their_alerts():
    places = [place("North", [25, 9], "district"), place("060190011", [40, 10], name="Fresno", district="North")]
    late = [("readings", "pm25", "060190011", "late", 9)]
    assert list(summary_lines(bulletin(places, inputs=late)))[1:] == [
        "  Late: PM2.5 readings at Fresno.",
        "  Day 0 2024-12-05: Alert at 1 site. Worst: Fresno, PM2.5 40.0 ug/m3, unhealthy for sensitive groups",
        "  Day+1 2024-12-06: No alert. Worst: Fresno, PM2.5 10.0 ug/m3, moderate",
    ]
