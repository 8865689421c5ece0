import Spec.Risk

/-!
# Which losses can pairwise probabilities minimise? (HF sections 5.2 and 8)

The terms are those of `docs/analysis.md`.
-/

namespace ExactRank

variable {K : Type} [OrderedField K] (labels : List Label) (loss : Ranking → Ranking → K)

/-- Some function of the pairwise probabilities gives a ranking of least risk, whatever the
distribution. The function need not be computable. -/
def Minimizable : Prop :=
  ∃ aggregate : Relation K → Ranking, ∀ P, IsRankingDistribution labels P →
    aggregate (marginals P) ∈ risk_minimizers labels P loss

/-- Any two distributions with equal pairwise probabilities have an optimum in common. -/
def SharesOptima : Prop :=
  ∀ P Q, IsRankingDistribution labels P → IsRankingDistribution labels Q →
    marginals P = marginals Q →
    ∃ σ, σ ∈ risk_minimizers labels P loss ∧ σ ∈ risk_minimizers labels Q loss

/-- x_ab(τ), which is 1 if `τ` puts a before b, and 0 otherwise. -/
def precedes (τ : Ranking) (a b : Label) : K := if Before τ a b then 1 else 0

/-- On the rankings of the labels, `f` is a linear combination of 1 and the x_ab. -/
def Affine (f : Ranking → K) : Prop :=
  ∃ (c : K) (w : Label → Label → K), ∀ τ : Ranking, τ.Perm labels →
    f τ = c + ∑ a ∈ labels, ∑ b ∈ labels, w a b * precedes τ a b

/-- The losses of two predictions differ by an affine function of the true ranking. -/
def Equivalent (σ ρ : Ranking) : Prop := Affine labels fun τ => loss σ τ - loss ρ τ

/-- A distribution that gives every ranking a positive probability. -/
structure IsInterior (P : Distribution K Ranking) : Prop
    extends IsRankingDistribution labels P where
  pos : ∀ τ : Ranking, τ.Perm labels → 0 < probability P (· = τ)

/-- All optima of an interior distribution are equivalent. -/
def TiesAreEquivalent : Prop :=
  ∀ P, IsInterior labels P →
    ∀ σ ∈ risk_minimizers labels P loss, ∀ ρ ∈ risk_minimizers labels P loss,
      Equivalent labels loss σ ρ

/-- One class of equivalent predictions holds an optimum of every distribution. -/
def OneClassSuffices : Prop :=
  ∃ ρ : Ranking, ρ.Perm labels ∧ ∀ P, IsRankingDistribution labels P →
    ∃ σ ∈ risk_minimizers labels P loss, Equivalent labels loss σ ρ

/-- Permuting the labels' names in both rankings never changes the loss. -/
def IgnoresNames : Prop :=
  ∀ rename : Label → Label, rename.Injective → (labels.map rename).Perm labels →
    ∀ σ τ : Ranking, σ.Perm labels → τ.Perm labels → loss (σ.map rename) (τ.map rename) = loss σ τ

/-- Kendall's distance, where a discordant pair at predicted positions i < j costs `w i j`. -/
def weighted_kendall (w : Nat → Nat → K) (predicted truth : Ranking) : K :=
  ∑ a ≻ b ∈ predicted, w (position predicted a) (position predicted b) * precedes truth b a

end ExactRank
