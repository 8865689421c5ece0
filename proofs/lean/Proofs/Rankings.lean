import Proofs.Sums

/-! # Positions, the list of all rankings, and what it means to be in `sort_by` or `minimizers` -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {a b c : Label}

@[simp] theorem position_cons_self : position (a :: σ) a = 1 := by simp [position]

theorem position_cons_of_ne (h : a ≠ b) : position (a :: σ) b = position σ b + 1 := by
  grind [position]

theorem position_pos : 0 < position σ a := Nat.succ_pos _

theorem position_le_length (h : a ∈ σ) : position σ a ≤ σ.length := List.idxOf_lt_length_of_mem h

theorem eq_of_position_eq (mem : a ∈ σ) (h : position σ a = position σ b) : a = b := by
  induction σ <;> grind [position]

theorem before_or_before (mem : a ∈ σ) (h : a ≠ b) : Before σ a b ∨ Before σ b a := by
  have := eq_of_position_eq (b := b) mem
  grind

theorem pairwise_before (nodup : σ.Nodup) : σ.Pairwise (Before σ) := by
  rw [List.pairwise_iff_getElem]
  intro i j _ _ h
  simpa [Before, position, nodup.idxOf_getElem] using h

/-- What holds of all pairs in order holds of any a before b. -/
theorem rel_of_before {r : Label → Label → Prop} (h : σ.Pairwise r) (mem : b ∈ σ)
    (before : Before σ a b) : r a b := by
  induction h <;> grind [position]

/-- To prove a statement of all pairs in order, take two distinct members. -/
theorem pairwise_of_before {r : Label → Label → Prop} (nodup : σ.Nodup)
    (h : ∀ a ∈ σ, ∀ b ∈ σ, a ≠ b → Before σ a b → r a b) : σ.Pairwise r :=
  (pairwise_before nodup).imp_of_mem fun ha hb before => h _ ha _ hb (by grind) before

theorem mem_arrangements {k : Nat} (h : labels.length = k) :
    σ ∈ arrangements k labels ↔ σ.Perm labels := by
  induction k generalizing labels σ with
  | zero => simp_all [arrangements]
  | succ k ih =>
    cases σ with
    | nil => simp [arrangements]; grind
    | cons a σ =>
      have := fun (mem : a ∈ labels) => @ih (labels.erase a) σ (by grind)
      simp [arrangements, List.cons_perm_iff_perm_erase]; grind

theorem mem_all_rankings : σ ∈ all_rankings labels ↔ σ.Perm labels := mem_arrangements rfl

theorem nodup_arrangements {k : Nat} (nodup : labels.Nodup) : (arrangements k labels).Nodup := by
  induction k generalizing labels with
  | zero => simp [arrangements]
  | succ k ih =>
    refine List.pairwise_flatMap.mpr ⟨fun a _ => ?_, nodup.imp (by grind)⟩
    exact List.pairwise_map.mpr ((ih (nodup.erase a)).imp (by simp))

theorem nodup_all_rankings (nodup : labels.Nodup) : (all_rankings labels).Nodup :=
  nodup_arrangements nodup

theorem mem_sort_by {score : Label → K} :
    σ ∈ sort_by labels score ↔ σ.Perm labels ∧ σ.Pairwise fun a b => score a ≥ score b := by
  simp [sort_by, mem_all_rankings]

theorem mem_minimizers {cost : Ranking → K} :
    σ ∈ minimizers labels cost ↔
      σ.Perm labels ∧ ∀ τ : Ranking, τ.Perm labels → cost σ ≤ cost τ := by
  simp [minimizers, mem_all_rankings]

theorem exists_mem_sort_by (labels : List Label) (score : Label → K) :
    ∃ σ, σ ∈ sort_by labels score := by
  refine ⟨labels.mergeSort fun a b => score a ≥ score b,
    mem_sort_by.mpr ⟨List.mergeSort_perm .., ?_⟩⟩
  exact (List.pairwise_mergeSort (by grind) (by grind) labels).imp (by simp)

/-- A list that is not empty has a member of least cost. -/
theorem exists_least {α : Type} (cost : α → K) {l : List α} (h : l ≠ []) :
    ∃ x ∈ l, ∀ y ∈ l, cost x ≤ cost y := by
  induction l with
  | nil => contradiction
  | cons x l ih =>
    by_cases empty : l = []
    · simp [empty]
    · obtain ⟨y, _, _⟩ := ih empty
      by_cases cost x ≤ cost y
      · exact ⟨x, by grind⟩
      · exact ⟨y, by grind⟩

theorem exists_mem_minimizers (labels : List Label) (cost : Ranking → K) :
    ∃ σ, σ ∈ minimizers labels cost := by
  have := exists_least cost (List.ne_nil_of_mem (mem_all_rankings.mpr (.refl labels)))
  simpa [minimizers] using this

end ExactRank
