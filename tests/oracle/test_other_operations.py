"""Statistics, lists of ids, winners and fits: each mistake is caught, and its right twin passes.

EXACTRANK_FULL=1 tries 5 seeds on a mistake, and 20 on its twin at the default sizes.
"""

# The table has one case a line.
# ruff: noqa: E501

import math
import os
from collections import Counter
from functools import cache, partial
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from exactrank.learn import fit_plackett_luce
from exactrank.oracle import CheckFailedError, check

FULL = bool(os.environ.get("EXACTRANK_FULL"))
# Parts of the default check, which leave out its many exhaustive cases.
SIZES = [{}] if FULL else [{"max_labels": 3}, {"min_labels": 6}]


def auc(scores, relevance, method="average", dtype=np.int64):
    ranks, relevant = stats.rankdata(scores, method), np.array(relevance) > 0
    n, others = dtype(relevant.sum()), dtype((~relevant).sum())
    return (ranks[relevant].sum() - math.comb(int(n) + 1, 2)) / (n * others)


def percentiles(scores, ties, dense=max):
    ranks = stats.rankdata(scores, ties)
    return ranks / (dense(ranks) if ties == "dense" else len(ranks))


def p_value(x, y, cap=1, beyond=0, dtype=object):
    counts = np.ones(1, dtype)
    for i in range(2, len(x) + 1):
        counts = np.convolve(counts, np.ones(i, dtype))
    discordant = sum((a < b) != (c < d) for (a, c), (b, d) in combinations(zip(x, y, strict=True), 2))  # fmt: skip
    tail = counts[: min(discordant, len(counts) - 1 - discordant) + 1 - beyond]
    return min(cap, 2 * int(tail.sum()) / int(counts.sum()))


def overlap(first, second, p, divisor=lambda s, d: d, last=True, cut=False):
    """Equation (32) of the paper, term by term."""
    short, long = sorted((first, second), key=len)
    s, n = len(short), len(short if cut else long)
    x = [len(set(short[:d]) & set(long[:d])) for d in range(n + 1)]
    seen = sum(x[d] / divisor(s, d) * p**d for d in range(1, n + 1))
    unseen = sum(x[s] * (d - s) / (s * d) * p**d for d in range(s + 1, n + 1))
    return (1 - p) / p * (seen + unseen) + last * ((x[n] - x[s]) / n + x[s] / s) * p**n


def fusion(lists, k, start=1, absent=False, mean=False):
    places = [{a: i for i, a in enumerate(ids, start)} for ids in lists]
    scores = {}
    for a in set().union(*lists):
        terms = [1 / (k + at.get(a, len(at) + 1)) for at in places if absent or a in at]
        scores[a] = sum(terms) / (len(terms) if mean else 1)
    return scores


def fused_order(lists, k, **bugs):
    scores = fusion(lists, k, **bugs)
    return sorted(scores, key=scores.get, reverse=True)


def fused_pairs(lists, k, **bugs):
    return sorted(fusion(lists, k, **bugs).items(), key=lambda pair: -pair[1])


def count(ballots, voters, left):
    votes = Counter(dict.fromkeys(left, 0))
    for ballot, n in zip(ballots, voters, strict=True):
        for first in [a for (a,) in ballot if a in left][:1]:
            votes[first] += n
    return votes


def runoff(m, ballots, voters, exhausted=False, together=False, zeros=True):
    left = set(range(m))
    while left:
        votes = count(ballots, voters, left)
        ((leader, most),) = votes.most_common(1)
        if 2 * most > (sum(voters) if exhausted else votes.total()):
            return leader
        votes = votes if zeros else +votes
        last = {a for a in votes if votes[a] == min(votes.values())}
        left -= last if together and last != left else {min(last)}
    return None


def every_runoff(m, ballots, voters, tried=None):
    @cache
    def winners(left):
        votes = count(ballots, voters, left)
        last = [a for a in left if votes[a] == min(votes.values())][:tried]
        return left if len(left) == 1 else set().union(*(winners(left - {a}) for a in last))

    return winners(frozenset(range(m)))


def schulze(m, ballots, voters, strength="winning_votes", loops=(0, 1, 2), lost=False, strict=0):
    d = np.zeros((m, m), np.int64)
    for ballot, n in zip(ballots, voters, strict=True):
        place = np.full(m, np.nan)
        for i, tier in enumerate(ballot):
            place[tier] = i
        d += n * (place[:, None] < place)
    p = d if lost else (d > d.T) * (d - d.T * (strength == "margin"))
    p = p.tolist()
    for three in permutations(range(m), 3):
        via, a, b = three[loops[0]], three[loops[1]], three[loops[2]]
        p[a][b] = max(p[a][b], min(p[a][via], p[via][b]))
    return [a for a in range(m) if all(p[a][b] >= p[b][a] + strict for b in range(m) if b != a)]


