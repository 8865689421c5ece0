"""CV's results: the BTLP model, Copeland's rule under transitivity, and one-versus-one."""

import random
from fractions import Fraction
from itertools import combinations, permutations

from exactrank import Distribution, Optima, Ranking, Relation
from exactrank.scalar import HALF
from exactrank_proofs import families
from exactrank_proofs.claims.statement import Cases, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    Formula,
    polynomials,
    positives,
    same,
)
from exactrank_proofs.implementation import Implementation

MAX_SYMBOLIC_SUM = 4
MARGINS = (families.TINY, Fraction(1, 100), Fraction(1, 7), Fraction(1, 3), HALF)


def _check_btlp_by_induction(code: Implementation, m: int) -> Cases:
    """Definition 3 draws the top label by η and recurs, and the pairs' formula survives a step."""
    [eta] = positives("eta", count=m, factored=True)
    known: dict[tuple[int, ...], Formula | int] = {(a,): 1 for a in range(m)}
    for labels in families.subsets(m):
        model, mass = code.plackett_luce({a: eta[a] for a in labels}), sum(eta[a] for a in labels)
        for order in permutations(labels):
            known[order] = model.probability(Ranking.from_order(order))
            recurs = same(known[order], eta[order[0]] / mass * known[order[1:]])
            require(recurs, "the probability of {} is {}", order, known[order])
            yield
    [w] = positives("eta", count=m)
    for labels in families.subsets(m):
        relation = code.plackett_luce({a: w[a] for a in labels}).marginals()
        mass = sum(w[a] for a in labels)
        for a, b in combinations(labels, 2):
            duel = w[a] / (w[a] + w[b])
            # Either a is drawn first, or a third label is and the smaller model decides.
            step = w[a] + (mass - w[a] - w[b]) * duel
            holds = same(relation[a, b], duel) and same(step, mass * duel)
            require(holds, "p({}, {}) is wrong", a, b)
            yield


def _check_btlp_by_summing(code: Implementation, m: int) -> Cases:
    [eta] = positives("eta", count=m)
    p = code.plackett_luce(dict(enumerate(eta))).distribution()
    top, relation = code.top_label_distribution(p), code.marginals(p)
    for a in range(m):
        require(same(top.probability(a), eta[a] / sum(eta)), "P({} first) is wrong in {}", a, top)
        yield
    for a, b in permutations(range(m), 2):
        holds = same(relation[a, b], eta[a] / (eta[a] + eta[b]))
        require(holds, "P({} before {}) is {}", a, b, relation[a, b])
        yield


@claim("btlp", "CV Lemma 4", "symbolic", range(2, 7))
def btlp(code: Implementation, m: int) -> Cases:
    """Under the BTLP model with weights η > 0, the top label has the law η, and a comes before b
    with probability η_a / (η_a + η_b).

    For unknown η and every ranking of every subset of labels, `PlackettLuce` obeys the recursion of
    CV's Definition 3, and the formula for pairs survives the inductive step. Up to m = 4,
    `marginals` and `top_label_distribution` also sum all m! terms.
    """
    yield from _check_btlp_by_induction(code, m)
    if m <= MAX_SYMBOLIC_SUM:
        yield from _check_btlp_by_summing(code, m)


def _require_a_draw_to_count(
    code: Implementation, margins: dict[tuple[int, int], Fraction]
) -> None:
    """One drawn duel breaks both of CV's assumptions, and is worth half a win to each side."""
    drawn = Relation.from_pairs({pair: HALF + h for pair, h in margins.items()})
    require(not code.is_strictly_transitive(drawn), "{} is called strictly transitive", drawn)
    require(code.margin(drawn) == 0, "the margin of {} is not 0", drawn)
    votes = dict.fromkeys(drawn.labels, Fraction(0))
    for (a, b), h in margins.items():
        votes[a] += 1 if h else HALF
        votes[b] += 0 if h else HALF
    require(code.hard_votes(drawn) == votes, "the hard votes of {} are not {}", drawn, votes)
    require_optima(code.copeland(drawn), Optima.from_scores(votes), "copeland", drawn)


