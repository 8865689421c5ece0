"""Weighted voting minimises Spearman risk: HF Theorem 1, with Lemmas 5 and 6."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactrank import Ranking, Relation
from exactrank.relation import relation_of
from exactrank_proofs.cases import rankings, sampled_distributions
from exactrank_proofs.claim import Cases, Claim, Json, require, require_optima
from exactrank_proofs.claims import rearrangement
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.symbols import any_distribution, has_no_negative_coefficient, polynomials


def check_lemma_5(code: Implementation, m: int) -> Cases:
    """The difference of the two sides of (22), in the gaps of s."""
    [gaps] = polynomials(gap=m)
    s = rearrangement.falling(gaps)[::-1]
    identity = rankings(m)[0]

    def side(tau: Ranking[int], values: Sequence[Any]) -> Any:
        return sum((i + 1 - values[tau.position(i) - 1]) ** 2 for i in range(m))

    left = side(identity, s)
    for tau in rankings(m):
        difference = side(tau, s) - left
        require(has_no_negative_coefficient(difference), "(22) fails for {}: {}", tau, difference)
        # s_1 may be negative, so it must cancel.
        require(difference.degree(s[0]) <= 0, "s_1 matters to (22) for {}", tau)
        distance = side(tau, range(1, m + 1))
        require(code.spearman(identity, tau) == distance, "at s_i = i, {} is not at (4)", tau)
        yield


def check_lemma_6(code: Implementation, m: int) -> Cases:
    """m - S(a) and the expected position of a have the same coefficient for every ranking."""
    votes = code.weighted_votes(code.marginals(any_distribution(rankings(m))))
    s = [(m - votes[a]).values() for a in range(m)]
    for tau, *found in zip(rankings(m), *s, strict=True):
        positions = [tau.position(a) for a in range(m)]
        require(found == positions, "if {} is certain, s is {}, not {}", tau, found, positions)
        yield


def risk_from_votes(predicted: Ranking[int], votes: Any) -> Any:
    """What Theorem 1 rests on: Spearman risk is 2 Σ position(a) S(a), plus a constant."""
    m = len(predicted)
    constant = 2 * sum(i * (i - m) for i in range(1, m + 1))
    return sum(2 * predicted.position(a) * votes[a] for a in range(m)) + constant


def require_risk(code: Implementation, loss: str, predicted: Ranking[int], formula: Any) -> Cases:
    """A formula in the unknown distribution is the risk if it is the loss at each true ranking."""
    distance = getattr(code, loss)
    for true, value in zip(rankings(len(predicted)), formula.values(), strict=True):
        if (found := distance(predicted, true)) != value:
            require(False, "{}({}, {}) is {}, not {}", loss, predicted, true, found, value)
        yield


def check_risk_is_linear_in_votes(code: Implementation, batch: Sequence[Ranking[int]]) -> Cases:
    """One identity for each pair of rankings."""
    unknown = any_distribution(rankings(len(batch[0])))
    votes = code.weighted_votes(code.marginals(unknown))
    for predicted in batch:
        yield from require_risk(code, "spearman", predicted, risk_from_votes(predicted, votes))
    risk = code.expected_loss(unknown, code.spearman, batch[-1])
    require(risk == risk_from_votes(batch[-1], votes), "expected_loss is not (14)")


def relation_with_votes(scores: dict[int, int]) -> Relation[int]:
    """Votes in the order of the scores. A cycle, which changes no vote, upsets the majorities."""
    m = len(scores)

    def entry(a: int, b: int) -> Fraction:
        cycle = ((a + 1) % m == b) - ((b + 1) % m == a)
        return Fraction(2 * m + scores[a] - scores[b] + m * cycle, 4 * m)

    return relation_of(range(m), entry)


def check_theorem_1(code: Implementation, m: int) -> Cases:
    """The sorted orders are the optima, and weighted voting returns them."""
    yield from rearrangement.only_sorted_orders_are_optimal(risk_from_votes, m)
    yield from rearrangement.returns_the_sorted_orders(
        "weighted_voting", lambda scores: code.weighted_voting(relation_with_votes(scores)), m
    )
    for p in sampled_distributions(m):
        best = code.risk_minimizers(p, code.spearman)
        require_optima(code.weighted_voting(code.marginals(p)), best, "weighted_voting", p)
        yield


def certify_theorem_1(code: Implementation, m: int) -> Json:
    """The multipliers of the gaps between votes."""
    return rearrangement.certify_multipliers(risk_from_votes, m)


LEMMA_5 = Claim(
    id="lemma-5",
    statement="For s_1 ≤ ... ≤ s_m, no permutation τ makes Σ (i − s_τ(i))² less than the identity.",
    source="HF Lemma 5",
    evidence="symbolic",
    method="For every τ, the difference of the two sums is a polynomial in the gaps of s with no "
    "negative coefficient. At s_i = i the sum is the library's Spearman distance.",
    sizes=range(2, 8),
    check=check_lemma_5,
)
LEMMA_6 = Claim(
    id="lemma-6",
    statement="The expected position of a label is m less its weighted votes.",
    source="HF Lemma 6",
    evidence="symbolic",
    method="`marginals` and `weighted_votes` run on a distribution of m! unknowns. The result has "
    "the label's position as the coefficient of every ranking.",
    sizes=range(2, 8),
    check=check_lemma_6,
)
THEOREM_1 = Claim(
    id="theorem-1",
    statement="For every distribution, the rankings of least Spearman risk are exactly those by "
    "decreasing weighted votes.",
    source="HF Theorem 1",
    evidence="exhaustive",
    method="`spearman` runs on all m!² pairs of rankings, which shows that risk is a constant plus "
    "2 Σ position(a) S(a). That sum treats all labels alike, so name them by falling votes: each "
    "order's excess is then a combination of the gaps, positive on just those that it crosses. "
    "`weighted_voting` runs on one relation for every weak order of the votes, and against brute "
    "force on sampled distributions.",
    sizes=range(2, 8),
    check=check_theorem_1,
    check_rankings=check_risk_is_linear_in_votes,
    certify=certify_theorem_1,
)
