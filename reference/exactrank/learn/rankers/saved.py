"""A fitted ranker as a JSON file. Loading builds only the kinds below, and runs none of it."""

import base64
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from exactrank import __version__
from exactrank.data import Attribute, Floats
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.reading import MAX_FILE_BYTES
from exactrank.formats.writing import write_file
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.estimator import Estimator
from exactrank.learn.inputs.targets import as_costs, label_array
from exactrank.learn.learners import LEARNERS, forest, logistic, naive_bayes, ripper, stump
from exactrank.learn.learners.base import Constant, Learner, Model, model_text, probabilities_of
from exactrank.learn.learners.c45 import Node, Tree
from exactrank.learn.learners.c45_split import Test
from exactrank.learn.learners.neighbours import NeighboursModel
from exactrank.learn.learners.ripper import Condition
from exactrank.learn.rankers.base import PairwiseRanker, Ranker
from exactrank.learn.rankers.from_classes import PR, RIC, RICP, SubsetModels
from exactrank.learn.rankers.pair_models import PairModels
from exactrank.learn.rankers.pairwise import RPC, OneVsOne

FORMAT, FORMAT_VERSION = "exactrank-model", 2

AnyRanker: TypeAlias = PR | RIC | RICP | RPC | OneVsOne
RANKERS = {"pr": PR, "ric": RIC, "ric-p": RICP, "rpc": RPC, "ovo": OneVsOne}
ESTIMATORS: dict[str, Any] = {**RANKERS, **LEARNERS}
"""These are stored as their parameters."""

PARTS: dict[str, tuple[Any, str]] = {
    "attribute": (Attribute, "name values unit"),
    "rows": (TrainingSet, "attributes values classes m weights"),
    "subset models": (SubsetModels, "learner data"),
    "pair models": (PairModels, "m models"),
    "distribution": (Constant, "distribution"),
    "branches": (stump.StumpModel, "test table"),
    "stump test": (stump._Test, "column nominal value margin"),
    "factors": (naive_bayes.NaiveBayesModel, "log_prior nominal numeric"),
    "nominal factors": (naive_bayes._Nominal, "columns first last log_factors"),
    "numeric factors": (naive_bayes._Numeric, "columns steps means deviations"),
    "tree test": (Test, "column cut"),
    "rule list": (ripper.RuleList, "rules classes counts"),
    "condition": (Condition, "column sign value"),
    "coefficients": (logistic.LogisticModel, "design coefficients present m"),
    "design": (logistic.Design, "numeric gappy seen width unit mean deviation"),
    "groves": (forest.ForestModel, "groves present m"),
    "grove": (forest.Grove, "scales attribute threshold target frequencies"),
    "scales": (forest.Scales, "nominal first_value places missing"),
    "neighbours": (NeighboursModel, "k numeric low span nominal numbers codes classes weights m"),
}
"""These are stored as the fields named here. A change to either needs a new format version."""

_KIND_OF = {cls: kind for kind, cls in ESTIMATORS.items()} | {c: k for k, (c, _) in PARTS.items()}
_ELEMENTS = {"f": "<f8", "i": "<i8", "b": "|b1"}
_COLUMNS = ("attributes_", "n_features_in_", "_by_name", "_empty", "_declared", "class_weights_")


def save_model(ranker: Ranker, path: str | Path) -> None:
    """Write a fitted `ranker`, whose learner is one of ours, to the JSON file `path`."""
    if type(ranker) not in RANKERS.values():
        raise InvalidInputError(
            f"a {type(ranker).__name__} cannot be saved: only PR, RIC, RICP, RPC and OneVsOne can"
        )
    ranker._require_fitted()
    labels, parameters = ranker.classes_.tolist(), ranker.get_params(deep=False)
    if ranker.costs is not None:
        costs = as_costs(ranker.costs, labels).tolist()
        parameters["costs"] = dict(zip(labels, costs, strict=True))
    body = {
        "ranker": _encoded(type(ranker)(**parameters)),
        "labels": _encoded(labels),
        "fitted": {name.strip("_"): _encoded(getattr(ranker, name)) for name in _fitted(ranker)},
    }
    head = {"format": FORMAT, "version": FORMAT_VERSION, "exactrank": __version__}
    text = json.dumps({**head, **body, "sha256": _digest({**head, **body})}) + "\n"
    require_within(len(text), MAX_FILE_BYTES, f"{path}: bytes in a model file")
    write_file(path, text)


