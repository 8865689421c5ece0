"""The claim `definitions` passes right code, and fails code that is wrong only on awkward input."""

import math
from dataclasses import fields
from fractions import Fraction
from itertools import islice

import pytest

import exactrank as er
from exactrank import Distribution, LimitError, Optima, Relation, spec
from exactrank.optima import ListedOptima
from exactrank.relation import relation_of
from exactrank.scalar import HALF
from exactrank_proofs import Implementation, verify
from exactrank_proofs.claims.definitions import NEED_TWO_LABELS, SPOT_SIZES, compare
from exactrank_proofs.claims.statement import Refuted
from tests.proofs import planted

RIGHT = Implementation()
FIELDS = [field.name for field in fields(Implementation)]
DISTANCES = "spearman footrule kendall cayley ulam hamming"
SCORES = "weighted_votes weighted_voting hard_votes copeland margin is_strictly_transitive"
RELATIONAL = f"{SCORES} kendall_risk kemeny coupling_system couple ric_p"
OF_DISTRIBUTIONS = "expected_loss risk_minimizers marginals top_label_distribution"
OF_PROBABILITIES = "sort_by_probability sort_by_probability_over_cost condition"
AGGREGATORS = (
    "risk_minimizers weighted_voting copeland kemeny sort_by_probability "
    "sort_by_probability_over_cost iterated_choice ric_p"
)


def mapped(value, change):
    """The same input, with each of its numbers changed."""
    if isinstance(value, Relation):
        r, at = value, value.labels.index
        return relation_of(
            r.labels, lambda a, b: change(r[a, b]) if at(a) < at(b) else 1 - change(r[b, a])
        )
    if isinstance(value, Distribution):
        return Distribution.from_weights({y: change(p) for y, p in value.items()})
    if isinstance(value, dict):
        return {key: change(x) or x for key, x in value.items()}
    return list(map(change, value)) if isinstance(value, list) else value


def on_numbers(change):
    def plant(f):
        return lambda *given, **named: f(*(mapped(x, change) for x in given), **named)

    return plant


def on_result(change):
    return lambda f: lambda *given, **named: change(f(*given, **named))


def labels(value):
    if isinstance(value, Distribution):
        first = value.outcomes[0]
        value = first if isinstance(first, er.Ranking) else value.outcomes
    found = getattr(value, "labels", value)
    return {a for key in found for a in (key if isinstance(key, tuple) else [key])}


def size(value):
    return len(labels(value))


def only_if(works):
    return lambda f: lambda x, *rest, **named: f(x, *rest, **named) if works(x) else None


def first_ties(n):
    return on_result(lambda optima: Optima.from_rankings(islice(optima, n)))


def past(m, plant):
    """The mistake, but only with more than m labels."""
    return lambda f: lambda x, *rest, **named: (plant(f) if size(x) > m else f)(x, *rest, **named)


def first_voters(n):
    def plant(f):
        return lambda p, *rest, **named: f(
            Distribution.from_weights(islice(p.items(), n)), *rest, **named
        )

    return plant


def drops_the_impossible(f):
    return lambda p, *rest: f(Distribution({a: x for a, x in p.items() if x}))


class Generous(ListedOptima):
    def __contains__(self, ranking):
        return True


def generous(f):
    return lambda *given, **named: Generous((o := f(*given, **named)).labels, o)


through_floats = on_numbers(lambda x: Fraction(float(x)))
to_a_million = on_numbers(lambda x: Fraction(x).limit_denominator(10**6))
to_40_places = on_numbers(lambda x: round(x, 40))
backwards = on_result(lambda optima: Optima.from_rankings([optima.first().reversed()]))
WITH_NUMBERS = (
    f"{RELATIONAL} {OF_DISTRIBUTIONS} {OF_PROBABILITIES} weighted_position_error search_cost "
    "relation_from_pairs plackett_luce"
)

