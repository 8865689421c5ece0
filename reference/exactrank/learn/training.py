"""A training set in the form that base learners work on."""

from dataclasses import dataclass, field

import numpy as np

from exactrank.data import Attribute, Floats, Indices, Rows


@dataclass(eq=False)
class TrainingSet:
    """Checked, encoded rows: `values` as in `Features`, and `classes` as indices below `m`.

    `m` counts the declared classes, with or without rows. Weights are positive.
    """

    attributes: tuple[Attribute, ...]
    values: Floats
    classes: Indices
    m: int
    weights: Floats
    _sorted_rows: Indices | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def class_weights(self) -> Floats:
        """The total weight of each class."""
        return np.bincount(self.classes, self.weights, minlength=self.m).astype(np.float64)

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

    def pair(self, first: int, second: int) -> "TrainingSet":
        """The rows of two classes, which become 0 and 1 and are the only ones declared."""
        part = self.subset((self.classes == first) | (self.classes == second))
        return part.with_classes((part.classes == second).astype(np.intp), 2)
