"""What a check asks: the sizes it climbs, and the cases at each size."""

import dataclasses
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice, product
from typing import Any, TypeAlias

from exactrank import Relation
from exactrank.errors import InvalidInputError
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle import known
from exactrank.oracle.json_values import Outcome
from exactrank.oracle.operations import (
    ENUMERATED_CYCLE,
    NEED_TWO_LABELS,
    Input,
    Operation,
    Solution,
    has_solver,
    labels_in,
    read_input,
)
from exactrank.oracle.samples import Sampler, relation_from
from exactrank.ranking import Ranking, all_rankings
from exactrank.scalar import HALF

# Code that takes m! or 2^m steps must show that it is slow before a step makes it hang.
_FIRST = (*range(1, 13), 14, 16, 17, 20, 24)
_WORDS = (31, 32, 33, 48, 63, 64, 65, 127, 128, 129, 255, 256, 257)
# Spearman's sum passes 2^31 at 1,861 and 2^32 at 2,345; m(m - 1) passes 2^31 at 46,342;
# Kendall's count passes 2^31 at 65,537 and 2^32 at 92,683.
_LARGE = (513, 1025, 1861, 2345, 4097, 8193, 16385, 32769, 46342, 65537, 92683, 131073)
FIRST_OVERFLOW = {
    "spearman": 1861,
    "spearman_rho": 1861,
    "footrule": 65537,
    "kendall": 65537,
    "kendall_tau": 65537,
}
_RANKING_SIZES = (*_FIRST, *_WORDS, *_LARGE)
_MATRIX_SIZES = (*_FIRST, 31, 32, 33, 48, 64, 65, 129, 257, 513)
_KEMENY_SIZES = (*_FIRST[:14], 18, 20, 22, 24, 27, 30, 33, 40, 50, 65)
_LARGEST = {  # in a quick check, and in a thorough one
    "kendall": (92683, 131073),
    "kendall_tau": (92683, 131073),
    "footrule": (92683, 131073),
    "weighted_position_error": (2345, 65537),
    "search_cost": (2345, 65537),
    "risk": (1861, 8193),
    "risk_minimizers": (7, 8),
    "coupling": (65, 129),
    "ric_p": (33, 65),
    "marginals": (257, 513),
}

Flagged: TypeAlias = tuple[str, Input]
"""An input, and the names of the mistakes that it is meant to catch, with spaces between."""


@dataclasses.dataclass(frozen=True, eq=False)
class Case:
    """One input to an operation."""

    operation: Operation
    input: Input
    flags: tuple[str, ...] = ()

    @property
    def m(self) -> int:
        return labels_in(self.input)

    @cached_property
    def solution(self) -> Solution:
        return self.operation.solve(**self.input)

    def with_input(self, **changes: Any) -> "Case":
        return Case(self.operation, self.input | changes, self.flags)


