import Proofs.Expectation

/-!
# (21) has exactly one solution

(21) says that p is stationary for the Markov chain that goes from b to a at the rate R(a, b).
-/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {R : Relation K} {p q : Label → K}

/-- The net flow from b to a. -/
def flow (R : Relation K) (p : Label → K) (a b : Label) : K := R a b * p b - R b a * p a

/-- As much flows into each label as out of it. -/
def Stationary (labels : List Label) (R : Relation K) (p : Label → K) : Prop :=
  ∀ a ∈ labels, ∑ b ∈ labels, flow R p a b = 0

theorem isCoupling_iff (hR : IsReciprocal labels R) :
    IsCoupling labels R p ↔ Stationary labels R p ∧ ∑ a ∈ labels, p a = 1 := by
  have net : ∀ a ∈ labels, ∑ b ∈ labels, flow R p a b =
      ∑ b ∈ labels.erase a, R a b * (p a + p b) - ((labels.length : K) - 1) * p a := by
    intro a ha
    have each : ∀ b ∈ labels.erase a, flow R p a b = R a b * (p a + p b) - p a := by
      intro b hb
      have ⟨ne, hb⟩ := hR.nodup.mem_erase_iff.mp hb
      have := hR.total b hb a ha ne
      unfold flow; grind
    rw [sum_erase ha, sum_congr each, sum_sub, sum_const, (List.perm_cons_erase ha).length_eq]
    simp only [List.length_cons, cast_add, cast_one, flow]; grind
  constructor
  · exact fun h => ⟨fun a ha => by rw [net a ha, h.equations a ha]; grind, h.total⟩
  · exact fun h => ⟨fun a ha => by have := net a ha; have := h.1 a ha; grind, h.2⟩

/-! ## Existence -/

section Elimination

variable {a : Label} {rest : List Label}

/-- If nothing leaves a, then all the mass can rest there. -/
theorem stationary_of_absorbing (absorbing : ∀ b ∈ rest, R b a = 0) :
    Stationary (a :: rest) R fun b => if b = a then 1 else 0 :=
  fun _ _ => sum_eq_zero (by grind [flow])

/-- A stationary vector of the chain that skips a extends to one of the whole chain. -/
theorem Stationary.extend {lost : K} (new : a ∉ rest) (hlost : ∑ b ∈ rest, R b a = lost)
    (ne : lost ≠ 0) (h : Stationary rest (fun b c => R b c + R b a * R a c / lost) p) :
    Stationary (a :: rest) R fun b => if b = a then (∑ c ∈ rest, R a c * p c) / lost else p b := by
  generalize hgained : ∑ c ∈ rest, R a c * p c = gained
  have other : ∀ b ∈ rest, b ≠ a := by grind
  refine List.forall_mem_cons.mpr ⟨?_, fun b hb => ?_⟩
  · rw [sum_cons, sum_congr (g := fun b => R a b * p b - R b a * (gained / lost))
      fun b hb => by simp [flow, other b hb]]
    rw [sum_sub, sum_mul_right, hgained, hlost, flow]; grind
  · have skipping := h b hb
    rw [sum_congr (g := fun c =>
        flow R p b c + (R b a / lost * (R a c * p c) - R a b * p b / lost * R c a))
      fun c _ => by simp only [flow]; grind] at skipping
    rw [sum_add, sum_sub, sum_mul_left, sum_mul_left, hgained, hlost] at skipping
    rw [sum_cons, sum_congr (g := fun c => flow R p b c)
      fun c hc => by simp [flow, other b hb, other c hc]]
    rw [flow, if_pos rfl, if_neg (other b hb)]; grind

theorem eliminate_stationary (nodup : labels.Nodup)
    (nonneg : ∀ a ∈ labels, ∀ b ∈ labels, a ≠ b → 0 ≤ R a b) :
    Stationary labels R (eliminate labels R) ∧ (∀ a ∈ labels, 0 ≤ eliminate labels R a) ∧
      (labels ≠ [] → ∃ a ∈ labels, 0 < eliminate labels R a) := by
  induction labels generalizing R with
  | nil => simp [Stationary]
  | cons a rest ih =>
    have ⟨new, nodup⟩ := List.nodup_cons.mp nodup
    have leaving : ∀ b ∈ rest, 0 ≤ R b a := by grind
    have entering : ∀ b ∈ rest, 0 ≤ R a b := by grind
    have lost_nonneg := sum_nonneg leaving
    simp only [eliminate]
    split
    next absorbing =>
      refine ⟨stationary_of_absorbing fun b hb => ?_, by grind, fun _ => ⟨a, by grind⟩⟩
      have := term_le_sum leaving hb
      grind
    next ne =>
      have ⟨stationary, signs, positive⟩ :=
        ih (R := fun b c => R b c + R b a * R a c / (∑ b ∈ rest, R b a)) nodup
          fun b hb c hc ne => by
          have := div_nonneg (mul_nonneg (leaving b hb) (entering c hc)) lost_nonneg
          have := nonneg b (.tail _ hb) c (.tail _ hc) ne
          clear ih nonneg leaving entering; grind only
      refine ⟨stationary.extend new rfl ne, fun b hb => ?_, fun _ => ?_⟩
      · dsimp only
        split
        · exact div_nonneg (sum_nonneg fun c hc => mul_nonneg (entering c hc) (signs c hc)) ‹_›
        · exact signs b (by simp_all)
      · have ⟨b, hb, pos⟩ := positive (by rintro rfl; exact ne rfl)
        exact ⟨b, .tail _ hb, by simpa [show b ≠ a from fun eq => new (eq ▸ hb)] using pos⟩

