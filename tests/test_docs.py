"""The examples in the README, the docs and the docstrings run, and print what they show.

A page runs from top to bottom in a folder with only `docs/examples`. Blocks go by their fence:

- `pycon`: a doctest. `python`: executed. They share one namespace a page.
- `console`: each `$ command` runs in bash, and must succeed and print the lines below it.
- `LANGUAGE file=NAME`: written to that file.
- `sh`: needs outside data or minutes, so its `exactrank` lines are only parsed.
"""

import ast
import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exactrank.cli.main import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
MODULES_WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__")
    for top in ("reference", "proofs")
    for file in sorted((ROOT / top).rglob("*.py"))
    if re.search(r"^\s*>>> ", file.read_text(encoding="utf-8"), re.MULTILINE)
]


def run_doctest(text, namespace):
    test = doctest.DocTestParser().get_doctest(text, namespace, "page", None, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    namespace.update(test.globs)


def run_console(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
        if command.startswith("cc ") and not shutil.which("cc"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a C compiler, cc")
        child = subprocess.run(
            ["bash", "-c", command],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PATH": path, "PYTHONUTF8": "1"},
            check=False,
        )
        report = f"$ {command}\n{child.stdout}{child.stderr}"
        assert child.returncode == 0, report
        assert doctest.OutputChecker().check_output(shown, child.stdout, FLAGS), report


def parse_commands(text):
    for line in text.replace("\\\n", "").splitlines():
        if line.startswith("exactrank "):
            parse(shlex.split(re.split(r" (?:[>|<#]|&&)", line)[0])[1:])


def run_page(text):
    namespace = {"__name__": "__main__"}
    for language, file, block in FENCE.findall(text):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(block, encoding="utf-8")
        elif language == "pycon":
            run_doctest(block, namespace)
        elif language == "python":
            exec(block, namespace)
        elif language == "console":
            run_console(block)
        elif language == "sh":
            parse_commands(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    run_page(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "block",
    [
        "pycon\n>>> 1 + 1\n3",
        "python\nassert 1 + 1 == 3",
        "console\n$ echo 2\n3",
        "console\n$ false",
        "sh\nexactrank distance --no-such-option",
    ],
)
def test_a_wrong_example_is_noticed(block):
    with pytest.raises((AssertionError, SystemExit)):
        run_page(f"```{block}\n```")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(name)
    texts = [
        node.value
        for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and re.search(r"^\s*>>> ", str(node.value), re.MULTILINE)
    ]
    assert texts
    for text in texts:
        run_doctest(text, dict(vars(module)))
