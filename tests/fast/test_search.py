import json
from fractions import Fraction
from itertools import combinations, count, islice
from math import factorial
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactrank import (
    InvalidInputError,
    LimitError,
    Ranking,
    Relation,
    kemeny,
    kemeny_search,
    kendall_risk,
)
from exactrank.fast.kemeny import branching, relaxation, search, ties
from exactrank.fast.kemeny.relaxation import Relaxation, Suggestion
from exactrank_proofs import check_certificate
from tests.fast.instances import (
    LADDER,
    LEAST_COSTS,
    TINY,
    VOTERS,
    brute_force,
    cycle,
    from_upper,
    from_wins,
    ladders,
    needs_branching,
    random_relation,
    relations,
    search_by_solver,
)


def checked_trees(result):
    """The trees of the result's certificate, which the checker accepts."""
    certificate = json.loads(json.dumps(result.certificate()))
    assert "least Kendall risk" in check_certificate(certificate)
    return [part["tree"] for part in certificate["parts"] if "tree" in part]


def assert_agrees_with_brute_force(result, relation):
    least, orders = brute_force(relation)
    assert (result.risk, result.lower_bound, result.gap) == (least, least, 0)
    assert {type(result.risk), type(result.lower_bound), type(result.gap)} == {Fraction}
    assert result.optimal is True
    assert result.stopped_by is None
    assert result.ranking.order in orders
    assert [ranking.order for ranking in result.optima] == orders
    assert result.optima.count == len(orders)


@given(relations())
def test_the_search_agrees_with_brute_force(relation):
    for result in (kemeny_search(relation), search_by_solver(relation)):
        assert_agrees_with_brute_force(result, relation)
        checked_trees(result)


@given(needs_branching())
def test_it_agrees_with_brute_force_where_it_has_to_branch(relation):
    result = search_by_solver(relation)
    assert_agrees_with_brute_force(result, relation)
    assert any("branch" in node for tree in checked_trees(result) for node in tree)


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_the_dynamic_programme_past_the_small_parts(seed):
    rng = Random(seed)
    relation = from_upper(13, lambda a, b: Fraction(rng.randrange(3), 2))
    result, optima = search_by_solver(relation), kemeny(relation)
    assert result.ranking in optima
    assert result.optima.count == optima.count
    assert list(islice(result.optima, 20)) == list(islice(optima, 20))


@pytest.mark.parametrize(("m", "seed"), [(m, seed) for m in LEAST_COSTS for seed in range(3)])
def test_the_known_least_costs(m, seed):
    result = kemeny_search(random_relation(m, seed))
    assert result.risk * VOTERS == result.lower_bound * VOTERS == LEAST_COSTS[m][seed]
    assert checked_trees(result)


def test_a_bound_is_rounded_up_to_a_cost_that_an_order_can_have():
    # The relaxation gives 3/2 lost wins, and there is no order between that and 2.
    [tree] = checked_trees(search_by_solver(from_wins(6, LADDER)))
    assert len(tree) == 1


@pytest.mark.parametrize("digits", [12, 20, 300])
def test_ties_that_are_split_by_less_than_a_float_holds(digits):
    rng, tied = Random(1), random_relation(20, 1)
    hair = Fraction(1, 10**digits)
    relation = from_upper(20, lambda a, b: (1 + 2 * tied[a, b]) / 4 + rng.randint(-1, 1) * hair)
    result = search_by_solver(relation)
    risks = {order: kendall_risk(relation, order) for order in kemeny_search(tied).optima}
    assert len(set(risks.values())) > 1
    assert set(result.optima) == {o for o in risks if risks[o] == min(risks.values())}
    assert [len(tree) for tree in checked_trees(result)] == [1]


def test_a_sole_optimum_has_a_short_proof_whatever_the_denominators():
    rng, rough = Random(0), random_relation(20, 0)

    def entry(a, b):
        denominator = rng.randrange(10**30, 10**31)
        return Fraction(int(rough[a, b] * denominator), denominator)

    result = kemeny_search(from_upper(20, entry))
    assert result.risk.denominator > 10**4400
    [[leaf]] = checked_trees(result)
    assert max(len(multiplier) for *_, multiplier in leaf["cycles"]) < 100


def test_components_are_solved_apart_and_keep_their_names():
    inside = {("a", "b"): 1, ("b", "c"): 1, ("c", "a"): 1, ("x", "y"): Fraction(1, 2)}
    across = {(a, b): Fraction(3, 4) for a in "xy" for b in "abc"}
    result = kemeny_search(Relation.from_pairs(inside | across))
    assert result.risk == 1 + Fraction(1, 2) + Fraction(6, 4)
    assert ["".join(ranking.order) for ranking in result.optima] == [
        start + end for start in ("xy", "yx") for end in ("abc", "bca", "cab")
    ]
    assert repr(result) == "<KemenyResult: x>y>a>b>c, risk 3, optimal>"


