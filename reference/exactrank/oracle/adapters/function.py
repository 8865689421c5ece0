"""A Python function as the implementation under test."""

import ctypes
import keyword
import random
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass, field, replace

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Candidate, Fault, Outcome, Reply, Stopwatch
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.answer import Answer, Tolerance
from exactrank.oracle.kinds.bugs import Cause
from exactrank.oracle.kinds.calling import (
    Argument,
    CallingConvention,
    Parameter,
    as_json,
    to_builtins,
)
from exactrank.oracle.operations.operation import Case, Operation

BATCH = 64
LARGE_BATCH = 1151
"""A prime, which leaves a long partial chunk for code that takes 64, 128, ... 1,024 at a time."""
OF_THE_SIZE: dict[str, Callable[[range], object]] = {"m": len, "labels": list}
"""The arguments that every operation offers."""
NO_VALUE = ("nan", "None")

_LARGE_BATCHES = 3
"""One could have a setting, such as k = m, at which all its rows have the same answer."""
_WATCHED_INPUT_UP_TO = 33
_HANG_SECONDS, _HANG_FACTOR = 2, 10
_IMPORTS = {
    "nan": "from math import nan",
    "inf": "from math import inf",
    "Fraction(": "from fractions import Fraction",
    "np.": "import numpy as np",
}


class _Abandoned(BaseException):
    """Raised inside a call that hangs."""


@dataclass
class Calls:
    """The stopwatch of the call that is running, and the longest time that one has taken."""

    running: Stopwatch | None = None
    longest: float = 0.0


