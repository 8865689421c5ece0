"""Which losses pairwise probabilities can minimise. docs/analysis.md has the proof.

They can unless, at some distribution that gives every ranking a positive probability, two optimal
predictions have losses whose difference is not affine in the true ranking's pairwise indicators.

Here a ranking is its index in `rankings(m)`, `table[s][t]` is the loss of predicting s when t is
true, and a distribution is a list of whole weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import cache
from itertools import combinations
from operator import le, mul, sub

from exactrank.scalar import scale_to_integers
from exactrank_proofs.analysis.table import LossTable
from exactrank_proofs.families import rankings
from exactrank_proofs.simplex import maximize, solve_game

Row = Sequence[int]


@dataclass(frozen=True)
class Minimizable:
    """Each prediction's row is `offsets` plus an affine function, or is beaten by a mixture."""

    offsets: Row
    mixtures: dict[int, dict[int, Fraction]]


@dataclass(frozen=True)
class NotMinimizable:
    """Two distributions with equal marginals and disjoint optima."""

    first: Row
    second: Row


@cache
def swaps(m: int) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For labels a < b, each ranking with a just before b, and that ranking with them swapped.

    A row is affine just if such a swap changes it by an amount that depends on a and b alone: take
    those amounts off, and no swap changes what is left.
    """
    index = {tau.order: k for k, tau in enumerate(rankings(m))}
    found: dict[tuple[int, int], list[tuple[int, int]]] = {
        pair: [] for pair in combinations(range(m), 2)
    }
    for order, k in index.items():
        for i in range(m - 1):
            a, b = order[i : i + 2]
            if a < b:
                found[a, b].append((k, index[(*order[:i], b, a, *order[i + 2 :])]))
    return found


def weights_of(row: Row, s: int, m: int) -> list[int]:
    """For an affine row: what a discordant pair costs, for each pair of positions of s."""
    cost = {}
    for (a, b), [(kept, swapped), *_] in swaps(m).items():
        cost[a, b], cost[b, a] = row[swapped] - row[kept], row[kept] - row[swapped]
    return [cost[pair] for pair in combinations(rankings(m)[s].order, 2)]


def characterise(
    table: Sequence[Row], m: int, max_work: int
) -> Minimizable | NotMinimizable | None:
    """The answer, or None if its linear programs would take more than about `max_work` steps."""
    return _Analysis(table, m).answer(max_work)


def rounding_could_explain(answer: NotMinimizable, table: LossTable) -> bool:
    """Whether a "no" may be due to rounding: all rows are nearly alike, or one prediction is very
    nearly optimal for both witnesses, or the rows of their optima are rounded affine functions."""
    analysis = _Analysis(table.rows, table.m)
    spread = max(max(column) - min(column) for column in zip(*table.rows, strict=True))
    unlike = max(max(column) - min(column) for column in zip(*analysis.effects, strict=True))
    regrets: list[list[Fraction]] = []
    for weights in (answer.first, answer.second):
        risks = analysis.risks(weights)
        regrets.append([Fraction(risk - min(risks), sum(weights)) for risk in risks])
    nearest = min(max(pair) for pair in zip(*regrets, strict=True))
    significant, decimal = _last_digits(table)
    # Two rows' effects differ by a sum of 8 values, each out by at most half of the last digit.
    in_last_digit = 10 * unlike < 41 * significant
    if in_last_digit and table.unit > 1:
        optima = (table.rows[regret.index(Fraction(0))] for regret in regrets)
        errors = (_distance_from_affine(row, table.m) for row in optima)
        if 10 * unlike < spread or all(100 * error < 51 * decimal for error in errors):
            return True
    least_spread = 10**2 if in_last_digit or table.unit > 10**3 else 10**3
    return bool(unlike * least_spread < spread or nearest * 10**9 < spread)


def _last_digits(table: LossTable) -> tuple[Fraction, Fraction]:
    """The last digit of the greatest value, in the table's units, if the values were rounded to so
    many significant digits, and if to so many decimal places.

    The float nearest to a decimal counts as that decimal, and 12 digits stand for any more.
    """
    context = Context(prec=12)
    wholes = {x for row in table.rows for x in row if x}
    values = [context.normalize(context.divide(x, table.unit)) for x in wholes]
    digits = max(len(value.as_tuple().digits) for value in values)
    significant = max(value.adjusted() for value in values) + 1 - digits
    decimal = min(int(value.as_tuple().exponent) for value in values)
    return table.unit * Fraction(10) ** significant, table.unit * Fraction(10) ** decimal


def _distance_from_affine(row: Row, m: int) -> Fraction:
    """The least e for which some affine function is within e of the row at every ranking.

    The unknowns are each coefficient's positive and negative part, and then `most` - e.
    """
    most, sides, bounds = max(map(abs, row)), [], []
    for true, value in zip(rankings(m), row, strict=True):
        terms = [1, *(int(true.prefers(a, b)) for a, b in combinations(range(m), 2))]
        negated = [-x for x in terms]
        sides += [[*terms, *negated, 1], [*negated, *terms, 1]]
        bounds += [most + value, most - value]
    found = maximize([0] * (len(sides[0]) - 1) + [1], sides, bounds)
    assert found is not None  # e is never negative
    return most - found.value


def _least(values: Sequence[int]) -> list[int]:
    least = min(values)
    return [k for k, value in enumerate(values) if value == least]


class _Analysis:
    def __init__(self, table: Sequence[Row], m: int) -> None:
        self.table, self.n = table, len(table)
        # Moving mass from t and u' to t' and u, where ' swaps the same two neighbours, changes no
        # marginal. A row is affine just if no such move changes its mean.
        self.moves = [(*first, *other) for first, *rest in swaps(m).values() for other in rest]
        self.effects = [
            [row[t2] - row[t] + row[u] - row[u2] for t, t2, u, u2 in self.moves] for row in table
        ]

    def answer(self, max_work: int) -> Minimizable | NotMinimizable | None:
        if small := self._on_two_rankings_each():
            return small
        uniform = [1] * self.n
        if witness := self._split(uniform):
            return witness
        base = _least(self.risks(uniform))[0]
        alike = [s for s in range(self.n) if self.effects[s] == self.effects[base]]
        for t, column in enumerate(zip(*self.table, strict=True)):
            if min(column) < min(column[s] for s in alike):
                return self._walk([int(k == t) for k in range(self.n)])
        return self._by_games(alike, max_work)

    def _by_games(self, alike: list[int], max_work: int) -> Minimizable | NotMinimizable | None:
        """Either a mixture of `alike` is never worse than s, or s beats them all somewhere."""
        bits = max(abs(x) for row in self.table for x in row).bit_length()
        work_of_a_game = self.n * len(alike) ** 2 * (1 + (bits * len(alike) // 400) ** 2)
        mixtures = {}
        for s in sorted(set(range(self.n)) - set(alike)):
            better = next((a for a in alike if all(map(le, self.table[a], self.table[s]))), None)
            if better is not None:
                mixtures[s] = {better: Fraction(1)}
                continue
            if (max_work := max_work - work_of_a_game) < 0:
                return None
            regrets = [list(map(sub, self.table[a], self.table[s])) for a in alike]
            game = solve_game(list(zip(*regrets, strict=True)))
            if game.value > 0:
                return self._walk(scale_to_integers(game.multipliers))
            mixtures[s] = {a: x for a, x in zip(alike, game.point, strict=True) if x}
        offsets = self.table[alike[0]] if any(self.effects[alike[0]]) else [0] * self.n
        return Minimizable(offsets, mixtures)

    def risks(self, weights: Row) -> list[int]:
        return [sum(map(mul, row, weights)) for row in self.table]

    def _on_two_rankings_each(self) -> NotMinimizable | None:
        """The two ends of a move are often a witness, and the easiest one to read."""
        for t, t2, u, u2 in self.moves:
            first = _least([row[t] + row[u2] for row in self.table])
            if set(first).isdisjoint(_least([row[t2] + row[u] for row in self.table])):
                ends = ([int(k in end) for k in range(self.n)] for end in ((t, u2), (t2, u)))
                return NotMinimizable(*ends)
        return None

    def _split(self, p: Row) -> NotMinimizable | None:
        """If a move affects two optima of p differently, make a little of it in each direction."""
        risks = self.risks(p)
        first, *others = _least(risks)
        other = next((s for s in others if self.effects[s] != self.effects[first]), None)
        if other is None:
            return None
        k = next(k for k, x in enumerate(self.effects[first]) if x != self.effects[other][k])
        move = dict(zip(self.moves[k], (-1, 1, 1, -1), strict=True))

        def optima(scale: int, sign: int) -> set[int]:
            return set(_least([scale * r + sign * self.effects[s][k] for s, r in enumerate(risks)]))

        scale = 1
        while optima(scale, 1) & optima(scale, -1):
            scale *= 2
        return NotMinimizable(
            *([scale * x + sign * move.get(t, 0) for t, x in enumerate(p)] for sign in (1, -1))
        )

    def _walk(self, q: Row) -> NotMinimizable:
        """Go from uniform towards q, where the optima are of another kind, until two kinds tie."""
        p, start, slopes = [1] * self.n, self.risks([1] * self.n), self.risks(q)
        while not (witness := self._split(p)):
            best = min(_least(self.risks(p)), key=slopes.__getitem__)
            time = min(
                Fraction(start[s] - start[best], slopes[best] - slopes[s])
                for s in range(self.n)
                if slopes[s] < slopes[best]
            )
            p = scale_to_integers([1 + time * x for x in q])
        return witness
