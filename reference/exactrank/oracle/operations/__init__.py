"""The operations of the protocol: what each takes, how it is answered, and its cases."""

from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

from exactrank import InvalidInputError
from exactrank.losses import LossName
from exactrank.oracle.json_values import abridged
from exactrank.oracle.operations.aggregators import AGGREGATORS
from exactrank.oracle.operations.elections import ELECTIONS
from exactrank.oracle.operations.lists import ON_LISTS
from exactrank.oracle.operations.losses import LOSSES
from exactrank.oracle.operations.models import MODELS
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.operations.retrieval import RETRIEVAL
from exactrank.oracle.operations.scores import ON_SCORES

OperationName: TypeAlias = Literal[
    LossName,
    "spearman_rho", "kendall_tau",
    "position_error", "normalized_position_error", "top_k", "weighted_position_error",
    "search_cost", "first_target_error", "last_target_error",
    "marginals", "risk", "risk_minimizers",
    "weighted_voting", "copeland", "kemeny", "coupling", "ric_p",
    "sort_scores", "score_positions", "tau_a", "tau_b", "tau_c", "midrank_rho",
    "hit", "precision", "recall", "reciprocal_rank", "average_precision", "dcg", "ndcg",
    "coverage", "misordered_pairs",
    "tally", "borda", "ballot_copeland", "ballot_kemeny",
    "plackett_luce_probability", "plackett_luce_gradient", "mallows_probability",
    "auc", "percentile_rank", "tau_p_value", "rank_biased_overlap", "reciprocal_rank_fusion",
    "instant_runoff", "schulze", "bradley_terry",
]  # fmt: skip
"""The keys of the table, in the order in which the protocol lists them."""

_ORDER = {name: i for i, name in enumerate(get_args(OperationName))}
OPERATIONS: Mapping[str, Operation] = {
    operation.name: operation
    for operation in sorted(
        (*LOSSES, *AGGREGATORS, *ON_SCORES, *RETRIEVAL, *ELECTIONS, *MODELS, *ON_LISTS),
        key=lambda operation: _ORDER.get(operation.name, len(_ORDER)),
    )
}


def operation_named(name: str) -> Operation:
    """The operation, or an error that lists them all."""
    if name not in OPERATIONS:
        known = ", ".join(OPERATIONS)
        raise InvalidInputError(f"there is no operation {abridged(repr(name))}; there are {known}")
    return OPERATIONS[name]
