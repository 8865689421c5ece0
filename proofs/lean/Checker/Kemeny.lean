import Checker.Subsets
import Checker.Tree
import Spec.Certificate

/-! # The check of a whole certificate, and its soundness -/

namespace Checker
open ExactRank Wire

/-- The next `size` labels of the order. Without a tree, they are solved by subsets. -/
structure Part where
  size : Nat
  tree : Option (List Node)

/-- What is offered in proof of a claim. None of it is trusted. -/
structure Evidence where
  scale : Nat
  /-- `cost a b` should be R(b, a) times the scale. -/
  cost : Cost
  parts : List Part

def check_block (cost : Cost) (block : Ranking) : Option (List Node) → Attempt Unit
  | some tree => check_tree cost block tree
  | none => require ((least_costs cost block).proves cost block) "a better order is not ruled out"

def check_parts (cost : Cost) (order : Ranking) : List Part → Attempt Unit
  | [] => require (order = []) "the parts do not cover the labels"
  | part :: parts => do
    let block := order.take part.size
    let rest := order.drop part.size
    require (∀ a ∈ block, ∀ b ∈ rest, cost a b ≤ cost b a)
      "a majority is against the order of the parts"
    check_block cost block part.tree
    check_parts cost rest parts

/-- Succeeds only if the claim holds. -/
def check (claim : KemenyClaim) (evidence : Evidence) : Attempt Unit := do
  let labels := List.range claim.m
  let R := claim.relation
  require (∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → 0 ≤ R a b ∧ R a b + R b a = 1)
    "the relation is not reciprocal"
  require (claim.order.isPerm labels) "an order is no permutation"
  require (kendall_risk R claim.order = claim.risk) "the risk is wrong"
  require (0 < evidence.scale ∧
      ∀ a ∈ labels, ∀ b ∈ labels, (evidence.cost a b : Rat) = evidence.scale * R b a)
    "the costs are no multiple of the relation"
  check_parts evidence.cost claim.order evidence.parts

/-! ## Soundness -/

variable {cost : Cost} {σ : Ranking}

theorem check_block_sound {tree} (distinct : σ.Nodup)
    (accepted : check_block cost σ tree = .ok ()) : Cheapest cost σ :=
  match tree with
  | some _ => check_tree_sound distinct accepted
  | none => Table.cheapest (require_ok.1 accepted)

theorem check_parts_sound {parts} (distinct : σ.Nodup)
    (accepted : check_parts cost σ parts = .ok ()) : Cheapest cost σ := by
  induction parts generalizing σ with
  | nil =>
    intro rival same
    rw [require_ok.1 accepted] at same ⊢
    simp [same.eq_nil]
  | cons part parts ih =>
    simp only [check_parts, both_ok, require_ok] at accepted
    obtain ⟨majority, block, rest⟩ := accepted
    rw [← σ.take_append_drop part.size] at distinct ⊢
    obtain ⟨first, second, _⟩ := List.nodup_append.1 distinct
    exact .append distinct (check_block_sound first block) (ih second rest) majority

theorem cost_eq_scaled_risk {R : Relation Rat} {scale : Rat}
    (scaled : ∀ a ∈ σ, ∀ b ∈ σ, (cost a b : Rat) = scale * R b a) :
    ((sum_pairs σ cost : Int) : Rat) = scale * kendall_risk R σ := by
  have cast (l : List (Label × Label)) (f : _ → Int) :
      ((sum l f : Int) : Rat) = ∑ pair ∈ l, (f pair : Rat) := by
    induction l <;> simp [Rat.intCast_add, *]
  rw [kendall_risk, ← sum_pairs_mul_left,
    ← sum_pairs_congr (List.pairwise_of_forall_mem_list scaled)]
  exact cast ..

theorem check_sound {claim evidence} (accepted : check claim evidence = .ok ()) : claim.Holds := by
  simp only [check, both_ok, require_ok, List.isPerm_iff] at accepted
  obtain ⟨reciprocal, perm, risk, ⟨positive, scaled⟩, parts⟩ := accepted
  refine ⟨⟨List.nodup_range, fun a ha b hb differ => (reciprocal a ha b hb differ).1,
    fun a ha b hb differ => (reciprocal a ha b hb differ).2⟩, ?_, risk⟩
  refine mem_minimizers.2 ⟨perm, fun rival same => ?_⟩
  have cheaper := Rat.intCast_le_intCast.2 <|
    check_parts_sound (perm.nodup_iff.2 List.nodup_range) parts rival (same.trans perm.symm)
  rw [cost_eq_scaled_risk (by simpa only [perm.mem_iff] using scaled),
    cost_eq_scaled_risk (by simpa only [same.mem_iff] using scaled)] at cheaper
  exact Rat.le_of_mul_le_mul_left cheaper (Rat.natCast_pos.2 positive)

end Checker
