"""The KEBI label-ranking benchmarks: their files, how each is read, and the published figures."""

import csv
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, cast

import numpy as np

from exactrank.data import Dataset, Preferences
from exactrank.errors import InvalidInputError
from exactrank.experiments import Runner, require_published
from exactrank.formats import read_dataset
from exactrank.formats.reading import opened
from exactrank.learn.learners.base import Learner
from exactrank.learn.validation.experiment import Experiment, Settings

Reading: TypeAlias = Literal["position", "order"]

SOURCE = (
    "the files are in the GitHub repository alfaro96/scikit-lr, and docs/experiments.md says how "
    "to get them"
)
PROTOCOL = "kfold:10"
PUBLISHED = "published.csv"
PUBLISHED_RPC = "RPC-logistic"
YEAST = ("cold", "diau", "dtt", "heat", "spo")
"""The files whose column Lk holds the label in position k. In the others it is label k's position.

Later papers read these five as positions too, which makes another task with other figures.
"""
KEBI = {
    "authorship": (841, "5fe829a7c7af"),
    "bodyfat": (252, "af921078ba05"),
    "calhousing": (20640, "db54ba6d8395"),
    "cold": (2465, "54f4d0bc70aa"),
    "cpu": (8192, "49fb1482d497"),
    "diau": (2465, "eaede9321702"),
    "dtt": (2465, "8dfad1b0cca2"),
    "elevators": (16599, "e91a51a80ae5"),
    "fried": (40768, "56f44dea4888"),
    "glass": (214, "fc21e96d39f6"),
    "heat": (2465, "ab909d655370"),
    "iris": (150, "c1c299439ed5"),
    "pendigits": (10992, "3c4c59bffaff"),
    "segment": (2310, "9c90ae366f28"),
    "spo": (2465, "70825403d400"),
    "vehicle": (846, "6a74e14eb9fd"),
    "vowel": (528, "4f4c1c50fcd4"),
    "wisconsin": (194, "b68b2e0b8c96"),
}
"""The rows and the fingerprint of each data set, read as positions."""


@dataclass(frozen=True)
class Figure:
    """A published mean Kendall's tau."""

    method: str
    source: str
    kendall_tau: float


@dataclass(frozen=True)
class Benchmark:
    """One file under one reading, with the figures published for that reading."""

    name: str
    reading: Reading
    dataset: Dataset
    published: tuple[Figure, ...]


def load_benchmarks(folder: Path, names: Sequence[str] = ()) -> list[Benchmark]:
    """The named CSV files of the folder, or all; each yeast file under both its readings."""
    if (folder / "label-ranking").is_dir():
        folder = folder / "label-ranking"
    files = {path.stem: path for path in sorted(folder.glob("*.csv")) if path.name != PUBLISHED}
    if not files:
        raise InvalidInputError(
            f"{folder} is not a folder of label-ranking data sets (NAME.csv); {SOURCE}"
        )
    if absent := [name for name in names if name not in files]:
        raise InvalidInputError(
            f"{folder} has no {absent[0]}.csv; it has {', '.join(files)}; {SOURCE}"
        )
    figures = _read_published(folder / PUBLISHED)
    chosen = [name for name in files if name in names or not names]
    tasks: list[tuple[str, Reading]] = [(name, "position") for name in chosen if name not in YEAST]
    tasks += [(name, "order") for name in chosen if name in YEAST]
    tasks += [(name, "position") for name in chosen if name in YEAST]
    return [
        Benchmark(name, how, _read(files[name], how), tuple(figures.get((name, how), ())))
        for name, how in tasks
    ]


def _read(path: Path, reading: Reading) -> Dataset:
    dataset = read_dataset(path, ranking_columns="order" if reading == "order" else "positions")
    if not isinstance(dataset.target, Preferences):
        raise InvalidInputError(f"{path} has no ranked target: it lacks the columns L1..Lm")
    if reading == "position" and path.stem in KEBI:
        require_published(path, dataset, *KEBI[path.stem])
    return dataset


def _read_published(path: Path) -> dict[tuple[str, str], list[Figure]]:
    if not path.exists():
        warnings.warn(
            f"there is no {path}, so no published figure is shown; see docs/experiments.md",
            stacklevel=2,
        )
        return {}
    figures: dict[tuple[str, str], list[Figure]] = {}
    rows = csv.DictReader(io.StringIO("\n".join(opened(path)().lines), newline=""), restval="")
    try:
        for row in rows:
            figure = Figure(row["method"], row["source"], float(row["kendall_tau"]))
            if not -1 <= figure.kendall_tau <= 1 or row["reading"] not in ("position", "order"):
                raise ValueError("kendall_tau lies in [-1, 1], and reading is position or order")
            figures.setdefault((row["dataset"], row["reading"]), []).append(figure)
    except KeyError as error:
        raise InvalidInputError(f"{path} has no column {error}") from None
    except (ValueError, csv.Error) as error:
        raise InvalidInputError(f"{path}, line {rows.line_num}: {error}") from None
    return figures


def compute(
    benchmarks: Sequence[Benchmark],
    learners: dict[str, Learner],
    missing: float,
    seed: int,
    run: Runner,
) -> list[dict[str, float]]:
    """For each benchmark, RPC's tau with each learner. `missing` is as in `delete_labels`."""
    settings = [Settings(learner, "rpc", PROTOCOL, seed=seed) for learner in learners.values()]
    experiments = []
    for benchmark in benchmarks:
        complete = cast(Preferences, benchmark.dataset.target)
        training = delete_labels(complete, missing, seed) if missing else None
        experiments += [Experiment(benchmark.dataset, each, training) for each in settings]
    taus = (cast(float, found["coin"].kendall_tau) for found in run(experiments))
    return [{name: next(taus) for name in learners} for _ in benchmarks]


def delete_labels(preferences: Preferences, probability: float, seed: int) -> Preferences:
    """Delete each label from each row with this probability, and with it all its preferences."""
    coins = np.random.default_rng([seed, 1]).random(preferences.before.shape[:2])
    kept = coins >= probability
    tiers = None if preferences.tiers is None else np.where(kept, preferences.tiers, -1)
    before = preferences.before & kept[:, :, None] & kept[:, None, :]
    return Preferences(preferences.labels, before, tiers)
