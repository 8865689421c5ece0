import Spec.Relation

/-! # Ranking by pairwise comparison (HF section 4) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- S(a), the sum of R(a, b) over the other labels b, HF (12). -/
def weighted_votes (labels : List Label) (R : Relation K) (a : Label) : K :=
  ∑ b ∈ labels.erase a, R a b

/-- Every ranking by decreasing weighted votes, HF (13). -/
def weighted_voting (labels : List Label) (R : Relation K) : List Ranking :=
  sort_by labels (weighted_votes labels R)

end ExactRank
