"""Cross-validation, in this process, a pool or a Dask cluster, all with the same results."""

import math
import pickle
import statistics
import time
import uuid
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import get_args

import numpy as np

from exactrank.ballots import Unranked
from exactrank.data import Classes, Dataset
from exactrank.errors import InvalidInputError, needs_extra, require_within
from exactrank.formats.dataset import read_dataset
from exactrank.formats.reading import Frame
from exactrank.learn.estimator import require_one_of
from exactrank.learn.inputs.targets import Costs, as_costs, with_unranked
from exactrank.learn.learners.foreign import LearnerLike, as_learner
from exactrank.learn.rankers import StrategyName, strategy_named
from exactrank.learn.rankers.orders import TIE_BUDGET
from exactrank.learn.ties import TieRule
from exactrank.learn.validation.experiment import (
    WORKER_DATA,
    Data,
    Experiment,
    Fold,
    Scores,
    Settings,
    score_fold,
    store_in_worker,
)
from exactrank.learn.validation.saved import saved_folds
from exactrank.pool import MAX_JOBS, process_pool


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Means over the held-out rows, by weight; what does not apply to the target is None.

    For classes, `position_error` is the mean position of the true label, `c_distribution[k - 1]`
    how often it is among the first k, HF (9), and `sampled_rows` how many rows' ties passed the
    budget. With costs there is a `search_cost`. For ranked targets there are `kendall_tau` and,
    unless every row holds only unconnected pairs, `spearman_rho`.

    `folds` has the position error, or else the tau, of each fold; None if it has no row that orders
    a pair. Under leave-one-out each row is a fold. `search_cost_folds` is the same for the cost.
    """

    position_error: float | None = None
    c_distribution: tuple[float, ...] | None = None
    sampled_rows: int | None = None
    kendall_tau: float | None = None
    spearman_rho: float | None = None
    search_cost: float | None = None
    folds: tuple[float | None, ...] = field(default=(), repr=False, compare=False)
    search_cost_folds: tuple[float | None, ...] = field(default=(), repr=False, compare=False)

    @property
    def spread(self) -> float | None:
        """The sample standard deviation of `folds`, if there are two or more."""
        return _deviation(self.folds)

    @property
    def search_cost_spread(self) -> float | None:
        """The same for `search_cost_folds`."""
        return _deviation(self.search_cost_folds)


def _deviation(figures: Sequence[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return statistics.stdev(known) if len(known) > 1 else None


def evaluate(
    dataset: Dataset | Frame,
    learner: LearnerLike,
    strategy: StrategyName,
    *,
    target: str | int | Iterable[str | int] | None = None,
    protocol: str = "kfold:10",
    unranked: Unranked = "unknown",
    costs: Costs | None = None,
    ties: TieRule = "coin",
    seed: int = 0,
    tie_budget: int = TIE_BUDGET,
    executor: Executor | None = None,
) -> Evaluation:
    """Cross-validate a base `learner` under the `strategy` "pr", "ric", "ric-p", "rpc" or "ovo".

    `dataset` may be a data frame, which `read_dataset` reads with this `target`. `protocol` is
    "loo", "kfold:K" or "split:N", and `seed` shuffles the folds. `unranked` is as in `RPC`, and
    `ties` as in `PR`. Coin flips are averaged over, not drawn, until RIC or RIC-P has visited
    `tie_budget` further label subsets for a row. With `costs`, the first three strategies choose by
    probability over cost, and all report their cost. An `executor` scores the folds in parallel.
    The result holds the means over all held-out rows, and the figure of each fold.
    """
    if isinstance(dataset, Frame):
        dataset = read_dataset(dataset, target=target)
    elif not isinstance(dataset, Dataset) or target is not None:
        raise InvalidInputError(
            "evaluate takes a data frame and its target, or a Dataset from read_dataset; "
            f"it was given a {type(dataset).__name__} and target={target!r}"
        )
    name = strategy_named(strategy)
    listed = None if costs is None else tuple(as_costs(costs, dataset.labels).tolist())
    settings = Settings(as_learner(learner), name, protocol, (ties,), seed, tie_budget, listed)
    experiment = Experiment(with_unranked_labels(dataset, unranked), settings)
    return run_experiments([experiment], executor=executor)[0][ties]


def with_unranked_labels(dataset: Dataset, unranked: Unranked) -> Dataset:
    """The data set with what `unranked` adds to a ranked target. A class already comes first."""
    require_one_of(unranked, "unranked", get_args(Unranked))
    if isinstance(dataset.target, Classes):
        return dataset
    return replace(dataset, target=with_unranked(dataset.target, unranked))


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

    The folds of our own learners are kept in the folder `saved` as they finish, and those found
    there are not repeated.
    """
    _require_workers(jobs, [e.settings for e in experiments])
    data = list(dict.fromkeys((e.dataset, e.training_target) for e in experiments))
    total = sum(len(e.folds) for e in experiments)
    files = {} if saved is None else saved_folds(saved, experiments)
    scores = {fold: Scores(sums, {}) for fold, (_, sums) in files.items() if sums}
    tasks: dict[Hashable, _Task] = {}
    for experiment in experiments:
        source, settings = (
            data.index((experiment.dataset, experiment.training_target)),
            experiment.settings,
        )
        for k, fold in enumerate(experiment.folds):
            if fold not in scores:
                task = tasks.setdefault((source, settings.model_key, k), _Task(source, {}))
                task.settings[fold] = settings
    report(len(scores), total)
    with ExitStack() as stack:
        run = None
        if executor is None and tasks and (jobs > 1 or scheduler is not None):
            supplied = _workers_with(data, min(jobs, len(tasks)), scheduler)
            executor, run = stack.enter_context(supplied)
        calls = {task: partial(task.perform, run or data[task.source]) for task in tasks.values()}
        finished = ((task, call()) for task, call in calls.items())
        if executor is not None:
            futures = {executor.submit(call): task for task, call in calls.items()}
            for future in () if run else futures:  # the caller's executor outlives an error here
                stack.callback(future.cancel)
            finished = ((futures[future], future.result()) for future in as_completed(futures))
        for task, (results, cpu_seconds) in finished:
            scores.update(zip(task.settings, results, strict=True))
            for fold in task.settings.keys() & files.keys():
                files[fold][0].save(scores[fold].sums, cpu_seconds)
            report(len(scores), total)
    return [
        {rule: _evaluation(e, [scores[fold] for fold in e.folds], rule) for rule in e.settings.ties}
        for e in experiments
    ]