@claim("copeland", "CV, Assumptions 1 and 2", "symbolic", range(2, 8))
def copeland(code: Implementation, m: int) -> Cases:
    """Under strict stochastic transitivity with margin H, Copeland's ranking is the one Kemeny
    optimum. Any ranking's excess risk is at least 2H times its Kendall distance from it.

    Name the labels in the order of the majorities; this takes (17) not to depend on names, as
    `theorem-2` shows. For unknown margins, every ranking's excess is twice the sum of those that it
    goes against. `copeland` and `kemeny` run on one relation for every such order, and
    the hard votes, `copeland` and the tests of both assumptions also meet it with a drawn duel.
    """
    pairs = list(combinations(range(m), 2))
    h = dict(zip(pairs, *polynomials("h", count=len(pairs)), strict=True))
    relation = Relation.from_pairs({pair: h[pair] + HALF for pair in pairs})
    majority = families.rankings(m)[0]
    least = code.kendall_risk(relation, majority)
    for predicted in families.rankings(m):
        upset = [(a, b) for a, b in pairs if predicted.prefers(b, a)]
        excess = code.kendall_risk(relation, predicted) - least
        require(same(excess, 2 * sum(h[pair] for pair in upset)), "{} pays {}", predicted, excess)
        require(code.kendall(predicted, majority) == len(upset), "{} is miscounted", predicted)
        yield
    rng = random.Random(m)
    for majority in families.rankings(m):
        margins = {pair: rng.choice(MARGINS) for pair in combinations(majority.order, 2)}
        given = Relation.from_pairs({pair: HALF + x for pair, x in margins.items()})
        given = given.restricted_to(range(m))
        require(code.is_strictly_transitive(given), "{} is called intransitive", given)
        require(code.margin(given) == min(margins.values()), "the margin of {} is wrong", given)
        require_optima(code.copeland(given), [majority], "copeland", given)
        require_optima(code.kemeny(given), [majority], "kemeny", given)
        for pair in margins if m <= 4 else [rng.choice(list(margins))]:
            _require_a_draw_to_count(code, margins | {pair: Fraction(0)})
        yield


def _check_bayes_duels(code: Implementation, m: int) -> Cases:
    [eta] = positives("eta", count=m)
    relation = code.plackett_luce(dict(enumerate(eta))).marginals()
    for a, b in permutations(range(m), 2):
        same_sign = same((2 * relation[a, b] - 1) * (eta[a] + eta[b]), eta[a] - eta[b])
        require(same_sign, "the duel of {} and {} does not go to the likelier", a, b)
        yield
    for bayes in families.rankings(m):
        p = Distribution.from_weights({a: m + 1 - bayes.position(a) for a in range(m)})
        duels = code.plackett_luce(dict(p.items())).marginals()
        require_optima(code.copeland(duels), [bayes], "copeland", duels)
        require_optima(code.sort_by_probability(p), [bayes], "sort_by_probability", p)
        yield


def _check_union_bound(code: Implementation, m: int) -> Cases:
    duels = {bayes: frozenset(combinations(bayes.order, 2)) for bayes in families.rankings(m)}
    for tournament in families.tournaments(m):
        optima = code.copeland(families.certain(tournament, m))
        predicted = optima.first() if optima.count == 1 else None  # a tie counts as an error
        for bayes, right in duels.items():
            holds = (predicted != bayes) <= len(tournament - right)
            require(holds, "all duels agree with {}, and copeland gives {}", bayes, optima)
            yield


def _check_top_k_bound(code: Implementation, m: int) -> Cases:
    """The bound is linear in η, so it is enough that it holds for each single target."""
    for k in range(1, m + 1):
        seen = {
            (frozenset(tau.order[:k]), tuple(code.top_k(tau, y, k) for y in range(m)))
            for tau in families.rankings(m)
        }
        for top, losses in seen:
            for bayes_top, bayes_losses in seen:
                excess = max(x - y for x, y in zip(losses, bayes_losses, strict=True))
                require(excess <= (top != bayes_top), "top-{} has an excess of {}", k, excess)
                yield


@claim("ovo", "CV (2) and the proof of Proposition 7", "exhaustive", range(2, 6))
def ovo(code: Implementation, m: int) -> Cases:
    """For distinct η > 0, the Bayes duels give the Bayes ranking. The one-versus-one ranking is
    wrong only if a duel is, which gives the union bound (2). The top-k excess risk is at most the
    probability that the top-k sets differ.

    For unknown η, each duel goes to the likelier label. The union bound is checked for every
    tournament against every Bayes ranking, and the top-k bound for every k, target and pair of
    rankings. Both hold at each instance, and so in expectation.
    """
    yield from _check_bayes_duels(code, m)
    yield from _check_union_bound(code, m)
    yield from _check_top_k_bound(code, m)
