"""A C4.5 tree: what it predicts, and how it prints. Trees may be deep, so nothing recurses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from exactrank.data import Attribute, Floats
from exactrank.learn.learners.base import condition_text, verdict_text
from exactrank.learn.learners.c45.split import Test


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
                verdict = verdict_text(labels, node.counts, node.counts)
                lines.append(f"{line}: {verdict}" if line else verdict)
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
