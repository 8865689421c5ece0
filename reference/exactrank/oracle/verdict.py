"""Whether an answer is right: exactly, or within what rounding can explain."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from exactrank import Distribution, couple, expected_loss, kendall_risk
from exactrank.errors import LimitError
from exactrank.formats.numbers import spell_number
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle.cases import Case
from exactrank.oracle.json_values import abridged
from exactrank.ranking import Ranking
from exactrank.scalar import HALF, total


@dataclass(frozen=True)
class Answer:
    """What an implementation said, read into the terms of a `Solution` but not yet judged.

    `count` is the number of optima that it claims. `limit` is set if `orders` must be the
    lexicographically first so many.
    """

    numbers: tuple[Fraction, ...] | None = None
    orders: tuple[tuple[int, ...], ...] = ()
    count: int | None = None
    limit: int | None = None


@dataclass(frozen=True)
class Tolerance:
    """A number may be off by (`value` + m · `epsilon`) · scale, and a regret likewise by `regret`.

    m · epsilon bounds the rounding in a sum of m terms. While the scale of a count is below
    `counts_exact_below`, the answer must also round to the right count.
    """

    value: Fraction = Fraction(0)
    regret: Fraction = Fraction(0)
    epsilon: Fraction = Fraction(0)
    counts_exact_below: int = 0

    @property
    def exact(self) -> bool:
        return self.epsilon == 0


TOLERANCES: Mapping[str, Tolerance] = {
    "exact": Tolerance(),
    "float32": Tolerance(Fraction("1e-5"), Fraction("1e-5"), Fraction(1, 2**23), 2**23),
    # Solvers and tie rules in double precision commonly take 1e-6 or less for nothing.
    "float64": Tolerance(Fraction("1e-9"), Fraction("1e-6"), Fraction(1, 2**52), 2**40),
}

LARGEST_COUNT: Mapping[str, Callable[[int], int]] = {
    "spearman": lambda m: m * (m * m - 1) // 3,
    "footrule": lambda m: m * m // 2,
    "kendall": lambda m: m * (m - 1) // 2,
    "cayley": lambda m: m - 1,
    "ulam": lambda m: m - 1,
    "hamming": lambda m: m,
    "zero_one": lambda m: 1,
    "position_error": lambda m: m,
    "top_k": lambda m: 1,
    "first_target_error": lambda m: m - 1,
    "last_target_error": lambda m: m - 1,
}
"""The losses whose values are whole numbers, and the most that each can be on m labels."""


def scale(case: Case) -> Fraction:
    """The most that a number in the answer can be, which is what rounding is in proportion to."""
    name, given = case.operation.name, case.input
    counted = "kendall" if name == "kemeny" else given.get("loss", name)
    if counted in LARGEST_COUNT:
        return Fraction(max(1, LARGEST_COUNT[counted](case.m)))
    if "weights" in given:
        return Fraction(max(map(abs, given["weights"])))
    if "costs" in given:
        return Fraction(total(given["costs"]))
    return Fraction(max(1, case.m - 1) if case.operation.beside == "scores" else 1)


def judge(case: Case, answer: Answer, tolerance: Tolerance) -> str | None:
    """What is wrong with the answer, or None if it is right."""
    optima = case.solution.optima
    # Rounding makes and breaks ties, so only exact arithmetic answers for the whole set.
    whole_set = optima if tolerance.exact and case.solution.complete else None
    first: tuple[tuple[int, ...], ...] = ()
    if whole_set is not None and answer.limit is not None:
        first = tuple(ranking.order for ranking in islice(whole_set, answer.limit))
    for order in () if answer.orders == first else dict.fromkeys(answer.orders):
        if problem := _judge_order(case, order, tolerance):
            return problem
    if answer.numbers is not None and (problem := _judge_numbers(case, answer.numbers, tolerance)):
        return problem
    if len(set(answer.orders)) < len(answer.orders):
        return "an order is listed twice"
    if answer.count is not None and answer.count < len(answer.orders):
        return f"it counts {shown(answer.count)} optima, but lists {len(answer.orders)}"
    if whole_set is not None and answer.count is not None:
        with suppress(LimitError):  # then each order is judged, and only their number is not
            if answer.count != whole_set.count:
                return (
                    f"the number of optima is {shown(whole_set.count)}, not {shown(answer.count)}"
                )
    if answer.orders[: len(first)] != first:
        return f"the orders should be the lexicographically first {len(first)} optima"
    return None


def shown(number: Fraction | int) -> str:
    """The number, exactly if that is short or it is whole."""
    text = spell_number(number)
    if len(text) <= 16 or number.denominator == 1 or not -(10**300) < number < 10**300:
        return abridged(text)
    return repr(float(number))


def _judge_numbers(case: Case, numbers: Sequence[Fraction], tolerance: Tolerance) -> str | None:
    right, operation = case.solution.numbers, case.operation
    if numbers == right:
        return None
    if len(numbers) != len(right):
        return f"the answer has {len(numbers)} numbers, not {len(right)}"
    size = scale(case)
    allowed = (tolerance.value + case.m * tolerance.epsilon) * size
    counted = operation.name in LARGEST_COUNT and size < tolerance.counts_exact_below
    allowed = min(allowed, Fraction(49, 100)) if counted else allowed
    for i, (got, (low, high)) in enumerate(zip(numbers, _bounds(case, tolerance), strict=True)):
        if got != low and not low - allowed <= got <= high + allowed:
            what = {
                "number": "the answer",
                "vector": f"the probability of label {i}",
                "relation": f"entry [{i // case.m}][{i % case.m}]",
                "optima": "the risk" if operation.beside == "risk" else f"the score of label {i}",
            }[operation.result]
            within = f" (within {float(allowed):.2g})" if allowed and not counted else ""
            return f"{what} is {shown(got)}, but should be {shown(right[i])}{within}"
    return None


def _bounds(case: Case, tolerance: Tolerance) -> list[tuple[Fraction, Fraction]]:
    """Each right number twice, except that floats may take a duel won by a hair for a draw."""
    right = case.solution.numbers
    if case.operation.name != "copeland" or tolerance.exact:
        return [(x, x) for x in right]
    hair, bounds = float(tolerance.regret), []
    for score, row in zip(right, case.input["relation"].matrix, strict=True):
        close = [r for r in row if abs(float(r) - 0.5) <= hair]
        won, lost = sum(r > HALF for r in close), sum(r < HALF for r in close)
        bounds.append((score - won * HALF, score + lost * HALF))
    return bounds


def _judge_order(case: Case, order: tuple[int, ...], tolerance: Tolerance) -> str | None:
    m, optima = case.m, case.solution.optima
    if sorted(order) != list(range(m)):
        return "the answer is not a ranking of all the labels"
    ranking = Ranking.from_order(order)
    if optima is not None and ranking in optima:
        return None
    allowed = (tolerance.regret + m * tolerance.epsilon) * scale(case)
    if case.operation.beside == "scores":
        problem = _regret_in_votes(order, _bounds(case, tolerance), allowed)
    elif case.operation.beside == "risk":
        problem = _regret_in_risk(case, ranking, allowed)
    else:
        problem = _regret_in_rounds(case, order, allowed)
    return problem and f"the order {abridged(str(list(order)))} is not optimal: {problem}"


def _regret_in_votes(
    order: Sequence[int], bounds: Sequence[tuple[Fraction, Fraction]], allowed: Fraction
) -> str | None:
    weakest = order[0]
    for label in order:
        if (regret := bounds[label][0] - bounds[weakest][1]) > allowed:
            return f"label {weakest} is before label {label}, which scores {shown(regret)} more"
        if bounds[label][1] < bounds[weakest][1]:
            weakest = label
    return None


def _regret_in_risk(case: Case, ranking: Ranking[int], allowed: Fraction) -> str | None:
    given, least = case.input, case.solution.numbers[0]
    risk: Fraction
    if "relation" in given:
        risk = kendall_risk(given["relation"], ranking)
    else:
        distribution: Distribution[Ranking[int]] = Distribution(given["distribution"])
        risk = expected_loss(distribution, RANKING_LOSSES[given["loss"]], ranking)
    if risk - least > allowed:
        return f"its risk is {shown(risk)}, which is {shown(risk - least)} above the least"
    return None


def _regret_in_rounds(case: Case, order: Sequence[int], allowed: Fraction) -> str | None:
    """Each round is judged among the labels that the answer itself has left."""
    for done, label in enumerate(order[:-1]):
        p = couple(case.input["relation"].restricted_to(order[done:]))
        best = max(p.outcomes, key=p.probability)
        if (regret := p.probability(best) - p.probability(label)) > allowed:
            return (
                f"round {done + 1} takes label {label}, but {best} is likelier by {shown(regret)}"
            )
    return None
