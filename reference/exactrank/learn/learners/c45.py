"""C4.5: a decision tree grown by gain ratio, then pruned by its estimated errors.

Trees may be deeper than Python's stack, so no function here calls itself directly.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import Mask, TrainingSet, blocks
from exactrank.learn.inputs.targets import is_between
from exactrank.learn.learners.base import ReadableClassifier, condition_text, leaf_text
from exactrank.learn.learners.bins import margin
from exactrank.learn.learners.c45_split import EPSILON, MIN_BRANCH_WEIGHT, Splitter, Test

MAX_LEAVE_ONE_OUT_ROWS = 25_000

CONFIDENCE = 0.25
Z = 0.6744897501960817
"""The normal deviate that is exceeded with probability CONFIDENCE."""

_CACHE_BYTES = 100_000_000  # bytes, roughly, of subtrees and estimates kept for later trees
_ROWS_AT_ONCE = 30_000  # in the nodes, of one tree or several, that grow side by side

T = TypeVar("T")
Steps: TypeAlias = Generator[Any, Any, T]
"""A recursive function, with `yield f(x)` for `f(x)`, which `_run` runs on a stack of its own."""


class C45(ReadableClassifier):
    """Quinlan's C4.5 decision tree, with the defaults of Weka's J48.

    It prunes at confidence 0.25 with subtree raising, and needs two branches of two rows for a
    test. A weight counts as that many copies of the row.

    No cut falls between numbers that are `least_gap` or less apart. Weka has 1e-5, which makes
    the tree depend on the attributes' units.
    """

    least_gap = 0.0  # as it is in pickles from before there was this parameter

    def __init__(self, *, least_gap: float = 0.0) -> None:
        self.least_gap = least_gap

    def _train(self, data: TrainingSet) -> "Tree":
        return _Builder(data, self.least_gap).tree(np.arange(len(data)))

    def _trainer(self, data: TrainingSet) -> Callable[[Indices, Floats | None], "Tree"]:
        builder = _Builder(data, self.least_gap)
        return lambda rows, _: builder.tree(rows)

    def _leave_one_out(self, data: TrainingSet, rows: Indices) -> Floats:
        what = "rows for leave-one-out with C4.5 (kfold:K has no limit)"
        require_within(len(data), MAX_LEAVE_ONE_OUT_ROWS, what)
        builder, everything = _Builder(data, self.least_gap), np.arange(len(data))
        held_out = np.empty((len(rows), data.m))
        for block in blocks(len(rows), len(data), _ROWS_AT_ONCE):
            roots = builder.build([everything[everything != row] for row in rows[block]])
            for root, row, found in zip(roots, rows[block], held_out[block], strict=True):
                query = data.values[row : row + 1]
                found[:] = predict(root, query, lambda test: sum(builder.threshold(test)))[0]
        return held_out


@dataclass(eq=False, slots=True)
class Node:
    """A leaf, or a test with a child for each branch that has training rows."""

    counts: Floats
    """The training weight of each class."""
    weight: float
    estimate: float
    """The estimated errors of all the leaves from here down."""
    key: bytes
    """Which rows reach the node, and with what weights."""
    test: Test | None = None
    children: dict[int, "Node"] = field(default_factory=dict, repr=False)

    def descendants(self) -> Iterator["Node"]:
        """This node and those below it, parents first."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(node.children.values())


def predict(root: Node, values: Floats, limit: Callable[[Test], float]) -> Floats:
    """Class probabilities. `limit` gives the greatest number that a numeric test sends left."""
    result = np.zeros((len(values), len(root.counts)))
    stack = [(root, np.arange(len(values)), np.ones(len(values)))]
    while stack:
        node, rows, shares = stack.pop()
        if node.test is not None:
            x = values[rows, node.test.column]
            missing = np.isnan(x)
            branches = x if node.test.cut is None else np.where(missing, x, x > limit(node.test))
            ends_here = ~missing
            for branch, child in node.children.items():
                taken = branches == branch
                ends_here ^= taken
                if len(going := (taken | missing).nonzero()[0]):
                    share = np.where(missing[going], child.weight / node.weight, 1)
                    stack.append((child, rows[going], shares[going] * share))
            rows, shares = rows[ends_here], shares[ends_here]
        if len(rows):  # at a leaf, or on a branch without training rows
            result[rows] += shares[:, None] * (node.counts / node.weight)
    return result