def load_model(path: str | Path) -> AnyRanker:
    """The fitted ranker in the file `path` of `save_model` or `exactrank train`. No code runs."""
    what = f"{path}: bytes in a model file"
    try:
        with open(path, "rb") as file:
            require_within(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES, what)
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    require_within(len(data), MAX_FILE_BYTES, what)  # a pipe does not tell its size
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not a model file, or is damaged: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidInputError(f"{path} is not a model file, such as exactrank train writes")
    if type(version := document.get("version")) is int and version > FORMAT_VERSION:
        raise InvalidInputError(
            f"{path} has format version {version}, and this exactrank reads up to version "
            f"{FORMAT_VERSION}; upgrade to a newer exactrank"
        )
    with _as_damage(path):
        if document.pop("sha256", None) != _digest(document) or version not in (1, 2):
            raise InvalidInputError("its content does not match its checksum")
        if version == 1:
            _upgrade(document)
        stored = document["fitted"]
        # Files of release 0.1.0 do not count their attributes.
        stored.setdefault("n_features_in", len(_decoded(stored["attributes"])))
        ranker: AnyRanker = _decoded(document["ranker"])
        fitted = {name: _decoded(stored[name.strip("_")]) for name in _fitted(ranker)}
        vars(ranker).update(fitted, classes_=label_array(_decoded(document["labels"])))
        _validate(ranker, path)
    return ranker


def _upgrade(document: dict[str, Any]) -> None:
    """From version 1, whose labels were as declared, and whose RPC also learned from classes."""
    document["fitted"]["declared"] = None
    if document["ranker"]["kind"] == "rpc" and _decoded(document["fitted"]["class_weights"]).any():
        document["ranker"]["kind"] = "ovo"


def _fitted(ranker: Ranker) -> tuple[str, ...]:
    models = {PR: ("model_",), RIC: ("_top", "_models")}.get(type(ranker), ("_pairs",))
    return (*_COLUMNS, *models)


def _digest(document: object) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _encoded(thing: object) -> object:
    """Plain JSON values and lists as they are, and anything else as `{"kind": ..., ...}`."""
    if isinstance(thing, Guarded):
        thing = thing.model
    if isinstance(thing, np.generic):
        thing = thing.item()
    if thing is None or type(thing) in (bool, int, float, str):
        return thing
    if isinstance(thing, list):
        return list(map(_encoded, thing))
    if isinstance(thing, np.ndarray):
        data = base64.b64encode(thing.astype(_ELEMENTS[thing.dtype.kind]).tobytes()).decode()
        return {"kind": "array", "of": thing.dtype.kind, "shape": thing.shape, "base64": data}
    kind, content = _kind_and_fields(thing)
    return {"kind": kind, **{name: _encoded(value) for name, value in content.items()}}


def _kind_and_fields(thing: object) -> tuple[str, dict[str, object]]:
    if type(thing) is tuple:
        return "tuple", {"items": list(thing)}
    if isinstance(thing, dict):
        return "mapping", {"keys": list(thing), "values": list(thing.values())}
    if isinstance(thing, Tree):  # a flat list, since a tree may be deeper than JSON can nest
        place = {node: k for k, node in enumerate(thing.root.descendants())}
        nodes = [
            [n.counts, n.weight, n.test, {b: place[c] for b, c in n.children.items()}]
            for n in place
        ]
        return "tree", {"nodes": nodes, "thresholds": thing.thresholds}
    if (kind := _KIND_OF.get(type(thing))) is None:
        raise InvalidInputError(
            f"a model file cannot hold a {type(thing).__name__}: it takes our own learners, and "
            "labels and parameters that are text, ints, floats or tuples; pickle any other model"
        )
    if isinstance(thing, Estimator):
        return kind, thing.get_params(deep=False)
    return kind, {name: getattr(thing, name) for name in PARTS[kind][1].split()}


