import Serve.Input
import Serve.Shortcuts
import Spec.PositionLosses

/-! # The 24 operations: each reads its input, and applies the definition in `Spec` -/

namespace Serve
open ExactRank Wire

/-- From the `input` of a request to the `result` of its reply. -/
abbrev Operation := Json → Attempt Json

/-! ## Limits on the work -/

/-- For a pass through all m! rankings. -/
def max_enumerated := 8
def max_steps := 20_000_000

/-- Elimination takes m³ operations, on numbers that grow to m times the digits. -/
def coupling_steps (digits m : Nat) : Nat := m ^ 3 * (30 + m * digits / 8)

/-- Refuses an iterated choice whose ties are too many to list. A round among r labels is taken to
cost `steps r`. -/
def require_few_ties (labels : List Label) (choose : List Label → List Label) (steps : Nat → Nat) :
    Attempt Unit :=
  discard (walk labels.length labels 0)
where
  walk : (rounds : Nat) → List Label → (spent : Nat) → Attempt Nat
    | 0, _, spent => pure spent
    | k + 1, remaining, spent => do
      let spent := spent + steps remaining.length
      within spent max_steps "steps in listing the orders"
      (choose remaining).foldlM (fun spent a => walk k (remaining.erase a) spent) spent

/-- Refuses to work out a distance too often. -/
def require_few_distances (count m : Nat) : Attempt Unit :=
  within (count * m ^ 3) (10 * max_steps) "steps in working out the distances"

/-! ## Results -/

def to_json (x : Rat) : Json := .string (toString x)

def each_to_json (labels : List Label) (f : Label → Rat) : Json := .array (labels.map (to_json ∘ f))

/-- All the optima are counted, and the first `limit` are listed. -/
def optima (input : Json) (orders : List Ranking) (beside : List (String × Json) := []) :
    Attempt Json := do
  let limit ← natural ((input.field? "limit").getD (.number "1000"))
  let listed := (orders.take limit).map fun σ => Json.array (σ.map (.number <| toString ·))
  return .object (("count", to_json orders.length) :: ("orders", .array listed) :: beside)

/-! ## Losses -/

def distances : List (String × (Ranking → Ranking → Nat)) :=
  [("spearman", spearman), ("footrule", footrule), ("kendall", kendall), ("cayley", cayley),
    ("ulam", ulam), ("hamming", hamming), ("zero_one", zero_one)]

def require_two_labels (σ : Ranking) : Attempt Unit :=
  require (2 ≤ σ.length) "this needs two labels or more"

def of_rankings (loss : Ranking → Ranking → Attempt Rat) : Operation := fun input => do
  let predicted ← ranking (← input.field "predicted")
  let truth ← ranking (← input.field "true")
  require_same_labels predicted truth
  to_json <$> loss predicted truth

def of_target (loss : Json → Ranking → Label → Attempt Rat) : Operation := fun input => do
  let predicted ← ranking (← input.field "predicted")
  to_json <$> loss input predicted (← label predicted (← input.field "target"))

def of_targets (loss : Ranking → List Label → Nat) : Operation := fun input => do
  let predicted ← ranking (← input.field "predicted")
  let targets ← (← (← input.field "targets").items).mapM (label predicted)
  require (targets ≠ []) "there are no targets"
  return to_json (loss predicted targets.eraseDups)

def numbers (input : Json) (field : String) (length : Nat) : Attempt (List Rat) := do
  (← (← input.field field).items_of_length length).mapM number

def losses : List (String × Operation) :=
  distances.map (fun (name, distance) => (name, of_rankings fun σ τ => pure (distance σ τ))) ++ [
  ("spearman_rho", of_rankings fun σ τ => do
    require_two_labels σ
    return spearman_rho σ τ),
  ("kendall_tau", of_rankings fun σ τ => do
    require_two_labels σ
    return kendall_tau σ τ),
  ("position_error", of_target fun _ σ target => pure (position_error σ target)),
  ("normalized_position_error", of_target fun _ σ target => do
    require_two_labels σ
    return normalized_position_error σ target),
  ("top_k", of_target fun input σ target => do
    let k ← natural (← input.field "k")
    require (1 ≤ k ∧ k ≤ σ.length) s!"k is outside 1..{σ.length}"
    return top_k σ target k),
  ("weighted_position_error", of_target fun input σ target => do
    let weights ← numbers input "weights" σ.length
    require (weights.Pairwise (· ≤ ·)) "the weights decrease"
    return weighted_position_error σ target fun position => weights.getD (position - 1) 0),
  ("search_cost", of_target fun input σ target => do
    let costs ← numbers input "costs" σ.length
    require (∀ cost ∈ costs, 0 ≤ cost) "a cost is negative"
    return search_cost σ target (costs.getD · 0)),
  ("first_target_error", of_targets first_target_error),
  ("last_target_error", of_targets last_target_error)]

/-! ## Risks -/

def named_loss (input : Json) : Attempt (Ranking → Ranking → Rat) := do
  let given ← input.field "loss"
  if let .string name := given then
    if let some distance := distances.lookup name then return (distance · ·)
  throw (.invalid s!"there is no loss {given.abridged}")

def of_distribution (answer : Json → List Label → Distribution Rat Ranking → Attempt Json) :
    Operation := fun input => do
  let (labels, P) ← distribution (← input.field "distribution")
  require_few_distances P.length labels.length
  answer input labels P

def risks : List (String × Operation) := [
  ("marginals", of_distribution fun _ labels P =>
    return .array (labels.map fun a => each_to_json labels (marginals P a))),
  ("risk", of_distribution fun input labels P => do
    let predicted ← ranking (← input.field "predicted")
    require_same_labels predicted labels
    return to_json (expected_loss P (← named_loss input) predicted)),
  ("risk_minimizers", of_distribution fun input labels P => do
    let loss ← named_loss input
    within labels.length max_enumerated "labels in a pass through all rankings"
    require_few_distances (P.length * (all_rankings labels).length) labels.length
    let best := risk_minimizers labels P loss
    optima input best [("risk", to_json (expected_loss P loss (best.headD [])))])]

/-! ## Aggregators -/

def of_relation (answer : Json → List Label → Relation Rat → Attempt Json) : Operation :=
  fun input => do
    let (labels, R) ← relation (← input.field "relation")
    answer input labels R

def by_votes (votes : List Label → Relation Rat → Label → Rat)
    (rule : List Label → Relation Rat → List Ranking) : Operation :=
  of_relation fun input labels R => do
    let scores := memo labels (votes labels R)
    require_few_ties labels (likeliest · scores.get) (steps := fun r => r ^ 2 + 100)
    optima input (rule labels R) [("scores", each_to_json labels scores.get)]

def aggregators : List (String × Operation) := [
  ("weighted_voting", by_votes weighted_votes weighted_voting),
  ("copeland", by_votes hard_votes copeland),
  ("kemeny", of_relation fun input labels R => do
    within labels.length max_enumerated "labels in a pass through all rankings"
    let best := kemeny labels R
    optima input best [("risk", to_json (kendall_risk R (best.headD [])))]),
  ("coupling", of_relation fun _ labels R => do
    within (coupling_steps (← relation_digits labels R) labels.length) max_steps "steps in coupling"
    let p := fast_couple labels R
    return each_to_json labels p.get),
  ("ric_p", of_relation fun input labels R => do
    require_few_ties labels (likeliest_coupled R) (coupling_steps (← relation_digits labels R))
    optima input (ric_p labels R))]

def operations : List (String × Operation) := losses ++ risks ++ aggregators

end Serve
