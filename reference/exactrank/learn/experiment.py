"""One learner with one strategy on one data set, and the work of scoring one of its folds."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.dataset import Classes, Dataset, Floats, Indices, Preferences
from exactrank.learn.choice import TIE_BUDGET, Choice, sorted_positions, target_positions
from exactrank.learn.coupling import coupling_choice
from exactrank.learn.held_out import HeldOut
from exactrank.learn.learner import Learner
from exactrank.learn.pairs import MAX_PAIRWISE_LABELS
from exactrank.learn.protocols import Fold, folds
from exactrank.learn.ranked import correlations
from exactrank.learn.subsets import MAX_RIC_LABELS
from exactrank.learn.ties import (
    TieBreaker,
    TieRule,
    labels_ahead,
    require_natural,
    require_tie_rule,
)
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
    """How to rank and to score. One set of models serves all the rules in `ties`, except in RIC."""

    learner: Learner
    strategy: str
    protocol: str
    ties: tuple[TieRule, ...] = ("coin",)
    seed: int = 0
    tie_budget: int = TIE_BUDGET


@dataclass(frozen=True, eq=False)
class Experiment:
    """Settings and their data. Training uses the preferences `taught`, if there are any."""

    dataset: Dataset
    settings: Settings
    taught: Preferences | None = None

    def folds(self) -> list[Fold]:
        """The folds to score, once everything that can be refused in advance has been checked."""
        settings, (n, m) = self.settings, (len(self.dataset), len(self.dataset.labels))
        require_suitable(self.dataset, settings.strategy, settings.ties)
        require_natural(settings.seed, "seed")
        require_natural(settings.tie_budget, "tie_budget")
        require_within(n * m, MAX_ROWS_TIMES_LABELS, "rows times labels")
        shortcut = type(settings.learner)._leave_one_out is not Learner._leave_one_out
        if settings.protocol == "loo" and not shortcut:
            what = "rows for leave-one-out by retraining (kfold:K has no limit)"
            require_within(n, MAX_RETRAINED_ROWS, what)
        return folds(settings.protocol, self.dataset, settings.seed)


def require_suitable(dataset: Dataset, strategy: str, ties: tuple[TieRule, ...]) -> None:
    """Refuse a strategy or a tie rule that is unknown or does not suit the data set's target."""
    if strategy not in STRATEGIES:
        raise InvalidInputError(f"the strategy must be one of {STRATEGIES}, not {strategy!r}")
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
    dataset: Dataset, taught: Preferences | None, settings: Settings, fold: Fold
) -> Sums:
    """Train without the fold's test rows, rank the labels for them, and total the losses."""
    training = dataset if taught is None else replace(dataset, target=taught)
    held_out = HeldOut(settings.learner, training, fold)
    coins, test = TieBreaker.for_rows(settings.seed, fold.test), dataset[fold.test]
    if isinstance(test.target, Classes):
        by_rule = _positions(held_out, test.target.codes, settings, coins)
        return {
            rule: [*_weighted_sums(rows[:, :-1], test.weights), float(rows[:, -1].sum())]
            for rule, rows in zip(settings.ties, by_rule, strict=True)
        }
    found = np.vstack(
        [
            correlations(settings.strategy, relations, test.target.before[block], coins[block])
            for block, relations in held_out.relations()
        ]
    )
    return {
        "coin": _weighted_sums(np.hstack([np.nan_to_num(found), ~np.isnan(found)]), test.weights)
    }


def _weighted_sums(rows: Floats, weights: Floats) -> list[float]:
    return [float(total) for total in (rows * weights[:, None]).sum(axis=0)]


def _positions(
    held_out: HeldOut, targets: Indices, settings: Settings, coins: TieBreaker
) -> list[Floats]:
    """For each tie rule and row: the distribution of the target's position, and 1 if sampled."""
    rules = [coins.under(rule, held_out.frequencies()) for rule in settings.ties]
    seen, budget = held_out.seen(), settings.tie_budget
    results = [np.zeros((len(targets), seen.shape[1] + 1)) for _ in rules]

    def by_sorting(block: slice, scores: Floats, relative: bool) -> None:
        ahead = labels_ahead(scores, relative=relative)
        for result, ties in zip(results, rules, strict=True):
            result[block, :-1] = sorted_positions(ahead, targets[block], ties[block])

    def by_choosing(block: slice, choice: Choice) -> None:
        for result, ties in zip(results, rules, strict=True):
            found = target_positions(choice, seen[block], targets[block], ties[block], budget)
            result[block] = np.column_stack(found)

    if settings.strategy == "pr":
        by_sorting(slice(None), held_out.probabilities(), relative=True)
    elif settings.strategy == "ric":
        by_choosing(slice(None), held_out.retraining_choice())
    else:
        for block, relations in held_out.relations():
            if settings.strategy == "ric-p":
                by_choosing(block, coupling_choice(relations))
            else:
                votes = soft_votes if settings.strategy == "rpc" else hard_votes
                by_sorting(block, votes(relations), relative=False)
    return results
