import Spec.Distribution
import Spec.Relation

/-! # Risk and its minimisers (HF sections 2.2 and 5) -/

namespace ExactRank

variable {K Y : Type} [OrderedField K]

/-- The probability of a label to come first (HF section 2.2). -/
def top_label_distribution (P : Distribution K Ranking) (a : Label) : K :=
  probability P fun τ => τ.head? = some a

/-- The probability that a comes before b, HF (15) and (24). -/
def marginals (P : Distribution K Ranking) : Relation K :=
  fun a b => probability P fun τ => Before τ a b

/-- The risk of a prediction, HF (14). The outcomes are rankings, labels or sets of labels.

A loss with natural values is passed as `(kendall · ·)`, which reads them in the field. -/
def expected_loss (P : Distribution K Y) (loss : Ranking → Y → K) (predicted : Ranking) : K :=
  expectation P (loss predicted)

/-- Every ranking of least risk, HF (16). -/
def risk_minimizers (labels : List Label) (P : Distribution K Y) (loss : Ranking → Y → K) :
    List Ranking :=
  minimizers labels (expected_loss P loss)

/-- The sum of R(b, a) over all a predicted before b, HF (17). The printed last line of (17) has
the pair the other way round. -/
def kendall_risk (R : Relation K) (predicted : Ranking) : K := ∑ a ≻ b ∈ predicted, R b a

/-- Kemeny's rule: every ranking of least (17). -/
def kemeny (labels : List Label) (R : Relation K) : List Ranking :=
  minimizers labels (kendall_risk R)

end ExactRank
