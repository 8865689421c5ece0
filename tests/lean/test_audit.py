"""`verify --lean` marks a claim only if Lean has proved it, and each way to cheat fails."""

import shutil
import subprocess

import pytest

from exactrank_proofs import lean

pytestmark = pytest.mark.lean

QUICK = ("verify", "--lean", "--claim", "theorem-1", "--claim", "erratum-square", "--max-m", 3)


def marked(finished):
    return [claim["id"] for claim in finished.json["claims"] if claim["all_m"]]


def test_each_claim_says_what_it_is_proved_of(cli, resume):
    others = ["btlp", "top-label-example", "definitions"]
    finished = cli(*QUICK, *(word for claim in others for word in ("--claim", claim)))
    rows = {line.split()[0]: line.split("  ")[-1].strip() for line in finished.out.split("\n")[2:7]}
    assert rows == {
        "theorem-1": "of the Python",
        "erratum-square": "a misprint",
        "btlp": "of the model only",
        "top-label-example": "an example",
        "definitions": "not proved",
    }
    assert (finished.status, "spec.weighted_voting" in finished.out) == (0, True)


def test_the_kernel_accepts_every_proof_again(resume):
    # Unlike the build, this cannot be told by a source file to skip the kernel.
    with lean.workspace() as folder:
        subprocess.run(["lake", "env", "leanchecker", *lean.LIBRARIES], cwd=folder, check=True)


def test_nothing_that_is_cached_is_used(built, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    shutil.copytree(built, lean.cache_folder() / ".lake")

    def build(folder, *targets, progress):
        assert {file.suffix for file in folder.rglob("*.*")} == {".lean", ".json", ".toml"}
        raise lean.LeanError("the build starts from the sources")

    monkeypatch.setattr(lean, "build", build)
    with pytest.raises(lean.LeanError, match="from the sources"):
        lean.prove()


CHEATS = {
    "sorry": ("theorem planted : 1 = 2 := sorry", "sorry"),
    "quiet sorry": ("set_option warn.sorry false\ntheorem planted : 1 = 2 := sorry", "sorryAx"),
    "axiom": ("axiom wish : 1 = 2\ntheorem planted : 2 = 1 := wish.symm", "axiom wish"),
    "native_decide": ("theorem planted : 2 ^ 9 = 512 := by native_decide", "rests on the axiom"),
    "other code": ("def one := 1\n@[implemented_by one] def two := 2", "two runs other code"),
    "the model": ("theorem planted : ExactRank.kendall [] [] = 0 := rfl", "ExactRank.kendall"),
}


@pytest.mark.parametrize(("cheat", "cause"), CHEATS.values(), ids=CHEATS)
def test_a_way_around_a_proof_fails(cli, plant, cheat, cause):
    plant("Python/Statements.lean", lambda text: f"{text}\n{cheat}\n")
    finished = cli(*QUICK, "--json")
    assert (finished.status, marked(finished)) == (1, [])
    assert cause in finished.json["lean"]["failure"]


def test_a_proof_file_that_is_not_imported_fails(cli, plant):
    plant("Proofs/Forgotten.lean", lambda _: "theorem forgotten : 1 = 1 := rfl\n")
    finished = cli(*QUICK)
    assert finished.status == 1
    assert "nothing is proved for all m" in finished.out
    assert "Proofs.Forgotten is not imported" in finished.out


@pytest.mark.parametrize(
    ("table", "name"),
    [("THEOREMS", "mem_all_rankings"), ("THEOREMS", "kemeny"), ("PYTHON_THEOREMS", "lemma_5")],
)
def test_a_claim_must_name_a_theorem_of_the_statements(resume, monkeypatch, table, name):
    monkeypatch.setitem(getattr(lean, table), "theorem-1", ["theorem_1", name])
    with pytest.raises(lean.LeanError, match=f"theorem-1 needs the theorem {name}"):
        lean.prove()
