"""What a learner predicts for the test rows of a fold, without having seen them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from exactrank.data import Classes, Dataset, Floats, Indices
from exactrank.learn.choice import Choice
from exactrank.learn.coupling import blocks, coupling_choice
from exactrank.learn.learner import Learner
from exactrank.learn.pairs import Comparisons, PairModels, leave_one_out_relations
from exactrank.learn.subsets import SubsetModels
from exactrank.learn.ties import Mask
from exactrank.learn.training import TrainingSet
from exactrank.learn.validation.protocols import Fold


@dataclass(frozen=True, eq=False)
class Block:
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


class HeldOut:
    """The training rows and the test rows of one fold."""

    def __init__(self, learner: Learner, dataset: Dataset, fold: Fold) -> None:
        trains = dataset.weights > 0
        trains[fold.test] = fold.one_by_one
        part = dataset[trains]
        if isinstance(part.target, Classes):
            classes, self._before = part.target.codes, None
        else:
            classes, self._before = np.zeros(len(part), dtype=np.intp), part.target.before
        self._learner, self._queries = learner, dataset.features.values[fold.test]
        self._data = TrainingSet(
            part.features.attributes, part.features.values, classes, len(part.labels), part.weights
        )
        self._left_out = (np.cumsum(trains) - 1)[fold.test] if fold.one_by_one else None

    def blocks(self, *, pairwise: bool) -> Iterator[Block]:
        """The predictions of the pair models, or of the multi-class model, for all test rows."""
        seen, frequencies = (
            self._totals(np.ones(len(self._data))) > 0,
            self._totals(self._data.weights),
        )
        if not pairwise:
            first = self._probabilities()
            yield Block(slice(None), seen, frequencies, first, self._retraining(first, seen))
            return
        for rows, relations in self._relations():
            yield Block(rows, seen[rows], frequencies[rows], relations, coupling_choice(relations))

    def _totals(self, amounts: Floats) -> Floats:
        """For each test row and class, the sum of `amounts` over its training rows."""
        by_class = np.bincount(self._data.classes, amounts, minlength=self._data.m)
        totals = np.tile(by_class.astype(np.float64), (len(self._queries), 1))
        if (rows := self._left_out) is not None:
            totals[np.arange(len(rows)), self._data.classes[rows]] -= amounts[rows]
        return totals

    def _probabilities(self) -> Floats:
        if self._left_out is None:
            return self._learner._train(self._data).probabilities(self._queries)
        return self._learner._leave_one_out(self._data, self._left_out)

    def _retraining(self, first: Floats, seen: Mask) -> Choice:
        @cache
        def later() -> Choice:
            models = SubsetModels(self._learner, self._data, keep=0)
            if self._left_out is None:
                return models.choice(self._queries)
            return models.leave_one_out_choice(self._left_out)

        def choice(rows: Indices, subsets: Mask) -> Floats:
            return first[rows] if np.array_equal(subsets, seen[rows]) else later()(rows, subsets)

        return choice

    def _relations(self) -> Iterator[tuple[slice, Floats]]:
        comparisons = Comparisons(self._data, self._before)
        parts = blocks(len(self._queries), self._data.m)
        if (rows := self._left_out) is None:
            models = PairModels.train(self._learner, comparisons)
            return ((part, models.relations(self._queries[part])) for part in parts)
        return (
            (part, leave_one_out_relations(self._learner, comparisons, rows[part]))
            for part in parts
        )
