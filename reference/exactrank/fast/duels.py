"""A relation's majority graph: its strongly connected components, and its cycles."""

from fractions import Fraction

from exactrank.ranking import L
from exactrank.relation import Relation, exact_labels_of
from exactrank.scalar import HALF


def majority_components(relation: Relation[L, Fraction]) -> list[tuple[L, ...]]:
    """The strongly connected components of the graph with an edge a → b where R(a, b) ≥ 1/2.

    They come best first: each label beats all those of later components by a strict majority.

    This is Landau's condition on scores. With 2 points for a win and 1 for a draw, any k labels
    hold at most 2(m - 1) + ... + 2(m - k) points, and hold that many just when they beat all the
    others. So a component ends wherever the k highest scores reach that sum.
    """
    labels = exact_labels_of(relation)
    m = len(labels)
    points = [sum(map(_points, row)) for row in relation.matrix]  # the diagonal's 0 scores nothing
    components: list[tuple[L, ...]] = []
    current: list[int] = []
    shortfall = 0
    for k, i in enumerate(sorted(range(m), key=points.__getitem__, reverse=True), start=1):
        current.append(i)
        shortfall += 2 * (m - k) - points[i]
        if shortfall == 0:
            components.append(tuple(labels[j] for j in sorted(current)))
            current = []
    return components


def _points(r: Fraction) -> int:
    lead = 2 * r.numerator - r.denominator
    return 2 if lead > 0 else 1 if lead == 0 else 0


def is_strictly_transitive(relation: Relation[L, Fraction]) -> bool:
    """Whether the `relation` has no drawn duel and no cycle: CV Assumption 1."""
    return len(majority_components(relation)) == len(relation.labels)


def majority_cycles(relation: Relation[L, Fraction]) -> list[tuple[list[L], list[L]]]:
    """Each largest group of labels that such cycles join, with a shortest cycle through its first.

    Unlike in `majority_components`, a drawn duel joins nothing.
    """
    labels = relation.labels
    beaten = [[b for b, r in enumerate(row) if r > HALF] for row in relation.matrix]
    groups: dict[int, list[int]] = {}
    for a, mask in enumerate(reachable(beaten)):
        if mask >> a & 1:
            groups.setdefault(mask, []).append(a)
    return [
        ([labels[a] for a in group], [labels[a] for a in _shortest_cycle(beaten, group[0])])
        for group in groups.values()
    ]


def reachable(successors: list[list[int]]) -> list[int]:
    """The bit mask of the nodes that a path from each node reaches, by Warshall's algorithm."""
    reach = [sum(1 << b for b in nodes) for nodes in successors]
    for middle in range(len(reach)):
        reach = [mask | reach[middle] if mask >> middle & 1 else mask for mask in reach]
    return reach


def _shortest_cycle(beaten: list[list[int]], start: int) -> list[int]:
    paths, seen = [[start]], {start}
    for path in paths:
        if start in beaten[path[-1]]:
            break
        paths += [[*path, b] for b in beaten[path[-1]] if b not in seen]
        seen.update(beaten[path[-1]])
    return path
