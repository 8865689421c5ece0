"""Building and auditing the proofs in Lean, and running the proved checker. See docs/proofs.md."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from exactrank.errors import ExactrankError
from exactrank_proofs import comparison
from exactrank_proofs.checker import VERDICTS
from exactrank_proofs.translator import Translation, lean_text, named_functions, translate
from exactrank_proofs.translator.primitives import PRIMITIVES
from exactrank_proofs.translator.terms import Refused

Progress = Callable[[int, int], None]

VERSION = "4.33.0"
LIBRARIES = ("Spec", "Proofs", "Statements", "Python", "Wire", "Checker", "Serve")
GENERATED = Path("Python", "Generated.lean")
_INSTALL = f"install Lean {VERSION} (by elan, or conda-forge's lean4) and put its bin on PATH"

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


PYTHON_THEOREMS: Mapping[str, Sequence[str]] = {
    "lemma-6": ["lemma_6"],
    "theorem-1": ["theorem_1"],
    "theorem-2": ["theorem_2_risk", "theorem_2", "fast_kendall"],
    "theorem-3": ["theorem_3", "theorem_3_normalized"],
    "coupling-unique": ["coupling_unique"],
    "lemma-4": ["lemma_4", "lemma_4_ric_p"],
    "negative-zero-one": ["negative_zero_one"],
    "negative-footrule": ["negative_footrule"],
    "negative-hamming": ["negative_hamming"],
    "negative-cayley": ["negative_cayley", "fast_cayley"],
    "negative-ulam": ["negative_ulam", "fast_ulam"],
    "borda-approximation": ["borda_approximation", "fast_kendall"],
    "erratum-positivity": ["coupling_unique"],
}
"""Those of them that are also proved of the Python, with the theorems of Python/Statements.lean."""


class LeanError(ExactrankError):
    """The Python could not be translated, or Lean ran and did not accept the sources."""


@dataclass(frozen=True)
class Proof:
    """What a claim is proved of, for all m, and the Python `functions` that its theorems name."""

    of: Literal["python", "model"]
    functions: tuple[str, ...] = ()


def reach(claim: str) -> str:
    """In a few words, what `prove` shows of the claim with this id, or why it needs no proof."""
    if claim in THEOREMS:
        return "of the Python" if claim in PYTHON_THEOREMS else "of the model only"
    if claim.startswith("erratum-") and ":" not in claim:
        return "a misprint"
    return "an example" if claim == "top-label-example" else "not proved"


def prove(progress: Progress | None = None) -> dict[str, Proof]:
    """Translate the imported `exactrank`, then build and audit every proof in an empty folder.

    The result has the id of each claim that is proved. `progress` is told of the build's steps.
    """
    _require_lean()
    try:
        translation = translate()
    except Refused as refusal:
        raise LeanError(str(refusal)) from None
    with workspace(translation) as folder:
        try:
            for bridge in _bridges_of(_changed(translation)):  # first what is likeliest to fail
                build(folder, bridge, progress=progress)
            build(folder, *LIBRARIES, progress=progress)
        except LeanError as error:
            raise LeanError(f"{_blame(str(error), folder, translation)}{error}") from None
        proofs = _audit(folder)
        functions = dict.fromkeys(
            [*PRIMITIVES, *comparison.twins(), *(f for _, f in named_functions())]
        )
        verdicts = compare(folder, translation, functions)
    if wrong := [case for case, verdict in verdicts if verdict == "wrong"]:
        names = ", ".join(dict.fromkeys(case.name.removeprefix("Py.") for case in wrong))
        given = ", ".join(f"{name}={value}" for name, value in wrong[0].arguments.items())
        raise LeanError(
            f"Python and Lean disagree on {names}; first at m = {wrong[0].m}, for {given[:300]}"
        )
    return proofs


def compare(
    folder: Path, translation: Translation, functions: Iterable[Callable[..., object]]
) -> list[tuple[comparison.Case, str]]:
    """Run functions in Python and in a finished build, and return each case with its verdict."""
    text, cases = comparison.plan(translation, functions)
    (folder / ".compare.lean").write_bytes(text.encode())
    (folder / ".cases").write_text("".join(f"{' '.join(map(str, c.line))}\n" for c in cases))
    said = _lake(folder, ["env", "lean", "--run", ".compare.lean"], given=folder / ".cases")
    answers = re.findall(r"^\[.*\]$", said, re.MULTILINE)
    return [(case, case.verdict(line)) for case, line in zip(cases, answers, strict=True)]


def program(name: str, progress: Progress | None = None) -> Path:
    """The path of `check` or `serve`. It is built afresh unless an intact one is in the cache.

    A program's file name ends in the digest of its content, which is compared before each use.
    """
    _require_lean()
    cache = cache_folder()
    for kept in cache.glob(f"{name}-*"):
        if (
            os.access(kept, os.R_OK | os.X_OK)
            and kept.is_file()
            and kept.name == _named(name, kept)
        ):
            return kept
    cache.mkdir(parents=True, exist_ok=True)
    with workspace() as folder, tempfile.TemporaryDirectory(dir=cache) as beside:
        build(folder, name, progress=progress)
        copy = Path(shutil.copy(folder / ".lake" / "build" / "bin" / name, beside))
        return copy.replace(cache / _named(name, copy))


def _named(name: str, file: Path) -> str:
    return f"{name}-{hashlib.sha256(file.read_bytes()).hexdigest()}"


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


def build(folder: Path, *targets: str, progress: Progress | None = None) -> None:
    """Build the targets in a workspace. A warning, which is all that `sorry` gets, is a failure."""
    _lake(folder, ["build", "--wfail", "--no-ansi", *targets], progress)


def _changed(translation: Translation) -> list[str]:
    """The functions whose text is not the one that the proofs were written for."""
    known = sources()[GENERATED].decode()
    return [name for name, d in translation.definitions.items() if f"{d.text}\n\n" not in known]


def _bridges_of(functions: Sequence[str]) -> list[str]:
    """The modules that prove what these functions return."""
    return [
        ".".join(file.with_suffix("").parts)
        for file, content in sources().items()
        if any(f"theorem {name}_eq ".encode() in content for name in functions)
    ]


def _blame(complaint: str, folder: Path, translation: Translation) -> str:
    """Which proof about the Python a complaint is in, and which functions may have broken it."""
    if not (place := re.search(r"(Python\S+\.lean):(\d+)", complaint)):
        return ""
    lines = (folder / place[1]).read_text(encoding="utf-8").splitlines()[: int(place[2])]
    proof = re.split(r"\b(?:theorem|def) ", "\n".join(lines))[-1]
    named = [name for name in translation.definitions if re.search(rf"\b{name}(_eq)?\b", proof)]
    changed = _changed(translation)
    blamed = [name for name in changed if name in named] or changed or named
    codes = {name: translation.definitions[name].function.__code__ for name in blamed}
    about = ", ".join(f"{n} ({c.co_filename}, line {c.co_firstlineno})" for n, c in codes.items())
    return f"the proof of {proof.split()[0]} no longer holds for {about or 'this Python'}: "


def _audit(folder: Path) -> dict[str, Proof]:
    """Audit a finished build, and return what it proves of each claim."""
    said = _lake(folder, ["env", "lean", "Audit.lean"])
    proved = dict(re.findall(r"^proved (\S+)(.*)$", said, re.MULTILINE))
    for space, table in (("ExactRank", THEOREMS), ("Python", PYTHON_THEOREMS)):
        for claim, theorems in table.items():
            if missing := [name for name in theorems if f"{space}.{name}" not in proved]:
                raise LeanError(f"{claim} needs the theorem {missing[0]}, which {space} lacks")
    proofs = dict.fromkeys(THEOREMS, Proof("model"))
    for claim, theorems in PYTHON_THEOREMS.items():
        named = " ".join(proved[f"Python.{name}"] for name in theorems).replace(" Python.", " ")
        proofs[claim] = Proof("python", tuple(sorted(set(named.split()))))
    return proofs


def sources() -> dict[Path, bytes]:
    """The files of the Lean project: in the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    root = package / "lean_sources"
    if not root.is_dir():
        root = package.parent / "lean"
    files = (file.relative_to(root) for file in sorted(root.rglob("*")) if file.is_file())
    return {file: (root / file).read_bytes() for file in files if not file.parts[0].startswith(".")}


