"""Misprints in the papers. Each check shows the printed form failing and the corrected one holding.

The printed forms are written out here. The corrected ones are compared with the library.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import Any

from exactrank import Distribution, Ranking
from exactrank.scalar import HALF
from exactrank_proofs import cases
from exactrank_proofs.cases import rankings
from exactrank_proofs.claim import Cases, Claim, Evidence, require, require_optima
from exactrank_proofs.claims import coupling, negative, spearman
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.symbols import any_distribution, polynomials

PRINTED_HOLDS = "the printed form holds"


def check_discordant_pairs(code: Implementation, m: int) -> Cases:
    """HF (6)."""

    def printed(predicted: Ranking[int], true: Ranking[int]) -> int:
        pairs = combinations(range(m), 2)
        return sum(true.prefers(j, i) and predicted.prefers(i, j) for i, j in pairs)

    for predicted, true in product(rankings(m), repeat=2):
        both = printed(predicted, true) + printed(true, predicted)
        require(code.kendall(predicted, true) == both, "kendall({}, {}) is off", predicted, true)
        yield
    true, opposite = rankings(m)[0], rankings(m)[-1]
    require(printed(opposite, true) == 0 < code.kendall(opposite, true), PRINTED_HOLDS)


def check_reciprocal(code: Implementation, m: int) -> Cases:
    """HF (11), with the models M_ij = P(i before j) of (15)."""
    models = code.marginals(any_distribution(rankings(m)))
    relation = code.relation_from_pairs({pair: models[pair] for pair in combinations(range(m), 2)})
    for j, i in combinations(range(m), 2):
        require(1 - models[i, j] != models[i, j], PRINTED_HOLDS)
        require(relation[i, j] == 1 - models[j, i] == models[i, j], "R({}, {}) is off", i, j)
        yield


def check_kendall_risk(code: Implementation, m: int) -> Cases:
    """The last line of HF (17)."""
    p = any_distribution(rankings(m))
    r = code.marginals(p)
    for predicted in rankings(m):
        risk = code.expected_loss(p, code.kendall, predicted)
        printed = sum(r[i, j] for i, j in combinations(range(m), 2) if predicted.prefers(i, j))
        corrected = sum(r[j, i] for i, j in permutations(range(m), 2) if predicted.prefers(i, j))
        require(risk != printed, PRINTED_HOLDS)
        require(
            risk == corrected == code.kendall_risk(r, predicted), "(17) fails for {}", predicted
        )
        yield


def check_normalizing_weights(code: Implementation, m: int) -> Cases:
    """HF section 3.3."""
    printed, corrected = ([Fraction(i, n) for i in range(m)] for n in (m, m - 1))
    for predicted, y in product(rankings(m), range(m)):
        error = code.normalized_position_error(predicted, y)
        same = code.weighted_position_error(predicted, y, corrected) == error
        require(same, "(8) is off for {} and the target {}", predicted, y)
        if y != predicted.order[0]:
            require(code.weighted_position_error(predicted, y, printed) != error, PRINTED_HOLDS)
        yield


def check_tied_votes(code: Implementation, m: int) -> Cases:
    """The condition in HF Theorem 1."""
    pairs = list(permutations(range(m), 2))
    for tiers in cases.weak_orders(range(m)):
        relation = spearman.relation_with_votes(cases.levels(tiers))
        s = code.weighted_votes(relation)
        printed, corrected = (
            [tau for tau in rankings(m) if all(tau.prefers(i, j) for i, j in required)]
            for required in (
                [(i, j) for i, j in pairs if s[i] >= s[j]],
                [(i, j) for i, j in pairs if s[i] > s[j]],
            )
        )
        require(len(tiers) == m or not printed, PRINTED_HOLDS)
        require_optima(code.weighted_voting(relation), corrected, "weighted_voting", relation)
        yield


def check_lemma_6_sum(code: Implementation, m: int) -> Cases:
    """The printed sum leaves τ free, and no choice of τ makes it right."""
    p = any_distribution(rankings(m))
    votes = code.weighted_votes(code.marginals(p))
    for i in range(m):
        terms = [x * tau.position(i) for tau, x in p.items()]
        require(all(m - votes[i] != (m - 1) * term for term in terms), PRINTED_HOLDS)
        require(m - votes[i] == sum(terms), "s_{} is not the expected position", i)
        yield


def check_square(code: Implementation, m: int) -> Cases:
    """The last paragraph of HF's appendix."""
    [free] = polynomials(p=len(rankings(m)) - 1)
    p = Distribution(zip(rankings(m), [*free, 1 - sum(free)], strict=True))
    s = {i: m - votes for i, votes in code.weighted_votes(code.marginals(p)).items()}
    c = sum(x * (tau.position(i) - s[i]) ** 2 for tau, x in p.items() for i in s)
    for predicted in rankings(m):
        risk = code.expected_loss(p, code.spearman, predicted)
        offsets = [s[i] - predicted.position(i) for i in s]
        require(risk != c + sum(offsets), PRINTED_HOLDS)
        require(risk == c + sum(x**2 for x in offsets), "the risk of {} is off", predicted)
        yield


