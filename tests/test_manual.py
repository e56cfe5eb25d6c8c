"""The manual names what exists, and its links lead somewhere."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from backtests import backtest_baselines, score_table
from networks import small_network
from reports import noisy
from support import ROOT, configuration, settings

from hazecast.verification.daily import daily_table

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def table_rows(page, first_heading):
    """The cells of each row, in the tables whose first column has this heading."""
    tables = re.findall(rf"^\| {first_heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", prose(page), re.MULTILINE)
    return [[cell.strip(" `") for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in "".join(tables).splitlines()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https://)([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/(\w+\.md)", prose(ROOT / "README.md"))) == {page.name for page in DOCS.glob("*.md")}


def test_the_code_names_only_pages_that_exist():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("conf/**/*.yml")]
    named = {(path, page) for path in files for page in re.findall(r"docs/\w+\.md", path.read_text("utf-8"))}
    assert named
    assert [(path.name, page) for path, page in named if not (ROOT / page).is_file()] == []


def test_the_page_of_parameters_gives_each_once_with_its_default():
    defaults = dict(configuration("own")["parameters"])
    addresses = defaults["download"].pop("urls")
    defaults = pd.json_normalize(defaults).iloc[0].to_dict() | {"extra_models": defaults["extra_models"]}
    rows = table_rows(DOCS / "parameters.md", "Parameter")
    assert sorted(name for name, _, _ in rows) == sorted([*defaults, "download.urls"])
    for name, default, meaning in rows:
        if name == "download.urls":
            assert re.findall(r"\w+(?=`|$)", meaning) == list(addresses)
        else:
            assert yaml.safe_load(default.replace("STUDY", "own")) == defaults[name], name
    assert [page.name for page in PAGES if table_rows(page, "Parameter")] == ["parameters.md"]


def test_the_page_of_scores_defines_each_once():
    days = np.random.default_rng(0).uniform(5, 60, 70)
    network = small_network(pm25=days.repeat(24) + np.arange(24 * 70) % 2)
    chosen = settings(test_start="2021-07-20")
    blend = noisy(network, chosen, {"blend": 0.1})
    scores = score_table(daily_table([backtest_baselines(network, chosen), blend], network, chosen), network, chosen)
    written = {re.sub(r"^csi_\d$", "csi_k", name) for name in scores["score"]}
    rows = table_rows(DOCS / "scores.md", "Score")
    assert sorted(name for name, *_ in rows) == sorted({*written, "skill"})  # Only the report gives that one.
    assert all(formula and bounds for _, formula, bounds, _, _ in rows)
