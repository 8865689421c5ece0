import Checker.Kemeny
import Proofs.Approximation
import Proofs.Multilabel
import Proofs.NaiveBayes
import Proofs.Negative.Losses
import Proofs.OneVersusOne
import Proofs.PlackettLuce

/-!
# The theorems

These statements use only the definitions in `Spec/`. Each holds for every number of labels, and
over every ordered field `K`, such as the reals. Lean checks the proofs in `Proofs/`, so they need
not be read.

An aggregator returns all its tied answers. So an equation between two of them says both that each
answer is optimal and that no other ranking is.
-/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label}

/-! ## Ranking error (HF section 5) -/

/-- HF Lemma 5: for s₁ ≤ ... ≤ sₘ, no permutation τ makes Σ (i - s_τ(i))² less than the identity
does. `List.range' 1 m` is 1, ..., m. The printed 0 ≤ s₁ is not needed. -/
theorem lemma_5 {m : Nat} {s : Nat → K} {τ : Ranking}
    (rising : ∀ i j, 1 ≤ i → i ≤ j → j ≤ m → s i ≤ s j) (perm : τ.Perm (List.range' 1 m)) :
    ∑ i ∈ List.range' 1 m, ((i : K) - s i) ^ 2 ≤
      ∑ i ∈ List.range' 1 m, ((i : K) - s (position τ i)) ^ 2 :=
  sum_squares_sorted_le rising perm

/-- HF Lemma 6: the expected position of a label is m less its weighted votes. -/
theorem lemma_6 {P : Distribution K Ranking} (hP : IsRankingDistribution labels P) :
    ∀ a ∈ labels, expectation P (fun τ => (position τ a : K)) =
      labels.length - weighted_votes labels (marginals P) a :=
  fun _ => expected_position hP

/-- HF Theorem 1, and its converse: the rankings of least Spearman risk are exactly those by
decreasing weighted votes. -/
theorem theorem_1 {P : Distribution K Ranking} (hP : IsRankingDistribution labels P) :
    risk_minimizers labels P (spearman · ·) = weighted_voting labels (marginals P) :=
  spearman_minimizers hP

/-- HF (17): the pairwise probabilities give the Kendall risk of every ranking. -/
theorem theorem_2_risk (P : Distribution K Ranking) (σ : Ranking) :
    expected_loss P (kendall · ·) σ = kendall_risk (marginals P) σ :=
  expected_kendall P σ

/-- HF Theorem 2: the rankings of least Kendall risk are exactly those of Kemeny's rule. -/
theorem theorem_2 (P : Distribution K Ranking) :
    risk_minimizers labels P (kendall · ·) = kemeny labels (marginals P) :=
  kendall_minimizers labels P

/-- HF section 5.2, who cite Coppersmith, Fleischer and Rudra: however it breaks ties, weighted
voting has at most 5 times the Kendall risk of any ranking. -/
theorem borda_approximation {P : Distribution K Ranking} (hP : IsRankingDistribution labels P) :
    ∀ σ ∈ weighted_voting labels (marginals P), ∀ τ : Ranking, τ.Perm labels →
      expected_loss P (kendall · ·) σ ≤ 5 * expected_loss P (kendall · ·) τ :=
  fun _ voted _ => voting_risk_within_five hP voted

/-- The same bound holds for (17) on every reciprocal relation, even one that no distribution
has. -/
theorem borda_approximation_relation {R : Relation K} (hR : IsReciprocal labels R) :
    ∀ σ ∈ weighted_voting labels R, ∀ τ : Ranking, τ.Perm labels →
      kendall_risk R σ ≤ 5 * kendall_risk R τ :=
  fun _ voted _ => voting_within_five hR voted

/-! ## Position error (HF sections 3.3 and 6)

The class probabilities `p` may be any numbers here: they need not be positive or sum to 1.
-/

/-- HF Theorem 3, and its converse: the rankings of least expected position error are exactly those
by decreasing probability. -/
theorem theorem_3 (p : Label → K) (nodup : labels.Nodup) :
    risk_minimizers labels (label_distribution labels p) (position_error · ·) =
      sort_by_probability labels p :=
  position_error_minimizers nodup

/-- HF Theorem 3, for the normalised error (8). -/
theorem theorem_3_normalized (p : Label → K) (nodup : labels.Nodup) (two : 2 ≤ labels.length) :
    risk_minimizers labels (label_distribution labels p) normalized_position_error =
      sort_by_probability labels p :=
  normalized_position_error_minimizers nodup two

/-- For the weighted error of HF section 3.3, sorting by probability is optimal whenever w(1) ≤ ...
≤ w(m). -/
theorem position_variants_weighted (p : Label → K) {w : Nat → K} (nodup : labels.Nodup)
    (rising : ∀ i, 1 ≤ i → i < labels.length → w i ≤ w (i + 1)) :
    sort_by_probability labels p ⊆
      risk_minimizers labels (label_distribution labels p) (weighted_position_error · · w) :=
  sorted_minimizes_weighted nodup rising

/-- CV Proposition 7, first sentence: sorting by probability is optimal for the top-k loss. -/
theorem position_variants_top_k (p : Label → K) (k : Nat) (nodup : labels.Nodup) :
    sort_by_probability labels p ⊆
      risk_minimizers labels (label_distribution labels p) (top_k · · k) :=
  sorted_minimizes_top_k nodup k

/-- For the search cost of HF section 3.3 with costs c > 0, the rankings of least risk are exactly
those by decreasing p / c. -/
theorem position_variants_search_cost (p : Label → K) {c : Label → K} (nodup : labels.Nodup)
    (pos : ∀ a ∈ labels, 0 < c a) :
    risk_minimizers labels (label_distribution labels p) (search_cost · · c) =
      sort_by_probability_over_cost labels p c :=
  search_cost_minimizers nodup pos

/-- From three labels on, the probability of each label to be a target does not decide the
first-target error of HF section 3.3: two distributions agree on it, and share no optimum. -/
theorem multilabel_first_target (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ∃ P Q : Distribution K (List Label),
      IsTargetDistribution labels P ∧ IsTargetDistribution labels Q ∧
      (∀ a, probability P (a ∈ ·) = probability Q (a ∈ ·)) ∧
      ∀ σ ∈ risk_minimizers labels P (first_target_error · ·),
        σ ∉ risk_minimizers labels Q (first_target_error · ·) :=
  first_target_undecided nodup three

/-- Nor does it decide the last-target error. -/
theorem multilabel_last_target (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ∃ P Q : Distribution K (List Label),
      IsTargetDistribution labels P ∧ IsTargetDistribution labels Q ∧
      (∀ a, probability P (a ∈ ·) = probability Q (a ∈ ·)) ∧
      ∀ σ ∈ risk_minimizers labels P (last_target_error · ·),
        σ ∉ risk_minimizers labels Q (last_target_error · ·) :=
  last_target_undecided nodup three

/-! ## Iterated choice (HF section 6) -/

/-- HF (21) has exactly one solution that sums to 1. `couple` returns it, and it is not negative.
The printed R > 0 is not needed. -/
theorem coupling_unique {R : Relation K} (hR : IsReciprocal labels R) (nonempty : labels ≠ []) :
    IsCoupling labels R (couple labels R) ∧ (∀ a ∈ labels, 0 ≤ couple labels R a) ∧
      ∀ p, IsCoupling labels R p → ∀ a ∈ labels, p a = couple labels R a :=
  ⟨couple_isCoupling hR nonempty, couple_nonneg hR, fun _ => eq_couple hR⟩

/-- HF Lemma 4: if R(a, b) = p_a / (p_a + p_b), then whichever labels remain, coupling gives their
true conditional probabilities. That p > 0 is HF's R > 0, after (21). -/
theorem lemma_4 {p : Label → K} {R : Relation K} (nodup : labels.Nodup)
    (pos : ∀ a ∈ labels, 0 < p a)
    (exact : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → R a b = p a / (p a + p b)) :
    ∀ remaining : List Label, remaining.Sublist labels →
      ∀ a ∈ remaining, couple remaining R a = p a / (∑ b ∈ remaining, p b) :=
  fun _ => couple_conditionals nodup pos exact

/-- HF Lemma 4, for the whole loop: for the same R and p > 0, RIC-P gives exactly the rankings of
Theorem 3. -/
theorem lemma_4_ric_p {p : Label → K} {R : Relation K} (nodup : labels.Nodup)
    (pos : ∀ a ∈ labels, 0 < p a)
    (exact : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → R a b = p a / (p a + p b)) :
    ric_p labels R = sort_by_probability labels p :=
  ric_p_conditionals nodup pos exact

/-- The step in HF's proof of Lemma 4, for any relation: a label that has probability 0 and loses
every duel outright can be deleted from (21). -/
theorem lemma_4_reduction {p : Label → K} {R : Relation K} {out : Label} (nodup : labels.Nodup)
    (solves : IsCoupling labels R p) (mem : out ∈ labels) (impossible : p out = 0)
    (beaten : ∀ a ∈ labels.erase out, R a out = 1) : IsCoupling (labels.erase out) R p :=
  solves.erase nodup mem impossible beaten

/-- HF (19): conditioning keeps the order of the other labels. -/
theorem conditioning_keeps_order {p : Label → K} {out : Label} (uncertain : p out < 1) :
    sort_by_probability (labels.erase out) (condition p out) =
      sort_by_probability (labels.erase out) p :=
  sort_by_condition _ uncertain

/-- To retrain categorical naive Bayes without a class is to condition it. So RIC gives the rankings
of one sort by probability (PR), as HF section 7 says, and so does RIC-P on the models of the pairs.
Counts and likelihoods are positive, as they are after smoothing. -/
theorem conditioning_naive_bayes {count : Label → K} {likelihoods : Label → List K}
    (nodup : labels.Nodup) (seen : ∀ a ∈ labels, 0 < count a)
    (smoothed : ∀ a ∈ labels, ∀ x ∈ likelihoods a, 0 < x) :
    let trained := naive_bayes count likelihoods
    (∀ out ∈ labels, ∀ a ∈ labels.erase out,
      trained (labels.erase out) a = condition (trained labels) out a) ∧
    iterated_choice labels (fun remaining => likeliest remaining (trained remaining)) =
      sort_by_probability labels (trained labels) ∧
    ric_p labels (fun a b => trained [a, b] a) = sort_by_probability labels (trained labels) :=
  ⟨fun _ hout _ => naive_bayes_erase seen smoothed hout, naive_bayes_ric seen smoothed,
    naive_bayes_ric_p seen smoothed nodup⟩

/-! ## Duels (CV)

`μ` is a distribution of the instance x, with finite support. With one instance, each bound is the
pointwise inequality that integrates to the bound for any other law. CV's rates are not proved.
-/

/-- CV Lemma 4: the BTLP model with weights η > 0 is a distribution, its top label has the law η,
and a comes before b with probability η_a / (η_a + η_b). -/
theorem btlp {η : Label → K} (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < η a) :
    let P := plackett_luce labels η
    IsRankingDistribution labels P ∧
    (∀ a ∈ labels, top_label_distribution P a = η a / (∑ b ∈ labels, η b)) ∧
    ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → marginals P a b = η a / (η a + η b) :=
  ⟨plackett_luce_isRankingDistribution nodup pos, fun _ => plackett_luce_top_label nodup pos,
    fun _ ha _ => plackett_luce_marginals nodup pos ha⟩

/-- CV, Assumptions 1 and 2: under strict stochastic transitivity the margin H is positive, and
Copeland's ranking is the one Kemeny optimum. Any ranking's excess risk is at least 2H times its
Kendall distance from it. This implies CV's bound, that any other ranking's excess is at least H. -/
theorem copeland_is_kemeny {R : Relation K} (hR : IsReciprocal labels R)
    (transitive : is_strictly_transitive labels R) :
    0 < margin labels R ∧
    ∃ best, copeland labels R = [best] ∧ kemeny labels R = [best] ∧ ∀ σ : Ranking, σ.Perm labels →
      kendall_risk R σ - kendall_risk R best ≥ 2 * margin labels R * kendall σ best :=
  ⟨margin_pos hR transitive, copeland_optimal hR transitive⟩

/-- CV, after Lemma 4: for distinct η > 0 the Bayes duels are strictly transitive, and they give the
one Bayes ranking. -/
theorem ovo_bayes {η : Label → K} (nodup : labels.Nodup) (pos : ∀ a ∈ labels, 0 < η a)
    (distinct : ∀ a ∈ labels, ∀ b ∈ labels, η a = η b → a = b) :
    is_strictly_transitive labels (pairwise_conditionals η) ∧
    copeland labels (pairwise_conditionals η) = sort_by_probability labels η ∧
    ∃ bayes, sort_by_probability labels η = [bayes] :=
  ⟨bayes_duels_transitive nodup pos distinct, copeland_bayes_duels nodup pos distinct,
    sort_by_eq_singleton nodup distinct⟩

/-- CV (2), the union bound: for distinct η > 0, the one-versus-one ranking from the duels `G x` is
wrong only if a duel is. A tie in the ranking, or a drawn duel, counts as wrong. CV's Proposition 5
also allows one η to be 0, which is not covered here. -/
theorem ovo_union_bound {X : Type} {μ : Distribution K X} {η : X → Label → K} {G : X → Relation K}
    (hμ : IsDistribution μ) (hG : ∀ x, IsReciprocal labels (G x))
    (pos : ∀ x, ∀ a ∈ labels, 0 < η x a)
    (distinct : ∀ x, ∀ a ∈ labels, ∀ b ∈ labels, η x a = η x b → a = b) :
    probability μ (fun x => copeland labels (G x) ≠ sort_by_probability labels (η x)) ≤
      ∑ a ≻ b ∈ labels,
        probability μ (fun x => duel (G x) a b ≠ duel (pairwise_conditionals (η x)) a b) :=
  duels_union_bound hμ hG pos distinct

/-- CV, the proof of Proposition 7: the excess top-k risk of a ranking rule is at most the
probability that its top-k set is not that of the Bayes ranking. -/
theorem ovo_top_k {X : Type} {μ : Distribution K X} {η : X → Label → K} {rule bayes : X → Ranking}
    (k : Nat) (hμ : IsDistribution μ) (hη : ∀ x, IsDistribution (label_distribution labels (η x)))
    (hrule : ∀ x, (rule x).Perm labels) (hbayes : ∀ x, bayes x ∈ sort_by_probability labels (η x)) :
    let risk (s : X → Ranking) :=
      expectation μ fun x => expected_loss (label_distribution labels (η x)) (top_k · · k) (s x)
    risk rule - risk bayes ≤ probability μ (fun x => ¬((rule x).take k).Perm ((bayes x).take k)) :=
  top_k_excess_le hμ hη hrule hbayes k

/-! ## What pairwise probabilities cannot do (HF section 5.2) -/

/-- HF section 3.1: `cayley σ τ` swaps turn `σ` into `τ`, and no fewer do. -/
theorem cayley_is_fewest {σ τ : Ranking} (nodup : τ.Nodup) (perm : σ.Perm τ) :
    reaches swaps (cayley σ τ) σ τ ∧ ∀ k, reaches swaps k σ τ → cayley σ τ ≤ k :=
  (selection_swaps_counts nodup).fewest perm

/-- HF section 3.1: `ulam σ τ` moves turn `σ` into `τ`, and no fewer do. -/
theorem ulam_is_fewest {σ τ : Ranking} (nodup : τ.Nodup) (perm : σ.Perm τ) :
    reaches moves (ulam σ τ) σ τ ∧ ∀ k, reaches moves k σ τ → ulam σ τ ≤ k :=
  (longest_common_counts nodup).fewest perm

/-- HF section 5.2: from three labels on, no function of the pairwise probabilities always minimises
the 0/1 loss. -/
theorem negative_zero_one (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ¬Minimizable (K := K) labels (zero_one · ·) :=
  zero_one_not_minimizable nodup three

/-- HF section 5.2: the same for Spearman's footrule. -/
theorem negative_footrule (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ¬Minimizable (K := K) labels (footrule · ·) :=
  footrule_not_minimizable nodup three

/-- HF section 5.2: the same for the Hamming distance. -/
theorem negative_hamming (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ¬Minimizable (K := K) labels (hamming · ·) :=
  hamming_not_minimizable nodup three

/-- HF section 5.2: the same for the Cayley distance. -/
theorem negative_cayley (nodup : labels.Nodup) (three : 3 ≤ labels.length) :
    ¬Minimizable (K := K) labels (cayley · ·) :=
  cayley_not_minimizable nodup three

/-- HF section 5.2: the same for the Ulam distance, from four labels on. -/
theorem negative_ulam (nodup : labels.Nodup) (four : 4 ≤ labels.length) :
    ¬Minimizable (K := K) labels (ulam · ·) :=
  ulam_not_minimizable nodup four

/-- So each of the five has a pair like HF (18): two distributions with equal pairwise probabilities
and no optimum in common. -/
theorem negative_iff_witnesses (loss : Ranking → Ranking → K) (nodup : labels.Nodup) :
    ¬Minimizable labels loss ↔
      ∃ P, IsRankingDistribution labels P ∧ ∃ Q, IsRankingDistribution labels Q ∧
        marginals P = marginals Q ∧
        ∀ σ ∈ risk_minimizers labels P loss, σ ∉ risk_minimizers labels Q loss :=
  not_minimizable_iff nodup

/-- None of the five starts earlier. With two labels every loss can be minimised. -/
theorem minimizable_with_two_labels (loss : Ranking → Ranking → K) (nodup : labels.Nodup)
    (two : labels.length ≤ 2) : Minimizable labels loss :=
  minimizable_of_length_le_two nodup two loss

/-- With three labels the Ulam distance can be. -/
theorem ulam_minimizable_with_three_labels (nodup : labels.Nodup) (three : labels.length = 3) :
    Minimizable (K := K) labels (ulam · ·) :=
  ulam_minimizable_of_three nodup three

/-! ## Which losses they can minimise (asked in HF section 8) -/

/-- The theorem of `docs/analysis.md`: its four conditions are equivalent, for any loss. -/
theorem characterisation (loss : Ranking → Ranking → K) (nodup : labels.Nodup) :
    (Minimizable labels loss ↔ SharesOptima labels loss) ∧
    (Minimizable labels loss ↔ TiesAreEquivalent labels loss) ∧
    (Minimizable labels loss ↔ OneClassSuffices labels loss) :=
  ⟨minimizable_iff_sharesOptima nodup, minimizable_iff_tiesAreEquivalent nodup,
    minimizable_iff_oneClassSuffices nodup⟩

/-- Its corollary: a loss that ignores names can be minimised exactly if it is a constant plus a
Kendall distance weighted by pairs of predicted positions. The weights may have any sign. -/
theorem characterisation_corollary {loss : Ranking → Ranking → K} (nodup : labels.Nodup)
    (nameless : IgnoresNames labels loss) :
    Minimizable labels loss ↔ ∃ (c : K) (w : Nat → Nat → K),
      ∀ σ τ : Ranking, σ.Perm labels → τ.Perm labels → loss σ τ = c + weighted_kendall w σ τ :=
  minimizable_iff_weighted_kendall nodup nameless

/-! ## Certificates -/

/-- The checker of Kemeny certificates is sound: whatever the evidence, it accepts only a claim that
holds. So `Checker/` need not be read, but for how it finds the claim in a file. -/
theorem kemeny_checker_sound (claim : KemenyClaim) (evidence : Checker.Evidence)
    (accepted : Checker.check claim evidence = .ok ()) : claim.Holds :=
  Checker.check_sound accepted

/-! ## Nothing above is vacuous

For every m ≥ 1, `class_probabilities_exist` gives an η. From it, `btlp` gives a distribution over
rankings, `marginals_reciprocal` a reciprocal relation, and `ovo_bayes` a strictly transitive one.
-/

/-- `all_rankings` lists every ranking, once. -/
theorem all_rankings_complete (nodup : labels.Nodup) :
    (∀ σ, σ ∈ all_rankings labels ↔ σ.Perm labels) ∧ (all_rankings labels).Nodup :=
  ⟨fun _ => mem_all_rankings, nodup_all_rankings nodup⟩

/-- Every sort, every minimisation and RIC-P have an answer. -/
theorem answers_exist (score : Label → K) (cost : Ranking → K) (R : Relation K) :
    (∃ σ, σ ∈ sort_by labels score) ∧ (∃ σ, σ ∈ minimizers labels cost) ∧ ∃ σ, σ ∈ ric_p labels R :=
  ⟨exists_mem_sort_by labels score, exists_mem_minimizers labels cost, exists_mem_ric_p labels R⟩

/-- There are class probabilities that are positive and distinct. -/
theorem class_probabilities_exist (nonempty : labels ≠ []) :
    ∃ η : Label → K, IsDistribution (label_distribution labels η) ∧ (∀ a ∈ labels, 0 < η a) ∧
      ∀ a ∈ labels, ∀ b ∈ labels, η a = η b → a = b :=
  exists_distinct_probabilities nonempty

/-- The pairwise probabilities of a distribution over rankings are reciprocal. -/
theorem marginals_reciprocal {P : Distribution K Ranking} (hP : IsRankingDistribution labels P) :
    IsReciprocal labels (marginals P) :=
  marginals_isReciprocal hP

/-- So are the Bayes duels. -/
theorem pairwise_conditionals_reciprocal {η : Label → K} (nodup : labels.Nodup)
    (pos : ∀ a ∈ labels, 0 < η a) : IsReciprocal labels (pairwise_conditionals η) :=
  pairwise_conditionals_isReciprocal nodup pos

/-- There is an interior distribution. -/
theorem interior_distribution_exists (nodup : labels.Nodup) :
    ∃ P : Distribution K Ranking, IsInterior labels P :=
  ⟨_, uniform_isInterior nodup⟩

/-- Weights of 1 give Kendall's distance. -/
theorem kendall_is_weighted_kendall (σ τ : Ranking) :
    weighted_kendall (fun _ _ => (1 : K)) σ τ = kendall σ τ :=
  weighted_kendall_one σ τ

/-- Both sides of the corollary occur. Every weighted Kendall distance ignores names and can be
minimised. The 0/1 loss ignores names too, and `negative_zero_one` says that it cannot. -/
theorem nameless_losses_exist (w : Nat → Nat → K) (nodup : labels.Nodup) :
    IgnoresNames labels (weighted_kendall w) ∧ Minimizable labels (weighted_kendall w) ∧
      IgnoresNames (K := K) labels (zero_one · ·) :=
  ⟨weighted_kendall_ignoresNames w, weighted_kendall_minimizable nodup w,
    zero_one_lifts.ignoresNames nodup⟩

end ExactRank
