"""A pickle names each class's module. These are the modules that pickles of release 0.1.0 name."""

import sys
from importlib import import_module

MOVED = {
    "aggregate": "fast",
    "aggregate.branching": "fast.kemeny.branching",
    "aggregate.search": "fast.kemeny.search",
    "losses.cumulative": "cumulative",
    "models": "fast",
    "models.mallows": "fast.mallows",
    "models.plackett_luce": "fast.plackett_luce",
}

for old, new in MOVED.items():
    sys.modules[f"exactrank.{old}"] = import_module(f"exactrank.{new}")
