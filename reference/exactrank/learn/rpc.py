"""Ranking by pairwise comparison (HF section 4), and the one-vs-one ranker (CV)."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.learn.choice import iterated_orders, sorted_positions
from exactrank.learn.coupling import coupling_choice
from exactrank.learn.estimator import require_whole
from exactrank.learn.kemeny import kemeny_orders
from exactrank.learn.labels import as_test_classes, as_weights, require_same_rows
from exactrank.learn.learner import Learner
from exactrank.learn.learners.stump import Stump
from exactrank.learn.pairs import Comparisons, PairModels
from exactrank.learn.ranker import Ranker
from exactrank.learn.scoring import scorer
from exactrank.learn.strategies import Pairwise
from exactrank.learn.targets import as_preferences, holds_preferences, rereadable
from exactrank.learn.ties import TieRule, labels_ahead, require_tie_rule
from exactrank.learn.training import TrainingSet
from exactrank.learn.voting import outcomes, qweighted, soft_votes
from exactrank.ranking import Ranking

Loss: TypeAlias = Literal["spearman", "kendall", "position"]
Votes: TypeAlias = Literal["soft", "hard"]


class TopLabels(NamedTuple):
    """For each row, a label with the most votes, and how many duels it took to find it."""

    labels: NDArray[Any]
    duels: Indices


class _Duels(Pairwise):
    """The votes that the pair models cast."""

    @abstractmethod
    def _counted(self, probabilities: Floats) -> Floats:
        """The shares of the votes that these probabilities stand for."""

    def predict_votes(self, X: Any) -> Floats:
        """For each row, the votes of each label of `classes_`, in which any tie can be seen."""
        return self._votes(self._read_queries(X))

    def predict_top(self, X: Any) -> TopLabels:
        """The top label of voting, by QWeighted: only the duels that are needed are evaluated."""
        values, m = self._read_queries(X), len(self.classes_)

        def duel(part: Floats, i: int, j: int, rows: Indices) -> Floats:
            return self._counted(self._pairs.models[i, j].probabilities(part[rows])[:, 0])

        found = [qweighted(partial(duel, p), m, self._tie_breaker(p)) for p in self._parts(values)]
        winners, duels = np.hstack(found)
        return TopLabels(self.classes_[winners], duels)

    def _votes(self, values: Floats) -> Floats:
        relations = map(self._pairs.relations, self._parts(values))
        return np.vstack([soft_votes(self._counted(part)) for part in relations])

    def _orders(self, values: Floats, places: int) -> Indices:
        return self._tie_breaker(values).sort(self._votes(values), relative=False)


class RPC(_Duels):
    """Ranking by pairwise comparison: learn from any preferences, and rank for a chosen loss.

    A row teaches `learner` the pairs that it orders, HF (10). The relation of a query is ranked by
    weighted voting for `loss="spearman"`, by Kemeny's rule for "kendall", and by RIC-P for
    "position". With `votes="hard"` each probability first becomes 0, 1/2 or 1. Neither choice
    needs retraining. `ties` and `seed` are as in `PR`; "frequency" needs class labels.
    """

    _estimator_type = None  # rankings cannot be stratified as classes are

    def __init__(
        self,
        learner: Any,
        *,
        loss: Loss = "spearman",
        votes: Votes = "soft",
        ties: TieRule = "coin",
        seed: int = 0,
    ) -> None:
        super().__init__(learner, ties=ties, seed=seed)
        self.loss = loss
        self.votes = votes

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, classes: Iterable[Any] | None = None
    ) -> Self:
        """Learn from rows `X`, each with preferences or a class label in `y`.

        Preferences are a `Ranking` of some labels, text such as "a>b=c; d>e", a list of pairs
        (better, worse), or a mapping from label to position. A table of numbers holds positions:
        1 is best and NaN is unranked. `classes` may declare the labels.
        """
        _require_choice("loss", self.loss, Loss)
        _require_choice("votes", self.votes, Votes)
        y, classes = rereadable(y), rereadable(classes)
        if not holds_preferences(y, classes):
            return super().fit(X, y, sample_weight, classes=classes)
        require_whole(self.seed, "seed")
        require_tie_rule(self.ties)
        if self.ties == "frequency":
            raise InvalidInputError("ties by frequency need classes, but y holds preferences")
        features = self._read_features(X)
        labels, before = as_preferences(y, classes)
        require_same_rows(len(features), len(before))
        weights = as_weights(sample_weight, len(before))
        no_classes = np.zeros(len(before), dtype=np.intp)
        data = TrainingSet(features.attributes, features.values, no_classes, len(labels), weights)
        comparisons = Comparisons(data.subset(weights > 0), before[weights > 0])
        self._pairs = PairModels.train(self._base_learner(), comparisons)
        self.class_weights_, self.classes_ = np.zeros(len(labels)), labels
        return self

    def predict_ranking(self, X: Any, *, loss: Loss | None = None) -> list[Ranking[Any]]:
        """A ranking of all the labels for each row, for `loss` or else the estimator's own."""
        values = self._read_queries(X)
        orders = self._orders_for(self.loss if loss is None else loss, values, len(self.classes_))
        return [Ranking.from_order(order) for order in self.classes_[orders].tolist()]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The mean Kendall's tau of `predict_ranking`; for class labels, the accuracy."""
        y = rereadable(y)
        self._require_fitted()
        if holds_preferences(y, self.classes_):
            return scorer("kendall_tau")(self, X, y, sample_weight)
        return super().score(X, y, sample_weight)

    def _counted(self, probabilities: Floats) -> Floats:
        _require_choice("votes", self.votes, Votes)
        return outcomes(probabilities) if self.votes == "hard" else probabilities

    def _orders(self, values: Floats, places: int) -> Indices:
        return self._orders_for(self.loss, values, places)

    def _orders_for(self, loss: Loss, values: Floats, places: int) -> Indices:
        _require_choice("loss", loss, Loss)
        if loss == "spearman":
            return super()._orders(values, places)

        def ranked(part: Floats) -> Indices:
            relations, ties = self._counted(self._pairs.relations(part)), self._tie_breaker(part)
            if loss == "kendall":
                return kemeny_orders(relations, ties)
            everything = np.ones(relations.shape[:2], dtype=np.bool_)
            return iterated_orders(coupling_choice(relations), everything, ties, places)

        return np.vstack([ranked(part) for part in self._parts(values)])


