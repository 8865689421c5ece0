import Proofs.Rankings

/-! # Swapping two neighbours in a ranking -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels front back : List Label} {σ τ : Ranking}
  {a b c : Label}

theorem perm_swap_neighbours (perm : (front ++ a :: b :: back).Perm labels) :
    (front ++ b :: a :: back).Perm labels :=
  ((List.Perm.swap a b back).append_left front).trans perm

/-- What no swap of neighbours changes is the same for all rankings. -/
theorem eq_of_swap_neighbours {α : Type} (f : Ranking → α)
    (same : ∀ front a b back, (front ++ a :: b :: back).Perm labels →
      f (front ++ a :: b :: back) = f (front ++ b :: a :: back))
    (perm : τ.Perm labels) : f τ = f labels := by
  have behind {σ ρ : Ranking} (h : σ.Perm ρ) :
      ∀ front, (front ++ σ).Perm labels → f (front ++ σ) = f (front ++ ρ) := by
    induction h with
    | nil => simp
    | cons a _ ih => exact fun front => by simpa using ih (front ++ [a])
    | swap a b back => exact fun front => same front b a back
    | trans h _ first second =>
      exact fun front whole =>
        (first front whole).trans (second front ((h.symm.append_left front).trans whole))
  exact behind perm [] perm

theorem precedes_cons :
    (precedes (c :: σ) a b : K) = if b = c then 0 else if a = c then 1 else precedes σ a b := by
  have : Before (c :: σ) a b ↔ b ≠ c ∧ (a = c ∨ Before σ a b) := by grind [position]
  simp only [precedes, this]
  by_cases b = c <;> by_cases a = c <;> simp [*]

/-- A swap of neighbours changes the order of no other pair, wherever the two stand. -/
theorem precedes_swap_neighbours (nodup : (front ++ a :: b :: back).Nodup) (x y : Label) :
    (precedes (front ++ a :: b :: back) x y - precedes (front ++ b :: a :: back) x y : K) =
      if x = a ∧ y = b then 1 else if x = b ∧ y = a then -1 else 0 := by
  induction front with
  | nil =>
    have : a ≠ b := by simp_all
    simp only [List.nil_append, precedes_cons]
    grind only
  | cons c front ih =>
    have : c ≠ a ∧ c ≠ b := by simp_all
    have := ih nodup.of_cons
    simp only [List.cons_append, precedes_cons]
    grind only

theorem sum_pairs_swap_neighbours (w : Label → Label → K) :
    sum_pairs (front ++ a :: b :: back) w - sum_pairs (front ++ b :: a :: back) w =
      w a b - w b a := by
  induction front <;> simp [sum_append] <;> grind only

end ExactRank
