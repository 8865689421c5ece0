"""The losses as scorers for scikit-learn's `cross_val_score` and `GridSearchCV`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np

from exactrank import Ranking, normalized_position_error, position_error, search_cost, top_k
from exactrank.data import Floats
from exactrank.errors import InvalidInputError
from exactrank.learn.arrays import blocks
from exactrank.learn.conventions import Request, routing
from exactrank.learn.inputs import TableLike, TargetLike, WeightsLike
from exactrank.learn.inputs.costs import Costs, as_costs
from exactrank.learn.inputs.labels import as_classes, as_test_classes, as_weights, require_same_rows
from exactrank.learn.inputs.preferences import as_preferences, holds_preferences, rereadable
from exactrank.learn.orders.correlation import rank_correlations
from exactrank.losses import RANKING_LOSSES

CORRELATIONS = ("kendall_tau", "spearman_rho")
POSITION_LOSSES: dict[str, Callable[..., object]] = {
    "position_error": position_error,
    "normalized_position_error": normalized_position_error,
    "top_k": top_k,
    "search_cost": search_cost,
}


def scorer(name: str, *, k: int | None = None, costs: Costs | None = None) -> "Scorer":
    """A function `(estimator, X, y, sample_weight=None)` for scikit-learn's `scoring` argument.

    It scores `predict_ranking`, in which the estimator has broken ties by its own rule. Greater is
    better, so a loss has its sign turned. "kendall_tau" and "spearman_rho" take any preferences,
    and leave out the rows for which they are undefined. "position_error",
    "normalized_position_error", "top_k" (with `k`) and "search_cost" (with `costs`, or else by the
    estimator's own) take class labels; one that the estimator has never seen comes after all the
    others. The names of `RANKING_LOSSES` take full rankings.
    """
    names = (*CORRELATIONS, *POSITION_LOSSES, *RANKING_LOSSES)
    if name not in names:
        raise InvalidInputError(f"there is no scorer {name!r}; there are {', '.join(names)}")
    if (name == "top_k") != (k is not None):
        raise InvalidInputError("the scorer 'top_k' needs k, and no other takes it")
    if costs is not None and name != "search_cost":
        raise InvalidInputError("only the scorer 'search_cost' takes costs")
    return Scorer(name, k, costs)


@dataclass(unsafe_hash=True)
class Scorer:
    """What `scorer` returns: an object, so that it can be sent to another process."""

    name: str
    k: int | None
    costs: Costs | None = field(default=None, hash=False)
    _weights: Request = field(default=True, repr=False, compare=False)

    def set_score_request(self, *, sample_weight: Request) -> Self:
        """Say whether scikit-learn's metadata routing passes the weights, or by what name."""
        self._weights = sample_weight
        return self

    def get_metadata_routing(self) -> object:
        return routing(self, {"score": {"sample_weight": self._weights}})

    def _accept_sample_weight(self) -> bool:
        return True  # scikit-learn asks this of each scorer in a dict

    def __call__(
        self, estimator: object, X: TableLike, y: TargetLike, sample_weight: WeightsLike = None
    ) -> float:
        (ranker, X), y = _last_step(estimator, X), rereadable(y)
        predicted = ranker.predict_ranking(X)
        if holds_preferences(y, ranker.classes_) == (self.name in POSITION_LOSSES):
            needed = "class labels" if self.name in POSITION_LOSSES else "rankings"
            raise InvalidInputError(f"the scorer {self.name!r} needs {needed} in y")
        weights = as_weights(sample_weight, len(predicted))
        if self.name in POSITION_LOSSES:
            warn_of_absent_classes(ranker, y)
            scores = self._against_labels(predicted, y, ranker)
        else:
            scores = self._against_preferences(predicted, y, ranker.classes_.tolist())
        counted = ~np.isnan(scores) & (weights > 0)
        if not counted.any():
            raise InvalidInputError(f"{self.name} is undefined for every row of y")
        return float(np.average(scores[counted], weights=weights[counted]))

    def _against_labels(self, predicted: list[Ranking[object]], y: object, ranker: Any) -> Floats:
        labels, codes = as_test_classes(y, ranker.classes_, len(predicted))
        loss = POSITION_LOSSES[self.name] if self.k is None else partial(top_k, k=self.k)
        if self.name == "search_cost":
            costs = getattr(ranker, "costs", None) if self.costs is None else self.costs
            if costs is None:
                raise InvalidInputError(
                    "the scorer 'search_cost' needs costs, or a ranker with them"
                )
            needed = [*ranker.classes_.tolist(), *labels[np.unique(codes)].tolist()]
            exact = dict(zip(needed, map(Fraction, as_costs(costs, needed).tolist()), strict=True))
            loss = partial(_search_cost, costs=exact)
        losses = [
            loss(ranking if y in ranking.labels else Ranking.from_order([*ranking.order, y]), y)
            for ranking, y in zip(predicted, labels[codes].tolist(), strict=True)
        ]
        return -np.array(losses, dtype=np.float64)

    def _against_preferences(
        self, predicted: list[Ranking[object]], y: object, labels: list[object]
    ) -> Floats:
        _, before = as_preferences(y, labels)
        require_same_rows(len(predicted), len(before))
        if self.name in CORRELATIONS:
            places = np.array([[ranking.position(x) for x in labels] for ranking in predicted])
            both = [
                rank_correlations(places[b], before[b])
                for b in blocks(len(places), len(labels) ** 2)
            ]
            return np.vstack(both)[:, CORRELATIONS.index(self.name)]
        losses, m = np.empty(len(before)), len(labels)
        for row, ahead in enumerate(before.sum(axis=1)):
            if ahead.sum() != m * (m - 1) // 2:
                raise InvalidInputError(
                    f"{self.name} needs a ranking of all labels without ties, which row {row} of y "
                    "is not; kendall_tau takes any preferences"
                )
            true = Ranking.from_order([labels[i] for i in np.argsort(ahead)])
            losses[row] = RANKING_LOSSES[self.name](predicted[row], true)
        return -losses


def _search_cost(
    ranking: Ranking[object], target: object, costs: dict[object, Fraction]
) -> Fraction:
    return search_cost(ranking, target, {label: costs[label] for label in ranking.order})


def warn_of_absent_classes(ranker: Any, y: object) -> None:
    """scikit-learn stratifies only for a classifier, which `RPC` is not: it also takes rankings."""
    if getattr(ranker, "_estimator_type", "") is None and ranker.class_weights_.any():
        labels, codes = as_classes(y)
        trained = set(ranker.classes_[ranker.class_weights_ > 0].tolist())
        if absent := [x for x in labels[np.unique(codes)].tolist() if x not in trained]:
            warnings.warn(
                f"the training rows lack classes that the test rows have, such as {absent[0]!r}; "
                "scikit-learn does not stratify the folds for RPC, so pass cv=StratifiedKFold()",
                stacklevel=3,
            )


def _last_step(estimator: Any, X: TableLike) -> tuple[Any, TableLike]:
    """The ranker inside pipelines and searches, which hide `predict_ranking`, and its input."""
    if hasattr(estimator, "predict_ranking"):
        return estimator, X
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if hasattr(estimator, "steps"):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    raise InvalidInputError(
        f"{type(estimator).__name__} has no predict_ranking; wrap a classifier in PR"
    )
