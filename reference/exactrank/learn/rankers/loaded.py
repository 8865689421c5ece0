"""Validate a loaded model: a right checksum does not make its parts fit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from exactrank.data import Attribute, Floats
from exactrank.errors import InvalidInputError
from exactrank.learn.learners.base import Constant, Learner, Model, model_text, probabilities_of
from exactrank.learn.rankers.base import PairwiseRanker, Ranker
from exactrank.learn.rankers.from_classes import PR, RIC
from exactrank.learn.rankers.pair_models import PairModels


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Report any error as damage to this file."""
    try:
        yield
    except Exception as error:  # parts that do not fit together can fail in any way
        kind = "" if isinstance(error, InvalidInputError) else f"{type(error).__name__}: "
        raise InvalidInputError(f"{path} is damaged: {kind}{error}") from error


@dataclass(frozen=True)
class Guarded:
    """A file's model of `m` classes. Damage in a deep branch shows only if a query gets there."""

    model: Model
    m: int
    path: str | Path

    def probabilities(self, values: Floats) -> Floats:
        with blaming(self.path):
            return _checked(self.model, self.m, values)

    @staticmethod
    def together(models: Sequence["Guarded"], values: Floats) -> Iterator[Floats]:
        with blaming(models[0].path):
            found = probabilities_of([each.model for each in models], values)
            yield from (_proper(p, models[0].m, len(values)) for p in found)

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        with blaming(self.path):
            return [model_text(self.model, attributes, labels)]


def guard(ranker: Ranker, path: str | Path) -> None:
    """Check that the ranker's parts agree, try each of its models, and keep watch on them."""
    m, attributes, sample = len(ranker.classes_), ranker.attributes_, ranker._sample_rows()
    texts = [text for a in attributes for text in (a.name, a.unit or "", *(a.values or ()))]
    _require(all(isinstance(text, str) for text in texts), "attributes")
    _require(ranker.class_weights_.shape == (len({*ranker.classes_}),) == (m,), "labels")
    _require(sorted(ranker._declared or range(m)) == list(range(m)), "labels")
    _require(type(ranker._by_name) is bool and (ranker.class_weights_ >= 0).all(), "fields")
    _require(all(isinstance(a.values, tuple | None) for a in attributes), "attributes")

    def guarded(model: Model, classes: int) -> Model:
        (p,) = _checked(model, classes, sample.values)
        return Constant(p) if isinstance(model, Constant) else Guarded(model, classes, path)

    if isinstance(ranker, PR):
        ranker.model_ = guarded(ranker.model_, m)
    if isinstance(ranker, PairwiseRanker):
        models = ranker._pairs.models
        _require(ranker._pairs.m == m and len(models) == m * (m - 1) // 2, "pair models")
        pairs = combinations(range(m), 2)
        ranker._pairs = PairModels(m, {pair: guarded(models[pair], 2) for pair in pairs})
    if isinstance(ranker, RIC):
        rows = ranker._models.data
        _require(isinstance(ranker._models.learner, Learner), "learner")
        shape = rows.m, rows.attributes, rows.values.shape
        _require(shape == (m, attributes, (len(rows), len(attributes))), "training rows")
        _require(np.allclose(rows.class_weights, ranker.class_weights_), "class weights")
        _require(rows.weights.min() > 0 and not np.isinf(rows.values).any(), "training rows")
        for a, cells in zip(attributes, rows.values.T, strict=True):
            known = cells[~np.isnan(cells)]
            _require(
                a.values is None or np.isin(known, range(len(a.values))).all(), "training rows"
            )
        _checked(ranker._models.learner._train(rows.subset(slice(8))), m, sample.values)
        ranker._top = guarded(ranker._top, m)
        ranker._models.keep_first(ranker._top)
    ranker._costs_of(ranker.classes_)
    ranker._orders(*ranker._read_with_ties(sample[:0]), 1)


def _checked(model: Model, m: int, values: Floats) -> Floats:
    _require(getattr(model, "m", m) == m, "classes")
    return _proper(model.probabilities(values), m, len(values))


def _proper(p: Floats, m: int, rows: int) -> Floats:
    sums_to_1 = (p >= 0).all() and (np.abs(p.sum(axis=1) - 1) < 1e-6).all()
    _require(p.shape == (rows, m) and sums_to_1, "probabilities")
    return p


def _require(holds: object, what: str) -> None:
    if not holds:
        raise InvalidInputError(f"its {what} cannot be right")
