"""The operations of the protocol: what each takes, and how the exact layer answers it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, Literal, TypeAlias

import exactrank as position
from exactrank import (
    Distribution,
    Relation,
    couple,
    expected_loss,
    hard_votes,
    kemeny,
    kemeny_search,
    kendall_risk,
    kendall_tau,
    marginals,
    ric_p,
    risk_minimizers,
    spearman_rho,
    weighted_votes,
)
from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.numbers import spell_number
from exactrank.losses import RANKING_LOSSES
from exactrank.optima import ListedOptima, Optima, SortedOptima
from exactrank.oracle import json_values as js
from exactrank.oracle import work
from exactrank.ranking import Ranking

PROTOCOL = 1
DEFAULT_LIMIT = 1000
MAX_LISTED_LABELS = 5_000_000
MAX_SEARCHED_CYCLE = 250
MAX_SEARCH_SECONDS = 30
ENUMERATED_CYCLE = 12

OperationName: TypeAlias = Literal[
    "spearman",
    "footrule",
    "kendall",
    "cayley",
    "ulam",
    "hamming",
    "zero_one",
    "spearman_rho",
    "kendall_tau",
    "position_error",
    "normalized_position_error",
    "top_k",
    "weighted_position_error",
    "search_cost",
    "first_target_error",
    "last_target_error",
    "marginals",
    "risk",
    "risk_minimizers",
    "weighted_voting",
    "copeland",
    "kemeny",
    "coupling",
    "ric_p",
]
Input: TypeAlias = dict[str, Any]
"""An operation's arguments by name, as the readers in `FIELDS` give them."""


@dataclass(frozen=True)
class Solution:
    """The right answer: its numbers (a value, scores, or a matrix row by row), and any optima."""

    numbers: tuple[Fraction, ...] = ()
    optima: Optima[int] | None = None
    complete: bool = True
    """False if the least risk is proved, but `optima` holds only one of too many to count."""


@dataclass(frozen=True)
class Operation:
    """`solve` takes the `fields` by name. Optima come with the numbers that `beside` names."""

    name: str
    fields: tuple[str, ...]
    solve: Callable[..., Solution]
    result: Literal["number", "vector", "relation", "optima"] = "number"
    beside: Literal["scores", "risk"] | None = None


def _loss(name: str, loss: Callable[..., int | Fraction], *fields: str) -> Operation:
    return Operation(
        name, ("predicted", *fields), lambda **given: Solution((Fraction(loss(**given)),))
    )


def _search_cost(predicted: Ranking[int], target: int, costs: Sequence[Fraction]) -> Fraction:
    if len(costs) != len(predicted):
        raise InvalidInputError(f"there are {len(predicted)} labels but {len(costs)} costs")
    work.require(len(costs), costs, "adding the costs")
    return position.search_cost(predicted, target, dict(enumerate(costs)))


def _distribution(outcomes: Sequence[js.Outcome]) -> Distribution[Ranking[int]]:
    work.require(len(outcomes), [p for _, p in outcomes], "adding the probabilities")
    work.require_short_denominator([p for _, p in outcomes])
    return Distribution(outcomes)


def _marginals(distribution: Sequence[js.Outcome]) -> Solution:
    checked, m = _distribution(distribution), len(distribution[0].ranking)
    require_within(m, js.MAX_RELATION_LABELS, "labels in a relation")
    work.require((len(distribution) + 4) * m * m, [p for _, p in distribution], "the marginals")
    return Solution(tuple(r for row in marginals(checked).matrix for r in row))


def _risk(distribution: Sequence[js.Outcome], loss: str, predicted: Ranking[int]) -> Solution:
    return Solution((expected_loss(_distribution(distribution), RANKING_LOSSES[loss], predicted),))


def _risk_minimizers(distribution: Sequence[js.Outcome], loss: str) -> Solution:
    checked = _distribution(distribution)
    work.require_enumeration(checked)
    optima = risk_minimizers(checked, RANKING_LOSSES[loss])
    return Solution((expected_loss(checked, RANKING_LOSSES[loss], optima.first()),), optima)


def _by_votes(votes: dict[int, Fraction]) -> Solution:
    return Solution(tuple(votes.values()), SortedOptima(votes))


def _weighted_voting(relation: Relation[int]) -> Solution:
    work.require_votes(relation)
    return _by_votes(weighted_votes(relation))


def _copeland(relation: Relation[int]) -> Solution:
    return _by_votes(hard_votes(relation))


def _kemeny(relation: Relation[int]) -> Solution:
    work.require(len(relation.labels) ** 2, chain(*relation.matrix), "adding the pairs")
    cycles = work.majority_cycles(relation)
    longest = max((len(cycle.labels) for cycle in cycles), default=0)
    if longest > ENUMERATED_CYCLE and has_solver():
        require_within(longest, MAX_SEARCHED_CYCLE, "labels in one majority cycle")
        return _kemeny_by_search(relation)
    work.require_kemeny(cycles)
    optima = kemeny(relation)
    return Solution((kendall_risk(relation, optima.first()),), optima)


def has_solver() -> bool:
    """Whether the `[solver]` extra is installed."""
    return find_spec("highspy") is not None


def _kemeny_by_search(relation: Relation[int]) -> Solution:
    found = kemeny_search(relation, time_limit=MAX_SEARCH_SECONDS)
    if found.stopped_by == "interrupt":
        raise KeyboardInterrupt
    if not found.optimal:
        raise LimitError(
            f"no Kemeny optimum was proved within the limits of the search ({found.stopped_by}; "
            f"it may take {MAX_SEARCH_SECONDS} s)"
        )
    if found.optima is None:
        return Solution((found.risk,), ListedOptima(relation.labels, [found.ranking]), False)
    return Solution((found.risk,), found.optima)


