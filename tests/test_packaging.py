"""What a user of the installed package relies on: its types, and how little it loads."""

import re
import subprocess
import sys

USER_SCRIPT = """\
from fractions import Fraction
from typing import assert_type

import exactrank as er

a = er.Ranking.from_order(["x", "y"])
b = er.Ranking.from_positions({"x": 2, "y": 1})
d = er.Distribution({a: Fraction(1, 3), b: Fraction(2, 3)})
relation: er.Relation[str] = er.marginals(d)
assert_type(er.Ranking.from_positions([2, 1]), er.Ranking[int])
assert_type(er.kendall(a, b), int)
assert_type(er.expected_loss(d, er.kendall, a), Fraction)
assert_type(er.risk_minimizers(d, er.ulam).first(), er.Ranking[str])
assert_type(er.ric_p(relation), er.Optima[str])
assert_type(er.couple(relation), er.Distribution[str])
assert_type(er.Relation.from_pairs({("x", "y"): 1})["x", "y"], Fraction)
assert_type(er.Mallows(a, Fraction(1, 2)).sample(3, seed=0), list[er.Ranking[str]])
classes = er.Distribution.uniform(["x", "y"])
assert_type(er.risk_minimizers(classes, er.position_error, labels="xy"), er.Optima[str])
assert_type(er.spec.kemeny(relation), er.Optima[str])
assert_type(er.search_cost(a, "x", {"x": 1, "y": 2}), Fraction)
assert_type(er.weighted_position_error(a, "x", [1, Fraction(3, 2)]), Fraction)
half: er.Exact = Fraction(1, 2)
last: er.Unranked = "last"
assert_type(er.tau_a([0.5, half], [1, 2]), Fraction)
first: er.Unranked = "first"  # misuse
floats: er.Relation[str, float]  # misuse
er.search_cost(a, "x", {"x": 0.5, "y": 2.0})  # misuse
er.spec.kendal(a, b)  # misuse
for label in a: pass  # misuse
a[0]  # misuse
a.position(1)  # misuse
a.order = ("y", "x")  # misuse
er.Ranking(["x", "y"])  # misuse
er.kendall([0, 1], [1, 0])  # misuse
er.kendall(a, er.Ranking.from_order([0, 1]))  # misuse
er.Distribution({a: 0.5, b: 0.5})  # misuse
er.Relation("xy", [[0.0, 0.5], [0.5, 0.0]])  # misuse
er.Mallows(a, 0.5)  # misuse
er.kemeny(relation).order  # misuse
er.kemeny(relation).sample()  # misuse
"""


def test_proper_use_passes_mypy_and_each_misuse_is_a_type_error(tmp_path):
    (tmp_path / "user.py").write_text(USER_SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    flagged = {int(line) for line in re.findall(r"user\.py:(\d+): error", report.stdout)}
    lines = enumerate(USER_SCRIPT.splitlines(), start=1)
    assert flagged == {n for n, line in lines if line.endswith("# misuse")}, report.stdout


def test_the_exact_layer_loads_only_the_standard_library():
    script = (
        "import sys; before = set(sys.modules); import exactrank;"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - sys.stdlib_module_names == {"exactrank"}
