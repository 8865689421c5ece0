"""What can be tested of the Lean proofs with Python alone."""

import os
import re
from functools import partial
from pathlib import Path

import pytest

from exactrank import footrule
from exactrank_proofs import CLAIMS, Implementation, lean, verify


def test_the_package_carries_every_source_and_no_build():
    root = Path(__file__).parents[2] / "proofs" / "lean"
    files = {file.relative_to(root) for file in root.rglob("*") if file.is_file()}
    assert set(lean.sources()) == {file for file in files if file.parts[0] != ".lake"}
    assert lean.sources()[Path("lean-toolchain")].decode().strip().endswith(f":v{lean.VERSION}")


@pytest.mark.parametrize(
    ("folder", "table"), [("", lean.THEOREMS), ("Python", lean.PYTHON_THEOREMS)]
)
def test_each_proved_claim_exists_and_so_do_its_theorems(folder, table):
    text = lean.sources()[Path(folder, "Statements.lean")].decode()
    stated = set(re.findall(r"^theorem (\w+)", text, re.M))
    assert set(table) <= set(lean.THEOREMS) <= {claim.id for claim in CLAIMS}
    assert all(theorems and set(theorems) <= stated for theorems in table.values())


def test_twelve_claims_are_examples_or_misprints():
    reaches = [lean.reach(claim.id) for claim in CLAIMS]
    assert [reaches.count(kind) for kind in ("an example", "a misprint", "not proved")] == [
        1,
        11,
        1,
    ]


def test_other_sources_are_built_in_another_folder(monkeypatch):
    before, sources = lean.cache_folder(), lean.sources()
    monkeypatch.setattr(lean, "sources", lambda: sources | {Path("Spec.lean"): b""})
    assert lean.cache_folder() != before


def test_nothing_is_marked_unless_lean_is_asked(cli):
    (claim,) = cli("verify", "--claim", "theorem-1", "--max-m", 2, "--json").json["claims"]
    assert (claim["status"], claim["all_m"]) == ("holds", False)


def test_a_claim_that_fails_its_check_is_not_marked(cli, monkeypatch):
    wrong = partial(verify, implementation=Implementation(spearman=footrule))
    monkeypatch.setattr("exactrank.cli.proofs.verify", wrong)
    proofs = dict.fromkeys(lean.PYTHON_THEOREMS, lean.Proof("python"))
    monkeypatch.setattr(lean, "prove", lambda _: proofs)
    words = ["verify", "--lean", "--claim", "theorem-1", "--claim", "lemma-6", "--max-m", 3]
    assert [claim["all_m"] for claim in cli(*words, "--json").json["claims"]] == [False, True]
    rows = [line for line in cli(*words).out.splitlines() if line.endswith("of the Python")]
    assert [row.split()[0] for row in rows] == ["lemma-6"]


@pytest.mark.parametrize("words", [["verify"], ["check-certificate", "proof.json"]])
def test_without_lean_one_line_says_how_to_get_it(cli, tmp_path, monkeypatch, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    finished = cli(*words, "--lean")
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert "install Lean 4.33.0" in finished.err


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
def test_another_version_of_lean_is_named(cli, tmp_path, monkeypatch):
    (tmp_path / "lake").write_text("#!/bin/sh\necho 'Lake version 5.0.0 (Lean version 4.9.0)'\n")
    (tmp_path / "lake").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    finished = cli("verify", "--lean")
    assert finished.status == 2
    assert "4.9.0): install Lean 4.33.0" in finished.err


def test_a_damaged_checker_is_not_blamed_on_the_certificate(cli, tmp_path, monkeypatch):
    checker, certificate = tmp_path / "check", tmp_path / "proof.json"
    checker.touch(0o755)
    certificate.write_text("{}")
    monkeypatch.setattr(lean, "program", lambda *_: checker)
    finished = cli("check-certificate", "--lean", certificate)
    assert (finished.status, finished.out) == (2, "")
    assert f"delete {lean.cache_folder()}" in finished.err
    assert "proof.json" not in finished.err
