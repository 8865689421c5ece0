import Proofs.Edits.Cayley
import Proofs.Edits.Ulam
import Python.Bridge.Loops

/-! # The fast algorithms for the distances of Kendall, Cayley and Ulam -/

namespace Python

open ExactRank
open scoped List

variable {σ τ : Ranking} {a b : Label}

/-! ## Kendall: the Fenwick tree

Node n of the tree counts the values in (`down n`, n].
-/

/-- n without its lowest bit. -/
def down (n : Nat) : Nat := n &&& (n - 1)

/-- n plus its lowest bit. -/
def up (n : Nat) : Nat := n + (n - down n)

theorem down_le (n : Nat) : down n ≤ n - 1 := Nat.and_le_right

theorem and_pred {n : Nat} (pos : 0 < n) : Py.and n (n - 1) = down n := by
  rw [show (n - 1 : Int) = (n - 1 : Nat) by omega]; rfl

theorem add_and_neg {n : Nat} (pos : 0 < n) : n + Py.and n (-n) = up n := by
  rw [show (-n : Int) = .negSucc (n - 1) by omega]; rfl

theorem down_eq (n : Nat) : down n = if n % 2 = 1 then n - 1 else 2 * down (n / 2) := by
  have half : down n / 2 = n / 2 &&& (n - 1) / 2 := Nat.and_div_two
  have bit : down n % 2 = 1 ↔ n % 2 = 1 ∧ (n - 1) % 2 = 1 := Nat.and_mod_two_eq_one
  split
  · rw [show (n - 1) / 2 = n / 2 by omega, Nat.and_self] at half; omega
  · rw [show (n - 1) / 2 = n / 2 - 1 by omega, ← down] at half; omega

/-- A later node counts x exactly if it counts the next node on the way up from x. -/
theorem counts_up (x n : Nat) (pos : 0 < x) (later : x < n) :
    down n < x ↔ up x ≤ n ∧ down n < up x := by
  have ih := fun h1 h2 => if _ : x / 2 < x then counts_up (x / 2) (n / 2) h1 h2 else by omega
  have hx := down_eq x; have hn := down_eq n
  have := down_le (x / 2); have := down_le (n / 2)
  unfold up at *
  split at hx <;> split at hn <;> omega

/-- 1 if node n counts the value x, and otherwise 0. -/
def counts (n x : Nat) : Int := if down n < x ∧ x ≤ n then 1 else 0

theorem counts_step {x : Nat} (pos : 0 < x) (n : Nat) :
    counts n x = counts n (up x) + if x = n then 1 else 0 := by
  have := counts_up x n pos
  have := down_le x
  have : x < up x := by unfold up; omega
  grind only [counts]

/-- How many of the values are at most n. -/
def at_most (values : List Nat) (n : Nat) : Int := ∑ x ∈ values, if x ≤ n then 1 else 0

theorem at_most_down (values : List Nat) (n : Nat) :
    at_most values n = sum values (counts n) + at_most values (down n) := by
  have := down_le n
  rw [at_most, at_most, ← sum_add]
  exact sum_congr (by grind only [counts])

