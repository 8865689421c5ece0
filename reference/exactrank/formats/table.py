"""The columns of a data set, and their cells as features: numeric or nominal."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress, islice, repeat
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import (
    NOT_AVAILABLE,
    DecimalMark,
    are_measurements,
    decimal_mark,
    is_number,
    shown_mark,
    to_float,
)
from exactrank.formats.names import (
    Header,
    Names,
    composed,
    digest,
    folded,
    in_natural_order,
    listed,
    loosely,
    usual_names,
)
from exactrank.formats.offers import Offer, UnsettledError, offer, one_or_several, require_choice
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Cells

RankingColumns: TypeAlias = Literal["positions", "order", "scores"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `read_dataset`."""

    target: str | int | Iterable[str | int] | None = None
    ignore: Iterable[str | int] = ()
    id: str | None = None
    nominal: Iterable[str | int] = ()
    numeric: Iterable[str | int] = ()
    ranking_columns: RankingColumns | None = None
    names: Names | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    skip_lines: int = 0
    encoding: str | None = None

    def __post_init__(self) -> None:
        require_choice("ranking_columns", self.ranking_columns, RankingColumns)
        require_choice("decimal", self.decimal, DecimalMark)
        require_choice("names", self.names, Names)


@dataclass(eq=False)
class Column:
    """Column `index` of the `cells`. ARFF and frames may declare its `kind`, `values` and mark."""

    source: Source
    cells: Cells
    index: int
    name: str
    kind: str | None = None
    values: tuple[str, ...] | None = None
    decimal: DecimalMark | None = None
    is_index: bool = False  # of a frame

    def __len__(self) -> int:
        return len(self.cells.lines)

    def __str__(self) -> str:
        return quoted(self.name)

    def meaning(self, cell: str) -> str | None:
        """The cell's text without its padding, or None if it is missing."""
        return None if (text := cell.strip()) in ("", "?") else text

    @cached_property
    def texts(self) -> list[str | None]:
        """The meaning of each cell."""
        return list(map(cache(self.meaning), self.cells.each(self.index)))

    @cached_property
    def uses(self) -> dict[str, int]:
        """How many rows have each text, in order of appearance."""
        return {text: rows for text, rows in Counter(self.texts).items() if text is not None}

    def coded(self, codes: Mapping[str, int]) -> Indices:
        """The code of each row's text, or -1."""
        return np.array([-1 if text is None else codes.get(text, -1) for text in self.texts])

    def nominal(self, fold: Names | None) -> tuple[tuple[str, ...], Indices]:
        """The declared values, or else those that occur; and each row's index there, or -1.

        Values that look alike need `fold` to say whether they are one, unless both are declared.
        """
        source = replace(self.source, path=f"{self.source.path}, column {self}")
        names = {text: composed(text, source.path) for text in self.uses}
        uses = Counter(dict.fromkeys(self.values or (), 0))
        for text, name in names.items():
            uses[name] += self.uses[text]
        usual = usual_names(source, uses, fold or ("exact" if self.values else None), ask=True)
        every = in_natural_order(uses) if self.values is None else self.values
        values = tuple(dict.fromkeys(usual.get(value, value) for value in every))
        index = {value: i for i, value in enumerate(values)}
        codes = {text: index.get(usual.get(name, name), -1) for text, name in names.items()}
        if undeclared := [text for text in codes if codes[text] < 0]:
            raise self.refusal(undeclared[0], "is not among the declared values")
        return values, self.coded(codes)

    def where(self, row: int) -> str:
        """The file, line and column of a cell."""
        return f"{self.source.where(self.cells.lines[row])}, column {self}"

    def error(self, cause: str, row: int, offers: Iterable[Offer] = ()) -> InvalidInputError:
        """A refusal to raise about one cell, with the options that may settle it."""
        return UnsettledError(f"{self.where(row)}: {cause}", offers)

    def refusal(self, text: str, fault: str, offers: Iterable[Offer] = ()) -> InvalidInputError:
        """The same about the first cell that has this text."""
        return self.error(f"{quoted(text)} {fault}", self.texts.index(text), offers)


