"""Naive Bayes, with a normal distribution on a grid for each numeric attribute.

Numbers are handled in grid units, round(x / h), so their own unit and size do not matter.
"""

import math
from dataclasses import dataclass

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import LimitError
from exactrank.learn.arrays import Mask, TrainingSet, blocks, softmax
from exactrank.learn.learners.base import Classifier
from exactrank.learn.learners.bins import Bins, columns_by_kind, histogram

MAX_RANGE = 1e308
"""Of an attribute's training values. Above it, the sum of their gaps may overflow."""

MIN_FACTOR = 1e-75
MIN_DEVIATION = 1 / 6
DEFAULT_STEP = 0.01
"""The grid step of an attribute with fewer than two distinct values."""

_MAX_STEPS = 1e100  # in grid steps; its square is still a float
_ABSENT_MEAN = 2 * _MAX_STEPS  # a mean under which every value has the least factor
_BLOCK = 1 << 20  # factors worked on at once


class NaiveBayes(Classifier):
    """Naive Bayes with Laplace's correction, and normal distributions for numeric attributes.

    A number is rounded to a grid whose step is the mean gap between the training values, and its
    factor is the normal probability of its cell. A missing value gives no factor. A class whose
    rows all miss an attribute takes the distribution of all classes together.
    """

    def _train(self, data: TrainingSet) -> "NaiveBayesModel":
        nominal, numeric = columns_by_kind(data)
        bins = Bins.nominal(data, nominal)
        counts, totals = _smoothed_counts(data, bins)
        log_factors = np.where(np.isnan(bins.values), 0, _log_factor(counts / totals))
        x = data.values.T[numeric]
        steps = np.array([_step(_distinct(column)) for column in np.sort(x, axis=1)])
        points = _on_grid(x, steps[:, None])
        normals = _normals(
            _moments(points, data), _moments(points, _one_class(data)), data.class_weights > 0
        )
        return NaiveBayesModel(
            np.log(data.class_weights + 1),
            _Nominal(nominal, bins.first, bins.last, log_factors.T.copy()),
            _Numeric(numeric, steps, *normals),
        )

    def _leave_one_out(self, data: TrainingSet, rows: Indices) -> Floats:
        nominal, numeric = columns_by_kind(data)
        own = data.weights[rows, None] * (data.classes[rows, None] == np.arange(data.m))
        priors = data.class_weights - own + 1
        scores = np.log(priors)
        imprecise = priors < 1e-6 * own  # the row's weight has rounded away the rest of a count
        bins = Bins.nominal(data, nominal)
        counts, totals = _smoothed_counts(data, bins)
        for codes in bins.codes[rows].T:
            known = ~np.isnan(bins.values[codes])
            at, lost = codes[known], own[known]
            count = counts.T[at] - lost
            scores[known] += _log_factor(count / np.maximum(totals.T[at] - lost, 1))
            imprecise[known] |= count < 1e-6 * lost
        for column in numeric:
            x = data.values[:, column]
            known = np.flatnonzero(~np.isnan(x[rows]))
            steps = _steps_without(x, x[rows[known]])
            for step in np.unique(steps):
                group = known[steps == step]
                scores[group] += _held_out_log_factors(_on_grid(x, step), data, rows[group])
        held_out, again = _normalised(scores), imprecise.any(axis=1)
        held_out[again] = super()._leave_one_out(data, rows[again])
        return held_out


@dataclass(frozen=True, eq=False)
class _Nominal:
    columns: Indices
    first: Indices
    last: Indices
    log_factors: Floats  # bin, class

    def score(self, values: Floats) -> Floats:
        codes = np.fmin(values.T[self.columns] + self.first[:, None], self.last[:, None])
        result: Floats = self.log_factors.take(codes.astype(np.intp), axis=0).sum(axis=0)
        return result


