"""Bad scores, grades and ballots are refused alike by each definition and by its fast form."""

import numpy as np
import pandas as pd
import pytest

import exactrank as er
from exactrank import Ballot, Profile, spec
from tests.exact.examples import refused

both = pytest.mark.parametrize("module", [spec, er])


def election(tiers, voters):
    return Profile(("a", "b"), (Ballot(tiers, voters),))


@both
@pytest.mark.parametrize(
    ("name", "arguments", "options", "names"),
    [
        ("sort_scores", [[1, np.nan]], {}, "scores[1] … NaN"),
        ("sort_scores", [[1, "2"]], {}, "scores[1]"),
        ("sort_scores", [np.ones((2, 2))], {}, "scores … list"),
        ("tau_b", [np.array(1), np.array(1)], {}, "x"),
        ("tau_b", [range(2000), np.append(np.ones(1999), np.nan)], {}, "y[1999] … NaN"),
        ("tau_a", [np.ma.masked_equal(np.arange(2000), 7), range(2000)], {}, "x[7]"),
        ("midrank_rho", [np.arange(2000), np.arange(2001)], {}, "2000 … 2001"),
        ("sort_scores", [[]], {}, "scores … empty"),
        ("sort_scores", [{0: 1}], {}, "scores … dict"),
        ("sort_scores", [{1, 2}], {}, "set"),
        ("score_positions", [[1]], {"ties": "best"}, "ties … 'best' … 'min'"),
        ("tau_a", [[1], [1]], {}, "one label"),
        ("tau_a", [[1, 2], [1, 2, 3]], {}, "2 … 3"),
        ("tau_a", [[1, 2], pd.Series([1, 2])], {}, "y … Series"),
        ("tau_b", [[1, 1], [1, 2]], {}, "x … constant"),
        ("tau_c", [[1, 2], [1, 1]], {}, "y … constant"),
        ("midrank_rho", [[1, 2], [1, 1]], {}, "y … constant"),
        ("hit", [[1, 2], [0, 0], 1], {}, "relevant"),
        ("hit", [[1, 2], [0, 1], 0], {}, "k = 0 … 1..2"),
        ("precision", [[1, 2], [1], 1], {}, "relevance … 2 … 1"),
        ("recall", [[1, 2], [1, -1], 1], {}, "relevance[1] … -1"),
        ("reciprocal_rank", [[1, 2], [0, 1], 3], {}, "k = 3 … 1..2"),
        ("coverage", [[1, 2], [0, 1.0]], {}, "relevance[1] … 1.0"),
        ("coverage", [[1, 2], [0, 1]], {"ties": "min"}, "ties … 'min' … 'best'"),
        ("average_precision", [[1], [1], 1], {"divisor": "k"}, "divisor … 'k'"),
        ("dcg", [[1], [1], 1], {"gain": "exp"}, "gain … 'exp'"),
        ("ndcg", [[1], [1], 2], {"gain": "linear"}, "k = 2 … 1..1"),
        ("misordered_pairs", [[1, 2], [1, 2]], {}, "relevant"),
        ("tally", [[[0, 1]]], {}, "Profile … list"),
        ("tally", [election(((0,),), 1)], {"unranked": "first"}, "unranked … 'first'"),
        ("tally", [election(((0,), (0,)), 1)], {}, "[0, 0]"),
        ("tally", [election(((0,),), -1)], {}, "-1"),
        ("borda", [election(((2,),), 1)], {}, "[2]"),
        ("ballot_copeland", [election(((0,),), 0.5)], {}, "voters … 0.5"),
        ("ballot_kemeny", [election(((0,),), 0)], {}, "voters"),
    ],
)
def test_bad_input_names_its_cause(module, name, arguments, options, names):
    with refused(names):
        getattr(module, name)(*arguments, **options)


@both
def test_numpy_s_integers_do_not_overflow(module):
    scores, grades = np.array([2, 1], np.int8), np.array([100, 0], np.int8)
    assert module.dcg(scores, grades, np.int8(2), gain="exponential") == 2**100 - 1
    many = Profile(("a", "b"), (Ballot(((0,), (1,)), np.int8(100)),) * 2)
    assert module.borda_scores(many) == {"a": 200, "b": 0}
    assert module.ballot_kemeny(many).only().order == ("a", "b")


@both
def test_a_power_of_two_past_the_limit_is_refused_wherever_it_stands(module):
    with refused("grade … exponential", er.LimitError):
        module.dcg([2, 1], [1, 10**12], 1, gain="exponential")


def test_only_the_closed_form_takes_a_large_tie():
    assert er.coverage([0] * 999, [1] + [0] * 998) == 500
    with refused("tied orders", er.LimitError):
        spec.coverage([0] * 9, [1] * 9)
