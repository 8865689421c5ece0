"""The one way from a floating-point relation into the exact layer."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from exactrank import Relation
from exactrank.errors import InvalidInputError
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs.labels import plain
from exactrank.ranking import K, distinct_labels

ROUNDING = 1e-6
"""How far from 1 the two probabilities of a pair may sum. Single precision stays within it."""


def exact_relation(
    labels: Iterable[K], matrix: ArrayLike, *, places: int | None = None
) -> Relation[K, Fraction]:
    """One matrix of `predict_relation` as an exact `Relation`.

    Each float above the diagonal is taken exactly, or rounded to so many decimal `places`. The one
    below becomes 1 minus that, and must have been within 1e-6 of it.

    >>> exact_relation("ab", [[0, 0.1], [0.9, 0]], places=9)["b", "a"]
    Fraction(9, 10)
    """
    names = distinct_labels(map(plain, labels))
    m, scale = len(names), None if places is None else require_whole(places, "places")
    try:
        floats = np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"the relation must be a matrix of numbers: {error}") from None
    if floats.shape != (m, m):
        raise InvalidInputError(
            f"{m} labels need one matrix of shape {(m, m)}, such as predict_relation(X)[0], "
            f"not {floats.shape}"
        )
    given, rows = floats.tolist(), [[Fraction(0)] * m for _ in names]
    for i, j in combinations(range(m), 2):
        forth, back = given[i][j], given[j][i]
        if not (abs(forth + back - 1) <= ROUNDING and min(forth, back) >= -ROUNDING):
            raise InvalidInputError(
                f"R({names[i]!r}, {names[j]!r}) = {forth} and R({names[j]!r}, {names[i]!r}) = "
                f"{back} are not probabilities that sum to 1"
            )
        share = Fraction(min(max(forth, 0), 1))
        rows[i][j] = share if scale is None else round(share, scale)
        rows[j][i] = 1 - rows[i][j]
    return Relation(names, rows)
