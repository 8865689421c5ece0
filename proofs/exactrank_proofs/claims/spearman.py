"""Weighted voting minimises Spearman risk: HF Theorem 1, with Lemmas 5 and 6."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactrank import Ranking, Relation
from exactrank.relation import relation_of
from exactrank.scalar import total
from exactrank_proofs.certificates import Body
from exactrank_proofs.claims import rearrangement
from exactrank_proofs.claims.statement import Cases, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    Affine,
    Formula,
    U,
    any_distribution,
    polynomials,
    same,
)
from exactrank_proofs.families import rankings, sampled_distributions
from exactrank_proofs.implementation import Implementation, Loss


@claim("lemma-5", "HF Lemma 5", "symbolic", range(2, 8))
def lemma_5(code: Implementation, m: int) -> Cases:
    """For s_1 ≤ ... ≤ s_m, no permutation τ makes Σ (i − s_τ(i))² less than the identity.

    For every τ, the difference of the two sums is a polynomial in the gaps of s with no negative
    coefficient. At s_i = i the sum is the library's Spearman distance.
    """
    [gaps] = polynomials("gap", count=m)
    s = rearrangement.falling(gaps)[::-1]
    identity = rankings(m)[0]

    def side(tau: Ranking[int]) -> Formula:
        return total((i + 1 - s[tau.position(i) - 1]) ** 2 for i in range(m))

    left = side(identity)
    for tau in rankings(m):
        difference = side(tau) - left
        require(difference.has_no_negative_coefficient(), "(22) fails for {}: {}", tau, difference)
        # s_1 may be negative, so it must cancel.
        require(same(difference.slope(s[0]), 0), "s_1 matters to (22) for {}", tau)
        distance = sum((i + 1 - tau.position(i)) ** 2 for i in range(m))
        require(code.spearman(identity, tau) == distance, "at s_i = i, {} is not at (4)", tau)
        yield


@claim("lemma-6", "HF Lemma 6", "symbolic", range(2, 8))
def lemma_6(code: Implementation, m: int) -> Cases:
    """The expected position of a label is m less its weighted votes.

    `marginals` and `weighted_votes` run on a distribution of m! unknowns. The result has the
    label's position as the coefficient of every ranking.
    """
    votes = code.weighted_votes(code.marginals(any_distribution(rankings(m))))
    s = [(m - votes[a]).values() for a in range(m)]
    for tau, *found in zip(rankings(m), *s, strict=True):
        positions = [tau.position(a) for a in range(m)]
        require(found == positions, "if {} is certain, s is {}, not {}", tau, found, positions)
        yield


def risk_from_votes(predicted: Ranking[int], votes: Mapping[int, U] | Sequence[U]) -> U:
    """What Theorem 1 rests on: Spearman risk is 2 Σ position(a) S(a), plus a constant."""
    m = len(predicted)
    constant = 2 * sum(i * (i - m) for i in range(1, m + 1))
    return total(2 * predicted.position(a) * votes[a] for a in range(m)) + constant


def require_risk(
    name: str, loss: Loss[Ranking[int]], predicted: Ranking[int], formula: Affine
) -> Cases:
    """A formula in the unknown distribution is the risk if it is the loss at each true ranking."""
    for true, value in zip(rankings(len(predicted)), formula.values(), strict=True):
        found = loss(predicted, true)
        require(found == value, "{}({}, {}) is {}, not {}", name, predicted, true, found, value)
        yield


def check_risk_is_linear_in_votes(code: Implementation, batch: Sequence[Ranking[int]]) -> Cases:
    """One identity for each pair of rankings."""
    unknown = any_distribution(rankings(len(batch[0])))
    votes = code.weighted_votes(code.marginals(unknown))
    for predicted in batch:
        formula = risk_from_votes(predicted, votes)
        yield from require_risk("spearman", code.spearman, predicted, formula)
    risk = code.expected_loss(unknown, code.spearman, batch[-1])
    require(same(risk, formula), "expected_loss is not (14)")


def relation_with_votes(scores: dict[int, int]) -> Relation[int]:
    """Votes in the order of the scores. A cycle, which changes no vote, upsets the majorities."""
    m = len(scores)

    def entry(a: int, b: int) -> Fraction:
        cycle = ((a + 1) % m == b) - ((b + 1) % m == a)
        return Fraction(2 * m + scores[a] - scores[b] + m * cycle, 4 * m)

    return relation_of(range(m), entry)


def certify_theorem_1(code: Implementation, m: int) -> Body:
    """The multipliers of the gaps between votes."""
    return rearrangement.certify_multipliers(risk_from_votes, m)


@claim(
    "theorem-1",
    "HF Theorem 1",
    "exhaustive",
    range(2, 8),
    check_risk_is_linear_in_votes,
    certify_theorem_1,
)
def theorem_1(code: Implementation, m: int) -> Cases:
    """For every distribution, the rankings of least Spearman risk are exactly those by decreasing
    weighted votes.

    `spearman` runs on all m!² pairs of rankings, which shows that risk is a constant plus 2 Σ
    position(a) S(a). That sum treats all labels alike, so name them by falling votes: each order's
    excess is then a combination of the gaps, positive on just those that it crosses.
    `weighted_voting` runs on one relation for every weak order of the votes, and against brute
    force on sampled distributions.
    """
    yield from rearrangement.only_sorted_orders_are_optimal(risk_from_votes, m)
    yield from rearrangement.returns_the_sorted_orders(
        "weighted_voting", lambda scores: code.weighted_voting(relation_with_votes(scores)), m
    )
    for p in sampled_distributions(m):
        best = code.risk_minimizers(p, code.spearman)
        require_optima(code.weighted_voting(code.marginals(p)), best, "weighted_voting", p)
        for a, votes in code.weighted_votes(code.marginals(p)).items():
            mean = sum(x * tau.position(a) for tau, x in p.items())
            require(votes == m - mean, "label {} has {} weighted votes under {}", a, votes, p)
        yield
