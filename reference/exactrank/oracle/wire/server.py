"""The reference side of the protocol: one reply for each line, whatever the line holds."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from exactrank import __version__
from exactrank.errors import InvalidInputError, LimitError
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.orders import read_limit
from exactrank.oracle.operations import OPERATIONS, operation_named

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
        replies.write(js.to_json(reply_to(line)).encode() + b"\n")
        replies.flush()


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """The lines; of one that is too long, only enough to tell that it is."""
    while line := stream.readline(js.MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n") and len(line) > js.MAX_LINE_BYTES:
            rest = stream.readline(2**20)
        yield line


def reply_to(line: bytes) -> js.JsonObject:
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


def _error(identifier: object, kind: str, cause: object) -> js.JsonObject:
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
    return operation.result.spell(operation.solve(arguments), limit)


def _hello(given: object) -> js.JsonObject:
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
