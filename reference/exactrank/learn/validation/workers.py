"""Where folds are scored: in this process, in a pool of processes, or on a Dask cluster.

A pool or a cluster gives each worker the data sets once, and a task then names its data set.
"""

import pickle
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

from exactrank.data import Dataset, Preferences
from exactrank.errors import InvalidInputError, needs_extra, require_within
from exactrank.pool import MAX_JOBS, process_pool

Data: TypeAlias = tuple[Dataset, Preferences | None]
RESIDENT: dict[str, Sequence[Data]] = {}
"""In a worker: the data sets of each run."""


def keep(run: str, data: Sequence[Data]) -> None:
    """In a worker: hold the data sets of a run for its tasks."""
    RESIDENT[run] = data


@contextmanager
def supplied_workers(
    data: Sequence[Data], jobs: int, scheduler: str | None
) -> Iterator[tuple[Executor, str]]:
    """An executor whose workers hold `data`, and the name of the run under which they do."""
    run = f"exactrank-{uuid.uuid4().hex}"
    if scheduler is None:
        with process_pool(jobs, partial(keep, run, data)) as executor:
            yield executor, run
        return
    with needs_extra("cluster", "a Dask scheduler"):
        from exactrank.learn.validation.cluster import cluster
    with cluster(scheduler, run, data) as executor:
        yield executor, run


def require_workers(jobs: int, scheduler: str | None, settings: object) -> None:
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
