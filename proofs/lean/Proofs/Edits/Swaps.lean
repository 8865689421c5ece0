import Proofs.Rankings

/-! # Swapping two labels, as a renaming -/

namespace ExactRank

variable {σ : Ranking} {a b c : Label} {rename : Label → Label}

/-- The renaming that `swap` applies. -/
def transpose (a b c : Label) : Label := if c = a then b else if c = b then a else c

@[simp] theorem transpose_left : transpose a b a = b := by simp [transpose]

@[simp] theorem transpose_right : transpose a b b = a := by grind [transpose]

theorem transpose_injective : (transpose a b).Injective := by
  intro x y; grind [transpose]

theorem swap_eq_map : swap σ a b = σ.map (transpose a b) := rfl

@[simp] theorem swap_nil : swap [] a b = [] := rfl

@[simp] theorem swap_cons : swap (c :: σ) a b = transpose a b c :: swap σ a b := rfl

@[simp] theorem swap_append {τ : Ranking} : swap (σ ++ τ) a b = swap σ a b ++ swap τ a b :=
  List.map_append

theorem swap_comm : swap σ a b = swap σ b a := List.map_congr_left (by grind)

@[simp] theorem swap_self : swap σ a a = σ := by induction σ <;> simp <;> grind [transpose]

@[simp] theorem swap_swap : swap (swap σ a b) a b = σ := by
  induction σ <;> simp <;> grind [transpose]

theorem swap_of_not_mem (ha : a ∉ σ) (hb : b ∉ σ) : swap σ a b = σ := by
  induction σ <;> simp <;> grind [transpose]

theorem map_swap (injective : rename.Injective) :
    (swap σ a b).map rename = swap (σ.map rename) (rename a) (rename b) := by
  induction σ with
  | nil => rfl
  | cons c σ ih => simp [ih, transpose, injective.eq_iff, apply_ite rename]

theorem nodup_map (injective : rename.Injective) (nodup : σ.Nodup) : (σ.map rename).Nodup :=
  nodup.map rename fun _ _ => injective.ne

theorem swap_perm (nodup : σ.Nodup) (ha : a ∈ σ) (hb : b ∈ σ) : (swap σ a b).Perm σ := by
  refine (List.perm_ext_iff_of_nodup (nodup_map transpose_injective nodup) nodup).mpr fun c => ?_
  rw [List.mem_map]
  exact ⟨by grind [transpose], fun _ => ⟨transpose a b c, by grind [transpose]⟩⟩

end ExactRank
