"""Kemeny's rule for many labels: an order, and an exact proof of how good it is.

docs/certificates.md describes the format of the proof.
"""

import math
import numbers
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice
from typing import Any, Generic, Literal, Self, TypeAlias

from exactrank import checks
from exactrank.errors import InvalidInputError, LimitError, require_within, shown
from exactrank.fast.duels import majority_components
from exactrank.fast.kemeny.bounds import lower_bounds_if_first
from exactrank.fast.kemeny.branching import Search
from exactrank.fast.kemeny.subsets import MAX_COMPONENT, SUBSETS_A_STEP, Table, kemeny
from exactrank.fast.kemeny.ties import orders_of_cost
from exactrank.fast.optima import ChainedOptima
from exactrank.numerals import format_number
from exactrank.optima import Optima
from exactrank.ranking import L, Ranking
from exactrank.relation import Relation
from exactrank.scalar import total

CERTIFICATE_VERSION = 1
MAX_SEARCH_LABELS = 500
MAX_PROOF_SIZE = 2_000_000

SMALL_PART = 12
LEAST_STEPS = 8
SECONDS_BETWEEN_REPORTS = 0.5

Stop: TypeAlias = Literal["time limit", "interrupt", "proof size"]


class _Part(Generic[L]):
    """One component of the majority graph, and what is known about it so far."""

    def __init__(self, relation: Relation[L, Fraction]) -> None:
        self.relation = relation
        self.search = Search(relation.matrix)
        self.enumerated: Optima[L] | None = None
        self._table: Table[L] | None = None

    def steps(self) -> Iterator[int]:
        """Solve the part. Each step yields the size of its proof so far."""
        m = len(self.relation.labels)
        if self.search.gap() == 0:
            return
        require_within(m, MAX_SEARCH_LABELS, "labels in one majority cycle for the Kemeny search")
        yield 0
        if m > SMALL_PART:
            from exactrank.fast.kemeny.relaxation import Relaxation

            # Where the table of subsets is within reach, the search gets a part of its time.
            budget = None if m > MAX_COMPONENT else LEAST_STEPS + 2**m // SUBSETS_A_STEP
            yield from islice(self.search.steps(Relaxation), budget)
        if m <= MAX_COMPONENT and self.search.gap() > 0:
            table = Table(self.relation)
            yield from (0 for _ in table.steps())
            self._table, self.enumerated = table, table.optima()

    def order(self) -> Sequence[L]:
        if self.enumerated:
            return self.enumerated.first().order
        return [self.relation.labels[i] for i in self.search.order]

    def gap(self) -> Fraction:
        return Fraction(0) if self.enumerated else self.search.gap()

    def optima(self) -> Optima[L] | None:
        labels, search = self.relation.labels, self.search
        if self.enumerated:
            return self.enumerated
        if not any(map(any, search.costs)):  # every duel is drawn
            return kemeny(self.relation)
        return orders_of_cost(labels, search.costs, search.root.multipliers, search.best)

    def least_extra_risks(self) -> list[Fraction]:
        """For each label, a lower bound on `extra_risk`."""
        if self._table:
            return self._table.extra_risks()
        search = self.search
        bounds = lower_bounds_if_first(search.costs, search.root.multipliers)
        return [Fraction(max(0, bound - search.best), search.scale) for bound in bounds]

    def extra_risk(self, label: L, least: Fraction, time_limit: float | None) -> Fraction:
        """By how much the least risk of an order that starts with the label exceeds the optimum."""
        relation, order = self.relation, self.order()
        moved_up = total(2 * relation[a, label] - 1 for a in order[: order.index(label)])
        if self._table or moved_up == least:
            return least
        rest = relation.restricted_to(a for a in order if a != label)
        saved = _risk(rest, Ranking.from_order(rest.labels)) - proved_search(rest, time_limit).risk
        return moved_up - saved


