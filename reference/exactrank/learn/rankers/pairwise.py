"""Ranking by pairwise comparison (HF section 4), and the one-vs-one ranker (CV)."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args, overload

import numpy as np

from exactrank import Ranking
from exactrank.ballots import Unranked
from exactrank.data import Floats, Indices, Preferences
from exactrank.errors import InvalidInputError
from exactrank.learn.arrays import Cells, Mask, TrainingSet, blocks
from exactrank.learn.estimator import require_int, require_one_of
from exactrank.learn.inputs import (
    ClassesLike,
    Declared,
    Label,
    NewLabel,
    TableLike,
    TargetLike,
    WeightsLike,
)
from exactrank.learn.inputs.targets import (
    Costs,
    as_preferences,
    as_test_classes,
    as_weights,
    require_same_rows,
)
from exactrank.learn.learners.foreign import LearnerLike, as_learner
from exactrank.learn.learners.stump import Stump
from exactrank.learn.rankers.base import PairwiseRanker, Ranker
from exactrank.learn.rankers.orders import (
    kemeny_orders,
    outcomes,
    qweighted,
    ric_p_orders,
    soft_votes,
)
from exactrank.learn.rankers.pair_models import PairModels
from exactrank.learn.scoring import labelled, scorer
from exactrank.learn.ties import TieBreaker, TieRule, labels_ahead, sorted_search

Loss: TypeAlias = Literal["spearman", "kendall", "position"]
Votes: TypeAlias = Literal["soft", "hard"]


class TopLabels(NamedTuple):
    """For each row, the one of the `labels` with most votes, and how many `duels` that took."""

    labels: Cells
    duels: Indices


class Voting(PairwiseRanker[Label]):
    """A ranker in which the model of each pair of labels casts a vote."""

    loss: Loss = "spearman"  # as in pickles of OneVsOne from before it had these
    votes: Votes = "hard"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_one_of(self.loss, "loss", get_args(Loss))
        require_one_of(self.votes, "votes", get_args(Votes))
        if self.costs is not None and self.loss != "position":
            raise InvalidInputError("costs need loss='position': votes are not probabilities")

    def predict_ranking(self, X: TableLike, *, loss: Loss | None = None) -> list[Ranking[Label]]:
        """A ranking of all the labels for each row of `X`, for `loss` or else the ranker's own."""
        return Ranker.predict_ranking(copy.copy(self).set_params(loss=loss or self.loss), X)

    def predict_votes(self, X: TableLike) -> Floats:
        """For each row of `X`, the votes of each label of `classes_`, which show any tie."""
        return self._votes(self._read_with_ties(X)[0])

    def predict_top(self, X: TableLike) -> TopLabels:
        """For each row of `X`, the top label of voting. QWeighted asks only the duels it needs."""
        (values, ties), m = self._read_with_ties(X), len(self.classes_)

        def duel(part: Floats, i: int, j: int, rows: Indices) -> Floats:
            return self._counted(self._pairs.models[i, j].probabilities(part[rows])[:, 0])

        parts = blocks(len(values), m**2)
        winners, duels = np.hstack([qweighted(partial(duel, values[p]), m, ties[p]) for p in parts])
        return TopLabels(self.classes_[winners], duels)

    def _votes(self, values: Floats) -> Floats:
        return np.vstack([soft_votes(self._counted(r)) for _, r in self._pairs.in_blocks(values)])

    def _counted(self, probabilities: Floats) -> Floats:
        return outcomes(probabilities) if self.votes == "hard" else probabilities

    def _orders(self, values: Floats, ties: TieBreaker, places: int) -> Indices:
        if self.loss == "spearman":
            return ties.sort(labels_ahead(self._votes(values), relative=False))
        ric_p = partial(ric_p_orders, places=places, costs=self._costs_of(self.classes_))
        rule = kemeny_orders if self.loss == "kendall" else ric_p
        parts = self._pairs.in_blocks(values)
        return np.vstack([rule(self._counted(relations), ties[rows]) for rows, relations in parts])


