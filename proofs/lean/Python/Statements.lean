import Python.Bridge.Choice
import Python.Bridge.Edits
import Python.Bridge.Fast
import Python.Bridge.Losses
import Python.Bridge.Risk
import Statements

/-!
# The theorems, about the Python

These statements use only `Generated.lean` and `Prelude.lean`, and each holds for every number of
labels. `f x = some v` says that the Python call raises nothing, and returns v. So a limit on size,
such as `max_labels`, is an argument that must be large enough.

`spec.f` is `exactrank.spec.f`, and `fast.f` is the public `exactrank.f` where that is another
algorithm. Arguments stand in the order of the Python signature, keywords too.
-/

namespace Python

open Py (Label Ranking Distribution Distinct Enough as_number)

variable {labels : List Label} {max_labels max_evaluations : Int}

/-! ## Ranking error (HF section 5) -/

/-- HF Lemma 6: the expected position of a label is m less its weighted votes. -/
theorem lemma_6 {P : Distribution Ranking} (hP : P.Ranks labels) :
    (spec.marginals P >>= spec.weighted_votes) = some (labels.map fun a =>
      (a, (labels.length : Rat) - (P.map fun x : Ranking × Rat => x.2 * (x.1.idxOf a + 1 : Nat)).sum)) := by
  obtain ⟨R, made, hR⟩ := spec.marginals_eq hP
  rw [made]
  refine (spec.weighted_votes_eq hR).trans (congrArg some (List.map_congr_left fun a mem => ?_))
  have : (P.map fun x : Ranking × Rat => x.2 * (x.1.idxOf a + 1 : Nat)).sum = (labels.length : Rat) - _ :=
    ExactRank.lemma_6 (is_ranking_distribution hP) a mem
  grind

/-- HF Theorem 1, and its converse:
`risk_minimizers(P, spearman, max_evaluations=...) == weighted_voting(marginals(P))`. -/
theorem theorem_1 {P : Distribution Ranking} (hP : P.Ranks labels)
    (enough : Enough max_evaluations labels P) :
    ∃ best, spec.risk_minimizers P (as_number spec.spearman) none max_evaluations = some best ∧
      (spec.marginals P >>= spec.weighted_voting) = some best := by
  obtain ⟨R, made, hR⟩ := spec.marginals_eq hP
  refine ⟨_, Computes.minimizers (fun _ _ _ => spec.spearman_eq) hP enough, ?_⟩
  rw [made, ExactRank.theorem_1 (is_ranking_distribution hP)]
  exact spec.weighted_voting_eq hR

/-- HF (17): `expected_loss(P, kendall, σ) == kendall_risk(marginals(P), σ)`. -/
theorem theorem_2_risk {P : Distribution Ranking} {σ : Ranking} (hP : P.Ranks labels)
    (same : σ.Perm labels) :
    ∃ risk, spec.expected_loss P (as_number spec.kendall) σ = some risk ∧
      (spec.marginals P >>= (spec.kendall_risk · σ)) = some risk := by
  obtain ⟨R, made, hR⟩ := spec.marginals_eq hP
  refine ⟨_, Computes.risk (fun _ _ _ => spec.kendall_eq) hP same, ?_⟩
  rw [made, ExactRank.theorem_2_risk]
  exact spec.kendall_risk_eq hR same

/-- HF Theorem 2:
`risk_minimizers(P, kendall, max_evaluations=...) == kemeny(marginals(P), max_labels=...)`. -/
theorem theorem_2 {P : Distribution Ranking} (hP : P.Ranks labels)
    (enough : Enough max_evaluations labels P) (few : labels.length ≤ max_labels) :
    ∃ best, spec.risk_minimizers P (as_number spec.kendall) none max_evaluations = some best ∧
      (spec.marginals P >>= (spec.kemeny · max_labels)) = some best := by
  obtain ⟨R, made, hR⟩ := spec.marginals_eq hP
  refine ⟨_, Computes.minimizers (fun _ _ _ => spec.kendall_eq) hP enough, ?_⟩
  rw [made, ExactRank.theorem_2]
  exact spec.kemeny_eq hR few

