import Spec.Risk

/-! # What a Kemeny certificate states -/

namespace ExactRank

/-- The fields of a certificate that say what it proves. The labels are 0, ..., m - 1. -/
structure KemenyClaim where
  m : Nat
  relation : Relation Rat
  order : Ranking
  risk : Rat

/-- The relation is reciprocal, and the order has the least Kendall risk, which is `risk`. -/
structure KemenyClaim.Holds (claim : KemenyClaim) : Prop where
  reciprocal : IsReciprocal (List.range claim.m) claim.relation
  optimal : claim.order ∈ kemeny (List.range claim.m) claim.relation
  risk : kendall_risk claim.relation claim.order = claim.risk

end ExactRank
