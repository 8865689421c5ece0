"""What the columns of CSV ballots mean: which counts voters, and how the others hold an order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from exactrank.formats.csv.header import (
    COUNT,
    NUMBER,
    ORDER,
    VOTER,
    all_numbers,
    numbering,
    place_of,
)
from exactrank.formats.names import Header, composed, listed, loosely, repeated
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.tables.table import Row, require_size

_ORDER_OR_POSITIONS = (
    "give --ranking-columns order if the cells are alternatives from best to worst, or "
    "--ranking-columns positions if each is the position of its column's alternative"
)


@dataclass(frozen=True)
class Options:
    """The keywords of `read_ballots` that settle the layout."""

    header: bool | None
    count_column: str | int | None
    ignore: Iterable[str | int]
    ranking_columns: str | None
    delimiter: str | None


class Layout:
    """The layout that the options give or the cells show; an error where two are likely.

    Its `columns` hold the orders, in one of three ways: as `text` such as `a>b=c` in one column;
    as `places`, an alternative in each column, best first; or as `positions` of the `labels`.
    """

    def __init__(
        self, source: Source, header: Sequence[str], rows: Sequence[Row], options: Options
    ) -> None:
        count_column, ranking_columns = options.count_column, options.ranking_columns
        self._source, self._header, self._rows = source, header, rows
        self._names = self._column_names()
        self._values = [set(self._cells(j)) - {""} for j in range(len(self._names))]
        self.count: int | None = None
        self.columns = self._wanted_columns(options)
        if count_column is None:
            self.count = self._named_count() if header else self._unnamed_count()
            self.columns = [j for j in self.columns if j != self.count]
        if header and not ranking_columns:
            self._drop_notes()
        if not self.columns:
            raise source.error("no column is left for the orders")
        self.kind: Literal["text", "places", "positions"]
        self.labels: tuple[str, ...] = ()
        if (text := self._text_column()) is not None:
            self.kind, self.columns = "text", [text]
        elif ranking_columns == "positions" or (not ranking_columns and self._holds_positions()):
            self.kind, self.labels = "positions", self._alternatives()
        else:
            if count_column is None:
                self._refuse_voter_names()
            self.kind, self.columns = "places", self._best_first()

    def _column_names(self) -> list[str]:
        header, rows = self._header, self._rows
        if not rows:
            raise self._source.error("it has a header but no ballots")
        line, longest = max(rows, key=lambda row: len(row[1]))
        require_size(self._source, len(rows), max(len(longest), len(header)))
        # One heading, as in `count,order`, may stand over an order of several cells.
        if len(longest) > len(header) > 0 and not ORDER.fullmatch(loosely(header[-1])):
            raise self._source.error(f"{len(longest)} cells under a header of {len(header)}", line)
        return [*header, *(f"column {j + 1}" for j in range(len(header), len(longest)))]

    def _wanted_columns(self, options: Options) -> list[int]:
        """All but the counts, the ignored, and those whose heading shows that they name voters."""
        names = Header(self._source, self._names)
        if options.count_column is not None and options.count_column != "none":
            self.count = names.require(options.count_column, "--count-column")
        dropped = {*names.require_all(options.ignore, "--ignore"), self.count}
        columns = [j for j in range(len(self._names)) if j not in dropped]
        for j in columns:
            if j > 0 and not self._names[j] and self._values[j]:  # the first is row names
                raise self._source.error(f"column {j + 1} has no name; add one or --ignore {j + 1}")
        return [
            j for j in columns if self._names[j] and not VOTER.fullmatch(loosely(self._names[j]))
        ]

    def _cells(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self._rows]

    def _distinct(self, columns: Iterable[int]) -> set[str]:
        return set().union(*(self._values[column] for column in columns))

    def _headings(self) -> list[str]:
        return [self._names[j] for j in self.columns if j < len(self._header)]

    def _drop_notes(self) -> None:
        """Leave out columns of remarks: words that share nothing with the orders."""
        cells = {j: self._values[j] for j in self.columns}
        if orders := [j for j in cells if any(map(looks_like_order, cells[j]))]:
            ballots = orders if len(self._headings()) == len(self.columns) else self.columns
        elif places := [j for j in cells if place_of(self._names[j])]:
            ballots = places
        else:
            ballots = [j for j in cells if all_numbers(cells[j])]
            if sum(bool(cells[j]) for j in ballots) <= max(1, len(cells) - len(ballots)):
                return
        named = set().union(*(cells[j] for j in ballots))
        unlike = (j for j in sorted(set(cells) - set(ballots)) if not cells[j] & named)
        if notes := [j for j in unlike if not any(map(NUMBER.fullmatch, cells[j]))]:
            names = listed([self._names[j] for j in notes])
            self._source.warn(f"left out, as no part of the orders: {names}")
            self.columns = sorted(set(cells) - set(notes))

    def _named_count(self) -> int | None:
        found = [j for j in self.columns if COUNT.fullmatch(loosely(self._names[j]))]
        if len(found) > 1 or (found and self._could_be_an_alternative(found[0])):
            raise self._source.error(
                f"column {quoted(self._names[found[0]])} may count the voters; give "
                "--count-column with the column that does, or --count-column none"
            )
        return found[0] if found else None

    def _could_be_an_alternative(self, column: int) -> bool:
        """As `n` among letters, or `weight` among criteria where it holds the free position."""
        if all(len(name) == 1 for name in self._headings()):
            return True
        positions = {str(k + 1) for k in range(len(self.columns))}
        return (
            not any(map(place_of, self._headings()))
            and self._distinct(self.columns) <= positions
            and all(row.count(row[column]) == 1 for _, row in self._rows if column < len(row))
        )

    def _unnamed_count(self) -> int | None:
        """Without a header: a first or last column of numbers that is unlike the others."""
        if len(self.columns) < 2:
            return None
        for column in (self.columns[0], self.columns[-1]):
            cells = self._cells(column)
            if all(map(NUMBER.fullmatch, set(cells))):
                others = self._distinct(j for j in self.columns if j != column)
                if not all_numbers(others) and not set(cells) & others:
                    return self._count_beside_names(column, cells)
                self._refuse_stray_numbers(column, set(cells), others)
        if all(len(c) > 1 and c[-1].isdecimal() and not c[-2].isdecimal() for _, c in self._rows):
            raise self._source.error(
                "each row ends with a number; if it counts voters, move it to the first column, "
                "or else give --count-column none"
            )
        return None

    def _count_beside_names(self, column: int, cells: list[str]) -> int:
        """Numbers count voters, unless they rise or tell equal ballots apart as ids would."""
        rising = all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
        orders = {(*row[:column], *row[column + 1 :]) for _, row in self._rows}
        if len(cells) > 1 and (rising or len(orders) < len(cells) == len(set(cells))):
            raise self._source.error(f"the numbers differ in every row; {_what_is(column)}")
        self._source.warn(
            f"column {column + 1} is read as the number of voters; {_what_is(column)}"
        )
        return column

    def _refuse_stray_numbers(self, column: int, cells: set[str], others: set[str]) -> None:
        """Where alternatives are numbers too, one above the rest may be a count or an id."""
        largest = max(cells | others, key=lambda cell: (len(cell), cell))
        if largest not in others and len({frozenset(row) for _, row in self._rows}) > 1:
            cause = f"{quoted(largest)} occurs only in column {column + 1}; {_what_is(column)}"
            raise self._source.error(cause)

    def _refuse_voter_names(self) -> None:
        for column in (self.columns[0], self.columns[-1]):
            cells = self._values[column]
            if len(cells) == len(self._rows) > 2 and place_of(self._names[column]) is None:
                others = self._distinct(j for j in self.columns if j != column)
                if others and not cells & others:
                    cause = f"column {column + 1} differs in every row; {_what_is(column)}"
                    raise self._source.error(cause)

    def _text_column(self) -> int | None:
        """The one column of orders such as `a>b>c`, if there is one."""
        column = next(
            (j for j in self.columns if any(map(looks_like_order, self._values[j]))), None
        )
        for other in self.columns if column is not None else ():
            if other != column and any(cells := self._cells(other)):
                row = next(row for row, cell in enumerate(cells) if cell)
                raise self._source.error(
                    f"{quoted(cells[row])} stands beside a column of orders; give "
                    f"--count-column {other + 1} if it counts voters, or --ignore {other + 1}; "
                    "a ballot is one order, in quotes if it holds the delimiter",
                    self._rows[row][0],
                )
        return column

    def _holds_positions(self) -> bool:
        """Whether the cells are positions of what the header names, and not alternatives."""
        names = self._headings()
        no_place = [name for name in names if place_of(name) is None]
        if 0 < len(no_place) < len(names):
            other = quoted(no_place[0])
            raise self._source.error(
                f"column {other} is not named as a place; give --count-column {other} if it counts "
                f"voters, or --ignore {other}, or --ranking-columns order if it is a place"
            )
        if len(self.columns) < 2 or (names and (not no_place or len(names) < len(self.columns))):
            return False
        cells = self._distinct(self.columns)
        if not all_numbers(cells):
            if names and any(map(NUMBER.fullmatch, cells)):
                word = min(cell for cell in cells if not all_numbers([cell]))
                raise self._source.error(
                    f"the cells mix numbers with names such as {quoted(word)}; give --count-column "
                    f"or --ignore for a column outside the order, or {_ORDER_OR_POSITIONS}",
                    next(line for line, row in self._rows if word in row),
                )
            return False
        if not names:
            self._source.warn(f"the numbers are read as alternatives; {_ORDER_OR_POSITIONS}")
        elif numbering(names) and not re.fullmatch(r"[Ll]\d+", names[0]):
            raise self._source.error(f"{listed(names)} has two readings; {_ORDER_OR_POSITIONS}")
        return bool(names)

    def _alternatives(self) -> tuple[str, ...]:
        if not self._header:
            return tuple(str(number + 1) for number in range(len(self.columns)))
        labels = tuple(composed(self._names[j], self._source.where()) for j in self.columns)
        if repeated(labels):
            raise self._source.error(f"the header names an alternative twice: {listed(labels)}")
        return labels

    def _best_first(self) -> list[int]:
        """The columns by the places that their headings give, or else from left to right."""
        names = [self._names[j] for j in self.columns]
        places = [place for place in map(place_of, names) if place is not None]
        if len(set(places)) < len(names):
            places = numbering(names) or self.columns
        return [column for _, column in sorted(zip(places, self.columns, strict=True))]


def _what_is(column: int) -> str:
    return (
        f"give --count-column {column + 1} if it counts voters, --ignore {column + 1} if it "
        "identifies them, or --count-column none if it holds alternatives"
    )