/-- HF section 5.2: each ranking of `weighted_voting(marginals(P))` has at most 5 times the Kendall
risk of any ranking. -/
theorem borda_approximation {P : Distribution Ranking} (hP : P.Ranks labels) :
    ∃ voted, (spec.marginals P >>= spec.weighted_voting) = some voted ∧
      ∀ σ ∈ voted, ∀ τ : Ranking, τ.Perm labels → ∃ ours other,
        spec.expected_loss P (as_number spec.kendall) σ = some ours ∧
        spec.expected_loss P (as_number spec.kendall) τ = some other ∧ ours ≤ 5 * other := by
  obtain ⟨R, made, hR⟩ := spec.marginals_eq hP
  have kendall : Computes spec.kendall labels ExactRank.kendall := fun _ _ _ => spec.kendall_eq
  exact ⟨_, made ▸ spec.weighted_voting_eq hR, fun σ voted τ same =>
    ⟨_, _, kendall.risk hP (ExactRank.mem_sort_by.1 voted).1, kendall.risk hP same,
      ExactRank.borda_approximation (is_ranking_distribution hP) σ voted τ same⟩⟩

/-- The hypotheses above can be met for every m ≥ 1. -/
theorem inputs_exist (m : Nat) : ∃ (P : Distribution Ranking) (max_evaluations : Int),
    P.Ranks (List.range (m + 1)) ∧ Enough max_evaluations (List.range (m + 1)) P :=
  ⟨[(List.range (m + 1), 1)], _, ⟨⟨by simp; decide, by simp [Rat.add_zero]⟩,
    ⟨by simp, List.nodup_range⟩, List.pairwise_le_range, by simp⟩, Int.le_refl _⟩

/-! ## Position error (HF section 6) -/

/-- HF Theorem 3, and its converse, for the distribution P that gives label a the probability p(a):
`risk_minimizers(P, position_error, labels=..., max_evaluations=...) == sort_by_probability(P)`. -/
theorem theorem_3 (p : Label → Rat) (distinct : Distinct labels) :
    let P := labels.map fun a => (a, p a)
    Enough max_evaluations labels P → ∃ best,
      spec.risk_minimizers P (as_number spec.position_error) labels max_evaluations = some best ∧
      spec.sort_by_probability P = some best := by
  refine fun enough => ⟨_, ?_, spec.sort_by_probability_eq distinct p⟩
  rw [← ExactRank.theorem_3 p distinct.2]
  refine spec.risk_minimizers_eq distinct rfl enough fun σ same x mem => ?_
  obtain ⟨a, ha, rfl⟩ := List.mem_map.1 mem
  rw [as_number, spec.position_error_eq (same.symm.subset ha)]; rfl

/-- The same for the normalised error, HF (8). -/
theorem theorem_3_normalized (p : Label → Rat) (nodup : labels.Nodup) (two : 2 ≤ labels.length) :
    let P := labels.map fun a => (a, p a)
    Enough max_evaluations labels P → ∃ best,
      spec.risk_minimizers P spec.normalized_position_error labels max_evaluations = some best ∧
      spec.sort_by_probability P = some best := by
  have distinct : Distinct labels := ⟨by grind, nodup⟩
  refine fun enough => ⟨_, ?_, spec.sort_by_probability_eq distinct p⟩
  rw [← ExactRank.theorem_3_normalized p nodup two]
  refine spec.risk_minimizers_eq distinct rfl enough fun σ same x mem => ?_
  obtain ⟨a, ha, rfl⟩ := List.mem_map.1 mem
  exact spec.normalized_position_error_eq (same.symm.subset ha) (same.length_eq ▸ two)

/-! ## Iterated choice (HF section 6) -/

