"""A predicted order together with the ties that were broken to reach it."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple


class Prediction(NamedTuple):
    """Labels in `order`, best first, and each group of labels that `tied` for a place.

    It prints as `a>b=c`. In iterated choice, the loser of a tie need not come next; the ties then
    follow the order, as in `a>b>c (tied: a=c)`.
    """

    order: tuple[Any, ...]
    tied: tuple[tuple[Any, ...], ...]

    def __str__(self) -> str:
        return spelled(self, str, "")


def spelled(prediction: Prediction, name: Callable[[Any], str], gap: str) -> str:
    """The prediction as text, with the `name` of each label and a `gap` around each sign."""
    order, tied = prediction
    above, level = f"{gap}>{gap}", f"{gap}={gap}"
    joined = {pair for group in tied for pair in pairwise(group)}
    apart = len({label for group in tied for label in group}) == sum(map(len, tied))
    if apart and joined <= set(pairwise(order)):
        rest = ((level if pair in joined else above) + name(pair[1]) for pair in pairwise(order))
        return name(order[0]) + "".join(rest)
    groups = "; ".join(level.join(map(str, group)) for group in tied)
    return f"{above.join(map(name, order))} (tied: {groups})"
