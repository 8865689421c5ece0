"""Duels as ballots: each ranks two contestants, or ties them. Wins may also come counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, islice, pairwise, permutations, product

from exactrank.ballots import Profile
from exactrank.formats.decimals import to_number, whole_number
from exactrank.formats.headings import BOOKKEEPING, COSTS, OUTCOME, is_no_choice, says, words
from exactrank.formats.marks import LOWER, lower_for
from exactrank.formats.names import composed, loosely, repeated
from exactrank.formats.options import AS_SCORES, DecimalMark, Offer, UnsettledError
from exactrank.formats.orders import Chain
from exactrank.formats.reading import listed, quoted
from exactrank.formats.rows import FEW_COLUMNS, FEW_ROWS
from exactrank.formats.sheet import Claim, Columns, Layout, Line, Sheet, top, values
from exactrank.formats.table import Column, titles

Pair = tuple[Column, Column]
Sides = tuple[str, str]  # the words for the first side, and for the second

TIE = 2  # an outcome is 0 if the first contestant wins, 1 if the second does, or this

_WON = ("winner", "loser"), ("winning", "losing"), ("chosen", "rejected"), ("w", "l")
_SIDES = [
    *(("a", "b"), ("1", "2"), ("first", "second"), ("left", "right"), ("white", "black"), *_WON),
    *(("red", "blue"), ("home", "away visitor visiting road guest"), ("team player", "opponent")),
]
_CONTESTANT = "team|player|model|system|item|name|club|fighter|candidate|option|side|text|title"
_NAMED = f"(({_CONTESTANT}|tie|p|id) ?)*"
_WINNER = "((match|game) )?winner( (name|team|model))?|winning (team|player|model|side)"
_LOSER = "((match|game) )?loser( (name|team|model))?|losing (team|player|model|side)"
_SCORE = "((team|player|model|final|full time|ft) )*(scores?|goals|points|pts|runs|sets|total)"
_FLAG = "((team|player|model|is) )*(winner|wins?|won|preferred)( (team|player|model))?"
_WINS = "(.* )?(wins?|won)( .*)?|y"
_DRAWS = "((is|n|num) )?(tie[sd]?|draw[sn]?)"
_ALIKE = "(?:both|equally)[ _]?(?:are )?(?:bad|good)|both|equal|same|neither|no preference"
_DRAW = re.compile(rf"(?:tied?|drawn?|{_ALIKE})(?: ?\(.*\))?|=|a=b|(1[/⁄]2|0\.5)-\1")
_SCORE_LINE = re.compile(r"(\d{1,3}) ?[-–:] ?(\d{1,3})")
_FLAGS = {"true": 1, "yes": 1, "false": 0, "no": 0}
# Usual codes, as `loosely` writes them: for the first side, for the second, and for a tie.
_TIE_CODES = ["0.5", "1.5", "x", "d", "t"]
_FIRST_CODES = ["1.0", "h", "w", "win", "won", "true", "yes"]
_CODES = [*_FIRST_CODES, "a", "l", "loss", "no", "false", "2.0", "-1.0", "0.0", *_TIE_CODES]


def duel_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each pair of columns that may hold contestants, with each way in which it has outcomes."""
    contestants = _contestants(sheet)
    winners = [x for x in sheet.open if x.says(_WINNER)]
    winners = winners or [x for x in sheet.open if x.says(_LOSER)]
    if len(winners) == 1 and (pairs := _pairs_for(sheet, winners[0], contestants)):
        yield from (Layout.named("pairs", Claim.DECLARED, *pair, *winners) for pair in pairs)
        return
    for pair, sides in contestants.items():
        alike = _WON if sides in _WON else [sides]  # as `PtsW` goes with `Winner`
        beside = {x: rest for y in alike for x, rest in _twins(sheet, y).items() if x != pair}
        if sides not in _WON or "tie" in words(pair[0].heading):
            yield from (*_winners(sheet, pair, headed=True), *_scores(sheet, pair, beside))
            continue
        yield Layout.named("pairs", Claim.DECLARED, *pair, pair[0])
        for scores, rest in beside.items():  # equal ones show that it has draws after all
            if says(rest, _SCORE) and any(x == y != "" for x, y in sheet.rows(scores)):
                yield Layout.named("pair_scores", Claim.DECLARED, *pair, *scores)
    # Without twins, any two columns of text may draw on one pool of contestants.
    asked = {x for items in sheet.questions.values() if len(items) > 2 for x in items}
    text = [x for x in sheet.text[:FEW_COLUMNS] if not (contestants or x in asked)]
    for pair in (pooled := list(islice((x for x in combinations(text, 2) if all(_meet(*x))), 3))):
        yield from _winners(sheet, pair, headed=False)
        yield from () if pooled[1:] else _scores(sheet, pair, {})


