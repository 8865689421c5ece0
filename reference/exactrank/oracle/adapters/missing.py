"""Checking what a function does with NaN among its scores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal, TypeAlias

from exactrank import InvalidInputError
from exactrank.oracle.adapters.function import Function
from exactrank.oracle.engine.candidate import Reply
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.answer import CONVENTION
from exactrank.oracle.kinds.calling import Arithmetic
from exactrank.oracle.kinds.field import Choice
from exactrank.oracle.kinds.scores import NOT_FINITE, ScoresField
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.oracle.report import Counterexample, Report

NanPolicy: TypeAlias = Literal["propagate", "omit", "raise"]

_SIZES, _CASES_OF_A_SIZE = 8, 10
_NO_VALUE = ("nan", "None")


def policies_of(operation: Operation, arithmetic: Arithmetic) -> tuple[NanPolicy, ...]:
    """An order cannot be NaN, and leaving a label out has one meaning only among scores alone."""
    scores = [isinstance(f, ScoresField) for f in operation.fields if not isinstance(f, Choice)]
    if arithmetic == "exact" or not any(scores):
        return ()
    if operation.result.has_optima:
        return ("raise",)
    return ("propagate", "omit", "raise") if all(scores) else ("propagate", "raise")


def with_nan(report: Report, function: Function, plan: Plan, policy: NanPolicy) -> Report:
    """The report of a check that has passed, after the cases with NaN."""
    holes = _holes(function, replace(plan, max_labels=report.largest))
    asked = [(holed, case, rest, holed.ask([case])[0]) for holed, case, rest in holes]
    if not asked:
        return replace(report, status="failed", notes=("no case with NaN fits these sizes",))

    def problems(policy: NanPolicy) -> list[str | None]:
        return [_problem(policy, holed, rest, reply) for holed, _, rest, reply in asked]

    report = replace(report, cases=report.cases + len(asked))
    for (holed, case, rest, reply), problem in zip(asked, problems(policy), strict=True):
        if problem:
            given = case.input.to_json()
            for name, label in holed.calling.missing:
                scores = given[name]
                assert isinstance(scores, list)
                scores[label] = "NaN"
            wanted = {"propagate": "NaN", "raise": "an exception"}.get(policy)
            right = wanted or plan.operation.result.excerpt(rest.solution)
            found = Counterexample(
                case.m, given, right, reply.raw, problem, holed.code([case], case)
            )
            kept = [p for p in policies_of(plan.operation, plan.arithmetic) if not any(problems(p))]
            cause = f'{CONVENTION}: it is right with nan="{kept[0]}"' if kept else None
            return replace(report, status="failed", counterexample=found, diagnosis=cause)
    lacked = tuple("infinite scores" if gap == NOT_FINITE else gap for gap in report.not_covered)
    return replace(
        report, covered=(*report.covered, f"NaN in {len(asked)} cases"), not_covered=lacked
    )


def _holes(function: Function, plan: Plan) -> Iterator[tuple[Function, Case, Case]]:
    """The function with some scores as NaN, a case, and the case without those labels."""
    names = [field.name for field in plan.operation.fields if isinstance(field, ScoresField)]
    sizes = plan.sizes()
    least = sizes[0] if len(sizes) > 1 else plan.operation.sizes.least  # of the labels without NaN
    for m in islice((m for m in sizes if m > least), _SIZES):
        for i, case in enumerate(plan.cases(m)[:_CASES_OF_A_SIZE]):
            if function.ask([case])[0].fault:  # it declines the case even without NaN
                continue
            one = [((name, i % m),) for name in names]
            for missing in [*one, ((names[0], i % m), (names[-1], (i + 1) % m))]:
                kept = [label for label in range(m) if label not in {at for _, at in missing}]
                if len(kept) >= least and (rest := plan.case(case.input.restricted(kept))):
                    yield (
                        replace(function, calling=replace(function.calling, missing=missing)),
                        case,
                        rest,
                    )


def _problem(policy: NanPolicy, holed: Function, rest: Case, reply: Reply) -> str | None:
    raised = reply.raw is None  # a function that returns None has the answer "None"
    if policy == "raise":
        return None if raised else "a score is NaN, so it should raise an exception"
    if raised:
        return reply.message
    result = reply.raw
    if policy == "propagate":
        spread = all(
            entry in _NO_VALUE for entry in (result if isinstance(result, list) else [result])
        )
        return None if spread else "a score is NaN, so the whole answer should be"
    if isinstance(result, list):
        holes = {label for _, label in holed.calling.missing}
        if any((entry in _NO_VALUE) != (label in holes) for label, entry in enumerate(result)):
            return "just the labels whose score is NaN should have NaN in the answer"
        result = [entry for entry in result if entry not in _NO_VALUE]
    try:
        answer = reply.answer or rest.operation.result.take(result, rest.m, holed.calling)
    except InvalidInputError as error:
        return f"the answer is malformed: {error}"
    problem = rest.judge(answer, holed.tolerance)
    return problem and f"without the labels that have a NaN, {problem}"
