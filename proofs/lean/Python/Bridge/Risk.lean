import Python.Bridge.Basics
import Proofs.Expectation
import Proofs.IteratedChoice

/-! # Sorting, voting and minimising the risk -/

namespace Python

open ExactRank

variable {labels : List Label} {σ : Ranking} {max_labels max_evaluations : Int}

/-! ## Optima -/

theorem orders_eq (next : List Label → List Label) (k : Nat) (labels : List Label) :
    Py.orders next k labels = rounds next k labels := by
  induction k generalizing labels <;> simp [Py.orders, rounds, *]

theorem from_scores_eq (distinct : Py.Distinct labels) (score : Label → Rat) :
    Py.Optima.from_scores (labels.map fun a => (a, score a)) = some (sort_by labels score) := by
  simp only [Py.Optima.from_scores, List.map_map, Function.comp_def, List.map_id', orders_eq,
    distinct_labels_eq distinct]
  refine congrArg some (iterated_choice_eq_sort_by fun rest sub => List.filter_congr fun a ha => ?_)
  have (b) (mem : b ∈ rest) := lookup_map score (sub.subset mem)
  exact decide_eq_decide.2 (by grind)

theorem ranking.all_rankings_eq (distinct : Py.Distinct labels) (few : labels.length ≤ max_labels) :
    ranking.all_rankings labels max_labels = some (ExactRank.all_rankings labels) := by
  have every (k labels) : Py.orders id k labels = arrangements k labels := by
    induction k generalizing labels <;> simp [Py.orders, arrangements, *]
  have (σ) (mem : σ ∈ arrangements labels.length labels) :=
    from_order_eq distinct (mem_all_rankings.1 mem)
  simp +contextual [ranking.all_rankings, ranking.enumerable_eq distinct few, Py.permutations,
    distinct.2, every, this, ExactRank.all_rankings]
  exact (map_some id _).trans (by simp)

theorem optima.argmin_eq {f : Ranking → Option Rat} {g : Ranking → Rat}
    (distinct : Py.Distinct labels) (few : labels.length ≤ max_labels)
    (h : ∀ σ : Ranking, σ.Perm labels → f σ = some (g σ)) :
    optima.argmin labels f max_labels = some (minimizers labels g) := by
  have risks (σ) (mem : σ ∈ all_rankings labels) := h σ (mem_all_rankings.1 mem)
  have ⟨best, mem⟩ := exists_mem_minimizers labels g
  have ⟨ranks, beats⟩ := mem_minimizers.1 mem
  have least : ((all_rankings labels).map g).min? = some (g best) :=
    List.min?_eq_some_iff.2 ⟨List.mem_map_of_mem (mem_all_rankings.2 ranks),
      List.forall_mem_map.2 fun τ mem => beats τ (mem_all_rankings.1 mem)⟩
  have zipped (xs : List Ranking) : xs.zip (xs.map g) = xs.map fun σ => (σ, g σ) := by
    induction xs <;> simp [*]
  have tied : (all_rankings labels).filter (g · = g best) = minimizers labels g :=
    List.filter_congr fun σ _ => decide_eq_decide.2 (by grind [mem_all_rankings])
  simp +contextual [optima.argmin, ranking.all_rankings_eq distinct few, risks, least, Py.zip,
    zipped, List.filter_map, Function.comp_def, tied]
  exact listed_optima_eq distinct ⟨best, mem⟩ fun _ mem => (mem_minimizers.1 mem).1

theorem spec.sort_by_probability_eq (distinct : Py.Distinct labels) (p : Label → Rat) :
    spec.sort_by_probability (labels.map fun a => (a, p a)) =
      some (ExactRank.sort_by_probability labels p) := by
  simp [spec.sort_by_probability, dict_eq distinct.2, from_scores_eq distinct,
    ExactRank.sort_by_probability]

/-! ## Relations -/

