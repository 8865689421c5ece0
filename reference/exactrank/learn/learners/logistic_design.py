"""Rows as the numbers that logistic regression multiplies by its coefficients."""

import numpy as np

from exactrank.data import Floats
from exactrank.errors import require_within
from exactrank.learn.training import TrainingSet

MAX_DESIGN_CELLS = 200_000_000
FARTHEST = 1e100
"""A query is brought within this many deviations of the mean, so that its score stays finite."""


class Design:
    """An encoding fixed by the training rows, in which no unit of measurement is left.

    Its columns are a constant 1; each numeric attribute that varies, less its mean and over its
    standard deviation, with 0 for a missing value; an indicator for each attribute that some
    training row misses; and an indicator for each nominal value that some training row has.
    """

    def __init__(self, data: TrainingSet) -> None:
        nominal = np.array([attribute.nominal for attribute in data.attributes], dtype=np.bool_)
        missing = np.isnan(data.values)
        low, high = np.fmin.reduce(data.values, axis=0), np.fmax.reduce(data.values, axis=0)
        self.numeric = np.flatnonzero(~nominal & (low < high))
        self.gappy = np.flatnonzero(missing.any(axis=0))
        self.seen = {a: np.unique(data.values[~missing[:, a], a]) for a in np.flatnonzero(nominal)}
        self.width = 1 + len(self.numeric) + len(self.gappy) + sum(map(len, self.seen.values()))
        require_within(
            len(data) * self.width,
            MAX_DESIGN_CELLS,
            "rows times columns for logistic regression, with a column for each nominal value",
        )

        # In units of the largest magnitude, no square overflows or vanishes.
        self.unit = np.maximum(-low, high)[self.numeric]
        known = ~missing[:, self.numeric]
        cells = np.where(known, data.values[:, self.numeric] / self.unit, 0)
        weights = data.weights / data.weights.max()
        known_weight = weights @ known
        self.mean = weights @ cells / known_weight
        variance = weights @ np.square((cells - self.mean) * known) / known_weight
        self.deviation = np.sqrt(np.maximum(variance, np.finfo(np.float64).tiny))

    def encode(self, values: Floats) -> Floats:
        """The design matrix, transposed: a row for each coefficient, a column for each row."""
        columns, matrix = values.T, np.empty((self.width, len(values)))
        matrix[0] = 1
        standard = matrix[1 : 1 + len(self.numeric)]
        chosen = columns if len(standard) == len(columns) else columns[self.numeric]
        with np.errstate(over="ignore"):
            np.divide(chosen, self.unit[:, None], out=standard)
            standard -= self.mean[:, None]
            standard *= 1 / self.deviation[:, None]
            ordinary = np.vdot(standard, standard) < FARTHEST
        if not ordinary:
            standard[:] = np.nan_to_num(np.clip(standard, -FARTHEST, FARTHEST))
        indicators = [columns[a] == seen[:, None] for a, seen in self.seen.items()]
        matrix[1 + len(standard) :] = np.concatenate([np.isnan(columns[self.gappy]), *indicators])
        return matrix
