import Proofs.Rearrangement

/-! # Theorem 3, and its weighted, top-k and search-cost variants -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {p costs : Label → K}

/-- Each label pays for its own test and for the test of every label before it. -/
theorem sum_search_cost (nodup : σ.Nodup) :
    ∑ a ∈ σ, p a * search_cost σ a costs = ∑ a ∈ σ, p a * costs a + ∑ a ≻ b ∈ σ, costs a * p b := by
  induction σ with
  | nil => simp; grind
  | cons a σ ih =>
    have ⟨new, nodup⟩ := List.nodup_cons.mp nodup
    have later : ∀ b ∈ σ,
        p b * search_cost (a :: σ) b costs = costs a * p b + p b * search_cost σ b costs := by
      intro b hb
      rw [search_cost, position_cons_of_ne (by grind), List.take_succ_cons, sum_cons, search_cost]
      grind only
    rw [sum_cons, sum_congr later, sum_add, ih nodup]
    simp [search_cost]; grind only

theorem search_cost_minimizers (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < costs a) :
    risk_minimizers labels (label_distribution labels p) (search_cost · · costs) =
      sort_by_probability_over_cost labels p costs := by
  rw [risk_minimizers, minimizers_affine (∑ a ∈ labels, p a * costs a) 1
    (simpler := fun σ => ∑ a ≻ b ∈ σ, costs a * p b) (by grind)]
  · exact minimizers_sum_pairs fun a ha b hb => (div_le_div_iff (pos b hb) (pos a ha)).symm
  · intro σ perm
    rw [expected_loss, expectation_label_distribution, ← sum_perm perm,
      sum_search_cost (perm.nodup_iff.mpr nodup), sum_perm perm]
    grind only

/-- The position is the search cost when every test costs 1. -/
theorem minimizers_position (nodup : labels.Nodup) (score : Label → K) :
    (minimizers labels fun σ => ∑ a ∈ labels, score a * (position σ a : K)) =
      sort_by labels score := by
  rw [sort_by_congr (other := fun a => score a / 1) (by grind), ← sort_by_probability_over_cost,
    ← search_cost_minimizers nodup (by grind)]
  refine minimizers_congr fun σ perm => ?_
  rw [expected_loss, expectation_label_distribution]
  refine sum_congr fun a ha => ?_
  rw [search_cost, sum_const, List.length_take_of_le (position_le_length (perm.mem_iff.mpr ha))]
  grind only

theorem position_error_minimizers (nodup : labels.Nodup) :
    risk_minimizers labels (label_distribution labels p) (position_error · ·) =
      sort_by_probability labels p :=
  (minimizers_congr fun _ _ => expectation_label_distribution).trans (minimizers_position nodup p)

theorem normalized_position_error_minimizers (nodup : labels.Nodup) (two : 2 ≤ labels.length) :
    risk_minimizers labels (label_distribution labels p) normalized_position_error =
      sort_by_probability labels p := by
  have : ((1 + 1 : Nat) : K) ≤ labels.length := cast_le.mpr two
  rw [cast_add, cast_one] at this
  let factor : K := 1 / ((labels.length : K) - 1)
  rw [sort_by_probability, ← minimizers_position nodup p]
  refine minimizers_affine (-factor * sum labels p) factor (div_pos (by grind) (by grind))
    fun σ perm => ?_
  rw [expected_loss, expectation_label_distribution, ← sum_mul_left, ← sum_mul_left, ← sum_add]
  refine sum_congr fun a _ => ?_
  simp only [normalized_position_error, perm.length_eq, factor]; grind only

theorem sorted_minimizes_weighted {weights : Nat → K} (nodup : labels.Nodup)
    (rising : ∀ i, 1 ≤ i → i < labels.length → weights i ≤ weights (i + 1)) :
    sort_by_probability labels p ⊆
      risk_minimizers labels (label_distribution labels p)
        (weighted_position_error · · weights) := by
  refine fun σ hσ => mem_minimizers.mpr ⟨(mem_sort_by.mp hσ).1, fun τ hτ => ?_⟩
  simp only [expected_loss, expectation_label_distribution]
  refine rearrangement (fun i a => p a * weights i) nodup
    (fun i first last a b likelier => ?_) hσ hτ
  have := rising i first (by omega)
  have : 0 ≤ (p a - p b) * (weights (i + 1) - weights i) := mul_nonneg (by grind) (by grind)
  grind only

theorem sorted_minimizes_top_k (nodup : labels.Nodup) (k : Nat) :
    sort_by_probability labels p ⊆
      risk_minimizers labels (label_distribution labels p) (top_k · · k) :=
  sorted_minimizes_weighted (weights := fun i => ((if i ≤ k then 0 else 1 : Nat) : K)) nodup
    fun _ _ _ => cast_le.mpr (by grind)

end ExactRank
