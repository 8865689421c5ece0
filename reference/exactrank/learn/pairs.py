"""One binary model for each pair of labels, HF (10) and (11), from classes or from preferences."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.classifier import Constant
from exactrank.learn.learner import Learner, Model
from exactrank.learn.ties import Mask
from exactrank.learn.training import TrainingSet

MAX_PAIRWISE_LABELS = 500


@dataclass(frozen=True)
class Comparisons:
    """What training rows say about pairs of labels.

    With `before` (as in `Preferences`), a row teaches the pairs that it orders, and the classes
    of `data` are ignored. Without it, a row teaches that its class comes before each other label.
    """

    data: TrainingSet
    before: Mask | None = None

    def __post_init__(self) -> None:
        require_within(self.data.m, MAX_PAIRWISE_LABELS, "labels for pairwise models")

    def pair(self, i: int, j: int) -> tuple[Mask, TrainingSet]:
        """Which rows order the pair, and those rows: class 0 if i comes first, and 1 if j does."""
        if self.before is None:
            return (self.data.classes == i) | (self.data.classes == j), self.data.pair(i, j)
        _ = self.data.sorted_rows  # most rows are in most pairs, so sort them once
        second = self.before[:, j, i]
        rows = self.before[:, i, j] | second
        both = self.data.with_classes(second.astype(np.intp), 2)
        return rows, both if rows.all() else both.subset(rows)


@dataclass(frozen=True)
class PairModels:
    """The models M_ij for i < j."""

    m: int
    models: Mapping[tuple[int, int], Model]

    @staticmethod
    def train(learner: Learner, comparisons: Comparisons) -> "PairModels":
        """Train every pair. One that no row orders gives 1/2; one ordered one way only gives 1."""
        m = comparisons.data.m
        pairs = combinations(range(m), 2)
        return PairModels(m, {pair: _train(learner, comparisons.pair(*pair)[1]) for pair in pairs})

    def relations(self, values: Floats) -> Floats:
        """For each encoded row, the matrix of P(i before j), with 0 on its diagonal."""
        relations = np.zeros((self.m, self.m, len(values)))
        values = np.asfortranarray(values)  # models read one attribute at a time
        for (i, j), model in self.models.items():
            relations[i, j], relations[j, i] = model.probabilities(values).T
        return relations.transpose(2, 0, 1)


def leave_one_out_relations(learner: Learner, comparisons: Comparisons, rows: Indices) -> Floats:
    """For each of `rows`, its relation under the models trained on all the other rows.

    Only the models that saw the row change: m - 1 of them if it has a class.
    """
    m, values = comparisons.data.m, comparisons.data.values[rows]
    relations = np.zeros((len(rows), m, m))
    for i, j in combinations(range(m), 2):
        in_pair, data = comparisons.pair(i, j)
        saw, p = in_pair[rows], np.empty((len(rows), 2))
        if not saw.all():
            p[~saw] = _train(learner, data).probabilities(values[~saw])
        if saw.any():
            p[saw] = _leave_one_out(learner, data, (np.cumsum(in_pair) - 1)[rows[saw]])
        relations[:, i, j], relations[:, j, i] = p.T
    return relations


def _train(learner: Learner, pair: TrainingSet) -> Model:
    sides = np.bincount(pair.classes, minlength=2) > 0
    return learner._train(pair) if sides.all() else Constant(_uncontested(sides))


def _leave_one_out(learner: Learner, pair: TrainingSet, rows: Indices) -> Floats:
    sides = np.bincount(pair.classes, minlength=2) > (pair.classes[rows, None] == np.arange(2))
    p, contested = _uncontested(sides), sides.all(axis=1)
    if contested.any():
        p[contested] = learner._leave_one_out(pair, rows[contested])
    return p


def _uncontested(sides: Mask) -> Floats:
    """1 for the only side that has rows, and 1/2 each if neither has."""
    return (1.0 + sides - sides[..., ::-1]) / 2
