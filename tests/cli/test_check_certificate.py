"""`exactrank check-certificate`."""

import pytest

from tests.proofs.mutations import FROZEN

GOOD = FROZEN / "borda-approximation.json"


@pytest.fixture
def bad(tmp_path):
    (tmp_path / "bad.json").write_text(GOOD.read_text().replace('"ratio": "3/2"', '"ratio": "1"'))
    return tmp_path / "bad.json"


def test_a_valid_certificate_says_what_it_establishes(cli):
    done = cli("check-certificate", GOOD)
    assert done.status == 0
    assert done.out.startswith(f"{GOOD}: valid: with m = 3 labels, the worst ratio")
    assert done.out.endswith("exactly 3/2\n")


def test_an_invalid_certificate_has_status_1(cli, bad):
    done = cli("check-certificate", bad, GOOD, "--json")
    assert done.status == 1
    first, second = done.json["certificates"]
    assert (first["file"], first["valid"], second["valid"]) == (str(bad), False, True)
    assert "is false" in first["reason"]


def test_an_unreadable_file_has_status_2_and_the_others_are_still_checked(cli, bad, tmp_path):
    done = cli("check-certificate", tmp_path / "missing.json", tmp_path, bad, GOOD)
    assert done.status == 2
    assert [line.split(": ")[1] for line in done.out.splitlines()] == ["INVALID", "valid"]
    assert "missing.json: No such file" in done.err
