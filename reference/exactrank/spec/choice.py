"""HF section 6: rankings that find the target label soon, by sorting and by iterated choice."""

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction

from exactrank import checks
from exactrank.distribution import Distribution, distribution_of, require_distribution
from exactrank.optima import Optima
from exactrank.ranking import MAX_ENUMERATED_LABELS, L, Ranking, enumerable
from exactrank.relation import Relation, exact_labels_of
from exactrank.scalar import Exact, S, total

__all__ = ["sort_by_probability", "sort_by_probability_over_cost", "condition"]
__all__ += ["iterated_choice", "couple", "ric_p"]


def sort_by_probability(probabilities: Distribution[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing `probabilities`: the least position error, HF Theorem 3."""
    require_distribution(probabilities)
    return Optima.from_scores(dict(probabilities.items()))


def sort_by_probability_over_cost(
    probabilities: Distribution[L, Fraction], costs: Mapping[L, Exact]
) -> Optima[L]:
    """Every ranking by decreasing p / c, for costs c > 0. These minimise the search cost.

    `probabilities` holds each label's p, and `costs` its c, the cost of trying it.
    """
    require_distribution(probabilities)
    c = checks.positive_costs(costs, probabilities.outcomes)
    return Optima.from_scores({label: p / c[label] for label, p in probabilities.items()})


def condition(probabilities: Distribution[L, S], *, without: L) -> Distribution[L, S]:
    """The `probabilities` of the other labels, given that `without` is not the target, HF (19)."""
    checks.can_be_ruled_out(without, probabilities)
    rest = 1 - probabilities.probability(without)
    return distribution_of({a: p / rest for a, p in probabilities.items() if a != without})


def iterated_choice(
    labels: Iterable[L],
    choose: Callable[[tuple[L, ...]], Collection[L]],
    *,
    max_labels: int = MAX_ENUMERATED_LABELS,
) -> Optima[L]:
    """RIC, HF Algorithm 1: choose a best label, remove it, and choose again.

    `choose` gets those of the `labels` that remain and returns all that tie for best. Each is
    followed, and every ranking that comes of it is returned. More than `max_labels` labels are
    refused.
    """

    def choose_next(chosen: tuple[L, ...], remaining: tuple[L, ...]) -> list[tuple[L, ...]]:
        return [
            (*chosen, best, *[label for label in remaining if label != best])
            for best in checks.choice(choose, remaining)
        ]

    listed = enumerable(labels, max_labels)
    orders = [listed]
    for k in range(len(listed) - 1):  # the first k labels of each order are chosen
        orders = [after for order in orders for after in choose_next(order[:k], order[k:])]
    return Optima.from_rankings(map(Ranking.from_order, orders), labels=listed)


def couple(relation: Relation[L, Fraction]) -> Distribution[L, Fraction]:
    """Pairwise coupling: the one p that sums to 1 and solves HF (21).

    For each label a, (m - 1) p(a) = Σ R(a, b) (p(a) + p(b)), over the other labels b. R is the
    `relation`, and p is returned as a distribution over its labels.
    """
    labels = exact_labels_of(relation)
    m = len(labels)

    def excess(a: L, p: Mapping[L, int]) -> Fraction:
        """The right side of a's equation, less the left."""
        return total(relation[a, b] * (p[a] + p[b]) for b in labels if b != a) - (m - 1) * p[a]

    # That is linear in p, so the coefficient of p(c) is its value where c alone has p = 1.
    units = [{b: int(b == c) for b in labels} for c in labels]
    equations = [[*[excess(a, unit) for unit in units], Fraction(0)] for a in labels]
    sums_to_one = [Fraction(1)] * (m + 1)
    solution = _solve([*equations, sums_to_one], m)
    return distribution_of({a: solution[i] for i, a in enumerate(labels)})


def _solve(equations: list[list[Fraction]], unknowns: int) -> list[Fraction]:
    """Gauss-Jordan elimination. A row holds an equation's coefficients, then its right side."""
    rows = equations
    for k in range(unknowns):
        candidates = [row for row in rows[k:] if row[k] != 0]
        pivot = [x / candidates[0][k] for x in candidates[0]]
        cleared = [[x - row[k] * pivot[j] for j, x in enumerate(row)] for row in rows]
        rows = [*cleared[:k], pivot, *cleared[k:]]
    return [row[unknowns] for row in rows[:unknowns]]


def ric_p(relation: Relation[L, Fraction], *, max_labels: int = MAX_ENUMERATED_LABELS) -> Optima[L]:
    """RIC-P, HF section 6.4: each round solves (21) for the labels that remain, and takes the top.

    This is not a sort by the first solution: removing a label can reorder the others. Ties are
    all followed, so a `relation` on more than `max_labels` labels is refused.
    """

    def likeliest(remaining: tuple[L, ...]) -> list[L]:
        p = couple(relation.restricted_to(remaining)).probability
        return [a for a in remaining if all(p(a) >= p(b) for b in remaining)]

    return iterated_choice(exact_labels_of(relation), likeliest, max_labels=max_labels)
