"""The losses that `decide` and `worst_case` know by name: the seven distances, and eight more."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import combinations, pairwise
from typing import TypeAlias

from exactrank import (
    Ranking,
    cayley,
    footrule,
    hamming,
    kendall,
    position_error,
    spearman,
    ulam,
    zero_one,
)
from exactrank.errors import InvalidInputError
from exactrank.losses import RANKING_LOSSES
from exactrank.scalar import Exact, total

__all__ = ["cayley", "footrule", "hamming", "kendall", "spearman", "ulam", "zero_one"]
__all__ += ["chebyshev", "squared_kendall"]
__all__ += ["true_position_of_predicted_top", "predicted_position_of_true_top"]  # noqa: RUF022
__all__ += ["kendall_by_predicted_position", "kendall_by_true_position"]
__all__ += ["descents", "ap"]  # noqa: RUF022

Loss: TypeAlias = Callable[[Ranking[int], Ranking[int]], Exact]


def chebyshev(predicted: Ranking[int], true: Ranking[int]) -> int:
    """The greatest difference between a label's two positions."""
    return max(abs(predicted.position(a) - true.position(a)) for a in true.order)


def squared_kendall(predicted: Ranking[int], true: Ranking[int]) -> int:
    """The square of Kendall's distance."""
    return kendall(predicted, true) ** 2


def true_position_of_predicted_top(predicted: Ranking[int], true: Ranking[int]) -> int:
    """How good the recommended label really is."""
    return true.position(predicted.order[0])


def predicted_position_of_true_top(predicted: Ranking[int], true: Ranking[int]) -> int:
    """The position error of the truly best label."""
    return position_error(predicted, true.order[0])


def kendall_by_predicted_position(predicted: Ranking[int], true: Ranking[int]) -> Fraction:
    """A discordant pair at the predicted positions i < j costs 1 / i."""
    return total(Fraction(1, predicted.position(a)) for a, _ in _discordant(predicted, true))


def kendall_by_true_position(predicted: Ranking[int], true: Ranking[int]) -> Fraction:
    """A discordant pair at the true positions i < j costs 1 / i."""
    return total(Fraction(1, true.position(b)) for _, b in _discordant(predicted, true))


def descents(predicted: Ranking[int], true: Ranking[int]) -> int:
    """The discordant pairs that are neighbours in the prediction."""
    return sum(true.prefers(b, a) for a, b in pairwise(predicted.order))


def ap(predicted: Ranking[int], true: Ranking[int]) -> Fraction:
    """The loss behind AP correlation: a discordant pair predicted at i < j costs 1 / (j - 1)."""
    return total(Fraction(1, predicted.position(b) - 1) for _, b in _discordant(predicted, true))


def _discordant(predicted: Ranking[int], true: Ranking[int]) -> list[tuple[int, int]]:
    return [(a, b) for a, b in combinations(predicted.order, 2) if true.prefers(b, a)]


NAMED_LOSSES: Mapping[str, Loss] = {
    name: RANKING_LOSSES[name].function if name in RANKING_LOSSES else globals()[name]
    for name in (*RANKING_LOSSES, *__all__)
}
globals().update(NAMED_LOSSES)  # a loss in the library's table takes the place of its namesake here


def loss_name(text: str) -> str:
    """The key in `NAMED_LOSSES`, however the name is hyphenated or capitalised."""
    name = text.lower().replace("-", "_")
    if name not in NAMED_LOSSES:
        raise InvalidInputError(
            f"there is no loss {text!r}; give a function of your own (on the command line, "
            f"module:function) or one of {', '.join(NAMED_LOSSES)}"
        )
    return name
