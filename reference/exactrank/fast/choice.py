"""Pairwise coupling by fraction-free elimination; RIC and RIC-P for many labels and many ties."""

import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Generic, TypeVar

from exactrank import checks
from exactrank.distribution import Distribution, distribution_of
from exactrank.errors import InvalidInputError
from exactrank.fast.optima import ChosenOptima
from exactrank.optima import Optima
from exactrank.ranking import L
from exactrank.relation import Relation, labels_of
from exactrank.scalar import HALF, Exact, S, Scalar, exact, scale_to_integers, total

MAX_SUBSETS = 5_000
FEW_LABELS = 8
BITS = 56
SWEEPS = 60
# A vector is one integer, with WIDTH bits for each entry, so that a column is added in one step.
# No entry of R · p can overflow: R has BITS bits, p is at most MOST, and m is below 2^24.
MOST, WIDTH = 2**64, 144

N = TypeVar("N", int, Scalar)


def coupling_system(relation: Relation[L, S]) -> list[list[S]]:
    """The m equations (21), each as the coefficients of p in a sum that must be 0.

    Multiplied by m - 1, equation i is (m - 1) p_i - Σ_j R_ij (p_i + p_j) = 0, over j ≠ i.
    """
    m, r = len(relation.labels), relation.matrix
    return [
        [
            m - 1 - total(r[i][k] for k in range(m) if k != i) if j == i else 0 - r[i][j]
            for j in range(m)
        ]
        for i in range(m)
    ]


def couple(relation: Relation[L, S]) -> Distribution[L, S]:
    """Each label's probability: the one solution of HF (21) for the `relation` that sums to 1.

    It exists for every reciprocal relation, also where some R(a, b) is 0. Symbols are fastest as
    elements of one of SymPy's fields.
    """
    # The m equations add up to 0 = 0, so the last gives way to Σ p_i = 1.
    m = len(labels_of(relation))
    equations: list[Sequence[Exact | S]] = [[*row, 0] for row in coupling_system(relation)[:-1]]
    return distribution_of(
        dict(zip(relation.labels, solve([*equations, [1] * (m + 1)]), strict=True))
    )


def iterated_choice(
    labels: Iterable[L],
    choose: Callable[[tuple[L, ...]], Collection[L]],
    *,
    max_subsets: int = MAX_SUBSETS,
) -> Optima[L]:
    """RIC: every ranking that comes from choosing a best label, removing it, and choosing again.

    `choose` gets those of the `labels` that remain and returns all that tie for best. Counting the
    rankings stops with a `LimitError` once ties have led to more than `max_subsets` sets of labels.
    """
    return ChosenOptima(labels, partial(checks.choice, choose), max_subsets)


def ric_p(relation: Relation[L, Fraction], *, max_subsets: int = MAX_SUBSETS) -> Optima[L]:
    """RIC-P: every ranking that comes from taking a likeliest label of the `relation` in turn.

    Each round solves (21) again for the labels that remain. This is not a sort by the first
    solution: removing a label can reorder the others. With more than a few labels, an exact
    shortcut finds the likeliest without the whole solution. `max_subsets` is as for
    `iterated_choice`.
    """
    return ChosenOptima(labels_of(relation), likeliest_among(relation), max_subsets)


def likeliest_among(relation: Relation[L, Fraction]) -> Callable[[tuple[L, ...]], list[L]]:
    """One round of RIC-P: from the labels that remain to the likeliest of them."""
    few = len(relation.labels) <= FEW_LABELS
    return partial(likeliest, relation) if few else Shortcut(relation).likeliest


def likeliest(relation: Relation[L, Fraction], remaining: Sequence[L]) -> list[L]:
    """Of the labels that remain, those of greatest probability in their solution of (21)."""
    coupled = couple(relation.restricted_to(remaining))
    p = {label: exact(value, "a coupled probability") for label, value in coupled.items()}
    greatest = max(p.values())
    return [label for label in remaining if p[label] == greatest]


