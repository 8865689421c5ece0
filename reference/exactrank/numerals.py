"""Exact numbers as text: `3/4`, `2`, and decimals read as they are written.

They pass through `Decimal`, since `int` and `str` stop at 4,300 digits, and 2000! has more.
"""

import re
from decimal import Decimal
from fractions import Fraction

from exactrank.errors import InvalidInputError, require_within

MAX_DIGITS = 100_000

_RATIO = re.compile(r"([+-]?[0-9]+)/([0-9]+)")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?([0-9]+))?")


def parse_number(text: str) -> Fraction:
    """The exact value of `3/4`, `-2`, `0.1` or `1e-3`."""
    require_within(len(text), MAX_DIGITS, "characters in a number")
    if ratio := _RATIO.fullmatch(text):
        if denominator := int(Decimal(ratio[2])):
            return Fraction(int(Decimal(ratio[1])), denominator)
        raise InvalidInputError(f"{text[:40]!r} divides by zero")
    if decimal := _DECIMAL.fullmatch(text):
        require_within(int(Decimal(decimal[1] or 0)), MAX_DIGITS, "the exponent of a number")
        return Fraction(Decimal(text))
    raise InvalidInputError(f"{text[:40]!r} is not a number; write one as 2, 3/4 or 0.75")


def format_number(value: int | Fraction) -> str:
    """The number in lowest terms, however long."""
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")
