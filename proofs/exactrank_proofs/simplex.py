"""Exact linear programming on small dense tables, in integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Solution:
    """The optimal value, a point that attains it, and a multiplier for each constraint."""

    value: Fraction
    point: list[Fraction]
    multipliers: list[Fraction]


def maximize(c: Sequence[int], a: Sequence[Sequence[int]], b: Sequence[int]) -> Solution | None:
    """Maximise c·x over x ≥ 0 with a x ≤ b, where b ≥ 0. None if there is no bound.

    The table holds integers over one denominator, the last pivot. Where the steepest column would
    gain nothing, Bland's rule chooses instead, so the method cannot cycle.
    """
    n = len(c)
    table = [[*row, bound] for row, bound in zip(a, b, strict=True)] + [[-x for x in c] + [0]]
    free, basic = list(range(n)), list(range(n, n + len(a)))  # variable n + i is the slack of row i
    denominator = 1

    def blocking(column: int) -> int | None:
        rows = [i for i in range(len(a)) if table[i][column] > 0]
        return min(
            rows, key=lambda i: (Fraction(table[i][n], table[i][column]), basic[i]), default=None
        )

    while improving := [j for j in range(n) if table[-1][j] < 0]:
        column = min(improving, key=table[-1].__getitem__)
        row = blocking(column)
        if row is not None and table[row][n] == 0:
            column = min(improving, key=free.__getitem__)
            row = blocking(column)
        if row is None:
            return None
        denominator = _pivot(table, row, column, denominator)
        free[column], basic[row] = basic[row], free[column]

    primal = {variable: Fraction(table[i][n], denominator) for i, variable in enumerate(basic)}
    dual = {variable: Fraction(table[-1][j], denominator) for j, variable in enumerate(free)}
    return Solution(
        Fraction(table[-1][n], denominator),
        [primal.get(j, Fraction(0)) for j in range(n)],
        [dual.get(n + i, Fraction(0)) for i in range(len(a))],
    )


def _pivot(table: list[list[int]], row: int, column: int, denominator: int) -> int:
    """Exchange a basic variable for a free one, and return the new denominator."""
    top, pivot = table[row], table[row][column]
    for i, old in enumerate(table):
        if i != row:
            lead = old[column]
            table[i] = [
                (x * pivot - lead * y) // denominator for x, y in zip(old, top, strict=True)
            ]
            table[i][column] = -lead
    top[column] = denominator
    return pivot


def solve_game(payoffs: Sequence[Sequence[int]]) -> Solution:
    """The value of a zero-sum game in which the column player pays the row player.

    `point` is the column player's best mixture, and `multipliers` the row player's.
    """
    shift = 1 - min(map(min, payoffs))
    positive = [[x + shift for x in row] for row in payoffs]
    solution = maximize([1] * len(payoffs[0]), positive, [1] * len(payoffs))
    assert solution is not None  # positive rows bound every variable
    return Solution(
        1 / solution.value - shift,
        [x / solution.value for x in solution.point],
        [y / solution.value for y in solution.multipliers],
    )
