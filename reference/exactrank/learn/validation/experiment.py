"""One learner with one strategy on one data set: its folds, and the work of scoring one."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Classes, Dataset, Floats, Indices, Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import Mask, TrainingSet
from exactrank.learn.estimator import require_int
from exactrank.learn.inputs.features import as_features
from exactrank.learn.inputs.targets import (
    as_weights,
    label_array,
    require_same_rows,
    weak_preferences,
)
from exactrank.learn.learners.base import Learner
from exactrank.learn.rankers import STRATEGIES, require_suitable
from exactrank.learn.rankers.from_classes import SubsetModels
from exactrank.learn.rankers.orders import (
    TIE_BUDGET,
    Choice,
    coupling_choice,
    iterated_search,
    over_cost,
    ric_p_orders,
)
from exactrank.learn.rankers.pair_models import PairModels, leave_one_out_relations
from exactrank.learn.scoring import rank_correlations
from exactrank.learn.ties import TieBreaker, TieRule, sorted_search

MIN_ROWS_PER_PART = 128
MAX_PARTS = 32


@dataclass(frozen=True, eq=False)
class Fold:
    """Test rows, held out together or, with `one_by_one`, each in turn. All other rows train."""

    test: Indices
    one_by_one: bool = False


def parse_protocol(protocol: str) -> tuple[str, int]:
    """("loo", 0), ("kfold", K) or ("split", N)."""
    found = re.fullmatch(r"loo|(kfold|split):([0-9]{1,18})", str(protocol))
    if found is None:
        raise InvalidInputError(f"the protocol must be loo, kfold:K or split:N, not {protocol!r}")
    kind, number = found[1] or "loo", int(found[2] or 0)
    if kind == "kfold" and number < 2:
        raise InvalidInputError(f"{protocol} leaves nothing to train on: K must be 2 or more")
    if kind == "split" and number < 1:
        raise InvalidInputError(f"{protocol} leaves nothing to train on: N must be 1 or more")
    return kind, number


def folds(protocol: str, dataset: Dataset, seed: int) -> list[Fold]:
    """The folds of a protocol. They depend on nothing else, and hold no row of weight 0.

    k-fold is shuffled by `seed` and stratified by class. Leave-one-out comes in parts, for workers
    to share, with the rows of a class together since they need the same models.
    """
    kind, number = parse_protocol(protocol)
    rows = np.flatnonzero(dataset.weights > 0)
    if len(rows) < 2:
        raise InvalidInputError(f"an evaluation needs 2 rows or more, but there are {len(rows)}")
    if kind == "split":
        if not rows[0] < number <= rows[-1]:
            raise InvalidInputError(
                f"{protocol} must leave rows to train and rows to test; there are {len(dataset)}"
            )
        return [Fold(rows[rows >= number])]
    if kind == "loo":
        parts = min(MAX_PARTS, max(1, len(rows) // MIN_ROWS_PER_PART))
        return [Fold(part, True) for part in np.array_split(_by_class(rows, dataset), parts)]
    if number > len(rows):
        raise InvalidInputError(
            f"{protocol} needs {number} rows or more, but there are {len(rows)}; "
            "use fewer folds, or the protocol loo"
        )
    dealt = _by_class(np.random.default_rng(seed).permutation(rows), dataset)
    return [Fold(np.sort(dealt[k::number])) for k in range(number)]


def _by_class(rows: Indices, dataset: Dataset) -> Indices:
    if isinstance(dataset.target, Classes):
        return rows[np.argsort(dataset.target.codes[rows], kind="stable")]
    return rows


MAX_RETRAINED_ROWS = 25_000
MAX_ROWS_TIMES_LABELS = 100_000_000

Data: TypeAlias = tuple[Dataset, Preferences | None]
WORKER_DATA: dict[str, Sequence[Data]] = {}
"""In a worker: the data sets of each run."""

Sums: TypeAlias = dict[str, list[float]]
"""Totals over the rows of a fold, for each tie rule.

For classes: the weight at each of the m positions, the number of sampled rows, and with costs the
weighted search cost. For ranked targets: the weighted sums of tau and rho, then the weights of the
rows that have each.
"""


@dataclass(frozen=True)
class Settings:
    """How to train, to rank and to score: once for each of the rules in `ties`."""

    learner: Learner
    strategy: str
    protocol: str
    ties: tuple[TieRule, ...] = ("coin",)
    seed: int = 0
    tie_budget: int = TIE_BUDGET
    costs: tuple[float, ...] | None = field(default=None, repr=False)
    """Of each label. The repr is the key of a saved fold, and a fold with costs is not saved."""

    @property
    def model_key(self) -> Hashable:
        """Equal for settings that share models: PR's is RIC's first, and the rest have pairs."""
        return id(self.learner), self.protocol, self.seed, STRATEGIES[self.strategy].pairwise


@dataclass(frozen=True, eq=False)
class Experiment:
    """Settings and their data. A `training_target` replaces the target in training only."""

    dataset: Dataset
    settings: Settings
    training_target: Preferences | None = None

    @cached_property
    def folds(self) -> list[Fold]:
        """The folds to score, once everything that can be refused in advance has been checked."""
        settings, (n, m) = self.settings, (len(self.dataset), len(self.dataset.labels))
        require_same_rows(n, len(self.dataset.target))
        require_suitable(self.dataset, settings.strategy, settings.ties)
        if settings.costs is not None and isinstance(self.dataset.target, Preferences):
            raise InvalidInputError(
                "a search cost needs one class a row, but the target is a ranking"
            )
        require_int(settings.seed, "seed")
        require_int(settings.tie_budget, "tie_budget")
        require_within(n * m, MAX_ROWS_TIMES_LABELS, "rows times labels")
        shortcut = type(settings.learner)._leave_one_out is not Learner._leave_one_out
        if isinstance(target := self.dataset.target, Preferences):  # a tie needs retraining
            shortcut &= weak_preferences(target) is target.before
        if settings.protocol == "loo" and not shortcut:
            what = "rows for leave-one-out by retraining (kfold:K has no limit)"
            require_within(n, MAX_RETRAINED_ROWS, what)
        chosen = folds(settings.protocol, self.dataset, settings.seed)
        as_features(self.dataset.features)
        as_weights(self.dataset.weights, n)
        return chosen


class Scores(NamedTuple):
    """What scoring a fold gives, for each tie rule."""

    sums: Sums
    by_row: dict[str, Floats]
    """Each test row's position error and search cost, or its tau and rho."""


