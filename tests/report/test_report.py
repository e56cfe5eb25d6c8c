"""What the report's tables and files hold."""

import base64
import io
import json
import re
import sys

import numpy as np
import pandas as pd
import pytest
from browser import layout_faults, opened
from fontTools.ttLib import TTFont
from joblib.externals.loky import ProcessPoolExecutor
from matplotlib.figure import Figure
from PIL import Image
from reports import EXTRA_MODEL, bare_report, day_one, full_report

from hazecast.datasets.report import ExhibitsDataset, PreviewDataset
from hazecast.messages.errors import InputError
from hazecast.reporting.figures import PointLabels, styled
from hazecast.reporting.outlines import Outlines, read_geojson
from hazecast.reporting.report.drawing import draw
from hazecast.reporting.report.panels import grid
from hazecast.verification.references import NAIVE


@pytest.fixture
def full():
    return full_report()


@pytest.fixture
def bare():
    return bare_report()


def test_every_exhibit_is_made_where_the_data_allow(full):
    report = full.report
    names = [name for name in report.figures if name.startswith(("pm25", "o3"))]
    missing = {name for name in names if report.figures[name] is None and report.tables[name] is None}
    ozone = ["official_figure", "official_table", "lstm_steps", "lstm_importance", "lstm_inputs", "forest_predictors"]
    assert missing == {"pm25_switch_sweep", *(f"o3_{name}" for name in ozone)}
    assert all(figure.startswith(b"%PDF") for figure in report.figures.values() if figure)
    assert all(set(table["note"]) == {"simulated"} for table in report.tables.values() if table is not None)
    assert all("Simulated" in card for card in report.page.split("<figure")[1:] if "<svg" in card)


def test_the_tables_agree_with_daily_csv(full):
    tables, daily = full.report.tables, day_one(full.daily).dropna(subset="observed")
    wide = (
        daily.query("model != 'official'")
        .pivot(index=["site", "date", "observed"], columns="model", values="forecast")
        .dropna()
    )
    rmse = np.sqrt((wide.sub(wide.index.get_level_values("observed"), axis=0) ** 2).mean())
    statistics = day_one(tables["pm25_statistics"], season="all").set_index("model")
    assert statistics["rmse"].to_dict() == pytest.approx(rmse.to_dict(), abs=1e-5)
    assert set(statistics["n"]) == {len(wide)}
    skill = day_one(tables["pm25_skill_by_lead"], model="blend", reference="ctm").iloc[0]
    assert skill["skill_low"] < skill["skill"] == pytest.approx(100 - 100 * rmse["blend"] / rmse["ctm"])
    blend = daily.query("model == 'blend'").set_index(["site", "date", "observed"]).loc[wide.index].reset_index()
    skill = day_one(tables["pm25_skill_by_lead"], model="blend", against="best_naive").iloc[0]
    assert skill["skill"] == pytest.approx(100 - 100 * rmse["blend"] / rmse[list(NAIVE)].min())
    alerts, events = blend["p_exceed"] >= 0.33, blend["observed"] >= 35.5
    chosen = day_one(tables["pm25_alert_table"], alert_probability=0.33).iloc[0]
    assert (chosen["hits"], chosen["false_alarms"]) == ((alerts & events).sum(), (alerts & ~events).sum())
    counts = day_one(tables["pm25_contingency"], model="blend").set_index("forecast_category")
    assert counts.loc["good", "moderate"] == len(blend.query("forecast_category == 1 and observed_category == 2")) > 0
    scores = day_one(full.scores, model="blend", grouping="all").set_index("score")["value"]
    assert scores["interval_coverage_80"] == pytest.approx(100 * blend.eval("q10 <= observed <= q90").mean())
    assert scores["brier"] == pytest.approx(((blend["p_exceed"] - events) ** 2).mean(), abs=1e-6)
    assert tables["pm25_episode_peaks"]["observed"].iloc[0] == blend["observed"].max()


