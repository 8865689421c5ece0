"""Code as people write it: edges, lists of ids, means over queries, and a definition of one's own.

Each mistake is caught at the default budget. EXACTRANK_FULL=1 tries 5 seeds on it and 20 on its
twin, which then meets the default sizes too.
"""

# The table has one case a line.
# ruff: noqa: E501

import math
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy import stats

from exactrank import InvalidInputError
from exactrank.oracle import CheckFailedError, check
from exactrank.oracle.adapters import extra_cases
from exactrank.oracle.engine.runner import run_check
from tests.oracle import implementations as right
from tests.oracle import test_twins as twins
from tests.oracle.test_check import Clock, report_of
from tests.oracle.test_right import position as right_position
from tests.oracle.test_twins import Row, failure_of, named

FULL = bool(os.environ.get("EXACTRANK_FULL"))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def found(retrieved, relevant, k=None):
    return [i for i, x in enumerate(list(dict.fromkeys(retrieved))[:k], 1) if x in relevant]


def precision(retrieved, relevant, k):
    return len(found(retrieved, relevant, k)) / k


def recall(retrieved_ids, expected_ids: set, top_k=10):
    return len(set(retrieved_ids[:top_k]) & expected_ids) / len(expected_ids)


def average_precision(ground_truth, ranked_ids):
    return sum(n / i for n, i in enumerate(found(ranked_ids, ground_truth), 1)) / len(ground_truth)


def average_precision_with_repeats(ground_truth, ranked_ids):
    places = [i for i, x in enumerate(ranked_ids, 1) if x in ground_truth]
    return sum(n / i for n, i in enumerate(places, 1)) / len(ground_truth)


def ndcg(retrieved, qrels, k, *, ideal=lambda got, grades, k: grades, offset=1, empty=0):
    def dcg(gains):
        return sum(g / math.log2(i + offset) for i, g in enumerate(gains[:k], 1))

    got = [qrels.get(x, 0) for x in dict.fromkeys(retrieved)]
    best = dcg(sorted(ideal(got, list(qrels.values()), k), reverse=True))
    return empty if not got else dcg(got) / best if best else 0


def mrr(retrieved, relevant, *, pooled=np.mean):
    return pooled([1 / min(found(*row), default=math.inf) for row in zip(retrieved, relevant, strict=True)])  # fmt: skip


def mrr_of_answered(retrieved, relevant):
    rows = [row for row in zip(retrieved, relevant, strict=True) if row[0]]
    return mrr(*zip(*rows, strict=True)) if rows else 0


def mean_recall(retrieved, relevant, k, *, pooled=np.nanmean):
    rows = zip(retrieved, relevant, strict=True)
    return pooled([len(found(*row, k)) / (len(row[1]) or math.nan) for row in rows])


def mean_ranks(scores, target, *, pooled=lambda ranks: np.mean(1 / ranks), tied=0.5):
    own = scores[np.arange(len(scores)), target][:, None]
    return pooled(1 + (scores > own).sum(axis=1) + tied * ((scores == own).sum(axis=1) - 1))


def in_chunks(values):
    return np.mean([np.mean(values[i : i + 256]) for i in range(0, len(values), 256)])


def ranks(scores, *, missing=None):
    return np.where(scores == missing, np.nan, stats.rankdata(scores))


def log_likelihood(log_weights, top, *, shift=True):
    weights = np.exp(log_weights - log_weights.max() * shift)
    return twins.plackett_luce(weights, top)


def by_rank_sum(scores, relevance, *, method="average", dtype=np.int64):
    good, bad = dtype((relevance > 0).sum()), dtype((relevance == 0).sum())
    wins = stats.rankdata(scores, method)[relevance > 0].sum() - math.comb(good + 1, 2)
    return 1 - wins / (good * bad)


def skipping_ties(m, ballots, voters):
    return twins.tally(m, [[t for t in ballot if len(t) == 1] for ballot in ballots], voters, True)


def copeland(m, ballots, voters, *, points=lambda lead: (np.sign(lead) + 1) / 2):
    wins = twins.tally(m, ballots, voters)
    return (points(wins - wins.T) * (1 - np.eye(m))).sum(axis=1)


MEAN_RANK = {"ties": "mean_rank", "batched": "row"}
RISING = {"lower_is_better": True, "arrays": True}

