"""A table's columns, and how options name them: what data sets and ballots have in common."""

import re
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import compress, islice, pairwise
from typing import Any

from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, is_number, shown_mark
from exactrank.formats.headings import BOOKKEEPING, POINTS, TOTAL, is_mark, is_no_choice, says
from exactrank.formats.names import composed, loosely
from exactrank.formats.options import AS_WRITTEN, DecimalMark, Offer, UnsettledError, flag
from exactrank.formats.reading import Source, listed, quoted
from exactrank.formats.rows import FEW_ROWS, SAMPLE_ROWS, Cells

_WHOLE = re.compile(r"\d+([.,]0+)?|[1-9]\d{0,2}([., ]\d{3})+")


@dataclass(eq=False)
class Column:
    """A column and its heading, if any. ARFF and frames may declare its kind, values and mark."""

    table: "Table"
    index: int
    heading: str
    name: str  # the heading, or else such as `column 3`
    kind: str | None = None
    declared: tuple[str, ...] | None = None
    decimal: DecimalMark | None = None
    is_index: bool = False  # of a frame
    meaning: Callable[[str], str | None] = lambda x: None if x in ("", "?") else x

    def __str__(self) -> str:
        return f"column {quoted(self.heading) if self.heading else self.index + 1}"

    def __lt__(self, other: "Column") -> bool:
        return self.index < other.index

    @property
    def ref(self) -> str:
        """What an option calls it: its heading if that is plain, or else its number."""
        plain = 0 < len(self.heading) < 60 and self.heading.isprintable() and self.heading[0] != "-"
        unique = len(self.table.alike[loosely(self.name)]) == 1
        taken = self.table.alike[loosely(number := str(self.index + 1))] not in ([], [self])
        return self.name if (plain and unique) or taken else number

    def says(self, *patterns: str) -> bool:
        return says(self.heading, *patterns)

    @property
    def cells(self) -> list[str]:
        return self.table.cells.column(self.index)

    def filled(self) -> Iterator[str]:
        return filter(None, map(str.strip, self.table.cells.each(self.index)))

    @cached_property
    def texts(self) -> list[str | None]:
        """The meaning of each cell, which is None if it is missing."""
        return list(map(cache(self.meaning), self.cells))

    @cached_property
    def uses(self) -> dict[str, int]:
        """How many rows have each text, in order of appearance."""
        return {text: rows for text, rows in Counter(self.texts).items() if text is not None}

    @cached_property
    def values(self) -> set[str]:
        """The distinct cells that are not blank."""
        return set(filter(self.table.is_filled, set(self.cells)))

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are not blank."""
        return list(filter(self.table.is_filled, islice(self.filled(), FEW_ROWS)))

    @cached_property
    def top(self) -> list[str]:
        """The cells of the top rows, with nothing in the blank ones."""
        cells = map(str.strip, islice(self.table.cells.each(self.index), SAMPLE_ROWS))
        return [cell if self.table.is_filled(cell) else "" for cell in cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds numbers or places. A few bad cells do not change that."""
        cells = {cell for cell in self.sample if not is_no_choice(cell)}
        marks = sum(is_mark(x) or says(x, POINTS) for x in cells)
        return marks > 0 and len(cells) - marks <= max(2, marks)

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and all(map(_WHOLE.fullmatch, filter(is_mark, self.sample)))

    @property
    def may_count(self) -> bool:
        """Whether it holds whole numbers that its heading does not call ids, years or the like."""
        if self.says("no|nr|number"):  # of the row if it rises, or else of its voters
            return self.is_whole and min(self.steps, default=1) < 1
        return self.is_whole and not self.says(BOOKKEEPING)

    @property
    def all_differ(self) -> bool:
        return len(set(self.top) - {""}) == len(self.top)

    @property
    def steps(self) -> set[int]:
        """The differences between the first whole numbers, from each to the next."""
        numbers = (int(cell) for cell in self.sample if re.fullmatch(r"\d{1,18}", cell))
        return {later - earlier for earlier, later in pairwise(numbers)}

    def line_of(self, text: str) -> int:
        """The first line that has this text in the column, or 0."""
        return self.table.cells.lines[self.texts.index(text)] if text in self.uses else 0

    def refusal(self, text: str, fault: str, *offers: Offer, line: int = 0) -> InvalidInputError:
        """A refusal to raise about this text, on this line or where the column first has it."""
        where = self.table.source.where(line or self.line_of(text), self)
        return UnsettledError(f"{where}: {quoted(text)} {fault}", offers)

    def may_be_a_total(self, cell: str) -> InvalidInputError:
        """The refusal of the row with this cell. Its offer leaves out any subtotals too."""
        texts = [x for x in self.uses if x == cell or says(x, r"(\w+ )?(sub)?totals?")]
        left_out = Offer("it is left out", ignore=[f"{self.ref}={text}" for text in texts])
        return self.refusal(cell, "may mark a total or a note", left_out, AS_WRITTEN)


def titles(columns: Iterable[Column]) -> str:
    return listed([column.name for column in columns])


def refs(columns: Iterable[Column]) -> list[str]:
    return [column.ref for column in columns]


def without(*columns: Column) -> Offer:
    return Offer(f"leave out {titles(columns)}", ignore=refs(columns))


