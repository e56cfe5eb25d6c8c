"""The installed command, as a user types it.

Each runs in a fork of one process that has imported `warm_imports`, which spares it the seconds that imports take. It
inherits nothing from the tests but their environment.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import shlex
import sys
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory
from unittest.mock import patch

from support import ROOT

from hazecast.__main__ import main
from hazecast.service import issue_dates

TIMEOUT_SECONDS = 600


@cache
def _forks():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warm_imports"])
    paths = os.pathsep.join(str(ROOT / name) for name in ["src", "tests"])
    with patch.dict(os.environ, PYTHONPATH=paths, KEDRO_LOGGING_CONFIG=str(ROOT / "conf/logging.yml"), COLUMNS="200"):
        multiprocessing.forkserver.ensure_running()
    return context


def _command(folder, arguments, environment, streams, now):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, LOKY_MAX_CPU_COUNT="1", COLUMNS="200")  # A worker would import everything again.
    for stream, path in zip([sys.stdout, sys.stderr], streams, strict=True):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    if now is not None:
        issue_dates.utc_now = lambda: now
    sys.argv = ["hazecast", *arguments]
    main()


def hazecast(folder, *arguments, now=None):
    """Run the command in a folder. `now` sets its clock, in UTC."""
    with TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ["stdout", "stderr"]]
        process = _forks().Process(
            target=_command, args=(folder, arguments, dict(os.environ), streams, now), daemon=True
        )
        process.start()
        process.join(TIMEOUT_SECONDS)
        process.kill()
        return CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8") for path in streams))


def typed(project, words, status=0, now=None):
    """What a command on the study `own` printed."""
    done = hazecast(project, *shlex.split(words), "--env", "own", now=now)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr
