import Proofs.Expectation

/-!
# When sorting is optimal

There are two arguments. A cost that adds over pairs is least when every pair goes its cheaper way.
A cost that adds over positions is least at a sorted ranking if no exchange of sorted neighbours
lowers it.
-/

namespace ExactRank

open Lean.Grind

variable {K : Type} [OrderedField K] {labels : List Label} {σ τ : Ranking} {score : Label → K}

/-! ## Costs that add over pairs -/

/-- Two rankings differ in cost only on the pairs that they order differently. -/
theorem sum_pairs_excess (F : Label → Label → K) (nodup : τ.Nodup) (perm : σ.Perm τ) :
    sum_pairs σ F - sum_pairs τ F = ∑ a ≻ b ∈ σ, if Before τ b a then F a b - F b a else 0 := by
  let paid a b := if Before τ a b then F a b else if Before τ b a then F b a else 0
  have : sum_pairs τ F = sum_pairs σ paid := by
    rw [sum_pairs_perm (F := paid) (by grind) perm]
    exact sum_pairs_congr ((pairwise_before nodup).imp fun h => (if_pos h).symm)
  rw [this, ← sum_pairs_sub]
  refine sum_pairs_congr (pairwise_of_before (perm.nodup_iff.mpr nodup) fun a ha b _ ne _ => ?_)
  have := before_or_before (perm.mem_iff.mp ha) ne
  grind

/-- Let a before b cost `F a b`. If the higher score is always the cheaper to put first, the
rankings of least cost are exactly the sorted ones. -/
theorem minimizers_sum_pairs {F : Label → Label → K}
    (cheaper : ∀ a ∈ labels, ∀ b ∈ labels, (F a b ≤ F b a ↔ score a ≥ score b)) :
    minimizers labels (sum_pairs · F) = sort_by labels score := by
  let least a b := if F a b ≤ F b a then F a b else F b a
  have same {σ : Ranking} (perm : σ.Perm labels) : sum_pairs σ least = sum_pairs labels least :=
    sum_pairs_perm (by grind) perm
  have below (a b) : least a b ≤ F a b := by grind
  have bound (σ : Ranking) : sum_pairs σ least ≤ sum_pairs σ F := sum_le_sum fun _ _ => below _ _
  have attained {σ : Ranking} (perm : σ.Perm labels) :
      sum_pairs σ F = sum_pairs σ least ↔ σ.Pairwise fun a b => score a ≥ score b := by
    have each : (σ.Pairwise fun a b => F a b = least a b) ↔
        σ.Pairwise fun a b => score a ≥ score b :=
      List.Pairwise.iff_of_mem fun {a b} ha hb => by
        rw [← cheaper a (perm.mem_iff.mp ha) b (perm.mem_iff.mp hb)]; grind only
    refine Iff.trans ⟨fun eq => forall_pairs.mp fun x hx => ?_, sum_pairs_congr⟩ each
    exact (eq_of_sum_le (fun _ _ => below _ _) (Std.le_of_eq eq) x hx).symm
  refine List.filter_congr fun σ mem => decide_eq_decide.mpr ?_
  have perm := mem_all_rankings.mp mem
  rw [← attained perm]
  constructor
  · intro optimal
    have ⟨τ, hτ⟩ := exists_mem_sort_by labels score
    have ⟨permτ, sorted⟩ := mem_sort_by.mp hτ
    refine Std.le_antisymm ?_ (bound σ)
    rw [same perm, ← same permτ, ← (attained permτ).mpr sorted]
    exact optimal τ (mem_all_rankings.mpr permτ)
  · intro eq τ hτ
    simpa only [eq, same perm, same (mem_all_rankings.mp hτ)] using bound τ

/-- Costs that differ by a constant and a positive factor have the same minimisers. -/
theorem minimizers_affine {cost simpler : Ranking → K} (constant factor : K) (pos : 0 < factor)
    (h : ∀ σ : Ranking, σ.Perm labels → cost σ = constant + factor * simpler σ) :
    minimizers labels cost = minimizers labels simpler := by
  refine List.filter_congr fun σ hσ => decide_eq_decide.mpr (forall₂_congr fun τ hτ => ?_)
  rw [h σ (mem_all_rankings.mp hσ), h τ (mem_all_rankings.mp hτ),
    ← Field.IsOrdered.mul_le_mul_iff_of_pos_left pos (a := simpler σ)]
  grind only

theorem minimizers_congr {cost other : Ranking → K}
    (h : ∀ σ : Ranking, σ.Perm labels → cost σ = other σ) :
    minimizers labels cost = minimizers labels other :=
  minimizers_affine 0 1 (by grind) (by grind)

