import Proofs.Rankings

/-! # Longest common subsequences -/

namespace ExactRank

open scoped List

variable {σ τ common : List Label} {a : Label}

/-- The length of a longest common subsequence. -/
def longest_common : (σ τ : List Label) → Nat
  | [], _ | _, [] => 0
  | a :: σ, b :: τ =>
    if a = b then longest_common σ τ + 1
    else max (longest_common σ (b :: τ)) (longest_common (a :: σ) τ)

theorem exists_longest_common (σ τ : List Label) :
    ∃ common, common <+ σ ∧ common <+ τ ∧ common.length = longest_common σ τ := by
  fun_induction longest_common σ τ with
  | case1 | case2 => exact ⟨[], by simp⟩
  | case3 σ a τ ih =>
    obtain ⟨common, left, right, length⟩ := ih
    exact ⟨a :: common, left.cons_cons a, right.cons_cons a, by simp [length]⟩
  | case4 a σ b τ _ without_a without_b =>
    by_cases longest_common σ (b :: τ) ≤ longest_common (a :: σ) τ
    · obtain ⟨common, left, right, _⟩ := without_b
      exact ⟨common, left, right.cons b, by omega⟩
    · obtain ⟨common, left, right, _⟩ := without_a
      exact ⟨common, left.cons a, right, by omega⟩

theorem le_longest_common (left : common <+ σ) (right : common <+ τ) :
    common.length ≤ longest_common σ τ := by
  fun_induction longest_common σ τ generalizing common with
  | case1 | case2 => simp_all
  | case3 σ a τ ih => simpa using ih left.tail right.tail
  | case4 a σ b τ differ without_a without_b =>
    cases left with
    | cons _ left => have := without_a left right; omega
    | cons_cons _ left =>
      have := without_b (left.cons_cons a) (by simpa [List.sublist_cons_iff, differ] using right)
      omega

/-! ## The usual table, which takes m² steps -/

/-- `longest_common σ` of every suffix of `τ` but the empty one: a row of the table. -/
def common_row (σ : List Label) : List Label → List Nat
  | [] => []
  | b :: τ => longest_common σ (b :: τ) :: common_row σ τ

/-- The row of `a :: σ`, from the row of `σ`. -/
def next_row (a : Label) : (τ : List Label) → (row : List Nat) → List Nat
  | b :: τ, without_a :: row =>
    let rest := next_row a τ row
    (if a = b then row.headD 0 + 1 else max without_a (rest.headD 0)) :: rest
  | _, _ => []

/-- `longest_common`, row by row. -/
def longest_common_by_table (σ τ : List Label) : Nat :=
  (σ.foldr (next_row · τ) (τ.map fun _ => 0)).headD 0

theorem headD_common_row : (common_row σ τ).headD 0 = longest_common σ τ := by
  cases σ <;> cases τ <;> simp [common_row, longest_common]

theorem next_row_common_row : next_row a τ (common_row σ τ) = common_row (a :: σ) τ := by
  induction τ with
  | nil => rfl
  | cons b τ ih => simp only [common_row, next_row, ih, headD_common_row, longest_common]

theorem longest_common_by_table_eq : longest_common_by_table σ τ = longest_common σ τ := by
  rw [← headD_common_row, longest_common_by_table]
  congr 1
  induction σ with
  | nil => induction τ <;> simp_all [common_row, longest_common]
  | cons a σ ih => rw [List.foldr_cons, ih, next_row_common_row]

end ExactRank
