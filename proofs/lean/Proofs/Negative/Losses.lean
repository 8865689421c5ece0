import Proofs.Edits.Cayley
import Proofs.Edits.Ulam
import Proofs.Negative.Lifting

/-! # Five losses that pairwise probabilities cannot minimise, and where that starts -/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {rename : Label → Label}

theorem zero_one_lifts : Lifts zero_one where
  rename injective _ _ := by simp only [zero_one, List.map_inj_right injective]
  cons _ _ := by simp [zero_one]

/-- A sum over the labels of a function of the two positions, if only their difference matters. -/
theorem lifts_of_positions (cost : Nat → Nat → Nat) (first : cost 1 1 = 0)
    (shift : ∀ i j, cost (i + 1) (j + 1) = cost i j) :
    Lifts fun σ τ => ∑ a ∈ σ, cost (position σ a) (position τ a) where
  rename injective _ _ := by simp only [sum_map, position_map injective]
  cons {a σ τ} nodup perm := by
    simp only [sum_cons, position_cons_self, first, Nat.zero_add]
    refine sum_congr fun b mem => ?_
    have differ : a ≠ b := List.rel_of_pairwise_cons nodup (perm.subset mem)
    simp only [position_cons_of_ne differ, shift]

theorem footrule_lifts : Lifts footrule :=
  lifts_of_positions (fun i j => (i - j : Int).natAbs) rfl (by omega)

theorem hamming_lifts : Lifts hamming :=
  lifts_of_positions (fun i j => if i = j then 0 else 1) rfl (by simp)

theorem selection_swaps_map (injective : rename.Injective) :
    selection_swaps (σ.map rename) (τ.map rename) = selection_swaps σ τ := by
  induction τ generalizing σ <;> cases σ <;>
    simp [selection_swaps, ← map_swap injective, injective.eq_iff, *]

theorem cayley_lifts : Lifts cayley where
  rename injective nodup perm := by
    rw [cayley_eq_selection_swaps (nodup_map injective nodup) (perm.map _),
      cayley_eq_selection_swaps nodup perm, selection_swaps_map injective]
  cons nodup perm := by
    simp [cayley_eq_selection_swaps nodup (perm.cons _), selection_swaps,
      cayley_eq_selection_swaps nodup.of_cons perm]

theorem longest_common_map (injective : rename.Injective) :
    longest_common (σ.map rename) (τ.map rename) = longest_common σ τ := by
  fun_induction longest_common σ τ with
  | case1 => simp [longest_common]
  | case2 σ => cases σ <;> simp [longest_common]
  | case3 | case4 => simp_all [longest_common, injective.eq_iff]

theorem ulam_lifts : Lifts ulam where
  rename injective nodup perm := by
    rw [ulam_eq_longest_common (nodup_map injective nodup) (perm.map _),
      ulam_eq_longest_common nodup perm, longest_common_map injective, List.length_map]
  cons nodup perm := by
    simp [ulam_eq_longest_common nodup (perm.cons _), longest_common,
      ulam_eq_longest_common nodup.of_cons perm]

theorem zero_one_not_minimizable : labels.Nodup → 3 ≤ labels.length →
    ¬ Minimizable (K := K) labels (zero_one · ·) :=
  zero_one_lifts.not_minimizable [2] (by decide) (by decide)

theorem footrule_not_minimizable : labels.Nodup → 3 ≤ labels.length →
    ¬ Minimizable (K := K) labels (footrule · ·) :=
  footrule_lifts.not_minimizable [2] (by decide) (by decide)

theorem hamming_not_minimizable : labels.Nodup → 3 ≤ labels.length →
    ¬ Minimizable (K := K) labels (hamming · ·) :=
  hamming_lifts.not_minimizable [2] (by decide) (by decide)

theorem cayley_not_minimizable : labels.Nodup → 3 ≤ labels.length →
    ¬ Minimizable (K := K) labels (cayley · ·) :=
  cayley_lifts.not_minimizable [2] (by decide) (by decide)

theorem ulam_not_minimizable : labels.Nodup → 4 ≤ labels.length →
    ¬ Minimizable (K := K) labels (ulam · ·) :=
  ulam_lifts.not_minimizable [2, 3] (by decide) (by decide +kernel)

/-- With two labels, two neighbours can stand in only one place. -/
theorem minimizable_of_length_le_two (nodup : labels.Nodup) (few : labels.length ≤ 2)
    (loss : Ranking → Ranking → K) : Minimizable labels loss := by
  have alone {front back : Ranking} {a b : Label} (perm : (front ++ a :: b :: back).Perm labels) :
      front = [] ∧ back = [] := by
    have := perm.length_eq
    simp only [← List.length_eq_zero_iff, List.length_append, List.length_cons] at this ⊢
    omega
  exact minimizable_of_affine nodup fun σ _ => SwapsAlike.affine nodup
    fun _ _ _ _ _ _ perm perm' => by simp only [alone perm, alone perm']

/-- With three labels, Ulam's distance counts the discordant neighbours of the prediction. -/
theorem ulam_minimizable_of_three (nodup : labels.Nodup) (three : labels.length = 3) :
    Minimizable (K := K) labels (ulam · ·) := by
  have descents : ∀ σ ∈ all_rankings [0, 1, 2], ∀ τ ∈ all_rankings [0, 1, 2], ulam σ τ =
      ∑ a ≻ b ∈ σ, if position σ b = position σ a + 1 ∧ Before τ b a then 1 else 0 := by
    decide +kernel
  obtain ⟨rename, injective, renamed⟩ := exists_rename (τ := [0, 1, 2]) nodup (by decide) three
  have small {σ : Ranking} (perm : σ.Perm labels) : σ.map rename ∈ all_rankings [0, 1, 2] :=
    mem_all_rankings.mpr (renamed ▸ perm.map rename)
  refine minimizable_of_weighted_kendall nodup 0 (fun i j => if j = i + 1 then 1 else 0)
    fun σ τ hσ hτ => ?_
  rw [← ulam_lifts.rename injective (hτ.symm.nodup nodup) (hσ.trans hτ.symm),
    ← weighted_kendall_map injective, descents _ (small hσ) _ (small hτ), cast_sum_pairs,
    Lean.Grind.AddCommMonoid.zero_add]
  clear descents small
  exact sum_congr fun _ _ => by simp only [cast_ite, cast_one, cast_zero, precedes]; grind only

end ExactRank
