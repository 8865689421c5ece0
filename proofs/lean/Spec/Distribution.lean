import Spec.Ranking

/-! # Distributions over rankings and over labels, HF (2) and (3) -/

namespace ExactRank

variable {K Y : Type} [OrderedField K]

/-- Outcomes, each with its probability. An outcome that is repeated adds up. -/
abbrev Distribution (K Y : Type) := List (Y × K)

/-- The mean of `f`. -/
def expectation (P : Distribution K Y) (f : Y → K) : K := ∑ entry ∈ P, entry.2 * f entry.1

/-- The probability of an event. -/
def probability (P : Distribution K Y) (event : Y → Prop) [DecidablePred event] : K :=
  expectation P fun y => if event y then 1 else 0

/-- The probabilities are not negative, and sum to 1. -/
structure IsDistribution (P : Distribution K Y) : Prop where
  nonneg : ∀ entry ∈ P, 0 ≤ entry.2
  total : ∑ entry ∈ P, entry.2 = 1

/-- A distribution over the rankings of a set of labels, HF (2). -/
structure IsRankingDistribution (labels : List Label) (P : Distribution K Ranking) : Prop
    extends IsDistribution P where
  nodup : labels.Nodup
  perm : ∀ entry ∈ P, entry.1.Perm labels

/-- A distribution over sets of targets, none of them empty (HF section 3.3). -/
structure IsTargetDistribution (labels : List Label) (P : Distribution K (List Label)) : Prop
    extends IsDistribution P where
  targets : ∀ entry ∈ P, entry.1 ≠ [] ∧ entry.1 ⊆ labels

/-- Label a is the target with probability `p a`, HF (3). -/
def label_distribution (labels : List Label) (p : Label → K) : Distribution K Label :=
  labels.map fun a => (a, p a)

end ExactRank
