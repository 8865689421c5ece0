import Python.Bridge.Loops
import Python.Bridge.Losses
import Python.Bridge.Risk

/-! # Pairwise coupling and iterated choice -/

namespace Python

open ExactRank

/-! ## Gauss-Jordan elimination finds the solution, if there is just one -/

section Elimination

/-- An equation in n unknowns: its coefficients, and at n its right side. -/
abbrev Row := Nat → Rat

/-- What is left of an equation at `x`, which holds the unknowns, and -1 at n. -/
def residual (n : Nat) (row x : Row) : Rat := ∑ j ∈ List.range (n + 1), row j * x j

/-- `x` is the one solution. -/
structure Determines (n : Nat) (rows : List Row) (x : Row) : Prop where
  last : x n = -1
  solves : ∀ row ∈ rows, residual n row x = 0
  only : ∀ y : Row, y n = -1 → (∀ row ∈ rows, residual n row y = 0) → ∀ j < n, y j = x j

/-- After k steps of Gauss and Jordan, the first k columns are those of the identity. -/
structure Reduced (n k : Nat) (solved : Nat → Row) (rest : List Row) (x : Row) : Prop where
  determines : Determines n (table k solved ++ rest) x
  identity : ∀ i < k, ∀ j < k, solved i j = if j = i then 1 else 0
  zeros : ∀ row ∈ rest, ∀ j < k, row j = 0

variable {n k : Nat} {solved : Nat → Row} {rest : List Row} {x : Row}

/-- Without a pivot, the unknown k would be free. -/
theorem Reduced.exists_pivot (h : Reduced n k solved rest x) (less : k < n) :
    ∃ row ∈ rest, row k ≠ 0 := by
  refine Classical.byContradiction fun none => ?_
  let free : Row := fun j => if j < k then -solved j k else 0
  let y : Row := fun j => x j + (free j + if j = k then 1 else 0)
  have change (row : Row) :
      residual n row y = residual n row x + (residual n row free + row k) := by
    simp only [residual, y, Rat.mul_add, sum_add]
    rw [sum_single (a := k) (f := fun j => row j * if j = k then 1 else 0) List.nodup_range
      (by simp; omega) (by simp +contextual)]
    simp
  have := h.determines.only y (by simp only [y, free, h.determines.last]; grind) ?_ k less
  · simp only [y, free] at this; grind
  intro row mem
  rw [change, h.determines.solves row mem, residual]
  rcases List.mem_append.1 mem with mem | mem
  · obtain ⟨i, hi, rfl⟩ := List.mem_map.1 mem
    have unit := h.identity i (List.mem_range.1 hi)
    rw [sum_single (a := i) List.nodup_range (by grind) (by grind)]
    grind
  · have := h.zeros row mem
    rw [sum_eq_zero] <;> grind

/-- The row less the multiple of the pivot that clears its column k. -/
def cleared (k : Nat) (pivot row : Row) : Row := fun j => row j - row k * (pivot j / pivot k)

theorem Reduced.step (h : Reduced n k solved rest x) {pivot : Row} (mem : pivot ∈ rest)
    (ne : pivot k ≠ 0) :
    Reduced n (k + 1) (fun i => if i = k then (pivot · / pivot k) else cleared k pivot (solved i))
      (rest.map (cleared k pivot)) x := by
  have scaled (y : Row) : residual n (pivot · / pivot k) y = residual n pivot y / pivot k := by
    rw [residual, residual, ← sum_div]; exact sum_congr (by grind only)
  have less (row y : Row) : residual n (cleared k pivot row) y =
      residual n row y - row k * residual n (pivot · / pivot k) y := by
    simp only [residual, ← sum_mul_left, ← sum_sub]; exact sum_congr (by grind only [cleared])
  have zeros := h.zeros pivot mem
  have ⟨last, solves, only⟩ := h.determines
  simp only [List.forall_mem_append, forall_mem_table] at solves only
  refine ⟨⟨last, ?_, fun y hy all => only y hy ?_⟩, fun i hi j hj => ?_, ?_⟩
  · have : residual n (pivot · / pivot k) x = 0 := by rw [scaled, solves.2 pivot mem]; grind only
    simp only [List.forall_mem_append, forall_mem_table, List.forall_mem_map]
    refine ⟨fun i hi => ?_, fun row mem => by rw [less, this, solves.2 row mem]; grind only⟩
    split
    · exact this
    · rw [less, this, solves.1 i (by omega)]; grind only
  · simp only [List.forall_mem_append, forall_mem_table, List.forall_mem_map] at all
    have zero : residual n (pivot · / pivot k) y = 0 := by simpa using all.1 k (by omega)
    have same (row : Row) : residual n (cleared k pivot row) y = residual n row y := by
      rw [less, zero]; grind only
    exact ⟨fun i hi => by simpa [Nat.ne_of_lt hi, same] using all.1 i (by omega),
      by simpa [same] using all.2⟩
  · have := h.identity i
    clear scaled less solves only
    split <;> grind only [cleared]
  · refine List.forall_mem_map.2 fun row mem j hj => ?_
    have := h.zeros row mem j
    clear scaled less solves only
    grind only [cleared]

