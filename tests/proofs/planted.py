"""Wrong implementations, each with the claims that must fail on it."""

from fractions import Fraction
from itertools import combinations

import exactrank as er
from exactrank import Distribution, Ranking, Relation
from exactrank.fast.coupling import coupling_system
from exactrank.optima import ListedOptima, SortedOptima
from exactrank.relation import relation_of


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
        return ListedOptima(optima.labels, change(optima))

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
        lambda p, costs: SortedOptima({a: x * costs[a] for a, x in p.items()}),
        "position-variants",
    ),
    ("spread-evenly", "condition", spread_evenly, "conditioning"),
    ("transposed", "coupling_system", transposed(coupling_system), "coupling-unique lemma-4"),
    ("votes", "couple", normalised_votes, "coupling-unique lemma-4 erratum-positivity"),
    ("ties-dropped", "iterated_choice", first_only(er.iterated_choice), "conditioning"),
    ("solves-once", "ric_p", one_sort, "lemma-4"),
    ("transposed", "ric_p", transposed(er.ric_p), "lemma-4 conditioning"),
]
