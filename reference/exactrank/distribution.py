"""Distributions over rankings (HF (2)), labels (HF (3)) or sets, and HF's C-distribution."""

from collections.abc import Hashable, ItemsView, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, Generic, TypeVar, cast, overload

from exactrank.errors import InvalidInputError, require_type, shown
from exactrank.ranking import (
    K,
    L,
    Ranking,
    is_keyed,
    natural_order,
    require_ranking,
    require_same_labels,
)
from exactrank.scalar import (
    Exact,
    FractionByDefault,
    S,
    Sym,
    exact,
    is_plain_fraction,
    scalar,
    total,
)

T = TypeVar("T", bound=Hashable)


class Distribution(FractionByDefault, Generic[T, S]):
    """Exact probabilities of finitely many outcomes. An outcome that is given twice adds up.

    The probabilities must be non-negative and sum to 1. Symbolic ones are taken on trust.

    >>> Distribution({"a": Fraction(3, 4), "b": Fraction(1, 4)}).probability("b")
    Fraction(1, 4)
    """

    __slots__ = ("_probabilities",)
    _probabilities: dict[T, S]

    @overload
    def __init__(
        self: "Distribution[K, Fraction]",
        probabilities: Mapping[K, Exact] | Iterable[tuple[K, Exact]],
    ) -> None: ...
    @overload
    def __init__(
        self: "Distribution[K, Sym]", probabilities: Mapping[K, Sym] | Iterable[tuple[K, Sym]]
    ) -> None: ...
    def __init__(self, probabilities: object) -> None:
        merged: dict[T, S] = {}
        for outcome, value in _pairs(probabilities):
            p = value if is_plain_fraction(value) else scalar(value, f"P({outcome})")
            if isinstance(p, Fraction) and p < 0:
                raise InvalidInputError(f"P({outcome}) is negative: {shown(p)}")
            merged[outcome] = cast(S, merged[outcome] + p if outcome in merged else p)
        if all(isinstance(p, Fraction) for p in merged.values()):
            mass: object = total(merged.values())
            if mass != 1:
                raise InvalidInputError(f"the probabilities sum to {shown(mass)}, not to 1")
        if any(isinstance(outcome, Ranking) for outcome in merged):
            _require_rankings_of_one_set(list(merged))
        self._probabilities = merged

    @staticmethod
    def uniform(outcomes: Iterable[K]) -> "Distribution[K, Fraction]":
        """Equal probability for each entry; an outcome listed twice gets twice as much."""
        return Distribution.from_weights((outcome, 1) for outcome in outcomes)

    @staticmethod
    def from_weights(
        weights: Mapping[K, Exact] | Iterable[tuple[K, Exact]],
    ) -> "Distribution[K, Fraction]":
        """Probabilities in proportion to non-negative weights, such as counts of voters."""
        checked = [(outcome, exact(weight, "a weight")) for outcome, weight in _pairs(weights)]
        for outcome, weight in checked:
            if weight < 0:
                raise InvalidInputError(f"the weight of {outcome} is negative: {shown(weight)}")
        mass = total(weight for _, weight in checked)
        if mass == 0:
            raise InvalidInputError("a distribution needs an outcome with a positive weight")
        return Distribution((outcome, weight / mass) for outcome, weight in checked)

    @property
    def outcomes(self) -> tuple[T, ...]:
        """The outcomes in the order given, those of probability 0 included."""
        return tuple(self._probabilities)

    def probability(self, outcome: T) -> S:
        """P(outcome), which is 0 for one that was not given."""
        return self._probabilities.get(outcome, cast(S, Fraction(0)))

    def items(self) -> ItemsView[T, S]:
        """The pairs (outcome, probability)."""
        return self._probabilities.items()

    def _support(self) -> dict[T, S]:
        return {outcome: p for outcome, p in self.items() if cast(object, p) != 0}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        return self._support() == other._support()

    def __hash__(self) -> int:
        return hash(frozenset(self._support().items()))

    def __repr__(self) -> str:
        pairs = (f"{shown(outcome, repr)}: {shown(p, repr)}" for outcome, p in self.items())
        return f"Distribution({{{', '.join(pairs)}}})"


def _pairs(given: Any) -> Iterator[tuple[Any, object]]:
    for pair in given.items() if is_keyed(given) else given:
        try:
            outcome, number = pair
            hash(outcome)
        except (TypeError, ValueError):
            raise InvalidInputError(
                "a distribution needs a hashable outcome, such as a label or a Ranking, with each "
                f"number, but was given {shown(pair, repr)[:200]}"
            ) from None
        yield outcome, number


def require_distribution(value: object) -> None:
    """Refuse a bare mapping, which may hold floats or counts."""
    advice = "build one with Distribution or Distribution.from_weights"
    require_type(value, Distribution, "the distribution", advice)


def _require_rankings_of_one_set(outcomes: list[Any]) -> None:
    for outcome in outcomes:
        require_ranking(outcome, "each outcome of a distribution over rankings")
    labels = outcomes[0].labels
    for outcome in outcomes:
        if outcome.labels != labels:
            require_same_labels(outcomes[0].order, outcome.order, "two rankings of a distribution")


def ranked_labels(distribution: Distribution[Ranking[L], S]) -> tuple[L, ...]:
    """The labels that a distribution's rankings order, sorted if they can be."""
    require_distribution(distribution)
    first = distribution.outcomes[0]
    require_ranking(first, "each outcome of the distribution")
    return natural_order(first.order)


def distribution_of(probabilities: Mapping[T, S]) -> Distribution[T, S]:
    """The constructor, typed for code that is generic in its scalar."""
    return cast("Distribution[T, S]", Distribution(cast("Mapping[T, Exact]", probabilities)))


class CDistribution:
    """C(1), ..., C(m), where C(k) is the probability that the target's position is at most k.

    `a >= b` says that `a` is at least as good at every k. This order is partial: where the curves
    cross, neither `a >= b` nor `a <= b` holds.
    """

    __slots__ = ("_values",)

    def __init__(self, values: Iterable[Exact]) -> None:
        self._values = c = tuple(exact(value, f"C({k})") for k, value in enumerate(values, 1))
        if (
            not c
            or c[0] < 0
            or c[-1] != 1
            or any(later < earlier for earlier, later in pairwise(c))
        ):
            given = ", ".join(map(shown, c))
            raise InvalidInputError(f"C must rise from 0 or more to C(m) = 1, but is [{given}]")

    @property
    def values(self) -> tuple[Fraction, ...]:
        """C(1), ..., C(m)."""
        return self._values

    @property
    def position_error(self) -> Fraction:
        """The expected position of the target."""
        return 1 + total(1 - c for c in self._values)

    def __ge__(self, other: "CDistribution") -> bool:
        if len(self.values) != len(other.values):
            raise InvalidInputError(
                f"C-distributions over {len(self.values)} and {len(other.values)} labels "
                "cannot be compared"
            )
        return all(self.values[k] >= c for k, c in enumerate(other.values))

    def __gt__(self, other: "CDistribution") -> bool:
        return self >= other and self != other

    def __eq__(self, other: object) -> bool:
        return self.values == other.values if isinstance(other, CDistribution) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values)

    def __repr__(self) -> str:
        return f"CDistribution([{', '.join(shown(c, repr) for c in self._values)}])"