def _twins(sheet: Sheet, sides: Sides) -> dict[Pair, str]:
    """Headings that differ in their side, as `home_team` and `away_team` do, with the rest."""
    found = defaultdict[str, dict[int, Column]](dict)
    for column, side in product(sheet.open, (0, 1)):
        for k, word in enumerate(name := words(column.heading)[:8]):
            if word in sides[side].split():
                found[" ".join(name[:k] + name[k + 1 :])].setdefault(side, column)
    both = (((x[0], x[1]), rest) for rest, x in found.items() if len(set(x.values())) == 2)
    return dict(islice(both, FEW_COLUMNS))


def _meet(first: Column, second: Column) -> tuple[bool, bool]:
    """Whether two columns differ in nearly every row, and whether they have one pool of names."""
    same = [x == y for x, y in top([first, second])[:FEW_ROWS] if x and y]
    differ = not all(same) and sum(same) <= max(1, len(same) // 10)
    return differ, not set(first.sample).isdisjoint(second.sample)


def _contestants(sheet: Sheet) -> dict[Pair, Sides]:
    """The twins that are likeliest to name the contestants: names go before ids."""
    rows, fits = ([*filter(None, row)] for row in top(sheet.filled)), {}
    ranked = sheet.filled[2:] and all({*x} == {str(k + 1) for k in range(len(x))} for x in rows)
    for sides in () if ranked else _SIDES:  # no log of ids ranks its columns in every row
        for pair, rest in _twins(sheet, sides).items():
            (differ, pool), named = _meet(*pair), says(rest, _NAMED)
            text = not any(x.is_numeric for x in pair)
            ids = named and ("id" in rest or sides == _WON[0])
            if differ and ((named or pool) if text else ids and all(x.is_whole for x in pair)):
                fits[pair, sides] = named, text, pool
    return dict(x for x in fits if fits[x] == max(fits.values()))


def _decided(a: Column, b: Column, winner: Column) -> float:
    """The share of the top rows in which this column gives the outcome."""
    numbers = a.is_numeric and b.is_numeric and winner.is_numeric  # then 1 and 2 are no sides
    codes = {loosely(str(code)) for code in winner.table.options.outcomes}

    def decides(row: Line) -> bool:
        side = None if numbers else _by_side(a.heading, b.heading, row[2])
        return row[0] != row[1] and ({side, by_name(row)} != {None} or loosely(row[2]) in codes)

    decided = [decides(row) for row in top([a, b, winner])[:FEW_ROWS] if row[2]]
    return sum(decided) / len(decided) if decided and (all(decided) or not numbers) else 0


def _pairs_for(sheet: Sheet, winner: Column, contestants: dict[Pair, Sides]) -> list[Columns]:
    """The two columns among which the winners are found, or else whose headings are twins."""
    twins = [tuple(sorted(pair)) for pair, sides in contestants.items() if sides not in _WON]
    others = [x for x in sheet.open[:FEW_COLUMNS] if not x.says(_WINNER, _LOSER)]
    others = [x for x in others if len(others) < 8 or _meet(x, winner)[1]]
    shares = {x: _decided(x[0], x[1], winner) for x in [*twins, *combinations(others, 2)]}
    fits = {x: (1, 0) if x in twins else (0, y, *_meet(*x)) for x, y in shares.items() if y > 0.5}
    best: list[Columns] = [x for x in fits if fits[x] == max(fits.values())]
    return best or ([*twins] if len(twins) == len(contestants) else [])


def _winners(sheet: Sheet, pair: Pair, *, headed: bool) -> Iterator[Layout]:
    """Each column of winners, or of codes for them. `2-1` is in the order of the columns."""
    for x in sheet.filled[:FEW_COLUMNS]:
        if x not in pair and not x.says(BOOKKEEPING, _LOSER):
            # Scores that stand apart, and in which the first never loses, may put the winner first.
            sure = min(pair) < x < max(pair) or {_by_side("", "", y) for y in x.sample} - {0, TIE}
            named = sheet.options.outcomes or (sure and x.says(OUTCOME, "score"))
            if _decided(*pair, x) > 0.5:
                claim = Claim.DECLARED if headed and named else Claim.LIKELY
                yield Layout.named("pairs", claim, *sorted(pair), x)
            elif x.says(OUTCOME) or {*map(loosely, x.sample)} <= {*_CODES, "tie", "draw"}:
                claim = Claim.LIKELY if named or x.says(_WINS, _FLAG) else Claim.POSSIBLE
                yield Layout.named("pairs", claim, *sorted(pair), x)


def _scores(sheet: Sheet, pair: Pair, twins: dict[Pair, str]) -> Iterator[Layout]:
    """Two columns of scores, under `twins` of the same sides or next to each other; or none."""
    others = [x for x in sheet.filled[:FEW_COLUMNS] if x not in pair]
    marked = {x for x in sheet.filled if x.is_numeric or _are_flags(x.sample)}
    headed = {x: rest for x, rest in twins.items() if marked.issuperset(x)}
    numbers = [x for x in others if x.may_count]
    numbers = numbers if numbers[1:] else [x for x in others if x.is_numeric]
    near = [(x, y) for x, y in pairwise(numbers) if y.index - x.index == 1 or x < max(pair) < y]
    unheaded = {x if pair[0] < pair[1] else x[::-1]: "" for x in near[:3:2]}
    for x, rest in (headed or unheaded).items():
        declared = says(rest, _SCORE) or (says(rest, _FLAG) and _are_flags(values(x)))
        yield Layout.named("pair_scores", Claim.DECLARED if declared else Claim.LIKELY, *pair, *x)
    if sheet.headed and not (headed or any(_meet(pair[0], x)[1] for x in others)):
        yield from (Layout.named("pairs", Claim.POSSIBLE, *pair, x) for x in pair)


def _is_draw(text: str) -> bool:
    return _DRAW.fullmatch(loosely(text)) is not None


def _flag(cell: str, mark: DecimalMark = "point") -> Decimal | int | None:
    """The number in a cell, where true and false are 1 and 0."""
    return _FLAGS.get(cell.lower(), to_number(cell, mark))


def _are_flags(cells: Iterable[str]) -> bool:
    return all(_flag(x) in (0, 1) or is_no_choice(x) for x in cells)


def by_name(duel: Sequence[str]) -> int | None:
    """The outcome of (first, second, winner), where the winner is a name in any case, or a draw."""
    for names in (duel, [*map(loosely, duel)]):
        if names[2] in names[:2]:
            return names.index(names[2])
    return TIE if _is_draw(duel[2]) else None


@lru_cache(1 << 16)
def _by_side(first: str, second: str, cell: str) -> int | None:
    """The outcome that a cell gives by the contestants' headings, or as a result such as `2-1`."""
    x, y = words(first), words(second)
    if score := _SCORE_LINE.fullmatch(cell):
        return TIE if int(score[1]) == int(score[2]) else int(int(score[1]) < int(score[2]))
    own = " ".join(w for w in x if w not in y), " ".join(w for w in y if w not in x)
    ways: list[tuple[str, ...]] = [own, (" ".join(x), " ".join(y))] if x != y else []
    if set(own) == {"home", "away"}:
        ways.append((own[0][0], own[1][0], "d"))
    elif own[1] in ("opponent", "opp"):
        ways += [("w", "l", "d"), ("win", "loss"), ("won", "lost")]
    sides = {loosely(text): k for way in ways for k, text in enumerate(way) if text}
    plain = re.sub(r"^win | (wins?|is|better)\b", "", " ".join(words(re.sub(">[^>]*$", "", cell))))
    side = sides.get(loosely(cell), sides.get(plain) if cell[:1].isalpha() else None)
    return TIE if side is None and _is_draw(cell) else side


def duel_order(first: str, second: str, outcome: int) -> Chain:
    """The ballot of one duel. One who meets itself compares nothing."""
    if not (first and second):
        raise UnsettledError("a duel needs two contestants", [_unplayed("")])
    pair = composed(first), composed(second)
    if outcome == TIE or pair[0] == pair[1]:
        return (tuple(sorted(set(pair))),)
    return (pair[outcome],), (pair[1 - outcome],)


def _unplayed(cell: str) -> Offer:
    return Offer(f"a duel with {quoted(cell)} was not played", blank=[cell])


def read_duels(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each duel, from two scores, a winner's column, or a winner and a loser."""
    columns, reading, scored = list(layout.columns), sheet.options.reading, layout.columns[3:]
    if reading == "wins":  # of the first contestant, of the second, and perhaps draws
        columns += [x for x in sheet.open if x.says(_DRAWS)][:1]
        wins = [(columns[0].cells, columns[1].cells, k, x) for k, x in enumerate(columns[2:])]
        return sheet.profile("duels", columns, _counted(sheet, wins))
    if reading == "positions" or (reading == "scores" and not scored):
        numbers = [sheet.only(sheet.numeric)] if sheet.numeric[1:] else []
        raise sheet.error(f"{titles(columns)} hold duels, not {reading}", *numbers)
    if columns[2] in columns[:2]:  # another column may say that some duels were drawn
        columns += islice((x for x in sheet.open if x not in columns and _marks_draws(x)), 1)
    outcome = _by_scores(sheet, columns[2:]) if scored else _by_winner(sheet, columns)

    def order_of(row: Line) -> Chain | None:
        if sheet.blank and sheet.blank.intersection(map(loosely, row[: len(layout.columns)])):
            return None
        return duel_order(row[0], row[1], outcome(row) if row[0] != row[1] else TIE)

    if alone := next((row[0] for row in sheet.rows(columns) if row[0] == row[1] != ""), None):
        sheet.source.warn(f"{quoted(alone)} meets itself, which compares nothing")
    return sheet.profile("duels", columns, sheet.tally(columns, order_of))


def _marks_draws(x: Column) -> bool:
    cells = x.values if x.says(OUTCOME) else [y for y in x.sample if not says(y, "neither|no .*")]
    return (x.says(_DRAWS) and _are_flags(x.values)) or any(map(_is_draw, cells))


def _by_winner(sheet: Sheet, columns: Columns) -> Callable[[Line], int]:
    a, b, winner = columns[:3]
    if winner in (a, b):
        drawn = {x for x in values(columns[3:]) if _is_draw(x) or _flag(x) == 1}
        return lambda row: TIE if row[3:] and row[3] in drawn else int(winner is b)
    codes, lost = [loosely(str(x)) for x in sheet.options.outcomes], winner.says(_LOSER)
    ways: list[Callable[[Line], int | None]]
    ways = [by_name, lambda row: _by_side(a.heading, b.heading, row[2])]
    # A contestant may be called as the other's column is. Then the way that fits all rows counts.
    played = [row for row in sheet.rows(columns) if sheet.is_filled(row[2])]
    ways = [way for way in ways if None not in map(way, played)] or ways

    def outcome(row: Line) -> int:
        if codes and loosely(row[2]) in codes:
            return codes.index(loosely(row[2]))
        found = {x for way in ways if (x := way(row)) is not None and (x == TIE or not codes)}
        if len(found) != 1:
            cause = f"the winner {quoted(row[2])} must be just one of {listed(row[:2])}, "
            cause += "a column's heading, a tie or --outcomes"
            raise UnsettledError(cause, _offers_for_winner(a, b, winner, row[2]))
        return 1 - min(found) if lost and TIE not in found else min(found)

    return outcome


def _offers_for_winner(a: Column, b: Column, winner: Column, cell: str) -> Iterator[Offer]:
    """An odd cell may mark an unplayed duel. Else two or three codes may stand for the outcomes."""
    names, given, cells = values([a, b]), winner.table.options.outcomes, sorted(winner.values)
    known = given or _decided(a, b, winner) > 0.5
    if is_no_choice(cell) or (known and loosely(cell) not in _CODES and cell not in names):
        yield _unplayed(cell)
    elif not given and winner.values.isdisjoint(names):
        codes = {loosely(x): x for x in cells if not (is_no_choice(x) or _is_draw(x))}
        tied = [codes.pop(x) for x in _TIE_CODES if x in codes]
        rest = [codes[x] for x in dict.fromkeys([*_CODES, *sorted(codes)]) if x in codes]
        if rest in (["0"], ["1"], ["2"]):  # one side won all
            rest = ["1", "0" if rest == ["1"] else rest[0]]
        for first, second, *tie in permutations(rest) if 1 < len(rest) < 4 - len(tied) else ():
            means = f"{quoted(first)} is a win for the first, and {quoted(second)} for the second"
            yield Offer(means, outcomes=(first, second, *tie, *tied))


def _by_scores(sheet: Sheet, columns: Columns) -> Callable[[Line], int]:
    told, lower = sheet.options.reading, lower_for(sheet, None, columns)("")
    if not told and columns[0].says(COSTS, "(.* )?(rank|place)( .*)?"):
        raise sheet.error(f"the lesser of {titles(columns)} may win", LOWER, AS_SCORES)
    if not told and columns[0].says(_WINS) and not _are_flags(values(columns)):
        wins = Offer("they count the wins", ranking_columns="wins")
        raise sheet.error(f"{titles(columns)} may be scores or wins", wins, AS_SCORES)
    mark = sheet.mark(columns)
    scores = {x: _flag(x, mark) for x in values(columns)}

    def outcome(row: Line) -> int:
        if (first := scores.get(row[2])) is None or (second := scores.get(row[3])) is None:
            cell = row[2] if first is None else row[3]
            raise UnsettledError(f"the score {quoted(cell)} is no number", [_unplayed(cell)])
        return TIE if first == second else int((first < second) != lower)

    return outcome


def read_wins(sheet: Sheet) -> Profile:
    """A duel for each win. If only rows or only columns have names, both are in that order."""
    rows = names.cells if (names := sheet.row_names) else []
    named = set(map(loosely, rows if rows and sheet.headed else (x.name for x in sheet.open)))
    counts = {x for x in sheet.numeric if not x.says(BOOKKEEPING)}
    columns = [x for x in sheet.open if x != names and (x in counts or loosely(x.name) in named)]
    labels = [x.heading if sheet.headed else str(k + 1) for k, x in enumerate(columns)]
    labels = list(map(composed, labels if sheet.headed else rows or labels))
    index = {loosely(label): label for label in labels} | {label: label for label in labels}
    rows = [index.get(name) or index.get(loosely(name), name) for name in rows or labels]
    if len(sheet) != len(columns) or repeated(rows) or sorted(rows) != sorted(labels):
        strays = sorted(set(rows).symmetric_difference(labels))
        offers = [Offer(f"leave out {listed(strays)}", ignore=strays)] * (0 < len(strays) < 4)
        raise sheet.error("a table of wins has the same names on its rows and columns", *offers)
    outcome = int(sheet.options.transpose)
    wins = [(rows, [name] * len(rows), outcome, x) for name, x in zip(labels, columns, strict=True)]
    return sheet.profile("duels", columns, _counted(sheet, wins), tuple(labels))


def _counted(sheet: Sheet, wins: list[tuple[list[str], list[str], int, Column]]) -> Counter[Chain]:
    """The duels of columns that count how often each row's contestants had one outcome."""
    mark, tally = sheet.mark([column for *_, column in wins], whole=True), Counter[Chain]()
    for firsts, seconds, outcome, column in wins:
        for line, a, b, cell in zip(sheet.cells.lines, firsts, seconds, column.cells, strict=True):
            if sheet.is_filled(cell) and not (is_no_choice(cell) or (a == b and cell in "xX×")):
                with sheet.source.at(line):
                    if (count := whole_number(cell, mark)) and a == b:
                        raise UnsettledError(f"{quoted(a)} cannot have beaten itself")
                    tally[duel_order(a, b, outcome)] += count
    return tally
