"""What a check asks: the sizes it climbs, and the cases at each size."""

import dataclasses
import random
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import product

from exactrank import InvalidInputError
from exactrank.oracle.kinds.calling import Arithmetic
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

    `declared` has the only values to ask of some of the operation's choices, by name. `fit`
    changes an input to one that the implementation is meant for. The size `required` is asked.
    """

    operation: Operation
    seed: int = 0
    thorough: bool = False
    arithmetic: Arithmetic = "exact"
    min_labels: int = 1
    max_labels: int | None = None
    required: int = 0
    fit: Callable[[Input], Input] = lambda given: given
    declared: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    long_cycles: bool = True

    @property
    def choices(self) -> dict[Choice, Sequence[str]]:
        fields = (field for field in self.operation.fields if isinstance(field, Choice))
        return {field: self.declared.get(field.name, field.values) for field in fields}

    @property
    def least_to_pass(self) -> int:
        """The size up to which nothing may be declined."""
        return min(LEAST_TO_PASS, self.max_labels or LEAST_TO_PASS)

    def conventions(self) -> list[Input]:
        """Every combination of the choices."""
        return [
            Input(dict(zip(self.choices, values, strict=True)))
            for values in product(*self.choices.values())
        ]

    def case(self, given: Input) -> Case | None:
        """The nearest input that can be asked, if there is one."""
        fitted = self.fit(given.only(self.operation.fields))
        return Case(self.operation, fitted) if self.operation.cases.wanted(fitted) else None

    def sizes(self) -> list[int]:
        """The numbers of labels, rising."""
        sizes = self.operation.sizes
        low, high = (
            max(self.min_labels, sizes.least),
            sizes.thorough if self.thorough else sizes.quick,
        )
        if self.required > (most := min(sizes.thorough, self.max_labels or sizes.thorough)):
            raise InvalidInputError(
                f"{self.required:,} labels are required, but this check of {self.operation.name} "
                f"has at most {most:,}"
            )
        high = max(high, self.required)
        if self.max_labels is not None:
            high = min(high, self.max_labels)
        if low > high:
            raise InvalidInputError(
                f"nothing to check: {self.operation.name} would need at least {low} labels and "
                f"at most {high}"
            )
        rng = random.Random(f"{self.seed} sizes")
        drawn = (rng.randint(13, 30), rng.randint(34, 63)) if sizes.drawn else ()
        return sorted(
            m for m in {*sizes.ladder, *drawn, low, high, self.required} if low <= m <= high
        )

    def cases(self, m: int, exhaustive: bool = True) -> list[Case]:
        """Known traps, then random ones, then at small m everything, in a random order."""
        operation, source = self.operation, self.operation.cases
        rng = random.Random(f"{self.seed} {operation.name} {m}")
        sampler = Sampler(
            m, rng, operation.fields, self.choices, self.arithmetic, self.thorough, self.long_cycles
        )
        conventions = self.conventions()
        flagged = list(self._known(sampler, conventions))
        for _ in range(source.rounds(m, self.thorough)):
            flagged += source.drawn(sampler)
        everything = (
            [("small-case", given) for given in source.every(sampler)] if exhaustive else []
        )
        rng.shuffle(everything)
        distinct: dict[Hashable, Case] = {}
        for drawn in flagged + everything:
            flags, given, certified = drawn[0], drawn[1], drawn[2] if len(drawn) == 3 else None
            for convention in conventions if m <= 2 else [rng.choice(conventions)]:
                if case := self.case(convention | given):
                    case = Case(operation, case.input, _flags(flags, m), certified)
                    distinct.setdefault(case.input.values if m <= _MAY_REPEAT_UP_TO else case, case)
        return list(distinct.values())

    def plain_cases(self, m: int, most: int) -> list[Case]:
        """At most so many of the random cases of a size, none with a long number."""
        cases = [case for case in self.cases(m, exhaustive=False) if case.input.is_ordinary]
        return random.Random(self.seed).sample(cases, min(most, len(cases)))

    def _known(self, s: Sampler, conventions: Sequence[Input]) -> Iterator[Flagged]:
        for (flags, given), convention in product(self.operation.cases.known, conventions):
            given = (convention | given).only(s.fields)
            exact = not s.dyadic or all(x.denominator.bit_count() == 1 for x in given.numbers)
            if given.m == s.m and given.choices == convention.choices and exact:
                yield flags, given


def _flags(names: str, m: int) -> tuple[str, ...]:
    if m <= 2:
        return ("small-case",)
    return (*names.split(), *(["size-boundary"] if m in WORD_SIZES or m in LARGE_SIZES else []))
