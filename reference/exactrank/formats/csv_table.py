"""A CSV file or a data frame as the table of a data set, whose rows all have one length."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from exactrank.formats.decimals import is_number
from exactrank.formats.header import find_header
from exactrank.formats.names import composed, loosely
from exactrank.formats.offers import Offer
from exactrank.formats.reading import Source
from exactrank.formats.rows import Cells, Row, delimiter_of, read_rows
from exactrank.formats.table import Table


def read_csv(source: Source, expected: Sequence[str], *, queries: bool) -> Table:
    """The file's columns. The row with the `expected` names is the header."""
    alone = [loosely(source.lines[0])] == list(map(loosely, expected))  # so a comma is in a cell
    source.delimiter = "\t" if alone and not source.options.delimiter else delimiter_of(source)
    head, (line, written), body = find_header(source, read_rows(source), expected)
    width = len(head.names)
    if queries:
        body = _with_empty_rows(source, line if head.height else 0, width)
    cells = Cells(source, _checked(source, body, width, written[: width * head.height]))
    with source.at(line):
        names = list(map(composed, head.names))
    return Table(source, names, cells)


def _with_empty_rows(source: Source, header: int, width: int) -> Iterator[Row]:
    """Empty queries count, unless they are padding at the end, or blank lines between all rows."""
    spaced = not any(all(map(str.strip, pair)) for pair in pairwise(source.lines))
    empty: list[Row] = []
    for line, cells in (row for row in read_rows(source, blank=True) if row[0] > header):
        # A program writes `""` for a row, but a spreadsheet does not quote its padding.
        if cells and ("".join(cells).strip() or '"' in source.lines[line - 1]):
            yield from (*empty, (line, cells))
            empty = []
        elif len(cells) > 1 or (width == 1 and not spaced):
            empty.append((line, [""] * width))
    if empty and width > 1:
        source.warn("empty rows at the end are no queries; write ? in one to rank it", empty[0][0])


def _checked(source: Source, rows: Iterable[Row], width: int, head: Sequence[str]) -> Iterator[Row]:
    """The rows, which must have this width, less the `head` that joined files repeat."""
    words = len(head) > 1 and not any(is_number(name.strip()) for name in head)
    for done, (line, cells) in enumerate(rows):
        if len(cells) != width and (len(cells) < width or "".join(cells[width:]).strip()):
            cause = f"{len(cells)} cells in a table of {width} columns; quote a cell that holds "
            cause += "the delimiter, or give --delimiter, or --skip-lines for text above the header"
            offers = [] if done else [Offer("this row is the header", skip_lines=line - 1)]
            raise source.error(cause, *offers, line=line)
        if words and cells[:width] == head:
            source.warn("the header comes again, and is skipped", line)
        else:
            yield line, cells[:width]


def read_frame(source: Source, frame: Any, *, queries: bool) -> Table:
    """The frame as its CSV file would be, but a categorical column is nominal."""
    _, names = next(read_rows(source, blank=True))
    if not any(names):
        raise source.error("it has no named columns")
    rows = islice(read_rows(source, blank=queries), 1, None)
    table = Table(source, list(map(composed, names)), Cells(source, rows))
    types = [str(getattr(frame[name], "dtype", "")).lower() for name in frame.columns]
    types[:0] = ["index"] * (len(names) - len(types))
    for column, dtype in zip(table.columns, types, strict=True):
        kind = "nominal" if dtype.startswith(("categor", "enum")) else None
        column.kind = dtype if dtype == "index" else kind
        column.decimal = "point" if "float" in dtype else None
    return table