def test_people_who_always_say_moderate_are_right_on_moderate_days_only(full):
    rows = day_one(full.report.tables["pm25_official_table"], model="blend", region="all", season="all")
    right = (rows["both"] + rows["official_only"]).set_axis(rows["observed_category"])
    assert right.pop("moderate") == pytest.approx(100)
    assert set(right) == {0}


def test_the_reasons_leave_out_the_starting_value(full):
    moves = full.report.tables["pm25_blend_reasons"].set_index("reason")["mean_move"]
    assert moves.to_dict() == {"wind": 2, "rain": 0.5}


def test_a_section_without_data_says_what_it_needs(bare):
    page = bare.report.page
    for needs in ["latitude and longitude", "categories, and the korea standard has none for ozone", "both protocols"]:
        assert f"this needs {needs}" in page
    assert "run the blend pipeline" in page
    assert "There is no raw model" in page
    assert "simulated" not in page.lower()
    assert not re.search(r">\s*(nan|inf|None)\b", page)


def test_a_researchers_model_is_in_the_tables_and_figures(full):
    for name in ("statistics", "bad_days", "skill_by_lead", "site_scores", "taylor_diagram", "category_skill"):
        assert EXTRA_MODEL in set(full.report.tables[f"pm25_{name}"]["model"]), name
    for name in ("skill_by_lead", "ratios", "nmb_maps", "roc_fixed_event"):
        assert EXTRA_MODEL in full.report.page.partition(f'id="pm25_{name}"')[2].partition("</figure>")[0], name


def test_table_files_carry_their_units(full):
    tables = full.report.tables
    assert set(tables["o3_statistics"]["units"]) == {"ppb: rmse, bias; %: nmb, nme"}
    assert set(tables["pm25_bad_days"]["units"]) == {"%: pod, pod_low, pod_high, far, far_low, far_high"}
    assert re.fullmatch(r"ug/m3: observed, .*\bblend\b.*", tables["pm25_episode_peaks"]["units"][0])
    assert all("units" in table for table in tables.values() if table is not None)


def test_figure_files_embed_truetype_fonts_only(full):
    for figure in filter(None, full.report.figures.values()):
        assert b"/Type3" not in figure
        assert b"/FontFile2" in figure


def test_the_days_after_a_bad_day_and_onsets_agree_with_daily_csv(full):
    days = day_one(full.daily).dropna(subset="observed").set_index(["site", "date"])
    blend = days.query("model == 'blend'").assign(last_day=days.query("model == 'persistence'")["forecast"])
    table = day_one(full.report.tables["pm25_bad_day_situations"]).set_index("situation")
    for situation, rule in {"After a bad day": "last_day >= 35.5", "Onsets": "last_day < 35.5 <= observed"}.items():
        rows, shown = blend.query(rule), table.loc[situation]
        assert shown["n"] == len(rows) > 0
        assert shown["interval_coverage_80"] == pytest.approx(100 * rows.eval("q10 <= observed <= q90").mean())
        assert shown["mean_chance"] == pytest.approx(100 * rows["p_exceed"].mean(), abs=1e-4)


def test_the_page_carries_the_letters_of_korean_names(full):
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"font/woff;base64,([^)]+)", full.report.page)[1])))
    assert set(map(ord, "종로구서울수도권")) <= set(font.getBestCmap())
    assert b"DroidSansFallback" in full.report.figures["pm25_station_map"]


def test_saved_tables_keep_names_as_text_and_stale_files_go(full, bare, tmp_path):
    tables = ExhibitsDataset(str(tmp_path), ".csv")
    tables.save(full.report.tables)
    assert '"\'=1+1"' in (tmp_path / "pm25_data_health.csv").read_text("utf-8-sig")
    assert not any('"=1+1' in path.read_text("utf-8-sig") for path in tmp_path.iterdir())
    (tmp_path / "pm25_mine.csv").touch()
    tables.save(bare.report.tables)
    assert [path.name for path in tmp_path.glob("pm25*")] == ["pm25_mine.csv"]


