"""Lean's definitions and Python's give the same answers, with the same sets of ties."""

import json
import random
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from math import comb

import pytest

from exactrank.oracle.operations import OPERATIONS
from exactrank_proofs import lean

pytestmark = pytest.mark.lean

PYTHON = [sys.executable, "-m", "exactrank", "oracle", "serve"]
DISTANCES = ["spearman", "footrule", "kendall", "cayley", "ulam", "hamming", "zero_one"]
QUARTERS = [Fraction(k, 4) for k in range(5)]


@pytest.fixture(scope="module")
def serve(program):
    return program("serve")


def rankings(m):
    return [{"order": order} for order in permutations(range(m))]


def pairs():
    for m in range(1, 5):
        yield from ({"predicted": p, "true": t} for p, t in product(rankings(m), repeat=2))
    yield from ({"predicted": p, "true": {"order": [2, 5, 3, 0, 1, 4]}} for p in rankings(6))


def targets(field="target", values=range):
    for m in range(1, 6):
        yield from ({"predicted": p, field: t} for p in rankings(m) for t in values(m))


def targets_with(field, values):
    for given in targets():
        yield from (given | {field: value} for value in values(len(given["predicted"]["order"])))


def subsets(m):
    return [subset for size in range(m + 1) for subset in combinations(range(m), size)]


def amounts(m):
    """Rising, level and falling. No two sets of the rising ones have the same sum."""
    rising = [str(Fraction(2**i, 3)) for i in range(m)]
    return [rising, [0] * m, rising[::-1]]


def distributions(most=4):
    """The means of three rankings up to m = 3, and of two at m = 4. They may repeat."""
    for m in range(1, most + 1):
        n = 3 if m <= 3 else 2
        for drawn in combinations_with_replacement(rankings(m), n):
            yield {"distribution": [ranking | {"probability": f"1/{n}"} for ranking in drawn]}


def with_losses(inputs):
    return (given | {"loss": loss} for given in inputs for loss in DISTANCES)


def predictions():
    for given in with_losses(distributions(most=3)):
        m = len(given["distribution"][0]["order"])
        yield from (given | {"predicted": ranking} for ranking in rankings(m))


def relation(m, shares):
    matrix = [["0"] * m for _ in range(m)]
    for (a, b), share in zip(combinations(range(m), 2), shares, strict=True):
        matrix[a][b], matrix[b][a] = str(share), str(1 - share)
    return {"relation": matrix}


def relations():
    """In quarters up to m = 3, in halves at m = 4, and the tournaments at m = 5."""
    for m, values in enumerate([QUARTERS] * 3 + [QUARTERS[::2], QUARTERS[::4]], start=1):
        yield from (relation(m, shares) for shares in product(values, repeat=comb(m, 2)))


INPUTS = {
    **dict.fromkeys([*DISTANCES, "spearman_rho", "kendall_tau"], pairs),
    "position_error": targets,
    "normalized_position_error": targets,
    "top_k": lambda: targets_with("k", lambda m: range(m + 2)),
    "weighted_position_error": lambda: targets_with("weights", amounts),
    "search_cost": lambda: targets_with("costs", amounts),
    "first_target_error": lambda: targets("targets", subsets),
    "last_target_error": lambda: targets("targets", subsets),
    "marginals": distributions,
    "risk": predictions,
    "risk_minimizers": lambda: with_losses(distributions()),
    **dict.fromkeys(["weighted_voting", "copeland", "kemeny", "coupling", "ric_p"], relations),
}


def request(op, given):
    return json.dumps({"id": 1, "op": op, "input": given})


def answers(command, lines):
    """Each reply's id, and its result or the kind of its error."""
    text = "".join(f"{line}\n" for line in lines)
    said = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    replies = map(json.loads, said.stdout.splitlines())
    return [(r["id"], r["error"]["kind"] if "error" in r else r["result"]) for r in replies]


def disagreements(serve, lines):
    both = zip(lines, answers([serve], lines), answers(PYTHON, lines), strict=True)
    return [(line, ours, theirs) for line, ours, theirs in both if ours != theirs]


@pytest.mark.parametrize("op", INPUTS)
def test_every_small_input_gets_the_same_answer(serve, op):
    lines = [request(op, given) for given in INPUTS[op]()]
    assert disagreements(serve, lines) == []
    refused = [result for _, result in answers([serve], lines) if result == "invalid_input"]
    assert len(refused) < len(lines) / 2


