"""A matrix of wins as input; and as answers, an election's winners and the weights of a fit."""

from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from itertools import chain, permutations
from typing import TypeAlias

from exactrank import bradley_terry_gradient
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import (
    BASE,
    NORMALISED,
    TOLERANCES,
    TRANSPOSED,
    Answer,
    KnownBug,
    Question,
    Result,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.calling import (
    Argument,
    CallingConvention,
    Notation,
    plain,
    real_number,
)
from exactrank.oracle.kinds.field import EACH_ENTRY_UP_TO, Coverage, Field, Input, Renaming
from exactrank.oracle.kinds.numeric import Vector
from exactrank.oracle.kinds.targets import Numbers

Wins: TypeAlias = tuple[Numbers, ...]

NOBODY = -1
"""Stands for the winner in an answer that names none."""


class Winners(Result):
    """The labels that tie for first place, as a solution's numbers. An answer is one, or all."""

    schema = js.Definition("winners", {"anyOf": [js.LABEL, js.array_of(js.LABEL)]})

    def to_json(self, solution: Solution, limit: int) -> object:
        return list(map(int, solution.numbers))

    def in_words(self, solution: Solution, calling: CallingConvention) -> str:
        labels = [calling.label(int(a)) for a in solution.numbers]
        return f"{labels}, or one of them" if len(labels) > 1 else str(labels[0])

    def read(self, result: object, base: int, limit: int) -> Answer:
        every = isinstance(result, list)
        labels = js.read_labels(result if every else [result], "it")
        return Answer(
            tuple(Fraction(a - base) for a in labels), count=len(labels) if every else None
        )

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        listed = list(result) if isinstance(result, list | Set) else [result]
        if not listed or result is None:
            return Answer((Fraction(NOBODY),))
        labels = tuple(real_number(plain(label)) - calling.label(0) for label in listed)
        return Answer(labels, count=len(labels) if isinstance(result, list | Set) else None)

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        named, winners = answer.numbers or (), question.solution.numbers
        for label in set(named).difference(winners):
            return "it names no winner" if label == NOBODY else f"label {label} does not win"
        for label in set(winners).difference(named) if answer.count is not None else ():
            return f"label {label} wins too (to name just one winner, give a label, not a list)"
        return "a winner is listed twice" if len(set(named)) < len(named) else None

    def coverage(self, questions: Sequence[Question]) -> Coverage:
        tied = sum(len(question.solution.numbers) > 1 for question in questions)
        return Coverage(f"{tied:,} cases with tied winners" if tied else "")

    def known_bugs(self) -> Iterator[KnownBug]:
        def one(question: Question, answer: Answer) -> Answer:
            return Answer(answer.numbers)

        def lowered(question: Question, answer: Answer) -> Answer:
            return answer.each_number(lambda label: label - 1)

        yield KnownBug("winners lost", "each that it lists wins, but so do others", corrected=one)
        yield KnownBug(BASE, "the winner is one too high", corrected=lowered)


class WinsField(Field[Wins]):
    """An m × m matrix: how often the row beat the column."""

    schema = js.array_of(js.NUMBERS)

    def read(self, value: object) -> Wins:
        rows = js.read_square(value, self.what)
        return tuple(js.read_numbers(row, f"an entry of {self.what}") for row in rows)

    def to_json(self, value: Wins, notation: Notation) -> object:
        return [list(map(notation.number, row)) for row in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if calling.arithmetic == "exact":
            return calling.real(list(map(calling.numbers, given[self])))
        return calling.whole([list(map(int, row)) for row in given[self]])

    def size(self, value: Wins) -> int:
        return len(value)

    def restricted(self, value: Wins, kept: Renaming, given: Input) -> Wins:
        return tuple(tuple(value[a][b] for b in kept) for a in kept)

    def coverage(self, values: Sequence[Wins]) -> Coverage:
        most = int(max(max(chain(*wins)) for wins in values))
        return Coverage(f"up to {most:,} wins in a pair", "half wins; no finite estimate")

    def plainer(self, value: Wins, m: int) -> Iterator[Wins]:
        for a, b in permutations(range(m if m <= EACH_ENTRY_UP_TO else 0), 2):
            for n in range(min(3, int(value[a][b]))):
                yield (
                    *value[:a],
                    (*value[a][:b], Fraction(n), *value[a][b + 1 :]),
                    *value[a + 1 :],
                )

    def traits(self, given: Input) -> Iterator[str]:
        wins = given[self]
        games = {wins[a][b] + wins[b][a] for a, b in permutations(range(given.m), 2)}
        if len(games) > 1:
            yield "pairs with different numbers of games"
        if 0 in games:
            yield "a pair that never met"

    def known_bugs(self, failed: Sequence[Wins]) -> Iterator[KnownBug]:
        def transposed(x: Input) -> Input:
            return x | self(tuple(zip(*x[self], strict=True)))

        yield KnownBug(TRANSPOSED, "entry [i][j] is taken for the wins of j", transposed)


class Fitted(Vector):
    """Weights under which each label expects the wins that it has, to a share of its games.

    Fewer than 10 games count as 10, as optimisers commonly stop at a gradient of 10⁻⁵.
    """

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        wins, weights = question.input[WINS], answer.numbers or ()
        share = (TOLERANCES["float64"] if tolerance.exact else tolerance).regret
        if len(weights) != len(wins) or min(weights) <= 0:
            return f"the answer must be {len(wins)} weights above 0"
        if abs(sum(weights, Fraction(-1))) > share:
            return f"the weights sum to {shown(sum(weights))}, not to 1"
        for a, surplus in enumerate(bradley_terry_gradient(wins, weights)):
            won = sum(wins[a])
            if abs(surplus) > (allowed := share * max(10, won + sum(row[a] for row in wins))):
                expects = f"{shown(won - surplus)} wins, and has {won}"
                return f"label {a} expects {expects} (the two may differ by {float(allowed):.2g})"
        return None

    def in_words(self, solution: Solution, calling: CallingConvention) -> str:
        return f"[{', '.join(map(shown, solution.numbers))}]"

    def known_bugs(self) -> Iterator[KnownBug]:
        def scaled(question: Question, answer: Answer) -> Answer:
            return answer.each_number(lambda w: w / sum(answer.numbers or ()))

        yield KnownBug(NORMALISED, "the weights are right, but do not sum to 1", corrected=scaled)


WINS = WinsField("wins")
