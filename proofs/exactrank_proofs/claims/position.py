"""Position errors: HF Theorem 3, its variants, and the example of section 2.2."""

from fractions import Fraction
from functools import partial
from itertools import accumulate, combinations_with_replacement
from typing import Any

from exactrank import Distribution, Optima, Ranking
from exactrank_proofs.cases import rankings
from exactrank_proofs.claim import Cases, Claim, Json, require, require_optima
from exactrank_proofs.claims import rearrangement
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.symbols import has_no_negative_coefficient, polynomials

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


def _risk(code: Implementation, loss: Any, predicted: Ranking[int], p: list[Any]) -> Any:
    return code.expected_loss(Distribution(enumerate(p)), loss, predicted)


def check_theorem_3(code: Implementation, m: int) -> Cases:
    """The risk is Σ position(a) p_a, the sorted orders minimise that, and sorting returns them."""
    [p] = polynomials(p=m)
    for predicted in rankings(m):
        mean = sum(predicted.position(a) * p[a] for a in range(m))
        risk = _risk(code, code.position_error, predicted, p)
        require(risk == mean, "the expected position error of {} is {}", predicted, risk)
        risk = _risk(code, code.normalized_position_error, predicted, p)
        require((m - 1) * risk == mean - sum(p), "the risk (8) of {} is {}", predicted, risk)
        yield
    position_risk = partial(_risk, code, code.position_error)
    yield from rearrangement.only_sorted_orders_are_optimal(position_risk, m)
    for lowest in (0, 1):  # with and without labels of probability 0
        sort = partial(_sort_by_probability, code, lowest)
        yield from rearrangement.returns_the_sorted_orders("sort_by_probability", sort, m)


def _sort_by_probability(code: Implementation, lowest: int, scores: dict[int, int]) -> Any:
    weights = {a: score - 1 + lowest for a, score in scores.items()}
    return code.sort_by_probability(
        Distribution.from_weights(weights if any(weights.values()) else scores)
    )


def certify_theorem_3(code: Implementation, m: int) -> Json:
    """The multipliers of the gaps between probabilities."""
    return rearrangement.certify_multipliers(partial(_risk, code, code.position_error), m)


def check_variants(code: Implementation, m: int) -> Cases:
    """Weights by position, top-k, and costs by label."""
    yield from _check_weights(code, m)
    yield from _check_costs(code, m)


def _check_weights(code: Implementation, m: int) -> Cases:
    gaps, rises = polynomials(gap=m, rise=m)
    p, w = rearrangement.falling(gaps), list(accumulate(rises))
    loss = partial(code.weighted_position_error, weights=w)
    least = _risk(code, loss, rankings(m)[0], p)
    for predicted in rankings(m):
        risk = _risk(code, loss, predicted, p)
        mean = sum(w[predicted.position(a) - 1] * p[a] for a in range(m))
        require(risk == mean, "the weighted risk of {} is {}", predicted, risk)
        require(has_no_negative_coefficient(risk - least), "{} can beat sorting", predicted)
        # w(1) may be negative, so it must cancel.
        require((risk - least).degree(rises[0]) <= 0, "w(1) matters to {}", predicted)
        for k in range(1, m + 1):
            found = [code.top_k(predicted, a, k) for a in predicted.order]
            require(found == [0] * k + [1] * (m - k), "top-{} of {} is no step", k, predicted)
        yield


def _check_costs(code: Implementation, m: int) -> Cases:
    p, c = polynomials(p=m, c=m)
    loss = partial(code.search_cost, costs=dict(enumerate(c)))
    risks = {predicted.order: _risk(code, loss, predicted, p) for predicted in rankings(m)}
    for order, risk in risks.items():
        tested = sum(c[a] * p[y] for a, y in combinations_with_replacement(order, 2))
        require(risk == tested, "the expected search cost of {} is {}", order, risk)
        for i in range(m - 1):
            a, b = order[i : i + 2]
            change = risks[(*order[:i], b, a, *order[i + 2 :])] - risk
            exchange = p[a] * c[b] - p[b] * c[a]
            require(change == exchange, "swapping {} and {} in {} adds {}", a, b, order, change)
            yield

    def sort(ratios: dict[int, int]) -> Optima[int]:
        costs = {a: (m + 1) ** a for a in ratios}  # so uneven that p alone ignores the ratios
        probabilities = Distribution.from_weights({a: ratios[a] * costs[a] for a in ratios})
        optima: Optima[int] = code.sort_by_probability_over_cost(probabilities, costs)
        return optima

    yield from rearrangement.returns_the_sorted_orders("sort_by_probability_over_cost", sort, m)


def check_top_label_example(code: Implementation, m: int) -> Cases:
    """The paper's λ1, λ2, λ3 are the labels 0, 1, 2."""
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


THEOREM_3 = Claim(
    id="theorem-3",
    statement="For all class probabilities, the rankings of least expected position error, plain "
    "or normalised, are exactly those by decreasing probability.",
    source="HF Theorem 3",
    evidence="symbolic",
    method="For every ranking, `expected_loss` on unknown probabilities is Σ position(a) p_a. The "
    "gaps then serve as in `theorem-1`. `sort_by_probability` runs on two distributions for every "
    "weak order, one of which gives the last of several tiers probability 0.",
    sizes=range(2, 8),
    check=check_theorem_3,
    certify=certify_theorem_3,
)
POSITION_VARIANTS = Claim(
    id="position-variants",
    statement="Sorting by probability is one of the optima for every non-decreasing weight of the "
    "positions, and so for top-k. With search costs c > 0, the optima sort by p / c.",
    source="HF section 3.3; CV Proposition 7, first sentence",
    evidence="symbolic",
    method="Every ranking's weighted risk is Σ w(position(a)) p_a, and its excess has no negative "
    "coefficient in the gaps of p and w. `top_k` is a step weight. Swapping neighbours a, b adds "
    "p_a c_b − p_b c_a to the search cost. `sort_by_probability_over_cost` runs on one input for "
    "every weak order of p / c.",
    sizes=range(2, 7),
    check=check_variants,
)
TOP_LABEL_EXAMPLE = Claim(
    id="top-label-example",
    statement="Sorting by the probability of coming first can give a ranking that has probability "
    "0 and is optimal for none of the seven distances.",
    source="HF section 2.2",
    evidence="witness",
    method="The paper's distribution, with each risk and each least risk by brute force.",
    sizes=range(3, 4),
    check=check_top_label_example,
)
