"""A table of ballots, and a layout of its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from operator import indexOf
from typing import Literal, NamedTuple, TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import ExactrankError
from exactrank.formats import headings
from exactrank.formats.decimals import decimal_mark, whole_number
from exactrank.formats.header import Head
from exactrank.formats.names import loosely
from exactrank.formats.options import DecimalMark, Offer
from exactrank.formats.orders import Chain, named_profile
from exactrank.formats.reading import Source
from exactrank.formats.rows import Cells
from exactrank.formats.table import Column, Table, refs, titles, without

Columns: TypeAlias = Sequence[Column]
Line: TypeAlias = tuple[str, ...]  # the cells of one row in some columns

_MEANS = {
    "pairs": "{} meets {}, and the winner is in {}",
    "pair_scores": "{} meets {}, and the scores are {}, {}",
    "long": "each {} ranks each {} by {}",
}


class Claim(IntEnum):
    """How strongly a layout claims a table. Only the strongest claims count."""

    NONE = 0
    POSSIBLE = 1  # the cells allow it: offered if the table is refused
    DEFAULT = 2  # read, if there is no sign of another layout
    LIKELY = 3  # the cells suggest it: offered, and never read unasked
    DECLARED = 4  # the headings or an option say so: read


class Layout(NamedTuple):
    """How some `columns` hold ballots, and the `offer` that chooses this among other layouts."""

    kind: Literal["orders", "places", "grid", "transposed", "long", "duels"]
    columns: Columns
    claim: Claim
    offer: Offer
    labels: tuple[str, ...] = ()  # the alternatives, if headings name them
    separator: str | None = None  # of lists
    unranked_last: bool = False

    @staticmethod
    def named(option: str, claim: Claim, *columns: Column) -> "Layout":
        """The layout that an option names by giving these columns."""
        means = _MEANS[option].format(*(titles([x]) for x in columns))
        offer = Offer(means, **{option: tuple(refs(columns))})
        return Layout("long" if option == "long" else "duels", columns, claim, offer)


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


class Sheet(Table):
    """The columns that `ignore` leaves are `kept`, and those that `column` names are `chosen`.

    The `open` ones may hold ballots: they are the chosen, or else all but the `count` and the
    voters' names. Those of them that are `filled` are `numeric` or `text`.
    """

    count: Column | None = None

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
        ignored = self.ignored(bare=self.options.transpose or self.options.reading == "wins")
        self.kept = [x for x in self.columns if (x.heading or x.sample) and x not in ignored]
        self.chosen = set(self.named("column"))
        self.count = self._count_column()
        index = self.columns[0] if self.headed and not head.names[0] else None  # of R or pandas
        free = self.chosen or {x for x in self.kept if not (x is index or x.says(headings.VOTER))}
        self.open = [x for x in self.kept if x in free and x is not self.count]
        self.filled = [x for x in self.open if x.sample]
        self.numeric = [x for x in self.filled if x.is_numeric]
        self.text = [x for x in self.filled if not x.is_numeric]
        # The rows are named as in a table of wins, or under a word for alternatives, or by text.
        text = [x for x in self.kept if x.sample and (x is index or not x.is_numeric)]
        headed = [x for x in text or self.filled if x.says(headings.ALTERNATIVE)]
        diagonal = ((x, y.top[0]) for x in text for y in self.alike[loosely(x.top[0])] if x < y)
        headed = [x for x, own in diagonal if x.all_differ and not own.strip("0.-–—xX")] or headed
        self.row_names = min(headed or text, key=lambda x: not x.all_differ, default=None)

    def _count_column(self) -> Column | None:
        """The column that the option names, or the only one whose heading says that it counts."""
        given, reading = self.options.count_column, self.options.reading
        if self.options.transpose or reading == "wins" or given == "none":
            return None
        if given is not None:
            return self.require("count_column", given)
        taken = [x for option in _MEANS for x in self.named(option)]
        numeric = [x for x in self.kept if (x.is_numeric or not x.sample) and x not in taken]
        if not (found := [x for x in numeric if x.says(headings.COUNT)]):
            return None
        # Among positions or scores, `n` or `weight` may be an alternative.
        positions, at = {"", *map(str, range(1, len(numeric) + 1))}, numeric.index(found[0])
        ranked = all(positions.issuperset(x) and x.count(x[at]) == 1 for x in top(numeric))
        scored = reading == "scores" and not found[0].says("n")
        doubtful = numeric[1:] and found[0].says("n|weight|frequency") and (ranked or scored)
        if found[1:] or self.chosen or doubtful:
            self.refuse(found, "may count the voters", Offer("none does", count_column="none"))
        return found[0]

    def rows(self, columns: Columns) -> Counter[Line]:
        """How often each distinct row occurs in these columns."""
        if (key := tuple(x.index for x in columns)) not in self.cells.counted:
            self.cells.counted[key] = Counter(zip(*(x.cells for x in columns), strict=True))
        return self.cells.counted[key]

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
        counted = self.count or self.options.count_column or self.options.transpose
        counts = [x for x in columns if x.may_count and not counted]
        offers = [Offer(f"{x} counts the voters", count_column=x.ref) for x in counts[:2]]
        likely = any(x.says(headings.COUNT, headings.MAY_COUNT) for x in counts)
        return [*offers, without(*columns)] if likely else [without(*columns), *offers]

    def refuse(self, strays: Columns, fault: str, *offers: Offer) -> None:
        """Refuse these columns, if there are any."""
        if strays:
            raise self.error(f"{titles(strays)} {fault}", *self.strays(strays), *offers)

    def mark(self, columns: Columns, *, whole: bool = False) -> DecimalMark:
        """The decimal mark of the numbers in these columns."""
        cells = sorted(map(headings.bare, values(columns)))
        return decimal_mark(self.source, cells, lambda x: holder(columns, x).line_of(x), whole)

    def tally(
        self, columns: Columns, order_of: Callable[[Line], Chain | None], once: bool = False
    ) -> Counter[Chain]:
        """The voters of each order that `order_of` finds in a row; equal rows may count `once`."""
        counted = [self.count] if self.count else []
        mark, tally = self.mark(counted, whole=True), Counter[Chain]()
        for row, times in self.rows([*columns, *counted]).items():
            try:
                order = order_of(row[:-1] if counted else row)
                voters = whole_number(row[-1], mark) if counted else 1
            except ExactrankError:
                every = zip(*(x.cells for x in (*columns, *counted)), strict=True)
                with self.source.at(self.cells.lines[indexOf(every, row)]):
                    raise
            if order is not None:
                tally[order] += voters if once else voters * times
        return tally

    def profile(
        self, kind: str, used: Columns, tally: Counter[Chain], labels: Line = (), last: bool = False
    ) -> Profile:
        """The profile, which records how the table was read and whether the unranked are `last`."""
        roles = self.roles(self.count, columns=used) | {"count": self.count and self.count.name}
        how = self.source.read_as(kind, **roles, unranked="last" if last else None)
        return named_profile(self.source, tally, how, labels)
