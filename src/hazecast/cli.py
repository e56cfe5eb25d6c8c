"""The project's commands, with users' errors turned into one message and an exit status."""

import copy
import os
import pkgutil
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.project import settings
from yaml import YAMLError

import hazecast.pipelines
from hazecast.data.pollutants import POLLUTANTS
from hazecast.download.site_search import sites
from hazecast.messages.errors import InputError, RunFirst, users_error
from hazecast.project.configuration import dotted, studies
from hazecast.project.folders import DEFAULT_STUDY, project_folder
from hazecast.project.hooks import TRACKING
from hazecast.project.issue_hours import open_hours, runs_by_hour
from hazecast.project.sessions import hourly_sessions
from hazecast.service.errors import HeldBack, NothingToForecast

if TYPE_CHECKING:
    from hazecast.datasets.forecasters_files import ForecastersFiles
    from hazecast.service.settings import Agency

NOT_MADE, DEGRADED = 1, 3
"""Exit statuses. Click gives 2 to a command that it cannot understand."""
OPTION_CHECKERS = ("kedro.pipeline.pipeline", "kedro.runner", "kedro.utils", "kedro.config", "omegaconf", "yaml")
"""Modules that raise only over what the user typed or configured."""


def _explained(option: click.Parameter) -> click.Parameter:
    """Kedro's option, with a value that YAML cannot read refused like any other."""
    parse, option = option.callback, copy.copy(option)

    def callback(*arguments: Any) -> Any:
        try:
            return parse(*arguments)  # type: ignore[misc]
        except YAMLError as error:
            raise click.BadParameter(" ".join(str(error).split())) from error

    option.callback = parse and callback
    return option


RUN_OPTIONS = [_explained(option) for option in kedro_run.params]
STUDY_OPTIONS = [option for option in RUN_OPTIONS if option.name in ("env", "conf_source", "params")]


@click.group(name="hazecast")
def cli() -> None:
    """Commands that replace Kedro's own, or add to them."""


cli.add_command(sites)


@cli.command(params=RUN_OPTIONS, help=kedro_run.help)
def run(**options: Any) -> None:
    asked = [*options["pipelines"], *filter(None, [options["pipeline"]])]
    _check_pipelines(asked)
    TRACKING.command_pipelines = set(asked)
    with _reporting_mistakes(options):
        hours = open_hours(_configuration(options)["parameters"]) if runs_by_hour(asked) else []
        sessions = list(hourly_sessions(options, hours)) if hours else [options]
    status = 0
    for session in sessions:
        if hours and "only_hour" in session["params"]:
            click.echo(f"The {session['params']['only_hour']:02}:00 issue")
        with _reporting_mistakes(options | {"session": session}):
            try:
                outputs = click.get_current_context().invoke(kedro_run, **session)
            except HeldBack as refusal:
                click.secho(f"Error: {refusal}", fg="red", err=True)
                status, outputs = NOT_MADE, {}
        if "bulletin_status" in outputs and outputs["bulletin_status"].load() == "degraded":
            status = status or DEGRADED
    if status:
        sys.exit(status)


@cli.command(params=[*STUDY_OPTIONS])
@click.option("--site", help="The site that the call is for.")
@click.option("--district", help="The district that the call is for, in place of a site.")
@click.option("--pollutant", type=click.Choice(list(POLLUTANTS)), required=True)
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), required=True, help="The day forecast.")
@click.option("--category", required=True, help="Its name, its colour or its number from 1.")
@click.option("--forecaster", default="", help="Who made the call.")
def call(
    site: str | None,
    district: str | None,
    pollutant: str,
    date: datetime,
    category: str,
    forecaster: str,
    **options: Any,
) -> None:
    """Record a forecaster's own category for a day."""
    from hazecast.service.calls import record_call

    if (site is None) == (district is None):
        raise click.UsageError("Give either --site or --district.")
    with _reporting_mistakes(options):
        files, _ = _forecasters_files(options)
        place = site or district or ""
        made = record_call(
            files.archive, "site" if site else "district", place, pollutant, date.date(), category, forecaster
        )
    click.echo(f"Recorded category {made.category} of {pollutant} for {place} on {made.date}, at lead {made.lead_day}.")
    _redraw_bulletin(files)


@cli.command(params=[*STUDY_OPTIONS])
@click.option("--anew", is_flag=True, help="Replace this issue's draft, and any edits to it.")
def draft(anew: bool, **options: Any) -> None:
    """Write the latest issue's forecast to a file, to edit and publish."""
    with _reporting_mistakes(options):
        path, written = _forecasters_files(options)[0].write_draft(anew)
    click.echo(f"The draft is {path}" + ("" if written else ", which was there already. --anew starts it again."))


@cli.command(params=[*STUDY_OPTIONS])
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--author", default="", help="In place of the draft's, or else of the user's login name.")
def publish(file: Path | None, author: str, **options: Any) -> None:
    """Check a draft (the latest, unless FILE is given), archive it and write the public products."""
    with _reporting_mistakes(options):
        files, agency = _forecasters_files(options)
        path = file or files.latest_draft()
        made, new, folder = files.publish(path, " ".join(author.split()), agency)
    how = "automatic" if made.automatic else f"by {made.author}"
    done = "Already published" if not new else "Corrected" if made.correction else "Published"
    click.echo(f"{done}: {path.name}, {how}, as version {made.version} of {made.date}.")
    click.echo(f"The page, the text for mail and the AirNow records are in {folder}")
    if not agency.name:
        click.echo("They name no agency: set the parameter agency.name.")
    _redraw_bulletin(files)