theorem Reduced.solution (h : Reduced n n solved rest x) {i : Nat} (hi : i < n) :
    solved i n = x i := by
  have := h.determines.solves (solved i) (by simp [table]; grind)
  have unit := h.identity i hi
  rw [residual, List.range_succ, sum_append,
    sum_single (a := i) List.nodup_range (by simpa) (by grind)] at this
  simp [unit i hi, h.determines.last] at this; grind only

theorem spec._solve_eq {rows : List Row} (h : Determines n rows x) :
    spec._solve (rows.map (table (n + 1))) n = some (table n x) := by
  apply Returns.eq
  simp [spec._solve]
  refine .for_range (fun k lists => ∃ solved rest,
      lists = (table k solved ++ rest).map (table (n + 1)) ∧ Reduced n k solved rest x)
    ⟨fun _ => x, rows, rfl, h, by simp, by simp⟩ ?_ ?_
  · rintro k _ less ⟨solved, rest, rfl, reduced⟩
    have inside : k < n + 1 := by omega
    obtain ⟨pivot, first⟩ : ∃ pivot, rest.find? (fun row => !decide (row k = 0)) = some pivot :=
      Option.isSome_iff_exists.1 (by simpa using reduced.exists_pivot (by omega))
    have ne : pivot k ≠ 0 := by simpa using List.find?_some first
    have next := reduced.step (List.mem_of_find?_eq_some first) ne
    refine ⟨_, ?_, _, _, rfl, next⟩
    have unsolved : ((table k solved ++ rest).map (table (n + 1))).drop k =
        rest.map (table (n + 1)) := by simp
    have get (f : Row) (j) (mem : j ∈ List.range (n + 1)) :=
      table_get (f := f) (List.mem_range.1 mem)
    simp +contextual [unsolved, get, ← List.head?_eq_getElem?, -List.map_append, map_map,
      filter_map, map_table_eq, map_range, inside, first, Py.div, ne, enumerate_table]
    simp [table_succ (n := k)]
    congr 1
    exact table_inj.2 fun i less => by rw [if_neg (Nat.ne_of_lt less)]; rfl
  · rintro _ ⟨solved, rest, rfl, reduced⟩
    simpa [map_table_eq, map_range, table_inj] using fun _ => reduced.solution

end Elimination

/-! ## Coupling -/

variable {labels remaining : List Label} {R : Py.Relation} {r : Relation Rat} {max_labels : Int}

/-- The equation Σ coefficient(c) p(c) = right, with the unknowns in the order of the labels. -/
def equation (labels : List Label) (coefficient : Label → Rat) (right : Rat) : Row :=
  fun j => (labels[j]?.map coefficient).getD right

theorem table_equation (f : Label → Rat) (right : Rat) :
    table (labels.length + 1) (equation labels f right) = labels.map f ++ [right] := by
  refine List.ext_getElem (by simp [table]) fun j _ _ => ?_
  simp only [table, equation, List.getElem_map, List.getElem_range]; grind

theorem residual_equation (nodup : labels.Nodup) (f : Label → Rat) (right : Rat) (y : Row) :
    residual labels.length (equation labels f right) y =
      ∑ c ∈ labels, f c * y (labels.idxOf c) + right * y labels.length := by
  have : List.range labels.length = labels.map labels.idxOf :=
    List.ext_getElem (by simp) (by simp [nodup.idxOf_getElem])
  rw [residual, List.range_succ, sum_append, this, sum_map]
  congr 1
  · exact sum_congr fun c mem => by simp [equation, List.idxOf_lt_length_of_mem mem]
  · simp [equation, Rat.add_zero]

