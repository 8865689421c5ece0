"""Wrong implementations, each with the claims that must fail on it."""

from fractions import Fraction
from itertools import combinations, permutations

import exactrank as er
from exactrank import Distribution, Optima, Ranking, Relation
from exactrank.fast.choice import coupling_system
from exactrank.relation import relation_of
from exactrank.scalar import HALF


def inverse(ranking):
    return Ranking.from_positions([label + 1 for label in ranking.order])


def transpose(relation):
    return relation_of(relation.labels, lambda a, b: relation[b, a])


def inverted(loss):
    return lambda predicted, true: loss(inverse(predicted), inverse(true))


def inverted_prediction(loss):
    return lambda predicted, *rest, **options: loss(inverse(predicted), *rest, **options)


def transposed(function):
    return lambda relation, *rest: function(transpose(relation), *rest)


def changed(aggregate, change):
    def wrong(*arguments, **options):
        optima = aggregate(*arguments, **options)
        return Optima.from_rankings(change(optima), labels=optima.labels)

    return wrong


def reversed_sort(aggregate):
    return changed(aggregate, lambda optima: [ranking.reversed() for ranking in optima])


def first_only(aggregate):
    return changed(aggregate, lambda optima: [optima.first()])


def one_direction(predicted, true):
    pairs = combinations(sorted(true.order), 2)
    return sum(true.prefers(j, i) and predicted.prefers(i, j) for i, j in pairs)


def unweighted(distribution, loss, predicted):
    return sum(loss(predicted, y) for y in distribution.outcomes)


def one_sort(relation):
    return er.sort_by_probability(er.couple(relation))


def normalised_votes(relation):
    m = len(relation.labels)
    return Distribution({a: s * 2 / (m * (m - 1)) for a, s in er.weighted_votes(relation).items()})


def spread_evenly(p, *, without):
    share = p.probability(without) / (len(p.outcomes) - 1)
    return Distribution({a: x + share for a, x in p.items() if a != without})


def votes_with_a_draw_as(worth):
    def votes(r):
        return {
            a: sum(worth if r[a, b] == HALF else r[a, b] > HALF for b in r.labels if b != a)
            for a in r.labels
        }

    return votes


def margin_of_decided_duels(r):
    margins = [abs(r[pair] - HALF) for pair in combinations(r.labels, 2)]
    return min(filter(None, margins), default=HALF)


def has_no_strict_cycle(r):
    return not any(min(r[a, b], r[b, c], r[c, a]) > HALF for a, b, c in permutations(r.labels, 3))


def rounded_votes(relation):
    votes = er.weighted_votes(relation)
    return {a: round(x, 3) if isinstance(x, Fraction) else x for a, x in votes.items()}


def risk_without_numeric_draws(relation, predicted):
    terms = [relation[b, a] for a, b in combinations(predicted.order, 2)]
    return sum(r for r in terms if not (isinstance(r, Fraction) and r == HALF))


class WorstFirst(er.PlackettLuce):
    def probability(self, ranking):
        return super().probability(ranking.reversed())


class TransposedDuels(er.PlackettLuce):
    def marginals(self):
        return transpose(super().marginals())


NEGATIVE = "negative-zero-one negative-footrule negative-hamming negative-cayley negative-ulam"

