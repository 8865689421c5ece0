import Proofs.Copeland

/-! # CV's one-versus-one ranking: the Bayes duels, the union bound (2), and the top-k bound -/

namespace ExactRank

open Lean.Grind

variable {K X : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {a b : Label}

section BayesDuels

variable {η : Label → K}

theorem pairwise_conditionals_gt_half (ha : 0 < η a) (hb : 0 < η b) :
    pairwise_conditionals η a b > 1 / 2 ↔ η a > η b := by
  have := div_le_div_iff (x := η a) (y := 1) (c := η a + η b) (d := 2) (by grind) (by grind)
  rw [GT.gt, ← Std.not_le, pairwise_conditionals, this]
  clear this; grind only

variable (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < η a)
  (distinct : ∀ a ∈ labels, ∀ b ∈ labels, η a = η b → a = b)
include nodup pos distinct

theorem bayes_duels_transitive : is_strictly_transitive labels (pairwise_conditionals η) := by
  have wins {a b} (ha : a ∈ labels) (hb : b ∈ labels) :=
    pairwise_conditionals_gt_half (pos a ha) (pos b hb)
  refine (is_strictly_transitive_iff nodup).mpr fun a ha b hb ne => ⟨?_, fun c hc _ _ => ?_⟩
  · have := (pairwise_conditionals_isReciprocal nodup pos).total b hb a ha ne
    have := wins ha hb
    have := wins hb ha
    have := distinct a ha b hb
    clear wins distinct pos; grind only
  · rw [wins ha hb, wins hb hc, wins ha hc]
    exact fun first second => Std.lt_trans second first

theorem copeland_bayes_duels :
    copeland labels (pairwise_conditionals η) = sort_by_probability labels η :=
  sort_by_congr fun a ha b hb => by
    by_cases same : a = b
    · simp [same]
    · rw [hard_votes_ge_iff (pairwise_conditionals_isReciprocal nodup pos)
        (bayes_duels_transitive nodup pos distinct) ha hb same,
        pairwise_conditionals_gt_half (pos a ha) (pos b hb)]
      have := distinct a ha b hb
      clear distinct pos; grind only

end BayesDuels

/-- Label a has a probability in proportion to a + 1. -/
theorem exists_distinct_probabilities (nonempty : labels ≠ []) :
    ∃ η : Label → K, IsDistribution (label_distribution labels η) ∧ (∀ a ∈ labels, 0 < η a) ∧
      ∀ a ∈ labels, ∀ b ∈ labels, η a = η b → a = b := by
  let weight (a : Nat) : K := ((a + 1 : Nat) : K)
  have pos (a) : 0 < weight a := OrderedRing.pos_natCast_of_pos _ (Nat.succ_pos a)
  have ⟨a, ha⟩ := List.exists_mem_of_ne_nil _ nonempty
  have total := sum_pos (fun a _ => pos a) ha
  have rising {a b : Nat} (h : weight a / sum labels weight = weight b / sum labels weight) :
      a ≤ b :=
    Nat.le_of_succ_le_succ (cast_le.mp ((div_le_div_right total).mp (Std.le_of_eq h)))
  refine ⟨fun a => weight a / sum labels weight, ⟨?_, ?_⟩, fun a _ => div_pos (pos a) total,
    fun _ _ _ _ h => Nat.le_antisymm (rising h) (rising h.symm)⟩
  · exact List.forall_mem_map.mpr fun a _ => Std.le_of_lt (div_pos (pos a) total)
  · have := (Std.ne_of_lt total).symm
    simp only [label_distribution, sum_map, sum_div]
    clear rising pos; grind only

theorem copeland_congr {G R : Relation K} (hG : IsReciprocal labels G) (hR : IsReciprocal labels R)
    (agree : ∀ pair ∈ pairs labels, duel G pair.1 pair.2 = duel R pair.1 pair.2) :
    copeland labels G = copeland labels R := by
  have votes : ∀ a ∈ labels, hard_votes labels G a = hard_votes labels R a := by
    refine fun a ha => sum_congr fun b hb => ?_
    have ⟨ne, hb⟩ := hR.nodup.mem_erase_iff.mp hb
    have mirror {S : Relation K} (hS : IsReciprocal labels S) : duel S a b = 1 - duel S b a := by
      have := hS.total b hb a ha ne
      have := lt_or_gt_of_ne (x := S a b) (y := 1 / 2)
      clear agree; unfold duel; grind only
    rcases mem_pairs_or ha hb ne.symm with mem | mem
    · exact agree _ mem
    · rw [mirror hG, mirror hR, agree _ mem]
  exact sort_by_congr fun a ha b hb => by rw [votes a ha, votes b hb]

theorem union_bound {α : Type} {μ : Distribution K X} (hμ : IsDistribution μ) {l : List α}
    {event : X → Prop} {cause : α → X → Prop} [DecidablePred event] [∀ i, DecidablePred (cause i)]
    (covered : ∀ x, event x → ∃ i ∈ l, cause i x) :
    probability μ event ≤ ∑ i ∈ l, probability μ (cause i) := by
  simp only [probability, ← expectation_sum]
  refine hμ.expectation_le fun (x, _) _ => ?_
  have nonneg : ∀ i ∈ l, 0 ≤ (if cause i x then 1 else 0 : K) := by clear covered; grind only
  dsimp only
  split
  next happens =>
    have ⟨i, mem, caused⟩ := covered x happens
    simpa [caused] using term_le_sum nonneg mem
  next => exact sum_nonneg nonneg

theorem duels_union_bound {μ : Distribution K X} {η : X → Label → K} {G : X → Relation K}
    (hμ : IsDistribution μ) (hG : ∀ x, IsReciprocal labels (G x))
    (pos : ∀ x, ∀ a ∈ labels, 0 < η x a)
    (distinct : ∀ x, ∀ a ∈ labels, ∀ b ∈ labels, η x a = η x b → a = b) :
    (probability μ fun x => copeland labels (G x) ≠ sort_by_probability labels (η x)) ≤
      ∑ a ≻ b ∈ labels, probability μ fun x =>
        duel (G x) a b ≠ duel (pairwise_conditionals (η x)) a b := by
  refine union_bound hμ fun x wrong => Classical.byContradiction fun none => wrong ?_
  have nodup := (hG x).nodup
  rw [← copeland_bayes_duels nodup (pos x) (distinct x)]
  exact copeland_congr (hG x) (pairwise_conditionals_isReciprocal nodup (pos x))
    fun pair mem => Decidable.by_contra fun differ => none ⟨pair, mem, differ⟩

theorem position_le_iff_mem_take (mem : a ∈ σ) (k : Nat) : position σ a ≤ k ↔ a ∈ σ.take k := by
  induction σ generalizing k with
  | nil => contradiction
  | cons b σ ih =>
    cases k with
    | zero => simp [position]
    | succ k =>
      by_cases same : b = a
      · simp [same]
      · simp [position_cons_of_ne same, Ne.symm same, ih (List.mem_of_ne_of_mem (Ne.symm same) mem)]

theorem top_k_risk_le {η : Label → K} (hη : IsDistribution (label_distribution labels η))
    (hσ : σ.Perm labels) (hτ : τ.Perm labels) (k : Nat) :
    expected_loss (label_distribution labels η) (top_k · · k) σ ≤
      expected_loss (label_distribution labels η) (top_k · · k) τ +
        if ¬(σ.take k).Perm (τ.take k) then 1 else 0 := by
  rw [← hη.expectation_const (ite ..), expected_loss, expected_loss, ← expectation_add]
  refine hη.expectation_le (List.forall_mem_map.mpr fun a ha => ?_)
  have same_set : (σ.take k).Perm (τ.take k) → (a ∈ σ.take k ↔ a ∈ τ.take k) := (·.mem_iff)
  simp only [top_k, position_le_iff_mem_take (hσ.mem_iff.mpr ha),
    position_le_iff_mem_take (hτ.mem_iff.mpr ha), cast_ite, cast_zero, cast_one]
  grind only

theorem top_k_excess_le {μ : Distribution K X} {η : X → Label → K} {rule bayes : X → Ranking}
    (hμ : IsDistribution μ) (hη : ∀ x, IsDistribution (label_distribution labels (η x)))
    (hrule : ∀ x, (rule x).Perm labels) (hbayes : ∀ x, bayes x ∈ sort_by_probability labels (η x))
    (k : Nat) :
    let risk (s : X → Ranking) :=
      expectation μ fun x => expected_loss (label_distribution labels (η x)) (top_k · · k) (s x)
    risk rule - risk bayes ≤ probability μ fun x => ¬((rule x).take k).Perm ((bayes x).take k) := by
  intro risk
  have : risk rule ≤
      risk bayes + probability μ fun x => ¬((rule x).take k).Perm ((bayes x).take k) := by
    simp only [risk, probability, ← expectation_add]
    exact hμ.expectation_le fun (x, _) _ =>
      top_k_risk_le (hη x) (hrule x) (mem_sort_by.mp (hbayes x)).1 k
  clear_value risk; clear hη hrule hbayes; grind only

end ExactRank