class Table:
    """Columns, of which the header names the first `headed`; and any rows' weights, by line."""

    def __init__(self, source: Source, names: Sequence[str], cells: Cells) -> None:
        self.source, self.options, self.error = source, source.options, source.error
        self.cells, self.headed, self.weights = cells, len(names), dict[int, float]()
        if not cells.lines:
            raise source.error("it has a header but no rows")
        names = [*names, *[""] * (cells.width - len(names))]
        table = weakref.proxy(self)  # a cycle would keep the file's text in memory after reading
        self.columns = [Column(table, j, x, x or f"column {j + 1}") for j, x in enumerate(names)]
        self.blank = {loosely(str(text)) for text in self.options.blank}
        self.alike, self.aliases = defaultdict[str, list[Column]](list), dict[str, list[Column]]()
        for column in self.columns:
            self.alike[loosely(column.name)].append(column)

    def __len__(self) -> int:
        return len(self.cells.lines)

    def is_filled(self, cell: str) -> bool:
        """Whether the cell is not empty, and not one that the option `blank` names."""
        return bool(cell) and not (self.blank and loosely(cell) in self.blank)

    @cached_property
    def decimal(self) -> DecimalMark | None:
        """The decimal mark that the columns of numbers show, if they agree."""
        cells = {x: set(map(str.lower, x.sample)) - NOT_AVAILABLE for x in self.columns}
        typed = (x for x in cells if not x.decimal and all(map(is_number, cells[x])))
        marks = {shown_mark(column.filled()) for column in typed} - {None}
        return marks.pop() if len(marks) == 1 else None

    def find(self, name: str) -> Column | None:
        """The column of this name: as written, or else whatever the case and spacing."""
        alike = self.alike[loosely(name)]
        found = [column for column in alike if column.name in (name, composed(name))] or alike
        if found[1:]:
            first, second = found[0].index + 1, found[1].index + 1
            raise self.error(f"columns {first} and {second} are both called {quoted(name)}")
        return found[0] if found else None

    def require(self, option: str, name: str | int) -> Column:
        """The column that an option gives by its name, or by its number from 1."""
        if isinstance(name, str) and (found := self.find(name)):
            return found
        if self.source.frame is not None and self.find(str(name)):
            raise self.error(f"{option}={name} may be a name or a place; give the name as text")
        if re.fullmatch("[0-9]{1,9}", name := str(name)) and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        cause = f"names no column; the columns are {titles(self.columns)}"
        raise self.error(f"{flag(option)} {quoted(name)} {cause}")

    def named(self, option: str, *names: str | int) -> list[Column]:
        """The columns that an option gives, or that these of its words do. Aliases count too."""
        found: list[Column] = []
        for name in names or getattr(self.options, option):
            key = loosely(str(name))
            aliased = not (str(name).isdecimal() or self.alike[key]) and self.aliases.get(key)
            found += aliased or [self.require(option, name)]
        return list(dict.fromkeys(found))

    def ignored(self, *, bare: bool = True) -> set[Column]:
        """The columns that `ignore` names. `COLUMN=CELL` drops rows, as may a `bare` cell."""
        columns = set()
        for word in dict.fromkeys(self.options.ignore):
            try:
                columns.update(self.named("ignore", word))
            except InvalidInputError as error:
                heading, _, cell = (name := str(word)).partition("=")
                found = [(x, cell) for x in self.columns if heading in (x.name, str(x.index + 1))]
                found = found or [(x, name) for x in self.columns if bare and not name.isdecimal()]
                found = [(x, cell) for x, cell in found if 0 < x.uses.get(cell, 0) < len(self)]
                if len(found) != 1:
                    advice = "" if bare else "; --blank drops an alternative, and COLUMN=CELL rows"
                    raise InvalidInputError(f"{error}{advice}") from None
                self.keep([text != found[0][1] for text in found[0][0].texts])
        return columns

    def roles(self, count: Column | None = None, **used: Sequence[Column]) -> dict[str, Any]:
        """For `ReadAs`, the names of the columns in each role. The rest but `count` are skipped."""
        taken = {count}.union(*used.values())
        used["skipped"] = [x for x in self.columns if x not in taken and (x.heading or x.sample)]
        return {role: tuple(x.name for x in dict.fromkeys(used[role])) for role in used}

    def keep(self, rows: list[bool]) -> None:
        """Drop the other rows, and all that the columns have worked out from them."""
        cells = zip(*map(self.cells.each, range(self.cells.width)), strict=True)
        self.cells = Cells(self.source, compress(zip(self.cells.lines, cells, strict=True), rows))
        for column in self.columns:
            column.__dict__ = {x.name: getattr(column, x.name) for x in fields(column)}

    def refuse_totals(self) -> None:
        """Refuse a first or last ballot that is called a total, or whose one cell may be a note."""
        lines = self.cells.lines
        for line, cells in reversed(self.cells.ends):
            row = [(x, y.strip()) for x, y in zip(self.columns, cells, strict=False) if y.strip()]
            apart = line == lines[-1] > lines[0] and line - lines[-2] > lines[1] - lines[0]
            for column, cell in row[:1]:
                suspect = says(cell, TOTAL) or (len(row) == 1 and (apart or says(cell, "")))
                if suspect and sum(x.uses.get(cell, 0) for x in self.columns) == 1:
                    raise column.may_be_a_total(cell)
