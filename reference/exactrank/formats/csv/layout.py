"""How the columns of CSV ballots hold an order."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from exactrank.formats.csv.header import (
    NUMBER,
    all_marks,
    all_numbers,
    is_mark,
    numbering,
    place_of,
    position_of,
    positions_in_words,
)
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.sheet import Sheet
from exactrank.formats.csv.surveys import Headings, is_list, list_separator
from exactrank.formats.csv.voters import count_column, refuse_voter_names
from exactrank.formats.names import composed, listed, repeated
from exactrank.formats.orders import looks_like_order
from exactrank.formats.read_as import ReadAs
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row

_ORDER_OR_POSITIONS = (
    "give --ranking-columns order if the cells are alternatives from best to worst, or "
    "--ranking-columns positions if each is the position of its column's alternative"
)


class Layout(Sheet):
    """The layout that the options give or the cells show; an error where two are likely.

    The `columns` hold `orders` in one cell, as `a>b=c` or as a list with a `separator`; or
    `places`, an alternative in each column, best first; or `positions` or `scores` of the `labels`.
    """

    def __init__(
        self, source: Source, header: Headings, rows: Sequence[Row], options: Options
    ) -> None:
        super().__init__(source, header, rows, options)
        reading = options.ranking_columns
        if options.count_column is None:
            self.count = count_column(self)
            self.columns = [j for j in self.columns if j != self.count]
        in_play = self.columns
        self._items = self._question(reading)
        self.columns = list(self._items) or self.columns
        self.separator = None if self._items else self._choose_list()
        if self.headed and not (options.column or self._items or self.separator):
            self._drop_notes(reading)
        self.left_out = set(in_play) - set(self.columns)
        if not self.columns:
            raise source.error("no column is left for the orders")
        self.kind: Literal["orders", "places", "positions", "scores"]
        self.labels: tuple[str, ...] = ()
        if reading == "scores":
            self.kind, self.labels = "scores", self._alternatives()
        elif (text := self._text_column()) is not None:
            self.kind, self.columns = "orders", [text]
        elif reading == "positions" or (not reading and self._holds_positions()):
            self.kind, self.labels = "positions", self._alternatives()
        else:
            if options.count_column is None and not options.column:
                refuse_voter_names(self)
            self.kind = "places"
        places = self._places()
        self.headed_by_places = self.headed and places is not None
        if self.kind == "places" and places:
            self.columns = [j for _, j in sorted(zip(places, self.columns, strict=True))]
        # `--column` may choose some of the alternatives that were ranked.
        ranked = (
            sum(bool(cells) and all_marks(cells) for cells in self.values) if options.column else 0
        )
        self.last_position = max(len(self.columns), ranked)
        self.positions = self._positions() if self.kind == "positions" else {}

    def read_as(self) -> ReadAs:
        """The layout, and the columns that were used and skipped."""
        used = {*self.columns, self.count}
        names = [name or f"column {j + 1}" for j, name in enumerate(self.names)]
        present = (j for j, name in enumerate(self.names) if name or self.values[j])
        read_as = self.source.read_as(
            self.kind,
            columns=[names[j] for j in self.columns],
            count=None if self.count is None else names[self.count],
            skipped=[names[j] for j in present if j not in used],
        )
        choices = self.kind == "places" and self.headed_by_places
        return replace(read_as, unranked="last" if choices else None)

    def _heading(self, column: int) -> str:
        return self._items.get(column, self.names[column])

    def _question(self, reading: str | None) -> dict[int, str]:
        """The items of the one question of a survey that holds a ranking, by column; or none."""
        in_play, found = set(self.columns), {}
        in_questions = {j for items in self.questions.values() for j in items}
        words_elsewhere = {x for x in self.distinct(in_play - in_questions) if not all_numbers([x])}
        for question, every_item in self.questions.items():
            items = {j: item for j, item in every_item.items() if j in in_play}
            cells = self.distinct(items)
            if len(items) < 2 or not cells or cells & words_elsewhere:
                continue
            last = sys.maxsize if reading == "scores" else len(every_item)
            if all(map(str.isdecimal, items.values())) and not any(map(is_mark, cells)):
                items = {j: f"rank {item}" for j, item in items.items()}  # LimeSurvey's `Q1[2]`
            in_words = not all_numbers(cells) and (
                positions_in_words(cells, last)
                or 2 * sum(map(bool, map(place_of, cells))) > len(cells)
            )
            ranks = in_words or (self.header.export and all_marks(cells))
            if all(map(place_of, items.values())) or (ranks and reading != "order"):
                found[question] = items
        if len(found) > 1:
            raise self.source.error(
                f"it has several questions, {listed(list(found))}; choose one, as with "
                f"--column {next(iter(found))!r}"
            )
        return next(iter(found.values()), {})

    def _choose_list(self) -> str | None:
        """The separator of the one column of lists such as `a;b;c;`. Other text is left out."""
        if any(map(looks_like_order, self.distinct(self.columns))):
            return None
        found = {j: sign for j in self.columns if (sign := list_separator(self.values[j]))}
        if not found:
            lists = (j for j in self.columns if is_list(self.values[j]))
            found = {j: ";" for j in lists if not self.values[j] & self.beside(j)}
        if not found:
            return None
        (column, separator), *others = found.items()
        name = self.names[column]
        if others:
            raise self.source.error(
                f"it has several columns of lists, {listed([self.names[j] for j in found])}; "
                f"choose one, as with --column {name!r}"
            )
        if len(self.columns) > 1 and not list_separator(self.values[column]):
            raise self.source.error(
                f"the lists in {quoted(name)} are read as orders, though they differ in their "
                f"items as ticked boxes do; --column {name!r} confirms it"
            )
        counts = (j for j in self.columns if self.values[j] and all_numbers(self.values[j]))
        self.columns = [column, *counts]  # `_text_column` asks what the numbers are
        return separator

    def _drop_notes(self, reading: str | None) -> None:
        """Leave out columns of remarks: words that share nothing with the orders."""
        cells = {j: self.values[j] for j in self.columns}
        if reading == "scores":
            ballots = [j for j in cells if all_marks(cells[j]) or any(map(is_mark, cells[j]))]
        elif reading:
            return
        elif orders := [j for j in cells if any(map(looks_like_order, cells[j]))]:
            ballots = orders if len(self.headings()) == len(self.columns) else self.columns
        elif places := [j for j in cells if place_of(self.names[j])]:
            ballots = places
        else:
            ballots = [j for j in cells if all_marks(cells[j])]
            if sum(bool(cells[j]) for j in ballots) <= max(1, len(cells) - len(ballots)):
                return
        named = self.distinct(ballots)
        unlike = (j for j in sorted(set(cells) - set(ballots)) if not cells[j] & named)
        if notes := [j for j in unlike if not any(map(NUMBER.fullmatch, cells[j]))]:
            if not (reading == "scores" and notes == [0]):  # the rows of such a table have names
                names = listed([self.names[j] for j in notes])
                self.source.warn(f"left out, as no part of the orders: {names}")
            self.columns = sorted(set(cells) - set(notes))

    def _text_column(self) -> int | None:
        """The one column of orders such as `a>b>c`, if there is one."""
        orders = (j for j in self.columns if any(map(looks_like_order, self.values[j])))
        column = self.columns[0] if self.separator else next(orders, None)
        for other in self.columns if column is not None else ():
            if other != column and any(cells := self.cells(other)):
                row = next(row for row, cell in enumerate(cells) if cell)
                raise self.source.error(
                    f"{quoted(cells[row])} stands beside a column of orders; give "
                    f"--count-column {other + 1} if it counts voters, or --ignore {other + 1}; "
                    "a ballot is one order such as a>b=c, in quotes if it holds the delimiter",
                    self.rows[row][0],
                )
        return column

    def _holds_positions(self) -> bool:
        """Whether the cells are positions of what the header names, and not alternatives."""
        names = list(self._items.values()) or self.headings()
        no_place = [name for name in names if place_of(name) is None]
        if self._items:
            return bool(no_place)
        if 0 < len(no_place) < len(names):
            other = quoted(no_place[0])
            raise self.source.error(
                f"column {other} is not named as a place; give --count-column {other} if it counts "
                f"voters, or --ignore {other}, or --ranking-columns order if it is a place"
            )
        if len(self.columns) < 2 or (names and (not no_place or len(names) < len(self.columns))):
            return False
        cells = self.distinct(self.columns)
        if not names:
            if all_numbers(cells):
                raise self.source.error(
                    f"the numbers may be read as alternatives; {_ORDER_OR_POSITIONS}"
                )
            return False
        if not all_marks(cells):
            return any(map(NUMBER.fullmatch, cells)) and self._worded_positions(cells)
        if numbering(names) and not re.fullmatch(r"[Ll]\d+", names[0]):
            if all_numbers(cells):
                raise self.source.error(f"{listed(names)} has two readings; {_ORDER_OR_POSITIONS}")
            return not any(cell[-1].isdecimal() for cell in cells)  # `Choice 1` may be a name
        return True

    def _worded_positions(self, cells: Collection[str]) -> bool:
        """True for `1 (best)`, `2`, `3 (worst)`. Other names among numbers are refused."""
        if not positions_in_words(cells, len(self.columns)):
            word = min(cell for cell in cells if not all_marks([cell]))
            raise self.source.error(
                f"the cells mix numbers with names such as {quoted(word)}; give --blank "
                f"{quoted(word)} if it marks no choice, --column for each column of the order, "
                "--pairs A B WINNER for duels, or --ranking-columns order if all are alternatives",
                next(line for line, row in self.rows if word in row),
            )
        return True

    def _alternatives(self) -> tuple[str, ...]:
        if not self.headed:
            return tuple(str(number + 1) for number in range(len(self.columns)))
        labels = tuple(composed(self._heading(j), self.source.where()) for j in self.columns)
        if repeated(labels):
            raise self.source.error(f"the header names an alternative twice: {listed(labels)}")
        return labels

    def _places(self) -> list[int] | None:
        """The place that each heading gives, if they all give one."""
        names = list(map(self._heading, self.columns))
        places = [place for place in map(place_of, names) if place is not None]
        return places if len(set(places)) == len(names) else numbering(names)

    def _positions(self) -> dict[str, float]:
        """The position that each cell stands for, if it stands for one."""
        cells, last = self.distinct(self.columns), self.last_position
        plain = {cell: position for cell in cells if (position := position_of(cell, last))}
        return positions_in_words(cells, last) or plain
