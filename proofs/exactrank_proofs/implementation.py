"""The functions that the claims are about, gathered so that any of them can be replaced."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol, TypeAlias, overload

import exactrank
from exactrank import Distribution, Optima, PlackettLuce, Ranking, Relation
from exactrank.distribution import T
from exactrank.fast.choice import coupling_system
from exactrank.scalar import Exact, S, Sym

Order: TypeAlias = Ranking[int]
Loss: TypeAlias = Callable[[Order, T], Exact]
Aggregator: TypeAlias = Callable[[Relation[int]], Optima[int]]
Choice: TypeAlias = Callable[[tuple[int, ...]], Collection[int]]


class FromPairs(Protocol):
    @overload
    def __call__(self, pairs: Mapping[tuple[int, int], Exact], /) -> Relation[int]: ...
    @overload
    def __call__(self, pairs: Mapping[tuple[int, int], Sym], /) -> Relation[int, Sym]: ...


class Model(Protocol):
    @overload
    def __call__(self, weights: Mapping[int, Exact], /) -> PlackettLuce[int]: ...
    @overload
    def __call__(self, weights: Mapping[int, Sym], /) -> PlackettLuce[int, Sym]: ...


class RiskMinimizers(Protocol):
    def __call__(
        self, p: Distribution[T], loss: Loss[T], /, *, labels: Iterable[int] = ...
    ) -> Optima[int]: ...


class Condition(Protocol):
    def __call__(self, p: Distribution[int, S], /, *, without: int) -> Distribution[int, S]: ...


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """The code under check: exactrank's own, except for the functions given by keyword.

    Each field is its namesake in `exactrank`, on labels that are ints. Those that are generic in
    the scalar S are called with fractions and with unknowns. `coupling_system` is HF (21)'s matrix.
    """

    spearman: Loss[Order] = exactrank.spearman
    footrule: Loss[Order] = exactrank.footrule
    kendall: Loss[Order] = exactrank.kendall
    cayley: Loss[Order] = exactrank.cayley
    ulam: Loss[Order] = exactrank.ulam
    hamming: Loss[Order] = exactrank.hamming
    zero_one: Loss[Order] = exactrank.zero_one

    position_error: Loss[int] = exactrank.position_error
    normalized_position_error: Loss[int] = exactrank.normalized_position_error
    weighted_position_error: Callable[[Order, int, Sequence[S]], S] = (
        exactrank.weighted_position_error
    )
    top_k: Callable[[Order, int, int], int] = exactrank.top_k
    search_cost: Callable[[Order, int, Mapping[int, S]], S] = exactrank.search_cost
    first_target_error: Loss[frozenset[int]] = exactrank.first_target_error
    last_target_error: Loss[frozenset[int]] = exactrank.last_target_error

    expected_loss: Callable[[Distribution[T, S], Callable[[Order, T], Exact | S], Order], S] = (
        exactrank.expected_loss
    )
    risk_minimizers: RiskMinimizers = exactrank.risk_minimizers
    marginals: Callable[[Distribution[Order, S]], Relation[int, S]] = exactrank.marginals
    top_label_distribution: Callable[[Distribution[Order, S]], Distribution[int, S]] = (
        exactrank.top_label_distribution
    )
    relation_from_pairs: FromPairs = Relation.from_pairs
    plackett_luce: Model = PlackettLuce

    weighted_votes: Callable[[Relation[int, S]], Mapping[int, S]] = exactrank.weighted_votes
    weighted_voting: Aggregator = exactrank.weighted_voting
    hard_votes: Callable[[Relation[int]], Mapping[int, Exact]] = exactrank.hard_votes
    copeland: Aggregator = exactrank.copeland
    is_strictly_transitive: Callable[[Relation[int]], bool] = exactrank.is_strictly_transitive
    margin: Callable[[Relation[int]], Fraction] = exactrank.margin
    kendall_risk: Callable[[Relation[int, S], Order], S] = exactrank.kendall_risk
    kemeny: Aggregator = exactrank.kemeny

    sort_by_probability: Callable[[Distribution[int]], Optima[int]] = exactrank.sort_by_probability
    sort_by_probability_over_cost: Callable[
        [Distribution[int], Mapping[int, Exact]], Optima[int]
    ] = exactrank.sort_by_probability_over_cost
    condition: Condition = exactrank.condition
    coupling_system: Callable[[Relation[int, S]], Sequence[Sequence[S]]] = coupling_system
    couple: Callable[[Relation[int, S]], Distribution[int, S]] = exactrank.couple
    iterated_choice: Callable[[Iterable[int], Choice], Optima[int]] = exactrank.iterated_choice
    ric_p: Aggregator = exactrank.ric_p
