"""L2-regularised logistic regression, binary or multinomial, by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from numbers import Real

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import TrainingSet, blocks, conjugate_gradients, softmax
from exactrank.learn.learners.base import Classifier, condition_text, shown_name
from exactrank.learn.learners.bins import columns_by_kind

MAX_LOGISTIC_CELLS = 50_000_000
MAX_DESIGN_CELLS = 200_000_000
MAX_DEVIATIONS = 1e100
"""A query is brought within this many deviations of the mean, so that its score stays finite."""
NEWTON_STEPS = 200
CONVERGED = 1e-10
"""The last step promises to lower the objective by less than this share of it."""
MAX_LAST_CHANGE = 1e-3
"""The last step changes no row's score by more than this. What it leaves is about the square."""
RIDGE = 1e-13
"""Rounding hides a curvature below this share of the Hessian's diagonal."""
LARGEST_HESSIAN = 600
"""With more coefficients than this, conjugate gradients find the Newton step."""
CELLS_AT_ONCE = 1 << 17
MAX_PENALTY = 1e100
"""A penalty for each unit of weight that holds all coefficients at 0, and does not overflow."""


class Logistic(Classifier):
    """Logistic regression, multinomial for more than two classes, with an L2 penalty.

    It minimises the weighted sum of -log P(class | row), plus `penalty` / 2 times the sum of the
    squared coefficients; the intercepts are free. The penalty keeps the coefficients finite on
    separable data. Numeric attributes are standardised, so units do not matter. A nominal
    attribute has a coefficient for each value, and being missing has a coefficient of its own.
    A fit that does not converge is refused.
    """

    def __init__(self, *, penalty: float = 0.01) -> None:
        self.penalty = penalty

    def _train(self, data: TrainingSet) -> "LogisticModel":
        if not (isinstance(self.penalty, Real) and 0 < self.penalty < np.inf):
            raise InvalidInputError(f"penalty must be a positive number, not {self.penalty!r}")
        design = Design(data)
        present = np.flatnonzero(data.class_weights)
        what = "classes times (rows + columns) for logistic regression"
        require_within(len(present) * (len(data) + design.width), MAX_LOGISTIC_CELLS, what)
        classes = np.searchsorted(present, data.classes)
        objective = Objective(design.encode(data.values), classes, data.weights, self.penalty)
        return LogisticModel(design, objective.basis @ newton(objective), present, data.m)


class Design:
    """An encoding fixed by the training rows, in which no unit of measurement is left.

    Its columns are a constant 1; each numeric attribute that varies, less its mean and over its
    standard deviation, with 0 for a missing value; an indicator for each attribute that some
    training row misses; and an indicator for each nominal value that some training row has.
    """

    def __init__(self, data: TrainingSet) -> None:
        nominal, numeric = columns_by_kind(data)
        missing = np.isnan(data.values)
        low, high = np.fmin.reduce(data.values, axis=0), np.fmax.reduce(data.values, axis=0)
        self.numeric = numeric[(low < high)[numeric]]
        self.gappy = np.flatnonzero(missing.any(axis=0))  # the columns with missing values
        self.seen = {a: np.unique(data.values[~missing[:, a], a]) for a in nominal}
        self.width = 1 + len(self.numeric) + len(self.gappy) + sum(map(len, self.seen.values()))
        require_within(
            len(data) * self.width,
            MAX_DESIGN_CELLS,
            "rows times columns for logistic regression, with a column for each nominal value",
        )

        # A power of 2 near the largest magnitude divides exactly, and no square overflows.
        self.unit = np.ldexp(0.5, np.frexp(np.maximum(-low, high)[self.numeric])[1])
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
            ordinary = np.vdot(standard, standard) < MAX_DEVIATIONS
        if not ordinary:
            standard[:] = np.nan_to_num(np.clip(standard, -MAX_DEVIATIONS, MAX_DEVIATIONS))
        indicators = [columns[a] == seen[:, None] for a, seen in self.seen.items()]
        matrix[1 + len(standard) :] = np.concatenate([np.isnan(columns[self.gappy]), *indicators])
        return matrix


