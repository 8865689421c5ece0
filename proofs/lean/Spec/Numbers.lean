/-! # Numbers and finite sums -/

namespace ExactRank

/-- A linearly ordered field, such as the reals or the rationals. The axioms are those of Lean's
core library. In the reals, the comparisons are decided by the law of the excluded middle. -/
class OrderedField (K : Type) extends Lean.Grind.Field K, LE K, LT K, Std.IsLinearOrder K,
    Std.LawfulOrderLT K, Lean.Grind.OrderedRing K where
  [decidableLE : DecidableLE K]
  [decidableLT : DecidableLT K]
  [decidableEq : DecidableEq K]

attribute [implicit_reducible, instance 100]
  OrderedField.decidableLE OrderedField.decidableLT OrderedField.decidableEq

/-- The definitions run on the rationals. -/
instance : OrderedField Rat where

variable {K : Type} [OrderedField K]

/-- A natural number may stand where an element of the field is expected. -/
instance (priority := 100) : NatCast K := Lean.Grind.Semiring.natCast

/-- The absolute value. -/
def abs (x : K) : K := if 0 ≤ x then x else -x

variable {α M : Type} [Add M] [Zero M]

/-- The sum of `f` over a list. -/
def sum (l : List α) (f : α → M) : M := (l.map f).sum

@[inherit_doc sum]
notation:67 "∑ " a:max " ∈ " l ", " term:67 => sum l fun a => term

/-- Every pair (a, b) with a before b in the list. -/
def pairs : List α → List (α × α)
  | [] => []
  | a :: rest => rest.map (a, ·) ++ pairs rest

/-- The sum of `f a b` over every pair with a before b in the list. -/
def sum_pairs (l : List α) (f : α → α → M) : M := ∑ pair ∈ pairs l, f pair.1 pair.2

@[inherit_doc sum_pairs]
notation:67 "∑ " a:max " ≻ " b:max " ∈ " l ", " term:67 => sum_pairs l fun a b => term

end ExactRank
