import Proofs.Expectation

/-!
# The probability of each label to be a target decides neither multilabel loss

The witnesses use three labels a, b and c. Further labels are never targets: they cost nothing at
the end of a ranking, and cannot cost less.
-/

namespace ExactRank

open Lean.Grind

variable {K Y : Type} [OrderedField K] {labels : List Label}

/-- Each member of a list is equally likely. -/
def equally_likely (outcomes : List Y) : Distribution K Y :=
  outcomes.map fun y => (y, 1 / (outcomes.length : K))

theorem expectation_equally_likely (outcomes : List Y) (f : Y → K) :
    expectation (equally_likely outcomes) f = sum outcomes f / outcomes.length := by
  simp only [expectation, equally_likely, sum_map, sum_mul_left]; grind only

theorem cast_length_pos {l : List Y} (h : l ≠ []) : 0 < (l.length : K) :=
  OrderedRing.pos_natCast_of_pos _ (List.length_pos_iff.mpr h)

theorem equally_likely_isTargetDistribution {sets : List (List Label)} (nonempty : sets ≠ [])
    (targets : ∀ set ∈ sets, set ≠ [] ∧ set ⊆ labels) :
    IsTargetDistribution labels (equally_likely (K := K) sets) where
  targets := List.forall_mem_map.mpr targets
  nonneg := List.forall_mem_map.mpr fun _ _ =>
    div_nonneg OrderedRing.zero_le_one (Std.le_of_lt (cast_length_pos nonempty))
  total := by
    have := (Std.ne_of_lt (cast_length_pos (K := K) nonempty)).symm
    simp only [equally_likely, sum_map, sum_const]; grind only

theorem total_le_of_optimal {loss : Ranking → Y → Nat} {outcomes : List Y} {σ τ : Ranking}
    (nonempty : outcomes ≠ []) (perm : τ.Perm labels)
    (optimal : σ ∈ risk_minimizers labels (equally_likely (K := K) outcomes) (loss · ·)) :
    sum outcomes (loss σ) ≤ sum outcomes (loss τ) := by
  have := (mem_minimizers.mp optimal).2 τ perm
  simp only [expected_loss, expectation_equally_likely, ← cast_sum] at this
  exact cast_le.mp ((div_le_div_right (cast_length_pos nonempty)).mp this)

section Witnesses

variable {a b c : Label} {rest : List Label}

/-- What a ranking pays for a, b and c is no more than what it pays in all. -/
theorem countP_three_le {σ : Ranking} (perm : σ.Perm (a :: b :: c :: rest)) (p : Label → Bool) :
    [a, b, c].countP p ≤ σ.countP p :=
  perm.countP_eq p ▸ (List.sublist_append_left [a, b, c] rest).countP_le

/-- Labels after all the targets cost nothing. -/
theorem tail_is_free {front targets : List Label} (nodup : (front ++ rest).Nodup)
    (nonempty : targets ≠ []) (subset : targets ⊆ front) :
    first_target_error (front ++ rest) targets = first_target_error front targets ∧
      last_target_error (front ++ rest) targets = last_target_error front targets := by
  have same : ∀ x ∈ front, ∀ t ∈ targets, (Before (front ++ rest) x t ↔ Before front x t) :=
    fun x hx t ht => by simp [Before, position, List.idxOf_append, hx, subset ht]
  have late : ∀ x ∈ rest, ∀ t ∈ targets, ¬Before (front ++ rest) x t := fun x hx t ht => by
    have outside : x ∉ front := fun h => (List.nodup_append.mp nodup).2.2 x h x hx rfl
    have := List.idxOf_lt_length_of_mem (subset ht)
    simp [Before, position, List.idxOf_append, outside, subset ht]; omega
  have ⟨t, ht⟩ := List.exists_mem_of_ne_nil _ nonempty
  clear nodup
  constructor
  all_goals
    simp only [first_target_error, last_target_error, List.countP_append]
    rw [List.countP_eq_zero (l := rest) |>.mpr (by grind), Nat.add_zero]
    exact List.countP_congr (by grind)

variable (nodup : (a :: b :: c :: rest).Nodup) {σ : Ranking}
include nodup

theorem three_distinct : a ≠ b ∧ a ≠ c ∧ b ≠ c ∧ b ≠ a ∧ c ≠ a ∧ c ≠ b := by grind

