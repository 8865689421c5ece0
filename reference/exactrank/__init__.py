"""The executable specification of label ranking by pairwise comparison.

This module is the exact layer, and needs only the standard library. Each function is its plain
definition in `exactrank.spec`, or a faster algorithm that agrees with it. The papers are:

- HF: Hüllermeier and Fürnkranz, *On Loss Functions in Label Ranking and Risk Minimization by
  Pairwise Learning*.
- CV: Clémençon and Vogel, *A Multiclass Classification Approach to Label Ranking*.
"""

from exactrank import moved, spec
from exactrank.ballots import Ballot, Profile, Unranked
from exactrank.distribution import CDistribution, Distribution
from exactrank.errors import (
    ExactrankError,
    InexactError,
    InvalidInputError,
    LimitError,
    MissingExtraError,
    TieError,
)
from exactrank.fast.choice import couple, iterated_choice, ric_p
from exactrank.fast.duels import is_strictly_transitive
from exactrank.fast.kemeny.search import KemenyResult, kemeny_search
from exactrank.fast.kemeny.subsets import kemeny
from exactrank.fast.models import Mallows, PlackettLuce, mallows_probability
from exactrank.fast.ranking_losses import cayley, kendall, kendall_tau, ulam
from exactrank.fast.retrieval import (
    auc,
    average_precision,
    coverage,
    dcg,
    hit,
    misordered_pairs,
    ndcg,
    precision,
    recall,
    reciprocal_rank,
)
from exactrank.fast.risk import footrule_median, hamming_median, marginals
from exactrank.fast.scores import (
    midrank_rho,
    percentile_rank,
    score_positions,
    tau_a,
    tau_b,
    tau_c,
    tau_p_value,
)
from exactrank.irrational import Irrational
from exactrank.optima import Optima
from exactrank.profiles import (
    ballot_copeland,
    ballot_kemeny,
    borda,
    borda_scores,
    instant_runoff,
    schulze,
    tally,
)
from exactrank.ranking import Ranking, all_rankings
from exactrank.relation import Relation
from exactrank.scalar import Exact
from exactrank.spec import (
    bradley_terry_gradient,
    c_distribution,
    condition,
    copeland,
    expected_loss,
    first_target_error,
    footrule,
    hamming,
    hard_votes,
    kendall_risk,
    last_target_error,
    margin,
    mean_over_ties,
    normalized_position_error,
    plackett_luce_gradient,
    plackett_luce_probability,
    position_error,
    rank_biased_overlap,
    reciprocal_rank_fusion,
    risk_minimizers,
    search_cost,
    sort_by_probability,
    sort_by_probability_over_cost,
    sort_scores,
    spearman,
    spearman_rho,
    top_k,
    top_label_distribution,
    weighted_position_error,
    weighted_votes,
    weighted_voting,
    zero_one,
)

__version__ = "0.2.0"

__all__ = [
    "Ballot",
    "CDistribution",
    "Distribution",
    "Exact",
    "ExactrankError",
    "InexactError",
    "InvalidInputError",
    "Irrational",
    "KemenyResult",
    "LimitError",
    "Mallows",
    "MissingExtraError",
    "Optima",
    "PlackettLuce",
    "Profile",
    "Ranking",
    "Relation",
    "TieError",
    "Unranked",
    "all_rankings",
    "auc",
    "average_precision",
    "ballot_copeland",
    "ballot_kemeny",
    "borda",
    "borda_scores",
    "bradley_terry_gradient",
    "c_distribution",
    "cayley",
    "condition",
    "copeland",
    "couple",
    "coverage",
    "dcg",
    "expected_loss",
    "first_target_error",
    "footrule",
    "footrule_median",
    "hamming",
    "hamming_median",
    "hard_votes",
    "hit",
    "instant_runoff",
    "is_strictly_transitive",
    "iterated_choice",
    "kemeny",
    "kemeny_search",
    "kendall",
    "kendall_risk",
    "kendall_tau",
    "last_target_error",
    "mallows_probability",
    "margin",
    "marginals",
    "mean_over_ties",
    "midrank_rho",
    "misordered_pairs",
    "ndcg",
    "normalized_position_error",
    "percentile_rank",
    "plackett_luce_gradient",
    "plackett_luce_probability",
    "position_error",
    "precision",
    "rank_biased_overlap",
    "recall",
    "reciprocal_rank",
    "reciprocal_rank_fusion",
    "ric_p",
    "risk_minimizers",
    "schulze",
    "score_positions",
    "search_cost",
    "sort_by_probability",
    "sort_by_probability_over_cost",
    "sort_scores",
    "spearman",
    "spearman_rho",
    "spec",
    "tally",
    "tau_a",
    "tau_b",
    "tau_c",
    "tau_p_value",
    "top_k",
    "top_label_distribution",
    "ulam",
    "weighted_position_error",
    "weighted_votes",
    "weighted_voting",
    "zero_one",
]

moved.publish(__name__)
Ranking.from_order.__module__ = __name__  # a pickled ranking names it
