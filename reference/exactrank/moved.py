"""A pickle names the module of each class and function. Release 0.1.0's name these modules."""

import sys
from importlib import import_module

from exactrank import distribution, relation, spec

MOVED = {
    "aggregate.branching": "exactrank.fast.kemeny.branching",
    "aggregate.coupling": "exactrank.fast.coupling",
    "aggregate.search": "exactrank.fast.kemeny.search",
}
# These held only public names, which the package itself has.
DISSOLVED = """
    aggregate aggregate.kendall aggregate.majority aggregate.medians aggregate.ric
    aggregate.sorting aggregate.voting losses.cumulative losses.position losses.ranking
    models models.mallows models.plackett_luce risk
"""

for old, new in (MOVED | dict.fromkeys(DISSOLVED.split(), "exactrank")).items():
    sys.modules[f"exactrank.{old}"] = import_module(new)
vars(relation).update(marginals=spec.marginals)
vars(distribution).update(top_label_distribution=spec.top_label_distribution)
