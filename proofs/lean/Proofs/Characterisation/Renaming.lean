import Proofs.Edits.Swaps

/-! # Renaming labels -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels front back : List Label} {σ τ : Ranking} {a b : Label}
  {rename : Label → Label}

/-- Any ranking can be renamed into any other of its length. -/
theorem exists_rename (hσ : σ.Nodup) (hτ : τ.Nodup) (length : σ.length = τ.length) :
    ∃ rename : Label → Label, rename.Injective ∧ σ.map rename = τ := by
  induction σ generalizing τ with
  | nil => exact ⟨id, Function.injective_id, (List.eq_nil_of_length_eq_zero length.symm).symm⟩
  | cons a σ ih =>
    obtain ⟨b, τ, rfl⟩ := List.exists_cons_of_length_eq_add_one length.symm
    obtain ⟨rename, injective, rfl⟩ := ih hσ.of_cons hτ.of_cons (by simpa using length)
    refine ⟨transpose (rename a) b ∘ rename, transpose_injective.comp injective, ?_⟩
    rw [← List.map_map, ← swap_eq_map, List.map_cons, swap_cons, transpose_left,
      swap_of_not_mem (List.nodup_cons.mp (nodup_map injective hσ)).1 (List.nodup_cons.mp hτ).1]

theorem position_map (injective : rename.Injective) :
    position (σ.map rename) (rename a) = position σ a := by
  induction σ with
  | nil => rfl
  | cons b σ ih =>
    by_cases same : b = a
    · simp [same]
    · rw [List.map_cons, position_cons_of_ne same, position_cons_of_ne (injective.ne same), ih]

theorem weighted_kendall_map (injective : rename.Injective) (w : Nat → Nat → K) :
    weighted_kendall w (σ.map rename) (τ.map rename) = weighted_kendall w σ τ := by
  have renamed (F : Label → Label → K) :
      sum_pairs (σ.map rename) F = ∑ a ≻ b ∈ σ, F (rename a) (rename b) := by
    induction σ <;> simp [sum_map, *]
  simp only [weighted_kendall, renamed, precedes, Before, position_map injective]

theorem swap_neighbours (nodup : (front ++ a :: b :: back).Nodup) :
    swap (front ++ a :: b :: back) a b = front ++ b :: a :: back := by
  have := (List.perm_append_comm_assoc front [a, b] back).nodup nodup
  simp only [List.cons_append, List.nil_append, List.nodup_cons, List.mem_cons, List.mem_append,
    not_or] at this
  simp [swap_of_not_mem, this]

/-- Exchanging two names only reorders the list of all rankings. -/
theorem map_swap_all_rankings (nodup : labels.Nodup) (names : (swap labels a b).Perm labels) :
    ((all_rankings labels).map (swap · a b)).Perm (all_rankings labels) := by
  have distinct := nodup_all_rankings nodup
  have closed {τ : Ranking} (mem : τ ∈ all_rankings labels) : swap τ a b ∈ all_rankings labels :=
    mem_all_rankings.mpr (((mem_all_rankings.mp mem).map _).trans names)
  refine (List.perm_ext_iff_of_nodup (distinct.map _ fun σ τ differ same => ?_) distinct).mpr ?_
  · exact differ (by simpa using congrArg (swap · a b) same)
  · exact fun τ => ⟨List.forall_mem_map.mpr (fun _ => closed) τ,
      fun mem => List.mem_map.mpr ⟨_, closed mem, swap_swap⟩⟩

end ExactRank
