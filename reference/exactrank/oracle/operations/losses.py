"""The losses of one prediction: against a true ranking, a target, or several targets."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import exactrank
from exactrank.losses import RANKING_LOSSES, RankingLoss
from exactrank.oracle.kinds.answer import BASE, NORMALISED, Confusion, Question, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Narrowing, Number, gives, overflows
from exactrank.oracle.kinds.rankings import PREDICTED, TRUE
from exactrank.oracle.kinds.targets import COSTS, TARGET, TARGETS, WEIGHTS, K
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import LARGE_SIZES, Operation, Sizes, number
from exactrank.oracle.operations.ranking_cases import ONE_TARGET, PAIRS, SOME_TARGETS

_SIZES, _SIZES_WITH_FRACTIONS = Sizes(65537, 131073), Sizes(2345, 65537)


def _sizes_of(loss: RankingLoss) -> Sizes:
    """A quick check goes on until the loss has passed 32 bits, if it ever does."""
    signed, unsigned = (
        next((m for m in LARGE_SIZES if loss.largest(m) >= 2**bits), 0) for bits in (31, 32)
    )
    return replace(_SIZES, quick=max(_SIZES.quick, unsigned), overflow=signed)


def _distance(name: str, loss: RankingLoss) -> Operation:
    return Operation(
        name,
        (PREDICTED, TRUE),
        Number(counted=True),
        solve=lambda x: number(loss(x[PREDICTED], x[TRUE])),
        scale=lambda x: max(1, loss.largest(x.m)),
        sizes=_sizes_of(loss),
        cases=PAIRS,
    )


def _correlation(
    name: str,
    correlation: Callable[[exactrank.Ranking[int], exactrank.Ranking[int]], Fraction],
    with_ties: str,
    loss: str,
    factor: int,
    divisor: Callable[[int], int],
) -> Operation:
    """The correlation that is usually computed as 1 - factor · loss / divisor(m)."""

    def narrowed(parts: str, narrow: Narrowing, right: Fraction, q: Question) -> Fraction:
        below = divisor(q.m)
        count = int((1 - right) * below / factor)
        above = factor * (narrow(count) if "count" in parts else count)
        above = narrow(above) if "product" in parts else above
        return 1 - Fraction(above, narrow(below) if "divisor" in parts else below)

    parts = ("count", "product", "divisor", "count divisor", "product divisor")
    share = "the answer is the distance as a share of its largest value"
    return Operation(
        name,
        (PREDICTED, TRUE),
        Number(),
        solve=lambda x: number(correlation(x[PREDICTED], x[TRUE])),
        scale=lambda x: 1,
        sizes=replace(_sizes_of(RANKING_LOSSES[loss]), least=2),
        cases=PAIRS,
        confusions=(
            gives(NORMALISED, share, lambda right, q: (1 - right) / 2),
            *overflows(*(partial(narrowed, some) for some in parts)),
        ),
        normalises=loss,
        caveat="only permutations were asked, so nothing shows how it treats ties, or that "
        f"it ranks other numbers first. For that, check it as {with_ties}",
    )


def _miscounted(at: Callable[[int, Fraction, Question], Fraction | int]) -> list[Confusion]:
    """`at(shift, right, question)` is the answer if positions are too high by `shift`."""
    return [
        gives(BASE, f"the position is counted one too {word}", partial(at, shift))
        for shift, word in ((1, "high"), (-1, "low"))
    ]


def _position(q: Question) -> int:
    return q.input[PREDICTED].position(q.input[TARGET])


def _search_cost(x: Input) -> Solution:
    costs = x[COSTS]
    if len(costs) != x.m:
        raise exactrank.InvalidInputError(f"there are {x.m} labels but {len(costs)} costs")
    work.require(len(costs), costs, "adding the costs")
    return number(exactrank.search_cost(x[PREDICTED], x[TARGET], dict(enumerate(costs))))


def _several(
    name: str, loss: Callable[[exactrank.Ranking[int], tuple[int, ...]], int]
) -> Operation:
    return Operation(
        name,
        (PREDICTED, TARGETS),
        Number(counted=True),
        solve=lambda x: number(loss(x[PREDICTED], x[TARGETS])),
        scale=lambda x: max(1, x.m - 1),
        sizes=_SIZES,
        cases=SOME_TARGETS,
        confusions=_miscounted(lambda shift, right, q: right + shift),
    )


LOSSES = (
    *(_distance(name, loss) for name, loss in RANKING_LOSSES.items()),
    _correlation(
        "spearman_rho", exactrank.spearman_rho, "midrank_rho", "spearman", 6, lambda m: m**3 - m
    ),
    _correlation("kendall_tau", exactrank.kendall_tau, "tau_b", "kendall", 4, lambda m: m**2 - m),
    Operation(
        "position_error",
        (PREDICTED, TARGET),
        Number(counted=True),
        solve=lambda x: number(exactrank.position_error(x[PREDICTED], x[TARGET])),
        scale=lambda x: x.m,
        sizes=_SIZES,
        cases=ONE_TARGET,
        confusions=_miscounted(lambda shift, right, q: right + shift),
    ),
    Operation(
        "normalized_position_error",
        (PREDICTED, TARGET),
        Number(),
        solve=lambda x: number(exactrank.normalized_position_error(x[PREDICTED], x[TARGET])),
        scale=lambda x: 1,
        sizes=replace(_SIZES, least=2),
        cases=ONE_TARGET,
        confusions=(
            *_miscounted(lambda shift, right, q: right + Fraction(shift, q.m - 1)),
            gives(
                NORMALISED, "position - 1 is divided by m, not by m - 1", lambda x, q: x - x / q.m
            ),
        ),
        normalises="position_error",
    ),
    Operation(
        "top_k",
        (PREDICTED, TARGET, K),
        Number(counted=True),
        solve=lambda x: number(exactrank.top_k(x[PREDICTED], x[TARGET], x[K])),
        scale=lambda x: 1,
        sizes=_SIZES,
        cases=ONE_TARGET,
        confusions=_miscounted(lambda shift, right, q: int(_position(q) + shift > q.input[K])),
    ),
    Operation(
        "weighted_position_error",
        (PREDICTED, TARGET, WEIGHTS),
        Number(),
        solve=lambda x: number(
            exactrank.weighted_position_error(x[PREDICTED], x[TARGET], x[WEIGHTS])
        ),
        scale=lambda x: max(map(abs, x[WEIGHTS])),
        sizes=_SIZES_WITH_FRACTIONS,
        cases=ONE_TARGET,
        confusions=_miscounted(lambda shift, right, q: q.input[WEIGHTS][_position(q) + shift - 1]),
    ),
    Operation(
        "search_cost",
        (PREDICTED, TARGET, COSTS),
        Number(),
        solve=_search_cost,
        scale=lambda x: sum(x[COSTS]),
        sizes=_SIZES_WITH_FRACTIONS,
        cases=ONE_TARGET,
    ),
    _several("first_target_error", exactrank.first_target_error),
    _several("last_target_error", exactrank.last_target_error),
)
