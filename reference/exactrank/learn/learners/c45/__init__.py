"""C4.5: a decision tree grown by gain ratio, then pruned by its estimated errors."""

import hashlib
import math
from collections.abc import Callable, Generator
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import require_within
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.c45.split import EPSILON, LEAST_BRANCH, Splitter, Test
from exactrank.learn.learners.c45.tree import Node, Tree, predict
from exactrank.learn.learners.readable import ReadableClassifier

MAX_LEAVE_ONE_OUT_ROWS = 25_000

CONFIDENCE = 0.25
Z = 0.6744897501960817
"""The normal deviate that is exceeded with probability CONFIDENCE."""

_REMEMBERED = 100_000_000  # bytes, roughly, of subtrees and estimates kept for later trees

T = TypeVar("T")
Steps: TypeAlias = Generator[Any, Any, T]
"""A recursive function, with `yield f(x)` for `f(x)`, which `_run` runs on a stack of its own."""


class C45(ReadableClassifier):
    """Quinlan's C4.5 decision tree, with the defaults of Weka's J48.

    It prunes at confidence 0.25 with subtree raising, and needs two branches of two rows for a
    test. A weight counts as that many copies of the row.
    """

    def _train(self, data: TrainingSet) -> Tree:
        return _Builder(data).tree(np.arange(len(data)))

    def _trainer(self, data: TrainingSet) -> Callable[[Indices], Tree]:
        return _Builder(data).tree

    def _leave_one_out(self, data: TrainingSet, rows: Indices) -> Floats:
        what = "rows for leave-one-out with C4.5 (kfold:K has no limit)"
        require_within(len(data), MAX_LEAVE_ONE_OUT_ROWS, what)
        builder, everything = _Builder(data), np.arange(len(data))
        held_out = np.empty((len(rows), data.m))
        for k, row in enumerate(rows.tolist()):
            root = builder.build(everything[everything != row])
            query = data.values[row : row + 1]
            held_out[k] = predict(root, query, lambda test: sum(builder.threshold(test)))[0]
        return held_out


@lru_cache(maxsize=1 << 14)
def estimated_errors(weight: float, errors: float) -> float:
    """The upper confidence limit of the errors of a leaf that makes `errors` in training."""
    if errors < 1:
        without_errors = weight * (1 - math.pow(CONFIDENCE, 1 / weight))
        if errors <= 0:
            return without_errors
        with_one = estimated_errors(weight, 1)
        return without_errors + errors * (with_one - without_errors)
    if errors + 0.5 >= weight:
        return max(weight, errors)
    f, z2 = (errors + 0.5) / weight, Z * Z / weight
    return weight * (f + z2 / 2 + math.sqrt(f * (1 - f) * z2 + z2 * z2 / 4)) / (1 + z2)


class _Part:
    """The rows that reach a node, with their weights there."""

    __slots__ = ("key", "rows", "weights")

    def __init__(self, rows: Indices, weights: Floats) -> None:
        self.rows, self.weights = rows, weights
        self.key = hashlib.sha256(rows.tobytes() + weights.tobytes()).digest()

    @staticmethod
    def marked(marks: Mask, rows: Indices, weights: Floats) -> "_Part":
        places = marks.nonzero()[0]
        return _Part(rows.take(places), weights.take(places))


