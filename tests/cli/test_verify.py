"""`exactrank verify`."""

import threading
from concurrent.futures import Future
from dataclasses import replace

import pytest

from exactrank_proofs import CLAIMS, Implementation, verification
from tests.proofs.planted import one_direction


def test_each_row_gives_what_it_covered(cli):
    done = cli("verify", "--max-m", 3, "--json")
    rows = {row["id"]: row for row in done.json["claims"]}
    assert (done.status, list(rows)) == (0, [claim.id for claim in CLAIMS])
    assert rows["lemma-6"] == {
        "id": "lemma-6",
        "status": "holds",
        "evidence": "symbolic",
        "sizes": [2, 3],
        "cases": 2 + 6,
        "counterexample": None,
        "all_m": False,
    }
    assert (rows["negative-ulam"]["status"], rows["negative-ulam"]["sizes"]) == ("skipped", [])


def test_a_skipped_claim_is_listed(cli):
    done = cli("verify", "--claim", "negative-ulam", "--claim", "lemma-6", "--max-m", 3)
    assert (done.status, "negative-ulam is skipped" in done.out) == (0, True)


def test_the_table(cli):
    done = cli("verify", "--claim", "lemma-6", "--claim", "top-label-example", "--max-m", 4)
    assert [line.split() for line in done.out.splitlines()[2:4]] == [
        ["lemma-6", "holds", "symbolic", "2-4", "32"],
        ["top-label-example", "holds", "witness", "3", "7"],
    ]
    assert done.out.endswith("2 hold, 0 failed, 0 skipped\n")


def test_listing_checks_nothing(cli):
    assert cli("verify", "--list", "--json").json["claims"][0].keys() == {
        "id",
        "source",
        "statement",
    }
    assert "expected position" in cli("verify", "--list", "--claim", "lemma-6").out


def test_a_failed_claim_has_status_1_and_no_certificate(cli, monkeypatch, tmp_path):
    wrong = replace(Implementation(), kendall=one_direction)
    monkeypatch.setattr(verification, "Implementation", lambda: wrong)
    done = cli("verify", "--claim", "theorem-2", "--max-m", 3, "--certificates", tmp_path)
    assert done.status == 1
    assert "theorem-2 fails at m = 2: " in done.out
    assert list(tmp_path.iterdir()) == []


def test_certificates_are_written_for_each_size_and_are_valid(cli, tmp_path):
    claims = ["--claim", "theorem-3", "--claim", "negative-ulam", "--claim", "lemma-5"]
    done = cli("verify", *claims, "--max-m", 4, "--certificates", tmp_path / "new", "--json")
    files = sorted((tmp_path / "new").iterdir())
    assert [file.stem for file in files] == ["negative-ulam-m4"] + [
        f"theorem-3-m{m}" for m in "234"
    ]
    assert sorted(done.json["certificates"]) == list(map(str, files))
    assert cli("check-certificate", *files).status == 0


def test_claims_of_ones_own(cli, tmp_path):
    own = "tests.proofs.test_own_claims:"
    words = ["verify", "--claim", f"{own}kemeny_is_optimal", "--max-m", 2, "--jobs", 2]
    done = cli(*words, "--certificates", tmp_path)
    assert (done.status, list(tmp_path.iterdir())) == (0, [])
    assert "kemeny_is_optimal is not proved. Every profile is tried" in done.out
    done = cli("verify", "--claim", f"{own}VOTING_IS_OPTIMAL", "--max-m", 3, "--json")
    assert (done.status, done.json["claims"][0]["counterexample"][:6]) == (1, "m = 3:")
    assert "neither a Claim nor a function" in cli("verify", "--claim", "math:pi").err


def test_jobs_change_nothing(cli):
    words = ["verify", "--claim", "theorem-2", "--claim", "negative-cayley", "--max-m", 3, "--json"]
    assert cli(*words, "--jobs", 2).json == cli(*words).json


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--claim", "theorem1"], "there is no claim 'theorem1'"),
        (["--claim", "negative-ulam", "--max-m", 3], "negative-ulam starts at m = 4"),
        (["--claim", "multilabel", "--max-m", 2, "--lean"], "multilabel starts at m = 3"),
        (["--max-m", 1], "2 or more"),
        (["--jobs", 10**6], "past the limit"),
        (["--certificates", __file__], "takes a folder"),
    ],
)
def test_bad_usage(cli, words, message):
    done = cli("verify", *words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_too_many_labels_are_refused_at_once(capped):
    done = capped(["verify", "--max-m", 10**9])
    assert done.status == 2
    assert "past the limit of 7" in done.err


def test_a_folder_that_cannot_be_made_is_refused_before_the_work(cli, monkeypatch):
    monkeypatch.setattr("exactrank.cli.proofs.verify", None)
    done = cli("verify", "--certificates", f"{__file__}/new/newer")
    assert done.status == 2
    assert f"{__file__} is a file" in done.err


def test_ctrl_c_with_jobs_leaves_no_thread_to_print_a_traceback(cli, monkeypatch):
    wait, errors = Future.result, []

    def interrupted(future, timeout=None):
        wait(future, timeout)
        raise KeyboardInterrupt

    monkeypatch.setattr(Future, "result", interrupted)
    monkeypatch.setattr(threading, "excepthook", errors.append)
    done = cli("verify", "--max-m", 7, "--jobs", 2)
    assert (done.status, done.err, errors) == (130, "exactrank: interrupted\n", [])
