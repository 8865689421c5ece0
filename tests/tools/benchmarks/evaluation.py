"""How evaluation grows from 20,000 to 200,000 rows, beside scikit-learn's cross-validation."""

import time
import tracemalloc
from functools import partial

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from exactrank.data import Attribute, Classes, Dataset, Features
from exactrank.learn import NaiveBayes, evaluate

SIZES, LABELS, ATTRIBUTES = (20_000, 200_000), 4, 10


def blobs(rows):
    rng = np.random.default_rng(0)
    centres, codes = rng.normal(size=(LABELS, ATTRIBUTES)), rng.integers(0, LABELS, rows)
    values = rng.normal(centres[codes], 1.5).round(1)
    features = Features(tuple(Attribute(f"x{j}") for j in range(ATTRIBUTES)), values)
    return Dataset(features, Classes(tuple(map(str, range(LABELS))), codes), np.ones(rows))


def peer(data):
    cross_val_predict(
        GaussianNB(), data.features.values, data.target.codes, cv=3, method="predict_proba"
    )


def ours(strategy, protocol, data):
    evaluate(data, NaiveBayes(), strategy, protocol=protocol)


def measure(work, data):
    """CPU seconds, then peak megabytes in a second run, since tracing slows it."""
    start = time.process_time()
    work(data)
    seconds = time.process_time() - start
    tracemalloc.start()
    work(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main():
    datasets = [blobs(rows) for rows in SIZES]
    cases = {"scikit-learn GaussianNB, 3-fold": peer, "pr, loo": partial(ours, "pr", "loo")}
    cases |= {f"{s}, kfold:3": partial(ours, s, "kfold:3") for s in ("pr", "ric", "ric-p")}
    print(f"{'':32}{'CPU seconds':>16}{'ratio':>7}{'peak MB':>14}{'ratio':>7}")
    for name, work in cases.items():
        (t, m), (big_t, big_m) = (measure(work, data) for data in datasets)
        print(f"{name:32}{t:8.2f}{big_t:8.2f}{big_t / t:7.1f}{m:7.0f}{big_m:7.0f}{big_m / m:7.1f}")


if __name__ == "__main__":
    main()