/-- The object `R` holds the function `r` on these labels. -/
structure Holds (R : Py.Relation) (labels : List Label) (r : Relation Rat) : Prop where
  labels_eq : R.labels = labels
  distinct : Py.Distinct labels
  entry : ∀ a ∈ labels, ∀ b ∈ labels, b ≠ a → R.__getitem__ (a, b) = some (r a b)

variable {R : Py.Relation} {r : Relation Rat}

theorem relation_of_eq {f : Label → Label → Option Rat} (nonempty : labels ≠ [])
    (hr : IsReciprocal labels r) (h : ∀ a ∈ labels, ∀ b ∈ labels, f a b = some (r a b)) :
    ∃ R, Py.relation_of labels f = some R ∧ Holds R labels r := by
  have distinct : Py.Distinct labels := ⟨nonempty, hr.nodup⟩
  refine ⟨⟨labels, fun a b => (f a b).getD 0⟩, if_pos ⟨distinct, ?_⟩, rfl, distinct, ?_⟩
  all_goals intro a ha b hb ne
  · simp [Py.Relation.__getitem__, ha, hb, ne.symm, h a ha b hb]
  · simp only [h a ha b hb, h b hb a ha]
    exact ⟨rfl, hr.nonneg a ha b hb ne, hr.total a ha b hb ne⟩

theorem Holds.row (hR : Holds R labels r) (a : Label) (mem : a ∈ labels) :
    Py.map (fun b => R.__getitem__ (a, b)) (labels.filter fun b => !decide (b = a)) =
      some ((labels.erase a).map (r a)) := by
  rw [hR.distinct.2.erase_eq_filter]
  exact map_eq _ fun b hb => hR.entry a mem b (by grind) (by grind)

theorem spec.weighted_votes_eq (hR : Holds R labels r) :
    spec.weighted_votes R = some (labels.map fun a => (a, ExactRank.weighted_votes labels r a)) := by
  simp +contextual [spec.weighted_votes, hR.labels_eq, hR.row, dict_eq hR.distinct.2,
    ExactRank.weighted_votes, sum]

theorem spec.weighted_voting_eq (hR : Holds R labels r) :
    spec.weighted_voting R = some (ExactRank.weighted_voting labels r) := by
  simp [spec.weighted_voting, spec.weighted_votes_eq hR, from_scores_eq hR.distinct,
    ExactRank.weighted_voting]

theorem checks.ranks_the_relation_eq (hR : Holds R labels r) (same : σ.Perm labels) :
    checks.ranks_the_relation σ R = some () := by
  simp [checks.ranks_the_relation, hR.labels_eq, same_labels same.symm]

theorem spec.kendall_risk_eq (hR : Holds R labels r) (same : σ.Perm labels) :
    spec.kendall_risk R σ = some (ExactRank.kendall_risk r σ) := by
  have : σ.Pairwise fun a b => R.__getitem__ (b, a) = some (r b a) :=
    (same.nodup_iff.2 hR.distinct.2).imp_of_mem fun ha hb =>
      hR.entry _ (same.subset hb) _ (same.subset ha)
  simp [spec.kendall_risk, checks.ranks_the_relation_eq hR same, map_eq _ (forall_pairs.2 this),
    ExactRank.kendall_risk, sum_pairs, sum]

theorem spec.kemeny_eq (hR : Holds R labels r) (few : labels.length ≤ max_labels) :
    spec.kemeny R max_labels = some (ExactRank.kemeny labels r) := by
  simp [spec.kemeny, hR.labels_eq]
  exact optima.argmin_eq hR.distinct few fun _ => spec.kendall_risk_eq hR

/-! ## Distributions -/

section
variable {T : Type} [Py.Outcome T] {P : Py.Distribution T}
  {f : Ranking → T → Option Rat} {g : Ranking → T → Rat}

theorem spec.expected_loss_eq (h : ∀ x ∈ P, f σ x.1 = some (g σ x.1)) :
    spec.expected_loss P f σ = some (ExactRank.expected_loss P g σ) := by
  simp +contextual [spec.expected_loss, h, ExactRank.expected_loss, expectation, sum, -Prod.forall]