def cache_folder() -> Path:
    """Where the programs that are built from these sources are kept."""
    contents = repr([(file.as_posix(), content) for file, content in sources().items()])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "exactrank" / f"lean-{hashlib.sha256(contents.encode()).hexdigest()[:16]}"


@contextmanager
def workspace(translation: Translation | None = None) -> Iterator[Path]:
    """A new folder with the sources, and with a translation in place of the one among them."""
    generated = {GENERATED: lean_text(translation).encode()} if translation else {}
    # After an interrupt, Lean may still be writing while the folder is removed.
    with tempfile.TemporaryDirectory(prefix="exactrank-lean-", ignore_cleanup_errors=True) as name:
        for file, content in (sources() | generated).items():
            Path(name, file).parent.mkdir(parents=True, exist_ok=True)
            Path(name, file).write_bytes(content)
        if f"Lean version {VERSION})" not in (found := _lake(Path(name), ["--version"])):
            raise ExactrankError(f"the lake on PATH is {found.strip()}: {_INSTALL}")
        yield Path(name)


def _require_lean() -> None:
    if not shutil.which("lake"):
        raise ExactrankError(f"this needs Lean, and there is no lake on PATH: {_INSTALL}")


def _lake(
    folder: Path, words: list[str], progress: Progress | None = None, given: Path | None = None
) -> str:
    """Run Lake, without its own cache, on the file `given` as input, and return what it prints."""
    said, environment = "", os.environ | {"LAKE_ARTIFACT_CACHE": "false", "LAKE_CACHE_DIR": ""}
    with (
        open(given or os.devnull, "rb") as lines,
        subprocess.Popen(
            ["lake", *words],
            cwd=folder,
            env=environment,
            stdin=lines,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as child,
    ):
        for line in (raw.decode(errors="replace") for raw in child.stdout or ()):
            said += line
            if progress and (step := re.match(r". \[(\d+)/(\d+)\]", line)):
                progress(int(step[1]), int(step[2]))
    if child.returncode:
        kinds = (r"error: \S+\.lean", "warning", "error")  # the most telling first
        found = (re.search(rf"^(\S+ )?{kind}\b.*", said, re.MULTILINE) for kind in kinds)
        cause = next((match[0] for match in found if match), f"status {child.returncode}")
        raise LeanError(f"lake {words[0]} failed: {cause}")
    return said
