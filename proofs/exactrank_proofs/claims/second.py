"""Second definitions, so that no function of the library is compared with itself.

They are for what `spec` has no function for, cannot do for many labels, or is itself the library's
only code for. Each takes another route than `spec`, and checks no input. A relation is returned as
a dict by pairs, and a distribution as a dict by outcomes.
"""

import math
from bisect import bisect, bisect_left, insort
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, takewhile
from typing import TypeAlias

import exactrank
from exactrank import Distribution, Optima, Ranking, Relation, spec
from exactrank.distribution import T
from exactrank.scalar import Exact
from exactrank_proofs import checker
from exactrank_proofs.implementation import Loss, Order

Pairs: TypeAlias = Mapping[tuple[int, int], Exact]


def _true_positions(predicted: Order, true: Order) -> tuple[int, ...]:
    at = {label: i for i, label in enumerate(true.order)}
    return tuple(at[label] for label in predicted.order)


def _by_checker(name: str) -> Loss[Order]:
    return lambda predicted, true: checker.LOSSES[name](_true_positions(predicted, true))


spearman, footrule = _by_checker("spearman"), _by_checker("footrule")
hamming, zero_one = _by_checker("hamming"), _by_checker("zero_one")


def kendall(predicted: Order, true: Order) -> int:
    """The labels that insertion sort passes."""
    placed: list[int] = []
    passed = 0
    for at in _true_positions(predicted, true):
        passed += len(placed) - bisect(placed, at)
        insort(placed, at)
    return passed


def cayley(predicted: Order, true: Order) -> int:
    """Each swap sends one label to its true place."""
    t, swaps = list(_true_positions(predicted, true)), 0
    for i in range(len(t)):
        while (j := t[i]) != i:
            t[i], t[j], swaps = t[j], j, swaps + 1
    return swaps


def ulam(predicted: Order, true: Order) -> int:
    """All labels move but those of a longest common subsequence."""
    longest: dict[int, int] = {}  # by the true position at which the subsequence ends
    for end in _true_positions(predicted, true):
        longest[end] = 1 + max((n for at, n in longest.items() if at < end), default=0)
    return len(true) - max(longest.values())


def position_error(predicted: Order, target: int) -> int:
    return predicted.order.index(target) + 1


def normalized_position_error(predicted: Order, target: int) -> Fraction:
    return Fraction(predicted.order.index(target), len(predicted) - 1)


def weighted_position_error(predicted: Order, target: int, weights: Sequence[Exact]) -> Exact:
    return weights[predicted.order.index(target)]


def top_k(predicted: Order, target: int, k: int) -> int:
    return int(target not in predicted.order[:k])


def search_cost(predicted: Order, target: int, costs: Mapping[int, Exact]) -> Exact:
    return sum((costs[a] for a in takewhile(target.__ne__, predicted.order)), costs[target])


def first_target_error(predicted: Order, targets: Collection[int]) -> int:
    return [a in targets for a in predicted.order].index(True)


def last_target_error(predicted: Order, targets: Collection[int]) -> int:
    below = [a in targets for a in reversed(predicted.order)].index(True)
    return len(predicted) - len(targets) - below


def expected_loss(p: Distribution[T], loss: Loss[T], predicted: Order) -> Exact:
    return sum(x * loss(predicted, y) for y, x in p.items())


def risk_minimizers(p: Distribution[T], loss: Loss[T], labels: Iterable[int] = ()) -> Optima[int]:
    first = p.outcomes[0]
    orders = permutations(first.order if isinstance(first, Ranking) else labels)
    risks = {s: expected_loss(p, loss, s) for s in map(Ranking.from_order, orders)}
    return Optima.from_rankings(_best(risks, min))


def _best(values: Mapping[T, Exact], pick: Callable[[Iterable[Exact]], Exact]) -> list[T]:
    best = pick(values.values())
    return [key for key, value in values.items() if value == best]


def marginals(p: Distribution[Order]) -> Pairs:
    """Count the votes of whole voters."""
    voters = math.lcm(*(x.denominator for _, x in p.items()))
    wins = dict.fromkeys(permutations(p.outcomes[0].order, 2), 0)
    for true, x in p.items():
        count = int(x * voters)
        for pair in combinations(true.order, 2):
            wins[pair] += count
    return {pair: Fraction(count, voters) for pair, count in wins.items()}


