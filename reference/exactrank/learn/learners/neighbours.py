"""Nearest neighbours, with every attribute scaled to a distance from 0 to 1."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.arrays import TrainingSet, blocks
from exactrank.learn.estimator import require_int
from exactrank.learn.learners.base import Classifier
from exactrank.learn.learners.bins import columns_by_kind

TIE = 1e-10
"""Squared distances tie within this, plus this share of them; so does the neighbours' weight."""
MAX_RANGES = 1e4
"""A query is brought within this many ranges of the training values, so that they still count."""
CELLS_AT_ONCE = 1 << 18


class Neighbours(Classifier):
    """The class frequencies of the `k` nearest training rows, and of all that are as near.

    The distance is Euclidean, with each numeric attribute over its training range. A different
    nominal value, or a missing one, is at distance 1. A weight counts as that many copies of a row.
    """

    def __init__(self, *, k: int = 5) -> None:
        self.k = k

    def _train(self, data: TrainingSet) -> "NeighboursModel":
        nominal, numeric = columns_by_kind(data)
        halves = data.values / 2  # whose differences do not overflow
        low, high = np.fmin.reduce(halves, axis=0), np.fmax.reduce(halves, axis=0)
        varying = numeric[(low < high)[numeric]]
        low, span = low[varying], (high - low)[varying]
        return NeighboursModel(
            k=require_int(self.k, "k", 1),
            numeric=varying,
            low=low,
            span=span,
            nominal=nominal,
            numbers=(halves[:, varying] - low) / span,
            codes=data.values[:, nominal],
            classes=data.classes.copy(),
            weights=data.weights.copy(),
            m=data.m,
        )

    def _train_pairs(self, pairs: Iterable[TrainingSet]) -> Iterator["NeighboursModel"]:
        last = None
        for data in pairs:
            if last is None or data.values is not last.values or data.weights is not last.weights:
                last, model = data, self._train(data)
            yield replace(model, classes=data.classes)


@dataclass(frozen=True, eq=False)
class NeighboursModel:
    """The training rows: the `numeric` columns that vary, scaled to [0, 1], and the `nominal`."""

    k: int
    numeric: Indices
    low: Floats
    span: Floats
    nominal: Indices
    numbers: Floats
    codes: Floats
    classes: Indices
    weights: Floats
    m: int

    def probabilities(self, values: Floats) -> Floats:
        """The share of each class in the weight of each row's neighbours."""
        return next(self.joint_probabilities([self], values))

    @staticmethod
    def joint_probabilities(
        models: Sequence["NeighboursModel"], values: Floats
    ) -> Iterator[Floats]:
        """`probabilities` of each. A run of models that differ only in classes shares a search."""
        start = 0
        for end in range(1, len(models) + 1):
            if end == len(models) or not models[start]._has_rows_of(models[end]):
                targets = [each.classes for each in models[start:end]]
                yield from models[start]._votes(targets, values)
                start = end

    def _has_rows_of(self, other: "NeighboursModel") -> bool:
        fields = ((x, vars(other)[name]) for name, x in vars(self).items() if name != "classes")
        return all(x is y or np.array_equal(x, y, equal_nan=True) for x, y in fields)

    def _votes(self, targets: list[Indices], values: Floats) -> Floats:
        """`probabilities`, for each of several ways to give the training rows classes."""
        # Over the attributes that both rows know, Σ (a - b)² - 1 = Σ a²·1 - 2a·b + 1·(b² - 1).
        known, b = ~np.isnan(self.numbers), np.nan_to_num(self.numbers)
        terms = np.hstack([known, -2 * b, b * b - known]).T
        votes = np.zeros((len(targets), len(values), self.m))
        for rows in blocks(len(values), len(self.classes), CELLS_AT_ONCE):
            distances = self._squared_distances(values[rows], terms)
            radius = self._radius(distances)[:, None]
            near = np.flatnonzero(distances <= radius + TIE * (1 + radius))
            row, neighbour = np.divmod(near, len(self.classes))
            for found, classes in zip(votes[:, rows], targets, strict=True):
                np.add.at(found, (row, classes[neighbour]), self.weights[neighbour])
        votes /= votes.sum(axis=2, keepdims=True)
        return votes

    def _squared_distances(self, values: Floats, terms: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (values[:, self.numeric] / 2 - self.low) / self.span
        a = np.nan_to_num(scaled.clip(-MAX_RANGES, MAX_RANGES))
        distances: Floats = np.hstack([a * a, a, ~np.isnan(scaled)]) @ terms
        distances += len(self.numeric)
        for asked, stored in zip(values[:, self.nominal].T, self.codes.T, strict=True):
            distances += asked[:, None] != stored
        return distances

    def _radius(self, distances: Floats) -> Floats:
        """For each row, the least distance within which the training rows weigh k, or all lie."""
        k = min(self.k, float(self.weights.sum()))
        enough = math.ceil(min(k / float(self.weights.min()), len(self.weights)))
        if (self.weights == 1).all():
            return np.partition(distances, enough - 1, axis=1)[:, enough - 1]
        nearest = np.argpartition(distances, enough - 1, axis=1)[:, :enough]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
        nearest, rows = np.take_along_axis(nearest, order, axis=1), np.arange(len(distances))
        short = (self.weights[nearest].cumsum(axis=1)[:, :-1] < k * (1 - TIE)).sum(axis=1)
        radius: Floats = distances[rows, nearest[rows, short]]
        return radius
