"""Duels as ballots: each ranks two contestants, or ties them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import permutations

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.counting import with_usual_names
from exactrank.formats.decimals import to_decimal
from exactrank.formats.headings import is_mark, is_no_choice, words
from exactrank.formats.marks import which_is_best
from exactrank.formats.names import composed, loosely
from exactrank.formats.offers import Offer, UnsettledError, offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Line, Sheet

TIE = 2
"""An outcome is 0 if the first contestant wins, 1 if the second does, or this."""

_DRAW = re.compile(
    r"(?:tied?|drawn?|(?:both|equally)[ _]?(?:bad|good)|both|equal|same)(?: ?\(.*\))?"
    r"|=|(1[/⁄]2|0\.5)-\1"
)
_SCORE_LINE = re.compile(r"(\d{1,3}) ?[-–:] ?(\d{1,3})")
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_TIE_CODES = ["0.5", "1.5", "x", "d", "t", "tie", "draw"]
_FIRST_CODES = ["1.0", "h", "w", "win", "won", "true", "yes"]
_CODES = [*_FIRST_CODES, "a", "l", "loss", "no", "false", "0.0", "2.0", "-1.0"]

_plain = lru_cache(1 << 16)(loosely)


def is_draw(text: str) -> bool:
    """Whether the text is `tie`, `draw`, `tie (bothbad)` or the like."""
    return _DRAW.fullmatch(loosely(text)) is not None


def side_reader(first: str, second: str) -> Callable[[str], int | None]:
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


def _as_number(cell: str) -> str:
    return _FLAGS.get(cell.lower(), cell)


def _by_scores(first: Decimal, second: Decimal) -> int:
    return TIE if first == second else int(first < second)


def by_name(duel: Sequence[str]) -> int | None:
    """The contestant that the third cell names, in whatever case."""
    if duel[2] in duel[:2]:
        return duel.index(duel[2])
    return next((side for side in (0, 1) if _plain(duel[side]) == _plain(duel[2])), None)


def duel_order(first: str, second: str, outcome: int) -> Chain:
    """The ballot of one duel. One who meets itself compares nothing."""
    if not (first and second):
        raise UnsettledError("a duel needs two contestants", [_unplayed("")])
    pair = composed(first), composed(second)
    if pair[0] == pair[1]:
        return (pair[:1],)
    return (tuple(sorted(pair)),) if outcome == TIE else ((pair[outcome],), (pair[1 - outcome],))


def winner_reader(
    duels: Collection[Sequence[str]], side: Callable[[str], int | None] = lambda _: None
) -> Callable[[Sequence[str]], int | None]:
    """The outcome of (first, second, winner), where the winner is a name, a `side` or a draw."""
    draw = cache(is_draw)

    @cache
    def fitting() -> tuple[bool, bool]:
        decided = [duel for duel in duels if not draw(duel[2])]
        return None not in map(by_name, decided), all(side(x[2]) is not None for x in decided)

    def outcome(duel: Sequence[str]) -> int | None:
        placed = side(duel[2])
        if (named := by_name(duel)) is None:
            return TIE if placed is None and draw(duel[2]) else placed
        if placed in (None, named) or duel[0] == duel[1] or fitting() == (True, False):
            return named
        if fitting() == (False, True):  # the other rows show that the heading is meant
            return placed
        raise InvalidInputError(
            f"the winner {quoted(duel[2])} names one contestant and the column of the other; "
            "rename the columns, or give --outcomes"
        )

    return outcome


def _unplayed(cell: str) -> Offer:
    return offer(f"a duel with {quoted(cell)} was not played", blank=[cell])


def are_flags(cells: Iterable[str]) -> bool:
    """Whether the cells are 0 and 1, or words for those."""
    return all(loosely(_as_number(x)) in ("0.0", "1.0") or is_no_choice(x) for x in cells)


def are_codes(cells: Iterable[str]) -> bool:
    """Whether the cells are among the usual codes for outcomes."""
    return {*map(loosely, cells)} <= {*_CODES, *_TIE_CODES}


def offer_outcomes(cells: Collection[str]) -> Iterator[Offer]:
    """The ways in which two or three codes can stand for the outcomes, likeliest first."""
    codes = {loosely(cell): cell for cell in cells if not is_no_choice(cell)}
    ties = [x for plain, x in codes.items() if plain in _TIE_CODES or is_draw(x)]
    if {"1.0", "-1.0", "0.0"} == set(codes):
        ties = [codes["0.0"]]
    rest = [x for plain in [*_CODES, *sorted(codes)] if (x := codes.get(plain)) and x not in ties]
    rest = list(dict.fromkeys(rest))
    if rest in (["0"], ["1"], ["2"]):  # one side won all
        rest = ["1", "0" if rest == ["1"] else rest[0]]
    for way in permutations(rest) if len(rest) in (2, 3) else ():
        first, second, *tie = way
        tie += [x for x in ties if not is_draw(x)]
        if len(tie) < 2:
            means = f"{quoted(first)} is a win for the first, and {quoted(second)} for the second"
            yield offer(means, outcomes=[first, second, *tie])


def read_duels(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each duel, from a winner's column or from two scores."""
    columns = layout.columns
    scored = layout.kind == "pair scores"
    outcome = _score_reader(sheet, columns) if scored else _outcome_reader(sheet, columns)
    blank = set()
    for j in columns[: 4 if scored else 3] if sheet.options.blank else ():
        blank |= set(filter(sheet.is_blank, set(sheet.cells(j))))

    def order_of(row: Line) -> Chain | None:
        if not blank or blank.isdisjoint(row[: 4 if scored else 3]):
            return duel_order(row[0], row[1], outcome(row) if row[0] != row[1] else TIE)
        return None

    tally = sheet.tally(columns, order_of)
    if alone := next((row for row in sheet.rows(columns) if row[0] == row[1] != ""), None):
        line = sheet.line_of(columns, alone)
        sheet.source.warn(f"{quoted(alone[0])} meets itself, which compares nothing", line)
    return sheet.profile(
        "duels", layout, with_usual_names(sheet.source, tally, sheet.options.names)
    )


