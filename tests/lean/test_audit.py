"""`verify --lean` marks a claim only if Lean has proved it, and each way to cheat fails."""

import shutil
import subprocess
import sys

import pytest

from exactrank_proofs import lean

pytestmark = pytest.mark.lean

QUICK = ("verify", "--lean", "--claim", "theorem-1", "--claim", "erratum-square", "--max-m", 3)


def marked(finished):
    return [claim["id"] for claim in finished.json["claims"] if claim["all_m"]]


def test_just_the_proved_claims_are_marked(cli, built):
    finished = cli(*QUICK, "--json")
    assert (finished.status, marked(finished)) == (0, ["theorem-1"])
    assert finished.json["lean"] == {"folder": str(built), "failure": None}
    assert f"1 proved for all m by Lean, in {built}" in cli(*QUICK).out


def test_the_kernel_accepts_every_proof_again(built):
    # Unlike the build, this cannot be told by a source file to skip the kernel.
    libraries = ["Spec", "Proofs", "Statements", "Wire", "Checker", "Serve"]
    subprocess.run(["lake", "env", "leanchecker", *libraries], cwd=built, check=True)


CHEATS = {
    "sorry": ("theorem planted : 1 = 2 := sorry", "sorry"),
    "quiet sorry": ("set_option warn.sorry false\ntheorem planted : 1 = 2 := sorry", "sorryAx"),
    "axiom": ("axiom wish : 1 = 2\ntheorem planted : 2 = 1 := wish.symm", "axiom wish"),
    "native_decide": ("theorem planted : 2 ^ 9 = 512 := by native_decide", "rests on the axiom"),
    "other code": ("def one := 1\n@[implemented_by one] def two := 2", "two runs other code"),
}


@pytest.mark.parametrize(("cheat", "cause"), CHEATS.values(), ids=CHEATS)
def test_a_way_around_a_proof_fails(cli, plant, cheat, cause):
    plant("Statements.lean", lambda text: f"{text}\n{cheat}\n")
    finished = cli(*QUICK, "--json")
    assert (finished.status, marked(finished)) == (1, [])
    assert cause in finished.json["lean"]["failure"]


def test_a_proof_file_that_is_not_imported_fails(cli, plant):
    plant("Proofs/Forgotten.lean", lambda _: "theorem forgotten : 1 = 1 := rfl\n")
    finished = cli(*QUICK)
    assert finished.status == 1
    assert "nothing is proved for all m" in finished.out
    assert "Proofs.Forgotten is not imported" in finished.out


@pytest.mark.parametrize("name", ["theorem_9", "mem_all_rankings", "kemeny"])
def test_a_claim_must_name_a_theorem_of_the_statements(built, monkeypatch, name):
    monkeypatch.setitem(lean.THEOREMS, "theorem-1", ["theorem_1", name])
    with pytest.raises(lean.LeanError, match=f"theorem-1 needs the theorem {name}"):
        lean.prove()


def test_two_runs_at_once_repair_a_damaged_cache(built, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = shutil.copytree(built, lean.cache_folder())
    (folder / "Statements.lean").write_text("")
    (folder / "Spec" / "Risk.lean").unlink()
    (folder / ".lake" / "build" / "lib" / "lean" / "Statements.olean").unlink()
    command = [sys.executable, "-m", "exactrank", *map(str, QUICK)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    for run in runs:
        assert "1 proved for all m" in run.communicate()[0]
        assert run.returncode == 0
