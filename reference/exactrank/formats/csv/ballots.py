"""Ballots in a CSV file or a data frame, one a row.

`header` finds the header, `layout` what the columns mean, and `cells` each row's order. Then
`column_signs` and `name_signs` test the result.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import dropwhile, islice, zip_longest

from exactrank.ballots import Profile
from exactrank.formats.csv.cells import order_reader
from exactrank.formats.csv.column_signs import check_columns
from exactrank.formats.csv.duels import find_log, read_log
from exactrank.formats.csv.header import split_header
from exactrank.formats.csv.layout import Layout
from exactrank.formats.csv.name_signs import check_names, refuse_unsplit_rows
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.rows import SAMPLE_ROWS, delimiter_of, padded, read_rows, trimmed
from exactrank.formats.csv.surveys import Headings, split_export
from exactrank.formats.elections.counting import alternatives, count_reader, named_profile
from exactrank.formats.names import loosely
from exactrank.formats.orders import Chain, Tier
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row, require_size

_COUNT_FIRST = re.compile(
    r"(\d{1,3}(?:[,.]\d{3})++|\d++)\s*+(?::(?!\d\d\b)|[×*]|x\s)\s*+(.*)", re.DOTALL
)
_THOUSANDS_FIRST = re.compile(r"\s*+\d{1,3}(?:,\d{3})++:\s")


def read_csv_ballots(source: Source, options: Options) -> Profile:
    """The profile. Alternatives are sorted by name, unless the header lists them."""
    delimiter = delimiter_of(source, options.delimiter, ragged=True)
    for i, line in enumerate(source.lines):  # the commas of `1,200: a>b` split no cells
        if ":" in line and (count := _THOUSANDS_FIRST.match(line)):
            source.lines[i] = count[0].replace(",", "") + line[count.end() :]
    return read_table_of_ballots(source, read_rows(source, delimiter), options, delimiter)


def read_table_of_ballots(
    source: Source, raw: Iterator[Row], options: Options, delimiter: str
) -> Profile:
    """The same from rows that are not blank."""
    strip = cache(str.strip)  # equal cells are one string, to save memory
    tidy = dropwhile(_is_comment, (trimmed(row, strip) for row in raw))
    top = list(islice(tidy, SAMPLE_ROWS))
    if not top:
        raise source.error("it has no ballots")
    if log := find_log(source, top, options):
        return read_log(source, log, top, raw, options, delimiter)
    rows = [*top, *tidy]
    if options.transpose:
        source, rows = replace(source, unit="column"), _transposed(source, rows)
    if options.count_column is None and all(_COUNT_FIRST.fullmatch(cells[0]) for _, cells in rows):
        rows = [(n, (*_COUNT_FIRST.split(cells[0])[1:3], *cells[1:])) for n, cells in rows]
        options = replace(options, count_column="1")
    if options.delimiter is None:
        refuse_unsplit_rows(source, rows)
    headings, ballots = _split(source, rows, options)
    layout = Layout(source, headings, ballots, options)
    check_columns(source, layout, options)
    tally = _tally(source, layout, dict(rows) if options.blank else {}, options, delimiter)
    labels = layout.labels or alternatives(source, tally)
    if not layout.labels:
        check_names(source, layout, labels, list(tally), options)
    return named_profile(source, tally, layout.read_as(), labels)


def _is_comment(row: Row) -> bool:
    return len(row[1]) == 1 and bool(re.match(r"#(\s|$)", row[1][0]))


def _transposed(source: Source, rows: Sequence[Row]) -> list[Row]:
    """Each column below any title as a row, under the column's number."""
    table = list(dropwhile(lambda row: len(row[1]) == 1, rows)) or rows
    for line, (title,) in rows[: len(rows) - len(table)]:
        source.warn(f"{quoted(title)} is skipped as a title", line)
    require_size(source, max(len(cells) for _, cells in table), len(table))
    columns = zip_longest(*(cells for _, cells in table), fillvalue="")
    return [trimmed(row) for row in enumerate(columns, start=1) if any(row[1])]


def _split(source: Source, rows: Sequence[Row], options: Options) -> tuple[Headings, Sequence[Row]]:
    """The header, and the ballots without the cells that `blank` names."""
    header, cleared = options.header, rows
    if options.blank:
        clear = cache(lambda cell: "" if loosely(cell) in options.blank else cell)
        cleared = [(line, tuple(map(clear, cells))) for line, cells in rows]
    if header is not False and (export := split_export(rows)):
        return export[0], cleared[len(rows) - len(export[1]) :]
    by_name = any(not str(column).isdecimal() for column in options.column)
    if header is None and (by_name or options.ranking_columns == "scores"):
        header = True
    line, ballots = split_header(source, cleared, header)
    return Headings(next((cells for at, cells in rows if at == line), ())), ballots


def _tally(
    source: Source,
    layout: Layout,
    as_written: dict[int, Sequence[str]],
    options: Options,
    delimiter: str,
) -> dict[Chain, int]:
    """The voters of each distinct order. Counts are `as_written`: `--blank 0` leaves them alone."""
    counts: list[str] = []
    if (j := layout.count) is not None:
        counts = [padded(as_written.get(line, row), j + 1)[j] for line, row in layout.rows]
    voters_of = count_reader(source, set(counts), options.decimal, delimiter)
    order_of = order_reader(source, layout, options, delimiter)
    tally: dict[Chain, int] = {}
    shared: dict[Tier, Tier] = {}  # equal tiers are one tuple, to save memory
    width = max(layout.columns) + 1
    for i, (line, row) in enumerate(layout.rows):
        with source.at(line):
            order = order_of(list(map(padded(row, width).__getitem__, layout.columns)))
            voters = voters_of(counts[i]) if counts else 1
        order = tuple(map(shared.setdefault, order, order))
        tally[order] = tally.get(order, 0) + voters
    return tally
