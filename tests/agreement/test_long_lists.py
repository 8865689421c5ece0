"""Long lists go to numpy, and get the same answers as short ones and as the definitions."""

import math
import pickle
from fractions import Fraction as F
from itertools import product
from random import Random

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrank as er
from exactrank import spec
from exactrank.fast import scores
from exactrank.fast.discounts import logarithms
from tests.agreement.test_fast import DIVISORS, GAINS, TIES

LEAST, MOST = -(2**63), 2**63 - 1
WIDE = np.longdouble(1) + np.finfo(np.longdouble).eps
POOLS = [
    ([-0.0, 0.0, math.inf, -math.inf, 5e-324, 1.0], np.float64),
    ([-0.0, 0.0, math.inf, 0.5], np.float32),
    ([LEAST, LEAST + 1, MOST - 1, MOST, 0], np.int64),
    ([2**64 - 1, 2**64 - 2, 0], np.uint64),
    ([-128, 127, 0], np.int8),
    ([np.longdouble(1), WIDE, np.longdouble("inf")], np.longdouble),
    ([LEAST, MOST, MOST + 1, LEAST - 1, 10**400], None),
    ([2**53, 2**53 + 1, 2.0**53, 0.5, F(1, 2), -0.0, 0], None),
    ([F(1, 3), 1 / 3, np.float32(1 / 3), np.int64(1), 1, math.inf, 10**400], None),
    ([0, 0.5, 1, 1.0], object),
]
GRADES = [[0, 0, 1, 3], [0, 62, 63, 64], [0, 1, MOST], [0, 1, MOST + 1], [1, 2]]


def calls(x, y, grades, k):
    yield from ((name, (x, y), {}) for name in ("tau_a", "tau_b", "tau_c", "midrank_rho"))
    yield from (("score_positions", (x,), {"ties": t}) for t in ("average", "min", "max", "dense"))
    yield "auc", (x, grades), {}
    for ties in ({"ties": rule} for rule in TIES):
        for name in ("hit", "precision", "recall", "reciprocal_rank"):
            yield name, (x, grades, k), ties
        for name in ("coverage", "misordered_pairs"):
            yield name, (x, grades), ties
        for divisor in DIVISORS:
            yield "average_precision", (x, grades, k), ties | {"divisor": divisor}
        for name, gain in product(("dcg", "ndcg"), GAINS):
            yield name, (x, grades, k), ties | {"gain": gain}


def answer(module, name, arguments, options):
    try:
        value = getattr(module, name)(*arguments, **options)
    except er.ExactrankError as error:
        return type(error), str(error)
    if isinstance(value, er.Irrational):
        return value, float(value)
    assert all(type(x.numerator) is int for x in (value if isinstance(value, list) else [value]))
    return value


def answers(module, long, inputs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scores, "LONG", long)
        return [(call[0], call[2], answer(module, *call)) for call in calls(*inputs)]


def drawn(rng, m, pool, dtype, grade_pool):
    x, y = (rng.choices(pool, k=m) for _ in "xy")
    grades = rng.choices(grade_pool, k=m)
    if dtype and rng.random() < 0.7:
        x, grades = np.array(x, dtype), np.array(grades, np.uint64)
    return x, y, grades, rng.choice([m, rng.randint(1, m)])