theorem fast.inversions_eq {values : List Nat} (within : ∀ x ∈ values, 0 < x ∧ x ≤ values.length) :
    fast.inversions (values.map Nat.cast) =
      some (∑ x ≻ y ∈ values, if y < x then 1 else 0) := by
  apply Returns.eq
  simp [fast.inversions, ← List.map_reverse, replicate_eq_table]
  generalize values.length = m at within
  let tree (seen : List Nat) := table (m + 1) fun n => sum seen (counts n)
  refine .for_each (fun done s =>
    s = (∑ x ≻ y ∈ done.reverse, if y < x then 1 else 0, tree done.reverse)) rfl ?_ (by simp)
  rintro done x rest _ split rfl
  have within (y) (mem : y ∈ x :: done.reverse) := within y (by rw [← List.mem_reverse]; grind)
  simp only [List.reverse_append, List.reverse_singleton, List.singleton_append, sum_pairs_cons]
  generalize done.reverse = seen at within
  have ⟨⟨pos, inside⟩, within⟩ := List.forall_mem_cons.1 within
  generalize (∑ x ≻ y ∈ seen, if y < x then 1 else 0 : Int) = before
  simp only [returns_bind]
  -- The way down from x - 1 adds the smaller values.
  refine .loop (fun (node, pairs) => ∃ n : Nat, node = n ∧ n ≤ m ∧
      pairs + at_most seen n = (∑ y ∈ seen, if y < x then 1 else 0) + before) (·.1.toNat)
    ⟨x - 1, by omega, by omega, by simp [at_most, Nat.le_sub_one_iff_lt pos, Int.add_comm]⟩ ?_
  rintro ⟨_, pairs⟩ ⟨n, rfl, inside, total⟩
  obtain more | rfl := (Nat.eq_zero_or_pos n).symm
  · have := down_le n
    have := at_most_down seen n
    simp [Nat.ne_of_gt more, tree, table_get (Nat.lt_succ_of_le inside), and_pred more]
    exact ⟨⟨down n, by omega⟩, by omega⟩
  have : at_most seen 0 = 0 := sum_eq_zero fun y mem => if_neg (Nat.not_le.2 (within y mem).1)
  simp
  -- The way up from x records it, in every node that counts it.
  refine .loop (fun (node, array) => ∃ y : Nat, node = y ∧ 0 < y ∧
      array = table (m + 1) fun n => sum (x :: seen) (counts n) - counts n y) (m + 1 - ·.1.toNat)
    ⟨x, rfl, pos, table_inj.2 (by simp; omega)⟩ ?_
  rintro ⟨_, _⟩ ⟨y, rfl, pos, rfl⟩
  by_cases inside : y ≤ m
  · have : y < up y := by have := down_le y; unfold up; omega
    have less := Nat.lt_succ_of_le inside
    simp [inside, table_get less, store_table less, add_and_neg pos, table_inj]
    refine ⟨⟨up y, rfl, by omega, fun n _ => ?_⟩, by omega⟩
    have := counts_step pos n
    grind only
  · simp [inside, tree, table_inj]
    exact ⟨by omega, by grind only [counts]⟩

theorem fast.kendall_eq (same : σ.Perm τ) :
    fast.kendall σ τ = some (ExactRank.kendall σ τ : Int) := by
  have counted := fast.inversions_eq (values := σ.map (position τ)) <| by
    simpa [same.length_eq] using fun a mem => ⟨position_pos, position_le_length (same.subset mem)⟩
  simp only [List.map_map, Function.comp_def] at counted
  simp [fast.kendall, true_positions_eq same, counted, sum_pairs, pairs_map, sum_map]
  exact sum_cast (by grind only)

/-! ## Cayley: each swap sends a label to its true place -/

/-- Whichever label a swap sends to its true place, selection sort has one swap less to make. -/
theorem selection_swaps_home {j : Nat} (nodup : σ.Nodup) (distinct : τ.Nodup)
    (here : σ[j]? = some a)
    (home : τ[j]? = some b) (ne : a ≠ b) :
    selection_swaps (swap σ a b) τ + 1 = selection_swaps σ τ := by
  induction τ generalizing σ j a with
  | nil => simp at home
  | cons d τ ih =>
    obtain _ | ⟨c, σ⟩ := σ
    · simp at here
    obtain _ | j := j
    · simp_all [selection_swaps, Nat.add_comm]
    simp only [List.getElem?_cons_succ] at here home
    have hca : c ≠ a := List.rel_of_pairwise_cons nodup (List.mem_of_getElem? here)
    have hdb : d ≠ b := List.rel_of_pairwise_cons distinct (List.mem_of_getElem? home)
    have later := @ih (swap σ c d) (transpose c d a) j (nodup_map transpose_injective nodup.of_cons)
      distinct.of_cons (by simp [swap_eq_map, here]) home
    clear ih nodup distinct here home
    by_cases both : c = b ∧ a = d
    · simp [selection_swaps, both, swap_comm (a := d), hdb.symm, Nat.add_comm]
    have same : swap (swap σ a b) (transpose a b c) d = swap (swap σ c d) (transpose c d a) b := by
      simp only [swap_eq_map, List.map_map]
      exact List.map_congr_left (by grind [transpose])
    simp only [swap_cons, selection_swaps, same, ← later (by grind only [transpose])]
    grind only [transpose]

theorem set_set_eq_swap {i j : Nat} (nodup : σ.Nodup) (hi : i < σ.length) (hj : j < σ.length) :
    (σ.set i σ[j]).set j σ[i] = swap σ σ[i] σ[j] := by
  refine List.ext_getElem (by simp [swap]) fun k _ _ => ?_
  simp only [swap, List.getElem_map, List.getElem_set, List.getElem_inj nodup]
  grind

