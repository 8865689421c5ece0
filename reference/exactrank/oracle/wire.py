"""The reference side of the protocol: its server, test vectors and JSON Schemas.

`python -m exactrank.oracle.wire` rewrites the schemas that the package ships.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, TypeAlias

from exactrank import __version__
from exactrank.errors import InvalidInputError, LimitError
from exactrank.oracle import json_values as js
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import Definition, JsonObject, array_of, object_of, to_json
from exactrank.oracle.kinds.answer import solution_of
from exactrank.oracle.kinds.calling import FLOATS, FRACTIONS, Notation
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.orders import DEFAULT_LIMIT, read_limit
from exactrank.oracle.kinds.rankings import ORDER
from exactrank.oracle.operations import OPERATIONS, operation_named
from exactrank.oracle.operations.operation import Case, FlaggedJson, Operation

PROTOCOL = 1
MESSAGE_WIDTH = 500

_LEADING_ID = re.compile(
    rb'\s{0,9}\{\s{0,9}"id"\s{0,9}:\s{0,9}(-?[1-9]\d{0,18}|0|"[\w -]{0,99}")\s*,'
)


class _UnsupportedError(Exception):
    """The request is for an operation or a version that this server does not have."""


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer each line at once, until the input ends."""
    for line in _lines(requests):
        replies.write(to_json(reply_to(line)).encode() + b"\n")
        replies.flush()


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """The lines; of one that is too long, only enough to tell that it is."""
    while line := stream.readline(js.MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n") and len(line) > js.MAX_LINE_BYTES:
            rest = stream.readline(2**20)
        yield line


def reply_to(line: bytes) -> JsonObject:
    """The reply to one line."""
    try:
        request = js.parse_line(line)
    except InvalidInputError as error:
        return _error(None, "invalid_input", error)
    except LimitError as error:
        # The line cannot be read, but a client that waits for its id should still get it.
        found = _LEADING_ID.match(line)
        return _error(js.parse_line(found[1]) if found else None, "limit", error)
    if not isinstance(request, dict):
        return _error(None, "invalid_input", js.refusal("a request", "an object", request))
    identifier = request.get("id")
    try:
        return {"id": identifier, "result": _result(request.get("op"), request.get("input", {}))}
    except InvalidInputError as error:
        return _error(identifier, "invalid_input", error)
    except _UnsupportedError as error:
        return _error(identifier, "unsupported", error)
    except LimitError as error:
        # The advice to raise a keyword argument is for callers in Python.
        return _error(identifier, "limit", str(error).partition("; raise ")[0])
    except MemoryError:
        return _error(identifier, "limit", "the server has not enough memory for this request")


def _error(identifier: object, kind: str, cause: object) -> JsonObject:
    message = js.abridged(str(cause), MESSAGE_WIDTH)
    return {"id": identifier, "error": {"kind": kind, "message": message}}


def _result(name: object, given: object) -> object:
    if not isinstance(name, str):
        raise js.refusal('"op"', "the name of an operation", name)
    if name == "hello":
        return _hello(given)
    try:
        operation = operation_named(name)
    except InvalidInputError as error:
        raise _UnsupportedError(error) from None
    arguments = operation.read(given)
    limit = read_limit(given) if operation.result.has_optima and isinstance(given, dict) else 0
    return operation.result.to_json(solution_of(operation.solve(arguments)), limit)


def _hello(given: object) -> JsonObject:
    if not isinstance(given, dict):
        raise js.refusal('"input"', "an object", given)
    version = js.read_whole(given.get("protocol", PROTOCOL), '"protocol"')
    if version != PROTOCOL:
        raise _UnsupportedError(f"this server speaks protocol {PROTOCOL}, not {version}")
    return {
        "protocol": PROTOCOL,
        "name": "exactrank",
        "version": __version__,
        "ops": list(OPERATIONS),
        "arithmetic": "exact",
    }


def invalid_inputs(plan: Plan, notation: Notation) -> Iterator[FlaggedJson]:
    """Inputs to which the answer is the error `invalid_input`."""
    yield from _changed_examples(plan, notation, plan.operation.cases.invalid)
    if plan.operation.sizes.least > 1:
        yield "one-label", _example(plan).restricted([0]).to_json(notation)


def protocol_only_inputs(plan: Plan, notation: Notation) -> Iterator[FlaggedJson]:
    """Valid inputs that only the protocol can express."""
    yield from _changed_examples(plan, notation, plan.operation.cases.protocol_only)
    if plan.operation.result.has_optima:
        yield "limit", _example(plan).to_json(notation) | {"limit": 2}


def _example(plan: Plan) -> Input:
    return (plan.operation.cases.example | plan.conventions()[0]).only(plan.operation.fields)


def _changed_examples(
    plan: Plan, notation: Notation, changes: Iterable[FlaggedJson]
) -> Iterator[FlaggedJson]:
    """The operation's example with each of the changes that applies to it."""

    def written(value: object) -> object:
        if isinstance(value, dict):
            return {key: written(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return list(map(written, value))
        return notation.number(value) if isinstance(value, Fraction) else value

    example = _example(plan).to_json(notation)
    for flag, change in changes:
        if change.keys() <= example.keys():
            yield flag, example | {key: written(value) for key, value in change.items()}


VERSION = 1
ORDERS_OF_A_LARGE_TIE = 10

Entry: TypeAlias = tuple[Sequence[str], JsonObject, object]
"""The flags, the input and what to expect."""


def vector_file(plan: Plan) -> tuple[str, int]:
    """The text of one operation's file, with a case on each line, and the number of cases."""
    name, exact = plan.operation.name, plan.arithmetic == "exact"
    notation = FRACTIONS if exact else FLOATS

    def lines(kind: str, entries: Iterable[Entry]) -> str:
        return ",\n".join(
            to_json({"id": f"{name}{kind}-{i}", "flags": list(flags), "input": given, "expect": to})
            for i, (flags, given, to) in enumerate(entries, start=1)
        )

    valid, refusal = list(_valid(plan, notation)), {"kind": "invalid_input"}
    invalid = [([flag], given, refusal) for flag, given in invalid_inputs(plan, notation)]
    header = {"version": VERSION, "op": name, "seed": plan.seed}
    header |= {"arithmetic": "exact" if exact else "float", "count": len(valid)}
    body = f'"cases": [\n{lines("", valid)}\n],\n"invalid": [\n{lines("-invalid", invalid)}\n]'
    return f"{to_json(header)[:-1]},\n{body}}}\n", len(valid)


def _valid(plan: Plan, notation: Notation) -> Iterator[Entry]:
    for case in _cases(replace(plan, long_cycles=False)):
        given, optima = case.input.to_json(notation), case.solution.optima
        if optima is not None and optima.count * case.m > 5 * DEFAULT_LIMIT:
            given["limit"] = ORDERS_OF_A_LARGE_TIE
        yield case.flags, given, plan.operation.result.to_json(case.solution, read_limit(given))
    for flag, given in protocol_only_inputs(plan, notation):
        yield [flag], given, _result(plan.operation.name, given)


def _cases(plan: Plan) -> Iterator[Case]:
    """Files stay small: of the largest sizes they hold only the first that overflows 32 bits."""
    for m in plan.sizes():
        if m <= plan.operation.sizes.in_vectors:
            yield from plan.cases(m)
        elif m == plan.operation.sizes.overflow:
            yield from (case for case in plan.cases(m) if "overflow" in case.flags)


SHIPPED = Path(__file__).parent / "schemas"

_TEXT: JsonObject = {"type": "string"}
_OP = Definition("op", {"enum": list(OPERATIONS)})
_ARITHMETIC = {"enum": ["exact", "float"]}


def schema_files() -> dict[str, str]:
    """The name and the text of each file."""
    files = {}
    for name, schema in (("protocol", _protocol()), ("vectors", _vectors())):
        header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        document = {**header, **schema, "$defs": dict(_definitions(schema))}
        files[f"{name}.schema.json"] = json.dumps(document, indent=1) + "\n"
    return files


def _definitions(schema: object) -> Iterator[tuple[str, JsonObject]]:
    if isinstance(schema, Definition):
        yield schema.name, schema.schema
        schema = schema.schema
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _definitions(part)


def _input(operation: Operation) -> JsonObject:
    fields: JsonObject = {field.name: field.schema for field in operation.fields}
    fields |= {"limit": {"type": "integer", "minimum": 0}} if operation.result.has_optima else {}
    return object_of(fields, *(field.name for field in operation.fields if not field.implied))


def _by_op(properties: Callable[[Operation], JsonObject]) -> list[JsonObject]:
    """One rule for each group of operations that have the same properties."""
    groups: dict[str, list[Operation]] = {}
    for operation in OPERATIONS.values():
        groups.setdefault(json.dumps(properties(operation)), []).append(operation)
    return [_rule([o.name for o in group], properties(group[0])) for group in groups.values()]


def _rule(names: list[str], properties: JsonObject) -> JsonObject:
    return {"if": {"properties": {"op": {"enum": names}}}, "then": {"properties": properties}}


def _protocol() -> JsonObject:
    about = "Any value. A reply repeats that of its request, or has null if that could not be read."
    identifier, version = Definition("id", {"description": about}), {"const": PROTOCOL}
    op = {"anyOf": [{"const": "hello"}, _OP]}
    parts: JsonObject = {"id": identifier, "op": op, "input": {"type": "object"}}
    request = object_of(parts, *parts)
    request["allOf"] = [
        _rule(["hello"], {"input": object_of({"protocol": version}, "protocol")}),
        *_by_op(lambda operation: {"input": _input(operation)}),
    ]
    hello: JsonObject = {
        "protocol": version,
        "name": _TEXT,
        "ops": {"type": "array", "items": _TEXT},
        "arithmetic": _ARITHMETIC,
        "precision": {"enum": ["float32", "float64"]},
        "conventions": {"type": "object", "additionalProperties": array_of(_TEXT)},
    }
    results = [
        *{json.dumps(o.result.schema): o.result.schema for o in OPERATIONS.values()}.values(),
        object_of({"order": ORDER}, "order"),
        Definition("hello", object_of(hello, "protocol", "ops")),
    ]
    kind = {"enum": ["invalid_input", "unsupported", "limit"]}
    error = object_of({"kind": kind, "message": _TEXT}, "kind", "message")
    reply = object_of({"id": identifier, "result": {"anyOf": results}, "error": error}, "id")
    reply["oneOf"] = [{"required": ["result"]}, {"required": ["error"]}]
    return {
        "title": f"exactrank oracle protocol, version {PROTOCOL}",
        "description": "One line of the protocol. The schema gives shapes; rules on values, such "
        "as reciprocity, are in docs/protocol.md.",
        "oneOf": [Definition("request", request), Definition("reply", reply)],
    }


def _vectors() -> JsonObject:
    def case(expect: JsonObject) -> JsonObject:
        given: JsonObject = {"id": _TEXT, "flags": array_of(_TEXT), "input": {"type": "object"}}
        return object_of(given | {"expect": expect}, *given, "expect")

    def cases(o: Operation) -> JsonObject:
        return {"cases": {"items": {"properties": {"input": _input(o), "expect": o.result.schema}}}}

    about_version = "A file of another version may mean something else, and must be refused."
    refused = object_of({"kind": {"const": "invalid_input"}}, "kind")
    properties: JsonObject = {
        "version": {"description": about_version, "const": VERSION},
        "op": _OP,
        "seed": {"type": "integer"},
        "arithmetic": _ARITHMETIC,
        "count": {"description": "The length of cases.", "type": "integer", "minimum": 1},
        "cases": array_of(case({"description": "The result that exactrank oracle serve gives."})),
        "invalid": {"type": "array", "items": case(refused)},
    }
    return {
        "title": f"exactrank test vectors, version {VERSION}",
        **object_of(properties, "version", "op", "count", "cases"),
        "allOf": _by_op(cases),
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        (SHIPPED / file_name).write_text(text, encoding="utf-8")
