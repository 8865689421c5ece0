"""Scores and grades of relevance for the labels 0, 1, 2, ..., and the conventions about them."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.ranking import is_keyed, require_sequence
from exactrank.scalar import Exact, exact, whole

MAX_EXPONENTIAL_GRADE = 2_000

PositionTies: TypeAlias = Literal["average", "min", "max", "dense"]
Ties: TypeAlias = Literal["average", "best", "worst", "index"]
Gain: TypeAlias = Literal["linear", "exponential"]
Divisor: TypeAlias = Literal["relevant", "capped", "retrieved"]


def require_option(value: object, options: object, what: str) -> None:
    """Refuse a value that is not among those of a `Literal`."""
    if not isinstance(value, str) or value not in get_args(options):
        allowed = ", ".join(map(repr, get_args(options)))
        raise InvalidInputError(f"{what} must be one of {allowed}, not {shown(value, repr)}")


def checked_scores(values: Sequence[Exact], what: str = "scores") -> list[Fraction]:
    """One or more exact numbers."""
    return [exact(value, f"{what}[{i}]") for i, value in enumerate(_listed(values, what))]


def checked_pair(x: Sequence[Exact], y: Sequence[Exact]) -> tuple[list[Fraction], list[Fraction]]:
    """Two lists of scores for the same two or more labels."""
    first, second = checked_scores(x, "x"), checked_scores(y, "y")
    if len(first) != len(second):
        raise InvalidInputError(f"x has {len(first)} scores and y has {len(second)}")
    if len(first) < 2:
        raise InvalidInputError("a correlation is undefined for one label: there is no pair")
    return first, second


def varying_pair(x: Sequence[Exact], y: Sequence[Exact]) -> tuple[list[Fraction], list[Fraction]]:
    """The same, for a correlation whose divisor is 0 if either list is constant."""
    pair = checked_pair(x, y)
    for name, values in zip("xy", pair, strict=True):
        if all(value == values[0] for value in values):
            raise InvalidInputError(f"{name} is constant, so the correlation would divide by 0")
    return pair


def checked_query(
    scores: Sequence[Exact], relevance: Sequence[int], ties: Ties
) -> tuple[list[Fraction], list[int]]:
    """A score and a grade of 0 or more for each label, of which at least one is relevant."""
    require_option(ties, Ties, "ties")
    values = checked_scores(scores)
    grades = [whole(r, f"relevance[{i}]") for i, r in enumerate(_listed(relevance, "relevance"))]
    if len(grades) != len(values):
        raise InvalidInputError(f"there are {len(values)} scores and {len(grades)} of relevance")
    for i, grade in enumerate(grades):
        if grade < 0:
            raise InvalidInputError(f"relevance[{i}] is negative: {shown(grade)}")
    if not any(grades):
        raise InvalidInputError("no label is relevant; at least one grade must be above 0")
    return values, grades


def require_gain(gain: Gain, grades: Sequence[int]) -> None:
    """Refuse an unknown gain, and a power of 2 with too many digits."""
    require_option(gain, Gain, "gain")
    if gain == "exponential":
        require_within(max(grades), MAX_EXPONENTIAL_GRADE, "a grade under the exponential gain")


def require_irrelevant(grades: Sequence[int]) -> None:
    """Refuse grades that have no pair of a relevant label and another."""
    if all(grades):
        raise InvalidInputError("every label is relevant, so there is no pair to misorder")


def _listed(values: Collection[object], what: str) -> Collection[object]:
    require_sequence(values, what)
    if is_keyed(values) or not isinstance(values, Collection):
        raise InvalidInputError(
            f"{what} must be a list with an entry for each label, not a {type(values).__name__}"
        )
    if len(values) == 0:
        raise InvalidInputError(f"{what} is empty; at least one label is needed")
    return values
