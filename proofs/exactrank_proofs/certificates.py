"""Spelling certificates as JSON. Nothing here is trusted: `checker` reads the result afresh."""

import json
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from exactrank import Distribution, Ranking
from exactrank.formats.numbers import spell_number
from exactrank_proofs.checker import VERSION
from exactrank_proofs.claim import Json


def envelope(claim: str, m: int, body: Json) -> Json:
    """A whole certificate."""
    return {"version": VERSION, "claim": claim, "m": m, **body}


def spell_distribution(distribution: Distribution[Any]) -> list[Json]:
    """A distribution over rankings, or over sets of targets."""
    return [
        ({"order": list(y.order)} if isinstance(y, Ranking) else {"targets": sorted(y)})
        | {"probability": spell_number(p)}
        for y, p in distribution.items()
    ]


def spell_witness(
    distribution: Distribution[Any], optima: Iterable[Ranking[int]], risk: Fraction
) -> Json:
    """A distribution with all its optima and their risk."""
    return {
        "distribution": spell_distribution(distribution),
        "optima": [list(ranking.order) for ranking in optima],
        "risk": spell_number(risk),
    }


def certificate_text(certificate: Json) -> str:
    """JSON with a line for each field, and for each case of a field that lists cases."""

    def spell(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n ]"
        return json.dumps(value)

    fields = (f" {json.dumps(name)}: {spell(value)}" for name, value in certificate.items())
    return "{\n" + ",\n".join(fields) + "\n}\n"
