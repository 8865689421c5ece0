"""A CSV file as the table of a data set: every row is as long as the header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from exactrank.formats.decimals import is_number
from exactrank.formats.header import HEADER_OR_NOT, ROWS_COMPARED, find_header, row_with
from exactrank.formats.names import composed, listed, loosely
from exactrank.formats.offers import offer
from exactrank.formats.reading import Source
from exactrank.formats.rows import Row, delimiter_of, read_rows, require_size, trimmed
from exactrank.formats.table import Column, Table


def read_csv(
    source: Source,
    header: bool | None,
    delimiter: str | None,
    expected: Sequence[str] = (),
    *,
    empty_rows: bool = False,
) -> Table:
    """The file's cells. A row with `expected` names is the header; an unnamed column has ''.

    With `empty_rows`, a row of empty cells is kept, unless it is padding at the end.
    """
    if delimiter is None and len(expected) == 1 and loosely(source.lines[0]) == loosely(*expected):
        delimiter = "tab"  # there is one column, so a comma is part of a cell
    delimiter = delimiter_of(source, delimiter)
    rows = read_rows(source, delimiter)
    top = list(islice(rows, ROWS_COMPARED))
    if not top:
        raise source.error("it has no rows")
    require_size(source, 0, max(len(cells) for _, cells in top))
    sample = [trimmed(row) for row in top]
    if expected and header is not False and row_with(expected, sample) is None:
        raise source.error(
            f"no header names the training data's columns, {listed(expected)}; add one, or "
            "give --no-header if neither file has one",
            sample[0][0],
            HEADER_OR_NOT[1:],
        )
    start, found, *_ = find_header(source, sample, header, expected)
    names = [composed(name, source.where(top[start - 1][0])) for name in found]
    if not names:  # as many as the first row has, less those that are empty throughout
        width = min(len(top[0][1]), max(len(cells) for _, cells in sample))
        names = [f"column {number}" for number in range(1, width + 1)]
    body: Iterable[Row] = chain(top[start:], rows)
    if empty_rows:
        body = _with_empty_rows(source, delimiter, top[start - 1][0] if start else 0, len(names))
    body = _of_width(source, body, len(names))
    if start:
        body = _without_repeats(source, body, top[start - 1][1][: len(names)])
    return Table(source, [Column(name) for name in names], body, cell_meaning, delimiter)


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


def cell_meaning(cell: str) -> str | None:
    """The cell without its padding, or None if it is missing."""
    text = cell.strip()
    return None if text in ("", "?") else text


def _of_width(source: Source, rows: Iterable[Row], width: int) -> Iterator[Row]:
    for done, (line, cells) in enumerate(rows):
        if len(cells) == width:
            yield line, cells
        elif len(cells) > width and not "".join(cells[width:]).strip():
            yield line, cells[:width]
        else:
            raise source.error(
                f"{len(cells)} {'cell' if len(cells) == 1 else 'cells'} in a table of {width} "
                f"{'column' if width == 1 else 'columns'}; quote a cell that holds the "
                "delimiter, or give --delimiter, or --skip-lines for text above the header",
                line,
                [] if done else [offer("this row is the header", skip_lines=line - 1)],
            )


def _without_repeats(source: Source, rows: Iterable[Row], header: Sequence[str]) -> Iterator[Row]:
    """Leave out the header where it comes again, as in files that were joined."""
    words = len(header) > 1 and not any(is_number(name.strip()) for name in header)
    for row in rows:
        if words and row[1] == header:
            source.warn("the header comes again, and is skipped", row[0])
        else:
            yield row
