import Proofs.Kendall

/-! # Copeland's rule under strict stochastic transitivity -/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {R : Relation K}
  {a b : Label}

/-- If no two labels tie, one ranking is sorted. -/
theorem sort_by_eq_singleton {score : Label → K} (nodup : labels.Nodup)
    (distinct : ∀ a ∈ labels, ∀ b ∈ labels, score a = score b → a = b) :
    ∃ σ, sort_by labels score = [σ] := by
  have ⟨σ, hσ⟩ := exists_mem_sort_by labels score
  have ⟨perm, sorted⟩ := mem_sort_by.mp hσ
  have only : ∀ τ ∈ sort_by labels score, τ = σ := fun τ hτ =>
    have ⟨permτ, sortedτ⟩ := mem_sort_by.mp hτ
    List.Perm.eq_of_pairwise (fun a b ha hb ge le =>
      distinct a (permτ.subset ha) b (perm.subset hb) (Std.le_antisymm le ge))
      sortedτ sorted (permτ.trans perm.symm)
  have once : (sort_by labels score).Nodup := (nodup_all_rankings nodup).filter _
  refine ⟨σ, List.perm_singleton.mp ((List.perm_ext_iff_of_nodup once (by simp)).mpr fun τ => ?_)⟩
  exact ⟨fun h => by simp [only τ h], fun h => List.mem_singleton.mp h ▸ hσ⟩

theorem margin_le_of_mem_pairs (mem : (a, b) ∈ pairs labels) :
    margin labels R ≤ abs (R a b - 1 / 2) := by
  unfold margin
  generalize pairs labels = l at mem
  induction l <;> grind

theorem mem_pairs_or (ha : a ∈ labels) (hb : b ∈ labels) (ne : a ≠ b) :
    (a, b) ∈ pairs labels ∨ (b, a) ∈ pairs labels := by
  induction labels <;> grind [pairs]

theorem of_mem_pairs (nodup : labels.Nodup) (mem : (a, b) ∈ pairs labels) :
    a ∈ labels ∧ b ∈ labels ∧ a ≠ b :=
  (forall_pairs (r := fun a b => a ∈ labels ∧ b ∈ labels ∧ a ≠ b)).mpr
    (nodup.imp_of_mem fun ha hb ne => ⟨ha, hb, ne⟩) _ mem

theorem margin_le (hR : IsReciprocal labels R) (ha : a ∈ labels) (hb : b ∈ labels) (ne : a ≠ b) :
    margin labels R ≤ abs (R a b - 1 / 2) := by
  have := hR.total a ha b hb ne
  rcases mem_pairs_or ha hb ne with mem | mem
  · exact margin_le_of_mem_pairs mem
  · have := margin_le_of_mem_pairs (R := R) mem
    grind only [abs]

theorem is_strictly_transitive_iff (nodup : labels.Nodup) :
    is_strictly_transitive labels R ↔ ∀ a ∈ labels, ∀ b ∈ labels, b ≠ a →
      R a b ≠ 1 / 2 ∧
        ∀ c ∈ labels, c ≠ a → c ≠ b → R a b > 1 / 2 → R b c > 1 / 2 → R a c > 1 / 2 := by
  simp only [is_strictly_transitive, decide_eq_true_eq, (nodup.erase _).mem_erase_iff,
    nodup.mem_erase_iff]
  exact ⟨fun h a ha b hb ne => ⟨(h a ha b ⟨ne, hb⟩).1, fun c hc ca cb =>
      (h a ha b ⟨ne, hb⟩).2 c ⟨cb, ca, hc⟩⟩,
    fun h a ha b ⟨ne, hb⟩ =>
      ⟨(h a ha b hb ne).1, fun c ⟨cb, ca, hc⟩ => (h a ha b hb ne).2 c hc ca cb⟩⟩

variable (hR : IsReciprocal labels R) (transitive : is_strictly_transitive labels R)
include hR transitive

theorem no_draw (ha : a ∈ labels) (hb : b ∈ labels) (ne : a ≠ b) : R a b < 1 / 2 ∨ R a b > 1 / 2 :=
  lt_or_gt_of_ne ((is_strictly_transitive_iff hR.nodup).mp transitive a ha b hb ne.symm).1

