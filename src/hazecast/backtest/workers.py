"""Where jobs run: in this process, on local cores or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from hazecast.backtest.collector import collect_seldom
from hazecast.messages.errors import InputError

CONNECT_SECONDS = 15
IDLE_SECONDS = 60  # Otherwise the workers of a killed run would wait for ever.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
"""Otherwise glibc hands each freed array back to the system, and a tenth of a fit goes on page faults."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Any]
    backlog: int
    """How many jobs may wait at once. It bounds memory, however many there are in all."""
    remote: bool = False


def _run_now(function: Callable[..., Any], *arguments: Any) -> Future:
    future: Future = Future()
    future.set_result(function(*arguments))
    return future


THIS_PROCESS = Workers(_run_now, 0)


@lru_cache(maxsize=1)
def _local_processes(cores: int, module_path: tuple[str, ...]) -> ProcessPoolExecutor:
    """They serve a whole run, since each takes seconds to import its libraries. A new `module_path` needs new ones."""
    return ProcessPoolExecutor(cores, timeout=IDLE_SECONDS, initializer=collect_seldom, env=ONE_THREAD | KEEP_MEMORY)


@contextmanager
def workers(dask_scheduler: str | None, processes: bool) -> Iterator[Workers]:
    """The cluster if there is an address. Otherwise a process for each core, or this process alone."""
    if dask_scheduler:
        from distributed import Client  # Half a second that other runs need not wait.

        try:
            client = Client(dask_scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"dask_scheduler: no scheduler answers at {dask_scheduler}") from error
        with client:
            threads = max(1, sum(client.nthreads().values()))
            yield Workers(lambda *call: client.submit(*call, pure=False), 8 * threads, remote=True)
    elif processes and (cores := joblib.cpu_count()) > 1:
        pool = _local_processes(cores, tuple(sys.path))
        try:
            yield Workers(pool.submit, 4 * cores)
        except BaseException:
            _local_processes.cache_clear()
            pool.shutdown(kill_workers=True)
            raise
    else:
        yield THIS_PROCESS


def ready_workers(load: Callable[..., Any], *arguments: Any) -> None:
    """Have the local workers load slow libraries, while this process goes on."""
    with workers(None, processes=True) as pool:
        for _ in range(joblib.cpu_count()):
            pool.submit(load, *arguments)
