"""The top of a table: its titles and its header, for data sets and ballots alike."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import median_high
from typing import NamedTuple

from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.headings import KNOWN, VOTER, is_mark, is_no_choice, numbered, place_in, says
from exactrank.formats.names import loosely, repeated
from exactrank.formats.options import Offer
from exactrank.formats.orders import SIGNS, looks_like_order, names_in
from exactrank.formats.reading import Source, listed, quoted
from exactrank.formats.rows import FEW_ROWS, SAMPLE_ROWS, Row, require_size

HEADER = Offer("the first row names the columns", header=True)
NO_HEADER = Offer("the first row is data", header=False)

_TITLE_ROWS = 20
_COLUMNS_COMPARED = 1_000
_VALUE = re.compile(r"(?is)\d.*|true|false|.*[@>;|].*")  # dates, flags, addresses and lists


class Head(NamedTuple):
    """The columns' names, if any; the codes above them; the header's rows; and the titles."""

    names: Sequence[str] = ()
    codes: Sequence[str] = ()
    height: int = 0
    caption: str = ""


def find_header(
    source: Source, rows: Iterator[Row], expected: Sequence[str], *, ballots: bool = False
) -> tuple[Head, Row, Iterator[Row]]:
    """The header, its last row as written (or else the first row), and the rows of data.

    The row with most of the `expected` names is the header. Unless the option says so, any other
    must be unlike the rows below it. Titles are skipped. `ballots` may be short or have none.
    """
    if not (written := list(islice(rows, SAMPLE_ROWS if ballots else FEW_ROWS))):
        raise source.error("it has no rows")
    require_size(source, len(written), max(len(cells) for _, cells in written))
    tidy = ((line, "\0".join(map(str.strip, cells)).rstrip("\0")) for line, cells in written)
    top, names = [(line, x.split("\0")) for line, x in tidy], set(map(loosely, expected))
    if (header := source.options.header) is False:
        width = min(len(written[0][1]), max(len(cells) for _, cells in top))  # less any padding
        return Head(() if ballots else [""] * width), written[0], chain(written, rows)
    found = [len(names.intersection(map(loosely, cells))) for _, cells in top if names]
    if names and not (any(found) or ballots):
        cause = f"it needs a header that names the columns, {listed(expected)}"
        raise source.error(cause, NO_HEADER, line=top[0][0])
    at = found.index(max(found)) if any(found) else _below_titles(top, ballots=ballots)
    (line, cells), stacked = top[at], _stacked(top[at:]) if ballots else None
    heads = _heads_ballots if ballots else _heads_data
    if (header := header or any(found) or bool(stacked) or heads(top[at:])) is None:
        alone = not cells[1:] or _gap_follows(top[at:])
        offers = [*[Offer("the first row is a title", skip_lines=line)] * alone, HEADER, NO_HEADER]
        cause = f"{listed(cells)} may be a header or data; give --header or --no-header"
        raise source.error(cause, *(offers if ballots or alone else offers[::-1]), line=line)
    for line, title in top[:at]:
        if not title[0].startswith("#") and (ballots or (title[1:] and not expected)):
            source.warn(f"{quoted(', '.join(title))} is skipped as a title", line)
    head = stacked or (Head(tuple(cells), height=1) if header else Head())
    head = head._replace(caption=" ".join(cell for _, title in top[:at] for cell in title))
    return head, written[at + max(0, head.height - 1)], chain(written[at + head.height :], rows)


def _below_titles(top: Sequence[Row], *, ballots: bool) -> int:
    """The first row that is no title. A title fills fewer cells than the table has columns.

    It could also be a faulty header or a short ballot, so a gap or a clear header must follow.
    """
    width, sure = (max if ballots else median_high)([len(x) for _, x in top[len(top) // 2 :]]), 0
    for at, (_, cells) in enumerate(top[:_TITLE_ROWS] if ballots else top):
        filled, rows = sum(map(bool, cells)), top[at:]
        short = filled <= max(2, (width + 1) // 2) and filled + (not cells[0]) < width
        if at and _gap_follows(top[at - 1 :]) and not (ballots and _gap_follows(rows)):
            sure = at
        if not ballots and (filled == 1 < width or (cells[0][:1] == "#" and len(cells) != width)):
            sure += sure == at
        elif not ((short or filled == 1) and _may_be_title(rows) if ballots else short):
            clear = _heads_ballots(rows) if ballots else any(_words_over_values(rows))
            return at if clear or (ballots and _stacked(rows)) else sure
    return min(sure, len(top) - 1)


def _gap_follows(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and rows[0][0] + 1 < rows[1][0]


def _may_be_title(rows: Sequence[Row]) -> bool:
    """Whether the first row is neither a header nor a ballot, whose names would come again."""
    cells, below = rows[0][1], names_in(cell for _, row in rows[1:] for cell in row)
    names = {name for name in names_in(cells) if not name.isdecimal()}
    if not (names and below and names.isdisjoint(below)) or any(map(looks_like_order, cells)):
        return False
    return not (_stacked(rows) or (all(map(_is_heading, cells)) and not _heads_ballots(rows[1:])))


def _heads_data(rows: Sequence[Row]) -> bool | None:
    """True, or None if the first row resembles the rows below it or stands apart as a title."""
    if any(_words_over_values(rows)):
        return True
    for name, *below in zip_longest(*(cells for _, cells in rows), fillvalue=""):
        an_order = looks_like_order(name) and any(map(looks_like_order, below))
        if is_number(name) or an_order or (name in below and name.lower() not in NOT_AVAILABLE):
            return None
    apart = len(rows) > 2 and _gap_follows(rows) and not _gap_follows(rows[1:])
    return None if apart and _heads_data(rows[1:]) else True


def _heads_ballots(rows: Sequence[Row]) -> bool | None:
    """Whether the first row is a header, or None if nothing tells. Ballots share their names."""
    cells = rows[0][1][:_COLUMNS_COMPARED]
    rest = [(line, row[:_COLUMNS_COMPARED]) for line, row in rows if row != rows[0][1]]
    again = len(rest) < len(rows) - 1  # as the header of joined files, or a common ballot
    if all(cell.isdecimal() for cell in cells if cell):
        below = {cell for _, row in rest for cell in row[1:] or row if cell}
        positions = {str(k + 1) for k in range(len(cells))}
        years = len(below) > 1 and below <= positions and positions.isdisjoint(cells)
        scores = len(rest) > 2 and all(is_number(x) and not x.isdecimal() for x in below)
        places = numbered([*filter(None, cells)]) and not any(map(is_number, below))
        return bool(below) and (years or scores or places)
    signs = SIGNS if any(row[1:] or ">" in row[0] for _, row in rows) else r"\W"
    columns = [names_in(x, signs) for x in zip_longest(*(row for _, row in rest), fillvalue="")]
    pool = {name for names in columns for name in names if not name.isdecimal()}
    own = {cell for cell in cells if cell and pool.isdisjoint(names_in([cell], signs))}
    shared = names_in(set(cells) - own, signs)
    headings = {*filter(_is_heading, own), *_words_over_values([(0, cells), *rest])}
    # Headings may recur in one column, as `model_a` does among the winners.
    outcomes = len(cells) > 2 and sum(not shared.isdisjoint(names) for names in columns) == 1
    needed = max(2, len(shared)) if shared and not outcomes else 1
    if len(headings) >= needed or (cells[1:] and "winner" in map(loosely, own)):
        return True
    if shared or again:
        return False
    unlike = rest and not (all(map(is_mark, own)) or any(map(looks_like_order, cells)))
    return True if numbered(cells) else None if unlike else False


def _is_heading(cell: str) -> bool:
    place = place_in(cell)
    return says(cell, KNOWN) or bool(place and place[2])


def _words_over_values(rows: Sequence[Row]) -> Iterator[str]:
    """The words in the first row that stand over numbers or places, or else over other values."""
    first, *rest = (cells for _, cells in rows[:FEW_ROWS])
    plain = len(first) > 1 and not any(map(_VALUE.fullmatch, first))
    columns = zip_longest(*(x for x in rest if x != first), fillvalue="")  # joined files repeat it
    for name, column in zip(first, columns, strict=False):
        below = [cell for cell in column if cell.lower() not in NOT_AVAILABLE]
        word = below and not (name in below or is_mark(name) or is_no_choice(name))
        values = plain and all(map(_VALUE.match, below))
        if word and (values or 2 * sum(map(is_mark, below)) > len(below)):
            yield name


def _stacked(rows: Sequence[Row]) -> Head | None:
    """A header of several rows: codes over names, or each question over the first of its items."""
    first, second = rows[0][1], rows[1][1] if rows[1:] else ()
    if [cells[0][:2] == '{"' for _, cells in rows[1:4]] in ([False, True, False], [False, True]):
        return Head(second, first, height=3)  # the third row has ids for machines
    pairs = list(zip_longest(first, second, fillvalue=""))
    coded = [name for code, name in pairs if re.fullmatch(r"\w[\w.]*_\d+|[QV]\d+", code)]
    spans = sum(map(bool, first)) > 1 and any(item and not own for own, item in pairs[1:])
    merged = spans and ("" in first[1:] or not second[0])
    if not (merged or coded[1:]) or any(map(is_number, second)) or second == first or not second:
        return None
    heads = len(set(_words_over_values(rows[1:]))) > 1 and not any(map(is_mark, second))
    if merged and (heads or (says(first[0], VOTER) and not second[0])):
        names, question = [], ""
        for own, item in pairs:
            question = own or question
            names.append(f"{question} - {item}" if question and item else own or item)
        return Head(names, height=2)
    asks = repeated([name.partition(" - ")[0] for name in coded if " - " in name])
    heads = heads or bool(asks and _heads_ballots(rows[1:]))
    return Head(second, first, height=2) if coded[1:] and heads else None