ROWS = [
    Row("1 over the mean rank", "reciprocal_rank", partial(mean_ranks, pooled=lambda r: 1 / r.mean()), mean_ranks, "1 over the mean rank", MEAN_RANK),
    Row("ranks are summed", "reciprocal_rank", partial(mean_ranks, pooled=lambda r: 1 / r.sum()), mean_ranks, "ranks are added up", MEAN_RANK),
    Row("a tie gets the best place", "reciprocal_rank", partial(mean_ranks, tied=0), mean_ranks, "a constant scorer would be perfect", MEAN_RANK),
    Row("the sum", "reciprocal_rank", partial(mrr, pooled=sum), mrr, "rows are added up"),
    Row("misses are dropped", "reciprocal_rank", partial(mrr, pooled=lambda x: sum(x) / max(1, np.count_nonzero(x))), mrr, "score 0 are left out"),
    Row("pooled", "recall", lambda y_true, y_pred, k: sum(len(found(*row, k)) for row in zip(y_pred, y_true, strict=True)) / sum(map(len, y_true)), recall, "pooled"),
    Row("one query with nothing relevant makes it 0", "recall", partial(mean_recall, pooled=lambda x: np.nan_to_num(np.mean(x))), mean_recall, "no defined result"),
    Row("empty lists are dropped", "reciprocal_rank", mrr_of_answered, mrr),
    Row("a mean of chunks", "reciprocal_rank", partial(mrr, pooled=in_chunks), mrr, ""),
    Row("an id counts twice", "average_precision", average_precision_with_repeats, average_precision, "an id twice"),
    Row("NaN for nothing", "ndcg", partial(ndcg, empty=math.nan), ndcg, "an empty list"),
    Row("the ideal of the list", "ndcg", partial(ndcg, ideal=lambda got, grades, k: got), ndcg, "from the retrieved ids"),
    Row("the ideal of the first k", "ndcg", partial(ndcg, ideal=lambda got, grades, k: got[:k]), ndcg, "from the first k"),
    Row("a short ideal", "ndcg", partial(ndcg, ideal=lambda got, grades, k: sorted(grades)[::-1][: len(got)]), ndcg, "cut at the length"),
    Row("the discount", "ndcg", partial(ndcg, offset=2), ndcg, "off by one"),
    Row("over the length", "precision", lambda retrieved, relevant, k: precision(retrieved, relevant, min(k, len(retrieved))), precision, "length of the list"),
    Row("k is ignored", "recall", lambda retrieved, relevant, k: recall(retrieved, relevant, None), recall, "k is ignored"),
    Row("id 0 is false", "recall", lambda retrieved, relevant, k: recall([x or -1 for x in retrieved], relevant, k), recall, "base=1"),
    Row("a half for no relevant id", "recall", lambda retrieved, relevant, k: recall(retrieved, relevant, k) if relevant else 0.5, recall, "no relevant label"),
    Row("infinity is missing", "score_positions", partial(ranks, missing=math.inf), ranks, "infinite scores", RISING),
    Row("the least int64 is missing", "score_positions", partial(ranks, missing=-(2**63)), ranks, "int64", RISING),
    Row("negating int64", "score_positions", lambda x: ranks(-x), lambda x: len(x) + 1 - ranks(x), "int64", {"arrays": True}),
    Row("negating int64", "sort_scores", lambda x: stats.rankdata(-x, "ordinal"), lambda x: len(x) + 1 - stats.rankdata(x, "ordinal"), "int64", {"arrays": True, "rankings": "positions"}),
    Row("1 for a constant list", "midrank_rho", lambda x, y: np.nan_to_num(twins.rho(x, y), nan=1), twins.rho, "a constant list"),
    Row("no shift", "plackett_luce_probability", partial(log_likelihood, shift=False), log_likelihood, ""),
    Row("the least rank", "misordered_pairs", partial(by_rank_sum, method="min"), by_rank_sum, "ties missed"),
    Row("a half for all relevant", "misordered_pairs", lambda s, r: np.nan_to_num(by_rank_sum(s, r), nan=0.5) if r.any() else 0, by_rank_sum, "every label relevant"),
    Row("tied tiers are skipped", "tally", skipping_ties, partial(twins.tally, last=True), "tied labels is skipped", {"unranked": "last"}),
    Row("voters are ignored", "borda", lambda m, b, v: twins.borda(m, b, [1] * len(b)), twins.borda, "counts once", twins.SCORES),
    Row("margins", "ballot_copeland", partial(copeland, points=lambda lead: lead), copeland, "margins", twins.SCORES),
    Row("a draw is a loss", "ballot_copeland", partial(copeland, points=lambda lead: lead > 0), copeland, "drawn duel", twins.SCORES),
]  # fmt: skip
TWINS = {(row.op, repr(row.twin)): row for row in ROWS}.values()


