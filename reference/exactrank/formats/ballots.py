"""Ballots from PrefLib, BLT and CSV files, and from data frames."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, dropwhile, islice
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from exactrank.ballots import Ballot, Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.arff import is_arff
from exactrank.formats.blt import is_blt, read_blt
from exactrank.formats.decimals import DecimalMark
from exactrank.formats.header import find_header
from exactrank.formats.layouts import read_sheet
from exactrank.formats.names import Names, loosely, repeated
from exactrank.formats.offers import Offer, UnsettledError, one_or_several, require_choice, tried
from exactrank.formats.preflib import is_preflib, read_preflib
from exactrank.formats.reading import Source, read_bytes, source_of
from exactrank.formats.rows import (
    SAMPLE_ROWS,
    Cells,
    Frame,
    Row,
    delimiter_of,
    frame_rows,
    read_rows,
    require_size,
    trimmed,
)
from exactrank.formats.sheet import BallotColumns, Columns, Options, Repeats, Sheet

__all__ = ["Ballot", "Profile", "read_ballots"]  # pickles of release 0.1.0 name the types here

_COUNT_FIRST = re.compile(
    r"\s*+(\d{1,3}(?:[,.]\d{3})++|\d++)\s*+(?::(?!\d\d\b)|[×*]|x\s)\s*+(.*)", re.DOTALL
)
_THOUSANDS_FIRST = re.compile(r"\s*+\d{1,3}(?:,\d{3})++:\s")
LIST_KEYWORDS = (
    "column",
    "ignore",
    "lower_is_better",
    "pairs",
    "pair_scores",
    "outcomes",
    "long",
    "blank",
)
_CHOICES = {
    "ranking_columns": BallotColumns,
    "repeats": Repeats,
    "names": Names,
    "decimal": DecimalMark,
}
_CLASHES = {
    "pairs": "pair_scores long transpose ranking_columns lower_is_better",
    "outcomes": "pair_scores long transpose ranking_columns lower_is_better",
    "pair_scores": "long transpose positions order",
    "long": "transpose order wins",
    "lower_is_better": "positions order wins",
}
_WORDS = {
    "pairs": ((3,), "three columns, A B WINNER"),
    "pair_scores": ((4,), "four columns, A B SCORE_A SCORE_B"),
    "outcomes": ((2, 3), "two or three cells, FIRST SECOND [TIE]"),
    "long": ((3,), "three columns, VOTER ALTERNATIVE VALUE"),
}


def read_ballots(
    path: str | Path | Frame,
    *,
    header: bool | None = None,
    count_column: str | int | None = None,
    column: Iterable[str | int] = (),
    ignore: Iterable[str | int] = (),
    ranking_columns: BallotColumns | None = None,
    lower_is_better: Iterable[str | int] = (),
    pairs: Sequence[str | int] | None = None,
    pair_scores: Sequence[str | int] | None = None,
    outcomes: Sequence[str | float] | None = None,
    long: Sequence[str | int] | None = None,
    blank: Iterable[str | int] = (),
    repeats: Repeats = "refuse",
    transpose: bool = False,
    names: Names | None = None,
    decimal: DecimalMark | None = None,
    delimiter: str | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Profile:
    """The profile in a PrefLib, BLT or CSV file at `path` (`"-"` is standard input), or in a frame.

    A table is read as its headings declare. One with several readings is refused, and the error's
    `readings` have the options for each. A column is given by its name, or its number from 1.

    `column` and `ignore` choose columns, and `count_column` counts voters or is `"none"`.
    `ranking_columns` says what the cells of a grid are, `lower_is_better` is `"all"` or names the
    voters for whom it is, and with `transpose` each column is a voter. Duels are in
    `pairs=(a, b, winner)`, whose winners may be coded as `outcomes=(first, second, tie)`, or in
    `pair_scores=(a, b, score_a, score_b)`. A long table is `long=(voter, alternative, value)`.
    `blank` has the cells that mark no choice, `repeats="first"` keeps the best place of a name
    that comes twice, and `names` says whether `ada` is `Ada`. The rest are as for `read_dataset`.
    """
    keywords = {name: value for name, value in locals().items() if name != "path"}
    keywords |= {name: _words(keywords[name]) for name in LIST_KEYWORDS}  # they may be iterators
    if not isinstance(path, str | PathLike | Frame):
        raise InvalidInputError(
            f"read_ballots takes a file's name or a data frame, not a {type(path).__name__}; "
            "parse_ballots and parse_duels take lists"
        )
    return tried(BallotReader(path), keywords)


def _words(given: str | int | Iterable[str | int] | None) -> Columns:
    return () if given is None else one_or_several(given)


def _options(keywords: dict[str, Any]) -> Options:
    """The keywords, if they go together."""
    keywords = keywords | {name: _words(keywords[name]) for name in LIST_KEYWORDS}
    for name, choices in _CHOICES.items():
        require_choice(name, keywords[name], choices)
    for name, (sizes, what) in _WORDS.items():
        if len(keywords[name]) not in (0, *sizes):
            raise InvalidInputError(f"{_option(name)} takes {what}")
    if twice := repeated([loosely(str(cell)) for cell in keywords["outcomes"]]):
        raise InvalidInputError(f"--outcomes has {twice!r} twice")
    given = {name for name, value in keywords.items() if value} | {keywords["ranking_columns"]}
    for name, others in _CLASHES.items():
        if name in given and (other := next((x for x in others.split() if x in given), None)):
            raise InvalidInputError(f"{_option(name)} does not go with {_option(other)}")
    return Options(**keywords)


def _option(name: str) -> str:
    reading = name in get_args(BallotColumns)
    return f"--ranking-columns {name}" if reading else f"--{name.replace('_', '-')}"


class BallotReader:
    """Reads one input under any options. It keeps what the trials of a refusal have in common."""

    def __init__(self, path: str | Path | Frame) -> None:
        self._path = path
        self._data = b"" if isinstance(path, Frame) else read_bytes(path)
        self._source = lru_cache(1)(self._decoded)
        self._cells: tuple[object, Cells] | None = None

    def __call__(self, **keywords: Any) -> Profile:
        options = _options(keywords)
        source = replace(self._source(options.encoding, options.skip_lines), warnings=[])
        try:
            if isinstance(self._path, Frame):
                rows = frame_rows(self._path)
                return self._table(source, rows, replace(options, header=True), ",")
            return self._file(source, options)
        except UnsettledError as error:
            raise UnsettledError(error.cause, _new(error.offers, keywords)) from None

    def _decoded(self, encoding: str | None, skip_lines: int) -> Source:
        if isinstance(self._path, Frame):
            return Source("the data frame", [], format="data frame", unit="row")
        return source_of(self._path, self._data, encoding, skip_lines)

    def _file(self, source: Source, options: Options) -> Profile:
        given: dict[str, Any] = {
            "keep_first": options.repeats == "first",
            "decimal": options.decimal,
        }
        if is_preflib(source):
            _refuse_table_options(source, options, "PrefLib", "blank")
            return read_preflib(source, **given)
        if is_blt(source):
            _refuse_table_options(source, options, "BLT")
            given |= {x: getattr(options, x) for x in ("count_column", "blank", "delimiter")}
            return read_blt(source, **given)
        if is_arff(source):
            raise source.error("it is an ARFF data set; ballots are PrefLib, BLT or CSV")
        if any(map(_COUNT_FIRST.match, source.lines[:20])):
            source = replace(source, lines=list(map(_without_thousands, source.lines)))
        delimiter = delimiter_of(source, options.delimiter, ragged=True)
        return self._table(source, read_rows(source, delimiter), options, delimiter)

    def _table(
        self, source: Source, rows: Iterator[Row], options: Options, delimiter: str
    ) -> Profile:
        rows = dropwhile(_is_comment, rows)
        top = list(islice(rows, SAMPLE_ROWS))
        if not top:
            raise source.error("it has no ballots")
        require_size(source, len(top), max(len(cells) for _, cells in top))
        counted = options.count_column is None and all(_COUNT_FIRST.fullmatch(x[0]) for _, x in top)
        if counted:
            options = replace(options, count_column=1, header=False)
            rows, top = (_count_apart(row) for row in chain(top, rows)), []
        named = (*options.pairs, *options.pair_scores, *options.long)
        expected = [name for name in named if isinstance(name, str) and not name.isdecimal()]
        by_name = any(not str(name).isdecimal() for name in options.column)
        header = True if by_name and options.header is None else options.header
        head = find_header(source, list(map(trimmed, top)), header, expected, ballots=True)
        key = options.encoding, options.skip_lines, delimiter, counted, head
        if self._cells is None or self._cells[0] != key:
            # Joined files repeat their header, but one of numbers could be a ballot too.
            again = top[head.start - 1][1] if not all(map(str.isdecimal, head.names)) else None
            self._cells = key, Cells(source, chain(top[head.start :], rows), again)
        return read_sheet(Sheet(source, head, self._cells[1], options, delimiter))


def _new(offers: Iterable[Offer], given: dict[str, Any]) -> Iterator[Offer]:
    """The offers without the keywords that are given already."""
    for means, keywords in offers:
        if added := {name: x for name, x in keywords.items() if x not in ([], given[name])}:
            yield Offer(means, added)


def _is_comment(row: Row) -> bool:
    first, *others = row[1]
    return first[:2] == "#/" or (first[:2].strip() == "#" and not "".join(others).strip())


def _without_thousands(line: str) -> str:
    """The comma of `1,200: a>b` splits no cells."""
    count = _THOUSANDS_FIRST.match(line)
    return count[0].replace(",", "") + line[count.end() :] if count else line


def _count_apart(row: Row) -> Row:
    """`3: a>b` as two cells."""
    line, (first, *others) = row
    found = _COUNT_FIRST.fullmatch(first)
    return line, [*(found.groups() if found else (first, "")), *others]


def _refuse_table_options(source: Source, options: Options, kind: str, *more: str) -> None:
    names = "column", "lower_is_better", *_WORDS, "transpose", *more
    given = [name for name in names if getattr(options, name)]
    given += [reading for reading in ("scores", "wins") if reading == options.reading]
    if given:
        raise source.error(f"it is {kind}, and {_option(given[0])} is for CSV files")