# Each kind of mistake, and the functions in which it is planted.
KINDS = {
    "floats": (through_floats, WITH_NUMBERS),
    "small-denominators": (to_a_million, WITH_NUMBERS),
    "forty-places": (to_40_places, WITH_NUMBERS),
    "draw-is-a-narrow-win": (
        on_numbers(lambda x: x + (x == HALF) * Fraction(1, 10**9)),
        RELATIONAL,
    ),
    "clipped": (
        on_numbers(lambda x: min(max(x, Fraction(1, 10**9)), 1 - Fraction(1, 10**9))),
        "weighted_votes weighted_voting margin kendall_risk kemeny coupling_system couple ric_p "
        f"relation_from_pairs search_cost weighted_position_error {OF_DISTRIBUTIONS} condition",
    ),
    "capped-at-4": (on_result(lambda x: min(x, 4)), f"{DISTANCES} position_error kendall_risk"),
    "one-byte": (
        on_result(lambda x: x % 256),
        f"{DISTANCES} position_error first_target_error last_target_error",
    ),
    "two-bytes": (on_result(lambda x: min(x, 2**15 - 1)), "spearman footrule kendall"),
    "four-bytes": (on_result(lambda x: min(x, 2**31 - 1)), "spearman search_cost"),
    "rounded-result": (
        on_result(lambda x: round(x, 9)),
        "normalized_position_error weighted_position_error search_cost expected_loss margin "
        "kendall_risk",
    ),
    "wraps-at-65536": (on_result(lambda x: x % 2**16), "spearman footrule kendall"),
    "float-result": (on_result(float), f"{DISTANCES} zero_one position_error top_k"),
    "float-scores": (on_result(lambda s: {a: float(x) for a, x in s.items()}), "hard_votes"),
    "wrong-for-one-label": (
        only_if(lambda x: size(x) > 1),
        " ".join(name for name in FIELDS if name not in NEED_TWO_LABELS),
    ),
    "labels-from-0": (only_if(lambda x: labels(x) == set(range(size(x)))), " ".join(FIELDS)),
    "first-100-ties": (first_ties(100), AGGREGATORS.removeprefix("risk_minimizers")),
    "first-1000-ties": (first_ties(1000), "kemeny ric_p copeland weighted_voting"),
    "eight-voters": (first_voters(8), OF_DISTRIBUTIONS),
    "256-voters": (first_voters(256), "expected_loss marginals top_label_distribution"),
    "one-of-the-ties": (on_result(lambda o: Optima.from_rankings([o.first()])), AGGREGATORS),
    "contains-everything": (generous, AGGREGATORS),
    "impossible-labels-dropped": (drops_the_impossible, "sort_by_probability"),
    "past-8-labels": (past(8, backwards), AGGREGATORS.removeprefix("risk_minimizers")),
    "past-5-labels": (past(5, backwards), "risk_minimizers"),
    "past-10-labels": (past(10, through_floats), "couple coupling_system plackett_luce marginals"),
    "0-past-64-labels": (past(64, on_result(lambda x: 0)), f"{DISTANCES} zero_one top_k margin"),
}
SINGLE = {
    "cayley-half-hamming": ("cayley", lambda s, t: math.ceil(er.hamming(s, t) / 2)),
    "ulam-descents": ("ulam", lambda s, t: min(er.ulam(s, t), er.cayley(s, t))),
    "zero-one-first-eight": ("zero_one", lambda s, t: int(s.order[:8] != t.order[:8])),
    "top-k-at-most-10": ("top_k", lambda s, y, k: er.top_k(s, y, min(k, 10))),
    "three-targets": ("last_target_error", lambda s, ys: er.last_target_error(s, list(ys)[:3])),
    "least-target": ("first_target_error", lambda s, ys: er.first_target_error(s, [min(ys)])),
    "draw-is-a-win": ("hard_votes", planted.votes_with_a_draw_as(1)),
    "draws-ignored": ("margin", planted.margin_of_decided_duels),
    "weakly-transitive": ("is_strictly_transitive", planted.has_no_strict_cycle),
    "rounded-votes": ("weighted_votes", planted.rounded_votes),
    "draws-skipped": ("kendall_risk", planted.risk_without_numeric_draws),
    "losses-made-positive": (
        "expected_loss",
        lambda p, loss, s: er.expected_loss(p, lambda s, y: abs(loss(s, y)), s),
    ),
    "labels-taken-as-sorted": (
        "weighted_votes",
        lambda r: dict(zip(sorted(r.labels), er.weighted_votes(r).values(), strict=True)),
    ),
    "one-sort": ("ric_p", planted.one_sort),
    "raises-on-a-draw": ("copeland", lambda r: er.copeland(r) if er.margin(r) else 1 / 0),
}
FAULTS = [
    *(
        pytest.param(name, plant(getattr(RIGHT, name)), id=f"{name}-{kind}")
        for kind, (plant, names) in KINDS.items()
        for name in names.split()
    ),
    *(pytest.param(*fault, id=kind) for kind, fault in SINGLE.items()),
]


def cases(name, function):
    code = Implementation(**{name: function})
    return sum(1 for m in sorted({2, *SPOT_SIZES}) for _ in compare(code, name, m))


@pytest.mark.parametrize(("name", "wrong"), FAULTS)
def test_a_subtle_fault_is_found(name, wrong):
    with pytest.raises(Refuted, match=f"^{name} gives "):
        cases(name, wrong)


def test_every_function_has_a_subtle_fault():
    assert {fault.values[0] for fault in FAULTS} == set(FIELDS)


@pytest.mark.parametrize("name", FIELDS)
def test_a_copy_of_the_right_function_is_compared_and_passes(name):
    right = getattr(RIGHT, name)
    code = Implementation(**{name: lambda *given, **named: right(*given, **named)})
    assert sum(1 for m in (1, 2, 3, 9) for _ in compare(code, name, m)) > 0


@pytest.mark.parametrize("name", [name for name in FIELDS if hasattr(spec, name)])
def test_a_fault_in_spec_is_not_compared_with_itself(name, monkeypatch):
    wrong = next(fault.values[1] for fault in FAULTS if fault.values[0] == name)
    if getattr(RIGHT, name) is getattr(spec, name):
        monkeypatch.setattr(Implementation, name, wrong)
    monkeypatch.setattr(spec, name, wrong)
    with pytest.raises(Refuted, match=f"^{name} gives "):
        cases(name, wrong)


def test_code_may_decline_only_large_sizes():
    def declining(most):
        def kendall(predicted, true):
            if len(true) > most:
                raise LimitError("too many labels")
            return er.kendall(predicted, true)

        return kendall

    assert cases("kendall", declining(7)) > 0
    with pytest.raises(Refuted, match="kendall gives LimitError: too many labels"):
        cases("kendall", declining(6))


def test_verify_finds_a_fault_that_shows_only_past_max_m():
    wrong = Implementation(cayley=lambda s, t: min(er.cayley(s, t), 100))
    [result] = verify(["definitions"], max_m=2, implementation=wrong)
    assert result.counterexample.startswith("m = 300: cayley gives 100, and by definition 150")