def check_positivity(code: Implementation, m: int) -> Cases:
    """Every tournament breaks the hypothesis after HF (21), and has one solution all the same."""
    for tournament in cases.tournaments(m):
        relation = cases.certain(tournament, m)
        require(min(relation[0, 1], relation[1, 0]) == 0, "the hypothesis is met")
        require(coupling.system_determinant(code, relation), "{} is singular", relation)
        coupling.require_solution(code, relation)
        yield


def check_ulam_example(code: Implementation, m: int) -> Cases:
    """HF (18) against a pair that does prove the result."""
    for pair, counts in ((negative.PAIR_18, (20, 20, 16)), (negative.ULAM_PAIR, (2, 1, 0))):
        p, q = negative.distributions(pair, m)
        require(code.marginals(p) == code.marginals(q), "{} differ in marginals", pair)
        first, second = (set(code.risk_minimizers(side, code.ulam)) for side in (p, q))
        found = len(first), len(second), len(first & second)
        require(found == counts, "{} have {} and {} optima, and share {}", pair, *found)
        yield


def check_signs(code: Implementation, m: int) -> Cases:
    """CV's g*, Y and N*. The classifier g*_kl is +1 where k is the likelier."""
    for bayes in rankings(m):
        eta = {k: m + 1 - bayes.position(k) for k in range(m)}
        duels = code.plackett_luce(eta).marginals()
        g = {pair: 1 if duels[pair] >= HALF else -1 for pair in permutations(range(m), 2)}
        for k, j in combinations(range(m), 2):
            # The printed Y_kj is -1 at k and +1 at j; the corrected one is its negative.
            printed_error = duels[k, j] * (g[k, j] != -1) + duels[j, k] * (g[k, j] != 1)
            error = duels[k, j] * (g[k, j] != 1) + duels[j, k] * (g[k, j] != -1)
            require(error < HALF < printed_error, "g* errs with probability {}", error)
        printed = {
            k: sum(g[j, k] == 1 for j in range(k)) + sum(g[k, j] == -1 for j in range(k + 1, m))
            for k in range(m)
        }
        wins = {k: sum(g[k, j] == 1 for j in range(m) if j != k) for k in range(m)}
        require(max(printed, key=printed.__getitem__) == bayes.order[-1], PRINTED_HOLDS)
        require(max(wins, key=wins.__getitem__) == bayes.order[0], "the wins are {}", wins)
        require(code.hard_votes(duels) == wins, "hard_votes does not count wins for {}", duels)
        yield


def check_ovo_score(code: Implementation, m: int) -> Cases:
    """CV's score is 1 plus the duels lost."""
    failures = 0
    for tournament in cases.tournaments(m):
        relation = cases.certain(tournament, m)
        scores = sorted(m - wins for wins in code.hard_votes(relation).values())
        cyclic = any(
            {(a, b), (b, c), (c, a)} <= tournament for a, b, c in permutations(range(m), 3)
        )
        is_permutation = scores == list(range(1, m + 1))
        require(is_permutation != cyclic, "{} has the scores {}", relation, scores)
        require(code.is_strictly_transitive(relation) != cyclic, "{} is misjudged", relation)
        failures += not is_permutation
        yield
    require(failures, PRINTED_HOLDS)


