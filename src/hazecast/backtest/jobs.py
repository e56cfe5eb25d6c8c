"""Runs fits in order and resumes them, with the same results on any workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.workers import THIS_PROCESS, Workers
from hazecast.models.interface import Batching
from hazecast.models.states import Arrays

Label = TypeVar("Label")
Job = TypeVar("Job")


def run_jobs(
    work: Callable[[list[Job]], list[Arrays]],
    jobs: Iterable[tuple[Label, Job | None]],
    pool: Workers,
    checkpoints: Checkpoints | None,
    batching: Batching = Batching(),  # noqa: B008 (a tuple)
) -> Iterator[tuple[Label, Arrays | None]]:
    """Each job's result with its label, in order. A job that is None passes through as a marker.

    `work` gets those jobs of a batch that have no checkpoint. This machine's GPU is used from this process.
    """
    pool = THIS_PROCESS if batching.on_gpu and not pool.remote else pool
    waiting: deque = deque()

    def finish() -> Iterator[tuple[Label, Arrays | None]]:
        labels, results, undone, future = waiting.popleft()
        for (index, path), arrays in zip(undone.items(), future.result() if future else [], strict=True):
            results[index] = arrays
            if checkpoints:
                checkpoints.save(path, arrays)
        yield from zip(labels, results, strict=True)

    jobs = iter(jobs)
    while batch := list(islice(jobs, batching.jobs)):
        paths = {
            index: checkpoints and checkpoints.path_for(job) for index, (_, job) in enumerate(batch) if job is not None
        }
        results = [
            checkpoints.load(path) if checkpoints and (path := paths.get(index)) else None
            for index in range(len(batch))
        ]
        undone = {index: path for index, path in paths.items() if results[index] is None}
        future = pool.submit(work, [batch[index][1] for index in undone]) if undone else None
        waiting.append(([label for label, _ in batch], results, undone, future))
        if len(waiting) > pool.backlog:
            yield from finish()
    while waiting:
        yield from finish()
