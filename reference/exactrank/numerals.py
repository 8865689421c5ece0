"""Exact numbers as text: `3/4`, `2`, and decimals read as they are written."""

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
        if denominator := _integer(ratio[2]):
            return Fraction(_integer(ratio[1]), denominator)
        raise InvalidInputError(f"{text[:40]!r} divides by zero")
    if decimal := _DECIMAL.fullmatch(text):
        require_within(_integer(decimal[1] or "0"), MAX_DIGITS, "the exponent of a number")
        return Fraction(Decimal(text))
    raise InvalidInputError(f"{text[:40]!r} is not a number; write one as 2, 3/4 or 0.75")


def spell_number(value: int | Fraction) -> str:
    """The number in lowest terms, however long."""
    numerator = _digits(value.numerator)
    return numerator if value.denominator == 1 else f"{numerator}/{_digits(value.denominator)}"


# Python's own conversions stop at 4,300 digits, which a count such as 2000! passes.
def _integer(digits: str) -> int:
    return int(Decimal(digits))


def _digits(integer: int) -> str:
    return str(Decimal(integer))
