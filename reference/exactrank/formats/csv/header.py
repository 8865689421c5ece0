"""The top of a CSV file of ballots: telling a title or a header from the first ballot."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from exactrank.formats.csv.rows import SAMPLE_ROWS
from exactrank.formats.csv.surveys import Headings
from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.names import listed, loosely
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row

COUNT = re.compile(
    r"counts?|n|freq|frequency|weight|multiplicity|(?:number of |num_)ballots"
    r"|(?:(?:number|no|num|n|#)[ _.]*(?:of )?)?(?:voters|votes)"
)
VOTER = re.compile(
    r"id|timestamp|voter|respondent|judge|cast vote record|cvr ?number"
    r"|(?:voter|ballot|respondent|judge|user)[ _]?(?:id|no|number|name)"
)
ORDER = re.compile(r"(?:order|ordering|ranking|ballot|preference)s?|vote")
NUMBER = re.compile(r"(\d++(?:[.,]\d++)?(?:[eE]\+?\d++)?)(?:st|nd|rd|th|\.)?")

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_LAST = 10**6
_PLACE_OF_WORD = {word: k for k, word in enumerate(_ORDINALS.split(), start=1)} | {"last": _LAST}
_WORD = "(?:rank|choice|place|pref|preference|position|pos)"
_PLACE = re.compile(
    rf"{_WORD}[ _#.-]*(\d{{1,6}})"
    rf"|(?:(\d{{1,6}})(?:st|nd|rd|th)|({'|'.join(_PLACE_OF_WORD)}))(?:[ _-]?{_WORD})?"
)
_ONE_NUMBER = re.compile(r"[^\d+−-]*+(\d{1,6})\D*+")
TITLE_ROWS = 20


def place_of(name: str) -> int | None:
    """The place that a heading such as `2nd`, `second choice` or `rank 2` stands for."""
    if not (found := _PLACE.fullmatch(loosely(name))):
        return None
    return _PLACE_OF_WORD[found[3]] if found[3] else int(found[1] or found[2])


def position_of(cell: str, last: int) -> float | None:
    """The position from 1 to `last` in a cell such as `2`, `2.5`, `2nd choice` or `last`."""
    if found := NUMBER.fullmatch(cell):
        position = float(found[1].replace(",", "."))
    else:
        position = last if (place := place_of(cell)) == _LAST else place or 0
    return position if 1 <= position <= last and position % 0.5 == 0 else None


def number_in(cell: str) -> str:
    """The one whole number in a cell such as `2. Wahl` or `3 points`, or else ''."""
    return found[1] if (found := _ONE_NUMBER.fullmatch(cell)) else ""


def positions_in_words(cells: Iterable[str], last: int) -> dict[str, float]:
    """Each cell's position, where it may be the one number in `2. Wahl` too; or else nothing."""
    positions, worded = {}, []
    for cell in cells:
        if cell.lower() not in NOT_AVAILABLE:
            if not (position := position_of(cell, last)) and number_in(cell):
                worded.append(position := position_of(number_in(cell), last))
            if not position:
                return {}
            positions[cell] = position
    uses = Counter(positions.values())
    return {} if any(position and uses[position] > 1 for position in worded) else positions


def numbering(names: Sequence[str]) -> list[int] | None:
    """The numbers in names that are otherwise equal, such as `Platz 1` and `Platz 2`."""
    found = [re.fullmatch(r"(\D*+)(\d{1,6})(\D*+)", name) for name in names]
    numbers = [int(name[2]) for name in found if name]
    if len(set(numbers)) < max(2, len(names)) or len({n.group(1, 3) for n in found if n}) > 1:
        return None
    return numbers if min(numbers) <= 1 and max(numbers) - min(numbers) < len(names) else None


def all_numbers(cells: Iterable[str]) -> bool:
    """Whether each cell is a number or stands for none."""
    return all(NUMBER.fullmatch(cell) or cell.lower() in NOT_AVAILABLE for cell in cells)


def is_mark(cell: str) -> bool:
    """Whether the cell could be a position or a score: a number, a percentage or a rank."""
    number = NUMBER.fullmatch(cell) or is_number(cell.removesuffix("%").rstrip())
    return bool(number or place_of(cell))


