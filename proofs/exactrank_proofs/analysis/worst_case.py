"""The most that an aggregator can lose under a loss: exactly for three rules, else by a search."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, product
from typing import TypeAlias

import exactrank
from exactrank import Distribution, Optima, Ranking, Relation, expected_loss, marginals
from exactrank.errors import InvalidInputError
from exactrank.numerals import format_number
from exactrank.profiles import method_name
from exactrank_proofs import families
from exactrank_proofs.analysis import supremum
from exactrank_proofs.analysis.supremum import Point, Row, Supremum, Value, measure
from exactrank_proofs.analysis.table import (
    LossTable,
    confirm,
    confirm_certificate,
    failure,
    size,
    tabulate,
)
from exactrank_proofs.certificates import Body, Certificate, Proof, distribution_to_json, envelope
from exactrank_proofs.families import rankings
from exactrank_proofs.losses import Loss

Aggregator: TypeAlias = Callable[[Relation[int]], Iterable[Ranking[int]] | Ranking[int]]
Progress: TypeAlias = Callable[[int, int], None]

MAX_LABELS = 5
MAX_LABELS_OF_MANY_CONES = 4
USUAL_VOTERS = 12

AGGREGATORS: dict[str, Aggregator] = {
    "weighted-voting": exactrank.weighted_voting,
    "copeland": exactrank.copeland,
    "kemeny": exactrank.kemeny,
    "ric-p": exactrank.ric_p,
}
# The aggregators whose worst case is found exactly, each with its most labels.
RULES = {
    "weighted-voting": (supremum.voting_rule, MAX_LABELS),
    "copeland": (supremum.copeland_rule, MAX_LABELS_OF_MANY_CONES),
    "kemeny": (supremum.kemeny_rule, MAX_LABELS_OF_MANY_CONES),
}


@dataclass(frozen=True, kw_only=True)
class Witness:
    """A `distribution` under which an `answer` has the worst `risk` against an `optimum`'s `least`.

    If `towards` is None, the aggregator may give that answer. Otherwise the worst case is only
    approached: the aggregator may give it once any share of `towards` is mixed in, however small.
    """

    distribution: Distribution[Ranking[int]]
    answer: Ranking[int]
    risk: Fraction
    optimum: Ranking[int]
    least: Fraction
    towards: Distribution[Ranking[int]] | None

    @property
    def attained(self) -> bool:
        """Whether the aggregator may give the answer for the distribution itself."""
        return self.towards is None


@dataclass(frozen=True, kw_only=True)
class WorstCase:
    """The suprema of an aggregator's risk over the least (`ratio`), and less the least (`regret`).

    They are over all distributions and all tied answers. The ratio is `math.inf` if it has no
    bound, and None if the loss can be negative; `witness` is the ratio's, or else the regret's. If
    `exact`, there is a `certificate`. If not, both are lower bounds from `max_voters` voters.
    """

    m: int
    ratio: Fraction | float | None
    regret: Fraction
    exact: bool
    witness: Witness
    regret_witness: Witness
    max_voters: int | None = None
    certificate: Certificate | None = field(default=None, repr=False)


def worst_case(
    aggregator: str | Aggregator,
    loss: str | Loss,
    m: int,
    *,
    max_voters: int | None = None,
    progress: Progress | None = None,
) -> WorstCase:
    """The most that an `aggregator` can lose, for `m` labels and a `loss` as in `decide`.

    The answer is exact for "weighted-voting", "copeland" and "kemeny". For "ric-p", or a function
    from a `Relation` to its best rankings, it is a lower bound from all profiles of up to
    `max_voters` voters. `progress` is told how many steps are done, and of how many.
    """
    report = progress or (lambda done, total: None)
    if name := exact_rule(aggregator):
        m = size(m, RULES[name][1], f"the worst case of {name}")
        return _exactly(name, tabulate(loss, m), report)
    m = size(m, MAX_LABELS, "searching for a worst case")
    max_voters = families.most_voters(m, max_voters, USUAL_VOTERS)
    function = find_aggregator(aggregator)
    return _by_search(function, tabulate(loss, m), max_voters, report)


def find_aggregator(aggregator: str | Aggregator) -> Aggregator:
    """The function, however its name is hyphenated or capitalised."""
    found = AGGREGATORS.get(method_name(aggregator)) if isinstance(aggregator, str) else aggregator
    if not callable(found):
        raise InvalidInputError(
            f"there is no aggregator {aggregator!r}; give a function of your own (on the command "
            f"line, module:function) or one of {', '.join(AGGREGATORS)}"
        )
    return found


def exact_rule(aggregator: str | Aggregator) -> str | None:
    """The aggregator's key in `RULES`, if it has one."""
    function = find_aggregator(aggregator)
    return next((name for name in RULES if AGGREGATORS[name] is function), None)


def format_value(value: Value | None) -> str | None:
    """A ratio or a regret, as JSON gives it."""
    return None if value is None else "inf" if isinstance(value, float) else format_number(value)


def _measures(table: LossTable) -> list[bool]:
    """The regret, and then the ratio if it has a meaning."""
    return [False, True] if min(map(min, table.rows)) >= 0 else [False]


