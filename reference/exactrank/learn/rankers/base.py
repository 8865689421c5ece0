"""What all the strategies offer as estimators."""

from abc import abstractmethod
from typing import Any

import numpy as np

from exactrank import Ranking
from exactrank.data import Floats, Indices
from exactrank.learn.estimator import Estimator, require_one_of, require_whole
from exactrank.learn.inputs import Cells, TableLike
from exactrank.learn.learners.foreign import LearnerLike
from exactrank.learn.orders.choice import Choice, iterated_orders
from exactrank.learn.orders.ties import TIE_RULES, TieBreaker, TieRule


class Ranker(Estimator):
    """An estimator that ranks all the labels for each row."""

    def __init__(self, learner: LearnerLike, *, ties: TieRule = "coin", seed: int = 0) -> None:
        self.learner = learner
        self.ties = ties
        self.seed = seed

    def _check_parameters(self) -> None:
        require_one_of(self.ties, "ties", TIE_RULES)
        require_whole(self.seed, "seed")

    @abstractmethod
    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        """For each encoded row, at least the first `places` labels, as indices into `classes_`."""

    def predict_ranking(self, X: TableLike) -> list[Ranking[Any]]:
        """A ranking of all the labels for each row."""
        orders = self._orders(*self._read_with_ties(X), len(self.classes_))
        return [Ranking.from_order(order) for order in self.classes_[orders].tolist()]

    def predict(self, X: TableLike) -> Cells:
        """The top label of each row's ranking."""
        top = self._orders(*self._read_with_ties(X), 1)[:, 0]
        return np.take(self.classes_, top)

    def _read_with_ties(self, X: TableLike) -> tuple[Floats, TieBreaker]:
        values = self._read_queries(X)
        self._check_parameters()
        return values, TieBreaker.for_queries(self.seed, values).under(
            self.ties, self.class_weights_
        )

    def _iterate(self, choice: Choice, ties: TieBreaker, places: int) -> Indices:
        seen = np.tile(self.class_weights_ > 0, (len(ties.keys), 1))
        return iterated_orders(choice, seen, ties, places)