def test_the_count_is_unknown_past_its_budget(monkeypatch):
    # With one win and the rest drawn, 3/4 of the 2^13 subsets can remain.
    relation = from_wins(13, {(0, 1)})
    monkeypatch.setattr(ties, "MAX_COUNTING_STEPS", 13 * 3 * 2**11)
    assert kemeny_search(relation).optima.count == factorial(13) // 2
    monkeypatch.setattr(ties, "MAX_COUNTING_STEPS", 13 * 3 * 2**11 - 1)
    result = kemeny_search(relation)
    assert result.optimal
    assert result.optima is None


def test_the_bound_prunes_the_count_and_draws_need_none(monkeypatch):
    monkeypatch.setattr(ties, "MAX_COUNTING_STEPS", 30 * 300)
    relation = random_relation(30, 0)
    result = kemeny_search(relation)
    assert {kendall_risk(relation, ranking) for ranking in result.optima} == {result.risk}
    assert kemeny_search(from_wins(30, set())).optima.count == factorial(30)


@pytest.fixture
def clock(monkeypatch):
    """A clock that gains a second each time that the search looks at it."""
    monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=count(100).__next__))
    monkeypatch.setattr(relaxation, "WORK_A_SUGGESTION", 0)
    monkeypatch.setattr(relaxation, "STEPS_A_ROUND", 10)


def assert_stopped(result, relation, least, reason):
    assert (result.optimal, result.optima, result.stopped_by) == (False, None, reason)
    assert result.lower_bound <= least <= result.risk == kendall_risk(relation, result.ranking)
    assert result.gap == result.risk - result.lower_bound > 0
    assert repr(result).endswith(f", not proved optimal, gap {result.gap}>")
    with pytest.raises(InvalidInputError, match="gap"):
        result.certificate()


def test_a_time_limit_gives_the_best_order_and_a_gap_that_narrows(clock):
    relation = random_relation(50, 0)
    results = [kemeny_search(relation, time_limit=limit) for limit in (0, 4, 5)]
    for result in results:
        assert_stopped(result, relation, Fraction(LEAST_COSTS[50][0], VOTERS), "time limit")
    # Before any step, the bound is that of each pair alone.
    alone = sum(min(relation[a, b], relation[b, a]) for a, b in combinations(range(50), 2))
    assert alone == results[0].lower_bound < results[1].lower_bound < results[2].lower_bound
    assert kemeny_search(relation, time_limit=Fraction(10**6)).optimal


def test_the_time_limit_also_comes_between_small_parts(clock):
    relation = from_upper(6, lambda a, b: int((a, b) not in {(0, 2), (3, 5)}))
    gaps = [kemeny_search(relation, time_limit=limit).gap for limit in (2, 3, 4)]
    assert gaps == [2, 1, 0]


def test_the_time_limit_also_comes_within_the_table(clock, monkeypatch):
    monkeypatch.setattr(branching.Search, "steps", lambda *_: iter(()))
    relation = cycle(14)
    least = kendall_risk(relation, kemeny(relation).first())
    assert_stopped(kemeny_search(relation, time_limit=4), relation, least, "time limit")
    result = kemeny_search(relation, time_limit=100)
    assert (result.risk, result.optima, checked_trees(result)) == (least, kemeny(relation), [])


def test_every_report_of_progress_brackets_the_least_risk(clock):
    relation, reports = ladders(3), []
    result = kemeny_search(relation, progress=lambda *bounds: reports.append(bounds))
    lower, upper = zip(*reports, strict=True)
    # Each ladder loses two wins, and the other pairs are drawn.
    assert lower[0] < lower[-1] <= result.risk == 3 * 2 + Fraction(153 - 27, 2) <= upper[-1]
    assert (list(lower), list(upper)) == (sorted(lower), sorted(upper, reverse=True))


def test_progress_is_reported_only_as_time_passes(monkeypatch):
    monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=lambda: 100))
    reports = []
    assert kemeny_search(ladders(3), progress=lambda *bounds: reports.append(bounds)).optimal
    assert reports == []


def test_ctrl_c_is_raised_and_only_the_command_gets_the_best_order_so_far(clock):
    relation, calls = random_relation(50, 0), count()

    def press(lower, upper):
        if next(calls) % 3 == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kemeny_search(relation, progress=press)
    result = search.search_until_stopped(relation, None, press)
    assert_stopped(result, relation, Fraction(LEAST_COSTS[50][0], VOTERS), "interrupt")


