"""Test vectors: the cases of a check with their right answers, for use without this package."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactrank.formats.numbers import spell_number
from exactrank.oracle import known
from exactrank.oracle.cases import FIRST_OVERFLOW, Case, Plan
from exactrank.oracle.json_values import in_full, spell, to_json
from exactrank.oracle.operations import DEFAULT_LIMIT, read_input, read_limit, spell_result

VERSION = 1
ORDERS_OF_A_LARGE_TIE = 10
_LARGEST_RANKING, _LARGEST_MATRIX = 257, 65


def vector_file(plan: Plan) -> tuple[str, int]:
    """The text of one operation's file, with a case on each line, and the number of cases."""
    name, number = plan.operation.name, in_full if plan.dyadic else spell_number

    def lines(kind: str, entries: list[tuple[list[str], Any, Any]]) -> str:
        cases = (
            {"id": f"{name}{kind}-{i}", "flags": flags, "input": spell(given, number), "expect": to}
            for i, (flags, given, to) in enumerate(entries, start=1)
        )
        return ",\n".join(map(to_json, cases))

    valid = list(_valid(plan))
    refusal = {"kind": "invalid_input"}
    invalid = [([flag], given, refusal) for flag, given in known.invalid_inputs(plan.operation)]
    header = {
        "version": VERSION,
        "op": name,
        "seed": plan.seed,
        "arithmetic": "float" if plan.dyadic else "exact",
        "count": len(valid),
    }
    body = f'"cases": [\n{lines("", valid)}\n],\n"invalid": [\n{lines("-invalid", invalid)}\n]'
    return f"{to_json(header)[:-1]},\n{body}}}\n", len(valid)


def _valid(plan: Plan) -> Iterator[tuple[list[str], Any, Any]]:
    operation = plan.operation
    for case in _cases(plan):
        optima = case.solution.optima
        many = optima is not None and optima.count * case.m > 5 * DEFAULT_LIMIT
        given = case.input | ({"limit": ORDERS_OF_A_LARGE_TIE} if many else {})
        yield list(case.flags), given, spell_result(operation, case.solution, read_limit(given))
    for flag, given in known.fine_print(operation):
        solution = operation.solve(**read_input(operation, spell(given)))
        yield [flag], given, spell_result(operation, solution, read_limit(given))


def _cases(plan: Plan) -> Iterator[Case]:
    """Files stay small: of the largest sizes they hold only the first that overflows 32 bits."""
    operation = plan.operation
    square = "relation" in operation.fields or operation.result == "relation"
    plan = replace(plan, search=False)
    for m in plan.sizes():
        if m <= (_LARGEST_MATRIX if square else _LARGEST_RANKING):
            yield from plan.cases(m)
        elif m == FIRST_OVERFLOW.get(operation.name):
            yield from (case for case in plan.cases(m) if "overflow" in case.flags)