def all_marks(cells: Iterable[str]) -> bool:
    """Whether each cell is such a mark or stands for none."""
    return all(is_mark(cell) or cell.lower() in NOT_AVAILABLE for cell in cells)


def split_header(
    source: Source, rows: Sequence[Row], header: bool | None
) -> tuple[int, Sequence[Row]]:
    """The header's line or 0, and the ballots. A ballot shares alternatives with other ballots."""
    if header is False:
        return 0, rows
    named_later = _alternatives(rows[TITLE_ROWS:])
    for at, (line, cells) in enumerate(rows[:TITLE_ROWS]):
        words = {word for word in _alternatives([rows[at]]) if not word.isdecimal()}
        shared = words & named_later or words & _alternatives(rows[at + 1 : TITLE_ROWS])
        unlike_ballots = bool(words) and not shared and not any(map(looks_like_order, cells))
        below = rows[at + 1 : at + SAMPLE_ROWS]
        if unlike_ballots and _is_title([rows[at], *below]):
            source.warn(f"{quoted(', '.join(cells))} is skipped as a title", line)
        elif header or _is_header(cells, below, unlike_ballots=unlike_ballots):
            a_ballot_too = all(map(str.isdecimal, cells))  # else a repeat is from joining files
            return line, [row for row in rows[at + 1 :] if a_ballot_too or row[1] != cells]
        elif unlike_ballots and below:
            raise source.error(
                f"no other row names {listed(cells)}; give --header if this row is a header, "
                "--no-header if it is a ballot, or --skip-lines if it is a title",
                line,
            )
        else:
            return 0, rows[at:]
    raise source.error("no ballots are near the top; give --skip-lines or --no-header")


def _alternatives(rows: Iterable[Row]) -> set[str]:
    """The names in the rows, if they were ballots."""
    parts: set[str] = set()
    for cell in {cell for _, cells in rows for cell in cells}:
        parts.update(re.split("[>≻＞=;]", cell))
    return {part.strip().casefold() for part in parts} - {""}


def _is_heading(cell: str) -> bool:
    known = any(pattern.fullmatch(loosely(cell)) for pattern in (COUNT, VOTER, ORDER))
    return known or place_of(cell) is not None


def _is_title(rows: Sequence[Row]) -> bool:
    """Whether the rows start with short ones that a blank line or a header ends."""
    if any(map(_is_heading, rows[0][1])):
        return False
    short = 2 if len(rows[-1][1]) > 2 else 1
    for (line, cells), (next_line, next_cells) in pairwise(rows[:TITLE_ROWS]):
        if len(cells) > short or any(map(looks_like_order, cells)):
            break
        if next_line > line + 1 or all(map(_is_heading, next_cells)):
            return True
    return False


def _is_header(cells: Sequence[str], below: Sequence[Row], *, unlike_ballots: bool) -> bool:
    later = [cell for _, row in below for cell in row[1:] or row if cell]
    times = Counter(later)
    numbers = sum(n for cell, n in times.items() if all_numbers([cell]))
    numbered = numbering([cell for cell in cells if cell]) is not None
    if not any(cell and not cell.isdecimal() for cell in cells):  # 1,2,3 or the 0,1,2 of pandas
        positions = {"", *(str(k + 1) for k in range(len(cells)))}
        found = {cell for _, row in below for cell in row}
        over_positions = len(found) > 1 and found <= positions and positions.isdisjoint(cells)
        return over_positions or (numbered and bool(later) and not numbers)
    if len(cells) > 1 and all(map(_is_heading, cells)):  # unless `first` is an alternative
        return not any(row != cells and set(row) & set(cells) for _, row in below)
    marks = sum(n for cell, n in times.items() if all_marks([cell]))
    positions_below = 2 * marks >= len(later) and not any(map(NUMBER.fullmatch, cells))
    grid = any(" - " not in cells[j] for x in Headings(cells).questions().values() for j in x)
    return unlike_ballots and (
        any(map(_is_heading, cells)) or (bool(below) and (numbered or positions_below or grid))
    )
