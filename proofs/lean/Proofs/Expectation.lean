import Proofs.Rankings

/-! # Expectation is linear and monotone, and marginals are reciprocal -/

namespace ExactRank

open Lean.Grind

variable {K Y α : Type} [OrderedField K] {P : Distribution K Y} {f g : Y → K}

theorem expectation_congr (h : ∀ entry ∈ P, f entry.1 = g entry.1) :
    expectation P f = expectation P g :=
  sum_congr fun entry mem => by rw [h entry mem]

theorem expectation_add :
    (expectation P fun y => f y + g y) = expectation P f + expectation P g := by
  simp only [expectation, Semiring.left_distrib, sum_add]

theorem expectation_mul_left {c : K} : (expectation P fun y => c * f y) = c * expectation P f := by
  rw [expectation, expectation, ← sum_mul_left]
  exact sum_congr (by grind)

theorem expectation_sum {l : List α} {F : Y → α → K} :
    (expectation P fun y => ∑ a ∈ l, F y a) = ∑ a ∈ l, expectation P (F · a) := by
  simp only [expectation, ← sum_mul_left]
  exact sum_comm

theorem IsDistribution.expectation_const (hP : IsDistribution P) (c : K) :
    (expectation P fun _ => c) = c := by
  rw [expectation, sum_mul_right, hP.total]; grind

theorem IsDistribution.expectation_le (hP : IsDistribution P)
    (h : ∀ entry ∈ P, f entry.1 ≤ g entry.1) : expectation P f ≤ expectation P g :=
  sum_le_sum fun entry mem => mul_le_mul_of_nonneg_left (h entry mem) (hP.nonneg entry mem)

theorem expectation_label_distribution {labels : List Label} {p f : Label → K} :
    expectation (label_distribution labels p) f = ∑ a ∈ labels, p a * f a := sum_map ..

theorem marginals_isReciprocal {labels : List Label} {P : Distribution K Ranking}
    (hP : IsRankingDistribution labels P) : IsReciprocal labels (marginals P) where
  nodup := hP.nodup
  nonneg a _ b _ _ := by
    rw [marginals, probability]
    refine Std.le_trans (Std.le_of_eq (hP.expectation_const 0).symm) (hP.expectation_le ?_)
    grind
  total a ha b _ ne := by
    rw [← hP.expectation_const 1]
    simp only [marginals, probability, ← expectation_add]
    refine expectation_congr fun entry mem => ?_
    have := before_or_before ((hP.perm entry mem).mem_iff.mpr ha) ne
    grind

theorem IsReciprocal.subset {labels some : List Label} {R : Relation K} (hR : IsReciprocal labels R)
    (nodup : some.Nodup) (subset : some ⊆ labels) : IsReciprocal some R where
  nodup := nodup
  nonneg a ha b hb := hR.nonneg a (subset ha) b (subset hb)
  total a ha b hb := hR.total a (subset ha) b (subset hb)

theorem pairwise_conditionals_isReciprocal {labels : List Label} {p : Label → K}
    (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < p a) :
    IsReciprocal labels (pairwise_conditionals p) where
  nodup := nodup
  nonneg a ha b hb _ := div_nonneg (by grind) (by grind)
  total a ha b hb _ := by
    have : p a + p b ≠ 0 := by grind
    grind [pairwise_conditionals]

end ExactRank
