"""Each fast algorithm gives what its definition gives. One table drives these tests."""

from fractions import Fraction as F
from functools import partial
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrank as er
from exactrank import spec
from exactrank.fast.choice import FEW_LABELS
from exactrank.losses import RANKING_LOSSES, LossName
from tests.exact.examples import distributions, order, ranking_pairs, rankings
from tests.fast.instances import from_upper, needs_branching, relations, search_by_solver


def one(strategy):
    return st.tuples(strategy)


@st.composite
def choices(draw):
    """Labels, and a choice function that is arbitrary but gives one answer for each set."""
    seed = draw(st.integers(0, 99))

    def choose(remaining):
        rng = Random(f"{seed}{remaining}")
        return rng.sample(remaining, rng.randint(1, 2))

    return draw(rankings(draw(st.integers(1, 6)))).order, choose


@st.composite
def coarse_relations(draw, m):
    """A few values make some ties, but not so many that the definition cannot list them."""
    rng, values = Random(draw(st.integers(0, 999))), draw(st.sampled_from([2, 3, 1001]))
    return from_upper(m, lambda a, b: F(rng.randrange(values), values - 1))


@st.composite
def mallows_arguments(draw):
    center, ranking = draw(ranking_pairs(max_labels=5))
    return center, draw(st.fractions(0, 1, max_denominator=7)), ranking


@st.composite
def luce_arguments(draw):
    ranking = draw(rankings(draw(st.integers(1, 8))))
    weight = st.fractions(F(1, 9), 9, max_denominator=9)
    return {label: draw(weight) for label in sorted(ranking.order)}, ranking.order


def searched(search, relation):
    result = search(relation)
    assert result.ranking in result.optima
    assert result.lower_bound == result.risk == spec.kendall_risk(relation, result.ranking)
    return result.optima


def luce(weights, top):
    return er.PlackettLuce(weights).probability(order(top))


@st.composite
def score_lists(draw, lists=1, least=1, most=6):
    """Few values make many ties."""
    m, values = draw(st.integers(least, most)), draw(st.sampled_from([(0, 1), (-1, 0, F(1, 3), 2)]))
    return [draw(st.lists(st.sampled_from(values), min_size=m, max_size=m)) for _ in range(lists)]


def varies(values):
    return len(set(values)) > 1


@st.composite
def queries(draw, cut=True, grades=any):
    (scores,) = draw(score_lists(least=1 if grades is any else 2))
    m = len(scores)
    relevance = draw(st.lists(st.sampled_from([0, 0, 1, 3]), min_size=m, max_size=m).filter(grades))
    return [scores, relevance, draw(st.integers(1, m))] if cut else [scores, relevance]


@st.composite
def profiles(draw):
    labels = tuple("dbeac"[: draw(st.integers(1, 5))])

    def ballot():
        place = [draw(st.none() | st.integers(0, 4)) for _ in labels]
        tiers = tuple(tuple(a for a, p in enumerate(place) if p == tier) for tier in range(5))
        return er.Ballot(tiers, draw(st.sampled_from([1, 1, 2, 2**70])))

    return [er.Profile(labels, tuple(ballot() for _ in range(draw(st.integers(1, 4)))))]


def untied(drawn):
    (profile,) = drawn
    ballots = (er.Ballot(tuple(zip(sum(b.tiers, ()))), b.voters) for b in profile.ballots)
    return [er.Profile(profile.labels, tuple(ballots))]


def under_every(name, arguments, examples, **conventions):
    """A row that asks for the answers under each choice of the conventions."""

    def answers(module, *drawn):
        choices = (dict(zip(conventions, c, strict=True)) for c in product(*conventions.values()))
        found = [getattr(module, name)(*drawn, **choice) for choice in choices]
        return [list(x) if isinstance(x, er.Optima) else (x, type(x)) for x in found]

    return {name: (partial(answers, spec), partial(answers, er), arguments, examples)}


TIES, GAINS = ("average", "best", "worst", "index", "group", "mean_rank"), ("linear", "exponential")
DIVISORS, UNRANKED = ("relevant", "capped", "retrieved"), ("unknown", "last")
VARYING = score_lists(2, least=2).filter(lambda pair: all(map(varies, pair)))
MIXED = queries(cut=False, grades=lambda grades: any(grades) and not all(grades))
UNTIED = st.integers(2, 6).flatmap(lambda m: st.tuples(*[st.permutations(range(m))] * 2))
STRENGTHS = ("winning_votes", "margin")
ric_p_of_ten = partial(spec.ric_p, max_labels=10)