@dataclasses.dataclass(frozen=True)
class Plan:
    """The cases of one check. They depend on these fields alone.

    `search` allows the long majority cycles that take the `[solver]` extra to judge.
    """

    operation: Operation
    seed: int = 0
    thorough: bool = False
    dyadic: bool = False
    min_labels: int = 1
    max_labels: int | None = None
    losses: tuple[str, ...] = tuple(RANKING_LOSSES)
    search: bool = dataclasses.field(default_factory=has_solver)

    def sizes(self) -> list[int]:
        """The numbers of labels, rising. Two of them are drawn by the seed."""
        name, fields = self.operation.name, self.operation.fields
        ladder: tuple[int, ...] = _RANKING_SIZES
        largest = _LARGEST.get(name, (257, 513) if "relation" in fields else (65537, 131073))
        if name == "kemeny":
            ladder, largest = _KEMENY_SIZES, (65, 65)
        elif "relation" in fields or name == "marginals":
            ladder = _MATRIX_SIZES
        low, high = max(self.min_labels, 1 + (name in NEED_TWO_LABELS)), largest[self.thorough]
        if self.max_labels is not None:
            high = min(high, self.max_labels)
        if low > high:
            raise InvalidInputError(
                f"nothing to check: {name} would need at least {low} labels and at most {high}"
            )
        rng = random.Random(f"{self.seed} sizes")
        drawn = () if name == "kemeny" else (rng.randint(13, 30), rng.randint(34, 63))
        return sorted(m for m in {*ladder, *drawn, low, high} if low <= m <= high)

    def cases(self, m: int) -> list[Case]:
        """Known traps, then random ones, then at small m everything, in a random order."""
        operation = self.operation
        sampler = Sampler(m, f"{self.seed} {operation.name} {m}", self.dyadic)
        # Kinds only drop out as m grows: a new one might be slow where the others gave no warning.
        kinds = None if m <= 2345 else 2 if m <= 16385 or self.thorough else 1
        flagged = list(self._known(m))
        for _ in range(self._rounds(m)):
            flagged += islice(self._drawn(sampler), kinds)
        everything = [("small-case", given) for given in self._exhaustive(sampler)]
        sampler.rng.shuffle(everything)
        if m > 12:  # larger inputs hardly ever repeat, and take long to compare
            return [Case(operation, given, _flags(flags, m)) for flags, given in flagged]
        distinct: dict[tuple[Any, ...], Case] = {}
        for flags, given in flagged + everything:
            distinct.setdefault(tuple(given.values()), Case(operation, given, _flags(flags, m)))
        return list(distinct.values())

    def _rounds(self, m: int) -> int:
        """How often each kind of random case is drawn."""
        if self.operation.name == "risk_minimizers" and m > 5:  # each takes m! steps to judge
            return 3 if self.thorough and m < 8 else 1
        more = 10 if m <= 12 else 3 if m <= 65 else 1
        return (4 if m <= 6 else 1) * (more if self.thorough else 1)

    def _known(self, m: int) -> Iterator[Flagged]:
        for flags, spelled in known.traps(self.operation, dyadic=self.dyadic):
            given = read_input(self.operation, spelled)
            if labels_in(given) == m and given.get("loss") in (None, *self.losses):
                yield flags, given

    def _drawn(self, s: Sampler) -> Iterator[Flagged]:
        fields = self.operation.fields
        if "true" in fields:
            return _pairs(s)
        if "relation" in fields:
            return _relations(s, self.operation.name, self.search)
        if "targets" in fields:
            return _target_sets(s)
        return _targets(s, fields) if "target" in fields else self._distributions(s)

    def _distributions(self, s: Sampler) -> Iterator[Flagged]:
        a, b, c = s.ranking(), s.ranking(), s.ranking()
        gap, heavy = s.gap(), self.operation.name == "risk_minimizers"
        kinds = [
            ("inverse-permutation", s.mixture([a.reversed(), b, c])),
            ("ties", (Outcome(a, HALF), Outcome(a.reversed(), HALF))),
            ("repeated-order", s.mixture([a, b, a])),
            ("near-tie", (Outcome(b, HALF + gap), Outcome(c, HALF - gap))),
            ("certainty", (Outcome(b, Fraction(0)), Outcome(a.reversed(), Fraction(1)))),
            ("inverse-permutation", s.mixture([s.ranking() for _ in range(8)])),
        ]
        for i, (flags, outcomes) in enumerate(kinds[:1] if s.m > (6 if heavy else 33) else kinds):
            every_loss = "loss" in self.operation.fields and (i == 0 or s.m == 4)
            for loss in self.losses if every_loss else [s.rng.choice(self.losses)]:
                yield flags, self._only({"distribution": outcomes, "loss": loss, "predicted": a})

    def _only(self, given: Input) -> Input:
        return {field: given[field] for field in self.operation.fields}

    def _exhaustive(self, s: Sampler) -> Iterator[Input]:
        m, fields = s.m, self.operation.fields
        if m > (3 if "distribution" in fields else 4) + self.thorough:
            return
        if "relation" in fields:
            steps = 4 if m <= 3 else 2 if m == 4 and self.thorough else 1
            grid = [Fraction(k, steps) for k in range(steps + 1)]
            for upper in product(grid, repeat=m * (m - 1) // 2):
                yield {"relation": relation_from(m, upper)}
            return
        rankings = list(all_rankings(range(m)))
        choices: dict[str, Any] = {
            "predicted": rankings,
            "true": rankings,
            "target": range(m),
            "targets": [c for k in range(m) for c in combinations(range(m), k + 1)],
            "k": range(1, m + 1),
            "weights": [tuple(sorted(s.amounts()))],
            "costs": [s.amounts()],
            "loss": self.losses,
            "distribution": [
                (Outcome(a, Fraction(1)),) if a == b else (Outcome(a, HALF), Outcome(b, HALF))
                for a, b in combinations_with_replacement(rankings, 2)
            ],
        }
        for values in product(*(choices[field] for field in fields)):
            yield dict(zip(fields, values, strict=True))


def _flags(names: str, m: int) -> tuple[str, ...]:
    if m <= 2:
        return ("small-case",)
    return (*names.split(), *(["size-boundary"] if m in _WORDS or m in _LARGE else []))


def _pairs(s: Sampler) -> Iterator[Flagged]:
    def pair(predicted: list[int], true: list[int]) -> Input:
        return {"predicted": Ranking.from_order(predicted), "true": Ranking.from_order(true)}

    ascending = list(range(s.m))
    yield "overflow" if s.m >= 1861 else "reversed-order", pair(ascending[::-1], ascending)
    order = s.order()
    yield "inverse-permutation", pair(s.order(), order)
    if s.m <= 1025:
        i = s.rng.randrange(s.m)
        yield "rounding", pair(order, order)
        yield "off-by-one", pair(order[:-2] + order[-2:][::-1], order)
        yield "another-loss", pair(order[1:] + order[:1], order)
        yield "another-loss", pair(order[i:] + order[:i], order)
        yield "another-loss", pair(order[:i][::-1] + order[i:], order)


def _targets(s: Sampler, fields: tuple[str, ...]) -> Iterator[Flagged]:
    settings: Input = {}
    if "weights" in fields or "costs" in fields:
        settings[fields[-1]] = tuple(sorted(s.amounts())) if "weights" in fields else s.amounts()
    places = [("off-by-one", s.m), ("inverse-permutation", s.rng.randint(1, s.m))]
    for flags, place in [*places, ("off-by-one", 1)]:
        ranking = s.ranking()
        given = {"predicted": ranking, "target": ranking.order[place - 1], **settings}
        if "k" in fields:
            yield from ((flags, given | {"k": k}) for k in (place - 1, place) if k)
        else:
            yield flags, given


def _target_sets(s: Sampler) -> Iterator[Flagged]:
    ranking = s.ranking()
    yield "off-by-one", {"predicted": ranking, "targets": ranking.order[-2:]}
    some = tuple(s.order()[: s.rng.randint(1, s.m)])
    yield "inverse-permutation", {"predicted": ranking, "targets": some}
    for targets in (ranking.order[:1], tuple(s.order()), some[:3]):
        yield "off-by-one", {"predicted": ranking, "targets": targets}


def _relations(s: Sampler, name: str, search: bool) -> Iterator[Flagged]:
    m, voting = s.m, name in ("weighted_voting", "copeland")
    hard = name == "kemeny" and m > ENUMERATED_CYCLE
    # Where everything ties, counting RIC-P's orders takes 2^m solves.
    tied = m <= (6 if name == "ric_p" else 12)
    kinds: list[tuple[bool, str, Callable[[], Relation[int]]]] = [
        (not hard, "transposed-relation", lambda: s.grid(s.denominator() if m <= 65 else 16)),
        (m <= 12 or (hard and m <= 50 and search), "cycle local-optimum", s.voters),
        (hard and m <= 50 and search, "cycle local-optimum", s.voters),
        (m <= 12 or hard, "cycle", s.blocks),
        (not hard and m <= 33, "near-tie", s.near_tie),
        (not hard and m <= 33, "certainty cycle", lambda: s.grid(1)),
        (not hard and m <= 33, "ties", s.twins),
        (m <= 12, "ties", lambda: s.grid(4)),
        (m <= 12, "inverse-permutation another-loss", s.transitive),
        (tied, "ties cycle", s.circle),
        (tied or (voting and m == 24), "ties", s.all_drawn),  # 24! is past 64 bits
    ]
    return ((flags, {"relation": draw()}) for wanted, flags, draw in kinds if wanted)
