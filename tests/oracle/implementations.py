"""Right implementations as users write them, from the definitions and without the library."""

import random
from bisect import bisect_left
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np

F32 = np.float32


def positions(order):
    return sorted(range(len(order)), key=order.__getitem__)


def relative(predicted, true):
    place = positions(true)
    return [place[label] for label in predicted]


def spearman(predicted, true):
    return sum((i - t) ** 2 for i, t in enumerate(relative(predicted, true)))


def footrule(predicted, true):
    return sum(abs(i - t) for i, t in enumerate(relative(predicted, true)))


def kendall(predicted, true):
    return sum(a > b for a, b in combinations(relative(predicted, true), 2))


def cycles(permutation):
    seen, count = set(), 0
    for start in permutation:
        count += start not in seen
        while start not in seen:
            seen.add(start)
            start = permutation[start]
    return count


def cayley(predicted, true):
    return len(true) - cycles(relative(predicted, true))


def longest_increasing(values):
    ends = []
    for value in values:
        k = bisect_left(ends, value)
        ends[k : k + 1] = [value]
    return len(ends)


def ulam(predicted, true):
    return len(true) - longest_increasing(relative(predicted, true))


def hamming(predicted, true):
    return sum(a != b for a, b in zip(predicted, true, strict=True))


def zero_one(predicted, true):
    return predicted != true


LOSSES = {f.__name__: f for f in (spearman, footrule, kendall, cayley, ulam, hamming, zero_one)}


def fast_kendall(predicted, true):
    """For arrays of positions from 0. A pair is counted at the highest bit in which it differs."""
    values, count = true[np.argsort(predicted)], 0
    for bit in reversed(range(len(values).bit_length())):
        ones = values >> bit & 1
        so_far = np.cumsum(ones) - ones
        group_start = values >> bit + 1 << bit + 1
        count += int((so_far - so_far[group_start])[ones == 0].sum())
        values = values[np.argsort(values >> bit, kind="stable")]
    return count


def marginals(orders, probabilities):
    m = len(orders[0])
    relation = [[0] * m for _ in range(m)]
    for order, p in zip(orders, probabilities, strict=True):
        for a, b in combinations(order, 2):
            relation[a][b] += p
    return relation


def risk(orders, probabilities, loss, predicted):
    return sum(p * LOSSES[loss](predicted, y) for y, p in zip(orders, probabilities, strict=True))


def all_least(m, cost):
    costs = {order: cost(list(order)) for order in permutations(range(m))}
    least = min(costs.values())
    return [list(order) for order, value in costs.items() if value == least]


def risk_minimizers(orders, probabilities, loss):
    return all_least(len(orders[0]), lambda order: risk(orders, probabilities, loss, order))


def by_score(scores):
    return sorted(range(len(scores)), key=lambda label: -scores[label])


def voting(relation):
    return by_score([sum(row) for row in relation])


def duels(relation, draw=Fraction(1, 2)):
    return [sum(1 if r > 0.5 else draw if r == 0.5 else 0 for r in row) for row in relation]


def kemeny_cost(relation, order):
    return sum(relation[b][a] for a, b in combinations(order, 2))


def kemeny(relation):
    return all_least(len(relation), lambda order: kemeny_cost(relation, order))


def coupling(relation, dtype=np.float64):
    r = np.array(relation, dtype=dtype)
    m = len(r)
    system = np.diag(m - 1 - r.sum(axis=1)) - r
    system[0] = 1
    return np.linalg.solve(system, np.eye(m, dtype=dtype)[0])


def coupling_by_hand_in_float32(relation):
    """numpy solves in double precision whatever it is given, so this eliminates for itself."""
    m = len(relation)
    rows = np.hstack([np.diag(m - 1 - relation.sum(axis=1)) - relation, np.zeros((m, 1), F32)])
    rows[-1] = 1
    for k in range(m):
        pivot = k + np.abs(rows[k:, k]).argmax()
        rows[[k, pivot]] = rows[[pivot, k]]
        top = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], top)
        rows[k] = top
    assert rows.dtype == F32
    return rows[:, -1]


def ric_p(relation, solve=coupling, pick=np.argmax):
    relation, left, order = np.asarray(relation), list(range(len(relation))), []
    while left:
        order.append(left.pop(pick(solve(relation[np.ix_(left, left)]))))
    return order


def added_one_by_one_in_float32(terms):
    return np.cumsum(terms, dtype=F32)[-1]


def spearman_by_dot_product_in_float32(a, b):
    a, b = a.astype(F32), b.astype(F32)
    return 2 * (added_one_by_one_in_float32(a * a) - added_one_by_one_in_float32(a * b))


def rho_in_float32(a, b):
    m = F32(len(a))
    return 1 - 6 * added_one_by_one_in_float32((a - b).astype(F32) ** 2) / (m * (m * m - 1))


def kendall_from_tau_in_float32(a, b):
    pairs = F32(len(a) * (len(a) - 1) / 2)
    tau = 1 - 2 * F32(fast_kendall(a, b)) / max(pairs, F32(1))
    return (1 - tau) * pairs / 2


def voting_with_coins(relation, rng=random.Random(0)):  # noqa: B008
    return sorted(range(len(relation)), key=lambda i: (-sum(relation[i]), rng.random()))
