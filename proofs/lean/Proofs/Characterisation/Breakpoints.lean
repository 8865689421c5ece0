import Proofs.Rankings

/-!
# Where an optimum changes along a segment

An ordered field need not be connected, as the reals are. But finitely many lines cross at finitely
many points, and those lie in the field.
-/

namespace ExactRank

variable {K : Type} [OrderedField K] {labels : List Label} {σ : Ranking}

/-- A line from `lead ≥ 0` at t = 0 to `-lag < 0` at t = 1 is not negative until it crosses 0. -/
theorem crossing {lead lag : K} (ahead : 0 ≤ lead) (behind : 0 < lag) :
    let cross := lead / (lead + lag)
    0 ≤ cross ∧ cross < 1 ∧ (1 - cross) * lead = cross * lag ∧
      ∀ t ≤ cross, t * lag ≤ (1 - t) * lead := by
  intro cross
  have pos : 0 < lead + lag := by grind only
  have solves : (lead + lag) * cross = lead := by grind only
  have scale (x y : K) :=
    Lean.Grind.Field.IsOrdered.mul_le_mul_iff_of_pos_left (a := x) (b := y) pos
  clear_value cross
  refine ⟨?_, ?_, by grind only, fun t le => ?_⟩
  · have := scale 0 cross; grind only
  · have := scale 1 cross; grind only
  · have := (scale t cross).mpr le; grind only

/-- If `σ` is optimal at the start of a segment and not at its end, then on the way it ties for the
optimum with a ranking that ends better. That is the first ranking to overtake it. -/
theorem exists_breakpoint {start finish : Ranking → K} (optimal : σ ∈ minimizers labels start)
    (overtaken : σ ∉ minimizers labels finish) :
    ∃ (t : K) (ρ : Ranking), 0 ≤ t ∧ t < 1 ∧ finish ρ < finish σ ∧
      σ ∈ minimizers labels (fun π => (1 - t) * start π + t * finish π) ∧
      ρ ∈ minimizers labels (fun π => (1 - t) * start π + t * finish π) := by
  obtain ⟨perm, least⟩ := mem_minimizers.mp optimal
  let better := (all_rankings labels).filter fun π => finish π < finish σ
  have mem_better {π : Ranking} : π ∈ better ↔ π.Perm labels ∧ finish π < finish σ := by
    simp [better, mem_all_rankings]
  have lead {π : Ranking} (h : π.Perm labels) : 0 ≤ start π - start σ :=
    Lean.Grind.OrderedAdd.sub_nonneg_iff.mpr (least π h)
  have crosses {π : Ranking} (h : π ∈ better) :=
    crossing (lead (mem_better.mp h).1) (Lean.Grind.OrderedAdd.sub_pos_iff.mpr (mem_better.mp h).2)
  obtain ⟨ρ, mem, first⟩ := exists_least (l := better)
    (fun π => (start π - start σ) / (start π - start σ + (finish σ - finish π)))
    (by simpa [better, mem_minimizers, mem_all_rankings, perm, Std.not_le] using overtaken)
  obtain ⟨lower, upper, tie, -⟩ := crosses mem
  generalize (start ρ - start σ) / _ = t at lower upper tie first
  have still (π : Ranking) (h : π.Perm labels) :
      (1 - t) * start σ + t * finish σ ≤ (1 - t) * start π + t * finish π := by
    by_cases ends_better : finish π < finish σ
    · have mem := mem_better.mpr ⟨h, ends_better⟩
      have := (crosses mem).2.2.2 t (first π mem)
      clear first; grind only
    · have := mul_le_mul_of_nonneg_left (least π h) (show 0 ≤ 1 - t by clear first; grind only)
      have := mul_le_mul_of_nonneg_left (Std.not_lt.mp ends_better) lower
      clear first; grind only
  have tie : (1 - t) * start ρ + t * finish ρ = (1 - t) * start σ + t * finish σ := by grind only
  exact ⟨t, ρ, lower, upper, (mem_better.mp mem).2, mem_minimizers.mpr ⟨perm, still⟩,
    mem_minimizers.mpr ⟨(mem_better.mp mem).1, tie ▸ still⟩⟩

end ExactRank
