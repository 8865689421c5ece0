import Proofs.IteratedChoice

/-! # To retrain naive Bayes is to condition it -/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels classes : List Label} {count : Label → K}
  {likelihoods : Label → List K}

/-- The score of a class, which does not depend on the other classes. -/
def bayes_score (count : Label → K) (likelihoods : Label → List K) (a : Label) : K :=
  count a * (likelihoods a).prod

theorem prod_pos {l : List K} (h : ∀ x ∈ l, 0 < x) : 0 < l.prod := by
  induction l with
  | nil => exact OrderedRing.zero_lt_one
  | cons x l ih => exact mul_pos (h x (.head _)) (ih fun y hy => h y (.tail _ hy))

variable (seen : ∀ a ∈ labels, 0 < count a) (smoothed : ∀ a ∈ labels, ∀ x ∈ likelihoods a, 0 < x)
include seen

theorem naive_bayes_eq (subset : classes ⊆ labels) {a : Label} (mem : a ∈ classes) :
    naive_bayes count likelihoods classes a =
      bayes_score count likelihoods a / sum classes (bayes_score count likelihoods) := by
  have examples : sum classes count ≠ 0 :=
    (Std.ne_of_lt (sum_pos (fun b hb => seen b (subset hb)) mem)).symm
  have joint (c) : count c / (∑ b ∈ classes, count b) * (likelihoods c).prod =
      bayes_score count likelihoods c / sum classes count := by
    unfold bayes_score; grind only
  simp only [naive_bayes, joint, sum_div]
  simp only [Field.div_eq_mul_inv, Field.inv_mul, Field.inv_inv]
  grind only

include smoothed

theorem bayes_score_pos : ∀ a ∈ labels, 0 < bayes_score count likelihoods a :=
  fun a ha => mul_pos (seen a ha) (prod_pos (smoothed a ha))

theorem naive_bayes_erase {out a : Label} (hout : out ∈ labels) (ha : a ∈ labels.erase out) :
    naive_bayes count likelihoods (labels.erase out) a =
      condition (naive_bayes count likelihoods labels) out a := by
  have pos := bayes_score_pos seen smoothed
  have all := (Std.ne_of_lt (sum_pos pos hout)).symm
  have others := (Std.ne_of_lt (sum_pos (fun b hb => pos b (List.erase_subset hb)) ha)).symm
  rw [condition, naive_bayes_eq seen List.erase_subset ha, naive_bayes_eq seen (.refl _) hout,
    naive_bayes_eq seen (.refl _) (List.erase_subset ha)]
  rw [sum_erase hout] at all ⊢
  grind only

theorem naive_bayes_sort : sort_by_probability labels (naive_bayes count likelihoods labels) =
    sort_by labels (bayes_score count likelihoods) :=
  sort_by_congr fun a ha b hb => by
    rw [naive_bayes_eq seen (.refl _) ha, naive_bayes_eq seen (.refl _) hb]
    exact div_le_div_right (sum_pos (bayes_score_pos seen smoothed) ha)

theorem naive_bayes_ric :
    (iterated_choice labels fun rest => likeliest rest (naive_bayes count likelihoods rest)) =
      sort_by_probability labels (naive_bayes count likelihoods labels) := by
  rw [naive_bayes_sort seen smoothed]
  exact iterated_choice_eq_sort_by fun _ sub =>
    likeliest_of_proportional (fun a ha => bayes_score_pos seen smoothed a (sub.subset ha))
      fun _ => naive_bayes_eq seen sub.subset

theorem naive_bayes_ric_p (nodup : labels.Nodup) :
    (ric_p labels fun a b => naive_bayes count likelihoods [a, b] a) =
      sort_by_probability labels (naive_bayes count likelihoods labels) := by
  rw [naive_bayes_sort seen smoothed]
  refine ric_p_conditionals nodup (bayes_score_pos seen smoothed) fun a ha b hb _ => ?_
  rw [naive_bayes_eq seen (by simp [ha, hb]) (.head _)]
  simp [pairwise_conditionals, Semiring.add_zero]

end ExactRank