end Elimination

theorem couple_isCoupling (hR : IsReciprocal labels R) (nonempty : labels ≠ []) :
    IsCoupling labels R (couple labels R) := by
  have ⟨stationary, signs, positive⟩ := eliminate_stationary hR.nodup hR.nonneg
  have ⟨a, ha, pos⟩ := positive nonempty
  have := term_le_sum signs ha
  have ne : sum labels (eliminate labels R) ≠ 0 := by grind
  refine (isCoupling_iff hR).mpr ⟨fun b hb => ?_, ?_⟩
  · rw [sum_congr (g := fun c => flow R (eliminate labels R) b c / sum labels (eliminate labels R))
      fun c _ => by simp only [flow, couple]; grind]
    rw [sum_div, stationary b hb]; grind
  · simp only [couple, sum_div]; grind

theorem couple_nonneg (hR : IsReciprocal labels R) : ∀ a ∈ labels, 0 ≤ couple labels R a :=
  have signs := (eliminate_stationary hR.nodup hR.nonneg).2.1
  fun a ha => div_nonneg (signs a ha) (sum_nonneg signs)

/-! ## Uniqueness -/

/-- A stationary vector does not take both signs. Otherwise mass would flow out of the labels where
it is positive, and none would flow back. -/
theorem Stationary.nonneg_of_pos (hR : IsReciprocal labels R) (h : Stationary labels R p)
    {a b : Label} (ha : a ∈ labels) (hb : b ∈ labels) (pos : 0 < p a) : 0 ≤ p b := by
  let inside c : K := if 0 < p c then 1 else 0
  have outward : ∀ c ∈ labels, ∀ d ∈ labels, 0 < p c → p d ≤ 0 →
      0 ≤ R d c * p c ∧ 0 ≤ R c d * -p d := fun c hc d hd _ _ =>
    ⟨mul_nonneg (hR.nonneg d hd c hc (by grind)) (by grind),
      mul_nonneg (hR.nonneg c hc d hd (by grind)) (by grind)⟩
  have signs : ∀ c ∈ labels, ∀ d ∈ labels, 0 ≤ (inside d - inside c) * flow R p c d := by
    intro c hc d hd
    have := outward c hc d hd
    have := outward d hd c hc
    simp only [inside, flow]; split <;> split <;> grind only
  have balance : ∑ c ∈ labels, ∑ d ∈ labels, inside c * flow R p c d = 0 :=
    sum_eq_zero fun c hc => by rw [sum_mul_left, h c hc]; grind
  have total : ∑ c ∈ labels, ∑ d ∈ labels, (inside d - inside c) * flow R p c d = 0 := by
    have split : ∀ c d, (inside d - inside c) * flow R p c d =
        -1 * (inside d * flow R p d c + inside c * flow R p c d) := by
      simp only [flow]; grind only
    simp only [split, sum_mul_left (c := (-1 : K)), sum_add]
    rw [sum_comm, balance]; grind
  have none_crosses := Std.le_trans (term_le_sum (signs a ha) hb)
    (term_le_sum (fun c hc => sum_nonneg (signs c hc)) ha)
  refine Std.not_lt.mp fun neg => ?_
  have ⟨_, _⟩ := outward a ha b hb pos (Std.le_of_lt neg)
  simp only [total] at none_crosses
  simp only [inside, flow, if_pos pos, if_neg (Std.not_gt_of_lt neg)] at none_crosses
  have : R b a * p a = 0 ∧ R a b * p b = 0 := by grind only
  have : p a ≠ 0 ∧ p b ≠ 0 := by grind only
  have := hR.total a ha b hb (by grind only)
  grind only

theorem IsCoupling.le (hR : IsReciprocal labels R) (hp : IsCoupling labels R p)
    (hq : IsCoupling labels R q) {a : Label} (ha : a ∈ labels) : p a ≤ q a := by
  rw [isCoupling_iff hR] at hp hq
  have difference : Stationary labels R fun a => p a - q a := fun b hb => by
    rw [sum_congr (g := fun c => flow R p b c - flow R q b c) (by simp only [flow]; grind only)]
    rw [sum_sub, hp.1 b hb, hq.1 b hb]; grind only
  refine Std.not_lt.mp fun more => ?_
  have := term_le_sum (fun b hb => difference.nonneg_of_pos hR ha hb (by grind only)) ha
  rw [sum_sub] at this; grind only

theorem eq_couple (hR : IsReciprocal labels R) (hp : IsCoupling labels R p) :
    ∀ a ∈ labels, p a = couple labels R a := fun _ ha =>
  have solution := couple_isCoupling hR (List.ne_nil_of_mem ha)
  Std.le_antisymm (hp.le hR solution ha) (solution.le hR hp ha)

end ExactRank
