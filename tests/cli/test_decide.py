"""`exactrank decide`."""

import sys

import pytest

HEDGED = "tests.proofs.test_decide:hedged"


@pytest.fixture
def own_loss(tmp_path, monkeypatch):
    (tmp_path / "own_loss.py").write_text(
        "print('loading')\n"
        "def miss(predicted, true):\n"
        "    print('called')\n"
        "    return int(predicted.order[0] != true.order[0])\n"
        "number = 3\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("own_loss", None)


def test_yes_comes_with_weights(cli):
    document = cli("decide", "ulam", "--m", 3, "--json").json
    assert (document["minimizable"], document["constant"], document["witnesses"]) == (
        True,
        "0",
        None,
    )
    weights = [(*entry["positions"], entry["weight"]) for entry in document["weights"]]
    assert weights == [(1, 2, "1"), (1, 3, "0"), (2, 3, "1")]
    assert cli("decide", "ulam", "--m", 3).out.splitlines()[-2].split() == ["1,", "3", "0"]


def test_no_comes_with_two_distributions(cli):
    done = cli("decide", "zero-one", "--m", 3)
    assert (done.status, done.out[:3]) == (0, "no:")
    assert done.out.count("least risk 1/2, at ") == done.out.count("each other") == 2


@pytest.mark.usefixtures("own_loss")
def test_a_users_loss_and_its_certificate(cli):
    done = cli("decide", "own_loss:miss", "--m", 3, "--certificate", "miss.json", "--json")
    assert done.json["minimizable"] is False
    assert "always minimises the tabulated loss" in cli("check-certificate", "miss.json").out


def test_a_loss_that_depends_on_names(cli):
    assert "weights of its own" in cli("decide", HEDGED, "--m", 3).out


def test_undecided_writes_no_certificate(cli, tmp_path):
    words = ["decide", HEDGED, "--m", 3, "--max-work", 0]
    done = cli(*words, "--certificate", tmp_path / "none.json", "--json")
    assert (done.status, done.json["minimizable"]) == (0, None)
    assert "no certificate" in done.err
    assert not (tmp_path / "none.json").exists()
    assert cli(*words).out.startswith("undecided")


def test_undecided_keeps_an_older_certificate_and_says_so(cli, tmp_path):
    cli("decide", "kendall", "--m", 3, "--certificate", old := tmp_path / "old.json")
    before = old.read_bytes()
    done = cli("decide", HEDGED, "--m", 3, "--max-work", 0, "--certificate", old)
    assert (done.status, old.read_bytes()) == (1, before)
    assert "old.json is an older file, and not this run's" in done.err


@pytest.mark.usefixtures("own_loss")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tau"], "'tau'"),
        (["own_loss:absent"], "cannot load"),
        (["own_loss:number"], "function"),
        (["own_loss:miss", "--certificate", "own_loss.py"], "input"),
    ],
)
def test_bad_usage(cli, words, message):
    done = cli("decide", *words, "--m", 3)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_too_many_labels_are_refused_at_once(capped):
    done = capped(["decide", "kendall", "--m", 10**9])
    assert done.status == 2
    assert "limit of 6" in done.err


@pytest.mark.usefixtures("own_loss")
@pytest.mark.parametrize("code", ["raise SystemExit", "def loss(*_): raise SystemExit"])
def test_code_that_exits_does_not_pass_for_an_answer(cli, tmp_path, code):
    (tmp_path / "own_loss.py").write_text(code)
    done = cli("decide", "own_loss:loss", "--m", 3)
    assert (done.status, done.out) == (2, "")
    assert "the code of own_loss:loss called exit" in done.err


def test_an_empty_name_for_the_certificate_is_not_ignored(cli):
    done = cli("decide", "kendall", "--m", 2, "--certificate", "")
    assert (done.status, done.out) == (2, "")
    assert "give the name of a file" in done.err
