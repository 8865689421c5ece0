"""A thorough check's sizes past the ladder, where float32 runs out. The scores stay in arrays."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.adapters.function import Function, raised
from exactrank.oracle.engine.candidate import Stopwatch
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.calling import Parameter, real_number, to_builtins
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.scores import score_fields
from exactrank.oracle.report import Counterexample, Report, noted

SIZES = (2**18 + 3, 2**21 + 3, 2**24 + 4097)
_CALL_SECONDS = 90
"""A size is asked if a power law through the two before predicts an answer in so long."""
_LEAST_POWER, _CLEARLY_TIMED = 1.2, 0.1
_IN_FLOAT32 = "rounding: the answer is in float32, which holds halves only up to 2^23"


def with_large_sizes(report: Report, function: Function, plan: Plan, required: int) -> Report:
    """The report of a check that has passed, after two cases of each size for each convention."""
    most, seconds, power = plan.max_labels or SIZES[-1], function.calls.longest, _LEAST_POWER
    if report.largest < plan.sizes()[-1] or report.declined:
        return report
    for m in sorted({min(size, most) for size in SIZES if min(size, most) > report.largest}):
        before, step = max(seconds, _CLEARLY_TIMED), m / report.largest
        if seconds * step**power > _CALL_SECONDS and report.largest >= required:
            return noted(report, f"stopped before m = {m:,}, where answers would be slow")
        for choices, tie in product(plan.conventions(), [1] if function.calling.untied else [2, 1]):
            try:
                found, seconds = _ask(function, choices, m, tie, plan.seed)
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


def _ask(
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
    if not (wrong := _judged(function, result, right, m)):
        return None, seconds
    problem, expected, actual, cause = wrong
    sources = {p.name: source(p.name) for p in calling.parameters}
    code = function.printing(sources.values())
    return (Counterexample(m, sources, expected, actual, problem, code), cause), seconds


def _judged(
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
