"""Finished folds on disk, so that an interrupted run resumes."""

import hashlib
import json
from pathlib import Path

from exactrank.data import Classes, Dataset, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import write_file
from exactrank.learn.arrays import blocks
from exactrank.learn.inputs.preferences import weak_preferences
from exactrank.learn.validation.experiment import Settings, Sums
from exactrank.learn.validation.protocols import Fold

FORMAT_VERSION = 1
RESULTS_VERSION = "0.2.0"
"""The last release that changed what a fold scores. Raising it sets the saved folds aside."""


def data_digest(dataset: Dataset, taught: Preferences | None) -> str:
    """A hash of everything in the data that a result can depend on."""
    target = dataset.target
    truth = target.codes if isinstance(target, Classes) else weak_preferences(target)
    arrays = [dataset.features.values, dataset.weights, truth]
    if taught is not None:
        arrays.append(weak_preferences(taught))
    shapes = [array.shape for array in arrays]
    digest = hashlib.sha256(ascii((dataset.features.attributes, dataset.labels, shapes)).encode())
    for array in arrays:
        for rows in blocks(len(array), array[:1].size):
            digest.update(array[rows].astype("<f8").tobytes())
    return digest.hexdigest()


class SavedFold:
    """The file of one fold, named after a hash of the data, the settings and `RESULTS_VERSION`."""

    def __init__(self, folder: Path, data: str, settings: Settings, fold: Fold) -> None:
        rows = hashlib.sha256(fold.test.astype("<i8").tobytes()).hexdigest()
        self._key = {
            "exactrank": RESULTS_VERSION,
            "data": data,
            "settings": repr(settings),
            "rows": rows,
        }
        name = hashlib.sha256(json.dumps(self._key).encode()).hexdigest()[:32]
        self.path = folder / f"{type(settings.learner).__name__}-{settings.strategy}-{name}.json"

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
        intact = document.get("key") == self._key and document.get("check") == _check(sums)
        return sums if intact and isinstance(sums, dict) else {}

    def save(self, sums: Sums, cpu_seconds: float) -> None:
        """Write the totals atomically, with the CPU time of the task that gave them."""
        document = {
            "version": FORMAT_VERSION,
            "key": self._key,
            "sums": sums,
            "check": _check(sums),
            "cpu_seconds": round(cpu_seconds, 3),
        }
        write_file(self.path, json.dumps(document) + "\n")


def _check(sums: object) -> str:
    return hashlib.sha256(json.dumps(sums).encode()).hexdigest()[:16]