class OneVsOne(_Duels):
    """The one-vs-one ranker and classifier: learn from top labels alone, and rank by duels won.

    `learner` is by default the stump with the fewest training errors. A drawn duel gives half a
    vote to each side. `ties` and `seed` are as in `PR`.
    """

    def __init__(self, learner: Any = None, *, ties: TieRule = "coin", seed: int = 0) -> None:
        super().__init__(learner, ties=ties, seed=seed)

    def _base_learner(self) -> Learner:
        return Stump(criterion="error") if self.learner is None else super()._base_learner()

    def _counted(self, probabilities: Floats) -> Floats:
        return outcomes(probabilities)

    def top_k_risk(self, X: Any, y: Any, k: int, sample_weight: Any = None) -> float:
        """CV's W_k on these rows: how often the label is not among the first k.

        Coin flips are averaged over, not drawn. A label unknown in training is always missed.
        """
        values, m = self._read_queries(X), len(self.classes_)
        require_whole(k, "k")
        if not 1 <= k <= m:
            raise InvalidInputError(f"k = {k} is outside 1..{m}")
        labels, codes = as_test_classes(y, self.classes_, len(values))
        weights = as_weights(sample_weight, len(codes))
        index = {label: i for i, label in enumerate(self.classes_.tolist())}
        targets = np.array([index.get(label, -1) for label in labels.tolist()])[codes]
        ahead = labels_ahead(self._votes(values), relative=False)
        found = sorted_positions(ahead, targets, self._tie_breaker(values))[:, :k].sum(axis=1)
        return float(np.average(1 - found * (targets >= 0), weights=weights))


def for_strategy(strategy: str, learner: Any, *, ties: TieRule, seed: int) -> Ranker:
    """The estimator behind the command line's "rpc", "ovo" or "ric-p", for any kind of target."""
    loss: Loss = "position" if strategy == "ric-p" else "spearman"
    votes: Votes = "hard" if strategy == "ovo" else "soft"
    return RPC(learner, loss=loss, votes=votes, ties=ties, seed=seed)


def _require_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise InvalidInputError(f"{name} must be one of {get_args(choices)}, not {value!r}")
