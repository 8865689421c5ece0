import Proofs.Kendall
import Proofs.Spearman

/-!
# Weighted voting is within 5 times the least Kendall risk

The proof is that of Coppersmith, Fleischer and Rudra. Give each label the position m - S(a) that
its votes suggest. Any ranking is within twice its risk of those positions, and voting's is the
nearest. So the footrule from voting's ranking to any other is at most 4 times the other's risk.
That bounds their Kendall distance, which bounds the difference of their risks.
-/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {R : Relation K}

theorem abs_sum_le {α : Type} (l : List α) (f : α → K) : abs (sum l f) ≤ ∑ a ∈ l, abs (f a) := by
  induction l with
  | nil => simp [abs]
  | cons a l ih => simp only [sum_cons]; grind only [abs]

/-- The number of labels in an interval of positions is at most its length. -/
theorem count_positions_le (nodup : labels.Nodup) (perm : σ.Perm labels) (low high : Nat) :
    ∑ a ∈ labels, (if low < position σ a ∧ position σ a ≤ high then 1 else 0 : K) ≤
      ((high - low : Nat) : K) := by
  rw [sum_position (fun i => if low < i ∧ i ≤ high then 1 else 0) nodup perm, count_interval]
  exact cast_le.mpr (by omega)

/-- The inequality of Diaconis and Graham. Of two labels that change their order, one passes the
other's position, and a label that moves by d passes d positions. -/
theorem kendall_le_footrule (nodup : σ.Nodup) (perm : τ.Perm σ) :
    (kendall σ τ : K) ≤ footrule σ τ := by
  let passes (a b) : K :=
    (if position σ a < position σ b ∧ position σ b ≤ position τ a then 1 else 0) +
      (if position τ a < position τ b ∧ position τ b ≤ position σ a then 1 else 0)
  calc (kendall σ τ : K)
    _ ≤ ∑ a ≻ b ∈ σ, (passes a b + passes b a) := by
      rw [cast_kendall]
      refine sum_pairs_le ((pairwise_before nodup).imp fun before => ?_)
      simp only [passes, Before] at before ⊢; grind only
    _ = ∑ a ∈ σ, ∑ b ∈ σ, passes a b := by
      rw [sum_sum_eq_sum_pairs, sum_eq_zero (f := fun a => passes a a)
        fun a _ => by simp [passes, Semiring.add_zero], AddCommMonoid.zero_add]
    _ ≤ footrule σ τ := by
      rw [footrule, cast_sum]
      refine sum_le_sum fun a _ => ?_
      have down := count_positions_le (K := K) nodup (.refl σ) (position σ a) (position τ a)
      have up := count_positions_le (K := K) nodup perm (position τ a) (position σ a)
      rw [sum_add, show displacement σ τ a =
        (position τ a - position σ a) + (position σ a - position τ a) by unfold displacement; omega,
        cast_add]
      exact OrderedAdd.add_le_add down up

/-- How far a ranking is from the positions that the votes suggest. -/
def misfit (labels : List Label) (R : Relation K) (σ : Ranking) : K :=
  ∑ a ∈ labels, abs ((position σ a : K) - (labels.length - weighted_votes labels R a))

theorem misfit_le_risk (hR : IsReciprocal labels R) (perm : σ.Perm labels) :
    misfit labels R σ ≤ 2 * kendall_risk R σ := by
  let error (a b) : K := if a = b then 0 else abs (R a b - if Before σ a b then 1 else 0)
  calc misfit labels R σ
    _ ≤ ∑ a ∈ labels, ∑ b ∈ labels, error a b := sum_le_sum fun a ha => by
      have triangle := abs_sum_le (labels.erase a) fun b => R a b - if Before σ a b then 1 else 0
      rw [sum_erase ha, show error a a = 0 from if_pos rfl, AddCommMonoid.zero_add,
        sum_congr fun b hb => if_neg (hR.nodup.mem_erase_iff.mp hb).1.symm]
      refine Std.le_trans (Std.le_of_eq (congrArg abs ?_)) triangle
      rw [position_eq hR.nodup perm ha, sum_sub, weighted_votes]; grind only
    _ = ∑ a ≻ b ∈ σ, (error a b + error b a) := by
      simp only [← sum_perm (K := K) perm]
      rw [sum_sum_eq_sum_pairs, sum_eq_zero (f := fun a => error a a) fun _ _ => if_pos rfl,
        AddCommMonoid.zero_add]
    _ = 2 * kendall_risk R σ := by
      rw [kendall_risk, ← sum_pairs_mul_left]
      refine sum_pairs_congr (pairwise_of_before (perm.nodup_iff.mpr hR.nodup) ?_)
      intro a ha b hb ne before
      have := hR.total a (perm.subset ha) b (perm.subset hb) ne
      have := hR.nonneg b (perm.subset hb) a (perm.subset ha) ne.symm
      simp only [error, if_neg ne, if_neg ne.symm, if_pos before, if_neg (Nat.lt_asymm before), abs]
      grind only

theorem misfit_voting_le (nodup : labels.Nodup) (voted : σ ∈ weighted_voting labels R)
    (perm : τ.Perm labels) : misfit labels R σ ≤ misfit labels R τ := by
  refine rearrangement (fun i a => abs ((i : K) - (labels.length - weighted_votes labels R a)))
    nodup (fun i _ _ a b more => ?_) voted perm
  simp only [cast_add, cast_one, abs]; grind only

theorem footrule_le_misfit (perm : σ.Perm labels) :
    (footrule σ τ : K) ≤ misfit labels R σ + misfit labels R τ := by
  rw [footrule, cast_sum, sum_perm perm, misfit, misfit, ← sum_add]
  refine sum_le_sum fun a _ => ?_
  simp only [cast_displacement, abs]; grind only

theorem excess_le_kendall (hR : IsReciprocal labels R) (hσ : σ.Perm labels) (hτ : τ.Perm labels) :
    kendall_risk R σ - kendall_risk R τ ≤ kendall σ τ := by
  rw [kendall_risk_excess R (hτ.nodup_iff.mpr hR.nodup) (hσ.trans hτ.symm), cast_kendall]
  refine sum_pairs_le (pairwise_of_before (hσ.nodup_iff.mpr hR.nodup) fun a ha b hb ne _ => ?_)
  have := hR.total a (hσ.subset ha) b (hσ.subset hb) ne
  have := hR.nonneg a (hσ.subset ha) b (hσ.subset hb) ne
  grind only

theorem voting_within_five (hR : IsReciprocal labels R) (voted : σ ∈ weighted_voting labels R)
    (hτ : τ.Perm labels) : kendall_risk R σ ≤ 5 * kendall_risk R τ := by
  have hσ := (mem_sort_by.mp voted).1
  have := excess_le_kendall hR hσ hτ
  have := kendall_le_footrule (K := K) (hσ.nodup_iff.mpr hR.nodup) (hτ.trans hσ.symm)
  have := footrule_le_misfit (R := R) (τ := τ) hσ
  have := misfit_voting_le hR.nodup voted hτ
  have := misfit_le_risk hR hτ
  grind only

theorem voting_risk_within_five {P : Distribution K Ranking} (hP : IsRankingDistribution labels P)
    (voted : σ ∈ weighted_voting labels (marginals P)) (hτ : τ.Perm labels) :
    expected_loss P (kendall · ·) σ ≤ 5 * expected_loss P (kendall · ·) τ := by
  rw [expected_kendall, expected_kendall]
  exact voting_within_five (marginals_isReciprocal hP) voted hτ

end ExactRank
