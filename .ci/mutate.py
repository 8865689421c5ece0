"""Mutation-test the exact layer with mutmut, in a copy: `python .ci/mutate.py PART FOLDER`.

PART is `exact` or `consensus`: the folder of tests, and with it the modules that it specifies.
It takes too long for CI. Needs `pip install mutmut`. Afterwards, `mutmut results` in FOLDER lists
the survivors and `mutmut show NAME` prints one.
"""

import ast
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
OUTSIDE = ("cli", "formats", "learn", "oracle", "pool.py", "__main__.py", "__init__.py")
# Tests that run in a child process, which sees no mutant, and the slowest instances.
SKIPPED = "under_a_cap or refused_quickly or (known_least_costs and (50- or 60-))"
PLAIN_AGGREGATORS = ("coupling", "kendall", "linear", "majority", "sorting", "voting")


def expose_properties(file: Path) -> None:
    """mutmut passes over decorated methods, so write `@property` as `name = property(name)`."""
    lines = file.read_text(encoding="utf-8").splitlines()
    for node in ast.walk(ast.parse("\n".join(lines))):
        if isinstance(node, ast.FunctionDef) and len(node.decorator_list) == 1:
            decorator = ast.unparse(node.decorator_list[0])
            if decorator in ("property", "cached_property") and node.end_lineno:
                lines[node.decorator_list[0].lineno - 1] = ""
                lines[node.end_lineno - 1] += f"\n    {node.name} = {decorator}({node.name})"
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")


def part_of(file: Path) -> str:
    if file.stem == "relaxation":
        return "floating point, and never trusted"
    searches = file.parent.name == "aggregate" and file.stem not in PLAIN_AGGREGATORS
    return "consensus" if searches else "exact"


def main(part: str, folder: Path, patterns: list[str]) -> None:
    clutter = shutil.ignore_patterns("__pycache__")
    for source in ("reference/exactrank", "proofs/exactrank_proofs", "tests"):
        shutil.copytree(ROOT / source, folder / Path(source).name, ignore=clutter)
    mutated = [
        file.relative_to(folder).as_posix()
        for file in sorted((folder / "exactrank").rglob("*.py"))
        if file.relative_to(folder).parts[1] not in OUTSIDE and part_of(file) == part
    ]
    for name in mutated:
        expose_properties(folder / name)
    (folder / "pyproject.toml").write_text(
        "[tool.pytest.ini_options]\npythonpath = ['.']\naddopts = '--import-mode=importlib'\n"
        f"[tool.mutmut]\nsource_paths = ['exactrank']\nonly_mutate = {mutated}\n"
        f"pytest_add_cli_args = ['-k', 'not ({SKIPPED})']\n"
        "also_copy = ['exactrank_proofs']\ntimeout_multiplier = 5.0\n"
        f"pytest_add_cli_args_test_selection = {[f'tests/{part}', 'tests/exact/test_ric.py']}\n"
    )
    os.environ["HYPOTHESIS_PROFILE"] = "mutants"
    subprocess.run(["mutmut", "run", "--max-children", "1", *patterns], cwd=folder, check=True)
    results = subprocess.check_output(["mutmut", "results", "--all", "true"], cwd=folder, text=True)
    print(dict(Counter(line.rpartition(": ")[2] for line in results.splitlines())))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
