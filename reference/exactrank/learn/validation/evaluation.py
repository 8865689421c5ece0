"""Cross-validation of the strategies. The results do not depend on who scores which fold."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

from exactrank.data import Classes, Dataset
from exactrank.errors import InvalidInputError
from exactrank.learn.learners import LEARNERS
from exactrank.learn.learners.foreign import LearnerLike, as_learner
from exactrank.learn.orders.choice import TIE_BUDGET
from exactrank.learn.orders.ties import TieRule
from exactrank.learn.validation.experiment import Experiment, Settings, Sums, score_fold
from exactrank.learn.validation.protocols import Fold
from exactrank.learn.validation.saved import SavedFold, data_digest
from exactrank.learn.validation.workers import RESIDENT, Data, require_workers, supplied_workers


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
    learner: LearnerLike,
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
    data = list(dict.fromkeys((e.dataset, e.taught) for e in experiments))
    plans = [_plan(experiment, saved) for experiment in experiments]
    sharing: dict[tuple[int, Hashable, int], list[_Part]] = defaultdict(
        list
    )  # the parts that one task scores
    for experiment, plan in zip(experiments, plans, strict=True):
        source = data.index((experiment.dataset, experiment.taught))
        for k, part in enumerate(plan):
            if not part.sums:
                sharing[source, experiment.settings.models, k].append(part)
    tasks = [(key[0], [p.settings for p in parts], parts[0].fold) for key, parts in sharing.items()]
    waiting, total = list(sharing.values()), sum(map(len, plans))
    done = total - sum(map(len, waiting))
    report(done, total)
    with ExitStack() as stack:
        run = None
        if executor is None and tasks and (jobs > 1 or scheduler is not None):
            supplied = supplied_workers(data, min(jobs, len(tasks)), scheduler)
            executor, run = stack.enter_context(supplied)
        calls = [partial(_perform, run or data[task[0]], *task) for task in tasks]
        finished = ((parts, call()) for parts, call in zip(waiting, calls, strict=True))
        if executor is not None:
            futures = dict(zip(map(executor.submit, calls), waiting, strict=True))
            for future in () if run else futures:  # the caller's executor outlives an error here
                stack.callback(future.cancel)
            finished = ((futures[future], future.result()) for future in as_completed(futures))
        for parts, (results, cpu_seconds) in finished:
            for part, sums in zip(parts, results, strict=True):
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

    settings: Settings
    fold: Fold
    file: SavedFold | None
    sums: Sums


def _plan(experiment: Experiment, saved: Path | None) -> list[_Part]:
    settings, folds = experiment.settings, experiment.folds()
    # No key can tell that someone else's code has changed since.
    if saved is None or type(settings.learner) not in LEARNERS.values():
        return [_Part(settings, fold, None, {}) for fold in folds]
    digest = data_digest(experiment.dataset, experiment.taught)
    files = [SavedFold(saved, digest, settings, fold) for fold in folds]
    return [_Part(settings, *pair, pair[1].load()) for pair in zip(folds, files, strict=True)]


def _perform(
    source: Data | str, k: int, group: list[Settings], fold: Fold
) -> tuple[list[Sums], float]:
    """A fold's totals and their CPU time. `source` is data set k, or the run that has sent it."""
    start = time.process_time()
    data = RESIDENT[source][k] if isinstance(source, str) else source
    return score_fold(*data, group, fold), time.process_time() - start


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
