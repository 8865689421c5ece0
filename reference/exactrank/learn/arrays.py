"""The arrays that learners and rankers work on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Attribute, Features, Floats, Indices, Rows

Cells: TypeAlias = NDArray[Any]
"""An array of the user's own values: labels, or the cells of a column."""
Mask: TypeAlias = NDArray[np.bool_]

CELLS_PER_BLOCK = 2_000_000


def blocks(rows: int, cells_per_row: int, cells: int | None = None) -> Iterator[slice]:
    """One or more slices of the rows, each so short that its cells take little memory."""
    step = max(1, (cells or CELLS_PER_BLOCK) // max(1, cells_per_row))
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def softmax(scores: Floats) -> Floats:
    """Each column of logarithms as probabilities, added in one order for any number of columns."""
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.cumsum(axis=0)[-1]
    return odds


def conjugate_gradients(
    product: Callable[[Floats], Floats],
    target: Floats,
    diagonal: Floats | float,
    tolerance: float,
    steps: int,
) -> tuple[Floats, bool]:
    """Solve `product(x) = target`, preconditioned by the matrix's `diagonal`.

    The result is x, and whether the squared residual fell by the factor `tolerance` in `steps`.
    """
    x, residual, direction = np.zeros_like(target), target, target / diagonal
    first = norm = np.vdot(residual, direction)
    for _ in range(steps):
        if norm <= tolerance * first:
            return x, True
        image = product(direction)
        if (curvature := np.vdot(direction, image)) <= 0:
            break
        x, residual = x + norm / curvature * direction, residual - norm / curvature * image
        norm, previous = np.vdot(residual, residual / diagonal), norm
        direction = residual / diagonal + norm / previous * direction
    return x, False


@dataclass(eq=False)
class TrainingSet:
    """Checked, encoded rows: `values` as in `Features`, and `classes` as indices below `m`.

    `m` counts the declared classes, with or without rows. Weights are positive. A ranked target
    is the rows `origin` of `before`, which is too large to copy; its classes are all 0. A tied
    pair is True there in both directions.
    """

    attributes: tuple[Attribute, ...]
    values: Floats
    classes: Indices
    m: int
    weights: Floats
    _sorted_rows: Indices | None = field(default=None, repr=False)
    labels: Cells | None = None
    """The user's name of each class or, if there is a pair in `sides`, of each of all labels."""
    sides: tuple[int, int] | None = None
    before: Mask | None = None
    origin: Indices | None = None

    @staticmethod
    def of(
        features: Features, target: Indices | Mask, labels: Cells, weights: Floats
    ) -> "TrainingSet":
        """The rows that have weight. `target` is their classes, or `weak_preferences`.

        The weights are scaled here, once: subsets and pairs keep them.
        """
        weights = _as_counts(weights)
        classes = np.asarray(target if target.ndim == 1 else np.zeros(len(target)), np.intp)
        data = TrainingSet(
            features.attributes, features.values, classes, len(labels), weights, labels=labels
        )
        if target.ndim > 1:
            data.before, data.origin = np.asarray(target, np.bool_), np.arange(len(target))
        return data if weights.all() else data.subset(weights > 0)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def class_weights(self) -> Floats:
        """The total weight of each class."""
        totals = np.bincount(self.classes, self.weights, minlength=self.m).astype(np.float64)
        return totals if self.before is None else np.zeros(self.m)

    @property
    def sorted_rows(self) -> Indices:
        """For each attribute, the rows by increasing value: stable, with missing values last."""
        if self._sorted_rows is None:
            self._sorted_rows = np.argsort(self.values.T, axis=1, kind="stable")
        return self._sorted_rows

    def subset(self, rows: Rows) -> "TrainingSet":
        """These rows, in their present order. What was sorted is not sorted again."""
        keep = np.zeros(len(self), dtype=np.bool_)
        keep[rows] = True
        part = TrainingSet(
            self.attributes, self.values[keep], self.classes[keep], self.m, self.weights[keep]
        )
        part.labels, part.sides, part.before = self.labels, self.sides, self.before
        part.origin = None if self.origin is None else self.origin[keep]
        if self._sorted_rows is not None:
            kept = self._sorted_rows[keep[self._sorted_rows]]
            part._sorted_rows = (np.cumsum(keep) - 1)[kept].reshape(len(self.attributes), len(part))
        return part

    def without(self, row: int) -> "TrainingSet":
        """All rows but one."""
        return self.subset(np.arange(len(self)) != row)

    def with_classes(self, classes: Indices, m: int) -> "TrainingSet":
        """The same rows under other classes."""
        return TrainingSet(
            self.attributes, self.values, classes, m, self.weights, self._sorted_rows
        )


def _as_counts(weights: Floats) -> Floats:
    """Learners count a weight as so many rows, so a mean under 1 of the positive ones becomes 1.

    The results are rounded to 40 bits, so that the scale leaves no trace in their last bits.
    """
    if not weights.any() or (mean := weights[weights > 0].mean()) >= 1:
        return weights
    fractions, exponents = np.frexp(weights / mean)
    return np.asarray(np.ldexp(np.rint(fractions * 2**40) / 2**40, exponents))
