"""One learner with one strategy on one data set, and the work of scoring one of its folds."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from exactrank.data import Classes, Dataset, Floats, Indices, Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.choice import TIE_BUDGET, sorted_positions, target_positions
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs import as_features
from exactrank.learn.labels import as_weights, require_same_rows
from exactrank.learn.learner import Learner
from exactrank.learn.pairs import MAX_PAIRWISE_LABELS
from exactrank.learn.ranked import correlations
from exactrank.learn.subsets import MAX_RIC_LABELS
from exactrank.learn.ties import Mask, TieBreaker, TieRule, labels_ahead, require_tie_rule
from exactrank.learn.validation.held_out import Block, HeldOut
from exactrank.learn.validation.protocols import Fold, folds
from exactrank.learn.voting import hard_votes, soft_votes

STRATEGIES = ("pr", "ric", "ric-p", "rpc", "ovo")
PAIRWISE = ("ric-p", "rpc", "ovo")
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
        return id(self.learner), self.protocol, self.seed, self.strategy in PAIRWISE


@dataclass(frozen=True, eq=False)
class Experiment:
    """Settings and their data.

    Training uses the preferences `taught`, if there are any.
    """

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


def require_suitable(dataset: Dataset, strategy: str, ties: tuple[TieRule, ...]) -> None:
    """Refuse a strategy or a tie rule that is unknown or does not suit the data set's target."""
    if strategy not in STRATEGIES:
        raise InvalidInputError(f"there is no strategy {strategy!r}; use {', '.join(STRATEGIES)}")
    for rule in ties:
        require_tie_rule(rule)
    if strategy != "pr":
        limit = MAX_PAIRWISE_LABELS if strategy in PAIRWISE else MAX_RIC_LABELS
        require_within(len(dataset.labels), limit, f"labels for {strategy}")
    if isinstance(dataset.target, Preferences):
        if strategy not in PAIRWISE:
            raise InvalidInputError(
                f"{strategy} learns from one class a row, but the target is a ranking; "
                "use the strategy rpc, ovo or ric-p"
            )
        if "frequency" in ties:
            raise InvalidInputError("ties by frequency need classes, but the target is a ranking")


def score_fold(
    dataset: Dataset, taught: Preferences | None, group: Sequence[Settings], fold: Fold
) -> list[Sums]:
    """Train without the fold's test rows, rank the labels for them, and total the losses.

    The settings of `group` have the same `models`, which are trained once for all of them.
    """
    training = dataset if taught is None else replace(dataset, target=taught)
    held_out, test = HeldOut(group[0].learner, training, fold), dataset[fold.test]
    coins = TieBreaker.for_rows(group[0].seed, fold.test)
    found: list[dict[str, list[Floats]]] = [{rule: [] for rule in s.ties} for s in group]
    for block in held_out.blocks(pairwise=group[0].strategy in PAIRWISE):
        for settings, by_rule in zip(group, found, strict=True):
            for rule in settings.ties:
                ties = coins[block.rows].under(rule, block.frequencies)
                by_rule[rule].append(_totals(block, test[block.rows], settings, ties))
    return [{rule: np.sum(parts, axis=0).tolist() for rule, parts in f.items()} for f in found]


def _totals(block: Block, test: Dataset, settings: Settings, ties: TieBreaker) -> Floats:
    weights = test.weights[:, None]
    if isinstance(test.target, Classes):
        positions, sampled = _positions(block, test.target.codes, settings, ties)
        return np.append((positions * weights).sum(axis=0), sampled.sum())
    found = correlations(settings.strategy, block.predicted, test.target.before, ties)
    totals: Floats = (np.hstack([np.nan_to_num(found), ~np.isnan(found)]) * weights).sum(axis=0)
    return totals


def _positions(
    block: Block, targets: Indices, settings: Settings, ties: TieBreaker
) -> tuple[Floats, Mask]:
    """For each row, the distribution of its target's position, and whether that was sampled."""
    if settings.strategy in ("ric", "ric-p"):
        return target_positions(block.choice, block.seen, targets, ties, settings.tie_budget)
    if settings.strategy == "pr":
        ahead = labels_ahead(block.predicted, relative=True)
    else:
        votes = soft_votes if settings.strategy == "rpc" else hard_votes
        ahead = labels_ahead(votes(block.predicted), relative=False)
    return sorted_positions(ahead, targets, ties), np.zeros(len(targets), dtype=np.bool_)
