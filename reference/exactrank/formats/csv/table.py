"""A CSV file as a table: finding its header below any title, and checking each row against it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from exactrank.formats.csv.rows import SAMPLE_ROWS, delimiter_of, read_rows, trimmed
from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.names import composed, listed, loosely
from exactrank.formats.offers import offer
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Column, Row, Table, require_size

_NO_HEADER = offer("no row names the columns", header=False)
_HEADER = offer("this row names the columns", header=True)


def read_csv(
    source: Source,
    header: bool | None,
    delimiter: str | None,
    expected: Sequence[str] = (),
    *,
    empty_rows: bool = False,
) -> Table:
    """The file's cells. A row with `expected` names is the header; an unnamed column has ''.

    With `empty_rows`, a row of empty cells is kept if a filled one follows it.
    """
    if delimiter is None and len(expected) == 1 and loosely(source.lines[0]) == loosely(*expected):
        delimiter = "tab"  # there is one column, so a comma is part of a cell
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
        if at is None and expected:
            raise source.error(
                f"no header names the training data's columns, {listed(expected)}; add one, or "
                "give --no-header if neither file has one",
                sample[0][0],
                [_NO_HEADER],
            )
        if at is None:
            at = _below_titles(source, sample)
            if header is None:
                _require_header(source, sample[at:])
        start = at + 1
        names = [composed(name, source.where(sample[at][0])) for name in sample[at][1]]
    body: Iterable[Row] = chain(top[start:], rows)
    if empty_rows:
        body = _with_empty_rows(source, delimiter, top[start - 1][0] if start else 0, len(names))
    body = _of_width(source, body, len(names))
    if start:
        body = _without_repeats(source, body, top[start - 1][1][: len(names)])
    return Table(source, [Column(name) for name in names], body, _meaning, delimiter)


def _with_empty_rows(source: Source, delimiter: str, header: int, width: int) -> Iterator[Row]:
    """In a single column a blank line is an empty row, unless one follows every line."""
    spaced = not any(all(map(str.strip, pair)) for pair in pairwise(source.lines))
    empty: list[Row] = []
    for line, cells in read_rows(source, delimiter, blank=True):
        if line > header and "".join(cells).strip():
            yield from (*empty, (line, cells))
            empty = []
        elif line > header and (len(cells) > 1 or (width == 1 and not spaced)):
            empty.append((line, [""] * width))


def _meaning(cell: str) -> str | None:
    text = cell.strip()
    return None if text in ("", "?") else text


def _width_without_header(top: Sequence[Row], sample: Sequence[Row]) -> int:
    """The length of the first row, less the columns at its end that are empty throughout."""
    return min(len(top[0][1]), max(len(cells) for _, cells in sample))


def _row_with(expected: Sequence[str], sample: Sequence[Row]) -> int | None:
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
    """The first row that is no title. A title fills fewer cells than the table has columns.

    One of several cells could also be a faulty header, so a clear header or a gap must follow it.
    """
    widths = Counter(len(cells) for _, cells in sample[len(sample) // 2 :])
    width = max(widths, key=lambda length: (widths[length], length))
    doubtful: list[int] = []
    for at, (line, cells) in enumerate(sample):
        filled = sum(map(bool, cells))
        if filled == 1 < width or (cells[0].startswith("#") and len(cells) != width):
            continue
        if filled <= max(2, (width + 1) // 2) and filled + (not cells[0]) < width:
            doubtful.append(at)
            continue
        if doubtful and line == sample[at - 1][0] + 1 and not _heads_numbers(sample[at:]):
            break
        for title_line, title in (sample[row] for row in doubtful):
            source.warn(f"{quoted(', '.join(title))} is skipped as a title", title_line)
        return at
    return doubtful[0] if doubtful else 0


def _first_and_rest(rows: Sequence[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each cell of the first row and the cells below it, leaving out the missing ones."""
    for column, name in enumerate(rows[0][1]):
        if name.lower() not in NOT_AVAILABLE:
            below = (cells[column] for _, cells in rows[1:] if column < len(cells))
            yield name, [cell for cell in below if cell.lower() not in NOT_AVAILABLE]


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether a word in the first row stands over a column of numbers."""
    return any(
        not is_number(name) and 2 * sum(map(is_number, below)) > len(below)
        for name, below in _first_and_rest(rows)
    )


def _require_header(source: Source, rows: Sequence[Row]) -> None:
    """Refuse a first row that resembles the rows below it."""
    if _heads_numbers(rows):
        return
    for name, below in _first_and_rest(rows):
        an_order = looks_like_order(name) and any(map(looks_like_order, below))
        if is_number(name) or name in below or an_order:
            raise source.error(
                f"this row should name the columns, but {quoted(name)} looks like data; give "
                "--no-header if the file has no header, or --header if this row is one",
                rows[0][0],
                [_NO_HEADER, _HEADER],
            )
    set_apart = len(rows) > 2 and rows[0][0] + 1 < rows[1][0] == rows[2][0] - 1
    if set_apart and not any(is_number(x) or x in below for x, below in _first_and_rest(rows[1:])):
        raise source.error(
            f"this row may be a title; give --skip-lines {rows[0][0]} if it is, or else --header",
            rows[0][0],
            [offer("this row is a title", skip_lines=rows[0][0]), _HEADER],
        )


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
