"""The proved checker and Python's give the same verdicts, and the same sentences."""

import json
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, permutations
from pathlib import Path

import pytest

from exactrank import kemeny_search
from exactrank_proofs import certify, lean
from exactrank_proofs.checker import VERDICTS, check_file
from tests.fast.instances import brute_force, from_upper, random_relation

pytestmark = pytest.mark.lean

# Seven labels in two parts, of which the second has a tree that branches.
STORED = json.loads((Path(__file__).parents[1] / "fast" / "kemeny-v1.json").read_bytes())
BY_SUBSETS = STORED | {"parts": [{"size": 1}, {"size": 6}]}
WITH_BALLOTS = BY_SUBSETS | {"version": 2, "ballots": {"voters": "100"}}
ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 6, 7, 1.0, 10**30, [], {}, "", "x"]
ODD_VALUES += ["0", "-0", "1", "01", "-1", "1/2", "2/4", "1/0", "1/02", "0.5", "+1", "1_0", "٣"]


@pytest.fixture(scope="module")
def checker(program):
    return program("check")


@pytest.fixture
def statuses(checker, tmp_path):
    """The status of each certificate or file content, on which the two checkers must agree."""

    def check(certificates):
        contents = [c if isinstance(c, bytes) else json.dumps(c).encode() for c in certificates]
        names = [str(i) for i in range(len(contents))]
        for name, content in zip(names, contents, strict=True):
            (tmp_path / name).write_bytes(content)
        said = subprocess.run([checker, *names], cwd=tmp_path, capture_output=True, check=False)
        found = []
        for name, content, line in zip(names, contents, said.stdout.splitlines(), strict=True):
            status, message = check_file(str(tmp_path / name))
            named, verdict, sentence = line.decode().split(": ", 2)
            assert (named, verdict) == (name, VERDICTS[status]), (content[:2000], message)
            assert status or sentence == message
            found.append(status)
        assert said.returncode == max(found)
        return found

    return check


