"""Lines of JSON, and the numbers and lists in them, read exactly and within limits."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias, cast

from exactrank import InvalidInputError, LimitError
from exactrank.errors import require_within
from exactrank.numerals import parse_number

JsonObject: TypeAlias = dict[str, object]

MAX_LINE_BYTES = 64 * 2**20
MAX_NESTING = 32
MAX_VALUES = 5_000_000
MAX_LABELS = 1_000_000
MAX_RELATION_LABELS = 2_000
MAX_DIGITS = 2_000
MAX_DIGITS_IN_LONG_NUMBERS = 20_000_000

_TOO_LONG = 10**MAX_DIGITS
_LONG_BITS = 300
_LONGEST_INT = sys.int_info.default_max_str_digits
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_NO_BRACKET = re.compile(r"[^][{}]+")
_EXPONENT = re.compile(r"[eE][+-]?([0-9]+)$")


class JsonNumber:
    """A JSON number, kept as it is written so that nothing rounds it."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


_DECODER = json.JSONDecoder(
    parse_float=lru_cache(maxsize=1024)(JsonNumber),
    parse_constant=str,
    parse_int=lambda text: int(text) if len(text) <= _LONGEST_INT else JsonNumber(text),
)


def parse_line(line: bytes) -> object:
    """The JSON value on a line of UTF-8. A number with a point or an exponent is a `JsonNumber`."""
    if len(line) > MAX_LINE_BYTES:
        raise LimitError(f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    try:
        text = line.decode().removeprefix("\ufeff")
        _require_modest_shape(text)
        return _DECODER.decode(text)
    except UnicodeDecodeError:
        raise InvalidInputError("the line is not JSON: it is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"the line is not JSON: {error.msg} (character {error.pos + 1})"
        ) from None


def _require_modest_shape(text: str) -> None:
    containers = text.count("[") + text.count("{")
    require_within(containers + text.count(","), MAX_VALUES, "values on a line")
    if containers > MAX_NESTING:
        brackets = _NO_BRACKET.sub("", _STRING.sub("", text))
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
        require_within(max(depths, default=0), MAX_NESTING, "levels of nesting")


def to_json(value: object) -> str:
    """One line of JSON, in which each `JsonNumber` stands as it was written."""
    if isinstance(value, JsonNumber):
        return value.text
    try:
        return json.dumps(value)
    except TypeError:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{to_json(k)}: {to_json(v)}" for k, v in value.items()) + "}"
        assert isinstance(value, list)
        return "[" + ", ".join(map(to_json, value)) + "]"


def abridged(text: str, width: int = 60) -> str:
    """The text, with its middle left out if it is longer than `width`."""
    keep = (width - 5) // 2
    return text if len(text) <= width else f"{text[:keep]} ... {text[-keep:]}"


def refusal(what: str, wanted: str, value: object) -> InvalidInputError:
    """The error for a JSON value of the wrong kind."""
    return InvalidInputError(f"{what} must be {wanted}, not {abridged(to_json(value))}")


def read_number(value: object, what: str) -> Fraction:
    """A string such as "3/4", or a JSON number read as the decimal that is written."""
    if isinstance(value, JsonNumber):
        value = value.text
    if isinstance(value, str):
        require_within(len(value), 2 * MAX_DIGITS + 2, f"characters in {what}")
        if exponent := _EXPONENT.search(value):
            require_within(int(exponent[1]), MAX_DIGITS, f"the exponent of {what}")
        try:
            number = parse_number(value)
        except InvalidInputError as error:
            raise InvalidInputError(f"{what}: {error}") from None
    elif type(value) is int:
        number = Fraction(value)
    else:
        raise refusal(what, "a number", value)
    if max(abs(number.numerator), number.denominator) >= _TOO_LONG:
        raise LimitError(f"{what} has more digits than the limit of {MAX_DIGITS:,}")
    return number


