"""The exact measures beside SciPy and scikit-learn: `python -m tests.tools.benchmarks.measures`.

The scores are normal floats, and one label in five has a grade from 1 to 3. Times are CPU seconds,
the least of 5 runs in turn, and include the conversion to a float. Memory is tracemalloc's peak.
"""

import math
import time
import tracemalloc
from timeit import timeit

import numpy as np
from scipy import stats
from sklearn import metrics

import exactrank as er
from exactrank.cli.output import print_table


def races(m):
    rng = np.random.default_rng(0)
    x = rng.normal(size=m)
    y = x + rng.normal(size=m)
    grades = rng.integers(1, 4, size=m) * (y + rng.normal(size=m) > 1.46)
    u, v = np.round(100 * x), np.round(100 * y)
    row, truth, relevant = x[None], grades[None], (grades > 0).astype(int)

    def precision_at_10():
        found = relevant[np.argsort(-x)[:10]]
        return (found * np.cumsum(found) / np.arange(1, 11)).sum() / relevant.sum()

    yield "tau_b", lambda: er.tau_b(x, y), lambda: stats.kendalltau(x, y)[0]
    yield "tau_b, with ties", lambda: er.tau_b(u, v), lambda: stats.kendalltau(u, v)[0]
    yield "midrank_rho", lambda: er.midrank_rho(x, y), lambda: stats.spearmanr(x, y)[0]
    for name, scores, k in (("at 10", x, 10), ("at 10, with ties", u, 10), ("whole", x, m)):
        yield (
            f"ndcg, {name}",
            lambda scores=scores, k=k: er.ndcg(scores, grades, k, gain="linear"),
            lambda scores=scores, k=k: metrics.ndcg_score(truth, scores[None], k=k),
        )
    yield (
        "dcg, at 10",
        lambda: er.dcg(x, grades, 10, gain="linear"),
        lambda: metrics.dcg_score(truth, row, k=10),
    )
    yield (
        "coverage",
        lambda: er.coverage(x, grades),
        lambda: metrics.coverage_error(relevant[None], row),
    )
    yield (
        "misordered_pairs",
        lambda: er.misordered_pairs(x, grades),
        lambda: metrics.label_ranking_loss(relevant[None], row),
    )
    yield "auc", lambda: er.auc(x, grades), lambda: metrics.roc_auc_score(relevant, x)
    yield (
        "average_precision, at 10 (numpy)",
        lambda: er.average_precision(x, grades, 10, divisor="relevant"),
        precision_at_10,
    )
    yield (
        "average_precision, whole",
        lambda: er.average_precision(x, grades, m, divisor="relevant"),
        lambda: metrics.average_precision_score(relevant, x),
    )


def megabytes(call):
    tracemalloc.start()
    float(call())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def main():
    rows = []
    for m in (10**5, 10**6):
        for name, *calls in races(m):
            assert math.isclose(*(float(call()) for call in calls), rel_tol=1e-9), name
            runs = [
                [timeit(lambda c=c: float(c()), timer=time.process_time, number=1) for c in calls]
                for _ in range(5)
            ]
            ours, theirs = np.min(runs, axis=0)
            times = f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"
            rows.append([name, f"{m:,}", *times, *map(megabytes, calls)])
    print_table(["measure", "scores", "seconds", "peer's", "ratio", "MB", "peer's MB"], rows)


if __name__ == "__main__":
    main()
