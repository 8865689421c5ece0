import Proofs.Expectation

/-! # CV's Lemma 4: the top label and the pairs of the Bradley-Terry-Luce-Plackett model -/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels : List Label} {w : Label → K} {a b : Label}

/-- Draw the first label by its weight, and then rank the others by the same model. -/
theorem expectation_plackett_luce (nonempty : labels ≠ []) (f : Ranking → K) :
    expectation (plackett_luce labels w) f =
      (∑ a ∈ labels, w a * expectation (plackett_luce (labels.erase a) w) fun σ => f (a :: σ)) /
        sum labels w := by
  obtain ⟨k, length⟩ := Nat.exists_eq_add_one.mpr (List.length_pos_iff.mpr nonempty)
  simp only [expectation, plackett_luce, sum_map]
  rw [all_rankings, length, arrangements, sum_flatMap, ← sum_div]
  refine sum_congr fun a ha => ?_
  have shorter : (labels.erase a).length = k := by simp [ha, length]
  rw [all_rankings, shorter, sum_map, ← sum_mul_left, ← sum_div]
  refine sum_congr fun σ hσ => ?_
  have perm := List.cons_perm_iff_perm_erase.mpr ⟨ha, (mem_arrangements shorter).mp hσ⟩
  rw [plackett_luce_probability, sum_perm perm]; grind only

/-- Induction on the set of labels, removing any one. -/
theorem erase_induction {motive : List Label → Prop}
    (step : ∀ labels, (∀ a ∈ labels, motive (labels.erase a)) → motive labels)
    (labels : List Label) : motive labels :=
  step labels fun a _ => erase_induction step (labels.erase a)
termination_by labels.length
decreasing_by grind

theorem plackett_luce_const (pos : ∀ a ∈ labels, 0 < w a) (c : K) :
    (expectation (plackett_luce labels w) fun _ => c) = c := by
  induction labels using erase_induction with | step labels ih =>
  by_cases empty : labels = []
  · simp [empty, expectation, plackett_luce, all_rankings, arrangements, plackett_luce_probability]
    grind only
  · have ⟨a, ha⟩ := List.exists_mem_of_ne_nil _ empty
    have := (Std.ne_of_lt (sum_pos pos ha)).symm
    rw [expectation_plackett_luce empty, sum_congr (g := fun a => w a * c)
      fun a ha => by rw [ih a ha fun b hb => pos b (List.erase_subset hb)], sum_mul_right]
    grind only

theorem plackett_luce_probability_pos {σ : Ranking} (pos : ∀ a ∈ σ, 0 < w a) :
    0 < plackett_luce_probability w σ := by
  induction σ with
  | nil => exact OrderedRing.zero_lt_one
  | cons a σ ih =>
    exact mul_pos (div_pos (pos a (.head _)) (sum_pos pos (.head _)))
      (ih fun b hb => pos b (.tail _ hb))

theorem plackett_luce_isRankingDistribution (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < w a) :
    IsRankingDistribution labels (plackett_luce labels w) where
  nodup := nodup
  perm := List.forall_mem_map.mpr fun _ => mem_all_rankings.mp
  nonneg := List.forall_mem_map.mpr fun _ h => Std.le_of_lt <|
    plackett_luce_probability_pos fun a ha => pos a ((mem_all_rankings.mp h).subset ha)
  total := by simpa [expectation, Semiring.mul_one] using plackett_luce_const pos 1

theorem plackett_luce_top_label (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < w a)
    (mem : a ∈ labels) :
    top_label_distribution (plackett_luce labels w) a = w a / sum labels w := by
  have const (b) := plackett_luce_const (labels := labels.erase b) fun c hc =>
    pos c (List.erase_subset hc)
  rw [top_label_distribution, probability, expectation_plackett_luce (List.ne_nil_of_mem mem)]
  simp only [List.head?_cons, Option.some.injEq, const]
  rw [sum_single nodup mem (by grind only), if_pos rfl, Semiring.mul_one]

/-- Either a or b is drawn first, or a third label is and the smaller model decides. -/
theorem plackett_luce_marginals (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < w a)
    (ha : a ∈ labels) (hb : b ∈ labels) (ne : a ≠ b) :
    marginals (plackett_luce labels w) a b = pairwise_conditionals w a b := by
  induction labels using erase_induction with | step labels ih =>
  have smaller (c) : ∀ d ∈ labels.erase c, 0 < w d := fun d hd => pos d (List.erase_subset hd)
  let given c :=
    expectation (plackett_luce (labels.erase c) w) fun σ => if Before (c :: σ) a b then 1 else 0
  have a_first : given a = 1 := by
    simp [given, Before, position_cons_of_ne ne, position_pos, plackett_luce_const (smaller a)]
  have b_first : given b = 0 := by
    simp [given, Before, position_cons_of_ne ne.symm, plackett_luce_const (smaller b)]
  have third_first : ∀ c ∈ (labels.erase a).erase b,
      w c * given c = w c * pairwise_conditionals w a b := by
    intro c hc
    have ⟨not_b, hc⟩ := (nodup.erase a).mem_erase_iff.mp hc
    have ⟨not_a, hc⟩ := nodup.mem_erase_iff.mp hc
    rw [← ih c hc (nodup.erase c) (smaller c) ((List.mem_erase_of_ne not_a.symm).mpr ha)
      ((List.mem_erase_of_ne not_b.symm).mpr hb)]
    simp [given, marginals, probability, Before, position_cons_of_ne not_a,
      position_cons_of_ne not_b]
  have all := (Std.ne_of_lt (sum_pos pos ha)).symm
  have both : w a + w b ≠ 0 := by have := pos a ha; have := pos b hb; grind only
  have hb := (List.mem_erase_of_ne ne.symm).mpr hb
  rw [marginals, probability, expectation_plackett_luce (List.ne_nil_of_mem ha)]
  show (∑ c ∈ labels, w c * given c) / _ = _
  rw [sum_erase ha, sum_erase hb, sum_congr third_first, sum_mul_right, a_first, b_first]
  have : w a * 1 + (w b * 0 + sum ((labels.erase a).erase b) w * pairwise_conditionals w a b) =
      sum labels w * pairwise_conditionals w a b := by
    rw [sum_erase ha, sum_erase hb, pairwise_conditionals]; clear ih third_first all; grind only
  rw [this, Field.div_eq_mul_inv, CommSemiring.mul_comm,
    ← Semiring.mul_assoc, Field.inv_mul_cancel all, Semiring.one_mul]

end ExactRank
