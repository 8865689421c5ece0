"""The published experiments: HF's Table 1, CV's toy example, and the RPC benchmarks."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from exactrank.data import Classes, Dataset
from exactrank.errors import InvalidInputError
from exactrank.learn.ties import TieRule
from exactrank.learn.validation.evaluation import Evaluation
from exactrank.learn.validation.experiment import Experiment

Runner: TypeAlias = Callable[[Sequence[Experiment]], list[dict[TieRule, Evaluation]]]
"""`run_experiments`, with its workers and its folder of saved folds chosen."""


def fingerprint(dataset: Dataset, *, ordered: bool = False) -> str:
    """A hash of all that a learner sees, whatever the file's layout and its columns' names.

    The order of the rows counts only if `ordered`.
    """
    features, target = dataset.features, dataset.target
    columns: list[list[object]] = [dataset.weights.tolist()]
    for attribute, cells in zip(features.attributes, features.values.T + 0.0, strict=True):
        names = dict[float, object](enumerate(attribute.values or ()))
        columns.append([names.get(cell, cell) for cell in cells.tolist()])
    if isinstance(target, Classes):
        columns.append([target.labels[code] for code in target.codes.tolist()])
    else:
        columns.append(target.before.sum(axis=1).tolist())
    rows = list(map(ascii, zip(*columns, strict=True)))
    declared = [len(dataset.labels), *(len(a.values or ()) for a in features.attributes)]
    text = ascii([declared, rows if ordered else sorted(rows)])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def require_published(path: Path, dataset: Dataset, rows: int, expected: str) -> None:
    """Refuse a data set that lacks the published number of `rows`, or the `expected` hash."""
    if fingerprint(dataset) != expected:
        found = "other values" if len(dataset) == rows else f"{len(dataset):,} rows, not {rows:,}"
        raise InvalidInputError(
            f"{path} is not the data set of the published figures: it has {found}; "
            "fetch it again, or use exactrank evaluate for data of your own"
        )
