import Std.Data.HashMap.Lemmas
import Checker.Cost
import Wire.Refusal

/-!
# A part with a tree: branch and bound

Each branch fixes a pair both ways. Each leaf bounds the orders that keep its fixed pairs, by
Lagrangian relaxation of the inequalities "an order holds one of the pairs ab, bc and ca".
-/

namespace Checker
open ExactRank Wire

structure Cycle where
  (a b c : Label)
  multiplier : Nat

/-- A tree is a list of these in preorder. The subtree with `a` before `b` comes first. -/
inductive Node where
  | branch (a b : Label)
  | leaf (cycles : List Cycle)

def Cycle.Within (cycle : Cycle) (block : List Label) : Prop :=
  cycle.a ∈ block ∧ cycle.b ∈ block ∧ cycle.c ∈ block ∧ [cycle.a, cycle.b, cycle.c].Nodup
  deriving Decidable

/-- What has been taken off the cost of each pair. -/
abbrev Discounts := Std.HashMap (Label × Label) Int

def discounted (cost : Cost) (discounts : Discounts) : Cost :=
  fun a b => cost a b - discounts.getD (a, b) 0

def discount (a b : Label) (amount : Int) (discounts : Discounts) : Discounts :=
  discounts.insert (a, b) (discounts.getD (a, b) 0 + amount)

/-- Takes the multiplier off the three pairs of a cycle. -/
def discount_cycle (discounts : Discounts) : Cycle → Discounts
  | ⟨a, b, c, y⟩ => discounts |> discount a b y |> discount b c y |> discount c a y

/-- Where `a` must come before `b`, makes the other direction no cheaper. -/
def close_off (cost : Cost) (discounts : Discounts) : Label × Label → Discounts
  | (a, b) => discount b a (discounted cost discounts b a - discounted cost discounts a b) discounts

/-- The multipliers are paid once, and then each pair costs at least its cheaper direction. -/
def leaf_bound (cost : Cost) (block : List Label) (fixed : List (Label × Label)) (cycles : List Cycle) :
    Int :=
  let discounts := fixed.foldl (close_off cost) (cycles.foldl discount_cycle ∅)
  (cycles.map (·.multiplier)).sum +
    ∑ a ≻ b ∈ block, min (discounted cost discounts a b) (discounted cost discounts b a)

/-- Shows that each pending case, given by its fixed pairs, costs more than `better`. -/
def check_nodes (cost : Cost) (block : List Label) (better : Int) :
    List Node → (pending : List (List (Label × Label))) → Attempt Unit
  | [], pending => require (pending = []) "the tree leaves out a case"
  | _ :: _, [] => throw (.invalid "the tree goes on after its last case")
  | .branch a b :: nodes, fixed :: pending => do
    require (a ≠ b ∧ (a, b) ∉ fixed ∧ (b, a) ∉ fixed) "a branch fixes no new pair"
    require (a ∈ block ∧ b ∈ block) "a branch is not within its part"
    check_nodes cost block better nodes (((a, b) :: fixed) :: ((b, a) :: fixed) :: pending)
  | .leaf cycles :: nodes, fixed :: pending => do
    require (∀ cycle ∈ cycles, cycle.Within block) "a cycle is not within its part"
    require (better < leaf_bound cost block fixed cycles) "a better order is not ruled out"
    check_nodes cost block better nodes pending

/-- The greatest common divisor of the margins, or 1 if all are 0. -/
def step (cost : Cost) (block : List Label) : Nat :=
  let margins := block.flatMap fun a => block.map fun b => cost a b - cost b a
  max 1 (margins.foldr (fun margin divisor => margin.natAbs.gcd divisor) 0)

/-- A better order would save a whole step, so that is what the tree must rule out. -/
def check_tree (cost : Cost) (block : List Label) (tree : List Node) : Attempt Unit :=
  check_nodes cost block (sum_pairs block cost - step cost block) tree [[]]

/-! ## Soundness -/

variable {cost : Cost} {block σ : List Label} {discounts : Discounts}

/-- The order holds each of the fixed pairs. -/
def Keeps (σ : List Label) (fixed : List (Label × Label)) : Prop :=
  ∀ pair ∈ fixed, pair.1 ∈ σ ∧ Before σ pair.1 pair.2

theorem cost_discount {a b : Label} {amount : Int} (distinct : σ.Nodup) (mem : b ∈ σ) :
    sum_pairs σ (discounted cost (discount a b amount discounts)) =
      sum_pairs σ (discounted cost discounts) + if Before σ a b then -amount else 0 := by
  have single := cost_of_one_pair (a := a) (b := b) distinct (-amount)
  simp only [mem, true_and] at single
  rw [← single, ← sum_pairs_add]
  congr; funext x y
  simp only [discounted, discount, Std.HashMap.getD_insert, beq_iff_eq, Prod.mk.injEq]
  split
  next same => rw [same.1, same.2]; omega
  next => omega

