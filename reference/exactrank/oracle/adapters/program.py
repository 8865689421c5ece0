"""Checking a program that speaks the protocol."""

import copy
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from exactrank import InvalidInputError, LimitError
from exactrank.numerals import format_number
from exactrank.oracle import json_values as js
from exactrank.oracle.adapters.child import Child, ChildError
from exactrank.oracle.engine.candidate import Fault, Reply, Value
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import run_check
from exactrank.oracle.kinds.answer import BASE, tolerance_for
from exactrank.oracle.kinds.calling import Arithmetic
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.orders import DEFAULT_LIMIT, read_limit
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.oracle.report import Counterexample, Report
from exactrank.oracle.wire import PROTOCOL

GRACE_SECONDS = 1
CALLS_IN_A_TIMEOUT = 10
_HELLO = {"protocol": PROTOCOL}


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
        raise ChildError(
            f"it printed {printed}, but {error}. Only replies may go to standard output"
        ) from None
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


class Program:
    """A program as a `Candidate`. Making one starts it, and may raise `ChildError`."""

    def __init__(self, connection: Connection, correctly_rounded: bool, heuristic: bool) -> None:
        self._connection, self._base = connection, 0
        hello = connection.greeting()
        if not isinstance(hello, dict) or js.to_json(hello.get("protocol")) != f"{PROTOCOL}":
            raise _bad_hello(f'"protocol": {PROTOCOL}', hello)
        name, ops = hello.get("name"), hello.get("ops")
        if not isinstance(ops, list) or not all(isinstance(op, str) for op in ops):
            raise _bad_hello('"ops", a list of names', hello)
        self.name = name if isinstance(name, str) else connection.command[0]
        self.ops: list[str] = ops
        arithmetic, precision = hello.get("arithmetic", "exact"), hello.get("precision", "float32")
        if arithmetic not in ("exact", "float"):
            raise _bad_hello('"arithmetic": "exact" or "float"', hello)
        if precision not in ("float32", "float64"):
            raise _bad_hello('"precision": "float32" or "float64", if any', hello)
        self.arithmetic: Arithmetic = "exact" if arithmetic == "exact" else precision
        self.tolerance = tolerance_for(self.arithmetic, None, correctly_rounded, heuristic)
        self._conventions = _conventions(hello)

    def check(self, plan: Plan, strict: bool, progress: Callable[[int, int], object]) -> Report:
        """Check one operation; if `strict`, also the protocol's errors and fine print."""
        declared = {
            choice.name: [
                x for x in (*choice.values, *choice.extra) if x in self._conventions[choice.name]
            ]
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
        for found in self._strictly(plan.operation, plan.conventions()[0]):
            report = replace(report, cases=report.cases + 1)
            if found is not None:
                return replace(report, status="failed", counterexample=found)
        return report

    def _strictly(self, operation: Operation, choices: Input) -> Iterator[Counterexample | None]:
        """For each rule, the counterexample if it is broken."""

        def broken(
            given: js.JsonObject, right: object, got: object, problem: str
        ) -> Counterexample:
            return Counterexample(None, given, right, got, problem, self._code(operation, given))

        refusal = {"error": {"kind": "invalid_input"}}
        for flag, given in operation.invalid(choices, self._number):
            try:
                reply, _ = self._connection.request(operation.name, given)
            except ChildError as error:
                yield broken(given, refusal, None, str(error))
                return
            refused = "error" in reply and _error_of(reply)[0] == "invalid_input"
            problem = f"an invalid input ({flag}) must get the error invalid_input"
            yield None if refused else broken(given, refusal, reply, problem)
        for flag, given in operation.fine_print(choices, self._number):
            case, limit = Case(operation, operation.read(given)), read_limit(given)
            said = self._reply(case, given, limit)
            wrong = case.judge(said.answer, self.tolerance) if said.answer else said.message
            if not wrong and isinstance(said.raw, dict) and len(said.raw.get("orders", ())) > limit:
                wrong = f"it lists more than the {limit} orders that were asked for"
            problem, right = (
                f"{wrong} (this input tests the {flag})",
                operation.result.excerpt(case.solution),
            )
            yield broken(given, right, said.raw, problem) if wrong else None

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        return [[case] for case in cases]

    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        return [self._reply(case, self._input_json(case), DEFAULT_LIMIT) for case in batch]

    @property
    def _number(self) -> Callable[[Fraction], object]:
        return format_number if self.tolerance.exact else js.in_full

    def _input_json(self, case: Case) -> js.JsonObject:
        return case.input.to_json(self._number, self._base)

    def _reply(self, case: Case, given: object, limit: int) -> Reply:
        try:
            reply, seconds = self._connection.request(case.operation.name, given)
        except ChildError as error:
            return Reply(None, error.fault, str(error))
        if "error" in reply:
            kind, words = _error_of(reply)
            faults: dict[str, Fault] = {"unsupported": "unsupported", "limit": "limit"}
            return Reply(None, faults.get(str(kind), "error"), f"it replied {words}", None, seconds)
        result = reply["result"]
        try:
            answer = case.operation.result.read(result, self._base, limit)
        except (InvalidInputError, LimitError) as error:
            return Reply(None, "error", f"the result is malformed: {error}", result, seconds)
        return Reply(answer, None, "", result, seconds)

    def restart(self) -> None:
        self._connection.close()

    def guarded(self, work: Callable[[], Value], otherwise: Value) -> Value:
        """Each request has its own timeout."""
        return work()

    def other_conventions(self) -> Iterator[tuple[str, Mapping[str, object], "Program"]]:
        other = copy.copy(self)
        other._base = 1
        yield f"{BASE}: it is right for the labels 1..m, but the protocol's are 0..m-1", {}, other

    def call(self, changes: Mapping[str, object]) -> str:
        return ""

    def code(self, batch: Sequence[Case], case: Case) -> str:
        return self._code(case.operation, self._input_json(case))

    def _code(self, operation: Operation, given: object) -> str:
        lines = (_request(0, "hello", _HELLO), _request(1, operation.name, given))
        words = ["printf '%s\\n'", *map(shlex.quote, lines)]
        return " \\\n  ".join([*words, f"| {shlex.join(self._connection.command)}"])


def _conventions(hello: js.JsonObject) -> dict[str, list[object]]:
    """The values that the program declares. A convention that no operation has is passed over."""
    declared = hello.get("conventions", {})
    if not isinstance(declared, dict) or not all(
        isinstance(x, list) and x for x in declared.values()
    ):
        raise _bad_hello('"conventions" such as {"ties": ["average"]}, if any', hello)
    choices = [f for o in OPERATIONS.values() for f in o.fields if isinstance(f, Choice)]
    for name, values in declared.items():
        known = [x for c in choices if c.name == name for x in (*c.values, *c.extra)]
        if known and any(value not in known for value in values):
            raise _bad_hello(f'"{name}" from among {", ".join(dict.fromkeys(known))}', hello)
    return declared


def _bad_hello(wanted: str, hello: object) -> ChildError:
    return ChildError(f"the result of hello needs {wanted}: {js.abridged(js.to_json(hello), 200)}")