def _exactly(name: str, table: LossTable, report: Progress) -> WorstCase:
    rule = RULES[name][0](table.m)
    suprema = [Supremum(table, rule, of_ratio) for of_ratio in _measures(table)]
    steps = list(product(suprema, suprema[0].answers(), range(len(table.rows))))
    for done, (each, answer, rival) in enumerate(steps, start=1):
        each.add(answer, rival)
        report(done, len(steps))
    regret, *ratio = suprema
    body: Body = {
        "aggregator": name,
        "loss": table.stated,
        "ratio": format_value(ratio[0].worst.value if ratio else None),
        "regret": format_number(Fraction(regret.worst.value)),
    }
    if ratio:
        body["ratio_proof"] = _proof(ratio[0])
    body["regret_proof"] = _proof(regret)
    found = _result(table, [s.worst for s in suprema], None, envelope("worst-case", table.m, body))
    for witness in (found.witness, found.regret_witness):
        mixed = [*witness.distribution.items(), *(witness.towards or witness.distribution).items()]
        answers = _answers(AGGREGATORS[name], Distribution.from_weights(mixed))
        confirm(witness.answer in answers)
    confirm_certificate(found.certificate)
    return found


def _proof(found: Supremum) -> Proof:
    m, orders = found.table.m, [list(tau.order) for tau in rankings(found.table.m)]
    return {
        "answer": orders[found.worst.answer],
        "distribution": distribution_to_json(_distribution(found.worst.weights, m)),
        "bounds": [
            {
                "answer": orders[bound.answer],
                "rival": orders[bound.rival],
                "multipliers": [
                    format_number(Fraction(bound.multipliers.get(k, 0), found.table.unit))
                    for k in range(len(found.rule.rows))
                ],
                "slack": format_number(found.slack(bound)),
            }
            for bound in (found.bounds if found.worst.value < math.inf else ())
        ],
    }


def _by_search(rule: Aggregator, table: LossTable, max_voters: int, report: Progress) -> WorstCase:
    m, index = table.m, {tau: k for k, tau in enumerate(rankings(table.m))}
    losses = list(zip(*table.rows, strict=True))
    duels = [[tau.prefers(a, b) for a, b in combinations(range(m), 2)] for tau in index]
    answers: dict[tuple[int, ...], list[int]] = {}  # many profiles have the same tally
    worst: dict[bool, Point | None] = dict.fromkeys(_measures(table))
    profiles = families.count_profiles(m, max_voters)
    for done, voters in enumerate(families.profiles(m, max_voters), start=1):
        tally = (len(voters), *map(sum, zip(*(duels[t] for t in voters), strict=True)))
        if tally not in answers:
            p = Distribution.uniform(rankings(m)[t] for t in voters)
            answers[tally] = [index[answer] for answer in _answers(rule, p)]
            report(done, profiles)
        risks = list(map(sum, zip(*(losses[t] for t in voters), strict=True)))
        answer = max(answers[tally], key=risks.__getitem__)
        for of_ratio, point in worst.items():
            value = measure(of_ratio, risks[answer], min(risks), len(voters) * table.unit)
            if point is None or value > point.value:
                worst[of_ratio] = Point(value, answer, list(map(voters.count, index.values())))
    return _result(table, [point for point in worst.values() if point], max_voters, None)


def _answers(aggregator: Aggregator, p: Distribution[Ranking[int]]) -> Optima[int]:
    relation = marginals(p)
    try:
        given = aggregator(relation)
        listed = [given] if isinstance(given, Ranking) else given
        return Optima.from_rankings(listed, labels=relation.labels)
    except Exception as error:  # the user's code may raise anything
        raise failure(f"the aggregator fails for {families.describe(p)}", error) from error


def _result(
    table: LossTable, points: list[Point], max_voters: int | None, certificate: Certificate | None
) -> WorstCase:
    regret, *ratio = points
    return WorstCase(
        m=table.m,
        ratio=ratio[0].value if ratio else None,
        regret=Fraction(regret.value),
        exact=certificate is not None,
        witness=_witness(table, points[-1], of_ratio=bool(ratio)),
        regret_witness=_witness(table, regret, of_ratio=False),
        max_voters=max_voters,
        certificate=certificate,
    )


def _witness(table: LossTable, point: Point, of_ratio: bool) -> Witness:
    """The point, with its risks worked out afresh by brute force."""
    p, answer = _distribution(point.weights, table.m), rankings(table.m)[point.answer]
    optimum = exactrank.risk_minimizers(p, table.function).first()
    risk, least = (expected_loss(p, table.function, ranking) for ranking in (answer, optimum))
    confirm(measure(of_ratio, risk, least, 1) == point.value)
    towards = _distribution(point.towards, table.m) if point.towards else None
    return Witness(
        distribution=p, answer=answer, risk=risk, optimum=optimum, least=least, towards=towards
    )


def _distribution(weights: Row, m: int) -> Distribution[Ranking[int]]:
    return Distribution.from_weights((t, x) for t, x in zip(rankings(m), weights, strict=True) if x)