def names_of(columns: Iterable[Column]) -> tuple[str, ...]:
    """What results and messages call the columns."""
    return tuple(column.name or f"column {column.index + 1}" for column in columns)


class Table:
    """The columns of a file, the options for reading them, and the weight of each row."""

    def __init__(self, columns: list[Column], options: Options, delimiter: str = ",") -> None:
        self.columns, self.options, self.delimiter = columns, options, delimiter
        self.source, self.cells = columns[0].source, columns[0].cells
        self.header = Header(self.source, [column.name for column in columns])
        self.weights: Floats = np.ones(len(self))
        if not len(self):
            raise self.source.error("it has a header but no rows of data")
        for column in columns:
            column.decimal = column.decimal or options.decimal

    def __len__(self) -> int:
        return len(self.cells.lines)

    def named(self, names: str | int | Iterable[str | int] | None, option: str) -> list[Column]:
        """The columns that an option gives by their names, or by their numbers from 1."""
        given = () if names is None else one_or_several(names)
        return list(dict.fromkeys(self.columns[self.header.require(x, option)] for x in given))

    def leave_out(self, rows: NDArray[np.bool_], reason: str) -> None:
        """Drop the rows of this mask, with a warning."""
        more = f", as are {rows.sum() - 1:,} more" if rows.sum() > 1 else ""
        line = self.cells.lines[rows.argmax()]
        self.source.warn(f"this row has {reason}, and is left out{more}", line)
        cells = zip(*map(self.cells.each, range(len(self.columns))), strict=True)
        self.cells = Cells(self.source, compress(zip(self.cells.lines, cells, strict=True), ~rows))
        self.weights = self.weights[~rows]
        for column in self.columns:
            column.cells = self.cells
            for cached in ("texts", "uses"):
                vars(column).pop(cached, None)

    @cached_property
    def decimal(self) -> DecimalMark | None:
        """The decimal mark that the columns of numbers show, if they agree."""
        marks = set()
        for j in (column.index for column in self.columns if not column.decimal):
            top = islice(self.cells.filled(j), 100)
            if all(is_number(cell) or cell.lower() in NOT_AVAILABLE for cell in top):
                marks.add(shown_mark(self.cells.filled(j)))
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None


_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
DATE = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}})(?:[ T].*)?"
)
_CURRENCY = r"(?:[A-Z]{0,3}[$¢-¥₠-⃀]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?|Rp)"
_AMOUNT = re.compile(  # a sign, a currency, the number, and any unit
    rf"([-+−]?)({_CURRENCY}?)\s?([-+−]?[.,]?\d(?:[\d.,'’]|\s(?=\d))*+)\s?(\D{{0,12}})"
)
# What is surely no category: an amount with a currency or a usual unit, a date, a time of day.
_QUANTITY = re.compile(
    rf"[-+<>~(]?{_CURRENCY} ?-?\d[\d.,]*+[kKMB)]?|{DATE}|\d\d?:\d\d(?::\d\d)?"
    rf"|[-+<>~]?\d[\d.,]*+(?: ?(?:[%°]|{_CURRENCY})\w?| \w{{1,3}}|[mck]?[gm]|lbs?|ms)"
)
_MAYBE_THOUSANDS = re.compile(r" *[+-]?[1-9][0-9]{0,2}\.[0-9]{3} *")
_FEW_CATEGORIES = 10


