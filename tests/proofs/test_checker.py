"""The checker accepts what `certify` and `decide` write, and refuses anything less."""

import ast
import json
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactrank import InvalidInputError, Relation, all_rankings, kemeny_search
from exactrank_proofs import CLAIMS, certify, check_certificate, checker, decide
from exactrank_proofs.certificates import certificate_text
from exactrank_proofs.checker import Invalid, Unreadable, check_file
from exactrank_proofs.losses import NAMED_LOSSES
from tests.proofs.mutations import FROZEN, certificates, edited, fuzz, places

KINDS = list(certificates())
SAMPLE = FROZEN / "theorem-1.json"


@pytest.mark.parametrize(
    ("claim", "m"),
    [(c.id, m) for c in CLAIMS if c.certify for m in c.sizes if m <= 4]
    + [("borda-approximation", 5)],
)
def test_each_certificate_is_valid(claim, m):
    document = json.loads(certificate_text(certify(claim, m)))
    assert check_certificate(document).startswith(f"with m = {m} labels, ")


@pytest.mark.parametrize("file", sorted(FROZEN.glob("*.json")), ids=lambda file: file.name)
def test_version_1_still_opens(file):
    assert check_file(str(file))[0] == 0


@pytest.mark.parametrize(("claim", "m"), [("lemma-5", 3), ("negative-ulam", 3), ("theorem-1", 8)])
def test_there_is_no_certificate_outside_the_claims(claim, m):
    with pytest.raises(InvalidInputError, match="certificate"):
        certify(claim, m)


@pytest.mark.parametrize("name", NAMED_LOSSES)
def test_the_checkers_losses_are_the_librarys(name):
    loss = checker.named(name, 4)
    for s, t in product(all_rankings(range(4)), repeat=2):
        assert loss(s.order, t.order) == NAMED_LOSSES[name](s, t)


def numbers(certificate):
    return [
        (path, value)
        for path, value in places(certificate)
        if isinstance(value, int | str) and re.fullmatch("-?[0-9]+(/[0-9]+)?", str(value))
    ]


def shifted(certificate, path, value, change):
    new = value + change.numerator if isinstance(value, int) else str(Fraction(value) + change)
    return edited(certificate, path, new)


def require_refusal(changed, original, path):
    try:
        message = check_certificate(changed)
    except (Invalid, Unreadable):
        return
    pytest.fail(f"{original['claim']} survives a change at {path}: {message}")


@pytest.mark.parametrize("kind", KINDS)
def test_adding_one_to_any_number_is_refused(kind):
    certificate = certificates()[kind]
    for path, value in numbers(certificate):
        require_refusal(shifted(certificate, path, value, Fraction(1)), certificate, path)


@pytest.mark.parametrize("kind", KINDS)
def test_dropping_any_case_entry_or_field_is_refused(kind):
    certificate = certificates()[kind]
    for path, _ in places(certificate):
        require_refusal(edited(certificate, path), certificate, path)


@settings(max_examples=300)
@given(st.sampled_from(KINDS), st.fractions().filter(bool), st.data())
def test_changing_any_number_by_any_amount_is_refused(kind, change, data):
    certificate = certificates()[kind]
    path, value = data.draw(st.sampled_from(numbers(certificate)))
    require_refusal(shifted(certificate, path, value, change), certificate, path)


def witness(orders, optima, risk):
    p = str(Fraction(1, len(orders)))
    entries = [{"order": order, "probability": p} for order in orders]
    return {"distribution": entries, "optima": optima, "risk": risk}


def test_the_papers_ulam_example_is_no_proof():
    loss, witnesses = checker.named("ulam", 4), []
    for pair in ([(0, 1, 2, 3), (3, 2, 1, 0)], [(1, 0, 3, 2), (2, 3, 0, 1)]):
        optima = [list(s) for s in checker.orders(4) if sum(loss(s, t) for t in pair) == 3]
        witnesses.append(witness(list(map(list, pair)), optima, "3/2"))
    with pytest.raises(Invalid, match="share an optimum"):
        check_certificate({"version": 1, "claim": "negative-ulam", "m": 4, "witnesses": witnesses})