@dataclass(frozen=True, eq=False)
class _Numeric:
    columns: Indices
    steps: Floats
    means: Floats  # attribute, class
    deviations: Floats

    def score(self, values: Floats) -> Floats:
        points = _on_grid(values.T[self.columns], self.steps[:, None])
        means, deviations = self.means[:, None], self.deviations[:, None]
        low = points.min(axis=1, keepdims=True)
        span = (points.max(axis=1, keepdims=True) - low).max(initial=0) + 1
        if span < len(values) and np.abs(low).max(initial=0) < 2**52:
            # Many rows on few grid points, and none missing: work out each point once.
            grid = low + np.arange(span)
            table = _log_cells(grid[:, :, None], means, deviations).reshape(-1, means.shape[2])
            points -= low - span * np.arange(len(points))[:, None]
            logs = table.take(points.astype(np.intp), axis=0)
        else:
            logs = np.nan_to_num(_log_cells(points[:, :, None], means, deviations), copy=False)
        result: Floats = logs.sum(axis=0)
        return result


@dataclass(frozen=True, eq=False)
class NaiveBayesModel:
    """The logarithm of the prior, up to a constant, and the factors of each kind of attribute."""

    log_prior: Floats
    nominal: _Nominal
    numeric: _Numeric

    def probabilities(self, values: Floats) -> Floats:
        """Prior times factors, normalised."""
        scores = np.tile(self.log_prior, (len(values), 1))
        for rows in blocks(len(values), len(self.log_prior) * values.shape[1], _BLOCK):
            for part in (self.nominal, self.numeric):
                if len(part.columns) and len(values):
                    scores[rows] += part.score(values[rows])
        return _normalised(scores)


def normal_mass(lower: Floats, upper: Floats) -> Floats:
    """Phi(upper) - Phi(lower), taken in the nearer tail so that it does not cancel to 0."""
    side = np.where(lower + upper < 0, -math.sqrt(0.5), math.sqrt(0.5))
    return np.abs(_erfc(lower * side) - _erfc(upper * side)) / 2