class _Builder:
    """Builds trees on subsets of `data`.

    A pruned subtree depends only on the rows that reach it, so those of earlier trees are used
    again. Nodes are never changed, and hold cuts half-way between values: lowering a cut to its
    threshold moves no training row.
    """

    def __init__(self, data: TrainingSet) -> None:
        self._data, self._splitter = data, Splitter(data)
        self._columns = data.values.T.copy()
        self._has_missing = [bool(np.isnan(column).any()) for column in self._columns]
        self._setting: object = None
        self._grown: dict[bytes, tuple[Node, float]] = {}
        self._estimates: dict[tuple[Node, bytes], float] = {}

    def tree(self, rows: Indices) -> Tree:
        """The model of these rows."""
        root = self.build(rows)
        tests = {node.test for node in root.descendants() if node.test}
        return Tree(root, {test: self.threshold(test) for test in tests if test.cut is not None})

    def build(self, rows: Indices) -> Node:
        """The root of the pruned tree of these rows."""
        setting = self._splitter.use(rows)
        held = len(self._grown) * (500 + 8 * self._data.m) + len(self._estimates) * 250
        if setting != self._setting or held > _REMEMBERED:
            self._setting, self._grown, self._estimates = setting, {}, {}
        self._rows, self._ordered = rows, dict[int, Floats]()
        return _run(self._grow(_Part(rows, self._data.weights[rows])))[0]

    def threshold(self, test: Test) -> tuple[float, float]:
        """The greatest value in the last tree's rows that is left of a cut, and its tolerance."""
        if test.column not in self._ordered:
            self._ordered[test.column] = np.sort(self._columns[test.column].take(self._rows))
        ordered, tolerance = self._ordered[test.column], self._splitter.tolerance(test.column)
        place = ordered.searchsorted(cast(float, test.cut) + tolerance, side="right")
        return float(ordered[place - 1]), tolerance

    def _grow(self, part: _Part) -> Steps[tuple[Node, float]]:
        """The pruned subtree, and the training errors that it made as first grown."""
        if part.key in self._grown:
            return self._grown[part.key]
        node, errors = self._leaf(part)
        divisible = node.weight >= 2 * LEAST_BRANCH - EPSILON and errors >= EPSILON
        if divisible and (test := self._splitter.choose(part.rows, part.weights, node.counts)):
            children, errors_below = {}, 0.0
            for branch, rows in self._divide(part, test):
                children[branch], child_errors = yield self._grow(rows)
                errors_below += child_errors
            if errors_below < errors - 1e-3:  # otherwise the subtree collapses
                node = yield self._prune(node, test, children, part)
            errors = errors_below
        self._grown[part.key] = node, errors
        return node, errors

    def _prune(self, leaf: Node, test: Test, children: dict[int, Node], part: _Part) -> Steps[Node]:
        """The best of a leaf, a test with these pruned children, and its heaviest child raised."""
        tree = sum(child.estimate for child in children.values())
        heaviest = next(iter(children.values()))
        for child in children.values():
            if child.weight >= heaviest.weight - EPSILON:
                heaviest = child
        branch = (yield self._estimate(heaviest, part)) if heaviest.test else leaf.estimate
        if leaf.estimate <= min(tree, branch) + 0.1 + EPSILON:
            return leaf
        if branch <= tree + 0.1 + EPSILON:
            return cast(Node, (yield self._refill(heaviest, part)))
        return Node(leaf.counts, leaf.weight, tree, part.key, test, children)

    def _estimate(self, node: Node, part: _Part) -> Steps[float]:
        """The estimated errors of the subtree if these rows went through it."""
        if (known := self._estimates.get((node, part.key))) is not None:
            return known
        total = 0.0
        for branch, rows in self._divide(part, cast(Test, node.test)):
            child = node.children.get(branch)
            if child and child.key == rows.key:
                total += child.estimate
            elif child and child.test:
                total += yield self._estimate(child, rows)
            else:
                total += self._leaf(rows)[0].estimate
        self._estimates[node, part.key] = total
        return total

    def _refill(self, node: Node | None, part: _Part) -> Steps[Node]:
        """The subtree with its tests kept and these rows counted, pruned again."""
        if node and node.key == part.key:
            return node
        leaf, _ = self._leaf(part)
        if node is None or node.test is None:
            return leaf
        children = {}
        for branch, rows in self._divide(part, node.test):
            children[branch] = yield self._refill(node.children.get(branch), rows)
        return cast(Node, (yield self._prune(leaf, node.test, children, part)))

    def _leaf(self, part: _Part) -> tuple[Node, float]:
        """The rows as one leaf, and its training errors."""
        counts: Any = np.bincount(self._data.classes.take(part.rows), part.weights, self._data.m)
        listed = counts.tolist()
        weight = math.fsum(listed)
        errors = weight - max(listed)
        return Node(counts, weight, estimated_errors(weight, errors), part.key), errors

    def _divide(self, part: _Part, test: Test) -> list[tuple[int, _Part]]:
        """The rows of each branch that has any. One without a value goes down all, in shares."""
        rows, weights = part.rows, part.weights
        x = self._columns[test.column].take(rows)
        missing = np.isnan(x) if self._has_missing[test.column] else None
        if test.cut is None:
            known = x if missing is None else x[~missing]
            sides = {v: x == v for v in np.bincount(known.astype(np.intp)).nonzero()[0].tolist()}
        else:
            limit = test.cut + self._splitter.tolerance(test.column)
            sides = {0: x <= limit, 1: x > limit}
        if missing is None or not np.count_nonzero(missing):
            return [(branch, _Part.marked(side, rows, weights)) for branch, side in sides.items()]
        sizes = [weights @ side for side in sides.values()]
        parts, total = [], sum(sizes)
        for (branch, side), size in zip(sides.items(), sizes, strict=True):
            shared = np.where(missing, weights * (size / total), weights)
            parts.append((branch, _Part.marked((side | missing) & (shared > 0), rows, shared)))
        return parts


def _run(steps: Steps[T]) -> T:
    stack, result = [steps], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return cast(T, result)
