import Proofs.Edits.Fewest
import Proofs.Edits.Subsequences

/-! # The fewest moves move each label outside a longest common subsequence once -/

namespace ExactRank

open scoped List

variable {σ τ edited common : Ranking} {a : Label}

/-- A move cuts the other labels in two, and puts the label between the parts. -/
theorem mem_moves : edited ∈ moves σ ↔
    ∃ a ∈ σ, ∃ front back, σ.erase a = front ++ back ∧ edited = front ++ a :: back := by
  have insert (a : Label) (front back : Ranking) :
      (front ++ back).insertIdx front.length a = front ++ a :: back := by
    induction front <;> simp [*]
  simp only [moves, List.mem_flatMap, List.mem_map, List.mem_range]
  refine exists_congr fun a => and_congr_right fun mem => ?_
  have length := (List.perm_cons_erase mem).length_eq
  generalize σ.erase a = others at length
  constructor
  · rintro ⟨i, within, rfl⟩
    refine ⟨others.take i, others.drop i, by simp, ?_⟩
    rw [← insert, List.take_append_drop, List.length_take_of_le (by grind)]
  · rintro ⟨front, back, rfl, rfl⟩
    exact ⟨front.length, by grind, insert ..⟩

theorem perm_of_mem_moves (move : edited ∈ moves σ) : edited.Perm σ := by
  obtain ⟨a, mem, front, back, cut, rfl⟩ := mem_moves.mp move
  exact List.perm_middle.trans (cut ▸ List.perm_cons_erase mem).symm

/-- Without the label that moved, a common subsequence was one before the move. -/
theorem longest_common_move_le (nodup : σ.Nodup) (move : edited ∈ moves σ) :
    longest_common edited τ ≤ longest_common σ τ + 1 := by
  obtain ⟨common, left, right, length⟩ := exists_longest_common edited τ
  obtain ⟨a, -, front, back, cut, rfl⟩ := mem_moves.mp move
  have : a ∉ front ++ back := cut ▸ nodup.not_mem_erase
  have others : (front ++ a :: back).erase a = σ.erase a := by
    rw [cut, List.erase_append_right _ (by simp_all), List.erase_cons_head]
  have := le_longest_common ((others ▸ left.erase a).trans List.erase_sublist)
    (List.erase_sublist.trans right)
  have := List.le_length_erase (a := a) (l := common)
  omega

/-- A subsequence that is not the whole list has room for one more label. -/
theorem exists_longer_sublist (sub : common <+ τ) (differ : common ≠ τ) :
    ∃ front a back, common = front ++ back ∧ front ++ a :: back <+ τ := by
  induction sub with
  | slnil => contradiction
  | cons a sub => exact ⟨[], a, _, rfl, sub.cons_cons a⟩
  | cons_cons b _ ih =>
    obtain ⟨front, a, back, rfl, sub⟩ := ih (by simpa using differ)
    exact ⟨b :: front, a, back, rfl, sub.cons_cons b⟩

/-- Some move lengthens the longest common subsequence. -/
theorem exists_move_closer (nodup : τ.Nodup) (perm : σ.Perm τ) (differ : σ ≠ τ) :
    ∃ edited ∈ moves σ, longest_common σ τ < longest_common edited τ := by
  obtain ⟨common, left, right, length⟩ := exists_longest_common σ τ
  obtain ⟨front, a, back, rfl, longer⟩ := exists_longer_sublist right <| by
    rintro rfl; exact differ (left.eq_of_length perm.length_eq.symm).symm
  have new : a ∉ front ++ back :=
    (List.nodup_cons.mp (List.perm_middle.nodup (nodup.sublist longer))).1
  obtain ⟨before, after, cut, in_before, in_after⟩ :=
    List.append_sublist_iff.mp (List.erase_of_not_mem new ▸ left.erase a)
  have mem : a ∈ σ := perm.mem_iff.mpr (longer.subset (by simp))
  refine ⟨before ++ a :: after, mem_moves.mpr ⟨a, mem, _, _, cut, rfl⟩, ?_⟩
  have := le_longest_common (in_before.append (in_after.cons_cons a)) longer
  simp only [List.length_append, List.length_cons] at this length
  omega

theorem longest_common_counts (nodup : τ.Nodup) :
    CountsEdits moves τ fun σ => τ.length - longest_common σ τ where
  perm _ perm _ move := (perm_of_mem_moves move).trans perm
  target := Nat.sub_eq_zero_of_le (le_longest_common (.refl τ) (.refl τ))
  le_succ σ perm _ move := by
    have := longest_common_move_le (τ := τ) (perm.symm.nodup nodup) move
    omega
  progress σ perm differ := by
    obtain ⟨edited, move, closer⟩ := exists_move_closer nodup perm differ
    obtain ⟨common, -, right, _⟩ := exists_longest_common edited τ
    have := right.length_le
    exact ⟨edited, move, by omega⟩
  le_length _ perm := perm.length_eq ▸ Nat.sub_le ..

theorem ulam_eq_longest_common (nodup : τ.Nodup) (perm : σ.Perm τ) :
    ulam σ τ = τ.length - longest_common σ τ :=
  (longest_common_counts nodup).fewest_edits_eq perm

/-- The number of labels outside a longest common subsequence, in m² steps. -/
def labels_to_move (σ τ : Ranking) : Nat := τ.length - longest_common_by_table σ τ

theorem ulam_eq_labels_to_move (nodup : τ.Nodup) (perm : σ.Perm τ) :
    ulam σ τ = labels_to_move σ τ := by
  rw [ulam_eq_longest_common nodup perm, labels_to_move, longest_common_by_table_eq]

end ExactRank
