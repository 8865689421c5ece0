"""From text or a data frame to rows, and their cells by column."""

import csv
import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, repeat, takewhile, zip_longest
from operator import add
from typing import Any, Protocol, TypeAlias, cast, runtime_checkable

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.names import repeated
from exactrank.formats.reading import Source, quoted

Row: TypeAlias = tuple[int, Sequence[str]]
"""The number of the line on which a row starts, and its cells."""

MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000

SAMPLE_ROWS = 1_000
"""How many rows at the top of a file decide its delimiter, its header and its layout."""

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}

_ROWS_IN_A_BATCH = 250
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')


def delimiter_of(source: Source, given: str | None, *, ragged: bool = False) -> str:
    """The delimiter that is given, or named by Excel's `sep=` line, or that fits the rows best.

    A tab or a semicolon wins a draw against the comma, which is also part of numbers and names,
    unless the first line has more commas outside numbers.
    """
    if given is not None:
        delimiter = DELIMITERS.get(given, "\t" if given == r"\t" else given)
        if len(delimiter) != 1 or delimiter in '"\r\n\0':
            raise InvalidInputError(
                f"the delimiter is one character or one of {', '.join(DELIMITERS)}, not {given!r}"
            )
        return delimiter
    if (named := _SEP_LINE.fullmatch(source.lines[0])) and named[1] != '"':
        return named[1]
    sample = "\n".join(islice(filter(str.strip, source.lines), SAMPLE_ROWS))
    lines = _QUOTED_CELL.sub("x", sample).split("\n")
    if ragged:
        if _has_lists_in_cells(lines):
            return ","
        split = {d: sum(d in line.strip() for line in lines) for d in "\t;,"}
        return next(d for d, rows in split.items() if 2 * rows > split[","] or d == ",")

    def rows_alike(delimiter: str) -> int:
        if not any(delimiter in line.strip() for line in lines):  # a tab may be mere padding
            return 0
        return max(Counter(line.count(delimiter) for line in lines if delimiter in line).values())

    best = max("\t;,|", key=rows_alike)
    if rows_alike(best) > rows_alike(","):
        return best
    between_words = len(re.findall(r"(?<!\d),|,(?!\d)", lines[0]))
    return best if rows_alike(best) and between_words <= lines[0].count(best) else ","


def _has_lists_in_cells(lines: Sequence[str]) -> bool:
    """Whether rows with semicolons all have the commas of a header above them that has none."""
    if 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        return False
    commas = {line.count(",") for line in lines if ";" in line}
    above = takewhile(lambda line: ";" not in line, lines)
    return len(commas) == 1 and 0 not in commas and any(x.count(",") in commas for x in above)


def read_rows(source: Source, delimiter: str, *, blank: bool = False) -> Iterator[Row]:
    """The rows, with the `blank` ones or without. Their cells may still have spaces around them."""
    # One more line end lets a quote that is open on the last line show as a row of two lines.
    lines = map(add, chain(source.lines, [""]), repeat("\n"))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start, after = 1, 1 if _SEP_LINE.fullmatch(source.lines[0]) else 0
    try:
        for cells in reader:
            if (end := reader.line_num) > start:
                _check_quotes(source, start, end, delimiter)
            if (blank or "".join(cells).strip()) and start > after:
                yield start, cells
            start = end + 1
    except csv.Error:
        raise LimitError(
            f"{source.where(start)}: a cell is past the limit of {csv.field_size_limit():,} "
            "characters, or a quote is not closed"
        ) from None


def _check_quotes(source: Source, first: int, last: int, delimiter: str) -> None:
    """A quoted cell may span lines, but a stray quote must not swallow the rows after it."""
    d = re.escape(delimiter)
    cell = rf' *+(?:"(?:[^"]|"")*+" *+|(?!")[^{d}\n]*+)'
    if not re.fullmatch(rf"{cell}(?:{d}{cell})*+", "\n".join(source.lines[first - 1 : last])):
        raise source.error("a quote is not closed", first)


def trimmed(row: Row) -> Row:
    """The row without spaces around its cells, and without the empty cells at its end."""
    cells = list(map(str.strip, row[1]))
    while not cells[-1]:
        cells.pop()
    return row[0], tuple(cells)


def require_size(source: Source, rows: int, columns: int) -> None:
    """Refuse a table that is too wide or too large."""
    require_within(columns, MAX_COLUMNS, f"{source.where()}: columns")
    what = f"{source.where()}: rows x columns ({rows:,} x {columns:,})"
    require_within(rows * columns, MAX_CELLS, what)


