"""`Fraction(counts[i, j], n)` holds numpy's integers, whose arithmetic wraps round at 2^63."""

from fractions import Fraction as F

import numpy as np
import pytest

import exactrank as er
from tests.exact.examples import order

N = 10**10 + 1
SHARES = [F(np.int64(N - 1), N), F(N - 1, np.int64(N)), F(np.int64(N - 1), np.int64(N))]


@pytest.mark.parametrize("share", SHARES)
def test_every_door_converts_to_the_integers_of_python(share):
    ab, plain = order("ab"), F(N - 1, N)
    results = [
        er.Distribution({"a": share, "b": 1 - plain}).probability("a"),
        er.Distribution.from_weights({"a": share, "b": 1 - plain}).probability("a"),
        er.Relation("ab", [[0, share], [1 - plain, 0]])["a", "b"],
        er.Relation("ab", [[0, 1 - plain], [share, 0]])["b", "a"],
        er.Relation.from_pairs({("a", "b"): share})["a", "b"],
        er.expected_loss(er.Distribution({ab: 1}), lambda *_: share, ab),
        er.weighted_position_error(ab, "a", [share, 1]),
        er.search_cost(ab, "a", {"a": share, "b": 1}),
        er.CDistribution([share, 1]).values[0],
    ]
    assert [result * result for result in results] == [F((N - 1) ** 2, N**2)] * len(results)


def test_coupling_recovers_the_weights_behind_a_table_of_counts():
    w = np.array([101, 203, 307, 409, 503, 601, 709, 811])
    duels = er.Relation(range(8), [[F(a, a + b) for b in w] for a in w])
    assert er.couple(duels) == er.Distribution.from_weights(enumerate(w.tolist()))
    assert er.ric_p(duels).only() == order(range(7, -1, -1))


def test_a_mallows_probability_does_not_overflow():
    center = order(range(12))
    model = er.Mallows(center, F(np.int64(1), np.int64(10)))
    assert model.probability(center) == 10**66 * model.probability(center.reversed())
