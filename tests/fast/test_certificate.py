import json
from copy import deepcopy
from fractions import Fraction
from functools import cache
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactrank import InvalidInputError, Ranking, Relation, kemeny_search, kendall_risk
from exactrank_proofs import check_certificate, checker
from exactrank_proofs.checker import Invalid, Unreadable
from tests.fast.instances import (
    LADDER,
    brute_force,
    cycle,
    from_upper,
    from_wins,
    needs_branching,
    relations,
    search_by_solver,
)

SAMPLE = Path(__file__).with_name("kemeny-v1.json")


@cache
def _branched():
    # Label 0 beats a ladder on 1..6, one of whose draws has become a narrow win.
    ladder = from_wins(6, LADDER)

    def entry(a, b):
        return 1 if a == 0 else Fraction(51, 100) if (a, b) == (1, 2) else ladder[a - 1, b - 1]

    return search_by_solver(from_upper(7, entry)).certificate()


@pytest.fixture
def branched():
    return deepcopy(_branched())


def relation_in(certificate):
    matrix = [[Fraction(r) for r in row] for row in certificate["relation"]]
    return Relation(range(certificate["m"]), matrix)


def claiming(certificate, order):
    """The same proof, offered for another order with its true risk."""
    risk = kendall_risk(relation_in(certificate), Ranking.from_order(order))
    return certificate | {"order": list(order), "risk": str(risk)}


def accepted(certificate):
    try:
        return bool(check_certificate(certificate))
    except Invalid:
        return False


def test_the_format():
    pairs = {("b", "c"): 1, ("c", "a"): Fraction(3, 4), ("a", "b"): 1}
    relation = Relation.from_pairs(pairs | {("z", label): 1 for label in "abc"})
    expected = {
        "version": 1,
        "claim": "kemeny",
        "m": 4,
        "labels": ["b", "c", "a", "z"],
        "relation": [
            ["0", "1", "0", "0"],
            ["0", "0", "3/4", "0"],
            ["1", "1/4", "0", "0"],
            ["1", "1", "1", "0"],
        ],
        "order": [3, 2, 0, 1],
        "risk": "3/4",
        "parts": [{"size": 1}, {"size": 3}],
    }
    assert kemeny_search(relation).certificate() == expected
    # The weakest majority of the cycle is 3/4 against 1/4, and giving it up costs 1/2.
    certificate = search_by_solver(relation).certificate()
    unit, [[*_, y]] = certificate["parts"][1]["unit"], certificate["parts"][1]["tree"][0]["cycles"]
    tree = {"size": 3, "unit": unit, "tree": [{"cycles": [[0, 2, 1, y]]}]}
    assert certificate == expected | {"parts": [{"size": 1}, tree]}
    assert Fraction(1, 2) - Fraction(1, 32) < Fraction(unit) * int(y) <= 1


def test_a_stored_certificate_of_version_1_is_accepted_and_a_newer_one_is_not():
    stored = json.loads(SAMPLE.read_text(encoding="utf-8"))
    least, _ = brute_force(relation_in(stored))
    assert check_certificate(stored).endswith(f"least Kendall risk under the relation, {least}")
    with pytest.raises(Unreadable, match="version"):
        check_certificate(stored | {"version": 2})


def test_any_tied_order_can_be_certified_and_no_other():
    result = kemeny_search(cycle(3))
    assert result.certificate(Ranking.from_order([2, 0, 1]))["order"] == [2, 0, 1]
    with pytest.raises(InvalidInputError, match="2>1>0"):
        result.certificate(Ranking.from_order([2, 1, 0]))


@given(relations(most=4))
def test_a_proof_is_accepted_for_just_the_optimal_orders(relation):
    _, optima = brute_force(relation)
    for result in (kemeny_search(relation), search_by_solver(relation)):
        proof, orders = result.certificate(), permutations(relation.labels)
        assert [order for order in orders if accepted(claiming(proof, order))] == optima