@dataclass(frozen=True)
class Function(Candidate):
    """If it takes batches, the large ones have `large_at` labels.

    `options` are those of the check, for its report. If it `may_raise`, any exception declines.
    """

    function: Callable[..., object]
    operation: Operation
    calling: CallingConvention
    tolerance: Tolerance
    max_batch: int = LARGE_BATCH
    large_at: int = 0
    options: Mapping[str, object] = field(default_factory=dict)
    may_raise: bool = False
    calls: Calls = field(default_factory=Calls)

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        if self.calling.batched is not True:
            return super().batches(cases)
        alike: dict[Hashable, list[Case]] = {}
        for case in cases:
            alike.setdefault(self.batch_key(case), []).append(case)
        usual, groups = min(BATCH, self.max_batch), alike.values()
        batches = [group[i : i + usual] for group in groups for i in range(0, len(group), usual)]
        sized = [g for g in groups if g[0].m == self.large_at and self.max_batch > usual]
        for repeated in sorted(sized, key=len)[-_LARGE_BATCHES:]:
            # In no cycle, whose period could hide a row that is mistaken for an earlier one.
            batches.append(random.Random(0).choices(repeated, k=self.max_batch))
        return batches

    def batch_key(self, case: Case) -> Hashable:
        """What the cases of a batch have in common."""
        return case.m, *(field.batch_key(case.input, self.calling) for field in case.input)

    def _argument(self, name: str, batch: Sequence[Case]) -> Argument:
        calling = self.calling
        if name in OF_THE_SIZE:
            first = calling.label(0)
            return calling.whole(OF_THE_SIZE[name](range(first, first + batch[0].m)))
        source = next(f for f in self.operation.fields if name in f.arguments + f.other_forms)
        if source.shared or not calling.batched:
            return source.argument(name, batch[0].input, calling)
        rows = [source.argument(name, case.input, calling) for case in batch]
        return Argument([row.value for row in rows], rows[0].dtype)

    def _is_array(self, argument: Argument) -> bool:
        return bool(self.calling.arrays and argument.dtype and isinstance(argument.value, list))

    def _passed(self, argument: Argument) -> object:
        if not self._is_array(argument):
            return argument.value
        import numpy as np

        array = np.array(argument.value, dtype=argument.dtype)
        return self.calling.arrays(array) if callable(self.calling.arrays) else array

    def arguments(self, batch: Sequence[Case]) -> list[tuple[Parameter, object]]:
        return [(p, self._passed(self._argument(p.name, batch))) for p in self.calling.parameters]

    def applied(self, passed: Sequence[tuple[Parameter, object]]) -> object:
        return self.function(
            *(value for p, value in passed if not p.keyword),
            **{p.keyword: value for p, value in passed if p.keyword},
        )

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        passed = self.arguments(batch)
        before = (
            [(p, x, to_builtins(x)) for p, x in passed]
            if batch[0].m <= _WATCHED_INPUT_UP_TO
            else []
        )
        watch = self.calls.running = Stopwatch()
        try:
            result = self.applied(passed)
            seconds = watch.seconds()
            result = to_builtins(getattr(result, self.operation.result.attribute, result))
        except (Exception, SystemExit) as error:  # whatever the function raises is its reply
            return self._raised(batch, error, watch.seconds() / len(batch))
        finally:
            if self.calls.running is watch:  # a call that was given up may end during a later one
                self.calls.running = None
        self.calls.longest, seconds = max(self.calls.longest, seconds), seconds / len(batch)
        mean = self.calling.batched == "row" and not isinstance(result, list)
        results = result if self.calling.batched and not mean else [result] * len(batch)
        if not isinstance(results, list) or len(results) != len(batch):
            message = f"a batch of {len(batch)} needs as many answers, along a first axis"
            return [Reply(None, "error", message, as_json(result), seconds)] * len(batch)
        changed = [
            p.name for p, x, then in before if isinstance(then, list) and to_builtins(x) != then
        ]
        remark = f"it overwrites its input ({changed[0]})" if changed else ""
        reply = Reply(seconds=seconds, remark=remark, is_mean=mean)
        return [self._read(case, one, reply) for case, one in zip(batch, results, strict=True)]

    def _raised(self, batch: Sequence[Case], error: BaseException, seconds: float) -> list[Reply]:
        if len(batch) > 1:  # one input may be to blame
            alone = {case: self.ask([case])[0] for case in dict.fromkeys(batch)}
            if any(reply.fault for reply in alone.values()):
                return [alone[case] for case in batch]
        fault: Fault = "limit" if isinstance(error, LimitError | MemoryError) else "error"
        fault = "unsupported" if isinstance(error, NotImplementedError) else fault
        fault = "limit" if self.may_raise else fault
        return [Reply(None, fault, raised(error), None, seconds)] * len(batch)

    def _read(self, case: Case, result: object, reply: Reply) -> Reply:
        reply = replace(reply, raw=as_json(result))
        if reply.raw in NO_VALUE and case.solution.undefined:
            return replace(reply, answer=Answer())
        try:
            answer = self.operation.result.from_python(result, case.m, self.calling)
        except InvalidInputError as error:
            return replace(reply, fault="error", message=f"the answer is malformed: {error}")
        return replace(reply, answer=answer)

    def guarded(self, work: Callable[[], Outcome], otherwise: Outcome) -> Outcome:
        """The work runs in a thread, which is given up if one call takes far too long.

        An exception is then raised in it. Compiled code does not notice that, and runs on.
        """
        outcome: Future[Outcome] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=copy_context().run, args=[run], daemon=True)
        thread.start()
        try:
            watched, watch = None, Stopwatch()
            while not wait([outcome], timeout=0.1).done:
                if self.calls.running is not watched:
                    watched, watch = self.calls.running, Stopwatch([thread.native_id])
                if watched and watch.is_past(_HANG_SECONDS + _HANG_FACTOR * self.calls.longest):
                    return otherwise
            return outcome.result()
        finally:
            if not outcome.done():
                self.calls.running = None
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned)
                )

    def other_conventions(self) -> Iterator[tuple[str, Mapping[str, object], "Function"]]:
        for name, other in self._other_callings():
            if other != self.calling:
                options = ("arguments", "rankings", "base", "returns")
                changed = [x for x in options if getattr(other, x) != getattr(self.calling, x)]
                changed += ["base"] if "rankings" in changed else []
                changes = {option: getattr(other, option) for option in changed}
                meaning = f"{name}: it is right with {_keywords(changes)}"
                yield meaning, changes, replace(self, calling=other)

    def _other_callings(self) -> Iterator[tuple[str, CallingConvention]]:
        now = self.calling
        yield Cause.BASE, replace(now, declared_base=1 - now.base)
        if self.tolerance.heuristic:  # any ranking passes, so another convention says little
            return
        swapped = replace(now, rankings="positions" if now.rankings == "order" else "order")
        yield Cause.INVERSE, replace(swapped, declared_base=now.base)
        yield f"{Cause.INVERSE} and {Cause.BASE}", replace(swapped, declared_base=1 - now.base)
        if now.returns == "scores":
            yield "other scores, which sort the labels right", replace(now, returns="any_scores")
        for returns in self.operation.result.returns:
            yield Cause.CONVENTION, replace(now, returns=returns)
        first_two, rest = now.parameters[:2], now.parameters[2:]
        yield "argument order", replace(now, parameters=first_two[::-1] + rest)

    def call(self, changes: Mapping[str, object]) -> str:
        options = {**self.options, **changes}
        if changes.get("lower_is_better") and self.calling.lower_is_better:
            del options["lower_is_better"]
        return f'check({_source(self.function)}, "{self.operation.name}", {_keywords(options)})'

    def code(self, batch: Sequence[Case], case: Case) -> str:
        per_row = self.calling.batched is True or len(batch) > 1
        row = f"[{len(batch) - 1 - batch[::-1].index(case)}]" if per_row else ""
        right = self.operation.result.describe(case.solution, self.calling)
        return self.printing(self.literals(batch), right, row)

    def literals(self, batch: Sequence[Case]) -> Iterator[str]:
        """Each argument as Python source."""
        for parameter in self.calling.parameters:
            argument = self._argument(parameter.name, batch)
            text, dtype = _literal(argument.value), argument.dtype
            yield f'np.array({text}, dtype="{dtype}")' if self._is_array(argument) else text

    def printing(self, arguments: Iterable[str], right: str = "", row: str = "") -> str:
        """Code that prints the answer for these expressions, and says what is right."""
        name, lines = _import_of(self.function, "function", "the one that was checked")
        if callable(self.calling.arrays):
            convert, more = _import_of(self.calling.arrays, "convert", "the option arrays")
            arguments = [f"{convert}({a})" if a.startswith("np.") else a for a in arguments]
            lines += more
        given = map(Parameter, arguments, [p.keyword for p in self.calling.parameters])
        text = ", ".join(map(str, sorted(given, key=lambda p: bool(p.keyword))))
        imports = [line for used, line in _IMPORTS.items() if used in text]
        comment = f"  # should be {abridged(right, 200)}" if right else ""
        return "\n".join([*imports, *lines, f"print({name}({text}){row}){comment}"])


def raised(error: BaseException) -> str:
    return abridged(f"it raised {type(error).__name__}: {error}", 300)


def _keywords(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={_source(value)}" for name, value in options.items())


def _source(value: object) -> str:
    if callable(value):
        return _import_of(value, "function", "")[0]
    return repr(value).replace("'", '"')


def _import_of(function: object, stand_in: str, meaning: str) -> tuple[str, list[str]]:
    """A name for the function, and the line that imports it if one can."""
    name, module = getattr(function, "__name__", ""), getattr(function, "__module__", None)
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        return stand_in, [f"# {stand_in} is {meaning}"]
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
