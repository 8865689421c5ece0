import Spec.Distribution

/-! # The Bradley-Terry-Luce-Plackett model (CV Definition 3) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- Each label in turn is drawn from those that remain, in proportion to its weight. -/
def plackett_luce_probability (weights : Label → K) : Ranking → K
  | [] => 1
  | a :: rest => weights a / (∑ b ∈ a :: rest, weights b) * plackett_luce_probability weights rest

/-- The model as a distribution over all rankings. -/
def plackett_luce (labels : List Label) (weights : Label → K) : Distribution K Ranking :=
  (all_rankings labels).map fun σ => (σ, plackett_luce_probability weights σ)

end ExactRank
