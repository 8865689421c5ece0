import Python.Generated
import Proofs.Rankings

/-!
# What the prelude's definitions return

Each file of this folder shows that generated definitions return what those of `Spec/` say.
`f x = some v` says both that Python raises nothing on x, and that it returns v.
-/

namespace Python

open ExactRank

variable {α β : Type}

@[congr] theorem map_congr {f g : α → Option β} {xs ys : List α} (same : xs = ys)
    (h : ∀ x ∈ ys, f x = g x) : Py.map f xs = Py.map g ys := by
  subst same; induction xs <;> simp_all [Py.map]

@[congr] theorem filter_congr {f g : α → Option Bool} {xs ys : List α} (same : xs = ys)
    (h : ∀ x ∈ ys, f x = g x) : Py.filter f xs = Py.filter g ys := by
  subst same; induction xs <;> simp_all [Py.filter]

@[simp] theorem map_some (f : α → β) (xs : List α) :
    Py.map (fun x => some (f x)) xs = some (xs.map f) := by
  induction xs <;> simp [Py.map, *]

@[simp] theorem filter_some (f : α → Bool) (xs : List α) :
    Py.filter (fun x => some (f x)) xs = some (xs.filter f) := by
  induction xs <;> simp [Py.filter, *] <;> grind

theorem map_eq {f : α → Option β} (g : α → β) {xs : List α} (h : ∀ x ∈ xs, f x = some (g x)) :
    Py.map f xs = some (xs.map g) := by
  rw [map_congr rfl h, map_some]

theorem filter_eq {f : α → Option Bool} (g : α → Bool) {xs : List α}
    (h : ∀ x ∈ xs, f x = some (g x)) : Py.filter f xs = some (xs.filter g) := by
  rw [filter_congr rfl h, filter_some]

attribute [simp] Py.refuse_if Py.len Py.require_ranking Py.require_distribution Py.Ranking.order
  Py.Ranking.__len__ Py.Distribution.items Py.labels_of Py.exact_labels_of Py.loss_value Py.exact
  Py.total

@[simp] theorem combinations2_eq (xs : List α) : Py.combinations2 xs = pairs xs := by
  induction xs <;> simp [Py.combinations2, pairs, *]

@[simp] theorem times_singleton (x : α) (n : Int) : Py.times [x] n = List.replicate n.toNat x := by
  simp [Py.times]

theorem pairs_map (f : α → β) (xs : List α) :
    pairs (xs.map f) = (pairs xs).map fun x => (f x.1, f x.2) := by
  induction xs <;> simp [pairs, *]

theorem sum_cast {xs : List α} {f : α → Int} {g : α → Nat} (h : ∀ x ∈ xs, f x = g x) :
    (xs.map f).sum = (sum xs g : Nat) := by
  induction xs <;> simp_all

variable {labels : List Label} {σ τ : Ranking} {a : Label}

theorem lookup_map (f : Label → β) (mem : a ∈ labels) :
    (labels.map fun a => (a, f a)).lookup a = some (f a) := by
  induction labels <;> grind

theorem dict_eq (nodup : labels.Nodup) (f : Label → β) :
    Py.dict (labels.map fun a => (a, f a)) = some (labels.map fun a => (a, f a)) := by
  simp [Py.dict, Function.comp_def, nodup]

theorem distinct_labels_eq (distinct : Py.Distinct labels) :
    Py.distinct_labels labels = some labels := if_pos distinct

theorem distinct_of_perm (distinct : Py.Distinct labels) (same : σ.Perm labels) : Py.Distinct σ :=
  ⟨fun empty => distinct.1 (empty ▸ same).nil_eq.symm, same.nodup_iff.2 distinct.2⟩

theorem from_order_eq (distinct : Py.Distinct labels) (same : σ.Perm labels) :
    Py.Ranking.from_order σ = some σ := distinct_labels_eq (distinct_of_perm distinct same)

theorem position_eq (mem : a ∈ σ) : Py.Ranking.position σ a = some (position σ a : Int) := by
  simp [Py.Ranking.position, mem, position]

theorem same_labels (same : σ.Perm τ) (what : Unit) :
    Py.require_same_labels σ τ what = some () := by
  simp [Py.require_same_labels, same.subset, same.symm.subset]

theorem true_positions_eq (same : σ.Perm τ) :
    Py.true_positions σ τ = some (σ.map fun a => (position τ a : Int)) := by
  simp [Py.true_positions, same_labels same, map_eq _ fun _ mem => position_eq (same.subset mem)]

theorem listed_optima_eq {rankings : List Ranking} (distinct : Py.Distinct labels)
    (nonempty : ∃ σ, σ ∈ rankings) (same : ∀ σ ∈ rankings, σ.Perm labels) :
    Py.ListedOptima labels rankings = some rankings :=
  if_pos ⟨distinct, nonempty.elim fun _ => List.ne_nil_of_mem, same⟩

theorem errors.require_within_eq {size limit : Int} (within : size ≤ limit) (what lifted_by) :
    errors.require_within size limit what lifted_by = some () := by
  simp [errors.require_within, Int.not_lt.2 within]

theorem ranking.enumerable_eq {max_labels : Int} (distinct : Py.Distinct labels)
    (few : labels.length ≤ max_labels) : ranking.enumerable labels max_labels = some labels := by
  simp [ranking.enumerable, distinct_labels_eq distinct, errors.require_within_eq few]

end Python