def read_attribute(table: Table, column: Column, kind: str | None) -> tuple[Attribute, Floats]:
    """One column of a training file, of the `kind` that an option or the file declares, if any."""
    if kind is None and (numbers := _plain_numbers(column)) is not None:
        return Attribute(column.name, unit=""), numbers
    kind = kind or _kind(column)
    if kind == "nominal":
        values, codes = column.nominal(table.options.names)
        return Attribute(column.name, values or None), np.where(codes < 0, np.nan, codes)
    if kind != "numeric":
        cause = f"attribute {column} is of type {kind}; give --ignore or --nominal"
        raise table.source.error(cause, offers=uses_of(column))
    numbers, unit = read_numbers(table, column, () if column.kind else _if_text(table, column))
    return Attribute(column.name, unit=unit), numbers


def uses_of(column: Column) -> list[Offer]:
    """The offers to leave a doubtful column out, or to keep it."""
    kept = offer(f"{column} holds categories", nominal=[column.name])
    if all(map(is_number, column.uses)):
        kept = offer("it holds a measurement", numeric=[column.name])
    return [offer(f"{column} is left out", ignore=[column.name]), kept]


def _kind(column: Column) -> str:
    """Numeric if at least half the cells are. Else nominal, unless that would lose their sense."""
    present = _present(column)
    numbers = set(filter(is_number, present))
    quantities = set(filter(_QUANTITY.fullmatch, present))

    def share(texts: Iterable[str]) -> float:
        return sum(column.uses[x] for x in texts) / sum(column.uses[x] for x in present)

    if not present or share(numbers) >= 1 / 2:
        return "numeric"
    many = len(present) > _FEW_CATEGORIES  # `2WD` and `4WD` are categories; `1h` to `24h` are not
    distinct = len(present) == len(column)
    if _without_unit(column)[1] and (quantities or many or (distinct and len(column) > 2)):
        return "numeric"
    amounts = len(present) > 2 * _FEW_CATEGORIES and all(map(_AMOUNT.fullmatch, present))
    if amounts or 2 * len(numbers) >= len(present) or share(numbers | quantities) > 1 / 4:
        text = next(text for text in present if text not in numbers)
        fault = "is no plain number; rewrite it if it is an amount or date"
        raise column.refusal(text, fault, uses_of(column))
    if distinct and len(column) >= _FEW_CATEGORIES:
        cause = f"column {column} differs in every row, as ids and notes do"
        raise column.source.error(cause, offers=uses_of(column))
    return "nominal"


def _if_text(table: Table, column: Column) -> Iterator[Offer]:
    """What text among numbers may be: a second header, or a category among codes."""
    tops = map(table.cells.top, range(len(table.columns)))
    if not any(x in rest or is_number(x) or _QUANTITY.match(x) or ">" in x for x, *rest in tops):
        yield offer("this row is the header", skip_lines=table.cells.lines[0] - 1)
    elif not are_measurements(list(filter(is_number, column.uses))):
        yield from reversed(uses_of(column))


def read_numbers(table: Table, column: Column, offers: Iterable[Offer] = ()) -> tuple[Floats, str]:
    """The column, with NaN where a cell is missing, and its unit. `offers` go with refused text.

    `1,234` and `1.234` are numbers with either mark. The rest of the column decides, or else the
    other columns, and if nothing does then the option must.
    """
    if (plain := _plain_numbers(column)) is not None:
        return plain, ""
    bare, unit = _without_unit(column)
    mark = column.decimal or shown_mark(bare.values()) or table.decimal
    if not mark and unit.startswith(("$", "£")) and table.delimiter != ";":
        mark = "point"

    def line_of(digits: str) -> int:
        return table.cells.lines[column.texts.index(next(x for x in bare if bare[x] == digits))]

    mark = decimal_mark(table.source, bare.values(), mark, table.delimiter, line_of=line_of)
    numbers: dict[str | None, float] = {}
    for text, digits in bare.items():
        number = to_float(digits, mark)
        if number is None and not is_number(digits):
            raise column.refusal(text, "is not a number", offers)
        if number is None or (column.kind and re.search("[, ]", text)):  # as ARFF has no thousands
            raise column.refusal(text, f"is not a number with a decimal {mark}, as others are")
        if np.isinf(number):
            raise column.refusal(text, "is past the limit of floating point, about 1.8e308")
        numbers[text] = number
    return np.fromiter(map(numbers.get, column.texts, repeat(np.nan)), np.float64), unit


