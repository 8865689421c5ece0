import Spec.Ranking

/-! # Valued preference relations, HF (11) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- `R a b` is the degree to which a is preferred to b. The diagonal is never read. -/
abbrev Relation (K : Type) := Label → Label → K

/-- A relation on a set of labels, with values in [0, 1] and R(a, b) = 1 - R(b, a), HF (11). -/
structure IsReciprocal (labels : List Label) (R : Relation K) : Prop where
  nodup : labels.Nodup
  nonneg : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → 0 ≤ R a b
  total : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → R a b + R b a = 1

/-- The probability that a is the target, given that a or b is: the p_ij of HF section 6.4, and the
η_kl of CV. -/
def pairwise_conditionals (p : Label → K) : Relation K := fun a b => p a / (p a + p b)

end ExactRank
