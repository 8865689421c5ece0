"""What a check asks: the sizes it climbs, and the cases at each size."""

import dataclasses
import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from exactrank import InvalidInputError
from exactrank.oracle.kinds.calling import Arithmetic, CallingConvention
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.operations.operation import (
    LARGE_SIZES,
    WORD_SIZES,
    Case,
    Flagged,
    Operation,
    Sampler,
)

SMALL = 5
"""Up to this size a check goes on after a failure, to have evidence for a diagnosis."""
LEAST_TO_PASS = 6
"""No check passes on fewer labels, unless that is its maximum."""
_MAY_REPEAT_UP_TO = 12
"""Larger inputs hardly ever repeat, and take long to compare."""


@dataclasses.dataclass(frozen=True)
class Plan:
    """The cases of one check. They depend on these fields alone.

    `declared` has the only values to ask of some of the operation's choices, by name. For a
    function, each input is adapted to its `calling` convention. The size `required` is asked.
    """

    operation: Operation
    seed: int = 0
    thorough: bool = False
    arithmetic: Arithmetic = "exact"
    min_labels: int = 1
    max_labels: int | None = None
    required: int = 0
    calling: CallingConvention | None = None
    declared: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    long_cycles: bool = True

    @property
    def choices(self) -> dict[Choice[Any], Sequence[str]]:
        return {one: self.declared.get(one.name, one.values) for one in self.operation.choices}

    @property
    def least_to_pass(self) -> int:
        """The size up to which nothing may be declined."""
        return min(LEAST_TO_PASS, self.max_labels or LEAST_TO_PASS)

    def conventions(self) -> list[Input]:
        """Every combination of the choices."""
        each = product(*self.choices.values())
        return [Input(dict(zip(self.choices, values, strict=True))) for values in each]

    def case(self, given: Input) -> Case | None:
        """The nearest input that can be asked, if there is one."""
        given = given.only(self.operation.fields)
        if self.calling:
            given = Input({field: field.adapted(given, self.calling) for field in given})
        return Case(self.operation, given) if self.operation.cases.precondition(given) else None

    def sizes(self) -> list[int]:
        """The numbers of labels, rising."""
        name, sizes = self.operation.name, self.operation.sizes
        most = sizes.thorough if self.max_labels is None else min(sizes.thorough, self.max_labels)
        low = max(self.min_labels, sizes.least)
        high = most if self.thorough else min(most, max(sizes.quick, self.required))
        if low > high:
            needs = f"at least {low} labels and at most {high}"
            raise InvalidInputError(f"nothing to check: {name} would need {needs}")
        if self.required > most:
            has = f"this check of {name} has at most {most:,}"
            raise InvalidInputError(f"{self.required:,} labels are required, but {has}")
        rng = random.Random(f"{self.seed} sizes")
        drawn = (rng.randint(13, 30), rng.randint(34, 63)) if sizes.drawn else ()
        offered = {*sizes.ladder, *drawn, low, high, self.required}
        return sorted(m for m in offered if low <= m <= high)

    def cases(self, m: int, exhaustive: bool = True) -> list[Case]:
        """Known traps, then random ones, then at small m everything, in a random order."""
        operation, source, conventions = self.operation, self.operation.cases, self.conventions()
        rng = random.Random(f"{self.seed} {operation.name} {m}")
        sampler = Sampler(
            m, rng, operation.fields, self.choices, self.arithmetic, self.thorough, self.long_cycles
        )
        flagged = list(self._fixed(sampler))
        for _ in range(source.rounds(m, self.thorough)):
            flagged += source.drawn(sampler)
        everything = [("small-case", x) for x in source.exhaustive(sampler)] if exhaustive else []
        rng.shuffle(everything)
        distinct: dict[Hashable, Case] = {}
        for drawn in flagged + everything:
            flags, given, certified = drawn[0], drawn[1], drawn[2] if len(drawn) == 3 else None
            for convention in conventions if m <= 2 else [rng.choice(conventions)]:
                if case := self.case(convention | given):
                    case = Case(operation, case.input, _flags(flags, m), certified)
                    distinct.setdefault(case.input.values if m <= _MAY_REPEAT_UP_TO else case, case)
        return list(distinct.values())

    def ordinary_cases(self, m: int, most: int) -> list[Case]:
        """At most so many of the random cases of a size, none with a long number."""
        cases = [case for case in self.cases(m, exhaustive=False) if case.input.is_ordinary]
        return random.Random(self.seed).sample(cases, min(most, len(cases)))

    def _fixed(self, s: Sampler) -> Iterator[Flagged]:
        for (flags, given), convention in product(self.operation.cases.fixed, self.conventions()):
            given = (convention | given).only(s.fields)
            if given.m != s.m or given.only(convention).values != convention.values:
                continue
            if not s.dyadic or all(x.denominator.bit_count() == 1 for x in given.numbers):
                yield flags, given


def _flags(names: str, m: int) -> tuple[str, ...]:
    if m <= 2:
        return ("small-case",)
    return (*names.split(), *(["size-boundary"] if m in WORD_SIZES or m in LARGE_SIZES else []))
