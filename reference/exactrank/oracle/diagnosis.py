"""Naming the likely cause of a failure: a confusion under which every answer would be right."""

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, product
from typing import Any, TypeAlias

from exactrank import Relation, couple
from exactrank.errors import ExactrankError, InvalidInputError
from exactrank.losses import RANKING_LOSSES
from exactrank.optima import SortedOptima
from exactrank.oracle.candidate import Observation
from exactrank.oracle.cases import Case
from exactrank.oracle.json_values import Outcome
from exactrank.oracle.operations import OPERATIONS, Operation, Solution, rows_of
from exactrank.oracle.samples import inverse
from exactrank.oracle.verdict import LARGEST_COUNT, TOLERANCES, Answer, judge, scale, shown
from exactrank.ranking import Ranking

Undo: TypeAlias = Callable[[Case, Answer], tuple[Case, Answer]]
"""Turns a case and its answer into a pair that is right if the confusion is all that is wrong."""
Confusion: TypeAlias = tuple[str, str, Undo]
"""Its name, what it means here, and how to undo it."""
Permute: TypeAlias = Callable[[Sequence[int]], Sequence[int]]

INVERSE, REVERSED, BASE = "inverse permutation", "reversed order", "0 against 1 base"
TRANSPOSED, NORMALISED = "transposed relation", "normalised against raw"
ANOTHER, OVERFLOW = "another loss", "overflow"

_LOOSE = TOLERANCES["float32"]
_RAW_AND_NORMALISED = (
    {"kendall", "kendall_tau"},
    {"spearman", "spearman_rho"},
    {"position_error", "normalized_position_error"},
)


def diagnose(observed: Sequence[Observation]) -> str | None:
    """Each confusion that explains all the observations, or None if none does."""
    evidence = [seen for seen in observed if not seen.declined]
    evidence.sort(key=lambda seen: (seen.case.m, seen.problem is None))
    wrong = [seen for seen in evidence if seen.problem and seen.reply.answer]
    if not wrong:
        return None
    if _explains(lambda case, answer: (case, answer), evidence):
        return _rounding(wrong)
    for confusions in (_usual([seen.case for seen in wrong]), _arithmetic(wrong)):
        named: dict[str, str] = {}
        for name, meaning, undo in confusions:
            # Two losses that both fit are two causes. Otherwise the first wording is enough.
            cause = meaning if name == ANOTHER else name
            if cause not in named and _explains(undo, evidence):
                named[cause] = f"{name}: {meaning}"
        if named:
            return "; or ".join(named.values())
    return None


def _explains(undo: Undo, evidence: Sequence[Observation]) -> bool:
    """Where the confused formula is undefined, as on dividing by 0, any reply agrees with it."""
    explained = False
    for seen in evidence:
        try:
            case, answer = undo(seen.case, seen.reply.answer or Answer())
            problem = judge(case, answer, _LOOSE)
        except (ZeroDivisionError, IndexError, InvalidInputError):
            continue
        except ExactrankError:
            return False
        if problem or (answer.numbers is None and not answer.orders):
            return False
        explained |= seen.problem is not None
    return explained


def _rounding(wrong: Sequence[Observation]) -> str | None:
    """Rounding, unless a tie set is wrong though each order is right, or float32 is ruled out."""
    for seen in wrong:
        answer = replace(seen.reply.answer or Answer(), count=None, limit=None)
        if judge(seen.case, answer, TOLERANCES["exact"]) is None:
            return None
        counts = answer.numbers or () if seen.case.operation.name in LARGEST_COUNT else ()
        if any(x.denominator == 1 and x != _float32(x) for x in counts):
            return None
    return "rounding: every answer is right to float32's precision; declare the arithmetic in use"


def _float32(number: Fraction) -> Fraction:
    return Fraction(struct.unpack("f", struct.pack("f", number))[0])


def _usual(failed: Sequence[Case]) -> Iterator[Confusion]:
    operation = failed[0].operation
    yield from _permuted(operation, INVERSE, inverse, "order and positions are swapped in")
    yield from _permuted(operation, REVERSED, lambda order: order[::-1], "the worst is first in")
    yield from _bases(operation)
    if "relation" in operation.fields:
        yield TRANSPOSED, "entry [i][j] is taken for P(j before i)", _transposed_input
    if operation.result == "relation":
        yield TRANSPOSED, "entry [i][j] is P(j before i)", _transposed_output
    yield from _normalisations(operation)
    yield from _other_losses(failed)
    yield from _overflows(operation)


