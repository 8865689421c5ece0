"""The leaderboard, also where some alternatives leave the likelihood no finite maximum."""

from random import Random

import pytest

from exactrank import LimitError
from exactrank.consensus import aggregate
from exactrank.formats import parse_ballots, parse_duels
from exactrank.learn import NoEstimateError, fit_plackett_luce

pytestmark = pytest.mark.filterwarnings("error")


def fitted(duels):
    return aggregate(parse_duels(map(tuple, duels.split())), "bradley-terry")


def orders(result):
    return ["".join(ranking.order) for ranking in result.orders]


@pytest.fixture
def run(cli, tmp_path):
    def aggregated(text, *words):
        (path := tmp_path / "log.csv").write_text(text)
        return cli("aggregate", path, "--method", "bradley-terry", *words)

    return aggregated


def test_the_weights_of_a_log_with_draws(run):
    log = "model_a,model_b,winner\nx,y,model_b\nx,y,tie\ny,x,tie\ny,x,model_a\n"
    result = run(log, "--json").json
    assert result["weights"] == pytest.approx([1 / 4, 3 / 4])
    assert (result["orders"], result["arithmetic"]) == ([[1, 0]], "floating point")
    assert "floating point" in run(log).out


def test_a_table_of_scores_with_ties(run):
    table = "task,p,q,r\nt1,9,9,1\nt2,2,5,7\n"
    result = run(table, "--ranking-columns", "scores", "--json").json
    same = fit_plackett_luce(parse_ballots(["p>q>r", "q>p>r", "r>q>p", "r>q>p"]))
    assert result["weights"] == pytest.approx(list(same.weights.values()))


def test_the_unbeaten_and_the_winless_are_placed_and_marked(run):
    log = "winner,loser\na,b\na,b\nb,a\nz,b\na,n\n"
    result = run(log, "--json").json
    assert (result["labels"], result["orders"]) == (list("abnz"), [[3, 0, 1, 2]])
    assert (result["unbeaten"], result["never_wins"]) == ([3], [2])
    a, b, n, z = result["weights"]
    assert (a + b + n + z, a / b) == pytest.approx((1, 2))
    assert z > a > b > n
    rows = [line.split()[1:] for line in run(log).out.splitlines()[7:11]]
    assert rows == [["z", "unbeaten"], ["a", "0.6667"], ["b", "0.3333"], ["n", "never", "wins"]]


@pytest.mark.parametrize(
    ("duels", "expected"),
    [
        ("ab ba", ["ab", "ba"]),
        ("ab bc ca ab bc ca", ["abc", "acb", "bac", "bca", "cab", "cba"]),
        ("ab bc", ["abc"]),
        ("xa ya ab ab ba", ["xyab", "yxab"]),
        ("ab ab ba cd dc dc bc", ["abdc"]),
        ("ua ub uc ab bz cz", ["uabcz", "uacbz", "ucabz"]),
    ],
)
def test_what_the_duels_leave_open_is_a_tie(duels, expected):
    result = fitted(duels)
    assert (orders(result), result.count) == (expected, len(expected))


@pytest.mark.parametrize("seed", range(5))
def test_each_group_has_the_weights_of_its_own_ballots(seed):
    rng = Random(seed)

    def ballots(group):
        drawn = (rng.sample(group, rng.randint(2, 4)) for _ in range(30))
        return [x[0] + "".join(rng.choice(">>=") + a for a in x[1:]) for x in drawn]

    upper, lower = ballots("abcd"), ballots("wxyz")
    # With `_` below and `o` beside them, no tie for last place is among all the labels.
    joined = parse_ballots([f"{x}>{y}>_" for x, y in zip(upper, lower, strict=True)])
    groups = aggregate(joined, "bradley-terry").leaderboard.groups
    for found, own in zip(groups, (upper, lower), strict=False):
        alone = parse_ballots([*own, "o>" + own[0][0], own[0][0] + ">o"])
        weights = fit_plackett_luce(alone).weights
        assert found == pytest.approx({a: weights[a] / (1 - weights["o"]) for a in found})


def test_groups_that_never_met_are_refused_by_name(run):
    finished = run("winner,loser\na,b\nb,a\nx,y\ny,z\n")
    assert finished.status == 2
    assert "{'a', 'b'}, {'x', 'y', 'z'}" in finished.err
    with pytest.raises(NoEstimateError) as caught:
        fitted("ab ba xy yz")
    assert caught.value.labels == ("a", "b")


def test_equal_scores_are_a_draw_in_last_place_too(run):
    table = "top,a,c\n" + 2 * "9,5,4\n" + 97 * "9,5,5\n" + "9,4,5\n"
    result = run(table, "--ranking-columns", "scores", "--json").json
    weights = dict(zip(result["labels"], result["weights"], strict=True))
    assert weights["a"] / weights["c"] == pytest.approx((2 + 97 / 2) / (1 + 97 / 2))


@pytest.mark.parametrize("n", [10**12, 10**18, 10**30])
def test_one_voter_counts_beside_countless_tied_ballots(n):
    weights = fit_plackett_luce(parse_ballots(["a=b>c>d", "d>c>b>a"], voters=[n, 1])).weights
    # As n grows, d is expected to pass c in n * d / c ballots, and did so in one.
    assert n * weights["d"] / weights["c"] == pytest.approx(1)
    assert n * weights["c"] == pytest.approx(2 / 3)


def test_a_link_that_rounding_would_drown_is_refused():
    def weights(n):
        counts = {"ab": 3 * n, "ba": n, "cd": 7 * n, "dc": 2 * n, "bc": 1, "cb": 2}
        return fit_plackett_luce(duels={tuple(pair): k for pair, k in counts.items()}).weights

    assert weights(10**9)["c"] / weights(10**9)["b"] == pytest.approx(2)
    for n in 10**12, 10**18:
        with pytest.raises(LimitError):
            weights(n)
