"""Cross-validation of the strategies. The results do not depend on who scores which fold."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeAlias

from exactrank.data import Classes, Dataset
from exactrank.errors import InvalidInputError
from exactrank.learn.choice import TIE_BUDGET
from exactrank.learn.classifier import as_learner
from exactrank.learn.learners import LEARNERS
from exactrank.learn.ties import TieRule
from exactrank.learn.validation.experiment import Experiment, Settings, Sums
from exactrank.learn.validation.protocols import Fold
from exactrank.learn.validation.saved import SavedFold, data_digest
from exactrank.learn.validation.tasks import Task, perform
from exactrank.learn.validation.workers import require_workers, supplied_workers

_Scored: TypeAlias = tuple[list[Sums], float]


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

    The folds of our own learners are kept in the folder `saved` as they finish, and those found
    there are not repeated.
    """
    require_workers(jobs, scheduler, [e.settings for e in experiments])
    digests = {data: data_digest(*data) for data in {(e.dataset, e.taught) for e in experiments}}
    data = {digest: data for data, digest in digests.items()}
    plans = [_plan(e, digests[e.dataset, e.taught], saved) for e in experiments]
    waiting = _waiting(plans)
    total = sum(map(len, plans))
    done = total - sum(map(len, waiting.values()))
    report(done, total)
    with ExitStack() as stack:
        if executor is not None:
            futures = {executor.submit(perform, task, data[task.data]): task for task in waiting}
            for future in futures:  # the caller's executor outlives an error here
                stack.callback(future.cancel)
            finished = _as_they_finish(futures)
        elif waiting and (jobs > 1 or scheduler is not None):
            needed = {task.data: data[task.data] for task in waiting}
            supplied = supplied_workers(needed, min(jobs, len(waiting)), scheduler)
            workers, run = stack.enter_context(supplied)
            finished = _as_they_finish({workers.submit(perform, t, run): t for t in waiting})
        else:
            finished = ((task, perform(task, data[task.data])) for task in waiting)
        for task, (results, cpu_seconds) in finished:
            for part, sums in zip(waiting[task], results, strict=True):
                part.sums = sums
                if part.file is not None:
                    part.file.save(sums, cpu_seconds)
            done += len(results)
            report(done, total)
    return [
        _evaluations(experiment, [part.sums for part in plan])
        for experiment, plan in zip(experiments, plans, strict=True)
    ]


@dataclass
class _Part:
    """One fold of one experiment. `sums` is empty until it is scored."""

    data: str
    settings: Settings
    fold: Fold
    file: SavedFold | None
    sums: Sums


def _plan(experiment: Experiment, digest: str, saved: Path | None) -> list[_Part]:
    if type(experiment.settings.learner) not in LEARNERS.values():
        saved = None  # no key can tell that someone else's code has changed since
    parts = []
    for fold in experiment.folds():
        file = None if saved is None else SavedFold(saved, digest, experiment.settings, fold)
        parts.append(_Part(digest, experiment.settings, fold, file, file.load() if file else {}))
    return parts


def _waiting(plans: Sequence[Sequence[_Part]]) -> dict[Task, list[_Part]]:
    """The parts that are not yet scored, with one task for those that share their models."""
    groups: dict[Hashable, list[_Part]] = defaultdict(list)
    for plan in plans:
        for k, part in enumerate(plan):
            if not part.sums:
                groups[part.data, part.settings.models, k].append(part)
    return {
        Task(parts[0].data, tuple(part.settings for part in parts), parts[0].fold): parts
        for parts in groups.values()
    }


def _as_they_finish(futures: Mapping[Future[_Scored], Task]) -> Iterator[tuple[Task, _Scored]]:
    return ((futures[future], future.result()) for future in as_completed(futures))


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