@pytest.mark.parametrize("seed", range(5 if FULL else 1))
@pytest.mark.parametrize("row", ROWS, ids=named)
def test_the_mistake_is_caught_and_only_a_true_cause_is_named(row, seed):
    report = failure_of(row, seed=seed, max_labels=None if FULL else 3)
    assert report, "it passed"
    if row.cause is not None:
        assert row.cause in (report.diagnosis or ""), report
        assert bool(row.cause) == bool(report.diagnosis), report


@pytest.mark.parametrize("seed", range(20 if FULL else 1))
@pytest.mark.parametrize("row", TWINS, ids=named)
def test_its_twin_passes(row, seed):
    sizes = {} if FULL else {"min_labels": 5, "max_labels": 6}
    assert check(row.twin, row.op, **row.options or {}, **sizes, seed=seed).cases > 30


@pytest.mark.skipif(not FULL, reason="it takes 92,683 labels")
@pytest.mark.parametrize("seed", range(5))
def test_an_auc_that_overflows_is_named(seed):
    report = report_of(partial(by_rank_sum, dtype=np.int32), "misordered_pairs", seed=seed)
    assert report.diagnosis.startswith("overflow")


@pytest.mark.parametrize(
    ("function", "op", "options"),
    [
        (recall, "recall", 'arguments="retrieved, target_set, k"'),
        (average_precision, "average_precision", 'arguments="targets, retrieved"'),
        (lambda actual, predicted: average_precision(actual, predicted), "average_precision", 'arguments="targets, retrieved"'),
        (lambda results, gold: any(x == gold for x in results), "hit", 'arguments="retrieved, target"'),
        (lambda a, b, k: precision(a, b, k), "precision", 'arguments="retrieved, targets, k"'),
        (mrr, "reciprocal_rank", 'arguments="retrieved, targets", batched="row"'),
        (lambda *, y_pred, y_true: twins.reciprocal_rank(y_pred, y_true, None), "reciprocal_rank", 'arguments="y_pred=scores, y_true=relevance", max_grade=1'),
        (lambda a, b: np.abs(a - b).sum(axis=1), "footrule", 'arguments="predicted, true", arrays=True, batched=True'),
        (lambda votes, n: twins.borda(n, [[[a] for a in map(int, b)] for b in votes], [1] * len(votes)), "borda", 'arguments="orders, m"'),
    ],
)  # fmt: skip
def test_the_call_is_worked_out_and_reported(function, op, options):
    conventions = {"footrule": {"rankings": "positions"}, "borda": twins.SCORES}.get(op, {})
    conventions = {"ties": "index"} if "y_pred" in options else conventions
    assert options in check(function, op, **conventions, min_labels=3, max_labels=3).call


def test_trial_never_swaps_arguments_or_drops_the_hard_inputs():
    def swapped(y_true, y_score, k):
        return twins.ndcg(y_true, y_score, k)

    def ties_or_not(m, ballots, voters):
        flat = [[[a] for tier in b for a in np.atleast_1d(tier)] for b in ballots]
        return twins.tally(m, flat, voters)

    def first_target_only(retrieved, relevant):
        return np.atleast_1d(relevant)[0] in retrieved

    assert "several relevant" in str(report_of(first_target_only, "hit", max_labels=3))
    assert "argument order" in report_of(swapped, "ndcg", max_labels=3).diagnosis
    assert (
        "order in which they are listed" in report_of(ties_or_not, "tally", max_labels=3).diagnosis
    )


def test_trial_hides_neither_lost_grades_nor_a_wrong_small_size():
    def binary_ndcg(retrieved, relevance_scores, k):
        return ndcg(retrieved, dict.fromkeys(relevance_scores, 1), k)

    def gap(scores):
        if len(scores) == 2:
            raise ValueError
        return stats.rankdata(scores) * (len(scores) > 1)

    assert "qrels" in report_of(binary_ndcg, "ndcg", max_labels=3).call
    assert report_of(gap, "score_positions", **RISING, max_labels=3).counterexample.labels == 1


