import Std.Data.HashSet.Basic
import Wire.Refusal

/-!
# JSON

Lean's own reader lets a repeated key pass and works out `1e999999999` in full. This one refuses the
key, keeps each number as it is written, and limits the nesting. Nothing here is proved.
-/

namespace Wire

inductive Json where
  | null
  | bool (value : Bool)
  | number (text : String)
  | string (value : String)
  | array (items : List Json)
  | object (fields : List (String × Json))
  deriving Inhabited

namespace Json

/-! ## Writing -/

/-- The characters that a backslash and one letter stand for, and those letters. -/
private def escapes := "\"\\\x08\x0c\n\r\t".toList.zip "\"\\bfnrt".toList

private def quote (text : String) : String :=
  let escape (done : String) (c : Char) :=
    if let some letter := escapes.lookup c then (done.push '\\').push letter
    else if c < ' ' then done ++ "\\u" ++ .ofList ((Nat.toDigits 16 c.toNat).leftpad 4 '0')
    else done.push c
  (text.foldl escape "\"").push '"'

/-- The value on one line. -/
partial def render : Json → String
  | null => "null"
  | bool value => toString value
  | number text => text
  | string value => quote value
  | array items => "[" ++ ", ".intercalate (items.map render) ++ "]"
  | object fields =>
    "{" ++ ", ".intercalate (fields.map fun (key, value) => s!"{quote key}: {render value}") ++ "}"

/-- The start of the value, for a message. -/
def abridged (json : Json) : String :=
  (json.render.take 40).copy

/-! ## Taking values apart -/

def field? : Json → String → Option Json
  | object fields, key => fields.lookup key
  | _, _ => none

def field (json : Json) (key : String) : Attempt Json :=
  match json, json.field? key with
  | _, some value => pure value
  | object _, none => throw (.invalid s!"the field '{key}' is missing")
  | _, none => throw (.invalid s!"an object with '{key}' is expected, not {json.abridged}")

def items : Json → Attempt (List Json)
  | array items => pure items
  | other => throw (.invalid s!"a list is expected, not {other.abridged}")

def items_of_length (json : Json) (length : Nat) : Attempt (List Json) := do
  let items ← json.items
  require (items.length = length) s!"a list of {length} is expected"
  return items

/-! ## Reading -/

variable {α : Type}

private abbrev Parser := ReaderT String (StateT String.Pos.Raw Attempt)

private def fail (expected : String) : Parser α := do
  throw (.invalid s!"this is not JSON: {expected} is expected at byte {(← get).byteIdx + 1}")

private def peek : Parser (Option Char) := do
  return (← get).get? (← read)

private def advance : Parser Unit := do
  set ((← get).next (← read))

/-- Moves past the next character if it is `c`, and says whether it was. -/
private def accept (c : Char) : Parser Bool := do
  if (← peek) = some c then advance; return true else return false

private def expect (c : Char) : Parser Unit := do
  unless ← accept c do fail s!"'{c}'"

private def take_while (wanted : Char → Bool) : Parser String := do
  let start ← get
  while (← peek).any wanted do advance
  return String.Pos.Raw.extract (← read) start (← get)

private def skip_space : Parser Unit := do
  while (← peek).any Char.isWhitespace do advance

private def digits : Parser Unit := do
  if (← take_while Char.isDigit).isEmpty then fail "a digit"

private def parse_number : Parser Json := do
  let start ← get
  discard (accept '-')
  unless ← accept '0' do digits
  if ← accept '.' then digits
  if ← accept 'e' <||> accept 'E' then
    discard (accept '+' <||> accept '-')
    digits
  return number (String.Pos.Raw.extract (← read) start (← get))

private def hex_digit : Parser Nat := do
  let some value := (← peek).bind ("0123456789abcdef".toList.idxOf? ·.toLower)
    | fail "a hexadecimal digit"
  advance
  return value

/-- What follows a backslash, as a code unit of UTF-16. -/
private def escape : Parser Nat := do
  if ← accept 'u' then
    return ← (4 : Nat).foldM (fun _ _ value => return 16 * value + (← hex_digit)) 0
  let meanings := ('/', '/') :: escapes.map Prod.swap
  let some meaning := (← peek).bind (meanings.lookup ·) | fail "an escape"
  advance
  return meaning.toNat

/-- The text of some code units of UTF-16. Half a surrogate pair becomes U+FFFD. -/
def of_utf16 (units : List Nat) (done := "") : String :=
  let single (unit : Nat) := if unit.isValidChar then Char.ofNat unit else '\uFFFD'
  match units with
  | high :: low :: rest =>
    if high / 0x400 = 0x36 ∧ low / 0x400 = 0x37 then
      of_utf16 rest (done.push (.ofNat (0x10000 + high % 0x400 * 0x400 + low % 0x400)))
    else of_utf16 (low :: rest) (done.push (single high))
  | [unit] => done.push (single unit)
  | [] => done

private def parse_string : Parser String := do
  expect '"'
  let mut text := ""
  repeat
    text := text ++ (← take_while fun c => ' ' ≤ c && c != '"' && c != '\\')
    let mut units := #[]
    while ← accept '\\' do units := units.push (← escape)
    if units.isEmpty then break
    text := of_utf16 units.toList text
  expect '"'
  return text

/-- The items of a list or an object, with commas between them, up to the closing bracket. -/
private def separated (item : Parser α) (close : Char) : Parser (List α) := do
  skip_space
  if ← accept close then return []
  let mut items := #[← item]
  while ← accept ',' do items := items.push (← item)
  expect close
  return items.toList

def max_depth := 100

private partial def parse_value (depth : Nat) : Parser Json := do
  let inner := parse_value (depth + 1)
  skip_space
  let value ← match ← peek with
    | some '"' => string <$> parse_string
    | some '[' =>
      within (depth + 1) max_depth "levels of nesting"
      advance
      array <$> separated inner ']'
    | some '{' =>
      within (depth + 1) max_depth "levels of nesting"
      advance
      let fields ← separated (close := '}') do
        let key ← skip_space *> parse_string <* skip_space <* expect ':'
        return (key, ← inner)
      let keys := Std.HashSet.ofList (fields.map (·.1))
      require (keys.size = fields.length) "an object has two fields of one name"
      pure (object fields)
    | next =>
      if next.any fun c => c.isDigit || c == '-' then parse_number
      else match ← take_while Char.isAlpha with
        | "null" => pure null
        | "true" => pure (bool true)
        | "false" => pure (bool false)
        | _ => fail "a value"
  skip_space
  return value

/-- The one value in the text, which may start with a byte-order mark. -/
def parse (text : String) : Attempt Json :=
  let whole : Parser Json := do
    let value ← accept '\uFEFF' *> parse_value 0
    if (← peek).isSome then fail "the end" else return value
  (whole.run text).run' 0

end Json

/-- The value of one or more decimal digits. -/
def natural? (digits : String) : Option Nat :=
  if digits.all Char.isDigit then digits.toNat? else none

/-- The value of one or more decimal digits, perhaps after a minus sign. -/
def integer? (text : String) : Option Int :=
  match text.dropPrefix? '-' with
  | some digits => (natural? digits.copy).map fun n => -(n : Int)
  | none => (natural? text).map fun n => (n : Int)

end Wire
