"""What a learner predicts for the test rows of a fold, without having seen them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactrank.data import Classes, Dataset, Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.labels import label_array
from exactrank.learn.inputs.preferences import weak_preferences
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import Learner
from exactrank.learn.orders.choice import Choice
from exactrank.learn.orders.coupling import coupling_choice
from exactrank.learn.rankers.pair_models import PairModels, leave_one_out_relations
from exactrank.learn.rankers.subset_models import SubsetModels
from exactrank.learn.validation.protocols import Fold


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