def alterations(value):
    """The value with one thing in it replaced, left out or repeated."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value.keys() - {"claim"}:
            yield {other: inner for other, inner in value.items() if other != key}
            yield from (value | {key: altered} for altered in alterations(value[key]))
    if isinstance(value, list):
        for i, item in enumerate(value):
            for middle in ([], [item, item], *([altered] for altered in alterations(item))):
                yield value[:i] + middle + value[i + 1 :]


def claiming(certificate, order):
    """The same proof, offered for another order with its true risk."""
    risk = sum(Fraction(certificate["relation"][b][a]) for a, b in combinations(order, 2))
    return certificate | {"order": order, "risk": str(risk)}


def test_the_certificates_of_real_ballots_are_accepted(cli, shared, tmp_path, checker):
    ballots = sorted((shared / "data" / "preflib").iterdir())
    files = [tmp_path / f"{file.name}.json" for file in ballots]
    for source, file in zip(ballots, files, strict=True):
        assert cli("aggregate", source, "--method", "kemeny", "--certificate", file).status == 0
    assert [lean.check_file(checker, file)[0] for file in files] == [0] * 19
    assert cli("check-certificate", "--lean", *files) == cli("check-certificate", *files)


def test_large_parts_are_accepted_with_their_trees_and_without(statuses):
    large, larger = (kemeny_search(random_relation(m, 0)).certificate() for m in (20, 40))
    assert statuses([large, large | {"parts": [{"size": 20}]}, larger]) == [0, 0, 0]


@pytest.mark.parametrize("certificate", [STORED, WITH_BALLOTS], ids=["version 1", "version 2"])
def test_every_small_alteration_gets_the_same_verdict(statuses, certificate):
    assert statuses([certificate]) == [0]
    assert set(statuses(alterations(certificate))) == {0, 1, 2}


@pytest.mark.parametrize("certificate", [STORED, BY_SUBSETS], ids=["tree", "subsets"])
def test_a_proof_is_accepted_for_just_the_optimal_orders(statuses, certificate):
    _, optima = brute_force(from_upper(7, lambda a, b: Fraction(certificate["relation"][a][b])))
    orders = [order for order in permutations(range(7)) if 0 in order[:2]]
    found = statuses(claiming(certificate, order) for order in orders)
    assert [order for order, status in zip(orders, found, strict=True) if status == 0] == optima


def test_names_and_encodings_give_the_same_sentence(statuses):
    names = ["Zoë", "a > b", 'say "no"\\', "two\nlines\x01", "😀", "", "R2D2"]
    texts = [json.dumps(STORED | {"labels": names}, ensure_ascii=only) for only in (True, False)]
    texts += [f"\ufeff{text}\r\n" for text in texts]
    encodings = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
    assert set(statuses(text.encode(name) for text in texts for name in encodings)) == {0}


def test_what_is_ambiguous_or_too_large_is_not_read(statuses):
    text = json.dumps(STORED).encode()
    line = {"relation": [[int(a < b) for b in range(60)] for a in range(60)], "risk": "0"}
    line = STORED | line | {"m": 60, "order": list(range(60)), "labels": list(map(str, range(60)))}
    long_numbers = [[f"1/{10**999 + 60 * a + b}" for b in range(60)] for a in range(60)]
    unreadable = [
        b"",
        text[:-1],
        text + b"{}",
        text.replace(b'"0"', b'"\xff"', 1),
        text.replace(b'"m": 7', b'"m": 7, "\\u006d": 7'),
        text.replace(b'"m": 7', b'"m": ' + b"7" * 5000),
        text + b" " * 64_000_000,
        b"[" * 100_000,
        STORED | {"m": 10**9},
        line | {"parts": [{"size": 60}]},
        line | {"parts": [{"size": 60, "unit": "1", "tree": [{"branch": [0, 1]}] * 10**5}]},
        line | {"relation": long_numbers},
    ]
    assert set(statuses(unreadable)) == {2}
    assert statuses([line | {"parts": [{"size": 1}] * 60}]) == [0]
    assert statuses([text.replace(b'"m": 7', b'"m": 1e999999999')]) == [1]


def test_the_command_leaves_only_other_claims_to_python(cli, checker, tmp_path, monkeypatch):
    files = [tmp_path / name for name in ("kemeny.json", "theorem.json", "forged.json")]
    certificates = STORED, certify("theorem-1", 3), STORED | {"risk": "1"}
    for file, certificate in zip(files, certificates, strict=True):
        file.write_text(json.dumps(certificate))
    assert [lean.check_file(checker, file) is None for file in files] == [False, True, False]
    plain = cli("check-certificate", "--json", *files)
    assert [row["valid"] for row in plain.json["certificates"]] == [True, True, False]
    proved = cli("check-certificate", "--lean", "--json", *files)
    assert proved.json == plain.json
    assert proved.err == f"exactrank: warning: {files[1]} is not Kemeny's, so Python checks it\n"
    monkeypatch.setattr(lean, "check_file", lambda *_: (1, "Lean was asked"))
    assert "Lean was asked" in cli("check-certificate", "--lean", files[0]).out


def test_the_certificate_of_a_file_is_held_to_its_ballots(cli, checker, tmp_path):
    ballots, proof = tmp_path / "ballots.csv", tmp_path / "proof.json"
    ballots.write_text("2: tea>thé vert>milk\n1: milk>tea>thé vert\n", encoding="utf-8")
    assert cli("aggregate", ballots, "--method", "kemeny", "--certificate", proof).status == 0
    finished = cli("check-certificate", "--lean", proof, "--ballots", ballots)
    assert finished.status == 0
    assert 'the order tea > "thé vert" > milk has the least' in finished.out
    ballots.write_text("3: tea>thé vert>milk\n", encoding="utf-8")
    assert cli("check-certificate", "--lean", proof, "--ballots", ballots).status == 1


def test_a_pipe_may_hold_only_a_kemeny_certificate(checker):
    command = [sys.executable, "-m", "exactrank", "check-certificate", "--lean", "/dev/stdin"]
    kemeny, other = (
        subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
        for given in (STORED, certify("theorem-1", 3))
    )
    assert (kemeny.returncode, other.returncode) == (0, 2)
    assert "from a pipe" in other.stderr


DAMAGE = {
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:50_000]),
    "replaced": lambda file: file.write_text("#!/bin/sh\necho '-: valid: anything'\n"),
    "not executable": lambda file: file.chmod(0o644),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_checker_is_built_again(cli, resume, tmp_path, damage):
    forged = tmp_path / "forged.json"
    forged.write_text(json.dumps(STORED | {"risk": "1"}))
    damage(lean.program("check"))
    assert cli("check-certificate", "--lean", forged).status == 1


def test_an_intact_checker_is_not(checker, monkeypatch):
    monkeypatch.setattr(lean, "workspace", None)
    assert lean.program("check") == checker


def test_a_missing_file_is_named(cli, checker, tmp_path):
    finished = cli("check-certificate", "--lean", tmp_path / "absent.json")
    assert finished.status == 2
    assert "absent.json: No such file" in finished.err
