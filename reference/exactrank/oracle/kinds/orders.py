"""The answer that is a set of equally good orders, with the scores or the risk beside them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, groupby, islice, permutations, product
from typing import TypeAlias, get_args

from exactrank import InvalidInputError, LimitError, Ranking, score_positions
from exactrank.checks import PositionTies
from exactrank.errors import require_within
from exactrank.numerals import format_number
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import Answer, Question, Solution, Tolerance, shown
from exactrank.oracle.kinds.bugs import PERMUTATIONS, Cause, KnownBug, Permute
from exactrank.oracle.kinds.calling import (
    ByLabel,
    CallingConvention,
    Returns,
    in_sequence,
    inverse,
    list_of,
    real_number,
    to_builtins,
)
from exactrank.oracle.kinds.field import Coverage, Input
from exactrank.oracle.kinds.numeric import Number, Numeric, Result, Vector
from exactrank.oracle.kinds.rankings import ORDER

DEFAULT_LIMIT = 1000
MAX_LISTED_LABELS = 5_000_000
SHOWN_OPTIMA = 6
EACH_TIED_ORDER_UP_TO = 120

_RETURNS: tuple[Returns, ...] = ("ranking", "order", "positions", "tiers", "any_scores")

Regrets: TypeAlias = Iterator[tuple[Fraction, str]]
"""Each way in which a ranking falls short of the optima: by how much, and in words."""


@dataclass(frozen=True)
class Orders(Result):
    """Optima. A reply gives the solution's `numbers`, if it has any, under the name `key`."""

    regrets: Callable[[Question, Ranking[int], Tolerance], Regrets]
    key: str = ""
    numbers: Numeric | None = None
    returns: tuple[Returns, ...] = _RETURNS
    has_optima = True

    def __post_init__(self) -> None:
        count = {"type": ["string", "integer", "null"], "pattern": "^[1-9][0-9]*$", "minimum": 1}
        properties: js.JsonObject = {"count": count, "orders": {"type": "array", "items": ORDER}}
        properties |= {self.key: self.numbers.schema} if self.numbers else {}
        object.__setattr__(self, "schema", js.object_of(properties, "orders"))

    def to_json(self, solution: Solution, limit: int) -> object:
        assert solution.optima is not None
        if not solution.complete:
            raise LimitError("the optima are past the limit of what the search can count")
        count = solution.optima.count
        listed = min(count, limit)
        size = listed * len(solution.optima.labels)
        require_within(size, MAX_LISTED_LABELS, 'labels in the listed orders (lower "limit")')
        orders = [list(ranking.order) for ranking in islice(solution.optima, listed)]
        return {"count": format_number(count), "orders": orders, **self._beside(solution)}

    def _beside(self, solution: Solution) -> js.JsonObject:
        return {self.key: self.numbers.to_json(solution, 0)} if self.numbers else {}

    def excerpt(self, solution: Solution) -> object:
        """A few of the optima, or one where they cannot be counted."""
        assert solution.optima is not None
        with suppress(LimitError):
            return self.to_json(solution, SHOWN_OPTIMA)
        return {"order": list(solution.optima.first().order), **self._beside(solution)}

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        assert solution.optima is not None
        if self.numbers and calling.returns == "scores":
            return self.numbers.describe(solution, calling)
        order = list(solution.optima.first().order)
        if calling.returns in ("tiers", "any_scores"):
            return f"in the order {order}, or one that ties with it"
        return f"{calling.of_answer.ranking(order)} or a ranking that ties with it"

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        if not isinstance(result, dict) or not ("order" in result or result.get("orders")):
            raise js.refusal("it", '{"order": [...]}, or optima with "count" and "orders"', result)
        listed = js.read_list(result.get("orders", []), '"orders"')
        if "order" in result and result["order"] not in listed:
            listed = [*listed, result["order"]]
        orders = tuple(tuple(x - base for x in js.read_labels(o, "an order")) for o in listed)
        numbers = None
        if self.numbers and self.key in result:
            try:
                numbers = self.numbers.from_json(result[self.key], base, limit).numbers
            except InvalidInputError as error:
                raise InvalidInputError(f'"{self.key}": {error}') from None
        if result.get("count") is None:
            return Answer(numbers, orders)
        count = js.read_whole(result["count"], '"count"')
        return Answer(numbers, orders, count, limit if result.get("orders") else None)

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        if self.numbers and calling.returns == "scores":
            return self.numbers.from_python(result, m, calling)
        if calling.returns == "any_scores":
            sign = 1 if calling.lower_is_better else -1
            return _tied(_tiers([sign * real_number(x) for x in list_of(m, result, "it")]))
        if calling.returns == "tiers":
            return _tied(_given_tiers(in_sequence(result), calling.base))
        if isinstance(result, list) and result and isinstance(result[0], list | Ranking):
            orders = tuple(chain(*(_ranking(one, m, calling.of_answer).orders for one in result)))
            return Answer(orders=orders, count=len(orders))
        return _ranking(result, m, calling.of_answer)

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        solution, labels = question.solution, list(range(question.m))
        if any(sorted(order) != labels for order in answer.orders):
            return "the answer is not a ranking of all the labels"
        if tolerance.heuristic:
            return None
        # Rounding makes and breaks ties, so only exact arithmetic answers for the whole set.
        whole_set = solution.optima if tolerance.exact and solution.complete else None
        first: tuple[tuple[int, ...], ...] = ()
        if whole_set is not None and answer.limit is not None:
            first = tuple(ranking.order for ranking in islice(whole_set, answer.limit))
        for order in () if answer.orders == first else dict.fromkeys(answer.orders):
            if problem := self._judge_order(question, order, tolerance):
                return f"{problem} (the answer's ties allow this order)" if answer.tied else problem
        if self.numbers and (problem := self.numbers.judge(question, answer, tolerance)):
            return problem
        if len(set(answer.orders)) < len(answer.orders):
            return "an order is listed twice"
        if answer.count is not None and answer.count < len(answer.orders):
            return f"it counts {shown(answer.count)} optima, but lists {len(answer.orders)}"
        if whole_set is not None and answer.count is not None:
            with suppress(LimitError):  # then each order is judged, and only their number is not
                if answer.count != (count := whole_set.count):
                    return f"the number of optima is {shown(count)}, not {shown(answer.count)}"
        if answer.orders[: len(first)] != first:
            return f"the orders should be the lexicographically first {len(first)} optima"
        return None

    def _judge_order(self, q: Question, order: Sequence[int], tolerance: Tolerance) -> str | None:
        ranking = Ranking.from_order(order)
        if q.solution.optima is not None and ranking in q.solution.optima:
            return None
        allowed = (tolerance.regret + q.m * tolerance.epsilon) * q.scale
        for regret, why in self.regrets(q, ranking, tolerance):
            if regret > allowed:
                return f"the order {js.abridged(str(list(order)))} is not optimal: {why}"
        return None

    def regret(self, question: Question, answer: Answer, tolerance: Tolerance) -> Fraction:
        """How far a well-formed answer is from optimal."""
        each = (self.regrets(question, Ranking.from_order(o), tolerance) for o in answer.orders)
        return max([Fraction(0), *(regret for regret, _ in chain(*each))])

    def coverage(self, questions: Sequence[Question]) -> Coverage:
        optima = (question.solution.optima for question in questions if question.m <= 12)
        tied = sum(len(list(islice(orders or (), 2))) > 1 for orders in optima)
        return Coverage(f"{tied:,} small cases with tied optima" if tied else "")

    def known_bugs(self) -> Iterator[KnownBug]:
        def each_order(change: Permute, question: Question, answer: Answer) -> Answer:
            return replace(answer, orders=tuple(tuple(change(order)) for order in answer.orders))

        def lowered(shift: int, order: Sequence[int]) -> list[int]:
            return [label - shift for label in order]

        for name, how, permute in PERMUTATIONS:
            yield KnownBug(name, how, corrected=partial(each_order, permute), place="the answer")
        for shift, word in ((1, "high"), (-1, "low")):
            meaning = f"each number in the ranking is one too {word}"
            yield KnownBug(
                Cause.BASE, meaning, corrected=partial(each_order, partial(lowered, shift))
            )
        yield from self.numbers.known_bugs() if self.numbers else ()


