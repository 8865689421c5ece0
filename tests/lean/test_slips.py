"""A slip in the Python that shows only above m = 20 fails `verify --lean`, which names its place.

A few run by default. For all: EXACTRANK_PLANT_ALL=1 pytest -m lean
"""

import ast
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import exactrank
from exactrank_proofs.comparison import twins
from exactrank_proofs.translator import translate
from exactrank_proofs.translator.primitives import PRIMITIVES, primitive

PACKAGE = Path(exactrank.__file__).parent
FUNCTIONS = {name: d.function for name, d in translate().definitions.items()}
COMPARED = {primitive(f).code.removeprefix("Py."): f for f in PRIMITIVES}
COMPARED |= {f"exactrank.{f.__name__}": f for f in twins()}
FUNCTIONS |= COMPARED

TRUE, PREDICTED, RELATION = "len(true)", "len(predicted)", "len(labels_of(relation))"
OUTCOMES = "sum(1 for _ in {}.items())"
DISTANCES = ["spearman", "footrule", "hamming", "zero_one", "kendall", "cayley", "ulam"]

# Where the size is above 20, the function returns the wrong value, in terms of the right one r.
# Without a wrong value, it raises.
SLIPS = {
    **{f"spec.{name}": (TRUE, "r + 1") for name in [*DISTANCES, "_fewest_edits"]},
    **{f"fast.{name}": (TRUE, "r + 1") for name in ["kendall", "cayley", "ulam"]},
    "fast.inversions": ("len(values)", "r - 1"),
    "spec._swaps": ("len(order)", "r[1:]"),
    "spec._moves": ("len(order)", "r[:-2]"),
    "spec.position_error": ("r", "20"),
    "spec.normalized_position_error": (PREDICTED, "1 - r"),
    "spec.expected_loss": (PREDICTED, "2 * r"),
    "spec.marginals": ("len(labels_of(r))", "relation_of(labels_of(r)[1:], before)"),
    "spec.risk_minimizers": ("len(ranked)", "Optima.from_rankings([Ranking.from_order(ranked)])"),
    "spec.kendall_risk": (PREDICTED, "r + 1"),
    "spec.kemeny": (RELATION, None),
    "spec.weighted_votes": (RELATION, "{a: -r[a] for a in labels}"),
    "spec.weighted_voting": (RELATION, None),
    "spec.sort_by_probability": (OUTCOMES.format("probabilities"), None),
    "spec.couple": ("m", "distribution_of({a: Fraction(1, m) for a in labels})"),
    "spec._solve": ("unknowns", "list(reversed(r))"),
    "spec.iterated_choice": ("len(listed)", "Optima.from_rankings([Ranking.from_order(listed)])"),
    "spec.ric_p": ("len(exact_labels_of(relation))", None),
    "optima.argmin": ("len(labels)", "ListedOptima(labels, [Ranking.from_order(labels)])"),
    "ranking.positions": (TRUE, None),
    "ranking.enumerable": ("len(r)", "r[:20]"),
    "ranking.all_rankings": ("max_labels", None),
    "errors.require_within": ("size", None),
    "checks.two_or_more": ("m", "20"),
    "checks.ranks_the_relation": (PREDICTED, None),
    # These are compared, and not proved.
    "exactrank.marginals": ("len(r.labels)", "relation_of(r.labels, lambda a, b: r[b, a])"),
    "exactrank.couple": ("len(r.outcomes)", "Distribution.uniform(r.outcomes)"),
    "Ranking.from_order": ("len(r)", "Ranking.from_order(r.order[:20])"),
    "Ranking.order": ("len(r)", "r[::-1]"),
    "Ranking.position": ("r", "20"),
    "Ranking.prefers": ("len(self)", "not r"),
    "Ranking.__len__": ("r", "20"),
    "distinct_labels": ("len(r)", "r[::-1]"),
    "require_ranking": ("len(value)", None),
    "require_same_labels": ("len(ours)", None),
    "true_positions": ("len(r)", "[*r[:-2], r[-1], r[-2]]"),
    "Relation.__getitem__": ("len(self.labels)", "1 - r"),
    "Relation.restricted_to": ("len(r.labels)", "self"),
    "relation_of": ("len(r.labels)", "r.restricted_to(r.labels[:20])"),
    "labels_of": ("len(r)", "r[:20]"),
    "exact_labels_of": ("len(r)", "r[:20]"),
    "Distribution.items": ("len(r)", "list(r)[:20]"),
    "Distribution.probability": ("len(self.outcomes)", "r / 2"),
    "distribution_of": ("len(r.outcomes)", "Distribution.uniform(r.outcomes)"),
    "require_distribution": ("len(value.outcomes)", None),
    "ranked_labels": ("len(r)", "r[:20]"),
    "Optima.from_scores": ("len(r.labels)", "Optima.from_rankings([r.first().reversed()])"),
    "Optima.from_rankings": ("len(r.labels)", "ListedOptima(r.labels, [r.first()])"),
    "ListedOptima": ("len(self.labels)", None),
    "exact": ("r", "r - 1"),
    "total": ("(len(terms) if isinstance(terms, list) else 0)", "r + 1"),
    "loss_value": ("r", "20"),
    "labels_to_rank": ("len(r)", "r[:20]"),
    "choice": ("len(remaining)", "r[:1]"),
}
A_FEW = ["fast.kendall", "spec.weighted_votes", "Ranking.position"]


