"""What only a function is asked, after the ordinary cases: edges, NaN, means and huge arrays."""

import math
import random
import statistics
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from operator import mul
from typing import Any, Literal, TypeAlias

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.adapters.function import BATCH, NO_VALUE, Function, raised
from exactrank.oracle.engine.candidate import Observation, Reply, Stopwatch, observe
from exactrank.oracle.engine.explanation import failure_report
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.answer import Tolerance, Value, any_of, shown, solution_of
from exactrank.oracle.kinds.bugs import Cause
from exactrank.oracle.kinds.calling import Parameter, real_number, to_builtins
from exactrank.oracle.kinds.field import Input, with_entry
from exactrank.oracle.kinds.numeric import WIDEST_BOUNDS
from exactrank.oracle.kinds.scores import NAN, NAN_SCORES, relevant_labels, score_fields
from exactrank.oracle.operations.operation import Case, Edge
from exactrank.oracle.report import Counterexample, Report, noted
from exactrank.scalar import Exact

NanPolicy: TypeAlias = Literal["propagate", "omit", "raise"]

_NAN_SIZES, _CASES_OF_A_SIZE, _MEANS_OF_A_SIZE = 8, 10, 6
_SECONDS_OF_AN_EDGE, _SECONDS_OF_THE_MEANS = 1, 2
_SPOILED = "wrong mean: a row with no defined result must be left out, count as 0 or 1, or give NaN"
HUGE_SIZES = (2**18 + 3, 2**21 + 3, 2**24 + 4097)
"""A thorough check's sizes past the ladder, where float32 runs out. The scores stay in arrays."""
_SECONDS_OF_A_HUGE_CALL = 90
"""A size is asked if a power law through the two before predicts an answer in so long."""
_LEAST_POWER, _CLEARLY_TIMED = 1.2, 0.1
_IN_FLOAT32 = "rounding: the answer is in float32, which holds halves only up to 2^23"


def with_extra_cases(
    report: Report, function: Function, plan: Plan, nan: NanPolicy | None
) -> Report:
    """The report after each group of them, up to the size reached, for as long as it passes."""
    plan = replace(plan, max_labels=report.largest)
    with warnings.catch_warnings(action="ignore"):
        if report.status == "passed" and function.calling.batched == "row":
            report = with_means(report, function, plan)
        if report.status == "passed":
            report = _with_edges(report, function, plan)
    if report.status == "passed" and nan:
        report = _with_nan(report, function, plan, nan)
    return report


def _with_edges(report: Report, function: Function, plan: Plan) -> Report:
    answered, refused, lacked = [], [], list(report.not_covered)
    for edge in plan.operation.cases.edges:
        own = _edge_plan(edge, plan)
        lenient = replace(function, operation=own.operation, may_raise=True)
        observed = _ask_while_quick(lenient, _edge_cases(edge, function, plan))
        judged = [seen for seen in observed if not seen.declined]
        if any(seen.problem for seen in judged):
            cause = f"an edge: it is right on the ordinary inputs, but not with {edge.name}"
            failed = Report(report.op, "failed", len(judged), report.largest, call=report.call)
            return failure_report(failed, lenient, own, judged, f"{cause}, where it may also raise")
        report = replace(report, cases=report.cases + len(judged))
        answered += [edge.name] if judged else []
        refused += [edge.name] if observed and not judged else []
        lacked = [gap for gap in lacked if gap != edge.name] + ([] if observed else [edge.name])
    had = [f"edges: {', '.join(answered)}"] if answered else []
    had += [f"it raises on {', '.join(refused)}"] if refused else []
    return replace(report, covered=(*report.covered, *had), not_covered=tuple(lacked))


def _edge_plan(edge: Edge, plan: Plan) -> Plan:
    """The plan whose cases, however they are shrunk, are all on this edge and on no other."""
    operation = plan.operation

    def precondition(x: Input) -> bool:
        if edge.undefined:
            return edge.holds(x) and x.m >= operation.sizes.least
        return edge.holds(x) and operation.cases.precondition(x)

    def solve(x: Input) -> Value:
        if not edge.undefined:
            return edge.solve(operation, x) if edge.solve else operation.solve(x)
        stated = f"NaN, None or {' or '.join(map(str, edge.undefined))}, as the result is undefined"
        return replace(any_of(list(map(solution_of, edge.undefined)), stated), undefined=True)

    cases = replace(operation.cases, precondition=precondition)
    return replace(plan, operation=replace(operation, solve=solve, cases=cases))


