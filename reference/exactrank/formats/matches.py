"""Finding duels in a table: the columns of the two contestants, and of the outcome."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise

from exactrank.formats.duels import (
    are_codes,
    are_flags,
    by_name,
    is_draw,
    offer_outcomes,
    side_reader,
)
from exactrank.formats.headings import BOOKKEEPING, OUTCOME, POSITION, VOTER, says, words
from exactrank.formats.marks import COSTS, LOWER
from exactrank.formats.names import loosely
from exactrank.formats.offers import Offer, offer
from exactrank.formats.sheet import Layout, Sheet

_WON = ("winner", "loser"), ("winning", "losing"), ("chosen", "rejected"), ("w", "l")
_SIDES = [
    *(("a", "b"), ("1", "2"), ("first", "second"), ("left", "right"), ("white", "black")),
    *(("home", away) for away in ("away", "visitor", "visiting", "road", "guest")),
    *(("red", "blue"), ("team", "opponent"), ("player", "opponent"), *_WON),
]
_CONTESTANT = (
    "((team|player|model|system|item|name|club|fighter|candidate|option|side|text|title"
    "|tie|p|id) ?)*"
)
_WINNER = "((match|game) )?winner( (name|team|model))?|winning (team|player|model|side)"
_SCORE = "((team|player|model|final|full time|ft) )*(scores?|goals|points|pts|runs|sets)"
_FLAG = "((team|player|model|is) )*(winner|wins?|won|preferred)( (team|player|model))?"
_FLAG_WITHIN = "(.* )?(wins?|won|winner)( .*)?|y"
_COLUMNS_TRIED = 40

Pair = tuple[int, int]


def _twins(sheet: Sheet) -> list[tuple[tuple[str, str], str, Pair]]:
    """Headings that differ in a word for a side: those words, the other words, and the columns."""
    found: dict[tuple[tuple[str, str], str], dict[int, int]] = {}
    for j in sheet.open if sheet.headed else ():
        name = words(sheet.names[j])[:8]
        for k, word in enumerate(name):
            for sides in (sides for sides in _SIDES if word in sides):
                rest = " ".join(sorted(name[:k] + name[k + 1 :], key=lambda w: w == "id"))
                found.setdefault((sides, rest), {}).setdefault(sides.index(word), j)
    return [(*key, (x[0], x[1])) for key, x in found.items() if len(x) == 2 and x[0] != x[1]]


def _meet(sheet: Sheet, pair: Pair) -> tuple[bool, bool]:
    """Whether two columns differ in nearly every row, and whether they have one pool of names."""
    rows = [row for row in sheet.top(*pair) if all(row)]
    same = sum(x == y for x, y in rows)
    differ = same < len(rows) and same <= max(1, len(rows) // 10)
    return differ, not {x for x, _ in rows}.isdisjoint(y for _, y in rows)


def _contestants(sheet: Sheet) -> list[tuple[tuple[str, str], Pair]]:
    """The twin headings that are likeliest to name the contestants: names go before ids."""
    fits = []
    for sides, rest, pair in islice(_twins(sheet), _COLUMNS_TRIED):
        (differ, pool), named = _meet(sheet, pair), says(rest, _CONTESTANT)
        text = not any(map(sheet.is_numeric, pair))
        ids = named and all(map(sheet.is_whole, pair)) and ("id" in rest or sides == _WON[0])
        if differ and ((ids and not _are_positions(sheet)) or (text and (named or pool))):
            fits.append(((named, text, pool), sides, pair))
    return [(sides, pair) for fit, sides, pair in fits if fit == max(fits)[0]]


def _decided(sheet: Sheet, pair: Pair, winner: int) -> float:
    """The share of the top rows in which this column gives the outcome."""
    side = side_reader(*(sheet.names[j] for j in pair))
    numbers = all(map(sheet.is_numeric, (*pair, winner)))  # then 1 and 2 are no sides
    codes = {loosely(str(code)) for code in sheet.options.outcomes}
    rows = [row for row in sheet.top(*pair, winner)[:200] if row[2]]
    decided = [
        row[0] != row[1]
        and (
            loosely(row[2]) in codes
            or by_name(row) is not None
            or (not numbers and (is_draw(row[2]) or side(row[2]) is not None))
        )
        for row in rows
    ]
    return 0 if not rows or (numbers and not all(decided)) else sum(decided) / len(rows)


def duel_layout(sheet: Sheet, *columns: int) -> Layout:
    """The layout of two contestants and a winner, or of those and two scores.

    Beside a winner and a loser, another column may say that some duels were drawn.
    """
    if len(columns) == 4:
        keywords = {"pair_scores": sheet.refs(*columns)}
        if sheet.options.reading != "wins":
            return Layout("pair scores", columns, keywords)
        ties = [j for j in sheet.open if says(sheet.names[j], "((n|num) )?(tie[sd]?|draw[sn]?)")]
        return Layout("pair wins", (*columns, *ties[:1]), keywords)
    others = [j for j in sheet.open if j not in columns] if columns[2] in columns[:2] else []
    draws = [
        j
        for j in others
        if any(map(is_draw, set(sheet.sample(j))))
        or (says(sheet.names[j], OUTCOME) and any(map(is_draw, sheet.values(j))))
        or (says(sheet.names[j], "(is )?(tied?|drawn?)") and are_flags(sheet.values(j)))
    ]
    return Layout("duels", (*columns, *draws[:1]), {"pairs": sheet.refs(*columns)})


def claim_duels(sheet: Sheet) -> Iterator[Layout]:
    """Contestants and an outcome that the headings declare: a winner, flags or two scores."""
    contestants = _contestants(sheet)
    winners = [j for j in sheet.open if says(sheet.names[j], _WINNER)]
    if len(winners) == 1 and (pairs := _pairs_for(sheet, winners[0], contestants)):
        yield from (duel_layout(sheet, *sorted(pair), winners[0]) for pair in pairs)
        return
    for sides, pair in contestants:
        twins = _beside(sheet, sides, pair)
        scores = [x for rest, x in twins if says(rest, _SCORE) and all(map(sheet.is_numeric, x))]
        if sides in _WON:
            if scores or "tie" not in words(sheet.names[pair[0]]):
                yield duel_layout(sheet, *pair, pair[0])
            level = (x for x in scores if any(p == q != "" for p, q in sheet.rows(x)))
            yield from (duel_layout(sheet, *pair, *x) for x in level)
            continue
        for j in sheet.open:
            named = sheet.options.outcomes or says(sheet.names[j], OUTCOME, "score")
            if named and j not in pair and _decided(sheet, pair, j) > 0.5:
                yield duel_layout(sheet, *sorted(pair), j)  # `2-1` is in the columns' order
        flags = [x for rest, x in twins if says(rest, _FLAG) and are_flags(sheet.values(*x))]
        if not sheet.options.outcomes:
            yield from (duel_layout(sheet, *pair, *x) for x in flags or scores)


def _beside(sheet: Sheet, sides: tuple[str, str], pair: Pair) -> list[tuple[str, Pair]]:
    """The other twin headings for the same sides, such as the contestants' scores."""
    same = _WON if sides in _WON else [sides]
    return [(rest, x) for those, rest, x in _twins(sheet) if those in same and x != pair]