def _permuted(operation: Operation, name: str, permute: Permute, how: str) -> Iterator[Confusion]:
    def changed(value: Any) -> Any:
        if isinstance(value, Ranking):
            return Ranking.from_order(permute(value.order))
        return tuple(Outcome(changed(ranking), p) for ranking, p in value)

    def undo(places: Sequence[str], case: Case, answer: Answer) -> tuple[Case, Answer]:
        if "the answer" in places:
            answer = replace(answer, orders=tuple(tuple(permute(o)) for o in answer.orders))
        changes = {field: changed(case.input[field]) for field in places if field in case.input}
        return (case.with_input(**changes) if changes else case), answer

    places = [field for field in operation.fields if field in ("predicted", "true", "distribution")]
    places += ["the answer"] if operation.result == "optima" else []
    for some in [places] * (len(places) > 1) + [[place] for place in places]:
        yield name, f"{how} {' and '.join(some)}", partial(undo, some)


def _gives(formula: Callable[[Case], Fraction | int]) -> Undo:
    """The confusion under which the answer is `formula(case)`."""

    def undo(case: Case, answer: Answer) -> tuple[Case, Answer]:
        error = formula(case) - case.solution.numbers[0]
        return case, _each_number(answer, lambda x: x - error)

    return undo


def _each_number(answer: Answer, change: Callable[[Fraction], Fraction]) -> Answer:
    return replace(answer, numbers=answer.numbers and tuple(map(change, answer.numbers)))


def _bases(operation: Operation) -> Iterator[Confusion]:
    def relabel(shift: int, case: Case, answer: Answer) -> tuple[Case, Answer]:
        orders = tuple(tuple(label - shift for label in order) for order in answer.orders)
        return case, replace(answer, orders=orders)

    def at(shift: int, case: Case) -> Fraction | int:
        given = case.input
        if "target" not in given:
            return case.solution.numbers[0] + shift
        position: int = given["predicted"].position(given["target"]) + shift
        if operation.name == "normalized_position_error":
            return Fraction(position - 1, case.m - 1)
        if "weights" in given:
            return Fraction(given["weights"][position - 1])
        return int(position > given["k"]) if "k" in given else position

    for shift, word in ((1, "high"), (-1, "low")):
        if operation.result == "optima":
            yield BASE, f"each number in the ranking is one too {word}", partial(relabel, shift)
        if {"target", "targets"} & set(operation.fields) and "costs" not in operation.fields:
            yield BASE, f"the position is counted one too {word}", _gives(partial(at, shift))


def _transposed_input(case: Case, answer: Answer) -> tuple[Case, Answer]:
    columns = list(zip(*case.input["relation"].matrix, strict=True))
    return case.with_input(relation=Relation(range(case.m), columns)), answer


def _transposed_output(case: Case, answer: Answer) -> tuple[Case, Answer]:
    columns = zip(*rows_of(answer.numbers or ()), strict=True)
    return case, replace(answer, numbers=tuple(chain(*columns)))


def _normalisations(operation: Operation) -> Iterator[Confusion]:
    def undo(
        divisor: Callable[[Case], Any], power: int, case: Case, answer: Answer
    ) -> tuple[Case, Answer]:
        factor = (1 / Fraction(divisor(case))) ** power
        return case, _each_number(answer, lambda x: x / factor)

    def proportional(case: Case, answer: Answer) -> tuple[Case, Answer]:
        mass = sum(answer.numbers or ())
        return case, _each_number(answer, lambda x: x / mass) if mass > 0 else answer

    divisors: dict[str, Callable[[Case], Any]] = {
        "m": lambda case: case.m,
        "m - 1": lambda case: case.m - 1,
        "m(m - 1)/2": lambda case: case.m * (case.m - 1) // 2,
        "m(m - 1)": lambda case: case.m * (case.m - 1),
        "m²": lambda case: case.m**2,
        "m²/2": lambda case: Fraction(case.m**2, 2),
        "its largest possible value": lambda case: scale(case) if case.m > 1 else 0,
    }
    for (name, divisor), power in product(divisors.items(), (1, -1)):
        how = "divided" if power == 1 else "multiplied"
        yield NORMALISED, f"the answer is {how} by {name}", partial(undo, divisor, power)
    if operation.result == "vector":
        yield NORMALISED, "the numbers are in the right ratio but do not sum to 1", proportional
    if operation.name in ("kendall_tau", "spearman_rho"):
        share = _gives(lambda case: (1 - case.solution.numbers[0]) / 2)
        yield NORMALISED, "the answer is the distance as a share of its largest value", share
    if operation.name == "normalized_position_error":
        by_m = _gives(lambda case: case.solution.numbers[0] * (case.m - 1) / case.m)
        yield NORMALISED, "position - 1 is divided by m, not by m - 1", by_m


def _one_sort(relation: Relation[int]) -> Solution:
    p = dict(couple(relation).items())
    return Solution(tuple(p.values()), SortedOptima(p))


