"""`decide` against the known table, and against an independent search on random losses."""

import math
import random
import runpy
from fractions import Fraction
from itertools import combinations, count, permutations

import numpy as np
import pytest
from scipy.optimize import linprog

from exactrank import (
    Distribution,
    ExactrankError,
    InvalidInputError,
    LimitError,
    Ranking,
    Relation,
    all_rankings,
    footrule,
    kendall,
    marginals,
    risk_minimizers,
    weighted_voting,
)
from exactrank.losses import RANKING_LOSSES, RankingLoss
from exactrank_proofs import check_certificate, decide, losses
from exactrank_proofs.losses import NAMED_LOSSES

WEIGHTS = {
    "spearman": lambda i, j: 2 * (j - i),
    "kendall": lambda i, j: 1,
    "true_position_of_predicted_top": lambda i, j: int(i == 1),
    "kendall_by_predicted_position": lambda i, j: Fraction(1, i),
    "descents": lambda i, j: int(j == i + 1),
    "ap": lambda i, j: Fraction(1, j - 1),
}
ORDERS = list(permutations(range(3)))


def require_witnesses(decision, loss):
    p, q = decision.witnesses
    assert marginals(p) == marginals(q)
    assert set(risk_minimizers(p, loss)).isdisjoint(risk_minimizers(q, loss))


@pytest.mark.parametrize("m", [3, 4, 5])
@pytest.mark.parametrize("name", NAMED_LOSSES)
def test_the_table_of_named_losses(name, m):
    decision = decide(name, m)
    weight = WEIGHTS["descents"] if (name, m) == ("ulam", 3) else WEIGHTS.get(name)
    assert decision.minimizable is (weight is not None)
    if weight:
        assert decision.weights == {ij: weight(*ij) for ij in combinations(range(1, m + 1), 2)}
        assert decision.constant == (name == "true_position_of_predicted_top")
    else:
        require_witnesses(decision, NAMED_LOSSES[name])


@pytest.mark.parametrize("name", NAMED_LOSSES)
def test_nothing_fails_below_three_labels(name):
    assert decide(name, 1).minimizable is decide(name, 2).minimizable is True


def test_the_aggregator_takes_any_labels():
    relation = Relation.from_pairs(
        {("c", "a"): Fraction(3, 5), ("c", "b"): Fraction(2, 5), ("a", "b"): Fraction(9, 10)}
    )
    assert list(decide("spearman", 3).aggregate(relation)) == list(weighted_voting(relation))


def tabulated(table):
    return lambda s, t: table[ORDERS.index(s.order)][ORDERS.index(t.order)]


def search(table):
    """Whether a floating-point search finds equal marginals with two different sole optima."""
    rows = sorted(set(map(tuple, table)))
    events = [[int(t.index(a) < t.index(b)) for t in ORDERS] for a, b in combinations(range(3), 2)]
    equal = [[*e, *(-x for x in e), 0] for e in events]
    equal += [[1] * 6 + [0] * 7, [0] * 6 + [1] * 6 + [0]]
    for first, second in combinations(rows, 2):
        leads = [
            [*pad, *(x - y for x, y in zip(best, row, strict=True)), *[0] * (6 - len(pad)), 1]
            for best, pad in ((first, []), (second, [0] * 6))
            for row in rows
            if row != best
        ]
        found = linprog([0] * 12 + [-1], leads, [0] * len(leads), equal, [0, 0, 0, 1, 1])
        if found.status == 0 and -found.fun > 1e-7:
            return True
    return False