theorem margin_pos : 0 < margin labels R := by
  have each : ∀ pair ∈ pairs labels, 0 < abs (R pair.1 pair.2 - 1 / 2) := fun (a, b) mem => by
    have ⟨ha, hb, ne⟩ := of_mem_pairs hR.nodup mem
    have := no_draw hR transitive ha hb ne
    grind only [abs]
  clear hR transitive
  unfold margin
  generalize pairs labels = l at each
  induction l with
  | nil => simp only [List.map_nil, List.foldr_nil]; grind only
  | cons pair l ih =>
    simp only [List.map_cons, List.foldr_cons]
    split
    · exact each pair (.head _)
    · exact ih fun x hx => each x (.tail _ hx)

/-- The winner of a duel also beats every label that the loser beats. -/
theorem hard_votes_lt (ha : a ∈ labels) (hb : b ∈ labels) (ne : b ≠ a) (wins : R a b > 1 / 2) :
    hard_votes labels R b < hard_votes labels R a := by
  have strict := (is_strictly_transitive_iff hR.nodup).mp transitive
  have others : ∑ c ∈ (labels.erase a).erase b, duel R b c ≤
      ∑ c ∈ (labels.erase a).erase b, duel R a c := sum_le_sum fun c hc => by
    have ⟨not_b, hc⟩ := (hR.nodup.erase a).mem_erase_iff.mp hc
    have ⟨not_a, hc⟩ := hR.nodup.mem_erase_iff.mp hc
    have := (strict a ha b hb ne).2 c hc not_a not_b wins
    have := (strict b hb c hc not_b).1
    clear strict; unfold duel; grind only
  have head_to_head : duel R b a < duel R a b := by
    have := hR.total b hb a ha ne
    clear strict others; unfold duel; grind only
  rw [hard_votes, hard_votes, sum_erase ((List.mem_erase_of_ne ne).mpr hb),
    sum_erase ((List.mem_erase_of_ne ne.symm).mpr ha), List.erase_comm]
  clear strict; grind only

theorem hard_votes_ge_iff (ha : a ∈ labels) (hb : b ∈ labels) (ne : a ≠ b) :
    hard_votes labels R a ≥ hard_votes labels R b ↔ R a b > 1 / 2 := by
  have := hard_votes_lt hR transitive ha hb ne.symm
  have := hard_votes_lt hR transitive hb ha ne
  have := no_draw hR transitive ha hb ne
  have := hR.total a ha b hb ne
  grind only

theorem copeland_eq_singleton : ∃ σ, copeland labels R = [σ] :=
  sort_by_eq_singleton hR.nodup fun a ha b hb tie => Decidable.by_contra fun ne => by
    have := hard_votes_ge_iff hR transitive ha hb ne
    have := hard_votes_ge_iff hR transitive hb ha (Ne.symm ne)
    have := hR.total a ha b hb ne
    grind only

theorem kemeny_eq_copeland : kemeny labels R = copeland labels R :=
  minimizers_sum_pairs fun a ha b hb => by
    by_cases same : a = b
    · simp [same]
    · have := hard_votes_ge_iff hR transitive ha hb same
      have := no_draw hR transitive ha hb same
      have := hR.total a ha b hb same
      grind only

/-- To go against a majority of margin h costs 2h. -/
theorem margin_mul_kendall_le (best : τ ∈ copeland labels R) (perm : σ.Perm labels) :
    2 * margin labels R * kendall σ τ ≤ kendall_risk R σ - kendall_risk R τ := by
  have ⟨permτ, sorted⟩ := mem_sort_by.mp best
  rw [kendall_risk_excess R (permτ.nodup_iff.mpr hR.nodup) (perm.trans permτ.symm), cast_kendall,
    ← sum_pairs_mul_left]
  refine sum_pairs_le (pairwise_of_before (perm.nodup_iff.mpr hR.nodup) fun a ha b hb ne _ => ?_)
  replace ha := perm.subset ha
  replace hb := perm.subset hb
  split
  next before =>
    have := (hard_votes_ge_iff hR transitive hb ha ne.symm).mp
      (rel_of_before sorted (permτ.mem_iff.mpr ha) before)
    have := margin_le hR hb ha ne.symm
    have := hR.total a ha b hb ne
    clear sorted; grind only [abs]
  next => rw [Semiring.mul_zero]; exact Std.le_refl _

theorem copeland_optimal :
    ∃ best, copeland labels R = [best] ∧ kemeny labels R = [best] ∧ ∀ σ : Ranking, σ.Perm labels →
      kendall_risk R σ - kendall_risk R best ≥ 2 * margin labels R * kendall σ best :=
  have ⟨best, only⟩ := copeland_eq_singleton hR transitive
  ⟨best, only, (kemeny_eq_copeland hR transitive).trans only,
    fun _ => margin_mul_kendall_le hR transitive (by simp [only])⟩

end ExactRank
