"""Checking a Python function."""

import keyword
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from exactrank.errors import InvalidInputError, LimitError
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle.candidate import Fault, Reply, Stopwatch
from exactrank.oracle.cases import Case, Plan
from exactrank.oracle.diagnosis import BASE, INVERSE
from exactrank.oracle.json_values import abridged
from exactrank.oracle.operations import OperationName, operation_named
from exactrank.oracle.report import CheckFailedError, Report
from exactrank.oracle.runner import CALL_SECONDS, run_check
from exactrank.oracle.spelling import SETTINGS, Spelling, as_json, plain, real_number
from exactrank.oracle.verdict import TOLERANCES, Tolerance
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
    arithmetic: Literal["exact", "float32", "float64"] = "float64",
    returns: Literal["ranking", "scores"] = "ranking",
    loss: str | None = None,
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
    scored = ["scores"] if operation.beside == "scores" else []
    require_one_of(returns, f"for {op}, returns", "ranking", *scored)
    losses = list(RANKING_LOSSES) if "loss" in operation.fields else []
    require_one_of(loss, f"for {op}, loss", *losses, None)
    first = int(rankings == "positions") if base is None else base
    spelling = Spelling(rankings, first, arrays, batched, arithmetic, returns, loss is None)
    plan = Plan(
        operation,
        seed=whole(seed, "seed"),
        thorough=bool(thorough),
        dyadic=arithmetic != "exact",
        min_labels=whole(min_labels, "min_labels"),
        max_labels=None if max_labels is None else whole(max_labels, "max_labels"),
        losses=(loss,) if loss else tuple(RANKING_LOSSES),
    )
    candidate = _Function(function, spelling, tolerance_for(arithmetic, tolerance))
    report = run_check(candidate, plan, CALL_SECONDS[plan.thorough])
    if report.status != "passed":
        raise CheckFailedError(report)
    return report


def require_one_of(value: object, option: str, *allowed: object) -> None:
    """Refuse a value that an option does not have."""
    if value not in allowed:
        listed = " or ".join(map(repr, allowed))
        raise InvalidInputError(f"{option} must be {listed}, not {value!r}")


def tolerance_for(arithmetic: str, share: float | None) -> Tolerance:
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
    """A function as a `Candidate`."""

    function: Callable[..., object]
    spelling: Spelling
    tolerance: Tolerance

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        if not self.spelling.batched:
            return [[case] for case in cases]
        alike: dict[tuple[Any, ...], list[Case]] = {}
        for case in cases:
            lengths = (len(case.input.get(field, ())) for field in ("targets", "distribution"))
            shape = (case.m, *lengths, *map(case.input.get, SETTINGS))
            alike.setdefault(shape, []).append(case)
        return [
            group[start : start + BATCH]
            for group in alike.values()
            for start in range(0, len(group), BATCH)
        ]

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        arguments = [self.spelling.passed(a) for a in self.spelling.arguments(batch)]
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

    def _read(self, case: Case, result: Any, seconds: float) -> Reply:
        try:
            return Reply(self.spelling.answer(case, result), None, "", as_json(result), seconds)
        except InvalidInputError as error:
            return Reply(
                None, "error", f"the answer is malformed: {error}", as_json(result), seconds
            )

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
        arguments = ", ".join(map(self.spelling.source, self.spelling.arguments(batch)))
        name, lines = _import_of(self.function)
        if self.spelling.arrays:
            lines.insert(0, "import numpy as np")
        if "Fraction(" in arguments:
            lines.insert(0, "from fractions import Fraction")
        row = f"[{len(batch) - 1 - batch[::-1].index(case)}]" if self.spelling.batched else ""
        right = abridged(self.spelling.right_answer(case), 200)
        return "\n".join([*lines, f"print({name}({arguments}){row})  # should be {right}"])


def _import_of(function: object) -> tuple[str, list[str]]:
    """A name for the function, and the line that imports it if one can."""
    name, module = getattr(function, "__name__", ""), getattr(function, "__module__", None)
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        return "function", ["# function is the one that was checked"]
    importable = isinstance(module, str) and all(map(str.isidentifier, module.split(".")))
    found = importable and getattr(sys.modules.get(str(module)), name, None) is function
    return name, [f"from {module} import {name}"] if found and module != "__main__" else []
