from itertools import combinations, permutations

from hypothesis import given
from hypothesis import strategies as st

from exactrank.fast.kemeny.bounds import cost_of, improved, lower_bound, swap_costs
from exactrank.fast.kemeny.ties import orders_of_cost

M = 5
ORDERS = list(permutations(range(M)))
matrices = st.lists(st.lists(st.integers(0, 3), min_size=M, max_size=M), min_size=M, max_size=M)
packings = st.dictionaries(st.sampled_from(list(permutations(range(M), 3))), st.integers(0, 2))


def true_cost(costs, order):
    return sum(costs[a][b] for a in order for b in order if order.index(a) < order.index(b))


@given(matrices, st.sampled_from(ORDERS))
def test_no_move_of_one_label_improves_an_improved_order(costs, start):
    order = improved(swap_costs(costs), start)
    assert sorted(order) == sorted(start)
    assert cost_of(costs, order) == true_cost(costs, order) <= true_cost(costs, start)
    for here, there in permutations(range(M), 2):
        moved = list(order)
        moved.insert(there, moved.pop(here))
        assert true_cost(costs, moved) >= true_cost(costs, order)


@given(matrices, packings, st.sampled_from(ORDERS), st.data())
def test_any_multipliers_bound_every_order_that_has_the_fixed_pairs(costs, packing, order, data):
    fixed = data.draw(st.lists(st.sampled_from(list(combinations(order, 2)))))
    assert lower_bound(costs, packing, fixed) <= true_cost(costs, order)
    assert lower_bound(costs, {}, combinations(order, 2)) == true_cost(costs, order)


def test_a_cycle_costs_its_cheapest_pair():
    costs = [[0, 5, 1], [1, 0, 7], [4, 1, 0]]
    assert [lower_bound(costs, {(0, 1, 2): y}, []) for y in (0, 3, 4, 5)] == [3, 6, 6, 5]


@given(matrices, packings)
def test_any_multipliers_lead_to_every_optimum(costs, packing):
    least = min(true_cost(costs, order) for order in ORDERS)
    optima = orders_of_cost(range(M), costs, packing, least)
    assert [r.order for r in optima] == [o for o in ORDERS if true_cost(costs, o) == least]
