import Proofs.Characterisation.Corollary

/-! # From one example with few labels to every larger set of labels -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {loss : Ranking → Ranking → Nat}

/-- The loss depends neither on names nor on a label that both rankings put first. -/
structure Lifts (loss : Ranking → Ranking → Nat) : Prop where
  rename : ∀ {rename : Label → Label} {σ τ : Ranking}, rename.Injective → τ.Nodup → σ.Perm τ →
    loss (σ.map rename) (τ.map rename) = loss σ τ
  cons : ∀ {a : Label} {σ τ : Ranking}, (a :: τ).Nodup → σ.Perm τ →
    loss (a :: σ) (a :: τ) = loss σ τ

theorem Lifts.ignoresNames (h : Lifts loss) (nodup : labels.Nodup) :
    IgnoresNames (K := K) labels (loss · ·) := fun _ injective _ _ _ hσ hτ =>
  congrArg Nat.cast (h.rename injective (hτ.symm.nodup nodup) (hσ.trans hτ.symm))

theorem Lifts.append (h : Lifts loss) {top σ τ : Ranking} (nodup : (top ++ τ).Nodup)
    (perm : σ.Perm τ) : loss (top ++ σ) (top ++ τ) = loss σ τ := by
  induction top with
  | nil => rfl
  | cons a top ih => exact (h.cons nodup (perm.append_left top)).trans (ih nodup.of_cons)

/-- Suppose that swapping the neighbours 0 and 1 changes the loss of `σ` by one amount at the top of
a ranking and by another at the bottom. Then no larger set of labels lets it be minimised: rename
the example into the last few labels, and keep the others first. -/
theorem Lifts.not_minimizable (h : Lifts loss) (rest : List Label)
    (distinct : (0 :: 1 :: rest).Nodup)
    (unlike : let σ := 0 :: 1 :: rest
      loss σ (0 :: 1 :: rest) + loss σ (rest ++ [1, 0]) ≠
        loss σ (1 :: 0 :: rest) + loss σ (rest ++ [0, 1]))
    (nodup : labels.Nodup) (enough : rest.length + 2 ≤ labels.length) :
    ¬ Minimizable (K := K) labels (loss · ·) := by
  intro minimizable
  let k := labels.length - (rest.length + 2)
  obtain ⟨rename, injective, renamed⟩ :=
    exists_rename (τ := labels.drop k) distinct (nodup.sublist (List.drop_sublist ..))
      (by simp only [List.length_cons, List.length_drop]; omega)
  have whole : labels.take k ++ (0 :: 1 :: rest).map rename = labels := by
    rw [renamed, List.take_append_drop]
  generalize labels.take k = top at whole
  have lift {τ : Ranking} (perm : τ.Perm (0 :: 1 :: rest)) : (top ++ τ.map rename).Perm labels :=
    whole ▸ (perm.map rename).append_left top
  have value {τ : Ranking} (perm : τ.Perm (0 :: 1 :: rest)) :
      loss (0 :: 1 :: rest) τ = loss labels (top ++ τ.map rename) := by
    rw [← whole, h.append ((lift perm).symm.nodup nodup) (perm.symm.map rename),
      h.rename injective (perm.symm.nodup distinct) perm.symm]
  have bottom : (rest ++ [0, 1]).Perm (0 :: 1 :: rest) := List.perm_append_comm
  have alike := (h.ignoresNames nodup).swapsAlike nodup minimizable (.refl labels)
    (rename 0) (rename 1) top (rest.map rename) (top ++ rest.map rename) []
    (lift (.refl _)) (by simpa using lift bottom)
  simp only [value (.refl _), value (.swap 0 1 rest), value bottom,
    value (perm_swap_neighbours bottom)] at unlike
  simp only [List.map_cons, List.map_nil, List.map_append, List.append_assoc] at unlike alike
  have cancel {p q r s : Nat} (equal : (p - q : K) = r - s) : p + s = q + r := by
    simp only [Nat.le_antisymm_iff, ← cast_le (K := K), cast_add]
    clear lift value; grind only
  exact unlike (cancel alike)

end ExactRank
