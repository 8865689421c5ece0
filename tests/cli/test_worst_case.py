"""`exactrank worst-case`."""

import sys

import pytest


@pytest.fixture(autouse=True)
def own_code(tmp_path, monkeypatch):
    (tmp_path / "own_rule.py").write_text(
        "from exactrank import kendall, weighted_voting\n"
        "def worst_first(relation):\n"
        "    print('called')\n"
        "    return [ranking.reversed() for ranking in weighted_voting(relation)]\n"
        "def gain(predicted, true):\n"
        "    return kendall(predicted, true) - 1\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("own_rule", None)


def test_an_exact_answer_and_its_certificate(cli):
    found = cli(
        "worst-case", "Copeland", "kendall", "--m", 3, "--certificate", "c.json", "--json"
    ).json
    assert [found[key] for key in ("ratio", "regret", "exact", "attained")] == [
        "2",
        "1",
        True,
        False,
    ]
    assert (found["witness"]["risk"], found["witness"]["least"]) == ("2", "1")
    assert "copeland under kendall is exactly the ratio 2" in cli("check-certificate", "c.json").out
    assert "approached but not attained" in cli("worst-case", "copeland", "kendall", "--m", 3).out


def test_a_search_is_marked_as_a_lower_bound(cli):
    words = ["worst-case", "own_rule:worst_first", "kendall", "--m", 3, "--max-voters", 2]
    found = cli(*words, "--json").json
    assert [found[key] for key in ("ratio", "regret", "exact", "max_voters")] == [
        "inf",
        "3",
        False,
        2,
    ]
    assert "The worst regret is at least 3." in cli(*words).out


def test_a_loss_that_can_be_negative_has_no_ratio(cli):
    words = ["worst-case", "kemeny", "own_rule:gain", "--m", 3]
    assert cli(*words, "--json").json["ratio"] is None
    assert "There is no ratio" in cli(*words).out


def test_the_table_has_only_what_was_asked_for(cli):
    rows = cli("worst-case", "kemeny", "--m", 3, "--json").json["worst_cases"]
    assert [row["ratio"] for row in rows] == ["3/2", "3/2", "1", "3", "2", "5/2", "2"]


def test_the_plot_adds_ones_own_to_the_table(cli, tmp_path):
    words = ["own_rule:worst_first", "own_rule:gain", "--m", 3, "--max-voters", 1, "--json"]
    assert cli("worst-case", *words, "--plot", "w.svg").json["regret"] == "3"
    drawn = (tmp_path / "w.svg").read_text(encoding="utf-8")
    assert all(f"<!-- {text} -->" in drawn for text in ("copeland", "own_rule:gain", "4*", "≥ 3"))


def test_the_plot_rounds_what_would_not_fit(cli, tmp_path):
    (tmp_path / "tiny.py").write_text("def loss(s, t): return 10**9 * int(s != t) + 1")
    assert cli("worst-case", "kemeny", "tiny:loss", "--m", 3, "--plot", "w.svg").status == 0
    assert "<!-- ≈5e+08 -->" in (tmp_path / "w.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["kemeny", "tau"], "'tau'"),
        (["bored", "kendall"], "aggregator 'bored'"),
        (["ric-p", "kendall", "--certificate", "c.json"], "lower bound"),
        (["kemeny", "--certificate", "c.json"], "needs a loss"),
        (["kemeny", "own_rule:gain", "--certificate", "own_rule.py"], "input"),
        (["kemeny", "ulam", "--certificate", "w.svg", "--plot", "./w.svg"], "same file"),
        (["kemeny", "kendall", "--plot", "w.txt"], ".png"),
    ],
)
def test_bad_usage(cli, words, message):
    done = cli("worst-case", *words, "--m", 3)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_too_many_labels_are_refused_at_once(capped):
    done = capped(["worst-case", "copeland", "kendall", "--m", 5, "--plot", "w.png"])
    assert done.status == 2
    assert "limit of 4" in done.err


def test_an_alias_names_the_same_rule(cli):
    alias, name = (cli("worst-case", x, "kendall", "--m", 3) for x in ("Borda", "weighted-voting"))
    assert (alias.status, alias.out) == (0, name.out)