def _plain_numbers(column: Column) -> Floats | None:
    """Quickly, a column of numbers as programs write them; None for any other column."""
    text = "\0".join(column.cells.batches(column.index))
    comma = column.decimal == "comma" or (column.decimal is None and "," in text)
    if "_" in text or ("." if comma else ",") in text:
        return None
    cells = text.replace(",", ".").split("\0")
    undecided = column.decimal is None and (comma or "." in text)
    if undecided and all(_MAYBE_THOUSANDS.fullmatch(cell) for cell in cells if "." in cell):
        return None
    gaps = dict.fromkeys(("?", " ?") if column.kind else ("?", "", "NA"), "nan")
    try:
        numbers = np.fromiter(map(float, map(gaps.get, cells, cells)), np.float64, len(cells))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _present(column: Column) -> list[str]:
    """The column's texts that do not stand for a missing number."""
    return [x for x in column.uses if x.lower() not in (("nan",) if column.kind else NOT_AVAILABLE)]


def _without_unit(column: Column) -> tuple[dict[str, str], str]:
    """Each text that is present, without its currency or unit if all share one; and that unit."""
    texts = _present(column)
    amounts = [found for found in map(_AMOUNT.fullmatch, texts) if found]
    units = {found[2] + found[4] for found in amounts}
    if column.kind or len(amounts) < len(texts) or len(units) != 1:
        return {text: text for text in texts}, ""
    return {found[0]: found[1] + found[3] for found in amounts}, units.pop()


def read_like(table: Table, column: Column, attribute: Attribute) -> Floats:
    """One column of a query file, coded as the training file's attribute is."""
    if attribute.values is None:
        numbers, unit = read_numbers(table, column)
        if not (unit_suits(unit, attribute.unit) or np.isnan(numbers).all()):
            fault = f"does not have the unit of the training data, {attribute.unit or 'none'}"
            raise column.refusal(_present(column)[0], fault)
        return numbers
    codes = matching_values(table, column, attribute.values)
    if new := [text for text in column.uses if text not in codes]:
        cause = f"the training data has no value {listed(new)}, only {listed(attribute.values)}"
        row = column.texts.index(new[0])
        if table.options.encoding and not "".join(new).isascii():
            advice = "if the files differ in encoding, save both as UTF-8; if it is new, write ?"
            raise column.error(f"{cause}; {advice}", row)
        cause = f"column {quoted(attribute.name)}: {cause}; a new value counts as missing"
        table.source.warn(cause, table.cells.lines[row])
    coded = column.coded(codes)
    return np.where(coded < 0, np.nan, coded)


def matching_values(table: Table, column: Column, values: tuple[str, ...]) -> dict[str, int]:
    """The index among `values` of each text that is one, as written or else ever more loosely."""
    column.nominal("exact")  # which holds an ARFF file to its own declaration
    index = {value: i for i, value in enumerate(values)}
    codes = {x: index[code] for x in column.uses if (code := digest(composed(x))) in index}
    keys: list[Callable[[str], str]] = [composed, folded, loosely]
    if table.options.names == "exact":  # a spreadsheet may still have saved the value 2 as 2.0
        keys = [composed, lambda text: loosely(text) if is_number(text) else text]
    for key in keys:
        alike: dict[str, list[str]] = {}
        for value in values:
            alike.setdefault(key(value), []).append(value)
        for text in column.uses:
            if text not in codes and (found := alike.get(key(text))):
                if found[1:]:
                    raise column.refusal(text, f"may be {listed(found)}")
                codes[text] = index[found[0]]
    return codes


def unit_suits(unit: str | None, trained: str | None) -> bool:
    """Whether a query may have this unit. Bare numbers suit any but percent: 0.4 may be 40%."""
    return unit == trained or (not unit and trained != "%")