def random_table(seed):
    """In turn: blind to names; arbitrary; and affine rows with offsets, some of them spoilt."""
    rng = random.Random(seed)
    if seed % 4 == 0:
        values = {t: rng.randint(0, 2) for t in ORDERS}
        return [[values[tuple(map(t.index, s))] for t in ORDERS] for s in ORDERS]
    if seed % 4 == 1:
        return [[rng.randint(0, 5) for _ in ORDERS] for _ in ORDERS]
    offsets, table = [rng.randint(0, 9) for _ in ORDERS], []
    for _ in range(4):
        w = {pair: rng.randint(0, 6) for pair in permutations(range(3), 2)}
        table.append([sum(w[pair] for pair in combinations(t, 2)) * 2 for t in ORDERS])
    for _ in range(2):
        a, b = rng.sample(table[:4], 2)
        table.append([(x + y) // 2 + rng.randint(-1, 3) for x, y in zip(a, b, strict=True)])
    rng.shuffle(table)
    return [[x + offset for x, offset in zip(row, offsets, strict=True)] for row in table]


def test_random_losses_agree_with_an_independent_search():
    kinds = set()
    for seed in range(80):
        table = random_table(seed)
        decision = decide(tabulated(table), 3)
        assert decision.minimizable is not search(table), seed
        if decision.minimizable:
            mixtures = [case.get("mixture", []) for case in decision.certificate["cases"]]
            kinds.add("weights" if decision.weights else min(2, max(map(len, mixtures))))
        else:
            require_witnesses(decision, tabulated(table))
            kinds.add(("no", len(decision.witnesses[0].outcomes) > 2))
    assert kinds >= {"weights", 1, 2, ("no", True), ("no", False)}


def hedged(predicted, true):
    """Depends on names: 0>2>1 is never better than tossing a coin between 0>1>2 and 2>1>0."""
    if predicted.order in [(0, 1, 2), (2, 1, 0)]:
        return 2 * kendall(predicted, true)
    return 3 + (true.order == (1, 0, 2)) if predicted.order == (0, 2, 1) else 9


def test_a_prediction_that_is_never_the_only_optimum_need_not_be_affine():
    decision = decide(hedged, 3)
    assert (decision.minimizable, decision.weights) == (True, None)
    for support in combinations(all_rankings(range(3)), 2):
        p = Distribution.uniform(support)
        relation = marginals(p).restricted_to([2, 0, 1])
        assert set(decision.aggregate(relation)) <= set(risk_minimizers(p, hedged))


def test_without_a_certificate_the_answer_is_undecided():
    decision = decide(hedged, 3, max_work=0)
    assert (decision.minimizable, decision.certificate) == (None, None)


def test_a_term_in_the_true_ranking_alone_changes_nothing():
    decision = decide(lambda s, t: kendall(s, t) + 7 * (t.order == (1, 0, 2, 3)), 4)
    assert decision.minimizable
    assert "suffice to minimise the tabulated loss" in check_certificate(decision.certificate)


def test_a_users_loss_is_tabulated_with_a_row_for_each_prediction():
    certificate = decide(lambda s, t: Fraction(s.position(t.order[0]), 2), 3).certificate
    assert certificate["loss"]["table"][3] == ["3/2", "3/2", "1/2", "1/2", "1", "1"]  # 1>2>0


def test_a_float_is_refused_without_the_advice_to_wrap_it():
    with pytest.raises(InvalidInputError, match="rounding") as refusal:
        decide(lambda s, t: kendall(s, t) / 3, 3)
    assert "Fraction(" not in str(refusal.value)


def ndcg_loss(discount):
    """With the gain m - position, which is linear."""

    def dcg(s, t):
        return sum((len(t) - t.position(a)) * discount(s.position(a)) for a in s.order)

    return lambda s, t: 1 - dcg(s, t) / dcg(t, t)


ROUNDINGS = [
    Fraction,
    lambda x: Fraction(repr(x)),
    lambda x: round(x * 10**6),
    lambda x: int(x * 10**4),
    lambda x: Fraction(f"{x:.3f}"),
    lambda x: Fraction(f"{x:.2f}"),
    lambda x: Fraction(round(x, 2)),
    lambda x: Fraction(round(x, 1)),
    lambda x: round(Fraction(x) / 10, 2),
    lambda x: Fraction(f"{x:.3g}"),
    lambda x: Fraction(float(np.float32(x))),
]


@pytest.mark.parametrize("m", [3, 4])
@pytest.mark.parametrize("wrap", ROUNDINGS)
@pytest.mark.parametrize(
    "loss", [lambda s, t: kendall(s, t) / 3, ndcg_loss(lambda i: 1 / math.log2(1 + i))]
)
def test_rounding_never_turns_a_yes_into_a_no(loss, wrap, m):
    def rounded(s, t):
        return wrap(loss(s, t))

    if not decide(rounded, m, exact=True):
        with pytest.raises(InvalidInputError, match="rounding"):
            decide(rounded, m)


def test_thirds_are_refused_as_floats_and_are_a_yes_as_fractions():
    with pytest.raises(InvalidInputError, match="rounding") as refusal:
        decide(lambda s, t: Fraction(kendall(s, t) / 3), 3)
    assert [reading.options for reading in refusal.value.readings] == [("--exact",)]
    with pytest.raises(InvalidInputError, match="rounding"):
        decide(lambda s, t: int(1000 * kendall(s, t) / 3), 4)
    assert decide(lambda s, t: Fraction(kendall(s, t), 3), 3)
    assert decide(ndcg_loss(lambda i: Fraction(1 / math.log2(1 + i))), 4)


def test_a_no_stands_where_rounding_cannot_explain_it():
    assert not decide(lambda s, t: Fraction(footrule(s, t) / 3), 3)
    assert not decide(lambda s, t: Fraction(footrule(s, t), 100), 4)
    assert not decide(lambda s, t: Fraction(footrule(s, t), 10), 4)
    assert not decide(lambda s, t: kendall(s, t) + Fraction(s != t, 16), 4)
    assert not decide(lambda s, t: 10 * kendall(s, t) + (s != t), 4)
    assert not decide(lambda s, t: kendall(s, t) + Fraction(s != t, 10**9), 3, exact=True)


@pytest.mark.parametrize("name", NAMED_LOSSES)
def test_each_named_loss_can_be_imported_and_gets_an_answer(name):
    assert name in losses.__all__
    assert bool(decide(getattr(losses, name), 4)) is (name in WEIGHTS)


def test_a_decision_is_true_only_if_it_is_yes():
    assert (bool(decide(kendall, 3)), bool(decide(footrule, 3))) == (True, False)
    with pytest.raises(ExactrankError, match="undecided"):
        bool(decide(hedged, 3, max_work=0))


def test_a_loss_that_changes_its_mind_gets_no_answer():
    calls = count()
    with pytest.raises(ExactrankError, match="re-check"):
        decide(lambda s, t: kendall(s, t) * (1 if next(calls) < 36 else -1), 3)


@pytest.mark.parametrize(
    ("loss", "m", "error", "message"),
    [
        ("kendal", 3, InvalidInputError, "'kendal'.*kendall"),
        ("kendall", 0, InvalidInputError, "m is 0"),
        ("kendall", 7, LimitError, "limit of 6"),
        (lambda s, t: 0.5, 3, InvalidInputError, "predicted 0>1>2 and true 0>1>2.*float 0.5"),
        (lambda s, t: s[0], 3, InvalidInputError, "TypeError"),
        (lambda s, t: 10**5000, 3, LimitError, "digits"),
        (
            lambda s, t: Fraction(1, 10**20 + hash((s.order, t.order)) % 999),
            3,
            LimitError,
            "digits",
        ),
    ],
)
def test_bad_requests_are_refused(loss, m, error, message):
    with pytest.raises(error, match=message):
        decide(loss, m)


@pytest.mark.parametrize(
    ("loss", "labels", "message"),
    [
        ("footrule", "abc", "yes"),
        ("kendall", "ab", "3 labels"),
        (hedged, "abc", "names"),
    ],
)
def test_the_aggregator_refuses_what_was_not_decided(loss, labels, message):
    relation = marginals(Distribution.uniform([Ranking.from_order(labels)]))
    with pytest.raises(InvalidInputError, match=message):
        decide(loss, 3).aggregate(relation)


def test_the_librarys_table_of_losses_has_the_last_word(monkeypatch):
    added = RankingLoss(lambda predicted, true: 0, lambda m: 0)
    monkeypatch.setattr("exactrank.losses.RANKING_LOSSES", {**RANKING_LOSSES, "chebyshev": added})
    module = runpy.run_path(losses.__file__)
    assert module["NAMED_LOSSES"]["chebyshev"] is module["chebyshev"] is added.function
