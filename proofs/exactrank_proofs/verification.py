"""Running the claims' checks, and reporting just what they covered."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Literal, cast

from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.scalar import whole
from exactrank_proofs.certificates import Certificate, envelope
from exactrank_proofs.claims import CLAIMS, find_claim
from exactrank_proofs.claims.statement import Claim, Evidence, Refuted, require
from exactrank_proofs.families import rankings
from exactrank_proofs.implementation import Implementation

MAX_LABELS = 7
DEFAULT_MAX_M = 5
RANKINGS_IN_A_BATCH = 360


@dataclass(frozen=True, kw_only=True)
class Result:
    """What checking one claim showed: the `sizes` at which all of it passed, on how many `cases`.

    The `status` is `holds` only if cases were checked, `skipped` if the claim starts above `max_m`,
    and otherwise `failed`, with a `counterexample`. As a truth value, it is whether it holds.
    """

    id: str
    status: Literal["holds", "failed", "skipped"]
    evidence: Evidence
    sizes: tuple[int, ...]
    cases: int
    counterexample: str | None

    def __bool__(self) -> bool:
        return self.status == "holds"


@dataclass(frozen=True)
class _Task:
    claim: Claim
    implementation: Implementation
    m: int
    batch: slice | None


_Outcome = int | str  # the number of cases that passed, or why one did not


def verify(
    claims: Iterable[str | Claim] | Claim = CLAIMS,
    *,
    max_m: int = DEFAULT_MAX_M,
    implementation: Implementation | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Result]:
    """Check the `claims`, given by id or as objects, at each of their sizes up to `max_m`.

    They run on exactrank's own functions, but for those that an `implementation` replaces.
    An `executor` shares out the work, and does not change the results. `progress` is told how many
    steps are done, and of how many. There is a result for each claim. One that starts above `max_m`
    is skipped, and if all do, that is an error.
    """
    chosen = checkable(claims, max_m)
    tasks = [task for c in chosen for task in _tasks(c, implementation or Implementation(), max_m)]
    outcomes: dict[Claim, dict[int, list[_Outcome]]] = {claim: {} for claim in chosen}
    running = executor.map(_run, tasks) if executor else map(_run, tasks)
    for done, (task, outcome) in enumerate(zip(tasks, running, strict=True), start=1):
        outcomes[task.claim].setdefault(task.m, []).append(outcome)
        if progress:
            progress(done, len(tasks))
    return [_result(claim, by_size, max_m) for claim, by_size in outcomes.items()]


def checkable(claims: Iterable[str | Claim] | Claim, max_m: int) -> list[Claim]:
    """The claims, each once, if at least one of them can be checked with up to `max_m` labels."""
    if whole(max_m, "max_m") < 2:
        raise InvalidInputError(f"max_m is {shown(max_m)}, and the claims start at two labels")
    require_within(max_m, MAX_LABELS, "labels for checking the claims")
    given = [claims] if isinstance(claims, str | Claim) else claims
    chosen = list(dict.fromkeys(find_claim(c) if isinstance(c, str) else c for c in given))
    if not any(claim.spot_sizes or any(m <= max_m for m in claim.sizes) for claim in chosen):
        starts = ", ".join(f"{c.id} starts at m = {min(c.sizes)}" for c in chosen if c.sizes)
        raise InvalidInputError(
            f"nothing would be checked with max_m = {max_m}: {starts or 'no claim has a size'}"
        )
    return chosen


def certify(claim: str, m: int) -> Certificate:
    """The certificate for `m` labels of the `claim` with this id, for `check_certificate`."""
    found = find_claim(claim)
    if found.certify is None:
        have = ", ".join(other.id for other in CLAIMS if other.certify)
        raise InvalidInputError(f"{claim} has no certificate; those that have one are {have}")
    if (m := whole(m, "m")) not in found.sizes:
        first, last = found.sizes[0], found.sizes[-1]
        raise InvalidInputError(
            f"{claim} has certificates for m = {first} to {last}, not for {shown(m)}"
        )
    return envelope(claim, m, found.certify(Implementation(), m))


def _tasks(claim: Claim, implementation: Implementation, max_m: int) -> Iterator[_Task]:
    sizes = {m for m in claim.sizes if m <= max_m}
    for m in sorted(sizes.union(claim.spot_sizes)):
        yield _Task(claim, implementation, m, None)
        if claim.check_rankings and m in sizes:
            for start in range(0, math.factorial(m), RANKINGS_IN_A_BATCH):
                yield _Task(claim, implementation, m, slice(start, start + RANKINGS_IN_A_BATCH))


def _run(task: _Task) -> _Outcome:
    try:
        if task.batch and task.claim.check_rankings:
            cases = task.claim.check_rankings(task.implementation, rankings(task.m)[task.batch])
        else:
            cases = task.claim.check(task.implementation, task.m)
        count = 0
        for count, passed in enumerate(_verdicts(cases), start=1):
            if passed is None:
                continue
            if isinstance(passed, Iterator):
                return f"case {count} is an iterator, whose own cases never ran; use `yield from`"
            if not passed or (isinstance(passed, tuple | list) and any(x is False for x in passed)):
                return f"case {count} is false"
        return count or "no case was checked"
    except Refuted as refutation:
        return str(refutation)
    except Exception as error:  # a wrong implementation may raise anything
        return f"{type(error).__name__}: {error}"


def _verdicts(given: object) -> Iterator[object]:
    """What a check yields, and then what it returns if that is a verdict too."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        given = yield from cast("Generator[object, None, object]", given)
    if given is not None:
        require(given in (True, False), "a check returns True, False or nothing, not {!r}", given)
        yield given


def _result(claim: Claim, by_size: dict[int, list[_Outcome]], max_m: int) -> Result:
    failures = [
        f"m = {m}: {o}" for m, found in by_size.items() for o in found if isinstance(o, str)
    ]
    passed = [m for m, found in by_size.items() if not any(isinstance(o, str) for o in found)]
    return Result(
        id=claim.id,
        status="failed" if failures else "holds" if passed else "skipped",
        evidence=claim.evidence,
        sizes=tuple(m for m in passed if m in claim.sizes and m <= max_m),
        cases=sum(int(outcome) for m in passed for outcome in by_size[m]),
        counterexample=failures[0] if failures else None,
    )
