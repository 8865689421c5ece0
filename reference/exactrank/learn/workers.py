"""Where folds are scored: in this process, in a pool of processes, or on a Dask cluster.

A pool or a cluster gives each worker the data sets once, and a task then names its data set.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from exactrank.errors import ExactrankError, InvalidInputError, needs_extra, require_within
from exactrank.formats.dataset import Dataset, Preferences
from exactrank.learn.experiment import Settings, Sums, score_fold
from exactrank.learn.protocols import Fold

MAX_JOBS = 1024

Data: TypeAlias = tuple[Dataset, Preferences | None]
RESIDENT: dict[str, Mapping[str, Data]] = {}
"""In a worker: for each run, its data sets by their digests."""


@dataclass(frozen=True, eq=False)
class Task:
    """One fold of the data set with the digest `data`, under settings that share their models."""

    data: str
    group: tuple[Settings, ...]
    fold: Fold


def perform(task: Task, source: Data | str) -> tuple[list[Sums], float]:
    """The fold's totals and their CPU time. `source` is the data, or the run that has sent it."""
    start = time.process_time()
    data = RESIDENT[source][task.data] if isinstance(source, str) else source
    return score_fold(*data, task.group, task.fold), time.process_time() - start


@contextmanager
def supplied_workers(
    data: Mapping[str, Data], jobs: int, scheduler: str | None
) -> Iterator[tuple[Executor, str]]:
    """An executor whose workers hold `data`, and the name of the run under which they do."""
    run = f"exactrank-{uuid.uuid4().hex}"
    if scheduler is None:
        with _pool(run, data, jobs) as executor:
            yield executor, run
        return
    with needs_extra("cluster", "a Dask scheduler"):
        from exactrank.learn.cluster import cluster
    with cluster(scheduler, run, data) as executor:
        yield executor, run


def require_workers(jobs: int, scheduler: str | None, settings: Sequence[Settings]) -> None:
    """Refuse a number of processes that makes no sense, or learners that cannot reach them."""
    if jobs < 1 or (jobs > 1 and scheduler is not None):
        raise InvalidInputError("give either a number of jobs, 1 or more, or a scheduler")
    require_within(jobs, MAX_JOBS, "jobs")
    if jobs > 1:
        try:
            pickle.dumps(settings)
        except Exception as error:  # the user's code may raise anything
            raise InvalidInputError(
                f"a learner cannot be sent to another process, so use one job: {error}"
            ) from error


@contextmanager
def _pool(run: str, data: Mapping[str, Data], jobs: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _settle, (run, data, lifeline))
    with lifeline, our_end, pool, _one_thread_each():
        try:
            yield pool
        except BaseException as error:
            our_end.close()
            if isinstance(error, BrokenProcessPool):
                raise ExactrankError("a worker process died, perhaps for lack of memory") from error
            raise


def _settle(run: str, data: Mapping[str, Data], lifeline: Any) -> None:
    """Start a worker that leaves Ctrl-C to its parent, and ends as soon as the parent lets go."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    RESIDENT[run] = data
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Keep new processes from each starting a linear-algebra thread for every core."""
    unset = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"} - set(os.environ)
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]
