import Serve.Operations

/-! # The oracle's protocol, version 1: one reply for each line -/

namespace Serve
open Wire

def max_line_bytes := 2 ^ 24

def hello : Operation := fun input => do
  require (input matches .object _) "the input is no object"
  let version ← natural ((input.field? "protocol").getD (.number "1"))
  if version ≠ 1 then throw (.unsupported s!"this server speaks protocol 1, not {version}")
  return .object [("protocol", .number "1"), ("name", .string "exactrank in Lean"),
    ("ops", .array (operations.map (.string ·.1))), ("arithmetic", .string "exact")]

def result (request : Json) : Attempt Json := do
  let given ← request.field "op"
  let .string name := given | throw (.invalid s!"{given.abridged} is not the name of an operation")
  let some operation := (("hello", hello) :: operations).lookup name
    | throw (.unsupported s!"there is no operation {given.abridged}")
  operation ((request.field? "input").getD (.object []))

def kind : Refusal → String
  | .invalid _ => "invalid_input"
  | .unsupported _ => "unsupported"
  | .limit _ => "limit"

def reply (line : String) : Json :=
  let request := within line.utf8ByteSize max_line_bytes "bytes on a line" *> Json.parse line
  let id := (request.toOption.bind (·.field? "id")).getD .null
  match request >>= result with
  | .ok value => .object [("id", id), ("result", value)]
  | .error refusal => .object [("id", id),
      ("error", .object [("kind", .string (kind refusal)), ("message", .string refusal.reason)])]

def run : IO Unit := do
  let requests ← IO.getStdin
  let replies ← IO.getStdout
  repeat
    let line ← requests.getLine
    if line.isEmpty then break
    replies.putStrLn (reply line).render
    replies.flush

end Serve
