"""Cross-validation: protocols, scoring a fold, saved work, and where folds run."""
