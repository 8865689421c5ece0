import Checker.Kemeny
import Wire.Json

/-!
# From a certificate's JSON to its claim and its evidence

Nothing here is proved. A slip in reading the evidence can only get a true claim refused. The
reading of `m`, `relation`, `order` and `risk` is trusted. The format and the limits are those of
`checker.py`, and docs/certificates.md describes them.
-/

namespace Checker
open ExactRank Wire

def max_labels := 1000
def max_digits := 4000
/-- In the relation, over its common denominator. -/
def max_bits := 2 ^ 30
def max_steps := 90_000_000

/-- A JSON integer. -/
def whole (json : Json) : Attempt Int := do
  if let .number text := json then
    within text.length max_digits "characters in a number"
    if let some value := integer? text then return value
  throw (.invalid s!"a whole number is expected, not {json.abridged}")

/-- A JSON integer that is not negative. -/
def natural (failure : String) (json : Json) : Attempt Nat := do
  let value ← whole json
  require (0 ≤ value) failure
  return value.toNat

/-- The value of a text such as `-3/4` or `2`. -/
def fraction? (text : String) : Option Rat :=
  match text.splitOn "/" with
  | [numerator] => (integer? numerator).map fun n => (n : Rat)
  | [numerator, denominator] => do
    guard (!denominator.startsWith '0')
    return mkRat (← integer? numerator) (← natural? denominator)
  | _ => none

def number : Json → Attempt Rat
  | .string text => do
    within text.length max_digits "characters in a number"
    let some value := fraction? text | throw (.invalid s!"'{text.take 20}' is not a number")
    return value
  | json@(.number _) => return ((← whole json) : Int)
  | _ => throw (.invalid "a number such as \"3/4\" is expected")

/-- The risk, which must be a string in lowest terms. Its denominator divides the scale. -/
def read_risk (scale : Nat) (json : Json) : Attempt Rat := do
  if let .string text := json then
    if text.length ≤ scale.log2 + 20 then
      if let some risk := fraction? text then
        if toString risk = text then return risk
  throw (.invalid "the risk is wrong")

def common_denominator (m : Nat) (numbers : List Rat) : Attempt Nat :=
  numbers.foldlM (init := 1) fun scale x => do
    if scale % x.den = 0 then return scale
    let scale := scale.lcm x.den
    within (max m 50 ^ 2 * (scale.log2 + 1)) max_bits "bits in the scaled relation"
    return scale

def read_cycle (unit : Nat) (json : Json) : Attempt Cycle := do
  let [a, b, c, y] ← json.items | throw (.invalid "a cycle has the wrong form")
  let label := natural "a cycle is not within its part"
  let y ← number y
  require (0 ≤ y ∧ y.den = 1) "a multiplier is negative or not whole"
  return ⟨← label a, ← label b, ← label c, y.num.toNat * unit⟩

def read_node (unit : Nat) (json : Json) : Attempt Node := do
  match json.field? "branch" with
  | none => return .leaf (← (← (← json.field "cycles").items).mapM (read_cycle unit))
  | some (.array [a, b]) =>
    let label := natural "a branch is not within its part"
    return .branch (← label a) (← label b)
  | some _ => throw (.invalid "a branch has the wrong form")

/-- The unit of a part's multipliers, if it has a tree. -/
def read_unit (part : Json) : Attempt (Option Rat) :=
  (part.field? "tree").mapM fun _ => do number (← part.field "unit")

def read_part (scale : Nat) (part : Json) : Attempt Part := do
  let size ← natural "the parts do not cover the labels" (← part.field "size")
  let tree ← (← read_unit part).mapM fun (unit : Rat) => do
    require (0 < unit) "the unit of the multipliers is not positive"
    (← (← part.field "tree").items).mapM (read_node (unit * scale : Rat).num.toNat)
  return { size, tree }

def Part.steps : Part → Nat
  | ⟨size, some tree⟩ => size * size * tree.length
  | ⟨size, none⟩ => size * 2 ^ size

def read_kemeny (certificate : Json) : Attempt (KemenyClaim × Evidence) := do
  let m ← natural "there are no labels" (← certificate.field "m")
  require (1 ≤ m) "there are no labels"
  within m max_labels "labels in a certificate of this claim"
  let rows ← (← (← certificate.field "relation").items_of_length m).mapM fun row => do
    (← row.items_of_length m).mapM number
  let parts ← (← certificate.field "parts").items
  let scale ← common_denominator m (rows.flatten ++ (← parts.filterMapM read_unit))
  let matrix := (rows.map List.toArray).toArray
  let scaled := matrix.map (·.map fun r => (r.num * (scale / r.den : Nat) : Int))
  let relation a b := (matrix.getD a #[]).getD b 0
  require (∀ a ∈ List.range m, relation a a = 0) "the relation is not reciprocal"
  let order ← (← (← certificate.field "order").items_of_length m).mapM
    (natural "an order is no permutation")
  let parts ← parts.mapM (read_part scale)
  require ((∀ part ∈ parts, 0 < part.size) ∧ sum parts Part.size = m)
    "the parts do not cover the labels"
  within (sum parts Part.steps * (1 + (scale.log2 + 1) / 1000)) max_steps
    "steps in checking the parts"
  let risk ← read_risk scale (← certificate.field "risk")
  return ({ m, relation, order, risk },
    { scale, parts, cost := fun a b => (scaled.getD b #[]).getD a 0 })

end Checker
