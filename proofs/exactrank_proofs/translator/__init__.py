"""Translate the imported `exactrank` to Lean, so that the theorems can be about the Python itself.

A function becomes one into `Option`. The contract: **where Lean gives `some v`, Python returns v.**
`none` stands for an exception, a loop that never ends, or a case that is not modelled.

`terms` has the types, `primitives` what is not translated, and `syntax` the statements and
expressions. These and `Prelude.lean` are trusted. docs/proofs.md describes the subset.
"""

import exactrank
from exactrank_proofs.translator.syntax import Translation
from exactrank_proofs.translator.terms import need

# The functions that the theorems name. Those that they call are translated too.
PUBLIC_FROM_SPEC = (
    *("spearman", "footrule", "hamming", "zero_one", "position_error", "expected_loss"),
    *("marginals", "risk_minimizers", "weighted_votes", "weighted_voting", "kendall_risk"),
    "sort_by_probability",
)
PUBLIC_FROM_FAST = ("kendall", "cayley", "ulam")
ONLY_IN_SPEC = ("kendall", "cayley", "ulam", "kemeny", "couple", "iterated_choice", "ric_p")

HEADER = """import Python.Prelude

/-! Written by `python -m exactrank_proofs.translator`. Do not edit. -/

set_option linter.unusedVariables false

namespace Python"""


def translate() -> Translation:
    """The definitions of the functions above, found through the names that users call."""
    translation = Translation()
    for module, names, home in (
        (exactrank.spec, PUBLIC_FROM_SPEC + ONLY_IN_SPEC, "spec"),
        (exactrank, PUBLIC_FROM_SPEC, "spec"),
        (exactrank, PUBLIC_FROM_FAST, "fast"),
    ):
        for name in names:
            found = translation.function(getattr(module, name)).code
            need(
                found == f"{home}.{name}", f"{module.__name__}.{name} is {found}, not {home}.{name}"
            )
    return translation


def lean_text(translation: Translation) -> str:
    """The file `Generated.lean`."""
    texts = (definition.text for definition in translation.definitions.values())
    return "\n\n".join([HEADER, *texts, "end Python\n"])
