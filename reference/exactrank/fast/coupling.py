"""Pairwise coupling, HF (21): class probabilities from the probabilities of pairs."""

from collections.abc import Sequence

from exactrank.distribution import Distribution, distribution_of
from exactrank.fast.linear import solve
from exactrank.ranking import L
from exactrank.relation import Relation, labels_of
from exactrank.scalar import Exact, S, total


def coupling_system(relation: Relation[L, S]) -> list[list[S]]:
    """The m equations (21), each as the coefficients of p in a sum that must be 0.

    Multiplied by m - 1, equation i is (m - 1) p_i - Σ_j R_ij (p_i + p_j) = 0, over j ≠ i.
    """
    m, r = len(relation.labels), relation.matrix
    return [
        [
            m - 1 - total(r[i][k] for k in range(m) if k != i) if j == i else 0 - r[i][j]
            for j in range(m)
        ]
        for i in range(m)
    ]


def couple(relation: Relation[L, S]) -> Distribution[L, S]:
    """The one solution of HF (21) that sums to 1.

    It exists for every reciprocal relation, also where some R(a, b) is 0. Symbols are fastest as
    elements of one of SymPy's fields.
    """
    # The m equations add up to 0 = 0, so the last gives way to Σ p_i = 1.
    m = len(labels_of(relation))
    equations: list[Sequence[Exact | S]] = [[*row, 0] for row in coupling_system(relation)[:-1]]
    return distribution_of(
        dict(zip(relation.labels, solve([*equations, [1] * (m + 1)]), strict=True))
    )
