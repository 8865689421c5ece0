import Spec.Ranking

/-! # How far down a ranking the target labels stand (HF sections 3.2 and 3.3) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- The position of the target, from 1 to m. -/
def position_error (predicted : Ranking) (target : Label) : Nat := position predicted target

/-- (position - 1) / (m - 1), HF (8), for m ≥ 2. -/
def normalized_position_error (predicted : Ranking) (target : Label) : K :=
  ((position predicted target : K) - 1) / ((predicted.length : K) - 1)

/-- 0 if the target is among the first k labels, and 1 otherwise. -/
def top_k (predicted : Ranking) (target : Label) (k : Nat) : Nat :=
  if position predicted target ≤ k then 0 else 1

/-- The weight of the target's position, for weights w(1), ..., w(m). -/
def weighted_position_error (predicted : Ranking) (target : Label) (weights : Nat → K) : K :=
  weights (position predicted target)

/-- The cost of testing the labels in the predicted order, up to and including the target. -/
def search_cost (predicted : Ranking) (target : Label) (costs : Label → K) : K :=
  ∑ a ∈ predicted.take (position predicted target), costs a

/-- The number of non-targets that come before every target. -/
def first_target_error (predicted : Ranking) (targets : List Label) : Nat :=
  predicted.countP fun a => a ∉ targets ∧ ∀ t ∈ targets, Before predicted a t

/-- The number of non-targets that come before some target. -/
def last_target_error (predicted : Ranking) (targets : List Label) : Nat :=
  predicted.countP fun a => a ∉ targets ∧ ∃ t ∈ targets, Before predicted a t

end ExactRank