/-- HF (21), multiplied by m - 1: for every reciprocal relation, `couple(R)` is the one solution
that sums to 1, and it is not negative. -/
theorem coupling_unique {R : Py.Relation} (distinct : Distinct R.labels)
    (reciprocal : ∀ a ∈ R.labels, ∀ b ∈ R.labels, a ≠ b →
      0 ≤ R.entry a b ∧ R.entry a b + R.entry b a = 1) :
    let Solves (p : Label → Rat) := (R.labels.map p).sum = 1 ∧ ∀ a ∈ R.labels,
      (R.labels.length - 1) * p a = ((R.labels.erase a).map fun b => R.entry a b * (p a + p b)).sum
    ∃ p, spec.couple R = some (R.labels.map fun a => (a, p a)) ∧ Solves p ∧
      (∀ a ∈ R.labels, 0 ≤ p a) ∧ ∀ q, Solves q → ∀ a ∈ R.labels, q a = p a := by
  have hr : ExactRank.IsReciprocal R.labels R.entry := ⟨distinct.2,
    fun a ha b hb ne => (reciprocal a ha b hb ne).1,
    fun a ha b hb ne => (reciprocal a ha b hb ne).2⟩
  have ⟨solves, nonneg, unique⟩ := ExactRank.coupling_unique hr distinct.1
  exact ⟨_, spec.couple_eq (.self distinct) hr, ⟨solves.total, solves.equations⟩, nonneg,
    fun q solves => unique q ⟨solves.2, solves.1⟩⟩

/-- HF Lemma 4: if R(a, b) = p_a / (p_a + p_b) for some p > 0, then whichever labels remain,
`couple(R.restricted_to(remaining))` gives their true conditional probabilities. -/
theorem lemma_4 {R : Py.Relation} {p : Label → Rat} (distinct : Distinct R.labels)
    (pos : ∀ a ∈ R.labels, 0 < p a)
    (exact : ∀ a ∈ R.labels, ∀ b ∈ R.labels, a ≠ b → R.entry a b = p a / (p a + p b))
    {remaining : List Label} (sub : remaining.Sublist R.labels) (nonempty : remaining ≠ []) :
    (R.restricted_to remaining >>= spec.couple) =
      some (remaining.map fun a => (a, p a / (remaining.map p).sum)) := by
  obtain ⟨S, made, hS⟩ := (Holds.self distinct).restricted_to sub nonempty
  have hr := (reciprocal_of_conditionals distinct.2 pos exact).subset hS.distinct.2 sub.subset
  rw [made]
  exact (spec.couple_eq hS hr).trans <| congrArg some <| List.map_congr_left fun a mem =>
    congrArg (a, ·) (ExactRank.lemma_4 distinct.2 pos exact remaining sub a mem)

/-- HF Lemma 4, for the whole loop. For the same R, and the distribution P that gives label a the
probability p(a): `ric_p(R, max_labels=...) == sort_by_probability(P)`. -/
theorem lemma_4_ric_p {R : Py.Relation} {p : Label → Rat} (distinct : Distinct R.labels)
    (pos : ∀ a ∈ R.labels, 0 < p a)
    (exact : ∀ a ∈ R.labels, ∀ b ∈ R.labels, a ≠ b → R.entry a b = p a / (p a + p b))
    (few : R.labels.length ≤ max_labels) :
    ∃ best, spec.ric_p R max_labels = some best ∧
      spec.sort_by_probability (R.labels.map fun a => (a, p a)) = some best := by
  refine ⟨_, ?_, spec.sort_by_probability_eq distinct p⟩
  rw [← ExactRank.lemma_4_ric_p distinct.2 pos exact]
  exact spec.ric_p_eq (.self distinct) (reciprocal_of_conditionals distinct.2 pos exact) few

/-! ## What pairwise probabilities cannot do (HF section 5.2)

For every set of labels that is large enough, two distributions P and Q have
`marginals(P) == marginals(Q)`, and no ranking is in both `risk_minimizers(P, loss, ...)` and
`risk_minimizers(Q, loss, ...)`. So no function of the marginals always minimises the risk.
-/