theorem sort_by_congr {other : Label → K}
    (h : ∀ a ∈ labels, ∀ b ∈ labels, (score a ≥ score b ↔ other a ≥ other b)) :
    sort_by labels score = sort_by labels other := by
  refine List.filter_congr fun σ mem => decide_eq_decide.mpr ?_
  have perm := mem_all_rankings.mp mem
  exact List.Pairwise.iff_of_mem fun ha hb => h _ (perm.mem_iff.mp ha) _ (perm.mem_iff.mp hb)

/-! ## Costs that add over positions -/

/-- The cost of filling the positions from `start` on, where label a at position i costs `C i a`. -/
def fill (C : Nat → Label → K) (start : Nat) : Ranking → K
  | [] => 0
  | a :: rest => C start a + fill C (start + 1) rest

theorem fill_eq_sum (C : Nat → Label → K) (nodup : σ.Nodup) (skipped : Nat) :
    fill C (skipped + 1) σ = ∑ a ∈ σ, C (skipped + position σ a) a := by
  induction σ generalizing skipped with
  | nil => rfl
  | cons a σ ih =>
    have ⟨new, nodup⟩ := List.nodup_cons.mp nodup
    rw [fill, ih nodup, sum_cons, position_cons_self]
    congr 1
    refine sum_congr fun b hb => ?_
    rw [position_cons_of_ne (by grind)]; congr 1; omega

/-- Monge's condition, at the positions from `start` to just before `stop`: of two neighbours, it is
no dearer to put the higher score first. -/
def Monge (C : Nat → Label → K) (score : Label → K) (start stop : Nat) : Prop :=
  ∀ i, start ≤ i → i + 1 < stop → ∀ a b,
    score a ≥ score b → C i a + C (i + 1) b ≤ C i b + C (i + 1) a

variable {C : Nat → Label → K} {start : Nat}

theorem Monge.tail {n : Nat} (h : Monge C score start (start + (n + 1))) :
    Monge C score (start + 1) (start + 1 + n) := fun i _ _ => h i (by omega) (by omega)

theorem fill_best_first {a : Label} (monge : Monge C score start (start + τ.length)) (mem : a ∈ τ)
    (best : ∀ b ∈ τ, score a ≥ score b) : fill C start (a :: τ.erase a) ≤ fill C start τ := by
  induction τ generalizing start with
  | nil => contradiction
  | cons b τ ih =>
    by_cases same : b = a
    · simp [same]
    · have mem : a ∈ τ := by grind
      have moved := ih monge.tail mem fun c hc => best c (.tail _ hc)
      have exchanged := monge start (Nat.le_refl _) (by simp [List.length_pos_of_mem mem]) a b
        (best b (.head _))
      rw [List.erase_cons_tail (by simpa)]
      simp only [fill] at moved ⊢; grind only

theorem fill_sorted_le (monge : Monge C score start (start + σ.length)) (perm : σ.Perm τ)
    (sorted : σ.Pairwise fun a b => score a ≥ score b) : fill C start σ ≤ fill C start τ := by
  induction sorted generalizing τ start with
  | nil => simp [← perm.nil_eq]
  | @cons a σ best _ ih =>
    have ⟨mem, rest⟩ := List.cons_perm_iff_perm_erase.mp perm
    have first := fill_best_first (perm.length_eq ▸ monge) mem fun b hb => by
      have := perm.mem_iff.mpr hb
      grind only [List.mem_cons]
    have others := ih monge.tail rest
    simp only [fill] at first ⊢; grind only

/-- The rearrangement inequality. -/
theorem rearrangement (C : Nat → Label → K) (nodup : labels.Nodup)
    (monge : Monge C score 1 (1 + labels.length)) (hσ : σ ∈ sort_by labels score)
    (hτ : τ.Perm labels) :
    ∑ a ∈ labels, C (position σ a) a ≤ ∑ a ∈ labels, C (position τ a) a := by
  have ⟨perm, sorted⟩ := mem_sort_by.mp hσ
  have as_fill {ρ : Ranking} (h : ρ.Perm labels) :
      ∑ a ∈ labels, C (position ρ a) a = fill C 1 ρ := by
    simp [fill_eq_sum C (h.nodup_iff.mpr nodup) 0, sum_perm h]
  rw [as_fill perm, as_fill hτ]
  exact fill_sorted_le (perm.length_eq ▸ monge) (perm.trans hτ.symm) sorted

/-- The labels of a ranking take the positions 1, ..., m. -/
theorem map_position (nodup : σ.Nodup) : σ.map (position σ) = List.range' 1 σ.length :=
  List.ext_getElem (by simp) fun i _ _ => by simp [position, nodup.idxOf_getElem, Nat.add_comm]

theorem sum_position (g : Nat → K) (nodup : labels.Nodup) (perm : σ.Perm labels) :
    ∑ a ∈ labels, g (position σ a) = ∑ i ∈ List.range' 1 labels.length, g i := by
  rw [← sum_perm perm, ← perm.length_eq, ← map_position (perm.nodup_iff.mpr nodup), sum_map]

end ExactRank
