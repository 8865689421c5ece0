import Spec

/-! # Signs of products and quotients, which `grind` does not find by itself -/

namespace ExactRank

open Lean.Grind

export Lean.Grind.OrderedRing (mul_nonneg mul_pos mul_le_mul_of_nonneg_left)

variable {K : Type} [OrderedField K] {x y c d : K}

theorem lt_or_gt_of_ne (h : x ≠ y) : x < y ∨ y < x := by grind

theorem div_nonneg (hx : 0 ≤ x) (hy : 0 ≤ y) : 0 ≤ x / y := by
  rw [Field.div_eq_mul_inv]
  exact mul_nonneg hx (Field.IsOrdered.inv_nonneg_iff.mpr hy)

theorem div_pos (hx : 0 < x) (hy : 0 < y) : 0 < x / y := by
  rw [Field.div_eq_mul_inv]
  exact mul_pos hx (Field.IsOrdered.inv_pos_iff.mpr hy)

theorem div_le_div_right (hc : 0 < c) : x / c ≤ y / c ↔ x ≤ y := by
  rw [Field.div_eq_mul_inv, Field.div_eq_mul_inv]
  exact Field.IsOrdered.mul_le_mul_iff_of_pos_right (Field.IsOrdered.inv_pos_iff.mpr hc)

theorem div_le_div_iff (hc : 0 < c) (hd : 0 < d) : x / c ≤ y / d ↔ d * x ≤ c * y := by
  have : c ≠ 0 ∧ d ≠ 0 := by grind
  have left : d * x = x / c * (c * d) := by grind
  have right : c * y = y / d * (c * d) := by grind
  rw [left, right, Field.IsOrdered.mul_le_mul_iff_of_pos_right (mul_pos hc hd)]

theorem cast_le {m n : Nat} : (m : K) ≤ (n : K) ↔ m ≤ n :=
  ⟨OrderedRing.le_of_natCast_le_natCast m n, OrderedRing.natCast_le_natCast_of_le m n⟩

@[simp] theorem cast_zero : ((0 : Nat) : K) = 0 := Semiring.natCast_zero

@[simp] theorem cast_one : ((1 : Nat) : K) = 1 := Semiring.natCast_one

@[simp] theorem cast_add (m n : Nat) : ((m + n : Nat) : K) = m + n := Semiring.natCast_add m n

theorem cast_ite (p : Prop) [Decidable p] (m n : Nat) :
    ((if p then m else n : Nat) : K) = if p then (m : K) else n := apply_ite ..

end ExactRank
