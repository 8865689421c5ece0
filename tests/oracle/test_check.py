"""The options of `check`, its reports, and how it paces itself."""

import math
import pickle
import sys
from fractions import Fraction
from itertools import chain, combinations, groupby, permutations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from exactrank import InvalidInputError, LimitError, Ranking, Relation, kemeny_search
from exactrank.oracle import CheckFailedError, check
from exactrank.oracle.adapters import function
from exactrank.oracle.engine import candidate
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import run_check
from exactrank.oracle.json_values import in_full
from exactrank.oracle.kinds.answer import TOLERANCES, Answer
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.aggregators import RELATION, relation_from
from exactrank.oracle.operations.operation import Case
from tests.oracle import implementations as right


def report_of(*arguments, **options):
    with pytest.raises(CheckFailedError) as failure:
        check(*arguments, **options)
    return failure.value.report


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ({}, ([1, 2, 0], 0)),
        ({"base": 1}, ([2, 3, 1], 1)),
        ({"rankings": "positions"}, ([3, 1, 2], 0)),
        ({"rankings": "positions", "base": 0}, ([2, 0, 1], 0)),
    ],
)
def test_each_convention_of_the_order_bca_and_the_target_a(options, passed):
    def wrong_on_one_input(ranking, target):
        if options.get("rankings") == "positions":
            position = ranking[target] + 1 - options.get("base", 1)
        else:
            position = ranking.index(target) + 1
        return position + ((ranking, target) == passed)

    found = report_of(wrong_on_one_input, "position_error", **options).counterexample
    assert found.input == {"predicted": {"order": [1, 2, 0]}, "target": 0}
    assert (found.expected, found.actual) == ("3", 4)


def test_a_batch_stacks_the_inputs_and_shares_the_settings():
    def search_costs(places, targets, costs):
        assert (places.dtype, targets.dtype, costs.dtype) == (np.int32, np.int32, np.float32)
        assert costs.shape == places.shape[1:]
        sizes.add(len(places))
        return (places <= places[np.arange(len(places)), targets, None]) @ costs

    sizes = set()
    options = {"rankings": "positions", "arrays": "int32", "arithmetic": "float32"}
    check(search_costs, "search_cost", **options, batched=True, max_labels=9)
    assert sorted(sizes)[-2:] == [function.BATCH, function.LARGE_BATCH]


def test_an_answer_that_depends_on_its_batch_is_found_out():
    def votes(relations):
        scores = relations.sum(axis=2)
        return scores * scores[0].max() / np.maximum(scores.max(axis=1, keepdims=True), 1e-300)

    report = report_of(votes, "weighted_voting", arrays=True, batched=True, returns="scores")
    assert "right alone, and wrong in a batch of 2" in str(report)


def test_a_failure_that_needs_a_batch_is_not_put_down_to_the_order_of_the_arguments():
    report = report_of(lambda a, b: right.kendall(*a, *b), "kendall", batched="row", max_labels=3)
    assert (report.diagnosis, report.passing_call) == (None, "")


