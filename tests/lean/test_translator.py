"""The translator refuses what is outside its subset, and keeps its contract on the rest."""

import importlib
import inspect
import os
import re
from collections import defaultdict
from pathlib import Path

import pytest

import exactrank
from exactrank_proofs import lean
from exactrank_proofs.translator import Translation, lean_text, named_functions, translate
from exactrank_proofs.translator.primitives import BUILTINS, PRIMITIVES, primitive
from exactrank_proofs.translator.terms import Refused
from tests.lean import probes

PRELUDE = "Python/Prelude.lean"
SUBJECTS = list(dict.fromkeys([*PRIMITIVES, *probes.ACCEPTED, *(f for _, f in named_functions())]))


def test_the_generated_file_is_up_to_date():
    command = "python -m exactrank_proofs.translator > proofs/lean/Python/Generated.lean"
    assert lean.sources()[lean.GENERATED].decode() == lean_text(translate()), f"run {command}"


@pytest.mark.parametrize("f", probes.REFUSED, ids=lambda f: f.__name__)
def test_code_outside_the_subset_is_refused_by_file_and_line(f):
    with pytest.raises(Refused, match=f.__name__) as refusal:
        Translation().function(f)
    if inspect.isfunction(f):
        lines, first = inspect.getsourcelines(f)
        file, line = re.match(r"(.*), line (\d+)", str(refusal.value)).groups()
        assert (file, int(line) in range(first, first + len(lines))) == (probes.__file__, True)


@pytest.mark.parametrize(
    ("module", "name", "other"),
    [
        (exactrank, "kendall", exactrank.spec.kendall),
        (exactrank, "spearman", exactrank.footrule),
        (exactrank, "ulam", lambda predicted, true: 0),
        (exactrank.spec, "kemeny", exactrank.weighted_voting),
    ],
)
def test_a_name_must_be_bound_to_the_function_of_the_theorems(monkeypatch, module, name, other):
    monkeypatch.setattr(module, name, other)
    with pytest.raises(Refused, match=name):
        translate()


