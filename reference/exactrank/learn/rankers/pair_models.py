"""One binary model for each pair of labels, HF (10) and (11), from classes or from preferences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.arrays import Mask, TrainingSet, blocks
from exactrank.learn.inputs import TableLike
from exactrank.learn.inputs.features import as_queries
from exactrank.learn.learners.base import Constant, Learner, Model, model_text, probabilities_of

MAX_PAIRWISE_LABELS = 500


@dataclass(frozen=True, eq=False, repr=False)
class PairModel:
    """The binary model of two `labels`. It prints as its test, tree, rules or coefficients."""

    labels: tuple[Any, Any]
    _model: Model
    _attributes: tuple[Attribute, ...]
    _by_name: bool

    @property
    def classifier(self) -> Any:
        """The fitted copy of someone else's classifier, whose class k is `labels[k]`; or None."""
        return getattr(self._model, "classifier", None)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row of `X`, the probability that each of the two labels comes first."""
        values = as_queries(X, self._attributes, by_name=self._by_name, owner="PairModel")
        return self._model.probabilities(values)

    def __str__(self) -> str:
        return model_text(self._model, self._attributes, self.labels)

    def __repr__(self) -> str:
        return f"<PairModel of {self.labels[0]!r} and {self.labels[1]!r}>"


@dataclass(frozen=True)
class PairModels:
    """The models M_ij for i < j."""

    m: int
    models: Mapping[tuple[int, int], Model]

    @staticmethod
    def train(learner: Learner, data: TrainingSet) -> "PairModels":
        """Train every pair. One that no row orders gives 1/2; one ordered one way only gives 1."""
        require_within(data.m, MAX_PAIRWISE_LABELS, "labels for pairwise models")
        ordered = _ordered(data).tolist()
        sides = {(i, j): (ordered[i][j], ordered[j][i]) for i, j in combinations(range(data.m), 2)}
        two_sided = [pair for pair in sides if all(sides[pair])]
        trained = learner._train_pairs(_pair(data, i, j)[1] for i, j in two_sided)
        models: dict[tuple[int, int], Model] = {
            pair: _CONSTANT_MODELS[sides[pair]] for pair in sides
        }
        models.update(zip(two_sided, trained, strict=True))
        return PairModels(data.m, models)

    @cached_property
    def _split(self) -> tuple[Floats, dict[tuple[int, int], Model]]:
        """The relation of the constant models, which are most if labels are many, and the rest."""
        fixed, varying = np.zeros((self.m, self.m)), {}
        for (i, j), model in self.models.items():
            if isinstance(model, Constant):
                fixed[i, j], fixed[j, i] = model.distribution.tolist()
            else:
                varying[i, j] = model
        return fixed, varying

    def relations(self, values: Floats) -> Floats:
        """For each encoded row, the matrix of P(i before j), with 0 on its diagonal."""
        fixed, varying = self._split
        relations = fixed[:, :, None].repeat(len(values), axis=2)
        values = np.asfortranarray(values)  # models read one attribute at a time
        for (i, j), p in zip(varying, probabilities_of([*varying.values()], values), strict=True):
            relations[i, j], relations[j, i] = p.T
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
    ordered = _ordered(data)
    pairs = np.argwhere(np.triu(ordered | ordered.T)).tolist()
    for block in blocks(len(left_out), data.m**2):
        rows = left_out[block]
        values, relations = data.values[rows], np.tile((1 - np.eye(data.m)) / 2, (len(rows), 1, 1))
        for i, j in pairs:
            copies, pair = _pair(data, i, j)
            seen, last, p = copies[rows], np.cumsum(copies)[rows] - 1, np.empty((len(rows), 2))
            if (seen == 0).any():
                p[seen == 0] = _train(learner, pair).probabilities(values[seen == 0])
            if (seen == 1).any():
                p[seen == 1] = _leave_one_out(learner, pair, last[seen == 1])
            for k in np.flatnonzero(seen == 2):  # both halves of a tie leave
                others = pair.subset(np.delete(np.arange(len(pair)), [last[k] - 1, last[k]]))
                p[k] = _train(learner, others).probabilities(values[[k]])[0]
            relations[:, i, j], relations[:, j, i] = p.T
        yield block, relations


def _ordered(data: TrainingSet) -> Mask:
    """For each i and j, whether some row puts label i before label j, or ties them."""
    if data.before is None:
        return (data.class_weights > 0)[:, None] & ~np.eye(data.m, dtype=np.bool_)
    ours = np.isin(np.arange(len(data.before)), np.asarray(data.origin))
    return np.asarray(data.before.any(axis=0, where=ours[:, None, None]))


def _pair(data: TrainingSet, i: int, j: int) -> tuple[Indices, TrainingSet]:
    """How often each row comes in a pair's training set, and that set: class 0 if i is first.

    A row's class comes before each other label. A tie comes in both classes, at half its weight.
    """
    if data.before is None:
        first, second = data.classes == i, data.classes == j
    else:
        first, second = data.before[data.origin, i, j], data.before[data.origin, j, i]
    copies = first.astype(np.intp) + second
    if (copies == 2).any():
        rows, classes = np.nonzero(np.column_stack([first, second]))
        weights = data.weights[rows] / copies[rows]
        pair = TrainingSet(data.attributes, data.values[rows], classes, 2, weights)
    else:
        if data.before is not None:
            _ = data.sorted_rows  # most rows are in most pairs, so sort them once
        pair = data.with_classes(second.astype(np.intp), 2)
        pair = pair if copies.all() else pair.subset(copies > 0)
    pair.labels, pair.sides = data.labels, (i, j)
    return copies, pair


def _train(learner: Learner, pair: TrainingSet) -> Model:
    sides = np.bincount(pair.classes, minlength=2) > 0
    return learner._train(pair) if sides.all() else Constant(_constant_shares(sides))


def _leave_one_out(learner: Learner, pair: TrainingSet, rows: Indices) -> Floats:
    sides = np.bincount(pair.classes, minlength=2) > (pair.classes[rows, None] == np.arange(2))
    p, two_sided = _constant_shares(sides), sides.all(axis=1)
    if two_sided.any():
        p[two_sided] = learner._leave_one_out(pair, rows[two_sided])
    return p


def _constant_shares(sides: Mask) -> Floats:
    """1 for the only side that has rows, and 1/2 each if neither has."""
    return (1.0 + sides - sides[..., ::-1]) / 2


_CONSTANT_MODELS = {
    sides: Constant(_constant_shares(np.array(sides))) for sides in product((False, True), repeat=2)
}
