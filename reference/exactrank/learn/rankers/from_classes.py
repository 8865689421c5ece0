"""The three strategies of HF section 7, which learn to rank from class labels."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.arrays import Mask, TrainingSet
from exactrank.learn.inputs import ClassesLike, Declared, Label, NewLabel, TableLike, WeightsLike
from exactrank.learn.learners.base import Learner, Model
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.rankers.base import PairwiseRanker, Ranker
from exactrank.learn.rankers.orders import Choice, couple, coupling_choice
from exactrank.learn.ties import TieBreaker, ahead_by_probability

MAX_RIC_LABELS = 500
CACHED_MODELS = 4096


class PR(Ranker[Label]):
    """Probabilistic ranking: sort the labels by the probabilities of one multi-class model.

    `learner` is one of ours or any scikit-learn classifier. With `costs`, a mapping from each label
    to the cost of testing it, the labels go by probability over cost (HF section 3.3). A tie is
    broken by coins drawn from `seed` and the query, or with `ties="frequency"` for the class with
    more training rows, then for the one declared first. Only a new `learner` needs a new `fit`.
    """

    if TYPE_CHECKING:

        def fit(self, X: TableLike, y: ClassesLike[NewLabel],  # type: ignore[override]
                sample_weight: WeightsLike = None, *, classes: Declared = None,
                ) -> "PR[NewLabel]": ...  # fmt: skip

    def _learn(self, data: TrainingSet) -> None:
        self.model_ = as_learner(self.learner)._train(data)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row of `X`, the probability of each label of `classes_`."""
        values = self._read_queries(X)
        return self.model_.probabilities(values)

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        p, costs = self.model_.probabilities(values), self._costs_of(self.classes_)
        return ties.sort(ahead_by_probability(p if costs is None else p / costs))


class RIC(Ranker[Label]):
    """Ranking through iterated choice: take the likeliest label, retrain without it, and repeat.

    `learner`, `costs`, `ties` and `seed` are as in `PR`. Labels without training rows tie for last.
    The training rows are kept: a label subset's model is trained when a query first needs it.
    """

    if TYPE_CHECKING:

        def fit(self, X: TableLike, y: ClassesLike[NewLabel],  # type: ignore[override]
                sample_weight: WeightsLike = None, *, classes: Declared = None,
                ) -> "RIC[NewLabel]": ...  # fmt: skip

    def _learn(self, data: TrainingSet) -> None:
        require_within(data.m, MAX_RIC_LABELS, "labels for RIC")
        learner = as_learner(self.learner)
        # A later change to the caller's arrays or learner must not reach the models still to come.
        self._models = SubsetModels(*copy.deepcopy((learner, data)))
        self._top = learner._train(data)
        self._models.keep_first(self._top)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row of `X`, the probability of each label of `classes_` in the first choice."""
        values = self._read_queries(X)
        p = self._top.probabilities(values) * (self.class_weights_ > 0)
        total = p.sum(axis=1, keepdims=True)
        equal = (self.class_weights_ > 0) / np.count_nonzero(self.class_weights_)
        return np.where(total > 0, p / np.where(total > 0, total, 1), equal)

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        return self._iterate(self._models.choice(values), ties, places)


class RICP(PairwiseRanker[Label]):
    """RIC-P: iterated choice that couples one model for each pair of labels, with no retraining.

    `learner`, `costs`, `ties` and `seed` are as in `PR`. Labels without training rows tie for last.
    """

    if TYPE_CHECKING:

        def fit(self, X: TableLike, y: ClassesLike[NewLabel],  # type: ignore[override]
                sample_weight: WeightsLike = None, *, classes: Declared = None,
                ) -> "RICP[NewLabel]": ...  # fmt: skip

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row of `X`, the coupled probabilities, HF (21), in the order of `classes_`."""
        values = self._read_queries(X)
        return np.vstack([couple(relations) for _, relations in self._pairs.in_blocks(values)])

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        parts = self._pairs.in_blocks(values)
        orders = [self._iterate(coupling_choice(r), ties[rows], places) for rows, r in parts]
        return np.vstack(orders)


@dataclass(frozen=True)
class SubsetModels:
    """Models for subsets of the labels, trained when first needed. All m labels stay declared.

    The first `keep` are cached. One ranking or evaluation of a batch asks for each subset once.
    """

    learner: Learner
    data: TrainingSet
    keep: int = CACHED_MODELS
    kept: dict[bytes, Model] = field(default_factory=dict)

    def keep_first(self, model: Model) -> None:
        """Keep this as the model of all the labels that have rows."""
        self.kept[(self.data.class_weights > 0).tobytes()] = model

    def choice(self, values: Floats) -> Choice:
        """The choice for these encoded queries."""
        trainer = cache(lambda: self.learner._trainer(self.data))

        def probabilities(rows: Indices, labels: Mask) -> Floats:
            model, queries = self.kept.get(labels.tobytes()), values[rows]
            if model is None:
                training = np.flatnonzero(labels[self.data.classes])
                if len(self.kept) < self.keep:
                    model = self.kept[labels.tobytes()] = trainer()(training, None)
                else:
                    model = trainer()(training, queries)
            return model.probabilities(queries)

        return _grouped_by_subset(probabilities)

    def leave_one_out_choice(self, held_out: Indices) -> Choice:
        """The choice for training rows, each left out in turn, while its own label remains."""

        def probabilities(rows: Indices, labels: Mask) -> Floats:
            _ = self.data.sorted_rows  # every subset inherits this order
            kept = labels[self.data.classes]
            within = (np.cumsum(kept) - 1)[held_out[rows]]
            return self.learner._leave_one_out(self.data.subset(kept), within)

        return _grouped_by_subset(probabilities)


def _grouped_by_subset(probabilities: Callable[[Indices, Mask], Floats]) -> Choice:
    """Ask once for each distinct subset, with all the rows that have reached it."""

    def choice(rows: Indices, subsets: Mask) -> Floats:
        groups: dict[bytes, list[int]] = {}
        for k, subset in enumerate(subsets):
            groups.setdefault(subset.tobytes(), []).append(k)
        p = np.empty(subsets.shape)
        for _, group in sorted(groups.items()):  # like subsets in a row, for `_trainer` to gain by
            p[group] = probabilities(rows[group], subsets[group[0]])
        return p

    return choice