def _other_losses(failed: Sequence[Case]) -> Iterator[Confusion]:
    operation = failed[0].operation
    asked = sorted({case.input["loss"] for case in failed if "loss" in case.input})

    def instead(other: Operation, case: Case, answer: Answer) -> tuple[Case, Answer]:
        if answer.orders and other.beside != operation.beside:
            answer = replace(answer, numbers=None)
        return Case(other, {field: case.input[field] for field in other.fields}), answer

    def with_loss(loss: str, case: Case, answer: Answer) -> tuple[Case, Answer]:
        return (case.with_input(loss=loss) if case.input["loss"] in asked else case), answer

    for other in OPERATIONS.values():
        alike = other.result == operation.result and set(other.fields) <= set(operation.fields)
        if alike and other != operation:
            raw = {other.name, operation.name} in _RAW_AND_NORMALISED
            meaning = f"the answers are those of {other.name}"
            yield NORMALISED if raw else ANOTHER, meaning, partial(instead, other)
    if operation.name == "ric_p":
        sort = Operation("one_sort", operation.fields, _one_sort, "optima", "scores")
        meaning = "the labels are sorted by one coupling, which is not solved again in each round"
        yield ANOTHER, meaning, partial(instead, sort)
    for loss in RANKING_LOSSES if asked else ():
        yield ANOTHER, f"{loss} is used in place of {', '.join(asked)}", partial(with_loss, loss)


def _overflows(operation: Operation) -> Iterator[Confusion]:
    def wraps(bits: int, low: int) -> Callable[[int], int]:
        return lambda count: int((count - low) % 2**bits + low)

    def counted(narrow: Callable[[int], int], case: Case) -> int:
        return narrow(int(case.solution.numbers[0]))

    def risk(narrow: Callable[[int], int], case: Case) -> Fraction:
        loss, predicted = RANKING_LOSSES[case.input["loss"]], case.input["predicted"]
        return Fraction(sum(p * narrow(loss(predicted, y)) for y, p in case.input["distribution"]))

    def correlation(narrow: Callable[[int], int], parts: str, case: Case) -> Fraction:
        m, tau = case.m, operation.name == "kendall_tau"
        factor, denominator = (4, m * (m - 1)) if tau else (6, m * (m * m - 1))
        distance = int((1 - case.solution.numbers[0]) * denominator / factor)
        numerator = factor * (narrow(distance) if "count" in parts else distance)
        numerator = narrow(numerator) if "product" in parts else numerator
        return 1 - Fraction(numerator, narrow(denominator) if "divisor" in parts else denominator)

    formulas: list[Callable[..., Fraction | int]] = []
    if operation.name in LARGEST_COUNT or operation.name == "risk":
        formulas = [risk if operation.name == "risk" else counted]
    elif operation.name in ("kendall_tau", "spearman_rho"):
        parts = ("count", "product", "divisor", "count divisor", "product divisor")
        formulas = [lambda narrow, case, p=p: correlation(narrow, p, case) for p in parts]
    narrowings: dict[str, Callable[[int], int]] = {}
    for bits in (32, 16, 8):
        narrowings[f"a signed {bits}-bit integer wraps round"] = wraps(bits, -(2 ** (bits - 1)))
        narrowings[f"an unsigned {bits}-bit integer wraps round"] = wraps(bits, 0)
    narrowings["the count stops at 2^31 - 1"] = partial(min, 2**31 - 1)
    narrowings["a float32 counter stops at 2^24"] = partial(min, 2**24)
    for (meaning, narrow), formula in product(narrowings.items(), formulas):
        yield OVERFLOW, meaning, _gives(partial(formula, narrow))


def _arithmetic(wrong: Sequence[Observation]) -> Iterator[Confusion]:
    """Plain relations between the answers and the right ones, for when no usual cause fits."""
    seen = wrong[-1]
    if seen.case.operation.result != "number" or not seen.reply.answer:
        return
    (got,), (right,) = seen.reply.answer.numbers or (), seen.case.solution.numbers

    def gives(formula: Callable[[Fraction, Case], Fraction]) -> Undo:
        return _gives(lambda case: formula(case.solution.numbers[0], case))

    yield "off by one", "every answer is 1 too high", gives(lambda x, _: x + 1)
    yield "off by one", "every answer is 1 too low", gives(lambda x, _: x - 1)
    yield ANOTHER, "the answer is m less the loss", gives(lambda x, case: case.m - x)
    yield ANOTHER, "the answer counts agreement, not loss", gives(lambda x, case: scale(case) - x)
    if right and (factor := (got / right).limit_denominator(12)):
        meaning = f"every answer is {shown(factor)} times the right one"
        yield "a constant factor", meaning, gives(lambda x, _: factor * x)