theorem fast.cayley_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    fast.cayley σ τ = some (ExactRank.cayley σ τ : Int) := by
  have distinct := same.nodup nodup
  rw [cayley_eq_selection_swaps distinct same]
  apply Returns.eq
  simp [fast.cayley, true_positions_eq same, Function.comp_def, position, same.length_eq]
  -- The list holds the true places of a ranking ρ, whose first i labels are right.
  let invariant (i : Nat) : List Int × Int → Prop := fun (places, swaps) => ∃ ρ : Ranking,
    places = ρ.map (fun a => (τ.idxOf a : Int)) ∧ ρ.Perm τ ∧ (∀ j < i, ρ[j]? = τ[j]?) ∧
      swaps + selection_swaps ρ τ = selection_swaps σ τ
  refine .for_range invariant ⟨σ, rfl, same, by simp⟩ (fun i s inside start => ?_) ?_
  case refine_2 =>
    rintro ⟨_, swaps⟩ ⟨ρ, -, perm, right, total⟩
    have : ρ = τ := List.ext_getElem? fun j => by have := perm.length_eq; have := right j; grind
    simpa [this] using total
  simp only [returns_bind, returns_some]
  refine .loop (invariant i) (fun s => (selection_swaps σ τ - s.2).toNat) start ?_
  rintro ⟨_, swaps⟩ ⟨ρ, rfl, perm, right, total⟩
  have length := perm.length_eq
  have nodup := perm.symm.nodup distinct
  have hi : i < ρ.length := by omega
  obtain ⟨j, hj, home⟩ := List.getElem_of_mem (perm.subset (List.getElem_mem hi))
  have place : τ.idxOf ρ[i] = j := home ▸ distinct.idxOf_getElem ..
  have hρ : j < ρ.length := by omega
  by_cases stays : j = i
  · simp [hi, place, stays]
    exact ⟨ρ, rfl, perm, by grind, total⟩
  have fewer := selection_swaps_home (j := j) (a := ρ[j]) (b := ρ[i]) nodup distinct (by simp)
    (by simp [hj, home]) (by simpa [List.getElem_inj nodup])
  rw [swap_comm] at fewer
  simp [hi, hρ, place, stays, Int.natCast_inj, store_nat]
  refine ⟨⟨swap ρ ρ[i] ρ[j], ?_, (swap_perm nodup (by simp) (by simp)).trans perm, ?_, by omega⟩,
    by omega⟩
  · simp [← set_set_eq_swap nodup hi hρ, place]
  · intro k less
    have : j ≠ k := by
      rintro rfl
      exact stays ((List.getElem_inj (h₀ := hρ) (h₁ := hi) nodup).1
        (by simpa [hρ, hj, home] using right j less))
    simpa [← set_set_eq_swap nodup hi hρ, this, Nat.ne_of_gt less] using right k less

/-! ## Ulam: the least end of an increasing subsequence of each length -/

/-- Some k labels of `σ` stand in the same order in `τ`, before its position `bound`. -/
def Rises (τ σ : Ranking) (k bound : Nat) : Prop :=
  ∃ s, s <+ σ ∧ s.length = k ∧ s.Pairwise (Before τ) ∧ ∀ a ∈ s, position τ a < bound

theorem rises_zero {bound : Nat} : Rises τ σ 0 bound := ⟨[], by simp⟩

theorem rises_concat {k bound : Nat} : Rises τ (σ ++ [a]) (k + 1) bound ↔
    Rises τ σ (k + 1) bound ∨ position τ a < bound ∧ Rises τ σ k (position τ a) := by
  constructor
  · rintro ⟨_, whole, length, rising, below⟩
    obtain ⟨s, last, rfl, sub, single⟩ := List.sublist_append_iff.1 whole
    obtain rfl | rfl : last = [] ∨ last = [a] := by simpa [List.sublist_cons_iff] using single
    · exact .inl ⟨_, by simpa using sub, length, rising, below⟩
    · exact .inr ⟨below a (by simp), s, sub, by simpa using length,
        by simpa [List.pairwise_append] using rising⟩
  · rintro (⟨s, sub, rest⟩ | ⟨less, s, sub, length, rising, below⟩)
    · exact ⟨s, sub.trans (by simp), rest⟩
    · exact ⟨s ++ [a], by simpa, by simpa, by simpa [List.pairwise_append, rising], by grind⟩

