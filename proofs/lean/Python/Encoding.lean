import Python.Prelude

/-!
# Values as lines of integers

With this, `exactrank_proofs/comparison.py` runs the prelude and the generated definitions on the
inputs that it gives to Python. No theorem rests on it.
-/

namespace Encoding

class Coded (α : Type) where
  read : StateM (List Int) α
  write : α → List Int

open Coded

variable {α β : Type} [Coded α] [Coded β]

instance : Coded Int := ⟨modifyGet fun line => (line.headD 0, line.tail), ([·])⟩

/-- Code one type as another. -/
@[reducible] def via {γ : Type} (to : γ → α) (back : α → γ) : Coded γ :=
  ⟨back <$> read, write ∘ to⟩

instance : Coded Nat := via Int.ofNat Int.toNat
instance : Coded Bool := via Bool.toNat (· != 0)
instance : Coded Unit := ⟨pure (), fun _ => []⟩
instance : Coded (α × β) := ⟨do pure (← read, ← read), fun (x, y) => write x ++ write y⟩
instance : Coded Rat := via (fun x => (x.num, x.den)) fun (n, d) => mkRat n d

instance : Coded (List α) :=
  ⟨do (List.range (← read)).mapM fun _ => read, fun xs => xs.length :: xs.flatMap write⟩

instance : Coded (Option α) := via Option.toList List.head?

instance : Coded Py.Relation := via
  (fun R => (R.labels, R.labels.map fun a => R.labels.filterMap fun b => R.__getitem__ (a, b)))
  fun (labels, rows) => ⟨labels, fun a b => rows[labels.idxOf a]![labels.idxOf b]!⟩

/-- Optima in the one order in which they are compared. -/
def members (optima : Py.Optima) : List Py.Ranking := (optima.mergeSort (· ≤ ·)).eraseDups

/-- Answer each line of the input, whose first number says which call is meant. -/
def answer (calls : Array (StateM (List Int) (List Int))) : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    let numbers := (line.splitOn " ").map String.toInt!
    IO.println (calls[numbers.head!.toNat]!.run' numbers.tail).run

end Encoding