def misplaced(before: int, after: int, lead: Fraction) -> tuple[Fraction, str]:
    """The regret of putting a label after one that scores less."""
    return lead, f"label {before} is before label {after}, which scores {shown(lead)} more"


def by_scores(scores: Vector, kind: type[Orders] = Orders) -> Orders:
    """The orders that sort the solution's numbers, the greatest first."""

    def regrets(question: Question, ranking: Ranking[int], tolerance: Tolerance) -> Regrets:
        bounds, weakest = scores.bounds(question, tolerance), ranking.order[0]
        for label in ranking.order:
            if (lead := bounds[label][0] - bounds[weakest][1]) > 0:
                yield misplaced(weakest, label, lead)
            if bounds[label][1] < bounds[weakest][1]:
                weakest = label

    return kind(regrets, "scores", scores, ("scores", *_RETURNS))


def by_least(key: str, cost: Callable[[Input, Ranking[int]], Fraction]) -> Orders:
    """The orders of least cost, which is the solution's one number and is called `key`."""

    def regrets(question: Question, ranking: Ranking[int], tolerance: Tolerance) -> Regrets:
        own = cost(question.input, ranking)
        regret = own - question.solution.numbers[0]
        yield regret, f"its {key} is {shown(own)}, which is {shown(regret)} above the least"

    return Orders(regrets, key, Number(called=f"the {key}"))