def _outcome_reader(sheet: Sheet, columns: Sequence[int]) -> Callable[[Line], int]:
    a, b, winner = columns[:3]
    rows, codes = sheet.rows(columns), [loosely(str(x)) for x in sheet.options.outcomes]
    if winner in (a, b):  # a winner and a loser, and perhaps a column that marks draws
        drawn = cache(lambda cell: is_draw(cell) or loosely(_as_number(cell)) == "1.0")
        return lambda row: TIE if row[3:] and drawn(row[3]) else int(winner == b)
    found = winner_reader(rows, side_reader(sheet.names[a], sheet.names[b]))

    def outcome(row: Line) -> int:
        if codes and _plain(row[2]) in codes:
            return codes.index(_plain(row[2]))
        if (result := (TIE if is_draw(row[2]) else None) if codes else found(row)) is not None:
            return result
        raise UnsettledError(
            f"the winner {quoted(row[2])} is not {quoted(row[0])}, {quoted(row[1])}, a column's "
            "heading, a tie, or one of --outcomes",
            offers(row[2]),
        )

    def offers(cell: str) -> Iterator[Offer]:
        cells = sheet.values(winner)
        known = 2 * sum(found(row) is not None for row in rows) > len(rows)
        remark = not (are_codes([cell]) or is_mark(cell) or cell in sheet.values(a, b))
        if is_no_choice(cell) or ((codes or known) and remark):
            yield _unplayed(cell)
        elif not codes and cells.isdisjoint(sheet.values(a, b)):
            yield from offer_outcomes(cells)

    return outcome


def _score_reader(sheet: Sheet, columns: Sequence[int]) -> Callable[[Line], int]:
    texts = {x: _as_number(x) for x in sorted(sheet.values(*columns[2:]))}
    mark = sheet.mark(texts.values(), columns[2:], whole=False)
    scores = {cell: n for cell, text in texts.items() if (n := to_decimal(text, mark)) is not None}
    lower = which_is_best(sheet, None, columns[2:])("")

    def outcome(row: Line) -> int:
        for cell in row[2:]:
            if cell not in scores:
                raise UnsettledError(f"the score {quoted(cell)} is no number", [_unplayed(cell)])
        return _by_scores(scores[row[2 + lower]], scores[row[3 - lower]])

    return outcome