theorem sublist_of_before {s : Ranking} (nodup : τ.Nodup) (subset : s ⊆ τ)
    (rising : s.Pairwise (Before τ)) : s <+ τ := by
  have distinct : s.Nodup := rising.imp (by grind)
  have perm : s.Perm (τ.filter (· ∈ s)) :=
    (List.perm_ext_iff_of_nodup distinct (nodup.filter _)).2
      (by simpa using fun _ mem => subset mem)
  rw [perm.eq_of_pairwise (by grind) rising ((pairwise_before nodup).filter _)]
  exact List.filter_sublist

theorem rises_iff {k : Nat} (nodup : τ.Nodup) (subset : σ ⊆ τ) :
    Rises τ σ k (τ.length + 1) ↔ k ≤ longest_common σ τ := by
  constructor
  · rintro ⟨s, sub, rfl, rising, -⟩
    exact le_longest_common sub (sublist_of_before nodup (sub.subset.trans subset) rising)
  · obtain ⟨s, left, right, length⟩ := exists_longest_common σ τ
    have right := (List.take_sublist k s).trans right
    exact fun le => ⟨s.take k, (List.take_sublist k s).trans left, by simp; omega,
      (pairwise_before nodup).sublist right,
      fun a mem => Nat.lt_succ_of_le (position_le_length (right.subset mem))⟩
/-- In a list that never falls, `bisect_left` finds where the values below x end. -/
theorem bisect_table {m : Nat} {f : Nat → Int} (rising : ∀ i j, i < j → j < m → f i ≤ f j)
    (x : Int) : ∃ k : Nat, Py.bisect_left (table m f) x = some (k : Int) ∧ k ≤ m ∧
      ∀ i < m, i < k ↔ f i < x := by
  refine ⟨(table m f).countP (· < x), if_pos ?_, ?_⟩
  · exact List.pairwise_iff_getElem.2 fun i j _ hj less => by
      simpa [table] using rising i j less (by simpa using hj)
  induction m with
  | zero => simp [table]
  | succ m ih =>
    have ⟨le, below⟩ := ih fun i j less inside => rising i j less (by omega)
    have last (i) (less : i < m) := rising i m less (by omega)
    rw [table_succ, List.countP_append, List.countP_singleton]
    generalize (table m f).countP _ = k at le below
    have := below k
    clear ih rising; grind

theorem fast.ulam_eq (nodup : σ.Nodup) (same : σ.Perm τ) :
    fast.ulam σ τ = some (ExactRank.ulam σ τ : Int) := by
  have distinct := same.nodup nodup
  rw [ulam_eq_longest_common distinct same]
  apply Returns.eq
  simp [fast.ulam, true_positions_eq same, replicate_eq_table, same.length_eq]
  refine .for_each (fun done ends => ∃ f : Nat → Int, ends = table τ.length f ∧
    (∀ i j, i < j → j < τ.length → f i ≤ f j) ∧
    ∀ k < τ.length, ∀ bound ≤ τ.length + 1, Rises τ done (k + 1) bound ↔ f k < bound)
    ⟨_, rfl, by simp, by simp [Rises]; omega⟩ ?_ ?_
  · rintro done a rest _ split ⟨f, rfl, rising, least⟩
    obtain ⟨k, found, le, below⟩ := bisect_table rising (position τ a)
    have inside := position_le_length (a := a) (same.subset (by simp [split]))
    have extends_at (i : Nat) (le : i ≤ τ.length) : Rises τ done i (position τ a) ↔ i ≤ k := by
      cases i with
      | zero => simp [rises_zero]
      | succ i => rw [least i le _ (by omega), ← below i le]; rfl
    have room : k < τ.length := by
      obtain ⟨s, sub, rfl, -⟩ := (extends_at k le).2 (Nat.le_refl k)
      have := sub.length_le
      simp [← same.length_eq, split]; omega
    simp only [found, returns_some, store_table room, returns_bind]
    refine ⟨_, rfl, fun i j less hj => ?_, fun i hi bound within => ?_⟩
    · have := rising i j less hj; have := below i; have := below j
      clear least extends_at rising below; grind only
    · rw [rises_concat, least i hi bound within, extends_at i (by omega)]
      have := below i hi
      split <;> omega
  · rintro _ ⟨f, rfl, rising, least⟩
    obtain ⟨k, found, le, below⟩ := bisect_table rising (τ.length + 1)
    have longest (i) (hi : i < τ.length) := least i hi _ (Nat.le_refl _)
    simp only [rises_iff distinct same.subset] at longest
    have := longest k; have := below k
    have := longest (longest_common σ τ); have := below (longest_common σ τ)
    simp only [found, returns_some]; omega

end Python
