"""One binary model for each pair of labels, HF (10) and (11), from classes or from preferences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.arrays import blocks
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import Constant, Learner, Model

MAX_PAIRWISE_LABELS = 500


@dataclass(frozen=True)
class PairModels:
    """The models M_ij for i < j."""

    m: int
    models: Mapping[tuple[int, int], Model]

    @staticmethod
    def train(learner: Learner, data: TrainingSet) -> "PairModels":
        """Train every pair. One that no row orders gives 1/2; one ordered one way only gives 1."""
        require_within(data.m, MAX_PAIRWISE_LABELS, "labels for pairwise models")
        pairs = combinations(range(data.m), 2)
        return PairModels(data.m, {pair: _train(learner, data.pair(*pair)[1]) for pair in pairs})

    def relations(self, values: Floats) -> Floats:
        """For each encoded row, the matrix of P(i before j), with 0 on its diagonal."""
        relations = np.zeros((self.m, self.m, len(values)))
        values = np.asfortranarray(values)  # models read one attribute at a time
        for (i, j), model in self.models.items():
            relations[i, j], relations[j, i] = model.probabilities(values).T
        return relations.transpose(2, 0, 1)

    def in_blocks(self, values: Floats) -> Iterator[tuple[slice, Floats]]:
        """A few of the rows at a time, with their relations."""
        return ((rows, self.relations(values[rows])) for rows in blocks(len(values), self.m**2))


def leave_one_out_relations(
    learner: Learner, data: TrainingSet, left_out: Indices
) -> Iterator[tuple[slice, Floats]]:
    """As `in_blocks` for training rows, each under the models trained on all the other rows.

    Only the models that saw the row change: m - 1 of them if it has a class.
    """
    for block in blocks(len(left_out), data.m**2):
        rows = left_out[block]
        values, relations = data.values[rows], np.zeros((len(rows), data.m, data.m))
        for i, j in combinations(range(data.m), 2):
            in_pair, pair = data.pair(i, j)
            saw, p = in_pair[rows], np.empty((len(rows), 2))
            if not saw.all():
                p[~saw] = _train(learner, pair).probabilities(values[~saw])
            if saw.any():
                p[saw] = _leave_one_out(learner, pair, (np.cumsum(in_pair) - 1)[rows[saw]])
            relations[:, i, j], relations[:, j, i] = p.T
        yield block, relations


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
