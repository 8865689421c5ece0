"""The C-distribution, HF (9): how often the target is among the first k labels."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

from exactrank.errors import InvalidInputError, shown
from exactrank.scalar import Exact, exact, total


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
