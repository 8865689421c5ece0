import Checker.Read

/-! # From a file to a verdict, in the words of `checker.py` -/

namespace Checker
open ExactRank Wire

def max_bytes := 64_000_000

inductive Verdict where
  | valid
  | invalid
  | unreadable
  /-- The certificate is of a claim other than `kemeny`. -/
  | unchecked

def Verdict.status : Verdict → UInt32
  | valid => 0 | invalid => 1 | unreadable => 2 | unchecked => 3

def Verdict.word : Verdict → String
  | valid => "valid" | invalid => "INVALID" | unreadable => "UNREADABLE" | unchecked => "UNCHECKED"

/-- The file's text. JSON starts in ASCII, so the zero bytes tell UTF-16 and UTF-32 from UTF-8. -/
def decode (bytes : ByteArray) : Option String := do
  let units (width : Nat) (big_endian : Bool) : Option (List Nat) := do
    guard (bytes.size % width = 0)
    let offsets := if big_endian then List.range width else (List.range width).reverse
    return (List.range (bytes.size / width)).map fun i =>
      offsets.foldl (fun unit offset => 256 * unit + (bytes.get! (width * i + offset)).toNat) 0
  let of_utf32 (points : List Nat) := String.ofList (points.map Char.ofNat)
  match (bytes.extract 0 4).toList with
  | 0 :: 0 :: _ => return of_utf32 (← units 4 true)
  | [_, _, 0, 0] => return of_utf32 (← units 4 false)
  | 0 :: _ | 0xFE :: 0xFF :: _ => return Json.of_utf16 (← units 2 true)
  | _ :: 0 :: _ | 0xFF :: 0xFE :: _ => return Json.of_utf16 (← units 2 false)
  | _ => String.fromUTF8? bytes

/-- The JSON of a certificate of a known version. -/
def read_certificate (bytes : ByteArray) : Attempt Json := do
  within bytes.size max_bytes "bytes in a certificate"
  let some text := decode bytes | throw (.invalid "this is not JSON: it is not Unicode")
  let certificate ← Json.parse text
  let (some version, some _) := (certificate.field? "version", certificate.field? "claim")
    | throw (.invalid "this is no certificate: it needs a version and a claim")
  -- Version 2 adds a note on the ballots, which plays no part in the proof.
  require ((version, certificate.field? "ballots") matches
      (.number "1", _) | (.number "2", some (.object _)))
    s!"this is version {version.abridged}, and the checker reads only version 1, and version 2 of \
      a Kemeny certificate with ballots"
  return certificate

/-- The name of each label, in quotes unless it is letters and digits of ASCII. -/
def read_names (certificate : Json) (m : Nat) : Attempt (List String) := do
  let some labels := certificate.field? "labels" | return (List.range m).map toString
  (← labels.items_of_length m).mapM fun label => do
    let .string name := label | throw (.invalid "a label's name is no string")
    return if !name.isEmpty && name.all Char.isAlphanum then name else label.render

/-- What the certificate establishes. -/
def establish (certificate : Json) : Attempt String := do
  let (claim, evidence) ← read_kemeny certificate
  check claim evidence
  let names ← read_names certificate claim.m
  let order := " > ".intercalate (claim.order.map (names[·]!))
  return s!"with m = {claim.m} labels, the order {order} has the least Kendall risk under the \
    relation, {claim.risk}"

def judge (bytes : ByteArray) : Verdict × String :=
  match read_certificate bytes with
  | .error refusal => (.unreadable, refusal.reason)
  | .ok certificate =>
    if certificate.field? "claim" matches some (.string "kemeny") then
      match establish certificate with
      | .ok sentence => (.valid, sentence)
      | .error (.invalid reason) => (.invalid, reason)
      | .error refusal => (.unreadable, refusal.reason)
    else (.unchecked, "this checker knows only the claim 'kemeny'")

/-- The start of a file, which is enough to tell that it is too long. `-` is standard input. -/
def read_file (path : String) : IO ByteArray := do
  let stream ← if path = "-" then IO.getStdin else .ofHandle <$> IO.FS.Handle.mk path .read
  stream.read (max_bytes + 1).toUSize

def judge_file (path : String) : IO (Verdict × String) := do
  match ← (read_file path).toBaseIO with
  | .ok bytes => return judge bytes
  | .error error => return (.unreadable, ((toString error).splitOn "\n").headD "")

def run (paths : List String) : IO UInt32 := do
  if paths.isEmpty then
    IO.eprintln "usage: check FILE...\n\
      Exit status: 0 if all are valid, 1 if one is invalid, 2 if one cannot be read or is past a \
      limit, 3 if one is of a claim other than 'kemeny'."
    return 2
  paths.foldlM (init := 0) fun worst path => do
    let (verdict, message) ← judge_file path
    IO.println s!"{path}: {verdict.word}: {message}"
    return max worst verdict.status

end Checker
