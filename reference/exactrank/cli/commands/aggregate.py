"""Find the consensus of ballots, from a PrefLib file or a CSV file with one order a row.

methods:
  weighted-voting  by the Borda count, which minimises Spearman's distance
  copeland         by the majority duels won, a draw counting half
  kemeny           the order that contradicts the fewest preferences, with a proof
  ric-p            iterated choice by pairwise coupling
  a loss name      the least total of that loss; all but spearman and kendall need complete
                   ballots without ties, and those that try every order need few alternatives

A voter who ties a pair, or says nothing about it, gives half a vote to each side.
"""

import argparse
import json
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.cli.reading import add_ballot_options, load_ballots
from exactrank.consensus.election import METHODS, Consensus, Election
from exactrank.errors import InvalidInputError, require_within
from exactrank.fast.cycles import majority_cycles
from exactrank.formats.writing import check_output, write_file
from exactrank.numerals import spell_number
from exactrank.spec.risk import MAX_EVALUATIONS

EXAMPLE = """\
exactrank aggregate ballots.soi --method kemeny --certificate proof.json
exactrank aggregate ballots.csv --method weighted-voting --method copeland --unranked last"""

ORDERS_IN_JSON, ORDERS_IN_TEXT = 1000, 10
MAX_LISTED_LABELS = 5_000_000
READINGS = {
    "unknown": "a ballot says nothing about the alternatives that it leaves off",
    "last": "the alternatives on a ballot beat those that it leaves off",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="ballots: .soc, .soi, .toc, .toi or CSV")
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
        default="unknown",
        help="what leaving an alternative off a ballot means (default: unknown)",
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
        help=f"the most tied orders to list (default: {ORDERS_IN_TEXT}; {ORDERS_IN_JSON} in JSON)",
    )
    parser.add_argument(
        "--max-evaluations",
        type=at_least(1),
        default=MAX_EVALUATIONS,
        metavar="N",
        help="the most work for a loss that tries every order: m! times the distinct ballots "
        "(default: %(default)s)",
    )
    add_ballot_options(parser)
    add_json(parser)


def _method(text: str) -> str:
    for method in METHODS:
        if method.replace("_", "-") == text.lower().replace("_", "-"):
            return method
    raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(METHODS)}")


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, 0 or more")


def run(arguments: argparse.Namespace) -> int:
    methods = list(dict.fromkeys(arguments.method))
    if not {"kemeny", "kendall"} & set(methods):
        if arguments.certificate is not None or arguments.time_limit is not None:
            raise InvalidInputError("--certificate and --time-limit need --method kemeny")
    elif arguments.certificate is not None:
        check_output(arguments.certificate, [arguments.file])
    profile = load_ballots(arguments.file, arguments)
    limit = arguments.limit or (ORDERS_IN_JSON if arguments.json else ORDERS_IN_TEXT)
    require_within(limit * len(profile.labels), MAX_LISTED_LABELS, "--limit times the alternatives")
    election = Election(
        profile,
        unranked=arguments.unranked,
        limit=limit,
        time_limit=arguments.time_limit,
        max_evaluations=arguments.max_evaluations,
        progress=progress,
    )
    for method in methods:
        election.check(method)
    results = [election.consensus(method) for method in methods]
    try:
        (_print_json if arguments.json else _print_text)(election, results)
    finally:  # neither a closed pipe nor a failed write may lose the other result
        if arguments.certificate is not None:
            _save_certificate(arguments, election, results)
    if any(result.search and result.search.stopped_by == "interrupt" for result in results):
        raise KeyboardInterrupt
    return 0


def _save_certificate(
    arguments: argparse.Namespace, election: Election, results: Sequence[Consensus]
) -> None:
    search, order = next((result.search, result.orders[0]) for result in results if result.search)
    if search.optimal:
        certificate = search.certificate(order) | {"labels": election.profile.labels}
        write_file(arguments.certificate, json.dumps(certificate) + "\n", [arguments.file])
    else:
        message = f"{arguments.certificate} is not written: the order is not proved optimal"
        warnings.warn(message, stacklevel=1)


def _print_json(election: Election, results: Sequence[Consensus]) -> None:
    fields = [_fields(result) for result in results]
    cycles = majority_cycles(election.relation)
    print_json(
        {
            "labels": election.profile.labels,
            "voters": election.voters,
            "unranked": election.unranked,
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


def _print_text(election: Election, results: Sequence[Consensus]) -> None:
    profile, names = election.profile, election.profile.labels
    print_line(
        f"Alternatives: {len(names):,}. Voters: {election.voters:,}. "
        f"Distinct ballots: {len(profile.ballots):,}."
    )
    print_line(f"Unranked: {election.unranked} ({READINGS[election.unranked]}).")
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
            columns.append(("score", [spell_number(result.scores[a]) for a in order]))
    header, cells = zip(*columns, strict=True)
    print_table(header, zip(*cells, strict=True), right=["position", "score"])
    print_line()
    for result in results:
        print_line(f"{result.method}: {_verdict(result)}")
        for line in _ties(result, names):
            print_line(f"  {line}")
    print_line("The cost is the number of (voter, pair) preferences that the order contradicts.")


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