# name: (the definition, the fast algorithm, their arguments, the number of examples)
TABLE = {
    "kendall": (spec.kendall, er.kendall, ranking_pairs(), 50),
    "kendall_tau": (spec.kendall_tau, er.kendall_tau, st.tuples(rankings(9), rankings(9)), 20),
    "cayley": (spec.cayley, er.cayley, ranking_pairs(max_labels=6), 50),
    "ulam": (spec.ulam, er.ulam, ranking_pairs(max_labels=6), 50),
    "kemeny": (spec.kemeny, er.kemeny, one(relations(most=6)), 40),
    "kemeny_search, by its table": (
        *(spec.kemeny, partial(searched, er.kemeny_search)),
        *(one(relations(most=5)), 30),
    ),
    "kemeny_search, by the solver": (
        *(spec.kemeny, partial(searched, search_by_solver)),
        *(one(relations(most=5)), 30),
    ),
    "kemeny_search, by branching": (
        *(spec.kemeny, partial(searched, search_by_solver)),
        *(one(needs_branching()), 10),
    ),
    "footrule_median": (spec.footrule_median, er.footrule_median, one(distributions(5)), 40),
    "hamming_median": (spec.hamming_median, er.hamming_median, one(distributions(5)), 40),
    "iterated_choice": (spec.iterated_choice, er.iterated_choice, choices(), 40),
    "couple": (spec.couple, er.couple, one(relations(most=7)), 50),
    "ric_p": (spec.ric_p, er.ric_p, one(relations(most=5)), 40),
    "ric_p, just before its shortcut": (spec.ric_p, er.ric_p, one(coarse_relations(FEW_LABELS)), 8),
    "ric_p, by its shortcut": (ric_p_of_ten, er.ric_p, one(coarse_relations(FEW_LABELS + 1)), 12),
    "is_strictly_transitive": (
        *(spec.is_strictly_transitive, er.is_strictly_transitive),
        *(one(relations(most=4)), 100),
    ),
    "PlackettLuce": (spec.plackett_luce_probability, luce, luce_arguments(), 30),
    **under_every("mallows_probability", mallows_arguments(), 30),
    **under_every("score_positions", score_lists(), 30, ties=("average", "min", "max", "dense")),
    **under_every("percentile_rank", score_lists(), 15, ties=("average", "min", "max", "dense")),
    **under_every("tau_p_value", UNTIED, 25),
    **under_every("auc", MIXED, 30),
    **under_every("tau_a", score_lists(2, least=2, most=12), 50),
    **under_every("tau_b", VARYING, 50),
    **under_every("tau_c", VARYING, 50),
    **under_every("midrank_rho", VARYING, 40),
    **under_every("hit", queries(), 50, ties=TIES),
    **under_every("precision", queries(), 30, ties=TIES),
    **under_every("recall", queries(), 30, ties=TIES),
    **under_every("reciprocal_rank", queries(), 50, ties=TIES),
    **under_every("average_precision", queries(), 80, ties=TIES, divisor=DIVISORS),
    **under_every("dcg", queries(), 30, ties=TIES, gain=GAINS),
    **under_every("ndcg", queries(), 30, ties=TIES, gain=GAINS),
    **under_every("coverage", queries(cut=False), 40, ties=TIES),
    **under_every("misordered_pairs", MIXED, 40, ties=TIES),
    **under_every("marginals", st.tuples(distributions()), 30),
    **under_every("tally", profiles(), 40, unranked=UNRANKED),
    **under_every("borda_scores", profiles(), 20, unranked=UNRANKED),
    **under_every("instant_runoff", profiles().map(untied), 50),
    **under_every("schulze", profiles(), 30, strength=STRENGTHS, unranked=UNRANKED),
    **under_every("borda", profiles(), 10, unranked=UNRANKED),
    **under_every("ballot_copeland", profiles(), 20, unranked=UNRANKED),
    **under_every("ballot_kemeny", profiles(), 30, unranked=UNRANKED),
}


def assert_agree(expected, found):
    if isinstance(expected, er.Optima):
        assert (found.labels, found.count) == (expected.labels, expected.count)
        assert list(found) == list(expected)
        if len(expected.labels) <= 5:
            assert [r for r in er.all_rankings(found.labels) if r in found] == list(expected)
    else:
        assert (found, type(found)) == (expected, type(expected))


def check(definition, fast, arguments, examples):
    @settings(max_examples=examples * settings().max_examples // 50 or 1)
    @given(arguments)
    def agree(drawn):
        assert_agree(definition(*drawn), fast(*drawn))

    agree()


@pytest.mark.parametrize("name", TABLE)
def test_the_fast_algorithm_agrees_with_the_definition(name):
    check(*TABLE[name])


def test_a_disagreement_is_noticed():
    with pytest.raises(AssertionError):
        check(spec.ulam, er.cayley, *TABLE["ulam"][2:])
    with pytest.raises(AssertionError):
        check(spec.kemeny, er.weighted_voting, *TABLE["kemeny"][2:])


def test_a_public_name_is_its_definition_or_is_in_the_table():
    others = {name for name in spec.__all__ if getattr(er, name, None) is not getattr(spec, name)}
    assert others == {name.partition(",")[0] for name in TABLE} - {"kemeny_search", "PlackettLuce"}


@pytest.mark.parametrize("name", RANKING_LOSSES)
def test_the_table_of_losses_has_each_largest_value(name):
    loss = RANKING_LOSSES[name]
    for m in range(1, 6):
        values = [loss(ranking, order(range(m))) for ranking in er.all_rankings(range(m))]
        assert max(values) == loss.largest(m)


@pytest.mark.parametrize(
    "name", [name for name, x in RANKING_LOSSES.items() if x.pairwise or x.median]
)
@settings(max_examples=20)
@given(distributions())
def test_the_table_of_losses_has_each_minimiser(name, d):
    loss = RANKING_LOSSES[name]
    found = loss.pairwise(er.marginals(d)) if loss.pairwise else loss.median(d)
    assert_agree(spec.risk_minimizers(d, loss), found)


def test_the_table_of_losses_holds_the_public_functions_under_their_names():
    assert LossName.__args__ == tuple(RANKING_LOSSES)
    assert all(loss.function is getattr(er, name) for name, loss in RANKING_LOSSES.items())
