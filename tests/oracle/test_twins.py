"""Mistakes of kinds that ranking libraries have shipped, each beside its right twin.

Each mistake is caught at the default budget. EXACTRANK_FULL=1 tries 5 seeds on it and 20 on its
twin, which then meets the default sizes too.
"""

# The table has one case a line.
# ruff: noqa: E501

import math
import os
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import accumulate, combinations

import numpy as np
import pytest
from scipy import stats

from exactrank import Relation, kemeny_search
from exactrank.oracle import CheckFailedError, check
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.operations import OPERATIONS
from tests.oracle import implementations as right

FULL = bool(os.environ.get("EXACTRANK_FULL"))
PLACES = {"rankings": "positions", "base": 0, "arrays": True}
SCORES = {"returns": "scores"}


def pearson(x, y):
    return np.corrcoef(x, y)[0, 1]


def rho(x, y, method="average"):
    return pearson(stats.rankdata(x, method), stats.rankdata(y, method))


def rho_by_formula(x, y):
    return 1 - 6 * ((stats.rankdata(x) - stats.rankdata(y)) ** 2).sum() / (len(x) ** 3 - len(x))


def agreement(x, y):
    return sum(((a > b) - (a < b)) * ((c > d) - (c < d)) for (a, c), (b, d) in combinations(zip(x, y, strict=True), 2))  # fmt: skip


def tau_a(x, y):
    return agreement(x, y) / math.comb(len(x), 2)


def gamma(x, y):
    pairs = combinations(zip(x, y, strict=True), 2)
    return agreement(x, y) / sum(a != b and c != d for (a, c), (b, d) in pairs)


def tau_b(x, y, dtype=float):
    untied = [sum(a != b for a, b in combinations(side, 2)) for side in (x, y)]
    return agreement(x, y) / math.sqrt(abs(np.prod(untied, dtype=dtype)))