@pytest.mark.parametrize(("pool", "dtype"), POOLS)
@settings(max_examples=max(1, settings().max_examples // 8))
@given(st.integers(0, 10**6))
def test_both_algorithms_agree_with_the_definitions_on_extreme_scores(pool, dtype, seed):
    rng = Random(seed)
    inputs = drawn(rng, rng.randint(1, 5), pool, dtype, rng.choice(GRADES))
    assert answers(er, 1, inputs) == answers(er, 10**9, inputs) == answers(spec, 1, inputs)


@pytest.mark.parametrize(("m", "distinct"), [(scores.LONG - 1, 7), (scores.LONG, 900)])
def test_the_two_algorithms_agree_on_both_sides_of_the_switch(m, distinct):
    x, y, grades, _ = drawn(Random(m), m, range(distinct), np.float64, [0, 0, 0, 1, 3])
    other = 1 if m < scores.LONG else 10**9
    assert answers(er, scores.LONG, (x, y, grades, 150)) == answers(er, other, (x, y, grades, 150))


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: a.astype(a.dtype.newbyteorder().newbyteorder()),  # as from ctypes and HDF5
        lambda a: np.broadcast_to(np.repeat(a[::-1], 2), 2 * len(a))[::-2],  # strided, read-only
        list,
    ],
)
def test_the_form_of_an_array_changes_nothing(form):
    x, grades = np.array([0.5, 2, 0.5, -1]), np.array([2, 0, 1, 0])
    assert answers(er, 1, (form(x), form(grades), form(grades), 3)) == answers(
        spec, 1, (x, grades, grades, 3)
    )


@pytest.mark.parametrize("long", [1, 10**9])
@pytest.mark.parametrize("form", [np.asarray, list, np.ndarray.tolist])
def test_truth_values_are_grades(form, long):
    x, mask = [3, 1, 1], form(np.array([False, True, False]))
    assert answers(er, long, (x, x, mask, 2)) == answers(spec, 1, (x, x, [0, 1, 0], 2))


@pytest.mark.parametrize("k", [41, 90, 203])
def test_a_large_tie_gives_the_mean_over_the_ways_to_fill_it(k):
    n, r = 200, 50
    x, tie = [2, 1, 1] + [0] * n, [1] * r + [0] * (n - r)
    first = (F(math.comb(n - j, r - 1), math.comb(n, r) * (3 + j)) for j in range(1, k - 2))
    assert er.reciprocal_rank(x, [0, 0, 0, *tie], k) == sum(first)
    mean, taken = 0, k - 3
    for h in range(max(0, taken - (n - r)), min(r, taken) + 1):
        grades = [0, 1, 0] + [1] * h + [0] * (taken - h)
        chance = F(math.comb(r, h) * math.comb(n - r, taken - h), math.comb(n, taken))
        mean += chance * er.average_precision(x[:k], grades, k, divisor="relevant")
    assert er.average_precision(x, [0, 1, 0, *tie], k, divisor="retrieved") == mean


def test_sums_past_int64_do_not_overflow():
    x = np.arange(m := 3_100_000)  # the squares of twice the centred positions sum to over 2⁶³
    y = np.append(x[1:], -1)
    assert er.midrank_rho(x, y) == 1 - F(6 * (m - 1 + (m - 1) ** 2), m * (m**2 - 1))


@pytest.mark.parametrize("bits", [15, 89, 400])
@pytest.mark.parametrize("greatest", [2, 3, 4, 5, 1023, 1024, 1025])
def test_the_logarithms_are_within_their_bound(greatest, bits):
    with mpmath.workprec(600):
        table = enumerate(logarithms(greatest, bits)[1:], start=1)
        errors = [mpmath.log(n) * 2**bits - log for n, log in table]
        assert len(errors) == greatest
        assert 0 <= min(errors) <= max(errors) < 32 * bits


def test_a_whole_long_list_has_true_bounds_and_the_nearest_float():
    rng = np.random.default_rng(0)
    x, grades = rng.random(2000), rng.integers(4, size=2000)
    value = er.ndcg(x, grades, 2000, gain="linear")
    with mpmath.workdps(100):
        top, bottom = (
            mpmath.fsum(int(g) / mpmath.log(n) for n, g in enumerate(order, start=2))
            for order in (grades[np.argsort(-x)], np.sort(grades)[::-1])
        )
        expected = F(mpmath.nstr(top / bottom, 90))
    lower, upper = value.bounds(60)
    assert lower < expected < upper
    assert float(value) == float(expected)
    copy = pickle.loads(pickle.dumps(value))
    assert (copy, hash(copy)) == (value, hash(value))
    assert er.ndcg(grades, grades, 2000, gain="exponential") == 1
    assert er.dcg(-np.arange(2000), (np.arange(2000) == 1022) * 3, 2000, gain="linear") == F(3, 10)
