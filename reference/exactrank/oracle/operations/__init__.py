"""The operations of the protocol: what each takes, how it is answered, and its cases."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from exactrank import InvalidInputError
from exactrank.losses import LossName
from exactrank.oracle.json_values import abridged
from exactrank.oracle.operations.aggregators import AGGREGATORS
from exactrank.oracle.operations.losses import LOSSES
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.operations.risks import RISKS

OPERATIONS: Mapping[str, Operation] = {
    operation.name: operation for operation in (*LOSSES, *RISKS, *AGGREGATORS)
}

OperationName: TypeAlias = Literal[
    LossName,
    "spearman_rho", "kendall_tau",
    "position_error", "normalized_position_error", "top_k", "weighted_position_error",
    "search_cost", "first_target_error", "last_target_error",
    "marginals", "risk", "risk_minimizers",
    "weighted_voting", "copeland", "kemeny", "coupling", "ric_p",
]  # fmt: skip
"""The keys of the table, for type checkers."""


def operation_named(name: str) -> Operation:
    """The operation, or an error that lists them all."""
    if name not in OPERATIONS:
        raise InvalidInputError(
            f"there is no operation {abridged(repr(name))}; there are {', '.join(OPERATIONS)}"
        )
    return OPERATIONS[name]
