"""What the rows and columns of CSV ballots mean: the header, the counts, and the orders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from exactrank.formats.decimals import NOT_AVAILABLE
from exactrank.formats.names import Header, composed, listed, loosely
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row, require_size

_COUNT = re.compile(
    r"counts?|n|freq|frequency|weight|multiplicity|(?:(?:number|no|num)[ _.]*(?:of )?)?"
    r"(?:voters|votes)|(?:number of |num_)ballots"
)
_ID = re.compile(
    r"(?:voter|ballot|respondent|judge|user)[ _]?(?:id|no|name)|voter|respondent|judge|id|timestamp"
)
_ORDER = re.compile(r"(?:order|ordering|ranking|ballot|preference)s?|vote")
_ORDINAL = r"(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th|last|\d+(?:st|nd|rd|th))"
_PLACE_WORD = r"(?:rank|choice|place|pref|preference|position|pos)"
_PLACE = re.compile(rf"{_PLACE_WORD}[ _#.-]*(\d{{1,6}})|{_ORDINAL}(?:[ _-]?{_PLACE_WORD})?")
_WHOLE = re.compile(r"\d++(?:[.,]\d++)?(?:st|nd|rd|th)?")
_NONE = "--count-column none if it holds alternatives"


@dataclass(frozen=True)
class Layout:
    """The rows that are ballots, and where in them the order and the count are.

    `text` is an order in one column; `places` an alternative in each column, best first;
    `positions` a position in the column of each of the `labels`.
    """

    rows: Sequence[Row]
    kind: Literal["text", "places", "positions"]
    columns: Sequence[int]
    count: int | None
    labels: tuple[str, ...] = ()


def find_layout(
    source: Source,
    rows: Sequence[Row],
    header: bool | None,
    count_column: str | None,
    ignore: Iterable[str],
    ranking_columns: str | None,
) -> Layout:
    """The layout that the options give or the cells show; an error if two are likely."""
    named, rows = _split_header(source, rows, header)
    if not rows:
        raise source.error("it has a header but no ballots")
    width = max(len(cells) for _, cells in rows)
    require_size(source, 0, max(width, len(named)))
    if (
        named
        and width > len(named)
        and not (len(named) == 1 and _ORDER.fullmatch(loosely(named[0])))
    ):
        line, cells = next(row for row in rows if len(row[1]) > len(named))
        raise source.error(f"{len(cells)} cells, but the header has {len(named)}", line)
    names = [*named, *(f"column {j + 1}" for j in range(len(named), width))]
    finder = Header(source, names)
    ignored = finder.require_all(ignore, "--ignore")
    count = (
        None if count_column in (None, "none") else finder.require(count_column, "--count-column")
    )
    columns = [j for j in range(len(names)) if j not in ignored and j != count]
    if named:
        columns = [j for j in columns if names[j] and not _ID.fullmatch(loosely(names[j]))]
        _require_names(
            source, rows, [j for j in range(1, len(named)) if not (named[j] or j in ignored)]
        )
    if count_column is None:
        count = (
            _named_count(source, rows, names, columns)
            if named
            else _bare_count(source, rows, columns)
        )
        columns = [j for j in columns if j != count]
    if not columns:
        raise source.error("no column is left for the orders")
    if text := _text_column(source, rows, names, columns, named=bool(named)):
        return Layout(rows, "text", text, count)
    if _holds_positions(
        source, rows, [names[j] for j in columns] if named else [], columns, ranking_columns
    ):
        labels = tuple(composed(names[j], source.where()) for j in columns)
        if len(set(labels)) < len(labels):
            raise source.error(f"the header names an alternative twice: {listed(labels)}")
        return Layout(rows, "positions", columns, count, labels)
    return Layout(_in_place_order(source, rows, names, columns), "places", columns, count)


def _cells(rows: Iterable[Row], column: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for _, cells in rows]


def _distinct_cells(rows: Iterable[Row], columns: Iterable[int]) -> set[str]:
    wanted = set(columns)
    return {cell for _, cells in rows for j, cell in enumerate(cells) if j in wanted} - {""}


def _words(cells: Iterable[str]) -> set[str]:
    """The alternatives that the cells would name if they were ballots."""
    return {part.strip().casefold() for part in set(re.split("[>≻＞=]", ">".join(cells)))} - {""}


def _is_heading(cell: str) -> bool:
    return any(pattern.fullmatch(loosely(cell)) for pattern in (_COUNT, _ID, _ORDER, _PLACE))


def _numbered(names: Sequence[str]) -> bool:
    """Whether the names count up from 1 and are otherwise the same, as `Platz 1`, `Platz 2`."""
    stems = {name.replace(str(k), "\0", 1) for k, name in enumerate(names, start=1)}
    return len(names) > 1 and len(stems) == 1 and stems != {"\0"} and "\0" in stems.pop()


def _split_header(
    source: Source, rows: Sequence[Row], header: bool | None
) -> tuple[Sequence[str], Sequence[Row]]:
    """The header, if any, and the rows below it. Ballots name what other ballots name."""
    if header is False:
        return (), rows
    top, rest = rows[:10], {cell for _, cells in rows[10:] for cell in cells}
    later = _words(rest)
    for at, (line, cells) in enumerate(top):
        below = rows[at + 1 : at + 200]
        others = later | _words(cell for _, row in top[at + 1 :] for cell in row)
        words = {word for word in _words(cells) if not word.isdecimal()}
        fresh = bool(words) and not words & others and not any(map(looks_like_order, cells))
        narrow = bool(below) and len(cells) <= 2 and len(cells) < len(below[-1][1])
        if fresh and not any(map(_is_heading, cells)) and _is_title(source, top[at:], narrow):
            source.warn(f"{quoted(', '.join(cells))} is skipped as a title", line)
            continue
        over_numbers = all(_is_numeric(row[1:] or row) for _, row in below) and not _is_numeric(
            cells[-1:]
        )
        likely = any(map(_is_heading, cells)) or (below and (_numbered(cells) or over_numbers))
        if (
            header
            or (likely and fresh)
            or (
                len(cells) > 1
                and all(map(_is_heading, cells))
                and not any(map(_WHOLE.fullmatch, cells))
            )
        ):
            return cells, rows[at + 1 :]
        if fresh and below:
            raise source.error(
                f"no other row names {listed(cells)}; give --header if this row is a header, "
                "--no-header if it is a ballot, or --skip-lines if it is a title",
                line,
            )
        return (), rows[at:]
    raise source.error("no ballots near the top; give --skip-lines or --no-header")


def _is_title(source: Source, rows: Sequence[Row], narrow: bool) -> bool:
    """A short row is a title if a blank line or a header comes after it, or after more such."""
    for (line, cells), (next_line, next_cells) in pairwise(rows):
        if len(cells) > (2 if narrow else 1):
            break
        if next_line > line + 1 or all(map(_is_heading, next_cells)):
            return True
    return False


def _is_numeric(cells: Iterable[str]) -> bool:
    return all(_WHOLE.fullmatch(cell) or cell.lower() in NOT_AVAILABLE for cell in cells)


def _require_names(source: Source, rows: Sequence[Row], unnamed: Sequence[int]) -> None:
    if unnamed and _distinct_cells(rows, unnamed):
        numbers = ", ".join(str(j + 1) for j in unnamed[:8])
        raise source.error(
            f"the header has no name for column {numbers}; name it, or give --ignore"
        )


def _named_count(
    source: Source, rows: Sequence[Row], names: Sequence[str], columns: Sequence[int]
) -> int | None:
    found = [j for j in columns if _COUNT.fullmatch(loosely(names[j]))]
    if len(found) > 1 or (
        found and len(names[found[0]]) == 1 and all(len(names[j]) == 1 for j in columns)
    ):
        raise source.error(
            f"column {quoted(names[found[0]])} may count the voters; give --count-column with "
            "the column that does, or --count-column none"
        )
    return found[0] if found else None


def _bare_count(source: Source, rows: Sequence[Row], columns: Sequence[int]) -> int | None:
    """Without a header: a first or last column that is unlike the rest counts or names voters."""
    if len(columns) < 2:
        return None
    for column, rest in ((columns[0], columns[1:]), (columns[-1], columns[:-1])):
        cells = _cells(rows, column)
        if not all(cells):
            continue
        distinct, others = set(cells), _distinct_cells(rows, rest)
        question = (
            f"give --count-column {column + 1} if column {column + 1} counts voters, "
            f"--ignore {column + 1} if it identifies them, or {_NONE}"
        )
        if not all(map(_WHOLE.fullmatch, distinct)):
            if (
                column == columns[0]
                and len(distinct) == len(rows) > 2
                and not distinct & others
                and not any(map(looks_like_order, distinct))
            ):
                raise source.error(f"the first cell differs in every row; {question}", rows[0][0])
        elif not any(map(_WHOLE.fullmatch, others)):
            values = [float(re.sub(r"\D.*", "", cell)) for cell in cells]
            rising = all(a < b for a, b in pairwise(values))
            repeats = len({(*row[:column], *row[column + 1 :]) for _, row in rows}) < len(rows)
            if len(rows) > 1 and (rising or (repeats and len(distinct) == len(rows))):
                raise source.error(f"the numbers differ in every row; {question}", rows[0][0])
            source.warn(f"column {column + 1} is read as the number of voters; {question}")
            return column
        elif not distinct <= others and len({frozenset(row) for _, row in rows}) > 1:
            if not (_is_numeric(others) and max(map(_size, distinct)) < max(map(_size, others))):
                raise source.error(
                    f"{quoted(max(distinct - others))} is only in column {column + 1}; {question}"
                )
    if ragged := _last_cells_count(rows):
        raise source.error(
            "each row ends with a number; if it counts voters, move it to the first column, or else give --count-column none",
            ragged,
        )
    return None


def _size(cell: str) -> tuple[int, str]:
    return len(cell), cell


def _last_cells_count(rows: Sequence[Row]) -> int | None:
    """The first line, if rows of different lengths all end with a number after their names."""
    if all(len(c) > 1 and c[-1].isdecimal() and not c[-2].isdecimal() for _, c in rows):
        return rows[0][0]
    return None


def _text_column(
    source: Source,
    rows: Sequence[Row],
    names: Sequence[str],
    columns: Sequence[int],
    *,
    named: bool,
) -> list[int]:
    """The one column of orders such as `a>b>c`, if there is one."""
    wanted = set(columns)
    found = next(
        (
            (line, j)
            for line, cells in rows
            if re.search("[>≻＞]", "".join(cells))
            for j, cell in enumerate(cells)
            if j in wanted and looks_like_order(cell)
        ),
        None,
    )
    if found is None:
        return []
    column = found[1]
    for line, cells in rows if len(columns) > 1 else ():
        for j, cell in enumerate(cells):
            if cell and j != column and j in wanted:
                raise source.error(
                    f"{quoted(cell)} stands beside the orders in {quoted(names[column])}; give "
                    f"--count-column {j + 1} if it counts voters, or --ignore {j + 1}; "
                    "a ballot is one order, in quotes if it holds the delimiter",
                    line,
                )
    return [column]


def _holds_positions(
    source: Source,
    rows: Sequence[Row],
    names: Sequence[str],
    columns: Sequence[int],
    given: str | None,
) -> bool:
    """Whether the cells are positions of what the header names, and not alternatives."""
    if given is not None:
        return given == "positions"
    cells = _distinct_cells(rows, columns)
    question = (
        "give --ranking-columns order if the cells are alternatives from best to worst, or "
        "--ranking-columns positions if each is the position of its column's alternative"
    )
    places = [bool(_PLACE.fullmatch(loosely(name))) for name in names]
    if any(places) and not all(places):
        other = quoted(names[places.index(False)])
        raise source.error(
            f"column {other} is not named as a place; give --count-column {other} if it counts "
            f"voters, or --ignore {other}, or --ranking-columns order if it is a place"
        )
    if any(places) or len(columns) < 2:
        return False
    if not _is_numeric(cells):
        if names and any(map(_WHOLE.fullmatch, cells)):
            word = quoted(min(cell for cell in cells if not _is_numeric([cell])))
            raise source.error(
                f"the cells mix numbers with names such as {word}; give --count-column or "
                f"--ignore for a column that is no part of the order, or else {question}"
            )
        return False
    if not names:
        source.warn(f"the numbers are read as alternatives from best to worst; {question}")
        return False
    if _numbered(names) and names[0].upper() != "L1":
        raise source.error(f"the header {listed(names)} can be read in two ways; {question}")
    return True


def _in_place_order(
    source: Source, rows: Sequence[Row], names: Sequence[str], columns: Sequence[int]
) -> Sequence[Row]:
    return rows
