"""The exact worst ratio or regret of a rule, by linear programs. docs/analysis.md has the method.

Here a ranking is its index in `rankings(m)`, and a distribution is a list of whole weights. A `Row`
is a function of the true ranking, and so a linear function of the distribution.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations, product
from operator import mul, sub
from typing import TypeAlias

from exactrank import Distribution, Ranking, Relation, copeland, kendall, marginals, weighted_votes
from exactrank.scalar import HALF, Exact, scale_to_integers
from exactrank_proofs.analysis.table import LossTable
from exactrank_proofs.families import rankings
from exactrank_proofs.simplex import maximize

Row: TypeAlias = Sequence[int]
Cone: TypeAlias = frozenset[int]
Value: TypeAlias = Fraction | float  # the only float is infinity


@dataclass(frozen=True)
class Rule:
    """When an aggregator may answer 0>1>2>...: if the `rows` whose mean is not negative are just
    those of one of the `cones`."""

    rows: list[Row]
    cones: list[Cone]


def voting_rule(m: int) -> Rule:
    """The votes fall."""
    votes = [weighted_votes(marginals(Distribution({true: 1}))) for true in rankings(m)]
    rows: list[Row] = [[int(s[a] - s[b]) for s in votes] for a, b in pairwise(range(m))]
    return Rule(rows, [frozenset(range(len(rows)))])


def kemeny_rule(m: int) -> Rule:
    """No other ranking has less Kendall risk."""
    first, *others = ([kendall(s, true) for true in rankings(m)] for s in rankings(m))
    return Rule([list(map(sub, row, first)) for row in others], [frozenset(range(len(others)))])


def copeland_rule(m: int) -> Rule:
    """A row is the margin of a over b, and a cone is a pattern of wins, draws and losses."""
    duels, pairs = list(permutations(range(m), 2)), list(combinations(range(m), 2))
    cones = []
    for results in product((Fraction(1), Fraction(0), HALF), repeat=len(pairs)):
        r = dict(zip(pairs, results, strict=True))
        r |= {(b, a): 1 - r[a, b] for a, b in pairs}
        relation = Relation(range(m), [[r.get((a, b), 0) for b in range(m)] for a in range(m)])
        if rankings(m)[0] in copeland(relation):
            cones.append(frozenset(k for k, duel in enumerate(duels) if r[duel] >= HALF))
    rows: list[Row] = [[1 if t.prefers(a, b) else -1 for t in rankings(m)] for a, b in duels]
    return Rule(rows, sorted(cones, key=len))


def dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(mul, left, right))


def measure(of_ratio: bool, risk: Exact, least: Exact, scale: int) -> Value:
    """The ratio or the regret, from risks that are `scale` times too great. 0 / 0 counts as 1."""
    if not of_ratio:
        return Fraction(risk - least, scale)
    return Fraction(risk, least) if least else math.inf if risk else Fraction(1)


@dataclass(frozen=True)
class Point:
    """A distribution and an answer. If the rule gives that answer only near by, the distribution
    is a limit, and `towards` is the side from which it is approached."""

    value: Value
    answer: int
    weights: Row
    towards: Row | None = None

    def merit(self) -> tuple[Value, bool, int]:
        """Worse is better, then attained, then fewer voters."""
        return self.value, self.towards is None, -sum(self.weights)


@dataclass(frozen=True)
class Bound:
    """Against one rival, an answer's `value` is no greater wherever the rows that have
    `multipliers` are not negative."""

    answer: int
    rival: int
    value: Value
    multipliers: dict[int, Fraction]

    def covers(self, cone: Cone) -> bool:
        return self.multipliers.keys() <= cone


class Supremum:
    """The `worst` point, and `bounds` that cover every answer, rival and cone if it is finite."""

    def __init__(self, table: LossTable, rule: Rule, of_ratio: bool) -> None:
        self.table, self.rule, self.of_ratio = table, rule, of_ratio
        self.bounds: list[Bound] = []
        self.n = n = len(table.rows)
        self.worst = self._point(0, [1] + [0] * (n - 1))  # every rule follows a lone voter
        self.ignores_names = all(table.rows[s] == self._renamed(table.rows[0], s) for s in range(n))

    def answers(self) -> range:
        """If the loss ignores the labels' names, one answer stands for all."""
        return range(1 if self.ignores_names else self.n)

    def _renamed(self, row: Row, answer: int) -> Row:
        """What a row says of 0>1>2>..., said of another answer."""
        return [row[t] for t in _renaming(self.table.m, answer)]

    def _point(self, answer: int, weights: Row, towards: Row | None = None) -> Point:
        risks = [dot(row, weights) for row in self.table.rows]
        value = measure(self.of_ratio, risks[answer], min(risks), sum(weights) * self.table.unit)
        return Point(value, answer, weights, towards)

    def _is_of_interest(self, value: Value) -> bool:
        """A value that only ties may still be attained, or have a witness nearer to two voters."""
        if value != self.worst.value:
            return value > self.worst.value
        return bool(self.worst.towards) or (self.ignores_names and sum(self.worst.weights) > 2)

    def add(self, answer: int, rival: int) -> None:
        """Bound the answer against one rival, in every cone."""
        own, other = self.table.rows[answer], self.table.rows[rival]
        program = _Program(
            top=own if self.of_ratio else list(map(sub, own, other)),
            bottom=other if self.of_ratio else [self.table.unit] * self.n,
            rows=[self._renamed(row, answer) for row in self.rule.rows],
        )
        solve = cache(program.solve)
        bounds: list[Bound] = []
        for cone in self.rule.cones:
            if any(b.covers(cone) and not self._is_of_interest(b.value) for b in bounds):
                continue
            # Row generation: a bound that needs few rows is quick to find, and covers many cones.
            active: Cone = frozenset()
            value, weights, multipliers = solve(active)
            while self._is_of_interest(value):
                mean, k = min(((dot(program.rows[k], weights), k) for k in cone), default=(0, 0))
                if mean >= 0:
                    self._reach(program, cone, answer, value, weights)
                    break
                value, weights, multipliers = solve(active := active | {k})
            bounds.append(Bound(answer, rival, value, multipliers))
        self.bounds += _needed(bounds, self.rule.cones)

    def _reach(self, program: "_Program", cone: Cone, answer: int, value: Value, at: Row) -> None:
        """Record a point of the closed cone, or better one as bad where the answer is given."""
        held = frozenset(k for k, row in enumerate(program.rows) if dot(row, at) >= 0)
        if held in self.rule.cones:
            point = self._point(answer, at)
        elif inside := program.inside(cone, value):
            point = self._point(answer, inside)
        else:
            point = self._point(answer, at, towards=program.inside(cone, None))
        self.worst = max(self.worst, point, key=Point.merit)

    def slack(self, bound: Bound) -> Fraction:
        """By how much the bound holds for the worst value, if the answer itself is true."""
        value, own = Fraction(self.worst.value), self.table.rows[bound.answer][bound.answer]
        other = self.table.rows[bound.rival][bound.answer]
        spare = value * other - own if self.of_ratio else value * self.table.unit + other - own
        used = sum(y * self.rule.rows[k][0] for k, y in bound.multipliers.items())
        return (spare - used) / self.table.unit


