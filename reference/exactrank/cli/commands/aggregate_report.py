"""What `exactrank aggregate` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

from exactrank.cli.output import print_json, print_line, print_table
from exactrank.consensus.election import Consensus, Election
from exactrank.fast.cycles import majority_cycles
from exactrank.numerals import spell_number

READINGS = {
    "unknown": "a ballot says nothing about the alternatives that it leaves off",
    "last": "the alternatives on a ballot beat those that it leaves off",
}
_LONGEST_DENOMINATOR = 1_000


def print_as_json(election: Election, results: Sequence[Consensus]) -> None:
    """One document, whose top level repeats the first result."""
    read_as = election.profile.read_as
    fields = [_fields(result) for result in results]
    cycles = majority_cycles(election.relation)
    print_json(
        {
            "labels": election.profile.labels,
            "voters": election.voters,
            "unranked": election.unranked,
            "shares": election.shares,
            "read_as": read_as and asdict(read_as),
            "majority_cycles": [{"among": group, "cycle": cycle} for group, cycle in cycles],
            **fields[0],
            **({"results": fields} if len(fields) > 1 else {}),
        }
    )


def _fields(result: Consensus) -> dict[str, object]:
    fields: dict[str, object] = {
        "method": result.method,
        "orders": [ranking.order for ranking in result.orders],
        "count": None if result.count is None else spell_number(result.count),
        "cost": spell_number(result.cost),
        "scores": None if result.scores is None else list(map(spell_number, result.scores)),
    }
    if result.objective is not None:
        fields["objective"] = spell_number(result.objective)
    if result.search and result.least_cost is not None:
        fields["optimal"] = result.search.optimal
        fields["lower_bound"] = spell_number(result.least_cost)
        fields["gap"] = spell_number(result.cost - result.least_cost)
        fields["stopped_by"] = result.search.stopped_by
    return fields


def print_as_text(election: Election, results: Sequence[Consensus]) -> None:
    """How the ballots were read, the orders side by side, and each method's verdict."""
    profile, names = election.profile, election.profile.labels
    print_line(f"Read as: {profile.read_as}.")
    print_line(
        f"Alternatives: {len(names):,}. Voters: {election.voters:,}. "
        f"Distinct ballots: {len(profile.ballots):,}."
    )
    print_line(f"Unranked: {election.unranked} ({READINGS[election.unranked]}).")
    if election.shares == "compared":
        print_line("Shares: compared (a pair's shares are among the voters who compared it).")
    cycles = majority_cycles(election.relation)
    for group, cycle in cycles:
        among = f", in a group of {len(group)} that cycles join" if len(group) > len(cycle) else ""
        print_line(f"Majority cycle: {' > '.join(names[a] for a in [*cycle, cycle[0]])}{among}.")
    if not cycles:
        print_line("No majority cycle.")
    print_line()
    columns: list[tuple[str, list[str]]] = [("position", [str(i + 1) for i in range(len(names))])]
    for result in results:
        order = result.orders[0].order
        columns.append((result.method, [names[a] for a in order]))
        if result.scores:
            columns.append(("score", [_score(result.scores[a]) for a in order]))
    header, cells = zip(*columns, strict=True)
    print_table(header, zip(*cells, strict=True), right=["position", "score"])
    print_line()
    for result in results:
        print_line(f"{result.method}: {_verdict(result)}")
        for line in _ties(result, names):
            print_line(f"  {line}")
    print_line("The cost is the number of (voter, pair) preferences that the order contradicts.")


def _score(score: Fraction) -> str:
    """Shares among those who compared a pair add up to fractions of hundreds of digits."""
    if score.denominator <= _LONGEST_DENOMINATOR:
        return spell_number(score)
    return f"~{Decimal(score.numerator) / score.denominator:.3f}"


def _verdict(result: Consensus) -> str:
    text = f"cost {result.cost}"
    if result.objective is not None:
        text = f"total loss {spell_number(result.objective)}, {text}"
    if result.search and result.least_cost is not None:
        if not result.search.optimal:
            return (
                f"{text}, the best found. Stopped early ({result.search.stopped_by}): no order "
                f"costs less than {result.least_cost}, a gap of {result.cost - result.least_cost}."
            )
        text += ", proved optimal"
    if result.count is None:
        return f"{text}. The number of tied orders is not known."
    if result.count == 1:
        return f"{text}. No other order ties with it."
    return f"{text}. {spell_number(result.count)} orders tie, and the table shows the first."


def _ties(result: Consensus, names: Sequence[str]) -> Iterator[str]:
    """The alternatives with equal scores, or else where each listed order differs."""
    first = result.orders[0].order
    if result.scores:
        for _, group in groupby(first, key=result.scores.__getitem__):
            if len(tied := [names[a] for a in group]) > 1:
                yield f"tied: {' = '.join(tied)}"
        return
    for other in result.orders[1:]:
        changed = [i for i, a in enumerate(other.order) if a != first[i]]
        yield "or " + ", ".join(f"{i + 1}. {names[other.order[i]]}" for i in changed)
    if result.count is not None and result.count > len(result.orders):
        yield f"and {spell_number(result.count - len(result.orders))} more (see --limit)"