class Cells:
    """Rows of any lengths, less those that equal `without`, to be taken out by column.

    Batches of cells are kept joined by NUL, which no text holds: a string for each cell would take
    ten times the room, and a column that is never asked for takes no time.
    """

    def __init__(self, source: Source, rows: Iterable[Row], without: object = None) -> None:
        self.lines, self.width = array("q"), 0
        self._batches: list[tuple[int, list[str]]] = []
        self._columns: dict[int, tuple[list[str], frozenset[str]]] = {}
        self._distinct: dict[tuple[int, ...], Counter[tuple[str, ...]]] = {}
        self.last: list[Row] = []
        rows = (row for row in rows if row[1] != without)
        while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
            lines, cells = zip(*batch, strict=True)
            self.last = [*self.last, *batch[-4:]][-4:]
            self.lines.extend(lines)
            self.width = max(self.width, *map(len, cells))
            require_size(source, len(self.lines), self.width)
            columns = map("\0".join, zip_longest(*cells, fillvalue=""))
            self._batches.append((len(lines), list(columns)))

    def batches(self, column: int) -> Iterator[str]:
        """The column's cells as they are written, joined by NUL, a batch at a time."""
        return (x[column] if column < len(x) else "\0" * (n - 1) for n, x in self._batches)

    def each(self, column: int) -> Iterator[str]:
        """The column's cells as they are written."""
        return chain.from_iterable(batch.split("\0") for batch in self.batches(column))

    def top(self, column: int) -> list[str]:
        """The column's cells in the top rows, without spaces around them."""
        return list(map(str.strip, islice(self.each(column), SAMPLE_ROWS)))

    def filled(self, column: int) -> Iterator[str]:
        """The column's cells that are not empty, without spaces around them."""
        return filter(None, map(str.strip, self.each(column)))

    def column(self, column: int) -> tuple[list[str], frozenset[str]]:
        """The column's cell in each row, without spaces around it; and the distinct ones."""
        if column not in self._columns:
            tidy = cache(str.strip)  # equal cells become one string
            cells = list(map(tidy, self.each(column)))
            self._columns[column] = cells, frozenset(cells)
        return self._columns[column]

    def distinct(self, columns: tuple[int, ...]) -> Counter[tuple[str, ...]]:
        """How often each row occurs in these columns."""
        if columns not in self._distinct:
            rows = zip(*(self.column(j)[0] for j in columns), strict=True)
            self._distinct[columns] = Counter(rows)
        return self._distinct[columns]


# How pandas, Polars and numpy print a missing value.
_MISSING = ("None", "nan", "<NA>", "NaT")
_UNNAMED = re.compile(r"^(?:Unnamed: |_duplicated_)\d.*")  # and what they call an empty heading


@runtime_checkable
class Frame(Protocol):
    """A table with named columns, such as a `DataFrame` of pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, column: str, /) -> Iterable[object]: ...


def frame_rows(frame: Frame) -> Iterator[Row]:
    """The header as row 1, and the rows that are not empty. An index of names comes first."""
    names = list(frame.columns)
    if twice := repeated(list(map(str, names))):
        raise InvalidInputError(f"the data frame has two columns called {quoted(twice)}")
    index: Any = getattr(frame, "index", None)
    levels = [index.get_level_values(k) for k in range(getattr(index, "nlevels", 0))]
    levels = [x for x in levels if x.name not in names and (x.name or x.dtype.kind not in "iu")]
    header = [_heading(name) for name in (*(level.name for level in levels), *names)]
    columns = (map(_cell, x) for x in (*levels, *(frame[cast(str, name)] for name in names)))
    rows = chain([tuple(header)], zip(*columns, strict=True))
    return (row for row in enumerate(rows, start=1) if "".join(row[1]).strip())


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " - ".join(filter(None, map(_heading, name)))
    return "" if name is None else _UNNAMED.sub("", str(name))


def _cell(value: object) -> str:
    if isinstance(value, str):
        if "\0" in value:
            raise InvalidInputError(f"the data frame has a NUL character in {quoted(value)}")
        return value
    if isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0)):
        return json.dumps(
            [_cell(item) for item in cast(Iterable[object], value)], ensure_ascii=False
        )
    text = str(value)  # a column of ints with gaps is one of floats
    return "" if text in _MISSING else text.removesuffix(".0")