def _pairs_for(
    sheet: Sheet, winner: int, contestants: Sequence[tuple[tuple[str, str], Pair]]
) -> list[Pair]:
    """The two columns among which the winners are found."""
    twins = [pair for sides, pair in contestants if sides not in _WON and winner not in pair]
    if fitting := [pair for pair in twins if _decided(sheet, pair, winner) > 0.5]:
        return fitting
    others = [j for j in sheet.open if j != winner and not says(sheet.names[j], "loser")]
    cells = {loosely(cell) for cell in sheet.sample(winner)}
    others = [
        j
        for j in others[:_COLUMNS_TRIED]
        if len(others) < 8 or not cells.isdisjoint(map(loosely, set(sheet.sample(j))))
    ]
    fits = {x: (_decided(sheet, x, winner), _meet(sheet, x)) for x in combinations(others, 2)}
    best = max(fits.values(), default=(0,))
    if best[0] > 0.5:
        return [pair for pair, fit in fits.items() if fit == best]
    return [] if any(sides in _WON for sides, _ in contestants) else twins


def _are_positions(sheet: Sheet) -> bool:
    """Whether the rows rank the columns, as no log does but one of two contestants, 1 and 2."""
    rows = {tuple(sorted(filter(None, row))) for row in sheet.top(*sheet.open)}
    ranked = all(set(row) == {str(k + 1) for k in range(len(row))} for row in rows)
    return ranked and any(len(row) != 2 for row in rows)


