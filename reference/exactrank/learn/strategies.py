"""The three strategies of HF section 7, which learn to rank from class labels."""

import copy
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.choice import Choice, iterated_orders
from exactrank.learn.classifier import as_learner
from exactrank.learn.coupling import blocks, couple, coupling_choice
from exactrank.learn.estimator import require_whole
from exactrank.learn.learner import Learner
from exactrank.learn.pairs import Comparisons, PairModels
from exactrank.learn.ranker import Ranker
from exactrank.learn.subsets import SubsetModels
from exactrank.learn.ties import TieBreaker, TieRule, require_tie_rule
from exactrank.learn.training import TrainingSet


class Strategy(Ranker):
    def __init__(self, learner: Any, *, ties: TieRule = "coin", seed: int = 0) -> None:
        self.learner = learner
        self.ties = ties
        self.seed = seed

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, classes: Iterable[Any] | None = None
    ) -> Self:
        """Learn from rows `X` with labels `y`. `classes` may declare labels that have no rows."""
        require_tie_rule(self.ties)
        require_whole(self.seed, "seed")
        labels, data = self._read_training(X, y, sample_weight, classes)
        self._learn(self._base_learner(), data)
        self.class_weights_, self.classes_ = data.class_weights, labels
        return self

    def _base_learner(self) -> Learner:
        return as_learner(self.learner)

    @abstractmethod
    def _learn(self, learner: Learner, data: TrainingSet) -> None: ...

    def _tie_breaker(self, values: Floats) -> TieBreaker:
        return TieBreaker.for_queries(self.seed, values).under(self.ties, self.class_weights_)

    def _iterate(self, choice: Choice, values: Floats, places: int) -> Indices:
        seen = np.tile(self.class_weights_ > 0, (len(values), 1))
        return iterated_orders(choice, seen, self._tie_breaker(values), places)


class PR(Strategy):
    """Probabilistic ranking: sort the labels by the probabilities of one multi-class model.

    `learner` is one of ours or any scikit-learn classifier. A tie is broken by coins drawn from
    `seed` and the query, or with `ties="frequency"` for the class with more training rows, then
    for the one declared first.
    """

    def _learn(self, learner: Learner, data: TrainingSet) -> None:
        self.model_ = learner._train(data)

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probability of each label of `classes_`."""
        values = self._read_queries(X)
        return self.model_.probabilities(values)

    def _orders(self, values: Floats, places: int) -> Indices:
        return self._tie_breaker(values).sort(self.model_.probabilities(values), relative=True)


class RIC(Strategy):
    """Ranking through iterated choice: take the likeliest label, retrain without it, and repeat.

    The parameters are those of `PR`. Labels without training rows tie for last. The training rows
    are kept, since the model of a subset of the labels is trained when a query first needs it.
    """

    def _learn(self, learner: Learner, data: TrainingSet) -> None:
        # A later change to the caller's arrays or learner must not reach the models still to come.
        self._models = SubsetModels(*copy.deepcopy((learner, data)))
        self._top = learner._train(data)
        self._models.kept[(data.class_weights > 0).tobytes()] = self._top

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probabilities behind the first choice, in the order of `classes_`."""
        values = self._read_queries(X)
        p = self._top.probabilities(values) * (self.class_weights_ > 0)
        total = p.sum(axis=1, keepdims=True)
        equal = (self.class_weights_ > 0) / np.count_nonzero(self.class_weights_)
        return np.where(total > 0, p / np.where(total > 0, total, 1), equal)

    def _orders(self, values: Floats, places: int) -> Indices:
        return self._iterate(self._models.choice(values), values, places)


class Pairwise(Strategy):
    """A strategy with one model for each pair of labels."""

    def _learn(self, learner: Learner, data: TrainingSet) -> None:
        self._pairs = PairModels.train(learner, Comparisons(data))

    def predict_relation(self, X: Any) -> Floats:
        """For each row, the matrix of P(`classes_[i]` before `classes_[j]`); its diagonal is 0."""
        values = self._read_queries(X)
        return self._pairs.relations(values)

    def _parts(self, values: Floats) -> Iterable[Floats]:
        return (values[block] for block in blocks(len(values), self._pairs.m))


class RICP(Pairwise):
    """RIC-P: iterated choice that couples one model for each pair of labels, with no retraining.

    The parameters are those of `PR`. Labels without training rows tie for last.
    """

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the coupled probabilities, HF (21), in the order of `classes_`."""
        parts = self._parts(self._read_queries(X))
        return np.vstack([couple(self._pairs.relations(part)) for part in parts])

    def _orders(self, values: Floats, places: int) -> Indices:
        parts = self._parts(values)
        return np.vstack(
            [self._iterate(coupling_choice(self._pairs.relations(p)), p, places) for p in parts]
        )
