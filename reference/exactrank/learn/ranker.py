"""What all the strategies offer as estimators."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices
from exactrank.learn.tabular import TabularEstimator
from exactrank.ranking import Ranking


class Ranker(TabularEstimator, ABC):
    """An estimator that ranks all the labels for each row."""

    _estimator_type: str | None = "classifier"

    @abstractmethod
    def _orders(self, values: Floats, places: int) -> Indices:
        """For each encoded row, at least the first `places` labels, as indices into `classes_`."""

    def predict_ranking(self, X: Any) -> list[Ranking[Any]]:
        """A ranking of all the labels for each row."""
        values = self._read_queries(X)
        orders = self.classes_[self._orders(values, len(self.classes_))]
        return [Ranking.from_order(order) for order in orders.tolist()]

    def predict(self, X: Any) -> NDArray[Any]:
        """The top label of each row's ranking."""
        values = self._read_queries(X)
        return np.take(self.classes_, self._orders(values, 1)[:, 0])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict`."""
        return self._accuracy(self.predict(X), y, sample_weight)
