/-!
# What the generated definitions rest on

This file is written by hand, and trusted. The contract of each definition is the translator's:
where it gives `some v`, its namesake in Python returns v. So `none` is always safe.

A list, a tuple, an iterator and a set are each a `List`. A string is `()`.
-/

namespace Py

variable {α β T : Type}

/-! ## Statements -/

def refuse_if (condition : Bool) : Option Unit := if condition then none else some ()

/-- `while test: body`, on the variables that the body assigns. An endless loop is `none`. -/
def loop (test : α → Option Bool) (body : α → Option α) (state : α) : Option α := do
  if ← test state then loop test body (← body state) else pure state
partial_fixpoint

/-! ## Numbers -/

def int (b : Bool) : Int := if b then 1 else 0
def abs [Neg α] [Max α] (x : α) : α := max x (-x)
def div (x y : Rat) : Option Rat := if y = 0 then none else some (x / y)
def total (xs : List Rat) : Option Rat := some xs.sum
def pow (x n : Int) : Option Int := if n < 0 then none else some (x ^ n.toNat)

/-- `x & y`. In two's complement, `.negSucc n` has just the bits that n lacks. -/
def and : Int → Int → Int
  | .ofNat m, .ofNat n => (m &&& n : Nat)
  | .ofNat m, .negSucc n => (m - (m &&& n) : Nat)
  | .negSucc m, .ofNat n => (n - (m &&& n) : Nat)
  | .negSucc m, .negSucc n => .negSucc (m ||| n)

/-! ## Sequences -/

def len (xs : List α) : Int := xs.length
def range (n : Int) : List Int := (List.range n.toNat).map fun i : Nat => (i : Int)
def times (xs : List α) (n : Int) : List α := (List.replicate n.toNat xs).flatten

def index (xs : List α) (i : Int) : Option α :=
  if 0 ≤ i then xs[i.toNat]? else xs.reverse[(-i - 1).toNat]?

/-- The list after `xs[i] = x`. -/
def store (xs : List α) (i : Int) (x : α) : Option (List α) :=
  if 0 ≤ i ∧ i < xs.length then some (xs.set i.toNat x) else none

def slice (xs : List α) (low high : Option Int) : List α :=
  let place (i : Int) := (if i < 0 then i + xs.length else i).toNat
  (xs.take (high.elim xs.length place)).drop (low.elim 0 place)

def bisect_left (xs : List Int) (x : Int) : Option Int :=
  if xs.Pairwise (· ≤ ·) then some (xs.countP (· < x)) else none

/-! ## Iterators -/

def map (f : α → Option β) : List α → Option (List β)
  | [] => some []
  | x :: xs => do pure ((← f x) :: (← map f xs))

def filter (f : α → Option Bool) : List α → Option (List α)
  | [] => some []
  | x :: xs => do pure ((if ← f x then [x] else []) ++ (← filter f xs))

def enumerate : List α → Int → List (Int × α)
  | [], _ => []
  | x :: xs, i => (i, x) :: enumerate xs (i + 1)

/-- With `strict=True`. -/
def zip (xs : List α) (ys : List β) : Option (List (α × β)) :=
  if xs.length = ys.length then some (xs.zip ys) else none

/-- `combinations(xs, 2)`. -/
def combinations2 : List α → List (α × α)
  | [] => []
  | x :: xs => xs.map (x, ·) ++ combinations2 xs

/-- Every way to take k items in turn, where `next` says which of those that remain may follow. -/
def orders (next : List Nat → List Nat) : (k : Nat) → (xs : List Nat) → List (List Nat)
  | 0, _ => [[]]
  | k + 1, xs => (next xs).flatMap fun x => (orders next k (xs.erase x)).map (x :: ·)

def permutations (xs : List Nat) : Option (List (List Nat)) :=
  if xs.Nodup then some (orders id xs.length xs) else none

/-! ## Dicts -/

abbrev Dict (α β : Type) := List (α × β)

def dict [DecidableEq α] (items : List (α × β)) : Option (Dict α β) :=
  if (items.map (·.1)).Nodup then some items else none

/-! ## Rankings -/

abbrev Label := Nat

/-- The labels, best first. -/
abbrev Ranking := List Label

/-- There are one or more labels, and none repeats. -/
abbrev Distinct (labels : List Label) : Prop := labels ≠ [] ∧ labels.Nodup

def distinct_labels (labels : List Label) : Option (List Label) :=
  if Distinct labels then some labels else none

def Ranking.from_order (order : List Label) : Option Ranking := distinct_labels order
def Ranking.order (σ : Ranking) : Option (List Label) := some σ
def Ranking.__len__ (σ : Ranking) : Option Int := some σ.length

def Ranking.position (σ : Ranking) (a : Label) : Option Int :=
  if a ∈ σ then some (σ.idxOf a + 1 : Nat) else none

def Ranking.prefers (σ : Ranking) (a b : Label) : Option Bool := do
  pure ((← σ.position a) < (← σ.position b))

def require_ranking (_ : Ranking) (_ : Unit) : Option Unit := some ()

def require_same_labels (xs ys : List Label) (_ : Unit) : Option Unit :=
  if xs ⊆ ys ∧ ys ⊆ xs then some () else none

def true_positions (σ τ : Ranking) : Option (List Int) := do
  require_same_labels σ τ ()
  map τ.position σ

/-! ## Optima -/

/-- The members. Their order and repeats stand for nothing, and translated code cannot see them. -/
abbrev Optima := List Ranking

