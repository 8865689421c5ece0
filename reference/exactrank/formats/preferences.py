"""From orders as text to `Preferences`: closing several chains under transitivity."""

from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.names import composed, in_natural_order
from exactrank.formats.orders import Chain, parse_chains
from exactrank.formats.reading import Place, quoted
from exactrank.ranking import distinct_labels

MAX_PREFERENCE_CELLS = 500_000_000


def parse_preferences(orders: Iterable[str], *, labels: Iterable[str] | None = None) -> Preferences:
    """A row of preferences for each text such as `a>b=c; d>e`. An empty text orders nothing.

    The labels are those that occur, sorted, unless `labels` gives them.

    >>> parse_preferences(["b>c; a>b"]).before[0].astype(int).tolist()
    [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    """
    texts = [orders] if isinstance(orders, str) else list(orders)
    return preferences_of(texts, labels, lambda row: f"row {row + 1}")


def require_room(rows: int, labels: int, where: str) -> None:
    """Refuse a ranked target whose table of pairs would not fit in memory."""
    what = f"{where}: rows x labels x labels of a ranked target ({rows:,} x {labels:,}²)"
    require_within(rows * labels * labels, MAX_PREFERENCE_CELLS, what)


def preferences_of(
    texts: Sequence[str], labels: Iterable[str] | None, where: Callable[[int], str]
) -> Preferences:
    """`parse_preferences`, with `where(row)` to place an error."""
    first_row: dict[str, int] = {}
    for row, text in enumerate(texts):
        first_row.setdefault(text, row)

    def each_distinct(work: Callable[[int, list[Chain]], None]) -> None:
        for text, row in first_row.items():
            with Place(where(row)):
                work(row, parse_chains(text) if text.strip() else [])

    if labels is None:  # parsing twice takes far less memory than keeping every chain
        seen: set[str] = set()
        each_distinct(lambda _, chains: seen.update(*(t for chain in chains for t in chain)))
        labels = in_natural_order(seen)
    names = distinct_labels(labels)
    require_room(len(texts), len(names), where(0))
    index = {composed(label): i for i, label in enumerate(names)}
    positions = np.full((len(texts), len(names)), np.nan)
    closed: dict[int, tuple[NDArray[np.bool_], list[int]]] = {}

    def place(row: int, chains: list[Chain]) -> None:
        try:
            numbered = [[[index[label] for label in tier] for tier in chain] for chain in chains]
        except KeyError as error:
            raise InvalidInputError(f"{quoted(error.args[0])} is not one of the labels") from None
        if len(numbered) > 1:
            closed[row] = closure(numbered, names)
        elif numbered:
            places = [np.nan] * len(names)
            for position, tier in enumerate(numbered[0]):
                for label in tier:
                    places[label] = position
            positions[row] = places

    each_distinct(place)
    alike = [first_row[text] for text in texts]
    preferences = Preferences.from_positions(names, positions[alike])
    tiers = np.asarray(preferences.tiers)
    for row, first in enumerate(alike):
        if first in closed:
            preferences.before[row], tiers[row] = closed[first]
    return preferences


def closure(
    chains: list[list[list[int]]], names: Sequence[str]
) -> tuple[NDArray[np.bool_], list[int]]:
    """One row's `before` and `tiers`. Tied labels share their preferences: `a=b; b>c` gives a>c."""
    group = _tied_groups(chains)
    members = dict.fromkeys(group.values(), 0)  # sets of labels are bit masks
    for label, leader in group.items():
        members[leader] |= 1 << label
    next_worse: dict[int, set[int]] = {leader: set() for leader in members}
    for chain in chains:
        for better, worse in pairwise(chain):
            next_worse[group[better[0]]].add(group[worse[0]])
    below = dict.fromkeys(members, 0)
    try:
        for leader in TopologicalSorter(next_worse).static_order():
            for other in next_worse[leader]:
                below[leader] |= members[other] | below[other]
    except CycleError as error:
        label_name = quoted(names[error.args[1][0]])
        raise InvalidInputError(
            f"the chains contradict each other: they put {label_name} before itself"
        ) from None
    m, size = len(names), (len(names) + 7) // 8
    masks = b"".join(
        (below[group[i]] if i in group else 0).to_bytes(size, "little") for i in range(m)
    )
    packed = np.frombuffer(masks, np.uint8).reshape(m, size)
    before = np.unpackbits(packed, axis=1, count=m, bitorder="little").astype(np.bool_)
    return before, [group.get(i, -1) for i in range(m)]


def _tied_groups(chains: list[list[list[int]]]) -> dict[int, int]:
    """For each label that occurs, one label that stands for all those tied with it."""
    parent: dict[int, int] = {}

    def leader(label: int) -> int:
        while parent.setdefault(label, label) != label:
            parent[label] = parent[parent[label]]
            label = parent[label]
        return label

    for chain in chains:
        for tier in chain:
            for label in tier:
                parent[leader(label)] = leader(tier[0])
    return {label: leader(label) for label in parent}
