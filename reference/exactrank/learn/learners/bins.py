"""Attribute values as bin numbers, so that one count gives the classes on each side of any test."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.arrays import TrainingSet

MAX_COUNT_CELLS = 30_000_000

MARGIN = 1e-6
"""A number passes a threshold only by more than this part of the gap that the threshold is in."""

_TINY = np.finfo(np.float64).tiny

Numbers = TypeVar("Numbers", float, Floats)


def xlogx(weights: Floats) -> Floats:
    """x log2 x, which is 0 at 0."""
    result: Floats = np.log2(np.maximum(weights, _TINY))
    result *= weights
    return result


def entropy(table: Floats) -> Floats:
    """Total weight times class entropy, in bits, of weights whose first axis is the class."""
    result: Floats = xlogx(table.sum(axis=0)) - xlogx(table).sum(axis=0)
    return result


def midpoint(low: float, high: float) -> float:
    """A number in [low, high): half-way between them, unless they are neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


def margin(low: Numbers, high: Numbers, part: float = MARGIN) -> Numbers:
    """How far above a threshold in [low, high) a number still goes left.

    So a number that is exactly half-way goes left, however its origin and unit round it.
    """
    half = high / 2 - low / 2
    rounding = (abs(low) / 2 + abs(high) / 2) * 2**-50
    return 2 * part * half + rounding * (4 * rounding < half)


@dataclass(frozen=True, eq=False)
class Bins:
    """The bins of some attributes, numbered consecutively.

    An attribute has a bin for each declared (nominal) or observed (numeric) value in ascending
    order, and then one for missing values.
    """

    columns: Indices
    """The attributes, as columns of the training set. Below, "attribute" is an index into this."""
    codes: Indices
    """The bin of each row and attribute."""
    values: Floats
    """The value of each bin; NaN for a missing one."""
    owners: Indices
    """The attribute of each bin."""
    first: Indices
    """The first bin of each attribute."""
    last: Indices
    """The last bin of each attribute: that of missing values."""

    def __len__(self) -> int:
        return len(self.values)

    @staticmethod
    def nominal(data: TrainingSet, columns: Indices) -> "Bins":
        """The bins of nominal attributes."""
        declared = np.array([len(data.attributes[j].values or ()) for j in columns], dtype=np.intp)
        last = np.cumsum(declared + 1) - 1
        first = last - declared
        owners = np.repeat(np.arange(len(columns)), declared + 1)
        values = (np.arange(len(owners)) - first[owners]).astype(np.float64)
        values[last] = np.nan
        codes = np.fmin(data.values.take(columns, axis=1), declared).astype(np.intp) + first
        return Bins(columns, codes, values, owners, first, last)

    @staticmethod
    def numeric(data: TrainingSet, columns: Indices) -> "Bins":
        """The bins of numeric attributes."""
        n, width = len(data), len(columns)
        order = data.sorted_rows[columns] if width else np.empty((0, n), dtype=np.intp)
        ordered = np.full((width, n + 1), np.nan)  # so that each attribute has a missing value
        ordered[:, :n] = data.values.take(order * len(data.attributes) + columns[:, None])
        opens = np.ones((width, n + 1), dtype=np.bool_)
        opens[:, 1:] = (ordered[:, 1:] != ordered[:, :-1]) & ~np.isnan(ordered[:, :-1])
        numbers = (np.cumsum(opens) - 1).reshape(width, n + 1)
        codes = np.empty(n * width, dtype=np.intp)
        codes[order * width + np.arange(width)[:, None]] = numbers[:, :n]
        first, last = numbers[:, 0].copy(), numbers[:, n].copy()
        owners = np.repeat(np.arange(width), last - first + 1)
        return Bins(columns, codes.reshape(n, width), ordered[opens], owners, first, last)


def columns_by_kind(data: TrainingSet) -> tuple[Indices, Indices]:
    """The columns of the nominal attributes, and those of the numeric ones."""
    nominal = np.array([attribute.nominal for attribute in data.attributes], dtype=np.bool_)
    return np.flatnonzero(nominal), np.flatnonzero(~nominal)


def histogram(codes: Indices, size: int, classes: Indices, m: int, weights: Floats) -> Floats:
    """The weight of each of m classes (first axis) in each of `size` bins."""
    require_within(int(m) * size, MAX_COUNT_CELLS, "classes times values of attributes")
    cells = (codes + (classes * size)[:, None]).ravel()
    table = np.bincount(cells, weights.repeat(codes.shape[1]), minlength=m * size)
    return table.astype(np.float64, copy=False).reshape(m, size)


def running_totals(table: Floats) -> Floats:
    """Column b of the result is the sum of the columns of `table` before b."""
    totals = np.zeros((len(table), table.shape[1] + 1))
    table.cumsum(axis=1, out=totals[:, 1:])
    return totals
