"""docs/claims.md, from the list of claims: python -m tests.tools.claims_page"""

import textwrap
from pathlib import Path

from exactrank_proofs import CLAIMS
from exactrank_proofs.lean import PYTHON_THEOREMS, THEOREMS, reach

PAGE = Path(__file__).parents[2] / "docs" / "claims.md"

HEAD = """\
<!-- Generated from exactrank_proofs.CLAIMS by: python -m tests.tools.claims_page -->

# Claims

`exactrank verify` checks the statements below by running the library's own code in exact
arithmetic. HF is Hüllermeier and Fürnkranz, *On Loss Functions in Label Ranking and Risk
Minimization by Pairwise Learning*. CV is Clémençon and Vogel, *A Multiclass Classification Approach
to Label Ranking* (slides).

```console
$ exactrank verify --claim theorem-1 --claim negative-ulam --max-m 4
claim           status   evidence     m     cases
─────────────────────────────────────────────────
theorem-1       holds    exhaustive   2-4     859
negative-ulam   holds    witness      4         5

2 hold, 0 failed, 0 skipped
```

A row gives the numbers of labels m that the run covered: up to `--max-m`, which is 5 by default.
A claim that starts above that is `skipped`, and if all are, that is an error.
`--jobs N` shares out the work, and
`--certificates DIR` writes [proofs that do not rely on this library](certificates.md).

## What the evidence means

For a fixed m, risk is linear in the distribution. So an identity that holds for each single true
ranking holds for every distribution, and going through the m! rankings is a proof for that m.

| evidence | meaning |
|---|---|
| symbolic | The code runs on unknowns, and the result is an identity in them. |
| exhaustive | The statement reduces to a finite family, and every member is checked. |
| witness | One example is checked, which is all that a negative statement needs. |
| sampled | Seeded inputs are tried. This is a test, and no proof. |
| searched | Every small profile is tried, for [your own claim](analysis.md). It is no proof. |

Code that branched on an unknown would show one branch only. So comparing an unknown with a number
raises, and the claim fails, unless the answer is the same for every value that it can have.

## What is not proved

- **Larger m.** Each check covers the sizes listed and no others. The last column below says which
  claims `verify --lean` [proves for all m](proofs.md), and whether of the Python or of a model that
  is written in Lean. Of `borda-approximation` that proof covers the factor 5, not the exact ratios.
  For a negative result it starts at the least m listed.
- **That an aggregator is right on every input.** Sorting and searching compare numbers, so they
  cannot run on unknowns. The checks prove which rankings are optimal for every distribution, and
  run the aggregators on the finite families named below. Those called sampled are seeded tests.
- **The rates** in CV's Proposition 5, Theorem 6 and Proposition 7. They are asymptotic, with
  unstated constants, and a simulation can only illustrate them.
- **The floating-point learners**, and HF's experiments. These are tested, not proved.

## Checking other code

Each check takes the implementation as an argument, so any function can be replaced. A theorem can
hold for a wrong function, so the claim [`definitions`](#definitions) also holds each one to its
definition. The tests show every claim failing on a planted mistake.

```pycon
>>> from exactrank import copeland
>>> from exactrank_proofs import Implementation, verify
>>> wrong = Implementation(weighted_voting=copeland)
>>> [result] = verify(["theorem-1"], max_m=3, implementation=wrong)
>>> result.status, result.counterexample
('failed', 'm = 3: weighted_voting returns 0>2>1 for scores in the order ((0,), (1,), (2,))')
```

## The claims
"""


def sizes(claim):
    first, last = claim.sizes[0], claim.sizes[-1]
    return str(first) if first == last else f"{first} to {last}"


def listed(theorems):
    return ", ".join(f"`{name}`" for name in theorems)


def wrapped(text):
    return textwrap.fill(text.replace("*", r"\*"), 100, break_on_hyphens=False)


def page():
    lines = [HEAD, "| claim | source | evidence | m | certificate | all m |", "|---" * 6 + "|"]
    lines += [
        f"| [`{c.id}`](#{c.id}) | {c.source} | {c.evidence} | {sizes(c)} | "
        f"{'yes' if c.certify else 'no'} | {reach(c.id)} |"
        for c in CLAIMS
    ]
    lines += ["", "[Errata](specification.md#errata) gives the smallest example of each erratum."]
    for c in CLAIMS:
        evidence = f"Evidence: {c.evidence}, m = {sizes(c)}. {c.method}"
        if c.id in THEOREMS:
            evidence += f" For all m, Lean proves {listed(THEOREMS[c.id])} of the model."
        if c.id in PYTHON_THEOREMS:
            evidence += f" Of the Python, it proves {listed(PYTHON_THEOREMS[c.id])}."
        lines += ["", f"### {c.id}", "", wrapped(c.statement), "", wrapped(evidence)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