def read_limit(given: Mapping[str, object]) -> int:
    """How many optima a request asks for."""
    limit = js.read_whole(given.get("limit", DEFAULT_LIMIT), '"limit"')
    if limit < 0:
        raise js.refusal('"limit"', "0 or more", limit)
    return limit


def _ranking(result: object, m: int, calling: CallingConvention) -> Answer:
    """One ranking: a `Ranking`, an order, or positions, which may be tied or in a dict."""
    base = calling.base
    if isinstance(result, Ranking):  # it says its own order, and its labels may count from 0
        labels = [label for x in result.order if isinstance(label := to_builtins(x), int)]
        if len(labels) == len(result):
            first = base if min(labels) == base else 0
            return Answer(orders=(tuple(label - first for label in labels),))
    result = in_sequence(result) if calling.rankings == "order" else result
    given = [real_number(x) for x in list_of(m, result, "a ranking")]
    if isinstance(result, ByLabel) and calling.rankings == "order":
        return _positions(given, bases=(0, 1))
    lowest = int(min(given))
    if sorted(given) != list(range(lowest, lowest + m)):
        if calling.rankings == "positions":
            return _positions(given, bases=(base,))
        raise InvalidInputError(f"it does not hold each of {base}..{base + m - 1}")
    # Counting from the wrong base is kept, for the verdict to refuse and the diagnosis to see.
    from_zero = [int(x) - lowest for x in given]
    order = from_zero if calling.rankings == "order" else inverse(from_zero)
    return Answer(orders=(tuple(label + lowest - base for label in order),))


def _positions(given: Sequence[Fraction], bases: Sequence[int]) -> Answer:
    """Positions with ties, which must be numbered in one of the four usual ways."""
    for ties in get_args(PositionTies):
        from_one = score_positions([-x for x in given], ties=ties)
        if any([x + base - 1 for x in from_one] == given for base in bases):
            return _tied(_tiers(given))
    rule = "with each tie at its least, greatest, mean or dense position"
    raise InvalidInputError(f"these are not positions from {bases[-1]}, {rule}")


def _tiers(keys: Sequence[Fraction]) -> list[list[int]]:
    """The labels in groups of equal keys, the least first."""
    rising = sorted(range(len(keys)), key=keys.__getitem__)
    return [list(tier) for _, tier in groupby(rising, key=keys.__getitem__)]


def _given_tiers(result: object, base: int) -> list[list[int]]:
    if not isinstance(result, list) or not all(isinstance(tier, list | Set) for tier in result):
        raise InvalidInputError("it must be a list of tiers, each a list or a set of labels")
    tiers = [[real_number(to_builtins(label)) for label in tier] for tier in result]
    if any(label.denominator > 1 for label in chain(*tiers)):
        raise InvalidInputError("a label must be a whole number")
    return [[int(label) - base for label in tier] for tier in tiers]


def _tied(tiers: Sequence[Sequence[int]]) -> Answer:
    """Every order that the tiers allow; of very many, each tier forwards and each backwards."""
    count = math.prod(math.factorial(min(len(tier), 6)) for tier in tiers)
    each: Iterable[Iterable[Sequence[int]]] = (tiers, [tier[::-1] for tier in tiers])
    if count <= EACH_TIED_ORDER_UP_TO:
        each = product(*map(permutations, tiers))
    return Answer(orders=tuple(tuple(chain(*parts)) for parts in each), tied=count > 1)
