"""What only a function is asked, once it has passed the ordinary cases: the edges, and NaN."""

import random
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Literal, TypeAlias

from exactrank import InvalidInputError
from exactrank.oracle.adapters.function import NO_VALUE, Function
from exactrank.oracle.engine.candidate import Observation, Reply, Stopwatch, observe
from exactrank.oracle.engine.explanation import explained
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.answer import CONVENTION
from exactrank.oracle.kinds.calling import Arithmetic
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.scores import NAN_SCORES, ScoresField
from exactrank.oracle.operations.operation import Case, Edge, Operation
from exactrank.oracle.report import Counterexample, Report

NanPolicy: TypeAlias = Literal["propagate", "omit", "raise"]

_SIZES, _CASES_OF_A_SIZE = 8, 10
_EDGE_SECONDS = 1


def with_edges(report: Report, function: Function, plan: Plan) -> Report:
    """The report of a check that has passed, after the edges of its operation."""
    answered, refused, lacked = [], [], list(report.not_covered)
    for edge in plan.operation.cases.edges:
        own = edge_plan(edge, plan)
        lenient = replace(function, operation=own.operation, may_raise=True)
        cases = edge_cases(edge, function, replace(plan, max_labels=report.largest))
        with warnings.catch_warnings(action="ignore"):
            observed = _observed(lenient, cases)
            judged = [seen for seen in observed if not seen.declined]
            if any(seen.problem for seen in judged):
                cause = f"an edge: it is right on the ordinary inputs, but not with {edge.name}"
                failed = Report(report.op, "failed", len(judged), report.largest, call=report.call)
                return explained(failed, lenient, own, judged, f"{cause}, where it may also raise")
        report = replace(report, cases=report.cases + len(judged))
        answered += [edge.name] if judged else []
        refused += [edge.name] if observed and not judged else []
        lacked = [gap for gap in lacked if gap != edge.name] + ([] if observed else [edge.name])
    had = [
        f"{how} {', '.join(names)}"
        for how, names in (("edges:", answered), ("it raises on", refused))
        if names
    ]
    return replace(report, covered=(*report.covered, *had), not_covered=tuple(lacked))


def edge_plan(edge: Edge, plan: Plan) -> Plan:
    """The plan whose cases, however they are shrunk, are all on this edge and on no other."""
    operation = plan.operation

    def wanted(x: Input) -> bool:
        if not edge.holds(x):
            return False
        if edge.is_undefined:
            return x.m >= operation.sizes.least
        return operation.cases.wanted(x)

    solve = partial(edge.solve, operation) if edge.solve else operation.solve
    cases = replace(operation.cases, wanted=wanted)
    return replace(plan, operation=replace(operation, solve=solve, cases=cases))


def edge_cases(edge: Edge, function: Function, plan: Plan) -> Iterator[Case]:
    """Cases on the edge, at the first sizes of the plan and at two larger ones."""
    own, rng, sizes = edge_plan(edge, plan), random.Random(plan.seed), plan.sizes()
    for m in [*sizes[:6], *(m for m in sizes[6:] if m in (17, 33))]:
        ordinary = plan.plain_cases(m, 12 if m <= 33 else 1)
        made = (
            given for case in ordinary for given in edge.made(case.input, rng, function.calling)
        )
        cases = list({case.input.values: case for case in map(own.case, made) if case}.values())
        yield from rng.sample(cases, min(len(cases), 40 if m <= 8 else 8))


def _observed(function: Function, cases: Iterator[Case]) -> list[Observation]:
    """Slow code is asked fewer. Infinity can make code hang, which is a failure."""
    observed: list[Observation] = []
    current: list[Case] = []

    def ask() -> bool:
        watch = Stopwatch()
        for case in cases:
            current[:] = [case]
            observed.extend(observe(function, [case]))
            if len(observed) >= _CASES_OF_A_SIZE and watch.is_past(_EDGE_SECONDS):
                break
        return True

    if not function.guarded(ask, otherwise=False):
        return [*observed, Observation(current[0], current, Reply(fault="hang"), "it hangs")]
    return observed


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
    lacked = tuple(gap for gap in report.not_covered if gap != NAN_SCORES)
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
            entry in NO_VALUE for entry in (result if isinstance(result, list) else [result])
        )
        return None if spread else "a score is NaN, so the whole answer should be"
    if isinstance(result, list):
        holes = {label for _, label in holed.calling.missing}
        if any((entry in NO_VALUE) != (label in holes) for label, entry in enumerate(result)):
            return "just the labels whose score is NaN should have NaN in the answer"
        result = [entry for entry in result if entry not in NO_VALUE]
    try:
        answer = reply.answer or rest.operation.result.take(result, rest.m, holed.calling)
    except InvalidInputError as error:
        return f"the answer is malformed: {error}"
    problem = rest.judge(answer, holed.tolerance)
    return problem and f"without the labels that have a NaN, {problem}"
