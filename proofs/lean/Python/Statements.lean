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

end Python
