import Spec.Relation

/-! # Ranking from class probabilities, and through iterated choice (HF section 6) -/

namespace ExactRank

variable {K : Type} [OrderedField K]

/-- Every ranking by decreasing probability (HF Theorem 3). -/
def sort_by_probability (labels : List Label) (p : Label → K) : List Ranking := sort_by labels p

/-- Every ranking by decreasing p / c, for costs c > 0. -/
def sort_by_probability_over_cost (labels : List Label) (p costs : Label → K) : List Ranking :=
  sort_by labels fun a => p a / costs a

/-- The probabilities of the other labels, given that one is not the target, HF (19). -/
def condition (p : Label → K) (without : Label) : Label → K := fun a => p a / (1 - p without)

/-- Every outcome of k rounds, each of which chooses a label and removes it. -/
def rounds (choose : List Label → List Label) : (k : Nat) → (remaining : List Label) → List Ranking
  | 0, _ => [[]]
  | k + 1, remaining =>
    (choose remaining).flatMap fun a => (rounds choose k (remaining.erase a)).map (a :: ·)

/-- RIC, HF Algorithm 1. `choose` gets the labels that remain, and returns all that tie for best. -/
def iterated_choice (labels : List Label) (choose : List Label → List Label) : List Ranking :=
  rounds choose labels.length labels

/-- `p` sums to 1 and solves the m equations HF (21), here multiplied by m - 1. -/
structure IsCoupling (labels : List Label) (R : Relation K) (p : Label → K) : Prop where
  equations : ∀ a ∈ labels,
    ((labels.length : K) - 1) * p a = ∑ b ∈ labels.erase a, R a b * (p a + p b)
  total : ∑ a ∈ labels, p a = 1

/-- A solution of (21) up to scale, by eliminating one unknown after another (the method of
Grassmann, Taksar and Heyman). It need not be read: `coupling_unique` says what `couple` returns. -/
def eliminate : (labels : List Label) → (R : Relation K) → Label → K
  | [], _ => fun _ => 0
  | a :: rest, R =>
    let lost := ∑ b ∈ rest, R b a
    if lost = 0 then fun b => if b = a then 1 else 0
    else
      let p := eliminate rest fun b c => R b c + R b a * R a c / lost
      fun b => if b = a then (∑ c ∈ rest, R a c * p c) / lost else p b

/-- Pairwise coupling: the one `p` with `IsCoupling labels R p`. -/
def couple (labels : List Label) (R : Relation K) (a : Label) : K :=
  eliminate labels R a / (∑ b ∈ labels, eliminate labels R b)

/-- The labels of greatest probability. -/
def likeliest (labels : List Label) (p : Label → K) : List Label :=
  labels.filter fun a => ∀ b ∈ labels, p a ≥ p b

/-- RIC-P, HF section 6.4: each round solves (21) for the labels that remain, and takes a likeliest
one. -/
def ric_p (labels : List Label) (R : Relation K) : List Ranking :=
  iterated_choice labels fun remaining => likeliest remaining (couple remaining R)

end ExactRank
