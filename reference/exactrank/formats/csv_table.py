"""A CSV file or a data frame as the table of a data set."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import cast

from exactrank.formats.decimals import is_number
from exactrank.formats.header import HEADER_OR_NOT, ROWS_COMPARED, find_header, row_with
from exactrank.formats.names import composed, listed, loosely
from exactrank.formats.offers import offer
from exactrank.formats.reading import Source
from exactrank.formats.rows import (
    Cells,
    Frame,
    Row,
    delimiter_of,
    frame_rows,
    read_rows,
    require_size,
    trimmed,
)
from exactrank.formats.table import Column, Options, Table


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
    body: Iterable[Row] = chain(top[start:], rows)
    if queries:
        body = _with_empty_rows(source, delimiter, line, len(names))
    cells = Cells(source, _checked(source, body, len(names), headings[: len(names)]))
    columns = [Column(source, cells, j, composed(x, source.path)) for j, x in enumerate(names)]
    return Table(columns, options, delimiter)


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
