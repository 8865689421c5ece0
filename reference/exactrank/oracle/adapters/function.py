"""A Python function as the implementation under test."""

import ctypes
import keyword
import random
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass, field, replace

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Fault, Reply, Stopwatch, Value
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.answer import BASE, CONVENTION, INVERSE, Tolerance
from exactrank.oracle.kinds.calling import Argument, CallingConvention, as_json, plain
from exactrank.oracle.operations.operation import Case, Operation

BATCH = 64
LARGE_BATCH = 1151
"""A prime, which leaves a long partial chunk for code that takes 64, 128, ... 1,024 at a time."""
OF_THE_SIZE: dict[str, Callable[[range], object]] = {"m": len, "labels": list}
"""The arguments that every operation offers."""

_LARGE_BATCHES = 3
"""One could have a setting, such as k = m, at which all its rows have the same answer."""
_WATCHED_INPUT_UP_TO = 33
_HANG_SECONDS, _HANG_FACTOR = 2, 10


class _Abandoned(BaseException):
    """Raised inside a call that hangs."""


@dataclass
class _Calls:
    """The stopwatch of the call that is running, and the longest time that one has taken."""

    running: Stopwatch | None = None
    longest: float = 0.0


@dataclass(frozen=True)
class Function:
    """A function as a `Candidate`. If it takes batches, the large ones have `large_at` labels."""

    function: Callable[..., object]
    operation: Operation
    calling: CallingConvention
    tolerance: Tolerance
    max_batch: int = LARGE_BATCH
    large_at: int = 0
    calls: _Calls = field(default_factory=_Calls)

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        if self.calling.batched is not True:
            return [[case] for case in cases]
        alike: dict[Hashable, list[Case]] = {}
        for case in cases:
            shapes = (field.shape(case.input, self.calling) for field in case.input)
            alike.setdefault((case.m, *shapes), []).append(case)
        usual, groups = min(BATCH, self.max_batch), alike.values()
        batches = [group[i : i + usual] for group in groups for i in range(0, len(group), usual)]
        sized = [g for g in groups if g[0].m == self.large_at and self.max_batch > usual]
        for repeated in sorted(sized, key=len)[-_LARGE_BATCHES:]:
            # In no cycle, whose period could hide a row that is mistaken for an earlier one.
            batches.append(random.Random(0).choices(repeated, k=self.max_batch))
        return batches

    def _argument(self, name: str, batch: Sequence[Case]) -> Argument:
        calling = self.calling
        if name in OF_THE_SIZE:
            first = calling.label(0)
            return calling.whole(OF_THE_SIZE[name](range(first, first + batch[0].m)))
        source = next(f for f in self.operation.fields if name in f.names + f.other_names)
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

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        passed = [(p, self._passed(self._argument(p.name, batch))) for p in self.calling.parameters]
        before = [(p, x, plain(x)) for p, x in passed] if batch[0].m <= _WATCHED_INPUT_UP_TO else []
        watch = self.calls.running = Stopwatch()
        try:
            result = self.function(
                *(value for p, value in passed if not p.keyword),
                **{p.keyword: value for p, value in passed if p.keyword},
            )
            seconds = watch.seconds()
            result = plain(result)
        except (Exception, SystemExit) as error:  # whatever the function raises is its reply
            return self._raised(batch, error, watch.seconds() / len(batch))
        finally:
            if self.calls.running is watch:  # a call that was given up may end during a later one
                self.calls.running = None
        self.calls.longest, seconds = max(self.calls.longest, seconds), seconds / len(batch)
        mean = self.calling.batched == "row" and not isinstance(result, list)
        results = result if self.calling.batched and not mean else [result]
        if not isinstance(results, list) or len(results) != len(batch):
            message = f"a batch of {len(batch)} needs as many answers, along a first axis"
            return [Reply(None, "error", message, as_json(result), seconds)] * len(batch)
        changed = [p.name for p, x, then in before if isinstance(then, list) and plain(x) != then]
        remark = f"it overwrites its input ({changed[0]})" if changed else ""
        reply = Reply(seconds=seconds, remark=remark)
        return [self._read(case.m, one, reply) for case, one in zip(batch, results, strict=True)]

    def _raised(self, batch: Sequence[Case], error: BaseException, seconds: float) -> list[Reply]:
        if len(batch) > 1:  # one input may be to blame
            alone = {case: self.ask([case])[0] for case in dict.fromkeys(batch)}
            if any(reply.fault for reply in alone.values()):
                return [alone[case] for case in batch]
        fault: Fault = "limit" if isinstance(error, LimitError | MemoryError) else "error"
        fault = "unsupported" if isinstance(error, NotImplementedError) else fault
        message = abridged(f"it raised {type(error).__name__}: {error}", 300)
        return [Reply(None, fault, message, None, seconds)] * len(batch)

    def _read(self, m: int, result: object, reply: Reply) -> Reply:
        try:
            answer = self.operation.result.take(result, m, self.calling)
        except InvalidInputError as error:
            return replace(
                reply,
                fault="error",
                message=f"the answer is malformed: {error}",
                raw=as_json(result),
            )
        return Reply(answer, None, "", as_json(result), reply.seconds, reply.remark)

    def restart(self) -> None:
        """What a function keeps between calls cannot be cleared."""

    def guarded(self, work: Callable[[], Value], otherwise: Value) -> Value:
        """The work runs in a thread, which is given up if one call takes far too long.

        An exception is then raised in it. Compiled code does not notice that, and runs on.
        """
        outcome: Future[Value] = Future()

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

    def other_conventions(self) -> Iterator[tuple[str, "Function"]]:
        now = self.calling
        swapped = replace(
            now,
            rankings="positions" if now.rankings == "order" else "order",
            declared_base=now.base,
        )
        others = [
            (f'{name}: it is right with rankings="{other.rankings}", base={other.base}', other)
            for name, other in (
                (BASE, replace(now, declared_base=1 - now.base)),
                (INVERSE, swapped),
                (f"{INVERSE} and {BASE}", replace(swapped, declared_base=1 - now.base)),
            )
        ]
        if self.tolerance.heuristic:  # any ranking passes, so another convention says little
            yield others[0][0], replace(self, calling=others[0][1])
            return
        if now.returns == "scores":
            meaning = 'other scores: they sort the labels right, as returns="any_scores" asks'
            others.append((meaning, replace(now, returns="any_scores")))
        for returns in self.operation.result.returns:
            others.append(
                (
                    f'{CONVENTION}: it is right with returns="{returns}"',
                    replace(now, returns=returns),
                )
            )
        turned = (*now.parameters[1::-1], *now.parameters[2:])
        meaning = f'argument order: it is right with arguments="{", ".join(map(str, turned))}"'
        others.append((meaning, replace(now, parameters=turned)))
        for meaning, other in others:
            if other != now:
                yield meaning, replace(self, calling=other)

    def code(self, batch: Sequence[Case], case: Case) -> str:
        name, lines = _import_of(self.function, "function", "the one that was checked")
        convert = ""
        if callable(self.calling.arrays):
            convert, more = _import_of(self.calling.arrays, "convert", "the option arrays")
            lines += more
        sources = []
        for parameter in sorted(self.calling.parameters, key=lambda p: bool(p.keyword)):
            argument = self._argument(parameter.name, batch)
            text = _literal(argument.value)
            if self._is_array(argument):
                text = f'np.array({text}, dtype="{argument.dtype}")'
                text = f"{convert}({text})" if convert else text
            sources.append(str(parameter._replace(name=text)))
        arguments = ", ".join(sources)
        if self.calling.arrays:
            lines.insert(0, "import numpy as np")
        if "Fraction(" in arguments:
            lines.insert(0, "from fractions import Fraction")
        if self.calling.missing:
            lines.insert(0, "from math import nan")
        row = (
            f"[{len(batch) - 1 - batch[::-1].index(case)}]" if self.calling.batched is True else ""
        )
        call = f"print({name}({arguments}){row})"
        if not self.calling.missing:
            right = self.operation.result.in_words(case.solution, self.calling)
            call += f"  # should be {abridged(right, 200)}"
        return "\n".join([*lines, call])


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