/-- The right side of a's equation in (21), less the left. -/
def excess (labels : List Label) (r : Relation Rat) (a : Label) (p : Label → Rat) : Rat :=
  ∑ b ∈ labels.erase a, r a b * (p a + p b) - ((labels.length : Rat) - 1) * p a

/-- The p that is 1 at c alone. -/
def unit (c b : Label) : Rat := if b = c then 1 else 0

theorem excess_linear (nodup : labels.Nodup) {a : Label} (ha : a ∈ labels) (p : Label → Rat) :
    ∑ c ∈ labels, excess labels r a (unit c) * p c = excess labels r a p := by
  have pick {b : Label} (hb : b ∈ labels) : ∑ c ∈ labels, unit c b * p c = p b := by
    rw [sum_single nodup hb] <;> grind [unit]
  have each (c : Label) : excess labels r a (unit c) * p c =
      ∑ b ∈ labels.erase a, r a b * (unit c a * p c + unit c b * p c) -
        ((labels.length : Rat) - 1) * (unit c a * p c) := by
    rw [sum_congr (g := fun b => r a b * (unit c a + unit c b) * p c) (by grind only),
      sum_mul_right, excess]
    grind only
  simp only [each]
  rw [sum_sub, sum_comm, sum_mul_left, pick ha, excess]
  congr 1
  exact sum_congr fun b hb => by
    rw [sum_mul_left, sum_add, pick ha, pick (List.mem_of_mem_erase hb)]

/-- The equations that `spec.couple` solves. -/
def system (labels : List Label) (r : Relation Rat) : List Row :=
  labels.map (fun a => equation labels (excess labels r a <| unit ·) 0) ++
    [equation labels (fun _ => 1) 1]

theorem solves_system (nodup : labels.Nodup) {y : Row} (last : y labels.length = -1) :
    (∀ row ∈ system labels r, residual labels.length row y = 0) ↔
      IsCoupling labels r fun a => y (labels.idxOf a) := by
  simp +contextual only [system, List.forall_mem_append, List.forall_mem_map,
    List.forall_mem_singleton, residual_equation nodup, excess_linear nodup, last, Rat.one_mul]
  simp only [excess]
  exact ⟨fun h => ⟨fun a ha => by have := h.1 a ha; grind only, by have := h.2; grind only⟩,
    fun h => ⟨fun a ha => by have := h.equations a ha; grind only, by have := h.total; grind only⟩⟩

theorem system_determines (hr : IsReciprocal labels r) (nonempty : labels ≠ []) :
    Determines labels.length (system labels r) (equation labels (couple labels r) (-1)) := by
  have last : equation labels (couple labels r) (-1) labels.length = -1 := by simp [equation]
  have at_label (a : Label) (ha : a ∈ labels) :
      equation labels (couple labels r) (-1) (labels.idxOf a) = couple labels r a := by
    simp [equation, List.idxOf_lt_length_of_mem ha]
  have solution := couple_isCoupling hr nonempty
  refine ⟨last, (solves_system hr.nodup last).2 ⟨fun a ha => ?_, ?_⟩, fun y hy all j hj => ?_⟩
  · rw [at_label a ha, solution.equations a ha]
    exact sum_congr fun b hb => by rw [at_label b (List.mem_of_mem_erase hb)]
  · exact (sum_congr at_label).trans solution.total
  · simpa [equation, hj, hr.nodup.idxOf_getElem] using
      eq_couple hr ((solves_system hr.nodup hy).1 all) labels[j] (by simp)
