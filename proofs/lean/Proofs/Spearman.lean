import Proofs.PositionError

/-! # Lemmas 5 and 6, and Theorem 1 -/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {a : Label}
  {P : Distribution K Ranking}

theorem sum_squares_sorted_le {m : Nat} {s : Nat → K}
    (rising : ∀ i j, 1 ≤ i → i ≤ j → j ≤ m → s i ≤ s j) (perm : τ.Perm (List.range' 1 m)) :
    ∑ i ∈ List.range' 1 m, ((i : K) - s i) ^ 2 ≤
      ∑ i ∈ List.range' 1 m, ((i : K) - s (position τ i)) ^ 2 := by
  have nodup : (List.range' 1 m).Nodup := List.nodup_range'
  have sorted : List.range' 1 m ∈ sort_by (List.range' 1 m) fun i : Nat => -(i : K) :=
    mem_sort_by.mpr ⟨.refl _, List.pairwise_le_range'.imp fun h => by
      have := (cast_le (K := K)).mpr h
      grind only⟩
  have identity : ∀ i ∈ List.range' 1 m, position (List.range' 1 m) i = i :=
    List.map_inj_left.mp (by simpa using map_position nodup)
  refine Std.le_trans (Std.le_of_eq (sum_congr fun i hi => by rw [identity i hi]))
    (rearrangement (fun j (i : Nat) => ((i : K) - s j) ^ 2) nodup ?_ sorted perm)
  intro j first last a b less
  have := rising j (j + 1) first (by omega) (by simp at last; omega)
  have : 0 ≤ ((b : K) - (a : K)) * (s (j + 1) - s j) := mul_nonneg (by grind only) (by grind only)
  grind only

theorem count_interval (low high m : Nat) :
    ∑ i ∈ List.range' 1 m, (if low < i ∧ i ≤ high then 1 else 0 : K) =
      ((min high m - low : Nat) : K) := by
  induction m with
  | zero => simp
  | succ m ih =>
    have : min high (m + 1) - low =
        min high m - low + if low < 1 + m ∧ 1 + m ≤ high then 1 else 0 := by
      split <;> omega
    rw [List.range'_1_concat, sum_append, ih, this]
    simp [cast_ite, Semiring.add_zero]

/-- A label's position is m less the number of labels after it. -/
theorem position_eq (nodup : labels.Nodup) (perm : σ.Perm labels) (mem : a ∈ labels) :
    (position σ a : K) = labels.length - ∑ b ∈ labels.erase a, if Before σ a b then 1 else 0 := by
  have inside {b} (h : b ∈ labels) := perm.length_eq ▸ position_le_length (perm.mem_iff.mpr h)
  have after := sum_position
    (fun i => (if position σ a < i ∧ i ≤ labels.length then 1 else 0 : K)) nodup perm
  rw [count_interval, Nat.min_self, sum_congr (g := fun b => if Before σ a b then 1 else 0)
    fun b hb => by simp [inside hb], sum_erase mem, if_neg (Nat.lt_irrefl _)] at after
  have := cast_add (K := K) (labels.length - position σ a) (position σ a)
  rw [Nat.sub_add_cancel (inside mem)] at this
  grind only

theorem expected_position (hP : IsRankingDistribution labels P) (mem : a ∈ labels) :
    (expectation P fun τ => (position τ a : K)) =
      labels.length - weighted_votes labels (marginals P) a := by
  rw [expectation_congr (g := fun τ =>
      (labels.length : K) + -1 * (∑ b ∈ labels.erase a, if Before τ a b then 1 else 0))
    fun entry h => by rw [position_eq hP.nodup (hP.perm entry h) mem]; grind only]
  rw [expectation_add, hP.expectation_const, expectation_mul_left, expectation_sum]
  simp only [weighted_votes, marginals, probability]; grind only

theorem cast_displacement : (displacement σ τ a : K) = abs ((position σ a : K) - position τ a) := by
  have nonneg : ((0 : Nat) : K) ≤ displacement σ τ a := cast_le.mpr (Nat.zero_le _)
  have : position σ a = position τ a + displacement σ τ a ∨
      position τ a = position σ a + displacement σ τ a := by unfold displacement; omega
  rw [cast_zero] at nonneg
  rcases this with h | h <;> rw [h, cast_add, abs] <;> grind only

/-- Spearman risk is a constant plus 2 Σ S(a) position(a). -/
theorem spearman_risk (hP : IsRankingDistribution labels P) :
    ∃ constant : K, ∀ σ : Ranking, σ.Perm labels →
      expected_loss P (spearman · ·) σ = constant +
        2 * (∑ a ∈ labels, weighted_votes labels (marginals P) a * (position σ a : K)) := by
  let own (i : Nat) : K := (i : K) ^ 2 - 2 * labels.length * i
  let others a := expectation P fun τ => (position τ a : K) ^ 2
  refine ⟨sum (List.range' 1 labels.length) own + sum labels others, fun σ perm => ?_⟩
  have square (τ a) : ((displacement σ τ a ^ 2 : Nat) : K) =
      (position σ a : K) ^ 2 + (position τ a : K) ^ 2 + -2 * position σ a * position τ a := by
    rw [Semiring.natCast_pow, cast_displacement, abs]; grind only
  simp only [expected_loss, spearman, cast_sum, square]
  rw [expectation_sum, sum_perm perm, ← sum_position own hP.nodup perm, ← sum_mul_left, ← sum_add,
    ← sum_add]
  refine sum_congr fun a ha => ?_
  rw [expectation_add, expectation_add, hP.expectation_const, expectation_mul_left,
    expected_position hP ha]
  simp only [own, others]; grind only

theorem spearman_minimizers (hP : IsRankingDistribution labels P) :
    risk_minimizers labels P (spearman · ·) = weighted_voting labels (marginals P) :=
  have ⟨constant, risk⟩ := spearman_risk hP
  (minimizers_affine constant 2 (by grind) risk).trans (minimizers_position hP.nodup _)

end ExactRank