def top_label_distribution(p: Distribution[Order]) -> Mapping[int, Exact]:
    first = dict.fromkeys(p.outcomes[0].order, Fraction(0))
    for true, x in p.items():
        first[true.order[0]] += x
    return first


def relation_from_pairs(pairs: Pairs) -> Pairs:
    return {**pairs, **{(b, a): 1 - r for (a, b), r in pairs.items()}}


def plackett_luce(weights: Mapping[int, Fraction]) -> tuple[Fraction, Pairs]:
    """The probability of the labels in rising order, and the marginals."""
    pairs = {(a, b): weights[a] / (weights[a] + weights[b]) for a, b in permutations(weights, 2)}
    return spec.plackett_luce_probability(weights, sorted(weights)), pairs


def _sort(scores: Mapping[int, Exact]) -> Optima[int]:
    """The library sees only small whole numbers, on which `theorem-1` tries every weak order."""
    rising = sorted(scores.values())
    return Optima.from_scores({a: bisect_left(rising, x) for a, x in scores.items()})


def weighted_votes(r: Relation[int]) -> Mapping[int, Exact]:
    """One vote for each duel, less the share that the other label takes."""
    return {a: len(r.labels) - 1 - sum(r[b, a] for b in r.labels if b != a) for a in r.labels}


def weighted_voting(r: Relation[int]) -> Optima[int]:
    return _sort(weighted_votes(r))


def hard_votes(r: Relation[int]) -> Mapping[int, Exact]:
    """Half a vote for each duel that is not lost, and another if it is won."""
    halves = Counter(a for a, b in permutations(r.labels, 2) if r[a, b] >= r[b, a])
    halves.update(a for a, b in permutations(r.labels, 2) if r[a, b] > r[b, a])
    return {a: Fraction(halves[a], 2) for a in r.labels}


def copeland(r: Relation[int]) -> Optima[int]:
    return _sort(hard_votes(r))


def margin(r: Relation[int]) -> Exact:
    return min(abs(r[a, b] - r[b, a]) for a, b in combinations(r.labels, 2)) / 2


def kendall_risk(r: Relation[int], predicted: Order) -> Exact:
    """All pairs, less the concordant ones."""
    return math.comb(len(predicted), 2) - sum(r[a, b] for a, b in combinations(predicted.order, 2))


def kemeny(r: Relation[int]) -> Optima[int]:
    """An optimum is a best first label, and then an optimum of the others."""
    scale = math.lcm(*(r[pair].denominator for pair in combinations(r.labels, 2)))
    cost = {(a, b): int(r[b, a] * scale) for a, b in permutations(r.labels, 2)}

    @cache
    def risks(labels: tuple[int, ...]) -> dict[int, int]:
        """For each label, the least risk of the orders that start with it."""
        others = {a: tuple(b for b in labels if b != a) for a in labels}
        return {
            a: sum(cost[a, b] for b in rest) + min(risks(rest).values(), default=0)
            for a, rest in others.items()
        }

    return exactrank.iterated_choice(r.labels, lambda labels: _best(risks(labels), min))


def sort_by_probability(p: Distribution[int]) -> Optima[int]:
    return _sort(dict(p.items()))


def sort_by_probability_over_cost(p: Distribution[int], costs: Mapping[int, Exact]) -> Optima[int]:
    return _sort({a: x / costs[a] for a, x in p.items()})


def condition(p: Distribution[int], without: int) -> Mapping[int, Exact]:
    rest = {a: x for a, x in p.items() if a != without}
    mass = sum(rest.values())
    return {a: x / mass for a, x in rest.items()}


def coupling_system(r: Relation[int]) -> list[list[Exact]]:
    m, votes = len(r.labels), weighted_votes(r)
    return [[m - 1 - votes[a] if a == b else -r[a, b] for b in r.labels] for a in r.labels]


def ric_p(r: Relation[int]) -> Optima[int]:
    """From the library's `couple` and `iterated_choice`, each of which is held to `spec`."""

    def likeliest(labels: tuple[int, ...]) -> list[int]:
        return _best(dict(exactrank.couple(r.restricted_to(labels)).items()), max)

    return exactrank.iterated_choice(r.labels, likeliest)
