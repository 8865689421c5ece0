"""A table of ballots, and a layout of its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from operator import indexOf
from typing import Literal, TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import ExactrankError
from exactrank.formats import headings
from exactrank.formats.counting import named_profile
from exactrank.formats.decimals import decimal_mark, whole_number
from exactrank.formats.header import Head
from exactrank.formats.names import loosely
from exactrank.formats.offers import Offer
from exactrank.formats.options import DecimalMark
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source
from exactrank.formats.rows import Cells
from exactrank.formats.table import Column, Table, refs, titles, without

Columns: TypeAlias = Sequence[Column]
Line: TypeAlias = tuple[str, ...]  # the cells of one row in some columns


class Claim(IntEnum):
    """How strongly a layout claims a table. Only the strongest claims count."""

    NONE = 0
    POSSIBLE = 1  # the cells allow it: offered if the table is refused
    DEFAULT = 2  # read, if there is no sign of another layout
    LIKELY = 3  # the cells suggest it: offered, and never read unasked
    DECLARED = 4  # the headings or an option say so: read


@dataclass(frozen=True)
class Layout:
    """How some `columns` hold ballots, and the `offer` that chooses this among other layouts."""

    kind: Literal["orders", "places", "grid", "transposed", "long", "duels", "wins"]
    columns: Columns
    claim: Claim
    offer: Offer
    labels: tuple[str, ...] = ()  # the alternatives, if headings name them
    separator: str | None = None  # of lists
    unranked_last: bool = False


def most(truths: Iterable[object]) -> bool:
    """Whether more than half are true, so that a few bad cells decide nothing."""
    return sum(1 if truth else -1 for truth in truths) > 0


def top(columns: Iterable[Column]) -> list[Line]:
    return list(zip(*(column.top for column in columns), strict=True))


def values(columns: Iterable[Column]) -> set[str]:
    return set().union(*(column.values for column in columns))


def holder(columns: Columns, cell: str) -> Column:
    """The column in which this cell comes first."""
    return min(columns, key=lambda column: column.line_of(cell) or float("inf"))


def counting(columns: Columns) -> list[Offer]:
    return [Offer(f"{column} counts the voters", count_column=column.ref) for column in columns]


class Sheet(Table):
    """The columns that `ignore` leaves are `kept`, and those that `column` names are `chosen`.

    The `open` ones may hold ballots: they are the chosen, or else all but the `count` and the
    voters' names. Those of them that are `filled` are `numeric` or `text`.
    """

    def __init__(self, source: Source, head: Head, cells: Cells) -> None:
        super().__init__(source, head.names, cells)
        self.head, self.questions = head, dict[str, dict[Column, str]]()
        aliases = list(zip(self.columns[: self.headed], head.codes, strict=False))
        aliases += [(x, place[0]) for x in self.columns if (place := headings.place_in(x.heading))]
        for question, items in headings.questions(tuple(head.names), tuple(head.codes)).items():
            self.questions[question] = {self.columns[j]: item for j, item in items.items()}
            for x, item in self.questions[question].items():
                aliases += [(x, question), (x, item), (x, x.name.removesuffix(item).rstrip(" -"))]
        for column, alias in aliases:
            self.aliases.setdefault(loosely(alias), []).append(column)
        ignored = self.ignored()
        self.kept = [x for x in self.columns if (x.heading or x.sample) and x not in ignored]
        self.chosen = set(self.named("column"))
        self.count = self._count_column()
        index = self.columns[0] if self.headed and not head.names[0] else None  # of R or pandas
        free = self.chosen or {x for x in self.kept if not (x is index or x.says(headings.VOTER))}
        self.open = [x for x in self.kept if x in free and x is not self.count]
        self.filled = [x for x in self.open if x.sample]
        self.numeric = [x for x in self.filled if x.is_numeric]
        self.text = [x for x in self.filled if not x.is_numeric]
        # The rows are named by a column that is headed as alternatives are, or else holds text.
        text = [x for x in self.kept if x.sample and (x is index or not x.is_numeric)]
        headed = [x for x in text or self.filled if x.says(headings.ALTERNATIVE)]
        self.row_names = min(headed or text, key=lambda x: not x.all_differ, default=None)

    def _count_column(self) -> Column | None:
        """The column that the option names, or the only one whose heading says that it counts."""
        given, reading = self.options.count_column, self.options.reading
        if self.options.transpose or reading == "wins" or given == "none":
            return None
        if given is not None:
            return self.require("count_column", given)
        taken = [x for option in ("pairs", "pair_scores", "long") for x in self.named(option)]
        numeric = [x for x in self.kept if (x.is_numeric or not x.sample) and x not in taken]
        if not (found := [x for x in numeric if x.says(headings.COUNT)]):
            return None
        # Among positions or scores, `n` or `weight` may be an alternative.
        positions, at = {"", *map(str, range(1, len(numeric) + 1))}, numeric.index(found[0])
        ranked = all(positions.issuperset(x) and x.count(x[at]) == 1 for x in top(numeric))
        scored = reading == "scores" and not found[0].says("n")
        doubtful = numeric[1:] and found[0].says("n|weight|frequency") and (ranked or scored)
        if found[1:] or self.chosen or doubtful:
            none = Offer("no column counts voters", count_column="none")
            raise self.error(f"{titles(found)} may count the voters", *counting(found), none)
        return found[0]

    def rows(self, columns: Columns) -> Mapping[Line, int]:
        """How often each distinct row occurs in these columns."""
        return self.cells.distinct(*(column.index for column in columns))

    def line_of(self, columns: Columns, row: Line) -> int:
        return self.cells.lines[indexOf(zip(*(x.cells for x in columns), strict=True), row)]

    def only(self, columns: Columns, question: str = "", **more: str) -> Offer:
        """The offer to take the ballots from just these columns, which may be a `question`."""
        means, wanted = f"the ballots are in {titles(columns)}", set(columns)
        if self.chosen:
            return Offer(means, ignore=refs(x for x in self.open if x not in wanted), **more)
        asked = {x for x in self.aliases.get(loosely(question), ()) if x.sample or x in wanted}
        plain = question[:1].isalpha() and question.isprintable() and asked == wanted
        return Offer(means, column=[question] if plain else refs(columns), **more)

    def strays(self, columns: Columns) -> list[Offer]:
        """The offers to leave these columns out, and to count the voters by one of them."""
        if self.count or self.options.count_column or self.options.transpose:
            return [without(*columns)]
        counts = [x for x in columns if x.may_count]
        likely = any(x.says(headings.MAY_COUNT) for x in counts)
        return [without(*columns), *counting(counts[:2])][:: -1 if likely else 1]

    def mark(self, columns: Columns, *, whole: bool = False) -> DecimalMark:
        """The decimal mark of the numbers in these columns."""
        cells = sorted(map(headings.bare, values(columns)))
        return decimal_mark(self.source, cells, lambda x: holder(columns, x).line_of(x), whole)

    def counts(self, columns: Columns) -> Callable[[str], int]:
        """What reads the whole numbers in these columns."""
        return cache(partial(whole_number, mark=self.mark(columns, whole=True)))

    def tally(
        self, columns: Columns, order_of: Callable[[Line], Chain | None], once: bool = False
    ) -> Counter[Chain]:
        """The voters of each order that `order_of` finds in a row; equal rows may count `once`."""
        counted = [self.count] if self.count else []
        count, width, tally = self.counts(counted), len(columns), Counter[Chain]()
        for row, times in self.rows([*columns, *counted]).items():
            try:
                order, voters = order_of(row[:width]), count(row[-1]) if counted else 1
            except ExactrankError:
                with self.source.at(self.line_of([*columns, *counted], row)):
                    raise
            if order is not None:
                tally[order] += voters if once else voters * times
        return tally

    def roles(self, columns: Columns) -> dict[str, Line]:
        """The names of these columns, and of the others that do not count the voters."""
        used = {*columns, self.count}
        skipped = tuple(x.name for x in self.columns if (x.heading or x.sample) and x not in used)
        return {"columns": tuple(x.name for x in dict.fromkeys(columns)), "skipped": skipped}

    def profile(self, kind: str, layout: Layout, tally: Mapping[Chain, int]) -> Profile:
        """The profile, which records how the table was read."""
        roles = {**self.roles(layout.columns), "count": self.count and self.count.name}
        how = self.source.read_as(kind, **roles, unranked="last" if layout.unranked_last else None)
        return named_profile(self.source, tally, how, layout.labels)
