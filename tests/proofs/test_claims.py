"""Every claim holds for the library, and fails for an implementation with a planted mistake."""

import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from fractions import Fraction
from itertools import combinations

import pytest

import exactrank
from exactrank import InvalidInputError, LimitError
from exactrank_proofs import CLAIMS, Implementation, certify, decide, verify, worst_case
from exactrank_proofs.claims.statement import require
from tests.proofs.planted import PLANTED
from tests.tools import claims_page

BY_ID = {claim.id: claim for claim in CLAIMS}
PLANTS = [
    pytest.param(claim, field, wrong, id=f"{claim}-{field}-{name}")
    for name, field, wrong, claims in PLANTED
    for claim in claims.split()
]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_claim_holds(claim):
    [result] = verify([claim])
    assert (result.status, result.counterexample) == ("holds", None)
    assert result.sizes == tuple(m for m in claim.sizes if m <= 5)
    assert result.cases > 0


@pytest.mark.parametrize(("claim", "field", "wrong"), PLANTS)
def test_claim_fails_on_a_planted_mistake(claim, field, wrong):
    implementation = Implementation(**{field: wrong})
    max_m = max(3, BY_ID[claim].sizes[0])
    [result] = verify([claim], max_m=max_m, implementation=implementation)
    assert result.status == "failed"
    # The mistake is caught by a check, and not because the plant happens to crash.
    assert "Error" not in result.counterexample


def test_every_claim_and_every_function_has_a_planted_mistake():
    assert {plant.values[0] for plant in PLANTS} == set(BY_ID)
    assert {plant.values[1] for plant in PLANTS} == {f.name for f in fields(Implementation)}


def test_code_that_branches_on_an_unknown_fails():
    def skips_draws(relation, predicted):
        terms = [relation[b, a] for a, b in combinations(predicted.order, 2)]
        return sum(r for r in terms if r != Fraction(1, 2))

    wrong = Implementation(kendall_risk=skips_draws)
    [result] = verify(["theorem-2"], max_m=3, implementation=wrong)
    assert (result.status, result.sizes) == ("failed", ())
    [only_unknowns] = verify([replace(BY_ID["theorem-2"], check=one_case)], implementation=wrong)
    assert "compares an unknown with 1/2" in only_unknowns.counterexample


def test_spot_sizes_are_checked_but_not_reported_as_covered():
    def check(code, m):
        require(m != 40, "too many")
        yield

    claim = replace(BY_ID["lemma-6"], check=check, spot_sizes=(5, 40))
    [result] = verify([claim], max_m=3)
    assert (result.sizes, result.cases, result.counterexample) == ((2, 3), 3, "m = 40: too many")


def test_public_values_pickle():
    values = [*verify(["lemma-6"], max_m=2), decide("ulam", 3), decide("ulam", 4), Implementation()]
    assert pickle.loads(pickle.dumps(values)) == values
    assert [claim.id for claim in pickle.loads(pickle.dumps(CLAIMS))] == list(BY_ID)


def test_a_function_of_the_wrong_type_is_a_type_error(tmp_path):
    lines = [
        "from exactrank import copeland, footrule",
        "from exactrank_proofs import CLAIMS, Implementation, certify, decide, worst_case",
        "Implementation(kendall=footrule, kemeny=copeland)",
        "m: int = certify('theorem-1', decide('ulam', 3).m)['m']",
        "Implementation(kendall=len)",
        "Implementation(kemeny=footrule)",
        "(worst_case('kemeny', 'ulam', 3).certificate or exit())['caes']",
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "user.py"]
    root = claims_page.PAGE.parents[1]  # for its settings and its cache
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert re.findall(r"user.py:(\d+): error", done.stdout) == ["5", "6", "7"]


def test_ids_are_distinct():
    assert len(BY_ID) == len(CLAIMS)


