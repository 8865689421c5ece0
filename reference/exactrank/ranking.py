"""A ranking: a strict total order of labels (HF section 2.1)."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import permutations
from operator import length_hint, ne
from typing import Any, Generic, NoReturn, TypeVar, final, overload

from exactrank.errors import InvalidInputError, require_type, require_within, shown
from exactrank.scalar import whole

L = TypeVar("L", bound=Hashable)
K = TypeVar("K", bound=Hashable)

MAX_ENUMERATED_LABELS = 9


@final
class Ranking(Generic[L]):
    """An immutable order of distinct labels, built by `from_order` or `from_positions`.

    It is neither iterable nor indexable, so that a permutation cannot pass for its inverse: say
    `.order` or `.position(label)`.

    >>> ranking = Ranking.from_positions({"a": 2, "b": 3, "c": 1})
    >>> ranking.order, ranking.position("a")
    (('c', 'a', 'b'), 2)
    """

    __slots__ = ("_order", "_positions")
    _order: tuple[L, ...]
    _positions: dict[L, int]

    def __init__(self, *use_from_order_or_from_positions: NoReturn) -> None:
        raise TypeError("build a Ranking with Ranking.from_order or Ranking.from_positions")

    @staticmethod
    def from_order(order: Iterable[K]) -> "Ranking[K]":
        """The ranking that lists the labels in this order, best first."""
        if isinstance(order, Set | Mapping):
            raise InvalidInputError(
                f"an order is a sequence, best first, not a {type(order).__name__}; "
                "for a mapping from label to position use Ranking.from_positions"
            )
        if isinstance(order, str) and ">" in order:
            raise InvalidInputError(
                f"each character of {order[:40]!r} would be a label, '>' too; "
                "give a list of labels, or use exactrank.formats.parse_order"
            )
        labels = distinct_labels(order)
        ranking: Ranking[K] = object.__new__(Ranking)
        object.__setattr__(ranking, "_order", labels)
        object.__setattr__(ranking, "_positions", {x: i for i, x in enumerate(labels, start=1)})
        return ranking

    @overload
    @staticmethod
    def from_positions(positions: Mapping[K, int]) -> "Ranking[K]": ...
    @overload
    @staticmethod
    def from_positions(positions: Sequence[int]) -> "Ranking[int]": ...
    @staticmethod
    def from_positions(positions: Any) -> "Ranking[K] | Ranking[int]":
        """The ranking that gives each label its position, 1 being best.

        A sequence holds the positions of the labels 0, 1, 2, ...
        """
        require_sequence(positions, "the positions")
        given: dict[Any, object] = dict(positions if is_keyed(positions) else enumerate(positions))
        at: dict[int, K] = {}
        for label, value in given.items():
            position = whole(value, f"the position of label {label!r}")
            if not 1 <= position <= len(given):
                raise InvalidInputError(
                    f"label {label!r} has position {shown(position)}; "
                    f"positions run from 1 (best) to {len(given)}"
                )
            if position in at:
                raise InvalidInputError(
                    f"labels {at[position]!r} and {label!r} tie at position {position}; "
                    "a ranking has no ties"
                )
            at[position] = label
        return Ranking.from_order([at[position] for position in sorted(at)])

    @property
    def order(self) -> tuple[L, ...]:
        """The labels, best first: the paper's τ⁻¹(1), ..., τ⁻¹(m)."""
        return self._order

    @property
    def labels(self) -> frozenset[L]:
        """The set of labels."""
        return frozenset(self._order)

    def position(self, label: L) -> int:
        """The paper's τ(label): 1 for the best label, m for the worst."""
        try:
            return self._positions[label]
        except (KeyError, TypeError):
            raise InvalidInputError(f"label {shown(label, repr)} is not in the ranking") from None

    def prefers(self, first: L, second: L) -> bool:
        """Whether `first` comes before `second`."""
        try:
            return self._positions[first] < self._positions[second]
        except (KeyError, TypeError):  # `position` names the label
            return self.position(first) < self.position(second)

    def reversed(self) -> "Ranking[L]":
        """The same labels, worst first."""
        return Ranking.from_order(self._order[::-1])

    def __len__(self) -> int:
        return len(self._order)

    def __eq__(self, other: object) -> bool:
        return self._order == other._order if isinstance(other, Ranking) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._order)

    def __setattr__(self, name: str, value: NoReturn) -> NoReturn:
        raise AttributeError("a Ranking is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Ranking is immutable")

    def __reduce__(self) -> tuple[object, ...]:
        return Ranking.from_order, (self._order,)

    def __repr__(self) -> str:
        return f"Ranking.from_order({list(self._order)!r})"

    def __str__(self) -> str:
        return ">".join(map(str, self._order))


