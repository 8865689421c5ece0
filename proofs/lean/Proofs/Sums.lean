import Proofs.Numbers

/-! # Finite sums, over a list and over its pairs -/

namespace ExactRank

open Lean.Grind

variable {α β : Type}

section Unfolding

variable {M : Type} [Add M] [Zero M]

@[simp] theorem sum_nil (f : α → M) : sum [] f = 0 := rfl

@[simp] theorem sum_cons (a : α) (l : List α) (f : α → M) : sum (a :: l) f = f a + sum l f := rfl

theorem sum_map (g : β → α) (l : List β) (f : α → M) : sum (l.map g) f = ∑ b ∈ l, f (g b) := by
  simp [sum, Function.comp_def]

theorem sum_congr {l : List α} {f g : α → M} (h : ∀ a ∈ l, f a = g a) : sum l f = sum l g :=
  congrArg List.sum (List.map_congr_left h)

@[simp] theorem sum_pairs_nil (f : α → α → M) : sum_pairs [] f = 0 := rfl

end Unfolding

theorem forall_pairs {l : List α} {r : α → α → Prop} :
    (∀ x ∈ pairs l, r x.1 x.2) ↔ l.Pairwise r := by
  induction l with
  | nil => simp [pairs]
  | cons a l ih =>
    simp only [pairs, List.forall_mem_append, List.forall_mem_map, ih, List.pairwise_cons]

section Ring

