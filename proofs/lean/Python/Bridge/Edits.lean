import Proofs.Characterisation.General
import Proofs.Edits.Cayley
import Proofs.Edits.Ulam
import Python.Bridge.Loops
import Python.Bridge.Risk

/-! # The fewest edits, and the losses that pairwise probabilities cannot minimise -/

namespace Python

open ExactRank

variable {labels : List Label} {σ τ : Ranking} {max_labels : Int}

/-! ## The search through every sequence of edits -/

theorem spec._swaps_eq : spec._swaps σ = some (swaps σ) := by
  simp [spec._swaps, swaps, swap, ← apply_ite some]

theorem take_cons_drop {i : Nat} (inside : i ≤ σ.length) (a : Label) :
    σ.take i ++ a :: σ.drop i = σ.insertIdx i a := by
  induction σ generalizing i <;> cases i <;> simp_all

theorem spec._moves_eq (nodup : σ.Nodup) : spec._moves σ = some (moves σ) := by
  have others (a : Label) : σ.filter (fun b => !decide (b = a)) = σ.erase a :=
    (nodup.erase_eq_filter a).symm
  simp [spec._moves, moves, Py.range, others, List.flatMap_def]
  refine congrArg List.flatten
    (List.map_congr_left fun a mem => List.map_congr_left fun i inside => ?_)
  simpa using take_cons_drop (σ := σ.erase a) (i := i) (by grind) a

theorem spec._fewest_edits_eq {edit : Ranking → Option (List Ranking)}
    {edits : Ranking → List Ranking} {count : Ranking → Nat} (counts : CountsEdits edits τ count)
    (lists : ∀ ρ : Ranking, ρ.Perm τ → edit ρ = some (edits ρ)) (same : σ.Perm τ)
    (few : σ.length ≤ max_labels) :
    spec._fewest_edits σ τ edit max_labels = some (fewest_edits edits σ τ : Int) := by
  rw [counts.fewest_edits_eq same]
  apply Returns.eq
  simp [spec._fewest_edits, true_positions_eq same, errors.require_within_eq few]
  -- After k edits, the nearest order that is reached is just k nearer.
  refine .loop (fun (k, reached) => (∀ ρ ∈ reached, ρ.Perm τ ∧ count σ ≤ count ρ + k) ∧
    ∃ ρ ∈ reached, count ρ + k = count σ) (fun s => (count σ - s.1).toNat) (by simp [same]) ?_
  rintro ⟨k, reached⟩ ⟨all, nearest, mem, total⟩
  by_cases done : τ ∈ reached
  · have := (all τ done).2
    have := counts.target
    simp [done]; omega
  obtain ⟨nearer, edited, less⟩ := counts.progress nearest (all _ mem).1 (by grind only)
  have := counts.le_succ nearest (all _ mem).1 nearer edited
  simp [done, map_eq edits fun ρ mem => lists ρ (all ρ mem).1, ← List.flatMap_def,
    -forall_exists_index]
  refine ⟨⟨fun next ⟨ρ, mem, edited⟩ => ?_, nearer, ⟨nearest, mem, edited⟩, by omega⟩, by omega⟩
  have ⟨perm, far⟩ := all ρ mem
  have := counts.le_succ ρ perm next edited
  exact ⟨counts.perm ρ perm next edited, by omega⟩

theorem spec.cayley_eq (nodup : σ.Nodup) (same : σ.Perm τ) (few : σ.length ≤ max_labels) :
    spec.cayley σ τ max_labels = some (ExactRank.cayley σ τ : Int) := by
  simp [spec.cayley, ExactRank.cayley, spec._fewest_edits_eq
    (selection_swaps_counts (same.nodup nodup)) (fun _ _ => spec._swaps_eq) same few]

theorem spec.ulam_eq (nodup : σ.Nodup) (same : σ.Perm τ) (few : σ.length ≤ max_labels) :
    spec.ulam σ τ max_labels = some (ExactRank.ulam σ τ : Int) := by
  have distinct := same.nodup nodup
  simp [spec.ulam, ExactRank.ulam, spec._fewest_edits_eq (longest_common_counts distinct)
    (fun _ perm => spec._moves_eq (perm.symm.nodup distinct)) same few]

/-! ## From a negative result about `Spec/` to one about the Python -/

/-- Python's distributions list an outcome once, and to add up the repeats changes no mean. -/
theorem exists_merged {P : Distribution Rat Ranking} (hP : IsRankingDistribution labels P)
    (nonempty : labels ≠ []) (rising : labels.Pairwise (· ≤ ·)) :
    ∃ Q : Py.Distribution Ranking, Q.Ranks labels ∧ (Q.map (·.1)).Nodup ∧
      expectation (K := Rat) Q = expectation P := by
  have nodup := nodup_all_rankings hP.nodup
  let Q : Distribution Rat Ranking := (all_rankings labels).map fun τ => (τ, probability P (· = τ))
  have means (f : Ranking → Rat) : expectation Q f = expectation P f := by
    simp only [Q, expectation, probability, sum_map, ← sum_mul_right]
    rw [sum_comm]
    refine sum_congr fun x mem => ?_
    rw [sum_single nodup (mem_all_rankings.2 (hP.perm x mem))] <;> grind only
  refine ⟨Q, ⟨⟨?_, ?_⟩, ⟨nonempty, hP.nodup⟩, rising, ?_⟩, ?_, funext means⟩
  · exact List.forall_mem_map.2 fun τ _ =>
      sum_nonneg fun x mem => mul_nonneg (hP.nonneg x mem) (by grind only)
  · simpa [expectation, sum] using (means fun _ => 1).trans (hP.expectation_const 1)
  · exact List.forall_mem_map.2 fun _ => mem_all_rankings.1
  · simpa [Q, Function.comp_def] using nodup

theorem Holds.same_entries {R S : Py.Relation} {r : Relation Rat} (hR : Holds R labels r)
    (hS : Holds S labels r) : R.__getitem__ = S.__getitem__ := by
  funext (a, b)
  have := hR.entry a; have := hS.entry a
  simp only [Py.Relation.__getitem__, hR.labels_eq, hS.labels_eq] at *
  grind

theorem Computes.not_decided {f : Ranking → Ranking → Option Int} {g : Ranking → Ranking → Nat}
    (h : Computes f labels g) (distinct : Py.Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (negative : ¬Minimizable (K := Rat) labels (g · ·)) :
    Py.NotDecidedBy spec.marginals labels (spec.risk_minimizers · (Py.as_number f) none) := by
  obtain ⟨P₀, hP₀, Q₀, hQ₀, alike, apart⟩ := (not_minimizable_iff distinct.2).1 negative
  obtain ⟨P, hP, onceP, meanP⟩ := exists_merged hP₀ distinct.1 rising
  obtain ⟨Q, hQ, onceQ, meanQ⟩ := exists_merged hQ₀ distinct.1 rising
  obtain ⟨R, madeR, hR⟩ := spec.marginals_eq hP
  obtain ⟨S, madeS, hS⟩ := spec.marginals_eq hQ
  unfold marginals probability at alike hR hS
  unfold risk_minimizers expected_loss at apart
  rw [← meanP, ← meanQ] at alike apart
  exact ⟨P, Q, hP, hQ, onceP, onceQ, ⟨R, S, madeR, madeS, hR.same_entries (alike ▸ hS)⟩,
    fun _ forP forQ => ⟨_, _, h.minimizers hP forP, h.minimizers hQ forQ, apart⟩⟩

end Python