theorem spec.risk_minimizers_eq {given : Option (List Label)} (distinct : Py.Distinct labels)
    (names : (given <|> Py.ranked_labels P) = some labels)
    (enough : Py.Enough max_evaluations labels P)
    (h : ∀ σ : Ranking, σ.Perm labels → ∀ x ∈ P, f σ x.1 = some (g σ x.1)) :
    spec.risk_minimizers P f given max_evaluations =
      some (ExactRank.risk_minimizers labels P g) := by
  have : Py.labels_to_rank P given max_evaluations = some labels := by
    simp only [Py.labels_to_rank, names, Option.bind_eq_bind, Option.bind_some,
      distinct_labels_eq distinct, if_pos enough]
  simp [spec.risk_minimizers, this]
  exact optima.argmin_eq distinct (Int.le_refl _) fun σ same => spec.expected_loss_eq (h σ same)

end

variable {P : Py.Distribution Ranking}

theorem is_ranking_distribution (hP : P.Ranks labels) : IsRankingDistribution (K := Rat) labels P :=
  ⟨⟨hP.sums.1, hP.sums.2⟩, hP.distinct.2, hP.same⟩

theorem ranked_labels_eq (hP : P.Ranks labels) : Py.ranked_labels P = some labels := by
  cases P with
  | nil => exact absurd hP.sums.2 (by decide)
  | cons first rest =>
    refine congrArg some (List.Perm.eq_of_pairwise (le := (· ≤ ·)) (by grind) ?_ hP.rising
      ((List.mergeSort_perm ..).trans (hP.same first (by simp))))
    exact (List.pairwise_mergeSort (by grind) (by grind) _).imp (by simp)

theorem spec.marginals_eq (hP : P.Ranks labels) :
    ∃ R, spec.marginals P = some R ∧ Holds R labels (ExactRank.marginals P) := by
  simp [spec.marginals, ranked_labels_eq hP]
  refine relation_of_eq hP.distinct.1 (marginals_isReciprocal (is_ranking_distribution hP)) ?_
  intro a ha b hb
  rw [filter_eq fun x => Before x.1 a b]
  · exact congrArg some (sum_filter.trans (sum_congr (by grind)))
  · intro x mem
    have inside := (hP.same x mem).symm.subset
    simp [Py.Ranking.prefers, position_eq (inside ha), position_eq (inside hb)]

/-- The Python `f` returns the distance `g` on every two rankings of the labels. -/
abbrev Computes (f : Ranking → Ranking → Option Int) (labels : List Label)
    (g : Ranking → Ranking → Nat) : Prop :=
  ∀ ⦃σ τ : Ranking⦄, σ.Perm labels → σ.Nodup → σ.Perm τ → f σ τ = some (g σ τ : Int)

variable {f : Ranking → Ranking → Option Int} {g : Ranking → Ranking → Nat}

theorem Computes.on_outcomes (h : Computes f labels g) (hP : P.Ranks labels) (σ : Ranking)
    (same : σ.Perm labels) : ∀ x ∈ P, Py.as_number f σ x.1 = some (g σ x.1 : Rat) := fun x mem => by
  rw [Py.as_number, h same (same.nodup_iff.2 hP.distinct.2) (same.trans (hP.same x mem).symm)]; rfl

theorem Computes.risk (h : Computes f labels g) (hP : P.Ranks labels) (same : σ.Perm labels) :
    spec.expected_loss P (Py.as_number f) σ = some (expected_loss (K := Rat) P (g · ·) σ) :=
  spec.expected_loss_eq (h.on_outcomes hP σ same)

theorem Computes.minimizers (h : Computes f labels g) (hP : P.Ranks labels)
    (enough : Py.Enough max_evaluations labels P) :
    spec.risk_minimizers P (Py.as_number f) none max_evaluations =
      some (risk_minimizers (K := Rat) labels P (g · ·)) :=
  spec.risk_minimizers_eq hP.distinct (ranked_labels_eq hP) enough (h.on_outcomes hP)

end Python
