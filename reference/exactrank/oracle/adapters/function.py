"""Checking a Python function."""

import keyword
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from exactrank import InvalidInputError, LimitError
from exactrank.losses import LossName
from exactrank.oracle.engine.candidate import Fault, Reply, Stopwatch
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import CALL_SECONDS, run_check
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.answer import BASE, INVERSE, TOLERANCES, Tolerance
from exactrank.oracle.kinds.field import SomeField
from exactrank.oracle.kinds.rankings import LOSS
from exactrank.oracle.kinds.spelling import (
    Argument,
    Arithmetic,
    Spelling,
    as_json,
    plain,
    real_number,
)
from exactrank.oracle.operations import OperationName, operation_named
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import CheckFailedError, Report
from exactrank.scalar import whole

BATCH = 64


def check(
    function: Callable[..., object],
    op: OperationName,
    *,
    rankings: Literal["order", "positions"] = "order",
    base: Literal[0, 1] | None = None,
    arrays: bool | Literal["int32"] = False,
    batched: bool = False,
    arithmetic: Arithmetic = "float64",
    returns: Literal["ranking", "scores"] = "ranking",
    loss: LossName | None = None,
    tolerance: float | None = None,
    min_labels: int = 1,
    max_labels: int | None = None,
    seed: int = 0,
    thorough: bool = False,
) -> Report:
    """Check a function against an operation. Return the report if it passes, and otherwise raise
    `CheckFailedError` with the smallest failing input and the likely cause.

    The function gets the operation's inputs as positional arguments, a distribution as two: its
    rankings and their probabilities. For optima it returns one ranking, or a list of them all.

    - `rankings`: an "order" lists the labels best first; "positions" give each label's place.
    - `base`: the least number in a ranking; by default 0 in an order and 1 in positions.
    - `arrays`: pass numpy arrays, with int64 for whole numbers unless this is "int32".
    - `batched`: pass many inputs along a first axis. `k`, `weights`, `costs` and `loss` are shared.
    - `arithmetic`: "exact" passes `Fraction`s and allows no error; floats are exact in float32.
    - `returns`: "scores" if a voting function returns each label's votes, not a ranking.
    - `loss`: the one loss that a risk function is for; otherwise it is passed the name of each.
    - `tolerance`: the error allowed to floats, as a share of the answer's largest possible value.
    - `min_labels`, `max_labels`: the sizes that the function is meant for.

    >>> check(lambda order, target: order.index(target) + 1, "position_error", max_labels=9).status
    'passed'
    """
    __tracebackhide__ = True
    operation = operation_named(op)
    if not callable(function):
        raise InvalidInputError(f"the first argument must be a function, not {function!r}")
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    require_one_of(arrays, "arrays", False, True, "int32")
    require_one_of(arithmetic, "arithmetic", *TOLERANCES)
    require_one_of(returns, f"for {op}, returns", *operation.result.returns)
    require_one_of(
        loss, f"for {op}, loss", *(LOSS.values if LOSS in operation.fields else ()), None
    )
    first = int(rankings == "positions") if base is None else base
    spelling = Spelling(rankings, first, arrays, batched, arithmetic, returns)
    plan = Plan(
        operation,
        seed=whole(seed, "seed"),
        thorough=bool(thorough),
        arithmetic=arithmetic,
        min_labels=whole(min_labels, "min_labels"),
        max_labels=None if max_labels is None else whole(max_labels, "max_labels"),
        declared={LOSS.name: [loss]} if loss else {},
    )
    passed = [field for field in operation.fields if field.name not in plan.declared]
    candidate = _Function(function, passed, spelling, tolerance_for(arithmetic, tolerance))
    report = run_check(candidate, plan, CALL_SECONDS[plan.thorough])
    if report.status != "passed":
        raise CheckFailedError(report)
    return report


def require_one_of(value: object, option: str, *allowed: object) -> None:
    """Refuse a value that an option does not have."""
    if value not in allowed:
        listed = " or ".join(map(repr, allowed))
        raise InvalidInputError(f"{option} must be {listed}, not {value!r}")


def tolerance_for(arithmetic: Arithmetic, share: float | None) -> Tolerance:
    """The arithmetic's own tolerance, or the one that the user gives."""
    usual = TOLERANCES[arithmetic]
    if share is None:
        return usual
    if usual.exact:
        raise InvalidInputError('arithmetic="exact" allows no error, so it takes no tolerance')
    if not 0 <= (allowed := real_number(share)) <= Fraction(1, 10):
        raise InvalidInputError(f"tolerance must be between 0 and 0.1, not {share!r}")
    return Tolerance(allowed, allowed, usual.epsilon)