def _decoded(value: object) -> Any:
    if not isinstance(value, dict):
        return list(map(_decoded, value)) if isinstance(value, list) else value
    kind, content = value["kind"], {k: _decoded(v) for k, v in value.items() if k != "kind"}
    if kind == "array":
        flat = np.frombuffer(base64.b64decode(content["base64"]), _ELEMENTS[content["of"]])
        return flat.reshape(content["shape"]).copy()
    if kind == "tuple":
        return tuple(content["items"])
    if kind == "mapping":
        return dict(zip(content["keys"], content["values"], strict=True))
    if kind == "tree":
        return Tree(_root(content["nodes"]), content["thresholds"])
    if kind in ESTIMATORS:
        return ESTIMATORS[kind](**content)
    cls, names = PARTS[kind]
    content = {name: content[name] for name in names.split() if name in content}
    if is_dataclass(cls) or issubclass(cls, tuple):
        return cls(**content)
    part = object.__new__(cls)  # whose own constructor would train it
    vars(part).update(content)
    return part


def _root(listed: list[Any]) -> Node:
    """The tree of nodes that are listed parents first. No node may be the child of two."""
    nodes = [Node(counts, weight, 0, b"", test) for counts, weight, test, _ in listed]
    orphans = dict(enumerate(nodes))
    for k, (*_, children) in enumerate(listed):
        orphans.pop(k, None)
        nodes[k].children = {branch: orphans.pop(child) for branch, child in children.items()}
    return nodes[0]


@contextmanager
def _as_damage(path: str | Path) -> Iterator[None]:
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
        with _as_damage(self.path):
            return _checked_probabilities(self.model, self.m, values)

    @staticmethod
    def joint_probabilities(models: Sequence["Guarded"], values: Floats) -> Iterator[Floats]:
        with _as_damage(models[0].path):
            found = probabilities_of([each.model for each in models], values)
            yield from (_require_probabilities(p, models[0].m, len(values)) for p in found)

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        with _as_damage(self.path):
            return [model_text(self.model, attributes, labels)]


def _validate(ranker: Ranker, path: str | Path) -> None:
    """Validate a loaded ranker, and wrap its models. A right checksum does not make parts agree."""
    m, attributes, sample = len(ranker.classes_), ranker.attributes_, ranker._sample_rows()
    texts = [text for a in attributes for text in (a.name, a.unit or "", *(a.values or ()))]
    _require(all(isinstance(text, str) for text in texts), "attributes")
    _require(ranker.class_weights_.shape == (len({*ranker.classes_}),) == (m,), "labels")
    _require(sorted(ranker._declared or range(m)) == list(range(m)), "labels")
    _require(type(ranker._by_name) is bool and (ranker.class_weights_ >= 0).all(), "fields")
    _require(all(isinstance(a.values, tuple | None) for a in attributes), "attributes")

    def guarded(model: Model, classes: int) -> Model:
        (p,) = _checked_probabilities(model, classes, sample.values)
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
            if a.values is not None:
                _require(np.isin(cells[~np.isnan(cells)], range(len(a.values))).all(), "values")
        _checked_probabilities(
            ranker._models.learner._train(rows.subset(slice(8))), m, sample.values
        )
        ranker._top = guarded(ranker._top, m)
        ranker._models.keep_first(ranker._top)
    ranker._costs_of(ranker.classes_)
    ranker._orders(*ranker._read_with_ties(sample[:0]), 1)


def _checked_probabilities(model: Model, m: int, values: Floats) -> Floats:
    _require(getattr(model, "m", m) == m, "classes")
    return _require_probabilities(model.probabilities(values), m, len(values))


def _require_probabilities(p: Floats, m: int, rows: int) -> Floats:
    sums_to_1 = (p >= 0).all() and (np.abs(p.sum(axis=1) - 1) < 1e-6).all()
    _require(p.shape == (rows, m) and sums_to_1, "probabilities")
    return p


def _require(holds: object, what: str) -> None:
    if not holds:
        raise InvalidInputError(f"its {what} cannot be right")
