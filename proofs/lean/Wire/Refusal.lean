/-! # Why an input gets no answer -/

namespace Wire

inductive Refusal where
  /-- The input is wrong. -/
  | invalid (reason : String)
  /-- The input is of a kind or a version that the program does not know. -/
  | unsupported (reason : String)
  /-- The input is too large. -/
  | limit (reason : String)

def Refusal.reason : Refusal → String
  | invalid reason | unsupported reason | limit reason => reason

/-- A value, or why there is none. -/
abbrev Attempt := Except Refusal

/-- Goes on only if the condition holds. -/
@[macro_inline] def require (condition : Prop) [Decidable condition] (failure : String) :
    Attempt Unit :=
  if condition then pure () else throw (.invalid failure)

/-- A number with commas between its thousands. -/
def grouped (n : Nat) : String :=
  if n < 1000 then toString n else s!"{grouped (n / 1000)},{(toString (1000 + n % 1000)).drop 1}"

/-- Goes on only if the size is within the limit. -/
def within (size limit : Nat) (what : String) : Attempt Unit :=
  if size ≤ limit then pure () else throw (.limit s!"{what}: past the limit of {grouped limit}")

theorem require_ok {condition : Prop} [Decidable condition] {failure : String} :
    require condition failure = .ok () ↔ condition := by
  by_cases holds : condition <;> simp [require, holds, pure, Except.pure]

theorem both_ok {first : Attempt Unit} {second : Unit → Attempt Unit} :
    first >>= second = .ok () ↔ first = .ok () ∧ second () = .ok () := by
  cases first <;> simp [bind, Except.bind]

end Wire
