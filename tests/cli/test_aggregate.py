import csv
import json
import signal
import subprocess
import sys
from fractions import Fraction
from itertools import permutations
from math import factorial
from random import Random

import pytest

from exactrank import Ranking, spearman
from exactrank.consensus import election
from exactrank.losses import RANKING_LOSSES
from tests.fast.instances import LEAST_COSTS, random_profile


@pytest.fixture
def ballots(tmp_path):
    """Write a PrefLib file from the names and lines such as `3: {1,2},3`."""

    def write(names, *lines):
        header = [f"# NUMBER ALTERNATIVES: {len(names)}"]
        header += [f"# ALTERNATIVE NAME {i}: {name}" for i, name in enumerate(names, start=1)]
        path = tmp_path / "ballots.toi"
        path.write_text("\n".join([*header, *lines]) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def random_ballots(ballots):
    def write(m, seed=0):
        orders = random_profile(m, seed).argsort(axis=1) + 1
        return ballots([f"x{a}" for a in range(m)], *(line(order) for order in orders))

    return write


@pytest.fixture
def paradox(ballots):
    return ballots("abc", "1: 1,2,3", "1: 2,3,1", "1: 3,1,2")


def line(order, voters=1):
    return f"{voters}: {','.join(map(str, order))}"


def methods(*names):
    return [word for name in names for word in ("--method", name)]


def test_a_cycle_has_three_kemeny_optima(cli, paradox):
    assert cli("aggregate", paradox, "--method", "kemeny", "--json").json == {
        "labels": ["a", "b", "c"],
        "voters": 3,
        "unranked": "unknown",
        "shares": "all",
        "read_as": {
            "format": "PrefLib",
            "layout": "ballots",
            "columns": [],
            "target": [],
            "count": None,
            "skipped": [],
            "warnings": [],
            "unranked": None,
        },
        "majority_cycles": [{"among": [0, 1, 2], "cycle": [0, 1, 2]}],
        "method": "kemeny",
        "orders": [[0, 1, 2], [1, 2, 0], [2, 0, 1]],
        "count": "3",
        "cost": "4",
        "scores": None,
        "optimal": True,
        "lower_bound": "4",
        "gap": "0",
        "stopped_by": None,
    }


def test_tied_alternatives_share_their_votes(cli, ballots):
    path = ballots("abc", "3: {1,2},3", "2: 3,1,2")
    result = cli("aggregate", path, "--method", "weighted-voting", "--json").json
    assert (result["scores"], result["orders"]) == (["13/2", "9/2", "4"], [[0, 1, 2]])
    assert result["cost"] == "4"


@pytest.mark.parametrize("method", ["weighted-voting", "copeland", "kemeny", "ric-p"])
def test_the_reading_of_unranked_alternatives_decides_and_is_stated(cli, ballots, method):
    words = "aggregate", ballots("abc", "2: 1", "1: 2,1,3"), "--method", method
    for option, reading, winner in [((), "unknown", 1), (("--unranked", "last"), "last", 0)]:
        result = cli(*words, *option, "--json").json
        assert (result["unranked"], {order[0] for order in result["orders"]}) == (reading, {winner})
        assert f"Unranked: {reading} (" in cli(*words, *option).out


def test_hard_votes_tie_in_a_cycle_where_soft_votes_do_not(cli, ballots):
    # No ballots give R_ab = 3/5, R_ac = 2/5 and R_bc = 9/10; these have half those margins.
    path = ballots("abc", "2: 1,2", "2: 3,1", "8: 2,3", "8: 1")
    hard, soft = cli(
        "aggregate", path, *methods("copeland", "weighted-voting"), "--json", "--shares", "all"
    ).json["results"]
    assert (hard["scores"], hard["count"]) == (["1", "1", "1"], "6")
    assert (soft["scores"], soft["orders"]) == (["20", "23", "17"], [[1, 0, 2]])


def test_the_table_shows_names_ties_and_cycles_side_by_side(cli, paradox):
    finished = cli("aggregate", paradox, *methods("kemeny", "copeland"), "--limit", 2)
    lines = [" ".join(text.split()) for text in finished.out.splitlines()]
    assert lines[3:6] == ["Majority cycle: a > b > c > a.", "", "position kemeny copeland score"]
    assert lines[7:-1] == [
        "1 a a 1",
        "2 b b 1",
        "3 c c 1",
        "",
        "kemeny: cost 4, proved optimal. 3 orders tie, and the table shows the first.",
        "or 1. b, 2. c, 3. a",
        "and 1 more (see --limit)",
        "copeland: cost 4. 6 orders tie, and the table shows the first.",
        "tied: a = b = c",
    ]


@pytest.mark.parametrize("name", RANKING_LOSSES)
def test_a_loss_gives_its_minimisers_and_its_total(cli, ballots, name):
    rng = Random(3)
    cast = dict(zip(rng.sample(list(permutations(range(4))), 4), [1, 1, 2, 2], strict=True))
    path = ballots("wxyz", *(line([a + 1 for a in order], n) for order, n in cast.items()))

    def total(loss, order):
        predicted = Ranking.from_order(order)
        return sum(n * loss(predicted, Ranking.from_order(true)) for true, n in cast.items())

    totals = {order: total(RANKING_LOSSES[name], order) for order in permutations(range(4))}
    best = [list(order) for order in totals if totals[order] == min(totals.values())]
    result = cli("aggregate", path, "--method", name, "--json").json
    assert (result["orders"], result["count"]) == (best, str(len(best)))
    assert result["objective"] == str(min(totals.values()))
    assert result["cost"] == str(total(RANKING_LOSSES["kendall"], best[0]))


def test_kendall_and_spearman_average_over_a_tie_and_other_losses_refuse_it(cli, ballots):
    path = ballots("abc", "2: {1,2,3}", "1: 3,1,2")
    by_kendall, by_spearman = cli(
        "aggregate", path, *methods("kendall", "spearman"), "--json"
    ).json["results"]
    assert (by_kendall["cost"], by_kendall["objective"]) == ("0", "3")
    best, orders = Ranking.from_order("cab"), map(Ranking.from_order, permutations("abc"))
    assert Fraction(by_spearman["objective"]) == 2 * Fraction(
        sum(spearman(best, o) for o in orders), 6
    )
    for name in ("footrule", "hamming", "cayley", "ulam", "zero_one"):
        finished = cli("aggregate", path, *methods("kemeny", name))
        assert (finished.status, finished.out) == (2, "")
        assert "'a=b=c'" in finished.err


def test_one_alternative_and_countless_voters(cli, ballots):
    everything = methods(*election.METHODS)
    results = cli("aggregate", ballots("a", "5: 1"), *everything, "--json").json["results"]
    assert {(str(r["orders"]), r["count"], r["cost"]) for r in results} == {("[[0]]", "1", "0")}
    path = ballots("ab", line([1, 2], 10**14), line([2, 1], 10**14 + 1))
    exact = methods(*set(election.METHODS) - {"bradley-terry"})
    results = cli("aggregate", path, *exact, "--json").json["results"]
    assert {(str(r["orders"]), r["cost"]) for r in results} == {("[[1, 0]]", str(10**14))}


def test_a_count_is_exact_or_null(cli, ballots, monkeypatch):
    monkeypatch.setattr(election, "MAX_RIC_P_COUNTING_STEPS", 0)
    words = "aggregate", ballots([f"x{a}" for a in range(25)], "1: 1"), "--limit", 3
    results = cli(*words, *methods("copeland", "kemeny", "ric-p"), "--json").json["results"]
    assert [r["count"] for r in results] == [str(factorial(25)), str(factorial(25)), None]
    assert [len(r["orders"]) for r in results] == [3, 3, 3]
    assert "The number of tied orders is not known" in cli(*words, "--method", "ric-p").out


def test_csv_ballots_and_names_that_stay_text(cli, tmp_path):
    path = tmp_path / "ballots.csv"
    path.write_text("[red]>Zoë>\x1b[2Jx\nZoë>[red]>\x1b[2Jx\n[red]>\x1b[2Jx>Zoë\n", "utf-8")
    finished = cli("aggregate", path, "--method", "kemeny")
    assert [row.split()[1] for row in finished.out.splitlines()[7:10]] == [
        "[red]",
        "Zoë",
        r"\x1b[2Jx",
    ]


def test_the_certificate_is_for_the_order_shown(cli, random_ballots, tmp_path):
    proof = tmp_path / "new" / "proof.json"
    words = "--method", "kemeny", "--certificate", proof, "--json"
    result = cli("aggregate", random_ballots(30), *words).json
    stored = json.loads(proof.read_text(encoding="utf-8"))
    assert result["cost"] == str(LEAST_COSTS[30][0])
    assert (stored["labels"], stored["order"]) == (result["labels"], result["orders"][0])
    assert cli("check-certificate", proof).status == 0


def test_a_stopped_search_is_not_called_optimal_and_writes_no_proof(cli, random_ballots, tmp_path):
    proof = tmp_path / "proof.json"
    words = "aggregate", random_ballots(30), "--method", "kemeny", "--time-limit", 0
    finished = cli(*words, "--certificate", proof, "--json")
    result = finished.json
    assert (finished.status, proof.exists()) == (0, False)
    assert "is not written" in finished.err
    assert (result["optimal"], result["count"], result["stopped_by"]) == (False, None, "time limit")
    assert int(result["lower_bound"]) < LEAST_COSTS[30][0] <= int(result["cost"])
    assert int(result["gap"]) == int(result["cost"]) - int(result["lower_bound"])
    text = cli(*words).out
    assert "optimal" not in text
    assert f"no order costs less than {result['lower_bound']}, a gap of {result['gap']}" in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_gives_the_best_order_and_its_gap(random_ballots):
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from exactrank.cli import main, output; output.SECONDS_BETWEEN_LOG_LINES = 0\n"
        "sys.exit(main.main())"
    )
    words = "aggregate", random_ballots(120), "--method", "kemeny", "--json", "--time-limit", "60"
    with subprocess.Popen(
        [sys.executable, "-c", code, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert b"lower bound" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        out, err = child.communicate()
    result = json.loads(out)
    assert (child.returncode, result["optimal"], result["stopped_by"]) == (130, False, "interrupt")
    assert sorted(result["orders"][0]) == list(range(120))
    assert int(result["gap"]) > 0
    assert b"Traceback" not in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--method", "dodgson"], "dodgson"),
        (["--method", "kemeny", "--time-limit", "nan"], "argument --time-limit"),
        (["--method", "kemeny", "--time-limit", "soon"], "argument --time-limit"),
        (["--method", "copeland", "--certificate", "x.json"], "--method kemeny"),
        (
            ["--method", "ulam", "--max-evaluations", 17],
            "--max-evaluations",
        ),
    ],
)
def test_bad_usage_is_named(cli, paradox, words, message):
    finished = cli("aggregate", paradox, *words)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


