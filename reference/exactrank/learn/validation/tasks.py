"""The unit of work that goes to a worker: one fold, which names its data set."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from exactrank.data import Dataset, Preferences
from exactrank.learn.validation.experiment import Settings, Sums, score_fold
from exactrank.learn.validation.protocols import Fold

Data: TypeAlias = tuple[Dataset, Preferences | None]
RESIDENT: dict[str, Mapping[str, Data]] = {}
"""In a worker: for each run, its data sets by their digests."""


@dataclass(frozen=True, eq=False)
class Task:
    """One fold of the data set with the digest `data`, under settings that share their models."""

    data: str
    group: tuple[Settings, ...]
    fold: Fold


def keep(run: str, data: Mapping[str, Data]) -> None:
    """In a worker: hold the data sets of a run for its tasks."""
    RESIDENT[run] = data


def perform(task: Task, source: Data | str) -> tuple[list[Sums], float]:
    """The fold's totals and their CPU time. `source` is the data, or the run that has sent it."""
    start = time.process_time()
    data = RESIDENT[source][task.data] if isinstance(source, str) else source
    return score_fold(*data, task.group, task.fold), time.process_time() - start
