import Proofs.Characterisation.Affine
import Proofs.Characterisation.Breakpoints
import Proofs.Characterisation.Mixtures
import Proofs.Expectation

/-! # The four equivalent conditions, for any loss -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {loss : Ranking → Ranking → K}
  {P Q : Distribution K Ranking} {σ ρ : Ranking}

/-- The marginals decide the mean of an affine function. -/
theorem Affine.expectation_eq {f : Ranking → K} (h : Affine labels f)
    (hP : IsRankingDistribution labels P) (hQ : IsRankingDistribution labels Q)
    (same : marginals P = marginals Q) : expectation P f = expectation Q f := by
  obtain ⟨c, w, form⟩ := h
  have mean {P} (hP : IsRankingDistribution labels P) :
      expectation P f = c + ∑ a ∈ labels, ∑ b ∈ labels, w a b * marginals P a b := by
    rw [expectation_congr (g := fun τ => c + ∑ a ∈ labels, ∑ b ∈ labels, w a b * precedes τ a b)
      fun entry mem => form _ (hP.perm entry mem)]
    simp only [expectation_add, hP.expectation_const, expectation_sum,
      expectation_mul_left]
    rfl
  rw [mean hP, mean hQ, same]

/-- 1 ⇒ 2. The function's value at the common marginals is optimal for both. -/
theorem Minimizable.sharesOptima (h : Minimizable labels loss) : SharesOptima labels loss :=
  fun P Q hP hQ same =>
    have ⟨aggregate, optimal⟩ := h
    ⟨aggregate (marginals P), optimal P hP, same ▸ optimal Q hQ⟩

/-- 2 ⇒ 3. Step both ways from `P` along a direction v that keeps the marginals. The optimum that
the two ends share both minimises and maximises ⟨L, v⟩ among the optima of `P`, so all of them
agree on it. -/
theorem SharesOptima.tiesAreEquivalent (h : SharesOptima labels loss) :
    TiesAreEquivalent labels loss := by
  refine fun P hP σ hσ ρ hρ => SwapsAlike.affine hP.nodup ?_
  intro a b front back front' back' perm perm'
  obtain ⟨ε, up, down, pos, hup, hdown, mean_up, mean_down⟩ :=
    hP.exists_opposite_steps perm (perm_swap_neighbours perm) perm' (perm_swap_neighbours perm')
  obtain ⟨shared, best_up, best_down⟩ := h up down hup hdown <| by
    funext x y
    have := swapsAlike_precedes (K := K) hP.nodup x y a b front back front' back' perm perm'
    show expectation up (precedes · x y) = expectation down (precedes · x y)
    rw [mean_up, mean_down]; grind only
  let slope (π : Ranking) : K :=
    loss π (front ++ a :: b :: back) - loss π (front ++ b :: a :: back) -
      (loss π (front' ++ a :: b :: back') - loss π (front' ++ b :: a :: back'))
  have agree {π : Ranking} (optimal : π ∈ risk_minimizers labels P loss) :
      ε * slope π = ε * slope shared := by
    have ⟨hπ, least⟩ := mem_minimizers.mp optimal
    have at_P := least shared (mem_minimizers.mp best_up).1
    have at_up := (mem_minimizers.mp best_up).2 π hπ
    have at_down := (mem_minimizers.mp best_down).2 π hπ
    simp only [expected_loss, mean_up, mean_down] at at_P at_up at_down
    clear least mean_up mean_down; grind only
  have equal := (agree hσ).trans (agree hρ).symm
  have : ε ≠ 0 := Ne.symm (Std.ne_of_lt pos)
  clear agree mean_up mean_down; grind only

