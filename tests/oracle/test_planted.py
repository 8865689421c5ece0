"""Wrong implementations are caught at the default budget, and the known bugs are named."""

# The tables have one case a line.
# ruff: noqa: E501

import math
import re

import numpy as np
import pytest

from exactrank.oracle import CheckFailedError, check
from exactrank.oracle.operations import OPERATIONS
from tests.oracle import implementations as right
from tests.oracle.implementations import by_score, kendall, positions, spearman
from tests.oracle.test_other_operations import MISTAKES, OPS
from tests.oracle.test_twins import ROWS, average_precision

INVERSE, REVERSED, BASE = "inverse permutation", "reversed order", "0 against 1 base"
TRANSPOSED, NORMALISED = "transposed relation", "normalised against raw"
ANOTHER, OVERFLOW = "another loss", "overflow"

EXACT = {"arithmetic": "exact"}
FLOAT32 = {"arithmetic": "float32"}
PLACES = {"rankings": "positions", "base": 0, "arrays": True}


def transposed(relation):
    return [list(column) for column in zip(*relation, strict=True)]


def wrapped(count, bits=32):
    return (count + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def pairs(order):
    return len(order) * (len(order) - 1) // 2


def cayley_with_a_word_of_flags(predicted, true):
    permutation, seen, cycles = right.relative(predicted, true), 0, 0
    for label in permutation:
        cycles += not seen >> label % 64 & 1
        while not seen >> label % 64 & 1:
            seen |= 1 << label % 64
            label = permutation[label]
    return len(true) - cycles


def kemeny_by_moving_one_label(relation):
    order = right.voting(relation)
    while True:
        moves = [
            [*rest[:to], label, *rest[to:]]
            for label in order
            for rest in [[x for x in order if x != label]]
            for to in range(len(order))
        ]
        best = min([order, *moves], key=lambda move: right.kemeny_cost(relation, move))
        if best == order:
            return order
        order = best


def planted(name, op, function, diagnosis=None, m=None, **options):
    """`diagnosis` is every name that it must give; `m` the size of the smallest failing input."""
    names = {diagnosis} if isinstance(diagnosis, str) else diagnosis or set()
    return pytest.param(op, function, options, names, m, id=f"{op}: {name}")


PLANTED = [
    planted("orders for positions", "kendall", lambda a, b: kendall(positions(a), positions(b)), INVERSE, 3),
    planted("one reversed", "kendall", lambda a, b: kendall(a[::-1], b), REVERSED, 2),
    planted("normalised", "kendall", lambda a, b: kendall(a, b) / pairs(a), NORMALISED, 3),
    planted("ordered pairs", "kendall", lambda a, b: 2 * kendall(a, b), "a constant factor", 2),
    planted("one more", "kendall", lambda a, b: kendall(a, b) + 1, "off by one", 1, **FLOAT32),
    planted("one pair lost past 256", "kendall", lambda a, b: right.fast_kendall(a, b) - (len(a) > 256), None, 257, **PLACES, **FLOAT32),
    planted("int32", "kendall", lambda a, b: wrapped(right.fast_kendall(a, b)), OVERFLOW, 65537, **PLACES, min_labels=65537),
    planted("int32", "spearman", lambda a, b: ((a - b) ** 2).sum(dtype=np.int32), OVERFLOW, 1861, **PLACES, **FLOAT32),
    planted("uint32", "spearman", lambda a, b: spearman(a, b) % 2**32, OVERFLOW, 2345),
    planted("no square", "spearman", right.footrule, ANOTHER, 3),
    planted("float32 undeclared", "spearman", lambda a, b: float(np.float32(spearman(a, b))), "rounding"),
    planted("int16", "footrule", lambda a, b: wrapped(right.footrule(a, b), 16), OVERFLOW, 256),
    planted("labels in a byte", "footrule", lambda a, b: np.abs(a % 256 - b % 256).sum(), None, 257, **PLACES),
    planted("the cycles", "cayley", lambda a, b: right.cycles(right.relative(a, b)), ANOTHER, 1),
    planted("64 flags", "cayley", cayley_with_a_word_of_flags, None, 65),
    planted("wrong composition", "ulam", lambda a, b: right.ulam(positions(a), positions(b)), INVERSE, 3),
    planted("cayley", "ulam", right.cayley, ANOTHER, 3),
    planted("a share", "hamming", lambda a, b: right.hamming(a, b) / len(a), NORMALISED, 2),
    planted("the top alone", "zero_one", lambda a, b: a[0] != b[0], None, 3),
    planted("m cubed", "spearman_rho", lambda a, b: 1 - 6 * spearman(a, b) / len(a) ** 3, None, 2, **FLOAT32),
    planted("int32 divisor", "spearman_rho", lambda a, b: 1 - 6 * spearman(a, b) / wrapped(len(a) ** 3 - len(a)), OVERFLOW, 1291),
    planted("the distance", "kendall_tau", kendall, NORMALISED, 2),
    planted("rho", "kendall_tau", lambda a, b: 1 - 6 * spearman(a, b) / (len(a) ** 3 - len(a)), ANOTHER, 3),
    planted("floats as exact", "kendall_tau", lambda a, b: 1 - 2 * kendall(a, b) / pairs(a), "rounding", 3, **EXACT),
    planted("from 0", "position_error", lambda order, y: order.index(y), BASE, 1),
    planted("indexing the order", "position_error", lambda order, y: order[y] + 1, INVERSE, 3),
    planted("labels from 1", "position_error", lambda order, y: {x: i for i, x in enumerate(order, 1)}[range(1, len(order) + 1)[y - 1]], BASE, 1),
    planted("by m", "normalized_position_error", lambda order, y: order.index(y) / len(order), NORMALISED, 2),
    planted("k + 1", "top_k", lambda order, y, k: order.index(y) > k, BASE, 2),
    planted("weights by label", "weighted_position_error", lambda order, y, w: w[y], None, 2),
    planted("weights shifted", "weighted_position_error", lambda order, y, w: w[order.index(y) + 1], BASE, 2),
    planted("target is free", "search_cost", lambda order, y, c: sum(c[x] for x in order[: order.index(y)]), None, 1),
    planted("costs by position", "search_cost", lambda order, y, c: sum(c[: order.index(y) + 1]), None, 2),
    planted("the position", "first_target_error", lambda order, ys: min(map(order.index, ys)) + 1, BASE, 1),
    planted("targets count too", "last_target_error", lambda order, ys: max(map(order.index, ys)), None, 2),
    planted("the first", "last_target_error", lambda order, ys: min(map(order.index, ys)), ANOTHER, 3),
    planted("transposed", "marginals", lambda y, p: transposed(right.marginals(y, p)), {TRANSPOSED, REVERSED}, 2),
    planted("positions", "marginals", lambda y, p: right.marginals(list(map(positions, y)), p), INVERSE, 3),
    planted("a repeat overwrites", "marginals", lambda y, p: right.marginals(*zip(*dict(zip(map(tuple, y), p, strict=True)).items(), strict=True)), None, 2),
    planted("always kendall", "risk", lambda y, p, loss, x: right.risk(y, p, "kendall", x), ANOTHER, 2),
    planted("equal weights", "risk", lambda y, p, x: right.risk(y, [1 / len(y)] * len(y), "ulam", x), None, 2, loss="ulam"),
    planted("the mode", "risk_minimizers", lambda y, p, loss: y[p.index(max(p))], None, 2),
    planted("spearman for footrule", "risk_minimizers", lambda y, p: right.risk_minimizers(y, p, "spearman")[0], ANOTHER, 3, loss="footrule"),
    planted("ascending", "weighted_voting", lambda r: right.voting(r)[::-1], {REVERSED, TRANSPOSED}, 2),
    planted("positions", "weighted_voting", lambda r: positions(right.voting(r)), INVERSE, 3),
    planted("from 1", "weighted_voting", lambda r: [x + 1 for x in right.voting(r)], BASE, 1),
    planted("hard votes", "weighted_voting", lambda r: by_score(right.duels(r)), ANOTHER, 3),
    planted("three decimals", "weighted_voting", lambda r: by_score([round(sum(row), 3) for row in r]), None, 2, **FLOAT32),
    planted("mean votes", "weighted_voting", lambda r: [sum(row) / len(r) for row in r], NORMALISED, 2, returns="scores"),
    planted("a draw is a loss", "copeland", lambda r: by_score(right.duels(r, draw=0)), None, 3),
    planted("soft votes", "copeland", right.voting, ANOTHER, 3),
    planted("borda", "kemeny", right.voting, ANOTHER, 3),
    planted("local search", "kemeny", kemeny_by_moving_one_label),
    planted("one optimum as all", "kemeny", lambda r: right.kemeny(r)[:1], None, 2, **EXACT),
    planted("transposed", "coupling", lambda r: right.coupling(transposed(r)), TRANSPOSED, 2),
    planted("largest is 1", "coupling", lambda r: right.coupling(r) / right.coupling(r).max(), NORMALISED, 2),
    planted("shares of votes", "coupling", lambda r: [sum(row) / pairs(r) if r[1:] else 1 for row in r], None, 3, **FLOAT32),
    planted("NaN at 0", "coupling", lambda r: [p if p > 0 else math.nan for p in right.coupling(r)], None, 2),
    planted("one sort", "ric_p", lambda r: by_score(right.coupling(r)), ANOTHER, 3),
    planted("transposed", "ric_p", lambda r: right.ric_p(transposed(r)), TRANSPOSED, 2),
    planted("floats as exact", "ric_p", lambda r: right.ric_p([list(map(float, row)) for row in r]), "rounding", None, **EXACT),
]  # fmt: skip


@pytest.mark.parametrize(("op", "function", "options", "names", "m"), PLANTED)
def test_a_planted_mistake_is_caught_shrunk_and_named(op, function, options, names, m):
    with pytest.raises(CheckFailedError) as failure:
        check(function, op, **options)
    report = failure.value.report
    assert report.status == "failed"
    assert set(re.findall(r"(?:^|; or )([^:]+):", report.diagnosis or "")) == names, report
    assert m in (None, report.counterexample.labels), report


def test_every_operation_has_a_planted_mistake():
    planted = {case.values[0] for case in PLANTED} | {row.op for row in ROWS}
    assert planted | {OPS[function] for function, *_ in MISTAKES} == set(OPERATIONS)


def test_a_known_bug_is_not_named_if_one_case_goes_against_it():
    def nearly_inverse(a, b):
        return kendall(positions(a), positions(b)) + (a == b and positions(a) == [3, 1, 0, 2])

    with pytest.raises(CheckFailedError) as failure:
        check(nearly_inverse, "kendall")
    assert failure.value.report.diagnosis is None


@pytest.mark.parametrize(
    ("op", "function", "options"),
    [
        ("kendall_tau", lambda a, b: -1, PLACES),  # at first like a reversed order, or a distance
        ("kendall", lambda a, b: right.fast_kendall(a, b) + 1, PLACES),  # like rounding
        (
            "position_error",
            lambda order, y: 1,
            {"arrays": True},
        ),  # like a division by m, or an overflow
        ("top_k", lambda order, y, k: 0, {"arrays": True}),  # like any misreading
    ],
)
def test_no_cause_is_named_on_the_few_cases_of_one_huge_size(op, function, options):
    with pytest.raises(CheckFailedError) as failure:
        check(function, op, **options, batched=False, min_labels=32769, max_labels=32769)
    assert (failure.value.report.diagnosis, failure.value.report.passing_call) == (None, "")


def test_among_many_labels_one_random_answer_does_not_pass_for_another():
    # Two random permutations of so many are about equally far apart, however they are read.
    def too_high_at_random(a, b):
        count = right.fast_kendall(a, b)
        return round(count * 1.003) if abs(count / pairs(a) - 0.5) < 0.01 else count

    with pytest.raises(CheckFailedError) as failure:
        check(too_high_at_random, "kendall", **PLACES, min_labels=8193, max_labels=8193)
    assert failure.value.report.diagnosis is None


def test_one_long_answer_is_evidence_enough():
    with pytest.raises(CheckFailedError, match="lower is better"):
        check(
            np.argsort, "sort_scores", arrays=True, batched=False, min_labels=2346, max_labels=2346
        )


def test_a_formula_is_not_named_on_the_one_or_two_cases_that_it_can_compute():
    with pytest.raises(CheckFailedError) as failure:
        check(average_precision, "average_precision", ties="any", divisor="retrieved", min_labels=6)
    assert 'divisor="relevant"' in failure.value.report.diagnosis
    assert "wrong sum" not in failure.value.report.diagnosis
