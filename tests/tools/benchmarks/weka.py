"""Leave-one-out beside Weka: CPU time, and how many held-out rows get the same probabilities.

python -m tests.tools.benchmarks.weka DIR [--learner NAME]... [--dataset NAME]... [--folds N]

Needs a JDK and Weka (Debian's `weka`). With `--folds`, about N evenly spaced rows of each file are
held out and the times are scaled up to all rows; our naive Bayes and stump always do every row.
"""

import argparse
import subprocess
import time
from pathlib import Path

import numpy as np

from exactrank.learn.learners import LEARNERS
from tests.learn.learners.samples import read_training_set

WEKA = {
    "naive-bayes": "weka.classifiers.bayes.NaiveBayes",
    "stump": "weka.classifiers.trees.DecisionStump",
    "c45": "weka.classifiers.trees.J48",
    "ripper": "weka.classifiers.rules.JRip",
}
LARGE = "balance-scale soybean vehicle anneal vowel segment hypothyroid abalone"
"""The files of 500 rows or more that Table 1 evaluates by leave-one-out."""


def weka_runs(jar, learner, paths, strides):
    """For each file, Weka's CPU seconds and its probabilities, flat."""
    program = Path(__file__).with_name("WekaLeaveOneOut.java")
    words = [str(word) for pair in zip(paths, strides, strict=True) for word in pair]
    command = ["java", "-cp", jar, str(program), WEKA[learner], *words]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    numbers = [np.array(line.split(), dtype=float) for line in lines.splitlines()]
    return [(line[0], line[1:]) for line in numbers]


def compare(learner, paths, folds, jar):
    sets = [read_training_set(path) for path in paths]
    strides = [max(1, len(data) // folds) if folds else 1 for data in sets]
    runs, totals = weka_runs(jar, learner, paths, strides), np.zeros(2)
    for path, data, stride, (seconds, theirs) in zip(paths, sets, strides, runs, strict=True):
        rows = np.arange(0, len(data), stride)
        our_stride = stride if learner in ("c45", "ripper") else 1
        start = time.process_time()
        options = {"least_gap": 1e-5} if learner == "c45" else {}
        ours = LEARNERS[learner](**options)._leave_one_out(
            data, np.arange(0, len(data), our_stride)
        )
        each = np.array([seconds / len(rows), (time.process_time() - start) / len(ours)])
        ours = ours[:: stride // our_stride]
        same = np.abs(ours - theirs.reshape(ours.shape)).max(axis=1) < 1e-6
        show(learner, path.stem, each * len(data), f"{same.sum()} of {len(rows)}")
        totals += each * len(data)
    show(learner, "all", totals, "")


def show(learner, name, seconds, same):
    weka, ours = seconds
    print(f"{learner:12}{name:15}{weka:10.2f}{ours:10.3f}{weka / ours:8.1f}  {same}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learner", action="append", choices=WEKA)
    parser.add_argument("--dataset", action="append")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--jar", default="/usr/share/java/weka.jar")
    arguments = parser.parse_args()
    paths = [arguments.folder / f"{name}.arff" for name in arguments.dataset or LARGE.split()]
    print(f"{'learner':12}{'data':15}{'Weka s':>10}{'ours s':>10}{'ratio':>8}  rows within 1e-6")
    for learner in arguments.learner or WEKA:
        compare(learner, paths, arguments.folds, arguments.jar)


if __name__ == "__main__":
    main()
