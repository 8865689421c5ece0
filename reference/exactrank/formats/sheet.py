"""A table of ballots under its header, the options for reading it, and a layout of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import indexOf
from typing import Literal, TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import ExactrankError, InvalidInputError
from exactrank.formats.counting import named_profile
from exactrank.formats.decimals import (
    NOT_AVAILABLE,
    DecimalMark,
    decimal_mark,
    whole_number,
)
from exactrank.formats.header import Head
from exactrank.formats.headings import (
    BOOKKEEPING,
    COUNT,
    ORDER,
    POINTS,
    VOTER,
    is_mark,
    is_no_choice,
    place_in,
    place_of,
    questions,
    says,
)
from exactrank.formats.names import Header, Names, loosely
from exactrank.formats.offers import Offer, UnsettledError, offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Cells, Row

BallotColumns: TypeAlias = Literal["positions", "order", "scores", "wins"]
Repeats: TypeAlias = Literal["refuse", "first"]
Columns: TypeAlias = tuple[str | int, ...]
Line: TypeAlias = tuple[str, ...]
"""The cells of one row in some columns."""

DOWNWARD = offer("each column is a ballot, with the best at the top", transpose=True)

_CELLS_SAMPLED = 200
_WHOLE = re.compile(r"\d+([.,]0+)?|[1-9]\d{0,2}([., ]\d{3})+")


@dataclass(frozen=True)
class Options:
    """The keywords of `read_ballots`."""

    header: bool | None = None
    count_column: str | int | None = None
    column: Columns = ()
    ignore: Columns = ()
    ranking_columns: BallotColumns | None = None
    lower_is_better: Columns = ()
    pairs: Columns = ()
    pair_scores: Columns = ()
    outcomes: Columns = ()
    long: Columns = ()
    blank: Columns = ()
    repeats: Repeats = "refuse"
    transpose: bool = False
    names: Names | None = None
    decimal: DecimalMark | None = None
    delimiter: str | None = None
    skip_lines: int = 0
    encoding: str | None = None

    @property
    def reading(self) -> BallotColumns | None:
        """`ranking_columns`, which `lower_is_better` implies to be scores."""
        return self.ranking_columns or ("scores" if self.lower_is_better else None)


@dataclass(frozen=True)
class Layout:
    """How some `columns` hold ballots, and the `keywords` that choose this among other layouts.

    `labels` are the alternatives if headings name them, and `separator` is that of lists.
    """

    kind: Literal["orders", "places", "grid", "duels", "pair scores", "pair wins", "long", "wins"]
    columns: tuple[int, ...]
    keywords: Mapping[str, object] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    separator: str | None = None
    unranked: Literal["last"] | None = None


class Sheet:
    """The columns of a table: those `kept`, of which all but the `count` are `free`."""

    def __init__(
        self, source: Source, head: Head, cells: Cells, options: Options, delimiter: str = ","
    ) -> None:
        self.source, self.options, self.delimiter, self._cells = source, options, delimiter, cells
        self.headed = len(head.names)
        """How many columns the header covers."""
        self.names = [*head.names, *(f"column {j + 1}" for j in range(self.headed, cells.width))]
        self.stacked, self.caption = head.stacked, head.caption
        self.questions = questions(tuple(head.names), tuple(head.codes[: self.headed]))
        self._codes, self._finder = head.codes, Header(source, self.names)
        self._blank = {loosely(str(text)) for text in options.blank}
        self._samples: dict[int, list[str]] = {}
        if not cells.lines:
            raise source.error("it has a header but no ballots")
        # One heading, as in `count,order`, may stand over an order of several cells.
        beyond = [j for j in range(self.headed, cells.width) if self.sample(j)]
        if beyond and head.names and not says(head.names[-1], ORDER):
            raise source.error(
                f"{beyond[-1] + 1} cells under a header of {self.headed}; quote a cell that holds "
                "the delimiter, or give --skip-lines if the header is further down",
                self.line_of(beyond[-1:], (self.sample(beyond[-1])[0],)),
            )
        ignored = self._ignored()
        present = (j for j, name in enumerate(self.names) if name and j < self.headed)
        self._present = sorted({*present, *filter(self.sample, range(cells.width))})
        self.kept = [j for j in self._present if j not in ignored]
        self.chosen = self.find(options.column, "--column")
        self.count = self._count_column()
        self.free = [j for j in self.kept if j != self.count and j in (self.chosen or [j])]

    @cached_property
    def open(self) -> list[int]:
        """The free columns, but for those that name the voters or the rows."""
        named = (j for j in self.free if (j or self.names[j]) and not says(self.names[j], VOTER))
        return self.free if self.chosen else list(named)

    @property
    def lines(self) -> Sequence[int]:
        """The line of each row."""
        return self._cells.lines

    @property
    def last(self) -> Sequence[Row]:
        """The last few rows, as they are written."""
        return self._cells.last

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

    def sample(self, column: int) -> list[str]:
        """The column's first cells that are not blank."""
        if column not in self._samples:
            cells = islice(self._cells.filled(column), _CELLS_SAMPLED)
            self._samples[column] = [cell for cell in cells if not self.is_blank(cell)]
        return self._samples[column]

    def top(self, *columns: int) -> list[Line]:
        """The top rows in these columns."""
        return list(zip(*map(self._cells.top, columns), strict=True))

    def is_numeric(self, column: int) -> bool:
        """Whether the column holds numbers or places. A few bad cells do not change that."""
        cells = {x for x in self.sample(column) if not is_no_choice(x)}
        marks = {x for x in cells if is_mark(x) or re.fullmatch(POINTS, x)}
        return bool(marks) and len(cells - marks) <= max(2, len(marks))

    def is_whole(self, column: int) -> bool:
        """Whether the column could count voters."""
        cells = set(self.sample(column))
        return bool(cells) and all(map(_WHOLE.fullmatch, cells))

    def title(self, column: int) -> str:
        """The column's name for a message."""
        name = self.names[column]
        return quoted(name) if name and column < self.headed else f"column {column + 1}"

    def titles(self, columns: Sequence[int]) -> str:
        """The same for the first few of several."""
        return ", ".join(map(self.title, columns[:4])) + (", ..." if columns[4:] else "")

    def refs(self, *columns: int) -> list[str]:
        """What an option calls each column: its name if that is plain, or else its number."""
        return [self.names[j] if self.names[j] in self._plain else str(j + 1) for j in columns]

    @cached_property
    def _plain(self) -> set[str]:
        once = (x for x, n in Counter(self.names[: self.headed]).items() if n == 1)
        return {x for x in once if 0 < len(x) < 60 and x.isprintable() and x[0] != "-"}

    def only(self, columns: Collection[int], question: str = "") -> dict[str, object]:
        """The keywords that leave just these columns, which may be a `question`."""
        if self.chosen:
            return {"ignore": self.refs(*sorted(set(self.free).difference(columns)))}
        asked = self._aliases.get(loosely(question), set()) if question[:1].isalpha() else set()
        same = asked.issuperset(columns) and not any(map(self.sample, asked.difference(columns)))
        if same and question.isprintable() and self._finder.find(question) is None:
            return {"column": [question]}
        return {"column": self.refs(*columns)}

    def doubt(
        self, strays: Sequence[int], cause: str, *others: Offer, keep: Collection[int] = ()
    ) -> InvalidInputError:
        """The refusal for columns that may count the voters, be nothing, or be among `keep`."""
        return self.source.error(cause, offers=[*self.without(strays), *others, *self._keep(keep)])

    def without(self, strays: Sequence[int]) -> Iterator[Offer]:
        """The offers to take these columns out of the ballots."""
        yield offer(f"leave out {self.titles(strays)}", ignore=self.refs(*strays))
        if self.count is None and self.options.count_column is None and not self.options.transpose:
            counts = (j for j in strays if not says(self.names[j], VOTER, BOOKKEEPING))
            for j in islice(filter(self.is_whole, counts), 2):
                yield offer(f"{self.title(j)} counts the voters", count_column=self.refs(j)[0])

    def _keep(self, columns: Collection[int]) -> Iterator[Offer]:
        if columns:
            keywords = self.only(columns) if self.headed else {"count_column": "none"}
            yield Offer("the ballots are in all of these columns", keywords)

    def require(self, column: str | int, option: str) -> int:
        """The column that an option gives by its name or its number from 1."""
        return self._finder.require(column, option)

    def find(self, wanted: Iterable[str | int], option: str) -> set[int]:
        """The same for several, each of which may also be a question, an item or a code."""
        found: set[int] = set()
        for name in wanted:
            by_alias = not str(name).isdecimal() and self._finder.find(str(name)) is None
            alias = self._aliases.get(loosely(str(name))) if by_alias else None
            found |= alias or {self.require(name, option)}
        return found

    @cached_property
    def _aliases(self) -> dict[str, set[int]]:
        pairs = list(enumerate(self._codes[: len(self.names)]))
        for j, name in enumerate(self.names[: self.headed]):
            if place := place_in(name):
                pairs.append((j, place[0]))
        aliases: dict[str, set[int]] = {}
        for j, name in pairs:
            aliases.setdefault(loosely(name), set()).add(j)
        for question, items in self.questions.items():
            aliases[loosely(question)] = set(items)
            for j, item in items.items():
                for name in (item, self.names[j].removesuffix(item).rstrip(" -")):
                    aliases.setdefault(loosely(name), set()).add(j)
        return aliases

    def _ignored(self) -> set[int]:
        """The columns that `ignore` names. It may also name rows, or say `COLUMN=CELL` of them."""
        columns: set[int] = set()
        for name in self.options.ignore:
            try:
                columns |= self.find([name], "--ignore")
            except InvalidInputError:
                heading, _, value = str(name).partition("=")
                places = [(j, name) for j in range(min(3, self._cells.width))]
                places += [(j, value) for j in range(self.headed) if self.refs(j) == [heading]]
                if not (found := next((x for x in places if x[1] in self.values(x[0])), None)):
                    raise
                cells = zip(*map(self.cells, range(self._cells.width)), strict=True)
                rows = (
                    x for x in zip(self.lines, cells, strict=True) if x[1][found[0]] != found[1]
                )
                self._cells, self._samples = Cells(self.source, rows), {}
                if not self.lines:
                    raise self.source.error("no ballot is left after --ignore") from None
        return columns

    def _count_column(self) -> int | None:
        """The column that the option names, or the one whose heading says that it counts voters."""
        options = self.options
        if options.transpose or options.reading == "wins":
            return None
        if options.count_column is not None:
            none = options.count_column == "none"
            return None if none else self.require(options.count_column, "--count-column")
        taken = self.find(options.pairs, "--pairs") | self.find(options.long, "--long")
        taken |= self.find(options.pair_scores, "--pair-scores")
        found = [j for j in self.kept if j not in taken and says(self.names[j], COUNT)]
        found = [j for j in found if self.is_numeric(j) or not self.sample(j)]
        if found and (found[1:] or self.chosen or self._may_be_an_alternative(found[0])):
            offers = [
                offer(f"{self.title(j)} counts the voters", count_column=self.refs(j)[0])
                for j in found
            ]
            offers.append(offer("no column counts the voters", count_column="none"))
            raise self.source.error(f"{self.titles(found)} may count the voters", offers=offers)
        return found[0] if found else None

    def _may_be_an_alternative(self, column: int) -> bool:
        """As `n` among letters, or `weight` among criteria with positions or ratings."""
        columns = [j for j in self.kept if self.names[j] and not says(self.names[j], VOTER)]
        if all(len(self.names[j]) == 1 for j in columns):
            return True
        numeric = [j for j in columns if j != column and self.is_numeric(j)]
        if not numeric or any(place_of(self.names[j]) for j in columns):
            return False
        if self.options.reading == "scores" and says(self.names[column], "weight|frequency"):
            return True
        positions = {"", *NOT_AVAILABLE, *(str(k + 1) for k in range(len(numeric) + 1))}
        rows = self.top(column, *numeric)
        return all(set(row) <= positions and row.count(row[0]) == 1 for row in rows)

    def line_of(self, columns: Iterable[int], cells: Line) -> int:
        """The first line that has these cells in these columns."""
        return self.lines[indexOf(zip(*map(self.cells, columns), strict=True), cells)]

    def rows(self, columns: Sequence[int]) -> Mapping[Line, int]:
        """The voters of each distinct row in these columns."""
        if self.count is None:
            return self._cells.distinct(tuple(columns))
        voters, rows = self.counts(self.count), Counter[Line]()
        for row, times in self._cells.distinct((*columns, self.count)).items():
            rows[row[:-1]] += times * voters[row[-1]]
        return rows

    def times(self, columns: Sequence[int]) -> Iterable[int]:
        """How many rows of the table each of those stands for, whatever their counts."""
        return self._cells.distinct(tuple(columns)).values()

    def counts(self, column: int) -> dict[str, int]:
        """The whole number in each cell of the column."""
        texts = dict.fromkeys(self.cells(column))
        mark, counts = self.mark(texts, [column], whole=True), {}
        for text in texts:
            try:
                counts[text] = whole_number(text, mark)
            except ExactrankError as error:
                with self.source.at(self.line_of([column], (text,))):
                    if isinstance(error, InvalidInputError) and self.options.count_column is None:
                        offers = [DOWNWARD] if place_of(text) else self.without([column])
                        raise UnsettledError(error.cause, offers) from None
                    raise
        return counts

    def mark(self, texts: Collection[str], columns: Sequence[int], *, whole: bool) -> DecimalMark:
        """The decimal mark of numbers in these columns."""

        def line_of(text: str) -> int:
            found = (self.line_of([j], (text,)) for j in columns if text in self.values(j))
            return min(found, default=0)

        given, delimiter = self.options.decimal, self.delimiter
        return decimal_mark(self.source, texts, given, delimiter, whole=whole, line_of=line_of)

    def tally(
        self, columns: Sequence[int], order_of: Callable[[Line], Chain | None]
    ) -> dict[Chain, int]:
        """The voters of each order that `order_of` finds in a row. Its errors get their line."""
        tally: dict[Chain, int] = {}
        for row, voters in self.rows(columns).items():
            try:
                order = order_of(row)
            except ExactrankError:
                with self.source.at(self.line_of(columns, row)):
                    raise
            if order is not None:
                tally[order] = tally.get(order, 0) + voters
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
        read_as = replace(read_as, unranked=layout.unranked)
        return named_profile(self.source, tally, read_as, layout.labels)