@cache
def _renaming(m: int, answer: int) -> list[int]:
    """Each ranking, once the labels are named so that the answer is 0>1>2>..."""
    index, names = {tau: k for k, tau in enumerate(rankings(m))}, rankings(m)[answer]
    return [index[Ranking.from_order(names.position(a) - 1 for a in t.order)] for t in index]


def _needed(bounds: list[Bound], cones: list[Cone]) -> list[Bound]:
    """The bounds, less those whose cones the others cover."""
    covered = [{cone for cone in cones if bound.covers(cone)} for bound in bounds]
    for i in reversed(range(len(bounds))):
        if covered[i] <= set().union(*covered[:i], *covered[i + 1 :]):
            covered[i] = set()
    return [bound for bound, own in zip(bounds, covered, strict=True) if own]


@dataclass(frozen=True)
class _Program:
    """Make the mean of `top` over that of `bottom` greatest. Charnes and Cooper's scaling makes
    this linear: the weights need not sum to 1, and `bottom` is held to at most 1 instead."""

    top: Row
    bottom: Row
    rows: list[Row]

    def solve(self, cone: Cone) -> tuple[Value, Row, dict[int, Fraction]]:
        """The greatest value where these rows are not negative, a point, and the multipliers."""
        signs, zeros = [[-x for x in self.rows[k]] for k in sorted(cone)], [0] * len(cone)
        if found := maximize(self.top, [self.bottom, *signs], [1, *zeros]):
            multipliers = zip(sorted(cone), found.multipliers[1:], strict=True)
            return found.value, _weights(found.point), {k: y for k, y in multipliers if y}
        ray = maximize(self.top, [[1] * len(self.top), self.bottom, *signs], [1, 0, *zeros])
        assert ray is not None  # the weights sum to at most 1
        return math.inf, _weights(ray.point), {}

    def inside(self, cone: Cone, value: Value | None) -> Row | None:
        """A distribution with just this pattern of duels, and with this value if one is given."""
        ones, rows = [1] * len(self.top), [self.rows[k] for k in cone]
        drawn = [row for row in rows if [-x for x in row] in rows]
        positive, not_negative = [ones, *(row for row in rows if row not in drawn)], drawn
        if isinstance(value, Fraction):
            n, d = value.as_integer_ratio()
            positive.append(self.bottom)
            not_negative.append([d * x - n * y for x, y in zip(self.top, self.bottom, strict=True)])
        elif value is not None:
            positive.append(self.top)
            not_negative.append([-y for y in self.bottom])
        # The last variable is the least mean of the rows that must be positive.
        signs = [[*(-x for x in row), 1] for row in positive]
        signs += [[*(-x for x in row), 0] for row in not_negative]
        found = maximize([0] * len(ones) + [1], [[*ones, 0], *signs], [1] + [0] * len(signs))
        return _weights(found.point[:-1]) if found and found.value else None


def _weights(point: list[Fraction]) -> Row:
    weights = scale_to_integers(point)
    common = math.gcd(*weights) or 1
    return [x // common for x in weights]
