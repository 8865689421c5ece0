"""Data sets, as readers return them and learners take them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

if TYPE_CHECKING:
    from exactrank.formats.reading import ReadAs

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