@dataclass(frozen=True)
class LogisticModel:
    """A row of coefficients for each of the m declared classes that is `present` in training."""

    design: Design
    coefficients: Floats
    present: Indices
    m: int

    def probabilities(self, values: Floats) -> Floats:
        """The softmax of the scores. A class without training rows gets 0."""
        result = np.zeros((self.m, len(values)))
        for rows in blocks(len(values), self.design.width, CELLS_AT_ONCE):
            scores = self.coefficients @ self.design.encode(values[rows])
            result[self.present, rows] = softmax(scores)
        return result.T

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        """The log odds of each class against the first, in the attributes' own units."""
        design, lines = self.design, []
        means = zip(design.numeric, design.mean * design.unit, strict=True)
        terms = [f"({shown_name(attributes[j].name)} - {mean:.4g})" for j, mean in means]
        terms += [f"[{condition_text(attributes[j], 'is missing')}]" for j in design.gappy.tolist()]
        for j, seen in design.seen.items():
            terms += [f"[{condition_text(attributes[int(j)], '=', value)}]" for value in seen]
        first, *others = (labels[k] for k in self.present)
        for label, row in zip(others, self.coefficients[1:] - self.coefficients[0], strict=True):
            row[1 : 1 + len(design.numeric)] /= design.deviation * design.unit
            lines.append(f"log odds of {label} against {first}: {row[0]:.4g}")
            lines += [f"  {w:+.4g} * {term}" for w, term in zip(row[1:], terms, strict=True)]
        return lines


def _log_softmax(scores: Floats) -> Floats:
    """Accurate also for a probability so near 1 that it rounds to 1."""
    shifted = scores - scores.max(axis=0)
    below = shifted < 0
    others = (np.exp(shifted) * below).sum(axis=0) + (len(scores) - 1 - below.sum(axis=0))
    logs: Floats = shifted - np.log1p(others)
    return logs


def _class_basis(m: int) -> Floats:
    """The m scores as combinations of m - 1 free ones, since only their differences matter.

    Two classes have the usual single score. More have scores that sum to 0, as the penalty would
    have them anyway; the columns are orthonormal, so the penalty keeps its value.
    """
    if m == 2:
        return np.array([[0.0], [1.0]])
    k = np.arange(1, m)
    helmert = np.triu(np.ones((m, m - 1))) - np.eye(m, m - 1, -1) * k
    basis: Floats = helmert / np.sqrt(k * (k + 1))
    return basis