def test_the_ballots_are_never_overwritten(cli, paradox):
    before = paradox.read_bytes()
    assert cli("aggregate", paradox, "--method", "kemeny", "--certificate", paradox).status == 2
    assert paradox.read_bytes() == before


@pytest.mark.parametrize(
    ("m", "words", "limit"),
    [
        (1001, ["--method", "copeland"], "1,000"),
        (501, ["--method", "ric-p"], "500"),
        (11, ["--method", "cayley"], "5,000,000"),
        (20, ["--method", "copeland", "--limit", 10**17], "5,000,000"),
    ],
)
def test_each_limit_refuses_under_a_cap(capped, ballots, m, words, limit):
    path = ballots([f"x{a}" for a in range(m)], line(range(1, m + 1)))
    finished = capped(["aggregate", path, *words])
    assert (finished.status, f"past the limit of {limit}" in finished.err) == (2, True)


def test_real_ballots_give_the_known_costs_with_proofs(cli, shared, tmp_path):
    with (shared / "expected/preflib-kemeny.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert len(expected) == 19
    for row in expected:
        # The benchmark runs RIC-P on the largest file too.
        rivals = ["weighted-voting", "copeland", *["ric-p"] * (int(row["m"]) < 200)]
        proof = tmp_path / "proof.json"
        words = *methods("kemeny", *rivals), "--certificate", proof, "--limit", 1, "--json"
        words += "--shares", "all"
        result = cli("aggregate", shared / "data/preflib" / row["file"], *words).json
        assert (result["cost"], result["optimal"]) == (row["kemeny_cost"], True), row
        assert cli("check-certificate", proof).status == 0
        for rival in result["results"]:
            assert sorted(rival["orders"][0]) == list(range(int(row["m"])))
            assert int(rival["cost"]) >= int(row["kemeny_cost"])


def test_duels_have_compared_shares_but_kemeny_goes_by_the_counts(cli, tmp_path):
    # The shares a > b 1, b > c 2/3 and c > a 3/5 would give up c > a; the counts give up a > b.
    path = tmp_path / "duels.csv"
    path.write_text("winner,loser,count\na,b,1\nb,c,20\nc,b,10\nc,a,30\na,c,20")
    result = cli("aggregate", path, *methods("borda", "kemeny", "ric-p"), "--json").json
    assert (result["shares"], result["method"]) == ("compared", "weighted-voting")
    assert result["scores"] == [str(81 * Fraction(x)) for x in ("7/5", "2/3", "14/15")]
    assert [r["orders"] for r in result["results"]] == [[[0, 2, 1]], [[1, 2, 0]], [[0, 1, 2]]]


def test_an_older_certificate_is_kept_but_not_passed_off(cli, random_ballots, tmp_path):
    (proof := tmp_path / "proof.json").write_text("older")
    words = "--method", "kemeny", "--time-limit", 0, "--certificate", proof
    finished = cli("aggregate", random_ballots(30), *words)
    assert (finished.status, proof.read_text()) == (1, "older")
    assert "is not this run's" in finished.err


def test_ric_p_reports_its_rounds(cli, ballots, monkeypatch):
    monkeypatch.setattr("exactrank.cli.output.SECONDS_BETWEEN_LOG_LINES", 0)
    finished = cli("aggregate", ballots("abcd", "1: 1,2,3,4"), "--method", "ric-p")
    assert finished.err.splitlines() == [f"ric-p: steps: {done} of 3" for done in range(3)]
