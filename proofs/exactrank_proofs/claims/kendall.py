"""Kendall risk: HF Theorem 2, and how far weighted voting can be from its optimum."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from operator import mul

from exactrank import Distribution, Ranking
from exactrank.numerals import format_number
from exactrank.scalar import Exact
from exactrank_proofs.certificates import Body, Case, distribution_to_json
from exactrank_proofs.claims.spearman import require_risk
from exactrank_proofs.claims.statement import Cases, Refuted, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    Formula,
    any_distribution,
    any_relation,
    same,
)
from exactrank_proofs.families import rankings, sampled_distributions
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.simplex import Solution, maximize

WORST_RATIOS = {2: Fraction(1), 3: Fraction(3, 2), 4: Fraction(5, 3), 5: Fraction(75, 41)}


def check_risk_is_17(code: Implementation, batch: Sequence[Ranking[int]]) -> Cases:
    """One identity for each pair of rankings."""
    unknown = any_distribution(rankings(len(batch[0])))
    relation = code.marginals(unknown)
    for predicted in batch:
        formula = code.kendall_risk(relation, predicted)
        yield from require_risk("kendall", code.kendall, predicted, formula)
    risk = code.expected_loss(unknown, code.kendall, batch[-1])
    require(same(risk, formula), "expected_loss is not (14)")


def certify_theorem_2(code: Implementation, m: int) -> Body:
    """Each order's risk, as a constant and a coefficient for each R(a, b) with a < b."""
    relation, symbols = any_relation(m)
    terms: list[Formula | int] = [1, *symbols]

    def case(predicted: Ranking[int]) -> Case:
        risk = code.kendall_risk(relation, predicted)
        constant, *coefficients = (format_number(risk.coefficient(r)) for r in terms)
        return {"order": list(predicted.order), "constant": constant, "coefficients": coefficients}

    return {"cases": [case(predicted) for predicted in rankings(m)]}


class _Programs:
    """For each rival order, the greatest ratio of the risk of 0>1>2>... to the rival's risk.

    The variables are the probabilities, scaled so that the rival's risk is at most 1. The other
    constraints say that the votes fall, so that weighted voting may return 0>1>2>...
    """

    def __init__(self, code: Implementation, m: int) -> None:
        self.orders = rankings(m)
        votes = code.weighted_votes(code.marginals(any_distribution(self.orders)))
        self.rises = [(votes[b] - votes[a]).values() for a, b in pairwise(range(m))]
        self.losses = [[code.kendall(rival, true) for true in self.orders] for rival in self.orders]
        self.solutions = [self._solve(row) for row in self.losses]
        self.worst = max(self.solutions, key=lambda solution: solution.value)

    def _solve(self, rival: list[Exact]) -> Solution:
        voted, *rows = (list(map(int, row)) for row in (self.losses[0], rival, *self.rises))
        solution = maximize(voted, rows, [1] + [0] * len(self.rises))
        if solution is None:
            raise Refuted("the ratio has no bound")
        return solution

    def witness(self) -> Distribution[Ranking[int]]:
        """A distribution with the worst ratio."""
        weights = zip(self.orders, self.worst.point, strict=True)
        return Distribution.from_weights((tau, weight) for tau, weight in weights if weight)

    def slacks(self, k: int) -> list[Fraction]:
        """ratio · loss(rival k) - loss(0>1>2>...) - Σ multiplier · gap, at each true ranking."""
        factors = [self.worst.value, -1, *self.solutions[k].multipliers[1:]]
        columns = zip(self.losses[k], self.losses[0], *self.rises, strict=True)
        return [sum(map(mul, factors, column), Fraction(0)) for column in columns]


def certify_borda(code: Implementation, m: int) -> Body:
    """The ratio, a distribution that attains it, and an identity for each rival order."""
    programs = _Programs(code, m)
    return {
        "ratio": format_number(programs.worst.value),
        "distribution": distribution_to_json(programs.witness()),
        "cases": [
            {
                "order": list(rival.order),
                "multipliers": list(map(format_number, programs.solutions[k].multipliers[1:])),
                "slacks": list(map(format_number, programs.slacks(k))),
            }
            for k, rival in enumerate(programs.orders)
        ],
    }


@claim(
    "theorem-2",
    "HF Theorem 2, (17)",
    "exhaustive",
    range(2, 8),
    check_risk_is_17,
    certify_theorem_2,
)
def theorem_2(code: Implementation, m: int) -> Cases:
    """For every distribution, the Kendall risk of a ranking is the sum of R(b, a) over all a that
    it puts before b. So Kemeny's rule minimises it from the pairwise probabilities.

    `marginals` and `kendall_risk` run on a distribution of m! unknowns, and agree with `kendall` on
    all m!² pairs of rankings. The search `kemeny` is compared with brute force on sampled
    distributions only.
    """
    for p in sampled_distributions(m):
        best = code.risk_minimizers(p, code.kendall)
        require_optima(code.kemeny(code.marginals(p)), best, "kemeny", p)
        for tau in p.outcomes:  # with numbers, among which are draws, zeros and ones
            risk = code.kendall_risk(code.marginals(p), tau)
            require(risk == code.expected_loss(p, code.kendall, tau), "(17) fails for {}", p)
        yield


@claim(
    "borda-approximation",
    "HF section 5.2, who cite Coppersmith, Fleischer and Rudra for the 5",
    "exhaustive",
    range(2, 6),
    certify=certify_borda,
)
def borda_approximation(code: Implementation, m: int) -> Cases:
    """For every distribution, weighted voting has at most 5 times the least Kendall risk, however
    it breaks ties. The worst ratio is exactly 1 at m = 2, 3/2 at m = 3, 5/3 at m = 4, 75/41 at m =
    5.

    Name the labels in the order that voting returns; this takes Kendall's distance and the votes
    not to depend on names, as `theorem-2` and `lemma-6` show. One exact linear program for each
    rival order gives multipliers that bound the ratio, and a distribution attains it.
    """
    programs = _Programs(code, m)
    ratio = programs.worst.value
    require(ratio == WORST_RATIOS[m] and ratio <= 5, "the worst ratio is {}", ratio)
    for k, rival in enumerate(programs.orders):
        proof = [*programs.solutions[k].multipliers, *programs.slacks(k)]
        require(min(proof) >= 0, "the multipliers for {} prove no bound", rival)
        yield
    p, voted = programs.witness(), programs.orders[0]
    relation = code.marginals(p)
    require(voted in code.weighted_voting(relation), "voting leaves out {} for {}", voted, p)
    least = code.expected_loss(p, code.kendall, code.kemeny(relation).first())
    require(code.expected_loss(p, code.kendall, voted) == ratio * least > 0, "{} is not worst", p)
    yield
