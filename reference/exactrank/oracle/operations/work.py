"""Estimates of an operation's work, made before it starts, so that no request hangs the server.

A step is about a microsecond of arithmetic on short numbers. Steps are counted, never timed, so
these limits are the same on every machine.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain

from exactrank import Distribution, Relation
from exactrank.errors import require_within
from exactrank.fast.choice import MAX_SUBSETS
from exactrank.fast.duels import majority_components
from exactrank.oracle.json_values import MAX_DIGITS
from exactrank.ranking import MAX_ENUMERATED_LABELS, Ranking
from exactrank.scalar import HALF

MAX_STEPS = 30_000_000
MAX_DENOMINATOR_BITS = 100_000


def require_additions(additions: int, numbers: Iterable[Fraction], what: str) -> None:
    """Refuse so many additions of fractions like these, if they are too much work."""
    require_steps(additions * _addition(common_bits(numbers)), what)


def require_short_denominator(numbers: Iterable[Fraction]) -> None:
    """Refuse probabilities whose sum would be longer than a number may be."""
    digits = int(common_bits(numbers) * math.log10(2))
    require_within(digits, MAX_DIGITS, "digits in the common denominator of the probabilities")


def require_sorting(scores: Sequence[Fraction]) -> None:
    """Comparing two fractions takes two products."""
    bits = max((x.numerator.bit_length() + x.denominator.bit_length() for x in scores), default=0)
    comparisons = len(scores) * len(scores).bit_length()
    require_steps(comparisons * _addition(bits // 4), "sorting the scores")


def require_tally(m: int, named: int, voters: int) -> None:
    """A row of m counts is handled for each pair, and for each time that a ballot names a label."""
    row = 1 + m * voters.bit_length() / 10_000 * (1 + voters.bit_length() / 500)
    require_steps(named * 2 * row + m * m * (row + _addition(voters.bit_length())), "the tally")


def require_votes(relation: Relation[int]) -> None:
    """Weighted voting adds up each row."""
    steps = 0.0
    for row in relation.matrix:
        steps += len(row) * _addition(common_bits(row))
        require_steps(steps, "adding the votes")


def require_enumeration(distribution: Distribution[Ranking[int]]) -> None:
    """Brute force evaluates the loss of m! predictions against each outcome."""
    m, outcomes = len(distribution.outcomes[0]), len(distribution.outcomes)
    require_within(m, MAX_ENUMERATED_LABELS, "labels for trying every ranking")
    addition = _addition(common_bits(p for _, p in distribution.items()))
    require_steps(math.factorial(m) * outcomes * (m + 4 * addition), "trying every ranking")


def majority_cycles(relation: Relation[int]) -> list[Relation[int]]:
    """The components of the majority graph that take work: those with a duel that is not drawn."""
    parts = map(relation.restricted_to, majority_components(relation))
    return [part for part in parts if any(r > HALF for r in chain(*part.matrix))]


def require_kemeny(cycles: Iterable[Relation[int]]) -> None:
    """Dynamic programming takes k · 2^k steps for a majority cycle of k labels."""
    steps = 0.0
    for cycle in cycles:
        k = len(cycle.labels)
        steps += k * 2**k * (1 + common_bits(chain(*cycle.matrix)) / 500)
        require_steps(steps, "finding every Kemeny optimum")


def require_solves(relation: Relation[int], solves: int) -> None:
    """Refuse so many solutions of the coupling equations, if they are too much work."""
    require_steps(solves * _solve(relation), "solving the coupling equations")


def affordable_subsets(relation: Relation[int]) -> int:
    """For how many sets of remaining labels RIC-P may solve the equations. One order takes m."""
    return max(len(relation.labels), min(MAX_SUBSETS, int(MAX_STEPS / _solve(relation))))


def _solve(relation: Relation[int]) -> float:
    """Elimination updates m³ / 3 integers, which grow by the length of a row at each pivot."""
    m = len(relation.labels)
    require_steps(m**3 / 10, "solving the coupling equations")
    bits = sum(common_bits(row) + m.bit_length() for row in relation.matrix)
    return 3 * m * m + m**3 / 10 * (1 + (bits / 800) ** 2)


def _addition(bits: int) -> float:
    """Adding fractions takes a greatest common divisor, in time quadratic in their length."""
    return 2 * (1 + (bits / 1000) ** 2)


def common_bits(numbers: Iterable[Fraction]) -> int:
    """The length of their common denominator."""
    common = 1
    for denominator in sorted({number.denominator for number in numbers}):
        common = math.lcm(common, denominator)
        require_within(common.bit_length(), MAX_DENOMINATOR_BITS, "bits in the common denominator")
    return common.bit_length()


def require_steps(steps: float, what: str) -> None:
    """Refuse more than `MAX_STEPS`."""
    require_within(int(steps), MAX_STEPS, f"steps of work for {what}")
