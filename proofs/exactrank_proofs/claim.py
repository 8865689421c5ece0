"""A claim is data: a statement, its source, its kind of evidence, and the check that gives it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from exactrank import Optima, Ranking
from exactrank_proofs.implementation import Implementation

Evidence: TypeAlias = Literal["symbolic", "exhaustive", "witness"]
Json: TypeAlias = dict[str, Any]

# A check yields once for each case that passes, and raises `Refuted` at the first that does not.
Cases: TypeAlias = Iterator[None]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement of the papers, and how it is checked for each number of labels in `sizes`.

    `check(implementation, m)` runs once for each m. Work for each of the m! rankings may be in
    `check_rankings(implementation, rankings)`, which gets them in batches that can run in parallel.
    `certify(implementation, m)` gives the body of a certificate.
    """

    id: str
    statement: str
    source: str
    evidence: Evidence
    method: str
    sizes: range
    check: Callable[[Implementation, int], Cases]
    check_rankings: Callable[[Implementation, Sequence[Ranking[int]]], Cases] | None = None
    certify: Callable[[Implementation, int], Json] | None = None


class Refuted(Exception):
    """A case on which the claim is false for the implementation."""


def require(holds: object, failure: str, *values: object) -> None:
    """Refute the claim unless `holds`. The `values` fill the braces in `failure`."""
    if not holds:
        raise Refuted(failure.format(*values))


def require_optima(
    optima: Optima[int], expected: Iterable[Ranking[int]], name: str, given: object
) -> None:
    """Require that an aggregator lists, counts and contains just the expected rankings."""
    found, wanted = set(optima), set(expected)
    for ranking in sorted(found ^ wanted, key=str):
        verb = "returns" if ranking in found else "leaves out"
        raise Refuted(f"{name} {verb} {ranking} for {given}")
    require(optima.count == len(wanted), "{} miscounts its optima for {}", name, given)
    require(all(r in optima for r in wanted), "{} disowns an optimum for {}", name, given)
