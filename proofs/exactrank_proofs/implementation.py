"""The functions that the claims are about, gathered so that any of them can be replaced."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import exactrank
from exactrank.fast.coupling import coupling_system

Function = Callable[..., Any]


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """The code under check: exactrank's own, except for the functions given by keyword.

    Each field has the signature of its namesake in `exactrank`. Those that are generic in their
    scalar there are called with symbols. `coupling_system` returns the matrix of HF (21).
    """

    spearman: Function = exactrank.spearman
    footrule: Function = exactrank.footrule
    kendall: Function = exactrank.kendall
    cayley: Function = exactrank.cayley
    ulam: Function = exactrank.ulam
    hamming: Function = exactrank.hamming
    zero_one: Function = exactrank.zero_one

    position_error: Function = exactrank.position_error
    normalized_position_error: Function = exactrank.normalized_position_error
    weighted_position_error: Function = exactrank.weighted_position_error
    top_k: Function = exactrank.top_k
    search_cost: Function = exactrank.search_cost
    first_target_error: Function = exactrank.first_target_error
    last_target_error: Function = exactrank.last_target_error

    expected_loss: Function = exactrank.expected_loss
    risk_minimizers: Function = exactrank.risk_minimizers
    marginals: Function = exactrank.marginals
    top_label_distribution: Function = exactrank.top_label_distribution
    relation_from_pairs: Function = exactrank.Relation.from_pairs
    plackett_luce: Function = exactrank.PlackettLuce

    weighted_votes: Function = exactrank.weighted_votes
    weighted_voting: Function = exactrank.weighted_voting
    hard_votes: Function = exactrank.hard_votes
    copeland: Function = exactrank.copeland
    is_strictly_transitive: Function = exactrank.is_strictly_transitive
    margin: Function = exactrank.margin
    kendall_risk: Function = exactrank.kendall_risk
    kemeny: Function = exactrank.kemeny

    sort_by_probability: Function = exactrank.sort_by_probability
    sort_by_probability_over_cost: Function = exactrank.sort_by_probability_over_cost
    condition: Function = exactrank.condition
    coupling_system: Function = coupling_system
    couple: Function = exactrank.couple
    iterated_choice: Function = exactrank.iterated_choice
    ric_p: Function = exactrank.ric_p
