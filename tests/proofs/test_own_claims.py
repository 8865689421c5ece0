"""A user's own claims."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from exactrank import (
    InvalidInputError,
    LimitError,
    kemeny,
    kendall,
    marginals,
    risk_minimizers,
    weighted_voting,
)
from exactrank_proofs import CLAIMS, Claim, verify


def kemeny_is_optimal(p):
    """Kemeny's rule minimises
    Kendall risk."""
    return kemeny(marginals(p)) == risk_minimizers(p, kendall)


def voting_is_optimal(p):
    return all(s in risk_minimizers(p, kendall) for s in weighted_voting(marginals(p)))


VOTING_IS_OPTIMAL = Claim.for_all(voting_is_optimal)


def test_a_true_conjecture_is_searched_and_not_proved():
    claim = pickle.loads(pickle.dumps(Claim.for_all(kemeny_is_optimal, max_voters=2)))
    [result] = verify(claim, max_m=3)
    assert (claim.id, claim.statement) == (
        "kemeny_is_optimal",
        "Kemeny's rule minimises Kendall risk.",
    )
    # Each ranking alone, and each pair of different ones.
    assert (bool(result), result.evidence, result.cases) == (True, "searched", 2 + 1 + 6 + 15)


def test_the_counterexample_has_the_fewest_labels_and_then_voters():
    # For 0>1>2 and 1>2>0, the votes are 1, 3/2, 1/2, and 1>0>2 is optimal: two voters are too few.
    [result] = verify(VOTING_IS_OPTIMAL, max_m=3)
    assert (bool(result), result.sizes) == (False, (2,))
    assert result.counterexample == "m = 3: false for the voters 2 × 0>1>2, 1 × 1>2>0"


@pytest.mark.parametrize(
    ("holds", "message"),
    [
        (lambda p: None, "it must return True or False, not None"),
        (lambda p: (x for x in [False]), "it must return True or False, not <generator"),
        (lambda p: np.False_, "false for the voters 1 × 0>1"),
        (lambda p: 1 / 0, "ZeroDivisionError: division by zero, for the voters 1 × 0>1"),
    ],
)
def test_a_conjecture_without_a_true_verdict_fails(holds, message):
    [result] = verify(Claim.for_all(holds))
    assert result.counterexample.startswith(f"m = 2: {message}")


def returns_false(code, m):
    yield
    return False


@pytest.mark.parametrize(
    ("check", "counterexample"),
    [
        (lambda code, m: iter([True, None]), None),
        (lambda code, m: True, None),
        (lambda code, m: iter([True, m < 3]), "m = 3: case 2 is false"),
        (lambda code, m: [np.False_], "m = 2: case 1 is false"),
        (lambda code, m: False, "m = 2: case 1 is false"),
        (lambda code, m: np.True_, None),
        (lambda code, m: np.False_, "m = 2: case 1 is false"),
        (lambda code, m: [(False, "why")], "m = 2: case 1 is false"),
        (lambda code, m: None, "m = 2: no case was checked"),
        (lambda code, m: "no", "m = 2: a check returns True, False or nothing, not 'no'"),
        (
            lambda code, m: [returns_false(code, m)],
            "m = 2: case 1 is an iterator, whose own cases never ran; use `yield from`",
        ),
        (returns_false, "m = 2: case 2 is false"),
    ],
)
def test_a_check_that_says_false_fails(check, counterexample):
    [result] = verify(replace(CLAIMS[0], check=check))
    assert (result.counterexample, bool(result)) == (counterexample, not counterexample)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"max_voters": 0}, InvalidInputError),
        ({"max_voters": 50}, LimitError),
        ({"max_voters": 10**9}, LimitError),
        ({"sizes": range(2, 10**9)}, InvalidInputError),
        ({"sizes": range(3, 3)}, InvalidInputError),
    ],
)
def test_too_much_work_is_refused_at_once(options, error):
    with pytest.raises(error):
        Claim.for_all(kemeny_is_optimal, **options)
