"""Scoring predicted rankings: two tables of positions, or an estimator in scikit-learn's tools."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import chain, permutations, product
from statistics import fmean
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from exactrank.ballots import Unranked
from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import Cells, Mask, blocks
from exactrank.learn.estimator import Request, require_int, require_one_of, routing
from exactrank.learn.inputs import TableLike, TargetLike, WeightsLike
from exactrank.learn.inputs.targets import (
    Costs,
    as_classes,
    as_costs,
    as_preferences,
    as_test_classes,
    as_weights,
    require_same_rows,
)
from exactrank.learn.ties import TieBreaker, sorted_search
from exactrank.losses import RANKING_LOSSES, LossName
from exactrank.ranking import Ranking

Correlation: TypeAlias = Literal["kendall_tau", "spearman_rho"]
PositionLoss: TypeAlias = Literal[
    "position_error", "normalized_position_error", "top_k", "search_cost"
]
ScorerName: TypeAlias = Correlation | PositionLoss | LossName

MAX_TIE_BREAKS = 5040
"""A distance is averaged over the ways of breaking a predicted row's ties, if they are so few."""


class Positions(np.ndarray[Any, np.dtype[np.intp]]):
    """What `RPC.predict` returns: an array, with the labels of its columns as `classes_`.

    `cross_val_predict` stacks the tables of its folds, which may have learned different labels.
    That is refused here. What is computed or cut from the table has no labels.
    """

    classes_: list[object] | None = None

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.concatenate and len(args) == 1 and not kwargs.get("axis"):
            named = [t.classes_ for t in args[0] if isinstance(t, Positions) and t.classes_]
            if others := [labels for labels in named if labels != named[0]]:
                raise InvalidInputError(
                    f"predictions for the labels {named[0]} and {others[0]} cannot be stacked; "
                    "list all the labels in fit(classes=), or in cross_val_predict's "
                    "params={'classes': ...}"
                )
        return super().__array_function__(function, types, args, kwargs)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return labelled, (np.asarray(self), self.classes_)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def labelled(table: Indices, labels: list[object] | None) -> Positions:
    """The `table` of positions, whose columns are these `labels`."""
    positions = table.view(Positions)
    positions.classes_ = labels
    return positions


def scorer(
    name: ScorerName,
    *,
    k: int | None = None,
    costs: Costs | None = None,
    unranked: Unranked | None = None,
) -> "Scorer":
    """A function `(estimator, X, y, sample_weight=None)` for scikit-learn's `scoring` argument.

    The estimator is one of our rankers, or any whose `predict` gives each row a position or a
    number for each label, the least first. Greater is better, so a loss has its sign turned. A
    label that the estimator has never seen counts as predicted last.

    The `name` "kendall_tau" (tau-b) or "spearman_rho" takes any preferences in `y`, and those of
    `RANKING_LOSSES` take rankings without ties; `unranked` is as in `RPC`. "position_error",
    "normalized_position_error", "top_k" (with `k`) and "search_cost" (with `costs`) take class
    labels. `costs` and `unranked` are by default the estimator's own.
    """
    names = (*get_args(Correlation), *get_args(PositionLoss), *RANKING_LOSSES)
    if name not in names:
        raise InvalidInputError(f"there is no scorer {name!r}; there are {', '.join(names)}")
    if (name == "top_k") != (k is not None):
        raise InvalidInputError("the scorer 'top_k' needs k, and no other takes it")
    if costs is not None and name != "search_cost":
        raise InvalidInputError("only the scorer 'search_cost' takes costs")
    if unranked is not None:
        require_one_of(unranked, "unranked", get_args(Unranked))
    return Scorer(name, None if k is None else require_int(k, "k", 1), costs, unranked)


def ranking_score(
    y_true: TargetLike,
    y_pred: ArrayLike,
    name: Correlation | LossName = "kendall_tau",
    *,
    unranked: Unranked = "unknown",
    sample_weight: WeightsLike = None,
) -> float:
    """The mean score of one table of positions against another, as `scorer(name)` gives it.

    `y_true` takes any form of `RPC`'s target, and `unranked` is as there. `y_pred` has a position
    or a number for each label, the least first. A data frame, or what `RPC.predict` returned, is
    matched by its labels, and anything else by place. `sample_weight` weighs the rows.

    >>> ranking_score([[1, 2, 3, 4]], [[0.1, 0.5, 0.9, 0.7]], "kendall")
    -1.0
    """
    labels = y_pred.classes_ if isinstance(y_pred, Positions) else None
    by_place = not labels or (hasattr(y_true, "columns") and labels == list(range(len(labels))))
    source = None if by_place else y_pred
    return scorer(name, unranked=unranked)._score(y_true, y_pred, sample_weight, source)


