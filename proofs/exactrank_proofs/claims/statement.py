"""A claim is data: a statement, its source, its kind of evidence, and the check that gives it."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from exactrank import Distribution, Optima, Ranking
from exactrank.errors import InvalidInputError
from exactrank_proofs import families
from exactrank_proofs.certificates import Body
from exactrank_proofs.implementation import Implementation

USUAL_VOTERS = 8

Evidence: TypeAlias = Literal["symbolic", "exhaustive", "witness", "sampled", "searched"]

# A check yields once for each case that passes. At one that does not, it raises or yields False.
Cases: TypeAlias = Iterator[None]
Check: TypeAlias = Callable[[Implementation, int], Iterator[Any]]
Predicate: TypeAlias = Callable[[Distribution[Ranking[int]]], bool]
BatchCheck: TypeAlias = Callable[[Implementation, Sequence[Ranking[int]]], Iterator[Any]]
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

    @staticmethod
    def for_all(
        holds: Predicate, *, sizes: range = range(2, 5), max_voters: int | None = None
    ) -> "Claim":
        """The conjecture that `holds(p)` for every distribution p over rankings of 0, ..., m - 1.

        It is tried on every profile of up to `max_voters` voters, by default as many as is quick.
        So its counterexample has the fewest labels, and then the fewest voters.
        """
        if not sizes or not 1 <= sizes[0] <= sizes[-1] <= 7:
            raise InvalidInputError("sizes must be a rising range within 1 to 7 labels")
        voters = {m: families.most_voters(m, max_voters, USUAL_VOTERS) for m in sizes}
        covered = ", ".join(f"{count} at m = {m}" for m, count in voters.items())
        return Claim(
            id=getattr(holds, "__name__", "conjecture"),
            statement=" ".join((inspect.getdoc(holds) or "").split()),
            source=getattr(holds, "__module__", ""),
            evidence="searched",
            method=f"Every profile is tried, up to these numbers of voters: {covered}.",
            sizes=sizes,
            check=partial(_search, holds, voters),
        )


def _search(holds: Predicate, max_voters: dict[int, int], code: Implementation, m: int) -> Cases:
    for voters in families.profiles(m, max_voters[m]):
        if math.gcd(*map(voters.count, voters)) > 1:
            continue  # the same shares as with fewer voters
        p = Distribution.uniform(families.rankings(m)[k] for k in voters)
        try:
            verdict: object = holds(p)
        except Exception as error:  # the user's code may raise anything
            raise Refuted(f"{type(error).__name__}: {error}, for {families.describe(p)}") from error
        require(verdict in (True, False), "it must return True or False, not {!r}", verdict)
        if not verdict:
            raise Refuted(f"false for {families.describe(p)}")
        yield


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
