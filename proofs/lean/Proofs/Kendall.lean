import Proofs.Rearrangement

/-! # Theorem 2 -/

namespace ExactRank

variable {K : Type} [OrderedField K] {σ τ : Ranking}

theorem cast_kendall : (kendall σ τ : K) = ∑ a ≻ b ∈ σ, if Before τ b a then 1 else 0 := by
  simp only [kendall, cast_sum_pairs, cast_ite, cast_zero, cast_one]

theorem expected_kendall (P : Distribution K Ranking) (σ : Ranking) :
    expected_loss P (kendall · ·) σ = kendall_risk (marginals P) σ := by
  simp only [expected_loss, cast_kendall]
  exact expectation_sum

theorem kendall_minimizers (labels : List Label) (P : Distribution K Ranking) :
    risk_minimizers labels P (kendall · ·) = kemeny labels (marginals P) :=
  minimizers_congr fun σ _ => expected_kendall P σ

theorem kendall_risk_excess (R : Relation K) (nodup : τ.Nodup) (perm : σ.Perm τ) :
    kendall_risk R σ - kendall_risk R τ = ∑ a ≻ b ∈ σ, if Before τ b a then R b a - R a b else 0 :=
  sum_pairs_excess _ nodup perm

end ExactRank