@dataclass(frozen=True, eq=False)
class _Task:
    """The same fold of the experiments that share their models, on data set number `source`."""

    source: int
    settings: dict[Fold, Settings]

    def perform(self, data: Data | str) -> tuple[list[Scores], float]:
        """The scores and their CPU time. `data` may be the name of the run that has sent them."""
        start, fold = time.process_time(), next(iter(self.settings))
        dataset, training_target = WORKER_DATA[data][self.source] if isinstance(data, str) else data
        scores = score_fold(dataset, training_target, list(self.settings.values()), fold)
        return scores, time.process_time() - start


def _evaluation(experiment: Experiment, scores: Sequence[Scores], rule: TieRule) -> Evaluation:
    ranked, m = not isinstance(experiment.dataset.target, Classes), len(experiment.dataset.labels)
    summarise = _of_rankings if ranked else partial(_of_positions, m=m)
    sums = [each.sums[rule] for each in scores]
    whole = summarise([math.fsum(column) for column in zip(*sums, strict=True)])
    if ranked and whole.kendall_tau is None:
        raise InvalidInputError("no test row puts one label before another, so nothing is scored")
    if not experiment.folds[0].one_by_one:
        by_fold = list(map(summarise, sums))
        figures = [fold.kendall_tau if ranked else fold.position_error for fold in by_fold]
        costs = [fold.search_cost for fold in by_fold]
    elif all(each.by_row for each in scores):  # a saved fold has only the sums
        in_file = np.concatenate([fold.test for fold in experiment.folds]).argsort()
        rows = np.vstack([each.by_row[rule] for each in scores])[in_file].T.tolist()
        figures, costs = [None if math.isnan(x) else x for x in rows[0]], rows[1]
    else:
        return whole
    priced = () if whole.search_cost is None else tuple(costs)
    return replace(whole, folds=tuple(figures), search_cost_folds=priced)


def _of_positions(totals: Sequence[float], m: int) -> Evaluation:
    weights, (sampled, *paid) = totals[:m], totals[m:]
    cumulative = list(accumulate(weights))
    return Evaluation(
        position_error=math.fsum(k * w for k, w in enumerate(weights, 1)) / cumulative[-1],
        c_distribution=tuple(weight / cumulative[-1] for weight in cumulative),
        sampled_rows=round(sampled),
        search_cost=paid[0] / cumulative[-1] if paid else None,
    )


def _of_rankings(totals: Sequence[float]) -> Evaluation:
    tau, rho, with_tau, with_rho = totals
    return Evaluation(
        kendall_tau=tau / with_tau if with_tau else None,
        spearman_rho=rho / with_rho if with_rho else None,
    )


@contextmanager
def _workers_with(
    data: Sequence[Data], jobs: int, scheduler: str | None
) -> Iterator[tuple[Executor, str]]:
    """An executor whose workers hold `data`, and the name of the run under which they do."""
    run = f"exactrank-{uuid.uuid4().hex}"
    if scheduler is None:
        with process_pool(jobs, partial(store_in_worker, run, data)) as executor:
            yield executor, run
        return
    with needs_extra("cluster", "a Dask scheduler"):
        from exactrank.learn.validation.cluster import cluster
    with cluster(scheduler, run, data) as executor:
        yield executor, run


def _require_workers(jobs: int, settings: object) -> None:
    """Refuse too many processes, or learners that cannot reach them."""
    require_within(jobs, MAX_JOBS, "jobs")
    if jobs > 1:
        try:
            pickle.dumps(settings)
        except Exception as error:  # the user's code may raise anything
            raise InvalidInputError(
                f"a learner cannot be sent to another process, so use one job: {error}"
            ) from error
