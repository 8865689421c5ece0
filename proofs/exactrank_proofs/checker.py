"""The independent checker of exactrank's certificates: python checker.py FILE...

This file needs only the standard library, and runs when copied out alone. It defines the losses
afresh, works out what must be shown from a certificate's `claim` and `m`, and evaluates nothing.
Exit status: 0 if all are valid, 1 if one is invalid, 2 if a file cannot be read or is past a limit.

Labels are 0, ..., m - 1. An order lists them best first. Risk is linear in the distribution, so an
identity that holds for each single outcome holds in expectation under every distribution.

To audit one kind of certificate, find its function in `CHECKS`, and read sections 1, 2 and its own.
"""

import hashlib
import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, combinations_with_replacement, pairwise, permutations, product
from operator import mul
from typing import Any

VERSION = 1
MAX_BYTES = 64_000_000
MAX_DEPTH = 100
MAX_DIGITS = 4_000  # in a number, and in the common denominator of a list of numbers
MAX_BITS = 2**30  # in a list of numbers or a relation, over its common denominator
MAX_EVALUATIONS = 5_000_000  # of a loss, for one witness or for all mixtures
MAX_STEPS = 90_000_000  # in checking the parts of a Kemeny certificate
VERDICTS = ("valid", "INVALID", "UNREADABLE")  # by exit status

Fields = dict[str, Any]  # a JSON object, of which nothing is trusted
Order = tuple[int, ...]
Outcome = tuple[int, ...]  # what is true: an order, or the target labels
Number = int | Fraction
Loss = Callable[[Order, Outcome], Number]


class Invalid(ValueError):
    """The certificate does not prove its claim."""


class Unreadable(ValueError):
    """The file is no certificate of this version, or is past a limit."""


def require(holds: object, failure: str) -> None:
    if not holds:
        raise Invalid(failure)


def within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Unreadable(f"{what}: past the limit of {limit:,}")


# 1. Reading the fields of a certificate.


def whole(value: object) -> int:
    if type(value) is not int:
        raise Invalid(f"a whole number is expected, not {value!a:.40}")
    return value


def number(value: object) -> Fraction:
    if type(value) is int:
        return Fraction(value)
    if not isinstance(value, str):
        raise Invalid('a number such as "3/4" is expected')
    within(len(value), MAX_DIGITS, "characters in a number")
    require(re.fullmatch("-?[0-9]+(/[1-9][0-9]*)?", value), f"{value[:20]!a} is not a number")
    return Fraction(*map(int, value.split("/")))


def listed(value: object, length: int | None = None) -> list[Any]:
    if not isinstance(value, list) or length not in (None, len(value)):
        raise Invalid("a list is expected" if length is None else f"a list of {length} is expected")
    return value


