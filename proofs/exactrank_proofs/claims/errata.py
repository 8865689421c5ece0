"""Misprints in the papers, and two statements that are true but can be sharpened.

The printed forms are written out here. The corrected ones are compared with the library.
"""

from fractions import Fraction
from itertools import combinations, permutations, product

from exactrank import Distribution, Ranking
from exactrank.scalar import HALF, total
from exactrank_proofs import families
from exactrank_proofs.claims import coupling, negative, spearman
from exactrank_proofs.claims.statement import Cases, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    any_distribution,
    polynomials,
    same,
)
from exactrank_proofs.families import rankings
from exactrank_proofs.implementation import Implementation

PRINTED_HOLDS = "the printed form holds"


@claim("erratum-discordant-pairs", "HF (6)", "exhaustive", range(2, 5))
def discordant_pairs(code: Implementation, m: int) -> Cases:
    """Kendall's distance counts discordant pairs in both directions, not in one.

    Every pair of rankings. As printed, a ranking's reverse can be at distance 0.
    """

    def printed(predicted: Ranking[int], true: Ranking[int]) -> int:
        pairs = combinations(range(m), 2)
        return sum(true.prefers(j, i) and predicted.prefers(i, j) for i, j in pairs)

    for predicted, true in product(rankings(m), repeat=2):
        both = printed(predicted, true) + printed(true, predicted)
        require(code.kendall(predicted, true) == both, "kendall({}, {}) is off", predicted, true)
        yield
    true, opposite = rankings(m)[0], rankings(m)[-1]
    require(printed(opposite, true) == 0 < code.kendall(opposite, true), PRINTED_HOLDS)


@claim("erratum-reciprocal", "HF (11)", "symbolic", range(2, 5))
def reciprocal(code: Implementation, m: int) -> Cases:
    """For i > j the relation is 1 − M_ji, not 1 − M_ij.

    Every pair of labels, under an unknown distribution.
    """
    models = code.marginals(any_distribution(rankings(m)))
    relation = code.relation_from_pairs({pair: models[pair] for pair in combinations(range(m), 2)})
    for j, i in combinations(range(m), 2):
        require(not same(1 - models[i, j], models[i, j]), PRINTED_HOLDS)
        holds = same(relation[i, j], 1 - models[j, i]) and same(relation[i, j], models[i, j])
        require(holds, "R({}, {}) is off", i, j)
        yield


@claim("erratum-kendall-risk", "HF (17), last line", "symbolic", range(2, 5))
def kendall_risk(code: Implementation, m: int) -> Cases:
    """Kendall risk sums P(j before i), not P(i before j), and over all i predicted before j.

    Under an unknown distribution, the printed sum is wrong for every prediction.
    """
    p = any_distribution(rankings(m))
    r = code.marginals(p)
    for predicted in rankings(m):
        risk = code.expected_loss(p, code.kendall, predicted)
        printed = sum(r[i, j] for i, j in combinations(range(m), 2) if predicted.prefers(i, j))
        corrected = sum(r[j, i] for i, j in permutations(range(m), 2) if predicted.prefers(i, j))
        require(not same(risk, printed), PRINTED_HOLDS)
        holds = same(risk, corrected) and same(risk, code.kendall_risk(r, predicted))
        require(holds, "(17) fails for {}", predicted)
        yield


@claim("erratum-normalizing-weights", "HF section 3.3", "exhaustive", range(2, 5))
def normalizing_weights(code: Implementation, m: int) -> Cases:
    """The weights that give (8) are (i − 1)/(m − 1), not (i − 1)/m.

    Every ranking and target. The printed weights are right only at position 1.
    """
    printed, corrected = ([Fraction(i, n) for i in range(m)] for n in (m, m - 1))
    for predicted, y in product(rankings(m), range(m)):
        error = code.normalized_position_error(predicted, y)
        holds = code.weighted_position_error(predicted, y, corrected) == error
        require(holds, "(8) is off for {} and the target {}", predicted, y)
        if y != predicted.order[0]:
            require(code.weighted_position_error(predicted, y, printed) != error, PRINTED_HOLDS)
        yield


@claim("erratum-tied-votes", "HF Theorem 1", "exhaustive", range(2, 5))
def tied_votes(code: Implementation, m: int) -> Cases:
    """The condition on the ranking must be strict on both sides: with a tie, none meets it.

    Every ranking, against one relation for every weak order of the votes.
    """
    pairs = list(permutations(range(m), 2))
    for tiers in families.weak_orders(range(m)):
        relation = spearman.relation_with_votes(families.levels(tiers))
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