def meeting_columns(sheet: Sheet) -> list[Pair]:
    """Contestants that no outcome declares: twin headings, or two columns of one pool of names."""
    if twins := [pair for _, pair in _contestants(sheet)]:
        return twins
    asked = {j for items in sheet.questions.values() if len(items) > 2 for j in items}
    text = [j for j in sheet.open[:_COLUMNS_TRIED] if not (sheet.is_numeric(j) or j in asked)]
    return [x for x in combinations(text, 2) if _meet(sheet, x) == (True, True)]


def offer_duels(sheet: Sheet) -> Iterator[Offer]:
    """The columns that may hold the outcomes of duels, though no heading says so."""
    pairs = meeting_columns(sheet)
    for pair in pairs[:3]:
        meet = f"{sheet.title(min(pair))} meets {sheet.title(max(pair))}"
        others = [j for j in sheet.open[:_COLUMNS_TRIED] if j not in pair and sheet.sample(j)]
        others = [j for j in others if not says(sheet.names[j], VOTER, BOOKKEEPING, "loser")]
        offers = []
        for j in others:
            layout, cells = duel_layout(sheet, *sorted(pair), j), set(sheet.sample(j))
            means = f"{meet}, and {sheet.title(j)} has the outcome"
            if _decided(sheet, pair, j) > 0.5:
                offers.append(Offer(means, layout.keywords))
            elif says(sheet.names[j], OUTCOME) or (
                are_codes(cells) and (len(others) == 1 or says(sheet.names[j], _FLAG_WITHIN))
            ):
                for codes, keywords in offer_outcomes(cells):
                    offers.append(Offer(f"{means}; {codes}", {**layout.keywords, **keywords}))
        numbers = [j for j in others if sheet.is_whole(j)]
        numbers = numbers if numbers[1:] else [j for j in others if sheet.is_numeric(j)]
        sides = next((sides for sides, x in _contestants(sheet) if x == pair), ("", ""))
        twins = [x for _, x in _beside(sheet, sides, pair) if set(x) <= set(numbers)]
        near = [x for x in pairwise(numbers) if x[1] - x[0] == 1 or x[0] < max(pair) < x[1]]
        near = [x if pair[0] < pair[1] else (x[1], x[0]) for x in near[::2]]
        for x in (twins or near)[:2] if len(pairs) == 1 else ():
            both, keywords = sheet.titles(x), duel_layout(sheet, *pair, *x).keywords
            if says(sheet.names[x[0]], _FLAG_WITHIN) and not are_flags(sheet.values(*x)):
                means = f"{meet}, and {both} count their wins"
                offers.append(offer(means, **keywords, ranking_columns="wins"))
            if says(sheet.names[x[0]], COSTS, f"(.* )?({POSITION})( .*)?"):
                means = f"{meet}, and the lesser of {both} wins"
                offers.append(offer(means, **keywords, **LOWER.keywords))
            offers.append(Offer(f"{meet}, and the greater of {both} wins", keywords))
        pooled = any(_meet(sheet, (pair[0], j))[1] for j in others)  # as grades are
        for j in pair if len(pairs) == 1 and sheet.headed and not (offers or pooled) else ():
            offers.append(Offer(f"{meet}; {sheet.title(j)} wins", {"pairs": sheet.refs(*pair, j)}))
        yield from offers
