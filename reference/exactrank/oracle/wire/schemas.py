"""The JSON Schemas, generated from the operations.

`python -m exactrank.oracle.wire.schemas` rewrites the copies that the package ships.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from exactrank.oracle.json_values import Definition, JsonObject, array_of, object_of
from exactrank.oracle.kinds.rankings import ORDER
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.wire.server import PROTOCOL
from exactrank.oracle.wire.vectors import VERSION

SHIPPED = Path(__file__).parents[1] / "schemas"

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
    return object_of({**fields, **operation.result.options}, *fields)


def _by_op(properties: Callable[[Operation], JsonObject]) -> list[JsonObject]:
    """One rule for each group of operations that have the same properties."""
    groups: dict[str, list[Operation]] = {}
    for operation in OPERATIONS.values():
        groups.setdefault(json.dumps(properties(operation)), []).append(operation)
    return [_rule([o.name for o in group], properties(group[0])) for group in groups.values()]


def _rule(names: list[str], properties: JsonObject) -> JsonObject:
    return {"if": {"properties": {"op": {"enum": names}}}, "then": {"properties": properties}}


def _protocol() -> JsonObject:
    about_id = (
        "Any value. A reply repeats that of its request, or has null if that could not be read."
    )
    identifier, version = Definition("id", {"description": about_id}), {"const": PROTOCOL}
    op = {"anyOf": [{"const": "hello"}, _OP]}
    request = object_of(
        {"id": identifier, "op": op, "input": {"type": "object"}}, "id", "op", "input"
    )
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