def _forecasters_files(options: dict[str, Any]) -> "tuple[ForecastersFiles, Agency]":
    from hazecast.datasets.forecasters_files import ForecastersFiles
    from hazecast.project.parameters import validate_parameters
    from hazecast.service.archive import BulletinArchive

    configuration = _configuration(options)
    parameters, catalog = validate_parameters(configuration["parameters"]), configuration["catalog"]
    archive, folder = (project_folder() / catalog[name]["path"] for name in ["issued", "bulletin"])
    return ForecastersFiles(BulletinArchive(archive), folder, parameters.outlines), parameters.agency


def _redraw_bulletin(files: "ForecastersFiles") -> None:
    """What was recorded stands, even if this fails."""
    try:
        files.redraw_bulletin()
    except (InputError, OSError) as error:
        click.echo(f"The bulletin does not show it yet: {error}", err=True)


@cli.command(params=[*STUDY_OPTIONS])
@click.option("--port", default=5000, show_default=True)
def compare(port: int, **options: Any) -> None:
    """Serve MLflow's pages on this machine, and print a link to the runs side by side."""
    import mlflow
    from kedro.framework.session import KedroSession

    from hazecast.project.comparing import save_view

    with _reporting_mistakes(options):
        conf = _conf(options).absolute().as_posix()
        with KedroSession.create(env=options["env"], runtime_params=options["params"], conf_source=conf) as session:
            page = save_view(session.load_context())  # type: ignore[attr-defined]
    click.echo(f"Whole runs, side by side: http://127.0.0.1:{port}/{page}")
    server = ["ui", "--backend-store-uri", mlflow.get_tracking_uri(), "--port", str(port), "--workers", "1"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", *server], environment)


@contextmanager
def _reporting_mistakes(options: dict[str, Any]) -> Iterator[None]:
    _check_study(options["env"], _conf(options))
    try:
        yield
    except KeyboardInterrupt:
        TRACKING.end("KILLED")
        raise
    except NothingToForecast as reason:
        click.echo(reason)
        sys.exit(0)
    except Exception as error:
        if session := options.get("session"):
            asked = {"env": session["env"], "pipeline_names": session["pipelines"], "runtime_params": session["params"]}
            TRACKING.record_failure(asked, error)
        if (cause := users_error(error) or _foreign_mistake(error)) is None:
            raise
        hint = f" First run: {_command(cause.pipeline, options)}" if isinstance(cause, RunFirst) else ""
        click.secho(f"Error: {cause}{hint}", fg="red", err=True)
        sys.exit(NOT_MADE)


def _foreign_mistake(error: BaseException | None) -> str | None:
    """What Kedro, YAML or the system says of a mistake that is the user's to mend, such as a full disk."""
    while error is not None:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        raised_in = frames[-1].f_globals.get("__name__", "") if frames else ""
        if isinstance(error, OSError) or raised_in.startswith(OPTION_CHECKERS):
            return " ".join(str(error).split())
        error = error.__cause__
    return None


def _conf(options: dict[str, Any]) -> Path:
    return Path(options["conf_source"] or settings.CONF_SOURCE)


def _configuration(options: dict[str, Any]) -> Any:
    conf = _conf(options).as_posix()
    return settings.CONFIG_LOADER_CLASS(conf, options["env"], options["params"], **settings.CONFIG_LOADER_ARGS)


def _check_study(study: str | None, conf: Path) -> None:
    if study and conf.is_dir() and study not in studies(conf):
        choices = ", ".join(studies(conf))
        raise click.BadParameter(f"there is no study '{study}'. Choose from: {choices}", param_hint="--env")


def _check_pipelines(names: list[str]) -> None:
    """By their folders, since asking Kedro would import every one."""
    known = [module.name for module in pkgutil.iter_modules(hazecast.pipelines.__path__) if module.ispkg]
    if unknown := sorted(set(names) - {*known, "__default__"}):
        choices = ", ".join(known)
        raise click.BadParameter(
            f"there is no pipeline '{unknown[0]}'. Choose from: {choices}", param_hint="--pipelines"
        )


def _command(pipeline: str, options: dict[str, Any]) -> str:
    """The user's own command, for another pipeline."""
    context = click.get_current_context()
    installed = context.find_root().info_name.split()[0] == "hazecast"  # type: ignore[union-attr]
    words = [*(["hazecast"] if installed else ["kedro", "run"]), "--pipelines", pipeline]
    words += ["--env", options["env"] or DEFAULT_STUDY]
    if context.get_parameter_source("conf_source") == click.core.ParameterSource.COMMANDLINE:
        words += ["--conf-source", options["conf_source"]]
    if parameters := _assignments(options["params"] or {}):
        words += ["--params", ",".join(parameters)]
    return shlex.join(words)


def _assignments(parameters: dict[str, Any]) -> list[str]:
    return [f"{name}={'null' if value is None else value}" for name, value in dotted(parameters)]
