import Proofs.Edits.Fewest
import Proofs.Edits.Swaps

/-! # Selection sort makes the fewest swaps -/

namespace ExactRank

variable {σ τ : Ranking} {a b : Label}

/-- The number of swaps with which selection sort turns `σ` into `τ`, in m² steps. -/
def selection_swaps (σ τ : Ranking) : Nat :=
  match σ, τ with
  | a :: σ, b :: τ => (if a = b then 0 else 1) + selection_swaps (swap σ a b) τ
  | _, _ => 0
termination_by structural τ

@[simp] theorem selection_swaps_self : selection_swaps τ τ = 0 := by
  induction τ <;> simp [selection_swaps, *]

theorem selection_swaps_le_length : selection_swaps σ τ ≤ τ.length := by
  fun_induction selection_swaps σ τ <;> grind

/-- One swap costs selection sort at most one more. Either it makes or undoes the sort's first swap,
or it can be put off until after that. -/
theorem selection_swaps_swap_le (x y : Label) :
    selection_swaps (swap σ x y) τ ≤ selection_swaps σ τ + 1 := by
  induction τ generalizing σ x y with
  | nil => simp [selection_swaps]
  | cons b τ ih =>
    cases σ with
    | nil => simp
    | cons a σ =>
      have moves_first (c : Label) : selection_swaps (swap (a :: σ) a c) (b :: τ) ≤
          selection_swaps (a :: σ) (b :: τ) + 1 := by
        by_cases undoes : a = b
        · simp [selection_swaps, undoes, swap_comm (a := c)]; grind
        by_cases makes : c = b
        · simp [selection_swaps, makes]; omega
        by_cases nothing : c = a
        · simp [nothing]
        have later : swap (swap σ a c) c b = swap (swap σ a b) a c := by
          simp only [swap_eq_map, List.map_map]
          exact List.map_congr_left (by grind [transpose])
        simpa [selection_swaps, undoes, makes, later, Nat.add_assoc] using ih a c
      by_cases hx : x = a
      · exact hx ▸ moves_first y
      by_cases hy : y = a
      · exact swap_comm ▸ hy ▸ moves_first x
      have stays : transpose x y a = a := by grind [transpose]
      have later : swap (swap σ x y) a b = swap (swap σ a b) (transpose a b x) (transpose a b y) :=
        map_swap transpose_injective
      simpa [selection_swaps, stays, later, Nat.add_assoc] using ih _ _

theorem mem_of_mem_pairs : ∀ x ∈ pairs σ, x.1 ∈ σ ∧ x.2 ∈ σ :=
  (forall_pairs (r := fun a b => a ∈ σ ∧ b ∈ σ)).mpr
    (List.pairwise_of_forall_mem_list fun _ ha _ hb => ⟨ha, hb⟩)

/-- The first swap that selection sort makes leaves it fewer to make. -/
theorem exists_swap_closer (nodup : σ.Nodup) (perm : σ.Perm τ) (differ : σ ≠ τ) :
    ∃ x ∈ pairs σ, selection_swaps (swap σ x.1 x.2) τ < selection_swaps σ τ := by
  induction σ generalizing τ with
  | nil => exact absurd perm.nil_eq differ
  | cons a σ ih =>
    obtain ⟨b, τ, rfl⟩ := List.exists_cons_of_length_eq_add_one perm.length_eq.symm
    by_cases same : a = b
    · subst same
      obtain ⟨x, mem, closer⟩ := ih nodup.of_cons perm.cons_inv (by simpa using differ)
      have stays : transpose x.1 x.2 a = a := by
        have := mem_of_mem_pairs x mem
        have := (List.nodup_cons.mp nodup).1
        grind only [transpose]
      exact ⟨x, by simp [pairs, mem], by simpa [selection_swaps, stays] using closer⟩
    · have : b ∈ σ := by simpa [Ne.symm same] using perm.mem_iff (a := b)
      exact ⟨(a, b), by simp [pairs, this], by simp [selection_swaps, same]⟩

theorem selection_swaps_counts (nodup : τ.Nodup) : CountsEdits swaps τ (selection_swaps · τ) where
  perm σ perm := List.forall_mem_map.mpr fun x mem =>
    have ⟨first, second⟩ := mem_of_mem_pairs x mem
    (swap_perm (perm.symm.nodup nodup) first second).trans perm
  target := selection_swaps_self
  le_succ σ _ := List.forall_mem_map.mpr fun (a, b) _ => by
    simpa using selection_swaps_swap_le (σ := swap σ a b) a b
  progress σ perm differ :=
    have ⟨_, mem, closer⟩ := exists_swap_closer (perm.symm.nodup nodup) perm differ
    ⟨_, List.mem_map_of_mem mem, closer⟩
  le_length _ perm := perm.length_eq ▸ selection_swaps_le_length

theorem cayley_eq_selection_swaps (nodup : τ.Nodup) (perm : σ.Perm τ) :
    cayley σ τ = selection_swaps σ τ :=
  (selection_swaps_counts nodup).fewest_edits_eq perm

end ExactRank
