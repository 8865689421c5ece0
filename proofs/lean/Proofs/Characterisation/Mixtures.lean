import Proofs.Rankings

/-! # New distributions from old: the uniform one, mixtures, and small shifts of probability -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {P Q : Distribution K Ranking}
  {σ τ : Ranking} {t : K}

/-- Every ranking is equally likely. -/
def uniform (labels : List Label) : Distribution K Ranking :=
  (all_rankings labels).map fun τ => (τ, ((all_rankings labels).length : K)⁻¹)

theorem expectation_uniform (f : Ranking → K) : expectation (uniform labels) f =
    ((all_rankings labels).length : K)⁻¹ * sum (all_rankings labels) f := by
  simp only [expectation, uniform, sum_map, sum_mul_left]

theorem uniform_isInterior (nodup : labels.Nodup) :
    IsInterior labels (uniform (K := K) labels) := by
  have count : (0 : K) < (all_rankings labels).length :=
    Lean.Grind.OrderedRing.pos_natCast_of_pos _
      (List.length_pos_of_mem (mem_all_rankings.mpr (.refl labels)))
  have share := Lean.Grind.Field.IsOrdered.inv_pos_iff.mpr count
  exact {
    nodup
    nonneg := List.forall_mem_map.mpr fun _ _ => Std.le_of_lt share
    perm := List.forall_mem_map.mpr fun _ => mem_all_rankings.mp
    total := by simp only [uniform, sum_map, sum_const]; grind only
    pos τ perm := by
      rw [probability, expectation_uniform,
        sum_single (nodup_all_rankings nodup) (mem_all_rankings.mpr perm) (by simp +contextual)]
      grind only }

/-- Draw from `Q` with probability t, and otherwise from `P`. -/
def mixture (t : K) (P Q : Distribution K Ranking) : Distribution K Ranking :=
  P.map (fun entry => (entry.1, (1 - t) * entry.2)) ++ Q.map fun entry => (entry.1, t * entry.2)

theorem expectation_mixture (f : Ranking → K) :
    expectation (mixture t P Q) f = (1 - t) * expectation P f + t * expectation Q f := by
  simp only [expectation, mixture, sum_append, sum_map, Lean.Grind.Semiring.mul_assoc, sum_mul_left]

theorem IsRankingDistribution.mixture (hP : IsRankingDistribution labels P)
    (hQ : IsRankingDistribution labels Q) (lower : 0 ≤ t) (upper : t ≤ 1) :
    IsRankingDistribution labels (mixture t P Q) where
  nodup := hP.nodup
  nonneg := List.forall_mem_append.mpr
    ⟨List.forall_mem_map.mpr fun entry mem => mul_nonneg (by grind only) (hP.nonneg entry mem),
      List.forall_mem_map.mpr fun entry mem => mul_nonneg lower (hQ.nonneg entry mem)⟩
  perm := List.forall_mem_append.mpr
    ⟨List.forall_mem_map.mpr hP.perm, List.forall_mem_map.mpr hQ.perm⟩
  total := by
    simp only [ExactRank.mixture, sum_append, sum_map, sum_mul_left, hP.total, hQ.total]
    grind only

theorem IsInterior.mixture (hP : IsInterior labels P) (hQ : IsRankingDistribution labels Q)
    (lower : 0 ≤ t) (upper : t < 1) : IsInterior labels (mixture t P Q) where
  toIsRankingDistribution := hP.toIsRankingDistribution.mixture hQ lower (Std.le_of_lt upper)
  pos τ perm := by
    have first := mul_pos (show 0 < 1 - t by grind only) (hP.pos τ perm)
    have second : 0 ≤ t * probability Q (· = τ) := mul_nonneg lower <|
      sum_nonneg fun entry mem => mul_nonneg (hQ.nonneg entry mem) (by grind only)
    simp only [probability, expectation_mixture] at first second ⊢
    grind only