@pytest.mark.parametrize(
    ("function", "op", "cause"),
    [
        (lambda relation: np.argsort(np.sum(relation, axis=1)), "weighted_voting", "reversed order"),
        (lambda a, b: np.sum(np.not_equal(a, b)) / len(a), "hamming", "normalised against raw"),
    ],
)  # fmt: skip
def test_trial_hides_no_known_bug_that_happens_to_be_right_on_batches(function, op, cause):
    assert cause in report_of(function, op, max_labels=4).diagnosis
    assert check(function, op, batched="row", min_labels=3, max_labels=3).status == "passed"


@pytest.mark.parametrize(("m", "batched"), [(1000, True), (1001, False)])
def test_batches_of_very_long_rows_are_not_tried(m, batched):
    def wrong_on_one_row(orders, targets):
        if np.ndim(orders) < 2:
            return 0
        longest.append(len(targets))
        return np.mean([right_position(*row) for row in zip(orders, targets, strict=True)])

    longest, sizes = [], {"min_labels": m, "max_labels": m, "max_batch": 3}
    with suppress(CheckFailedError):
        check(wrong_on_one_row, "position_error", arrays=False, **sizes)
    assert max(longest) == (3 if batched else 1)


def test_right_code_is_given_only_what_it_can_know():
    def fused(lists, limit=None):
        ids = {x for ranked in lists for x in ranked}
        return sorted(ids, key=lambda x: -sum(1 / (61 + y.index(x)) for y in lists if x in y))[
            :limit
        ]

    def tally(ballots, voters):
        return twins.tally(len({a for b in ballots for tier in b for a in tier}), ballots, voters)

    assert 'arguments="lists"' in check(fused, "reciprocal_rank_fusion", max_labels=3).call
    assert check(tally, "tally", max_labels=2).status == "passed"
    assert check(stats.kendalltau, "tau_p_value", min_labels=3, max_labels=3).status == "passed"
    with pytest.raises(InvalidInputError, match="grades_in_order"):
        check(lambda grades_in_order: 0, "reciprocal_rank")