def integers(values: object, length: int) -> tuple[list[int], int]:
    """A list of numbers, as numerators and their common denominator, which is called the scale."""
    numbers, scale = [number(value) for value in listed(values, length)], 1
    for denominator in {x.denominator for x in numbers}:
        scale = math.lcm(scale, denominator)
        within(scale.bit_length() * 3 // 10, MAX_DIGITS, "digits in a common denominator")
    within(length * scale.bit_length(), MAX_BITS, "bits in a scaled list of numbers")
    return [x.numerator * (scale // x.denominator) for x in numbers], scale


def order(value: object, m: int) -> Order:
    labels = tuple(map(whole, listed(value, m)))
    require(sorted(labels) == list(range(m)), "an order is no permutation")
    return labels


def targets(value: list[object], m: int) -> Outcome:
    labels = set(map(whole, value))
    require(0 < len(labels) == len(value) and labels <= set(range(m)), "a set of targets is wrong")
    return tuple(sorted(labels))


@cache
def orders(m: int) -> list[Order]:
    """All m! orders, lexicographically. The first is 0, 1, 2, ..."""
    return list(permutations(range(m)))


def cases(certificate: Fields, m: int) -> Iterator[tuple[Order, Fields]]:
    """The cases, of which there must be one for each order."""
    given = listed(certificate["cases"], len(orders(m)))
    require([order(case["order"], m) for case in given] == orders(m), "an order has no case")
    return zip(orders(m), given, strict=True)


def distribution(entries: list[Fields], m: int, field: str) -> tuple[dict[Outcome, int], int]:
    """The weight of each outcome, and the scale. The `field` is "order" or "targets"."""
    outcomes = [(order if field == "order" else targets)(entry[field], m) for entry in entries]
    require(len(set(outcomes)) == len(outcomes), "an outcome is listed twice")
    weights, scale = integers([entry["probability"] for entry in entries], len(outcomes))
    require(sum(weights) == scale and min(weights) >= 0, "the probabilities are no distribution")
    return dict(zip(outcomes, weights, strict=True)), scale


# 2. Definitions. A named loss is a function of t, where t[i] is the true position of the label
# predicted at position i, from 0. So none depends on the labels' names.


def discordant(t: Order) -> list[tuple[int, int]]:
    return [(i, j) for i, j in combinations(range(len(t)), 2) if t[i] > t[j]]


def swap(t: Order, i: int, j: int) -> Order:
    return tuple(t[j] if k == i else t[i] if k == j else x for k, x in enumerate(t))


def move(t: Order, i: int, j: int) -> Order:
    rest = t[:i] + t[i + 1 :]
    return (*rest[:j], t[i], *rest[j:])


@cache
def fewest(edit: Callable[[Order, int, int], Order], m: int) -> dict[Order, int]:
    """The fewest edits that reach each order from 0, 1, 2, ..., by breadth-first search."""
    steps, queue = {orders(m)[0]: 0}, [orders(m)[0]]
    for t in queue:
        for edited in (edit(t, i, j) for i, j in permutations(range(m), 2)):
            if edited not in steps:
                steps[edited] = steps[t] + 1
                queue.append(edited)
    return steps


LOSSES: dict[str, Callable[[Order], Number]] = {
    "spearman": lambda t: sum((x - i) ** 2 for i, x in enumerate(t)),
    "footrule": lambda t: sum(abs(x - i) for i, x in enumerate(t)),
    "kendall": lambda t: len(discordant(t)),
    "cayley": lambda t: fewest(swap, len(t))[t],
    "ulam": lambda t: fewest(move, len(t))[t],
    "hamming": lambda t: sum(x != i for i, x in enumerate(t)),
    "zero_one": lambda t: int(t != tuple(sorted(t))),
    "chebyshev": lambda t: max(abs(x - i) for i, x in enumerate(t)),
    "squared_kendall": lambda t: len(discordant(t)) ** 2,
    "true_position_of_predicted_top": lambda t: t[0] + 1,
    "predicted_position_of_true_top": lambda t: t.index(0) + 1,
    "kendall_by_predicted_position": lambda t: sum(Fraction(1, i + 1) for i, _ in discordant(t)),
    "kendall_by_true_position": lambda t: sum(Fraction(1, t[j] + 1) for _, j in discordant(t)),
    "descents": lambda t: sum(j == i + 1 for i, j in discordant(t)),
    "ap": lambda t: sum(Fraction(1, j) for _, j in discordant(t)),
}


def true_positions(predicted: Order, true: Order) -> Order:
    return tuple(map(true.index, predicted))


def named(name: str, m: int) -> Loss:
    values = {t: LOSSES[name](t) for t in orders(m)}
    return lambda predicted, true: values[true_positions(predicted, true)]


def stated_loss(certificate: Fields, m: int) -> tuple[str, Loss, int]:
    """The name of a certificate's loss, the loss times a whole number, and that number."""
    given, n = certificate["loss"], len(orders(m))
    if isinstance(given, str):
        require(given in LOSSES, f"there is no loss {given[:40]!a}")
        return given, named(given, m), 1
    entries = [x for row in listed(given["table"], n) for x in listed(row, n)]
    table, unit = integers(entries, n * n)
    digest = hashlib.sha256(" ".join(map(str, entries)).encode()).hexdigest()
    require(given["sha256"] == digest, "the table is not the one that its digest names")
    at = {predicted: i for i, predicted in enumerate(orders(m))}
    name = f"the tabulated loss {digest}"
    return name, lambda predicted, true: table[at[predicted] * n + at[true]], unit


def risks(loss: Loss, weights: dict[Outcome, int], m: int) -> dict[Order, Number]:
    """The risk of every order, times the scale of the weights."""
    within(len(weights) * len(orders(m)), MAX_EVALUATIONS, "evaluations of the loss")
    return {s: sum(weight * loss(s, true) for true, weight in weights.items()) for s in orders(m)}


def before(true: Order) -> list[bool]:
    """Whether a comes before b, for each pair a < b. The means are the pairwise probabilities."""
    return [true.index(a) < true.index(b) for a, b in combinations(range(len(true)), 2)]


def vote_gaps(true: Order) -> list[int]:
    """S(k) - S(k + 1) for each label k, where S counts the labels that one comes before."""
    return [a - b for a, b in pairwise(len(true) - 1 - true.index(k) for k in range(len(true)))]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(mul, left, right))


# 3. The theorems. From here on, the function of each claim returns what it has established.


def require_sorting(certificate: Fields, m: int, loss: Loss, gaps: dict[Order, list[int]]) -> None:
    """Farkas multipliers. Name the labels by falling score, so that no expected gap is negative.

    An order's excess risk is a combination of the gaps, positive on those that it moves a label
    across. So it is 0 if all those gaps are 0, which is to say that the order is sorted too.
    """
    sorted_loss = {true: loss(orders(m)[0], true) for true in gaps}
    for predicted, case in cases(certificate, m):
        multipliers, scale = integers(case["multipliers"], m - 1)
        for k, x in enumerate(multipliers):
            crosses = max(predicted[: k + 1]) > k
            require(x > 0 if crosses else x == 0, f"wrong sign at {predicted}")
        failure = f"the identity for {predicted} is false"
        for true in gaps:
            excess = loss(predicted, true) - sorted_loss[true]
            require(scale * excess == dot(multipliers, gaps[true]), failure)


def theorem_1(certificate: Fields, m: int) -> str:
    gaps = {true: vote_gaps(true) for true in orders(m)}
    require_sorting(certificate, m, named("spearman", m), gaps)
    return "for every distribution, the orders by weighted votes are the optima of Spearman risk"


def theorem_2(certificate: Fields, m: int) -> str:
    kendall, pairs = named("kendall", m), {true: before(true) for true in orders(m)}
    for predicted, case in cases(certificate, m):
        # If a is predicted before b, the term R(b, a) is 1 - R(a, b); otherwise it is R(a, b).
        constant, signs = sum(pairs[predicted]), [-1 if x else 1 for x in pairs[predicted]]
        stated = map(number, [case["constant"], *listed(case["coefficients"], len(signs))])
        require(list(stated) == [constant, *signs], f"the formula for {predicted} is not (17)")
        holds = (kendall(predicted, true) == constant + dot(signs, pairs[true]) for true in pairs)
        require(all(holds), f"the identity for {predicted} is false")
    return "for every distribution, Kendall risk is the sum of R(b, a) over a predicted before b"


def theorem_3(certificate: Fields, m: int) -> str:
    gaps: dict[Outcome, list[int]]
    gaps = {(y,): [(y == k) - (y == k + 1) for k in range(m - 1)] for y in range(m)}
    require_sorting(certificate, m, lambda predicted, true: predicted.index(true[0]) + 1, gaps)
    return "for every distribution, the orders by probability are the optima of position error"


# 4. Worst cases: multipliers bound one from above, and a distribution reaches the bound.
#
# Name the labels so that a rule's answer is 0, 1, 2, ... Whether the rule may give it depends on
# the means of some `signs`, which are functions of the true order: it may if the signs whose mean
# is not negative are just those of one of its `cones`.

Signs = dict[Order, list[int]]
Rule = tuple[Signs, list[set[int]]]


def voting_rule(m: int) -> Rule:
    """The votes fall."""
    return {true: vote_gaps(true) for true in orders(m)}, [set(range(m - 1))]


def kemeny_rule(m: int) -> Rule:
    """No other order has less Kendall risk."""
    kendall, (answer, *others) = named("kendall", m), orders(m)
    signs = {t: [int(kendall(s, t) - kendall(answer, t)) for s in others] for t in orders(m)}
    return signs, [set(range(len(others)))]


def copeland_rule(m: int) -> Rule:
    """The signs are the margins of a over b. A cone is a pattern of wins, draws and losses.

    By McGarvey's theorem every pattern occurs, so each point on a cone's boundary is approached.
    """
    duels, pairs, cones = list(permutations(range(m), 2)), list(combinations(range(m), 2)), []
    for results in product((1, 0, -1), repeat=len(pairs)):
        margin = dict(zip(pairs, results, strict=True))
        margin |= {(b, a): -margin[a, b] for a, b in pairs}
        scores = [sum(margin.get((a, b), 0) for b in range(m)) for a in range(m)]
        if scores == sorted(scores, reverse=True):
            cones.append({k for k, duel in enumerate(duels) if margin[duel] >= 0})
    return {t: [1 if t.index(a) < t.index(b) else -1 for a, b in duels] for t in orders(m)}, cones


# For each aggregator, its rule and the greatest m that is accepted.
RULES = {
    "weighted-voting": (voting_rule, 5),
    "copeland": (copeland_rule, 4),
    "kemeny": (kemeny_rule, 4),
}


def renamed(signs: Signs, answer: Order) -> Signs:
    """The signs for any answer."""
    return {true: signs[true_positions(true, answer)] for true in signs}


def slacks(
    loss: Loss, unit: int, signs: Signs, answer: Order, rival: Order, numbers: list[object]
) -> tuple[list[Number], int]:
    """The `numbers` are a factor, an addend and the multipliers. At each true order, the slack is
    factor · loss(rival) + addend - loss(answer) - Σ multiplier · sign.

    None is negative. So where no sign with a multiplier has a negative mean, the answer's risk is
    at most factor · the rival's + addend. Returns the slacks times a scale, and the scale.
    """
    (factor, addend, *multipliers), scale = integers(numbers, 2 + len(signs[answer]))
    found = [
        factor * loss(rival, true)
        - scale * loss(answer, true)
        + unit * (addend - dot(multipliers, signs[true]))
        for true in signs
    ]
    require(all(x >= 0 for x in (*multipliers, *found)), f"wrong sign at {rival}")
    return found, scale * unit


def witnessed(
    entries: list[Fields], loss: Loss, rule: Rule, answer: Order
) -> tuple[Fraction, Fraction, bool]:
    """The answer's risk, the least, and whether the rule gives the answer here, or only nearby."""
    signs, cones = renamed(rule[0], answer), rule[1]
    weights, scale = distribution(entries, len(answer), "order")
    means = (
        dot(list(weights.values()), sign) for sign in zip(*(signs[t] for t in weights), strict=True)
    )
    held = {k for k, mean in enumerate(means) if mean >= 0}
    require(any(cone <= held for cone in cones), "the rule does not give the witness's answer")
    risk = risks(loss, weights, len(answer))
    return Fraction(risk[answer], scale), Fraction(min(risk.values()), scale), held in cones


def borda(certificate: Fields, m: int) -> str:
    loss, rule = named("kendall", m), voting_rule(m)
    voted, ratio = orders(m)[0], certificate["ratio"]
    require(number(ratio) <= 5, "the ratio is above 5")
    for rival, case in cases(certificate, m):
        numbers = [ratio, 0, *listed(case["multipliers"])]
        found, scale = slacks(loss, 1, rule[0], voted, rival, numbers)
        stated = [number(x) * scale for x in listed(case["slacks"])]
        require(stated == found, f"the identity for {rival} is false")
    risk, least, _ = witnessed(certificate["distribution"], loss, rule, voted)
    require(risk == number(ratio) * least > 0, "the ratio is not attained")
    return (
        f"the worst ratio of weighted voting's Kendall risk to the least is exactly {number(ratio)}"
    )


def require_bounds(
    bounds: list[Fields], loss: Loss, unit: int, rule: Rule, m: int, line: list[object]
) -> None:
    """For each answer, rival and cone, some bound has multipliers only on that cone's signs.

    The `line` is the factor and the addend that all bounds share.
    """
    (signs, cones), everything = rule, orders(m)
    within(len(bounds) * len(everything), MAX_EVALUATIONS, "evaluations of the loss")
    pairs = product(everything, repeat=2)
    ignores_names = all(loss(s, t) == loss(everything[0], true_positions(t, s)) for s, t in pairs)
    answers = everything[:1] if ignores_names else everything
    signs_for = {answer: renamed(signs, answer) for answer in answers}
    left = dict.fromkeys(product(answers, everything), cones)  # the cones that have no bound yet
    for bound in bounds:
        answer, rival = order(bound["answer"], m), order(bound["rival"], m)
        require(answer in signs_for, "a loss that ignores names has bounds for one answer only")
        multipliers = listed(bound["multipliers"])
        found, scale = slacks(loss, unit, signs_for[answer], answer, rival, [*line, *multipliers])
        at_answer = found[everything.index(answer)]
        require(number(bound["slack"]) * scale == at_answer, f"the slack for {rival} is wrong")
        used = {k for k, x in enumerate(multipliers) if number(x)}
        left[answer, rival] = [cone for cone in left[answer, rival] if not used <= cone]
    require(not any(left.values()), "a case has no bound")


def worst_case(certificate: Fields, m: int) -> str:
    """A witness reaches each value, and no answer exceeds it against any rival. 0 / 0 is 1."""
    aggregator, found = certificate["aggregator"], []
    require(aggregator in RULES, f"there is no aggregator {aggregator!a:.40}")
    within(m, RULES[aggregator][1], "labels in a certificate of this claim")
    rule, (name, loss, unit) = RULES[aggregator][0](m), stated_loss(certificate, m)
    # A loss that can be negative has no ratio.
    has_ratio = all(loss(s, t) >= 0 for s, t in product(orders(m), repeat=2))
    require(has_ratio or certificate["ratio"] is None, "the loss can be negative")
    for measure in ("ratio", "regret") if has_ratio else ("regret",):
        value, proof = certificate[measure], certificate[f"{measure}_proof"]
        answer, bounds = order(proof["answer"], m), listed(proof["bounds"])
        risk, least, attained = witnessed(proof["distribution"], loss, rule, answer)
        if measure == "regret":
            require(risk - least == number(value) * unit, "the witness has another regret")
            require_bounds(bounds, loss, unit, rule, m, [1, value])
        elif value == "inf":
            require(least == 0 < risk, "the witness has a finite ratio")
        else:
            reached = risk == number(value) * least and (least > 0 or number(value) == 1)
            require(reached, "the witness has another ratio")
            require_bounds(bounds, loss, unit, rule, m, [value, 0])
        found.append(f"the {measure} {value} ({'attained' if attained else 'a supremum'})")
    return f"the worst case of {aggregator} under {name} is exactly {' and '.join(found)}"


# 5. What marginals cannot do: two distributions have the same, and no order is optimal for both.


def require_witnesses(witnesses: object, m: int, loss: Loss, field: str, unit: int = 1) -> None:
    marginals, optima = [], []
    for witness in listed(witnesses, 2):
        weights, scale = distribution(witness["distribution"], m, field)
        events = [before(y) if field == "order" else [a in y for a in range(m)] for y in weights]
        sums = (dot(list(weights.values()), event) for event in zip(*events, strict=True))
        marginals.append([Fraction(x, scale) for x in sums])
        risk = risks(loss, weights, m)
        least = min(risk.values())
        optima.append([predicted for predicted in risk if risk[predicted] == least])
        require(number(witness["risk"]) == Fraction(least, scale * unit), "a least risk is wrong")
        require([order(s, m) for s in witness["optima"]] == optima[-1], "the optima are wrong")
    require(marginals[0] == marginals[1], "the marginals differ")
    require(not set(optima[0]) & set(optima[1]), "the distributions share an optimum")


def not_minimizable(certificate: Fields, m: int) -> str:
    name, loss, unit = stated_loss(certificate, m)
    require_witnesses(certificate["witnesses"], m, loss, "order", unit)
    return f"no function of the pairwise probabilities always minimises {name}"


def negative(name: str, certificate: Fields, m: int) -> str:
    return not_minimizable(certificate | {"loss": name}, m)


def non_targets_above(last: bool, predicted: Order, true: Outcome) -> int:
    position = (max if last else min)(map(predicted.index, true))
    return len(set(predicted[:position]) - set(true))


def multilabel(certificate: Fields, m: int) -> str:
    for name, last in (("first_target_error", False), ("last_target_error", True)):
        require_witnesses(certificate[name], m, partial(non_targets_above, last), "targets")
    return "no function of the labels' marginals always minimises either multilabel loss"


# 6. What marginals can do.


def minimizable(certificate: Fields, m: int) -> str:
    """Up to offsets that all orders share, an order's loss is a weighted count of discordant pairs.

    Or else a mixture of such orders is never worse than it, and so one of them is as good.
    """
    name, loss, unit = stated_loss(certificate, m)
    offsets, offset_scale = integers(certificate["offsets"], len(orders(m)))
    mixtures = {s: case["mixture"] for s, case in cases(certificate, m) if "mixture" in case}
    evaluations = sum(map(len, mixtures.values())) * len(orders(m))
    within(evaluations, MAX_EVALUATIONS, "evaluations of the loss")
    pairs = list(combinations(range(m), 2))
    terms = {t: [1, *(t[i] > t[j] for i, j in pairs)] for t in orders(m)}  # 1 is for the constant
    for predicted, case in cases(certificate, m):
        failure = f"the case of {predicted} is false"
        if predicted in mixtures:
            mixture, scale = distribution(case["mixture"], m, "order")
            plain = mixtures.keys().isdisjoint(mixture)
            require(plain, f"the mixture for {predicted} has an order with no weights")
            for true in orders(m):
                mixed_loss = sum(weight * loss(other, true) for other, weight in mixture.items())
                require(mixed_loss <= scale * loss(predicted, true), failure)
        else:
            stated = [case["constant"], *listed(case["weights"], len(pairs))]
            weights, scale = integers(stated, len(stated))
            for true, offset in zip(orders(m), offsets, strict=True):
                count = dot(weights, terms[true_positions(predicted, true)])
                # loss / unit = offset / offset_scale + count / scale, with the fractions cleared
                left = loss(predicted, true) * offset_scale * scale
                require(left == unit * (offset * scale + count * offset_scale), failure)
    return f"for every distribution, the pairwise probabilities suffice to minimise {name}"


# 7. Kemeny's rule. cost[a][b] is what putting a before b adds to the risk: R(b, a) times a scale.


def kemeny(certificate: Fields, m: int) -> str:
    """The order falls into parts, each optimal in itself, with no majority against their order."""
    cost, scale = costs(certificate, m)
    ranked, parts = order(certificate["order"], m), listed(certificate["parts"])
    sizes = [whole(part["size"]) for part in parts]
    require(min(sizes) > 0 and sum(sizes) == m, "the parts do not cover the labels")
    sized = list(zip(sizes, parts, strict=True))
    steps = sum(k * k * len(part["tree"]) if "tree" in part else k * 2**k for k, part in sized)
    within(steps * (1 + scale.bit_length() // 1000), MAX_STEPS, "steps in checking the parts")
    risk = Fraction(sum(cost[a][b] for a, b in combinations(ranked, 2)), scale)
    # Decimal prints a whole number of any length, which str refuses to do.
    printed = f"{Decimal(risk.numerator)}/{Decimal(risk.denominator)}".removesuffix("/1")
    require(certificate["risk"] == printed, "the risk is wrong")
    later = ranked
    for size, part in sized:
        block, later = later[:size], later[size:]
        in_order = all(cost[a][b] <= cost[b][a] for a in block for b in later)
        require(in_order, "a majority is against the order of the parts")
        # The costs of two orders differ by a multiple of the step, so a better one saves that much.
        step = math.gcd(*(cost[a][b] - cost[b][a] for a, b in combinations(block, 2))) or 1
        better = sum(cost[a][b] for a, b in combinations(block, 2)) - step
        bound = tree_bound(part, block, cost, scale) if "tree" in part else least_cost(block, cost)
        require(bound > better, "a better order is not ruled out")
    names = listed(certificate.get("labels", list(map(str, range(m)))), m)
    shown = " > ".join(quoted(names[a]) for a in ranked)
    return f"the order {shown} has the least Kendall risk under the relation, {printed}"


def quoted(name: str) -> str:
    return name if name.isascii() and name.isalnum() else json.dumps(name, ensure_ascii=False)


def costs(certificate: Fields, m: int) -> tuple[list[list[int]], int]:
    """The costs, and a scale that makes them and the trees' units whole."""
    rows = [[number(x) for x in listed(row, m)] for row in listed(certificate["relation"], m)]
    units, scale = [number(part["unit"]) for part in certificate["parts"] if "tree" in part], 1
    for denominator in {x.denominator for row in (*rows, units) for x in row}:
        scale = math.lcm(scale, denominator)
        within(max(m, 50) ** 2 * scale.bit_length(), MAX_BITS, "bits in the scaled relation")
    cost = [[row[a].numerator * (scale // row[a].denominator) for row in rows] for a in range(m)]
    for a, b in combinations_with_replacement(range(m), 2):
        both = cost[a][b], cost[b][a]
        require(min(both) >= 0 and sum(both) == scale * (a != b), "the relation is not reciprocal")
    return cost, scale


def least_cost(block: Order, cost: list[list[int]]) -> int:
    """Held and Karp's recursion: for each subset of the block, try each of its labels first."""

    def ahead_of(a: int, labels: Order) -> list[int]:
        """What a costs before each subset of these labels. A subset is a bit mask."""
        sums = [0]
        for b in labels:
            sums += [x + cost[a][b] for x in sums]
        return sums

    # To save memory, the first ten labels and the others each have a table of their own.
    tables = [(2**i, ahead_of(a, block[:10]), ahead_of(a, block[10:])) for i, a in enumerate(block)]
    least = [0]
    for subset in range(1, 2 ** len(block)):
        high, low = divmod(subset, 2**10)
        ways = (xs[low] + ys[high] + least[subset - bit] for bit, xs, ys in tables if subset & bit)
        least.append(min(ways))
    return least[-1]


def tree_bound(part: Fields, block: Order, cost: list[list[int]], scale: int) -> int:
    """Branch and bound: the least bound of a leaf, in a tree whose branches fix a pair both ways.

    Every order holds one of the pairs ab, bc and ca, so a multiplier can be taken off all three
    and paid once. Then each pair costs at least its cheaper direction, or its fixed one.
    """
    unit, bounds = int(scale * number(part["unit"])), []
    require(unit > 0, "the unit of the multipliers is not positive")
    pending: list[list[tuple[int, int]]] = [[]]  # the pairs fixed in each subtree still to come
    for node in listed(part["tree"]):
        fixed = pending.pop()
        if "branch" in node:
            a, b = map(whole, node["branch"])
            require(a != b and not {(a, b), (b, a)} & set(fixed), "a branch fixes no new pair")
            require(a in block and b in block, "a branch is not within its part")
            pending += [[*fixed, (b, a)], [*fixed, (a, b)]]
            continue
        rest, paid = {(a, b): cost[a][b] for a, b in permutations(block, 2)}, 0
        for *cycle, multiplier in listed(node["cycles"]):
            (a, b, c), y = map(whole, cycle), number(multiplier)
            require(y >= 0 and y.denominator == 1, "a multiplier is negative or not whole")
            require({(a, b), (b, c), (c, a)} <= rest.keys(), "a cycle is not within its part")
            paid += y.numerator * unit
            for pair in (a, b), (b, c), (c, a):
                rest[pair] -= y.numerator * unit
        rest |= {(b, a): rest[a, b] for a, b in fixed}
        bounds.append(paid + sum(min(rest[a, b], rest[b, a]) for a, b in combinations(block, 2)))
    require(not pending, "the tree leaves out a case")
    return min(bounds)


# 8. From a file to a verdict.

# For each claim, its check and the greatest m that is accepted.
CHECKS: dict[str, tuple[Callable[[Fields, int], str], int]] = {
    "theorem-1": (theorem_1, 7),
    "theorem-2": (theorem_2, 7),
    "theorem-3": (theorem_3, 7),
    "borda-approximation": (borda, 6),
    "worst-case": (worst_case, 5),
    "negative-zero-one": (partial(negative, "zero_one"), 7),
    "negative-footrule": (partial(negative, "footrule"), 7),
    "negative-hamming": (partial(negative, "hamming"), 7),
    "negative-cayley": (partial(negative, "cayley"), 7),
    "negative-ulam": (partial(negative, "ulam"), 7),
    "multilabel": (multilabel, 7),
    "not-minimizable": (not_minimizable, 6),
    "minimizable": (minimizable, 6),
    "kemeny": (kemeny, 1000),
}


def check_certificate(certificate: object) -> str:
    """Check a `certificate`, as `json` loads it, and return a sentence on what it establishes.

    Raises `Invalid` if it is no proof, and `Unreadable` if it is no certificate or is too large.
    """
    if not isinstance(certificate, dict) or not {"version", "claim"} <= certificate.keys():
        raise Unreadable("this is no certificate: it needs a version and a claim")
    version, claim = certificate["version"], certificate["claim"]
    if type(version) is not int:
        raise Unreadable(f"the version must be a whole number, not {version!a:.40}")
    # Version 2 of Kemeny's adds a note on the ballots, which plays no part in the proof.
    noted = claim == "kemeny" and isinstance(certificate.get("ballots"), dict)
    if version != VERSION and not (version == 2 and noted):
        known = f"only version {VERSION}, and version 2 of a Kemeny certificate with ballots"
        raise Unreadable(f"this is version {version}, and the checker reads {known}")
    try:
        require(claim in CHECKS, f"there is no claim {claim!a:.40}")
        (check, greatest), m = CHECKS[claim], whole(certificate["m"])
        require(m >= 1, "there are no labels")
        within(m, greatest, "labels in a certificate of this claim")
        return f"with m = {m} labels, {check(certificate, m)}"
    except (Invalid, Unreadable):
        raise
    except KeyError as error:
        raise Invalid(f"the field {error.args[0]!a} is missing") from error
    except (TypeError, IndexError, ValueError, AttributeError) as error:
        raise Invalid("a field has the wrong form") from error


def read(path: str) -> object:
    """The JSON in a file: UTF-8, 16 or 32, with or without a byte-order mark."""

    def integer(digits: str) -> int:
        within(len(digits), MAX_DIGITS, "characters in a number")
        return int(digits)

    def unambiguous(fields: list[tuple[str, object]]) -> Fields:
        if len(dict(fields)) < len(fields):
            raise Unreadable("an object has two fields of one name")
        return dict(fields)

    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        within(len(data), MAX_BYTES, "bytes in a certificate")
        document = json.loads(data, parse_int=integer, object_pairs_hook=unambiguous)
    except OSError as error:
        raise Unreadable(error.strerror) from error
    except (json.JSONDecodeError, UnicodeError) as error:
        raise Unreadable(f"this is not JSON: {error}") from error
    except RecursionError:
        raise Unreadable(f"levels of nesting: past the limit of {MAX_DEPTH}") from None
    level, depth = [document], 0
    while level := [x for x in level if isinstance(x, list | dict)]:
        within(depth := depth + 1, MAX_DEPTH, "levels of nesting")
        level = [y for x in level for y in (x.values() if isinstance(x, dict) else x)]
    return document


def check_file(path: str) -> tuple[int, str]:
    """The exit status for one file, and what it establishes or why it does not."""
    try:
        return 0, check_certificate(read(path))
    except Invalid as error:
        return 1, str(error)
    except Unreadable as error:
        return 2, str(error)


def main(paths: list[str]) -> int:
    if not paths or paths[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if paths else 2
    worst = 0
    for path in paths:
        status, message = check_file(path)
        print(
            f"{path!a}: {VERDICTS[status]}:", message.encode("ascii", "backslashreplace").decode()
        )
        worst = max(worst, status)
    return worst


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
