"""Numbers and counts, with a decimal point or a decimal comma."""

import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from itertools import filterfalse

from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.options import DecimalMark, Offer
from exactrank.formats.reading import Source, quoted

MAX_COUNT_DIGITS = 100

NOT_AVAILABLE = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
"""What stands for a missing number in a CSV file, in any letter case."""

_SPACES = " \u00a0\u202f\u2009'’"  # which may separate thousands with either mark
_TO_ASCII = str.maketrans("−－＋．，", "--+.,")
_PATTERN = (
    r"[+-]?(?:(?:(?!0)\d{{1,3}}(?:[{thousands}]\d{{3}})++(?![eE])|\d++)(?:[{mark}]\d*+)?|[{mark}]\d++)"
    r"(?:[eE][+-]?\d{{1,15}})?"
)
_SIGNS: dict[DecimalMark, str] = {"point": f".,{_SPACES}", "comma": f",.{_SPACES}"}  # mark first
_NUMBER = {x: re.compile(_PATTERN.format(mark=y[0], thousands=y[1:])) for x, y in _SIGNS.items()}
_TO_PYTHON = {x: str.maketrans(y[0], ".", y[1:]) for x, y in _SIGNS.items()}


def to_number(text: str, mark: DecimalMark) -> Decimal | None:
    """The number in the text, with this decimal mark and without rounding; or None."""
    text = text if text.isascii() else text.translate(_TO_ASCII)
    return Decimal(text.translate(_TO_PYTHON[mark])) if _NUMBER[mark].fullmatch(text) else None


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return to_number(text, "point") is not None or to_number(text, "comma") is not None


def are_measurements(texts: Collection[str]) -> bool:
    """Whether all are numbers, and some have a fraction."""
    return all(map(is_number, texts)) and any(re.search("[.,]0*[1-9]", x) for x in texts)


def whole_number(text: str, mark: DecimalMark = "point") -> int:
    """A count, such as `12`, `12.0`, `1,200` or `1.2e3` where the decimal mark is a point."""
    text = text.strip()
    require_within(len(text), MAX_COUNT_DIGITS, "digits in a count")
    if text.isdecimal():
        return int(text)
    number = to_number(text, mark)
    if number is None or number.adjusted() > MAX_COUNT_DIGITS or number != abs(int(number)):
        raise InvalidInputError(f"{quoted(text)} is not a whole number such as 1200")
    return int(number)


def shown_mark(texts: Iterable[str]) -> DecimalMark | None:
    """The decimal mark of the first number that allows only one, as `0,5` does and `1,500` not."""
    marked = filterfalse(str.isdigit, texts)
    allowed = ([x for x in _NUMBER if to_number(text, x) is not None] for text in marked)
    return next((marks[0] for marks in allowed if len(marks) == 1), None)


def decimal_mark(
    source: Source, texts: Collection[str], line_of: Callable[[str], int] | None, whole: bool
) -> DecimalMark:
    """The decimal mark of these numbers: the option's, or the one that they show or do not need.

    `1,500` shows none. It is refused, and with `;` as the delimiter so is `1.500`. Counts are
    `whole`, so theirs is a thousands separator if it is the one that goes with the delimiter.
    """
    if mark := source.options.decimal or shown_mark(texts):
        return mark
    marked, semicolons = filterfalse(str.isdigit, texts), source.delimiter == ";"
    text = next((x for x in marked if to_number(x, "point") != to_number(x, "comma")), None)
    if text is None or not (whole or semicolons or any("," in x for x in texts)):
        return "point"
    if whole and ("." in text) == semicolons:
        return "comma" if semicolons else "point"
    offers = (Offer(f"it is {float(to_number(text, x) or 0):g}", decimal=x) for x in _NUMBER)
    cause = f"{quoted(text)} may have a decimal mark or a thousands separator; give --decimal"
    raise source.error(cause, *offers, line=line_of(text) if line_of else None)
