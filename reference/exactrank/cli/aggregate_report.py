"""What `exactrank aggregate` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

from exactrank.cli.output import print_json, print_line, print_table
from exactrank.consensus.bradley_terry import Leaderboard
from exactrank.consensus.election import Consensus, Election
from exactrank.consensus.plot import percent
from exactrank.consensus.resampling import Stability
from exactrank.fast.duels import majority_cycles
from exactrank.numerals import format_number
from exactrank.profiles import never_met

READINGS = {
    "unknown": "a ballot says nothing about the alternatives that it leaves off",
    "last": "the alternatives on a ballot beat those that it leaves off",
}
_LONGEST_DENOMINATOR = 1_000


def print_as_json(
    election: Election, results: Sequence[Consensus], spread: Mapping[str, Stability]
) -> None:
    """One document, whose top level repeats the first result."""
    read_as = election.profile.read_as
    fields = [
        _fields(result, election.profile.labels, spread.get(result.method)) for result in results
    ]
    cycles = majority_cycles(election.relation)
    print_json(
        {
            "labels": election.profile.labels,
            "voters": election.counts.voters,
            "unranked": election.unranked,
            "shares": election.shares,
            "read_as": read_as and asdict(read_as),
            "majority_cycles": [{"among": group, "cycle": cycle} for group, cycle in cycles],
            **fields[0],
            **({"results": fields} if len(fields) > 1 else {}),
        }
    )


def _fields(
    result: Consensus, names: Sequence[str], stability: Stability | None
) -> dict[str, object]:
    index = {name: a for a, name in enumerate(names)}

    def indices(some: Iterable[str]) -> list[int]:
        return [index[name] for name in some]

    fields: dict[str, object] = {
        "method": result.method,
        "orders": [indices(ranking.order) for ranking in result.orders],
        "count": None if result.count is None else format_number(result.count),
        "cost": format_number(result.cost),
        "scores": result.scores and list(map(format_number, result.scores.values())),
    }
    if result.objective is not None:
        fields["objective"] = format_number(result.objective)
    if board := result.leaderboard:
        fields["arithmetic"] = "floating point"
        fields["weights"] = list(board.weights.values())
        fields["unbeaten"] = indices(board.unbeaten)
        fields["never_wins"] = indices(board.never_wins)
        fields["groups"] = list(map(indices, board.groups))
    if result.lower_bound is not None:
        fields["optimal"] = result.cost == result.lower_bound
        fields["lower_bound"] = format_number(result.lower_bound)
        fields["gap"] = format_number(result.cost - result.lower_bound)
        fields["stopped_by"] = result.stopped_by
    if stability:
        fields["stability"] = {
            "resamples": stability.resamples,
            "seed": stability.seed,
            "first": list(stability.first.values()),
            "positions": list(stability.positions.values()),
            **({} if stability.lead is None else {"lead": format_number(stability.lead)}),
        }
    return fields


def print_as_text(
    election: Election, results: Sequence[Consensus], spread: Mapping[str, Stability]
) -> None:
    """How the ballots were read, the orders side by side, and each method's verdict."""
    profile, names = election.profile, election.profile.labels
    print_line(f"Read as: {profile.read_as}.")
    print_line(
        f"Alternatives: {len(names):,}. Voters: {election.counts.voters:,}. "
        f"Distinct ballots: {len(profile.ballots):,}."
    )
    print_line(f"Unranked: {election.unranked} ({READINGS[election.unranked]}).")
    by_shares = any(result.method in ("weighted-voting", "ric-p") for result in results)
    if by_shares and election.shares == "compared":
        print_line("Shares: compared (a pair's shares are among the voters who compared it).")
    if len(election.groups) > 1:
        print_line(
            f"Nothing orders one group against another: {never_met(names, election.groups)}."
        )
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
        columns.append((result.method, list(order)))
        if result.scores:
            columns.append(("score", [_score(result.scores[a]) for a in order]))
        if result.leaderboard:
            columns.append(("weight", list(map(_weights(result.leaderboard).__getitem__, order))))
        if stability := spread.get(result.method):
            columns.append(("first", [percent(stability.first[a]) for a in order]))
            columns.append(("interval", ["{}-{}".format(*stability.positions[a]) for a in order]))
    header, cells = zip(*columns, strict=True)
    print_table(
        header, zip(*cells, strict=True), right=["position", "score", "weight", "first", "interval"]
    )
    print_line()
    for result in results:
        print_line(f"{result.method}: {_verdict(result)}")
        stability = spread.get(result.method)
        for line in (*_groups(result.leaderboard), *_ties(result), *_stability(stability)):
            print_line(f"  {line}")
    print_line("The cost is the number of (voter, pair) preferences that the order contradicts.")
    if stability := spread.get(results[0].method):
        print_line(
            f"In {stability.resamples:,} resamples of the voters (seed {stability.seed}), first is "
            "the share that each wins, and the interval holds its position in 95%."
        )


def _stability(stability: Stability | None) -> Iterator[str]:
    if stability and stability.lead is not None:
        yield f"lead {stability.lead}: the least extra cost of an order with another winner"
    if stability and stability.marks:
        yield "No resample can upset one that is unbeaten or never wins, however few it has met."


def _score(score: Fraction) -> str:
    """Shares among those who compared a pair add up to fractions of hundreds of digits."""
    if score.denominator <= _LONGEST_DENOMINATOR:
        return format_number(score)
    return f"~{Decimal(score.numerator) / score.denominator:.3f}"


def _weights(board: Leaderboard) -> dict[str, str]:
    """Each weight within its group. An alternative that is alone has none."""
    cells = {
        a: f"{w:#.4g}" if len(group) > 1 else "-"
        for group in board.groups
        for a, w in group.items()
    }
    return cells | board.marks


def _groups(board: Leaderboard | None) -> Iterator[str]:
    if board and len(board.groups) > 1:
        yield "No finite weights compare these groups, as none ever beat an earlier one:"
        yield " | ".join(_group(list(group)) for group in board.groups)


def _group(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"


def _verdict(result: Consensus) -> str:
    text = f"cost {result.cost}"
    if result.objective is not None:
        text = f"total loss {format_number(result.objective)}, {text}"
    if result.leaderboard:
        text = f"fitted in floating point, {text}"
    if result.lower_bound is not None:
        if result.cost != result.lower_bound:
            return (
                f"{text}, the best found. Stopped early ({result.stopped_by}): no order "
                f"costs less than {result.lower_bound}, "
                f"a gap of {result.cost - result.lower_bound}."
            )
        text += ", proved optimal"
    if result.count is None:
        return f"{text}. The number of tied orders is not known."
    if result.count == 1:
        return f"{text}. No other order ties with it."
    return f"{text}. {format_number(result.count)} orders tie, and the table shows the first."


def _ties(result: Consensus) -> Iterator[str]:
    """The alternatives with equal scores, or else where each listed order differs."""
    first = result.orders[0].order
    if result.scores:
        for _, group in groupby(first, key=result.scores.__getitem__):
            if len(tied := list(group)) > 1:
                yield f"tied: {' = '.join(tied)}"
        return
    for other in result.orders[1:]:
        changed = [i for i, a in enumerate(other.order) if a != first[i]]
        yield "or " + ", ".join(f"{i + 1}. {other.order[i]}" for i in changed)
    if result.count is not None and result.count > len(result.orders):
        yield f"and {format_number(result.count - len(result.orders))} more (see --limit)"
