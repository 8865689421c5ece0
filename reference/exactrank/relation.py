"""A valued preference relation: the probability that one label precedes another (HF (11))."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from operator import length_hint
from typing import Any, Generic, cast, overload

from exactrank.errors import InvalidInputError, require_type, shown
from exactrank.ranking import K, L, distinct_labels, is_keyed, is_pair, require_sequence
from exactrank.scalar import Exact, FractionByDefault, S, Sym, exact, is_plain_fraction, scalar


class Relation(FractionByDefault, Generic[L, S]):
    """`relation[a, b]` is P(a before b): within [0, 1], and `1 - relation[b, a]`.

    The matrix has a row and a column for each label, and its diagonal is ignored. Symbolic
    entries are taken on trust.

    >>> Relation("ab", [[0, Fraction(3, 5)], [Fraction(2, 5), 0]])["b", "a"]
    Fraction(2, 5)
    """

    __slots__ = ("_index", "_labels", "_matrix")
    _labels: tuple[L, ...]
    _index: dict[L, int]
    _matrix: tuple[tuple[S, ...], ...]

    @overload
    def __init__(
        self: "Relation[K, Fraction]", labels: Iterable[K], matrix: Sequence[Sequence[Exact]]
    ) -> None: ...
    @overload
    def __init__(
        self: "Relation[K, Sym]", labels: Iterable[K], matrix: Sequence[Sequence[Sym]]
    ) -> None: ...
    def __init__(self, labels: Iterable[Any], matrix: Sequence[Sequence[object]]) -> None:
        require_sequence(labels, "the labels of a matrix's rows")
        if is_keyed(matrix):
            raise InvalidInputError(
                f"the matrix must be a sequence of rows, not a {type(matrix).__name__}; "
                "for a mapping from pairs use Relation.from_pairs"
            )
        names = distinct_labels(labels)
        m = len(names)
        if length_hint(matrix) != m or any(length_hint(row) != m for row in matrix):
            raise InvalidInputError(f"a relation on {m} labels needs {m} rows of {m} entries")
        rows = [[cast(S, Fraction(0))] * m for _ in names]
        for i, j in combinations(range(m), 2):
            rows[i][j], rows[j][i] = _reciprocal(names[i], names[j], matrix[i][j], matrix[j][i])
        self._fill(names, rows)

    def _fill(self, labels: tuple[L, ...], rows: Iterable[Iterable[S]]) -> None:
        self._labels = labels
        self._index = {label: i for i, label in enumerate(labels)}
        self._matrix = tuple(map(tuple, rows))

    @overload
    @staticmethod
    def from_pairs(pairs: Mapping[tuple[K, K], Exact]) -> "Relation[K, Fraction]": ...
    @overload
    @staticmethod
    def from_pairs(pairs: Mapping[tuple[K, K], Sym]) -> "Relation[K, Sym]": ...
    @staticmethod
    def from_pairs(pairs: Mapping[tuple[K, K], object]) -> "Relation[K, Any]":
        """Complete a relation from one direction of each pair: R(b, a) = 1 - R(a, b), HF (11).

        The labels keep the order in which they first appear.
        """
        if not is_keyed(pairs) or not all(map(is_pair, pairs)):
            raise InvalidInputError("pairs must be a mapping from pairs (a, b) to probabilities")
        for a, b in pairs:
            if a == b:
                raise InvalidInputError(f"label {a!r} is paired with itself")

        def entry(a: K, b: K) -> Any:
            if (a, b) in pairs:
                return pairs[a, b]
            if (b, a) in pairs:
                return 1 - scalar(pairs[b, a], f"R({b!r}, {a!r})")
            raise InvalidInputError(f"the pair ({a!r}, {b!r}) has no probability")

        return relation_of(dict.fromkeys(label for pair in pairs for label in pair), entry)

    @property
    def labels(self) -> tuple[L, ...]:
        """The labels, in the order of the matrix's rows."""
        return self._labels

    @property
    def matrix(self) -> tuple[tuple[S, ...], ...]:
        """`matrix[i][j]` is P(labels[i] before labels[j]), and the diagonal is 0."""
        return self._matrix

    def __getitem__(self, pair: tuple[L, L]) -> S:
        first, second = pair
        try:
            return self._matrix[self._index[first]][self._index[second]]
        except KeyError:  # `_row_of` names the label
            return self._matrix[self._row_of(first)][self._row_of(second)]

    def restricted_to(self, labels: Iterable[L]) -> "Relation[L, S]":
        """The rows and columns of these labels alone, in the order given."""
        kept = distinct_labels(labels)
        rows = [self._row_of(label) for label in kept]
        part: Relation[L, S] = object.__new__(Relation)
        part._fill(kept, ([self._matrix[i][j] for j in rows] for i in rows))
        return part

    def _row_of(self, label: L) -> int:
        if label not in self._index:
            raise InvalidInputError(f"label {label!r} is not in the relation")
        return self._index[label]

    def _entries(self) -> dict[tuple[L, L], S]:
        return {(a, b): self[a, b] for a in self._labels for b in self._labels}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Relation):
            return NotImplemented
        return self._entries() == other._entries()

    def __hash__(self) -> int:
        return hash(frozenset(self._entries().items()))

    def __repr__(self) -> str:
        rows = (f"[{', '.join(shown(r, repr) for r in row)}]" for row in self._matrix)
        return f"Relation({list(self._labels)!r}, [{', '.join(rows)}])"


def _reciprocal(a: object, b: object, forth: object, back: object) -> tuple[Any, Any]:
    if is_plain_fraction(forth) and is_plain_fraction(back):  # the usual case, in integers alone
        n, d = forth.as_integer_ratio()
        if 0 <= n <= d and back.as_integer_ratio() == (d - n, d):
            return forth, back
    ab, ba = scalar(forth, f"R({a!r}, {b!r})"), scalar(back, f"R({b!r}, {a!r})")
    if isinstance(ab, Fraction) and isinstance(ba, Fraction):
        if not 0 <= ab <= 1:
            raise InvalidInputError(f"R({a!r}, {b!r}) = {shown(ab)} is outside [0, 1]")
        if ab + ba != 1:
            raise InvalidInputError(
                f"the relation is not reciprocal: R({a!r}, {b!r}) = {shown(ab)} and "
                f"R({b!r}, {a!r}) = {shown(ba)} sum to {shown(ab + ba)}, not to 1"
            )
    return ab, ba


def relation_of(labels: Iterable[L], entry: Callable[[L, L], S]) -> Relation[L, S]:
    """The relation with R(a, b) = `entry(a, b)` for all a ≠ b."""
    names = tuple(labels)
    matrix: list[list[Any]] = [[0 if a == b else entry(a, b) for b in names] for a in names]
    return cast("Relation[L, S]", Relation(names, matrix))


def labels_of(relation: Relation[L, S]) -> tuple[L, ...]:
    """The labels of a relation. A bare matrix is refused, as it may hold floats or counts."""
    advice = "build one with Relation, Relation.from_pairs or marginals"
    require_type(relation, Relation, "the relation", advice)
    return relation.labels


def exact_labels_of(relation: Relation[L, Fraction]) -> tuple[L, ...]:
    """The same, for work that compares the entries, and so cannot take symbols."""
    labels = labels_of(relation)
    for row in relation.matrix:
        for r in row:
            if type(r) is not Fraction:
                exact(r, "an entry of the relation")
    return labels