theorem spec.couple_eq (hR : Holds R labels r) (hr : IsReciprocal labels r) :
    spec.couple R = some (labels.map fun a => (a, ExactRank.couple labels r a)) := by
  have solved := spec._solve_eq (system_determines hr hR.distinct.1)
  simp only [system, List.map_append, List.map_map, Function.comp_def, List.map_singleton,
    table_equation, List.map_const', ← List.replicate_succ'] at solved
  have others (a : Label) : labels.filter (fun b => !decide (b = a)) = labels.erase a :=
    (hr.nodup.erase_eq_filter a).symm
  have entry (a) (ha : a ∈ labels) (b) (hb : b ∈ labels.erase a) :=
    hR.entry a ha b (List.mem_of_mem_erase hb) (hr.nodup.mem_erase_iff.1 hb).1
  have units (b c : Label) : (Py.int (b = c) : Rat) = unit c b := by
    by_cases same : b = c <;> simp [Py.int, unit, same]
  have numbered := enumerate_eq hr.nodup id 0
  simp [position] at numbered
  have sums : Py.Distribution.Sums (labels.map fun a => (a, ExactRank.couple labels r a)) :=
    ⟨List.forall_mem_map.2 (couple_nonneg hr),
      by simpa [sum, Function.comp_def] using (couple_isCoupling hr hR.distinct.1).total⟩
  simp only [excess, sum] at solved
  have answer (a) (ha : a ∈ labels) :
      (table labels.length (equation labels (ExactRank.couple labels r) (-1)))[labels.idxOf a]? =
        some (ExactRank.couple labels r a) := by
    simp [equation, List.idxOf_lt_length_of_mem ha]
  simp (disch := first | assumption | (apply List.mem_of_mem_erase; assumption))
    [spec.couple, hR.labels_eq, dict_eq hr.nodup, map_map, lookup_map, others, entry, units,
      Rat.intCast_natCast, solved, numbered, answer]
  exact if_pos sums

/-! ## Iterated choice -/

open scoped List