class Objective:
    """The penalised log loss, as a function of (m - 1) × width coefficients."""

    def __init__(self, x: Floats, classes: Indices, weights: Floats, penalty: float) -> None:
        self.x = x
        self.basis = _class_basis(int(classes.max()) + 1)
        self.weights = weights / weights.max()
        self.observed = (classes == np.arange(len(self.basis))[:, None]) * self.weights
        self.penalties = np.full(len(x), min(penalty / float(weights.max()), MAX_PENALTY))
        self.penalties[0] = 0

    def start(self) -> Floats:
        """The best coefficients that ignore the attributes."""
        w = np.zeros((self.basis.shape[1], len(self.x)))
        logs = np.log(self.observed.sum(axis=1))
        w[:, 0] = self.basis.T @ (logs - logs[0])
        return w

    def at(self, w: Floats) -> tuple[float, Floats]:
        """The value, and the probability of each class for each row."""
        logs = _log_softmax(self.basis @ w @ self.x)
        value = np.vdot(self.penalties * w, w) / 2 - np.vdot(self.observed, logs)
        return float(value), np.exp(logs)

    def gradient(self, w: Floats, p: Floats) -> Floats:
        wrong = p * (self.weights - self.observed)  # since 1 - p would cancel
        residuals = wrong - (self.observed > 0) * wrong.sum(axis=0)
        slope: Floats = self.basis.T @ (residuals @ self.x.T) + self.penalties * w
        return slope

    def hessian(self, p: Floats) -> Floats:
        """Classes k and l add X diag(weight × p_k × p_l) Xᵀ for the difference of their scores."""
        (m, free), width = self.basis.shape, len(self.x)
        by_class = np.zeros((m, m, width, width))
        for k, other in combinations(range(m), 2):
            block = (self.x * (self.weights * p[k] * p[other])) @ self.x.T
            by_class[k, other] = by_class[other, k] = -block
        by_class[range(m), range(m)] = -by_class.sum(axis=1)
        blocks = self.basis.T @ (self.basis.T @ by_class.reshape(m, -1)).reshape(free, m, -1)
        matrix = blocks.reshape(free, free, width, width).swapaxes(1, 2).reshape(free * width, -1)
        matrix.flat[:: len(matrix) + 1] += np.tile(self.penalties, free)
        return matrix

    def hessian_times(self, p: Floats, v: Floats) -> Floats:
        """The Hessian's product with v, without the Hessian."""
        change = self.basis @ v @ self.x
        spread = self.weights * p * (change - (p * change).sum(axis=0))
        product: Floats = self.basis.T @ (spread @ self.x.T) + self.penalties * v
        return product

    def is_well_conditioned(self, p: Floats) -> bool:
        """Whether rounding leaves some curvature in every direction that changes a row's score."""
        squares = np.einsum("ij,ij,j->i", self.x, self.x, self.weights * (p * (1 - p)).sum(axis=0))
        if self.penalties[-1] > RIDGE * squares.max() or len(self.x) == 1:
            return True
        free = self.basis.shape[1]
        if free * len(self.x) > LARGEST_HESSIAN:
            return False
        hessian = self.hessian(p)
        scale = np.sqrt(np.maximum(hessian.diagonal(), np.finfo(np.float64).tiny))
        curved = np.linalg.eigvalsh(hessian / scale / scale[:, None]) > RIDGE
        rank = np.linalg.matrix_rank(self.x / np.abs(self.x).max(axis=1, keepdims=True))
        return bool(curved.sum() >= free * rank)


def newton(objective: Objective) -> Floats:
    """The minimiser, or a refusal. A step is halved until it lowers the objective enough."""
    w = objective.start()
    if w.size == 0:
        return w
    value, p = objective.at(w)
    for _ in range(NEWTON_STEPS):
        gradient = objective.gradient(w, p)
        step = _newton_step(objective, p, gradient)
        promised = float(np.vdot(gradient, step))
        slight = abs(promised) <= CONVERGED * value  # and so lost in the objective's rounding
        if slight and np.abs(step @ objective.x).max() <= MAX_LAST_CHANGE:
            if objective.is_well_conditioned(p):
                return w - step
            break
        for length in 0.5 ** np.arange(50):
            new_value, new_p = objective.at(w - length * step)
            gain = -CONVERGED * value if slight else length * max(promised, 0) / 10
            if new_value < value - gain:
                w, value, p = w - length * step, new_value, new_p
                break
        else:
            break
    raise InvalidInputError(
        "logistic regression does not converge, since its penalty is too small beside the row "
        "weights; raise the penalty, or scale the weights to a mean of 1"
    )


def _newton_step(objective: Objective, p: Floats, gradient: Floats) -> Floats:
    if gradient.size > LARGEST_HESSIAN:
        norm = np.vdot(gradient, gradient)  # the smaller it is, the more exactly the step is found
        product, tolerance = partial(objective.hessian_times, p), min(0.01, np.sqrt(norm))
        return conjugate_gradients(product, gradient, 1, tolerance, gradient.size)[0]
    hessian = objective.hessian(p)
    # Dependent columns leave it singular to the last bit when the penalty is tiny.
    hessian.flat[:: len(hessian) + 1] += RIDGE * hessian.diagonal() + np.finfo(np.float64).tiny
    return np.asarray(np.linalg.solve(hessian, gradient.ravel())).reshape(gradient.shape)
