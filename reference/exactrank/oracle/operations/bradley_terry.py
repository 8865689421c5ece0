"""Bradley and Terry's weights: Newton's method suggests them, and fractions confirm them."""

from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction

from exactrank import bradley_terry_gradient, checks
from exactrank.errors import InvalidInputError, LimitError
from exactrank.fast.duels import reachable
from exactrank.scalar import Exact

_DIGITS, _MAX_STEPS = 40, 200
_TOO_FAR = "the wins are too far apart for their weights to be found"


def bradley_terry(wins: Sequence[Sequence[Exact]]) -> list[Fraction]:
    """The likeliest weights, which sum to 1, if label a beat label b `wins[a][b]` times.

    There `bradley_terry_gradient` is 0. As they are mostly irrational, these are fractions at which
    its entry for a label is at most 10⁻³⁰ of that label's games; short ones at which it is 0, if
    there are any.
    """
    won = checks.win_matrix(wins)
    beaten = [[b for b, n in enumerate(row) if n] for row in won]
    for a, reach in enumerate(reachable(beaten)):
        if others := [b for b in range(len(won)) if b != a and not reach >> b & 1]:
            raise InvalidInputError(
                f"no chain of wins leads from label {a} to {others[0]}, so no estimate is finite"
            )
    with localcontext(Context(prec=2 * _DIGITS)):
        fitted = _newton([[Decimal(n.numerator) / n.denominator for n in row] for row in won])
        near = [Fraction(Context(prec=_DIGITS).divide(w, sum(fitted))) for w in fitted]
    near[near.index(max(near))] += 1 - sum(near)
    short = [w.limit_denominator(10**12) or w for w in near]
    for weights, share in ((short, 0), (near, Fraction(1, 10**30))):
        if sum(weights) == 1 and _is_level(won, weights, share):
            return weights
    raise LimitError(_TOO_FAR)


def _is_level(won: list[list[Fraction]], weights: list[Fraction], share: Exact) -> bool:
    games = (sum(own, sum(row[a] for row in won)) for a, own in enumerate(won))
    gradient = bradley_terry_gradient(won, weights)
    return all(-share * n <= g <= share * n for g, n in zip(gradient, games, strict=True))


def _newton(won: list[list[Decimal]]) -> list[Decimal]:
    """In the log weights, with the last one fixed.

    A step that changes no ratio of two that met by more than a factor e raises the likelihood.
    """
    m, w = len(won), [Decimal(1)] * len(won)
    met = [(a, b) for a in range(m) for b in range(m) if won[a][b] or won[b][a]]
    for _ in range(_MAX_STEPS):
        rows = [[Decimal(0)] * (m + 1) for _ in range(m)]  # less the Hessian, then the gradient
        for a, b in met:
            p, q = w[a] / (w[a] + w[b]), w[b] / (w[a] + w[b])
            rows[a][b] = -(won[a][b] + won[b][a]) * p * q
            rows[a][a] -= rows[a][b]
            rows[a][m] += won[a][b] * q - won[b][a] * p
        for a in range(m - 1):
            if not (pivot := rows[a][a]):
                raise LimitError(_TOO_FAR)
            top = [x / pivot for x in rows[a]]
            rows = [[x - row[a] * y for x, y in zip(row, top, strict=True)] for row in rows]
            rows[a] = top
        step = [*(row[m] for row in rows[:-1]), Decimal(0)]
        if (longest := max((step[a] - step[b]).copy_abs() for a, b in met)) < Decimal(
            10
        ) ** -_DIGITS:
            return w
        w = [
            x * (change / max(Decimal(1), longest)).exp() for x, change in zip(w, step, strict=True)
        ]
    raise LimitError(_TOO_FAR)
