"""Cross-validation of the strategies. The results do not depend on who scores which fold."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeAlias

from exactrank.errors import InvalidInputError
from exactrank.formats.dataset import Classes, Dataset
from exactrank.learn.choice import TIE_BUDGET
from exactrank.learn.classifier import as_learner
from exactrank.learn.experiment import Experiment, Settings, Sums
from exactrank.learn.saved import SavedFold, data_digest
from exactrank.learn.ties import TieRule
from exactrank.learn.workers import Data, Task, perform, require_workers, supplied_workers

_Finished: TypeAlias = Iterator[tuple[int, tuple[Sums, float]]]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Means over the held-out rows, by weight; what does not apply to the target is None.

    For classes, `c_distribution[k - 1]` is how often the true label is among the first k, HF (9),
    and `sampled_rows` counts the rows whose ties passed the budget. For ranked targets there are
    `kendall_tau` and, unless every row holds only bare pairs, `spearman_rho`.
    """

    position_error: float | None = None
    c_distribution: tuple[float, ...] | None = None
    sampled_rows: int | None = None
    kendall_tau: float | None = None
    spearman_rho: float | None = None


def evaluate(
    dataset: Dataset,
    learner: Any,
    strategy: str,
    *,
    protocol: str = "kfold:10",
    ties: TieRule = "coin",
    seed: int = 0,
    tie_budget: int = TIE_BUDGET,
    executor: Executor | None = None,
) -> Evaluation:
    """Cross-validate a base learner under the strategy "pr", "ric", "ric-p", "rpc" or "ovo".

    `protocol` is "loo", "kfold:K" or "split:N". Coin flips are averaged over, not drawn, until RIC
    or RIC-P has visited `tie_budget` further label subsets for a row. An `executor` scores the
    folds side by side, with the same result.
    """
    if not isinstance(dataset, Dataset):
        raise InvalidInputError(
            f"evaluate takes a Dataset, as from read_dataset, not a {type(dataset).__name__}; "
            "for arrays and data frames, use scikit-learn's cross_val_score"
        )
    settings = Settings(as_learner(learner), strategy, protocol, (ties,), seed, tie_budget)
    return run_experiments([Experiment(dataset, settings)], executor=executor)[0][ties]


def run_experiments(
    experiments: Sequence[Experiment],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    saved: Path | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> list[dict[TieRule, Evaluation]]:
    """Each experiment's evaluation under each of its tie rules.

    Folds are kept in the folder `saved` as they finish, and those found there are not repeated.
    """
    require_workers(jobs, scheduler)
    data, plans = _plan(experiments)
    tasks = [task for plan in plans for task in plan]
    files = [SavedFold(saved, t.data, t.settings, t.fold) for t in tasks] if saved else []
    done = {k: sums for k, file in enumerate(files) if (sums := file.load()) is not None}
    waiting = {k: task for k, task in enumerate(tasks) if k not in done}

    def collect(finished: _Finished) -> None:
        report(len(done), len(tasks))
        for k, (sums, cpu_seconds) in finished:
            if files:
                files[k].save(sums, cpu_seconds)
            done[k] = sums
            report(len(done), len(tasks))

    if executor is not None:
        collect(_side_by_side(executor, waiting, lambda task: data[task.data]))
    elif waiting and (jobs > 1 or scheduler is not None):
        needed = {task.data: data[task.data] for task in waiting.values()}
        with supplied_workers(needed, min(jobs, len(waiting)), scheduler) as (workers, run):
            collect(_side_by_side(workers, waiting, lambda task: run))
    else:
        collect((k, perform(task, data[task.data])) for k, task in waiting.items())
    in_order = (done[k] for k in range(len(tasks)))
    return [
        _evaluations(experiment, [next(in_order) for _ in plan])
        for experiment, plan in zip(experiments, plans, strict=True)
    ]


def _plan(experiments: Sequence[Experiment]) -> tuple[dict[str, Data], list[list[Task]]]:
    """The distinct data sets by their digests, and the tasks of each experiment."""
    digests = {data: data_digest(*data) for data in {(e.dataset, e.taught) for e in experiments}}
    plans = [
        [Task(digests[e.dataset, e.taught], e.settings, fold) for fold in e.folds()]
        for e in experiments
    ]
    return {digest: data for data, digest in digests.items()}, plans


def _side_by_side(
    executor: Executor, tasks: Mapping[int, Task], source: Callable[[Task], Data | str]
) -> _Finished:
    futures = {executor.submit(perform, task, source(task)): k for k, task in tasks.items()}
    try:
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        for future in futures:
            future.cancel()


def _evaluations(experiment: Experiment, folds: Sequence[Sums]) -> dict[TieRule, Evaluation]:
    summarise = _of_positions if isinstance(experiment.dataset.target, Classes) else _of_rankings
    return {
        rule: summarise([math.fsum(s) for s in zip(*(fold[rule] for fold in folds), strict=True)])
        for rule in experiment.settings.ties
    }


def _of_positions(totals: Sequence[float]) -> Evaluation:
    *weights, sampled = totals
    cumulative = list(accumulate(weights))
    return Evaluation(
        position_error=math.fsum(k * w for k, w in enumerate(weights, 1)) / cumulative[-1],
        c_distribution=tuple(weight / cumulative[-1] for weight in cumulative),
        sampled_rows=round(sampled),
    )


def _of_rankings(totals: Sequence[float]) -> Evaluation:
    tau, rho, with_tau, with_rho = totals
    if not with_tau:
        raise InvalidInputError("no test row puts one label before another, so nothing is scored")
    return Evaluation(kendall_tau=tau / with_tau, spearman_rho=rho / with_rho if with_rho else None)
