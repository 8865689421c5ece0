"""Ballots from PrefLib, BLT and CSV files, from data frames, and from Python's lists."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import fields, replace
from functools import lru_cache
from itertools import chain, dropwhile, islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, get_args

from exactrank.ballots import Ballot, Profile
from exactrank.errors import InvalidInputError, shown
from exactrank.formats import counting, rows
from exactrank.formats.arff import is_arff
from exactrank.formats.blt import is_blt, read_blt
from exactrank.formats.decimals import DecimalMark
from exactrank.formats.duels import duel_order, named_outcome
from exactrank.formats.header import find_header
from exactrank.formats.layouts import read_sheet
from exactrank.formats.names import Names, composed, loosely, repeated
from exactrank.formats.offers import one_or_several, require_choice, tried
from exactrank.formats.orders import Chain, parse_ballot
from exactrank.formats.preflib import is_preflib, read_preflib
from exactrank.formats.reading import Source, quoted, read_bytes, source_of
from exactrank.formats.rows import Frame, frame_rows
from exactrank.formats.sheet import BallotColumns, Options, Repeats, Sheet
from exactrank.ranking import Ranking
from exactrank.scalar import whole

# Pickles of release 0.1.0 name the two types here.
__all__ = ["Ballot", "Profile", "parse_ballots", "parse_duels", "read_ballots"]

Name: TypeAlias = str | int
Order: TypeAlias = str | Ranking[str] | Ranking[int] | Iterable[Name | Iterable[Name]]

LIST_KEYWORDS = tuple(field.name for field in fields(Options) if field.default == ())

_COUNT_FIRST = re.compile(r"(?s)\s*+(\d++(?:\.\d{3})*+)\s*+(?::(?!\d\d\b)|[×*]|x\s)\s*+(.*)")
_THOUSANDS_FIRST = re.compile(r'^[\s"]*+\d{1,3}(?:,\d{3})++(?=: )')
_SIZES = {"pairs": [3], "pair_scores": [4], "outcomes": [2, 3], "long": [3]}
_CLASHES = {
    "pairs": "pair_scores long transpose ranking_columns lower_is_better",
    "outcomes": "pair_scores long transpose ranking_columns lower_is_better",
    "pair_scores": "long transpose positions order",
    "long": "transpose order wins",
    "lower_is_better": "positions order wins",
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
    if not isinstance(path, str | PathLike | Frame):
        raise InvalidInputError(
            f"read_ballots takes a file's name or a data frame, not a {type(path).__name__}; "
            "parse_ballots and parse_duels take lists"
        )
    return tried(BallotReader(path), vars(_options(keywords)))  # iterators are read only once


def _options(keywords: dict[str, Any]) -> Options:
    """The keywords, if they go together."""
    for name in LIST_KEYWORDS:
        keywords[name] = () if keywords[name] is None else one_or_several(keywords[name])
    choices = {"ranking_columns": BallotColumns, "repeats": Repeats, "names": Names}
    for name, allowed in (*choices.items(), ("decimal", DecimalMark)):
        require_choice(name, keywords[name], allowed)
    for name, sizes in _SIZES.items():
        if len(keywords[name]) not in (0, *sizes):
            raise InvalidInputError(f"{_option(name)} takes {' or '.join(map(str, sizes))} words")
    if twice := repeated([loosely(str(cell)) for cell in keywords["outcomes"]]):
        raise InvalidInputError(f"--outcomes has {twice!r} twice")
    given = {name for name, x in keywords.items() if x} | {keywords["ranking_columns"]}
    for name, others in _CLASHES.items():
        if name in given and (clashes := given.intersection(others.split())):
            raise InvalidInputError(f"{_option(name)} does not go with {_option(min(clashes))}")
    return Options(**keywords)


def _option(name: str) -> str:
    reading = name in get_args(BallotColumns)
    return f"--ranking-columns {name}" if reading else f"--{name.replace('_', '-')}"


class BallotReader:
    """Reads one input under any options. It keeps what the trials of a refusal have in common."""

    def __init__(self, path: str | Path | Frame) -> None:
        self._path, self._data = path, b"" if isinstance(path, Frame) else read_bytes(path)
        self._source = lru_cache(1)(source_of)
        self._cells: tuple[object, rows.Cells] | None = None

    def __call__(self, **keywords: Any) -> Profile:
        options = _options(keywords)
        if isinstance(self._path, Frame):
            source = Source("the data frame", [], format="data frame", unit="row")
            return self._table(source, frame_rows(self._path), replace(options, header=True), ",")
        source = self._source(self._path, self._data, options.encoding, options.skip_lines)
        source, first = replace(source, warnings=[]), options.repeats == "first"
        if is_preflib(source):
            _refuse_table_options(source, options, "PrefLib", "blank")
            return read_preflib(source, keep_first=first, decimal=options.decimal)
        if is_blt(source):
            _refuse_table_options(source, options, "BLT")
            given = {x: vars(options)[x] for x in ("decimal", "count_column", "blank", "delimiter")}
            return read_blt(source, keep_first=first, **given)
        if is_arff(source):
            raise source.error("it is an ARFF data set; ballots are PrefLib, BLT or CSV")
        if any(map(_THOUSANDS_FIRST.match, source.lines[: rows.SAMPLE_ROWS])):  # `1,200: a>b`
            lines = [_THOUSANDS_FIRST.sub(lambda x: x[0].replace(",", ""), x) for x in source.lines]
            source = replace(source, lines=lines)
        delimiter = rows.delimiter_of(source, options.delimiter, ragged=True)
        return self._table(source, rows.read_rows(source, delimiter), options, delimiter)

    def _table(
        self, source: Source, body: Iterator[rows.Row], options: Options, delimiter: str
    ) -> Profile:
        body = dropwhile(_is_comment, body)
        if not (top := list(islice(body, rows.SAMPLE_ROWS))):
            raise source.error("it has no ballots")
        rows.require_size(source, len(top), max(len(cells) for _, cells in top))
        counted = options.count_column is None and all(_COUNT_FIRST.match(x[0]) for _, x in top)
        if counted:
            options = replace(options, count_column=1, header=False)
            body, top = map(_count_apart, chain(top, body)), []
        by_name = any(not str(name).isdecimal() for name in options.column)
        header = True if by_name and options.header is None else options.header
        expected = [name for name in map(str, options.named) if not name.isdecimal()]
        head = find_header(source, list(map(rows.trimmed, top)), header, expected, ballots=True)
        key = options.encoding, options.skip_lines, delimiter, counted, head
        if self._cells is None or self._cells[0] != key:
            # Joined files repeat their header, but one of numbers could be a ballot too.
            again = top[head.start - 1][1] if not all(map(str.isdecimal, head.names)) else None
            self._cells = key, rows.Cells(source, chain(top[head.start :], body), again)
        return read_sheet(Sheet(source, head, self._cells[1], options, delimiter))


def _is_comment(row: rows.Row) -> bool:
    first, *others = row[1]
    return first[:2] == "#/" or (first[:2].strip() == "#" and not "".join(others).strip())


def _count_apart(row: rows.Row) -> rows.Row:
    """`3: a>b` as two cells."""
    line, (first, *others) = row
    found = _COUNT_FIRST.match(first)
    return line, [*(found.groups() if found else (first, "")), *others]


def _refuse_table_options(source: Source, options: Options, kind: str, *more: str) -> None:
    names = "column", "lower_is_better", *_SIZES, "transpose", *more
    given = [name for name in names if vars(options)[name]]
    if given := given or [reading for reading in ("scores", "wins") if reading == options.reading]:
        raise source.error(f"it is {kind}, and {_option(given[0])} is for CSV files")


def parse_ballots(
    orders: Iterable[Order],
    *,
    voters: Iterable[int] | None = None,
    labels: Iterable[Name] | None = None,
    names: Names | None = None,
) -> Profile:
    """A profile from orders: each a text such as `a>b=c`, a `Ranking`, or names from best to worst.

    A collection among the names is a tie. `voters` has a count for each order. The alternatives
    are those that occur, sorted, unless `labels` gives them. An `int` stands for its digits.
    `names` says whether `ada` is `Ada`, as for `read_ballots`; `labels` are taken exactly.

    >>> parse_ballots([["b", {"a", "c"}], "a>b"], voters=[3, 1]).ballots[0]
    Ballot(tiers=((1,), (0, 2)), voters=3)
    """
    source = Source("the ballots", [], format="list", unit="ballot")
    orders = _rows(orders, source)
    counts = [1] * len(orders) if voters is None else list(voters)
    if len(counts) != len(orders):
        raise source.error(
            f"there are {len(orders):,} orders, but {len(counts):,} counts of voters"
        )
    tally: Counter[Chain] = Counter()
    for number, (order, count) in enumerate(zip(orders, counts, strict=True), start=1):
        with source.at(number):
            if whole(count, "a count of voters") < 0:
                raise InvalidInputError("a count of voters cannot be negative")
            tally[counting.once_each(_chain(order), keep_first=False, offers=())] += int(count)
    if labels is None:
        return _profile(source, tally, "ballots", names)
    given = tuple(map(_name, labels))
    if twice := repeated(given):
        raise source.error(f"the labels hold {quoted(twice)} twice")
    if unknown := counting.alternatives(source, tally) - set(given):
        raise source.error(f"{quoted(min(unknown))} is not one of the labels")
    return counting.named_profile(source, tally, source.read_as("ballots"), given)


def parse_duels(duels: Iterable[Sequence[Name]], *, names: Names | None = None) -> Profile:
    """A profile from pairs (winner, loser), or triples (a, b, winner) whose winner may be `"tie"`.

    `names` says whether `ada` is `Ada`, as for `read_ballots`.

    >>> [ballot.tiers for ballot in parse_duels([("b", "a"), ("a", "c", "tie")]).ballots]
    [((1,), (0,)), ((0, 2),)]
    """
    source = Source("the duels", [], format="list", unit="duel")
    tally: Counter[Chain] = Counter()
    for number, duel in enumerate(_rows(duels, source), start=1):
        with source.at(number):
            row = [] if isinstance(duel, str) else list(map(_name, _in_order(duel)))
            if len(row) not in (2, 3):
                raise InvalidInputError("a duel is (winner, loser) or (a, b, winner)")
            if (outcome := named_outcome(row) if row[2:] else 0) is None:
                raise InvalidInputError(f"the winner {quoted(row[2])} is not a contestant or 'tie'")
            tally[duel_order(row[0], row[1], outcome)] += 1
    return _profile(source, tally, "duels", names)


def _profile(source: Source, tally: Counter[Chain], layout: str, names: Names | None) -> Profile:
    def read(names: Names | None) -> Profile:
        return counting.named_profile(
            source, counting.with_usual_names(source, tally, names), source.read_as(layout)
        )

    require_choice("names", names, Names)
    return tried(read, {"names": names})


def _rows(given: object, source: Source) -> list[Any]:
    if hasattr(given, "columns"):
        raise source.error("a data frame goes to read_ballots, which reads its header")
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise source.error(f"they must be a list, not a {type(given).__name__}")
    return list(given)


def _in_order(items: object) -> Iterable[object]:
    if isinstance(items, Set | Mapping | bytes) or not isinstance(items, Iterable):
        raise InvalidInputError(f"a {type(items).__name__} has no order of names; give a list")
    return items


def _chain(order: object) -> Chain:
    if isinstance(order, str):
        return parse_ballot(order)
    places = order.order if isinstance(order, Ranking) else _in_order(order)
    tiers = (
        x if isinstance(x, Iterable) and not isinstance(x, str | bytes) else [x] for x in places
    )
    return tuple(filter(None, (tuple(sorted(map(_name, tier))) for tier in tiers)))


def _name(name: object) -> str:
    if isinstance(name, str) and name:
        return composed(str(name))
    if isinstance(name, Integral) and not isinstance(name, bool):
        return composed(shown(int(name)))
    raise InvalidInputError(f"an alternative is a name or an int, not {quoted(shown(name, repr))}")
