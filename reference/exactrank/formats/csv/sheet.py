"""The rows of CSV ballots under their header, and the columns that the options leave in play."""

from collections.abc import Iterable, Sequence

from exactrank.formats.csv.header import COUNT, ORDER, VOTER
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.surveys import Headings
from exactrank.formats.names import Header, loosely
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row, require_size


class Sheet:
    """`values` has the distinct cells of each column. `columns` may hold the orders."""

    def __init__(
        self, source: Source, header: Headings, rows: Sequence[Row], options: Options
    ) -> None:
        self.source, self.header, self.rows = source, header, rows
        self.headed, self.questions = bool(header.names), header.questions()
        self.names = self._column_names()
        self.values = [set(self.cells(j)) - {""} for j in range(len(self.names))]
        self._finder = Header(source, self.names)
        self.count: int | None = None
        if options.count_column is not None and options.count_column != "none":
            self.count = self._finder.require(options.count_column, "--count-column")
        self.columns = self._wanted_columns(options)

    def cells(self, column: int) -> list[str]:
        """The column's cell in each row."""
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def distinct(self, columns: Iterable[int]) -> set[str]:
        """The cells of these columns that are not empty."""
        return set().union(*(self.values[column] for column in columns))

    def beside(self, column: int) -> set[str]:
        """The same for all the other columns in play."""
        return self.distinct(j for j in self.columns if j != column)

    def headings(self) -> list[str]:
        """The names that the header gives to the columns in play."""
        return [self.names[j] for j in self.columns if j < len(self.header.names)]

    def _column_names(self) -> list[str]:
        header, rows = self.header.names, self.rows
        if not rows:
            raise self.source.error("it has a header but no ballots")
        line, longest = max(rows, key=lambda row: len(row[1]))
        require_size(self.source, len(rows), max(len(longest), len(header)))
        # One heading, as in `count,order`, may stand over an order of several cells.
        if len(longest) > len(header) > 0 and not ORDER.fullmatch(loosely(header[-1])):
            raise self.source.error(
                f"{len(longest)} cells under a header of {len(header)}; quote a cell that holds "
                "the delimiter, or give --skip-lines if the header is further down",
                line,
            )
        return [*header, *(f"column {j + 1}" for j in range(len(header), len(longest)))]

    def _wanted_columns(self, options: Options) -> list[int]:
        """Those chosen; or else all but the counts, the ignored, and those that name voters."""
        dropped = {*self._find(options.ignore, "--ignore"), self.count}
        columns = [j for j in range(len(self.names)) if j not in dropped]
        if chosen := self._find(options.column, "--column"):
            for j in columns if options.count_column is None else ():
                if j not in chosen and COUNT.fullmatch(loosely(name := self.names[j])):
                    raise self.source.error(
                        f"column {quoted(name)} is not used; give --count-column {quoted(name)} "
                        "if it counts voters, or else --count-column none"
                    )
            columns = [j for j in columns if j in chosen]
        for j in columns:
            if (j > 0 or chosen) and not self.names[j] and self.values[j]:  # the first is row names
                raise self.source.error(f"column {j + 1} has no name; add one or --ignore {j + 1}")
        named = [j for j in columns if self.names[j]]
        return [j for j in named if chosen or not VOTER.fullmatch(loosely(self.names[j]))]

    def _find(self, wanted: Iterable[str | int], option: str) -> set[int]:
        """Columns by name or number, or by a survey's question, item or code."""
        others: dict[str, set[int]] = {}
        for j, code in enumerate(self.header.codes[: len(self.names)]):
            for name in (code, code.rpartition("_")[0]):
                others.setdefault(loosely(name), set()).add(j)
        for question, items in self.questions.items():
            for j, item in items.items():
                for name in (question, item):
                    others.setdefault(loosely(name), set()).add(j)
        found: set[int] = set()
        for column in wanted:
            by_name = not str(column).isdecimal() and self._finder.find(str(column)) is None
            other = others.get(loosely(str(column))) if by_name else None
            found |= other or {self._finder.require(column, option)}
        return found
