"""What a learner predicts for the test rows of a fold, without having seen them."""

from collections.abc import Iterator

import numpy as np

from exactrank.formats.dataset import Classes, Dataset, Floats
from exactrank.learn.choice import Choice
from exactrank.learn.coupling import blocks
from exactrank.learn.learner import Learner
from exactrank.learn.pairs import Comparisons, PairModels, leave_one_out_relations
from exactrank.learn.protocols import Fold
from exactrank.learn.subsets import SubsetModels
from exactrank.learn.ties import Mask
from exactrank.learn.training import TrainingSet


class HeldOut:
    """The predictions for one fold. Each result has an entry for each test row, in their order."""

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

    def frequencies(self) -> Floats:
        """The training weight of each class."""
        return self._totals(self._data.weights)

    def seen(self) -> Mask:
        """Which classes have training rows."""
        return self._totals(np.ones(len(self._data))) > 0

    def _totals(self, amounts: Floats) -> Floats:
        by_class = np.bincount(self._data.classes, amounts, minlength=self._data.m)
        totals = np.tile(by_class.astype(np.float64), (len(self._queries), 1))
        if (rows := self._left_out) is not None:
            totals[np.arange(len(rows)), self._data.classes[rows]] -= amounts[rows]
        return totals

    def probabilities(self) -> Floats:
        """The class probabilities of one multi-class model."""
        if self._left_out is None:
            return self._learner._train(self._data).probabilities(self._queries)
        return self._learner._leave_one_out(self._data, self._left_out)

    def retraining_choice(self) -> Choice:
        """The choice of RIC."""
        models = SubsetModels(self._learner, self._data, keep=0)
        if self._left_out is None:
            return models.choice(self._queries)
        return models.leave_one_out_choice(self._left_out)

    def relations(self) -> Iterator[tuple[slice, Floats]]:
        """The relations of the pair models, for one block of the test rows after another."""
        comparisons = Comparisons(self._data, self._before)
        parts = blocks(len(self._queries), self._data.m)
        if (rows := self._left_out) is None:
            models = PairModels.train(self._learner, comparisons)
            return ((part, models.relations(self._queries[part])) for part in parts)
        return (
            (part, leave_one_out_relations(self._learner, comparisons, rows[part]))
            for part in parts
        )
