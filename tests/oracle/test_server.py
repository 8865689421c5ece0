"""The server answers the protocol to the letter, and survives any line."""

# The tables have one case a line.
# ruff: noqa: E501

import io
import json
import math
from decimal import Decimal
from fractions import Fraction

import pytest

from exactrank.oracle import json_values
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.answer import solution_of
from exactrank.oracle.operations import OPERATIONS, aggregators, work
from exactrank.oracle.wire import serve
from tests.oracle import implementations as right
from tests.oracle.fuzz import fuzz


def replies(text):
    out = io.BytesIO()
    serve(io.BytesIO(text if isinstance(text, bytes) else text.encode()), out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def ask(op, **given):
    (reply,) = replies(json.dumps({"id": 7, "op": op, "input": given}))
    assert reply["id"] == 7
    return reply["result"] if "result" in reply else reply["error"]


def order(letters):
    return {"order": ["abcde".index(letter) for letter in letters]}


def shares(**probabilities):
    return [order(letters) | {"probability": p} for letters, p in probabilities.items()]


def relation(ab, ac, bc):
    ba, ca, cb = (str(1 - Fraction(r)) for r in (ab, ac, bc))
    return [["0", ab, ac], [ba, "0", bc], [ca, cb, "0"]]


def drawn(m):
    return [[0.5] * m] * m


# Against abcd, cdba moves the labels by 3, 1, 2 and 2 places, in one cycle of four.
PAIR = {"predicted": order("cdba"), "true": order("abcd")}
TARGET = {"predicted": order("cdba"), "target": 1}
TARGETS = {"predicted": order("cdba"), "targets": [0, 3]}
CYCLE = shares(abc="1/3", bca="1/3", cab="1/3")
ROTATIONS = [[0, 1, 2], [1, 2, 0], [2, 0, 1]]
ALL_SIX = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
TIED = {"x": [1, 1, 2, 3], "y": [2, 1, 1, 3]}
LEVEL = {"scores": [0, 0, 0], "relevance": [0, 1, 0], "k": 3, "ties": "average"}
HITS = {"scores": [4, 3, 2, 1], "relevance": [2, 0, 2, 1], "k": 3, "ties": "average"}
ELECTION = {
    "m": 3,
    "unranked": "unknown",
    "ballots": [{"tiers": [[0, 1], [2]], "voters": "3"}, {"tiers": [[2], [0], [1]], "voters": 2}],
}

BY_HAND = [
    ("spearman", PAIR, "18"),
    ("footrule", PAIR, "8"),
    ("kendall", PAIR, "5"),
    ("cayley", PAIR, "3"),
    ("ulam", PAIR, "2"),
    ("hamming", PAIR, "4"),
    ("zero_one", PAIR, "1"),
    ("spearman_rho", PAIR, "-4/5"),
    ("kendall_tau", PAIR, "-2/3"),
    ("kendall_tau", {"predicted": order("adbc"), "true": {"positions": [2, 3, 4, 1]}}, "2/3"),
    ("kendall", {"predicted": order("a"), "true": {"order": [0.0]}}, "0"),
    ("position_error", TARGET, "3"),
    ("normalized_position_error", TARGET, "2/3"),
    ("top_k", TARGET | {"k": 2}, "1"),
    ("top_k", TARGET | {"k": 3}, "0"),
    ("weighted_position_error", TARGET | {"weights": [-1, "1/20", 0.1, 5]}, "1/10"),
    ("search_cost", TARGET | {"costs": [100, 0.1, 0.2, 0]}, "3/10"),
    ("first_target_error", TARGETS, "1"),
    ("last_target_error", TARGETS, "2"),
    ("marginals", {"distribution": CYCLE}, relation("2/3", "1/3", "2/3")),
    ("marginals", {"distribution": shares(ab=0.1, ba=0.7) + shares(ab=0.2)}, [["0", "3/10"], ["7/10", "0"]]),
    ("risk", {"distribution": CYCLE, "loss": "kendall", "predicted": order("acb")}, "5/3"),
    ("risk_minimizers", {"distribution": CYCLE, "loss": "kendall"}, {"count": "3", "orders": ROTATIONS, "risk": "4/3"}),
    ("kemeny", {"relation": relation("2/3", "1/3", "2/3")}, {"count": "3", "orders": ROTATIONS, "risk": "4/3"}),
    ("kemeny", {"relation": relation("2/3", "1/3", "2/3"), "limit": 2}, {"count": "3", "orders": ROTATIONS[:2], "risk": "4/3"}),
    ("weighted_voting", {"relation": relation("3/5", "2/5", "9/10")}, {"count": "1", "orders": [[1, 0, 2]], "scores": ["1", "13/10", "7/10"]}),
    ("copeland", {"relation": relation("3/5", "2/5", "9/10")}, {"count": "6", "orders": ALL_SIX, "scores": ["1", "1", "1"]}),
    ("copeland", {"relation": relation("1/2", "1", "0"), "limit": 0}, {"count": "1", "orders": [], "scores": ["3/2", "1/2", "1"]}),
    ("coupling", {"relation": relation("9/10", "3/5", "3/5")}, ["33/56", "9/56", "1/4"]),
    ("coupling", {"relation": [[None, 0.6], [0.4, "anything"]]}, ["3/5", "2/5"]),
    ("coupling", {"relation": [[0]]}, ["1"]),
    ("ric_p", {"relation": relation("9/10", "3/5", "3/5")}, {"count": "1", "orders": [[0, 1, 2]]}),
    ("ric_p", {"relation": relation("2/3", "1/3", "2/3")}, {"count": "3", "orders": ROTATIONS}),
    ("sort_scores", {"scores": [-1, 0.5, "1/2"]}, {"count": "2", "orders": [[1, 2, 0], [2, 1, 0]]}),
    ("score_positions", {"scores": [5, 7, 5, 1], "ties": "average"}, ["5/2", "1", "5/2", "4"]),
    ("score_positions", {"scores": [5, 7, 5, 1], "ties": "dense"}, ["2", "1", "2", "3"]),
    # Three pairs are concordant and one is discordant. Each side ties one, and has three levels.
    ("tau_a", TIED, "1/3"),
    ("tau_b", TIED, "2/5"),
    ("tau_c", TIED, "3/8"),
    ("midrank_rho", TIED, "1/2"),
    ("hit", LEVEL | {"k": 2}, "2/3"),
    ("hit", LEVEL | {"k": 1, "ties": "index"}, "0"),
    ("precision", HITS, "2/3"),
    ("recall", HITS, "2/3"),
    ("reciprocal_rank", LEVEL, "11/18"),
    ("average_precision", HITS | {"divisor": "retrieved"}, "5/6"),
    ("average_precision", HITS | {"divisor": "relevant"}, "5/9"),
    ("dcg", HITS | {"gain": "exponential"}, "9/2"),
    ("ndcg", LEVEL | {"gain": "linear", "ties": "worst"}, "1/2"),
    ("coverage", LEVEL, "2"),
    ("misordered_pairs", HITS, "2/3"),
    ("tally", ELECTION, [["0", "2", "3"], ["0", "0", "3"], ["2", "2", "0"]]),
    ("borda", ELECTION, {"count": "1", "orders": [[0, 1, 2]], "scores": ["13/2", "9/2", "4"]}),
    ("borda", {"m": 3, "unranked": "last", "ballots": [{"tiers": [[1]], "voters": 2**40}], "limit": 0}, {"count": "2", "orders": [], "scores": [str(2**39), str(2**41), str(2**39)]}),
    ("ballot_copeland", ELECTION, {"count": "1", "orders": [[0, 1, 2]], "scores": ["2", "1", "0"]}),
    ("ballot_kemeny", ELECTION, {"count": "1", "orders": [[0, 1, 2]], "cost": "4"}),
    ("plackett_luce_probability", {"weights": [3, 2, 1], "top": [0, 1, 2]}, "1/3"),
    ("plackett_luce_gradient", {"weights": [3, 2, 1], "top": [1]}, ["-1/2", "2/3", "-1/6"]),
    ("mallows_probability", {"center": order("abc"), "phi": 0.5, "ranking": order("bac")}, "4/21"),
    ("auc", {"scores": [2, 1, 1], "relevance": [1, 1, 0]}, "3/4"),
    ("percentile_rank", {"scores": [-1, -1, -2], "ties": "dense"}, ["1/2", "1/2", "1"]),
    ("tau_p_value", {"x": [0, 1, 2, 3], "y": [1, 3, 0, 2]}, "1"),
    ("tau_p_value", {"x": [0, 1, 2, 3], "y": [0, 1, 2, 3]}, "1/12"),
    ("rank_biased_overlap", {"first": [0, 1, 2, 3], "second": [0], "p": "1/2"}, "1"),
    ("reciprocal_rank_fusion", {"lists": [[0, 1], [2, 1]], "k": 60}, {"count": "2", "orders": [[1, 0, 2], [1, 2, 0]], "scores": ["1/61", "1/31", "1/61"]}),
    ("instant_runoff", {"m": 3, "ballots": [{"tiers": [[a]], "voters": 1} for a in (0, 0, 1, 2)]}, [0]),
    ("schulze", {"m": 2, "ballots": [{"tiers": [[0]], "voters": 1}], "strength": "margin"}, [0, 1]),
    ("schulze", {"m": 2, "ballots": [{"tiers": [[0]], "voters": 1}], "strength": "margin", "unranked": "last"}, [0]),
    ("bradley_terry", {"wins": [[0, 3], [1, 0]]}, ["3/4", "1/4"]),
]  # fmt: skip


@pytest.mark.parametrize(("op", "given", "result"), BY_HAND)
def test_results_worked_out_by_hand(op, given, result):
    assert ask(op, **given) == result


def test_an_irrational_result_is_two_bounds():
    def bounds(op, **given):
        result = ask(op, **given)
        lower, upper = Fraction(result["lower"]), Fraction(result["upper"])
        assert 0 < upper - lower <= Fraction(1, 10**30)
        return lower, upper

    lower, upper = bounds("tau_b", x=[1, 2, 3], y=[1, 1, 2])
    assert lower**2 < Fraction(2, 3) < upper**2
    lower, _ = bounds("ndcg", **LEVEL, gain="linear")
    assert lower == pytest.approx((1 + 1 / math.log2(3) + 1 / 2) / 3, abs=1e-15)


def test_hello_lists_every_operation_and_each_has_an_example():
    hello = ask("hello", protocol=1)
    assert (hello["protocol"], hello["arithmetic"]) == (1, "exact")
    assert set(hello["ops"]) == {op for op, _, _ in BY_HAND}
    assert ask("hello", protocol=2)["kind"] == "unsupported"
    assert ask("bordas")["kind"] == "unsupported"


ALONE = {"predicted": order("a"), "true": order("a"), "target": 0}
INVALID = [
    ("kendall", PAIR | {"predicted": order("bbac")}, "label 1 appears twice"),
    ("kendall", PAIR | {"true": {"positions": [1, 1, 2, 3]}}, "tie at position 1"),
    ("kendall", PAIR | {"true": order("abcd") | {"positions": [2, 1, 3, 4]}}, "disagree"),
    ("kendall", PAIR | {"true": order("abc")}, "different labels"),
    ("kendall", {"predicted": order("bc"), "true": order("bc")}, "outside 0..1"),
    ("kendall", {"predicted": order(""), "true": order("")}, "no labels"),
    ("kendall", PAIR | {"true": [0, 1, 2, 3]}, '"order"'),
    ("kendall", PAIR | {"true": {"order": [False, True, 2, 3]}}, "whole number"),
    ("kendall", {"predicted": order("a")}, 'needs "true"'),
    ("spearman_rho", ALONE, "one label"),
    ("kendall_tau", ALONE, "one label"),
    ("normalized_position_error", ALONE, "one label"),
    ("position_error", TARGET | {"target": 4}, "not in the ranking"),
    ("position_error", TARGET | {"target": 0.5}, "whole number"),
    ("top_k", TARGET | {"k": 0}, "outside 1..4"),
    ("top_k", TARGET | {"k": 5}, "outside 1..4"),
    ("weighted_position_error", TARGET | {"weights": [0, 2, 1, 3]}, "decrease"),
    ("weighted_position_error", TARGET | {"weights": [0, 1]}, "sequence of 4"),
    ("search_cost", TARGET | {"costs": [-1, 0, 0, 0]}, "negative"),
    ("search_cost", TARGET | {"costs": [1]}, "4 labels but 1 costs"),
    ("first_target_error", TARGETS | {"targets": []}, "no targets"),
    ("last_target_error", TARGETS | {"targets": [-1]}, "not in the ranking"),
    ("marginals", {"distribution": []}, "empty"),
    ("marginals", {"distribution": shares(ab="3/2") + shares(ab="-1/2")}, "negative"),
    ("marginals", {"distribution": shares(ab=0.33, ba=0.66)}, "sum to 99/100"),
    ("marginals", {"distribution": shares(ab="1/0")}, "divides by zero"),
    ("marginals", {"distribution": shares(ab=math.nan)}, "not a number"),
    ("risk", {"distribution": CYCLE, "loss": "kendall", "predicted": order("ab")}, "different"),
    ("risk_minimizers", {"distribution": CYCLE, "loss": "tau"}, "one of spearman"),
    ("kemeny", {"relation": []}, "no labels"),
    ("kemeny", {"relation": drawn(2), "limit": -1}, "0 or more"),
    ("copeland", {"relation": [[0, 1.5], [-0.5, 0]]}, "outside [0, 1]"),
    ("coupling", {"relation": [[0, 0.1 + 0.2], [0.7, 0]]}, "not reciprocal"),
    ("ric_p", {"relation": [[0, 1], [0]]}, "row 1"),
    ("ric_p", {"relation": [[0, True], [0, 0]]}, "must be a number"),
    ("sort_scores", {"scores": []}, "empty"),
    ("score_positions", {"scores": [1], "ties": "best"}, "one of average, min"),
    ("tau_b", TIED | {"y": [2, 2, 2, 2]}, "y is constant"),
    ("tau_a", TIED | {"y": [2]}, "4 scores"),
    ("hit", LEVEL | {"relevance": [0, 0, 0]}, "no label is relevant"),
    ("hit", LEVEL | {"relevance": [0, 0.5, 1]}, "whole number"),
    ("hit", LEVEL | {"ties": "any"}, "one of average"),
    ("dcg", LEVEL, 'needs "gain"'),
    ("dcg", LEVEL | {"gain": "linear", "k": 10**50}, "outside 1..3"),
    ("misordered_pairs", LEVEL | {"relevance": [1, 1, 2]}, "every label is relevant"),
    ("tally", ELECTION | {"m": 2}, "at most once"),
    ("tally", ELECTION | {"m": 0}, "1 or more"),
    ("borda", ELECTION | {"ballots": []}, "no voters"),
    ("borda", ELECTION | {"ballots": [{"tiers": [[0], []], "voters": 1}]}, "empty"),
    ("borda", ELECTION | {"ballots": [{"tiers": [[0]], "voters": "1/2"}]}, "whole number"),
    ("plackett_luce_probability", {"weights": [1, 0], "top": [0]}, "not positive"),
    ("plackett_luce_gradient", {"weights": [1, 2], "top": [2]}, "no weight"),
    ("mallows_probability", {"center": order("a"), "phi": 2, "ranking": order("a")}, "outside"),
]


@pytest.mark.parametrize(("op", "given", "cause"), INVALID)
def test_invalid_input_is_refused_with_its_cause(op, given, cause):
    error = ask(op, **given)
    assert error["kind"] == "invalid_input"
    assert cause in error["message"]


def test_each_line_gets_one_reply_and_the_server_goes_on():
    hello = b'{"id": %s, "op": "hello"}'
    lines = [b"\xef\xbb\xbf" + hello % b"1" + b"\r", b"{", b"", b"\xff", b"[1]", b'{"id": 2}']
    lines += [hello % identifier for identifier in (b'"x"', b"2.5", b'[{"a": 1e3}]')]
    got = replies(b"\n".join(lines))
    assert [reply["id"] for reply in got] == [1, *[None] * 4, 2, "x", 2.5, [{"a": 1000}]]
    assert [reply["error"]["kind"] for reply in got[1:6]] == ["invalid_input"] * 5
    assert all("result" in reply for reply in got[:1] + got[6:])


def test_a_large_tie_is_counted_and_its_first_thousand_orders_are_listed():
    result = ask("weighted_voting", relation=drawn(20))
    assert result["count"] == str(math.factorial(20))
    assert len(result["orders"]) == 1000
    assert result["orders"] == sorted(result["orders"])


def test_a_count_may_pass_the_digits_that_python_converts():
    scores = dict.fromkeys(range(2000), Fraction(1999, 2))
    count = OPERATIONS["weighted_voting"].result.to_json(solution_of(scores), 1)["count"]
    assert len(count) > 4300
    assert int(Decimal(count)) == math.factorial(2000)


def test_the_search_and_dynamic_programming_give_the_same_optima(monkeypatch):
    given = Plan(OPERATIONS["kemeny"]).cases(14)[0].input.to_json()["relation"]
    searched = ask("kemeny", relation=given)
    monkeypatch.setattr(aggregators, "ENUMERATED_CYCLE", 14)
    assert ask("kemeny", relation=given) == searched
    exact = [list(map(Fraction, row)) for row in given]
    assert right.kemeny_cost(exact, searched["orders"][-1]) == Fraction(searched["risk"])


def circle(m):
    return [[int(0 < (j - i) % m <= m // 2) for j in range(m)] for i in range(m)]


def line(op, given):
    return f'{{"id": 7, "op": "{op}", "input": {given if isinstance(given, str) else json.dumps(given)}}}\n'


def costs(*texts):
    numbers, labels = ", ".join(texts), list(range(len(texts)))
    return line(
        "search_cost", f'{{"predicted": {{"order": {labels}}}, "target": 0, "costs": [{numbers}]}}'
    )


def past_a_limit():
    point = [{"order": list(range(2001)), "probability": 1}]
    nine = [{"order": list(range(9)), "probability": "1/9"}] * 9
    nine = [entry | {"order": [*range(i, 9), *range(i)]} for i, entry in enumerate(nine)]
    tiny = [order("a") | {"probability": f"1/{10**1500 + i}"} for i in (1, 2)]
    yield "line is longer", line("hello", " " * json_values.MAX_LINE_BYTES + "{}")
    yield "nesting", line("hello", "[" * 100_000)
    yield "values on a line", line("hello", "[" + "[]," * 3_000_000 + "0]")
    yield "exponent", costs("1e999999999")
    yield "exponent", costs('"1e-999999999"')
    yield "characters", costs("9" * 1_000_000)
    yield "more digits", costs("9" * 2001)
    yield "all long numbers", costs(*["1e1999"] * 20_000)
    yield "bits in the common denominator", costs(*(f'"1/{10**900 + i}"' for i in range(100)))
    yield "denominator of the probabilities", line("marginals", {"distribution": tiny})
    yield (
        'labels in "predicted"',
        line("top_k", {"predicted": {"order": [0] * 1_000_001}, "target": 0, "k": 1}),
    )
    yield 'labels in "relation"', line("copeland", {"relation": [[]] * 2001})
    yield "labels in a relation", line("marginals", {"distribution": point})
    yield "labels for trying", line("risk_minimizers", {"distribution": point, "loss": "ulam"})
    yield "steps of work", line("risk_minimizers", {"distribution": nine, "loss": "ulam"})
    yield "steps of work", line("ric_p", {"relation": circle(151)})
    yield "majority cycle", line("kemeny", {"relation": circle(251)})
    yield "sorting the scores", line("score_positions", {"scores": [1] * 10**6, "ties": "min"})
    yield "orders of the ties", line("sort_scores", {"scores": [1] * 200_000, "limit": 1})
    many = {"scores": [0] * 60_000, "relevance": [1, 0] * 30_000, "k": 60_000, "ties": "average"}
    yield "the mean over the ties", line("reciprocal_rank", many)
    yield (
        "the logarithms",
        line("dcg", many | {"relevance": [2000] * 60_000, "gain": "exponential"}),
    )
    yield (
        "the tally",
        line("tally", ELECTION | {"m": 1000, "ballots": [{"tiers": [[0]], "voters": "1e1999"}]}),
    )
    yield '"m"', line("borda", ELECTION | {"m": 10**30})
    yield (
        "the draws",
        line("plackett_luce_gradient", {"weights": [1] * 3000, "top": list(range(3000))}),
    )
    yield (
        "powers of phi",
        line("mallows_probability", {"center": point[0], "phi": "9/10", "ranking": point[0]}),
    )
    yield "listed orders", line("copeland", {"relation": drawn(20), "limit": 10**30})


def test_past_a_limit_the_server_names_it_at_once_and_goes_on(capped):
    causes, lines = zip(*past_a_limit(), strict=True)
    finished = capped(["oracle", "serve"], stdin="".join(lines) + line("hello", {}), megabytes=900)
    *refusals, last = map(json.loads, finished.out.splitlines())
    for cause, reply in zip(causes, refusals, strict=True):
        assert (reply["id"], reply["error"]["kind"]) == (7, "limit"), cause
        assert cause in reply["error"]["message"]
    assert (finished.status, finished.err, last["result"]["name"]) == (0, "", "exactrank")


def test_ric_p_has_a_budget_of_subsets(monkeypatch):
    monkeypatch.setattr(work, "MAX_SUBSETS", 63)
    assert ask("ric_p", relation=drawn(6), limit=1)["count"] == "720"
    error = ask("ric_p", relation=drawn(7))
    assert error["kind"] == "limit"
    assert error["message"].endswith("limit of 63")


def test_the_kemeny_search_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(aggregators, "MAX_SEARCH_SECONDS", 0)
    assert ask("kemeny", relation=circle(15))["kind"] == "limit"


def test_mutated_requests_get_a_result_or_a_clear_error():
    assert set(fuzz(3000)) == {"result", "invalid_input", "unsupported", "limit"}


def test_the_server_starts_without_the_heavy_imports(capped):
    code = (
        "import sys; from exactrank.cli.main import main; main(['oracle', 'serve']); "
        "print({'numpy', 'sympy', 'hypothesis', 'rich'} & set(sys.modules))"
    )
    reply, loaded = capped(code, stdin=line("kemeny", {"relation": circle(3)})).out.splitlines()
    assert (json.loads(reply)["result"]["count"], loaded) == ("3", "set()")


def test_a_closed_standard_input_is_bad_usage(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    finished = cli("oracle", "serve")
    assert (finished.status, "standard input is closed" in finished.err) == (2, True)