@dataclass(eq=False)
class Tree:
    """A pruned tree, with the threshold of each numeric test and how far above it is still left."""

    root: Node
    thresholds: dict[Test, tuple[float, float]]

    def probabilities(self, values: Floats) -> Floats:
        """The class frequencies of each row's leaf, or their mean over its possible leaves."""
        return predict(self.root, values, lambda test: sum(self.thresholds[test]))

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        """A line for each branch that has training rows, indented by depth."""
        lines = []
        stack = [(self.root, "", -1)]
        while stack:
            node, condition, depth = stack.pop()
            line = "|   " * depth + condition
            if node.test is None:
                leaf = leaf_text(labels, node.counts, node.counts)
                lines.append(f"{line}: {leaf}" if line else leaf)
                continue
            if line:
                lines.append(line)
            for branch, child in reversed(node.children.items()):
                stack.append((child, self._condition(attributes, node.test, branch), depth + 1))
        return lines

    def _condition(self, attributes: Sequence[Attribute], test: Test, branch: int) -> str:
        if test.cut is None:
            return condition_text(attributes[test.column], "=", branch)
        operator = ">" if branch else "<="
        return condition_text(attributes[test.column], operator, self.thresholds[test][0])

    def __reduce__(self) -> tuple[object, ...]:
        # pickle and deepcopy would recurse through nested nodes, so they get a flat list.
        nodes = list(self.root.descendants())
        bare = [Node(n.counts, n.weight, n.estimate, n.key, n.test) for n in nodes]
        copies = dict(zip(nodes, bare, strict=True))
        links = [(copies[n], b, copies[child]) for n in nodes for b, child in n.children.items()]
        return _linked, (bare[0], links, self.thresholds)


def _linked(
    root: Node, links: list[tuple[Node, int, Node]], thresholds: dict[Test, tuple[float, float]]
) -> Tree:
    for parent, branch, child in links:
        parent.children[branch] = child
    return Tree(root, thresholds)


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


class _NodeRows:
    """The rows that reach a node, with their weights there."""

    __slots__ = ("key", "rows", "weights")

    def __init__(self, rows: Indices, weights: Floats) -> None:
        self.rows, self.weights = rows, weights
        self.key = hashlib.sha256(rows.tobytes() + weights.tobytes()).digest()

    @staticmethod
    def marked(marks: Mask, rows: Indices, weights: Floats) -> "_NodeRows":
        places = marks.nonzero()[0]
        return _NodeRows(rows.take(places), weights.take(places))


