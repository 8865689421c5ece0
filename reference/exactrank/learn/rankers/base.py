"""What every ranker offers."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Generic, NamedTuple

import numpy as np

from exactrank import Ranking
from exactrank.data import Features, Floats, Indices
from exactrank.learn.arrays import Cells, TrainingSet
from exactrank.learn.estimator import Estimator, require_int, require_one_of
from exactrank.learn.inputs import Label, TableLike
from exactrank.learn.inputs.targets import Costs, as_costs
from exactrank.learn.learners.foreign import LearnerLike, as_learner
from exactrank.learn.rankers.orders import Choice, iterated_orders, over_cost
from exactrank.learn.rankers.pair_models import PairModel, PairModels
from exactrank.learn.ties import TIE_RULES, TieBreaker, TieRule


class Prediction(NamedTuple, Generic[Label]):
    """Labels in `order`, best first, and each group of labels that `tied` for a place.

    It prints as `a>b=c`. In iterated choice, the loser of a tie need not come next; the ties then
    follow the order, as in `a>b>c (tied: a=c)`.
    """

    order: tuple[Label, ...]
    tied: tuple[tuple[Label, ...], ...]

    def __str__(self) -> str:
        return prediction_text(self, str, "")


def prediction_text(prediction: Prediction, name: Callable[[Any], str], gap: str) -> str:
    """The prediction as text, with the `name` of each label and a `gap` around each sign."""
    order, tied = prediction
    above, level = f"{gap}>{gap}", f"{gap}={gap}"
    joined = {pair for group in tied for pair in pairwise(group)}
    apart = len({label for group in tied for label in group}) == sum(map(len, tied))
    if apart and joined <= set(pairwise(order)):
        rest = ((level if pair in joined else above) + name(pair[1]) for pair in pairwise(order))
        return name(order[0]) + "".join(rest)
    groups = "; ".join(level.join(map(str, group)) for group in tied)
    return f"{above.join(map(name, order))} (tied: {groups})"


class Ranker(Estimator, Generic[Label]):
    """The type of `PR`, `RIC`, `RICP`, `OneVsOne` and `RPC`, which rank all the labels.

    `learner`, `costs`, `ties` and `seed` are as in `PR`.
    """

    costs: Costs | None = None  # as it is in pickles from before there were costs

    def __init__(
        self,
        learner: LearnerLike,
        *,
        costs: Costs | None = None,
        ties: TieRule = "coin",
        seed: int = 0,
    ) -> None:
        self.learner: Any = learner  # it keeps all the methods of its own class
        self.costs = costs
        self.ties = ties
        self.seed = seed

    def _check_parameters(self) -> None:
        require_one_of(self.ties, "ties", TIE_RULES)
        require_int(self.seed, "seed")

    def _check_labels(self, labels: Cells) -> None:
        self._costs_of(labels)

    def _costs_of(self, labels: Cells) -> Floats | None:
        return None if self.costs is None else as_costs(self.costs, labels.tolist())

    @abstractmethod
    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        """For each encoded row, at least the first `places` labels, as indices into `classes_`."""

    def predict_ranking(self, X: TableLike) -> list[Ranking[Label]]:
        """A ranking of all the labels for each row of `X`."""
        orders = self._orders(*self._read_with_ties(X), len(self.classes_))
        return [Ranking.from_order(order) for order in self.classes_[orders].tolist()]

    def predict_positions(self, X: TableLike) -> Indices:
        """For each row of `X`, the position of each label of `classes_`, 1 being best."""
        return self._orders(*self._read_with_ties(X), len(self.classes_)).argsort(axis=1) + 1

    def predict_with_ties(self, X: TableLike, *, top: int | None = None) -> list[Prediction[Label]]:
        """For each row of `X`, its order or its `top` labels, with the ties that were broken."""
        (values, ties), labels = self._read_with_ties(X), self.classes_.tolist()
        places = len(labels) if top is None else min(require_int(top, "top", 1), len(labels))
        ties = ties.recording()
        orders, found = self._orders(values, ties, places)[:, :places].tolist(), []
        for order, recorded in zip(orders, np.asarray(ties.recorded), strict=True):
            place = {label: k for k, label in enumerate(order)}
            groups = [sorted(g, key=lambda i: place.get(i, places + i)) for g in recorded]
            tied = tuple(tuple(labels[i] for i in group) for group in groups if group[0] in place)
            found.append(Prediction(tuple(labels[i] for i in order), tied))
        return found

    def predict(self, X: TableLike) -> Cells:
        """The top label of the ranking of each row of `X`."""
        top = self._orders(*self._read_with_ties(X), 1)[:, 0]
        return np.take(self.classes_, top)

    def _read_with_ties(self, X: TableLike) -> tuple[Floats, TieBreaker]:
        values = self._read_queries(X)
        self._check_parameters()
        coins = replace(TieBreaker.for_queries(self.seed, values), declared=self._declared)
        return values, coins.with_rule(self.ties, self.class_weights_)

    def _iterate(self, choice: Choice, ties: TieBreaker, places: int) -> Indices:
        seen = np.tile(self.class_weights_ > 0, (len(ties.keys), 1))
        return iterated_orders(over_cost(choice, self._costs_of(self.classes_)), seen, ties, places)

    def _sample_rows(self) -> Features:
        """A row that is missing only where all the training rows are."""
        values = np.zeros((1, self.n_features_in_))
        values[0, list(self._empty)] = np.nan
        return Features(self.attributes_, values)


class PairwiseRanker(Ranker[Label]):
    """A ranker with one model for each pair of labels."""

    def _learn(self, data: TrainingSet) -> None:
        self._pairs = PairModels.train(as_learner(self.learner), data)

    @property
    def pair_models_(self) -> dict[tuple[Label, Label], PairModel]:
        """The model of each pair of labels (a, b), where a comes before b in `classes_`."""
        self._require_fitted()
        labels, columns = self.classes_.tolist(), (self.attributes_, self._by_name)
        named = {(labels[i], labels[j]): model for (i, j), model in self._pairs.models.items()}
        return {pair: PairModel(pair, model, *columns) for pair, model in named.items()}

    def predict_relation(self, X: TableLike) -> Floats:
        """For each row of `X`, the matrix of P(`classes_[i]` before `classes_[j]`), diagonal 0."""
        values = self._read_queries(X)
        return self._pairs.relations(values)
