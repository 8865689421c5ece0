import Proofs.Rankings

/-!
# The cost of an order, in whole numbers

The checker multiplies the relation by a common denominator, since fractions are slow. Then
`cost a b` is what putting `a` before `b` adds to the risk.
-/

namespace Checker
open ExactRank

abbrev Cost := Label → Label → Int

/-- No order of the same labels costs less. -/
def Cheapest (cost : Cost) (σ : Ranking) : Prop :=
  ∀ rival : Ranking, rival.Perm σ → sum_pairs σ cost ≤ sum_pairs rival cost

variable {cost : Cost} {σ τ : Ranking} {a b : Label}

/-- A cost on the one pair `a`, `b` is paid just if `a` comes before `b`. -/
theorem cost_of_one_pair (distinct : σ.Nodup) (amount : Int) :
    (∑ x ≻ y ∈ σ, if a = x ∧ b = y then amount else 0) =
      if b ∈ σ ∧ Before σ a b then amount else 0 := by
  have row (x) (τ : Ranking) (distinct : τ.Nodup) :
      (∑ y ∈ τ, if a = x ∧ b = y then amount else 0) = if a = x ∧ b ∈ τ then amount else 0 := by
    induction τ <;> grind [sum_nil, sum_cons]
  induction σ with
  | nil => simp
  | cons x rest ih =>
    obtain ⟨new, distinct⟩ := List.nodup_cons.1 distinct
    rw [sum_pairs_cons, row x rest distinct, ih distinct]
    have last := List.idxOf_eq_length new
    have := rest.idxOf_le_length (a := b)
    clear row ih
    grind [position]

/-- Two orders differ by a sum of margins, so by a multiple of whatever divides them all. -/
theorem dvd_cost_sub {step : Int} (same : σ.Perm τ)
    (divides : ∀ a ∈ σ, ∀ b ∈ σ, step ∣ cost a b - cost b a) :
    step ∣ sum_pairs σ cost - sum_pairs τ cost := by
  induction same with
  | nil => simp
  | cons a same ih =>
    rw [sum_pairs_cons, sum_pairs_cons, sum_perm same, Int.add_sub_add_left]
    exact ih fun a ha b hb => divides a (.tail _ ha) b (.tail _ hb)
  | swap a b rest =>
    have : sum_pairs (b :: a :: rest) cost - sum_pairs (a :: b :: rest) cost =
        cost b a - cost a b := by
      simp only [sum_pairs_cons, sum_cons]; omega
    exact this ▸ divides b (by simp) a (by simp)
  | trans first _ ih₁ ih₂ =>
    have sum := Int.dvd_add (ih₁ divides) (ih₂ (by simpa only [first.mem_iff] using divides))
    rwa [← Int.add_sub_assoc, Int.sub_add_cancel] at sum

theorem cost_append :
    sum_pairs (σ ++ τ) cost = sum_pairs σ cost + sum_pairs τ cost + ∑ a ∈ σ, ∑ b ∈ τ, cost a b := by
  induction σ <;> simp [sum_append] <;> omega

/-- A label may go behind labels that no majority puts behind it. -/
theorem cost_insert (majority : ∀ a ∈ σ, cost a b ≤ cost b a) :
    sum_pairs (σ ++ b :: τ) cost ≤ sum_pairs (b :: (σ ++ τ)) cost := by
  have : ∑ a ∈ σ, cost a b ≤ ∑ a ∈ σ, cost b a := sum_le_sum majority
  simp only [cost_append, sum_pairs_cons, sum_cons, sum_append, sum_add]
  omega

/-- Some labels may go to the front, in their order, if no majority is against it. -/
theorem cost_partition (front : Label → Bool)
    (majority : ∀ a ∈ σ, ∀ b ∈ σ, front a → ¬ front b → cost a b ≤ cost b a) :
    sum_pairs (σ.filter front ++ σ.filter (!front ·)) cost ≤ sum_pairs σ cost := by
  induction σ with
  | nil => simp
  | cons b rest ih =>
    have tail : sum_pairs (b :: (rest.filter front ++ rest.filter (!front ·))) cost ≤
        sum_pairs (b :: rest) cost := by
      rw [sum_pairs_cons, sum_pairs_cons, sum_perm (List.filter_append_perm front rest)]
      exact Int.add_le_add_left (ih fun a ha b hb => majority a (.tail _ ha) b (.tail _ hb)) _
    by_cases in_front : front b
    · simpa [in_front] using tail
    · rw [List.filter_cons_of_neg in_front, List.filter_cons_of_pos (by simpa using in_front)]
      refine Int.le_trans (cost_insert fun a mem => ?_) tail
      rw [List.mem_filter] at mem
      exact majority a (.tail _ mem.1) b (.head _) mem.2 in_front

/-- The extended Condorcet criterion: blocks that no majority is against can be solved apart. -/
theorem Cheapest.append (distinct : (σ ++ τ).Nodup) (first : Cheapest cost σ)
    (second : Cheapest cost τ) (majority : ∀ a ∈ σ, ∀ b ∈ τ, cost a b ≤ cost b a) :
    Cheapest cost (σ ++ τ) := by
  intro rival same
  have outside : ∀ b ∈ τ, b ∉ σ := fun b hb ha => (List.nodup_append.1 distinct).2.2 b ha b hb rfl
  have front : (rival.filter (· ∈ σ)).Perm σ := by
    have := same.filter (· ∈ σ)
    rwa [List.filter_append, List.filter_eq_self (l := σ) |>.2 (by simp),
      List.filter_eq_nil_iff (l := τ) |>.2 (by simpa using outside), List.append_nil] at this
  have back : (rival.filter (!· ∈ σ)).Perm τ :=
    (List.perm_append_left_iff σ).1 <|
      (front.symm.append_right _).trans ((List.filter_append_perm _ rival).trans same)
  refine Int.le_trans ?_ (cost_partition (· ∈ σ) fun a _ b mem ha hb => ?_)
  · simp only [cost_append, sum_perm front, sum_perm back]
    have := first _ front
    have := second _ back
    omega
  · simp only [decide_eq_true_eq] at ha hb
    exact majority a ha b ((List.mem_append.1 (same.mem_iff.1 mem)).resolve_left hb)

end Checker
