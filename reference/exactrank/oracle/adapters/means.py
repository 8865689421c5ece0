"""Checking that a function of several rows returns the mean of their results."""

import random
import statistics
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from operator import mul

from exactrank.oracle.adapters.edges import edge_cases, edge_plan
from exactrank.oracle.adapters.function import BATCH, NO_VALUE, Function
from exactrank.oracle.engine.candidate import Reply, Stopwatch, observe
from exactrank.oracle.engine.explanation import explained
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.answer import shown
from exactrank.oracle.kinds.numeric import WIDEST_BOUNDS
from exactrank.oracle.kinds.scores import RELEVANCE
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import Counterexample, Report

_SECONDS = 2
_MEANS_OF_A_SIZE = 6
_SPOILED = "wrong mean: a row with no defined result must be left out, count as 0 or 1, or give NaN"


def with_means(report: Report, function: Function, plan: Plan) -> Report:
    """The report of a check that has passed on single rows, after batches of several."""
    if function.calling.returns == "log":
        return replace(report, not_covered=(*report.not_covered, "a mean of logarithms"))
    plan, watch = replace(plan, max_labels=report.largest), Stopwatch()
    asked: list[tuple[list[Case], Reply]] = []
    with warnings.catch_warnings(action="ignore"):
        for rows in _batches(function, plan):
            if len(asked) >= _MEANS_OF_A_SIZE and watch.is_past(_SECONDS) and len(rows) < BATCH:
                continue
            on_an_edge = any(row.operation is not plan.operation for row in rows)
            seen = observe(replace(function, may_raise=on_an_edge), rows)
            if not seen[0].reply.is_mean and any(one.problem for one in seen):
                return explained(replace(report, status="failed"), function, plan, seen)
            asked += [] if any(one.declined for one in seen) else [(rows, seen[0].reply)]
        wrong = [rows for rows, reply in asked if _problem(function, rows, reply)]
        if wrong:
            found = _counterexample(function, min(wrong, key=len))
            defined = [(rows, reply) for rows, reply in asked if not _undefined(rows)]
            cause = _SPOILED if all(map(_undefined, wrong)) else _diagnosis(function, defined)
            note = f"each row is right alone, but {len(wrong)} of {len(asked)} batches are wrong"
            return replace(
                report, status="failed", counterexample=found, diagnosis=cause, notes=(note,)
            )
    if not asked:
        return replace(report, not_covered=(*report.not_covered, "batches of several rows"))
    had = f"batches of up to {max(len(rows) for rows, _ in asked):,} rows"
    return replace(report, cases=report.cases + len(asked), covered=(*report.covered, had))


def _batches(function: Function, plan: Plan) -> Iterator[list[Case]]:
    """Rows that share their settings and their shape, some with a row on an edge."""
    rng, sizes = random.Random(plan.seed), plan.sizes()
    lenient = replace(function, may_raise=True)
    edges = [edge for edge in plan.operation.cases.edges if edge.in_batches]
    for i, m in enumerate([m for m in sizes if m >= 3][:4] or sizes[-1:]):
        pool = plan.plain_cases(m, 60)
        at_m = replace(plan, min_labels=m, max_labels=m)
        on_edges = [
            (edge_plan(edge, plan), case)
            for edge in edges
            for case in islice(edge_cases(edge, function, at_m), 2)
            if lenient.ask([case])[0].answer
        ]
        for j, first in enumerate(pool[:_MEANS_OF_A_SIZE]):
            shared = first.input.only(field for field in first.input if field.shared)
            ordinary, special = (
                [
                    c
                    for own, case in some
                    if (c := own.case(case.input | shared))
                    and function.shape(c) == function.shape(first)
                ]
                for some in ([(plan, case) for case in pool], on_edges)
            )
            # Two of the batches are long, and end in a partial chunk.
            long = [BATCH + 3, function.max_batch] if i == 0 and j < 2 else []
            batches = [rng.choices(ordinary, k=n) for n in (2, 3, 5, *long)]
            batches += [[first, row, *rng.choices(ordinary)] for row in special]
            yield from (rows[: function.max_batch] for rows in batches if function.max_batch > 1)


