"""A program that speaks the protocol, however badly it behaves, as the code under test."""

import asyncio
import copy
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from exactrank import InvalidInputError, LimitError
from exactrank.oracle import json_values as js
from exactrank.oracle.engine.candidate import Candidate, Fault, Outcome, Reply, Stopwatch
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import run_check
from exactrank.oracle.kinds.answer import tolerance_for
from exactrank.oracle.kinds.bugs import Cause
from exactrank.oracle.kinds.calling import FLOATS, FRACTIONS, Arithmetic
from exactrank.oracle.kinds.orders import DEFAULT_LIMIT, read_limit
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.oracle.report import Counterexample, Report
from exactrank.oracle.wire import PROTOCOL, invalid_inputs, protocol_only_inputs

MAX_REPLY_BYTES = 16 * 2**20
KEPT_ERROR_BYTES = 400
GRACE_SECONDS = 1
CALLS_IN_A_TIMEOUT = 10
_HELLO = {"protocol": PROTOCOL}


class ChildError(Exception):
    """The program cannot be talked to any more."""

    def __init__(self, message: str, fault: Fault = "crash") -> None:
        super().__init__(message)
        self.fault = fault


class Child(asyncio.SubprocessProtocol):
    """A running program that is sent lines and answers with lines.

    Its event loop has a thread of its own, since the caller's thread may be running another.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._loop, self._errors = asyncio.new_event_loop(), b""
        self._replies = asyncio.StreamReader(MAX_REPLY_BYTES, self._loop)
        self._exited, self._closed = self._loop.create_future(), self._loop.create_future()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._run(self._loop.subprocess_exec(lambda: self, *command, start_new_session=True))
        except OSError as error:
            self._stop_loop()
            raise InvalidInputError(f"cannot run {command[0]}: {error.strerror}") from None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._requests = cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))
        self._replies.set_transport(cast(asyncio.Transport, self._process.get_pipe_transport(1)))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self._replies.feed_data(data)
        else:
            self._errors = (self._errors + data)[-KEPT_ERROR_BYTES:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._replies.feed_eof()
        elif fd == 2:
            self._closed.set_result(None)

    def process_exited(self) -> None:
        self._exited.set_result(None)

    def exchange(self, line: bytes, timeout: float) -> tuple[bytes, float]:
        """Send a line. Returns the next line that comes back, and the seconds that it took."""
        return self._run(self._exchange(line, timeout))

    async def _exchange(self, line: bytes, timeout: float) -> tuple[bytes, float]:
        watch = Stopwatch([self._process.get_pid()])
        if not self._requests.is_closing():
            self._requests.write(line)
        while not watch.is_past(timeout):
            try:
                async with asyncio.timeout(0.1):
                    return (await self._replies.readuntil())[:-1], watch.seconds()
            except TimeoutError:
                continue
            except asyncio.LimitOverrunError:
                limit = f"the limit of {MAX_REPLY_BYTES:,} bytes"
                raise ChildError(f"it floods its output: a line is past {limit}") from None
            except asyncio.IncompleteReadError:
                await asyncio.wait([self._exited, self._closed], timeout=5)
                raise self._failure("it closed its output without a reply.") from None
        late = f"it hangs: no reply came within {timeout:g} s (--timeout)."
        raise self._failure(f"{late} Does it end each reply with a newline and flush it?", "hang")

    def _failure(self, if_running: str, fault: Fault = "crash") -> ChildError:
        errors = " ".join(self._errors.decode(errors="replace").split())
        errors = errors and f" Its standard error ends: {errors}"
        if (status := self._process.get_returncode()) is None:
            return ChildError(if_running + errors, fault)
        if status >= 0:
            return ChildError(f"it exited with status {status} before it replied.{errors}")
        name = signal.strsignal(-status)
        return ChildError(f"it crashed with signal {-status} ({name}).{errors}")

    def end(self, grace: float = 0) -> None:
        """Close its input, wait `grace` seconds, and kill what is left of it and its children."""
        try:
            self._loop.call_soon_threadsafe(self._requests.close)
            self._run(asyncio.wait([self._exited], timeout=grace))
        finally:
            self._run(self._kill())
            self._stop_loop()

    async def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.get_pid(), signal.SIGKILL)
        await asyncio.wait([self._exited], timeout=5)
        self._process.close()
        await self._closed

    def _run(self, work: Coroutine[Any, Any, Outcome]) -> Outcome:
        outcome = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return outcome.result()
        finally:
            outcome.cancel()  # after Ctrl-C

    def _stop_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class Connection:
    """Requests to a program, which is started again after it has crashed."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.hangs = 0
        self._child: Child | None = None
        self._requests = 0
        self._greeting: object = None

    def greeting(self) -> object:
        """The result of `hello`. Raises `ChildError` if there is none."""
        if self._child is None:
            self._child, self._requests = Child(self.command), 0
            reply, _ = self.request("hello", _HELLO)
            if "error" in reply:
                self.close()
                raise ChildError(f"it refused hello: {_error_of(reply)[1]}")
            self._greeting = reply["result"]
        return self._greeting

    def request(self, op: str, given: object) -> tuple[js.JsonObject, float]:
        """A reply that has a result or an error, and its time. A `ChildError` ends the program."""
        self.greeting()
        assert self._child is not None
        identifier, self._requests = self._requests, self._requests + 1
        line = f"{_request(identifier, op, given)}\n".encode()
        try:
            text, seconds = self._child.exchange(line, self.timeout)
            return _reply_in(text, identifier), seconds
        except ChildError as error:
            self.hangs += error.fault == "hang"
            self.close(grace=0)
            raise

    def close(self, grace: float = GRACE_SECONDS) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.end(grace)