@dataclass(unsafe_hash=True)
class Scorer:
    """What `scorer` returns for its `name`, `k`, `costs` and `unranked`. It can be pickled."""

    name: ScorerName
    k: int | None = None
    costs: Costs | None = field(default=None, hash=False)
    unranked: Unranked | None = None
    _weights: Request = field(default=True, repr=False, compare=False)

    def set_score_request(self, *, sample_weight: Request) -> Self:
        """Say whether metadata routing passes `sample_weight`, or by what name; return `self`."""
        self._weights = sample_weight
        return self

    def get_metadata_routing(self) -> object:
        """The requests, for scikit-learn's metadata routing."""
        return routing(self, {"score": {"sample_weight": self._weights}})

    def _accept_sample_weight(self) -> bool:
        return True  # scikit-learn asks this of each scorer in a dict

    def __call__(
        self, estimator: object, X: TableLike, y: TargetLike, sample_weight: WeightsLike = None
    ) -> float:
        """The mean score, by `sample_weight`, of the `estimator`'s rankings of `X` against `y`."""
        ranker, predicted = _predictions(estimator, X)
        return self._score(y, predicted, sample_weight, ranker)

    def _score(self, y: object, predicted: Any, sample_weight: object, ranker: Any = None) -> float:
        places, known = _places(predicted, ranker)
        y = list(y) if isinstance(y, Iterator) else y
        if self.name in get_args(PositionLoss):
            if known is None:
                own, numbered = as_classes(y)[0].tolist(), list[object](range(places.shape[1]))
                known = numbered if set(own) <= set(numbered) else _every_label(own, places)
            labels, targets, weights = as_test_classes(y, sample_weight, known, len(places))
            scores = -self._position_losses(_padded(places, labels), targets, labels, ranker)
        else:
            unranked = self.unranked or getattr(ranker, "unranked", "unknown")
            found, weak = as_preferences(y, known, unranked, testing=True)
            require_same_rows(len(places), len(weak))
            weights = as_weights(sample_weight, len(weak))
            labels = found.tolist() if known else _every_label(found.tolist(), places)
            if ranker is None and len(labels) > places.shape[1]:
                raise InvalidInputError(f"the prediction has no column {labels[-1]!r}")
            scores = self._against_preferences(_padded(places, labels), weak)
        counted = ~np.isnan(scores) & (weights > 0)
        if not counted.any():
            raise InvalidInputError(f"{self.name} is undefined for every row of y")
        return float(np.average(scores[counted], weights=weights[counted]))

    def _position_losses(
        self, places: Indices, targets: Indices, labels: list[object], ranker: Any
    ) -> Floats:
        """The mean loss of each row over the ways of breaking its ties."""
        costs, m = getattr(ranker, "costs", None) if self.costs is None else self.costs, len(labels)
        if self.name != "search_cost":
            costs = None
        elif costs is None:
            raise InvalidInputError("the scorer 'search_cost' needs costs, or a ranker with them")
        else:
            costs = as_costs(costs, labels)
        search = sorted_search(places, targets, TieBreaker.for_rows(0, targets[:0]), costs)
        if self.k is not None:
            if self.k > m:
                raise InvalidInputError(f"k = {self.k} is outside 1..{m}")
            return np.asarray(search.positions[:, self.k :].sum(axis=1))
        if self.name == "normalized_position_error":
            return (search.costs - 1) / max(m - 1, 1)
        return search.costs

    def _against_preferences(self, places: Indices, weak: Mask) -> Floats:
        if self.name in RANKING_LOSSES:
            return -np.array([self._distance(k, places[k], weak[k]) for k in range(len(weak))])
        parts = blocks(len(places), places.shape[1] ** 2)
        both = np.vstack([rank_correlations(places[b], weak[b], coins=False) for b in parts])
        return both[:, get_args(Correlation).index(self.name)]

    def _distance(self, row: int, places: Indices, weak: Mask) -> float:
        """Among the labels that the row ranks, averaged over the ways to break predicted ties."""
        compared = weak | weak.T
        ranked = np.flatnonzero(compared.any(axis=0))
        if (weak & weak.T).any() or compared.sum() != len(ranked) * (len(ranked) - 1):
            raise InvalidInputError(
                f"{self.name} needs one ranking without ties, which row {row} of y is not; "
                "kendall_tau takes any preferences"
            )
        if not len(ranked):
            return math.nan
        true = Ranking.from_order(ranked[weak.sum(axis=0)[ranked].argsort()].tolist())
        tiers = [ranked[places[ranked] == place].tolist() for place in np.unique(places[ranked])]
        ways = math.prod(math.factorial(len(tier)) for tier in tiers)
        require_within(ways, MAX_TIE_BREAKS, f"ways to break the predicted ties of row {row}")
        orders = (chain(*parts) for parts in product(*map(permutations, tiers)))
        return fmean(RANKING_LOSSES[self.name](Ranking.from_order(o), true) for o in orders)


