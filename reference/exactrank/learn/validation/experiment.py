"""One learner with one strategy on one data set, and the work of scoring one of its folds."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from exactrank.data import Dataset, Floats, Preferences
from exactrank.errors import require_within
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs.features import as_features
from exactrank.learn.inputs.labels import as_weights, require_same_rows
from exactrank.learn.learners.base import Learner
from exactrank.learn.orders.choice import TIE_BUDGET, sorted_positions, target_positions
from exactrank.learn.orders.correlation import rank_correlations
from exactrank.learn.orders.coupling import ric_p_orders
from exactrank.learn.orders.ties import TieBreaker, TieRule
from exactrank.learn.rankers.strategies import STRATEGIES, require_suitable
from exactrank.learn.validation.held_out import Block, held_out
from exactrank.learn.validation.protocols import Fold, folds

MAX_RETRAINED_ROWS = 25_000
MAX_ROWS_TIMES_LABELS = 100_000_000

Sums: TypeAlias = dict[str, list[float]]
"""Totals over the rows of a fold, for each tie rule.

For classes: the weight at each of the m positions, then the number of sampled rows. For ranked
targets: the weighted sums of tau and rho, then the weights of the rows that have each.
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

    @property
    def models(self) -> Hashable:
        """Equal for settings that share models: PR's is RIC's first, and the rest have pairs."""
        return id(self.learner), self.protocol, self.seed, STRATEGIES[self.strategy].pairwise


@dataclass(frozen=True, eq=False)
class Experiment:
    """Settings and their data. Training uses the preferences `taught`, if there are any."""

    dataset: Dataset
    settings: Settings
    taught: Preferences | None = None

    def folds(self) -> list[Fold]:
        """The folds to score, once everything that can be refused in advance has been checked."""
        settings, (n, m) = self.settings, (len(self.dataset), len(self.dataset.labels))
        require_same_rows(n, len(self.dataset.target))
        require_suitable(self.dataset, settings.strategy, settings.ties)
        require_whole(settings.seed, "seed")
        require_whole(settings.tie_budget, "tie_budget")
        require_within(n * m, MAX_ROWS_TIMES_LABELS, "rows times labels")
        shortcut = type(settings.learner)._leave_one_out is not Learner._leave_one_out
        if settings.protocol == "loo" and not shortcut:
            what = "rows for leave-one-out by retraining (kfold:K has no limit)"
            require_within(n, MAX_RETRAINED_ROWS, what)
        chosen = folds(settings.protocol, self.dataset, settings.seed)
        as_features(self.dataset.features)
        as_weights(self.dataset.weights, n)
        return chosen


def score_fold(
    dataset: Dataset, taught: Preferences | None, group: Sequence[Settings], fold: Fold
) -> list[Sums]:
    """Train without the fold's test rows, rank the labels for them, and total the losses.

    The settings of `group` have the same `models`, which are trained once for all of them.
    """
    training = dataset if taught is None else replace(dataset, target=taught)
    test, coins = dataset[fold.test], TieBreaker.for_rows(group[0].seed, fold.test)
    pairwise = STRATEGIES[group[0].strategy].pairwise
    found: list[dict[str, list[Floats]]] = [{rule: [] for rule in s.ties} for s in group]
    for block in held_out(group[0].learner, training, fold, pairwise=pairwise):
        for settings, by_rule in zip(group, found, strict=True):
            for rule in settings.ties:
                ties = coins[block.rows].under(rule, block.frequencies)
                by_rule[rule].append(_totals(block, test[block.rows], settings, ties))
    return [{rule: np.sum(parts, axis=0).tolist() for rule, parts in f.items()} for f in found]


def _totals(block: Block, test: Dataset, settings: Settings, ties: TieBreaker) -> Floats:
    weights, sort = test.weights[:, None], STRATEGIES[settings.strategy].ahead
    if isinstance(test.target, Preferences):
        # Tied votes are averaged over, while RIC-P flips its coins.
        places = sort(block.predicted) if sort else ric_p_orders(block.predicted, ties).argsort()
        found = rank_correlations(places, test.target.before)
        totals: Floats = (np.hstack([np.nan_to_num(found), ~np.isnan(found)]) * weights).sum(axis=0)
        return totals
    targets, budget = test.target.codes, settings.tie_budget
    if sort:
        positions, sampled = (
            sorted_positions(sort(block.predicted), targets, ties),
            np.zeros(0, np.bool_),
        )
    else:
        positions, sampled = target_positions(block.choice, block.seen, targets, ties, budget)
    return np.append((positions * weights).sum(axis=0), sampled.sum())
