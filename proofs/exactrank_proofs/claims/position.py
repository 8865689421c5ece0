"""Position errors: HF Theorem 3, its variants, and the example of section 2.2."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import accumulate, combinations_with_replacement

from exactrank import Distribution, Optima, Ranking
from exactrank.scalar import Exact
from exactrank_proofs.certificates import Body
from exactrank_proofs.claims import rearrangement
from exactrank_proofs.claims.statement import Cases, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    Formula,
    polynomials,
    same,
)
from exactrank_proofs.families import rankings
from exactrank_proofs.implementation import Implementation

# For each loss, the risk of the order by top-label probability, and the least risk.
TOP_LABEL_RISKS = {
    "spearman": (4, Fraction(14, 5)),
    "kendall": (Fraction(3, 2), Fraction(11, 10)),
    "footrule": (3, Fraction(8, 5)),
    "hamming": (Fraction(5, 2), 1),
    "cayley": (Fraction(3, 2), Fraction(1, 2)),
    "ulam": (1, Fraction(4, 5)),
    "zero_one": (1, Fraction(1, 2)),
}


Loss = Callable[[Ranking[int], int], Exact | Formula]


def _risk(code: Implementation, loss: Loss, predicted: Ranking[int], p: list[Formula]) -> Formula:
    return code.expected_loss(Distribution(enumerate(p)), loss, predicted)


def _sort_by_probability(code: Implementation, lowest: int, scores: dict[int, int]) -> Optima[int]:
    weights = {a: score - 1 + lowest for a, score in scores.items()}
    return code.sort_by_probability(
        Distribution.from_weights(weights if any(weights.values()) else scores)
    )


def certify_theorem_3(code: Implementation, m: int) -> Body:
    """The multipliers of the gaps between probabilities."""
    return rearrangement.certify_multipliers(partial(_risk, code, code.position_error), m)


@claim(
    "position-variants", "HF section 3.3; CV Proposition 7, first sentence", "symbolic", range(2, 7)
)
def variants(code: Implementation, m: int) -> Cases:
    """Sorting by probability is one of the optima for every non-decreasing weight of the positions,
    and so for top-k. With search costs c > 0, the optima sort by p / c.

    Every ranking's weighted risk is Σ w(position(a)) p_a, and its excess has no negative
    coefficient in the gaps of p and w. `top_k` is a step weight. Swapping neighbours a, b adds p_a
    c_b − p_b c_a to the search cost. `sort_by_probability_over_cost` runs on one input for every
    weak order of p / c.
    """
    yield from _check_weights(code, m)
    yield from _check_costs(code, m)


def _check_weights(code: Implementation, m: int) -> Cases:
    gaps, rises = polynomials("gap", "rise", count=m)
    p, w = rearrangement.falling(gaps), list(accumulate(rises))

    def loss(predicted: Ranking[int], target: int) -> Formula:
        return code.weighted_position_error(predicted, target, w)

    least = _risk(code, loss, rankings(m)[0], p)
    for predicted in rankings(m):
        risk = _risk(code, loss, predicted, p)
        mean = sum(w[predicted.position(a) - 1] * p[a] for a in range(m))
        require(same(risk, mean), "the weighted risk of {} is {}", predicted, risk)
        require((risk - least).has_no_negative_coefficient(), "{} can beat sorting", predicted)
        # w(1) may be negative, so it must cancel.
        require(same((risk - least).slope(rises[0]), 0), "w(1) matters to {}", predicted)
        for k in range(1, m + 1):
            found = [code.top_k(predicted, a, k) for a in predicted.order]
            require(found == [0] * k + [1] * (m - k), "top-{} of {} is no step", k, predicted)
        yield


def _check_costs(code: Implementation, m: int) -> Cases:
    p, c = polynomials("p", "c", count=m)

    def loss(predicted: Ranking[int], target: int) -> Formula:
        return code.search_cost(predicted, target, dict(enumerate(c)))

    risks = {predicted.order: _risk(code, loss, predicted, p) for predicted in rankings(m)}
    for order, risk in risks.items():
        tested = sum(c[a] * p[y] for a, y in combinations_with_replacement(order, 2))
        require(same(risk, tested), "the expected search cost of {} is {}", order, risk)
        for i in range(m - 1):
            a, b = order[i : i + 2]
            change = risks[(*order[:i], b, a, *order[i + 2 :])] - risk
            exchange = p[a] * c[b] - p[b] * c[a]
            require(same(change, exchange), "swapping {} and {} in {} adds {}", a, b, order, change)
            yield

    def sort(ratios: dict[int, int]) -> Optima[int]:
        costs = {a: (m + 1) ** a for a in ratios}  # so uneven that p alone ignores the ratios
        probabilities = Distribution.from_weights({a: ratios[a] * costs[a] for a in ratios})
        return code.sort_by_probability_over_cost(probabilities, costs)

    yield from rearrangement.returns_the_sorted_orders("sort_by_probability_over_cost", sort, m)


@claim("top-label-example", "HF section 2.2", "witness", range(3, 4))
def top_label_example(code: Implementation, m: int) -> Cases:
    """Sorting by the probability of coming first can give a ranking that has probability 0 and is
    optimal for none of the seven distances.

    The paper's distribution, with each risk and each least risk by brute force.
    """
    tenths = {(0, 1, 2): 5, (2, 1, 0): 3, (1, 0, 2): 2}
    p = Distribution.from_weights({Ranking.from_order(order): n for order, n in tenths.items()})
    top = code.top_label_distribution(p)
    require(top == Distribution.from_weights({0: 5, 1: 2, 2: 3}), "the top label has {}", top)
    predicted = Ranking.from_order([0, 2, 1])
    require_optima(code.sort_by_probability(top), [predicted], "sort_by_probability", top)
    require(p.probability(predicted) == 0, "{} is possible", predicted)
    for name, expected in TOP_LABEL_RISKS.items():
        loss = getattr(code, name)
        best = code.risk_minimizers(p, loss).first()
        risk, least = (code.expected_loss(p, loss, ranking) for ranking in (predicted, best))
        holds = (risk, least) == expected and risk > least
        require(holds, "the {} risk is {}, and the least is {}", name, risk, least)
        yield


@claim("theorem-3", "HF Theorem 3", "symbolic", range(2, 8), certify=certify_theorem_3)
def theorem_3(code: Implementation, m: int) -> Cases:
    """For all class probabilities, the rankings of least expected position error, plain or
    normalised, are exactly those by decreasing probability.

    For every ranking, `expected_loss` on unknown probabilities is Σ position(a) p_a. The gaps then
    serve as in `theorem-1`. `sort_by_probability` runs on two distributions for every weak order,
    one of which gives the last of several tiers probability 0.
    """
    [p] = polynomials("p", count=m)
    for predicted in rankings(m):
        mean = sum(predicted.position(a) * p[a] for a in range(m))
        risk = _risk(code, code.position_error, predicted, p)
        require(same(risk, mean), "the expected position error of {} is {}", predicted, risk)
        risk = _risk(code, code.normalized_position_error, predicted, p)
        require(same((m - 1) * risk, mean - sum(p)), "the risk (8) of {} is {}", predicted, risk)
        yield
    position_risk = partial(_risk, code, code.position_error)
    yield from rearrangement.only_sorted_orders_are_optimal(position_risk, m)
    for lowest in (0, 1):  # with and without labels of probability 0
        sort = partial(_sort_by_probability, code, lowest)
        yield from rearrangement.returns_the_sorted_orders("sort_by_probability", sort, m)
