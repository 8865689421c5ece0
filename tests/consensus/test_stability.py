"""Resampling, held to the binomial law, and Kemeny's lead, held to brute force."""

import xml.etree.ElementTree as ET
from fractions import Fraction
from itertools import combinations, permutations
from math import comb, exp
from random import Random

import pytest

import exactrank as er
from exactrank import Ballot, InvalidInputError, LimitError, Profile
from exactrank.consensus import aggregate, resampling, stability
from exactrank.consensus.election import METHODS
from exactrank.fast.kemeny import search
from exactrank.fast.optima import position_bounds
from exactrank.formats import ballot_relation, parse_ballots, parse_duels, read_ballots
from tests.consensus.arenas import duels, profile_of, skills
from tests.fast.instances import random_relation

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_wins_as_often_as_the_binomial_law_says(method):
    found = stability(parse_ballots(["a>b>c", "b>a>c"], voters=[3, 1]), method, resamples=200)
    chance = [comb(4, k) * 3**k / 4**4 for k in range(5)]
    assert found.first["a"] == pytest.approx(chance[2] / 2 + chance[3] + chance[4], abs=0.06)
    assert (found.first["c"], sum(found.first.values())) == (0, pytest.approx(1))
    assert found.positions == {"a": (1, 2), "b": (1, 2), "c": (3, 3)}
    assert found.observed == {"a": (1, 1), "b": (2, 2), "c": (3, 3)}
    assert found.lead == (2 if method in ("kemeny", "kendall") else None)


@pytest.mark.parametrize(("upsets", "expected"), [(25, (1, 1)), (26, (1, 2))])
def test_an_interval_leaves_out_at_most_a_fortieth_at_each_end(monkeypatch, upsets, expected):
    def outcome(urn, number):
        return ([1], [(2, 2), (1, 1)]) if number < upsets else ([0], [(1, 1), (2, 2)])

    monkeypatch.setattr(resampling._Urn, "outcome", outcome)
    found = stability(parse_ballots(["a>b"]), "borda")
    assert found.positions == {"a": expected, "b": (3 - expected[1], 2)}
    assert found.first["b"] == upsets / 1000


@pytest.mark.parametrize("method", ["kemeny", "bradley-terry", "borda"])
def test_tied_winners_share_and_one_that_was_not_drawn_does_not_win(method):
    profile = parse_ballots(["a=b>c", "c>z"], voters=[50, 1])
    found = stability(profile, method, resamples=30, shares="compared")
    assert found.first == {"a": 0.5, "b": 0.5, "c": 0, "z": 0}


