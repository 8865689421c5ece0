"""The operations on a distribution over rankings, and their cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, pairwise

from exactrank import Distribution, Ranking, expected_loss, marginals, risk_minimizers
from exactrank.errors import require_within
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle.json_values import MAX_RELATION_LABELS
from exactrank.oracle.kinds.answer import Question, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Matrix, Narrowing, Number, overflows
from exactrank.oracle.kinds.orders import by_least
from exactrank.oracle.kinds.rankings import DISTRIBUTION, LOSS, PREDICTED, Outcome, Outcomes
from exactrank.oracle.operations import work
from exactrank.oracle.operations.losses import EXAMPLE, INVALID, every_input, lettered, with_shares
from exactrank.oracle.operations.operation import (
    Cases,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    matrix_sizes,
    number,
    usual_rounds,
)
from exactrank.scalar import HALF, exact


def _mixture(s: Sampler, rankings: Sequence[Ranking[int]]) -> Outcomes:
    """The rankings with random probabilities, of which some may be 0."""
    denominator = s.denominator()
    cuts = sorted(s.rng.randint(0, denominator) for _ in rankings[1:])
    shares = (Fraction(b - a, denominator) for a, b in pairwise([0, *cuts, denominator]))
    return tuple(map(Outcome, rankings, shares))


def _long_mixture(s: Sampler, length: int) -> Outcomes:
    """So many random rankings, none with a probability of 0."""
    denominator = 2**13 if s.dyadic else 10**4 + 7
    cuts = sorted(s.rng.sample(range(1, denominator), length - 1))
    shares = (Fraction(b - a, denominator) for a, b in pairwise([0, *cuts, denominator]))
    return tuple(Outcome(s.ranking(), share) for share in shares)


def distributions(s: Sampler, all_kinds_up_to: int = 33, long_up_to: int = 33) -> Iterator[Flagged]:
    a, b, c = s.ranking(), s.ranking(), s.ranking()
    gap, losses = s.gap(), s.choices.get(LOSS, LOSS.values)
    kinds = [
        ("inverse-permutation", _mixture(s, [a.reversed(), b, c])),
        ("ties", (Outcome(a, HALF), Outcome(a.reversed(), HALF))),
        ("repeated-order", _mixture(s, [a, b, a])),
        ("near-tie", (Outcome(b, HALF + gap), Outcome(c, HALF - gap))),
        ("certainty", (Outcome(b, Fraction(0)), Outcome(a.reversed(), Fraction(1)))),
        ("inverse-permutation", _mixture(s, [s.ranking() for _ in range(8)])),
    ]
    if 3 <= s.m <= long_up_to:
        # The number of voters is a size too.
        length = {3: 300, 5: 70, 7: 1100, 8: 300}.get(s.m) or s.rng.choice((9, 17, 33))
        kinds.insert(1, ("many-voters", _long_mixture(s, length)))
    for i, (flags, outcomes) in enumerate(kinds if s.m <= all_kinds_up_to else kinds[:1]):
        every_loss = LOSS in s.fields and (i == 0 or s.m == 4)
        for loss in losses if every_loss else [s.rng.choice(losses)]:
            yield flags, DISTRIBUTION(outcomes) | LOSS(loss) | PREDICTED(a)


_KNOWN_DISTRIBUTIONS = [
    (flags, shares | LOSS(loss) | PREDICTED(lettered("bcad"[: shares.m])))
    for flags, shares in (
        ("ties cycle", with_shares(abc="1/3", bca="1/3", cab="1/3")),
        ("ties", with_shares(abc="2/5", bac="2/5", cab="1/5")),
        ("marginals-only", with_shares(abcd="1/2", dcba="1/2")),  # HF (18): these two have equal
        ("marginals-only", with_shares(badc="1/2", cdab="1/2")),  # marginals, but other optima
    )
    for loss in LOSS.values
]
DISTRIBUTIONS = Cases(_KNOWN_DISTRIBUTIONS, distributions, every_input, EXAMPLE, INVALID)


def _distribution(x: Input) -> Distribution[Ranking[int]]:
    probabilities = [p for _, p in x[DISTRIBUTION]]
    work.require(len(probabilities), probabilities, "adding the probabilities")
    work.require_short_denominator(probabilities)
    return Distribution(x[DISTRIBUTION])


def _marginals(x: Input) -> Solution:
    distribution, outcomes = _distribution(x), x[DISTRIBUTION]
    require_within(x.m, MAX_RELATION_LABELS, "labels in a relation")
    work.require((len(outcomes) + 4) * x.m**2, [p for _, p in outcomes], "the marginals")
    return Solution(tuple(chain(*marginals(distribution).matrix)))


def _risk(x: Input, predicted: Ranking[int]) -> Fraction:
    return expected_loss(_distribution(x), RANKING_LOSSES[x[LOSS]], predicted)


def _narrowed_risk(narrow: Narrowing, right: Fraction, q: Question) -> Fraction | int:
    loss, predicted = RANKING_LOSSES[q.input[LOSS]], q.input[PREDICTED]
    return sum(p * narrow(loss(predicted, y)) for y, p in q.input[DISTRIBUTION])


def _risk_minimizers(x: Input) -> Solution:
    distribution = _distribution(x)
    work.require_enumeration(distribution)
    optima = risk_minimizers(distribution, RANKING_LOSSES[x[LOSS]].function)
    return Solution((_risk(x, optima.first()),), optima)


def _largest_loss(x: Input) -> int:
    return max(1, RANKING_LOSSES[x[LOSS]].largest(x.m))


def _few_rounds(m: int, thorough: bool) -> int:
    """Each case takes m! steps to judge."""
    return usual_rounds(m, thorough) if m <= 5 else 3 if thorough and m < 8 else 1


RISKS = (
    Operation(
        "marginals",
        (DISTRIBUTION,),
        Matrix("P(j before i)"),
        solve=_marginals,
        scale=lambda x: 1,
        sizes=matrix_sizes(257, 513),
        cases=DISTRIBUTIONS,
    ),
    Operation(
        "risk",
        (DISTRIBUTION, LOSS, PREDICTED),
        Number(),
        solve=lambda x: number(_risk(x, x[PREDICTED])),
        scale=_largest_loss,
        sizes=Sizes(1861, 8193),
        cases=DISTRIBUTIONS,
        known_bugs=tuple(overflows(_narrowed_risk)),
    ),
    Operation(
        "risk_minimizers",
        (DISTRIBUTION, LOSS),
        by_least("risk", _risk),
        solve=_risk_minimizers,
        scale=_largest_loss,
        sizes=Sizes(7, 8),
        cases=replace(
            DISTRIBUTIONS,
            drawn=partial(distributions, all_kinds_up_to=6, long_up_to=5),
            rounds=_few_rounds,
        ),
    ),
)


def minimizers_of(loss: Callable[[Ranking[int], Ranking[int]], Fraction | int]) -> Operation:
    """`risk_minimizers` for a loss of the user's own."""

    def risk(x: Input, predicted: Ranking[int]) -> Fraction:
        return expected_loss(_distribution(x), loss, predicted)

    def solve(x: Input) -> Solution:
        optima = risk_minimizers(_distribution(x), loss)
        return Solution((risk(x, optima.first()),), optima)

    def scale(x: Input) -> Fraction:
        """Its largest value is not known, but is usually that of a ranking or its reverse."""
        losses = (loss(guess, y) for y, _ in x[DISTRIBUTION] for guess in (y, y.reversed()))
        return max(abs(exact(value, "the value of the loss")) for value in losses) or Fraction(1)

    return replace(
        RISKS[-1], fields=(DISTRIBUTION,), result=by_least("risk", risk), solve=solve, scale=scale
    )