def test_only_a_refusal_sets_the_least_size_or_the_grades_and_options_win():
    def picky(scores, relevance, k):
        if len(scores) < 2 or max(relevance) > 1:
            raise ValueError
        return twins.precision(scores, relevance, k)

    assert "max_grade=1, min_labels=2" in check(picky, "precision", max_labels=3).call
    assert report_of(picky, "precision", min_labels=1, max_labels=3).counterexample.labels == 1
    assert report_of(picky, "precision", max_grade=2, max_labels=3).counterexample
    assert report_of(lambda a, b: right.kendall(a, b) // (len(a) > 1), "kendall", max_labels=3)
    assert report_of(twins.misordered, "misordered_pairs", arrays=False, max_labels=3)


def test_another_convention_comes_with_its_effect_and_a_call_that_passes():
    report = report_of(twins.average_precision, "average_precision", max_labels=2)
    assert "depends on the order of the labels" in report.diagnosis
    scope = {"check": check, "average_precision": twins.average_precision}
    assert eval(report.passing_call, scope).status == "passed"
    optimistic = report_of(partial(twins.coverage, best=True), "coverage", max_labels=3)
    assert 'ties="' not in str(optimistic)


def test_without_a_cause_the_report_says_what_the_failures_share():
    report = report_of(
        partial(log_likelihood, shift=False), "plackett_luce_probability", max_labels=3
    )
    assert "subtract the greatest" in str(report)


def test_no_ties_are_asked_on_request_and_the_report_says_so():
    report = check(twins.rho_by_formula, "midrank_rho", ties="none", max_labels=4)
    assert "tied scores" in report.not_covered
    with pytest.raises(InvalidInputError, match="tau_b"):
        check(right.kendall, "kendall", ties="none")


@pytest.mark.parametrize("option", [{"ties": "index"}, {"nan": "raise"}, {"lower_is_better": True}])
def test_a_list_of_ids_takes_no_option_about_scores(option):
    with pytest.raises(InvalidInputError, match=next(iter(option))):
        check(precision, "precision", arguments="retrieved, targets, k", **option)


def test_the_code_for_a_wrong_mean_shows_it(capsys):
    report = report_of(partial(mrr, pooled=sum), "reciprocal_rank", max_labels=3)
    exec(report.counterexample.code, {"function": partial(mrr, pooled=sum)})
    assert len(report.counterexample.input["rows"]) == 2
    assert float(capsys.readouterr().out) == report.counterexample.actual


@pytest.mark.parametrize("stand_in", [0, 1, math.nan])
def test_a_query_with_nothing_relevant_may_count_as_0_or_1_or_nan(stand_in):
    function = partial(mean_recall, pooled=lambda x: np.mean(np.nan_to_num(x, nan=stand_in)))
    assert "batches of up to 5" in str(check(function, "recall", max_labels=2, max_batch=5))


def test_a_failure_does_not_shrink_to_an_input_on_which_it_may_raise():
    def f(retrieved, relevant):
        return 1 / min(found(retrieved, relevant))

    assert report_of(f, "reciprocal_rank", max_labels=2).counterexample.input["retrieved"]


def r_precision(retrieved, relevant):
    return Fraction(len(found(retrieved, relevant, len(relevant))), len(relevant))


def test_a_definition_takes_the_place_of_the_operations_own():
    def fast(relevant, retrieved, *, slack=0):
        return np.isin(retrieved[: len(relevant) + slack], relevant).sum() / len(relevant)

    options = {"definition": r_precision, "max_labels": 3}
    assert check(fast, "recall", **options).cases > 50
    assert report_of(partial(fast, slack=1), "recall", **options).counterexample.labels == 2


def test_a_definition_may_give_rankings_or_be_undefined_in_places():
    def by_worst_duel(relation):
        return right.all_least(len(relation), lambda y: max(row[y[0]] for row in relation))

    def one_winner(relation):
        return np.argsort(np.max(relation, axis=0))

    assert check(one_winner, "kemeny", definition=by_worst_duel, max_labels=4).largest == 4
    assert report_of(right.voting, "kemeny", definition=by_worst_duel, max_labels=4).counterexample
    assert check(twins.gamma, "tau_a", definition=twins.gamma, max_labels=3).cases > 50
    assert "ValueError" in str(report_of(twins.gamma, "tau_a", definition=lambda x, y: int("a"), max_labels=2))  # fmt: skip
    with pytest.raises(InvalidInputError, match="not exact"):
        check(twins.gamma, "tau_a", definition=twins.gamma, arithmetic="exact")


def test_a_slow_definition_limits_the_size(monkeypatch):
    slow = Clock(monkeypatch).taking(lambda m: 1e-6 * math.factorial(m))
    assert check(right_position, "position_error", definition=slow).largest == 8


@pytest.mark.parametrize(
    ("op", "twin", "wrong", "options"),
    [
        ("score_positions", stats.rankdata, lambda x: np.float32(stats.rankdata(x)) if FULL else np.minimum(stats.rankdata(x), 5000), RISING),
        ("tau_b", stats.kendalltau, lambda x, y: stats.kendalltau(x[: 2**24 if FULL else 5000], y[: 2**24 if FULL else 5000]), {}),
    ],
)  # fmt: skip
def test_a_thorough_check_goes_past_what_float32_can_count(op, twin, wrong, options, monkeypatch):
    if not FULL:
        monkeypatch.setattr(extra_cases, "HUGE_SIZES", (6000,))
        monkeypatch.setattr("exactrank.oracle.engine.plan.Plan.sizes", lambda plan: [7])
    assert check(twin, op, thorough=True, **options).largest == extra_cases.HUGE_SIZES[-1]
    assert (
        report_of(wrong, op, thorough=True, **options).counterexample.labels
        == extra_cases.HUGE_SIZES[-1]
    )


@pytest.mark.parametrize(("required", "largest"), [(None, 20), (200, 200)])
def test_a_thorough_check_stops_where_it_would_be_slow_unless_more_is_required(required, largest, monkeypatch):  # fmt: skip
    clock = Clock(monkeypatch)
    monkeypatch.setattr(extra_cases, "HUGE_SIZES", (20, 200, 2000))
    monkeypatch.setattr("exactrank.oracle.engine.plan.Plan.sizes", lambda plan: [7])
    monkeypatch.setattr("exactrank.oracle.adapters.check.run_check", lambda f, plan, t: run_check(f, replace(plan, required=0), t))  # fmt: skip

    def quadratic(scores):
        clock.now += len(scores) ** 2 / 200
        return stats.rankdata(scores)

    report = check(quadratic, "score_positions", thorough=True, require_labels=required, **RISING)
    assert report.largest == largest


def test_pytest_shows_what_a_passing_check_did_not_ask(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "from exactrank.oracle import CheckFailedError, check\n"
        "def test_it(): check(lambda a, b: a != b, 'zero_one', max_labels=2)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "exactrank.pytest_plugin"]
    alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    out = subprocess.run(
        command, cwd=tmp_path, env=alone, capture_output=True, text=True, check=True
    )
    assert "test_it, zero_one: more than 2 labels" in out.stdout
