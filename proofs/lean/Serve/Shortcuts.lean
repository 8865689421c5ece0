import Proofs.Edits.Cayley
import Proofs.Edits.Ulam
import Proofs.IteratedChoice
import Spec.Choice
import Spec.Duels
import Spec.Risk
import Spec.Voting

/-!
# Faster ways to the values that `Spec` defines

Each is proved equal to its definition, on all inputs. A theorem marked `csimp` tells the compiler
to run its right side wherever a later file names its left side.
-/

namespace Serve
open ExactRank

variable {K Y α : Type} [OrderedField K]

/-! ## Working out each value once -/

/-- A function of the labels that remembers some of its values. -/
structure Memo (α : Type) where
  known : Array (Thunk α)
  function : Label → α

def memo (labels : List Label) (f : Label → α) : Memo α :=
  ⟨(Array.range (labels.foldl max 0 + 1)).map fun a => .mk fun _ => f a, f⟩

def Memo.get (memo : Memo α) (a : Label) : α :=
  match memo.known[a]? with
  | some value => value.get
  | none => memo.function a

@[simp] theorem get_memo (labels : List Label) (f : Label → α) : (memo labels f).get = f := by
  funext a
  by_cases small : a < labels.foldl max 0 + 1 <;> simp [memo, Memo.get, small, Thunk.get]

/-! ## Cayley and Ulam, without a search through the edits -/

def fast_cayley (σ τ : Ranking) : Nat :=
  if τ.Nodup ∧ σ.isPerm τ then selection_swaps σ τ else cayley σ τ

def fast_ulam (σ τ : Ranking) : Nat :=
  if τ.Nodup ∧ σ.isPerm τ then labels_to_move σ τ else ulam σ τ

@[csimp] theorem cayley_eq_fast : @cayley = @fast_cayley := by
  funext σ τ
  refine (ite_eq_right_iff.2 fun ⟨nodup, perm⟩ => ?_).symm
  exact (cayley_eq_selection_swaps nodup (List.isPerm_iff.1 perm)).symm

@[csimp] theorem ulam_eq_fast : @ulam = @fast_ulam := by
  funext σ τ
  refine (ite_eq_right_iff.2 fun ⟨nodup, perm⟩ => ?_).symm
  exact (ulam_eq_labels_to_move nodup (List.isPerm_iff.1 perm)).symm

/-! ## The least cost, in one pass through the rankings -/

def fast_minimizers (labels : List Label) (cost : Ranking → K) : List Ranking :=
  let priced := (all_rankings labels).map fun σ => (σ, cost σ)
  let least := priced.foldl (fun least (_, x) => if x ≤ least then x else least) (cost labels)
  (priced.filter (·.2 ≤ least)).map (·.1)

theorem minimizers_eq_fast (labels : List Label) (cost : Ranking → K) :
    minimizers labels cost = fast_minimizers labels cost := by
  have le_least (l : List Ranking) (x start : K) :
      x ≤ l.foldl (fun least τ => if cost τ ≤ least then cost τ else least) start ↔
        x ≤ start ∧ ∀ τ ∈ l, x ≤ cost τ := by
    induction l generalizing start with
    | nil => simp
    | cons τ rest ih => rw [List.foldl_cons, ih, List.forall_mem_cons]; clear ih; grind
  simp only [minimizers, fast_minimizers, List.foldl_map, List.filter_map, List.map_map,
    Function.comp_def, List.map_id', le_least]
  refine List.filter_congr fun σ _ => decide_eq_decide.2 (iff_and_self.2 fun least => ?_)
  exact least labels (mem_all_rankings.2 (.refl _))

def fast_risk_minimizers (labels : List Label) (P : Distribution K Y) (loss : Ranking → Y → K) :=
  fast_minimizers labels (expected_loss P loss)

def fast_kemeny (labels : List Label) (R : Relation K) := fast_minimizers labels (kendall_risk R)

@[csimp] theorem risk_minimizers_eq_fast : @risk_minimizers = @fast_risk_minimizers := by
  funext K Y _ labels P loss; exact minimizers_eq_fast ..

@[csimp] theorem kemeny_eq_fast : @kemeny = @fast_kemeny := by
  funext K _ labels R; exact minimizers_eq_fast ..

/-! ## Sorting by selection, without a pass through the rankings -/

def fast_sort_by (labels : List Label) (score : Label → K) : List Ranking :=
  let score := memo labels score
  iterated_choice labels (likeliest · score.get)

theorem sort_by_eq_fast (labels : List Label) (score : Label → K) :
    sort_by labels score = fast_sort_by labels score :=
  (iterated_choice_eq_sort_by fun _ _ => by simp).symm

def fast_weighted_voting (labels : List Label) (R : Relation K) :=
  fast_sort_by labels (weighted_votes labels R)

def fast_copeland (labels : List Label) (R : Relation K) :=
  fast_sort_by labels (hard_votes labels R)

@[csimp] theorem weighted_voting_eq_fast : @weighted_voting = @fast_weighted_voting := by
  funext K _ labels R; exact sort_by_eq_fast ..

@[csimp] theorem copeland_eq_fast : @copeland = @fast_copeland := by
  funext K _ labels R; exact sort_by_eq_fast ..

/-! ## Coupling, with each step of the elimination remembered -/

def fast_eliminate : (labels : List Label) → (R : Relation K) → Memo K
  | [], _ => memo [] fun _ => 0
  | a :: rest, R =>
    let lost := ∑ b ∈ rest, R b a
    if lost = 0 then memo [] fun b => if b = a then 1 else 0
    else
      let reduced := memo rest fun b => memo rest fun c => R b c + R b a * R a c / lost
      let p := fast_eliminate rest fun b c => (reduced.get b).get c
      memo (a :: rest) fun b => if b = a then (∑ c ∈ rest, R a c * p.get c) / lost else p.get b

def fast_couple (labels : List Label) (R : Relation K) : Memo K :=
  let p := fast_eliminate labels R
  let total := ∑ b ∈ labels, p.get b
  memo labels fun a => p.get a / total

theorem get_fast_couple (labels : List Label) (R : Relation K) :
    (fast_couple labels R).get = couple labels R := by
  have same : (fast_eliminate labels R).get = eliminate labels R := by
    induction labels generalizing R <;> simp [fast_eliminate, eliminate, apply_ite Memo.get, *]
  funext a
  simp [fast_couple, couple, same]

/-- One round of RIC-P. -/
def likeliest_coupled (R : Relation K) (remaining : List Label) : List Label :=
  let p := fast_couple remaining R
  likeliest remaining p.get

def fast_ric_p (labels : List Label) (R : Relation K) :=
  iterated_choice labels (likeliest_coupled R)

@[csimp] theorem ric_p_eq_fast : @ric_p = @fast_ric_p := by
  funext K _ labels R
  unfold ric_p fast_ric_p likeliest_coupled
  simp only [get_fast_couple]

end Serve
