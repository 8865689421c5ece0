import Lean.Compiler.ImplementedByAttr
import Lean.Elab.Command
import Lean.Util.CollectAxioms
import Checker.Verdict
import Python.Encoding
import Python.Statements
import Serve.Protocol
import Statements

/-!
# The audit: `lake env lean Audit.lean`, after `lake build`

Lean lets an unfinished proof pass with a warning, and never looks at a file that is not imported.
So this fails unless every file here is imported above, and every declaration in them rests on
Lean's three standard axioms alone. It also fails on a definition that is compiled to other code
without a proof, and on a statement about the Python that uses the hand-written model. Then it lists
the theorems of both `Statements.lean`, each with the translated functions that it names.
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

/-- The constants in a statement that come from these modules. -/
def named_from (modules : Array Name) (statement : Expr) : CoreM (Array Name) := do
  let env ← getEnv
  return statement.getUsedConstants.filter fun name =>
    (env.getModuleIdxFor? name).any (env.header.moduleNames[·.toNat]! ∈ modules)

run_cmd Elab.Command.liftCoreM do
  for module in (← source_modules).filter (· ∉ entry_points) do
    for declaration in ← declarations module do
      if runs_other_code (← getEnv) declaration then
        throwError "{declaration.name} runs other code than its definition"
      for used in ← collectAxioms declaration.name do
        unless used ∈ standard_axioms do throwError "{declaration.name} rests on the axiom {used}"
  let model := (← source_modules).filter (· ∉ [`Python.Prelude, `Python.Generated])
  for module in [`Statements, `Python.Statements] do
    for declaration in ← declarations module do
      if declaration matches .thmInfo _ ∧ !declaration.name.isInternalDetail then
        if module == `Python.Statements then
          for name in ← named_from model declaration.type do
            unless ← Meta.isMatcher name do throwError "{declaration.name} is about {name}"
        let functions ← named_from #[`Python.Generated] declaration.type
        IO.println (" ".intercalate ((#[`proved, declaration.name] ++ functions).toList.map toString))
