import Spec.Numbers

/-!
# Rankings (HF section 2)

A set of m labels is a list `labels` without repeats: `labels.Nodup`. A list `σ` is a ranking of
them if it is a permutation of that list: `σ.Perm labels`. An aggregator returns the list of all
its tied answers.
-/

namespace ExactRank

variable {K : Type} [OrderedField K]

abbrev Label := Nat

/-- The labels, best first. -/
abbrev Ranking := List Label

/-- The position of a label, from 1 to m. This is the τ(i) of HF (1). -/
def position (σ : Ranking) (a : Label) : Nat := σ.idxOf a + 1

/-- `σ` puts a before b. -/
abbrev Before (σ : Ranking) (a b : Label) : Prop := position σ a < position σ b

/-- Every way to list k of the labels. -/
def arrangements : (k : Nat) → (labels : List Label) → List (List Label)
  | 0, _ => [[]]
  | k + 1, labels => labels.flatMap fun a => (arrangements k (labels.erase a)).map (a :: ·)

/-- All m! rankings of the labels. -/
def all_rankings (labels : List Label) : List Ranking := arrangements labels.length labels

/-- Every ranking in which no label has a higher score than one before it. -/
def sort_by (labels : List Label) (score : Label → K) : List Ranking :=
  (all_rankings labels).filter fun σ => σ.Pairwise fun a b => score a ≥ score b

/-- Every ranking of least cost. -/
def minimizers (labels : List Label) (cost : Ranking → K) : List Ranking :=
  (all_rankings labels).filter fun σ => ∀ τ ∈ all_rankings labels, cost σ ≤ cost τ

end ExactRank