def _edge_cases(edge: Edge, function: Function, plan: Plan) -> Iterator[Case]:
    """Cases on the edge, at the first sizes of the plan and at two larger ones."""
    own, rng, sizes = _edge_plan(edge, plan), random.Random(plan.seed), plan.sizes()
    for m in [*sizes[:6], *(m for m in sizes[6:] if m in (17, 33))]:
        ordinary = plan.ordinary_cases(m, 12 if m <= 33 else 1)
        made = (x for case in ordinary for x in edge.generate(case.input, rng, function.calling))
        cases = list({case.input.values: case for case in map(own.case, made) if case}.values())
        yield from rng.sample(cases, min(len(cases), 40 if m <= 8 else 8))


def _ask_while_quick(function: Function, cases: Iterator[Case]) -> list[Observation]:
    """Slow code is asked fewer. Infinity can make code hang, which is a failure."""
    observed: list[Observation] = []
    current: list[Case] = []

    def ask() -> bool:
        watch = Stopwatch()
        for case in cases:
            current[:] = [case]
            observed.extend(observe(function, [case]))
            if len(observed) >= _CASES_OF_A_SIZE and watch.is_past(_SECONDS_OF_AN_EDGE):
                break
        return True

    if not function.guarded(ask, otherwise=False):
        return [*observed, Observation(current[0], current, Reply(fault="hang"), "it hangs")]
    return observed


def nan_policies(plan: Plan) -> tuple[NanPolicy, ...]:
    """An order cannot be NaN, and leaving a label out has one meaning only among scores alone."""
    operation, scores = plan.operation, score_fields(plan.operation.fields)
    if plan.arithmetic == "exact" or not scores:
        return ()
    if operation.result.has_optima:
        return ("raise",)
    only_scores = len(scores) + len(operation.choices) == len(operation.fields)
    return ("propagate", "omit", "raise") if only_scores else ("propagate", "raise")


def _with_nan(report: Report, function: Function, plan: Plan, policy: NanPolicy) -> Report:
    asked = [(case, rest, function.ask([case])[0]) for case, rest in _nan_cases(function, plan)]
    if not asked:
        return replace(report, status="failed", notes=("no case with NaN fits these sizes",))
    report = replace(report, cases=report.cases + len(asked))
    for case, rest, reply in asked:
        if problem := _nan_problem(policy, function, case, rest, reply):
            wanted = {"propagate": "NaN", "raise": "an exception"}.get(policy)
            right = wanted or plan.operation.result.excerpt(rest.solution)
            code = function.printing(function.literals([case]))
            found = Counterexample(case.m, case.input.to_json(), right, reply.raw, problem, code)
            for other in nan_policies(plan):
                if not any(_nan_problem(other, function, *one) for one in asked):
                    cause = f'{Cause.CONVENTION}: it is right with nan="{other}"'
                    return replace(report, status="failed", counterexample=found, diagnosis=cause)
            return replace(report, status="failed", counterexample=found)
    had = (*report.covered, f"NaN in {len(asked)} cases")
    lacked = tuple(gap for gap in report.not_covered if gap != NAN_SCORES)
    return replace(report, covered=had, not_covered=lacked)


def _nan_cases(function: Function, plan: Plan) -> Iterator[tuple[Case, Case]]:
    """A case in which one or two scores are NaN, and the case without those labels."""
    fields, sizes = score_fields(plan.operation.fields), plan.sizes()
    least = sizes[0] if len(sizes) > 1 else plan.operation.sizes.least  # of the labels without NaN
    for m in islice((m for m in sizes if m > least), _NAN_SIZES):
        for i, case in enumerate(plan.cases(m)[:_CASES_OF_A_SIZE]):
            if function.ask([case])[0].fault:  # it declines the case even without NaN
                continue
            singles = [[(field, i % m)] for field in fields]
            for missing in [*singles, [(fields[0], i % m), (fields[-1], (i + 1) % m)]]:
                given, kept = case.input, sorted(set(range(m)) - {label for _, label in missing})
                for field, label in missing:
                    given |= field(with_entry(given[field], label, NAN))
                if len(kept) >= least and (rest := plan.case(given.restricted(kept))):
                    yield Case(plan.operation, given), rest


