"""A CSV file as a table: finding its header below any title, and checking each row against it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.delimited import SAMPLE_ROWS, delimiter_of, read_rows, trimmed
from exactrank.formats.names import composed, loosely
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Column, Row, Table, require_size


def read_csv(
    source: Source, *, header: bool | None, delimiter: str | None, expected: Collection[str] = ()
) -> Table:
    """The file's cells. A row with `expected` names is the header; an unnamed column has ''."""
    delimiter = delimiter_of(source, delimiter)
    rows = read_rows(source, delimiter)
    top = list(islice(rows, SAMPLE_ROWS))
    if not top:
        raise source.error("it has no rows")
    require_size(source, 0, max(len(cells) for _, cells in top))
    sample = [trimmed(row) for row in top]
    if header is False:
        start, width = 0, _width_without_header(top, sample)
        names = [f"column {number}" for number in range(1, width + 1)]
    else:
        at = _row_with(expected, sample)
        if at is None:
            at = _below_titles(source, sample)
            if header is None:
                _require_header(source, sample[at], [cells for _, cells in sample[at + 1 :]])
        start = at + 1
        names = [composed(name, source.where(sample[at][0])) for name in sample[at][1]]
    body = _of_width(source, chain(top[start:], rows), len(names))
    if start:
        body = _without_repeats(source, body, top[start - 1][1][: len(names)])
    return Table(source, [Column(name) for name in names], body, _meaning, delimiter)


def _meaning(cell: str) -> str | None:
    text = cell.strip()
    return None if text in ("", "?") else text


def _width_without_header(top: Sequence[Row], sample: Sequence[Row]) -> int:
    """The length of the first row, less the columns at its end that are empty throughout."""
    return min(len(top[0][1]), max(len(cells) for _, cells in sample))


def _row_with(expected: Collection[str], sample: Sequence[Row]) -> int | None:
    """The first row that has the most of the expected names."""
    if not expected:
        return None
    names = set(map(loosely, expected))
    found = []
    for _, cells in sample:
        found.append(len(names.intersection(map(loosely, cells))))
        if found[-1] == len(names):
            break
    return found.index(max(found)) if any(found) else None


def _below_titles(source: Source, sample: Sequence[Row]) -> int:
    """The first row that is no title. A title fills few cells, and fewer than the rows do."""
    lower = [cells for _, cells in sample[len(sample) // 2 :]]
    widths = Counter(map(len, lower))
    width = max(widths, key=lambda length: (widths[length], length))
    for at, (line, cells) in enumerate(sample):
        filled = sum(map(bool, cells))
        title = filled == 1 < width or cells[0].startswith("#") and len(cells) != width
        sparse = filled <= max(2, (width + 1) // 2) and filled + (not cells[0]) < width
        if not (title or sparse):
            return at
        if not title:
            source.warn(f"{quoted(', '.join(cells))} is skipped as a title", line)
    return 0


def _require_header(source: Source, row: Row, below: Sequence[Sequence[str]]) -> None:
    """Refuse a first row that resembles the data, unless a word in it heads a column of numbers."""
    line, names = row
    resembles = None
    for column, name in enumerate(names):
        cells = [cells[column] for cells in below if column < len(cells)]
        present = [cell for cell in cells if cell.lower() not in NOT_AVAILABLE]
        if name.lower() in NOT_AVAILABLE:
            continue
        if is_number(name) or (looks_like_order(name) and any(map(looks_like_order, present))):
            resembles = resembles or name
        elif 2 * sum(map(is_number, present)) > len(present):
            return
        elif name in present:
            resembles = resembles or name
    if resembles:
        raise source.error(
            f"this row should name the columns, but {quoted(resembles)} looks like data; give "
            "--no-header if the file has no header, or --header if this row is one",
            line,
        )


def _of_width(source: Source, rows: Iterable[Row], width: int) -> Iterator[Row]:
    for line, cells in rows:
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
            )


def _without_repeats(source: Source, rows: Iterable[Row], header: Sequence[str]) -> Iterator[Row]:
    """Leave out the header where it comes again, as in files that were joined."""
    words = len(header) > 1 and not any(is_number(name.strip()) for name in header)
    for row in rows:
        if words and row[1] == header:
            source.warn("the header comes again, and is skipped", row[0])
        else:
            yield row
