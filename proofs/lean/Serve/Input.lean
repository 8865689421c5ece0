import Spec.Distribution
import Spec.Relation
import Wire.Json

/-! # The values in a request, as docs/protocol.md defines them -/

namespace Serve
open ExactRank Wire

/-- The definitions look up each position in a list, so Kendall's distance takes m³ steps. -/
def max_labels := 300
def max_digits := 2000

/-- The value of digits that may follow a sign. -/
def signed? (text : String) : Option Int :=
  match text.dropPrefix? '+' with
  | some digits => (natural? digits.copy).map fun n => (n : Int)
  | none => integer? text

/-- A string such as `"3/4"` or `"0.75"`, or a JSON number as the decimal that is written. -/
def number (json : Json) : Attempt Rat := do
  let refusal := Refusal.invalid s!"a number is expected, not {json.abridged}"
  let read {α} (value : Option α) : Attempt α := value.elim (throw refusal) pure
  let text ← match json with
    | .number text | .string text => pure text
    | _ => throw refusal
  within text.length (2 * max_digits + 2) "characters in a number"
  if let [numerator, denominator] := text.splitOn "/" then
    return mkRat (← read (signed? numerator)) (← read ((natural? denominator).filter (· ≠ 0)))
  let (decimal, exponent) ← match text.toLower.splitOn "e" with
    | [decimal] => pure (decimal, 0)
    | [decimal, exponent] => pure (decimal, ← read (signed? exponent))
    | _ => throw refusal
  within exponent.natAbs max_digits "the exponent of a number"
  let (digits, places) ← match decimal.splitOn "." with
    | [whole] => pure (whole, 0)
    | [whole, part] => read (natural? ("0" ++ part)) *> pure (whole ++ part, part.length)
    | _ => throw refusal
  return ((← read (signed? digits)) : Int) * (10 : Rat) ^ (exponent - places)

def natural (json : Json) : Attempt Nat := do
  let value ← number json
  require (0 ≤ value ∧ value.den = 1) s!"a whole number from 0 is expected, not {json.abridged}"
  return value.num.toNat

/-- One of the labels, as a JSON number. -/
def label (labels : List Label) (json : Json) : Attempt Label := do
  let a ← natural json
  require (json matches .number _ ∧ a ∈ labels) s!"{json.abridged} is not one of the labels"
  return a

/-- The items of a list that has one for each label. -/
def per_label (json : Json) : Attempt (List Json) := do
  let items ← json.items
  require (!items.isEmpty) "there are no labels"
  within items.length max_labels "labels"
  return items

/-- The numbers from `first` on, in any order. -/
def permutation (first : Nat) (json : Json) : Attempt (List Nat) := do
  let items ← per_label json
  let values ← items.mapM (label (List.range' first items.length))
  require values.Nodup "a label or a position appears twice"
  return values

/-- `{"order": [...]}` or `{"positions": [...]}`, of the labels 0, ..., m - 1. -/
def ranking (json : Json) : Attempt Ranking := do
  let placed ← (json.field? "positions").mapM fun given => do
    let positions ← permutation 1 given
    return (List.range' 1 positions.length).map (positions.idxOf ·)
  let order ← match json.field? "order", placed with
    | none, some order => pure order
    | _, _ => permutation 0 (← json.field "order")
  require (placed.all (· = order)) "the order and the positions disagree"
  return order

def require_same_labels (σ τ : Ranking) : Attempt Unit :=
  require (σ.isPerm τ) "the rankings are of different labels"

/-- About how many digits the common denominator has. It must not be too long. -/
def common_digits (numbers : List Rat) : Attempt Nat := do
  let digits (n : Nat) := n.log2 * 3 / 10 + 1
  digits <$> numbers.foldlM (init := 1) fun common x => do
    within (digits (common.lcm x.den)) max_digits "digits in a common denominator"
    return common.lcm x.den

def relation_digits (labels : List Label) (R : Relation Rat) : Attempt Nat :=
  common_digits ((pairs labels).map fun (a, b) => R a b)

/-- A reciprocal relation, and its labels. -/
def relation (json : Json) : Attempt (List Label × Relation Rat) := do
  let rows ← per_label json
  let labels := List.range rows.length
  let matrix ← rows.toArray.mapIdxM fun a row => do
    (← row.items_of_length rows.length).toArray.mapIdxM fun b entry =>
      if a = b then pure 0 else number entry
  let R a b := (matrix.getD a #[]).getD b 0
  require (∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → 0 ≤ R a b ∧ R a b + R b a = 1)
    "the relation is outside [0, 1], or not reciprocal"
  discard (relation_digits labels R)
  return (labels, R)

/-- A distribution over rankings, and their labels. -/
def distribution (json : Json) : Attempt (List Label × Distribution Rat Ranking) := do
  let P ← (← json.items).mapM fun entry =>
    return (← ranking entry, ← number (← entry.field "probability"))
  discard (common_digits (P.map (·.2)))
  require ((∀ entry ∈ P, 0 ≤ entry.2) ∧ ∑ entry ∈ P, entry.2 = 1)
    "the probabilities are negative, or do not sum to 1"
  let labels := List.range (P.headD default).1.length
  P.forM fun (τ, _) => require_same_labels τ labels
  return (labels, P)

end Serve