@settings(max_examples=20)
@given(needs_branching(), st.data())
def test_no_change_to_the_tree_gets_a_worse_order_accepted(relation, data):
    result = search_by_solver(relation)
    order = list(result.ranking.order)
    i = data.draw(st.integers(0, 4))
    order[i : i + 2] = order[i + 1], order[i]
    forged = claiming(result.certificate(), order)
    cycles = [c for node in forged["parts"][0]["tree"] for c in node.get("cycles", ())]
    data.draw(st.sampled_from(cycles))[3] = str(data.draw(st.integers(-(10**50), 10**50)))
    assert not accepted(forged) or Ranking.from_order(order) in result.optima


def test_changing_any_number_of_the_statement_is_refused(branched):
    assert accepted(branched)
    places = [(row, j) for row in (*branched["relation"], branched["order"]) for j in range(7)]
    places += [(branched, "risk"), (branched, "m"), *((p, "size") for p in branched["parts"])]
    for holder, key in places:
        true = holder[key]
        for change in (-1, 1):
            is_text = isinstance(true, str)
            holder[key] = str(Fraction(true) + Fraction(change, 1000)) if is_text else true + change
            assert not accepted(branched), (holder, key)
        holder[key] = true


def test_dropping_any_part_node_or_leafs_multipliers_is_refused(branched):
    tree = branched["parts"][1]["tree"]
    assert len(tree) >= 3
    for items in (branched["parts"], tree):
        for i in range(len(items)):
            item = items.pop(i)
            assert not accepted(branched)
            items.insert(i, item)
    for node in tree:
        for field, forged in [("cycles", []), ("branch", node.get("branch", [])[::-1])]:
            if field in node:
                true, node[field] = node[field], forged
                assert not accepted(branched)
                node[field] = true
    assert accepted(branched)
    tree.append(tree[-1])
    assert not accepted(branched)


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ([1, 2, 3, "-1"], "negative"),
        ([1, 2, 3, "1/2"], "not whole"),
        ([1, 1, 1, "0"], "not within its part"),
        ([0, 1, 2, "0"], "not within its part"),
        ([1, 2, -1, "0"], "not within its part"),
        ([1, 2, 3, 0.0], "is expected"),
        ([1, 2, 3, 4, "0"], "wrong form"),
        ([1, 2, 3, "9" * 60], "not ruled out"),
    ],
)
def test_a_false_multiplier_is_refused(branched, extra, reason):
    branched["parts"][1]["tree"][-1]["cycles"].append(extra)
    with pytest.raises(Invalid, match=reason):
        check_certificate(branched)


@pytest.mark.parametrize(
    ("pair", "reason"), [([1, 1], "no new pair"), ([0, 1], "not within its part")]
)
def test_a_false_branch_is_refused(branched, pair, reason):
    branched["parts"][1]["tree"][0]["branch"] = pair
    with pytest.raises(Invalid, match=reason):
        check_certificate(branched)


def test_a_negative_unit_and_a_false_split_are_refused(branched):
    branched["parts"][1]["unit"] = "-" + branched["parts"][1]["unit"]
    with pytest.raises(Invalid, match="not positive"):
        check_certificate(branched)
    with pytest.raises(Invalid, match="a majority is against"):
        check_certificate(branched | {"parts": [{"size": 1}] * 7})


HOSTILE = {
    "labels": "c['m'] = 10**9",
    "subsets": "c['parts'] = [{'size': 60}]",
    "nodes": "c['parts'] = [{'size': 60, 'unit': '1', 'tree': [{'branch': [0, 1]}] * 10**5}]",
    "denominators": "c['relation'] = [[f'1/{10**999 + 60 * a + b}' for b in each] for a in each]",
}


@pytest.mark.parametrize("change", HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_size_is_refused_quickly(capped, change):
    finished = capped(
        f"import runpy; globals().update(runpy.run_path({checker.__file__!r}))\n"
        "each = range(60)\n"
        "c = {'version': 1, 'claim': 'kemeny', 'm': 60, 'order': list(each), 'risk': '0',\n"
        "     'relation': [[int(a < b) for b in each] for a in each],\n"
        "     'parts': [{'size': 1}] * 60}\n"
        f"print(check_certificate(c))\n{change}\ncheck_certificate(c)"
    )
    assert "least Kendall risk" in finished.out
    assert "Unreadable" in finished.err
    assert "past the limit" in finished.err
