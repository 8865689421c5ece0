"""Numbers and counts, with a decimal point or a decimal comma."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import filterfalse, islice
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.offers import Offer, offer, require_choice
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Table, first_row

DecimalMark: TypeAlias = Literal["point", "comma"]

MAX_COUNT_DIGITS = 100

NOT_AVAILABLE = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
"""What stands for a missing number in a CSV file, in any letter case."""

CURRENCY = r"(?:[A-Z]{0,3}[$¢-¥₠-⃀]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?|Rp)"

_SPACES = " \u00a0\u202f\u2009'’"
_TO_ASCII = str.maketrans("−－＋．，", "--+.,")
_NOT_PLAIN = re.compile(r"[^0-9eE+\-., \x00]")
_ARFF_GAPS = frozenset({"?", " ?"})
_CSV_GAPS = frozenset({"", "?", "NA", "NaN", "nan"})
_AMOUNT = re.compile(
    rf"([-+−]?)({CURRENCY}?)\s?([-+−]?[.,]?\d(?:[\d.,'’]|\s(?=\d))*+)\s?(\D{{0,12}})"
)
_ONE_GROUP = re.compile(r" *[+-]?[1-9][0-9]{0,2}\.[0-9]{3} *")


def _pattern(mark: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"(?!0)\d{{1,3}}(?:[{thousands}{_SPACES}]\d{{3}})++"
    return re.compile(
        rf"[+-]?(?:(?:{grouped}|\d++)(?:[{mark}]\d*+)?|[{mark}]\d++)(?:[eE][+-]?\d++)?"
    )


_NUMBER: dict[DecimalMark, re.Pattern[str]] = {
    "point": _pattern(".", ","),
    "comma": _pattern(",", "."),
}
_TO_PYTHON = {
    "point": str.maketrans("", "", f",{_SPACES}"),
    "comma": str.maketrans(",", ".", f".{_SPACES}"),
}


def _for_python(text: str, mark: DecimalMark) -> str | None:
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    return text.translate(_TO_PYTHON[mark]) if _NUMBER[mark].fullmatch(text) else None


def to_float(text: str, mark: DecimalMark) -> float | None:
    """The number in the text, with this decimal mark, or None."""
    return float(plain) if (plain := _for_python(text, mark)) else None


def to_decimal(text: str, mark: DecimalMark) -> Decimal | None:
    """The same without rounding."""
    with suppress(ArithmeticError):  # an exponent of twenty digits
        return Decimal(plain) if (plain := _for_python(text, mark)) else None
    return None


def whole_number(text: str, mark: DecimalMark = "point") -> int:
    """A count, such as `12`, `12.0`, `1,200` or `1.2e3` where the decimal mark is a point."""
    text = text.strip()
    require_within(len(text), MAX_COUNT_DIGITS, "digits in a count")
    if text.isdecimal():
        return int(text)
    number = to_decimal(text, mark)
    if (
        number is None
        or number.adjusted() > MAX_COUNT_DIGITS
        or not 0 <= number == number.to_integral_value()
    ):
        raise InvalidInputError(f"{quoted(text)} is not a whole number such as 1200")
    return int(number)


def decimal_mark(
    source: Source,
    texts: Collection[str],
    decimal: DecimalMark | None,
    delimiter: str,
    *,
    whole: bool = False,
    line_of: Callable[[str], int] | None = None,
) -> DecimalMark:
    """The decimal mark of these numbers: `decimal`, or the one that they show or do not need.

    `1,500` shows none. It is refused, and with `;` as the delimiter so is `1.500`. Counts are
    `whole`, so theirs is a thousands separator if it is the one that goes with the delimiter.
    """
    if marks := [decimal] if decimal else _marks_that_fit(texts):
        return marks[0]
    if (text := _with_two_values(texts)) is None:
        return "point"
    if whole and ("." in text) == (delimiter == ";"):
        return "comma" if "." in text else "point"
    if not whole and delimiter != ";" and not any("," in text for text in texts):
        return "point"
    offers = (offer(f"{text} is {to_float(text, x):g}", decimal=x) for x in _NUMBER)
    cause = f"{quoted(text)} may have a decimal mark or a thousands separator"
    cause += "; give --decimal comma or point"
    raise source.error(cause, line_of(text) if line_of else None, offers)


def _with_two_values(texts: Iterable[str]) -> str | None:
    marked = filterfalse(str.isdigit, texts)
    return next((x for x in marked if to_float(x, "point") != to_float(x, "comma")), None)


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return to_float(text, "point") is not None or to_float(text, "comma") is not None


def are_measurements(texts: Collection[str]) -> bool:
    """Whether all are numbers, and some have a fraction."""
    return all(map(is_number, texts)) and any(re.search("[.,]0*[1-9]", x) for x in texts)


def to_plain_float(text: str) -> float | None:
    """The number in the text, with no thousands separator, as ARFF has it."""
    return None if re.search(f"[,{_SPACES}]", text) else to_float(text, "point")


class NumberReader:
    """Reads the numeric columns of one table.

    `1,234` and `1.234` are numbers with either mark. The rest of the column decides, or else the
    other columns, and if nothing does then `decimal` must.
    """

    def __init__(self, table: Table, decimal: DecimalMark | None) -> None:
        require_choice("decimal", decimal, DecimalMark)
        self._table = table
        self._arff = table.source.format == "ARFF"
        self._decimal = "point" if self._arff else decimal

    def plain(self, column: int) -> Floats | None:
        """Quickly, a column of numbers as programs write them; None for any other column."""
        cells = self._table.joined(column).split("\0")
        values = np.full(len(cells), np.nan)
        gaps = _ARFF_GAPS if self._arff else _CSV_GAPS
        present: NDArray[np.bool_] | slice = slice(None)
        if not gaps.isdisjoint(cells):
            present = ~np.fromiter(map(gaps.__contains__, cells), np.bool_, len(cells))
            cells = list(filterfalse(gaps.__contains__, cells))
        joined, decimal = "\0".join(cells), self._declared(column)
        marks = [mark for mark, sign in (("point", "."), ("comma", ",")) if sign in joined]
        if _NOT_PLAIN.search(joined) or (marks and marks != [decimal or marks[0]]):
            return None
        if marks == ["comma"]:
            cells = joined.replace(",", ".").split("\0")
        if marks and decimal is None and _may_be_thousands(cells):
            return None
        try:
            values[present] = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    def read(self, column: int, offers: Iterable[Offer] = ()) -> Floats:
        """The column, with NaN where a cell is missing. `offers` go with a refusal of text."""
        if (values := self.plain(column)) is not None:
            return values
        texts, codes = self._table.texts(column)
        present, unit = self._amounts(column)

        def error(code: int, cause: str, offers: Iterable[Offer] = ()) -> InvalidInputError:
            cause = f"{quoted(str(texts[code]))} {cause}"
            return self._table.error(cause, column, first_row(codes == code), offers)

        def line_of(text: str) -> int:
            code = next(code for code in present if present[code] == text)
            return self._table.lines[first_row(codes == code)]

        source, cells, mark = self._table.source, present.values(), self._declared(column)
        if not (mark or _marks_that_fit(cells)) and _with_two_values(cells):
            english = unit.startswith(("$", "£")) and self._table.delimiter != ";"
            mark = self._mark_of_file or ("point" if english else None)
        mark = decimal_mark(source, cells, mark, self._table.delimiter, line_of=line_of)
        numbers = np.full(len(texts), np.nan)
        for code, text in present.items():
            number = to_plain_float(text) if self._arff else to_float(text, mark)
            if number is None and is_number(text) and not self._arff:
                raise error(code, f"is not a number with a decimal {mark}, as others are")
            if number is None:
                raise error(code, "is not a number", offers)
            if abs(number) == np.inf:
                raise error(code, "is past the limit of a floating-point number, about 1.8e308")
            numbers[code] = number
        return numbers[codes]

    def unit(self, column: int) -> str:
        """The currency or unit, if every cell has the same one beside its number."""
        return self._amounts(column)[1]

    def _declared(self, column: int) -> DecimalMark | None:
        return "point" if self._table.columns[column].floats else self._decimal

    def _amounts(self, column: int) -> tuple[dict[int, str], str]:
        """The `present` texts, without their unit if they share one, and that unit."""
        present = self.present(self._table.texts(column)[0])
        bare, units = {}, set()
        for code, text in present.items():
            if self._arff or not (found := _AMOUNT.fullmatch(text)):
                return present, ""
            bare[code] = found[1] + found[3]
            units.add(found[2] + found[4])
        return (bare, units.pop()) if len(units) == 1 else (present, "")

    def present(self, texts: Iterable[str | None]) -> dict[int, str]:
        """The texts that do not stand for a missing number, by their index."""
        absent = {"nan"} if self._arff else NOT_AVAILABLE
        return {i: t for i, t in enumerate(texts) if t is not None and t.lower() not in absent}

    @cached_property
    def _mark_of_file(self) -> DecimalMark | None:
        """The mark that the columns of numbers show, if they agree."""
        marks: set[DecimalMark] = set()
        for column, declared in enumerate(self._table.columns):
            texts = self.present(self._table.texts(column)[0]).values()
            if not declared.floats and all(map(is_number, islice(texts, 100))):
                marks.update(_marks_that_fit(texts))
        return marks.pop() if len(marks) == 1 else None


def _may_be_thousands(cells: Iterable[str]) -> bool:
    return all(_ONE_GROUP.fullmatch(cell) for cell in cells if "." in cell)


def _marks_that_fit(texts: Iterable[str]) -> list[DecimalMark]:
    """The mark of the first number that allows only one; or else none."""
    for text in texts:
        if not text.isdigit():
            fit = [mark for mark in _NUMBER if to_float(text, mark) is not None]
            if len(fit) == 1:
                return fit
    return []
