import Proofs.Characterisation.Neighbours

/-!
# Affine functions of a ranking

A function is affine exactly if swapping two neighbours changes it by an amount that depends on
those two labels alone.
-/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ ρ π : Ranking} {f g : Ranking → K}
  {loss : Ranking → Ranking → K}

theorem Affine.congr (h : Affine labels f) (same : ∀ τ : Ranking, τ.Perm labels → f τ = g τ) :
    Affine labels g :=
  have ⟨c, w, form⟩ := h
  ⟨c, w, fun τ perm => same τ perm ▸ form τ perm⟩

theorem Affine.sub (hf : Affine labels f) (hg : Affine labels g) :
    Affine labels fun τ => f τ - g τ := by
  obtain ⟨c, w, hf⟩ := hf
  obtain ⟨d, v, hg⟩ := hg
  refine ⟨c - d, fun a b => w a b - v a b, fun τ perm => ?_⟩
  have distribute (x y z : K) : (x - y) * z = x * z - y * z := by grind only
  simp only [hf τ perm, hg τ perm, distribute, sum_sub]
  grind only

theorem Equivalent.symm (h : Equivalent labels loss σ ρ) : Equivalent labels loss ρ σ :=
  ((h.sub h).sub h).congr fun _ _ => by grind only

theorem Equivalent.trans (first : Equivalent labels loss σ ρ)
    (second : Equivalent labels loss ρ π) : Equivalent labels loss σ π :=
  (first.sub second.symm).congr fun _ _ => by grind only

theorem sum_pairs_eq_sum_precedes (nodup : labels.Nodup) (perm : τ.Perm labels)
    (w : Label → Label → K) :
    sum_pairs τ w = ∑ a ∈ labels, ∑ b ∈ labels, w a b * precedes τ a b := by
  simp only [← sum_perm perm]
  rw [sum_sum_eq_sum_pairs, sum_eq_zero fun _ _ => by grind [precedes],
    Lean.Grind.AddCommMonoid.zero_add]
  exact sum_pairs_congr ((pairwise_before (perm.symm.nodup nodup)).imp (by grind [precedes]))

/-- An affine function is a constant plus a weight for each pair that `τ` orders unlike `σ`. -/
theorem affine_iff_discordant (nodup : labels.Nodup) (perm : σ.Perm labels) :
    Affine labels f ↔ ∃ (c : K) (w : Label → Label → K), ∀ τ : Ranking, τ.Perm labels →
      f τ = c + ∑ a ≻ b ∈ σ, w a b * precedes τ b a := by
  constructor
  · rintro ⟨c, w, form⟩
    refine ⟨c + sum_pairs σ w, fun a b => w b a - w a b, fun τ hτ => ?_⟩
    simp only [form τ hτ, ← sum_perm perm]
    rw [sum_sum_eq_sum_pairs, sum_eq_zero fun _ _ => by grind [precedes],
      Lean.Grind.AddCommMonoid.zero_add, Lean.Grind.Semiring.add_assoc, ← sum_pairs_add]
    congr 1
    refine sum_pairs_congr (pairwise_of_before (perm.symm.nodup nodup) fun a ha b _ differ _ => ?_)
    have := before_or_before ((perm.trans hτ.symm).subset ha) differ
    grind only [precedes]
  · rintro ⟨c, w, form⟩
    refine ⟨c, fun b a => w a b * precedes σ a b, fun τ hτ => ?_⟩
    rw [form τ hτ, sum_pairs_eq_sum_precedes nodup perm, sum_comm]
    congr 1
    exact sum_congr fun _ _ => sum_congr fun _ _ => by grind only

/-- Swapping the neighbours a and b changes `f` by the same amount wherever they stand. -/
def SwapsAlike (labels : List Label) (f : Ranking → K) : Prop :=
  ∀ a b front back front' back',
    (front ++ a :: b :: back).Perm labels → (front' ++ a :: b :: back').Perm labels →
    f (front ++ a :: b :: back) - f (front ++ b :: a :: back) =
      f (front' ++ a :: b :: back') - f (front' ++ b :: a :: back')

theorem swapsAlike_precedes (nodup : labels.Nodup) (x y : Label) :
    SwapsAlike labels fun τ => (precedes τ x y : K) := by
  intro a b front back front' back' perm perm'
  simp only [precedes_swap_neighbours (perm.symm.nodup nodup),
    precedes_swap_neighbours (perm'.symm.nodup nodup)]

theorem Affine.swapsAlike (nodup : labels.Nodup) (h : Affine labels f) : SwapsAlike labels f := by
  intro a b front back front' back' perm perm'
  obtain ⟨c, w, form⟩ := h
  have difference {σ τ : Ranking} (hσ : σ.Perm labels) (hτ : τ.Perm labels) :
      f σ - f τ = ∑ x ∈ labels, ∑ y ∈ labels, w x y * (precedes σ x y - precedes τ x y) := by
    have distribute (x y z : K) : x * (y - z) = x * y - x * z := by grind only
    simp only [form σ hσ, form τ hτ, distribute, sum_sub]
    grind only
  rw [difference perm (perm_swap_neighbours perm), difference perm' (perm_swap_neighbours perm')]
  simp only [swapsAlike_precedes nodup _ _ a b front back front' back' perm perm']

/-- Measure each swap at the top of a ranking, and subtract those amounts. No swap of neighbours
changes what is left, so it is constant. -/
theorem SwapsAlike.affine (nodup : labels.Nodup) (h : SwapsAlike labels f) : Affine labels f := by
  let w (a b : Label) : K := f (a :: b :: (labels.erase a).erase b)
  refine ⟨f labels - sum_pairs labels w, w, fun τ perm => ?_⟩
  suffices f τ - sum_pairs τ w = f labels - sum_pairs labels w by
    rw [← this, ← sum_pairs_eq_sum_precedes nodup perm]; grind only
  refine eq_of_swap_neighbours (fun τ => f τ - sum_pairs τ w) (fun front a b back perm => ?_) perm
  have moved : (a :: b :: (front ++ back)).Perm labels :=
    (List.perm_append_comm_assoc [a, b] front back).trans perm
  have on_top : (a :: b :: (labels.erase a).erase b).Perm labels := by
    refine .trans (.cons a (.cons b ?_)) moved
    simpa using (moved.symm.erase a).erase b
  have alike := h a b front back [] _ perm on_top
  have amount : w a b - w b a = f (front ++ a :: b :: back) - f (front ++ b :: a :: back) := by
    simp only [alike, w, List.nil_append, List.erase_comm b a]
  rw [← sum_pairs_swap_neighbours (front := front) (back := back)] at amount
  grind only

end ExactRank
