"""Maximum-likelihood fits, held to the exact gradient and to the exact likelihood."""

import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import chain, islice, permutations, product

import numpy as np
import pandas as pd
import pytest

import exactrank as er
from exactrank import Ballot, InvalidInputError, LimitError, Profile, Ranking, TieError
from exactrank.formats import parse_ballots, parse_duels, read_ballots
from exactrank.learn import NoEstimateError, fit_mallows, fit_plackett_luce

pytestmark = pytest.mark.filterwarnings("error")
order = Ranking.from_order


def assert_stationary(fit, observed):
    """`observed` has, for each ballot, the labels on offer, those chosen in turn, and a count."""
    weights = {label: Fraction(weight) for label, weight in fit.weights.items()}
    gradient, likelihood = Counter(), 0
    for offered, chosen, count in observed:
        among = {label: weights[label] for label in offered}
        likelihood += count * math.log(er.plackett_luce_probability(among, chosen))
        for label, slope in er.plackett_luce_gradient(among, chosen).items():
            gradient[label] += count * slope
    assert max(map(abs, gradient.values())) < 1e-11 * sum(count for *_, count in observed)
    assert fit.log_likelihood == pytest.approx(likelihood)
    assert sum(fit.weights.values()) == pytest.approx(1)


@pytest.mark.parametrize("unranked", ["unknown", "last"])
@pytest.mark.parametrize("seed", range(4))
def test_the_exact_gradient_vanishes_for_any_mixture(seed, unranked):
    rng, labels = np.random.default_rng(seed), "abcdef"

    def drawn(size):
        return ["abcdef"[i] for i in rng.choice(6, size, replace=False, p=np.arange(1, 7) / 21)]

    rankings = [order(drawn(rng.integers(1, 7))) for _ in range(25)]
    tops, duels = [drawn(1)[0] for _ in range(10)], [drawn(2) for _ in range(10)]
    fit = fit_plackett_luce(rankings, top_labels=tops, duels=duels, unranked=unranked)
    observed = [(labels if unranked == "last" else r.order, r.order, 1) for r in rankings]
    observed += [(labels, [top], 1) for top in tops] + [(duel, duel, 1) for duel in duels]
    assert_stationary(fit, observed)


@pytest.mark.parametrize(
    ("name", "unranked"),
    [
        ("00028-00000001.soi", "last"),
        ("00034-00000001.soi", "unknown"),
        ("00035-00000002.soc", "unknown"),
    ],
)
def test_the_exact_gradient_vanishes_on_real_ballots(shared, name, unranked):
    profile = read_ballots(shared / "data/preflib" / name)
    orders = [([profile.labels[i] for (i,) in b.tiers], b.voters) for b in profile.ballots]
    observed = [(profile.labels if unranked == "last" else o, o, n) for o, n in orders]
    assert_stationary(fit_plackett_luce(profile, unranked=unranked), observed)


def test_top_labels_give_their_frequencies_and_a_tie_for_last_is_a_top_label():
    expected = pytest.approx({"a": 0.5, "b": 0.3, "c": 0.2})
    assert fit_plackett_luce(top_labels=np.array(list("aaaaabbbcc"))).weights == expected
    ballots = [Ballot(((k,), ((k + 1) % 3, (k + 2) % 3)), n) for k, n in enumerate((5, 3, 2))]
    fit = fit_plackett_luce(Profile(tuple("abc"), tuple(ballots)))
    assert fit.weights == expected
    assert float(fit.model.probability(order("abc"))) == pytest.approx(0.3)
    assert pickle.loads(pickle.dumps(fit)) == fit
    assert fit_plackett_luce(top_labels=["a"]).weights == {"a": 1}


@pytest.mark.parametrize("form", [list, iter, Counter, np.array, lambda d: list(map(list, d))])
def test_duels_in_any_form(form):
    duels = [(7, 3), (3, 7), (7, 3), (7, 3)]
    assert fit_plackett_luce(duels=form(duels)).weights == pytest.approx({3: 0.25, 7: 0.75})


@pytest.mark.parametrize("m", [199, 200])
def test_many_labels_in_two_crowds_that_hardly_meet(m):
    rng, half = np.random.default_rng(m), m // 2
    pairs = np.concatenate([rng.integers(half, size=(1500, 2)), rng.integers(half, m, (1500, 2))])
    duels = {(a, b): 10**6 for a, b in pairs.tolist() if a != b} | {(0, m - 1): 3, (m - 1, 0): 1}
    fit = fit_plackett_luce(duels=duels)
    assert_stationary(fit, [(duel, duel, count) for duel, count in duels.items()])
    assert fit.weights[0] / fit.weights[m - 1] == pytest.approx(3)


