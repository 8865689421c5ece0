"""Pickles name the module of each class. New ones name a public package, so that files can move.

Older pickles of estimators and data name the file that the class was in, and a table opens those.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

# What a package's values are made of, beyond its public classes. A pickle calls each `_parts.NAME`.
PARTS = {
    "exactrank": """
        ChainedOptima ChosenOptima ListedOptima SortedOptima Node Search Shortcut Table likeliest
        _Logs _Matching _Part _Root _look_up""",
    "exactrank.learn": """
        Condition Constant Design ForestModel Grove Guarded LogisticModel NaiveBayesModel
        NeighboursModel Node PairModels RuleList Scales StumpModel SubsetModels Test TrainingSet
        _Foreign _ForeignModel _Nominal _Numeric _Test _UncountedCenters _linked labelled""",
}

# Each old module, and the module in which its classes are found now.
MOVED = {
    "exactrank.aggregate": "exactrank",
    "exactrank.aggregate.branching": "exactrank.fast.kemeny.branching",
    "exactrank.aggregate.search": "exactrank.fast.kemeny.search",
    "exactrank.cumulative": "exactrank",
    "exactrank.fast.likeliest": "exactrank.fast.choice",
    "exactrank.fast.mallows": "exactrank",
    "exactrank.fast.plackett_luce": "exactrank",
    "exactrank.learn.classifier": "exactrank.learn.learners.foreign",
    "exactrank.learn.inputs.training": "exactrank.learn.arrays",
    "exactrank.learn.learners.baseline": "exactrank.learn",
    "exactrank.learn.learners.c45.split": "exactrank.learn.learners.c45_split",
    "exactrank.learn.learners.c45.tree": "exactrank.learn.learners.c45",
    "exactrank.learn.learners.c45_tree": "exactrank.learn.learners.c45",
    "exactrank.learn.learners.logistic_design": "exactrank.learn.learners.logistic",
    "exactrank.learn.learners.ripper.rules": "exactrank.learn.learners.ripper",
    "exactrank.learn.learners.ripper_rules": "exactrank.learn.learners.ripper",
    "exactrank.learn.pairs": "exactrank.learn.rankers.pair_models",
    "exactrank.learn.rpc": "exactrank.learn",
    "exactrank.learn.strategies": "exactrank.learn",
    "exactrank.learn.subsets": "exactrank.learn.rankers.from_classes",
    "exactrank.learn.conventions": "exactrank.learn.estimator",
    "exactrank.learn.rankers.loaded": "exactrank.learn.rankers.saved",
    "exactrank.learn.rankers.prediction": "exactrank.learn",
    "exactrank.learn.rankers.subset_models": "exactrank.learn.rankers.from_classes",
    "exactrank.learn.training": "exactrank.learn.arrays",
    "exactrank.losses.cumulative": "exactrank",
    "exactrank.models": "exactrank",
    "exactrank.models.mallows": "exactrank",
    "exactrank.models.plackett_luce": "exactrank",
    "exactrank.optima": "exactrank.fast.optima",
    "exactrank.read_as": "exactrank.formats",
    "exactrank_proofs.decide": "exactrank_proofs",
    "exactrank_proofs.decide.decision": "exactrank_proofs",
    "exactrank_proofs.decide.worst_case": "exactrank_proofs",
    "exactrank_proofs.decision": "exactrank_proofs",
}


def publish(name: str) -> None:
    """Call this at the end of a public package."""
    package, parts = sys.modules[name], PARTS.get(name, "").split()
    for value in map(partial(getattr, package), package.__all__):
        home = sys.modules.get(value.__module__) if isinstance(value, type) else None
        if home and not hasattr(home, "_parts") and not issubclass(value, BaseException):
            value.__module__ = name
    found = {
        part: value
        for inner, module in list(sys.modules.items())
        if inner.startswith(f"{name}.")
        for part, value in vars(module).items()
        if part in parts and value.__module__ == inner
    }
    # A class, since protocols before 4 pickle the holder too, and must do so by its name.
    vars(package)["_parts"] = type("_parts", (), found | {"__module__": name})
    for part, value in found.items():
        value.__module__, value.__qualname__ = name, f"_parts.{part}"
    for old, new in MOVED.items():
        if old.partition(".")[0] == name:
            vars(sys.modules.setdefault(old, ModuleType(old)))["__getattr__"] = partial(_find, new)


def _find(module: str, name: str) -> object:
    """The new module is imported only now, as it may need numpy."""
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(import_module(module), name)
