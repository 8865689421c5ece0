"""The executable specification of label ranking by pairwise comparison.

This module is the exact layer, and needs only the standard library. Docstrings cite two papers:

- HF: Hüllermeier and Fürnkranz, *On Loss Functions in Label Ranking and Risk Minimization by
  Pairwise Learning*.
- CV: Clémençon and Vogel, *A Multiclass Classification Approach to Label Ranking*.
"""

from exactrank.cumulative import CDistribution, c_distribution
from exactrank.distribution import Distribution, top_label_distribution
from exactrank.errors import (
    ExactrankError,
    InexactError,
    InvalidInputError,
    LimitError,
    MissingExtraError,
    TieError,
)
from exactrank.fast.coupling import couple
from exactrank.fast.distances import (
    cayley,
    footrule,
    hamming,
    kendall,
    kendall_tau,
    spearman,
    spearman_rho,
    ulam,
    zero_one,
)
from exactrank.fast.kemeny.search import KemenyResult, kemeny_search
from exactrank.fast.kemeny.subsets import kemeny, kendall_risk
from exactrank.fast.majority import is_strictly_transitive, margin
from exactrank.fast.medians import footrule_median, hamming_median
from exactrank.fast.ric import iterated_choice, ric_p
from exactrank.models.mallows import Mallows
from exactrank.models.plackett_luce import PlackettLuce
from exactrank.optima import Optima
from exactrank.ranking import Ranking, all_rankings
from exactrank.relation import Relation, marginals
from exactrank.spec.choice import (
    condition,
    sort_by_probability,
    sort_by_probability_over_cost,
)
from exactrank.spec.position_losses import (
    first_target_error,
    last_target_error,
    normalized_position_error,
    position_error,
    search_cost,
    top_k,
    weighted_position_error,
)
from exactrank.spec.risk import expected_loss, mean_over_ties, risk_minimizers
from exactrank.spec.voting import copeland, hard_votes, weighted_votes, weighted_voting

__version__ = "0.1.0"

__all__ = [
    "CDistribution",
    "Distribution",
    "ExactrankError",
    "InexactError",
    "InvalidInputError",
    "KemenyResult",
    "LimitError",
    "Mallows",
    "MissingExtraError",
    "Optima",
    "PlackettLuce",
    "Ranking",
    "Relation",
    "TieError",
    "all_rankings",
    "c_distribution",
    "cayley",
    "condition",
    "copeland",
    "couple",
    "expected_loss",
    "first_target_error",
    "footrule",
    "footrule_median",
    "hamming",
    "hamming_median",
    "hard_votes",
    "is_strictly_transitive",
    "iterated_choice",
    "kemeny",
    "kemeny_search",
    "kendall",
    "kendall_risk",
    "kendall_tau",
    "last_target_error",
    "margin",
    "marginals",
    "mean_over_ties",
    "normalized_position_error",
    "position_error",
    "ric_p",
    "risk_minimizers",
    "search_cost",
    "sort_by_probability",
    "sort_by_probability_over_cost",
    "spearman",
    "spearman_rho",
    "top_k",
    "top_label_distribution",
    "ulam",
    "weighted_position_error",
    "weighted_votes",
    "weighted_voting",
    "zero_one",
]