def test_the_voters_may_be_countless_but_not_past_the_limit():
    def profile(n):
        return parse_ballots(["a>b", "b>a"], voters=[n + n // 1000, n])

    assert stability(profile(10**15), "copeland", resamples=20).first == {"a": 1, "b": 0}
    with pytest.raises(LimitError, match="voters"):
        stability(profile(10**19), "copeland")


def test_a_rare_ballot_is_drawn_among_countless_others():
    profile = parse_ballots(["a>b", "b>a", "c>a", "a>z"], voters=[3 * 10**18, 10**18, 1, 1])
    found = stability(profile, "bradley-terry", resamples=100)
    assert found.first["c"] == pytest.approx(1 - exp(-1), abs=0.15)


@pytest.mark.parametrize("name", ["resamples", "seed", "jobs"])
@pytest.mark.parametrize("value", [-1, 1.5])
def test_a_bad_number_is_named(name, value):
    with pytest.raises(InvalidInputError, match=name):
        stability(parse_ballots(["a>b"]), "borda", **{name: value})


def test_an_arena_that_matches_by_skill():
    profile = profile_of(12, *duels(skills(12, 0.2), 30_000, seed=0, reach=2))
    found = stability(profile, "bradley-terry", resamples=100)
    assert found.first["m0"] > 0.95
    assert all(low <= k <= high for k, (low, high) in enumerate(found.positions.values(), 1))


def test_the_command_and_python_agree_for_any_jobs_and_the_seed_matters(cli, tmp_path):
    (path := tmp_path / "votes.csv").write_text("5: a>b>c\n4: b>c>a\n2: c>a>b")
    words = "aggregate", path, "--method", "kemeny", "--resamples", 40, "--seed", 7
    found = stability(read_ballots(path), "kemeny", resamples=40, seed=7)
    assert cli(*words, "--jobs", 2, "--json").json["stability"] == {
        "resamples": 40,
        "seed": 7,
        "first": list(found.first.values()),
        "positions": list(map(list, found.positions.values())),
        "lead": "2",
    }
    assert "lead 2" in cli(*words).out
    assert stability(read_ballots(path), "kemeny", resamples=40).first != found.first


def test_ctrl_c_among_the_resamples_keeps_the_order(cli, tmp_path, monkeypatch):
    def press(urn, number):
        if number == 2:
            raise KeyboardInterrupt
        return [0], [(1, 1), (2, 2)]

    monkeypatch.setattr(resampling._Urn, "outcome", press)
    monkeypatch.setattr("exactrank.cli.output.SECONDS_BETWEEN_LOG_LINES", 0)
    (path := tmp_path / "votes.csv").write_text("2: a>b\n1: b>a")
    finished = cli("aggregate", path, "--method", "borda", "--stability", "--json")
    assert (finished.status, finished.json["orders"]) == (130, [[0, 1]])
    assert "stability" not in finished.json
    assert "2 of 1,000" in finished.err


def seeded_profile(seed):
    rng, m = Random(seed), 2 + seed % 6
    orders = (rng.sample(range(m), rng.randint(2, m)) for _ in range(rng.randint(1, 12)))
    ballots = tuple(Ballot(tuple(zip(order)), rng.randint(1, 9)) for order in orders)
    return Profile(tuple("abcdefg"[:m]), ballots)


def least_costs(profile):
    """For each winner, by trying every order."""
    wins, least = er.spec.tally(profile), {}
    for order in permutations(range(len(wins))):
        cost = sum(wins[b][a] for a, b in combinations(order, 2))
        least[order[0]] = min(cost, least.get(order[0], cost))
    return least


@pytest.mark.parametrize("seed", range(48))
def test_the_lead_and_the_winners_are_those_of_brute_force(seed, monkeypatch):
    profile = seeded_profile(seed)
    least = least_costs(profile)
    best, second, *_ = sorted(least.values())
    assert stability(profile, "kemeny", resamples=1).lead == second - best
    monkeypatch.setattr(search, "SMALL_PART", 0)
    monkeypatch.setattr(search, "MAX_COMPONENT", 0)
    found = er.kemeny_search(ballot_relation(profile))
    assert found.lead() == Fraction(second - best, profile.voters)
    assert found.winners() == [profile.labels[a] for a in least if least[a] == best]


def test_the_lead_by_searches_is_that_of_the_table(monkeypatch):
    relation = random_relation(11, 0)
    expected = er.kemeny_search(relation).lead()
    monkeypatch.setattr(search, "SMALL_PART", 0)
    monkeypatch.setattr(search, "MAX_COMPONENT", 0)
    assert er.kemeny_search(relation).lead() == expected


def test_an_unproved_order_has_no_lead():
    with pytest.raises(LimitError, match="time limit"):
        er.kemeny_search(random_relation(30, 0), time_limit=0).lead()


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_are_the_positions_in_the_tied_orders(seed):
    relation = ballot_relation(seeded_profile(seed))
    for optima in er.kemeny(relation), er.copeland(relation), er.ric_p(relation):
        positions = {a: [ranking.position(a) for ranking in optima] for a in optima.labels}
        expected = {a: (min(found), max(found)) for a, found in positions.items()}
        assert position_bounds(optima) == expected
        assert position_bounds(er.Optima.from_rankings(optima)) == expected


def test_ties_past_the_budget_widen_the_positions_and_keep_the_winners(monkeypatch):
    optima = er.iterated_choice("abcd", lambda left: left[:2], max_subsets=1)
    assert position_bounds(optima) == {"a": (1, 4), "b": (1, 4), "c": (2, 4), "d": (2, 4)}
    monkeypatch.setattr(er.KemenyResult, "optima", None)
    found = stability(parse_ballots(["b=c>a"]), "kemeny", resamples=2)
    assert found.first == {"a": 0, "b": 0.5, "c": 0.5}
    assert aggregate(parse_ballots(["b=c>a"]), "kemeny").count is None


def test_names_stay_text_in_a_plot(tmp_path):
    names = ["$5 or $6", r"$\frac$", "_x", "Жар-птица", "千问", "a<b>&", "\x1b[2J", "n" * 99]
    found = stability(parse_duels(combinations(names, 2)), "bradley-terry", resamples=5)
    found.plot(path := tmp_path / "plot.svg")
    drawn = {text.text for text in ET.parse(path).findall(".//{*}text")}
    assert {*names[1:6], r"\x1b[2J"} <= drawn
    assert {"$5 or $6 (unbeaten)", "n" * 24 + "…" + "n" * 23 + " (never wins)"} <= drawn


def test_the_command_plots_and_spares_its_input(cli, tmp_path):
    (path := tmp_path / "votes.svg").write_text("2: a>b\n1: b>a")
    words = "aggregate", path, "--method", "borda", "--method", "kemeny", "--resamples", 5, "--plot"
    assert cli(*words, tmp_path / "plot.pdf").status == 0
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    for wrong in path, tmp_path / "plot.txt":
        finished = cli(*words, wrong)
        assert (finished.status, finished.out, wrong.name in finished.err) == (2, "", True)
    assert path.read_text() == "2: a>b\n1: b>a"