def test_kedro_viz_gets_both_pollutants_in_one_picture(full, tmp_path):
    images, dataset = full.report.previews["skill_by_lead"], PreviewDataset(str(tmp_path / "skill.png"))
    dataset.save(images)
    assert Image.open(io.BytesIO(base64.b64decode(dataset.preview()))).height == images[0].height + images[1].height


def test_a_report_of_next_to_nothing_looks_right_in_a_browser(bare, tmp_path):
    (tmp_path / "report.html").write_text(bare.report.page, "utf-8")
    with opened(tmp_path / "report.html") as page:
        assert "no bad days" in page.locator(".verdicts").inner_text()
        for tab in page.locator(".tabs a").all():
            tab.click()
            assert layout_faults(page) == []


def test_the_browser_check_finds_faults(tmp_path):
    with styled():
        figure = Figure((3, 2), layout="constrained")
        axes = figure.subplots()
        axes.plot([0, 1])
        for text in ("one", "two"):
            axes.text(0.5, 0.5, text)
    svg = draw(figure, "clash", "clash", "", "", with_preview=False).pieces.panels[0].svg
    (tmp_path / "page.html").write_text(f'<div style="width: 600px">{svg}</div>')
    with opened(tmp_path / "page.html") as page:
        faults = layout_faults(page)
    assert 'at 1366px, clash: chart: "one" overlaps "two"' in faults
    assert "at 390px, the page is 608px wide" in faults


def test_a_worker_draws_what_this_process_would_and_loads_no_model():
    def job():
        with styled():
            figure, panels = grid(2, "Observed", "Forecast")
            PointLabels(panels[0], [("종로구", 0.5, 0.5)])
        return figure, "name", "Title", "Heading", "종로구", True

    with ProcessPoolExecutor(1) as pool:
        there = pool.submit(draw, *job()).result()
        loaded = pool.submit(lambda: set(sys.modules)).result()
    assert there == draw(*job())
    assert not loaded & {"pandas", "sklearn", "torch"}


def test_panels_in_every_row_share_one_scale():
    first, *others = grid(6)[1]
    first.set_ylim(5, -2)
    assert {axes.get_ylim() for axes in others} == {(5, -2)}


def test_packaged_outlines_put_land_and_sea_in_their_places():
    for inland, offshore in [((127.5, 36.5), (125.5, 36.5)), ((-123.0, 45.0), (-125.0, 45.0))]:
        land = Outlines.around(pd.DataFrame([inland, offshore], columns=["longitude", "latitude"])).land
        assert land.contains_points([inland, offshore]).tolist() == [True, False]


def test_the_users_geojson_replaces_the_packaged_outlines(tmp_path):
    ring = [[126.9, 37.4, 0], [127.1, 37.4, 0], [127.0, 37.6, 0], [126.9, 37.4, 0]]
    shapes = [{"type": "MultiPolygon", "coordinates": [[ring]]}, {"type": "Point", "coordinates": [127, 37]}, None]
    features = [{"type": "Feature", "geometry": shape} for shape in shapes]
    (tmp_path / "map.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8-sig")
    outlines = Outlines.around(pd.DataFrame({"longitude": [127.0], "latitude": [37.5]}), str(tmp_path / "map.json"))
    assert outlines.borders.vertices.tolist() == [point[:2] for point in ring]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<kml>", "cannot be read as GeoJSON"),
        ("[]", "cannot be read as GeoJSON"),
        ('{"type": "Point", "coordinates": [1, 2]}', "holds no lines"),
        ('{"type": "LineString", "coordinates": [[953900, 1952000], [953950, 1952100]]}', "not in degrees"),
    ],
)
def test_bad_outlines_are_refused_by_name(tmp_path, text, cause):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(InputError, match=f"outlines: .*map.json.* {cause}"):
        read_geojson(str(tmp_path / "map.json"))
