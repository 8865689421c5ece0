"""Operations on arrays that learners and rankers share."""

from collections.abc import Iterator

import numpy as np

from exactrank.data import Floats

CELLS_A_BLOCK = 2_000_000


def blocks(rows: int, cells_a_row: int, cells: int | None = None) -> Iterator[slice]:
    """One or more slices of the rows, each so short that its cells take little memory."""
    step = max(1, (cells or CELLS_A_BLOCK) // max(1, cells_a_row))
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def softmax(scores: Floats) -> Floats:
    """Each column of logarithms as probabilities, added in one order for any number of columns."""
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.cumsum(axis=0)[-1]
    return odds