@pytest.mark.parametrize("n", [60, 200])
def test_a_long_lopsided_chain_whose_weights_leave_floating_point(n):
    duels = {(k, k + 1): 10**9 for k in range(n)} | {(k + 1, k): 1 for k in range(n)}
    fit = fit_plackett_luce(duels=duels)
    assert np.diff(list(fit.log_weights.values())) == pytest.approx(-math.log(10**9), abs=1e-9)
    if n == 60:
        assert float(fit.model.marginals()[60, 59]) == pytest.approx(1e-9)


@pytest.mark.parametrize(
    ("arguments", "labels", "message"),
    [
        ({"duels": ["ab", "bc", "cb"]}, "a", "'a' never loses"),
        ({"duels": ["ab", "bc", "ca", "cd"]}, "d", "'d' never beats"),
        ({"duels": ["ab", "ba", "cd", "de", "ec", "bc"]}, "ab", "none of 'a', 'b' ever loses"),
        ({"duels": ["ab", "ba", "cd", "de", "ec"]}, "ab", "none of 'a', 'b' ever meets"),
        ({"duels": ["ab", "ba"], "labels": "abz"}, "z", "'z' never meets"),
        ({"top_labels": ["a", "b"], "labels": "abc"}, "c", "'c' never beats"),
        ({"rankings": [order("abc"), order("bac")]}, "c", "'c' never beats"),
    ],
)
def test_the_labels_that_leave_no_finite_estimate_are_named(arguments, labels, message):
    with pytest.raises(NoEstimateError, match=f"no finite estimate: {message}") as caught:
        fit_plackett_luce(**arguments | {"duels": map(tuple, arguments.get("duels", ()))})
    assert pickle.loads(pickle.dumps(caught.value)).labels == tuple(labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to fit"),
        ({"rankings": [["a", "b"]]}, "Ranking.from_order"),
        ({"rankings": [("a", "b")]}, "Ranking"),
        ({"rankings": Profile(tuple("ab"), (Ballot(((0,), (2,)), 1),))}, r"\[0, 2\]"),
        ({"duels": [("a", "a")]}, "'a'"),
        ({"duels": ["ab"]}, "duel"),
        ({"duels": [{"a", "b"}]}, "duel"),
        ({"duels": {("a", "b", "c"): 1}}, "duel"),
        ({"duels": [("a", ["b"])]}, "unhashable"),
        ({"duels": {("a", "b"): -1}}, "duels.*-1"),
        ({"top_labels": "ab"}, "top_labels"),
        ({"top_labels": ["a", None]}, "None"),
        ({"top_labels": ["a", "z"], "labels": "ab"}, "'z'"),
        ({"top_labels": ["a"], "unranked": "first"}, "unranked"),
    ],
)
def test_bad_observations_are_named(arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        fit_plackett_luce(**arguments)


def weights_of(ballots, **options):
    return fit_plackett_luce(parse_ballots([*ballots], voters=ballots.values()), **options).weights


def test_a_draw_is_half_a_win_for_each():
    games = 2 * ["aca"] + 97 * [("a", "c", "tie")] + ["acc"] + 60 * ["bcb"] + 40 * ["bcc"]
    weights = fit_plackett_luce(parse_duels(map(tuple, games))).weights
    assert weights["a"] / weights["c"] == pytest.approx(50.5 / 49.5)
    assert weights["b"] / weights["c"] == pytest.approx(60 / 40)
    assert weights_of({"a=b": 2, "a>b": 2}) == pytest.approx({"a": 0.75, "b": 0.25})


@pytest.mark.parametrize(
    ("tied", "unranked"),
    [
        ("a=b>c", "unknown"),
        ("d>a=c", "unknown"),
        ("a>b=c", "last"),
        ("a=b=c=d=e", "unknown"),
        ("e>a=b=c>d", "unknown"),
        ("a=b>c=d", "last"),
    ],
)
def test_a_tie_counts_as_each_of_its_orders_equally(tied, unranked):
    others = {"a>b>c>d>e": 70, "e>d>c>b>a": 20}
    tiers = (permutations(tier.split("=")) for tier in tied.split(">"))
    orders = [">".join(chain(*parts)) for parts in product(*tiers)]
    fits = [
        fit_plackett_luce(parse_ballots([*x], voters=x.values()), unranked=unranked)
        for x in (others | {tied: len(orders)}, Counter(others) + Counter(orders))
    ]
    assert fits[0].weights == pytest.approx(fits[1].weights, rel=1e-9)
    assert fits[0].log_likelihood == pytest.approx(fits[1].log_likelihood)


def test_a_large_tie_follows_efrons_rule():
    def likelihood(w):
        tier, x = w[:7], w[7]
        tie = np.log(tier).sum() - np.log(x + tier.sum() * np.arange(1, 8) / 7).sum()
        return 3 * tie + 2 * np.log(x / (x + w[0])) + np.log(w[1] / (w[1] + w[2]))

    w = np.array([*weights_of({"a=b=c=d=e=f=g>x": 3, "x>a": 2, "b>c": 1}).values()])
    for nudge in np.exp(1e-5 * np.eye(8)):
        assert likelihood(w * nudge) < likelihood(w) > likelihood(w / nudge)


def test_more_centers_than_can_be_counted_are_all_centers():
    up, down = order(range(24)), order(range(23, -1, -1))
    free = [order([*range(23), 23]), order([*range(22, -1, -1), 23])]
    # Every duel is drawn but one, so half of all the orders are centers.
    fit = fit_mallows([up, down, up, order([*range(23, 1, -1), 0, 1])])
    assert up in fit.centers
    assert order([*range(23, 1, -1), 0, 1]) in fit.centers
    assert down not in fit.centers
    assert list(islice(fit.centers, 2)) == [up, order([*range(22), 23, 22])]
    with pytest.raises(LimitError):
        _ = fit.centers.count
    with pytest.raises(TieError):
        _ = fit.model
    assert fit_mallows(free).centers.count == math.factorial(23)


def test_a_single_center_that_the_search_could_not_count_gives_the_model(monkeypatch):
    monkeypatch.setattr("exactrank.fast.kemeny.ties.MAX_COUNTING_STEPS", 0)
    fit = fit_mallows({order("abc"): 2, order("bac"): 1})
    assert list(fit.centers) == [order("abc")]
    assert fit.model.probability(order("abc")) > fit.model.probability(order("bac"))


@pytest.mark.parametrize(
    ("arguments", "labels"),
    [
        ({"top_labels": ["a", "b"], "labels": "abcd"}, "cd"),
        ({"duels": list(map(tuple, ["ab", "ba", "xa", "yb"]))}, "xy"),
        ({"duels": list(map(tuple, ["ab", "ba", "cd", "dc"]))}, "ab"),
    ],
)
def test_all_the_labels_that_are_cut_off_alike_are_named(arguments, labels):
    with pytest.raises(NoEstimateError) as caught:
        fit_plackett_luce(**arguments)
    assert caught.value.labels == tuple(labels)


def test_the_counts_or_the_columns_of_a_data_frame_are_not_taken_for_labels():
    frame = pd.DataFrame({"top": list("aaab")})
    assert fit_plackett_luce(top_labels=frame["top"]).weights["a"] == pytest.approx(3 / 4)
    for wrong, message in ((frame, "not a DataFrame"), (frame["top"].value_counts(), "to_dict")):
        with pytest.raises(InvalidInputError, match=message):
            fit_plackett_luce(top_labels=wrong)


def test_too_many_labels_are_refused():
    with pytest.raises(LimitError, match="labels for a Plackett-Luce fit"):
        fit_plackett_luce(top_labels=range(2001))


@pytest.mark.parametrize("seed", range(3))
def test_no_center_or_dispersion_is_likelier_than_the_mallows_fit(seed):
    rng = np.random.default_rng(seed)
    rankings = [order(np.argsort(np.arange(4) + 2 * rng.normal(size=4)).tolist()) for _ in range(8)]

    def likelihood(center, phi):
        return math.prod(map(er.Mallows(center, Fraction(phi)).probability, rankings))

    fit = fit_mallows(rankings)
    best = likelihood(fit.centers.first(), fit.phi)
    assert math.log(best) == pytest.approx(fit.log_likelihood)
    for center in er.all_rankings(range(4)):
        assert (likelihood(center, fit.phi) == best) == (center in fit.centers)
        assert all(
            likelihood(center, phi) < best for phi in (0.2, 0.9, fit.phi - 1e-9, fit.phi + 1e-9)
        )


def test_mallows_at_the_ends_of_its_range():
    with pytest.warns(UserWarning, match="every ranking is b>a.*no finite estimate"):
        assert fit_mallows([order("ba")] * 2).model.probability(order("ba")) == 1
    fit = fit_mallows(Profile(tuple("ab"), (Ballot(((0,), (1,)), 2), Ballot(((1,), (0,)), 2))))
    assert (fit.phi, fit.centers.count, fit.log_likelihood) == (
        1,
        2,
        pytest.approx(-4 * math.log(2)),
    )
    with pytest.raises(TieError):
        _ = fit.model
    with pytest.raises(InvalidInputError, match="different labels"):
        fit_mallows([order("ab"), order("abc")])
