"""Rows of a CSV file: finding the delimiter, and undoing the quotes."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile

from exactrank.errors import InvalidInputError, LimitError
from exactrank.formats.reading import Source
from exactrank.formats.table import Row

SAMPLE_ROWS = 200
"""How many rows at the top of a file decide its delimiter and its header."""

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}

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
    if any("\t" in line.strip() for line in lines):
        return False
    commas = {line.count(",") for line in lines if ";" in line}
    above = takewhile(lambda line: ";" not in line, lines)
    return len(commas) == 1 and 0 not in commas and any(x.count(",") in commas for x in above)


def read_rows(source: Source, delimiter: str, *, blank: bool = False) -> Iterator[Row]:
    """The rows, with the `blank` ones or without. Their cells may still have spaces around them."""
    # One more line end lets a quote that is open on the last line show as a row of two lines.
    lines = (f"{line}\n" for line in chain(source.lines, [""]))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start:
                _check_quotes(source, start, reader.line_num, delimiter)
            filled = blank or "".join(cells).strip()
            if filled and not (start == 1 and _SEP_LINE.fullmatch(source.lines[0])):
                yield start, cells
            start = reader.line_num + 1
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


def trimmed(row: Row, strip: Callable[[str], str] = str.strip) -> Row:
    """The row without spaces around its cells, and without the empty cells at its end."""
    cells = list(map(strip, row[1]))
    while not cells[-1]:
        cells.pop()
    return row[0], tuple(cells)


def padded(cells: Sequence[str], width: int) -> Sequence[str]:
    """The cells, with empty ones added up to the width."""
    return cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]
