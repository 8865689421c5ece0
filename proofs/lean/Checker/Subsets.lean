import Checker.Cost

/-!
# A part without a tree: dynamic programming over its subsets

Unproved code fills a table with the least cost of each subset. The proved check accepts a table
that meets Bellman's inequalities, since that is enough to make it a lower bound.
-/

namespace Checker
open ExactRank

/-- A subset's entry stands at the sum of the weights of its labels. -/
structure Table where
  weight : Label → Nat
  entries : Array Int

/-- The least cost of each subset of the block. No proof depends on it. -/
def least_costs (cost : Cost) (block : List Label) : Table := Id.run do
  -- What it costs to put a label before a subset is looked up in two halves.
  let sums (a : Label) (half : List Label) : Array Int :=
    half.foldl (fun sums b => sums ++ sums.map (· + cost a b)) #[0]
  let weights := (Array.range (block.foldl max 0 + 1)).map (2 ^ block.idxOf ·)
  let firsts := block.map fun a => (weights[a]!, sums a (block.take 10), sums a (block.drop 10))
  let mut entries := #[0]
  for index in [1:2 ^ block.length] do
    let choices := firsts.filterMap fun (bit, low, high) => do
      guard (index &&& bit ≠ 0)
      let rest := index - bit
      return low[rest % 1024]! + high[rest / 1024]! + entries[rest]!
    entries := entries.push (choices.min?.getD 0)
  return ⟨(weights.getD · 0), entries⟩

namespace Table

def entry (table : Table) (index : Nat) : Int := table.entries.getD index 0

/-- Bellman's inequalities for `a`: putting it first does no better than the table says. They are
checked for a subset, given by its index and by what `a` pays to go before it, and for each way of
adding some of the labels to that subset. -/
def bellman (table : Table) (cost : Cost) (a : Label) (index : Nat) (paid : Int) :
    (labels : List Label) → Bool
  | [] => table.entry (table.weight a + index) ≤ paid + table.entry index
  | b :: rest => bellman table cost a index paid rest &&
    bellman table cost a (index + table.weight b) (paid + cost a b) rest

/-- Whether the table shows that the block, in its order, is cheapest. -/
def proves (table : Table) (cost : Cost) (block : Ranking) : Bool :=
  table.entry 0 ≤ 0 ∧ sum_pairs block cost ≤ table.entry (sum block table.weight) ∧
    ∀ a ∈ block, table.bellman cost a 0 0 (block.erase a)

/-! ## Soundness -/

variable {table : Table} {cost : Cost} {block σ : Ranking}

theorem bellman_sublist {a index paid} (inside : σ.Sublist block)
    (holds : table.bellman cost a index paid block) :
    table.entry (table.weight a + (index + sum σ table.weight)) ≤
      paid + sum σ (cost a) + table.entry (index + sum σ table.weight) := by
  induction inside generalizing index paid with
  | slnil => simpa [bellman] using holds
  | cons _ _ ih => exact ih (Bool.and_eq_true_iff.1 holds).1
  | cons_cons _ _ ih =>
    simpa only [sum_cons, Nat.add_assoc, Int.add_assoc] using ih (Bool.and_eq_true_iff.1 holds).2

theorem lower_bound (empty : table.entry 0 ≤ 0)
    (holds : ∀ a ∈ block, table.bellman cost a 0 0 (block.erase a)) {subset : List Label}
    (inside : subset.Sublist block) (same : σ.Perm subset) :
    table.entry (sum σ table.weight) ≤ sum_pairs σ cost := by
  induction σ generalizing subset with
  | nil => exact empty
  | cons a rest ih =>
    obtain ⟨mem, same⟩ := List.cons_perm_iff_perm_erase.1 same
    have first := bellman_sublist (inside.erase a) (holds a (inside.subset mem))
    have index : sum (subset.erase a) table.weight = sum rest table.weight :=
      (same.symm.map _).sum_nat
    rw [Nat.zero_add, Int.zero_add, index, ← sum_perm same] at first
    rw [sum_cons, sum_pairs_cons]
    exact Int.le_trans first (Int.add_le_add_left (ih (List.erase_sublist.trans inside) same) _)

theorem cheapest (proves : table.proves cost block) : Cheapest cost block := by
  obtain ⟨empty, attained, holds⟩ := of_decide_eq_true proves
  intro rival same
  have index : sum rival table.weight = sum block table.weight := (same.map _).sum_nat
  exact Int.le_trans attained (index ▸ lower_bound empty holds (.refl _) same)

end Table
end Checker