class KemenyResult(Generic[L]):
    """What `kemeny_search` found: a `ranking`, its `risk`, and a `lower_bound` on every risk.

    `stopped_by` is None, or why the search ended early: "time limit" or "proof size".
    """

    def __init__(
        self, relation: Relation[L, Fraction], parts: Sequence[_Part[L]], stopped_by: Stop | None
    ) -> None:
        self._relation, self._parts = relation, parts
        self.ranking = Ranking.from_order([label for part in parts for label in part.order()])
        self.risk = _risk(relation, self.ranking)
        self.lower_bound = self.risk - sum(part.gap() for part in parts)
        self.stopped_by = stopped_by

    @property
    def gap(self) -> Fraction:
        """The most by which `risk` can exceed the least risk."""
        return self.risk - self.lower_bound

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no ranking has a lower risk. Others may have the same."""
        return self.gap == 0

    @cached_property
    def optima(self) -> Optima[L] | None:
        """Every optimal ranking, or None if they are not known or too hard to count."""
        if not self.optimal:
            return None
        found = []
        for part in self._parts:
            if (optima := part.optima()) is None:
                return None
            found.append(optima)
        return ChainedOptima(self._relation.labels, found)

    def winners(self, *, time_limit: float | None = None) -> list[L]:
        """The labels that some optimal ranking starts with, even where `optima` is None.

        This may take a search for each, of at most `time_limit` seconds.
        """
        part = self._proved()._parts[0]
        bounds = zip(part.relation.labels, part.least_extra_risks(), strict=True)
        return [a for a, least in bounds if least == 0 == part.extra_risk(a, least, time_limit)]

    def lead(self, *, time_limit: float | None = None) -> Fraction:
        """The least extra risk of a ranking with another winner, which is 0 if winners tie.

        This may take a search for each close rival, of at most `time_limit` seconds.
        """
        relation, rivals, earlier = self._proved()._relation, [], list[L]()
        # A label that goes first passes all those of earlier parts, and reorders only its own.
        for part in self._parts:
            for a, least in zip(part.relation.labels, part.least_extra_risks(), strict=True):
                if a != self.ranking.order[0]:
                    passing = total(2 * relation[b, a] - 1 for b in earlier)
                    rivals.append((passing + least, least, a, part))
            earlier += part.relation.labels
        if not rivals:
            raise InvalidInputError("the lead is undefined for one label: there is no other winner")
        leads: list[Fraction] = []
        for bound, least, a, part in sorted(rivals, key=lambda rival: rival[0]):
            if not leads or bound < min(leads):
                leads.append(bound - least + part.extra_risk(a, least, time_limit))
        return min(leads)

    def _proved(self) -> Self:
        if not self.optimal:
            raise LimitError(
                f"the Kemeny search among {len(self.ranking)} labels reached its {self.stopped_by} "
                "before it proved an order optimal"
            )
        return self

    def certificate(self, ranking: Ranking[L] | None = None) -> dict[str, Any]:
        """The proof, ready for `json.dump`, that `self.ranking` or a tied ranking is optimal."""
        if not self.optimal:
            raise InvalidInputError("there is no certificate: the search did not close its gap")
        if ranking is None:
            ranking = self.ranking
        elif _risk(self._relation, ranking) != self.risk:
            raise InvalidInputError(f"there is no certificate for {ranking}: it is not optimal")
        index = {label: i for i, label in enumerate(self._relation.labels)}
        return {
            "version": CERTIFICATE_VERSION,
            "claim": "kemeny",
            "m": len(index),
            "labels": list(map(str, index)),
            "relation": [list(map(format_number, row)) for row in self._relation.matrix],
            "order": [index[label] for label in ranking.order],
            "risk": format_number(self.risk),
            "parts": [_proof(part, index) for part in self._parts],
        }

    def __repr__(self) -> str:
        verdict = "optimal" if self.optimal else f"not proved optimal, gap {shown(self.gap)}"
        return f"<KemenyResult: {self.ranking}, risk {shown(self.risk)}, {verdict}>"


def kemeny_search(
    relation: Relation[L, Fraction],
    *,
    time_limit: float | None = None,
    progress: Callable[[Fraction, Fraction], object] | None = None,
) -> KemenyResult[L]:
    """A ranking of least Kendall risk under the `relation`, with an exact proof.

    It takes more labels than `kemeny` does. After `time_limit` seconds the result holds the best
    ranking so far and the gap that is proved. Now and then the search calls `progress(lower_bound,
    risk)`.
    """
    result = search_until_stopped(relation, time_limit, progress)
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    return result


def search_until_stopped(
    relation: Relation[L, Fraction],
    time_limit: float | None,
    progress: Callable[[Fraction, Fraction], object] | None = None,
) -> KemenyResult[L]:
    """`kemeny_search`, for a caller that shows the best ranking so far even after Ctrl-C."""
    deadline = time.monotonic() + _seconds(time_limit)
    parts = [_Part(relation.restricted_to(labels)) for labels in majority_components(relation)]
    reported = time.monotonic()
    try:
        for size in _steps(parts):
            if time.monotonic() >= deadline:
                return KemenyResult(relation, parts, "time limit")
            if size > MAX_PROOF_SIZE:
                return KemenyResult(relation, parts, "proof size")
            if progress and time.monotonic() >= reported + SECONDS_BETWEEN_REPORTS:
                so_far = KemenyResult(relation, parts, None)
                progress(so_far.lower_bound, so_far.risk)
                reported = time.monotonic()
    except KeyboardInterrupt:
        return KemenyResult(relation, parts, "interrupt")
    return KemenyResult(relation, parts, None)


def proved_search(relation: Relation[L, Fraction], time_limit: float | None) -> KemenyResult[L]:
    """`kemeny_search`, but a ranking that is not proved optimal in time is refused."""
    return kemeny_search(relation, time_limit=time_limit)._proved()


def _risk(relation: Relation[L, Fraction], ranking: Ranking[L]) -> Fraction:
    checks.ranks_the_relation(ranking, relation)
    return total(relation[b, a] for a, b in combinations(ranking.order, 2))


def _steps(parts: Sequence[_Part[L]]) -> Iterator[int]:
    """The steps of all parts, the smallest first. Any refusal comes before the work."""
    running = [part.steps() for part in sorted(parts, key=lambda part: len(part.relation.labels))]
    started = [steps for steps in running if next(steps, None) is not None]
    for steps in started:
        yield 0
        yield from steps


def _seconds(time_limit: object) -> float:
    if time_limit is None:
        return math.inf
    if isinstance(time_limit, numbers.Real) and not time_limit < 0 and time_limit <= math.inf:
        return float(time_limit) if time_limit < 1e300 else math.inf
    raise InvalidInputError(f"time_limit must be 0 or more seconds, not {shown(time_limit, repr)}")


def _proof(part: _Part[L], index: Mapping[L, int]) -> dict[str, Any]:
    """A part's tree, as JSON. The checker enumerates a part that has none."""
    indices, search = [index[label] for label in part.relation.labels], part.search
    if part.enumerated or len(indices) == 1:
        return {"size": len(indices)}
    leaves = [node for node in search.nodes() if not node.children]
    common = math.gcd(search.scale, *(y for leaf in leaves for y in leaf.multipliers.values()))
    tree: list[dict[str, Any]] = []
    for node in search.nodes():
        if node.children:
            tree.append({"branch": [indices[i] for i in node.children[0].fixed[-1]]})
        else:
            cycles = [
                [indices[a], indices[b], indices[c], format_number(y // common)]
                for (a, b, c), y in node.multipliers.items()
            ]
            tree.append({"cycles": cycles})
    return {
        "size": len(indices),
        "unit": format_number(Fraction(common, search.scale)),
        "tree": tree,
    }