def zermelo(wins, steps=2000, games=lambda w: w + w.T, prior=0.0, total=np.sum):
    won = np.array(wins) + prior * (1 - np.eye(len(wins)))
    w = np.ones(len(won))
    for _ in range(steps):
        w, before = won.sum(axis=1) / (games(won) / (w[:, None] + w)).sum(axis=1), w
        if np.abs((w := w / total(w)) - before).max() < 1e-11:
            break
    return w


OPS = {
    auc: "auc",
    percentiles: "percentile_rank",
    p_value: "tau_p_value",
    overlap: "rank_biased_overlap",
    **dict.fromkeys((fusion, fused_order, fused_pairs), "reciprocal_rank_fusion"),
    **dict.fromkeys((runoff, every_runoff), "instant_runoff"),
    schulze: "schulze",
    zermelo: "bradley_terry",
}
OPTIONS = {
    percentiles: {"lower_is_better": True, "ties": ["average", "min", "max", "dense"]},
    schulze: {"strength": ["winning_votes", "margin"]},
}
# The right function, the keywords that make it wrong, and words of the cause that is named.
MISTAKES = [
    (auc, {"method": "max"}, "ties missed"),
    (auc, {"method": "ordinal"}, "ties are broken"),
    (auc, {"dtype": np.int8}, "overflow"),
    (percentiles, {"dense": len}, "dense positions are divided by m"),
    (p_value, {"cap": 2}, "passes 1"),
    (p_value, {"beyond": 1}, "just as far"),
    (p_value, {"dtype": np.int64}, ""),
    (overlap, {"divisor": lambda s, d: (d + min(s, d)) / 2}, "can pass 1"),
    (overlap, {"last": False}, "the sum just stops"),
    (overlap, {"cut": True}, "cut to the shorter"),
    (fusion, {"absent": True}, "just after that list"),
    (fusion, {"start": 0}, "count from 0"),
    (fusion, {"mean": True}, "the mean over the lists that hold"),
    (fused_order, {"start": 0}, "count from 0"),
    (fused_pairs, {"absent": True}, "just after that list"),
    (runoff, {"exhausted": True}, "counts the exhausted ballots"),
    (runoff, {"together": True}, "leave at once"),
    (runoff, {"zeros": False}, "with no votes"),
    (every_runoff, {"tried": 2}, "winners lost"),
    (schulze, {"loops": (2, 0, 1)}, "innermost"),
    (schulze, {"lost": True}, "is a link too"),
    (schulze, {"strict": 1}, "a tie has none"),
    (zermelo, {"games": lambda w: (w + w.T > 0) * 1.0}, ""),
    (zermelo, {"prior": 0.5}, "a prior adds 1/2"),
    (zermelo, {"prior": 1e-3}, "not converged"),
    (zermelo, {"steps": 100}, ""),
    (zermelo, {"total": np.max}, "do not sum to 1"),
]


def named(value):
    return getattr(value, "__name__", None) or ("-".join(value) if isinstance(value, dict) else "")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(5 if FULL else 1))
@pytest.mark.parametrize(("function", "bug", "cause"), MISTAKES, ids=named)
def test_the_mistake_is_caught_and_named(function, bug, cause, seed):
    options = OPTIONS.get(function, {}) | {"seed": seed}
    checked = partial(check, partial(function, **bug), OPS[function], **options)
    with pytest.raises(CheckFailedError) as failure:
        all(checked(**sizes).status == "passed" for sizes in SIZES)
    report = failure.value.report
    assert report.counterexample, report
    assert cause in (report.diagnosis or ""), report


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20 if FULL else 1))
@pytest.mark.parametrize("function", OPS, ids=named)
def test_the_twin_passes(function, seed):
    options = OPTIONS.get(function, {}) | {"seed": seed, "max_labels": None if FULL else 3}
    assert check(function, OPS[function], **options).status == "passed"


def our_fit(wins):
    pairs = permutations(labels := range(len(wins)), 2)
    return fit_plackett_luce(duels={(a, b): wins[a][b] for a, b in pairs}, labels=labels).weights


def exact_p_value(x, y):
    return stats.kendalltau(x, y, method="exact").pvalue


def test_a_p_value_that_is_exact_only_for_few_labels_is_named():
    with pytest.raises(CheckFailedError, match="normal tail, at least past some size"):
        check(lambda x, y: stats.kendalltau(x, y).pvalue, "tau_p_value", min_labels=33)


def in_percentiles(scores, ties):
    return pd.Series(scores).rank(method=ties, pct=True)


@pytest.mark.parametrize(
    ("function", "op", "options"),
    [
        (our_fit, "bradley_terry", {}),
        (exact_p_value, "tau_p_value", {}),
        (in_percentiles, "percentile_rank", OPTIONS[percentiles]),
    ],
    ids=named,
)
def test_our_own_fit_and_other_libraries_pass(function, op, options):
    assert check(function, op, **options, max_labels=None if FULL else 4).status == "passed"