theorem spec.iterated_choice_eq {choose : List Label → Option (List Label)}
    {best : List Label → Label → Bool} (distinct : Py.Distinct labels)
    (few : labels.length ≤ max_labels)
    (chooses : ∀ rest, rest <+ labels → rest ≠ [] →
      choose rest = some (rest.filter (best rest)) ∧ ∃ a ∈ rest, best rest a) :
    spec.iterated_choice labels choose max_labels =
      some (ExactRank.iterated_choice labels fun rest => rest.filter (best rest)) := by
  have pos := List.length_pos_iff.2 distinct.1
  have chosen (rest) (sub : rest <+ labels) (nonempty : rest ≠ []) :
      Py.choice choose rest = some (rest.filter (best rest)) := by
    have ⟨called, any⟩ := chooses rest sub nonempty
    simp +contextual [Py.choice, called, any, List.filter_sublist.subset]
    exact List.filter_congr (by simp +contextual)
  apply Returns.eq
  simp [spec.iterated_choice, ranking.enumerable_eq distinct few]
  -- To finish each order from its place k on gives all the rankings.
  let next (rest : List Label) := rest.filter (best rest)
  refine .for_range (fun k orders => (∃ σ, σ ∈ orders) ∧
      (∀ σ ∈ orders, σ.Perm labels ∧ σ.drop k <+ labels) ∧
      orders.flatMap (fun σ => (rounds next (labels.length - k) (σ.drop k)).map (σ.take k ++ ·)) =
        ExactRank.iterated_choice labels next) (by simp [ExactRank.iterated_choice]) ?_ ?_
  · rintro k orders less ⟨⟨σ, mem⟩, valid, finished⟩
    have length (σ) (mem : σ ∈ orders) : (σ.take k).length = k ∧ σ.drop k ≠ [] := by
      have := (valid σ mem).1.length_eq
      simp; omega
    have cut (σ) (mem : σ ∈ orders) (a : Label) (rest : List Label) :
        (σ.take k ++ a :: rest).take (k + 1) = σ.take k ++ [a] ∧
          (σ.take k ++ a :: rest).drop (k + 1) = rest := by
      have : (σ.take k ++ [a]).length = k + 1 := by rw [List.length_append, (length σ mem).1]; rfl
      rw [List.append_cons]
      exact ⟨List.take_left' this, List.drop_left' this⟩
    simp only [returns_bind]
    refine ⟨orders.map fun σ => (next (σ.drop k)).map fun a => σ.take k ++ a :: (σ.drop k).erase a,
      map_eq _ fun σ mem => ?_, ?_⟩
    · simp [chosen _ (valid σ mem).2 (length σ mem).2, next,
        (distinct.2.sublist (valid σ mem).2).erase_eq_filter]
      exact fun _ _ _ => rfl
    simp only [returns_some, ← List.flatMap_def, List.forall_mem_flatMap, List.forall_mem_map]
    refine ⟨?_, fun σ mem a ha => ⟨?_, ?_⟩, ?_⟩
    · have ⟨a, ha⟩ := (chooses _ (valid σ mem).2 (length σ mem).2).2
      exact ⟨_, List.mem_flatMap.2 ⟨σ, mem, List.mem_map_of_mem (List.mem_filter.2 ha)⟩⟩
    · exact ((List.perm_cons_erase (List.mem_filter.1 ha).1).symm.append_left _).trans
        (by simpa using (valid σ mem).1)
    · exact (cut σ mem ..).2.symm ▸ List.erase_sublist.trans (valid σ mem).2
    · rw [← finished, List.flatMap_assoc,
        show labels.length - k = labels.length - (k + 1) + 1 by omega]
      refine congrArg List.flatten (List.map_congr_left fun σ mem => ?_)
      simp [rounds, List.flatMap_map, List.map_flatMap, cut σ mem, Function.comp_def]
  · rintro orders ⟨nonempty, valid, finished⟩
    have last (σ) (mem : σ ∈ orders) : (rounds next 1 (σ.drop (labels.length - 1))).map
        (σ.take (labels.length - 1) ++ ·) = [σ] := by
      have ⟨perm, sub⟩ := valid σ mem
      obtain ⟨a, alone⟩ : ∃ a, σ.drop (labels.length - 1) = [a] :=
        List.length_eq_one_iff.1 (by simp [perm.length_eq]; omega)
      have : best [a] a := by simpa using (chooses [a] (by simpa [alone] using sub) (by simp)).2
      simpa [alone, rounds, next, this] using σ.take_append_drop (labels.length - 1)
    rw [show (labels.length - 1 : Int).toNat = labels.length - 1 by omega, Nat.sub_sub_self pos,
      List.flatMap_def, List.map_congr_left last, ← List.flatMap_def,
      List.flatMap_singleton'] at finished
    have ranked (σ) (mem : σ ∈ orders) := from_order_eq distinct (valid σ mem).1
    simpa +contextual [ranked, Py.Optima.from_rankings,
      listed_optima_eq distinct nonempty fun σ mem => (valid σ mem).1] using finished

theorem Holds.self (distinct : Py.Distinct R.labels) : Holds R R.labels R.entry :=
  ⟨rfl, distinct, fun a ha b hb ne => by simp [Py.Relation.__getitem__, ha, hb, ne.symm]⟩

theorem reciprocal_of_conditionals {p : Label → Rat} (nodup : labels.Nodup)
    (pos : ∀ a ∈ labels, 0 < p a)
    (exact : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → r a b = pairwise_conditionals p a b) :
    IsReciprocal labels r :=
  have h := pairwise_conditionals_isReciprocal nodup pos
  ⟨nodup, fun a ha b hb ne => exact a ha b hb ne ▸ h.nonneg a ha b hb ne,
    fun a ha b hb ne => exact a ha b hb ne ▸ exact b hb a ha ne.symm ▸ h.total a ha b hb ne⟩

theorem Holds.restricted_to (hR : Holds R labels r) (sub : remaining <+ labels)
    (nonempty : remaining ≠ []) :
    ∃ S, R.restricted_to remaining = some S ∧ Holds S remaining r := by
  have distinct : Py.Distinct remaining := ⟨nonempty, hR.distinct.2.sublist sub⟩
  refine ⟨_, if_pos ⟨distinct, hR.labels_eq ▸ sub.subset⟩, rfl, distinct, fun a ha b hb ne => ?_⟩
  simpa [Py.Relation.__getitem__, ha, hb, hR.labels_eq, sub.subset ha, sub.subset hb] using
    hR.entry a (sub.subset ha) b (sub.subset hb) ne

theorem spec.ric_p_eq (hR : Holds R labels r) (hr : IsReciprocal labels r)
    (few : labels.length ≤ max_labels) :
    spec.ric_p R max_labels = some (ExactRank.ric_p labels r) := by
  simp [spec.ric_p, hR.labels_eq]
  refine spec.iterated_choice_eq hR.distinct few fun rest sub nonempty => ⟨?_, ?_⟩
  · obtain ⟨S, made, hS⟩ := hR.restricted_to sub nonempty
    simp [made, spec.couple_eq hS (hr.subset hS.distinct.2 sub.subset), Py.Distribution.probability]
    exact List.filter_congr fun a ha => Bool.eq_iff_iff.2 <|
      .trans (by simp +contextual [lookup_map, ha]) decide_eq_true_iff.symm
  · have ⟨a, ha, best⟩ := exists_least (-ExactRank.couple rest r ·) nonempty
    exact ⟨a, ha, decide_eq_true fun b hb => by have := best b hb; grind only⟩

end Python