/-- From an interior distribution, a little probability can be shifted from `σ` to `τ`. -/
theorem IsInterior.exists_shift (hP : IsInterior labels P) (hσ : σ.Perm labels)
    (hτ : τ.Perm labels) :
    ∃ limit : K, 0 < limit ∧ ∀ ε, 0 ≤ ε → ε ≤ limit → ∃ Q, IsRankingDistribution labels Q ∧
      ∀ f, expectation Q f = expectation P f + ε * (f τ - f σ) := by
  obtain ⟨p, mem, pos⟩ : ∃ p, (σ, p) ∈ P ∧ 0 < p := Classical.byContradiction fun none => by
    have : probability P (· = σ) = 0 := sum_eq_zero fun (ρ, p) mem => by
      have := hP.nonneg _ mem
      grind only
    have := hP.pos σ hσ
    grind only
  refine ⟨p, pos, fun ε lower upper => ⟨(τ, ε) :: (σ, p - ε) :: P.erase (σ, p), ?_, fun f => ?_⟩⟩
  · refine ⟨⟨?_, ?_⟩, hP.nodup, ?_⟩
    · simp only [List.forall_mem_cons]
      exact ⟨lower, by grind only, fun entry mem => hP.nonneg entry (List.mem_of_mem_erase mem)⟩
    · rw [← hP.total, sum_erase mem, sum_cons, sum_cons]; grind only
    · simp only [List.forall_mem_cons]
      exact ⟨hτ, hσ, fun entry mem => hP.perm entry (List.mem_of_mem_erase mem)⟩
  · simp only [expectation, sum_cons]
    rw [sum_erase mem]; grind only

/-- From an interior distribution, one can step both ways along v = (σ - τ) - (σ' - τ'). -/
theorem IsInterior.exists_opposite_steps {σ' τ' : Ranking} (hP : IsInterior labels P)
    (hσ : σ.Perm labels) (hτ : τ.Perm labels) (hσ' : σ'.Perm labels) (hτ' : τ'.Perm labels) :
    ∃ (ε : K) (forth back : Distribution K Ranking), 0 < ε ∧
      IsRankingDistribution labels forth ∧ IsRankingDistribution labels back ∧
      (∀ f, expectation forth f = expectation P f + ε * (f σ - f τ - (f σ' - f τ'))) ∧
      (∀ f, expectation back f = expectation P f - ε * (f σ - f τ - (f σ' - f τ'))) := by
  obtain ⟨a, ha, to_σ⟩ := hP.exists_shift hτ hσ
  obtain ⟨b, hb, to_τ⟩ := hP.exists_shift hσ hτ
  obtain ⟨c, hc, to_σ'⟩ := hP.exists_shift hτ' hσ'
  obtain ⟨d, hd, to_τ'⟩ := hP.exists_shift hσ' hτ'
  obtain ⟨ε, mem, least⟩ := exists_least id (List.cons_ne_nil a [b, c, d])
  have pos : 0 < ε := by
    simp only [List.mem_cons, List.not_mem_nil, or_false] at mem
    rcases mem with rfl | rfl | rfl | rfl <;> assumption
  obtain ⟨A, hA, mean_A⟩ := to_σ ε (Std.le_of_lt pos) (least a (by simp))
  obtain ⟨B, hB, mean_B⟩ := to_τ ε (Std.le_of_lt pos) (least b (by simp))
  obtain ⟨C, hC, mean_C⟩ := to_σ' ε (Std.le_of_lt pos) (least c (by simp))
  obtain ⟨D, hD, mean_D⟩ := to_τ' ε (Std.le_of_lt pos) (least d (by simp))
  clear to_σ to_τ to_σ' to_τ' mem least
  have half : (0 : K) ≤ 1 / 2 ∧ (1 / 2 : K) ≤ 1 := by grind only
  refine ⟨ε / 2, _, _, by grind only, hA.mixture hD half.1 half.2, hB.mixture hC half.1 half.2,
    fun f => ?_, fun f => ?_⟩
  · rw [expectation_mixture, mean_A, mean_D]; grind only
  · rw [expectation_mixture, mean_B, mean_C]; grind only

end ExactRank
