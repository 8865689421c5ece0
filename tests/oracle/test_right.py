"""Right implementations pass. EXACTRANK_FULL=1 runs 20 seeds at the default sizes."""

import os
from fractions import Fraction

import numpy as np
import pytest

from exactrank.oracle import check
from tests.oracle import implementations as right
from tests.oracle.implementations import F32

FULL = bool(os.environ.get("EXACTRANK_FULL"))
FLOAT32 = {"arrays": True, "arithmetic": "float32"}
PLACES = {"rankings": "positions", "base": 0}

# The operation, the function, its options, and the largest m outside a full run.
RIGHT = {
    "spearman, float32 dot product": (
        "spearman",
        right.spearman_by_dot_product_in_float32,
        FLOAT32 | PLACES,
        4097,
    ),
    "rho, float32": ("spearman_rho", right.rho_in_float32, FLOAT32 | PLACES, 2345),
    "kendall, float32 through tau": (
        "kendall",
        right.kendall_from_tau_in_float32,
        FLOAT32 | PLACES,
        4097,
    ),
    "search cost, float32": (
        "search_cost",
        lambda place, target, costs: costs[place <= place[target]].sum(dtype=F32),
        FLOAT32 | PLACES,
        257,
    ),
    "voting, float32, batched": (
        "weighted_voting",
        lambda r: np.argsort(-np.cumsum(r, axis=2)[:, :, -1], axis=1),
        FLOAT32 | {"batched": True},
        17,
    ),
    "voting, exact, ties by coin": (
        "weighted_voting",
        right.voting_with_coins,
        {"arithmetic": "exact"},
        12,
    ),
    "copeland, float64, ties to the last": (
        "copeland",
        lambda r: np.argsort(right.duels(r, 0.5), kind="stable")[::-1],
        {},
        12,
    ),
    "coupling, float32": ("coupling", right.coupling_by_hand_in_float32, FLOAT32, 17),
    "ric_p, float32": (
        "ric_p",
        lambda r: right.ric_p(r, right.coupling_by_hand_in_float32),
        FLOAT32,
        8,
    ),
    "ric_p, float64, ties to the last": (
        "ric_p",
        lambda r: right.ric_p(r, pick=lambda p: len(p) - 1 - p[::-1].argmax()),
        {},
        8,
    ),
    "kemeny, float32, ties to the last": ("kemeny", lambda r: right.kemeny(r)[-1], FLOAT32, 5),
    "risk, float32": (
        "risk",
        lambda y, p, loss, x: right.risk(y.tolist(), p, loss, x.tolist()),
        FLOAT32,
        9,
    ),
}


@pytest.mark.parametrize("seed", range(20 if FULL else 1))
@pytest.mark.parametrize("name", RIGHT)
def test_right_implementations_pass_whatever_the_seed(name, seed):
    op, function, options, largest = RIGHT[name]
    report = check(function, op, **options, seed=seed, max_labels=None if FULL else largest)
    assert report.status == "passed"
    assert report.cases > 100


def position(order, target):
    return order.index(target) + 1


def non_targets_above(choose):
    def loss(order, targets):
        place = choose(map(order.index, targets))
        return sum(label not in targets for label in order[:place])

    return loss


DEFINITIONS = {
    **right.LOSSES,
    "kendall_tau": lambda a, b: 1 - Fraction(4 * right.kendall(a, b), len(a) * (len(a) - 1)),
    "spearman_rho": lambda a, b: 1 - Fraction(6 * right.spearman(a, b), len(a) ** 3 - len(a)),
    "position_error": position,
    "normalized_position_error": lambda order, y: Fraction(order.index(y), len(order) - 1),
    "top_k": lambda order, y, k: y not in order[:k],
    "weighted_position_error": lambda order, y, weights: weights[order.index(y)],
    "search_cost": lambda order, y, costs: sum(costs[x] for x in order[: position(order, y)]),
    "first_target_error": non_targets_above(min),
    "last_target_error": non_targets_above(max),
    "marginals": right.marginals,
    "risk": right.risk,
    "risk_minimizers": right.risk_minimizers,
    "copeland": lambda relation: right.by_score(right.duels(relation)),
    "kemeny": right.kemeny,
}


@pytest.mark.parametrize("op", DEFINITIONS)
def test_the_definitions_pass_with_no_tolerance(op):
    largest = 4 if op in ("risk_minimizers", "kemeny") else 9
    assert check(DEFINITIONS[op], op, arithmetic="exact", max_labels=largest).largest == largest
