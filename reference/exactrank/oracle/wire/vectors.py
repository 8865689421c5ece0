"""Test vectors: the cases of a check with their right answers, for use without this package."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from exactrank.numerals import spell_number
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import JsonObject, in_full, to_json
from exactrank.oracle.kinds.orders import DEFAULT_LIMIT, read_limit
from exactrank.oracle.operations.operation import Case

VERSION = 1
ORDERS_OF_A_LARGE_TIE = 10

Entry: TypeAlias = tuple[Sequence[str], JsonObject, object]
"""The flags, the input and what to expect."""


def vector_file(plan: Plan) -> tuple[str, int]:
    """The text of one operation's file, with a case on each line, and the number of cases."""
    name, exact = plan.operation.name, plan.arithmetic == "exact"
    number = spell_number if exact else in_full

    def lines(kind: str, entries: Iterable[Entry]) -> str:
        return ",\n".join(
            to_json({"id": f"{name}{kind}-{i}", "flags": list(flags), "input": given, "expect": to})
            for i, (flags, given, to) in enumerate(entries, start=1)
        )

    valid, refusal = list(_valid(plan, number)), {"kind": "invalid_input"}
    invalid = [
        ([flag], given, refusal)
        for flag, given in plan.operation.invalid(plan.conventions()[0], number)
    ]
    header = {
        "version": VERSION,
        "op": name,
        "seed": plan.seed,
        "arithmetic": "exact" if exact else "float",
        "count": len(valid),
    }
    body = f'"cases": [\n{lines("", valid)}\n],\n"invalid": [\n{lines("-invalid", invalid)}\n]'
    return f"{to_json(header)[:-1]},\n{body}}}\n", len(valid)


def _valid(plan: Plan, number: Callable[[Fraction], object]) -> Iterator[Entry]:
    operation = plan.operation
    for case in _cases(replace(plan, long_cycles=False)):
        given, optima = case.input.spelled(number), case.solution.optima
        if optima is not None and optima.count * case.m > 5 * DEFAULT_LIMIT:
            given["limit"] = ORDERS_OF_A_LARGE_TIE
        yield case.flags, given, operation.result.spell(case.solution, read_limit(given))
    for flag, given in operation.fine_print(plan.conventions()[0], number):
        solution = operation.solve(operation.read(given))
        yield [flag], given, operation.result.spell(solution, read_limit(given))


def _cases(plan: Plan) -> Iterator[Case]:
    """Files stay small: of the largest sizes they hold only the first that overflows 32 bits."""
    for m in plan.sizes():
        if m <= plan.operation.sizes.in_vectors:
            yield from plan.cases(m)
        elif m == plan.operation.sizes.overflow:
            yield from (case for case in plan.cases(m) if "overflow" in case.flags)