def _nan_problem(policy: str, function: Function, case: Case, rest: Case, reply: Reply) -> str:
    result = reply.raw  # a function that returns None has the answer "None"
    if policy == "raise":
        return "" if result is None else "a score is NaN, so it should raise an exception"
    if result is None:
        return reply.message
    is_nan = [entry in NO_VALUE for entry in (result if isinstance(result, list) else [result])]
    if policy == "propagate":
        return "" if all(is_nan) else "a score is NaN, so the whole answer should be"
    if isinstance(result, list):
        if is_nan != [score == NAN for score in case.input[score_fields(case.input)[0]]]:
            return "just the labels whose score is NaN should have NaN in the answer"
        result = [entry for entry in result if entry not in NO_VALUE]
    try:
        answer = reply.answer or rest.operation.result.from_python(result, rest.m, function.calling)
    except InvalidInputError as error:
        return f"the answer is malformed: {error}"
    problem = rest.judge(answer, function.tolerance)
    return f"without the labels that have a NaN, {problem}" if problem else ""


def with_means(report: Report, function: Function, plan: Plan) -> Report:
    """A function of several rows must return the mean of their results."""
    if function.calling.returns == "log":
        return replace(report, not_covered=(*report.not_covered, "a mean of logarithms"))
    means: list[_Mean] = []
    watch = Stopwatch()
    for rows in _batches(function, plan):
        late = len(means) >= _MEANS_OF_A_SIZE and watch.is_past(_SECONDS_OF_THE_MEANS)
        if late and len(rows) < BATCH:
            continue
        on_an_edge = any(row.operation is not plan.operation for row in rows)
        seen = observe(replace(function, may_raise=on_an_edge), rows)
        if not seen[0].reply.is_mean and any(one.problem for one in seen):
            return failure_report(report, function, plan, seen)
        if not any(one.declined for one in seen):
            means.append(_Mean(rows, seen[0].reply, function.tolerance))
    if not means:
        return replace(report, not_covered=(*report.not_covered, "batches of several rows"))
    if not (wrong := [mean for mean in means if mean.problem]):
        had = f"batches of up to {max(len(mean.rows) for mean in means):,} rows"
        return replace(report, cases=report.cases + len(means), covered=(*report.covered, had))
    return replace(
        report,
        status="failed",
        counterexample=_shortened(function, min((mean.rows for mean in wrong), key=len)),
        diagnosis=_SPOILED if all(mean.undefined for mean in wrong) else _diagnosis(means),
        notes=(f"each row is right alone, but {len(wrong)} of {len(means)} batches are wrong",),
    )


def _batches(function: Function, plan: Plan) -> Iterator[list[Case]]:
    """Rows that share their settings and their shape, some with a row on an edge."""

    def beside(first: Case, own: Plan, cases: Iterable[Case]) -> list[Case]:
        settings = first.input.only(field for field in first.input if field.shared)
        changed = filter(None, (own.case(case.input | settings) for case in cases))
        return [case for case in changed if function.batch_key(case) == function.batch_key(first)]

    rng, sizes = random.Random(plan.seed), plan.sizes()
    lenient = replace(function, may_raise=True)
    for i, m in enumerate([m for m in sizes if m >= 3][:4] or sizes[-1:]):
        pool, at_m = plan.ordinary_cases(m, 60), replace(plan, min_labels=m, max_labels=m)
        on_edges = [
            (_edge_plan(edge, plan), case)
            for edge in plan.operation.cases.edges
            if edge.in_batches
            for case in islice(_edge_cases(edge, function, at_m), 2)
            if lenient.ask([case])[0].answer
        ]
        for j, first in enumerate(pool[:_MEANS_OF_A_SIZE]):
            ordinary = beside(first, plan, pool)
            # Two of the batches are long, and end in a partial chunk.
            long = [BATCH + 3, function.max_batch] if i == 0 and j < 2 else []
            batches = [rng.choices(ordinary, k=n) for n in (2, 3, 5, *long)]
            for own, case in on_edges:
                batches += [[first, x, *rng.choices(ordinary)] for x in beside(first, own, [case])]
            yield from (rows[: function.max_batch] for rows in batches if function.max_batch > 1)


