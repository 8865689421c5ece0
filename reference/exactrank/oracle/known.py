"""Fixed inputs, in the protocol's spelling, of kinds on which ranking libraries have gone wrong."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from exactrank.losses import RANKING_LOSSES
from exactrank.oracle.json_values import spell
from exactrank.oracle.operations import NEED_TWO_LABELS, Operation
from exactrank.oracle.samples import relation_from
from exactrank.scalar import HALF

Json: TypeAlias = dict[str, Any]

_PAIRS = (
    ("rounding", "abcde", "abcde"),  # tau is 1, not 0.9999999999999999
    ("inverse-permutation", "adbc", "dabc"),  # Kendall 1
    ("inverse-permutation", "abdc", "adbc"),  # Ulam 1
)
_RELATIONS = (  # the upper triangle: R_ab, R_ac, R_bc
    ("ties cycle", "2/3 1/3 2/3"),  # the ballots abc, bca, cab
    ("ties cycle", "3/5 2/5 9/10"),  # hard votes tie, soft votes do not
    ("ties cycle", "5/8 3/8 7/8"),
    ("tied-ballots", "7/10 3/5 3/5"),  # 3 × {a,b},c and 2 × c,a,b
    ("unranked-labels", "2/3 1 2/3"),  # 2 × a and 1 × b,a,c, where unranked means last
    ("unranked-labels", "1/3 2/3 2/3"),  # and where it means unknown
    ("one-sort", "9/10 3/5 3/5"),  # RIC-P gives abc; sorting its first solution gives acb
    ("one-sort", "7/8 5/8 5/8"),
)
_DISTRIBUTIONS = (
    ("ties cycle", {"abc": "1/3", "bca": "1/3", "cab": "1/3"}),
    ("ties", {"abc": "2/5", "bac": "2/5", "cab": "1/5"}),
    ("marginals-only", {"abcd": "1/2", "dcba": "1/2"}),  # HF (18): equal marginals, other optima
    ("marginals-only", {"badc": "1/2", "cdab": "1/2"}),
)


def _order(letters: str) -> Json:
    return {"order": ["abcde".index(letter) for letter in letters]}


def _is_dyadic(numbers: list[str]) -> bool:
    return all(Fraction(number).denominator.bit_count() == 1 for number in numbers)


def traps(operation: Operation, *, dyadic: bool) -> Iterator[tuple[str, Json]]:
    """Valid inputs, each with the mistakes that it is meant to catch."""
    if "true" in operation.fields:
        for flags, predicted, true in _PAIRS:
            yield flags, {"predicted": _order(predicted), "true": _order(true)}
    if "relation" in operation.fields:
        for flags, upper in _RELATIONS:
            if not dyadic or _is_dyadic(upper.split()):
                yield flags, {"relation": spell(relation_from(3, map(Fraction, upper.split())))}
    if "target" in operation.fields:
        # Class probabilities 2/5, 2/5, 1/5 leave two best orders, and the losses differ on them.
        for best in ("abc", "bac"):
            yield "ties", spell(_valid(operation) | {"predicted": _order(best), "target": 0})
    if "distribution" in operation.fields:
        for flags, shares in _DISTRIBUTIONS:
            if not dyadic or _is_dyadic(list(shares.values())):
                outcomes = [_order(order) | {"probability": p} for order, p in shares.items()]
                guess = _order("bcad"[: len(outcomes[0]["order"])])
                for loss in RANKING_LOSSES:
                    yield flags, {"distribution": outcomes, "loss": loss, "predicted": guess}


def _numbers(text: str) -> list[Fraction]:
    return [Fraction(word) for word in text.split()]


def _matrix(*rows: str) -> list[list[Fraction]]:
    return [_numbers(row) for row in rows]


def _outcomes(**shares: Fraction | int) -> list[Json]:
    return [_order(order) | {"probability": Fraction(p)} for order, p in shares.items()]


def _valid(operation: Operation) -> Json:
    everything = {
        "predicted": _order("bca"),
        "true": _order("abc"),
        "target": 0,
        "targets": [0, 2],
        "k": 1,
        "weights": _numbers("0 1 4"),
        "costs": _numbers("1 2 4"),
        "distribution": _outcomes(abc=HALF, cba=HALF),
        "loss": "kendall",
        "relation": _matrix("0 1/2 1/2", "1/2 0 1/2", "1/2 1/2 0"),
    }
    return {field: everything[field] for field in operation.fields}


_INVALID: tuple[tuple[str, Json], ...] = (
    ("repeated-label", {"predicted": _order("aab")}),
    ("repeated-label", {"predicted": {"positions": [1, 1, 2]}}),
    ("no-labels", {"predicted": _order(""), "true": _order("")}),
    ("no-labels", {"predicted": _order(""), "target": 0}),
    ("no-labels", {"relation": []}),
    ("no-labels", {"distribution": [_order("") | {"probability": Fraction(1)}]}),
    ("different-labels", {"true": _order("ab")}),
    ("different-labels", {"predicted": _order("bcd")}),
    ("different-labels", {"distribution": _outcomes(abc=HALF, ab=HALF)}),
    ("out-of-range", {"target": 3}),
    ("out-of-range", {"target": -1}),
    ("out-of-range", {"k": 0}),
    ("out-of-range", {"k": 4}),
    ("out-of-range", {"targets": []}),
    ("out-of-range", {"weights": _numbers("0 2 1")}),
    ("out-of-range", {"costs": _numbers("1 -1 1")}),
    ("out-of-range", {"distribution": _outcomes(abc=2, cba=-1)}),
    ("out-of-range", {"distribution": _outcomes(abc=HALF)}),
    ("out-of-range", {"relation": _matrix("0 2", "-1 0")}),
    ("not-reciprocal", {"relation": _matrix("0 1/2", "1/4 0")}),
)


def invalid_inputs(operation: Operation) -> Iterator[tuple[str, Json]]:
    """Inputs to which the answer is the error `invalid_input`. Their numbers are dyadic."""
    valid = _valid(operation)
    for flag, change in _INVALID:
        if change.keys() <= valid.keys():
            yield flag, valid | change
    if operation.name in NEED_TWO_LABELS:
        alone = {"predicted": _order("a"), "true": _order("a"), "target": 0}
        yield "one-label", {field: alone[field] for field in operation.fields}


def fine_print(operation: Operation) -> Iterator[tuple[str, Json]]:
    """Valid inputs that only the protocol can spell. Their numbers are dyadic."""
    if "relation" in operation.fields:
        yield "diagonal", {"relation": _matrix("0 3/4 5/8", "1/4 1/2 7/8", "3/8 1/8 4")}
    if operation.result == "optima":
        yield "limit", _valid(operation) | {"limit": 2}
