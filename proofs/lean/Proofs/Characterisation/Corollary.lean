import Proofs.Characterisation.General
import Proofs.Characterisation.Renaming

/-! # Losses that ignore the labels' names -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels front back : List Label} {loss : Ranking → Ranking → K}
  {σ : Ranking} {a b : Label}

theorem swap_perm_of_neighbours (nodup : labels.Nodup)
    (perm : (front ++ a :: b :: back).Perm labels) : (swap labels a b).Perm labels :=
  swap_perm nodup (perm.subset (by simp)) (perm.subset (by simp))

/-- All predictions tie under the uniform distribution. -/
theorem IgnoresNames.optimal_uniform (nodup : labels.Nodup) (h : IgnoresNames labels loss)
    (perm : σ.Perm labels) : σ ∈ risk_minimizers labels (uniform labels) loss := by
  have tie {σ : Ranking} (perm : σ.Perm labels) :
      sum (all_rankings labels) (loss σ) = sum (all_rankings labels) (loss labels) := by
    refine eq_of_swap_neighbours (fun σ => sum _ (loss σ)) (fun front a b back perm => ?_) perm
    have names := swap_perm_of_neighbours nodup perm
    rw [← sum_perm (f := loss (front ++ b :: a :: back)) (map_swap_all_rankings nodup names),
      sum_map, ← swap_neighbours (perm.symm.nodup nodup)]
    exact sum_congr fun τ mem =>
      (h _ transpose_injective names _ τ perm (mem_all_rankings.mp mem)).symm
  refine mem_minimizers.mpr ⟨perm, fun ρ hρ => ?_⟩
  simp only [expected_loss, expectation_uniform, tie perm, tie hρ, Std.le_refl]

/-- All predictions are equivalent, so the gap between the effects of swapping a and b in two places
is the same for all of them. Exchanging the names a and b negates that gap, so it is 0. -/
theorem IgnoresNames.swapsAlike (nodup : labels.Nodup) (h : IgnoresNames labels loss)
    (minimizable : Minimizable labels loss) (hσ : σ.Perm labels) : SwapsAlike labels (loss σ) := by
  intro a b front back front' back' perm perm'
  have names := swap_perm_of_neighbours nodup perm
  have equivalent : Equivalent labels loss σ (swap σ a b) :=
    minimizable.sharesOptima.tiesAreEquivalent _ (uniform_isInterior nodup)
      _ (h.optimal_uniform nodup hσ) _ (h.optimal_uniform nodup ((hσ.map _).trans names))
  have renamed {front back : Ranking} (perm : (front ++ a :: b :: back).Perm labels) :
      loss (swap σ a b) (front ++ b :: a :: back) = loss σ (front ++ a :: b :: back) ∧
      loss (swap σ a b) (front ++ a :: b :: back) = loss σ (front ++ b :: a :: back) := by
    have first := h _ transpose_injective names σ _ hσ perm
    have second := h _ transpose_injective names σ _ hσ (perm_swap_neighbours perm)
    rw [← swap_neighbours (perm.symm.nodup nodup)] at second ⊢
    exact ⟨first, by simpa only [← swap_eq_map, swap_swap] using second⟩
  have alike := Affine.swapsAlike nodup equivalent a b front back front' back' perm perm'
  simp only [renamed perm, renamed perm'] at alike
  clear renamed; grind only

theorem minimizable_of_affine (nodup : labels.Nodup)
    (affine : ∀ σ : Ranking, σ.Perm labels → Affine labels (loss σ)) : Minimizable labels loss :=
  (minimizable_iff_tiesAreEquivalent nodup).mpr fun _ _ σ hσ ρ hρ =>
    (affine σ (mem_minimizers.mp hσ).1).sub (affine ρ (mem_minimizers.mp hρ).1)

theorem minimizable_of_weighted_kendall (nodup : labels.Nodup) (c : K) (w : Nat → Nat → K)
    (form : ∀ σ τ : Ranking, σ.Perm labels → τ.Perm labels →
      loss σ τ = c + weighted_kendall w σ τ) :
    Minimizable labels loss :=
  minimizable_of_affine nodup fun σ hσ =>
    (affine_iff_discordant nodup hσ).mpr ⟨c, _, fun τ => form σ τ hσ⟩

theorem weighted_kendall_ignoresNames (w : Nat → Nat → K) :
    IgnoresNames labels (weighted_kendall w) :=
  fun _ injective _ _ _ _ _ => weighted_kendall_map injective w

theorem weighted_kendall_minimizable (nodup : labels.Nodup) (w : Nat → Nat → K) :
    Minimizable labels (weighted_kendall w) :=
  minimizable_of_weighted_kendall nodup 0 w fun _ _ _ _ => by grind only

theorem weighted_kendall_one (σ τ : Ranking) :
    weighted_kendall (fun _ _ => (1 : K)) σ τ = kendall σ τ := by
  simp only [weighted_kendall, kendall, cast_sum_pairs, cast_ite, cast_one, cast_zero, precedes,
    Lean.Grind.Semiring.one_mul]

/-- Find the weights for the prediction `labels`. Renaming carries them to every other. -/
theorem minimizable_iff_weighted_kendall (nodup : labels.Nodup) (h : IgnoresNames labels loss) :
    Minimizable labels loss ↔ ∃ (c : K) (w : Nat → Nat → K),
      ∀ σ τ : Ranking, σ.Perm labels → τ.Perm labels → loss σ τ = c + weighted_kendall w σ τ := by
  refine ⟨fun minimizable => ?_, fun ⟨c, w, form⟩ => minimizable_of_weighted_kendall nodup c w form⟩
  obtain ⟨c, w, form⟩ := (affine_iff_discordant nodup (.refl labels)).mp
    ((h.swapsAlike nodup minimizable (.refl labels)).affine nodup)
  have label_at {a : Label} (mem : a ∈ labels) : labels.getD (position labels a - 1) 0 = a := by
    simp [position, List.idxOf_lt_length_of_mem mem]
  refine ⟨c, fun i j => w (labels.getD (i - 1) 0) (labels.getD (j - 1) 0), fun σ τ hσ hτ => ?_⟩
  obtain ⟨rename, injective, renamed⟩ := exists_rename (hσ.symm.nodup nodup) nodup hσ.length_eq
  have names : (labels.map rename).Perm labels := (hσ.symm.map rename).trans (.of_eq renamed)
  rw [← h rename injective names σ τ hσ hτ, ← weighted_kendall_map injective, renamed,
    form _ ((hτ.map rename).trans names)]
  congr 1
  exact sum_pairs_congr <| List.pairwise_of_forall_mem_list fun a ha b hb => by
    simp only [label_at ha, label_at hb]

end ExactRank