/-- 3 ⇒ 4. Take the class of the uniform distribution's optima. Of its members that are optimal at
some interior point, let `σ` do best under `Q`. If `σ` were not optimal for `Q`, a breakpoint on the
way to `Q` would give a member that does better. -/
theorem TiesAreEquivalent.oneClassSuffices (nodup : labels.Nodup)
    (h : TiesAreEquivalent labels loss) : OneClassSuffices labels loss := by
  classical
  obtain ⟨centre, optimal⟩ := exists_mem_minimizers labels (expected_loss (uniform labels) loss)
  refine ⟨centre, (mem_minimizers.mp optimal).1, fun Q hQ => ?_⟩
  let members := (all_rankings labels).filter fun σ => Equivalent labels loss σ centre ∧
    ∃ P, IsInterior labels P ∧ σ ∈ risk_minimizers labels P loss
  have member {P σ} (hP : IsInterior labels P) (optimal : σ ∈ risk_minimizers labels P loss)
      (equivalent : Equivalent labels loss σ centre) : σ ∈ members :=
    List.mem_filter.mpr
      ⟨(List.mem_filter.mp optimal).1, decide_eq_true ⟨equivalent, P, hP, optimal⟩⟩
  have interior := uniform_isInterior (K := K) nodup
  obtain ⟨σ, mem, best⟩ := exists_least (expected_loss Q loss)
    (List.ne_nil_of_mem (member interior optimal (h _ interior _ optimal _ optimal)))
  obtain ⟨equivalent, P, hP, at_P⟩ := of_decide_eq_true (List.mem_filter.mp mem).2
  refine ⟨σ, Classical.byContradiction fun overtaken => ?_, equivalent⟩
  obtain ⟨t, ρ, lower, upper, better, hσ, hρ⟩ := exists_breakpoint at_P overtaken
  simp only [expected_loss, ← expectation_mixture] at hσ hρ
  have between := hP.mixture hQ lower upper
  have := member between hρ ((h _ between ρ hρ σ hσ).trans equivalent)
  exact Std.not_le.mpr better (best ρ this)

/-- 4 ⇒ 1. Within the class the marginals decide differences of risk. So answer with the class's
optimum for any distribution that has the given marginals. -/
theorem OneClassSuffices.minimizable (h : OneClassSuffices labels loss) :
    Minimizable labels loss := by
  obtain ⟨centre, -, meets⟩ := h
  suffices ∀ R : Relation K, ∃ σ, ∀ P, IsRankingDistribution labels P → marginals P = R →
      σ ∈ risk_minimizers labels P loss from
    ⟨fun R => (this R).choose, fun P hP => (this _).choose_spec P hP rfl⟩
  intro R
  by_cases attained : ∃ Q, IsRankingDistribution labels Q ∧ marginals Q = R
  case neg => exact ⟨labels, fun P hP same => absurd ⟨P, hP, same⟩ attained⟩
  obtain ⟨Q, hQ, rfl⟩ := attained
  obtain ⟨σ, at_Q, hσ⟩ := meets Q hQ
  refine ⟨σ, fun P hP same => ?_⟩
  obtain ⟨ρ, at_P, hρ⟩ := meets P hP
  have difference := Affine.expectation_eq (hσ.trans hρ.symm) hP hQ same
  have distribute (x y z : K) : x * (y - z) = x * y - x * z := by grind only
  have no_worse := (mem_minimizers.mp at_Q).2 ρ (mem_minimizers.mp at_P).1
  refine mem_minimizers.mpr ⟨(mem_minimizers.mp at_Q).1, fun π hπ => ?_⟩
  refine Std.le_trans ?_ ((mem_minimizers.mp at_P).2 π hπ)
  simp only [expected_loss, expectation, distribute, sum_sub] at difference no_worse ⊢
  clear meets distribute; grind only

theorem minimizable_iff_sharesOptima (nodup : labels.Nodup) :
    Minimizable labels loss ↔ SharesOptima labels loss :=
  ⟨(·.sharesOptima), fun h => (h.tiesAreEquivalent.oneClassSuffices nodup).minimizable⟩

theorem minimizable_iff_tiesAreEquivalent (nodup : labels.Nodup) :
    Minimizable labels loss ↔ TiesAreEquivalent labels loss :=
  ⟨(·.sharesOptima.tiesAreEquivalent), fun h => (h.oneClassSuffices nodup).minimizable⟩

theorem minimizable_iff_oneClassSuffices (nodup : labels.Nodup) :
    Minimizable labels loss ↔ OneClassSuffices labels loss :=
  ⟨(·.sharesOptima.tiesAreEquivalent.oneClassSuffices nodup), (·.minimizable)⟩

theorem not_minimizable_iff (nodup : labels.Nodup) : ¬ Minimizable labels loss ↔
    ∃ P, IsRankingDistribution labels P ∧ ∃ Q, IsRankingDistribution labels Q ∧
      marginals P = marginals Q ∧
      ∀ σ ∈ risk_minimizers labels P loss, σ ∉ risk_minimizers labels Q loss := by
  simp [minimizable_iff_sharesOptima nodup, SharesOptima]

end ExactRank
