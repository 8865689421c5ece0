import Python.Bridge.Basics

/-!
# How to reason about loops and arrays

`simp` runs a block of statements up to its first loop, and then a rule below takes an invariant.
-/

namespace Python

variable {α β S : Type}

/-- The code raises nothing, ends, and gives a value of which `post` holds. -/
def Returns (code : Option α) (post : α → Prop) : Prop := ∃ value, code = some value ∧ post value

@[simp] theorem returns_some {value : α} {post : α → Prop} :
    Returns (some value) post ↔ post value := by simp [Returns]

@[simp] theorem returns_bind {first : Option α} {rest : α → Option β} {post : β → Prop} :
    Returns (first.bind rest) post ↔ Returns first fun value => Returns (rest value) post := by
  cases first <;> simp [Returns]

theorem Returns.eq {code : Option α} {value : α} (h : Returns code (· = value)) :
    code = some value := by simpa [Returns] using h

variable {post : S → Prop} {state : S}

/-- A `while` loop keeps `invariant`, and each pass lowers `size`. -/
theorem Returns.loop {test : S → Option Bool} {body : S → Option S} (invariant : S → Prop)
    (size : S → Nat) (start : invariant state)
    (step : ∀ s, invariant s → Returns (test s) fun again =>
      if again then Returns (body s) fun next => invariant next ∧ size next < size s else post s) :
    Returns (Py.loop test body state) post := by
  induction bound : size state using Nat.strongRecOn generalizing state with | _ n ih
  obtain ⟨again, tested, pass⟩ := step state start
  rw [Py.loop, tested]
  cases again
  · simpa using pass
  · obtain ⟨next, ran, kept, lower⟩ := pass
    simpa [ran] using ih _ (bound ▸ lower) kept rfl

/-- A `for` loop over the values `f x`. The invariant speaks of the items that are done. -/
theorem Returns.for_each {body : S → β → Option S} {f : α → β} {xs : List α}
    (invariant : List α → S → Prop) (start : invariant [] state)
    (step : ∀ done x rest s, xs = done ++ x :: rest → invariant done s →
      Returns (body s (f x)) (invariant (done ++ [x])))
    (finish : ∀ s, invariant xs s → post s) : Returns ((xs.map f).foldlM body state) post := by
  induction xs generalizing invariant state with
  | nil => simpa using finish _ start
  | cons x xs ih =>
    obtain ⟨next, ran, kept⟩ := step [] x xs state rfl start
    simpa [ran] using ih (fun done => invariant (x :: done)) kept
      (fun done y rest s split => step (x :: done) y rest s (by simp [split])) finish

/-- A `for` loop over `range(n)`. The invariant speaks of the number of passes. -/
theorem Returns.for_range {body : S → Int → Option S} {n : Int} (invariant : Nat → S → Prop)
    (start : invariant 0 state)
    (step : ∀ (k : Nat) s, k < n → invariant k s → Returns (body s k) (invariant (k + 1)))
    (finish : ∀ s, invariant n.toNat s → post s) :
    Returns ((Py.range n).foldlM body state) post := by
  refine .for_each (invariant ·.length) start (fun done k rest s split => ?_)
    (by simpa using finish)
  have : (List.range n.toNat)[done.length]? = some k := by simp [split]
  have ⟨inside, same⟩ : done.length < n.toNat ∧ done.length = k := by grind
  simpa [same] using step k s (by omega)

/-! ## Arrays -/

variable {xs : List α} {n i : Nat} {f g : Nat → α}

@[simp] theorem index_nat : Py.index xs i = xs[i]? := by simp [Py.index]

@[simp] theorem index_zero : Py.index xs 0 = xs[0]? := index_nat (i := 0)

theorem store_nat (inside : i < xs.length) (x : α) : Py.store xs i x = some (xs.set i x) := by
  simp [Py.store, inside]

@[simp] theorem slice_to : Py.slice xs none (some i) = xs.take i := by
  simp [Py.slice, Int.not_lt.2 (Int.natCast_nonneg i)]

@[simp] theorem slice_from : Py.slice xs (some i) none = xs.drop i := by
  simp [Py.slice, Int.not_lt.2 (Int.natCast_nonneg i)]

@[simp] theorem map_pure : Py.map (fun x => some x) xs = some xs := by simpa using map_some id xs

theorem map_map {γ : Type} (h : α → β) (body : β → Option γ) :
    Py.map body (xs.map h) = Py.map (fun x => body (h x)) xs := by
  induction xs <;> simp [Py.map, *]

theorem filter_map (h : α → β) (keep : β → Option Bool) :
    Py.filter keep (xs.map h) = (Py.filter (fun x => keep (h x)) xs).map (List.map h) := by
  induction xs with
  | nil => rfl
  | cons x xs ih => simp [Py.filter, ih, Option.bind_map, Function.comp_def, apply_ite (List.map h)]

/-- The list f(0), ..., f(n - 1). -/
def table (n : Nat) (f : Nat → α) : List α := (List.range n).map f

@[simp] theorem length_table : (table n f).length = n := by simp [table]

@[simp] theorem map_table (h : α → β) : (table n f).map h = table n fun i => h (f i) := by
  simp [table]

theorem map_table_eq (body : α → Option β) :
    Py.map body (table n f) = Py.map (fun i => body (f i)) (List.range n) := map_map ..

theorem map_range : (List.range n).map f = table n f := rfl

theorem table_succ : table (n + 1) f = table n f ++ [f n] := by simp [table, List.range_succ]

@[simp] theorem getElem_table (inside : i < (table n f).length) : (table n f)[i] = f i := by
  simp [table]

theorem table_get (inside : i < n) : (table n f)[i]? = some (f i) := by simp [table, inside]

theorem table_inj : table n f = table n g ↔ ∀ i < n, f i = g i := by simp [table]

theorem forall_mem_table {p : α → Prop} : (∀ x ∈ table n f, p x) ↔ ∀ i < n, p (f i) := by
  simp [table]

theorem replicate_eq_table (x : α) : List.replicate n x = table n fun _ => x := by
  simp [table, List.map_const']

theorem store_table (inside : i < n) (x : α) :
    Py.store (table n f) i x = some (table n fun j => if i = j then x else f j) := by
  rw [store_nat (by simpa)]
  exact congrArg some (List.ext_getElem (by simp) (by simp [table, List.getElem_set]))

theorem enumerate_table : Py.enumerate (table n f) 0 = table n fun i => ((i : Int), f i) := by
  have (start : Nat) : Py.enumerate ((List.range' start n).map f) start =
      (List.range' start n).map fun i : Nat => ((i : Int), f i) := by
    induction n generalizing start with
    | zero => rfl
    | succ n ih => simpa [List.range'_succ, Py.enumerate] using ih (start + 1)
  simpa [table, List.range_eq_range'] using this 0

end Python
