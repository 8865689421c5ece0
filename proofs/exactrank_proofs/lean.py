"""Building and auditing the proofs in Lean, and running the proved checker. See docs/lean.md."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from exactrank.errors import ExactrankError
from exactrank_proofs.checker import VERDICTS

Progress = Callable[[int, int], None]

VERSION = "4.33.0"

THEOREMS: Mapping[str, Sequence[str]] = {
    "lemma-5": ["lemma_5"],
    "lemma-6": ["lemma_6"],
    "theorem-1": ["theorem_1"],
    "theorem-2": ["theorem_2_risk", "theorem_2"],
    "theorem-3": ["theorem_3", "theorem_3_normalized"],
    "position-variants": [
        "position_variants_weighted",
        "position_variants_top_k",
        "position_variants_search_cost",
    ],
    "multilabel": ["multilabel_first_target", "multilabel_last_target"],
    "coupling-unique": ["coupling_unique"],
    "lemma-4": ["lemma_4", "lemma_4_ric_p", "lemma_4_reduction"],
    "conditioning": ["conditioning_keeps_order", "conditioning_naive_bayes"],
    "negative-zero-one": ["negative_zero_one"],
    "negative-footrule": ["negative_footrule"],
    "negative-hamming": ["negative_hamming"],
    "negative-cayley": ["negative_cayley", "cayley_is_fewest"],
    "negative-ulam": ["negative_ulam", "ulam_is_fewest"],
    "borda-approximation": ["borda_approximation"],
    "btlp": ["btlp"],
    "copeland": ["copeland_is_kemeny", "theorem_2_risk"],
    "ovo": ["ovo_bayes", "ovo_union_bound", "ovo_top_k"],
    "erratum-positivity": ["coupling_unique"],
}
"""The claims that are proved for all m, each with the theorems of Statements.lean that prove it."""


class LeanError(ExactrankError):
    """Lean ran, and did not accept the sources."""


def prove(progress: Progress | None = None) -> frozenset[str]:
    """Build and audit the proofs, and return the ids of the claims that they prove for all m."""
    with _workspace() as folder:
        _build(folder, progress=progress)
        return _audit(folder)


def program(name: str, progress: Progress | None = None) -> Path:
    """Build `check` or `serve`, with the proofs that it rests on, and return its path."""
    with _workspace() as folder:
        _build(folder, name, progress=progress)
    return folder / ".lake" / "build" / "bin" / name


def check_file(checker: Path, path: str) -> tuple[int, str] | None:
    """The verdict of `program("check")` as `checker.check_file` gives it, or None for a certificate
    of a claim other than `kemeny`."""
    try:
        with open(path, "rb") as file:
            child = subprocess.run([checker, "-"], stdin=file, capture_output=True, check=False)
    except OSError as error:
        if str(error.filename) != str(path):
            cause = f"{checker} does not run ({error.strerror})"
            raise LeanError(f"{cause}: delete {cache_folder()} to build it anew") from error
        return VERDICTS.index("UNREADABLE"), str(error.strerror)
    said = child.stdout.decode().removesuffix("\n")
    for status, verdict in enumerate(VERDICTS):
        if child.returncode == status and said.startswith(prefix := f"-: {verdict}: "):
            return status, said.removeprefix(prefix)
    if said.startswith("-: UNCHECKED: "):
        used_up = VERDICTS.index("UNREADABLE"), "from a pipe, --lean takes only Kemeny certificates"
        return None if os.path.isfile(path) else used_up
    raise LeanError(f"{path}: the proved checker ended with status {child.returncode}")


def _build(folder: Path, *targets: str, progress: Progress | None = None) -> None:
    """Build the targets, or everything. A warning, which is all that `sorry` gets, is a failure."""
    _lake(folder, ["build", "--wfail", "--no-ansi", *targets], progress)


def _audit(folder: Path) -> frozenset[str]:
    """Audit a finished build, and return the ids of the claims that it proves."""
    said = _lake(folder, ["env", "lean", "Audit.lean"])
    proved = set(re.findall(r"^proved ExactRank\.(\S+)$", said, re.MULTILINE))
    for claim, theorems in THEOREMS.items():
        if missing := set(theorems) - proved:
            raise LeanError(f"{claim} needs the theorem {min(missing)}, which is not in Statements")
    return frozenset(THEOREMS)


def sources() -> dict[Path, bytes]:
    """The files of the Lean project: in the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    root = package / "lean_sources"
    if not root.is_dir():
        root = package.parent / "lean"
    files = (file.relative_to(root) for file in sorted(root.rglob("*")) if file.is_file())
    return {file: (root / file).read_bytes() for file in files if not file.parts[0].startswith(".")}


def cache_folder() -> Path:
    """Where these sources are built."""
    contents = repr([(file.as_posix(), content) for file, content in sources().items()])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "exactrank" / f"lean-{hashlib.sha256(contents.encode()).hexdigest()[:16]}"


@contextmanager
def _workspace() -> Iterator[Path]:
    """The cache folder, locked and with the true sources. Lake resumes an interrupted build."""
    advice = f"install Lean {VERSION} (by elan, or conda-forge's lean4) and put its bin on PATH"
    if not shutil.which("lake"):
        raise ExactrankError(f"this needs Lean, and there is no lake on PATH: {advice}")
    folder = cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        for file, content in sources().items():
            copy = folder / file
            if not copy.is_file() or copy.read_bytes() != content:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
        if f"Lean version {VERSION})" not in (found := _lake(folder, ["--version"])):
            raise ExactrankError(f"the lake on PATH is {found.strip()}: {advice}")
        yield folder


def _lake(folder: Path, words: list[str], progress: Progress | None = None) -> str:
    """Run Lake, and return what it prints."""
    said = ""
    with subprocess.Popen(
        ["lake", *words], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        for line in (raw.decode(errors="replace") for raw in child.stdout or ()):
            said += line
            if progress and (step := re.match(r". \[(\d+)/(\d+)\]", line)):
                progress(int(step[1]), int(step[2]))
    if child.returncode:
        complaint = re.search(r"^(\S+ )?(error|warning)\b.*", said, re.MULTILINE)
        cause = complaint[0] if complaint else f"it ended with status {child.returncode}"
        raise LeanError(f"lake {' '.join(words)} failed in {folder}: {cause}")
    return said