def test_the_search_stops_before_its_proof_outgrows_the_limit(monkeypatch):
    relation = ladders(3)
    whole = kemeny_search(relation)
    [tree] = checked_trees(whole)
    size = sum(len(node.get("cycles", ())) + 18**2 // 40 for node in tree)
    monkeypatch.setattr(search, "MAX_PROOF_SIZE", size // 2)
    assert_stopped(kemeny_search(relation), relation, whole.risk, "proof size")
    monkeypatch.setattr(search, "MAX_PROOF_SIZE", size * 3)
    assert kemeny_search(relation).optimal


@pytest.mark.parametrize("bad", [-1, float("nan"), "5"])
def test_a_bad_time_limit_is_refused(bad):
    with pytest.raises(InvalidInputError, match="time_limit"):
        kemeny_search(cycle(3), time_limit=bad)


@given(st.integers().map(Random))
def test_a_solver_that_lies_cannot_make_the_answer_wrong(rng):
    relation = from_upper(4, lambda a, b: Fraction(rng.randrange(8), 7))

    class Liar(Relaxation):
        def solve(self, fixed, now, enough):
            z = np.array([[rng.random() - 0.5 for _ in range(4)] for _ in range(4)])
            cycle = np.array([rng.sample(range(4), 3)]).T
            yield Suggestion(z, cycle, np.array([rng.uniform(-2, 2)]))

    tree = branching.Search(relation.matrix)
    for _ in tree.steps(Liar):
        pass
    risk = kendall_risk(relation, Ranking.from_order(tree.order))
    assert risk - tree.gap() <= brute_force(relation)[0] <= risk


def test_a_branch_is_on_a_pair_that_transitivity_leaves_open():
    chain = [(2, 3), (0, 1), (3, 4), (1, 2)]
    assert branching.first_free_pair([(0, 1), (4, 0), (1, 3), (5, 2), (0, 5)], chain) == (5, 2)
    assert branching.first_free_pair(combinations(range(5), 2), chain) is None
    assert branching.first_free_pair([(1, 2)], [(0, 1), (0, 2)]) == (1, 2)
    for across in [(0, 3), (2, 1), (0, 4), (2, 5)]:
        two_chains = [(0, 1), (1, 5), (2, 3), (3, 4)]
        assert branching.first_free_pair([across], two_chains) == across


def test_draws_without_a_cycle_need_no_multipliers():
    result = kemeny_search(from_wins(25, {(a + 1, a) for a in range(24)}))
    assert result.optima.only().order == tuple(range(24, -1, -1))
    assert checked_trees(result) == [[{"cycles": []}]]


def test_the_table_finishes_a_small_part_that_the_search_finds_hard():
    # In Paley's tournament on 19 labels, a beats b if b - a is a square. Here are 16 of them.
    squares = {x * x % 19 for x in range(1, 19)}
    relation = from_upper(16, lambda a, b: int(b - a in squares))
    result = kemeny_search(relation)
    assert (result.optima, checked_trees(result)) == (kemeny(relation), [])


def test_the_solver_takes_over_at_thirteen_labels():
    assert [len(checked_trees(kemeny_search(cycle(m)))) for m in (12, 13)] == [0, 1]


def test_the_limits_are_named(monkeypatch):
    monkeypatch.setattr(search, "MAX_SEARCH_LABELS", 13)
    with pytest.raises(LimitError, match=r"cycle.* 14"):
        kemeny_search(cycle(14))
    relation = from_wins(3, {(0, 1), (1, 2), (2, 0)}, 1 - TINY)
    monkeypatch.setattr(branching, "MAX_COST_BITS", 9 * 133)
    assert kemeny_search(relation).optimal
    monkeypatch.setattr(branching, "MAX_COST_BITS", 9 * 133 - 1)
    with pytest.raises(LimitError, match=r"denominator.* 1,197"):
        kemeny_search(relation)


@pytest.mark.parametrize(
    ("m", "share"), [(501, "1"), (100, "1 - Fraction(1, 10**20_000)")], ids=["labels", "bits"]
)
def test_each_limit_refuses_under_a_cap(capped, m, share):
    finished = capped(
        "from fractions import Fraction\nfrom exactrank import Relation, kemeny_search\n"
        f"m, share, half = {m}, {share}, Fraction(1, 2)\n"
        "r = [[half] * m for _ in range(m)]\n"
        "for a, b in (0, 1), (1, 2), (2, 0): r[a][b], r[b][a] = share, 1 - share\n"
        "kemeny_search(Relation(range(m), r))"
    )
    assert "LimitError" in finished.err
