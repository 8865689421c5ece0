"""The pages that list the product's names and limits say what the code says."""

import ast
import pkgutil
import re
from operator import attrgetter

import exactrank
import exactrank.learn
from exactrank_proofs import CLAIMS
from tests import api_page
from tests.test_docs import ROOT


def table_rows(page, section):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    lines = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0].splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]


def code_spans(text):
    return re.findall(r"`([^`]+)`", text)


def test_the_api_reference_is_current():
    """A change to this page is a change to the public interface."""
    assert api_page.PAGE.read_text(encoding="utf-8") == api_page.page()


def test_each_equation_names_real_functions_and_checks():
    rows = table_rows("specification.md", "From the papers to the code")
    assert all(callable(attrgetter(f)(exactrank)) for row in rows for f in code_spans(row[2]))
    checks = {check for row in rows for check in code_spans(row[3])}
    claims = {claim.id for claim in CLAIMS if not claim.id.startswith("erratum-")}
    assert {check for check in checks if not (ROOT / check).is_file()} == claims - {"definitions"}


def test_every_limit_is_documented_with_its_value():
    documented = {}
    for _, shown, names, _ in table_rows("limits.md"):
        for name in code_spans(names):
            module, _, constant = name.rpartition(".")
            package = "" if module.startswith("exactrank_proofs") else "exactrank."
            documented[package + name] = value = pkgutil.resolve_name(
                f"{package}{module}:{constant}"
            )
            if isinstance(value, int):
                assert f"{value:,}" in re.findall(r"[\d,]*\d", shown), name
    defined = {
        ".".join((*file.relative_to(ROOT / top).with_suffix("").parts, node.targets[0].id)).replace(
            ".__init__", ""
        )
        for top in ("reference", "proofs")
        for file in (ROOT / top).rglob("*.py")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("MAX_")
        if file.parent.name != "claims"  # these only choose between two routes of a proof
    }
    assert defined - documented.keys() == set()
