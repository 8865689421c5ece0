"""Kemeny's problem on LOLIB beside its peers: python -m tests.tools.benchmarks.lolib --help.

Each solver gets each instance in a process of its own, and is stopped at a cap on its CPU time.
Imports and reading are not timed. exactrank's time includes making its certificate and checking it.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from itertools import combinations, groupby
from pathlib import Path

SHARED = Path(os.environ.get("EXACTRANK_SHARED", Path(__file__).parents[4] / "shared"))


def read_margins(path):
    m, *weights = map(int, Path(path).read_text().split())
    return [[weights[a * m + b] - weights[b * m + a] for b in range(m)] for a in range(m)]


def by_exactrank(margins):
    from exactrank import Relation, kemeny_search
    from exactrank_proofs import check_certificate

    most = max(map(max, margins))
    pairs = combinations(range(len(margins)), 2)
    result = kemeny_search(
        Relation.from_pairs({(a, b): Fraction(most + margins[a][b], 2 * most) for a, b in pairs})
    )
    if not result.optimal:
        return None
    check_certificate(json.loads(json.dumps(result.certificate())))
    return sum(max(0, margins[b][a]) for a, b in combinations(result.ranking.order, 2))


def by_igraph(margins, method="ip"):
    from igraph import Graph

    arcs = [(a, b) for a, row in enumerate(margins) for b, w in enumerate(row) if w > 0]
    weights = [margins[a][b] for a, b in arcs]
    cut = Graph(len(margins), arcs, directed=True).feedback_arc_set(weights, method=method)
    return sum(weights[arc] for arc in cut)


def by_igraph_triangles(margins):
    """Its other exact method, which is often the faster on these dense graphs."""
    return by_igraph(margins, "ip_ti")


def solve(solver, path, cap):
    """In the child: print the least cost and the seconds, or be ended by the timer."""
    function, margins = globals()[solver], read_margins(path)
    function([[(b - a + 1) % 3 - 1 for b in range(15)] for a in range(15)])
    signal.setitimer(signal.ITIMER_PROF, float(cap))
    start = time.process_time()
    print(json.dumps([function(margins), time.process_time() - start]))


def run(path, python, solver, cap):
    """The least cost, or None if it was not proved, and the seconds, which are then the cap."""
    isolated = [] if python == sys.executable else ["-I"]
    words = [python, *isolated, __file__, "--child", solver, path, str(cap)]
    child = subprocess.run(words, stdout=subprocess.PIPE)
    if child.returncode == -signal.SIGPROF:
        return None, cap
    child.check_returncode()
    cost, seconds = json.loads(child.stdout)
    return cost, cap if cost is None else seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[""], help="such as SGB or Spec/pal")
    parser.add_argument("--cap", type=float, default=60, help="CPU seconds for one instance")
    parser.add_argument("--other", help="a Python that has another release of exactrank")
    parser.add_argument("--igraph", help="a Python that has igraph")
    parser.add_argument("--igraph-cap", type=float, help="another cap for igraph")
    options = parser.parse_args()
    solvers = {
        "exactrank": (sys.executable, "by_exactrank", options.cap),
        "other": (options.other, "by_exactrank", options.cap),
        "igraph ip": (options.igraph, "by_igraph", options.igraph_cap or options.cap),
        "igraph ip_ti": (options.igraph, "by_igraph_triangles", options.igraph_cap or options.cap),
    }
    solvers = {name: solver for name, solver in solvers.items() if solver[0]}
    with (SHARED / "expected/lolib.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith((*options.sets,))]
    for row in rows:
        path = SHARED / "data/lolib" / row["file"]
        row["runs"] = [run(path, *solver) for solver in solvers.values()]
        costs = {str(cost) for cost, _ in row["runs"]} - {"None"} | {row["least_cost"]} - {""}
        assert len(costs) <= 1, row
        times = (f"{t:6.2f}{'+' if cost is None else ' '}" for cost, t in row["runs"])
        print(f"{row['file']:16}", *times, *costs, flush=True)

    def group(row):
        return row["file"].split("/")[0], int(row["m"])

    print("set, m, instances; for", ", ".join(solvers), ": solved, seconds, ratio to the first")
    for key, members in groupby(sorted(rows, key=group), group):
        columns = list(zip(*(row["runs"] for row in members), strict=True))
        totals = [sum(seconds for _, seconds in column) for column in columns]
        solved = [sum(cost is not None for cost, _ in column) for column in columns]
        cells = (
            f"{n} | {t:.2f} | {t / totals[0]:.1f}" for n, t in zip(solved, totals, strict=True)
        )
        print("", *key, len(columns[0]), *cells, "", sep=" | ")


if __name__ == "__main__":
    solve(*sys.argv[2:]) if sys.argv[1:2] == ["--child"] else main()
