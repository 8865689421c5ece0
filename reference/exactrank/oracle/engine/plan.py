"""What a check asks: the sizes it climbs, and the cases at each size."""

import dataclasses
import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice

from exactrank import InvalidInputError
from exactrank.oracle.kinds.field import Choice
from exactrank.oracle.kinds.spelling import Arithmetic
from exactrank.oracle.operations.operation import LARGE_SIZES, WORD_SIZES, Case, Flagged, Operation
from exactrank.oracle.operations.sampler import Sampler
from exactrank.oracle.operations.work import has_solver

_MAY_REPEAT_UP_TO = 12
"""Larger inputs hardly ever repeat, and take long to compare."""


@dataclasses.dataclass(frozen=True)
class Plan:
    """The cases of one check. They depend on these fields alone.

    `declared` has the only values to ask of some of the operation's choices, by name.
    """

    operation: Operation
    seed: int = 0
    thorough: bool = False
    arithmetic: Arithmetic = "exact"
    min_labels: int = 1
    max_labels: int | None = None
    declared: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    solver: bool = dataclasses.field(default_factory=has_solver)

    @property
    def choices(self) -> dict[Choice, Sequence[str]]:
        fields = (field for field in self.operation.fields if isinstance(field, Choice))
        return {field: self.declared.get(field.name, field.values) for field in fields}

    def sizes(self) -> list[int]:
        """The numbers of labels, rising."""
        sizes = self.operation.sizes
        low, high = (
            max(self.min_labels, sizes.least),
            sizes.thorough if self.thorough else sizes.quick,
        )
        if self.max_labels is not None:
            high = min(high, self.max_labels)
        if low > high:
            raise InvalidInputError(
                f"nothing to check: {self.operation.name} would need at least {low} labels and "
                f"at most {high}"
            )
        rng = random.Random(f"{self.seed} sizes")
        drawn = (rng.randint(13, 30), rng.randint(34, 63)) if sizes.drawn else ()
        return sorted(m for m in {*sizes.ladder, *drawn, low, high} if low <= m <= high)

    def cases(self, m: int) -> list[Case]:
        """Known traps, then random ones, then at small m everything, in a random order."""
        operation, source = self.operation, self.operation.cases
        rng = random.Random(f"{self.seed} {operation.name} {m}")
        sampler = Sampler(
            m, rng, operation.fields, self.choices, self.arithmetic, self.thorough, self.solver
        )
        # Kinds only drop out as m grows: a new one might be slow where the others gave no warning.
        kinds = None if m <= 2345 else 2 if m <= 16385 or self.thorough else 1
        flagged = list(self._known(sampler))
        for _ in range(source.rounds(m, self.thorough)):
            flagged += islice(source.drawn(sampler), kinds)
        everything = [("small-case", given) for given in source.every(sampler)]
        rng.shuffle(everything)
        distinct: dict[Hashable, Case] = {}
        for flags, given in flagged + everything:
            case = Case(operation, given.only(operation.fields), _flags(flags, m))
            distinct.setdefault(case.input.values if m <= _MAY_REPEAT_UP_TO else case, case)
        return list(distinct.values())

    def _known(self, s: Sampler) -> Iterator[Flagged]:
        for flags, given in self.operation.cases.known:
            if given.m == s.m and all(given[field] in s.choices[field] for field in s.choices):
                numbers = given.only(s.fields).numbers if s.dyadic else ()
                if all(number.denominator.bit_count() == 1 for number in numbers):
                    yield flags, given


def _flags(names: str, m: int) -> tuple[str, ...]:
    if m <= 2:
        return ("small-case",)
    return (*names.split(), *(["size-boundary"] if m in WORD_SIZES or m in LARGE_SIZES else []))