def tau_b_of_many(x, y, dtype=np.int64):
    """The pairs within each tie are counted in `dtype`."""
    sizes = [np.unique(side, return_counts=True)[1] for side in (x, y)]
    right, own = (
        math.prod(math.comb(len(x), 2) - int((t.astype(d) * (t - 1).astype(d) // 2).sum()) for t in sizes)
        for d in (np.int64, dtype)
    )  # fmt: skip
    return stats.kendalltau(x, y).statistic * math.sqrt(right / own)


def tau_c(x, y, levels=min):
    q = levels(len(set(x)), len(set(y)))
    return 2 * q * agreement(x, y) / (len(x) ** 2 * (q - 1))


def tiers(scores, relevance):
    found = {}
    for score, grade in zip(scores, relevance, strict=True):
        found.setdefault(score, []).append(grade)
    return [found[score] for score in sorted(found, reverse=True)]


def in_order(scores, relevance):
    return [grade for tier in tiers(scores, relevance) for grade in tier]


def mean_gains(scores, relevance, gain):
    means = [(sum(map(gain, tier)) / len(tier), tier) for tier in tiers(scores, relevance)]
    return [mean for mean, tier in means for _ in tier]


def discounted(gains, k):
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains[:k], 1))


def dcg(scores, relevance, k, gain=float):
    return discounted(mean_gains(scores, relevance, gain), k)


def ndcg(scores, relevance, k, gain=float):
    return dcg(scores, relevance, k, gain) / dcg(relevance, relevance, k, gain)


def precision(scores, relevance, k):
    return sum(mean_gains(scores, relevance, bool)[:k]) / k


def recall(scores, relevance, k):
    return k * precision(scores, relevance, k) / sum(map(bool, relevance))


def hit(scores, relevance, k):
    return any(in_order(scores, relevance)[:k])


def reciprocal_rank(scores, relevance, k):
    return next((1 / i for i, grade in enumerate(in_order(scores, relevance)[:k], 1) if grade), 0)


def average_precision(scores, relevance, k, divisor=None):
    places = [i for i, grade in enumerate(in_order(scores, relevance)[:k], 1) if grade]
    return sum(n / i for n, i in enumerate(places, 1)) / (divisor or sum(map(bool, relevance)))


def coverage(scores, relevance, best=False):
    least = min(score for score, grade in zip(scores, relevance, strict=True) if grade)
    tie = [grade for score, grade in zip(scores, relevance, strict=True) if score == least]
    relevant = sum(map(bool, tie))
    within = relevant if best else relevant * (len(tie) + 1) / (relevant + 1)
    return sum(score > least for score in scores) + within


def misordered(scores, relevance, tie=0.5):
    good, bad = scores[relevance > 0, None], scores[relevance == 0]
    return ((good < bad).sum() + tie * (good == bad).sum()) / (good.size * bad.size)


def misordered_by_ranks(scores, relevance, dtype=np.int64):
    good, bad = dtype((relevance > 0).sum()), dtype((relevance == 0).sum())
    return (stats.rankdata(scores)[relevance == 0].sum() - math.comb(bad + 1, 2)) / (good * bad)


def tally(m, ballots, voters, last=False, dtype=np.int64):
    wins = np.zeros((m, m), dtype=dtype)
    for ballot, count in zip(ballots, voters, strict=True):
        place = np.full(m, m if last else np.nan)
        for i, tier in enumerate(ballot):
            place[tier] = i
        wins += ((place[:, None] < place) * count).astype(dtype)
    return wins


def borda(m, ballots, voters, last=False):
    wins = tally(m, ballots, voters, last)
    return (sum(voters) * (m - 1) + (wins - wins.T).sum(axis=1)) / 2


def borda_of_those_named(m, ballots, voters):
    named = {label for ballot in ballots for tier in ballot for label in tier}
    return [score * (label in named) for label, score in enumerate(borda(m, ballots, voters, True))]


def net_duels(m, ballots, voters):
    wins = tally(m, ballots, voters)
    return np.sign(wins - wins.T).sum(axis=1)


def searched(matrix):
    rows = [list(map(Fraction, row)) for row in matrix]
    return kemeny_search(Relation(range(len(rows)), rows)).ranking


def searched_ballots(m, ballots, voters):
    wins, n = tally(m, ballots, voters), sum(voters)
    return searched([[Fraction(n + lead, 2 * n) for lead in row] for row in (wins - wins.T).tolist()])  # fmt: skip


def local_search(matrix, restarts=20):
    """Moves one label at a time to its best place, from random orders."""
    m, rng, found = len(matrix), random.Random(0), []
    lead = (np.array(matrix) - np.transpose(matrix)).tolist()
    for _ in range(restarts):
        order, moved = rng.sample(range(m), m), True
        while moved:
            moved = False
            for label in range(m):
                now = order.index(label)
                order.remove(label)
                costs = list(accumulate((lead[label][other] for other in order), initial=0))
                best = costs.index(min(costs)) if min(costs) < costs[now] else now
                order.insert(best, label)
                moved |= best != now
        found.append(order)
    return min(found, key=lambda order: right.kemeny_cost(matrix, order))


def plackett_luce(weights, top):
    left = accumulate((weights[label] for label in top), lambda a, b: a - b, initial=sum(weights))
    return math.prod(weights[label] / rest for label, rest in zip(top, left, strict=False))


def plackett_luce_from_the_wrong_end(weights, top):
    drawn = [weights[label] for label in top]
    return math.prod(w / so_far for w, so_far in zip(drawn, accumulate(drawn), strict=True))


def gradient(weights, top, remove=True):
    left, result = np.array(weights), np.zeros(len(weights))
    for label in top:
        result -= left / left.sum()
        result[label] += 1
        left[label] *= not remove
    return result


def mallows(center, phi, ranking, geometric=lambda phi, n: sum(phi**i for i in range(n))):
    total = math.prod(geometric(phi, n) for n in range(1, len(center) + 1))
    return phi ** right.kendall(ranking, center) / total


def tau_from_concordant(a, b, bits=64):
    pairs = math.comb(len(a), 2)
    concordant = (pairs - right.fast_kendall(a, b)) % 2**bits
    return (2 * concordant - pairs) / pairs


def tau_with_two_roots(a, b):
    pairs = math.comb(len(a), 2)
    return (pairs - 2 * right.fast_kendall(a, b)) / math.sqrt(pairs) / math.sqrt(pairs)


def footrules(a, b, whole_chunks=False):
    result = np.zeros(len(a))
    rows = len(a) // 256 * 256 if whole_chunks and len(a) > 256 else len(a)
    result[:rows] = np.abs(a - b)[:rows].sum(axis=1)
    return result


def fenwick_kendall(a, b, last=0):
    """For positions from 1. From 0 it never returns."""
    m, count = len(a), 0
    tree = [0] * (m + 1)
    for _, place in sorted(zip(a, b, strict=True), reverse=True):
        i = place
        while i > 0:
            count, i = count + tree[i], i - (i & -i)
        while place <= m + last:
            tree[place], place = tree[place] + 1, place + (place & -place)
    return count


def libsvm_coupling(relation):
    """Wu, Lin and Weng's second method, by their iteration, with libsvm's clipping and stop."""
    m = len(relation)
    r = np.clip(relation, 1e-7, 1 - 1e-7) * (1 - np.eye(m))
    q, p = np.diag((r**2).sum(axis=0)) - r * r.T, np.full(m, 1 / m)
    for _ in range(100):
        if np.abs(q @ p - p @ q @ p).max() < 0.005 / m:
            break
        for t in range(m):
            p[t] += (p @ q @ p - q[t] @ p) / q[t, t]
            p /= p.sum()
    return p


@dataclass
class Row:
    """`cause` is a part of the diagnosis, and "" if there must be none."""

    name: str
    op: str
    wrong: object
    twin: object
    cause: str | None = None
    options: dict | None = None


def floats(numbers, change):
    return [change(x) for x in numbers]


def exponential(grade):
    return 2.0**grade - 1


INDEX, EXPONENTIAL = {"ties": "index"}, {"gain": "exponential"}

ROWS = [
    Row("Pearson", "midrank_rho", pearson, rho, "Pearson's correlation"),
    Row("ties by index", "midrank_rho", partial(rho, method="ordinal"), rho, "broken by index"),
    Row("the least rank", "midrank_rho", partial(rho, method="min"), rho, "least rank"),
    Row("the formula", "midrank_rho", rho_by_formula, rho, "only without ties"),
    Row("tau-a", "tau_b", tau_a, tau_b, "those of tau_a"),
    Row("a 32-bit product", "tau_b", partial(tau_b, dtype=np.int32), tau_b, ""),
    Row("an epsilon", "tau_a", lambda x, y: tau_a(floats(x, lambda a: round(a, 12)), y), tau_a, ""),
    Row("gamma", "tau_a", gamma, tau_a, "Kruskal's gamma"),
    Row("the greater number of levels", "tau_c", partial(tau_c, levels=max), tau_c, ""),
    Row("in float32", "sort_scores", lambda x: np.argsort(-np.float32(np.clip(x, -1e38, 1e38))), right.by_score, "float32 is used"),
    Row("a sentinel", "sort_scores", lambda x: right.by_score(np.maximum(x, -1e30)), right.by_score, ""),
    Row("ascending", "sort_scores", np.argsort, right.by_score, "reversed order"),
    Row("min, ascending", "score_positions", partial(stats.rankdata, method="min"), lambda x: stats.rankdata(np.negative(x)), 'lower is better in scores, and then it is right with ties="min"'),
    Row("a tied target gets the best place", "coverage", partial(coverage, best=True), coverage, "a constant scorer would be perfect"),
    Row("the order of tied rows", "dcg", lambda s, r, k: discounted(in_order(s, r), k), dcg, 'ties="index"'),
    Row("the ideal of those retrieved", "ndcg", lambda s, r, k: dcg(s, r, k) / (discounted(sorted(in_order(s, r)[:k])[::-1], k) or 1), ndcg),
    Row("above 1", "ndcg", lambda s, r, k: dcg(s, r, k, exponential) / dcg(r, r, k), partial(ndcg, gain=exponential), None, EXPONENTIAL),
    Row("the other gain", "ndcg", ndcg, partial(ndcg, gain=exponential), 'gain="linear"', EXPONENTIAL),
    Row("the exponential gain", "dcg", partial(dcg, gain=exponential), dcg, 'gain="exponential"'),
    Row("a 64-bit gain", "ndcg", partial(ndcg, gain=lambda r: float(2 ** np.int64(r) - 1) or r), partial(ndcg, gain=exponential), "", EXPONENTIAL),
    Row("above 1", "average_precision", lambda s, r, k: average_precision(s, r, len(s), min(k, sum(map(bool, r)))), average_precision, "", INDEX),
    Row("capped", "average_precision", lambda s, r, k: average_precision(s, r, k, min(k, sum(map(bool, r)))), average_precision, 'divisor="capped"', INDEX),
    Row("scores of 0 or less dropped", "reciprocal_rank", lambda s, r, k: reciprocal_rank(s, [g * (x > 0) for x, g in zip(s, r, strict=True)], k), reciprocal_rank, "", INDEX),
    Row("k + 1", "hit", lambda s, r, k: hit(s, r, k + 1), hit, "one place too many", INDEX),
    Row("grades are added", "precision", lambda s, r, k: sum(mean_gains(s, r, int)[:k]) / k, precision, "adds up the grades"),
    Row("precision", "recall", precision, recall, "those of precision"),
    Row("a tie is wrong", "misordered_pairs", partial(misordered, tie=1), misordered, 'ties="worst"', {"arrays": True}),
    Row("32-bit counts", "tally", partial(tally, dtype=np.uint32), tally, ""),
    Row("256 ballots", "tally", lambda m, b, v: tally(m, b[:256], v[:256]), tally, ""),
    Row("a tie gets the lower score", "borda", lambda *x: tally(*x).sum(axis=1), borda, "nothing for a tie", SCORES),
    Row("short ballots", "borda", partial(borda, last=True), borda, 'unranked="last"', SCORES),
    Row("an alternative on no ballot", "borda", borda_of_those_named, partial(borda, last=True), "other scores", SCORES | {"unranked": "last"}),
    Row("wins less losses", "ballot_copeland", net_duels, lambda m, b, v: (net_duels(m, b, v) + m - 1) / 2, "wins less losses", SCORES),
    Row("local search", "ballot_kemeny", lambda *x: local_search(tally(*x), 5), searched_ballots, ""),
    Row("the wrong end", "plackett_luce_probability", plackett_luce_from_the_wrong_end, plackett_luce),
    Row("an epsilon", "plackett_luce_probability", lambda w, top: plackett_luce(floats(w, lambda x: x + 1e-15), top), plackett_luce),
    Row("the other sign", "plackett_luce_gradient", lambda w, top: -gradient(w, top), gradient, "negative logarithm"),
    Row("nothing is removed", "plackett_luce_gradient", partial(gradient, remove=False), gradient, ""),
    Row("0/0 at phi = 1", "mallows_probability", partial(mallows, geometric=lambda phi, n: (1 - phi**n) / (1 - phi)), mallows, ""),
    Row("0.9999999999999999", "kendall_tau", tau_with_two_roots, tau_from_concordant, "not always the nearest", PLACES | {"correctly_rounded": True}),
    Row("31 bits of concordant pairs", "kendall_tau", partial(tau_from_concordant, bits=31), tau_from_concordant, None, PLACES),
    Row("-1 above 16,385", "kendall_tau", lambda a, b: tau_from_concordant(a, b) if len(a) <= 16385 else -1, tau_from_concordant, "", PLACES),
    Row("eight rankings", "marginals", lambda y, p: right.marginals(y[:8], p[:8]), right.marginals, ""),
    Row("the last chunk", "footrule", partial(footrules, whole_chunks=True), footrules, "", PLACES | {"batched": True}),
    Row("20 restarts", "kemeny", local_search, searched, ""),
    Row("i < m", "kendall", partial(fenwick_kendall, last=-1), fenwick_kendall, "", {"rankings": "positions"}),
    Row("abridged text, as positions", "zero_one", lambda a, b: int(str(a) != str(b)), lambda a, b: (a != b).any(), "", PLACES),
    Row("abridged text, as orders", "zero_one", lambda a, b: int(str(a) != str(b)), lambda a, b: (a != b).any(), "", {"arrays": True}),
    Row("wins less losses", "copeland", lambda r: [2 * x - len(r) + 1 for x in right.duels(r)], right.duels, "wins less losses", SCORES),
    Row("libsvm", "coupling", libsvm_coupling, right.coupling, "second method", {"arrays": True}),
]  # fmt: skip
TWINS = {(row.op, repr(row.options)): row for row in ROWS}.values()
FAILS_AT = {"local search": 14, "31 bits of concordant pairs": 65537, "-1 above 16,385": 32769}


def failure_of(row, **options):
    try:
        check(row.wrong, row.op, **row.options or {}, **options)
    except CheckFailedError as failure:
        return failure.report
    return None


def named(row):
    return f"{row.op}: {row.name}"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(5 if FULL else 1))
