import Proofs.Coupling
import Proofs.Rearrangement

/-! # Lemma 4, and conditioning -/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels remaining : List Label} {R : Relation K}
  {p : Label → K}

theorem flatMap_filter {α β : Type} (l : List α) (keep : α → Bool) (f : α → List β) :
    (l.filter keep).flatMap f = l.flatMap fun a => if keep a then f a else [] := by
  induction l <;> grind

/-- To take a likeliest label in every round is to sort. -/
theorem iterated_choice_eq_sort_by {choose : List Label → List Label}
    (h : ∀ remaining, remaining.Sublist labels → choose remaining = likeliest remaining p) :
    iterated_choice labels choose = sort_by labels p := by
  unfold iterated_choice sort_by all_rankings
  generalize length : labels.length = k
  induction k generalizing labels with
  | zero => simp [rounds, arrangements]
  | succ k ih =>
    rw [rounds, arrangements, h labels (.refl _), likeliest, List.filter_flatMap]
    rw [flatMap_filter]
    refine congrArg List.flatten (List.map_congr_left fun a ha => ?_)
    have shorter : (labels.erase a).length = k := by simp [ha, length]
    have sorted : ∀ σ ∈ arrangements k (labels.erase a),
        decide ((a :: σ).Pairwise fun a b => p a ≥ p b) =
          (decide (∀ b ∈ labels, p a ≥ p b) && decide (σ.Pairwise fun a b => p a ≥ p b)) := by
      intro σ hσ
      have perm := List.cons_perm_iff_perm_erase.mpr ⟨ha, (mem_arrangements shorter).mp hσ⟩
      simp [← perm.mem_iff]
    rw [List.filter_map, Function.comp_def, List.filter_congr sorted]
    have rest := ih (fun r sub => h r (sub.trans List.erase_sublist)) shorter
    by_cases best : ∀ b ∈ labels, p a ≥ p b
    · simp only [decide_eq_true best]; simp [rest]
    · simp only [decide_eq_false best]; simp

theorem exists_mem_ric_p (labels : List Label) (R : Relation K) : ∃ σ, σ ∈ ric_p labels R := by
  unfold ric_p iterated_choice
  generalize length : labels.length = k
  induction k generalizing labels with
  | zero => exact ⟨[], .head _⟩
  | succ k ih =>
    have ⟨a, ha, best⟩ :=
      exists_least (-couple labels R ·) (List.ne_nil_of_length_eq_add_one length)
    have ⟨σ, hσ⟩ := ih (labels.erase a) (by simp [ha, length])
    refine ⟨a :: σ, List.mem_flatMap.mpr ⟨a, ?_, List.mem_map_of_mem hσ⟩⟩
    refine List.mem_filter.mpr ⟨ha, decide_eq_true fun b hb => ?_⟩
    have := best b hb
    clear ih best; grind only

theorem likeliest_of_proportional {q : Label → K} (pos : ∀ a ∈ remaining, 0 < p a)
    (h : ∀ a ∈ remaining, q a = p a / sum remaining p) :
    likeliest remaining q = likeliest remaining p := by
  refine List.filter_congr fun a ha => decide_eq_decide.mpr (forall₂_congr fun b hb => ?_)
  rw [h a ha, h b hb]
  exact div_le_div_right (sum_pos pos ha)

theorem couple_conditionals (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < p a)
    (exact : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → R a b = pairwise_conditionals p a b)
    (sub : remaining.Sublist labels) :
    ∀ a ∈ remaining, couple remaining R a = p a / (∑ b ∈ remaining, p b) := by
  intro a ha
  have pos := fun a ha => pos a (sub.subset ha)
  have exact := fun a ha b hb => exact a (sub.subset ha) b (sub.subset hb)
  have true_relation := pairwise_conditionals_isReciprocal (nodup.sublist sub) pos
  have hR : IsReciprocal remaining R :=
    ⟨true_relation.nodup,
      fun a ha b hb ne => exact a ha b hb ne ▸ true_relation.nonneg a ha b hb ne,
      fun a ha b hb ne => by
        rw [exact a ha b hb ne, exact b hb a ha ne.symm, true_relation.total a ha b hb ne]⟩
  refine (eq_couple (p := fun a => p a / sum remaining p) hR ?_ a ha).symm
  refine (isCoupling_iff hR).mpr ⟨fun b hb => sum_eq_zero fun c hc => ?_, ?_⟩
  · by_cases same : b = c
    · simp only [flow, same]; grind only
    · simp only [flow, exact b hb c hc same, exact c hc b hb (Ne.symm same), pairwise_conditionals,
        Semiring.add_comm (p c)]
      grind only
  · have : sum remaining p ≠ 0 := Std.ne_of_lt (sum_pos pos ha) |>.symm
    rw [sum_div]; grind only

theorem ric_p_conditionals (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < p a)
    (exact : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → R a b = pairwise_conditionals p a b) :
    ric_p labels R = sort_by_probability labels p :=
  iterated_choice_eq_sort_by fun _ sub =>
    likeliest_of_proportional (fun a ha => pos a (sub.subset ha))
      (couple_conditionals nodup pos exact sub)

/-- The step in HF's proof: a label that is ruled out can be deleted from the system. -/
theorem IsCoupling.erase {out : Label} (nodup : labels.Nodup) (h : IsCoupling labels R p)
    (mem : out ∈ labels) (impossible : p out = 0) (beaten : ∀ a ∈ labels.erase out, R a out = 1) :
    IsCoupling (labels.erase out) R p where
  equations a ha := by
    have ⟨ne, inside⟩ := nodup.mem_erase_iff.mp ha
    have equation := h.equations a inside
    rw [sum_erase ((List.mem_erase_of_ne ne.symm).mpr mem), List.erase_comm, beaten a ha,
      impossible, (List.perm_cons_erase mem).length_eq, List.length_cons, cast_add,
      cast_one] at equation
    grind only
  total := by
    have := h.total
    rw [sum_erase mem] at this; grind only

theorem sort_by_condition (others : List Label) {out : Label} (uncertain : p out < 1) :
    sort_by_probability others (condition p out) = sort_by_probability others p :=
  sort_by_congr fun _ _ _ _ => div_le_div_right (by grind)

end ExactRank