theorem cost_discount_cycles {cycles : List Cycle} (distinct : σ.Nodup)
    (within : ∀ cycle ∈ cycles, cycle.Within σ) :
    (cycles.map (·.multiplier)).sum +
        sum_pairs σ (discounted cost (cycles.foldl discount_cycle discounts)) ≤
      sum_pairs σ (discounted cost discounts) := by
  induction cycles generalizing discounts with
  | nil => simp
  | cons cycle rest ih =>
    obtain ⟨⟨ha, hb, hc, differ⟩, within⟩ := List.forall_mem_cons.1 within
    have others := @ih (discount_cycle discounts cycle) within
    have one : cycle.multiplier + sum_pairs σ (discounted cost (discount_cycle discounts cycle)) ≤
        sum_pairs σ (discounted cost discounts) := by
      simp only [discount_cycle, cost_discount distinct, ha, hb, hc]
      have := before_or_before ha (b := cycle.b) fun same => by simp [same] at differ
      simp only [Before] at this ⊢
      omega
    simp only [List.map_cons, List.sum_cons, List.foldl_cons]
    omega

theorem cost_close_off {fixed} (distinct : σ.Nodup) (keeps : Keeps σ fixed) :
    sum_pairs σ (discounted cost (fixed.foldl (close_off cost) discounts)) =
      sum_pairs σ (discounted cost discounts) := by
  induction fixed generalizing discounts with
  | nil => rfl
  | cons pair rest ih =>
    obtain ⟨⟨mem, before⟩, keeps⟩ := List.forall_mem_cons.1 keeps
    rw [List.foldl_cons, ih keeps, close_off, cost_discount distinct mem,
      if_neg (Nat.lt_asymm before), Int.add_zero]

theorem leaf_bound_le {fixed cycles} (distinct : σ.Nodup) (same : σ.Perm block)
    (keeps : Keeps σ fixed) (within : ∀ cycle ∈ cycles, cycle.Within block) :
    leaf_bound cost block fixed cycles ≤ sum_pairs σ cost := by
  have paid := cost_discount_cycles (cost := cost) (discounts := ∅) distinct
    (by simpa only [Cycle.Within, same.mem_iff] using within)
  rw [← cost_close_off distinct keeps,
    show discounted cost ∅ = cost by funext a b; simp [discounted]] at paid
  refine Int.le_trans (Int.add_le_add_left ?_ _) paid
  rw [sum_pairs_perm (fun a b => Int.min_comm ..) same.symm]
  exact sum_le_sum fun _ _ => Int.min_le_left ..

theorem check_nodes_sound {better nodes pending} (distinct : σ.Nodup) (same : σ.Perm block)
    (accepted : check_nodes cost block better nodes pending = .ok ())
    (covered : ∃ fixed ∈ pending, Keeps σ fixed) : better < sum_pairs σ cost := by
  fun_induction check_nodes cost block better nodes pending with
  | case1 => simp [require_ok.1 accepted] at covered
  | case2 => cases accepted
  | case3 a b nodes fixed pending ih =>
    simp only [both_ok, require_ok] at accepted
    obtain ⟨⟨differ, _⟩, ⟨ha, hb⟩, accepted⟩ := accepted
    refine ih accepted ?_
    simp only [List.mem_cons, exists_eq_or_imp] at covered ⊢
    rcases covered with keeps | later
    · rcases before_or_before (same.mem_iff.2 ha) differ with before | after
      · exact .inl (List.forall_mem_cons.2 ⟨⟨same.mem_iff.2 ha, before⟩, keeps⟩)
      · exact .inr (.inl (List.forall_mem_cons.2 ⟨⟨same.mem_iff.2 hb, after⟩, keeps⟩))
    · exact .inr (.inr later)
  | case4 cycles nodes fixed pending ih =>
    simp only [both_ok, require_ok] at accepted
    obtain ⟨within, bound, accepted⟩ := accepted
    simp only [List.mem_cons, exists_eq_or_imp] at covered
    rcases covered with keeps | later
    · exact Int.lt_of_lt_of_le bound (leaf_bound_le distinct same keeps within)
    · exact ih accepted later

theorem step_dvd {a b : Label} (ha : a ∈ block) (hb : b ∈ block) :
    (step cost block : Int) ∣ cost a b - cost b a := by
  have divides (margins : List Int) : ∀ margin ∈ margins,
      margins.foldr (fun margin divisor => margin.natAbs.gcd divisor) 0 ∣ margin.natAbs := by
    induction margins with
    | nil => simp
    | cons first rest ih =>
      exact List.forall_mem_cons.2 ⟨Nat.gcd_dvd_left .., fun margin mem =>
        Nat.dvd_trans (Nat.gcd_dvd_right ..) (ih margin mem)⟩
  rw [Int.ofNat_dvd_left, step, Nat.max_def]
  split
  · exact divides _ _ (List.mem_flatMap.2 ⟨a, ha, List.mem_map.2 ⟨b, hb, rfl⟩⟩)
  · exact Nat.one_dvd _

theorem check_tree_sound {tree} (distinct : block.Nodup)
    (accepted : check_tree cost block tree = .ok ()) : Cheapest cost block := by
  intro rival same
  have bound := check_nodes_sound (same.nodup_iff.2 distinct) same accepted (by simp [Keeps])
  have divides := dvd_cost_sub (cost := cost) same.symm fun a ha b hb => step_dvd ha hb
  have := fun saves => Int.le_of_dvd saves divides
  omega

end Checker