def test_disjoint_optima_need_equal_marginals():
    witnesses = [witness([order], [order], "0") for order in ([0, 1], [1, 0])]
    with pytest.raises(Invalid, match="marginals differ"):
        check_certificate({"version": 1, "claim": "negative-ulam", "m": 2, "witnesses": witnesses})


KEMENY = json.loads((FROZEN.parents[1] / "fast" / "kemeny-v1.json").read_bytes())


def test_the_sentence_of_a_kemeny_certificate_names_the_order():
    pairs = {("b", "c"): 1, ("c", "a > z"): Fraction(3, 4), ("a > z", "b"): 1}
    certificate = kemeny_search(Relation.from_pairs(pairs)).certificate()
    assert 'the order "a > z" > b > c has the least' in check_certificate(certificate)
    assert "the order z > x > y has" in check_certificate(certificate | {"labels": list("xyz")})
    del certificate["labels"]
    assert "the order 2 > 0 > 1 has" in check_certificate(certificate)
    with pytest.raises(Invalid):
        check_certificate(certificate | {"labels": ["x", "y", 3]})


def test_only_a_kemeny_certificate_with_ballots_has_a_version_2():
    noted = {"version": 2, "ballots": {"voters": "5"}}
    assert check_certificate(KEMENY | noted) == check_certificate(KEMENY)
    for other in (KEMENY | noted | {"version": 3}, certificates()["theorem-1"] | noted):
        with pytest.raises(Unreadable, match="only version 1"):
            check_certificate(other)


def test_a_repeated_case_does_not_stand_in_for_another():
    certificate = certificates()["theorem-1"]
    with pytest.raises(Invalid, match="has no case"):
        check_certificate(edited(certificate, ("cases", 5), certificate["cases"][0]))


@pytest.mark.parametrize(
    ("kind", "field", "other"),
    [
        ("theorem-3", "claim", "theorem-1"),
        ("negative-footrule", "claim", "negative-ulam"),
        ("negative-footrule", "claim", "lemma-5"),
        ("named-yes", "loss", "footrule"),
        ("named-no", "loss", "kendall"),
        ("named-no", "loss", "__import__('os')"),
    ],
)
def test_a_proof_of_one_thing_does_not_pass_for_another(kind, field, other):
    with pytest.raises(Invalid):
        check_certificate({**certificates()[kind], field: other})


def test_a_mixture_must_be_of_weighted_orders_and_never_worse():
    certificate = decide("kendall", 3).certificate
    for order, message in (([0, 1, 2], "no weights"), ([0, 2, 1], "is false")):
        case = {"order": [0, 1, 2], "mixture": [{"order": order, "probability": "1"}]}
        with pytest.raises(Invalid, match=message):
            check_certificate(edited(certificate, ("cases", 0), case))


@pytest.mark.parametrize(("change", "message"), [(1, "not attained"), (Fraction(-1, 2), "sign")])
def test_consistent_identities_do_not_prove_another_ratio(change, message):
    certificate = json.loads(json.dumps(certificates()["borda-approximation"]))
    certificate["ratio"], loss = str(Fraction(3, 2) + change), checker.named("kendall", 3)
    for case in certificate["cases"]:
        slacks = zip(case["slacks"], checker.orders(3), strict=True)
        case["slacks"] = [str(Fraction(x) + change * loss(case["order"], t)) for x, t in slacks]
    with pytest.raises(Invalid, match=message):
        check_certificate(certificate)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_people_save_them(encoding, ending, tmp_path):
    text = json.dumps({"note": "é", **json.loads(SAMPLE.read_text())}, indent=2, ensure_ascii=False)
    (tmp_path / "saved.json").write_bytes(text.replace("\n", ending).encode(encoding))
    assert check_file(str(tmp_path / "saved.json"))[0] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b'{"version": 1, "claim": "theo', "not JSON"),
        (b"\x80\x81 binary", "not JSON"),
        (b"[1, 2]", "no certificate"),
        (b'{"version": 2, "claim": "theorem-1"}', "only version 1"),
        (b'{"version": "1", "claim": "theorem-1"}', "must be a whole number, not '1'"),
        (b'{"version": 1, "claim": "theorem-1", "m": 3, "m": 4}', "two fields"),
    ],
)
def test_unreadable_files(content, message, tmp_path):
    (tmp_path / "file.json").write_bytes(content)
    status, said = check_file(str(tmp_path / "file.json"))
    assert status == 2
    assert message in said


