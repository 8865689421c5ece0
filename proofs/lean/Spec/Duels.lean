import Spec.Relation

/-! # Ranking by duels (CV) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- 1 if a wins its duel with b, 1/2 for a draw, and 0 if it loses. -/
def duel (R : Relation K) (a b : Label) : K :=
  if R a b > 1 / 2 then 1 else if R a b = 1 / 2 then 1 / 2 else 0

/-- Copeland's score: the duels that a label wins, plus half of those that it draws. -/
def hard_votes (labels : List Label) (R : Relation K) (a : Label) : K :=
  ∑ b ∈ labels.erase a, duel R a b

/-- Every ranking by decreasing hard votes. Where no duel is drawn, this is CV's one-versus-one
ranking. -/
def copeland (labels : List Label) (R : Relation K) : List Ranking :=
  sort_by labels (hard_votes labels R)

/-- Strict stochastic transitivity, CV's Assumption 1: no duel is drawn, and wins are transitive. -/
def is_strictly_transitive (labels : List Label) (R : Relation K) : Bool :=
  ∀ a ∈ labels, ∀ b ∈ labels.erase a,
    R a b ≠ 1 / 2 ∧ ∀ c ∈ (labels.erase a).erase b, R a b > 1 / 2 → R b c > 1 / 2 → R a c > 1 / 2

/-- H of CV's Assumption 2, for m ≥ 2: the least distance of a pairwise probability from 1/2. No
such distance is more than 1/2. -/
def margin (labels : List Label) (R : Relation K) : K :=
  let distances := (pairs labels).map fun (a, b) => abs (R a b - 1 / 2)
  distances.foldr (fun distance least => if distance ≤ least then distance else least) (1 / 2)

end ExactRank
