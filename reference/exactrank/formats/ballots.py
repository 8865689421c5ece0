"""Ballots from PrefLib, BLT and CSV files, from data frames, and from Python's lists."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import dropwhile, filterfalse
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

from exactrank.ballots import Ballot, Profile  # noqa: F401 (pickles of 0.1.0 name both here)
from exactrank.errors import InvalidInputError, shown
from exactrank.formats import arff, blt, layouts, preflib, rows
from exactrank.formats.duels import by_name, duel_order
from exactrank.formats.header import find_header
from exactrank.formats.names import composed, loosely, repeated
from exactrank.formats.options import BallotColumns, DecimalMark, Names, Options, Repeats, flag
from exactrank.formats.orders import Chain, named_profile, once_each, parse_ballot
from exactrank.formats.reading import Frame, Source, quoted, read_file
from exactrank.formats.sheet import Sheet
from exactrank.ranking import Ranking
from exactrank.scalar import whole

Name: TypeAlias = str | int
Order: TypeAlias = str | Ranking[str] | Ranking[int] | Iterable[Name | Iterable[Name]]

_COMMENT = re.compile(r"#/|#(\s[^\0]*+)?[\s\0]*+$")  # in a row whose cells are joined by NUL
_FOR_TABLES = "column lower_is_better pairs pair_scores outcomes long transpose scores wins"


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
    return read_file(ballots_in, **locals())


def ballots_in(source: Source) -> Profile:
    """The profile in a source. The offers of a refusal are not yet tried."""
    options = source.options
    if twice := repeated([loosely(str(cell)) for cell in options.outcomes]):
        raise InvalidInputError(f"--outcomes has {twice!r} twice")
    if source.frame is not None:
        options.header = True
    elif (is_preflib := preflib.is_preflib(source)) or blt.is_blt(source):
        source.format = "PrefLib" if is_preflib else "BLT"
        if name := next(filter(options.has, _FOR_TABLES.split() + ["blank"] * is_preflib), None):
            raise source.error(f"it is {source.format}, and {flag(name)} is for CSV files")
        return preflib.read_preflib(source) if is_preflib else blt.read_blt(source)
    elif arff.is_arff(source):
        raise source.error("it is an ARFF data set; ballots are PrefLib, BLT or CSV")
    else:
        source = rows.split_ballots(source)
    if options.header is None and not all(str(name).isdecimal() for name in options.column):
        options.header = True
    named = filterfalse(str.isdecimal, map(str, options.pairs + options.pair_scores + options.long))
    below = dropwhile(lambda row: _COMMENT.match("\0".join(row[1])), rows.read_rows(source))
    head, first, body = find_header(source, below, list(named), ballots=True)
    if source.parsed.get("key") != (key := (source.delimiter, head, first)):
        # Joined files repeat their header, but one of numbers could be a ballot too.
        again = None if all(map(str.isdecimal, head.names)) else first[1]
        source.parsed.update(key=key, cells=rows.Cells(source, (x for x in body if x[1] != again)))
    return layouts.read_sheet(Sheet(source, head, source.parsed["cells"]))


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
    source = Source("the ballots", Options(names=names), format="list", unit="ballot")
    orders = _listed(orders)
    counts = [1] * len(orders) if voters is None else list(voters)
    if len(counts) != len(orders):
        raise source.error(f"there are {len(orders):,} orders, but {len(counts):,} counts")
    if orders and labels is None and names != "exact" and all(map(_is_more_than_names, orders)):
        cause = "write each as a>b or as a list of names, best first, and give any counts as "
        raise source.error(f"{cause}`voters`; names='exact' takes them as they are")
    tally: Counter[Chain] = Counter()
    for number, (order, count) in enumerate(zip(orders, counts, strict=True), start=1):
        with source.at(number):
            if whole(count, "a count of voters") < 0:
                raise InvalidInputError("a count of voters cannot be negative")
            tally[once_each(source, _chain(order), offers=())] += int(count)
    given = tuple(map(_name, () if labels is None else labels))
    return named_profile(source, tally, source.read_as("ballots"), given)


def parse_duels(duels: Iterable[Sequence[Name]], *, names: Names | None = None) -> Profile:
    """A profile from pairs (winner, loser), or triples (a, b, winner) whose winner may be `"tie"`.

    `names` says whether `ada` is `Ada`, as for `read_ballots`.

    >>> [ballot.tiers for ballot in parse_duels([("b", "a"), ("a", "c", "tie")]).ballots]
    [((1,), (0,)), ((0, 2),)]
    """
    source = Source("the duels", Options(names=names), format="list", unit="duel")
    tally: Counter[Chain] = Counter()
    for number, duel in enumerate(_listed(duels), start=1):
        with source.at(number):
            row = [] if isinstance(duel, str) else list(map(_name, _listed(duel, Set)))
            if len(row) not in (2, 3):
                raise InvalidInputError("a duel is (winner, loser) or (a, b, winner)")
            if (outcome := by_name(row) if row[2:] else 0) is None:
                raise InvalidInputError(f"the winner {quoted(row[2])} is not a contestant or 'tie'")
            tally[duel_order(row[0], row[1], outcome)] += 1
    return named_profile(source, tally, source.read_as("duels"))


def _listed(given: object, *unordered: type) -> list[Any]:
    """The items of a list or the like. A text or a dict is none, and nor is an `unordered` type."""
    if hasattr(given, "columns"):
        raise InvalidInputError("a data frame goes to read_ballots, which reads its header")
    if isinstance(given, (str, bytes, Mapping, *unordered)) or not isinstance(given, Iterable):
        raise InvalidInputError(f"a {type(given).__name__} has no order of items; give a list")
    return list(given)


def _is_more_than_names(order: object) -> bool:
    """Whether it is such as `3: a>b` or `a,b`, or has numbers that may be counts or positions."""
    if isinstance(order, str):
        return bool(rows.COUNT_FIRST.match(order) or re.fullmatch("[^>=,]*+,[^>=]*+", order))
    if hasattr(order, "to_dict"):  # a row of a data frame
        return all(isinstance(x, str) and isinstance(y, Real) for x, y in order.to_dict().items())
    items = order if isinstance(order, list | tuple) else ()
    tiers = [x for x in items if isinstance(x, list | tuple) and x and isinstance(x[0], str)]
    ordered = bool(tiers) or any(isinstance(x, str) and ">" in x for x in items)
    counted = len(items) == 2 and ordered and any(isinstance(x, Integral) for x in items)
    return counted or 0 < len(items) == sum(len(x) == 2 and isinstance(x[1], Real) for x in tiers)


def _chain(order: object) -> Chain:
    if isinstance(order, str):
        return parse_ballot(order)
    places = order.order if isinstance(order, Ranking) else _listed(order, Set)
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