def all_rankings(
    labels: Iterable[L], *, max_labels: int = MAX_ENUMERATED_LABELS
) -> Iterator[Ranking[L]]:
    """S_m: every ranking of the `labels`, lexicographically in the order in which they are given.

    More than `max_labels` labels are refused.
    """
    return (Ranking.from_order(order) for order in permutations(enumerable(labels, max_labels)))


def enumerable(labels: Iterable[L], max_labels: int) -> tuple[L, ...]:
    """The labels, if they are few enough to list all their rankings."""
    listed = distinct_labels(labels)
    require_within(len(listed), max_labels, "labels for enumerating every ranking", "max_labels")
    return listed


def true_positions(predicted: Ranking[L], true: Ranking[L]) -> list[int]:
    """The true positions of the labels that are predicted first, second, and so on."""
    require_ranking(predicted, "the prediction")
    require_ranking(true, "the true ranking")
    if predicted._positions.keys() != true._positions.keys():
        require_same_labels(predicted.order, true.order, "the two rankings")
    return list(map(true._positions.__getitem__, predicted.order))


def positions(predicted: Ranking[L], true: Ranking[L]) -> Iterator[tuple[int, int]]:
    """For each label, its predicted position and its true one."""
    return enumerate(true_positions(predicted, true), start=1)


def distinct_labels(labels: Iterable[L]) -> tuple[L, ...]:
    """The labels as a tuple, if there is at least one, and none repeats or is a missing value."""
    listed = tuple(labels)
    if not listed:
        raise InvalidInputError("there are no labels; at least one is needed")
    try:
        different, has_nan = len(set(listed)), any(map(ne, listed, listed))
    except TypeError as error:
        raise InvalidInputError(f"a label must be hashable and equal to itself: {error}") from error
    if has_nan:
        raise InvalidInputError("NaN cannot be a label, since it is not equal to itself")
    if different < len(listed):
        label, times = Counter(listed).most_common(1)[0]
        raise InvalidInputError(
            f"label {label!r} appears {'twice' if times == 2 else f'{times} times'}"
        )
    return listed


def is_keyed(values: object) -> bool:
    """Whether the values go by name: a mapping, or a pandas `Series`, which is not one."""
    return hasattr(values, "keys")


def is_pair(value: object) -> bool:
    """Whether the value unpacks into two."""
    return length_hint(value) == 2


def require_sequence(values: object, what: str) -> None:
    """Refuse a set where the order matters."""
    if isinstance(values, set | frozenset):
        raise InvalidInputError(f"{what} must be a sequence: a set has no order")


def require_ranking(value: object, what: str) -> None:
    """Refuse a bare sequence, which could be an order or positions."""
    if not isinstance(value, Ranking):
        advice = "build one with Ranking.from_order or Ranking.from_positions"
        require_type(value, Ranking, what, advice)


def require_same_labels(first: Iterable[L], second: Iterable[L], what: str) -> None:
    """Refuse two different sets of labels, naming one label that only one of them has."""
    ours, theirs = dict.fromkeys(first), dict.fromkeys(second)
    for label in ours | theirs:
        if (label in ours) != (label in theirs):
            side = "first" if label in ours else "second"
            raise InvalidInputError(
                f"{what} have different labels: {label!r} is only in the {side}"
            )


def natural_order(labels: Iterable[L]) -> tuple[L, ...]:
    """The labels sorted, or as given if they cannot be compared."""
    listed: list[Any] = list(labels)
    try:
        return tuple(sorted(listed))
    except TypeError:
        return tuple(listed)
