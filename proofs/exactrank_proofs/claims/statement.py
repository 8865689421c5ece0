"""A claim is data: a statement, its source, its kind of evidence, and the check that gives it."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from exactrank import Optima, Ranking
from exactrank_proofs.certificates import Body
from exactrank_proofs.implementation import Implementation

Evidence: TypeAlias = Literal["symbolic", "exhaustive", "witness", "sampled"]

# A check yields once for each case that passes, and raises `Refuted` at the first that does not.
Cases: TypeAlias = Iterator[None]
Check: TypeAlias = Callable[[Implementation, int], Cases]
BatchCheck: TypeAlias = Callable[[Implementation, Sequence[Ranking[int]]], Cases]
Certify: TypeAlias = Callable[[Implementation, int], Body]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement, and how it is checked for each number of labels in `sizes`.

    `check(implementation, m)` runs once for each m, and for the `spot_sizes` whatever `max_m` is.
    Work for each of the m! rankings may be in `check_rankings(implementation, rankings)`, which
    gets them in batches that can run in parallel. `certify` gives the body of a certificate.
    """

    id: str
    statement: str
    source: str
    evidence: Evidence
    method: str
    sizes: range
    check: Check
    check_rankings: BatchCheck | None = None
    certify: Certify | None = None
    spot_sizes: tuple[int, ...] = ()


def claim(
    name: str,
    source: str,
    evidence: Evidence,
    sizes: range,
    check_rankings: BatchCheck | None = None,
    certify: Certify | None = None,
    spot_sizes: tuple[int, ...] = (),
) -> Callable[[Check], Claim]:
    """Make a claim of a check. Its docstring's two paragraphs are the statement and the method."""

    def make(check: Check) -> Claim:
        statement, _, method = (inspect.getdoc(check) or "").partition("\n\n")
        check.__qualname__ += ".check"  # where pickle will find it, once its name means the claim
        return Claim(
            id=name,
            statement=statement.replace("\n", " "),
            source=source,
            evidence=evidence,
            method=method.replace("\n", " "),
            sizes=sizes,
            check=check,
            check_rankings=check_rankings,
            certify=certify,
            spot_sizes=spot_sizes,
        )

    return make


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
    found, wanted = list(optima), set(expected)
    for ranking in sorted(wanted.symmetric_difference(found), key=str):
        verb = "leaves out" if ranking in wanted else "returns"
        raise Refuted(f"{name} {verb} {ranking} for {given}")
    require(optima.count == len(found) == len(wanted), "{} miscounts for {}", name, given)
    require(all(r in optima for r in wanted), "{} disowns an optimum for {}", name, given)
