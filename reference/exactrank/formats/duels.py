"""Duels as ballots: each ranks two contestants, or ties them. Wins may also come counted."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from itertools import chain, combinations, islice, pairwise, permutations
from typing import NamedTuple, TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.counting import with_usual_names
from exactrank.formats.decimals import to_decimal
from exactrank.formats.headings import BOOKKEEPING, COSTS, OUTCOME, is_no_choice, says, words
from exactrank.formats.marks import LOWER, lower_for
from exactrank.formats.names import composed, listed, loosely, repeated
from exactrank.formats.offers import Offer, UnsettledError, offer
from exactrank.formats.orders import Chain
from exactrank.formats.places import AS_SCORES
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Claim, Layout, Line, Sheet, most

Pair: TypeAlias = tuple[int, int]

TIE = 2
"""An outcome is 0 if the first contestant wins, 1 if the second does, or this."""

_WON = ("winner", "loser"), ("winning", "losing"), ("chosen", "rejected"), ("w", "l")
_SIDES = [
    *(("a", "b"), ("1", "2"), ("first", "second"), ("left", "right"), ("white", "black")),
    *(("home", away) for away in ("away", "visitor", "visiting", "road", "guest")),
    *(("red", "blue"), ("team", "opponent"), ("player", "opponent"), *_WON),
]
_CONTESTANT = "team|player|model|system|item|name|club|fighter|candidate|option|side|text|title"
_NAMED = f"(({_CONTESTANT}|tie|p|id) ?)*"
_WINNER = "((match|game) )?winner( (name|team|model))?|winning (team|player|model|side)"
_LOSER = "((match|game) )?loser( (name|team|model))?|losing (team|player|model|side)"
_SCORE = "((team|player|model|final|full time|ft) )*(scores?|goals|points|pts|runs|sets)"
_FLAG = "((team|player|model|is) )*(winner|wins?|won|preferred)( (team|player|model))?"
_WINS = "(.* )?(wins?|won)( .*)?|y"
_DRAWS = "((is|n|num) )?(tie[sd]?|draw[sn]?)"
_DRAW = re.compile(
    r"(?:tied?|drawn?|(?:both|equally)[ _]?(?:bad|good)|both|equal|same)(?: ?\(.*\))?"
    r"|=|(1[/⁄]2|0\.5)-\1"
)
_SCORE_LINE = re.compile(r"(\d{1,3}) ?[-–:] ?(\d{1,3})")
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# Usual codes, as `loosely` writes them: for the first side, for the second, and for a tie.
_TIE_CODES = ["0.5", "1.5", "x", "d", "t"]
_FIRST_CODES = ["1.0", "h", "w", "win", "won", "true", "yes"]
_CODES = [*_FIRST_CODES, "a", "l", "loss", "no", "false", "2.0", "-1.0", "0.0", *_TIE_CODES]
_COLUMNS_TRIED = 40

_plain = lru_cache(1 << 16)(loosely)


class _Twins(NamedTuple):
    """Two headings that differ in a word for a side, as `home_team` and `away_team` do."""

    sides: tuple[str, str] | None
    rest: str
    columns: Pair


def duel_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each pair of columns that may hold contestants, with each way in which it has outcomes."""
    twins = _twins(sheet)
    contestants = _contestants(sheet, twins)
    winners = [j for j in sheet.open if sheet.says(j, _WINNER)]
    winners = winners or [j for j in sheet.open if sheet.says(j, _LOSER)]
    if len(winners) == 1 and (pairs := _pairs_for(sheet, winners[0], contestants)):
        yield from (duel_layout(sheet, Claim.DECLARED, *sorted(pair), *winners) for pair in pairs)
        return
    asked = {j for items in sheet.questions.values() if len(items) > 2 for j in items}
    text = [j for j in sheet.open[:_COLUMNS_TRIED] if not (sheet.is_numeric(j) or j in asked)]
    pooled = (_Twins(None, "", x) for x in combinations(text, 2) if all(_meet(sheet, x)))
    contestants = contestants or list(islice(pooled, 3))
    for sides, _, pair in contestants:
        same = _WON if sides in _WON else [sides]
        beside = {x.columns: x.rest for x in twins if x.sides in same and x.columns != pair}
        if sides in _WON and "tie" not in words(sheet.names[pair[0]]):
            yield duel_layout(sheet, Claim.DECLARED, *pair, pair[0])
            for scores in (x for x, rest in beside.items() if says(rest, _SCORE)):
                if any(x == y != "" for x, y in sheet.rows(scores)):  # so it has draws after all
                    yield duel_layout(sheet, Claim.DECLARED, *pair, *scores)
        else:
            yield from _winners(sheet, pair, headed=sides is not None)
            yield from _scores(sheet, pair, beside) if sides or not contestants[1:] else ()


