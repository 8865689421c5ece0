"""The certificate of a Kemeny order, as JSON values. docs/certificates.md describes the format."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactrank.fast.kemeny.branching import Search
from exactrank.numerals import format_number
from exactrank.ranking import L, Ranking
from exactrank.relation import Relation

VERSION = 1


def kemeny_certificate(
    relation: Relation[L, Fraction],
    ranking: Ranking[L],
    risk: Fraction,
    parts: Iterable[tuple[Sequence[L], Search | None]],
) -> dict[str, Any]:
    """The certificate, from each component's labels and its tree (None if it was enumerated)."""
    index = {label: i for i, label in enumerate(relation.labels)}
    return {
        "version": VERSION,
        "claim": "kemeny",
        "m": len(index),
        "labels": [str(label) for label in relation.labels],
        "relation": [[format_number(r) for r in row] for row in relation.matrix],
        "order": [index[label] for label in ranking.order],
        "risk": format_number(risk),
        "parts": [_proof([index[label] for label in labels], search) for labels, search in parts],
    }


def _proof(indices: list[int], search: Search | None) -> dict[str, Any]:
    if search is None or len(indices) == 1:
        return {"size": len(indices)}
    leaves = [node for node in search.nodes() if not node.children]
    common = math.gcd(search.scale, *(y for leaf in leaves for y in leaf.multipliers.values()))
    tree: list[dict[str, Any]] = []
    for node in search.nodes():
        if node.children:
            tree.append({"branch": [indices[i] for i in node.children[0].fixed[-1]]})
        else:
            cycles = [
                [indices[a], indices[b], indices[c], format_number(y // common)]
                for (a, b, c), y in node.multipliers.items()
            ]
            tree.append({"cycles": cycles})
    return {
        "size": len(indices),
        "unit": format_number(Fraction(common, search.scale)),
        "tree": tree,
    }
