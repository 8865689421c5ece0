"""The three strategies of HF section 7, which learn to rank from class labels."""

import copy

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.inputs import TableLike
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.orders.coupling import couple, coupling_choice
from exactrank.learn.orders.ties import TieBreaker, ahead_by_probability
from exactrank.learn.rankers.base import PairwiseRanker, Ranker
from exactrank.learn.rankers.subset_models import MAX_RIC_LABELS, SubsetModels


class PR(Ranker):
    """Probabilistic ranking: sort the labels by the probabilities of one multi-class model.

    `learner` is one of ours or any scikit-learn classifier. With `costs`, a mapping from each label
    to the cost of testing it, the labels go by probability over cost (HF section 3.3). A tie is
    broken by coins drawn from `seed` and the query, or with `ties="frequency"` for the class with
    more training rows, then for the one declared first. Only a new `learner` needs a new `fit`.
    """

    def _learn(self, data: TrainingSet) -> None:
        self.model_ = as_learner(self.learner)._train(data)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row, the probability of each label of `classes_`."""
        values = self._read_queries(X)
        return self.model_.probabilities(values)

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        p, costs = self.model_.probabilities(values), self._costs_of(self.classes_)
        return ties.sort(ahead_by_probability(p if costs is None else p / costs))


class RIC(Ranker):
    """Ranking through iterated choice: take the likeliest label, retrain without it, and repeat.

    The parameters are those of `PR`. Labels without training rows tie for last. The training rows
    are kept, since the model of a subset of the labels is trained when a query first needs it.
    """

    def _learn(self, data: TrainingSet) -> None:
        require_within(data.m, MAX_RIC_LABELS, "labels for RIC")
        learner = as_learner(self.learner)
        # A later change to the caller's arrays or learner must not reach the models still to come.
        self._models = SubsetModels(*copy.deepcopy((learner, data)))
        self._top = learner._train(data)
        self._models.keep_first(self._top)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row, the probabilities behind the first choice, in the order of `classes_`."""
        values = self._read_queries(X)
        p = self._top.probabilities(values) * (self.class_weights_ > 0)
        total = p.sum(axis=1, keepdims=True)
        equal = (self.class_weights_ > 0) / np.count_nonzero(self.class_weights_)
        return np.where(total > 0, p / np.where(total > 0, total, 1), equal)

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        return self._iterate(self._models.choice(values), ties, places)


class RICP(PairwiseRanker):
    """RIC-P: iterated choice that couples one model for each pair of labels, with no retraining.

    The parameters are those of `PR`. Labels without training rows tie for last.
    """

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row, the coupled probabilities, HF (21), in the order of `classes_`."""
        values = self._read_queries(X)
        return np.vstack([couple(relations) for _, relations in self._pairs.in_blocks(values)])

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        parts = self._pairs.in_blocks(values)
        return np.vstack(
            [self._iterate(coupling_choice(r), ties[rows], places) for rows, r in parts]
        )
