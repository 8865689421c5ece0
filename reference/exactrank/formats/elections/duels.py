"""Duels as ballots: each ranks two contestants, or ties them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from exactrank.errors import InvalidInputError
from exactrank.formats.names import composed, loosely
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source, quoted

_DRAW = re.compile(r"(?:tied?|drawn?|both[ _]?bad)(?: ?\(.*\))?|=|(1[/⁄]2|0\.5)-\1")


class Duel(NamedTuple):
    """Two contestants, what stands for the winner, and how often and where first it was played."""

    first: str
    second: str
    winner: str
    times: int
    line: int


def is_draw(text: str) -> bool:
    """Whether the text is `tie`, `draw`, `tie (bothbad)` or the like."""
    return _DRAW.fullmatch(loosely(text)) is not None


def tally_duels(
    source: Source, duels: Iterable[Duel], sides: Mapping[str, int]
) -> Mapping[Chain, int]:
    """How often each outcome occurs. A winner is a contestant, a draw, or one of the `sides`."""
    duels, plain = list(duels), cache(loosely)

    def by_name(duel: Duel) -> int | None:
        pair = duel.first, duel.second
        if duel.winner in pair:
            return pair.index(duel.winner)
        return next((side for side in (0, 1) if plain(pair[side]) == plain(duel.winner)), None)

    def by_side(duel: Duel) -> int | None:
        return sides.get(plain(duel.winner))

    # Where a contestant is called as a column is, the other rows may show which of them is meant.
    decided = [duel for duel in duels if not is_draw(duel.winner)]
    fitting = [way for way in (by_name, by_side) if None not in map(way, decided)]
    tally: Counter[Chain] = Counter()
    for duel in duels:
        with source.at(duel.line):
            won = {way(duel) for way in fitting or (by_name, by_side)} - {None}
            tally[_outcome(duel, won)] += duel.times
    if alone := next((duel for duel in duels if duel.first == duel.second), None):
        source.warn(f"{quoted(alone.first)} meets itself, which compares nothing", alone.line)
    return tally


def _outcome(duel: Duel, won: set[int | None]) -> Chain:
    first, second = composed(duel.first), composed(duel.second)
    if not (first and second):
        raise InvalidInputError("a duel needs two contestants; --blank '' leaves such rows out")
    if first == second:
        return ((first,),)
    if len(won) > 1:
        raise InvalidInputError(
            f"the winner {quoted(duel.winner)} names one contestant and the column of the other; "
            "rename the columns"
        )
    if won:
        return ((first,), (second,)) if won == {0} else ((second,), (first,))
    if not is_draw(duel.winner):
        raise InvalidInputError(
            f"the winner {quoted(duel.winner)} is not {quoted(first)}, {quoted(second)} or 'tie'; "
            "write the winner's name, its column's heading, 1-0 or 0-1; or give "
            f"--blank {quoted(duel.winner)} if it marks a duel that was not played"
        )
    return (tuple(sorted((first, second))),)
