"""The command `aggregate`."""

import argparse
import json
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from pathlib import Path

from exactrank.ballots import Profile
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.cli.reading import add_ballot_options, ballot_options_given, load_ballots
from exactrank.consensus.bradley_terry import Leaderboard
from exactrank.consensus.election import (
    LISTED_ORDERS,
    METHODS,
    SEARCHES,
    Consensus,
    Election,
    known_method,
)
from exactrank.consensus.plot import percent, plot_stability
from exactrank.consensus.resampling import RESAMPLES, Stability, check_resampling, resample
from exactrank.errors import InvalidInputError
from exactrank.fast.duels import majority_cycles
from exactrank.formats.writing import check_output, holds_a_file, write_file
from exactrank.numerals import format_number
from exactrank.plots import check_plot
from exactrank.profiles import never_met
from exactrank.ranking import Ranking
from exactrank.spec.risk import MAX_EVALUATIONS

ORDERS_IN_TEXT = 10
BOUND_VERSION = 2  # of a Kemeny certificate that records its ballots


def add_aggregate(parser: argparse.ArgumentParser) -> None:
    """Find the consensus of ballots, from a PrefLib, BLT or CSV file, or of a log of duels.

    methods:
      weighted-voting  by the Borda count, which minimises Spearman's distance; also called borda
      copeland         by the majority duels won, a draw counting half
      kemeny           the order that contradicts the fewest preferences, with a proof
      bradley-terry    by the Plackett-Luce weights of greatest likelihood, in floating point
      ric-p            iterated choice by pairwise coupling
      a loss name      the least total of that loss; all but spearman and kendall need complete
                       ballots without ties, and those that try every order need few alternatives

    A tie is half a win for each side. Where some pairs met more often than others, or never,
    take bradley-terry or kemeny.

    example:
      exactrank aggregate ballots.soi --method kemeny --certificate proof.json
      exactrank aggregate ballots.csv --method weighted-voting --method copeland --unranked last
      exactrank aggregate duels.csv --method bradley-terry --stability --plot leaderboard.pdf
    """
    parser.add_argument("file", metavar="FILE", help="PrefLib, BLT or CSV; - is standard input")
    parser.add_argument(
        "--method",
        action="append",
        required=True,
        type=_method,
        metavar="M",
        help=f"{', '.join(METHODS)}; repeat it to compare several",
    )
    parser.add_argument(
        "--unranked",
        choices=list(READINGS),
        help="what leaving an alternative off a ballot means (default: last for BLT and under "
        "headings such as '1st choice', and otherwise unknown)",
    )
    parser.add_argument(
        "--shares",
        choices=("all", "compared"),
        help="for weighted-voting and ric-p: take a pair's shares among all voters, or among those "
        "who compared it; either counts a pair that never met as drawn, for copeland too",
    )
    parser.add_argument("--certificate", metavar="FILE", help="write kemeny's proof of optimality")
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        metavar="SECONDS",
        help="then stop kemeny, as Ctrl-C does, and give its best order and proven gap",
    )
    parser.add_argument(
        "--limit",
        type=at_least(1),
        metavar="N",
        help=f"the most tied orders to list (default: {ORDERS_IN_TEXT}; {LISTED_ORDERS} in JSON)",
    )
    parser.add_argument(
        "--max-evaluations",
        type=at_least(1),
        default=MAX_EVALUATIONS,
        metavar="N",
        help="the most work for a loss that tries every order: m! times the distinct ballots "
        "(default: %(default)s)",
    )
    _add_stability_options(parser)
    add_ballot_options(parser)
    add_json(parser)


def _add_stability_options(parser: argparse.ArgumentParser) -> None:
    about = "The voters, duels or tasks are drawn with replacement. Each option implies the first."
    group = parser.add_argument_group("how sure the order is", about)
    group.add_argument(
        "--stability",
        action="store_true",
        help="say who wins how often, a 95%% interval for each position, and kemeny's exact lead",
    )
    for option, least, default in ("--resamples", 1, RESAMPLES), ("--seed", 0, 0), ("--jobs", 1, 1):
        group.add_argument(option, type=at_least(least), metavar="N", help=f"(default: {default})")
    group.add_argument("--plot", metavar="FILE", help="draw the intervals, as .pdf, .svg or .png")


