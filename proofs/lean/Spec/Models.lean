import Spec.Distribution

/-! # Models of rankings and of classes -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- The Bradley-Terry-Luce-Plackett model, CV Definition 3: each label in turn is drawn from those
that remain, in proportion to its weight. -/
def plackett_luce_probability (weights : Label → K) : Ranking → K
  | [] => 1
  | a :: rest => weights a / (∑ b ∈ a :: rest, weights b) * plackett_luce_probability weights rest

/-- The model as a distribution over all rankings. -/
def plackett_luce (labels : List Label) (weights : Label → K) : Distribution K Ranking :=
  (all_rankings labels).map fun σ => (σ, plackett_luce_probability weights σ)

/-- The probability that categorical naive Bayes gives to class a (HF section 7), when it is trained
on the examples of `classes`. Class c has `count c` examples, and `likelihoods c` lists the
frequency among them of each of the query's feature values. -/
def naive_bayes (count : Label → K) (likelihoods : Label → List K) (classes : List Label)
    (a : Label) : K :=
  let joint c := count c / (∑ b ∈ classes, count b) * (likelihoods c).prod
  joint a / (∑ c ∈ classes, joint c)

end ExactRank
