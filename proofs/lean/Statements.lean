import Spec

/-! # The theorems -/