def score_fold(
    dataset: Dataset, training_target: Preferences | None, group: Sequence[Settings], fold: Fold
) -> list[Scores]:
    """Train without the fold's test rows, rank the labels for them, and total the losses.

    The settings of `group` have the same `model_key`, which are trained once for all of them.
    """
    training = dataset if training_target is None else replace(dataset, target=training_target)
    coins = TieBreaker.for_rows(group[0].seed, fold.test)
    pairwise = STRATEGIES[group[0].strategy].pairwise
    found: list[dict[str, list[tuple[Floats, Floats]]]] = [{r: [] for r in s.ties} for s in group]
    for block in held_out(group[0].learner, training, fold, pairwise=pairwise):
        test = dataset[fold.test[block.rows]]
        for settings, by_rule in zip(group, found, strict=True):
            for rule in settings.ties:
                ties = coins[block.rows].with_rule(rule, block.frequencies)
                by_rule[rule].append(_score(block, test, settings, ties))
    return [
        Scores(
            {rule: np.sum([sums for sums, _ in f[rule]], axis=0).tolist() for rule in f},
            {rule: np.vstack([rows for _, rows in f[rule]]) for rule in f},
        )
        for f in found
    ]


class Block(NamedTuple):
    """Some of a fold's test rows, with an entry for each in every array."""

    rows: slice
    seen: Mask
    """Which classes have training rows."""
    frequencies: Floats
    """The training weight of each class."""
    predicted: Floats
    """The class probabilities of the multi-class model, or the relation of the pair models."""
    choice: Choice
    """The choice of RIC, or of RIC-P."""


def held_out(learner: Learner, dataset: Dataset, fold: Fold, *, pairwise: bool) -> Iterator[Block]:
    """The predictions of the pair models, or of the multi-class model, for all test rows."""
    weights, queries = dataset.weights.copy(), dataset.features.values[fold.test]
    weights[fold.test] *= fold.one_by_one
    given = dataset.target
    target = given.codes if isinstance(given, Classes) else weak_preferences(given)
    data = TrainingSet.of(dataset.features, target, label_array(dataset.labels), weights)
    left_out = (np.cumsum(weights > 0) - 1)[fold.test] if fold.one_by_one else None

    def totals(amounts: Floats) -> Floats:
        """For each test row and class, the sum of `amounts` over its training rows."""
        sums = np.tile(np.bincount(data.classes, amounts, data.m).astype(float), (len(queries), 1))
        if left_out is not None:
            sums[np.arange(len(left_out)), data.classes[left_out]] -= amounts[left_out]
        return sums

    seen, frequencies = totals(np.ones(len(data))) > 0, totals(data.weights)
    if pairwise:
        if left_out is None:
            parts = PairModels.train(learner, data).in_blocks(queries)
        else:
            parts = leave_one_out_relations(learner, data, left_out)
        for rows, relations in parts:
            yield Block(rows, seen[rows], frequencies[rows], relations, coupling_choice(relations))
        return

    models = SubsetModels(learner, data, keep=0)
    if left_out is None:
        first, later = learner._train(data).probabilities(queries), models.choice(queries)
    else:
        first, later = learner._leave_one_out(data, left_out), models.leave_one_out_choice(left_out)

    def choice(rows: Indices, subsets: Mask) -> Floats:
        return first[rows] if np.array_equal(subsets, seen[rows]) else later(rows, subsets)

    yield Block(slice(None), seen, frequencies, first, choice)


def _score(
    block: Block, test: Dataset, settings: Settings, ties: TieBreaker
) -> tuple[Floats, Floats]:
    """The block's part of the `Scores`."""
    weights, strategy = test.weights[:, None], STRATEGIES[settings.strategy]
    sort, predicted = strategy.ahead, block.predicted
    if isinstance(test.target, Preferences):
        # Tied votes are averaged over, while RIC-P flips its coins.
        places = sort(predicted) if sort else ric_p_orders(predicted, ties).argsort()
        found = rank_correlations(places, weak_preferences(test.target))
        return (np.hstack([np.nan_to_num(found), ~np.isnan(found)]) * weights).sum(axis=0), found
    costs, targets = None if settings.costs is None else np.array(settings.costs), test.target.codes
    if sort:
        scores = predicted / costs if costs is not None and strategy.uses_costs else predicted
        search = sorted_search(sort(scores), targets, ties, costs)
    else:
        choice = over_cost(block.choice, costs)
        search = iterated_search(choice, block.seen, targets, ties, settings.tie_budget, costs)
    paid = [] if costs is None else [test.weights @ search.costs]
    sums = np.array([*(search.positions * weights).sum(axis=0), search.sampled.sum(), *paid])
    errors = search.positions @ np.arange(1, len(test.labels) + 1)
    return sums, np.column_stack([errors, search.costs])


def store_in_worker(run: str, data: Sequence[Data]) -> None:
    """In a worker: hold the data sets of a run for its tasks."""
    WORKER_DATA[run] = data
