"""A file's cells by column, before their types are settled. ARFF and CSV both read into it."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.formats.names import Names, composed, in_natural_order, usual_names
from exactrank.formats.offers import Offer, UnsettledError
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Row, require_size

FIRST_VALUE = "\r"
"""The cell that stands for a column's first declared value, however long. No line holds it."""

_CELLS_IN_A_BATCH = 200_000


@dataclass(frozen=True)
class Column:
    """A column's name and what the file declares of it: a CSV file declares nothing.

    `words` are the values if spaces separate them too, where that makes a difference. A data frame
    says whether the column is its `index`, and whether it holds `floats`, whose mark is a point.
    """

    name: str
    kind: str | None = None
    values: tuple[str, ...] | None = None
    words: tuple[str, ...] = ()
    index: bool = False
    floats: bool = False


class Table:
    """Rows of equal length, stored by column.

    `meaning` gives a cell's text without its padding or quotes, or None if it is missing. Cells
    are kept joined by NUL, which no file holds: a string for each would take ten times the room.
    """

    def __init__(
        self,
        source: Source,
        columns: Sequence[Column],
        rows: Iterable[Row],
        meaning: Callable[[str], str | None],
        delimiter: str = ",",
    ) -> None:
        self.source, self.columns = source, columns
        self.names = [column.name for column in columns]
        self.meaning, self.delimiter = meaning, delimiter
        self.lines = array("q")
        self._batches: list[list[str]] = [[] for _ in columns]
        rows = iter(rows)
        while batch := list(islice(rows, max(64, _CELLS_IN_A_BATCH // len(columns)))):
            self.lines.extend(line for line, _ in batch)
            require_size(source, len(self.lines), len(columns))
            by_column = zip(*(cells for _, cells in batch), strict=True)
            for batches, cells in zip(self._batches, by_column, strict=True):
                batches.append("\0".join(cells))
        if not self.lines:
            raise source.error("it has a header but no rows of data")
        self.weights: Floats = np.ones(len(self.lines))

    def __len__(self) -> int:
        return len(self.lines)

    def joined(self, column: int) -> str:
        """The column's cells as written, joined by NUL."""
        return "\0".join(self._batches[column])

    def texts(self, column: int) -> tuple[list[str | None], Indices]:
        """The meanings of the distinct cells in order of appearance, and each row's index there."""
        cells = self.joined(column).split("\0")
        index = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
        declared = self.columns[column].values or ("",)
        return [declared[0] if x == FIRST_VALUE else self.meaning(x) for x in index], codes

    def nominal(self, column: int, fold: Names | None) -> tuple[tuple[str, ...], Indices]:
        """The declared values, or else those that occur; and each row's index, -1 if missing.

        Values that look alike need `fold` to say whether they are one, unless both are declared.
        """
        texts, codes = self.texts(column)
        where = f"{self.source.where()}, column {quoted(self.columns[column].name)}"
        names = [None if text is None else composed(text, where) for text in texts]
        declared = self.columns[column].values
        uses = Counter(dict.fromkeys(declared or (), 0))
        for name, rows in zip(names, np.bincount(codes).tolist(), strict=True):
            if name is not None and (declared is None or fold == "fold" or name in uses):
                uses[name] += rows
        source = replace(self.source, path=where)
        usual = usual_names(source, uses, fold or ("exact" if declared else None), ask=True)
        every = in_natural_order(uses) if declared is None else declared
        values = tuple(dict.fromkeys(usual.get(value, value) for value in every))
        names = [name and usual.get(name, name) for name in names]
        index = {None: -1} | {value: i for i, value in enumerate(values)}
        for code, name in enumerate(names):
            if name is not None and name not in index:
                cause = f"{quoted(name)} is not among the declared values"
                raise self.error(cause, column, first_row(codes == code))
        return values, np.array([index[name] for name in names], np.intp)[codes]

    def where(self, column: int, row: int) -> str:
        """The file, line and column of a cell."""
        return f"{self.source.where(self.lines[row])}, column {quoted(self.columns[column].name)}"

    def error(
        self, cause: str, column: int, row: int, offers: Iterable[Offer] = ()
    ) -> InvalidInputError:
        """A refusal to raise about one cell, with the options that may settle it."""
        return UnsettledError(f"{self.where(column, row)}: {cause}", offers)


def first_row(mask: Iterable[bool]) -> int:
    """The first row that the mask selects."""
    return int(np.argmax(np.asarray(mask)))
