import Proofs.Rankings

/-! # How to recognise the fewest edits -/

namespace ExactRank

variable {edits : Ranking → List Ranking} {σ τ : Ranking} {count : Ranking → Nat}

/-- `count` measures the way to `τ`: no edit lowers it by more than 1, and short of `τ` some edit
does lower it. -/
structure CountsEdits (edits : Ranking → List Ranking) (τ : Ranking) (count : Ranking → Nat) :
    Prop where
  perm : ∀ σ : Ranking, σ.Perm τ → ∀ edited ∈ edits σ, edited.Perm τ
  target : count τ = 0
  le_succ : ∀ σ : Ranking, σ.Perm τ → ∀ edited ∈ edits σ, count σ ≤ count edited + 1
  progress : ∀ σ : Ranking, σ.Perm τ → σ ≠ τ → ∃ edited ∈ edits σ, count edited < count σ
  le_length : ∀ σ : Ranking, σ.Perm τ → count σ ≤ σ.length

namespace CountsEdits

theorem le_of_reaches (h : CountsEdits edits τ count) (perm : σ.Perm τ) {k : Nat}
    (path : reaches edits k σ τ) : count σ ≤ k := by
  induction k generalizing σ with
  | zero => simp [show σ = τ by simpa [reaches] using path, h.target]
  | succ k ih =>
    obtain ⟨edited, mem, rest⟩ := List.any_eq_true.mp path
    exact Nat.le_trans (h.le_succ σ perm edited mem)
      (Nat.succ_le_succ (ih (h.perm σ perm edited mem) rest))

theorem reaches_count (h : CountsEdits edits τ count) (perm : σ.Perm τ) :
    reaches edits (count σ) σ τ := by
  induction value : count σ using Nat.strongRecOn generalizing σ with | _ k ih
  by_cases done : σ = τ
  · simp [← value, done, h.target, reaches]
  · obtain ⟨edited, mem, closer⟩ := h.progress σ perm done
    have := h.le_succ σ perm edited mem
    obtain rfl : k = count edited + 1 := by omega
    exact List.any_eq_true.mpr ⟨edited, mem, ih _ (by omega) (h.perm σ perm edited mem) rfl⟩

theorem fewest_edits_eq (h : CountsEdits edits τ count) (perm : σ.Perm τ) :
    fewest_edits edits σ τ = count σ := by
  have fewer (k : Nat) (less : k < count σ) : reaches edits k σ τ = false :=
    Bool.eq_false_iff.mpr fun path => Nat.not_le_of_lt less (h.le_of_reaches perm path)
  rcases Nat.lt_or_eq_of_le (h.le_length σ perm) with found | exhausted
  · exact (List.findIdx_eq (by simpa using found)).mpr (by simpa [h.reaches_count perm] using fewer)
  · rw [fewest_edits, List.findIdx_eq_length.mpr] <;> grind

/-- `fewest_edits` edits are enough, and no fewer are. -/
theorem fewest (h : CountsEdits edits τ count) (perm : σ.Perm τ) :
    reaches edits (fewest_edits edits σ τ) σ τ ∧
      ∀ k, reaches edits k σ τ → fewest_edits edits σ τ ≤ k := by
  rw [h.fewest_edits_eq perm]
  exact ⟨h.reaches_count perm, fun _ => h.le_of_reaches perm⟩

end CountsEdits

end ExactRank
