"""HF's appendix: the two lemmas behind Theorem 1, sampled."""

from hypothesis import given
from hypothesis import strategies as st

from exactrank import Optima, all_rankings, spec
from tests.exact.examples import distributions


@given(st.lists(st.fractions(0, 5, max_denominator=3), min_size=1, max_size=4))
def test_lemma_5_eq_22_positions_are_nearest_to_numbers_that_they_sort(s):
    def distance(ranking):
        return sum((ranking.position(i) - s_i) ** 2 for i, s_i in enumerate(s))

    rising = Optima.from_scores({i: -s_i for i, s_i in enumerate(s)})
    assert {distance(r) for r in rising} == {min(map(distance, all_rankings(rising.labels)))}


@given(distributions())
def test_lemma_6_eq_23_a_label_s_expected_position_is_m_less_its_votes(d):
    votes = spec.weighted_votes(spec.marginals(d))
    for label, s in votes.items():
        assert sum(p * ranking.position(label) for ranking, p in d.items()) == len(votes) - s