class Shortcut(Generic[L]):
    """Gives the same as `likeliest`, mostly in O(m²) steps, by seldom solving HF (21).

    Equation (21) describes the steady state of a Markov chain that moves from label j to label i
    with probability R_ij / (m - 1). Any two rows of its matrix share at least
    (R_jk + R_kj) / (m - 1), so a step shrinks the L1 distance between two distributions by a factor
    1 - 1 / (m - 1). Hence any p that sums to 1 is no further from the solution, in L1, than the sum
    of its absolute residuals in `coupling_system`. That lets a rough p prove which is likeliest.
    """

    def __init__(self, relation: Relation[L, Fraction]) -> None:
        self._relation = relation
        self._index = {label: i for i, label in enumerate(relation.labels)}
        rows = [[exact(r, "an entry of the relation") for r in row] for row in relation.matrix]
        rounded = [[(r.numerator << BITS) // r.denominator for r in row] for row in rows]
        self._rows = list(map(_packed, rounded))
        self._columns = list(map(_packed, zip(*rounded, strict=True)))
        self._never_after = [{j for j, r in enumerate(row) if r == 1} for row in rows]
        self._last: dict[int, int] = {}  # the last p, which is a good start for the next

    def likeliest(self, remaining: Sequence[L]) -> list[L]:
        """The likeliest labels of the relation restricted to those that remain."""
        labels = self._relation.labels
        closed = self._closed_class({self._index[label] for label in remaining})
        if (leaders := self._proven_leaders(closed)) is not None:
            return [labels[i] for i in leaders]
        return likeliest(self._relation, [labels[i] for i in closed])

    def _closed_class(self, members: set[int]) -> list[int]:
        """The least set of labels that are sure to precede all others. Those others have p = 0."""
        closed = [max(members, key=lambda i: len(self._never_after[i] & members))]
        outside = members - {closed[0]}
        for i in closed:
            closed += outside - self._never_after[i]
            outside &= self._never_after[i]
        return sorted(closed)

    def _proven_leaders(self, members: list[int]) -> list[int] | None:
        """Iterate (21) in fixed point until the error bound names the likeliest, if it does."""
        outflows = _entries(sum(self._rows[i] for i in members), members)
        p = [self._last.get(i, 1) for i in members]
        greatest = max(p)
        p = [(value << BITS) // greatest for value in p]
        inflows = sum(self._columns[i] * value for i, value in zip(members, p, strict=True))
        for _ in range(SWEEPS):
            for k, (i, outflow) in enumerate(zip(members, outflows, strict=True)):
                value = min(_entry(inflows, i) // (outflow + 1) + 1, MOST)
                inflows, p[k] = inflows + self._columns[i] * (value - p[k]), value
            error = error_bound(_entries(inflows, members), outflows, p)
            floor = max(p) - error
            contenders = [i for i, value in zip(members, p, strict=True) if value >= floor]
            if all(self._are_twins(contenders[0], other, members) for other in contenders[1:]):
                self._last = dict(zip(members, p, strict=True))
                return contenders
        groups = _clusters(dict(zip(members, p, strict=True)), error)
        return groups[0] if self._is_equitable(groups) else None

    def _is_equitable(self, groups: list[list[int]]) -> bool:
        """Whether the labels of a group all have the same total against each group.

        Then (21) has a solution that is constant on each group, and it has no other solution.
        """
        matrix = self._relation.matrix

        def totals(i: int) -> tuple[Fraction, ...]:
            return tuple(total(HALF if i == j else matrix[i][j] for j in group) for group in groups)

        return all(len(set(map(totals, group))) == 1 for group in groups if len(group) > 1)

    def _are_twins(self, a: int, b: int, members: list[int]) -> bool:
        """Whether exchanging the two labels changes nothing, so that they tie exactly."""
        first, second = self._entry_numbers[a], self._entry_numbers[b]
        return all(first[j] == second[j] for j in members)

    @cached_property
    def _entry_numbers(self) -> list[list[int]]:
        """The matrix with 1/2 on its diagonal, and a number in place of each distinct entry."""
        numbers = {HALF: 0}
        return [
            [0 if i == j else numbers.setdefault(r, len(numbers)) for j, r in enumerate(row)]
            for i, row in enumerate(self._relation.matrix)
        ]


def _packed(entries: Iterable[int]) -> int:
    return int.from_bytes(b"".join(x.to_bytes(WIDTH // 8, "little") for x in entries), "little")


def _entry(vector: int, i: int) -> int:
    return vector >> i * WIDTH & (1 << WIDTH) - 1


def _entries(vector: int, members: list[int]) -> list[int]:
    return [_entry(vector, i) for i in members]


def _clusters(p: dict[int, int], error: int) -> list[list[int]]:
    """The labels by decreasing p, split wherever the gap is too wide for the error to close."""
    order = sorted(p, key=p.__getitem__, reverse=True)
    cuts = [k for k in range(1, len(order)) if p[order[k - 1]] - p[order[k]] > error]
    return [sorted(order[start:end]) for start, end in pairwise([0, *cuts, len(order)])]


def error_bound(inflows: list[int], outflows: list[int], p: list[int]) -> int:
    """A bound on the L1 distance from p ≥ 0 to the solution of (21) that has the same sum.

    With R · 2^BITS rounded down, `inflows` is its product with p and `outflows` its column sums.
    Each term R_ij p_j stands in two residuals, and is short by less than p_j in each.
    """
    residuals = (
        abs(inflow - outflow * value)
        for inflow, outflow, value in zip(inflows, outflows, p, strict=True)
    )
    return ((sum(residuals) + 2 * len(p) * sum(p)) >> BITS) + 1


def solve(equations: Sequence[Sequence[Any]]) -> list[Any]:
    """The solution of n equations, each as n coefficients and a right side, by Bareiss's method."""
    symbols = [x for row in equations for x in row if not isinstance(x, int | Fraction)]
    if symbols:
        zero = symbols[0] * 0  # adding it lifts a plain number into the symbols' field
        rows = [[_quotient(zero + x, 1) for x in row] for row in equations]
        numerators, determinant = _bareiss(rows, _quotient)
        return [_quotient(x, determinant) for x in numerators]
    rows = [scale_to_integers(row) for row in equations]
    numerators, determinant = _bareiss(rows, operator.floordiv)
    return [Fraction(x, determinant) for x in numerators]


def _quotient(a: Any, b: Any) -> Any:
    """In lowest terms, so that a SymPy expression that is 0 is never taken for a pivot."""
    quotient = a / b
    return quotient.cancel() if hasattr(quotient, "free_symbols") else quotient


def _bareiss(rows: list[list[N]], divide: Callable[[N, N], N]) -> tuple[list[N], N]:
    """The numerators of the solution and their common denominator. No division has a remainder."""
    triangle: list[list[N]] = []
    previous: Any = 1
    while rows:
        found = next((i for i, row in enumerate(rows) if row[0] != 0), None)
        if found is None:
            raise InvalidInputError("the linear system has no unique solution")
        triangle.append(rows.pop(found))
        pivot, *top = triangle[-1]
        rows = [
            [divide(pivot * x - lead * y, previous) for x, y in zip(rest, top, strict=True)]
            for lead, *rest in rows
        ]
        previous = pivot
    numerators: list[N] = []
    for pivot, *coefficients, right in reversed(triangle):
        known = sum(map(operator.mul, coefficients, numerators))
        numerators.insert(0, divide(previous * right - known, pivot))
    return numerators, previous