def _predictions(estimator: Any, X: TableLike) -> tuple[object, object]:
    """The estimator inside any pipelines and searches, and its positions for these rows."""
    if hasattr(estimator, "predict_positions"):
        return estimator, estimator.predict_positions(X)
    if hasattr(estimator, "best_estimator_"):
        return _predictions(estimator.best_estimator_, X)
    if hasattr(estimator, "steps"):
        return _predictions(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    if not hasattr(estimator, "predict"):
        raise InvalidInputError(f"a {type(estimator).__name__} has no predict")
    return estimator, estimator.predict(X)


def _places(predicted: Any, ranker: object) -> tuple[Indices, list[object] | None]:
    """How many labels are strictly ahead of each, and the labels if the prediction names them."""
    try:
        table = np.asarray(predicted)
        table = table if table.dtype.kind in "iuf" else table.astype(np.float64)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.ndim != 2 or np.isnan(table).any():
        raise InvalidInputError(
            "a prediction needs a number for each label in each row, and no NaN; "
            "to rank by a classifier, wrap it in PR"
        )
    m = table.shape[1]
    ahead = [(table[b, :, None] > table[b, None, :]).sum(axis=2) for b in blocks(len(table), m * m)]
    names = getattr(predicted, "columns", getattr(ranker, "classes_", ()))
    listed = names.tolist() if hasattr(names, "tolist") else list(names)
    named = len(listed) == m and all(isinstance(name, Hashable) for name in listed)
    return np.vstack(ahead), listed if named else None


def _every_label(labels: list[object], places: Indices) -> list[object]:
    """The labels of a prediction that does not name them are those of `y`, if they are as many."""
    if len(labels) == places.shape[1]:
        return labels
    raise InvalidInputError(
        f"the prediction has {places.shape[1]} columns without names, but y has {len(labels)} "
        "labels; give the estimator classes_, or the prediction named columns"
    )


def _padded(places: Indices, labels: list[object]) -> Indices:
    """The places, with the labels that the prediction lacks tied for last."""
    m = places.shape[1]
    return np.pad(places, ((0, 0), (0, len(labels) - m)), constant_values=m)


def rank_correlations(places: Cells, weak: Mask, *, coins: bool = True) -> Floats:
    """For each row, tau-b and rho of the prediction in which a lower place is better.

    `weak` is the truth, as from `weak_preferences`. Tau counts the pairs that the row orders or
    ties. Rho is taken among the labels of those pairs, if the row ranks them. Where the truth
    leaves a measure undefined it is NaN. With `coins`, equal places give the mean over all ways
    of breaking their tie; without, they are ties as in the truth, and a constant prediction has 0.
    """
    used = weak.any(axis=(0, 1)) | weak.any(axis=(0, 2))
    if not used.all():  # of many labels, a few rows may mention very few
        places, weak = places[:, used], weak[:, used][:, :, used]
    reverse = weak.transpose(0, 2, 1)
    true, compared = weak.astype(np.intp) - reverse, weak | reverse
    mentioned = np.count_nonzero(compared, axis=2) > 0
    among = mentioned[:, :, None] & mentioned[:, None, :]
    better = places[:, :, None] < places[:, None, :]
    predicted = (better.astype(np.intp) - better.transpose(0, 2, 1)) * among

    # Wins less losses is a label's mid-rank, centred and doubled.
    true_net, predicted_net = true.sum(axis=2), predicted.sum(axis=2)
    is_ranking = (np.sign(true_net[:, :, None] - true_net[:, None, :]) * among == true).all((1, 2))
    tie_sizes, true_squares = (weak & reverse).sum(axis=2) + 1, (true_net**2).sum(axis=1)
    # The squares of the best strict order: breaking a tie of t labels adds (t³ - t)/3.
    squares = true_squares + (tie_sizes**2 - 1).sum(axis=1) / 3
    pairs = (compared if coins else compared & (predicted != 0)).sum(axis=(1, 2))
    if not coins:
        complete = compared.sum(axis=(1, 2)) == among.sum(axis=(1, 2)) - mentioned.sum(axis=1)
        squares = np.where(complete, (predicted_net**2).sum(axis=1), squares)
    with np.errstate(invalid="ignore"):
        ordered = np.count_nonzero(true, axis=(1, 2))
        tau = (true * predicted).sum(axis=(1, 2)) / np.sqrt(ordered * pairs.clip(1))
        rho = (true_net * predicted_net).sum(axis=1) / np.sqrt(true_squares * squares.clip(1))
    return np.column_stack([tau, np.where(is_ranking, rho, np.nan)])
