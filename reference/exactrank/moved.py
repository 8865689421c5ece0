"""Opens older pickles of estimators and data, which name the module that each class was in."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

from exactrank import optima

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
    "exactrank.learn.learners.baseline": "exactrank.learn",
    "exactrank.learn.learners.c45_split": "exactrank.learn.learners.c45.split",
    "exactrank.learn.learners.c45_tree": "exactrank.learn.learners.c45.tree",
    "exactrank.learn.learners.logistic_design": "exactrank.learn.learners.logistic",
    "exactrank.learn.learners.ripper_rules": "exactrank.learn.learners.ripper.rules",
    "exactrank.learn.pairs": "exactrank.learn.rankers.pair_models",
    "exactrank.learn.rpc": "exactrank.learn",
    "exactrank.learn.strategies": "exactrank.learn",
    "exactrank.learn.subsets": "exactrank.learn.rankers.from_classes",
    "exactrank.learn.conventions": "exactrank.learn.estimator",
    "exactrank.learn.rankers.prediction": "exactrank.learn",
    "exactrank.learn.rankers.subset_models": "exactrank.learn.rankers.from_classes",
    "exactrank.learn.training": "exactrank.learn.inputs.training",
    "exactrank.losses.cumulative": "exactrank",
    "exactrank.models": "exactrank",
    "exactrank.models.mallows": "exactrank",
    "exactrank.models.plackett_luce": "exactrank",
    "exactrank.read_as": "exactrank.formats",
    "exactrank_proofs.decide.decision": "exactrank_proofs",
    "exactrank_proofs.decide.worst_case": "exactrank_proofs",
    "exactrank_proofs.decision": "exactrank_proofs",
    optima.__name__: "exactrank.fast.optima",
}


def _find(module: str, name: str) -> object:
    """The new module is imported only now, as it may need numpy."""
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(import_module(module), name)


for old, new in MOVED.items():
    vars(sys.modules.setdefault(old, ModuleType(old)))["__getattr__"] = partial(_find, new)
