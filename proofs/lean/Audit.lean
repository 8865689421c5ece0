import Lean.Compiler.ImplementedByAttr
import Lean.Elab.Command
import Lean.Util.CollectAxioms
import Checker.Verdict
import Serve.Protocol
import Statements

/-!
# The audit: `lake env lean Audit.lean`, after `lake build`

Lean lets an unfinished proof pass with a warning, and never looks at a file that is not imported.
So this fails unless every file here is imported above, and every declaration in them rests on
Lean's three standard axioms alone. It also fails on a definition that is compiled to other code
without a proof. Then it lists the theorems of `Statements.lean`.
-/

open Lean

def standard_axioms := [``propext, ``Classical.choice, ``Quot.sound]

/-- The files that nothing can import. Each `Main` has one line, and both define `main`. -/
def entry_points := [`Audit, `Checker.Main, `Serve.Main]

/-- The name of each Lean file below this folder. -/
def source_modules : IO (Array Name) := do
  let files ← System.FilePath.walkDir "." (enter := fun folder => pure (folder.fileName != ".lake"))
  return files.filter (·.extension == some "lean") |>.map fun file =>
    (file.withExtension "").components.tail.foldl .mkStr .anonymous

def declarations (module : Name) : CoreM (Array ConstantInfo) := do
  let some index := (← getEnv).getModuleIdx? module | throwError "{module} is not imported"
  return (← getEnv).header.moduleData[index.toNat]!.constants

/-- A `partial` function is no such definition, since nothing can be proved of it. -/
def runs_other_code (env : Environment) (declaration : ConstantInfo) : Bool :=
  declaration.isDefinition &&
    ((Compiler.getImplementedBy? env declaration.name).isSome || isExtern env declaration.name)

run_cmd Elab.Command.liftCoreM do
  for module in (← source_modules).filter (· ∉ entry_points) do
    for declaration in ← declarations module do
      if runs_other_code (← getEnv) declaration then
        throwError "{declaration.name} runs other code than its definition"
      for used in ← collectAxioms declaration.name do
        unless used ∈ standard_axioms do throwError "{declaration.name} rests on the axiom {used}"
  for declaration in ← declarations `Statements do
    if declaration matches .thmInfo _ ∧ !declaration.name.isInternalDetail then
      IO.println s!"proved {declaration.name}"