def ListedOptima (labels : List Label) (rankings : List Ranking) : Option Optima :=
  if Distinct labels ∧ rankings ≠ [] ∧ ∀ σ ∈ rankings, σ.Perm labels then some rankings else none

def Optima.from_rankings (rankings : List Ranking) (labels : Option (List Label)) :
    Option Optima := do
  ListedOptima (← labels <|> rankings.head?) rankings

def Optima.from_scores (scores : Dict Label Rat) : Option Optima := do
  let labels ← distinct_labels (scores.map (·.1))
  let score a := (scores.lookup a).getD 0
  pure (orders (fun rest => rest.filter fun a => ∀ b ∈ rest, score a ≥ score b) labels.length labels)

/-! ## Relations -/

structure Relation where
  labels : List Label
  entry : Label → Label → Rat

def labels_of (R : Relation) : Option (List Label) := some R.labels
def exact_labels_of (R : Relation) : Option (List Label) := some R.labels

def Relation.__getitem__ (R : Relation) (pair : Label × Label) : Option Rat :=
  if pair.1 ∈ R.labels ∧ pair.2 ∈ R.labels then
    some (if pair.1 = pair.2 then 0 else R.entry pair.1 pair.2)
  else none

def Relation.restricted_to (R : Relation) (labels : List Label) : Option Relation :=
  if Distinct labels ∧ labels ⊆ R.labels then some ⟨labels, R.entry⟩ else none

def relation_of (labels : List Label) (f : Label → Label → Option Rat) : Option Relation :=
  let entry a b := (f a b).getD 0
  if Distinct labels ∧ ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b →
      (f a b).isSome ∧ 0 ≤ entry a b ∧ entry a b + entry b a = 1
  then some ⟨labels, entry⟩ else none

/-! ## Distributions -/

/-- The outcomes, each with its probability. -/
abbrev Distribution (T : Type) := List (T × Rat)

/-- An outcome, if it is a ranking. -/
class Outcome (T : Type) where
  ranking? : T → Option Ranking

instance : Outcome Ranking := ⟨some⟩
instance : Outcome Label := ⟨fun _ => none⟩

/-- What the constructor requires of the probabilities. -/
abbrev Distribution.Sums (P : Distribution T) : Prop :=
  (∀ entry ∈ P, 0 ≤ entry.2) ∧ (P.map (·.2)).sum = 1

def distribution_of (p : Dict Label Rat) : Option (Distribution Label) :=
  if Distribution.Sums p then some p else none

def require_distribution (_ : Distribution T) : Option Unit := some ()
def Distribution.items (P : Distribution T) : Option (List (T × Rat)) := some P

def Distribution.probability (p : Distribution Label) (a : Label) : Option Rat :=
  some ((p.lookup a).getD 0)

def ranked_labels [Outcome T] (P : Distribution T) : Option (List Label) := do
  pure ((← Outcome.ranking? (← P.head?).1).mergeSort (· ≤ ·))

/-! ## Checks of arguments -/

def exact (x : Rat) (_ : Unit) : Option Rat := some x
def loss_value (x : Rat) : Option Rat := some x

def factorial : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- `max_evaluations` allows every ranking of the labels to be tried on every outcome. -/
abbrev Enough (max_evaluations : Int) (labels : List Label) (P : Distribution T) : Prop :=
  (factorial labels.length * P.length : Nat) ≤ max_evaluations

def labels_to_rank [Outcome T] (P : Distribution T) (labels : Option (List Label))
    (max_evaluations : Int) : Option (List Label) := do
  let labels ← distinct_labels (← labels <|> ranked_labels P)
  if Enough max_evaluations labels P then labels else none

def choice (choose : List Label → Option (List Label)) (remaining : List Label) :
    Option (List Label) := do
  let chosen ← choose remaining
  if chosen ≠ [] ∧ chosen ⊆ remaining then remaining.filter (· ∈ chosen) else none

/-! ## For the statements -/

/-- `P` is a distribution over rankings of the labels, which are listed in rising order. -/
structure Distribution.Ranks (P : Distribution Ranking) (labels : List Label) : Prop where
  sums : P.Sums
  distinct : Distinct labels
  rising : labels.Pairwise (· ≤ ·)
  same : ∀ entry ∈ P, entry.1.Perm labels

/-- A loss that returns an `int`, passed where any exact number will do. -/
abbrev as_number (loss : Ranking → T → Option Int) (σ : Ranking) (y : T) : Option Rat :=
  do pure (Int.cast (← loss σ y))

/-- Two distributions over rankings of the labels have equal `marginals`, and yet no ranking is
among the `optima` of both, however high `max_evaluations` is. -/
def NotDecidedBy (marginals : Distribution Ranking → Option Relation) (labels : List Label)
    (optima : Distribution Ranking → (max_evaluations : Int) → Option Optima) : Prop :=
  ∃ P Q : Distribution Ranking,
    P.Ranks labels ∧ Q.Ranks labels ∧ (P.map (·.1)).Nodup ∧ (Q.map (·.1)).Nodup ∧
    (∃ R S, marginals P = some R ∧ marginals Q = some S ∧ R.__getitem__ = S.__getitem__) ∧
    ∀ limit, Enough limit labels P → Enough limit labels Q →
      ∃ A B, optima P limit = some A ∧ optima Q limit = some B ∧ ∀ σ ∈ A, σ ∉ B

end Py
