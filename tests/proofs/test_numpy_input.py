"""Sizes and losses that come from numpy."""

import json
from fractions import Fraction

import numpy as np

from exactrank import kendall
from exactrank_proofs import certify, decide


def test_a_size_from_numpy_gives_the_same_certificate():
    m = np.int64(3)
    assert json.dumps(certify("theorem-1", m)) == json.dumps(certify("theorem-1", 3))
    assert json.dumps(decide("ulam", m).certificate) == json.dumps(decide("ulam", 3).certificate)


def test_a_loss_may_be_a_fraction_of_numpy_integers():
    decision = decide(lambda predicted, true: Fraction(np.int64(kendall(predicted, true)), 3), 3)
    assert set(decision.weights.values()) == {Fraction(1, 3)}