class _Mean:
    """The reply to a batch, the right `values` of its rows, and the `problem` if there is one."""

    def __init__(self, rows: list[Case], reply: Reply, tolerance: Tolerance) -> None:
        self.rows, self.reply, self.values = rows, reply, [row.solution.numbers[0] for row in rows]
        self.undefined = sum(row.solution.undefined for row in rows)
        self.got = reply.answer.numbers if reply.is_mean and reply.answer else None
        share = tolerance.value + (rows[0].m + len(rows)) * tolerance.epsilon
        rounding = share * statistics.mean(row.scale for row in rows)
        self.slack = len(rows) * max(WIDEST_BOUNDS, tolerance.underflow, rounding)
        self.problem = self._problem()

    def _problem(self) -> str | None:
        """The rows whose result is undefined may be left out, or all count as 0, as 1 or as NaN."""
        if self.undefined and self.reply.raw in (None, *NO_VALUE):
            return None
        if not self.got:
            return self.reply.message or None
        (got,), n, low = self.got, len(self.rows), sum(self.values, Fraction(0))
        defined = (row.solution for row in self.rows if not row.solution.undefined)
        high = sum(solution.upper or solution.numbers[0] for solution in defined)
        for ones, count in ((0, n), (self.undefined, n), (0, n - self.undefined)):
            if low - self.slack <= got * count - ones <= high + self.slack:
                return None
        return f"the answer is {shown(got)}, but the mean of the {n:,} rows is {shown(low / n)}"


def _shortened(function: Function, rows: list[Case]) -> Counterexample:
    """The batch is shortened while it stays wrong."""

    def ask(some: list[Case]) -> _Mean:
        return _Mean(some, function.ask(some)[0], function.tolerance)

    mean = ask(rows)
    for cut in (1 << i for i in reversed(range(len(rows).bit_length()))):
        fewer = (ask(some) for some in (mean.rows[:-cut], mean.rows[cut:]) if len(some) > 1)
        mean = next((again for again in fewer if again.problem), mean)
    right, rows = shown(statistics.mean(mean.values)), mean.rows
    problem = mean.problem or "the mean is wrong, though not when asked again"
    given = {"rows": [row.input.to_json() for row in rows]}
    code = function.printing(function.literals(rows), right)
    return Counterexample(rows[0].m, given, right, mean.reply.raw, problem, code)


def _pooled(mean: _Mean) -> Fraction:
    weights = [len(relevant_labels(row.input)) for row in mean.rows]
    return Fraction(sum(map(mul, weights, mean.values)), sum(weights))


def _ranks(mean: _Mean) -> Fraction:
    return sum((1 / value for value in mean.values), Fraction(0))


_NOT_THE_MEAN: dict[str, Callable[[_Mean], Exact]] = {
    "the rows are added up": lambda x: sum(x.values),
    "it is 1 over the mean rank, not the mean of 1 over each": lambda x: len(x.rows) / _ranks(x),
    "the ranks are added up over the rows": lambda x: 1 / _ranks(x),
    "only the first row counts": lambda x: x.values[0],
    "only the last row counts": lambda x: x.values[-1],
    "it is the median": lambda x: statistics.median(x.values),
    "it is the greatest": lambda x: max(x.values),
    "the rows that score 0 are left out": lambda x: statistics.mean(filter(None, x.values)),
    "the rows are pooled, so each weighs as its relevant labels": _pooled,
}


def _diagnosis(means: Sequence[_Mean]) -> str | None:
    """A formula is excused the batches on which it is undefined."""
    causes = []
    for meaning, formula in _NOT_THE_MEAN.items():
        fits, explains = True, False
        for mean in (mean for mean in means if not mean.undefined):
            with suppress(ZeroDivisionError, KeyError, statistics.StatisticsError):
                value = formula(mean)
                fits &= bool(mean.got and abs(mean.got[0] - value) <= mean.slack)
                explains |= mean.problem is not None
        if fits and explains:
            causes.append(f"wrong mean: {meaning}")
    return "; or ".join(causes) or None