class Slip(ast.NodeTransformer):
    def __init__(self, size, wrong):
        slip = f"if {size} > 20:\n raise ValueError\nreturn r"
        self.slip = ast.parse(f"return {wrong} if {size} > 20 else r" if wrong else slip).body

    def visit_FunctionDef(self, inner):
        return inner

    def visit_Return(self, node):
        return [*ast.parse(f"r = {ast.unparse(node.value)}").body, *self.slip]


def copy_with(folder, f, change):
    """Copy the package, and change the syntax tree of one function in it."""
    code = (f.__init__ if inspect.isclass(f) else f).__code__
    copy = shutil.copytree(PACKAGE, folder / "exactrank", ignore=shutil.ignore_patterns("*.pyc"))
    file = copy / Path(code.co_filename).relative_to(PACKAGE)
    tree = ast.parse(file.read_bytes())
    defined = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    [node] = (n for n in defined if [*n.decorator_list, n][0].lineno == code.co_firstlineno)
    change(node)
    file.write_bytes(ast.unparse(tree).encode())


def verify_lean(folder, built):
    words = ["verify", "--lean", "--claim", "lemma-6", "--max-m", "2", "--json"]
    path = os.pathsep.join(map(str, [folder, Path(__file__).parents[2], *sys.path]))
    done = subprocess.run(
        [sys.executable, "-m", "tests.lean.resume", built, *words],
        env=os.environ | {"PYTHONPATH": path},
        cwd=folder,
        capture_output=True,
    )
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def test_every_translated_function_and_every_primitive_has_a_slip():
    assert SLIPS.keys() == FUNCTIONS.keys()


@pytest.mark.lean
@pytest.mark.parametrize("name", SLIPS if os.environ.get("EXACTRANK_PLANT_ALL") else A_FEW)
def test_a_slip_above_20_labels_fails(built, tmp_path, name):
    def plant(node):
        if not any(isinstance(statement, ast.Return | ast.Try) for statement in node.body):
            node.body += ast.parse("return None").body
        Slip(*SLIPS[name]).generic_visit(node)

    copy_with(tmp_path, FUNCTIONS[name], plant)
    status, said = verify_lean(tmp_path, built)
    assert [(c["status"], c["all_m"]) for c in said["claims"]] == [("holds", False)]
    cause = "disagree on ([^;]*)" if name in COMPARED else r"no longer holds for (\S+)"
    blamed = re.search(cause, said["lean"]["failure"])[1].split(", ")
    assert (status, name in blamed) == (1, True), blamed


@pytest.mark.lean
def test_a_harmless_rewording_is_proved(built, tmp_path):
    def reword(node):
        body = "places = positions(predicted, true)\nreturn sum(abs(b - a) for a, b in places)"
        node.body = ast.parse(body).body

    copy_with(tmp_path, exactrank.footrule, reword)
    status, said = verify_lean(tmp_path, built)
    assert (status, said["lean"]["failure"]) == (0, None)
