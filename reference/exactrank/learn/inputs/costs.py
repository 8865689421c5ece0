"""From a mapping of labels to what it costs to test each (HF section 3.3), to an array."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

import numpy as np

from exactrank.data import Floats
from exactrank.errors import InvalidInputError, shown
from exactrank.learn.inputs.labels import is_between
from exactrank.ranking import is_keyed

Costs: TypeAlias = Mapping[Any, SupportsFloat]
LEAST_COST, MOST_COST = 1e-100, 1e100
"""Between these, neither a probability over a cost nor a sum of costs overflows."""


def as_costs(costs: Costs, labels: Iterable[object]) -> Floats:
    """The cost of each label. Those of other labels are not looked at: a fold may lack a class.

    Labels from a file are text, so the label "2" also answers to the number 2.
    """
    if not is_keyed(costs):
        raise InvalidInputError(f"costs must map labels to costs, but is a {type(costs).__name__}")
    given, found = {str(label): cost for label, cost in dict(costs).items()} | dict(costs), []
    for label in labels:
        if label not in given:
            raise InvalidInputError(f"label {label!r} has no cost")
        cost = given[label]
        if not is_between(cost, LEAST_COST, MOST_COST):
            raise InvalidInputError(
                f"the cost of label {label!r} must be a positive number, from {LEAST_COST:g} to "
                f"{MOST_COST:g}, not {shown(cost, repr)}"
            )
        found.append(float(cost))
    return np.array(found)
