"""The independent checker of exactrank's certificates: python checker.py FILE...

This file needs only the standard library, and runs when copied out alone. It defines the losses
afresh, works out what must be shown from a certificate's `claim` and `m`, and evaluates nothing.
Exit status: 0 if all are valid, 1 if one is invalid, 2 if a file cannot be read or is past a limit.

Labels are 0, ..., m - 1. An order lists them best first. Risk is linear in the distribution, so an
identity that holds for each single outcome holds in expectation under every distribution.
"""

import hashlib
import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import combinations, combinations_with_replacement, pairwise, permutations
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

Order = tuple[int, ...]
Loss = Callable[[Order, Any], int]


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


# The fields of a certificate.


def whole(value: Any) -> int:
    if type(value) is not int:
        raise Invalid(f"a whole number is expected, not {value!a:.40}")
    return value


def number(value: Any) -> Fraction:
    if type(value) is int:
        return Fraction(value)
    require(isinstance(value, str), 'a number such as "3/4" is expected')
    within(len(value), MAX_DIGITS, "characters in a number")
    require(re.fullmatch("-?[0-9]+(/[1-9][0-9]*)?", value), f"{value[:20]!a} is not a number")
    return Fraction(value)


def listed(value: Any, length: int) -> list[Any]:
    require(isinstance(value, list) and len(value) == length, f"a list of {length} is expected")
    return list(value)


