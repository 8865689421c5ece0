"""The marks that voters give: positions, of which 1 is best, or scores."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, repeat

from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, to_decimal
from exactrank.formats.headings import LAST, bare, number_in, place_of, says
from exactrank.formats.names import listed
from exactrank.formats.offers import offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Line, Sheet

AS_POSITIONS = offer("the numbers are positions, and 1 is best", ranking_columns="positions")
AS_SCORES = offer("the greatest number is best", ranking_columns="scores")
LOWER = offer("the least number is best", lower_is_better=["all"])

COSTS = (
    r"(.* )?(errors?|loss|latency|time|runtime|seconds|ms|cost|price|rmse|mse|mae|wer|cer"
    r"|perplexity|ppl|strokes|penalty|regret)( .*)?"
)


@dataclass(frozen=True)
class Marks:
    """The number in each cell that has one. Numbers are not rounded, so that makes no tie.

    Cells may be worded as places (`2nd`), as choices (`2nd choice`), or otherwise (`2 points`).
    """

    numbers: dict[str, Decimal]
    are_places: bool
    are_choices: bool
    are_worded: bool

    def of(self, rows: Iterable[Line]) -> list[list[Decimal | None]]:
        """The rows as numbers."""
        return [list(map(self.numbers.get, row)) for row in rows]

    def outside(self, last: int) -> dict[str, Decimal]:
        """The cells that are no position up to `last`. A tie may have one such as 2.5."""
        return {x: n for x, n in self.numbers.items() if not 1 <= n <= last or 2 * n % 1}


def marks_in(sheet: Sheet, columns: Sequence[int], last: int = 0, *, strict: bool = True) -> Marks:
    """The marks in these columns, where `last` is the last place. `strict` refuses other text."""
    cells = sorted(x for x in sheet.values(*columns) if x.lower() not in NOT_AVAILABLE)
    mark = sheet.mark(list(map(bare, cells)), columns, whole=False) if strict else "point"
    numbers = {x: n for x in cells if (n := to_decimal(bare(x), mark)) is not None}
    places = {x: k for x in cells if x not in numbers and (k := place_of(x))}
    if sheet.options.reading != "scores":
        numbers |= {x: Decimal(last or len(columns) if n == LAST else n) for x, n in places.items()}
    worded = {x: w for x in cells if x not in numbers and x not in places and (w := number_in(x))}
    wordings = {re.sub(r"\d+|s\b", "", cell) for cell in worded}
    steps = len(set(worded.values())) == len(worded) and all(int(n) <= 10 for n in worded.values())
    if steps or len(wordings) == 1:  # as `5 (best)` and `1 (worst)`, but not `90 ms` and `2 s`
        numbers |= {cell: Decimal(n) for cell, n in worded.items()}
    if strict and (bad := [cell for cell in cells if cell not in numbers]):
        holders = [j for j in columns if not sheet.values(j).isdisjoint(bad)]
        j = next(j for j in holders if bad[0] in sheet.values(j))
        offers = []
        if not (bad[5:] or any(re.search(r"\d", x) or x in places for x in bad)):
            offers.append(offer(f"no mark is given by {listed(bad)}", blank=bad))
        if len(holders) < len(columns) - 1:
            offers += sheet.without(holders)
        cause = f"{quoted(bad[0])} under {sheet.title(j)} is not a number as the others are"
        raise sheet.source.error(cause, sheet.line_of([j], (bad[0],)), offers)
    choices = any(re.search("(?i)choice|pref", cell) for cell in places)
    return Marks(numbers, bool(places) and not worded, choices, bool(worded))


def ordered(
    marked: Iterable[tuple[str, str]], marks: Marks, *, greatest_first: bool = False
) -> Chain:
    """The order of alternatives, each of which comes with its cell. Equal marks tie."""
    at: dict[Decimal, list[str]] = {}
    percentages = set()
    for label, cell in marked:
        if (number := marks.numbers.get(cell)) is not None:
            at.setdefault(number, []).append(label)
            percentages.add("%" in cell)
    if len(percentages) > 1:
        raise InvalidInputError("only some scores are percentages; write them all alike")
    return tuple(tuple(sorted(at[number])) for number in sorted(at, reverse=greatest_first))


def is_permutation(row: Iterable[Decimal | None]) -> bool:
    """Whether the numbers are 1..k."""
    given = sorted(x for x in row if x is not None)
    return given == list(range(1, len(given) + 1))


def are_positions(
    rows: Iterable[Sequence[Decimal | None]], times: Iterable[int] | None = None
) -> bool:
    """The rule that tells positions from ratings: each row is a ranking, and at most half tie.

    Rankings number a tie as 1, 2, 2, 3, or give it one of the positions that it spans.
    """
    balance = 0
    for row, n in zip(rows, times or repeat(1), strict=False):
        strict = is_permutation(row)
        if not (strict or is_permutation(set(row))):
            given = enumerate(sorted(x for x in row if x is not None), start=1)
            spans = ((x, [k for k, _ in tie]) for x, tie in groupby(given, lambda pair: pair[1]))
            if not all(span[0] <= x <= span[-1] for x, span in spans):
                return False
        balance += n if strict else -n
    return balance >= 0


def which_is_best(sheet: Sheet, voter: int | None, scores: Sequence[int]) -> Callable[[str], bool]:
    """Whether lower scores are better for the voter of a given name, in the column `voter`."""
    given = list(map(str, sheet.options.lower_is_better))
    voters = set() if voter is None else sheet.values(voter)
    metrics = [j for j in sheet.kept if says(sheet.names[j], "(metric|measure)( name)?")]
    few = () if voter is None or given or len(voters) >= 100 else sheet.rows([voter, *metrics])
    lower = {row[0] for row in few for x in row if says(x, COSTS) or "↓" in x}
    if costs := sorted(lower & voters):
        offers = [
            offer(f"lower is better in {listed(costs)}", lower_is_better=costs),
            offer("greater is better in all", lower_is_better=["none"]),
        ]
        raise sheet.source.error(f"lower may be better in {listed(costs)}", offers=offers)
    named = [name for name in given if name not in {"all", "none", *voters}]
    columns = sheet.find(named, "--lower-is-better")
    if columns and not columns.issuperset(scores):
        raise sheet.source.error(
            "scores are compared within a row, so --lower-is-better takes all, or the names of "
            "rows; it takes some of the columns only with --transpose"
        )
    return lambda name: bool(columns) or "all" in given or name in given
