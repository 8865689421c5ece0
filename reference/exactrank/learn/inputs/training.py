"""A training set in the form that base learners work on."""

from dataclasses import dataclass, field

import numpy as np

from exactrank.data import Attribute, Features, Floats, Indices, Rows
from exactrank.learn.inputs import Mask


@dataclass(eq=False)
class TrainingSet:
    """Checked, encoded rows: `values` as in `Features`, and `classes` as indices below `m`.

    `m` counts the declared classes, with or without rows. Weights are positive. A ranked target
    is `before`, as in `Preferences`; only `pair` looks at it, and the classes are then all 0.
    """

    attributes: tuple[Attribute, ...]
    values: Floats
    classes: Indices
    m: int
    weights: Floats
    _sorted_rows: Indices | None = field(default=None, repr=False)
    before: Mask | None = None

    @staticmethod
    def of(features: Features, target: Indices | Mask, m: int, weights: Floats) -> "TrainingSet":
        """The rows that have weight. `target` is their classes, or `before`."""
        if not weights.all():
            features, target, weights = (
                features[weights > 0],
                target[weights > 0],
                weights[weights > 0],
            )
        before = None if target.ndim == 1 else np.asarray(target, np.bool_)
        classes = np.asarray(target if before is None else np.zeros(len(target)), np.intp)
        return TrainingSet(features.attributes, features.values, classes, m, weights, None, before)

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
        part.before = None if self.before is None else self.before[keep]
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

    def pair(self, i: int, j: int) -> tuple[Mask, "TrainingSet"]:
        """Which rows order two labels, and those rows: class 0 if i comes first, and 1 if j does.

        A row's class comes before each other label.
        """
        if self.before is None:
            first, second = self.classes == i, self.classes == j
        else:
            _ = self.sorted_rows  # most rows are in most pairs, so sort them once
            first, second = self.before[:, i, j], self.before[:, j, i]
        rows, both = first | second, self.with_classes(second.astype(np.intp), 2)
        return rows, both if rows.all() else both.subset(rows)