@pytest.mark.parametrize(
    ("op", "m"), [("weighted_voting", 30), ("copeland", 12), ("coupling", 30), ("ric_p", 20)]
)
def test_larger_relations_get_the_same_answer(serve, op, m):
    # The oracle's own cases include a tie among all labels, which ends its climb at about m = 8.
    rng, values = random.Random(0), [Fraction(k, 20) for k in range(21)]
    lines = [request(op, relation(m, rng.choices(values, k=comb(m, 2)))) for _ in range(3)]
    found = answers([serve], lines)
    assert found == answers(PYTHON, lines)
    assert not any(isinstance(result, str) for _, result in found)
    if op != "coupling":
        assert all(int(result["count"]) == len(result["orders"]) for _, result in found)


def test_the_other_operations_are_declined(serve):
    lines = [request(op, {}) for op in OPERATIONS if op not in INPUTS]
    assert set(answers([serve], lines)) == {(1, "unsupported")}


def test_the_oracle_passes_all_24_operations(cli, serve):
    options = ["--strict", "--require-labels", 6, "--max-labels", 33, "--timeout", 100, "--json"]
    finished = cli("oracle", "check", *options, "--", serve)
    statuses = {row["op"]: row["status"] for row in finished.json["operations"]}
    assert statuses == dict.fromkeys(OPERATIONS, "unsupported") | dict.fromkeys(INPUTS, "passed")
    assert (len(INPUTS), finished.status) == (24, 0)


def test_a_slip_in_a_definition_that_no_theorem_mentions_is_caught(cli, plant):
    plant("Spec/RankingLosses.lean", lambda text: text.replace("1 - 6 * ", "1 - 5 * "))
    slipped = lean.program("serve")
    assert disagreements(slipped, [request("spearman_rho", given) for given in pairs()])
    assert cli("oracle", "check", "--op", "spearman_rho", "--", slipped).status == 1


def test_odd_notations_and_broken_lines_get_the_same_answer(serve):
    numbers = ["0.1", "25e-2", "1E+2", "-0", '"+3/6"', '".5"', '"2."', '"-.5e1"', '"1/0"', '"1/-2"']
    numbers += ['""', '"."', '"1_0"', '" 1"', '"1.-5"', '"1e"', "true", "null", "[]", "1e999999999"]
    weighted = request("weighted_position_error", {"predicted": {"order": [0]}, "target": 0})
    lines = [f'{weighted[:-2]}, "weights": [{number}]}}}}' for number in numbers]
    notations = [{"positions": [2, 3, 1]}, {"positions": [0, 1, 2]}, {"order": [0, 2.0, 1]}]
    notations += [{"order": [2, 0, 1], "positions": p} for p in ([2, 3, 1], [3, 1, 2])]
    notations += [{"order": ["0", "1"]}, {"order": [-1, 0]}, {"order": []}, [0, 1], {}]
    lines += [request("position_error", {"predicted": s, "target": 0}) for s in notations]
    lines += [request("last_target_error", {"predicted": {"order": [1, 0]}, "targets": [0, 0]})]
    lines += [request("kemeny", {"relation": [[7]], "limit": n}) for n in (0, "2", -1, 0.5)]
    lines += [request("hello", {"protocol": 2}), request("no such", {}), request(None, {})]
    lines += ["", "[]", "{", '{"id": 1} x', '{"id": 01}', '{"id": 1,}', "[" * 100_000]
    lines += ['\ufeff{"id": ["é\\n\\u0001\\/\\ud83d\\ude00", 1.50, {"a": false}]}\r']
    assert disagreements(serve, lines) == []


@pytest.mark.parametrize(
    ("op", "m"),
    [("kemeny", 9), ("coupling", 100), ("ric_p", 12), ("copeland", 12), ("copeland", 301)],
)
def test_too_much_work_is_declined(serve, op, m):
    assert answers([serve], [request(op, {"relation": [["1/2"] * m] * m})]) == [(1, "limit")]


def test_a_long_common_denominator_is_declined(serve):
    outcomes = [{"order": [0], "probability": f"1/{10**999 + i}"} for i in range(1000)]
    assert answers([serve], [request("marginals", {"distribution": outcomes})]) == [(1, "limit")]