class _Builder:
    """Builds trees on subsets of `data`.

    A pruned subtree depends only on the rows that reach it, so those of earlier trees are used
    again. Nodes are never changed, and hold cuts half-way between values: lowering a cut to its
    threshold moves no training row.
    """

    def __init__(self, data: TrainingSet, least_gap: float) -> None:
        if not is_between(least_gap, 0, math.inf):
            raise InvalidInputError(f"least_gap must be a number of 0 or more, not {least_gap!r}")
        self._data, self._splitter = data, Splitter(data, float(least_gap))
        self._columns = data.values.T.copy()
        self._cells = [column.data for column in self._columns]
        self._classes, self._weights = data.classes.tolist(), data.weights.tolist()
        self._has_missing = [bool(np.isnan(column).any()) for column in self._columns]
        self._grown: dict[bytes, tuple[Node, float]] = {}
        self._estimates: dict[tuple[Node, bytes], float] = {}

    def tree(self, rows: Indices) -> Tree:
        """The model of these rows."""
        root = next(self.build([rows]))
        tests = dict.fromkeys(node.test for node in root.descendants() if node.test)
        return Tree(root, {test: self.threshold(test) for test in tests if test.cut is not None})

    def build(self, samples: list[Indices]) -> Iterator[Node]:
        """The root of the pruned tree of each set of rows; `threshold` is then about that tree."""
        settings = map(self._splitter.many_valued_in, samples)
        for setting, group in groupby(zip(settings, samples, strict=True), itemgetter(0)):
            held = len(self._grown) * (500 + 8 * self._data.m) + len(self._estimates) * 250
            if setting != self._splitter.many_valued or held > _CACHE_BYTES:
                self._grown, self._estimates = {}, {}
                self._splitter.many_valued = setting
            roots = [_NodeRows(rows, self._data.weights.take(rows)) for _, rows in group]
            _run(self._grow(roots))
            for root in roots:
                self._rows, self._ordered = root.rows, dict[int, Floats]()
                yield self._grown[root.key][0]

    def threshold(self, test: Test) -> tuple[float, float]:
        """The greatest value in the last tree's rows that is left of a cut, and its margin."""
        if test.column not in self._ordered:
            self._ordered[test.column] = np.sort(self._columns[test.column].take(self._rows))
        ordered = self._ordered[test.column]
        place = ordered.searchsorted(cast(float, test.cut), side="right")
        return ordered.item(place - 1), margin(ordered.item(place - 1), ordered.item(place))

    def _grow(self, level: list[_NodeRows]) -> Steps[None]:
        """Put these parts' pruned subtrees in `_grown`, with the errors that they made unpruned.

        Nodes of one depth are grown together, as many as have about _ROWS_AT_ONCE rows.
        """
        divisible = []
        for part in {part.key: part for part in level if part.key not in self._grown}.values():
            leaf, errors = self._leaf(part)
            if leaf.weight >= 2 * MIN_BRANCH_WEIGHT - EPSILON and errors >= EPSILON:
                divisible.append((part, leaf, errors))
            else:
                self._grown[part.key] = leaf, errors
        samples = [(part.rows, part.weights, leaf.weight) for part, leaf, _ in divisible]
        tests = list(self._splitter.choose(samples))
        while divisible:
            inner, level, size = [], [], 0
            while divisible and size < _ROWS_AT_ONCE:
                (part, leaf, errors), test = divisible.pop(), tests.pop()
                if test is None:
                    self._grown[part.key] = leaf, errors
                    continue
                inner.append((part, leaf, errors, test, branches := self._divide(part, test)))
                for child in branches.values():
                    level.append(child)
                    size += len(child.rows)
            yield self._grow(level)
            for part, node, errors, test, branches in inner:
                children, errors_below = {}, 0.0
                for branch, child in branches.items():
                    children[branch], child_errors = self._grown[child.key]
                    errors_below += child_errors
                if errors_below < errors - 1e-3:  # otherwise the subtree collapses
                    node = yield self._prune(node, test, children, part, branches)
                self._grown[part.key] = node, errors_below

    def _prune(
        self,
        leaf: Node,
        test: Test,
        children: dict[int, Node],
        part: _NodeRows,
        branches: dict[int, _NodeRows],
    ) -> Steps[Node]:
        """The best of a leaf, a test with these pruned children, and its heaviest child raised."""
        tree = sum(child.estimate for child in children.values())
        heaviest = next(iter(children.values()))
        for child in children.values():
            if child.weight >= heaviest.weight - EPSILON:
                heaviest = child
        if heaviest.test is None:
            branch = leaf.estimate
        elif any(self._has_missing):
            branch = yield self._estimate(heaviest, part)
        else:
            others = [p.rows.tolist() for b, p in branches.items() if children[b] is not heaviest]
            branch = self._estimate_with(heaviest, list(chain(*others)), tree + 0.1 + EPSILON)
        if leaf.estimate <= min(tree, branch) + 0.1 + EPSILON:
            return leaf
        if branch <= tree + 0.1 + EPSILON:
            return cast(Node, (yield self._raise(heaviest, part)))
        return Node(leaf.counts, leaf.weight, tree, part.key, test, children)

    def _estimate_with(self, node: Node, added: list[int], enough: float) -> float:
        """`_estimate` of a subtree's own rows and these too, or any part of it above `enough`.

        Without missing values its own rows stay where they are. The others soon part into groups
        so small that lists are quicker than arrays.
        """
        total = node.estimate
        stack: list[tuple[Node | None, list[int]]] = [(node, added)]
        while stack and total <= enough:  # a further row never lowers an estimate
            at, rows = stack.pop()
            if at is None or at.test is None:
                counts = at.counts.tolist() if at else [0.0] * self._data.m
                for row in rows:
                    counts[self._classes[row]] += self._weights[row]
                weight = math.fsum(counts)
                total += estimated_errors(weight, weight - max(counts)) - (at.estimate if at else 0)
                continue
            (column, cut), groups = at.test, defaultdict(list)
            x = self._cells[column]
            for row in rows:
                groups[x[row] if cut is None else x[row] > cut].append(row)
            for branch, group in groups.items():
                stack.append((at.children.get(branch), group))
        return total

    def _estimate(self, node: Node, part: _NodeRows) -> Steps[float]:
        """The estimated errors of the subtree if these rows went through it."""
        if (known := self._estimates.get((node, part.key))) is not None:
            return known
        total = 0.0
        for branch, rows in self._divide(part, cast(Test, node.test)).items():
            child = node.children.get(branch)
            if child and child.key == rows.key:
                total += child.estimate
            elif child and child.test:
                total += yield self._estimate(child, rows)
            else:
                total += self._leaf(rows)[0].estimate
        self._estimates[node, part.key] = total
        return total

    def _raise(self, node: Node | None, part: _NodeRows) -> Steps[Node]:
        """The subtree with its tests kept and these rows counted, pruned again."""
        if node and node.key == part.key:
            return node
        leaf, _ = self._leaf(part)
        if node is None or node.test is None:
            return leaf
        children, branches = {}, self._divide(part, node.test)
        for branch, rows in branches.items():
            children[branch] = yield self._raise(node.children.get(branch), rows)
        return cast(Node, (yield self._prune(leaf, node.test, children, part, branches)))

    def _leaf(self, part: _NodeRows) -> tuple[Node, float]:
        """The rows as one leaf, and its training errors."""
        counts: Any = np.bincount(self._data.classes.take(part.rows), part.weights, self._data.m)
        listed = counts.tolist()
        weight = math.fsum(listed)
        errors = weight - max(listed)
        return Node(counts, weight, estimated_errors(weight, errors), part.key), errors

    def _divide(self, part: _NodeRows, test: Test) -> dict[int, _NodeRows]:
        """The rows of each branch that has any. One without a value goes down all, in shares."""
        rows, weights = part.rows, part.weights
        x = self._columns[test.column].take(rows)
        missing = np.isnan(x) if self._has_missing[test.column] else None
        if test.cut is None:
            known = x if missing is None else x[~missing]
            sides = {v: x == v for v in np.bincount(known.astype(np.intp)).nonzero()[0].tolist()}
        else:
            sides = {0: x <= test.cut, 1: x > test.cut}
        if missing is None or not np.count_nonzero(missing):
            return {branch: _NodeRows.marked(side, rows, weights) for branch, side in sides.items()}
        sizes = [weights @ side for side in sides.values()]
        parts, total = {}, sum(sizes)
        for (branch, side), size in zip(sides.items(), sizes, strict=True):
            shared = np.where(missing, weights * (size / total), weights)
            parts[branch] = _NodeRows.marked((side | missing) & (shared > 0), rows, shared)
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