@claim("erratum-lemma-6-sum", "HF Lemma 6", "symbolic", range(2, 5))
def lemma_6_sum(code: Implementation, m: int) -> Cases:
    """The expected position is a sum over the rankings τ, not over j ≠ i.

    Under an unknown distribution, the printed sum is wrong whichever τ is meant.
    """
    p = any_distribution(rankings(m))
    votes = code.weighted_votes(code.marginals(p))
    for i in range(m):
        terms = [x * tau.position(i) for tau, x in p.items()]
        require(not any(same(m - votes[i], (m - 1) * term) for term in terms), PRINTED_HOLDS)
        require(same(m - votes[i], sum(terms)), "s_{} is not the expected position", i)
        yield


@claim("erratum-square", "HF appendix, last paragraph", "symbolic", range(2, 4))
def square(code: Implementation, m: int) -> Cases:
    """The last term simplifies to (s_i − τ'(i))², with the square.

    Every prediction, as a polynomial in an unknown distribution.
    """
    [free] = polynomials("p", count=len(rankings(m)) - 1)
    p = Distribution(zip(rankings(m), [*free, 1 - total(free)], strict=True))
    s = {i: m - votes for i, votes in code.weighted_votes(code.marginals(p)).items()}
    c = sum(x * (tau.position(i) - s[i]) ** 2 for tau, x in p.items() for i in s)
    for predicted in rankings(m):
        risk = code.expected_loss(p, code.spearman, predicted)
        offsets = [s[i] - predicted.position(i) for i in s]
        require(not same(risk, c + sum(offsets)), PRINTED_HOLDS)
        require(same(risk, c + sum(x**2 for x in offsets)), "the risk of {} is off", predicted)
        yield


@claim("erratum-positivity", "HF, after (21)", "exhaustive", range(2, 5))
def positivity(code: Implementation, m: int) -> Cases:
    """The solution is unique without R > 0. The printed hypothesis is not false, but needless.

    Every tournament has zeros and one solution. `coupling-unique` covers all relations.
    """
    for tournament in families.tournaments(m):
        relation = families.certain(tournament, m)
        require(min(relation[0, 1], relation[1, 0]) == 0, "the hypothesis is met")
        require(coupling.system_determinant(code, relation), "{} is singular", relation)
        coupling.require_solution(code, relation)
        yield


@claim("erratum-ulam-example", "HF section 5.2", "witness", range(4, 5))
def ulam_example(code: Implementation, m: int) -> Cases:
    """The pair (18) does not show that Ulam's distance cannot be minimised. Another pair does.

    By brute force, each distribution of (18) has 20 optima, and they share 16.
    """
    for pair, counts in ((negative.PAIR_18, (20, 20, 16)), (negative.ULAM_PAIR, (2, 1, 0))):
        p, q = negative.distributions(pair, m)
        require(code.marginals(p) == code.marginals(q), "{} differ in marginals", pair)
        first, second = (set(code.risk_minimizers(side, code.ulam)) for side in (p, q))
        found = len(first), len(second), len(first & second)
        require(found == counts, "{} have {} and {} optima, and share {}", pair, *found)
        yield


@claim("erratum-signs", "CV, one-versus-one", "exhaustive", range(2, 5))
def signs(code: Implementation, m: int) -> Cases:
    """The signs of g*, Y and N* disagree. They agree if +1 always means that the first wins.

    One η for every strict order. As printed, g* is the worst classifier of Y, and the greatest N*
    belongs to the least likely label.
    """
    for bayes in rankings(m):
        eta = {k: Fraction(m + 1 - bayes.position(k)) for k in range(m)}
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


@claim("erratum-ovo-score", "CV, before (2)", "exhaustive", range(3, 6))
def ovo_score(code: Implementation, m: int) -> Cases:
    """The one-versus-one score is a permutation only if the duels are transitive.

    Every tournament.
    """
    failures = 0
    for tournament in families.tournaments(m):
        relation = families.certain(tournament, m)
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


@claim("erratum-margin-factor", "CV, after Assumption 2", "witness", range(2, 5))
def margin_factor(code: Implementation, m: int) -> Cases:
    """The factor 1/H is true but never attained. The best factor is 1/(2H).

    A ranking mixed with its reverse attains 1/(2H). `copeland` shows that it always holds.
    """
    for h in (Fraction(1, 10), Fraction(1, 4), HALF):
        best, *others = rankings(m)
        p = Distribution({best: HALF + h, best.reversed(): HALF - h})
        margin = code.margin(code.marginals(p))
        least = code.expected_loss(p, code.kendall, best)
        excess = min(code.expected_loss(p, code.kendall, other) for other in others) - least
        require(excess / margin > 1, "the printed bound is attained or broken at H = {}", h)
        require(excess / (2 * margin) == 1, "the least excess at H = {} is {}", h, excess)
        yield
