"""A relation as input."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from exactrank import Relation
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import TRANSPOSED, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import EACH_ENTRY_UP_TO, Field, Input, Renaming, rounded

MATRIX = js.Definition(
    "relation",
    {"description": "An m by m matrix with [i][j] = P(i before j).", **js.array_of(js.NUMBERS)},
)


def relation_from(m: int, upper: Iterable[Fraction]) -> Relation[int]:
    """The relation with this upper triangle, row by row."""
    rows = [[Fraction(0)] * m for _ in range(m)]
    for (i, j), r in zip(combinations(range(m), 2), upper, strict=True):
        rows[i][j], rows[j][i] = r, 1 - r
    return Relation(range(m), rows)


class RelationField(Field[Relation[int]]):
    """An m × m matrix of P(i before j). Its diagonal is not looked at."""

    schema = MATRIX

    def read(self, value: object) -> Relation[int]:
        rows = js.read_square(value, self.what)
        m = len(rows)
        flat = (0 if i == j else x for i, row in enumerate(rows) for j, x in enumerate(row))
        entries = js.read_numbers(flat, f"an entry of {self.what}")
        return Relation(range(m), [entries[i * m : (i + 1) * m] for i in range(m)])

    def to_json(self, value: Relation[int], notation: Notation) -> object:
        return [list(map(notation.number, row)) for row in value.matrix]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(list(map(calling.numbers, given[self].matrix)))

    def size(self, value: Relation[int]) -> int:
        return len(value.labels)

    def restricted(self, value: Relation[int], kept: Renaming, given: Input) -> Relation[int]:
        return relation_from(len(kept), (value[pair] for pair in combinations(kept, 2)))

    def plainer(self, value: Relation[int], m: int) -> Iterator[Relation[int]]:
        upper = tuple(value[pair] for pair in combinations(range(m), 2))
        return (relation_from(m, entries) for entries in rounded(upper, m <= EACH_ENTRY_UP_TO))

    def known_bugs(self, failed: Sequence[Relation[int]]) -> Iterator[KnownBug]:
        def transposed(given: Input) -> Input:
            columns = list(zip(*given[self].matrix, strict=True))
            return given | self(Relation(range(given.m), columns))

        yield KnownBug(TRANSPOSED, "entry [i][j] is taken for P(j before i)", transposed)


RELATION = RelationField("relation")