def test_a_source_file_that_changed_after_its_import_is_refused(tmp_path, monkeypatch):
    file = tmp_path / "edited_later.py"
    file.write_text("def one() -> int:\n    return 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    one = importlib.import_module(file.stem).one
    assert Translation().function(one).code == "edited_later.one"
    file.write_text("def one() -> int:\n    return 1\n")
    with pytest.raises(Refused, match=r"edited_later\.py, line 1"):
        Translation().function(one)


def with_probes():
    translation = translate()
    for f in probes.ACCEPTED:
        translation.function(f)
    return translation


def verdicts(subjects):
    """For each function and verdict, the numbers of labels at which it was given."""
    translation, found = with_probes(), defaultdict(set)
    with lean.workspace(translation) as folder:
        lean.build(folder, "Python.Generated", "Python.Encoding")
        for case, verdict in lean.compare(folder, translation, subjects):
            found[case.name, verdict].add(case.m)
    return found


@pytest.mark.lean
def test_python_and_lean_agree_on_good_and_bad_input(resume):
    found = verdicts(SUBJECTS)
    names = {name for name, _ in found}
    assert len(names) == len(SUBJECTS)
    assert not [name for name, verdict in found if verdict == "wrong"]
    assert {name for name in names if max(found[name, "equal"]) < 12} == {
        f"spec.{name}"
        for name in ("risk_minimizers", "kemeny", "cayley", "ulam", "iterated_choice", "ric_p")
    }  # these try every ranking or edit
    assert all(max(found[primitive(f).code, "equal"]) > 20 for f in PRIMITIVES)
    # Not modelled: a negative index in an assignment, repeats, disorder, and unchecked members.
    unmodelled = {"lean.stores", "lean.orders", "lean.table", "lean.unsorted", "Py.ListedOptima"}
    assert {name for name in names if found[name, "Lean refuses"]} <= unmodelled


# For each definition of the prelude: the right text in it, a wrong one, and who should notice.
FAULTS = {
    "refuse_if": ("then none", "then some ()", "refuses"),
    "loop": ("loop test body", "loop (fun _ => false) body", "loops"),
    "int": ("else 0", "else -1", "counted"),
    "abs": ("max x (-x)", "max x x", "quotient"),
    "div": ("then none", "then some 0", "quotient"),
    "total": ("xs.sum", "(xs.take 30).sum", "total"),
    "pow": ("n < 0", "n < -1", "power"),
    "and": ("m ||| n", "m &&& n", "bits"),
    "len": (":= xs.length", ":= min xs.length 10", "counted"),
    "range": ("n.toNat", "n.natAbs", "repeated"),
    "times": ("n.toNat", "n.natAbs", "repeated"),
    "index": ("-i - 1", "-i", "item"),
    "store": ("i < xs.length", "i ≤ xs.length", "stores"),
    "slice": ("i + xs.length", "0", "parts"),
    "bisect_left": ("· < x", "· ≤ x", "squares"),
    "map": ("(← f x) :: (← map f xs)", "(← map f xs) ++ [← f x]", "mapped"),
    "filter": ("[x] else []", "[x] else [x]", "nested"),
    "enumerate": ("i + 1", "i + 2", "numbered"),
    "zip": ("= ys.length", "≥ ys.length", "zipped"),
    "combinations2": ("(x, ·)", "(·, x)", "pairs"),
    "orders": ("(x :: ·)", "(· ++ [x])", "orders"),
    "permutations": ("orders id", "orders List.reverse", "orders"),
    "dict": ("else none", "else some items", "table"),
    "Distinct": ("labels ≠ [] ∧", "", "distinct_labels"),
    "distinct_labels": ("Distinct labels", "labels ≠ []", "distinct_labels"),
    "Ranking.from_order": ("distinct_labels order", "some order", "from_order"),
    "Ranking.order": ("some σ", "some (σ.take 11)", "order"),
    "Ranking.__len__": ("σ.length", "(min σ.length 20)", "__len__"),
    "Ranking.position": ("a + 1", "a", "position"),
    "Ranking.prefers": (") < (", ") ≤ (", "prefers"),
    "require_same_labels": ("∧ ys ⊆ xs", "", "require_same_labels"),
    "true_positions": ("τ.position σ", "σ.position τ", "true_positions"),
    "ListedOptima": ("then some rankings", "then some (rankings.take 2)", "ListedOptima"),
    "Optima.from_rankings": ("labels <|>", "none <|>", "from_rankings"),
    "Optima.from_scores": ("≥", "≤", "from_scores"),
    "labels_of": ("R.labels", "R.labels.reverse", "labels_of"),
    "exact_labels_of": ("R.labels", "R.labels.tail", "exact_labels_of"),
    "Relation.__getitem__": ("entry pair.1 pair.2", "entry pair.2 pair.1", "__getitem__"),
    "Relation.restricted_to": ("⟨labels,", "⟨R.labels,", "restricted_to"),
    "relation_of": ("∧ 0 ≤ entry a b ∧ entry a b + entry b a = 1", "", "relation_of"),
    "Distribution.Sums": ("(∀ entry ∈ P, 0 ≤ entry.2) ∧", "", "distribution_of"),
    "distribution_of": ("else none", "else some p", "distribution_of"),
    "Distribution.items": ("some P", "some P.reverse", "items"),
    "Distribution.probability": ("getD 0", "getD 1", "probability"),
    "ranked_labels": ("· ≤ ·", "· ≥ ·", "ranked_labels"),
    "exact": ("some x", "some (max x 0)", "exact"),
    "loss_value": ("some x", "some (min x 10)", "loss_value"),
    "factorial": ("(n + 1) * factorial", "1 * factorial", "labels_to_rank"),
    "Enough": ("* P.length", "", "labels_to_rank"),
    "labels_to_rank": ("labels <|>", "none <|>", "labels_to_rank"),
    "choice": ("remaining.filter (· ∈ chosen)", "chosen", "choice"),
}  # fmt: skip
A_FEW = ["and", "store", "Optima.from_scores"]


def test_every_builtin_has_a_probe_and_every_definition_of_the_prelude_a_fault():
    probed = "".join(map(inspect.getsource, probes.ACCEPTED)) + "dict("  # which a dict display is
    assert [name for name in BUILTINS.values() if f"{name}(" not in probed] == []
    prelude = lean.sources()[Path(PRELUDE)].decode().partition("## For the statements")[0]
    types = {"Dict", "Label", "Ranking", "Optima", "Distribution"}
    constant = {"require_ranking", "require_distribution"}  # only `none` would be another text
    assert set(re.findall(r"^(?:def|abbrev) (\S+)", prelude, re.M)) == {*FAULTS, *types, *constant}


@pytest.mark.lean
@pytest.mark.parametrize("name", FAULTS if os.environ.get("EXACTRANK_PLANT_ALL") else A_FEW)
def test_a_fault_in_the_prelude_is_caught(plant, name):
    right, wrong, subject = FAULTS[name]

    def edit(text):
        start = re.search(rf"^(def|abbrev) {re.escape(name)} ", text, re.M).end()
        return text[:start] + text[start:].replace(right, wrong, 1)

    plant(PRELUDE, lambda text: f"set_option linter.unusedVariables false\n{edit(text)}")
    found = verdicts([next(f for f in SUBJECTS if f.__name__ == subject)])
    assert "wrong" in {verdict for _, verdict in found}
