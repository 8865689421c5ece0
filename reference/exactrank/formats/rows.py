"""From text or a data frame to rows, and their cells by column."""

import csv
import json
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice, takewhile, zip_longest
from typing import Any, TypeAlias, cast

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.names import repeated
from exactrank.formats.options import Offer
from exactrank.formats.reading import Frame, Source, quoted

Row: TypeAlias = tuple[int, Sequence[str]]  # the line on which it starts, and its cells

MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000

SAMPLE_ROWS = 1_000  # at the top of a file, which decide its delimiter, its header and its layout
FEW_ROWS, FEW_COLUMNS = 200, 60  # for the checks that are made for many columns, or pairs of them

COUNT_FIRST = re.compile(r'^([\s"]*+)(\d++(?:[.,]\d{3})*+)\s*+(?::(?!\d\d\b)|[×*]|x\s)\s*+')

_DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
_ROWS_IN_A_BATCH = 250
_SEP_LINE = re.compile(r'"?sep=([^"])"?[,;\t]*', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')
_MISSING = ("None", "nan", "<NA>", "NaT")  # how pandas, Polars and numpy print a missing value
_UNNAMED = re.compile(r"^(?:Unnamed: |_duplicated_)\d.*")  # and what they call an empty heading


def delimiter_of(source: Source, *, ragged: bool = False) -> str:
    """The delimiter that is given, or named by Excel's `sep=` line, or that fits the rows best.

    A tab or a semicolon wins a draw against the comma, which is also part of numbers and names,
    unless the first line has more commas outside numbers. `ragged` rows may differ in length.
    """
    if (given := source.options.delimiter) is not None:
        delimiter = _DELIMITERS.get(given, "\t" if given == r"\t" else given)
        if len(delimiter) != 1 or delimiter in '"\r\n\0':
            known = ", ".join(_DELIMITERS)
            raise InvalidInputError(f"the delimiter is one character or {known}, not {given!r}")
        return delimiter
    sample = "\n".join(islice(filter(str.strip, source.lines), SAMPLE_ROWS))
    lines = _QUOTED_CELL.sub("x", sample).split("\n")
    if named := _SEP_LINE.fullmatch(sample.partition("\n")[0]):
        return named[1]
    split = {d: sum(d in line.strip() for line in lines) for d in "\t;,|"}  # a tab may be padding
    if ragged:  # semicolons are within cells if their rows have the commas of a header above
        commas = {line.count(",") for line in lines if ";" in line}
        above = {line.count(",") for line in takewhile(lambda line: ";" not in line, lines)}
        signs = "\t" if len(commas) == 1 and commas <= above - {0} else "\t;"
        return next((d for d in signs if 2 * split[d] > split[","]), ",")
    counts = {d: Counter(line.count(d) for line in lines if d in line) for d in split if split[d]}
    alike = Counter({d: max(rows.values()) for d, rows in counts.items()})
    best = max(alike, key=alike.__getitem__, default=",")
    between_words = len(re.findall(r"(?<!\d),|,(?!\d)", lines[0]))
    return best if alike[best] > alike[","] or between_words <= lines[0].count(best) else ","


def split_ballots(source: Source) -> Source:
    """The source with its delimiter. If all ballots start as `3: a>b` does, that is two cells."""
    top = [x for x in source.lines[:SAMPLE_ROWS] if x.strip(" ,;\t") and x[0] != "#"]
    options, counts = source.options, [x and x[2] for x in map(COUNT_FIRST.match, top)]
    if options.count_column not in (None, 1, "1") or not (top and all(counts)):
        return replace(source, delimiter=delimiter_of(source, ragged=True))
    counted = "1" not in map(str, options.ignore)
    numbered = top[2:] and counts == [str(k + 1) for k in range(len(top))]
    if counted and numbered and not options.count_column:
        offers = Offer("it numbers them", ignore=["1"]), Offer("it counts", count_column=1)
        raise source.error("1, 2, 3 may number the ballots, or count their voters", *offers)
    orders = replace(source, lines=[COUNT_FIRST.sub(r"\1", line) for line in top])
    delimiter = delimiter_of(orders, ragged=True)
    lines = [COUNT_FIRST.sub(lambda x: f'"{x[2]}"{delimiter}{x[1]}', y) for y in source.lines]
    options.count_column, options.header = 1 if counted else "none", False
    return replace(source, lines=lines, delimiter=delimiter)


def read_rows(source: Source, *, blank: bool = False) -> Iterator[Row]:
    """The rows, with the `blank` ones or without. Their cells may still have spaces around them."""
    if source.frame is not None and source.options.skip_lines:
        raise source.error("it has no lines to skip")
    rows = _text_rows(source) if source.frame is None else _frame_rows(source.frame)
    return (row for row in rows if blank or "".join(row[1]).strip())


def _text_rows(source: Source) -> Iterator[Row]:
    # One more line end lets a quote that is open on the last line show as a row of two lines.
    lines = (f"{line}\n" for line in chain(source.lines, [""]))
    reader = csv.reader(lines, delimiter=source.delimiter, skipinitialspace=True)
    start, after = 1, 1 if _SEP_LINE.fullmatch(source.lines[0]) else 0
    try:
        for cells in reader:
            if (end := reader.line_num) > start:  # a cell spans lines, or a quote swallowed rows
                own = (re.sub(r'" +(?![\w"])', '"', x) for x in source.lines[start - 1 : end])
                next(csv.reader(own, reader.dialect, strict=True))
            if start > after:
                yield start, cells
            start = end + 1
    except csv.Error as error:
        if "limit" not in str(error):
            raise source.error("a quote is not closed", line=start) from None
        limit = f"a cell is past the limit of {csv.field_size_limit():,} characters"
        raise LimitError(f"{source.where(start)}: {limit}, or a quote is not closed") from None


def _frame_rows(frame: Frame) -> Iterator[Row]:
    """The header as row 1, and then the rows. An index of names comes first."""
    names = list(frame.columns)
    if twice := repeated(list(map(str, names))):
        raise InvalidInputError(f"the data frame has two columns called {quoted(twice)}")
    index: Any = getattr(frame, "index", None)
    levels = [index.get_level_values(k) for k in range(getattr(index, "nlevels", 0))]
    levels = [x for x in levels if x.name not in names and (x.name or x.dtype.kind not in "iu")]
    header = tuple(_heading(name) for name in (*(level.name for level in levels), *names))
    columns = (map(_cell, x) for x in (*levels, *(frame[cast(str, name)] for name in names)))
    return enumerate(chain([header], zip(*columns, strict=True)), start=1)


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " - ".join(filter(None, map(_heading, name)))
    return "" if name is None else _UNNAMED.sub("", str(name))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        if "\0" in value:
            raise InvalidInputError(f"the data frame has a NUL character in {quoted(value)}")
        return value
    if isinstance(value, list | tuple) or bool(getattr(value, "shape", ())):
        return json.dumps(list(map(_cell, value)), ensure_ascii=False)
    text = str(value)  # a column of ints with gaps is one of floats
    return "" if text in _MISSING else text.removesuffix(".0")


def require_size(source: Source, rows: int, columns: int) -> None:
    """Refuse a table that is too wide or too large."""
    require_within(columns, MAX_COLUMNS, f"{source.path}: columns")
    what = f"{source.path}: rows x columns ({rows:,} x {columns:,})"
    require_within(rows * columns, MAX_CELLS, what)


class Cells:
    """Rows of any lengths, to be taken out by column. The first and the last three are `ends`.

    Batches of cells are kept joined by NUL, which no text holds: a string for each cell would take
    ten times the room, and a column that is never asked for takes no time.
    """

    def __init__(self, source: Source, rows: Iterator[Row]) -> None:
        self.lines, self.width, self.ends = array("q"), 0, list[Row]()
        self._batches: list[tuple[int, list[str]]] = []
        self._columns: dict[int, list[str]] = {}
        self.counted: dict[tuple[int, ...], Counter[tuple[str, ...]]] = {}  # kept for each trial
        while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
            lines, cells = zip(*batch, strict=True)
            self.ends += batch
            del self.ends[1:-3]
            self.lines.extend(lines)
            self.width = max(self.width, *map(len, cells))
            require_size(source, len(self.lines), self.width)
            columns = map("\0".join, zip_longest(*cells, fillvalue=""))
            self._batches.append((len(lines), list(columns)))

    def batches(self, column: int) -> Iterator[str]:
        """The column's cells as they are written, joined by NUL, a batch at a time."""
        return (x[column] if column < len(x) else "\0" * (n - 1) for n, x in self._batches)

    def each(self, column: int) -> Iterator[str]:
        return chain.from_iterable(batch.split("\0") for batch in self.batches(column))

    def column(self, column: int) -> list[str]:
        """The column's cells, without spaces around them. Equal ones become one string."""
        if column not in self._columns:
            self._columns[column] = list(map(cache(str.strip), self.each(column)))
        return self._columns[column]