def with_huge_sizes(report: Report, function: Function, plan: Plan, required: int) -> Report:
    """The report of a check that has passed, after two cases of each size for each convention."""
    most, seconds, power = plan.max_labels or HUGE_SIZES[-1], function.calls.longest, _LEAST_POWER
    if report.largest < plan.sizes()[-1] or report.declined:
        return report
    for m in sorted({min(size, most) for size in HUGE_SIZES if min(size, most) > report.largest}):
        before, step = max(seconds, _CLEARLY_TIMED), m / report.largest
        if seconds * step**power > _SECONDS_OF_A_HUGE_CALL and report.largest >= required:
            return noted(report, f"stopped before m = {m:,}, where answers would be slow")
        for choices, tie in product(plan.conventions(), [1] if function.calling.untied else [2, 1]):
            try:
                found, seconds = _ask_huge(function, choices, m, tie, plan.seed)
            except (LimitError, MemoryError) as error:
                return noted(report, f"stopped at m = {m:,}: {error!r}")
            report = replace(report, cases=report.cases + 1)
            if found:
                failed = replace(report, status="failed", largest=m)
                return replace(failed, counterexample=found[0], diagnosis=found[1])
        power = max(_LEAST_POWER, math.log(max(seconds / before, 1), step))
        reached = {f"more than {report.largest:,} labels": f"more than {m:,} labels"}
        lacked = tuple(reached.get(gap, gap) for gap in report.not_covered)
        report = replace(report, largest=m, not_covered=lacked)
    return report


def _ask_huge(
    function: Function, choices: Input, m: int, tie: int, seed: int
) -> tuple[tuple[Counterexample, str | None] | None, float]:
    """Any failure with its cause, and the time. The scores are whole, and `tie` labels share each.

    A second list has the same order, but for its best third, which comes last.
    """
    import numpy as np

    calling, operation = function.calling, function.operation
    assert operation.on_arrays is not None
    order, sign = np.random.default_rng(seed).permutation(m), -1 if calling.lower_is_better else 1
    names = [field.name for field in score_fields(operation.fields)]
    shifts = dict(zip(names, (0, m // 3), strict=False))
    scores = {name: (order + shift) % m // tie - m // 2 for name, shift in shifts.items()}
    del order
    right = operation.on_arrays(choices, *scores.values())
    settings = {"m": m, "labels": range(m), **choices.to_json()}

    def passed(parameter: Parameter) -> object:
        if parameter.name not in scores:
            return settings[parameter.name]
        array = (sign * scores[parameter.name]).astype(calling.arithmetic)
        array = array[None] if calling.batched else array
        if callable(calling.arrays):
            return calling.arrays(array)
        return array if calling.arrays else array.tolist()

    def source(name: str) -> str:
        if name not in scores:
            return repr(settings[name])
        levels = f"(np.random.default_rng({seed}).permutation({m}) + {shifts[name]}) % {m} // {tie}"
        text = f"np.{calling.arithmetic}({sign} * ({levels} - {m // 2}))"
        text += "[None]" if calling.batched else ""
        return text if calling.arrays else f"{text}.tolist()"

    arguments, watch = [(p, passed(p)) for p in calling.parameters], Stopwatch()
    try:
        result = function.applied(arguments)
    except (LimitError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        result = raised(error)
    seconds = watch.seconds()
    del arguments
    if not (wrong := _judge_huge(function, result, right, m)):
        return None, seconds
    problem, expected, actual, cause = wrong
    sources = {p.name: source(p.name) for p in calling.parameters}
    code = function.printing(sources.values())
    return (Counterexample(m, sources, expected, actual, problem, code), cause), seconds


def _judge_huge(
    function: Function, result: Any, right: Any, m: int
) -> tuple[str, float | None, float | None, str | None] | None:
    """What is wrong, the two numbers, and the cause. The rounding of a sum may grow as √m."""
    import numpy as np

    if isinstance(result, str):
        return result, None, None, None
    try:
        if isinstance(right, np.ndarray):
            result = result.sort_index() if hasattr(result, "sort_index") else result
            result = [result[a] for a in sorted(result)] if isinstance(result, dict) else result
            got = np.asarray(result, dtype=float).reshape(m) + (function.calling.declared_base == 0)
            allowed = float(function.tolerance.value) * right.max()
        else:
            one = to_builtins(result)
            got = np.array([float(real_number(one[0] if isinstance(one, list) else one))])
            right = np.array([float(right)])
            allowed = float(function.tolerance.value + math.isqrt(m) * function.tolerance.epsilon)
    except (InvalidInputError, TypeError, ValueError) as error:
        return f"the answer is malformed: {error}", None, None, None
    if (close := np.abs(got - right) <= allowed).all():
        return None
    i = int(close.argmin())
    what = f"the number of label {i}" if len(right) > 1 else "the answer"
    cause = _IN_FLOAT32 if np.array_equal(got, right.astype(np.float32)) else None
    return f"{what} is {got[i]}, but should be {right[i]}", float(right[i]), float(got[i]), cause