def integers(values: Any, length: int) -> tuple[list[int], int]:
    """A list of numbers, as numerators over their common denominator."""
    numbers, scale = [number(value) for value in listed(values, length)], 1
    for denominator in {x.denominator for x in numbers}:
        scale = math.lcm(scale, denominator)
        within(scale.bit_length() * 3 // 10, MAX_DIGITS, "digits in a common denominator")
    within(length * scale.bit_length(), MAX_BITS, "bits in a scaled list of numbers")
    return [x.numerator * (scale // x.denominator) for x in numbers], scale


def order(value: Any, m: int) -> Order:
    require(sorted(map(whole, listed(value, m))) == list(range(m)), "an order is no permutation")
    return tuple(value)


def targets(value: Any, m: int) -> frozenset[int]:
    labels = frozenset(map(whole, value))
    require(0 < len(labels) == len(value) and labels <= set(range(m)), "a set of targets is wrong")
    return labels


@cache
def orders(m: int) -> list[Order]:
    """All m! orders, lexicographically. The first is 0, 1, 2, ..."""
    return list(permutations(range(m)))


def cases(certificate: Any, m: int) -> Iterator[tuple[Order, Any]]:
    """The cases, of which there must be one for each order."""
    given = listed(certificate["cases"], len(orders(m)))
    require([order(case["order"], m) for case in given] == orders(m), "an order has no case")
    return zip(orders(m), given, strict=True)


def distribution(entries: Any, m: int, field: str = "order") -> tuple[dict[Any, int], int]:
    """The outcomes' probabilities, as numerators over their common denominator."""
    outcomes = [(order if field == "order" else targets)(entry[field], m) for entry in entries]
    require(len(set(outcomes)) == len(outcomes), "an outcome is listed twice")
    weights, scale = integers([entry["probability"] for entry in entries], len(outcomes))
    require(sum(weights) == scale and min(weights) >= 0, "the probabilities are no distribution")
    return dict(zip(outcomes, weights, strict=True)), scale


# The losses. Each is a function of t, where t[i] is the true position of the label predicted at
# position i, from 0. So none depends on the labels' names.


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


LOSSES: dict[str, Callable[[Order], int | Fraction]] = {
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


def named(name: str, m: int) -> Loss:
    values: dict[Order, Any] = {t: LOSSES[name](t) for t in orders(m)}
    return lambda predicted, true: values[tuple(map(true.index, predicted))]


def non_targets_above(last: bool, predicted: Order, true: frozenset[int]) -> int:
    position = (max if last else min)(map(predicted.index, true))
    return len(set(predicted[:position]) - true)


def before(true: Order) -> list[bool]:
    """Whether a comes before b, for each pair a < b. The means are the pairwise probabilities."""
    return [true.index(a) < true.index(b) for a, b in combinations(range(len(true)), 2)]


def vote_gaps(true: Order) -> list[int]:
    """S(k) - S(k + 1) for each label k, where S counts the labels that one comes before."""
    return [a - b for a, b in pairwise(len(true) - 1 - true.index(k) for k in range(len(true)))]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(mul, left, right))


def risks(loss: Loss, weights: dict[Any, int], m: int) -> dict[Order, int]:
    within(len(weights) * len(orders(m)), MAX_EVALUATIONS, "evaluations of the loss")
    return {s: sum(w * loss(s, y) for y, w in weights.items()) for s in orders(m)}


# The claims. Each function returns what it has established.


def sorting_is_optimal(certificate: Any, m: int, loss: Loss, gaps: dict[Any, list[int]]) -> None:
    """Name the labels by falling score, so that the expected gaps are not negative.

    An order's excess risk is a combination of the gaps, positive on those that it moves a label
    across. So it is 0 if all those gaps are 0, which is to say that the order is sorted too.
    """
    least = {y: loss(orders(m)[0], y) for y in gaps}
    for predicted, case in cases(certificate, m):
        multipliers, scale = integers(case["multipliers"], m - 1)
        for k, x in enumerate(multipliers):
            require(x > 0 if max(predicted[: k + 1]) > k else x == 0, f"wrong sign at {predicted}")
        holds = (scale * (loss(predicted, y) - least[y]) == dot(multipliers, gaps[y]) for y in gaps)
        require(all(holds), f"the identity for {predicted} is false")


def theorem_1(certificate: Any, m: int) -> str:
    sorting_is_optimal(certificate, m, named("spearman", m), {t: vote_gaps(t) for t in orders(m)})
    return "for every distribution, the orders by weighted votes are the optima of Spearman risk"


def theorem_3(certificate: Any, m: int) -> str:
    gaps = {y: [(y == k) - (y == k + 1) for k in range(m - 1)] for y in range(m)}
    sorting_is_optimal(certificate, m, lambda predicted, y: predicted.index(y) + 1, gaps)
    return "for every distribution, the orders by probability are the optima of position error"


def theorem_2(certificate: Any, m: int) -> str:
    loss, pairs, n = named("kendall", m), {t: before(t) for t in orders(m)}, math.comb(m, 2) + 1
    for predicted, case in cases(certificate, m):
        # If a is predicted before b, the term R(b, a) is 1 - R(a, b); otherwise it is R(a, b).
        constant, signs = sum(pairs[predicted]), [-1 if x else 1 for x in pairs[predicted]]
        stated = integers([case["constant"], *listed(case["coefficients"], len(signs))], n)
        require(stated == ([constant, *signs], 1), f"the formula for {predicted} is not (17)")
        holds = (loss(predicted, t) == constant + dot(signs, pairs[t]) for t in pairs)
        require(all(holds), f"the identity for {predicted} is false")
    return "for every distribution, Kendall risk is the sum of R(b, a) over a predicted before b"


def borda(certificate: Any, m: int) -> str:
    """Name the labels so that voting returns 0, 1, 2, ...; the expected gaps are not negative."""
    loss, voted, ratio = named("kendall", m), orders(m)[0], number(certificate["ratio"])
    require(ratio <= 5, "the ratio is above 5")
    gaps = {t: vote_gaps(t) for t in orders(m)}
    for rival, case in cases(certificate, m):
        multipliers, scale = integers(case["multipliers"], m - 1)
        for t, slack in zip(gaps, map(number, listed(case["slacks"], len(gaps))), strict=True):
            require(slack >= 0 and min(multipliers, default=0) >= 0, f"wrong sign at {rival}")
            bound = loss(voted, t) + Fraction(dot(multipliers, gaps[t]), scale) + slack
            require(ratio * loss(rival, t) == bound, f"the identity for {rival} is false")
    weights, _ = distribution(certificate["distribution"], m)
    falls = (sum(w * gaps[t][k] for t, w in weights.items()) >= 0 for k in range(m - 1))
    require(all(falls), "the distribution's votes do not fall")
    risk = risks(loss, weights, m)
    require(risk[voted] == ratio * min(risk.values()) > 0, "the ratio is not attained")
    return f"the worst ratio of weighted voting's Kendall risk to the least is exactly {ratio}"


def no_shared_optimum(witnesses: Any, m: int, loss: Loss, field: str, unit: int = 1) -> None:
    """Two distributions have the same marginals, and no prediction is optimal for both."""
    marginals, optima = [], []
    for witness in listed(witnesses, 2):
        weights, scale = distribution(witness["distribution"], m, field)
        events = [before(y) if field == "order" else [a in y for a in range(m)] for y in weights]
        sums = (dot(list(weights.values()), column) for column in zip(*events, strict=True))
        marginals.append([Fraction(x, scale) for x in sums])
        risk = risks(loss, weights, m)
        least = min(risk.values())
        optima.append([s for s in risk if risk[s] == least])
        require(number(witness["risk"]) == Fraction(least, scale * unit), "a least risk is wrong")
        require([order(s, m) for s in witness["optima"]] == optima[-1], "the optima are wrong")
    require(marginals[0] == marginals[1], "the marginals differ")
    require(not set(optima[0]) & set(optima[1]), "the distributions share an optimum")


def negative(name: str, certificate: Any, m: int) -> str:
    no_shared_optimum(certificate["witnesses"], m, named(name, m), "order")
    return f"no function of the pairwise probabilities always minimises {name}"


def multilabel(certificate: Any, m: int) -> str:
    for name, last in (("first_target_error", False), ("last_target_error", True)):
        no_shared_optimum(certificate[name], m, partial(non_targets_above, last), "targets")
    return "no function of the labels' marginals always minimises either multilabel loss"


def stated_loss(certificate: Any, m: int) -> tuple[str, Loss, int]:
    """The loss's description, the loss times a unit that makes it whole, and that unit."""
    given, n = certificate["loss"], len(orders(m))
    if isinstance(given, str):
        require(given in LOSSES, f"there is no loss {given[:40]!a}")
        return given, named(given, m), 1
    entries = [x for row in listed(given["table"], n) for x in listed(row, n)]
    table, unit = integers(entries, n * n)
    digest = hashlib.sha256(" ".join(map(str, entries)).encode()).hexdigest()
    require(given["sha256"] == digest, "the table is not the one that its digest names")
    at = {s: i for i, s in enumerate(orders(m))}
    return f"the tabulated loss {digest}", lambda s, t: table[at[s] * n + at[t]], unit


def not_minimizable(certificate: Any, m: int) -> str:
    name, loss, unit = stated_loss(certificate, m)
    no_shared_optimum(certificate["witnesses"], m, loss, "order", unit)
    return f"no function of the pairwise probabilities always minimises {name}"


def minimizable(certificate: Any, m: int) -> str:
    """Up to offsets that all orders share, an order's loss is a weighted count of discordant pairs.

    Or else a mixture of such orders is never worse than it, and so one of them is as good.
    """
    name, loss, unit = stated_loss(certificate, m)
    offsets, over = integers(certificate["offsets"], len(orders(m)))
    weighted = {s for s, case in cases(certificate, m) if "mixture" not in case}
    mixed = sum(len(case.get("mixture", ())) for _, case in cases(certificate, m))
    within(mixed * len(orders(m)), MAX_EVALUATIONS, "evaluations of the loss")
    pairs = list(combinations(range(m), 2))
    counted = {t: [1, *(t[i] > t[j] for i, j in pairs)] for t in orders(m)}
    for s, case in cases(certificate, m):
        if s in weighted:
            terms = [case["constant"], *listed(case["weights"], len(pairs))]
            weights, scale = integers(terms, len(terms))
            holds = (  # loss / unit - offset / over = count / scale
                loss(s, t) * (over * scale)
                == unit * (offset * scale + over * dot(weights, counted[tuple(map(t.index, s))]))
                for t, offset in zip(orders(m), offsets, strict=True)
            )
        else:
            mixture, scale = distribution(case["mixture"], m)
            require(mixture.keys() <= weighted, f"the mixture for {s} has an order with no weights")
            holds = (
                sum(w * loss(r, t) for r, w in mixture.items()) <= scale * loss(s, t)
                for t in orders(m)
            )
        require(all(holds), f"the case of {s} is false")
    return f"for every distribution, the pairwise probabilities suffice to minimise {name}"


def kemeny(certificate: Any, m: int) -> str:
    """The order falls into parts, each optimal in itself, with no majority against their order."""
    rows = [[number(x) for x in listed(row, m)] for row in listed(certificate["relation"], m)]
    scale, parts = 1, certificate["parts"]
    units = [number(part["unit"]) for part in parts if "tree" in part]
    for denominator in {x.denominator for row in (*rows, units) for x in row}:
        scale = math.lcm(scale, denominator)
        within(max(m, 50) ** 2 * scale.bit_length(), MAX_BITS, "bits in the scaled relation")
    # cost[a][b] is what putting a before b adds to the risk, R(b, a), times the scale.
    cost = [[r[a].numerator * (scale // r[a].denominator) for r in rows] for a in range(m)]
    for a, b in combinations_with_replacement(range(m), 2):
        both = cost[a][b], cost[b][a]
        require(min(both) >= 0 and sum(both) == scale * (a != b), "the relation is not reciprocal")
    ranked, sizes = order(certificate["order"], m), [whole(part["size"]) for part in parts]
    require(min(sizes) > 0 and sum(sizes) == m, "the parts do not cover the labels")
    sized = list(zip(sizes, parts, strict=True))
    steps = sum(k * k * len(part["tree"]) if "tree" in part else k << k for k, part in sized)
    within(steps * (1 + scale.bit_length() // 1000), MAX_STEPS, "steps in checking the parts")
    risk = Fraction(sum(cost[a][b] for a, b in combinations(ranked, 2)), scale)
    spelled = f"{Decimal(risk.numerator)}/{Decimal(risk.denominator)}".removesuffix("/1")
    require(certificate["risk"] == spelled, "the risk is wrong")
    for size, part in sized:
        block, ranked = ranked[:size], ranked[size:]
        in_order = all(cost[a][b] <= cost[b][a] for a in block for b in ranked)
        require(in_order, "a majority is against the order of the parts")
        # The costs of two orders differ by a multiple of the step, so a better one saves that much.
        step = math.gcd(*(cost[a][b] - cost[b][a] for a, b in combinations(block, 2))) or 1
        better = sum(cost[a][b] for a, b in combinations(block, 2)) - step
        bound = tree_bound(part, block, cost, scale) if "tree" in part else least_cost(block, cost)
        require(bound > better, "a better order is not ruled out")
    return f"the order has the least Kendall risk under the relation, {spelled}"


def least_cost(block: Order, cost: list[list[int]]) -> int:
    """For each subset of the block, as a bit mask, try each of its labels first."""

    def sums(a: int, labels: Order) -> list[int]:
        return reduce(lambda xs, b: xs + [x + cost[a][b] for x in xs], labels, [0])

    tables = [(1 << i, sums(a, block[:10]), sums(a, block[10:])) for i, a in enumerate(block)]
    least = [0]
    for s in range(1, 1 << len(block)):
        high, low = divmod(s, 1 << 10)
        least.append(min(least[s ^ a] + xs[low] + ys[high] for a, xs, ys in tables if s & a))
    return least[-1]


def tree_bound(part: Any, block: Order, cost: list[list[int]], scale: int) -> int:
    """The least bound among the leaves of a tree in preorder, whose branches fix a pair both ways.

    Every order holds one of the pairs ab, bc and ca, so a multiplier can be taken off all three
    and paid once. Then each pair costs at least its cheaper direction, or its fixed one.
    """
    unit, bounds = int(scale * number(part["unit"])), []
    require(unit > 0, "the unit of the multipliers is not positive")
    pending: list[list[tuple[int, int]]] = [[]]
    for node in part["tree"]:
        fixed = pending.pop()
        if "branch" in node:
            a, b = map(whole, node["branch"])
            require(a != b and not {(a, b), (b, a)} & set(fixed), "a branch fixes no new pair")
            require(a in block and b in block, "a branch is not within its part")
            pending += [[*fixed, (b, a)], [*fixed, (a, b)]]
            continue
        rest, paid = {(a, b): cost[a][b] for a, b in permutations(block, 2)}, 0
        for *cycle, multiplier in node["cycles"]:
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


# For each claim, its check and the greatest m that is accepted.
CHECKS: dict[str, tuple[Callable[[Any, int], str], int]] = {
    "theorem-1": (theorem_1, 7),
    "theorem-2": (theorem_2, 7),
    "theorem-3": (theorem_3, 7),
    "borda-approximation": (borda, 6),
    "negative-zero-one": (partial(negative, "zero_one"), 7),
    "negative-footrule": (partial(negative, "footrule"), 7),
    "negative-hamming": (partial(negative, "hamming"), 7),
    "negative-cayley": (partial(negative, "cayley"), 7),
    "negative-ulam": (partial(negative, "ulam"), 7),
    "multilabel": (multilabel, 7),
    "minimizable": (minimizable, 6),
    "not-minimizable": (not_minimizable, 6),
    "kemeny": (kemeny, 1000),
}


def check_certificate(certificate: object) -> str:
    """Check a certificate, as `json` loads it, and return a sentence on what it establishes.

    Raises `Invalid` if it is no proof, and `Unreadable` if it is no certificate or is too large.
    """
    if not isinstance(certificate, dict) or not {"version", "claim"} <= certificate.keys():
        raise Unreadable("this is no certificate: it needs a version and a claim")
    if type(version := certificate["version"]) is not int:
        raise Unreadable(f"the version must be a whole number, not {version!a:.40}")
    if version != VERSION:
        raise Unreadable(f"this is version {version}, and the checker reads only version {VERSION}")
    try:
        require(certificate["claim"] in CHECKS, f"there is no claim {certificate['claim']!a:.40}")
        (check, greatest), m = CHECKS[certificate["claim"]], whole(certificate["m"])
        require(m >= 1, "there are no labels")
        within(m, greatest, "labels in a certificate of this claim")
        return f"with m = {m} labels, {check(certificate, m)}"
    except (Invalid, Unreadable):
        raise
    except KeyError as error:
        raise Invalid(f"the field {error.args[0]!a} is missing") from error
    except (TypeError, IndexError, ValueError, AttributeError) as error:
        raise Invalid("a field has the wrong form") from error


def read(path: str) -> Any:
    """The JSON in a file: UTF-8, 16 or 32, with or without a byte-order mark."""

    def integer(digits: str) -> int:
        within(len(digits), MAX_DIGITS, "characters in a number")
        return int(digits)

    def unambiguous(fields: list[tuple[str, Any]]) -> dict[str, Any]:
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
        print(f"{path!a}: {VERDICTS[status]}: {message}")
        worst = max(worst, status)
    return worst


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