def read_numbers(values: Iterable[object], what: str) -> tuple[Fraction, ...]:
    """Many numbers. An exponent makes a long number of a short text, so their size has a limit."""
    known: dict[str, Fraction] = {}
    numbers, digits = [], 0
    for value in values:
        text = value.text if isinstance(value, JsonNumber) else value
        if type(text) is int:
            text = str(text)
        if not isinstance(text, str):
            raise refusal(what, "a number", value)
        if (number := known.get(text)) is None:
            number = known[text] = read_number(text, what)
        bits = number.numerator.bit_length() + number.denominator.bit_length()
        if bits > _LONG_BITS:
            digits += bits * 3 // 10
            require_within(digits, MAX_DIGITS_IN_LONG_NUMBERS, "digits in all long numbers")
        numbers.append(number)
    return tuple(numbers)


def read_wholes(values: Sequence[object], what: str) -> tuple[int, ...]:
    """Many whole numbers."""
    numbers = read_numbers(values, what)
    for number, value in zip(numbers, values, strict=True):
        if number.denominator > 1:
            raise refusal(what, "a whole number", value)
    return tuple(number.numerator for number in numbers)


def read_whole(value: object, what: str) -> int:
    """A whole number, however it is written."""
    return read_wholes([value], what)[0]


def read_label(value: object, what: str) -> int:
    """A label or a position: a whole JSON number."""
    if not isinstance(value, int | JsonNumber) or isinstance(value, bool):
        raise refusal(what, "a whole number", value)
    return read_whole(value, what)


def read_list(value: object, what: str) -> list[object]:
    """A JSON array."""
    if not isinstance(value, list):
        raise refusal(what, "a list", value)
    return value


def read_objects(value: object, what: str, *keys: str) -> list[JsonObject]:
    """A JSON array of objects that have these keys."""
    for entry in (entries := read_list(value, what)):
        if not isinstance(entry, dict) or not entry.keys() >= set(keys):
            wanted = f"an object with {' and '.join(map(to_json, keys))}"
            raise refusal(f"each entry of {what}", wanted, entry)
    return cast(list[JsonObject], entries)


def read_by_label(value: object, what: str) -> list[object]:
    """A JSON array that has at most an entry for each label."""
    require_within(len(listed := read_list(value, what)), MAX_LABELS, f"labels in {what}")
    return listed


def read_labels(value: object, what: str) -> list[int]:
    """A list of labels or positions."""
    listed = read_by_label(value, what)
    return [x if type(x) is int else read_label(x, f"each entry of {what}") for x in listed]


def read_square(value: object, what: str) -> list[list[object]]:
    """The rows of an m × m matrix."""
    rows = read_list(value, what)
    require_within(len(rows), MAX_RELATION_LABELS, f"labels in {what}")
    for i, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(rows):
            raise refusal(f"row {i} of {what}", f"a list of {len(rows)} numbers", row)
    return [read_list(row, what) for row in rows]


def in_full(number: Fraction) -> JsonNumber:
    """Every decimal digit of a number that a float holds exactly."""
    return JsonNumber(f"{Decimal(float(number)):f}")


def array_of(items: JsonObject) -> JsonObject:
    """The schema of a list that is not empty."""
    return {"type": "array", "items": items, "minItems": 1}


def object_of(properties: JsonObject, *required: str) -> JsonObject:
    """The schema of an object."""
    return {"type": "object", "required": list(required), "properties": properties}


class Definition(JsonObject):
    """A reference to a named schema. The schemas' generator collects the definitions."""

    def __init__(self, name: str, schema: JsonObject) -> None:
        super().__init__({"$ref": f"#/$defs/{name}"})
        self.name, self.schema = name, schema


NUMBER = Definition(
    "number",
    {
        "description": 'A string such as "3/4", "2" or "0.75", or a JSON number, read as the '
        "decimal that is written.",
        "type": ["string", "number"],
        "pattern": r"^[+-]?([0-9]+/0*[1-9][0-9]*|([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?)$",
    },
)
NUMBERS = Definition("numbers", array_of(NUMBER))
MATRIX = Definition(
    "relation",
    {"description": "An m by m matrix with [i][j] = P(i before j).", **array_of(NUMBERS)},
)
LABEL = Definition("label", {"type": "integer", "minimum": 0})
FROM_ONE: JsonObject = {"type": "integer", "minimum": 1}
