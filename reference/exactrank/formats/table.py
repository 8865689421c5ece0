"""The columns of a data set before their types are settled, and those of CSV files and frames."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, compress, islice, pairwise
from typing import Literal, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, DecimalMark, is_number, shown_mark
from exactrank.formats.frames import Frame, frame_rows
from exactrank.formats.header import HEADER_OR_NOT, ROWS_COMPARED, find_header, row_with
from exactrank.formats.names import (
    Header,
    Names,
    composed,
    in_natural_order,
    listed,
    loosely,
    usual_names,
)
from exactrank.formats.offers import Offer, UnsettledError, offer, one_or_several, require_choice
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Cells, Row, delimiter_of, read_rows, require_size, trimmed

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
        found = (
            self.header.require(x, option) for x in one_or_several(() if names is None else names)
        )
        return [self.columns[j] for j in dict.fromkeys(found)]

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


def read_csv(source: Source, options: Options, expected: Sequence[str], *, queries: bool) -> Table:
    """The file's columns. The row with the `expected` names is the header.

    Among `queries` a row of empty cells is kept, unless it is padding at the end.
    """
    header, delimiter = options.header, options.delimiter
    if delimiter is None and len(expected) == 1 and loosely(source.lines[0]) == loosely(*expected):
        delimiter = "tab"  # there is one column, so a comma is part of a cell
    delimiter = delimiter_of(source, delimiter)
    rows = read_rows(source, delimiter)
    if not (top := list(islice(rows, ROWS_COMPARED))):
        raise source.error("it has no rows")
    require_size(source, 0, max(len(cells) for _, cells in top))
    sample = [trimmed(row) for row in top]
    if expected and header is not False and row_with(expected, sample) is None:
        cause = f"it needs a header that names the columns, {listed(expected)}"
        raise source.error(cause, top[0][0], HEADER_OR_NOT[1:])
    start, names, *_ = find_header(source, sample, header, expected)
    line, headings = top[start - 1] if start else (0, ())
    if not names:  # as many as the first row has, less those that are empty throughout
        width = min(len(top[0][1]), max(len(cells) for _, cells in sample))
        names = [f"column {number}" for number in range(1, width + 1)]
    names = [composed(name, source.where(line)) for name in names]
    body: Iterable[Row] = chain(top[start:], rows)
    if queries:
        body = _with_empty_rows(source, delimiter, line, len(names))
    cells = Cells(source, _checked(source, body, len(names), headings[: len(names)]))
    return Table(
        [Column(source, cells, j, name) for j, name in enumerate(names)], options, delimiter
    )


def _with_empty_rows(source: Source, delimiter: str, header: int, width: int) -> Iterator[Row]:
    """In a single column a blank line is an empty row, unless one follows every line."""
    spaced = not any(all(map(str.strip, pair)) for pair in pairwise(source.lines))
    empty: list[Row] = []
    for line, cells in read_rows(source, delimiter, blank=True):
        # A program writes `""` for a row, but a spreadsheet does not quote its padding.
        written = cells and ("".join(cells).strip() or '"' in source.lines[line - 1])
        if line > header and written:
            yield from (*empty, (line, cells))
            empty = []
        elif line > header and (len(cells) > 1 or (width == 1 and not spaced)):
            empty.append((line, [""] * width))
    if empty and width > 1:
        source.warn("empty rows at the end are no queries; write ? in one to rank it", empty[0][0])


def _checked(
    source: Source, rows: Iterable[Row], width: int, header: Sequence[str]
) -> Iterator[Row]:
    """The rows, which must have this width, less the header that joined files repeat."""
    words = len(header) > 1 and not any(is_number(name.strip()) for name in header)
    for done, (line, cells) in enumerate(rows):
        if len(cells) != width:
            if len(cells) < width or "".join(cells[width:]).strip():
                raise source.error(
                    f"{len(cells)} cells in a table of {width} columns; quote a cell that holds "
                    "the delimiter, or give --delimiter, or --skip-lines for text above the header",
                    line,
                    [] if done else [offer("this row is the header", skip_lines=line - 1)],
                )
            cells = cells[:width]
        if words and cells == header:
            source.warn("the header comes again, and is skipped", line)
        else:
            yield line, cells


def read_frame(frame: Frame, options: Options, *, queries: bool) -> Table:
    """The frame as its CSV file would be, but a categorical column is nominal."""
    source, rows = Source("the data frame", [], "data frame", "row"), frame_rows(frame)
    if not (names := next(rows, (0, ()))[1]):
        raise source.error("it has no named columns")
    series = [frame[cast(str, name)] for name in frame.columns]
    if queries:
        filled, blank = dict(rows), [""] * len(names)
        rows = ((n, filled.get(n, blank)) for n, _ in enumerate(series[0], start=2))
    cells = Cells(source, rows)
    columns = [Column(source, cells, j, composed(x), is_index=True) for j, x in enumerate(names)]
    for column, values in zip(reversed(columns), reversed(series), strict=False):
        dtype = str(getattr(values, "dtype", "")).lower()
        column.kind = "nominal" if dtype.startswith(("categor", "enum")) else None
        column.decimal, column.is_index = "point" if "float" in dtype else None, False
    return Table(columns, options)