def test_one_input_that_raises_does_not_hide_in_its_batch():
    def position(orders, targets):
        return [1 // (o != [2, 0, 1]) + o.index(y) for o, y in zip(orders, targets, strict=True)]

    found = report_of(position, "position_error", batched=True).counterexample
    assert found.input["predicted"] == {"order": [2, 0, 1]}
    assert "ZeroDivisionError" in found.problem


def votes_by_column(relation):
    return right.by_score(np.sum(relation, axis=-2).tolist())


@pytest.mark.parametrize("options", [{}, {"arrays": True}, {"arithmetic": "exact"}])
def test_the_code_in_a_report_runs_and_shows_the_wrong_answer(options, capsys):
    found = report_of(votes_by_column, "weighted_voting", max_labels=3, **options).counterexample
    exec(found.code, {})
    assert capsys.readouterr().out == f"{found.actual}\n"
    assert found.actual not in found.expected["orders"]


def test_the_failure_is_an_assertion_error_that_reads_as_the_report():
    with pytest.raises(AssertionError) as failure:
        check(lambda a, b: 0, "hamming", max_labels=3)
    assert str(pickle.loads(pickle.dumps(failure.value))).splitlines()[:5] == [
        "hamming: failed at m = 2",
        "  problem:   the answer is 0, but should be 2",
        '  input:     {"predicted": {"order": [0, 1]}, "true": {"order": [1, 0]}}',
        '  expected:  "2"',
        "  actual:    0",
    ]


def test_a_failure_at_a_large_size_is_shrunk_to_the_first_size_that_fails():
    report = report_of(lambda order, y: min(order.index(y) + 1, 70), "position_error")
    assert report.counterexample.input == {"predicted": {"order": list(range(71))}, "target": 70}


@pytest.mark.parametrize(
    "result", [None, "0", math.inf, [], {2: 0}, [0.5], [[0], [0]], 1j, 10**5000], ids=type
)
@pytest.mark.parametrize("op", ["ulam", "marginals", "coupling", "kemeny"])
def test_any_nonsense_is_a_failure_with_a_report(op, result):
    assert f"{op}: failed at m = 1" in str(report_of(lambda *_: result, op, max_labels=2))


def test_zero_cases_is_a_failure():
    def declines(error):
        def raising(*_):
            raise error

        return report_of(raising, "kendall")

    assert declines(NotImplementedError()).status == "unsupported"
    assert (declines(LimitError("no")).status, declines(LimitError("no")).cases) == ("failed", 0)


def test_a_function_may_decline_large_sizes():
    def small_only(a, b):
        if len(a) > 8:
            raise LimitError("too many labels")
        return right.hamming(a, b)

    with pytest.warns(UserWarning, match="passed up to m = 8, but declined"):
        report = check(small_only, "hamming")
    assert report.largest == 8
    assert "from m = 9: it raised LimitError: too many labels" in report.notes[0]


@pytest.mark.parametrize(
    "options",
    [
        {"rankings": "ranks"},
        {"base": 2},
        {"arithmetic": "float"},
        {"returns": "scores"},
        {"loss": "ulam"},
        {"tolerance": 1},
        {"tolerance": 1e-6, "arithmetic": "exact"},
        {"min_labels": 5, "max_labels": 4},
        {"seed": 0.5},
        {"op": "tau"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInputError):
        check(right.kendall, **{"op": "kendall"} | options)


def test_a_tolerance_and_a_fixed_size_can_be_given():
    def in_half_precision(order, y):
        assert len(order) == 8
        return np.float16(order.index(y) / 7)

    options = {"min_labels": 8, "max_labels": 8}
    check(in_half_precision, "normalized_position_error", tolerance=1e-3, **options)
    assert report_of(in_half_precision, "normalized_position_error", **options).status == "failed"


class Clock:
    """Stands in for `time`, and for the kernel's count of the time spent waiting for a core."""

    def __init__(self, monkeypatch):
        self.now = self.waited = 0.0
        monkeypatch.setattr(candidate, "time", self)
        monkeypatch.setattr(candidate, "_waited", lambda file: self.waited)

    def monotonic(self):
        return self.now

    def taking(self, seconds, load=1):
        def position(order, target):
            self.now += load * seconds(len(order))
            self.waited += (load - 1) * seconds(len(order))
            return order.index(target) + 1

        return position


@pytest.mark.parametrize(
    ("seconds", "least", "most"),
    [
        (lambda m: 1e-6 * m * m, 257, 1025),
        (lambda m: 1e-6 * 2.0**m, 16, 20),
        (lambda m: 1e-6 * math.factorial(m), 9, 10),
        (lambda m: 0.05, 257, 65537),
        (lambda m: 1.5, 6, 6),
    ],
)
def test_a_slow_but_right_function_passes_and_is_not_asked_too_much(
    seconds, least, most, monkeypatch
):
    clock = Clock(monkeypatch)
    report = check(clock.taking(seconds), "position_error")
    assert least <= report.largest <= most
    assert clock.now < 40


def test_a_busy_machine_changes_nothing(monkeypatch):
    clock = Clock(monkeypatch)
    idle, busy = (
        check(clock.taking(lambda m: 1e-6 * m * m, load), "position_error") for load in (1, 50)
    )
    assert idle == busy
    assert "where answers would be slow" in idle.notes[0]


def test_one_slow_call_does_not_stop_the_growth(monkeypatch):
    pauses = {33: 5.0}
    slow_once = Clock(monkeypatch).taking(lambda m: pauses.pop(m, 0))
    assert check(slow_once, "position_error", max_labels=65).largest == 65


def test_a_table_of_all_rankings_that_is_built_once_a_size_stops_the_growth(monkeypatch):
    to_build = {m: 1e-6 * math.factorial(m) for m in range(13)}
    cached = Clock(monkeypatch).taking(lambda m: to_build.pop(m, 0))
    assert check(cached, "position_error").largest <= 10


def searched(matrix):
    return kemeny_search(Relation(range(len(matrix)), matrix)).ranking


def test_kemeny_is_judged_at_50_labels_by_the_exact_bound():
    options = {"arithmetic": "exact", "min_labels": 50, "max_labels": 50}
    assert check(searched, "kemeny", **options).largest == 50
    case = Plan(OPERATIONS["kemeny"]).cases(50)[0]
    matrix, best = case.input[RELATION].matrix, list(case.solution.optima.first().order)
    swaps = ([*best[:i], best[i + 1], best[i], *best[i + 2 :]] for i in range(0, 49, 4))
    verdicts = {
        (
            right.kemeny_cost(matrix, order) == right.kemeny_cost(matrix, best),
            case.judge(Answer(orders=(tuple(order),)), TOLERANCES["float32"]) is None,
        )
        for order in swaps
    }
    assert (False, False) in verdicts
    assert verdicts <= {(False, False), (True, True)}


def verdict(op, upper, order, arithmetic):
    case = Case(OPERATIONS[op], RELATION(relation_from(len(order), map(Fraction, upper))))
    return case.judge(Answer(orders=(order,)), TOLERANCES[arithmetic])


@pytest.mark.parametrize("op", ["weighted_voting", "copeland", "kemeny", "ric_p"])
def test_floats_may_go_either_way_at_a_near_tie_and_nowhere_else(op):
    assert verdict(op, [0.5 + 2**-24], (1, 0), "float32") is None
    assert verdict(op, [0.5 + 2**-24], (1, 0), "exact") is not None
    assert verdict(op, [0.5 + 2**-12], (1, 0), "float32") is not None


def test_ric_p_is_judged_round_by_round_on_the_labels_that_the_answer_has_left():
    # a leads a cycle by a hair. Once b is taken in its place, c beats a.
    upper = [0.75 + 2**-24, 0.25, 0.75]
    assert verdict("ric_p", upper, (1, 2, 0), "exact").count("round 1") == 1
    assert verdict("ric_p", upper, (1, 2, 0), "float32") is None
    assert verdict("ric_p", upper, (1, 0, 2), "float32").count("round 2") == 1


@pytest.mark.parametrize("op", ["search_cost", "weighted_position_error", "risk", "ric_p"])
def test_float_cases_are_seeded_and_float32_holds_them_exactly(op):
    def numbers(seed):
        found = []
        for case in chain(*map(Plan(OPERATIONS[op], seed, arithmetic="float32").cases, (3, 6, 14))):
            found += case.input.numbers
        return found

    first = numbers(0)
    assert first == numbers(0) != numbers(1)
    for number in set(first):
        assert Fraction(float(np.float32(number))) == number == Fraction(in_full(number).text)


def test_a_thorough_check_has_more_cases_and_larger_sizes():
    quick, thorough = (Plan(OPERATIONS["coupling"], thorough=flag) for flag in (False, True))
    assert len(thorough.cases(4)) > 3**6 > len(quick.cases(4))
    assert thorough.sizes()[-1] > quick.sizes()[-1]


def test_a_function_may_return_a_ranking():
    assert check(
        lambda r: Ranking.from_order(right.voting(r)), "weighted_voting", max_labels=3
    ).cases


@pytest.mark.parametrize("base", [0, 1])
def test_a_returned_ranking_may_hold_numpy_integers_from_the_base(base):
    def voting(relation):
        return Ranking.from_order(np.argsort(-relation.sum(axis=1)) + base)

    assert check(voting, "weighted_voting", arrays=True, base=base, max_labels=3).largest == 3


def test_a_function_that_exits_fails():
    report = report_of(lambda a, b: sys.exit(0), "kendall", max_labels=2)
    assert "it raised SystemExit" in report.counterexample.problem


def test_a_function_that_lists_every_optimum_is_spared_the_huge_ties():
    def every_order(relation):
        votes = list(map(sum, relation))
        groups = [list(g) for _, g in groupby(right.voting(relation), key=votes.__getitem__)]
        assert math.prod(math.factorial(len(group)) for group in groups) <= 1000
        return [list(chain(*parts)) for parts in product(*map(permutations, groups))]

    report = check(every_order, "weighted_voting", arithmetic="exact", max_labels=12)
    assert report.largest == 12
    assert "left out" in report.notes[0]


def test_floats_that_miscount_the_optima_pass_with_a_note():
    report = check(lambda r: right.kemeny(r)[:1], "kemeny", max_labels=3)
    assert "number of optima is not the exact one" in report.notes[0]
    assert check(right.kemeny, "kemeny", max_labels=3).notes == ()


def test_a_count_below_the_orders_listed_is_wrong_in_any_arithmetic():
    case = Case(OPERATIONS["kemeny"], RELATION(relation_from(2, [Fraction(1)])))
    answer = Answer(orders=((0, 1),), count=0)
    assert case.judge(answer, TOLERANCES["float32"]) == "it counts 0 optima, but lists 1"


@pytest.mark.parametrize("error", [LimitError, NotImplementedError])
def test_declining_the_hard_cases_of_a_small_size_is_a_failure(error):
    def without_ties(relation):
        if len(set(map(sum, relation))) < len(relation):
            raise error("a tie")
        return right.voting(relation)

    found = report_of(without_ties, "weighted_voting", max_labels=3).counterexample
    assert found.input == {"relation": [["0", "1/2"], ["1/2", "0"]]}
    assert "a tie" in found.problem


def declining(error, when):
    def hamming(a, b):
        if when(len(a)):
            raise error
        return right.hamming(a, b)

    return hamming


@pytest.mark.parametrize(
    ("error", "when", "first"),
    [
        (NotImplementedError, lambda m: m > 1, 2),
        (NotImplementedError, lambda m: m > 40, 48),
        (NotImplementedError, lambda m: m == 1, 1),
        (NotImplementedError, lambda m: m == 17, 17),
        (MemoryError, lambda m: m >= 3, 3),
        (LimitError, lambda m: m in (3, 4), 3),
        (LimitError, lambda m: m > 5, 6),
    ],
)
def test_a_stub_a_gap_or_a_low_limit_fails(error, when, first):
    options = {"max_labels": 48, "seed": 1}
    report = report_of(declining(error, when), "hamming", **options)
    assert report.status == "failed"
    assert when(report.counterexample.labels)
    assert report.counterexample.labels <= first


def test_max_labels_says_which_sizes_may_be_declined():
    assert check(declining(MemoryError, lambda m: m > 3), "hamming", max_labels=3).largest == 3
    assert report_of(declining(LimitError, lambda m: m == 10), "hamming", min_labels=10).status


@pytest.mark.parametrize(("most", "largest"), [(5, None), (6, 6)])
def test_a_limit_on_the_hard_cases_caps_the_size(most, largest):
    def without_cycles(relation):
        order = right.by_score(right.duels(relation))
        if len(order) <= most:
            return searched([list(map(Fraction, row)) for row in relation])
        if any(relation[a][b] < 0.5 for a, b in combinations(order, 2)):
            raise LimitError("a cycle")
        return order

    if largest is None:
        assert report_of(without_cycles, "kemeny", max_labels=8).counterexample.labels == 6
    else:
        with pytest.warns(UserWarning, match="passed up to m = 6"):
            assert check(without_cycles, "kemeny", max_labels=8).largest == largest


def test_many_scores_are_not_taken_for_long_numbers():
    def order(scores):
        if len(scores) > 1025:
            raise NotImplementedError
        return right.by_score(scores)

    assert report_of(order, "sort_scores", min_labels=1025, max_labels=2345).largest == 2345


def test_a_series_is_read_by_its_index_unless_it_is_an_order():
    def ranks(scores):
        return scores.sort_values().rank(ascending=False)

    def order(scores):
        return pd.Series(scores.index)[scores.sort_values(ascending=False).index]

    options = {"arrays": pd.Series, "max_labels": 3}
    check(ranks, "score_positions", **options)
    check(order, "sort_scores", **options)
    check(lambda x: ranks(x), "sort_scores", returns="positions", **options)
    assert report_of(
        lambda x: ranks(x).sort_index().set_axis(x.index[::-1]), "score_positions", **options
    )


def test_a_loss_or_a_long_number_may_be_declined_at_any_size():
    def some_risks(orders, probabilities, loss, predicted):
        if loss == "ulam" or max(p.denominator for p in probabilities) > 1000:
            raise NotImplementedError
        return right.risk(orders, probabilities, loss, predicted)

    with pytest.warns(UserWarning, match="declined"):
        report = check(some_risks, "risk", arithmetic="exact", max_labels=7)
    assert (report.largest, report.notes[1]) == (7, "it declined every case with loss ulam")


@pytest.mark.parametrize(("at_the_overflow", "caught"), [(3, True), (30, False)])
def test_quadratic_code_gets_longer_to_reach_an_overflow(at_the_overflow, caught, monkeypatch):
    def footrule_in_31_bits(a, b):
        clock.now += at_the_overflow * (len(a) / 65537) ** 2
        return int(np.abs(a - b).sum()) % 2**31

    clock = Clock(monkeypatch)
    options = {"rankings": "positions", "arrays": True, "min_labels": 16385}
    if caught:
        assert report_of(footrule_in_31_bits, "footrule", **options).largest == 65537
    else:
        assert "not looked for" in check(footrule_in_31_bits, "footrule", **options).notes[1]


@pytest.mark.parametrize(("counts", "status"), [(True, "passed"), (False, "failed")])
def test_only_counting_excuses_a_hang_where_24_labels_tie(counts, status):
    def reply(case):
        optima = case.solution.optima
        if optima.count == math.factorial(24):
            return candidate.Reply(None, "hang", "it hangs")
        count = optima.count if counts else None
        return candidate.Reply(Answer(orders=(optima.first().order,), count=count))

    program = SimpleNamespace(
        tolerance=TOLERANCES["exact"],
        batches=lambda cases: [[case] for case in cases],
        ask=lambda batch: list(map(reply, batch)),
        code=lambda batch, case: "",
        guarded=lambda work, otherwise: work(),
    )
    report = run_check(
        program, Plan(OPERATIONS["weighted_voting"], min_labels=24, max_labels=31), 1
    )
    assert (report.status, report.largest) == (status, 31 if counts else 24)