def check_margin_factor(code: Implementation, m: int) -> Cases:
    """With every margin H, a wrong ranking's least excess is 2H. `copeland` has the other cases."""
    for h in (Fraction(1, 10), Fraction(1, 4), HALF):
        best, *others = rankings(m)
        p = Distribution({best: HALF + h, best.reversed(): HALF - h})
        margin = code.margin(code.marginals(p))
        least = code.expected_loss(p, code.kendall, best)
        excess = min(code.expected_loss(p, code.kendall, other) for other in others) - least
        require(excess / margin > 1, "the printed bound is attained or broken at H = {}", h)
        require(excess / (2 * margin) == 1, "the least excess at H = {} is {}", h, excess)
        yield


def _erratum(
    name: str,
    source: str,
    statement: str,
    check: Callable[[Implementation, int], Any],
    evidence: Evidence,
    sizes: range,
    method: str,
) -> Claim:
    return Claim(
        id=f"erratum-{name}",
        statement=statement,
        source=source,
        evidence=evidence,
        method=method,
        sizes=sizes,
        check=check,
    )


ERRATA = (
    _erratum(
        "discordant-pairs",
        "HF (6)",
        "Kendall's distance counts discordant pairs in both directions, not in one.",
        check_discordant_pairs,
        "exhaustive",
        range(2, 5),
        "Every pair of rankings. As printed, a ranking's reverse can be at distance 0.",
    ),
    _erratum(
        "reciprocal",
        "HF (11)",
        "For i > j the relation is 1 − M_ji, not 1 − M_ij.",
        check_reciprocal,
        "symbolic",
        range(2, 5),
        "Every pair of labels, under an unknown distribution.",
    ),
    _erratum(
        "kendall-risk",
        "HF (17), last line",
        "Kendall risk sums P(j before i), not P(i before j), and over all i predicted before j.",
        check_kendall_risk,
        "symbolic",
        range(2, 5),
        "Under an unknown distribution, the printed sum is wrong for every prediction.",
    ),
    _erratum(
        "normalizing-weights",
        "HF section 3.3",
        "The weights that give (8) are (i − 1)/(m − 1), not (i − 1)/m.",
        check_normalizing_weights,
        "exhaustive",
        range(2, 5),
        "Every ranking and target. The printed weights are right only at position 1.",
    ),
    _erratum(
        "tied-votes",
        "HF Theorem 1",
        "The condition on the ranking must be strict on both sides: with a tie, none meets it.",
        check_tied_votes,
        "exhaustive",
        range(2, 5),
        "Every ranking, against one relation for every weak order of the votes.",
    ),
    _erratum(
        "lemma-6-sum",
        "HF Lemma 6",
        "The expected position is a sum over the rankings τ, not over j ≠ i.",
        check_lemma_6_sum,
        "symbolic",
        range(2, 5),
        "Under an unknown distribution, the printed sum is wrong whichever τ is meant.",
    ),
    _erratum(
        "square",
        "HF appendix, last paragraph",
        "The last term simplifies to (s_i − τ'(i))², with the square.",
        check_square,
        "symbolic",
        range(2, 4),
        "Every prediction, as a polynomial in an unknown distribution.",
    ),
    _erratum(
        "positivity",
        "HF, after (21)",
        "The solution is unique without R > 0. The printed hypothesis is not false, but needless.",
        check_positivity,
        "exhaustive",
        range(2, 5),
        "Every tournament has zeros and one solution. `coupling-unique` covers all relations.",
    ),
    _erratum(
        "ulam-example",
        "HF section 5.2",
        "The pair (18) does not show that Ulam's distance cannot be minimised. Another pair does.",
        check_ulam_example,
        "witness",
        range(4, 5),
        "By brute force, each distribution of (18) has 20 optima, and they share 16.",
    ),
    _erratum(
        "signs",
        "CV, one-versus-one",
        "The signs of g*, Y and N* disagree. They agree if +1 always means that the first wins.",
        check_signs,
        "exhaustive",
        range(2, 5),
        "One η for every strict order. As printed, g* is the worst classifier of Y, and the "
        "greatest N* belongs to the least likely label.",
    ),
    _erratum(
        "ovo-score",
        "CV, before (2)",
        "The one-versus-one score is a permutation only if the duels are transitive.",
        check_ovo_score,
        "exhaustive",
        range(3, 6),
        "Every tournament.",
    ),
    _erratum(
        "margin-factor",
        "CV, after Assumption 2",
        "The factor 1/H is true but never attained. The best factor is 1/(2H).",
        check_margin_factor,
        "witness",
        range(2, 5),
        "A ranking mixed with its reverse attains 1/(2H). `copeland` shows that it always holds.",
    ),
)
