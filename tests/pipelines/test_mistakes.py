"""A user's mistake gives one message, and a hint in the user's own words."""

import click
import pytest
from click.testing import CliRunner
from kedro.config import OmegaConfigLoader
from kedro.framework.project import configure_project
from kedro.pipeline import Pipeline
from support import ROOT

from hazecast import cli
from hazecast.messages.errors import RunFirst


@pytest.fixture
def typed(monkeypatch):
    """Runs the command with `job` in place of Kedro's session."""
    monkeypatch.chdir(ROOT)
    configure_project("hazecast")

    def run(job, *words, program="kedro"):
        monkeypatch.setattr(cli, "kedro_run", click.Command("run", callback=lambda **_: job()))
        return CliRunner().invoke(cli.run, words, prog_name=program)

    return run


def refuse():
    raise RunFirst("None.", "train")


@pytest.mark.parametrize(("program", "hint"), [("kedro", "kedro run"), ("hazecast", "hazecast")])
def test_a_hint_is_the_command_as_it_was_typed(typed, program, hint):
    result = typed(refuse, "--env", "own", "--params", "output_dir=my out,forests.trees=3", program=program)
    command = f"{hint} --pipelines train --env own --params 'output_dir=my out,forests.trees=3'"
    assert (result.exit_code, result.stderr) == (1, f"Error: None. First run: {command}\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--pipelines forcast", "no pipeline 'forcast'"),
        ("--env lvie", "no study 'lvie'"),
        ("--params protocols=[", "Invalid value for '--params'"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_runs(typed, words, cause):
    result = typed(pytest.fail, *words.split())
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_kedros_and_the_systems_refusals_are_one_line_and_a_bug_keeps_its_traceback(typed, tmp_path):
    (tmp_path / "parameters.yml").write_text("issue_hour: [7")
    for job, cause in [
        (lambda: Pipeline([]).only_nodes("verfy"), "verfy"),
        (lambda: OmegaConfigLoader(str(tmp_path))["parameters"], "parameters.yml"),
        (tmp_path.read_text, str(tmp_path)),
    ]:
        result = typed(job)
        [line] = result.stderr.splitlines()
        assert (result.exit_code, cause in line) == (1, True)
    assert isinstance(typed(lambda: 1 / 0).exception, ZeroDivisionError)