@pytest.mark.parametrize(("claim", "loss"), [("theorem-1", "spearman"), ("theorem-2", "kendall")])
def test_one_wrong_value_among_all_pairs_is_found(claim, loss):
    def wrong(predicted, true):
        odd_pair = (predicted.order, true.order) == ((2, 0, 3, 1), (1, 3, 2, 0))
        return getattr(exactrank, loss)(predicted, true) + odd_pair

    [result] = verify([claim], max_m=4, implementation=Implementation(**{loss: wrong}))
    assert (result.status, result.sizes) == ("failed", (2, 3))
    assert result.counterexample.startswith("m = 4: ")


def test_batches_cover_each_ranking_once():
    seen = []

    def record(code, batch):
        for ranking in batch:
            seen.append(ranking)
            yield

    claim = replace(BY_ID["lemma-6"], sizes=range(7, 8), check=one_case, check_rankings=record)
    [result] = verify([claim], max_m=7)
    assert len(seen) == len(set(seen)) == 5040
    assert result.cases == 5041


def one_case(code, m):
    yield


def test_a_check_without_cases_does_not_hold():
    [result] = verify([replace(BY_ID["lemma-6"], check=lambda code, m: iter(()))])
    assert (result.status, result.sizes, result.cases) == ("failed", (), 0)


def test_a_size_that_fails_is_not_reported_as_covered():
    def check(code, m):
        yield
        require(m != 3, "three is {}", "odd")

    [result] = verify([replace(BY_ID["lemma-6"], check=check)], max_m=4)
    assert (result.sizes, result.cases) == ((2, 4), 2)
    assert result.counterexample == "m = 3: three is odd"


def test_a_claim_above_max_m_is_skipped():
    result, other = verify(["negative-ulam", "lemma-6"], max_m=3)
    assert (result.status, result.sizes, result.cases, other.status) == ("skipped", (), 0, "holds")


@pytest.mark.parametrize("claims", [[], ["negative-ulam"], ["multilabel", "negative-cayley"]])
def test_to_check_nothing_is_an_error(claims):
    with pytest.raises(InvalidInputError, match="".join(claims[-1:]) or "max_m"):
        verify(claims, max_m=2)


def test_an_implementation_that_raises_fails():
    [result] = verify(["lemma-6"], implementation=Implementation(marginals=lambda p: 1 / 0))
    assert result.counterexample == "m = 2: ZeroDivisionError: division by zero"


def test_an_executor_changes_nothing_and_progress_reaches_the_total():
    claims, steps = ["theorem-2", "lemma-5", "theorem-2"], []
    with ThreadPoolExecutor(2) as executor:
        results = verify(claims, max_m=3, executor=executor, progress=lambda *s: steps.append(s))
    assert results == verify(claims[:2], max_m=3)
    assert steps == [(done, 6) for done in range(1, 7)]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"claims": ["theorem-9"]}, InvalidInputError, "no claim 'theorem-9'.*theorem-1"),
        ({"max_m": 1}, InvalidInputError, "start at two"),
        ({"max_m": -(10**5000)}, InvalidInputError, r"-1000+\.\.\.\(5,001 digits\)"),
        ({"max_m": 8}, LimitError, "limit of 7"),
    ],
)
def test_bad_requests_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        verify(**arguments)


@pytest.mark.parametrize(
    "call",
    [
        lambda n: certify("theorem-1", n),
        lambda n: decide("ulam", n),
        lambda n: worst_case("kemeny", "ulam", n),
        lambda n: worst_case("ric-p", "ulam", 3, max_voters=n),
    ],
)
def test_a_very_long_number_is_abridged(call):
    with pytest.raises(InvalidInputError, match="5,001 digits"):
        call(-(10**5000))


def test_the_claims_page_is_current():
    current = claims_page.PAGE.read_text(encoding="utf-8") == claims_page.page()
    assert current, "run: python -m tests.tools.claims_page"


def test_the_errata_page_names_every_erratum():
    text = claims_page.PAGE.with_name("specification.md").read_text(encoding="utf-8")
    assert set(re.findall("`(erratum-.*?)`", text)) == {
        x for x in BY_ID if x.startswith("erratum-")
    }