/-- The 0/1 loss, from three labels on. -/
theorem negative_zero_one (distinct : Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (three : 3 ≤ labels.length) :
    Py.NotDecidedBy spec.marginals labels
      (spec.risk_minimizers · (as_number spec.zero_one) none) :=
  Computes.not_decided (fun _ _ _ => spec.zero_one_eq)
    distinct rising (ExactRank.negative_zero_one distinct.2 three)

/-- Spearman's footrule, from three labels on. -/
theorem negative_footrule (distinct : Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (three : 3 ≤ labels.length) :
    Py.NotDecidedBy spec.marginals labels
      (spec.risk_minimizers · (as_number spec.footrule) none) :=
  Computes.not_decided (fun _ _ _ => spec.footrule_eq)
    distinct rising (ExactRank.negative_footrule distinct.2 three)

/-- The Hamming distance, from three labels on. -/
theorem negative_hamming (distinct : Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (three : 3 ≤ labels.length) :
    Py.NotDecidedBy spec.marginals labels
      (spec.risk_minimizers · (as_number spec.hamming) none) :=
  Computes.not_decided (fun _ _ _ => spec.hamming_eq)
    distinct rising (ExactRank.negative_hamming distinct.2 three)

/-- The Cayley distance, from three labels on. -/
theorem negative_cayley (distinct : Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (three : 3 ≤ labels.length) (few : labels.length ≤ max_labels) :
    Py.NotDecidedBy spec.marginals labels
      (spec.risk_minimizers · (as_number (spec.cayley · · max_labels)) none) :=
  Computes.not_decided
    (fun _ _ perm nodup same => spec.cayley_eq nodup same (perm.length_eq ▸ few))
    distinct rising (ExactRank.negative_cayley distinct.2 three)

/-- The Ulam distance, from four labels on. -/
theorem negative_ulam (distinct : Distinct labels) (rising : labels.Pairwise (· ≤ ·))
    (four : 4 ≤ labels.length) (few : labels.length ≤ max_labels) :
    Py.NotDecidedBy spec.marginals labels
      (spec.risk_minimizers · (as_number (spec.ulam · · max_labels)) none) :=
  Computes.not_decided
    (fun _ _ perm nodup same => spec.ulam_eq nodup same (perm.length_eq ▸ few))
    distinct rising (ExactRank.negative_ulam distinct.2 four)

/-! ## The fast algorithms, on any two rankings of the same labels -/

/-- `exactrank.kendall(σ, τ) == spec.kendall(σ, τ)`. -/
theorem fast_kendall {σ τ : Ranking} (distinct : Distinct σ) (same : σ.Perm τ) :
    ∃ distance, fast.kendall σ τ = some distance ∧ spec.kendall σ τ = some distance :=
  ⟨_, fast.kendall_eq same, spec.kendall_eq distinct.2 same⟩

/-- `exactrank.cayley(σ, τ) == spec.cayley(σ, τ, max_labels=...)`. -/
theorem fast_cayley {σ τ : Ranking} (distinct : Distinct σ) (same : σ.Perm τ)
    (few : σ.length ≤ max_labels) :
    ∃ distance, fast.cayley σ τ = some distance ∧ spec.cayley σ τ max_labels = some distance :=
  ⟨_, fast.cayley_eq distinct.2 same, spec.cayley_eq distinct.2 same few⟩

/-- `exactrank.ulam(σ, τ) == spec.ulam(σ, τ, max_labels=...)`. -/
theorem fast_ulam {σ τ : Ranking} (distinct : Distinct σ) (same : σ.Perm τ)
    (few : σ.length ≤ max_labels) :
    ∃ distance, fast.ulam σ τ = some distance ∧ spec.ulam σ τ max_labels = some distance :=
  ⟨_, fast.ulam_eq distinct.2 same, spec.ulam_eq distinct.2 same few⟩

end Python