def _values(rows: Sequence[Case]) -> list[Fraction]:
    return [row.solution.numbers[0] for row in rows]


def _slack(function: Function, rows: Sequence[Case]) -> Fraction:
    tolerance = function.tolerance
    share = tolerance.value + (rows[0].m + len(rows)) * tolerance.epsilon
    return max(WIDEST_BOUNDS, tolerance.underflow, share * statistics.mean(r.scale for r in rows))


def _undefined(rows: Sequence[Case]) -> int:
    return sum(row.solution.undefined for row in rows)


def _problem(function: Function, rows: Sequence[Case], reply: Reply) -> str | None:
    """The rows whose result is undefined may be left out, or all count as 0, as 1 or as NaN."""
    n, undefined = len(rows), _undefined(rows)
    if undefined and reply.raw in (None, *NO_VALUE):
        return None
    if not reply.is_mean or reply.answer is None or not reply.answer.numbers:
        return reply.message or None
    (got,), slack = reply.answer.numbers, _slack(function, rows)
    defined = [row.solution for row in rows if not row.solution.undefined]
    low, high = sum(_values(rows), Fraction(0)), sum(x.upper or x.numbers[0] for x in defined)
    for ones, count in ((0, n), (undefined, n), (0, n - undefined)):
        if low - n * slack <= got * count - ones <= high + n * slack:
            return None
    return f"the answer is {shown(got)}, but the mean of the {n:,} rows is {shown(low / n)}"


def _counterexample(function: Function, rows: list[Case]) -> Counterexample:
    """The batch is shortened while it stays wrong."""
    reply = function.ask(rows)[0]
    for cut in (1 << i for i in reversed(range(len(rows).bit_length()))):
        for fewer in (rows[:-cut], rows[cut:]):
            if len(fewer) > 1 and _problem(function, fewer, again := function.ask(fewer)[0]):
                rows, reply = fewer, again
                break
    right = shown(statistics.mean(_values(rows)))
    problem = _problem(function, rows, reply) or "the mean is wrong, though not when asked again"
    given = {"rows": [row.input.to_json() for row in rows]}
    return Counterexample(
        rows[0].m, given, right, reply.raw, problem, function.printing(rows, right)
    )


def _pooled(rows: Sequence[Case]) -> Fraction:
    weights = [row.m - row.input[RELEVANCE].count(0) for row in rows]
    return Fraction(sum(map(mul, weights, _values(rows))), sum(weights))


_NOT_THE_MEAN: dict[str, Callable[[Sequence[Case]], Fraction]] = {
    "the rows are added up": lambda rows: sum(_values(rows), Fraction(0)),
    "it is 1 over the mean rank, not the mean of 1 over each": lambda rows: (
        1 / statistics.mean(1 / x for x in _values(rows))
    ),
    "the ranks are added up over the rows": lambda rows: (
        1 / sum((1 / x for x in _values(rows)), Fraction(0))
    ),
    "only the first row counts": lambda rows: _values(rows)[0],
    "only the last row counts": lambda rows: _values(rows)[-1],
    "it is the median": lambda rows: statistics.median(_values(rows)),
    "it is the greatest": lambda rows: max(_values(rows)),
    "the rows that score 0 are left out": lambda rows: statistics.mean(filter(None, _values(rows))),
    "the rows are pooled, so each weighs as its relevant labels": _pooled,
}


def _diagnosis(function: Function, asked: Sequence[tuple[list[Case], Reply]]) -> str | None:
    """A formula is excused the batches on which it is undefined."""
    causes = []
    for meaning, formula in _NOT_THE_MEAN.items():
        fits, explains = True, False
        for rows, reply in asked:
            with suppress(ZeroDivisionError, KeyError, statistics.StatisticsError):
                value, numbers = formula(rows), reply.answer and reply.answer.numbers
                fits &= bool(
                    numbers and abs(numbers[0] - value) <= len(rows) * _slack(function, rows)
                )
                explains |= _problem(function, rows, reply) is not None
        if fits and explains:
            causes.append(f"wrong mean: {meaning}")
    return "; or ".join(causes) or None