def _twins(sheet: Sheet) -> list[_Twins]:
    found: dict[tuple[tuple[str, str], str], dict[int, int]] = {}
    for j in sheet.open if sheet.headed else ():
        name = words(sheet.names[j])[:8]
        for k, word in enumerate(name):
            for sides in (sides for sides in _SIDES if word in sides):
                rest = " ".join(name[:k] + name[k + 1 :])
                found.setdefault((sides, rest), {}).setdefault(sides.index(word), j)
    both = [_Twins(*key, (x[0], x[1])) for key, x in found.items() if len(set(x.values())) == 2]
    return both[:_COLUMNS_TRIED]


def _meet(sheet: Sheet, pair: Pair) -> tuple[bool, bool]:
    """Whether two columns differ in nearly every row, and whether they have one pool of names."""
    same = [x == y for x, y in sheet.top(*pair)[:200] if x and y]
    differ = not all(same) and sum(same) <= max(1, len(same) // 10)
    return differ, not set(sheet.sample(pair[0])).isdisjoint(sheet.sample(pair[1]))


def _contestants(sheet: Sheet, twins: Iterable[_Twins]) -> list[_Twins]:
    """The twins that are likeliest to name the contestants: names go before ids."""
    fits = {}
    for twin in twins:
        (differ, pool), named = _meet(sheet, twin.columns), says(twin.rest, _NAMED)
        text = not any(map(sheet.is_numeric, twin.columns))
        ids = named and ("id" in twin.rest or twin.sides == _WON[0]) and not _are_positions(sheet)
        if differ and ((named or pool) if text else ids and all(map(sheet.is_whole, twin.columns))):
            fits[twin] = named, text, pool
    return [twin for twin, fit in fits.items() if fit == max(fits.values())]


def _are_positions(sheet: Sheet) -> bool:
    """Whether the rows rank the columns, as no log does but one of two contestants, 1 and 2."""
    rows = [list(filter(None, row)) for row in sheet.top(*sheet.open)]
    ranked = all(set(row) == {str(k + 1) for k in range(len(row))} for row in rows)
    return ranked and any(len(row) != 2 for row in rows)


def _decided(sheet: Sheet, pair: Pair, winner: int) -> float:
    """The share of the top rows in which this column gives the outcome."""
    side = _side_reader(*(sheet.names[j] for j in pair))
    numbers = all(map(sheet.is_numeric, (*pair, winner)))  # then 1 and 2 are no sides
    codes = {loosely(str(code)) for code in sheet.options.outcomes}

    def decides(row: Line) -> bool:
        worded = not numbers and (is_draw(row[2]) or side(row[2]) is not None)
        return row[0] != row[1] and (worded or _by_name(row) is not None or _plain(row[2]) in codes)

    decided = [decides(row) for row in sheet.top(*pair, winner)[:200] if row[2]]
    return sum(decided) / len(decided) if decided and (all(decided) or not numbers) else 0


def _pairs_for(sheet: Sheet, winner: int, contestants: Sequence[_Twins]) -> list[Pair]:
    """The two columns among which the winners are found."""
    twins = [x.columns for x in contestants if x.sides not in _WON and winner not in x.columns]
    if fitting := [pair for pair in twins if _decided(sheet, pair, winner) > 0.5]:
        return fitting
    others = [j for j in sheet.open[:_COLUMNS_TRIED] if not sheet.says(j, _WINNER, _LOSER)]
    others = [j for j in others if len(others) < 8 or _meet(sheet, (j, winner))[1]]
    fits = {x: (_decided(sheet, x, winner), _meet(sheet, x)) for x in combinations(others, 2)}
    if pairs := [x for x, fit in fits.items() if fit[0] > 0.5 and fit == max(fits.values())]:
        return pairs
    return [] if any(x.sides in _WON for x in contestants) else twins


def _winners(sheet: Sheet, pair: Pair, *, headed: bool) -> Iterator[Layout]:
    """Each column of winners, or of codes for them."""
    for j in sheet.open[:_COLUMNS_TRIED]:
        if j in pair or not sheet.sample(j) or sheet.says(j, BOOKKEEPING, _LOSER):
            continue
        named = bool(sheet.options.outcomes) or sheet.says(j, OUTCOME, "score")
        coded = {*map(loosely, sheet.sample(j))} <= {*_CODES, "tie", "draw"}
        decided = _decided(sheet, pair, j) > 0.5
        if decided or sheet.says(j, OUTCOME) or (coded and (named or sheet.says(j, _WINS, _FLAG))):
            claim = Claim.DECLARED if decided and headed and named else Claim.LIKELY
            yield duel_layout(sheet, claim, *sorted(pair), j)  # `2-1` is in the columns' order
        elif coded and len(sheet.open) == 3:
            yield duel_layout(sheet, Claim.POSSIBLE, *sorted(pair), j)


def _scores(sheet: Sheet, pair: Pair, twins: Mapping[Pair, str]) -> Iterator[Layout]:
    """Two columns of scores, under `twins` of the same sides or next to each other; or none."""
    others = [j for j in sheet.open[:_COLUMNS_TRIED] if j not in pair and sheet.sample(j)]
    filled = filter(sheet.sample, chain.from_iterable(twins))
    marked = {j for j in filled if sheet.is_numeric(j) or _are_flags(sheet.sample(j))}
    headed = {x: rest for x, rest in twins.items() if marked.issuperset(x)}
    numbers = list(filter(sheet.may_count, others))
    numbers = numbers if numbers[1:] else list(filter(sheet.is_numeric, others))
    near = [(i, j) for i, j in pairwise(numbers) if j - i == 1 or i < max(pair) < j][:3:2]
    for x, rest in (headed or {x if pair[0] < pair[1] else x[::-1]: "" for x in near}).items():
        declared = says(rest, _SCORE) or (says(rest, _FLAG) and _are_flags(sheet.values(*x)))
        yield duel_layout(sheet, Claim.DECLARED if declared else Claim.LIKELY, *pair, *x)
    if sheet.headed and not (headed or any(_meet(sheet, (pair[0], j))[1] for j in others)):
        yield from (duel_layout(sheet, Claim.POSSIBLE, *pair, j) for j in pair)


def duel_layout(sheet: Sheet, claim: Claim, *columns: int) -> Layout:
    """The layout of two contestants and a winner, or of those and two scores.

    Beside a winner and a loser, another column may say that some duels were drawn.
    """
    refs, (first, second, *outcome) = sheet.refs(*columns), map(sheet.titles, columns)
    meet = f"{first} meets {second}, and"
    if columns[3:]:
        way = offer(f"{meet} their scores are {' and '.join(outcome)}", pair_scores=refs)
        return Layout("pair scores", columns, claim, way)
    draws = [
        j
        for j in (sheet.open if columns[2] in columns[:2] else ())
        if (sheet.says(j, _DRAWS) and _are_flags(sheet.values(j)))
        or any(map(is_draw, sheet.values(j) if sheet.says(j, OUTCOME) else sheet.sample(j)))
    ]
    way = offer(f"{meet} {outcome[0]} says who won", pairs=refs)
    return Layout("duels", [*columns, *[j for j in draws if j not in columns][:1]], claim, way)


def is_draw(text: str) -> bool:
    """Whether the text is `tie`, `draw`, `tie (bothbad)` or the like."""
    return _DRAW.fullmatch(_plain(text)) is not None


def _as_number(cell: str) -> str:
    return _FLAGS.get(cell.lower(), cell)


def _are_flags(cells: Iterable[str]) -> bool:
    return all(loosely(_as_number(x)) in ("0.0", "1.0") or is_no_choice(x) for x in cells)


def _by_scores(first: Decimal, second: Decimal) -> int:
    return TIE if first == second else int(first < second)


def _by_name(duel: Sequence[str]) -> int | None:
    """The contestant that the third cell names, in whatever case."""
    if duel[2] in duel[:2]:
        return duel.index(duel[2])
    return next((side for side in (0, 1) if _plain(duel[side]) == _plain(duel[2])), None)


def _side_reader(first: str, second: str) -> Callable[[str], int | None]:
    """The outcome that a cell gives by the contestants' headings, or as a result such as `2-1`."""
    x, y = words(first), words(second)
    own = " ".join(w for w in x if w not in y), " ".join(w for w in y if w not in x)
    ways: list[tuple[str, ...]] = [own, (" ".join(x), " ".join(y))]
    if set(own) == {"home", "away"}:
        ways.append((own[0][0], own[1][0], "d"))
    elif own[1] in ("opponent", "opp"):
        ways += [("w", "l", "d"), ("win", "loss"), ("won", "lost")]
    sides = {loosely(text): k for way in ways for k, text in enumerate(way) if text}

    @cache
    def side(cell: str) -> int | None:
        if score := _SCORE_LINE.fullmatch(cell):
            return _by_scores(Decimal(score[1]), Decimal(score[2]))
        plain = " ".join(w for w in words(cell) if w not in ("wins", "win", "is", "better"))
        return sides.get(loosely(cell), sides.get(plain) if cell[:1].isalpha() else None)

    return side if x != y else lambda _: None


def named_outcome(duel: Sequence[str]) -> int | None:
    """The outcome of (first, second, winner), where the winner is a name or a draw."""
    return TIE if (named := _by_name(duel)) is None and is_draw(duel[2]) else named


def duel_order(first: str, second: str, outcome: int) -> Chain:
    """The ballot of one duel. One who meets itself compares nothing."""
    if not (first and second):
        raise UnsettledError("a duel needs two contestants", [_unplayed("")])
    pair = composed(first), composed(second)
    if pair[0] == pair[1]:
        return (pair[:1],)
    return (tuple(sorted(pair)),) if outcome == TIE else ((pair[outcome],), (pair[1 - outcome],))


def _unplayed(cell: str) -> Offer:
    return offer(f"a duel with {quoted(cell)} was not played", blank=[cell])


def read_duels(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each duel, from a winner's column or from two scores."""
    columns, scored = layout.columns, layout.kind == "pair scores"
    if sheet.options.reading == "wins":
        return _read_counted(sheet, layout)
    outcome = _score_reader(sheet, columns[2:]) if scored else _outcome_reader(sheet, columns)

    def order_of(row: Line) -> Chain | None:
        if sheet.options.blank and any(map(sheet.is_blank, row[: 4 if scored else 3])):
            return None
        return duel_order(row[0], row[1], outcome(row) if row[0] != row[1] else TIE)

    tally = with_usual_names(sheet.source, sheet.tally(columns, order_of), sheet.options.names)
    if alone := next((row for row in sheet.rows(columns) if row[0] == row[1] != ""), None):
        line = sheet.line_of(columns, alone)
        sheet.source.warn(f"{quoted(alone[0])} meets itself, which compares nothing", line)
    return sheet.profile("duels", layout, tally)


def _outcome_reader(sheet: Sheet, columns: Sequence[int]) -> Callable[[Line], int]:
    a, b, winner = columns[:3]
    if sheet.options.reading:
        raise sheet.error(f"{sheet.titles(winner)} has winners, not {sheet.options.reading}")
    if winner in (a, b):  # a winner and a loser, and perhaps a column that marks draws
        drawn = cache(lambda cell: is_draw(cell) or loosely(_as_number(cell)) == "1.0")
        return lambda row: TIE if row[3:] and drawn(row[3]) else int(winner == b)
    rows, codes = sheet.rows(columns), [loosely(str(x)) for x in sheet.options.outcomes]
    side, lost = _side_reader(sheet.names[a], sheet.names[b]), sheet.says(winner, _LOSER)

    @cache
    def all_are() -> tuple[bool, bool]:
        """Whether all winners are names, and whether all are sides."""
        won = [row for row in rows if not is_draw(row[2])]
        return None not in map(_by_name, won), all(side(row[2]) is not None for row in won)

    def outcome(row: Line) -> int:
        if codes and _plain(row[2]) in codes:
            return codes.index(_plain(row[2]))
        named, placed = named_outcome(row), None if codes else side(row[2])
        if named != placed and None not in (named, placed):  # the other rows show which is meant
            if len(set(all_are())) == 1:
                raise InvalidInputError(
                    f"the winner {quoted(row[2])} names one contestant and the column of the "
                    "other; rename the columns, or give --outcomes"
                )
            placed = named if all_are()[0] else placed
        if (result := named if placed is None else placed) is None or (codes and result != TIE):
            cause = f"the winner {quoted(row[2])} is not {quoted(row[0])}, {quoted(row[1])}"
            cause += ", a column's heading, a tie, or one of --outcomes"
            raise UnsettledError(cause, offers(row[2]))
        return 1 - result if lost and result != TIE else result

    def offers(cell: str) -> Iterator[Offer]:
        names, cells = sheet.values(a, b), sheet.values(winner)
        known = codes or most(named_outcome(x) is not None or side(x[2]) is not None for x in rows)
        if is_no_choice(cell) or (known and loosely(cell) not in _CODES and cell not in names):
            yield _unplayed(cell)
        elif not codes and cells.isdisjoint(names):
            yield from _offers_for_codes(cells)

    return outcome


def _offers_for_codes(cells: Collection[str]) -> Iterator[Offer]:
    """The ways in which two or three codes can stand for the outcomes, likeliest first."""
    codes = {loosely(cell): cell for cell in cells if not (is_no_choice(cell) or is_draw(cell))}
    ties = ["0.0"] if {"-1.0", "0.0", "1.0"} == set(codes) else _TIE_CODES
    known = [codes[plain] for plain in _CODES if plain in codes]
    rest = [x for x in dict.fromkeys([*known, *sorted(codes.values())]) if loosely(x) not in ties]
    if rest in (["0"], ["1"], ["2"]):  # one side won all
        rest = ["1", "0" if rest == ["1"] else rest[0]]
    tied = [codes[plain] for plain in ties if plain in codes]
    for first, second, *tie in permutations(rest) if 1 < len(rest) < 4 - len(tied) else ():
        means = f"{quoted(first)} is a win for the first, and {quoted(second)} for the second"
        yield offer(means, outcomes=[first, second, *tie, *tied])


def _score_reader(sheet: Sheet, columns: Sequence[int]) -> Callable[[Line], int]:
    texts = {cell: _as_number(cell) for cell in sorted(sheet.values(*columns))}
    if not sheet.options.reading and sheet.says(columns[0], COSTS, "(.* )?(rank|place)( .*)?"):
        raise sheet.error(f"the lesser of {sheet.titles(*columns)} may win", LOWER, AS_SCORES)
    if not sheet.options.reading and sheet.says(columns[0], _WINS) and not _are_flags(texts):
        wins = offer("they count the wins", ranking_columns="wins")
        raise sheet.error(f"{sheet.titles(*columns)} may be scores or wins", wins, AS_SCORES)
    mark, lower = sheet.mark(columns), lower_for(sheet, None, columns)("")
    scores = {cell: n for cell, text in texts.items() if (n := to_decimal(text, mark)) is not None}

    def outcome(row: Line) -> int:
        for cell in row[2:]:
            if cell not in scores:
                raise UnsettledError(f"the score {quoted(cell)} is no number", [_unplayed(cell)])
        return _by_scores(scores[row[2 + lower]], scores[row[3 - lower]])

    return outcome


def _read_counted(sheet: Sheet, layout: Layout) -> Profile:
    """A duel for each win of the first contestant, each of the second, and each draw."""
    draws = [j for j in sheet.open if sheet.says(j, _DRAWS)]
    columns, tally = [*layout.columns, *draws[:1]], Counter[Chain]()
    count = sheet.counts(*columns[2:])
    for line, first, second, *cells in zip(sheet.lines, *map(sheet.cells, columns), strict=True):
        with sheet.source.at(line):
            for outcome, cell in enumerate(cells):
                tally[duel_order(first, second, outcome)] += count(cell)
    merged = with_usual_names(sheet.source, tally, sheet.options.names)
    return sheet.profile("duels", replace(layout, columns=columns), merged)


def read_wins(sheet: Sheet, layout: Layout) -> Profile:
    """A duel for each win. If only rows or only columns have names, both are in that order."""
    columns = [j for j in layout.columns if j != sheet.row_names]
    labels = [sheet.names[j] if sheet.headed else str(k + 1) for k, j in enumerate(columns)]
    rows = labels if sheet.row_names is None else sheet.cells(sheet.row_names)
    labels = list(map(composed, labels if sheet.headed else rows))
    index = {loosely(label): label for label in labels} | {label: label for label in labels}
    rows = [index.get(name) or index.get(loosely(name), name) for name in rows]
    if len(sheet.lines) != len(columns) or repeated(rows) or sorted(rows) != sorted(labels):
        strays = sorted(set(rows).symmetric_difference(labels))
        offers = [offer(f"leave out {listed(strays)}", ignore=strays)] * (0 < len(strays) < 4)
        raise sheet.error("a table of wins has the same names on its rows and columns", *offers)
    count, tally = sheet.counts(*columns), dict[Chain, int]()
    for j, loser in zip(columns, labels, strict=True):
        for line, winner, cell in zip(sheet.lines, rows, sheet.cells(j), strict=True):
            if is_no_choice(cell) or sheet.is_blank(cell) or (winner == loser and cell in "xX×"):
                continue
            with sheet.source.at(line):
                if count(cell) and winner == loser:
                    raise InvalidInputError(f"{quoted(loser)} cannot have beaten itself")
                tally[duel_order(winner, loser, int(sheet.options.transpose))] = count(cell)
    return sheet.profile("duels", replace(layout, columns=columns, labels=tuple(labels)), tally)