class RPC(Voting[Label]):
    """Ranking by pairwise comparison: learn from preferences, and predict each label's position.

    A row teaches `learner` the pairs that it orders, HF (10); a tie teaches half of each order.
    With `unranked="last"` the labels that it names also beat those that it leaves out, as in a
    top-k list. A query is ranked by weighted voting for `loss="spearman"`, by Kemeny's rule for
    "kendall", and by RIC-P for "position". With `votes="hard"` each probability first becomes 0,
    1/2 or 1. Neither needs retraining. `seed` and `costs`, which need the loss "position", are as
    in `PR`; `ties` can only be "coin".

    Each row of `y` is a `Ranking` of some labels, text such as "a>b=c; d>e", a list of pairs
    (better, worse), or a mapping from label to position. A table of numbers holds positions: 1 is
    best and NaN is unranked. Class labels are refused: `OneVsOne` takes those.
    """

    _estimator_type = None
    unranked: Unranked = "unknown"

    def __init__(
        self,
        learner: LearnerLike,
        *,
        loss: Loss = "spearman",
        votes: Votes = "soft",
        unranked: Unranked = "unknown",
        costs: Costs | None = None,
        ties: TieRule = "coin",
        seed: int = 0,
    ) -> None:
        super().__init__(learner, costs=costs, ties=ties, seed=seed)
        self.loss = loss
        self.votes = votes
        self.unranked = unranked

    if TYPE_CHECKING:
        # fmt: off
        @overload  # type: ignore[no-overload-impl]
        def fit(self, X: TableLike, y: Sequence[str] | Preferences,
                sample_weight: WeightsLike = None, *, classes: Declared = None) -> "RPC[str]": ...
        @overload
        def fit(self, X: TableLike, y: Sequence[Ranking[NewLabel] | Mapping[NewLabel, object]],
                sample_weight: WeightsLike = None, *, classes: Declared = None,
                ) -> "RPC[NewLabel]": ...
        @overload
        def fit(self, X: TableLike, y: TargetLike,
                sample_weight: WeightsLike = None, *, classes: Declared = None) -> "RPC[Any]": ...
        # fmt: on

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1.0 also fitted RPC on classes. Such a ranker loads as the `OneVsOne` it is."""
        vars(self).update(state)
        if np.any(state.get("class_weights_", 0)):
            self.__class__ = OneVsOne  # type: ignore[assignment]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_one_of(self.unranked, "unranked", get_args(Unranked))
        if self.ties == "frequency":
            raise InvalidInputError("ties by frequency need classes, but RPC learns rankings")

    def _read_target(
        self, y: object, classes: Iterable[object] | None, sample_weight: object, rows: int
    ) -> tuple[Cells, Mask, Floats]:
        labels, weak = as_preferences(y, classes, self.unranked)
        require_same_rows(rows, len(weak))
        return labels, weak, as_weights(sample_weight, rows)

    def predict(self, X: TableLike) -> Indices:
        """For each row of `X`, the position of each label of `classes_`, 1 being best."""
        return labelled(self.predict_positions(X), self.classes_.tolist())

    def score(self, X: TableLike, y: TargetLike, sample_weight: WeightsLike = None) -> float:
        """The mean Kendall's tau-b of `predict` on the rows `X` against `y`, by `sample_weight`."""
        return scorer("kendall_tau")(self, X, y, sample_weight)


class OneVsOne(Voting[Label]):
    """The one-vs-one classifier and ranker: learn from class labels, and rank by duels won.

    `learner` is by default the stump with the fewest training errors. A drawn duel gives half a
    vote to each side, and with `votes="soft"` each side gets its probability. `loss` is as in
    `RPC`. `ties`, `seed` and `costs`, which need the loss "position", are as in `PR`.
    """

    def __init__(
        self,
        learner: LearnerLike | None = None,
        *,
        loss: Loss = "spearman",
        votes: Votes = "hard",
        costs: Costs | None = None,
        ties: TieRule = "coin",
        seed: int = 0,
    ) -> None:
        self.learner = learner
        self.loss = loss
        self.votes = votes
        self.costs = costs
        self.ties = ties
        self.seed = seed

    if TYPE_CHECKING:

        def fit(self, X: TableLike, y: ClassesLike[NewLabel],  # type: ignore[override]
                sample_weight: WeightsLike = None, *, classes: Declared = None,
                ) -> "OneVsOne[NewLabel]": ...  # fmt: skip

    def _learn(self, data: TrainingSet) -> None:
        learner = Stump(criterion="error") if self.learner is None else as_learner(self.learner)
        self._pairs = PairModels.train(learner, data)

    def top_k_risk(
        self, X: TableLike, y: TargetLike, k: int, sample_weight: WeightsLike = None
    ) -> float:
        """CV's W_k: how often the class `y` of a row of `X` is not among its first `k` labels.

        Rows count by `sample_weight`. Ties are averaged over, and a new label is always missed.
        """
        (values, ties), m = self._read_with_ties(X), len(self.classes_)
        if not 1 <= require_int(k, "k") <= m:
            raise InvalidInputError(f"k = {k} is outside 1..{m}")
        _, targets, weights = as_test_classes(y, sample_weight, self.classes_.tolist(), len(values))
        if self.loss == "spearman":
            ahead = labels_ahead(self._votes(values), relative=False)
        else:
            ahead = self._orders(values, ties, m).argsort(axis=1)
        found = sorted_search(ahead, targets.clip(max=m - 1), ties).positions[:, :k].sum(axis=1)
        return float(np.average(1 - found * (targets < m), weights=weights))
