import Python.Bridge.Basics

/-! # The losses that are sums over labels or pairs -/

namespace Python

open ExactRank

variable {σ τ : Ranking} {a : Label}

theorem enumerate_eq {β : Type} (nodup : σ.Nodup) (f : Label → β) (i : Int) :
    Py.enumerate (σ.map f) i = σ.map fun a => (i + position σ a - 1, f a) := by
  induction σ generalizing i with
  | nil => rfl
  | cons a σ ih =>
    have ⟨fresh, nodup⟩ := List.nodup_cons.1 nodup
    simp [Py.enumerate, ih nodup]
    intro b mem
    rw [position_cons_of_ne (by grind)]; omega

theorem ranking.positions_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    ranking.positions σ τ = some (σ.map fun a => ((position σ a : Int), (position τ a : Int))) := by
  simp [ranking.positions, true_positions_eq same, enumerate_eq nodup]
  omega

theorem spec.spearman_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    spec.spearman σ τ = some (ExactRank.spearman σ τ : Int) := by
  simp [spec.spearman, ranking.positions_eq nodup same, Py.pow]
  refine sum_cast fun a _ => ?_
  simp [displacement, Int.pow_succ, Int.natAbs_mul_self'] <;> grind

theorem spec.footrule_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    spec.footrule σ τ = some (ExactRank.footrule σ τ : Int) := by
  simp [spec.footrule, ranking.positions_eq nodup same]
  exact sum_cast (by grind [displacement, Py.abs])

theorem spec.hamming_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    spec.hamming σ τ = some (ExactRank.hamming σ τ : Int) := by
  simp [spec.hamming, ranking.positions_eq nodup same]
  exact sum_cast (by grind [Py.int])

theorem eq_of_positions (nodup : σ.Nodup) (same : σ.Perm τ)
    (h : ∀ a ∈ σ, position σ a = position τ a) : σ = τ := by
  refine same.eq_of_pairwise (le := Before τ) (by grind) ?_
    (pairwise_before (same.nodup_iff.1 nodup))
  exact (pairwise_before nodup).imp_of_mem (by grind)

theorem spec.zero_one_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    spec.zero_one σ τ = some (ExactRank.zero_one σ τ : Int) := by
  have := eq_of_positions nodup same
  simp [spec.zero_one, ranking.positions_eq nodup same, ExactRank.zero_one, Py.int,
    Int.natCast_inj]
  by_cases equal : σ = τ
  · simp [equal]
  · rw [if_pos (by grind), if_neg equal]; rfl

theorem spec.kendall_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    spec.kendall σ τ = some (ExactRank.kendall σ τ : Int) := by
  have ordered : σ.Pairwise fun a b => Before σ a b ∧ (Before τ a b ∨ Before τ b a) :=
    pairwise_of_before nodup fun a ha b _ ne h => ⟨h, before_or_before (same.subset ha) ne⟩
  have := forall_pairs.2 ordered
  simp [spec.kendall, ranking.positions_eq nodup same, pairs_map]
  exact sum_cast (by grind [Py.int])

theorem spec.position_error_eq (mem : a ∈ σ) :
    spec.position_error σ a = some (ExactRank.position_error σ a : Int) := by
  simp [spec.position_error, position_eq mem, ExactRank.position_error]

theorem checks.two_or_more_eq {m : Int} (two : 2 ≤ m) (what : Unit) :
    checks.two_or_more m what = some m := by
  simp [checks.two_or_more, Int.not_lt.2 two]

theorem spec.normalized_position_error_eq (mem : a ∈ σ) (two : 2 ≤ σ.length) :
    spec.normalized_position_error σ a = some (ExactRank.normalized_position_error σ a) := by
  have : ((σ.length : Int) : Rat) - 1 ≠ 0 := by
    have := Rat.intCast_inj (a := σ.length) (b := 1); grind
  simp [spec.normalized_position_error, spec.position_error_eq mem, Py.div, this,
    checks.two_or_more_eq (m := σ.length) (by omega)]
  rfl

end Python
