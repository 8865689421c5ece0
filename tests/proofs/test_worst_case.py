"""`worst_case` against known values, SciPy's linear programs and brute force."""

import math
import pickle
import random
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, permutations, product

import pytest
from scipy.optimize import linprog

from exactrank import (
    Distribution,
    ExactrankError,
    InvalidInputError,
    LimitError,
    Optima,
    all_rankings,
    copeland,
    expected_loss,
    kemeny,
    kendall,
    marginals,
    risk_minimizers,
    spec,
    weighted_voting,
)
from exactrank_proofs import NAMED_LOSSES, Invalid, check_certificate, worst_case
from tests.proofs.mutations import edited
from tests.proofs.test_decide import ORDERS, tabulated

RULES = {"weighted-voting": spec.weighted_voting, "copeland": spec.copeland, "kemeny": spec.kemeny}
LOSSES = ["spearman", "footrule", "kendall", "cayley", "ulam", "hamming", "zero_one"]
KNOWN = {  # the ratio and the regret, from floating-point programs
    (3, "weighted-voting"): "1,0 3/2,1 3/2,1/3 3,1 3,2/3 5/2,3/2 3,2/3",
    (3, "copeland"): "3,4 2,2 2,1 3,1 3,1 5/2,3/2 2,1/2",
    (3, "kemeny"): "3/2,1 3/2,1 1,0 3,1 2,1/2 5/2,3/2 2,1/2",
    (4, "weighted-voting"): "1,0 7/3,8/3 5/3,1 7,2 4,3/2 6,10/3 4,3/4",
}


def require_witnesses(found, rule, loss):
    for w in (found.witness, found.regret_witness):
        best = risk_minimizers(w.distribution, loss)
        assert w.optimum in best
        assert [expected_loss(w.distribution, loss, s) for s in (w.answer, w.optimum)] == [
            w.risk,
            w.least,
        ]
        assert (w.answer in rule(marginals(w.distribution))) == w.attained
        if w.towards:
            tipped = [*w.distribution.items(), *((t, p / 10**9) for t, p in w.towards.items())]
            assert w.answer in rule(marginals(Distribution.from_weights(tipped)))
    assert found.regret == found.regret_witness.risk - found.regret_witness.least
    if found.ratio == math.inf:
        assert found.witness.least == 0 < found.witness.risk
    elif found.ratio is not None:
        assert found.witness.risk == found.ratio * found.witness.least


@pytest.mark.parametrize(("m", "name"), KNOWN)
def test_the_known_values(m, name):
    for loss, values in zip(LOSSES, KNOWN[m, name].split(), strict=True):
        found = worst_case(name, loss, m)
        assert (found.exact, f"{found.ratio},{found.regret}") == (True, values)
        require_witnesses(found, RULES[name], NAMED_LOSSES[loss])
        assert f"the ratio {found.ratio} (" in check_certificate(found.certificate)
        for field, change in product(("ratio", "regret"), (Fraction(1, 1000), Fraction(-1, 1000))):
            with pytest.raises(Invalid):
                check_certificate(found.certificate | {field: str(getattr(found, field) + change)})


def test_five_labels_give_the_ratio_of_borda_approximation():
    assert worst_case(weighted_voting, kendall, 5).ratio == Fraction(75, 41)


def closed_cones(name, answer):
    """Each as rows that are not negative, written out for three labels."""
    before = {
        (a, b): [int(t.index(a) < t.index(b)) for t in ORDERS] for a, b in permutations(range(3), 2)
    }
    if name == "weighted-voting":
        yield [[t.index(b) - t.index(a) for t in ORDERS] for a, b in combinations(answer, 2)]
    elif name == "kemeny":
        risk = {
            s: [sum(before[b, a][k] for a, b in combinations(s, 2)) for k in range(6)]
            for s in ORDERS
        }
        yield [[x - y for x, y in zip(risk[s], risk[answer], strict=True)] for s in ORDERS]
    else:
        for x, y, z in product((1, 0, -1), repeat=3):
            if x + y >= z - x >= -y - z:
                results = zip(combinations(answer, 2), (x, y, z), strict=True)
                yield [
                    [s * (2 * e - 1) for e in before[pair]]
                    for pair, r in results
                    for s in ([r] if r else [1, -1])
                ]


def by_scipy(name, table):
    ratio, regret = 1, 0
    for (own, answer), rival in product(zip(table, ORDERS, strict=True), table):
        for cone in closed_cones(name, answer):
            rows, zeros = [[-x for x in row] for row in cone], [0] * len(cone)
            ratio = max(ratio, -linprog([-x for x in own], [rival, *rows], [1, *zeros]).fun)
            gain = [y - x for x, y in zip(own, rival, strict=True)]
            regret = max(regret, -linprog(gain, [[1] * 6, *rows], [1, *zeros]).fun)
    return ratio, regret


def random_table(seed):
    """Close to Kendall's distance, so that the worst case is not at one ranking."""
    rng, each = random.Random(seed), list(all_rankings(range(3)))
    return [[1 + 4 * kendall(s, t) + rng.randint(0, 3) for t in each] for s in each]


