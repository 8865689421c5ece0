"""Writing certificates as JSON. Nothing here is trusted: `checker` reads the result afresh."""

import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypedDict, TypeVar

from exactrank import Distribution, Ranking
from exactrank.numerals import format_number
from exactrank_proofs.checker import VERSION

Outcome = TypeVar("Outcome", Ranking[int], frozenset[int])


class Entry(TypedDict, total=False):
    """The probability of an `order`, or of a set of `targets`. Numbers are strings, as "3/4"."""

    order: list[int]
    targets: list[int]
    probability: str


class Side(TypedDict):
    """One of two distributions that have the same marginals."""

    distribution: list[Entry]
    optima: list[list[int]]
    risk: str


class Table(TypedDict):
    sha256: str
    table: list[list[str]]


class Case(TypedDict, total=False):
    order: list[int]
    multipliers: list[str]
    slacks: list[str]
    constant: str
    coefficients: list[str]
    weights: list[str]
    mixture: list[Entry]


class Bound(TypedDict):
    answer: list[int]
    rival: list[int]
    multipliers: list[str]
    slack: str


class Proof(TypedDict):
    answer: list[int]
    distribution: list[Entry]
    bounds: list[Bound]


class Body(TypedDict, total=False):
    """The fields that depend on the claim. docs/certificates.md says which claim has which."""

    loss: str | Table
    cases: list[Case]
    offsets: list[str]
    aggregator: str
    ratio: str | None
    regret: str
    ratio_proof: Proof
    regret_proof: Proof
    distribution: list[Entry]
    witnesses: list[Side]
    first_target_error: list[Side]
    last_target_error: list[Side]


class Certificate(Body):
    """A proof of one claim for m labels, as a `dict` that is ready for `json`."""

    version: int
    claim: str
    m: int


def envelope(claim: str, m: int, body: Body) -> Certificate:
    """A whole certificate."""
    return {"version": VERSION, "claim": claim, "m": m, **body}


def distribution_to_json(distribution: Distribution[Outcome]) -> list[Entry]:
    """A distribution over rankings, or over sets of targets."""
    return [
        {"order": list(y.order), "probability": format_number(p)}
        if isinstance(y, Ranking)
        else {"targets": sorted(y), "probability": format_number(p)}
        for y, p in distribution.items()
    ]


def witness_to_json(
    distribution: Distribution[Outcome], optima: Iterable[Ranking[int]], risk: Fraction
) -> Side:
    """A distribution with all its optima and their risk."""
    return {
        "distribution": distribution_to_json(distribution),
        "optima": [list(ranking.order) for ranking in optima],
        "risk": format_number(risk),
    }


def certificate_text(certificate: Mapping[str, object]) -> str:
    """JSON with a line for each field, and for each case of a field that lists cases."""

    def to_json(value: object, indent: str) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            items = ",\n".join(f"{indent} {json.dumps(item)}" for item in value)
            return f"[\n{items}\n{indent}]"
        if isinstance(value, dict) and (value is certificate or "bounds" in value):
            fields = (
                f"{indent} {json.dumps(k)}: {to_json(x, indent + ' ')}" for k, x in value.items()
            )
            return "{\n" + ",\n".join(fields) + f"\n{indent}}}"
        return json.dumps(value)

    return to_json(certificate, "") + "\n"