def _coupling(relation: Relation[int]) -> Solution:
    work.require_solves(relation, 1)
    return Solution(tuple(p for _, p in couple(relation).items()))


def _ric_p(relation: Relation[int]) -> Solution:
    # One order takes m solves, which shrink as the labels go: about m / 4 of the first.
    work.require_solves(relation, len(relation.labels) // 4 + 1)
    return Solution((), ric_p(relation, max_subsets=work.affordable_subsets(relation)))


OPERATIONS: Mapping[str, Operation] = {
    operation.name: operation
    for operation in (
        *(_loss(name, loss, "true") for name, loss in RANKING_LOSSES.items()),
        _loss("spearman_rho", spearman_rho, "true"),
        _loss("kendall_tau", kendall_tau, "true"),
        _loss("position_error", position.position_error, "target"),
        _loss("normalized_position_error", position.normalized_position_error, "target"),
        _loss("top_k", position.top_k, "target", "k"),
        _loss("weighted_position_error", position.weighted_position_error, "target", "weights"),
        _loss("search_cost", _search_cost, "target", "costs"),
        _loss("first_target_error", position.first_target_error, "targets"),
        _loss("last_target_error", position.last_target_error, "targets"),
        Operation("marginals", ("distribution",), _marginals, "relation"),
        Operation("risk", ("distribution", "loss", "predicted"), _risk),
        Operation("risk_minimizers", ("distribution", "loss"), _risk_minimizers, "optima", "risk"),
        Operation("weighted_voting", ("relation",), _weighted_voting, "optima", "scores"),
        Operation("copeland", ("relation",), _copeland, "optima", "scores"),
        Operation("kemeny", ("relation",), _kemeny, "optima", "risk"),
        Operation("coupling", ("relation",), _coupling, "vector"),
        Operation("ric_p", ("relation",), _ric_p, "optima"),
    )
}
NEED_TWO_LABELS = frozenset({"spearman_rho", "kendall_tau", "normalized_position_error"})


def operation_named(name: str) -> Operation:
    """The operation, or an error that lists them all."""
    if name not in OPERATIONS:
        raise InvalidInputError(
            f"there is no operation {js.abridged(repr(name))}; there are {', '.join(OPERATIONS)}"
        )
    return OPERATIONS[name]


def read_loss(value: object, what: str) -> str:
    """The name of one of the seven distances."""
    if not isinstance(value, str) or value not in RANKING_LOSSES:
        raise js.refusal(what, f"one of {', '.join(RANKING_LOSSES)}", value)
    return value


def _read_number_list(value: object, what: str) -> tuple[Fraction, ...]:
    listed = js.read_list(value, what)
    require_within(len(listed), js.MAX_LABELS, f"numbers in {what}")
    return js.read_numbers(listed, f"an entry of {what}")


FIELDS: Mapping[str, Callable[[object, str], Any]] = {
    "predicted": js.read_ranking,
    "true": js.read_ranking,
    "target": js.read_label,
    "targets": lambda value, what: tuple(js.read_labels(value, what)),
    "k": js.read_whole,
    "weights": _read_number_list,
    "costs": _read_number_list,
    "distribution": js.read_outcomes,
    "loss": read_loss,
    "relation": js.read_relation,
}


def read_input(operation: Operation, given: object) -> Input:
    """The operation's arguments, from the `input` of a request. Other fields are passed over."""
    if not isinstance(given, dict):
        raise js.refusal('"input"', f"an object with {', '.join(operation.fields)}", given)
    for field in operation.fields:
        if field not in given:
            raise InvalidInputError(f'{operation.name} needs "{field}" in its input')
    return {field: FIELDS[field](given[field], f'"{field}"') for field in operation.fields}


def read_limit(given: Mapping[str, object]) -> int:
    """How many optima a request asks for."""
    limit = js.read_whole(given.get("limit", DEFAULT_LIMIT), '"limit"')
    if limit < 0:
        raise js.refusal('"limit"', "0 or more", limit)
    return limit


def labels_in(given: Input) -> int:
    """m, the number of labels."""
    if "relation" in given:
        return len(given["relation"].labels)
    return len(given["predicted"] if "predicted" in given else given["distribution"][0].ranking)


def rows_of(entries: Sequence[Any]) -> list[list[Any]]:
    """A square matrix, from its entries row by row."""
    m = round(len(entries) ** 0.5)
    return [list(entries[i * m : (i + 1) * m]) for i in range(m)]


def spell_numbers(operation: Operation, numbers: Iterable[Fraction]) -> Any:
    """The numbers of a solution in their shape: one, a list or a matrix."""
    spelled = list(map(spell_number, numbers))
    if operation.result == "number" or operation.beside == "risk":
        return spelled[0]
    return rows_of(spelled) if operation.result == "relation" else spelled


def spell_result(operation: Operation, solution: Solution, limit: int = DEFAULT_LIMIT) -> Any:
    """The `result` of a reply, which lists the first `limit` optima."""
    if solution.optima is None:
        return spell_numbers(operation, solution.numbers)
    if not solution.complete:
        raise LimitError("the optima are past the limit of what the search can count")
    count = solution.optima.count
    listed = min(count, limit)
    size = listed * len(solution.optima.labels)
    require_within(size, MAX_LISTED_LABELS, 'labels in the listed orders (lower "limit")')
    result = {
        "count": spell_number(count),
        "orders": [list(ranking.order) for ranking in islice(solution.optima, listed)],
    }
    if operation.beside:
        result[operation.beside] = spell_numbers(operation, solution.numbers)
    return result