def _method(text: str) -> str:
    try:
        return known_method(text)
    except InvalidInputError as error:
        raise argparse.ArgumentTypeError(error) from None


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, 0 or more")


def run_aggregate(arguments: argparse.Namespace) -> int:
    methods = list(dict.fromkeys(arguments.method))
    if set(methods).isdisjoint(SEARCHES):
        if arguments.certificate is not None or arguments.time_limit is not None:
            raise InvalidInputError("--certificate and --time-limit need --method kemeny")
    elif arguments.certificate is not None:
        check_output(arguments.certificate, [arguments.file])
    if arguments.plot is not None:
        check_plot(arguments.plot, [arguments.file])
        if (
            arguments.certificate
            and Path(arguments.certificate).resolve() == Path(arguments.plot).resolve()
        ):
            raise InvalidInputError(f"--plot and --certificate both name {arguments.plot}")
    numbers = arguments.resamples, arguments.seed, arguments.jobs
    resampled = methods if arguments.stability or {*numbers, arguments.plot} != {None} else []
    resamples, seed, jobs = numbers[0] or RESAMPLES, numbers[1] or 0, numbers[2] or 1
    check_resampling(resamples, seed, jobs)
    election = _election(load_ballots(arguments.file, arguments, _election), arguments)
    results = [election.consensus(method) for method in methods]
    interrupted = any(result.stopped_by == "interrupt" for result in results)
    status, spread = 0, {}
    try:
        try:
            for method in () if interrupted else resampled:
                with progress(f"{method}: resamples") as report:
                    spread[method] = resample(election, method, resamples, seed, jobs, report)
        except KeyboardInterrupt:
            interrupted = True
        (print_as_json if arguments.json else print_as_text)(election, results, spread)
    finally:  # neither a closed pipe nor a failed write may lose another result
        with ExitStack() as last:
            if spread and arguments.plot is not None:
                last.callback(plot_stability, list(spread.values()), arguments.plot)
            if arguments.certificate is not None:
                shown = next(result for result in results if result.method in SEARCHES)
                status = _save_certificate(arguments, election, shown.orders[0])
    if interrupted:
        raise KeyboardInterrupt
    return status


def _election(profile: Profile, arguments: argparse.Namespace) -> Election:
    """The election, if each method can take it."""
    election = Election(
        profile,
        unranked=arguments.unranked,
        shares=arguments.shares,
        limit=arguments.limit or (LISTED_ORDERS if arguments.json else ORDERS_IN_TEXT),
        time_limit=arguments.time_limit,
        max_evaluations=arguments.max_evaluations,
        progress=progress,
    )
    election.check(*arguments.method)
    return election


def _save_certificate(
    arguments: argparse.Namespace, election: Election, shown: Ranking[str]
) -> int:
    """The exit status: 1 if there is no proof, but an older file could pass for one."""
    path, search, profile = arguments.certificate, election.search, election.profile
    if search.optimal:
        order = Ranking.from_order(map(profile.labels.index, shown.order))
        ballots = {
            "voters": format_number(profile.voters),
            "unranked": election.unranked,
            "options": ballot_options_given(arguments),
            "read_as": profile.read_as and asdict(profile.read_as),
        }
        bound = {"version": BOUND_VERSION, "labels": profile.labels, "ballots": ballots}
        certificate = search.certificate(order) | bound
        write_file(path, json.dumps(certificate) + "\n", [arguments.file])
        return 0
    older = "; the file of that name is kept, and is not this run's" if holds_a_file(path) else ""
    warnings.warn(f"{path} is not written: the order is not proved optimal{older}", stacklevel=1)
    return int(bool(older))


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
