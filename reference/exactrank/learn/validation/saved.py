"""Finished folds on disk, so that an interrupted run resumes, also after an upgrade."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from exactrank.data import Classes, Floats, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import write_file
from exactrank.learn.arrays import Mask, blocks
from exactrank.learn.inputs.targets import weak_preferences
from exactrank.learn.learners import LEARNERS
from exactrank.learn.learners.c45 import C45
from exactrank.learn.learners.forest import Forest
from exactrank.learn.learners.logistic import Logistic
from exactrank.learn.learners.naive_bayes import NaiveBayes
from exactrank.learn.learners.stump import Stump
from exactrank.learn.rankers import STRATEGIES
from exactrank.learn.validation.experiment import Experiment, Fold, Settings, Sums

FORMAT_VERSION = 1
RESULTS_VERSION = "0.2.0"
"""The last release that changed what a fold scores. Raise it together with `_unchanged`."""


@dataclass(frozen=True)
class SavedFold:
    """The file of one fold, named after a hash of its `key`."""

    path: Path
    key: dict[str, str]

    def load(self) -> Sums:
        """The saved totals: none if the file is absent, damaged or about something else."""
        try:
            document = {**json.loads(self.path.read_bytes())}
        except (FileNotFoundError, ValueError, TypeError, RecursionError):
            return {}
        version, sums = document.get("version"), document.get("sums")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InvalidInputError(
                f"{self.path} has format version {version}, and this exactrank reads version "
                f"{FORMAT_VERSION}; upgrade it, or save the work in another folder"
            )
        intact = document.get("key") == self.key and document.get("check") == _checksum(sums)
        return sums if intact and isinstance(sums, dict) else {}

    def save(self, sums: Sums, cpu_seconds: float) -> None:
        """Write the totals atomically, with the CPU time of the task that gave them."""
        document = {
            "version": FORMAT_VERSION,
            "key": self.key,
            "sums": sums,
            "check": _checksum(sums),
            "cpu_seconds": round(cpu_seconds, 3),
        }
        write_file(self.path, json.dumps(document) + "\n")


def saved_folds(
    folder: Path, experiments: Sequence[Experiment]
) -> dict[Fold, tuple[SavedFold, Sums]]:
    """For each fold that can be saved: where to save it, and its totals if they are known.

    No key can tell that someone else's code has changed, so only our own learners' folds can be.
    Files of release 0.1.0 are read where they still hold, and are never written.
    """
    found, outdated = {}, 0
    for experiment in experiments:
        settings = old_settings = experiment.settings
        if settings.costs or type(settings.learner) not in LEARNERS.values():
            continue
        if isinstance(settings.learner, C45):  # which had no parameter
            old_settings = replace(settings, learner=C45())
        data = _digest(experiment, weak_preferences)
        old_data = data
        if isinstance(experiment.dataset.target, Preferences) or experiment.training_target:
            old_data = _digest(experiment, lambda target: target.before)  # which ignored ties
        unchanged = cache(partial(_unchanged, experiment))  # asked only if there is an old file
        for fold in experiment.folds:
            file = _file(folder, RESULTS_VERSION, data, settings, fold)
            sums = file.load()
            if not sums and (old := _file(folder, "0.1.0", old_data, old_settings, fold).load()):
                sums = old if data == old_data and unchanged() else {}
                outdated += not sums
            found[fold] = file, sums
    if outdated:
        warnings.warn(
            f"{outdated:,} of the folds that release 0.1.0 saved in {folder} are computed again, "
            "since a fault mended in 0.2.0 can change them; their files are kept",
            stacklevel=2,
        )
    return found


def _unchanged(experiment: Experiment) -> bool:
    """Whether no fault that was mended since release 0.1.0 can touch these data and settings."""
    dataset, learner = experiment.dataset, experiment.settings.learner
    if (dataset.weights % 1).any() or dataset.weights.sum() > 1e6:
        return False  # small weights are now scaled, and large ones kept a fit from converging
    numeric = [not attribute.nominal for attribute in dataset.features.attributes]
    cells = dataset.features.values[:, numeric]
    columns = [np.unique(column[~np.isnan(column)]) for column in cells.T]
    match learner:
        case Stump():  # rounding chose the side of a value half-way between two others
            return all(_on_grid(values, places=0) for values in columns)
        case C45():  # it took close values as equal, whatever their unit
            return learner.least_gap <= 1e-5 and all(_on_grid(x, places=4) for x in columns)
        case Forest() | Logistic():  # they lost the digits of values far from their origin
            return all((np.diff(x) > 5e-7 * np.abs(x[1:])).all() for x in columns)
        case NaiveBayes():  # a class without a value of an attribute had the mean 0
            return not columns or (not np.isnan(cells).any() and _trains_every_class(experiment))
    return True


def _on_grid(values: Floats, places: int) -> bool:
    """Whether sorted values have so many decimal places, and no margin can be half a step wide."""
    steps = np.rint(values.clip(-1e9, 1e9) * 10**places).astype(np.int64)
    exact = (steps / 10**places == values).all()
    return bool(exact and np.diff(steps).sum() <= 400_000 * np.gcd.reduce(steps))


def _trains_every_class(experiment: Experiment) -> bool:
    """Whether each model has training rows of all its classes, as a pair's model always has."""
    dataset, strategy = experiment.dataset, experiment.settings.strategy
    if strategy != "pr" or not isinstance(dataset.target, Classes):
        return STRATEGIES[strategy].pairwise
    codes, m = dataset.target.codes, len(dataset.labels)
    rows = np.bincount(codes[dataset.weights > 0], minlength=m)
    return all(
        (rows > (1 if fold.one_by_one else np.bincount(codes[fold.test], minlength=m))).all()
        for fold in experiment.folds
    )


def _file(folder: Path, release: str, data: str, settings: Settings, fold: Fold) -> SavedFold:
    rows = hashlib.sha256(fold.test.astype("<i8").tobytes()).hexdigest()
    key = {"exactrank": release, "data": data, "settings": repr(settings), "rows": rows}
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]
    learner = type(settings.learner).__name__
    return SavedFold(folder / f"{learner}-{settings.strategy}-{name}.json", key)


def _digest(experiment: Experiment, pairs: Callable[[Preferences], Mask]) -> str:
    """A hash of all the data that a result depends on, with a ranked target as its `pairs`."""
    dataset, target = experiment.dataset, experiment.dataset.target
    truth = target.codes if isinstance(target, Classes) else pairs(target)
    arrays = [dataset.features.values, dataset.weights, truth]
    if experiment.training_target is not None:
        arrays.append(pairs(experiment.training_target))
    shapes = [array.shape for array in arrays]
    digest = hashlib.sha256(ascii((dataset.features.attributes, dataset.labels, shapes)).encode())
    for array in arrays:
        for rows in blocks(len(array), array[:1].size):
            digest.update(array[rows].astype("<f8").tobytes())
    return digest.hexdigest()


def _checksum(sums: object) -> str:
    return hashlib.sha256(json.dumps(sums).encode()).hexdigest()[:16]