def test_hostile_sizes_are_refused_quickly(capped, tmp_path):
    head = '{"version": 1, "claim": "theorem-1", "m": '
    odd = [
        {"order": list(s), "probability": f"1/{10**3000 + k}"}
        for k, s in enumerate(checker.orders(5))
    ]
    big = {"version": 1, "claim": "minimizable", "m": 6, "loss": "kendall"}
    table = [[f"1/{10**3000}"] + [1] * 719] + [[1] * 720] * 719
    wide = [{"order": s, "probability": "1/5040"} for s in checker.orders(7)]
    mixed = [{"order": s, "mixture": [0] * 720} for s in checker.orders(6)]
    hostile = {
        "labels in a certificate": head + "1000000000}",
        "levels of nesting": "[" * 1_000_000,
        "levels of nesting:": "[" * 101 + "]" * 101,
        "characters in a number": head + "9" * 1_000_000 + "}",
        "characters in a number:": SAMPLE.read_text().replace('"2"', f'"{"9" * 1_000_000}"'),
        "digits in a common denominator": json.dumps(
            {**certify("negative-ulam", 5), "witnesses": [{"distribution": odd}] * 2}
        ),
        "bits in a scaled list": json.dumps({**big, "loss": {"table": table}}),
        "evaluations of the loss": json.dumps(
            {**big, "claim": "negative-ulam", "m": 7, "witnesses": [{"distribution": wide}] * 2}
        ),
        "evaluations of the loss:": json.dumps({**big, "offsets": [0] * 720, "cases": mixed}),
        "bytes in a certificate": "",
    }
    for k, text in enumerate(hostile.values()):
        (tmp_path / f"{k}.json").write_text(text)
    with (tmp_path / f"{len(hostile) - 1}.json").open("wb") as file:
        file.truncate(checker.MAX_BYTES + 1)
    files = [f"{k}.json" for k in range(len(hostile))]
    shutil.copy(checker.__file__, tmp_path)
    done = capped(f"import checker; raise SystemExit(checker.main({files}))", cpu_seconds=10)
    assert (done.status, done.err) == (2, "")
    for what, line in zip(hostile, done.out.splitlines(), strict=True):
        assert re.search(f"UNREADABLE: {what}.* past the limit", line)


def test_damaged_files_never_raise(tmp_path):
    assert {fuzz(tmp_path / "damaged.json", seed) for seed in range(600)} >= {1, 2}


def test_the_checker_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names
    assert not {node.id for node in nodes if isinstance(node, ast.Name)} & {
        "eval",
        "exec",
        "__import__",
    }


def test_the_checker_runs_when_copied_out_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path)
    (tmp_path / "bad.json").write_text(SAMPLE.read_text().replace('"4"', '"5"'))
    for files, status, verdict in [
        ([SAMPLE], 0, "valid: with m = 3"),
        ([SAMPLE, "bad.json"], 1, "INVALID"),
        (["missing.json", "bad.json"], 2, "UNREADABLE"),
        ([], 2, "checker.py FILE"),
    ]:
        command = [sys.executable, "-I", "-S", "checker.py", *files]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (status, "")
        assert verdict in done.stdout
