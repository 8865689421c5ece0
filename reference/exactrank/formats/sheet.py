"""A table of ballots under its header, the options for reading it, and a layout of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property, partial
from itertools import islice, pairwise
from operator import indexOf
from typing import Literal, TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import ExactrankError, InvalidInputError
from exactrank.formats import headings
from exactrank.formats.counting import named_profile
from exactrank.formats.decimals import DecimalMark, decimal_mark, whole_number
from exactrank.formats.header import Head
from exactrank.formats.headings import is_mark, is_no_choice, place_in, questions, says
from exactrank.formats.names import Header, Names, loosely
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Cells

BallotColumns: TypeAlias = Literal["positions", "order", "scores", "wins"]
Repeats: TypeAlias = Literal["refuse", "first"]
Kind: TypeAlias = Literal[
    "orders", "places", "downward", "grid", "transposed", "long", "duels", "pair scores", "wins"
]
Words: TypeAlias = tuple[str | int, ...]
Line: TypeAlias = tuple[str, ...]  # the cells of one row in some columns
OrderOf: TypeAlias = Callable[[Line], Chain | None]

_CELLS_SAMPLED = 200
_WHOLE = re.compile(r"\d+([.,]0+)?|[1-9]\d{0,2}([., ]\d{3})+")


@dataclass(frozen=True)
class Options:
    """The keywords of `read_ballots`."""

    header: bool | None = None
    count_column: str | int | None = None
    column: Words = ()
    ignore: Words = ()
    ranking_columns: BallotColumns | None = None
    lower_is_better: Words = ()
    pairs: Words = ()
    pair_scores: Words = ()
    outcomes: Words = ()
    long: Words = ()
    blank: Words = ()
    repeats: Repeats = "refuse"
    transpose: bool = False
    names: Names | None = None
    decimal: DecimalMark | None = None
    delimiter: str | None = None
    skip_lines: int = 0
    encoding: str | None = None

    @property
    def named(self) -> Words:
        """The columns of duels or of a long table, if an option gives them."""
        return self.pairs or self.pair_scores or self.long

    @property
    def naming(self) -> str:
        """That option."""
        return "--pairs" if self.pairs else "--long" if self.long else "--pair-scores"

    @property
    def reading(self) -> BallotColumns | None:
        """`ranking_columns`, which `lower_is_better` implies to be scores."""
        return self.ranking_columns or ("scores" if self.lower_is_better else None)


class Claim(IntEnum):
    """How strongly a layout claims a table. Only the strongest claims count."""

    NONE = 0
    POSSIBLE = 1  # the cells allow it: offered if the table is refused
    DEFAULT = 2  # read, if there is no sign of another layout
    LIKELY = 3  # the cells suggest it: offered, and never read unasked
    DECLARED = 4  # the headings or an option say so: read


@dataclass(frozen=True)
class Layout:
    """How some `columns` hold ballots, and the `offer` that chooses this among other layouts.

    `labels` are the alternatives if headings name them, and `separator` is that of lists.
    """

    kind: Kind
    columns: Sequence[int]
    claim: Claim
    offer: Offer
    labels: tuple[str, ...] = ()
    separator: str | None = None
    unranked_last: bool = False


def most(truths: Iterable[object]) -> bool:
    """Whether more than half are true, so that a few bad cells decide nothing."""
    return sum(1 if truth else -1 for truth in truths) > 0


class Sheet:
    """The columns of a table, of which the header names the first `headed`.

    Those that `ignore` leaves are `kept`, and those that `column` names are `chosen`. The `open`
    ones may hold ballots: they are the chosen, or else all but the `count` and the voters' names.
    """

    def __init__(
        self, source: Source, head: Head, cells: Cells, options: Options, delimiter: str
    ) -> None:
        self.source, self.head, self.options, self.delimiter = source, head, options, delimiter
        self.headed, self.last, self._cells = len(head.names), cells.last, cells
        self.names = [*head.names, *(f"column {j + 1}" for j in range(self.headed, cells.width))]
        self.questions = questions(tuple(head.names), tuple(head.codes[: self.headed]))
        self.require = (finder := Header(source, self.names)).require
        self._find, self._blank = finder.find, {loosely(str(text)) for text in options.blank}
        self.sample = cache(self._sample)
        ignored = self._ignore()
        self.lines = self._cells.lines
        if not self.lines:
            raise source.error("it has no ballots")
        named = {j for j, name in enumerate(head.names) if name}
        self._present = sorted({*named, *filter(self.sample, range(cells.width))})
        self.kept = [j for j in self._present if j not in ignored]
        self.chosen = self.find(options.column, "--column")
        self.count = self._count_column()
        free = (j for j in self.kept if (j or self.names[j]) and not self.says(j, headings.VOTER))
        self.open = [j for j in sorted(self.chosen - ignored) or free if j != self.count]

    def says(self, column: int, *patterns: str) -> bool:
        """Whether the column's heading is one of these kinds."""
        return says(self.names[column], *patterns)

    def is_blank(self, cell: str) -> bool:
        """Whether the option `blank` names this cell."""
        return bool(self._blank) and loosely(cell) in self._blank

    def cells(self, column: int) -> list[str]:
        """The column's cell in each row."""
        return self._cells.column(column)[0]

    def values(self, *columns: int) -> set[str]:
        """The distinct cells of these columns that are not blank."""
        cells = set().union(*(self._cells.column(j)[1] for j in columns))
        return {cell for cell in cells if cell and not self.is_blank(cell)}

    def _sample(self, column: int) -> list[str]:
        """The column's first cells that are not blank."""
        cells = islice(self._cells.filled(column), _CELLS_SAMPLED)
        return [cell for cell in cells if not self.is_blank(cell)]

    def top(self, *columns: int) -> list[Line]:
        """The top rows in these columns."""
        return list(zip(*map(self._cells.top, columns), strict=True))

    def rows(self, columns: Sequence[int]) -> Mapping[Line, int]:
        """How often each distinct row occurs in these columns."""
        return self._cells.distinct(tuple(columns))

    def is_numeric(self, column: int) -> bool:
        """Whether the column holds numbers or places. A few bad cells do not change that."""
        cells = {cell for cell in self.sample(column) if not is_no_choice(cell)}
        marks = sum(is_mark(x) or says(x, r"\d+ (points?|pts?|stars?)") for x in cells)
        return marks > 0 and len(cells) - marks <= max(2, marks)

    def is_whole(self, column: int) -> bool:
        """Whether the column's numbers are whole. A bad cell does not change that either."""
        numbers = filter(is_mark, self.sample(column))
        return self.is_numeric(column) and all(map(_WHOLE.fullmatch, numbers))

    def may_count(self, column: int) -> bool:
        """Whether it holds whole numbers that its heading does not call ids, years or the like."""
        if self.says(column, "no|nr|number"):  # of the row if it rises, or else of its voters
            return self.is_whole(column) and min(self.steps(column), default=1) < 1
        return self.is_whole(column) and not self.says(column, headings.BOOKKEEPING)

    def steps(self, column: int) -> set[int]:
        """The differences between the column's first whole numbers, from each to the next."""
        numbers = (int(cell) for cell in self.sample(column) if re.fullmatch(r"\d{1,18}", cell))
        return {later - earlier for earlier, later in pairwise(numbers)}

    def all_differ(self, column: int) -> bool:
        """Whether each of the top rows has a cell of its own."""
        return len(set(rows := self.top(column))) == len(rows) and all(map(all, rows))

    @cached_property
    def row_names(self) -> int | None:
        """The column that names the rows: one headed as alternatives are, or else one of text."""
        filled = list(filter(self.sample, self.kept))
        text = [j for j in filled if not self.is_numeric(j) or not (j or self.names[j])]
        headed = [j for j in text or filled if self.says(j, headings.ALTERNATIVE)]
        return min(headed or text, key=lambda j: not self.all_differ(j), default=None)

    def titles(self, *columns: int) -> str:
        """The first few columns' names, for a message."""
        named = {j: quoted(self.names[j]) for j in columns[:6] if j < self.headed and self.names[j]}
        titles = ", ".join(named.get(j, f"column {j + 1}") for j in columns[:6])
        return f"{titles}, ..." if columns[6:] else titles

    def refs(self, *columns: int) -> list[str]:
        """What an option calls each column: its name if that is plain, or else its number."""
        return [self.names[j] if self.names[j] in self._plain else str(j + 1) for j in columns]

    @cached_property
    def _plain(self) -> set[str]:
        once = (name for name, times in Counter(self.head.names).items() if times == 1)
        return {x for x in once if 0 < len(x) < 60 and x.isprintable() and x[0] != "-"}

    def find(self, wanted: Iterable[str | int], option: str) -> set[int]:
        """The columns that an option gives by name, number, question, item, race or code."""
        found: set[int] = set()
        for name in wanted:
            found |= self._alias(str(name)) or {self.require(name, option)}
        return found

    def _alias(self, name: str) -> set[int]:
        plain = name.isdecimal() or self._find(name) is not None
        return set() if plain else self._aliases.get(loosely(name), set())

    @cached_property
    def _aliases(self) -> dict[str, set[int]]:
        pairs = list(enumerate(self.head.codes[: self.headed]))
        pairs += [(j, place[0]) for j, x in enumerate(self.head.names) if (place := place_in(x))]
        for question, items in self.questions.items():
            for j, item in items.items():
                wording = self.names[j].removesuffix(item).rstrip(" -")
                pairs += [(j, question), (j, wording), (j, item)]
        aliases: dict[str, set[int]] = {}
        for j, name in pairs:
            aliases.setdefault(loosely(name), set()).add(j)
        return aliases

    def _ignore(self) -> set[int]:
        """The columns that `ignore` names. Rows that it names, or gives as `COLUMN=CELL`, go."""
        columns: set[int] = set()
        for name in self.options.ignore:
            try:
                columns |= self.find([name], "--ignore")
            except InvalidInputError:
                heading, _, cell = str(name).partition("=")
                places = [(j, name) for j in range(min(3, self._cells.width))]
                places += [(j, cell) for j in range(self.headed) if self.refs(j) == [heading]]
                if not (found := [(j, cell) for j, cell in places if cell in self.values(j)]):
                    raise
                cells = zip(*map(self.cells, range(self._cells.width)), strict=True)
                rows, (j, name) = zip(self._cells.lines, cells, strict=True), found[0]
                self._cells = Cells(self.source, (row for row in rows if row[1][j] != name))
                self.last = self._cells.last
        return columns

    def _count_column(self) -> int | None:
        """The column that the option names, or the only one whose heading says that it counts."""
        options = self.options
        if options.transpose or options.reading == "wins" or options.count_column == "none":
            return None
        if options.count_column is not None:
            return self.require(options.count_column, "--count-column")
        taken = self.find(options.named, options.naming)
        found = [j for j in self.kept if j not in taken and self.says(j, headings.COUNT)]
        found = [j for j in found if self.is_numeric(j) or not self.sample(j)]
        if found and (found[1:] or self.chosen or self._may_be_an_alternative(found[0])):
            offers = [*self._counting(found), offer("no column counts voters", count_column="none")]
            raise self.error(f"{self.titles(*found)} may count the voters", *offers)
        return found[0] if found else None

    def _may_be_an_alternative(self, column: int) -> bool:
        """As `n` or `weight` may be, among other columns of scores or of positions."""
        others = [j for j in self.kept if j != column and self.is_numeric(j)]
        if not (others and self.says(column, "n|weight|frequency")):
            return False
        positions = {"", *(str(k + 1) for k in range(len(others) + 1))}
        rows = self.top(column, *others)
        ranked = all(positions.issuperset(row) and row[0] not in row[1:] for row in rows)
        return ranked or (self.options.reading == "scores" and not self.says(column, "n"))

    def only(self, columns: Sequence[int], question: str = "") -> Offer:
        """The offer to take the ballots from just these columns, which may be a `question`."""
        means = f"the ballots are in {self.titles(*columns)}"
        if self.chosen:
            return offer(means, ignore=self.refs(*sorted(set(self.open).difference(columns))))
        asked = self._alias(question) if question[:1].isalpha() and question.isprintable() else ()
        if set(columns) <= set(asked) and not any(map(self.sample, set(asked) - set(columns))):
            return offer(means, column=[question])
        return offer(means, column=self.refs(*columns))

    def without(self, strays: Sequence[int]) -> list[Offer]:
        """The offers to leave these columns out, and to count the voters by one of them."""
        offers = [offer(f"leave out {self.titles(*strays)}", ignore=self.refs(*strays))]
        if self.count is None and self.options.count_column is None and not self.options.transpose:
            counts = list(filter(self.may_count, strays))
            at = 0 if any(self.says(j, headings.MAY_COUNT) for j in counts) else 1
            offers[at:at] = self._counting(counts[:2])
        return offers

    def _counting(self, columns: Sequence[int]) -> Iterator[Offer]:
        for j in columns:
            yield offer(f"{self.titles(j)} counts the voters", count_column=self.refs(j)[0])

    def error(self, cause: str, *offers: Offer, line: int | None = None) -> InvalidInputError:
        """A refusal to raise, with the options that may settle it."""
        return self.source.error(cause, line, offers)

    def line_of(self, columns: Iterable[int], cells: Line) -> int:
        """The first line that has these cells in these columns."""
        return self.lines[indexOf(zip(*map(self.cells, columns), strict=True), cells)]

    def _first_with(self, columns: Iterable[int], cell: str) -> tuple[int, int]:
        """The line and the column of the first such cell, or zeros if it is part of a cell."""
        found = ((self.line_of([j], (cell,)), j) for j in columns if cell in self.cells(j))
        return min(found, default=(0, 0))

    def bad_cell(self, columns: Iterable[int], cell: str, cause: str, *offers: Offer) -> Exception:
        """The refusal of such a cell in these columns."""
        line, j = self._first_with(columns, cell)
        under = f" under {self.titles(j)}" if line else ""
        return self.error(f"{quoted(cell)}{under} {cause}", *offers, line=line)

    def mark(self, columns: Sequence[int], *, whole: bool = False) -> DecimalMark:
        """The decimal mark of the numbers in these columns."""
        texts = sorted(map(headings.bare, self.values(*columns)))
        given = self.source, texts, self.options.decimal, self.delimiter
        return decimal_mark(*given, whole=whole, line_of=lambda x: self._first_with(columns, x)[0])

    def counts(self, *columns: int) -> Callable[[str], int]:
        """What reads the whole numbers in these columns."""
        return cache(partial(whole_number, mark=self.mark(columns, whole=True)))

    def tally(
        self, columns: Sequence[int], order_of: OrderOf, *, once: bool = False
    ) -> dict[Chain, int]:
        """The voters of each order that `order_of` finds in a row; equal rows may count `once`."""
        counted = [] if self.count is None else [self.count]
        count, width, tally = self.counts(*counted), len(columns), dict[Chain, int]()
        for row, times in self.rows([*columns, *counted]).items():
            try:
                order, voters = order_of(row[:width]), count(row[-1]) if counted else 1
            except ExactrankError:
                with self.source.at(self.line_of([*columns, *counted], row)):
                    raise
            if order is not None:
                tally[order] = tally.get(order, 0) + (voters if once else voters * times)
        return tally

    def used_and_skipped(self, columns: Sequence[int]) -> tuple[Line, Line]:
        """The names of these columns, and of the others that do not count the voters."""
        names = [name or f"column {j + 1}" for j, name in enumerate(self.names)]
        used = dict.fromkeys(columns)
        skipped = (names[j] for j in self._present if j not in used and j != self.count)
        return tuple(names[j] for j in used), tuple(skipped)

    def profile(self, kind: str, layout: Layout, tally: Mapping[Chain, int]) -> Profile:
        """The profile, which records how the table was read."""
        used, skipped = self.used_and_skipped(layout.columns)
        count = None if self.count is None else self.used_and_skipped([self.count])[0][0]
        read_as = self.source.read_as(kind, columns=used, count=count, skipped=skipped)
        read_as = replace(read_as, unranked="last" if layout.unranked_last else None)
        return named_profile(self.source, tally, read_as, layout.labels)
