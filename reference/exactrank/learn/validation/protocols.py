"""Which rows an evaluation holds out, and how its work divides into folds."""

import re
from dataclasses import dataclass

import numpy as np

from exactrank.data import Classes, Dataset, Indices
from exactrank.errors import InvalidInputError

LEAST_ROWS_A_PART = 128
MOST_PARTS = 32


@dataclass(frozen=True, eq=False)
class Fold:
    """Test rows, held out together or, with `one_by_one`, each in turn. All other rows train."""

    test: Indices
    one_by_one: bool = False


def parse_protocol(protocol: str) -> tuple[str, int]:
    """("loo", 0), ("kfold", K) or ("split", N)."""
    found = re.fullmatch(r"loo|(kfold|split):([0-9]{1,18})", str(protocol))
    if found is None:
        raise InvalidInputError(f"the protocol must be loo, kfold:K or split:N, not {protocol!r}")
    kind, number = found[1] or "loo", int(found[2] or 0)
    if kind == "kfold" and number < 2:
        raise InvalidInputError(f"{protocol} leaves nothing to train on: K must be 2 or more")
    if kind == "split" and number < 1:
        raise InvalidInputError(f"{protocol} leaves nothing to train on: N must be 1 or more")
    return kind, number


def folds(protocol: str, dataset: Dataset, seed: int) -> list[Fold]:
    """The folds of a protocol. They depend on nothing else, and hold no row of weight 0.

    k-fold is shuffled by `seed` and stratified by class. Leave-one-out comes in parts, for workers
    to share, with the rows of a class together since they need the same models.
    """
    kind, number = parse_protocol(protocol)
    rows = np.flatnonzero(dataset.weights > 0)
    if len(rows) < 2:
        raise InvalidInputError(f"an evaluation needs 2 rows or more, but there are {len(rows)}")
    if kind == "split":
        if not rows[0] < number <= rows[-1]:
            raise InvalidInputError(
                f"{protocol} must leave rows to train and rows to test; there are {len(dataset)}"
            )
        return [Fold(rows[rows >= number])]
    if kind == "loo":
        parts = min(MOST_PARTS, max(1, len(rows) // LEAST_ROWS_A_PART))
        return [Fold(part, True) for part in np.array_split(_by_class(rows, dataset), parts)]
    if number > len(rows):
        raise InvalidInputError(
            f"{protocol} needs {number} rows or more, but there are {len(rows)}; "
            "use fewer folds, or the protocol loo"
        )
    dealt = _by_class(np.random.default_rng(seed).permutation(rows), dataset)
    return [Fold(np.sort(dealt[k::number])) for k in range(number)]


def _by_class(rows: Indices, dataset: Dataset) -> Indices:
    if isinstance(dataset.target, Classes):
        return rows[np.argsort(dataset.target.codes[rows], kind="stable")]
    return rows