/-- With the targets {a}, {b} or {a, c}, every optimum has b before c. -/
theorem first_target_optimum (perm : labels.Perm (a :: b :: c :: rest))
    (optimal : σ ∈ risk_minimizers labels (equally_likely (K := K) [[a], [b], [a, c]])
      (first_target_error · ·)) : Before σ b c := by
  have distinct := three_distinct nodup
  have permσ := (mem_minimizers.mp optimal).1.trans perm
  have total := total_le_of_optimal (τ := [a, b, c] ++ rest) (by simp) perm.symm optimal
  have free {targets} (h : targets ≠ []) (subset) :=
    (tail_is_free (front := [a, b, c]) nodup h subset).1
  simp only [sum_cons, sum_nil] at total
  rw [free (by simp) (by simp), free (by simp) (by simp), free (by simp) (by simp)] at total
  have pays (targets : List Label) : _ ≤ first_target_error σ targets := countP_three_le permσ _
  have := Nat.le_trans
    (Nat.add_le_add (pays [a]) (Nat.add_le_add (pays [b])
      (Nat.add_le_add_right (pays [a, c]) 0))) total
  have ab := before_or_before (permσ.mem_iff.mpr (.head _)) distinct.1
  have bc := before_or_before (permσ.mem_iff.mpr (.tail _ (.head _))) distinct.2.2.1
  simp [first_target_error, List.countP_cons, Before, position_cons_of_ne, distinct] at this
  clear total free pays optimal perm permσ nodup distinct; grind only

/-- With the targets {a} or {b, c}, every optimum has a before b. -/
theorem last_target_optimum (perm : labels.Perm (a :: b :: c :: rest))
    (optimal : σ ∈ risk_minimizers labels (equally_likely (K := K) [[a], [b, c]])
      (last_target_error · ·)) : Before σ a b := by
  have distinct := three_distinct nodup
  have permσ := (mem_minimizers.mp optimal).1.trans perm
  have total := total_le_of_optimal (τ := [a, b, c] ++ rest) (by simp) perm.symm optimal
  have free {targets} (h : targets ≠ []) (subset) :=
    (tail_is_free (front := [a, b, c]) nodup h subset).2
  simp only [sum_cons, sum_nil] at total
  rw [free (by simp) (by simp), free (by simp) (by simp)] at total
  have pays (targets : List Label) : _ ≤ last_target_error σ targets := countP_three_le permσ _
  have := Nat.le_trans (Nat.add_le_add (pays [a]) (Nat.add_le_add_right (pays [b, c]) 0)) total
  have ab := before_or_before (permσ.mem_iff.mpr (.head _)) distinct.1
  have ac := before_or_before (permσ.mem_iff.mpr (.head _)) distinct.2.1
  simp [last_target_error, List.countP_cons, Before, position_cons_of_ne, distinct] at this
  clear total free pays optimal perm permσ nodup distinct; grind only

end Witnesses

theorem exists_three : ∀ {l : List Label}, 3 ≤ l.length → ∃ a b c rest, l = a :: b :: c :: rest
  | a :: b :: c :: rest, _ => ⟨a, b, c, rest, rfl⟩

theorem first_target_undecided (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ∃ P Q : Distribution K (List Label),
      IsTargetDistribution labels P ∧ IsTargetDistribution labels Q ∧
      (∀ a, probability P (a ∈ ·) = probability Q (a ∈ ·)) ∧
      ∀ σ ∈ risk_minimizers labels P (first_target_error · ·),
        σ ∉ risk_minimizers labels Q (first_target_error · ·) := by
  obtain ⟨a, b, c, rest, rfl⟩ := exists_three three
  have swapped : (a :: b :: c :: rest).Perm (a :: c :: b :: rest) := .cons _ (.swap ..)
  refine ⟨equally_likely [[a], [b], [a, c]], equally_likely [[a], [c], [a, b]],
    equally_likely_isTargetDistribution (by simp) (by simp),
    equally_likely_isTargetDistribution (by simp) (by simp), fun x => ?_, fun σ hP hQ => ?_⟩
  · have distinct := three_distinct nodup
    simp only [probability, expectation_equally_likely]
    congr 1
    simp; grind only
  · exact Nat.lt_asymm (first_target_optimum nodup (.refl _) hP)
      (first_target_optimum (swapped.nodup nodup) swapped hQ)

theorem last_target_undecided (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ∃ P Q : Distribution K (List Label),
      IsTargetDistribution labels P ∧ IsTargetDistribution labels Q ∧
      (∀ a, probability P (a ∈ ·) = probability Q (a ∈ ·)) ∧
      ∀ σ ∈ risk_minimizers labels P (last_target_error · ·),
        σ ∉ risk_minimizers labels Q (last_target_error · ·) := by
  obtain ⟨a, b, c, rest, rfl⟩ := exists_three three
  have swapped : (a :: b :: c :: rest).Perm (b :: a :: c :: rest) := .swap ..
  refine ⟨equally_likely [[a], [b, c]], equally_likely [[b], [a, c]],
    equally_likely_isTargetDistribution (by simp) (by simp),
    equally_likely_isTargetDistribution (by simp) (by simp), fun x => ?_, fun σ hP hQ => ?_⟩
  · have distinct := three_distinct nodup
    simp only [probability, expectation_equally_likely]
    congr 1
    simp; grind only
  · exact Nat.lt_asymm (last_target_optimum nodup (.refl _) hP)
      (last_target_optimum (swapped.nodup nodup) swapped hQ)

end ExactRank