def _request(identifier: int, op: str, given: object) -> str:
    return js.to_json({"id": identifier, "op": op, "input": given})


def _reply_in(line: bytes, identifier: int) -> js.JsonObject:
    printed = js.abridged(repr(line[:1000].decode(errors="replace")), 120)
    try:
        reply = js.parse_line(line)
    except (InvalidInputError, LimitError) as error:
        rule = "Only replies may go to standard output"
        raise ChildError(f"it printed {printed}, but {error}. {rule}") from None
    if not isinstance(reply, dict) or ("result" in reply) == ("error" in reply):
        raise ChildError(f'it printed {printed}, which needs either a "result" or an "error"')
    if js.to_json(reply.get("id")) not in (f"{identifier}", f"{identifier}.0"):
        raise ChildError(f"it printed {printed}, but the id of the request is {identifier}")
    return reply


def _error_of(reply: js.JsonObject) -> tuple[object, str]:
    """The kind of an error reply, and all of it in words."""
    error = reply["error"]
    kind = error.get("kind") if isinstance(error, dict) else None
    return kind, js.abridged(js.to_json(error), 300)


class Program(Candidate):
    """Making one starts it, and may raise `ChildError`."""

    def __init__(self, connection: Connection, correctly_rounded: bool, heuristic: bool) -> None:
        hello = connection.greeting()
        if not isinstance(hello, dict) or js.to_json(hello.get("protocol")) != f"{PROTOCOL}":
            raise _bad_hello(f'"protocol": {PROTOCOL}', hello)
        name, ops = hello.get("name"), hello.get("ops")
        if not isinstance(ops, list) or not all(isinstance(op, str) for op in ops):
            raise _bad_hello('"ops", a list of names', hello)
        arithmetic, precision = hello.get("arithmetic", "exact"), hello.get("precision", "float32")
        if arithmetic not in ("exact", "float"):
            raise _bad_hello('"arithmetic": "exact" or "float"', hello)
        if precision not in ("float32", "float64"):
            raise _bad_hello('"precision": "float32" or "float64", if any', hello)
        self.name = name if isinstance(name, str) else connection.command[0]
        self.ops: list[str] = ops
        self.arithmetic: Arithmetic = "exact" if arithmetic == "exact" else precision
        self.tolerance = tolerance_for(self.arithmetic, None, correctly_rounded, heuristic)
        self._connection, self._conventions = connection, _conventions(hello)
        self._notation = FRACTIONS if arithmetic == "exact" else FLOATS

    def check(self, plan: Plan, strict: bool, progress: Callable[[int, int], object]) -> Report:
        """Check one operation; if `strict`, also on invalid and protocol-only inputs."""
        declared = {
            choice.name: [x for x in choice.effects if x in self._conventions[choice.name]]
            for choice in plan.choices
            if choice.name in self._conventions
        }
        plan = replace(plan, arithmetic=self.arithmetic, declared=declared)
        if not plan.conventions():
            note = "none of the conventions in hello is one of this operation's"
            return Report(plan.operation.name, "unsupported", notes=(note,))
        report = run_check(self, plan, self._connection.timeout / CALLS_IN_A_TIMEOUT, progress)
        if not strict or report.status != "passed":
            return report
        for given, right, got, problem in self._strict_verdicts(plan):
            report = replace(report, cases=report.cases + 1)
            if problem:
                code = self._code(plan.operation, given)
                found = Counterexample(None, given, right, got, problem, code)
                return replace(report, status="failed", counterexample=found)
        return report

    def _strict_verdicts(self, plan: Plan) -> Iterator[tuple[js.JsonObject, object, object, str]]:
        """Each input, the right reply, the one that came, and what is wrong with it."""
        operation, refusal = plan.operation, {"error": {"kind": "invalid_input"}}
        for flag, given in invalid_inputs(plan, self._notation):
            try:
                reply, _ = self._connection.request(operation.name, given)
            except ChildError as error:
                yield given, refusal, None, str(error)
                return
            refused = "error" in reply and _error_of(reply)[0] == "invalid_input"
            problem = f"an invalid input ({flag}) must get the error invalid_input"
            yield given, refusal, reply, "" if refused else problem
        for flag, given in protocol_only_inputs(plan, self._notation):
            case, limit = Case(operation, operation.read(given)), read_limit(given)
            said = self._reply(case, given, limit)
            wrong = case.judge(said.answer, self.tolerance) if said.answer else said.message
            if not wrong and isinstance(said.raw, dict) and len(said.raw.get("orders", ())) > limit:
                wrong = f"it lists more than the {limit} orders that were asked for"
            problem = f"{wrong} (this input tests the {flag})" if wrong else ""
            yield given, operation.result.excerpt(case.solution), said.raw, problem

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        return [self._reply(x, x.input.to_json(self._notation), DEFAULT_LIMIT) for x in batch]

    def _reply(self, case: Case, given: object, limit: int) -> Reply:
        try:
            reply, seconds = self._connection.request(case.operation.name, given)
        except ChildError as error:
            return Reply(None, error.fault, str(error))
        if "error" in reply:
            kind, words = _error_of(reply)
            fault: Fault = kind if kind in ("unsupported", "limit") else "error"
            return Reply(None, fault, f"it replied {words}", None, seconds)
        result = reply["result"]
        try:
            answer = case.operation.result.from_json(result, self._notation.base, limit)
        except (InvalidInputError, LimitError) as error:
            return Reply(None, "error", f"the result is malformed: {error}", result, seconds)
        return Reply(answer, None, "", result, seconds)

    def restart(self) -> None:
        self._connection.close()

    def other_conventions(self) -> Iterator[tuple[str, Mapping[str, object], "Program"]]:
        other = copy.copy(self)
        other._notation = self._notation._replace(base=1)
        meaning = "it is right for the labels 1..m, but the protocol's are 0..m-1"
        yield f"{Cause.BASE}: {meaning}", {}, other

    def code(self, batch: Sequence[Case], case: Case) -> str:
        return self._code(case.operation, case.input.to_json(self._notation))

    def _code(self, operation: Operation, given: object) -> str:
        lines = (_request(0, "hello", _HELLO), _request(1, operation.name, given))
        words = ["printf '%s\\n'", *map(shlex.quote, lines)]
        return " \\\n  ".join([*words, f"| {shlex.join(self._connection.command)}"])


def _conventions(hello: js.JsonObject) -> dict[str, list[object]]:
    """The values that the program declares. A convention that no operation has is passed over."""
    declared = hello.get("conventions", {})
    if not (isinstance(declared, dict) and all(x and type(x) is list for x in declared.values())):
        raise _bad_hello('"conventions" such as {"ties": ["average"]}, if any', hello)
    choices = [choice for operation in OPERATIONS.values() for choice in operation.choices]
    for name, values in declared.items():
        known = [x for choice in choices if choice.name == name for x in choice.effects]
        if known and any(value not in known for value in values):
            raise _bad_hello(f'"{name}" from among {", ".join(dict.fromkeys(known))}', hello)
    return declared


def _bad_hello(wanted: str, hello: object) -> ChildError:
    return ChildError(f"the result of hello needs {wanted}: {js.abridged(js.to_json(hello), 200)}")
