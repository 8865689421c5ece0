import Spec.Ranking

/-! # Distances between rankings (HF section 3.1) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- How many positions apart two rankings put a label. -/
def displacement (predicted truth : Ranking) (a : Label) : Nat :=
  (position predicted a - position truth a : Int).natAbs

/-- The sum of squared differences of positions, HF (4). -/
def spearman (predicted truth : Ranking) : Nat :=
  ∑ a ∈ predicted, displacement predicted truth a ^ 2

/-- Spearman's rank correlation, for m ≥ 2. -/
def spearman_rho (predicted truth : Ranking) : K :=
  let m : K := predicted.length
  1 - 6 * (spearman predicted truth : K) / (m * (m ^ 2 - 1))

/-- The sum of absolute differences of positions, HF (5). -/
def footrule (predicted truth : Ranking) : Nat := ∑ a ∈ predicted, displacement predicted truth a

/-- The number of pairs that the rankings order differently, HF (6). The printed (6) counts only
one direction of disagreement. -/
def kendall (predicted truth : Ranking) : Nat :=
  ∑ a ≻ b ∈ predicted, if Before truth b a then 1 else 0

/-- Kendall's rank correlation, for m ≥ 2. -/
def kendall_tau (predicted truth : Ranking) : K :=
  let m : K := predicted.length
  1 - 4 * (kendall predicted truth : K) / (m * (m - 1))

/-- Some k edits turn `σ` into `τ`, where `edits σ` lists the results of one edit. -/
def reaches (edits : Ranking → List Ranking) : (k : Nat) → (σ τ : Ranking) → Bool
  | 0, σ, τ => σ == τ
  | k + 1, σ, τ => (edits σ).any fun edited => reaches edits k edited τ

/-- The least k such that k edits turn `σ` into `τ`. The search ends at m, which is enough for swaps
and for moves. -/
def fewest_edits (edits : Ranking → List Ranking) (σ τ : Ranking) : Nat :=
  (List.range σ.length).findIdx fun k => reaches edits k σ τ

/-- The ranking with a and b exchanged. -/
def swap (σ : Ranking) (a b : Label) : Ranking :=
  σ.map fun c => if c = a then b else if c = b then a else c

/-- The results of exchanging any two labels. -/
def swaps (σ : Ranking) : List Ranking := (pairs σ).map fun (a, b) => swap σ a b

/-- The results of taking one label out and putting it back anywhere. -/
def moves (σ : Ranking) : List Ranking :=
  σ.flatMap fun a => (List.range σ.length).map fun i => (σ.erase a).insertIdx i a

/-- The fewest swaps of any two labels. -/
def cayley (predicted truth : Ranking) : Nat := fewest_edits swaps predicted truth

/-- The fewest moves of one label. -/
def ulam (predicted truth : Ranking) : Nat := fewest_edits moves predicted truth

/-- The number of labels whose positions differ, HF (7). -/
def hamming (predicted truth : Ranking) : Nat :=
  ∑ a ∈ predicted, if position predicted a = position truth a then 0 else 1

/-- 0 if the rankings are equal, and 1 otherwise. -/
def zero_one (predicted truth : Ranking) : Nat := if predicted = truth then 0 else 1

end ExactRank
