"""Data sets, as readers return them and learners take them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exactrank.errors import InvalidInputError, require_within

if TYPE_CHECKING:
    from exactrank.formats.reading import ReadAs

MAX_PREFERENCE_CELLS = 500_000_000

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = Indices | NDArray[np.bool_] | slice
"""A selection of rows: indices, a boolean mask or a slice."""


@dataclass(frozen=True)
class Attribute:
    """A column of features: nominal with its declared `values`, or numeric where that is None.

    `unit` is what a file wrote beside each number, such as `$` or `kg`; None if it is not known.
    """

    name: str
    values: tuple[str, ...] | None = None
    unit: str | None = field(default=None, compare=False, repr=False)

    @property
    def nominal(self) -> bool:
        """Whether the attribute takes one of its declared values."""
        return self.values is not None


def digest(name: str) -> str:
    """Stands for a category without training rows, which pandas may have kept from other rows."""
    return "#" + hashlib.sha256(ascii(name).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Features:
    """A table with a column for each attribute.

    A nominal cell holds the index of its value, and a missing cell holds NaN.
    """

    attributes: tuple[Attribute, ...]
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows) -> "Features":
        return Features(self.attributes, self.values[rows])

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows, attributes)."""
        return self.values.shape


@dataclass(frozen=True, eq=False)
class Classes:
    """One label a row, as an index into the declared `labels`, some of which may have no rows."""

    labels: tuple[str, ...]
    codes: Indices

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows) -> "Classes":
        return Classes(self.labels, self.codes[rows])

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.generic]:
        """The label of each row, which lets scikit-learn take this as `y`."""
        return np.asarray(np.array(self.labels)[self.codes], dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows,)."""
        return self.codes.shape


@dataclass(frozen=True, eq=False)
class Preferences:
    """A strict partial order a row: `before[row, i, j]` says that label i precedes label j.

    It is transitively closed. A pair that is tied or unknown is False in both directions, and
    `tiers[row]` tells the two apart: tied labels share a number, and a label that the row leaves
    out has -1. Without `tiers` nothing is tied.
    """

    labels: tuple[str, ...]
    before: NDArray[np.bool_]
    tiers: NDArray[np.int32] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.before)

    def __getitem__(self, rows: Rows) -> "Preferences":
        tiers = None if self.tiers is None else self.tiers[rows]
        return Preferences(self.labels, self.before[rows], tiers)

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows,), which lets scikit-learn split this as `y`."""
        return (len(self),)

    @staticmethod
    def from_positions(labels: tuple[str, ...], positions: Floats) -> "Preferences":
        """From a position for each row and label: smaller is better, and NaN is unranked."""
        before = positions[:, :, None] < positions[:, None, :]
        tiers = np.where(np.isnan(positions), -1, before.sum(axis=1)).astype(np.int32)
        return Preferences(labels, before, tiers)


def require_room(rows: int, labels: int, where: str) -> None:
    """Refuse a ranked target whose table of pairs would not fit in memory."""
    what = f"{where}: rows x labels x labels of a ranked target ({rows:,} x {labels:,}²)"
    require_within(rows * labels * labels, MAX_PREFERENCE_CELLS, what)


def closure(
    chains: list[list[list[int]]], names: Sequence[str]
) -> tuple[NDArray[np.bool_], list[int]]:
    """One row's `before` and `tiers`. Tied labels share their preferences: `a=b; b>c` gives a>c."""
    m, places = len(names), {x: k for chain in chains for k, tier in enumerate(chain) for x in tier}
    if len(chains) == 1 and len(places) == sum(map(len, chains[0])):  # as is usual, and much faster
        row = np.array([places.get(label, np.nan) for label in range(m)])
        return row[:, None] < row, [places.get(label, -1) for label in range(m)]
    leader = [-1] * m  # for each label that occurs, one that stands for all those tied with it
    for tier in (tier for chain in chains for tier in chain):
        for label in tier:
            leader[label] = label if leader[label] < 0 else leader[label]
        if tier[1:] and len(tied := {leader[label] for label in tier}) > 1:
            leader = [leader[tier[0]] if x in tied else x for x in leader]
    next_worse: dict[int, set[int]] = {x: set() for x in leader}
    for better, worse in (pair for chain in chains for pair in pairwise(chain)):
        next_worse[leader[better[0]]].add(leader[worse[0]])
    before = np.zeros((m + 1, m + 1), np.bool_)  # the last row and column are those of -1
    try:
        for label in TopologicalSorter(next_worse).static_order():
            for other in next_worse[label]:
                before[label] |= before[other]
                before[label, other] = True
    except CycleError as error:
        name = repr(names[error.args[1][0]])
        raise InvalidInputError(f"the chains contradict each other about {name}") from None
    return before.take(leader, axis=0).take(leader, axis=1), leader


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features, a target and a weight for each row. `read_as` says how their file was read."""

    features: Features
    target: Classes | Preferences
    weights: Floats
    read_as: "ReadAs | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: Rows) -> "Dataset":
        return Dataset(self.features[rows], self.target[rows], self.weights[rows], self.read_as)

    @property
    def labels(self) -> tuple[str, ...]:
        """The declared labels."""
        return self.target.labels
