"""Consensus beside its peers.

python -m tests.tools.benchmarks.consensus [kemeny | preflib | growth]...

Times are CPU seconds, child processes included. corankco takes part if it can be imported.
"""

import contextlib
import csv
import io
import json
import os
import sys
import tempfile
import time
from fractions import Fraction
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from exactrank import couple, iterated_choice, kemeny_search, ric_p
from exactrank.cli.main import main
from exactrank.fast.choice import likeliest
from exactrank_proofs import check_certificate
from tests.fast.instances import (
    LEAST_COSTS,
    VOTERS,
    from_upper,
    random_profile,
    random_relation,
)

SHARED = Path(os.environ.get("EXACTRANK_SHARED", Path(__file__).parents[4] / "shared"))


def timed(function, *arguments):
    def clock():
        return time.process_time() + os.times().children_user + os.times().children_system

    start = clock()
    return function(*arguments), clock() - start


def certified(m, seed):
    result = kemeny_search(random_relation(m, seed))
    check_certificate(json.loads(json.dumps(result.certificate())))
    return result.risk * VOTERS


def textbook(m, seed):
    """A 0/1 variable for each pair, and 0 ≤ x_ab + x_bc - x_ac ≤ 1 for each triple."""
    positions = random_profile(m, seed)
    wins = (positions[:, :, None] < positions[:, None, :]).sum(axis=0)
    upper = np.triu_indices(m, 1)
    column = np.zeros((m, m), dtype=int)
    column[upper] = range(len(upper[0]))
    a, b, c = np.array(list(combinations(range(m), 3))).T
    columns = np.column_stack([column[a, b], column[b, c], column[a, c]]).ravel()
    rows = csr_array((np.tile([1, 1, -1], len(a)), columns, range(0, 3 * len(a) + 1, 3)))
    solved = milp(
        (wins.T - wins)[upper],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(rows, 0, 1),
    )
    return round(solved.fun) + wins[upper].sum()


def by_corankco(m, seed):
    from corankco import Dataset, ScoringScheme
    from corankco.algorithms.exact.exactalgorithmpulp import ExactAlgorithmPulp

    orders = random_profile(m, seed).argsort(axis=1).tolist()
    dataset = Dataset.from_raw_list([[{a} for a in order] for order in orders])
    # A tie in the consensus costs as much as a contradiction, so it never helps.
    scheme = ScoringScheme([[0.0, 1.0, 1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]])
    return ExactAlgorithmPulp().compute_consensus_rankings(dataset, scheme, True).kemeny_score


def kemeny():
    sizes = {certified: LEAST_COSTS, textbook: (30, 40, 50)}
    if find_spec("corankco"):
        sizes[by_corankco] = (30,)
    seconds = {}
    for solver in sizes:
        solver(20, 0)  # imports and compilation are not timed
        for m in sizes[solver]:
            costs, times = zip(*(timed(solver, m, seed) for seed in range(3)), strict=True)
            assert tuple(map(round, costs)) == LEAST_COSTS[m], (solver, m, costs)
            seconds[solver, m] = sum(times)
            print(f"{solver.__name__:12} m = {m}", *(f"{t:7.2f}" for t in times), flush=True)
    for peer in list(sizes)[1:]:
        theirs, ours = (sum(seconds[s, m] for m in sizes[peer]) for s in (peer, certified))
        print(
            f"{peer.__name__}, m in {sizes[peer]}: {theirs:.2f} / {ours:.2f} = {theirs / ours:.1f}"
        )


def command(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*map(str, words), "--json"]) == 0
    return json.loads(out.getvalue())


def preflib():
    methods = ("kemeny", "weighted-voting", "copeland", "ric-p")
    print(f"{'file':19}   m", *(f"{name[:8]:>8}" for name in ("check", *methods)), " optima")
    with (SHARED / "expected/preflib-kemeny.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["m"]))
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "proof.json")
        for row in rows:
            words = (
                "aggregate",
                SHARED / "data/preflib" / row["file"],
                "--shares",
                "all",
                "--method",
            )
            result, searching = timed(command, *words, "kemeny", "--certificate", proof)
            assert result["cost"] == row["kemeny_cost"]
            times = [timed(command, "check-certificate", proof)[1], searching]
            times += [timed(command, *words, method)[1] for method in methods[1:]]
            cells = (f"{t:8.2f}" for t in times)
            print(f"{row['file']} {row['m']:>4}", *cells, "", result["count"], flush=True)


def growth():
    rng = Random(0)
    r = from_upper(26, lambda a, b: Fraction(rng.randint(1, 999), 1000))
    plain = iterated_choice(r.labels, lambda left: likeliest(r, left))
    (slow, before), (fast, after) = timed(list, plain), timed(lambda: list(ric_p(r)))
    assert slow == fast
    print(f"RIC-P, m = 26: {after:.3f}; by elimination in each round {before:.3f}")
    print(f"couple, m = 26: {timed(couple, r)[1]:.3f}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ballots.soc")
        for lines, voters in (30_000, 1), (30_000, 10**9), (300_000, 1):
            orders = (",".join(map(str, rng.sample(range(1, 13), 12))) for _ in range(lines))
            header = "".join(f"# ALTERNATIVE NAME {a}: x{a}\n" for a in range(1, 13))
            path.write_text(header + "".join(f"{voters}: {order}\n" for order in orders))
            seconds = timed(command, "aggregate", path, "--method", "kemeny")[1]
            print(f"aggregate, m = 12, {lines:,} ballots of {voters:,} voters each: {seconds:.2f}")
        for m in 75, 150, 300:
            path = Path(folder, "rotations.csv")
            rotations = (">".join(f"x{(k + i) % m}" for i in range(m)) for k in range(m))
            path.write_text("\n".join(rotations))
            seconds = timed(command, "aggregate", path, "--method", "ric-p", "--limit", 10)[1]
            print(f"aggregate --method ric-p --limit 10, the {m} rotations: {seconds:.2f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["kemeny", "preflib", "growth"]:
        {"kemeny": kemeny, "preflib": preflib, "growth": growth}[name]()
