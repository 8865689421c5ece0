"""Condorcet's paradox: cycles in which each label beats the next by a strict majority."""

from fractions import Fraction

from exactrank.ranking import L
from exactrank.relation import Relation
from exactrank.scalar import HALF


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