@pytest.mark.parametrize("row", ROWS, ids=named)
def test_the_mistake_is_caught_and_only_a_true_cause_is_named(row, seed):
    # The cases of these sizes are among the default ones, and are quicker to try.
    m = FAILS_AT.get(row.name)
    assert m is None or m in Plan(OPERATIONS[row.op]).sizes()
    sizes = {"min_labels": m, "max_labels": m} if m else {"max_labels": 3}
    report = (not FULL and failure_of(row, **sizes)) or failure_of(row, seed=seed)
    assert report, "it passed"
    assert report.counterexample, report
    if row.cause is not None:
        assert row.cause in (report.diagnosis or ""), report
        assert bool(row.cause) == bool(report.diagnosis), report


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("op", "function"), [("tau_b", tau_b_of_many), ("misordered_pairs", misordered_by_ranks)]
)
def test_the_largest_size_has_more_than_31_bits_of_pairs(op, function):
    operation = OPERATIONS[op]
    plan = Plan(operation, arithmetic="float32")
    given = next(case for case in plan.cases(plan.sizes()[-1]) if "ties" in case.flags).input
    arrays = [np.array(given[field], dtype=int) for field in operation.fields[:2]]
    assert abs(function(*arrays, np.int32) - function(*arrays)) > 0.1


@pytest.mark.parametrize("seed", range(20 if FULL else 1))
@pytest.mark.parametrize("row", TWINS, ids=named)
def test_its_twin_passes(row, seed):
    sizes = {} if FULL else {"min_labels": 5, "max_labels": 9}
    assert check(row.twin, row.op, **row.options or {}, **sizes, seed=seed).cases > 30