@dataclass(frozen=True)
class _Function:
    """A function as a `Candidate`. It is passed the values of these `fields`."""

    function: Callable[..., object]
    fields: Sequence[SomeField]
    spelling: Spelling
    tolerance: Tolerance

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        if not self.spelling.batched:
            return [[case] for case in cases]
        alike: dict[Hashable, list[Case]] = {}
        for case in cases:
            shape = (case.m, *(field.shape(case.input[field]) for field in self.fields))
            alike.setdefault(shape, []).append(case)
        return [
            group[start : start + BATCH]
            for group in alike.values()
            for start in range(0, len(group), BATCH)
        ]

    def _arguments(self, batch: Sequence[Case]) -> Iterator[Argument]:
        for field in self.fields:
            if field.shared or not self.spelling.batched:
                yield from field.arguments(batch[0].input[field], self.spelling)
                continue
            rows = (field.arguments(case.input[field], self.spelling) for case in batch)
            for column in zip(*rows, strict=True):
                yield Argument([argument.value for argument in column], column[0].dtype)

    def _passed(self, argument: Argument) -> object:
        if not (self.spelling.arrays and isinstance(argument.value, list)):
            return argument.value
        import numpy as np

        return np.array(argument.value, dtype=argument.dtype)

    def _source(self, argument: Argument) -> str:
        text = _literal(argument.value)
        as_array = self.spelling.arrays and isinstance(argument.value, list)
        return f'np.array({text}, dtype="{argument.dtype}")' if as_array else text

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        arguments = list(map(self._passed, self._arguments(batch)))
        watch = Stopwatch()
        try:
            result = self.function(*arguments)
            seconds = watch.seconds() / len(batch)
            result = plain(result)
        except (Exception, SystemExit) as error:  # whatever the function raises is its reply
            return self._raised(batch, error, watch.seconds() / len(batch))
        results = result if self.spelling.batched else [result]
        if not isinstance(results, list) or len(results) != len(batch):
            message = f"a batch of {len(batch)} needs as many answers, along a first axis"
            return [Reply(None, "error", message, as_json(result), seconds)] * len(batch)
        return [self._read(case, one, seconds) for case, one in zip(batch, results, strict=True)]

    def _raised(self, batch: Sequence[Case], error: BaseException, seconds: float) -> list[Reply]:
        if len(batch) > 1:  # one input may be to blame
            alone = [self.ask([case])[0] for case in batch]
            if any(reply.fault for reply in alone):
                return alone
        fault: Fault = "limit" if isinstance(error, LimitError | MemoryError) else "error"
        fault = "unsupported" if isinstance(error, NotImplementedError) else fault
        message = abridged(f"it raised {type(error).__name__}: {error}", 300)
        return [Reply(None, fault, message, None, seconds)] * len(batch)

    def _read(self, case: Case, result: object, seconds: float) -> Reply:
        raw = as_json(result)
        try:
            answer = case.operation.result.take(result, case.m, self.spelling)
        except InvalidInputError as error:
            return Reply(None, "error", f"the answer is malformed: {error}", raw, seconds)
        return Reply(answer, None, "", raw, seconds)

    def restart(self) -> None:
        """What a function keeps between calls cannot be cleared."""

    def respellings(self) -> Iterator[tuple[str, "_Function"]]:
        now = self.spelling
        swapped = replace(now, rankings="positions" if now.rankings == "order" else "order")
        for name, other in (
            (BASE, replace(now, base=1 - now.base)),
            (INVERSE, swapped),
            (f"{INVERSE} and {BASE}", replace(swapped, base=1 - now.base)),
        ):
            meaning = f'{name}: it is right with rankings="{other.rankings}", base={other.base}'
            yield meaning, replace(self, spelling=other)

    def code(self, batch: Sequence[Case], case: Case) -> str:
        arguments = ", ".join(map(self._source, self._arguments(batch)))
        name, lines = _import_of(self.function)
        if self.spelling.arrays:
            lines.insert(0, "import numpy as np")
        if "Fraction(" in arguments:
            lines.insert(0, "from fractions import Fraction")
        row = f"[{len(batch) - 1 - batch[::-1].index(case)}]" if self.spelling.batched else ""
        right = abridged(case.operation.result.in_words(case.solution, self.spelling), 200)
        return "\n".join([*lines, f"print({name}({arguments}){row})  # should be {right}"])


def _import_of(function: object) -> tuple[str, list[str]]:
    """A name for the function, and the line that imports it if one can."""
    name, module = getattr(function, "__name__", ""), getattr(function, "__module__", None)
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        return "function", ["# function is the one that was checked"]
    importable = isinstance(module, str) and all(map(str.isidentifier, module.split(".")))
    found = importable and getattr(sys.modules.get(str(module)), name, None) is function
    return name, [f"from {module} import {name}"] if found and module != "__main__" else []


def _literal(value: object) -> str:
    if not isinstance(value, list):
        return repr(value)
    for step in (1, -1) if len(value) > 12 and isinstance(value[0], int) else ():
        if value == list(run := range(value[0], value[-1] + step, step)):
            return f"list({run!r})"
    return f"[{', '.join(map(_literal, value))}]"