# The mistake, the function that has it, the wrong function, and the claims that must fail.
PLANTED = [
    ("inverted", "spearman", inverted(er.spearman), "theorem-1 erratum-square"),
    ("not-squared", "spearman", er.footrule, "lemma-5 theorem-1 top-label-example"),
    ("inverted", "footrule", inverted(er.footrule), "negative-footrule"),
    ("inverted", "kendall", inverted(er.kendall), "theorem-2 erratum-kendall-risk"),
    ("one-direction", "kendall", one_direction, "theorem-2 erratum-discordant-pairs"),
    ("doubled", "kendall", lambda s, t: 2 * er.kendall(s, t), "copeland erratum-margin-factor"),
    ("squared", "kendall", lambda s, t: er.kendall(s, t) ** 2, "borda-approximation"),
    ("adjacent-swaps", "cayley", er.kendall, "negative-cayley"),
    ("inverted", "ulam", inverted(er.ulam), "negative-ulam erratum-ulam-example"),
    ("half-inverted", "hamming", inverted_prediction(er.hamming), "negative-hamming"),
    ("accuracy", "zero_one", lambda s, t: int(s == t), "negative-zero-one"),
    ("inverted", "position_error", inverted_prediction(er.position_error), "theorem-3"),
    (
        "over-m",
        "normalized_position_error",
        lambda s, y: Fraction(s.position(y) - 1, len(s)),
        "theorem-3 erratum-normalizing-weights",
    ),
    (
        "by-label",
        "weighted_position_error",
        lambda s, y, weights: weights[y],
        "position-variants erratum-normalizing-weights",
    ),
    ("off-by-one", "top_k", lambda s, y, k: int(s.position(y) >= k), "position-variants ovo"),
    (
        "target-is-free",
        "search_cost",
        lambda s, y, costs: er.search_cost(s, y, costs) - costs[y],
        "position-variants",
    ),
    ("last", "first_target_error", er.last_target_error, "multilabel"),
    ("position", "last_target_error", lambda s, ys: max(map(s.position, ys)), "multilabel"),
    ("unweighted", "expected_loss", unweighted, "theorem-1 theorem-2 top-label-example"),
    ("ties-dropped", "risk_minimizers", first_only(er.risk_minimizers), f"theorem-1 {NEGATIVE}"),
    (
        "transposed",
        "marginals",
        lambda p: transpose(er.marginals(p)),
        "lemma-6 theorem-1 theorem-2 btlp borda-approximation erratum-lemma-6-sum",
    ),
    (
        "last-label",
        "top_label_distribution",
        lambda p: Distribution((tau.order[-1], x) for tau, x in p.items()),
        "top-label-example btlp",
    ),
    (
        "transposed",
        "relation_from_pairs",
        lambda pairs: transpose(Relation.from_pairs(pairs)),
        "erratum-reciprocal",
    ),
    ("worst-first", "plackett_luce", WorstFirst, "btlp"),
    ("transposed", "plackett_luce", TransposedDuels, "btlp ovo erratum-signs"),
    ("transposed", "weighted_votes", transposed(er.weighted_votes), "lemma-6 theorem-1"),
    (
        "reversed",
        "weighted_voting",
        reversed_sort(er.weighted_voting),
        "theorem-1 borda-approximation",
    ),
    ("hard-votes", "weighted_voting", er.copeland, "theorem-1"),
    (
        "ties-dropped",
        "weighted_voting",
        first_only(er.weighted_voting),
        "theorem-1 erratum-tied-votes",
    ),
    ("losses", "hard_votes", transposed(er.hard_votes), "erratum-signs"),
    ("reversed", "copeland", reversed_sort(er.copeland), "copeland ovo"),
    ("soft-votes", "copeland", er.weighted_voting, "copeland"),
    ("always", "is_strictly_transitive", lambda relation: True, "erratum-ovo-score"),
    ("doubled", "margin", lambda r: 2 * er.margin(r), "copeland erratum-margin-factor"),
    (
        "transposed",
        "kendall_risk",
        transposed(er.kendall_risk),
        "theorem-2 copeland erratum-kendall-risk",
    ),
    ("voting", "kemeny", er.weighted_voting, "theorem-2 copeland"),
    ("ties-dropped", "kemeny", first_only(er.kemeny), "theorem-2"),
    (
        "reversed",
        "sort_by_probability",
        reversed_sort(er.sort_by_probability),
        "theorem-3 conditioning top-label-example",
    ),
    (
        "times-cost",
        "sort_by_probability_over_cost",
        lambda p, costs: Optima.from_scores({a: x * costs[a] for a, x in p.items()}),
        "position-variants",
    ),
    ("spread-evenly", "condition", spread_evenly, "conditioning"),
    ("transposed", "coupling_system", transposed(coupling_system), "coupling-unique lemma-4"),
    ("votes", "couple", normalised_votes, "coupling-unique lemma-4 erratum-positivity"),
    ("ties-dropped", "iterated_choice", first_only(er.iterated_choice), "conditioning"),
    ("solves-once", "ric_p", one_sort, "lemma-4"),
    ("transposed", "ric_p", transposed(er.ric_p), "lemma-4 conditioning"),
    ("draw-is-a-win", "hard_votes", votes_with_a_draw_as(1), "copeland"),
    (
        "draw-is-a-loss",
        "copeland",
        lambda r: Optima.from_scores(votes_with_a_draw_as(0)(r)),
        "copeland",
    ),
    ("draws-ignored", "margin", margin_of_decided_duels, "copeland"),
    ("draws-ignored", "is_strictly_transitive", has_no_strict_cycle, "copeland"),
    ("rounded", "weighted_votes", rounded_votes, "theorem-1"),
    ("skips-draws-in-numbers", "kendall_risk", risk_without_numeric_draws, "theorem-2"),
    ("capped", "hamming", lambda s, t: min(er.hamming(s, t), 4), "definitions"),
]