def _erfc(x: Floats) -> Floats:
    return np.fromiter(map(math.erfc, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def _log_factor(factors: Floats) -> Floats:
    return np.log(np.maximum(factors, MIN_FACTOR))


def _log_cells(points: Floats, means: Floats, deviations: Floats) -> Floats:
    offsets = points - means
    return _log_factor(normal_mass((offsets - 0.5) / deviations, (offsets + 0.5) / deviations))


def _normalised(scores: Floats) -> Floats:
    return softmax(scores.T.copy()).T.copy()  # numpy is slow to reduce many short rows


def _smoothed_counts(data: TrainingSet, bins: Bins) -> tuple[Floats, Floats]:
    """By class and bin: the weight plus 1, and the sum of that over the attribute's values."""
    counts = histogram(bins.codes, len(bins), data.classes, data.m, data.weights) + 1
    counts[:, bins.last] = 0
    totals = np.add.reduceat(counts, bins.first, axis=1)
    return counts, np.maximum(totals, 1)[:, bins.owners]


def _distinct(ordered: Floats) -> Floats:
    """The known values, once each, of an ascending column."""
    keep = ~np.isnan(ordered)
    keep[1:] &= ordered[1:] != ordered[:-1]
    return ordered[keep]


def _step(distinct: Floats) -> float:
    """The mean gap, added up from left to right: its last bit decides where half-way values go."""
    if len(distinct) < 2:
        return DEFAULT_STEP
    low, high = distinct.item(0), distinct.item(-1)
    if high - low > MAX_RANGE:
        raise LimitError(
            f"the range of an attribute for naive Bayes: {low:g} to {high:g} is past the limit of "
            f"{MAX_RANGE:g}; give it in larger units"
        )
    return float((distinct[1:] - distinct[:-1]).cumsum()[-1]) / (len(distinct) - 1)


def _steps_without(x: Floats, leaving: Floats) -> Floats:
    """The grid step of column `x` without one copy of each value of `leaving`, to the last bit."""
    distinct, copies = np.unique(x[~np.isnan(x)], return_counts=True)
    places = np.searchsorted(distinct, leaving)
    steps = np.full(len(leaving), _step(distinct))
    if (alone := copies[places] == 1).any():
        gaps = len(distinct) - 2
        steps[alone] = _gap_sums(distinct)[places[alone]] / gaps if gaps > 0 else DEFAULT_STEP
    return steps


def _gap_sums(distinct: Floats) -> Floats:
    """For each value, the sum from left to right of the gaps between the others.

    The running sums differ only by rounding, so few are distinct: one sweep follows those, and a
    value whose sum has met an earlier one shares its total.
    """
    v, sums = distinct.tolist(), [0.0, *np.diff(distinct).cumsum().tolist()]
    running, leaders = {0.0: 0}, list(range(len(v)))
    for k in range(2, len(v)):
        gap, moved = v[k] - v[k - 1], dict[float, int]()
        for total, place in running.items():
            leaders[place] = moved.setdefault(total + gap, place)
        leaders[k - 1] = moved.setdefault(sums[k - 2] + (v[k] - v[k - 2]), k - 1)
        running = moved
    totals = {place: total for total, place in running.items()} | {len(v) - 1: sums[-2]}
    for place, leader in enumerate(leaders):
        totals[place] = totals[leader]
    return np.array([totals[place] for place in range(len(v))])


def _on_grid(x: Floats, step: Floats | float) -> Floats:
    with np.errstate(over="ignore"):
        points = x / step
    return np.rint(points, out=points).clip(-_MAX_STEPS, _MAX_STEPS, out=points)


def _moments(points: Floats, data: TrainingSet) -> Floats:
    """By attribute and class: the known weight, the mean, and the sum of squared deviations."""
    cells = data.classes + data.m * np.arange(len(points))[:, None]

    def total(terms: Floats) -> Floats:
        sums = np.bincount(cells.ravel(), terms.ravel(), minlength=len(points) * data.m)
        return sums.astype(np.float64, copy=False).reshape(len(points), data.m)

    known = ~np.isnan(points)
    weights, points = known * data.weights, np.where(known, points, 0)
    sizes = total(weights)
    means = total(weights * points) / np.where(sizes > 0, sizes, 1)
    return np.array([sizes, means, total(weights * (points - means.take(cells)) ** 2)])


def _one_class(data: TrainingSet) -> TrainingSet:
    return data.with_classes(np.zeros_like(data.classes), 1)


def _normals(own: Floats, pooled: Floats, has_rows: Mask) -> tuple[Floats, Floats]:
    """The means and deviations, from the moments of each class and those of all together."""
    sizes, means, squares = np.where((own[0] == 0) & has_rows, pooled, own)
    variances = np.maximum(squares / np.where(sizes > 0, sizes, 1), MIN_DEVIATION**2)
    return np.where(sizes > 0, means, _ABSENT_MEAN), np.sqrt(variances)


def _held_out_log_factors(points: Floats, data: TrainingSet, rows: Indices) -> Floats:
    """The factors of one attribute for each of `rows`, once it is taken out of its class."""
    moments, counts = _moments(points[None], data)[:, 0], np.bincount(data.classes, None, data.m)
    own, x = data.classes[rows], points[rows]
    distinct, places = np.unique(x, return_inverse=True)
    logs = _log_cells(distinct[:, None], *_normals(moments, moments, counts > 0))[places]
    rest = pooled = _moments_without(points, data, moments, rows)
    unknown = (moments[0] == 0) & (counts > 0)
    if unknown.any() or not rest[0].all():
        one_class = _one_class(data)
        pooled = _moments_without(points, one_class, _moments(points[None], one_class)[:, 0], rows)
        logs[:, unknown] = _log_cells(x, *_normals(pooled, pooled, pooled[0] > 0))[:, None]
    logs[np.arange(len(rows)), own] = _log_cells(x, *_normals(rest, pooled, counts[own] > 1))
    return logs


def _moments_without(points: Floats, data: TrainingSet, moments: Floats, rows: Indices) -> Floats:
    """For each of `rows`, the moments of the other rows of its class, given those of all."""
    own, weights = data.classes[rows], data.weights[rows]
    sizes, means, squares = moments[:, own]
    size, offsets = sizes - weights, points[rows] - means
    shift = offsets * weights / np.where(size > 0, size, 1)
    rest = np.array([size, means - shift, squares - shift * offsets * sizes])
    # Subtraction loses the others where one row has nearly all the weight or all the spread.
    for k in np.flatnonzero((size < 1e-3 * weights) | (rest[2] < 1e-3 * squares)):
        others = points.copy()
        others[rows[k]] = np.nan
        rest[:, k] = _moments(others[None], data)[:, 0, own[k]]
    return rest