variable {K : Type} [CommRing K] {l l' : List α} {f g : α → K} {F G : α → α → K}

theorem sum_append : sum (l ++ l') f = sum l f + sum l' f := by
  induction l <;> simp <;> grind

theorem sum_flatMap {k : List β} {F : β → List α} : sum (k.flatMap F) f = ∑ b ∈ k, sum (F b) f := by
  induction k <;> simp [sum_append, *]

theorem sum_add : ∑ a ∈ l, (f a + g a) = sum l f + sum l g := by
  induction l <;> simp <;> grind

theorem sum_sub : ∑ a ∈ l, (f a - g a) = sum l f - sum l g := by
  induction l <;> simp <;> grind

theorem sum_mul_left {c : K} : ∑ a ∈ l, c * f a = c * sum l f := by
  induction l <;> simp <;> grind

theorem sum_mul_right {c : K} : ∑ a ∈ l, f a * c = sum l f * c := by
  induction l <;> simp <;> grind

theorem sum_eq_zero (h : ∀ a ∈ l, f a = 0) : sum l f = 0 := by
  induction l <;> simp <;> grind

theorem sum_comm {k : List β} {F : α → β → K} :
    ∑ a ∈ l, ∑ b ∈ k, F a b = ∑ b ∈ k, ∑ a ∈ l, F a b := by
  induction l with
  | nil => exact (sum_eq_zero fun _ _ => rfl).symm
  | cons a l ih => simp [sum_add, ih]

theorem sum_perm (h : l.Perm l') : sum l f = sum l' f := by
  induction h <;> grind [sum_cons]

theorem sum_erase [BEq α] [LawfulBEq α] {a : α} (h : a ∈ l) : sum l f = f a + sum (l.erase a) f :=
  sum_perm (List.perm_cons_erase h)

theorem sum_filter {p : α → Bool} : sum (l.filter p) f = ∑ a ∈ l, if p a then f a else 0 := by
  induction l <;> grind [sum_cons, sum_nil]

/-- A sum with only one term that is not zero. -/
theorem sum_single {a : α} (nodup : l.Nodup) (mem : a ∈ l) (h : ∀ b ∈ l, b ≠ a → f b = 0) :
    sum l f = f a := by
  classical
  rw [sum_erase mem, sum_eq_zero] <;> grind

@[simp] theorem sum_pairs_cons (a : α) : sum_pairs (a :: l) F = ∑ b ∈ l, F a b + sum_pairs l F := by
  simp only [sum_pairs, pairs, sum_append, sum_map]

theorem sum_pairs_congr (h : l.Pairwise fun a b => F a b = G a b) : sum_pairs l F = sum_pairs l G :=
  sum_congr (forall_pairs.mpr h)

theorem sum_pairs_add : ∑ a ≻ b ∈ l, (F a b + G a b) = sum_pairs l F + sum_pairs l G := sum_add

theorem sum_pairs_sub : ∑ a ≻ b ∈ l, (F a b - G a b) = sum_pairs l F - sum_pairs l G := sum_sub

theorem sum_pairs_mul_left {c : K} : ∑ a ≻ b ∈ l, c * F a b = c * sum_pairs l F := sum_mul_left

/-- A sum of symmetric terms does not depend on the order. -/
theorem sum_pairs_perm (symm : ∀ a b, F a b = F b a) (h : l.Perm l') :
    sum_pairs l F = sum_pairs l' F := by
  induction h with
  | nil => rfl
  | cons a h ih => simp [ih, sum_perm h]
  | swap a b l => simp; grind
  | trans _ _ first second => exact first.trans second

/-- A sum over all ordered pairs, by unordered pairs. -/
theorem sum_sum_eq_sum_pairs :
    ∑ a ∈ l, ∑ b ∈ l, F a b = ∑ a ∈ l, F a a + ∑ a ≻ b ∈ l, (F a b + F b a) := by
  induction l <;> simp [sum_add] <;> grind

variable [LE K] [LT K] [Std.IsLinearOrder K] [Std.LawfulOrderLT K] [OrderedRing K]

theorem sum_le_sum (h : ∀ a ∈ l, f a ≤ g a) : sum l f ≤ sum l g := by
  induction l <;> simp <;> grind

theorem sum_nonneg (h : ∀ a ∈ l, 0 ≤ f a) : 0 ≤ sum l f := by
  induction l <;> simp <;> grind

theorem term_le_sum (h : ∀ a ∈ l, 0 ≤ f a) {a : α} (mem : a ∈ l) : f a ≤ sum l f := by
  classical
  have : 0 ≤ sum (l.erase a) f := sum_nonneg fun b hb => h b (List.mem_of_mem_erase hb)
  rw [sum_erase mem]; grind

/-- If an inequality holds term by term and the sums are equal, then so are the terms. -/
theorem eq_of_sum_le (h : ∀ a ∈ l, f a ≤ g a) (tight : sum l g ≤ sum l f) : ∀ a ∈ l, f a = g a := by
  intro a mem
  have := term_le_sum (f := fun a => g a - f a) (by grind) mem
  rw [sum_sub] at this; grind

theorem sum_pairs_le (h : l.Pairwise fun a b => F a b ≤ G a b) : sum_pairs l F ≤ sum_pairs l G :=
  sum_le_sum (forall_pairs.mpr h)

end Ring

variable {K : Type} [OrderedField K] {l : List α} {f : α → K}

theorem sum_div {c : K} : ∑ a ∈ l, f a / c = sum l f / c := by
  simp only [Field.div_eq_mul_inv, sum_mul_right]

theorem sum_const {c : K} : ∑ _a ∈ l, c = (l.length : K) * c := by
  induction l <;> simp <;> grind

theorem cast_sum (l : List α) (f : α → Nat) : ((sum l f : Nat) : K) = ∑ a ∈ l, (f a : K) := by
  induction l <;> simp <;> grind

theorem sum_pos (h : ∀ a ∈ l, 0 < f a) {a : α} (mem : a ∈ l) : 0 < sum l f := by
  have := term_le_sum (f := f) (fun a ha => Std.le_of_lt (h a ha)) mem
  grind

theorem cast_sum_pairs (l : List α) (F : α → α → Nat) :
    ((sum_pairs l F : Nat) : K) = ∑ a ≻ b ∈ l, (F a b : K) := cast_sum _ _

end ExactRank