@pytest.mark.parametrize(
    ("name", "seed"), [*product(["weighted-voting", "kemeny"], range(3)), ("copeland", 0)]
)
def test_a_loss_that_depends_on_names_agrees_with_scipy(name, seed):
    found = worst_case(name, loss := tabulated(random_table(seed)), 3)
    assert (found.ratio, found.regret) == pytest.approx(by_scipy(name, random_table(seed)))
    require_witnesses(found, RULES[name], loss)


def test_a_search_reaches_copelands_worst_case_just_if_it_is_attained():
    reached = []
    for loss in [*NAMED_LOSSES.values(), *(tabulated(random_table(seed)) for seed in range(6))]:
        found = worst_case("copeland", loss, 3)
        searched = worst_case(lambda r: copeland(r), loss, 3, max_voters=4)
        assert searched.ratio <= found.ratio
        assert (searched.ratio == found.ratio) == found.witness.attained
        assert (searched.regret == found.regret) == found.regret_witness.attained
        reached.append(found.witness.attained)
    assert set(reached) == {True, False}


@pytest.mark.parametrize("name", RULES)
def test_a_ratio_can_be_infinite_or_undefined(name):
    def second(predicted, true):
        return int(predicted.order[1] != true.order[1])

    unbounded = worst_case(name, second, 3)
    assert (unbounded.ratio, unbounded.certificate["ratio"]) == (math.inf, "inf")
    require_witnesses(unbounded, RULES[name], second)
    shifted = worst_case(name, lambda s, t: Fraction(kendall(s, t) - 1, 3), 3)
    assert (shifted.ratio, shifted.regret) == (None, worst_case(name, "kendall", 3).regret / 3)
    nothing = worst_case(name, lambda s, t: 0, 3)
    assert (nothing.ratio, nothing.regret) == (1, 0)
    assert [worst_case(name, "footrule", m).ratio for m in (1, 2)] == [1, 1]


def test_a_certificate_does_not_pass_for_another_rule_or_loss():
    certificate = worst_case("kemeny", "kendall", 3).certificate
    for change in (
        {"aggregator": "copeland"},
        {"aggregator": "ric-p"},
        {"loss": "spearman"},
        {"ratio": None},
        {"ratio": "inf"},
    ):
        with pytest.raises(Invalid):
            check_certificate(certificate | change)


def test_a_loss_that_depends_on_names_needs_bounds_for_every_answer():
    certificate = worst_case("kemeny", tabulated(random_table(0)), 3).certificate
    first = [b for b in certificate["regret_proof"]["bounds"] if b["answer"] == [0, 1, 2]]
    with pytest.raises(Invalid, match="a case has no bound"):
        check_certificate(edited(certificate, ("regret_proof", "bounds"), first))


def test_a_witness_must_be_one_for_which_the_rule_gives_the_answer():
    certificate = worst_case("kemeny", "footrule", 3).certificate
    proof = certificate["regret_proof"] | {"distribution": [{"order": [2, 1, 0], "probability": 1}]}
    with pytest.raises(Invalid, match="does not give the witness's answer"):
        check_certificate(certificate | {"regret_proof": proof})


def test_the_search_agrees_with_brute_force_and_has_the_fewest_voters():
    found = worst_case("RIC_P", "kendall", 3, max_voters=5)
    ratios = {}
    for n in range(1, 6):
        for voters in combinations_with_replacement(all_rankings(range(3)), n):
            p = Distribution.uniform(voters)
            least = expected_loss(p, kendall, spec.kemeny(marginals(p)).first())
            risk = max(expected_loss(p, kendall, s) for s in spec.ric_p(marginals(p)))
            ratios.setdefault(risk / least if least else 1, p)
    assert (found.ratio, found.witness.distribution) == max(ratios.items())
    assert (found.exact, found.certificate, found.max_voters) == (False, None, 5)
    require_witnesses(found, spec.ric_p, kendall)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("form", [list, iter, Optima.from_rankings, lambda optima: optima.first()])
def test_an_aggregator_may_answer_in_any_form(form):
    assert worst_case(lambda r: form(kemeny(r)), "kendall", 3, max_voters=2).regret == 0


def test_a_loss_that_changes_its_mind_gets_no_answer():
    calls = count()
    with pytest.raises(ExactrankError, match="re-check"):
        worst_case("copeland", lambda s, t: kendall(s, t) * (1 if next(calls) < 36 else 2), 3)


@pytest.mark.parametrize(
    ("aggregator", "m", "voters", "error", "message"),
    [
        ("bored", 3, None, InvalidInputError, "'bored'.*weighted-voting"),
        ("copeland", 0, None, InvalidInputError, "m is 0"),
        ("copeland", 5, None, LimitError, "limit of 4"),
        ("kemeny", 5, None, LimitError, "limit of 4"),
        ("weighted-voting", 6, None, LimitError, "limit of 5"),
        ("ric-p", 10**9, None, LimitError, "limit of 5"),
        ("ric-p", 5, 4, LimitError, "4 voters"),
        (lambda r: [], 3, None, InvalidInputError, "1 × 0>1>2"),
        (lambda r: [0, 1, 2], 3, None, InvalidInputError, "Ranking"),
        (lambda r: all_rankings("abc"), 3, None, InvalidInputError, "labels"),
    ],
)
def test_bad_requests_are_refused(aggregator, m, voters, error, message):
    with pytest.raises(error, match=message):
        worst_case(aggregator, "kendall", m, max_voters=voters)
