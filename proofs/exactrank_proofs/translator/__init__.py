"""Translate the imported `exactrank` to Lean, so that the theorems can be about the Python itself.

A function becomes one into `Option`. The contract: **where Lean gives `some v`, Python returns v.**
`none` stands for an exception, a loop that never ends, or a case that is not modelled.

`terms` has the types, `primitives` what is not translated, and `syntax` the statements and
expressions. These and `Prelude.lean` are trusted. docs/proofs.md describes the subset.
"""

from collections.abc import Callable

import exactrank
from exactrank_proofs.translator.syntax import Translation
from exactrank_proofs.translator.terms import Refused, need

__all__ = ["Translation", "lean_text", "named_functions", "translate"]

# The functions that the theorems name. Those that they call are translated too.
PUBLIC_FROM_SPEC = (
    *("spearman", "footrule", "hamming", "zero_one", "position_error", "expected_loss"),
    *("risk_minimizers", "weighted_votes", "weighted_voting", "kendall_risk"),
    *("normalized_position_error", "sort_by_probability"),
)
PUBLIC_FROM_FAST = ("kendall", "cayley", "ulam")
ONLY_IN_SPEC = (*PUBLIC_FROM_FAST, "marginals", "kemeny", "couple", "iterated_choice", "ric_p")

HEADER = """import Python.Prelude

/-! Written by `python -m exactrank_proofs.translator`. Do not edit. -/

set_option linter.unusedVariables false

namespace Python"""


def named_functions() -> list[tuple[str, Callable[..., object]]]:
    """The functions above under each name that users call, with the names that the theorems use."""
    groups = (
        (exactrank.spec, PUBLIC_FROM_SPEC + ONLY_IN_SPEC, "spec"),
        (exactrank, PUBLIC_FROM_SPEC, "spec"),
        (exactrank, PUBLIC_FROM_FAST, "fast"),
    )
    return [(f"{home}.{n}", getattr(module, n)) for module, names, home in groups for n in names]


def translate() -> Translation:
    """The definitions of `named_functions`. Raises `Refused` if a name is bound to another one."""
    translation = Translation()
    for name, f in named_functions():
        try:
            found = translation.function(f).code
        except Refused as refusal:
            raise Refused(f"in {name}: {refusal}") from None
        need(found == name, f"{found} stands where the theorems are about {name}")
    return translation


def lean_text(translation: Translation) -> str:
    """The file `Generated.lean`."""
    texts = (definition.text for definition in translation.definitions.values())
    return "\n\n".join([HEADER, *texts, "end Python\n"])
