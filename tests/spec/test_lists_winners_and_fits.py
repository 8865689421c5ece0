"""The definitions beyond the papers, on published examples and hand calculations."""

from fractions import Fraction as F

import numpy as np
import pytest

import exactrank as er
from exactrank import spec
from exactrank.formats import parse_ballots, read_ballots
from exactrank.oracle.operations.models import bradley_terry


def profile(**counts):
    labels = tuple(sorted(set("".join(counts))))
    cast = (er.Ballot(tuple((labels.index(a),) for a in order), n) for order, n in counts.items())
    return er.Profile(labels, tuple(cast))


@pytest.mark.parametrize("module", [spec, er])
def test_winners(module):
    ring = profile(acbed=5, adecb=5, bedac=8, cabed=3, caebd=7, cbade=2, dceba=7, ebadc=8)
    assert module.schulze(ring) == {"e"}  # the usual example, of 45 voters
    # a beats b 9:1, b beats c 10:7 and c beats a 12:8. The weakest link is ab, or by margin bc.
    cycle = profile(ab=9, ba=1, bc=10, cb=7, ca=12, ac=8)
    assert (module.schulze(cycle), module.schulze(cycle, strength="margin")) == ({"b"}, {"c"})
    assert module.instant_runoff(profile(a=2, b=1, c=1)) == {"a"}
    assert module.instant_runoff(profile(a=3, bc=2, cb=2)) == {"b", "c"}


def test_a_runoff_drops_many_without_votes_at_once_and_refuses_endless_ties():
    labels = tuple(map(str, range(900)))
    assert er.instant_runoff(er.Profile(labels, (er.Ballot(((7,),), 1),))) == {"7"}
    long = tuple(er.Ballot(tuple((a,) for a in np.roll(range(900), i)), 1) for i in range(30))
    with pytest.raises(er.LimitError, match="ties"):
        er.instant_runoff(er.Profile(labels, long))


def test_schulze_follows_the_file_on_the_unranked(tmp_path):
    (tmp_path / "votes.csv").write_text("1st choice,2nd choice\nAsh,\nAsh,\nElm,Ash\n")
    ballots = read_ballots(tmp_path / "votes.csv")
    assert (er.schulze(ballots), er.schulze(ballots, unranked="unknown")) == ({"Ash"}, {"Elm"})


def test_lists():
    # The agreements are 0, then 1/2 at each depth from 2, whose weights add up to p.
    assert er.rank_biased_overlap(["a", "b"], ["c", "a"], F(9, 10)) == F(9, 20)
    assert er.rank_biased_overlap(["a"], ["b", "a"], F(1, 2)) == F(1, 4)
    fused = er.reciprocal_rank_fusion([["a", "b"], [], ["c", "b"]])
    assert fused == {"a": F(1, 61), "b": F(1, 31), "c": F(1, 61)}


@pytest.mark.parametrize(
    "wins",
    [
        [[0, 5, 2], [1, 0, F(1, 2)], [1, 7, 0]],
        [[10**9 * (b == a + 1) + (b == a - 1) for b in range(6)] for a in range(6)],
        [[10**6 * (b == a + 1) + ((a, b) == (7, 0)) for b in range(8)] for a in range(8)],
    ],
)
def test_the_gradient_vanishes_at_the_weights(wins):
    weights = bradley_terry(wins)
    assert sum(weights) == 1
    assert max(map(abs, spec.bradley_terry_gradient(wins, weights))) < F(1, 10**20)


def test_weights_that_have_not_settled_are_refused():
    with pytest.raises(er.LimitError, match="far apart"):
        bradley_terry([[0, 10**1000], [1, 0]])


def test_weights_that_are_short_fractions_are_exact():
    assert bradley_terry(np.array([[9, 2], [1, 9]])) == [F(2, 3), F(1, 3)]
    assert spec.bradley_terry_gradient([[0, 3], [1, 0]], [1, 1]) == [1, -1]


@pytest.mark.parametrize(
    ("function", "arguments", "named"),
    [
        (er.tau_p_value, ([1, 2], [3, 3]), "y has a tie"),
        (er.auc, ([1, 2], [1, 1]), "every label"),
        (er.rank_biased_overlap, (["a"], ["b", "b"], F(1, 2)), "'b'"),
        (er.rank_biased_overlap, (["a"], ["b"], 0.9), "p is the float"),
        (er.reciprocal_rank_fusion, (["doc", "other"],), "'doc'"),
        (er.reciprocal_rank_fusion, ([{"doc": 0.3}],), "'doc'"),
        (er.instant_runoff, (parse_ballots(["a>b=c", "b>a>c"]),), "'b' and 'c'"),
        (bradley_terry, ([[0, 1], [0, 0]],), "label 1 to 0"),
        (bradley_terry, ([[0, 1], [1]],), "square"),
    ],
)
def test_refusals_name_the_cause(function, arguments, named):
    with pytest.raises(er.InvalidInputError, match=named):
        function(*arguments)
