"""Find the consensus of ballots, from a PrefLib, BLT or CSV file, or of a log of duels.

methods:
  weighted-voting  by the Borda count, which minimises Spearman's distance; also called borda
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
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from exactrank.cli.commands.aggregate_report import READINGS, print_as_json, print_as_text
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import progress
from exactrank.cli.reading import add_ballot_options, ballot_options_given, load_ballots
from exactrank.consensus.election import METHODS, Consensus, Election
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.writing import check_output, holds_a_file, write_file
from exactrank.numerals import spell_number
from exactrank.spec.risk import MAX_EVALUATIONS

EXAMPLE = """\
exactrank aggregate ballots.soi --method kemeny --certificate proof.json
exactrank aggregate ballots.csv --method weighted-voting --method copeland --unranked last
exactrank aggregate duels.csv --method borda --pairs home away winner"""

ORDERS_IN_JSON, ORDERS_IN_TEXT = 1000, 10
MAX_LISTED_LABELS = 5_000_000
BOUND_VERSION = 2  # of a Kemeny certificate that records its ballots
_UNCOMPARED = (
    "most pairs went uncompared and count as draws, which decides the order; give --shares "
    "compared to count only the voters who compared a pair, --unranked last if a ballot puts its "
    "alternatives above the rest, or --shares all to keep this reading"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        default="unknown",
        help="what leaving an alternative off a ballot means (default: unknown)",
    )
    parser.add_argument(
        "--shares",
        choices=("all", "compared"),
        help="for weighted-voting and ric-p: take a pair's shares among all voters (the default), "
        "or among those who compared it (the default for duels)",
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
    if text.lower() == "borda":
        return "weighted-voting"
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
    duels = profile.read_as is not None and profile.read_as.layout == "duels"
    election = Election(
        profile,
        unranked=arguments.unranked,
        shares=arguments.shares or ("compared" if duels else "all"),
        limit=limit,
        time_limit=arguments.time_limit,
        max_evaluations=arguments.max_evaluations,
        progress=progress,
    )
    for method in methods:
        election.check(method)
    if duels and arguments.unranked == "last":
        message = (
            "with --unranked last, the loser of a duel beats all who took no part; leave it out"
        )
        warnings.warn(message, stacklevel=1)
    by_shares = not {"weighted-voting", "ric-p"}.isdisjoint(methods)
    settled = duels or arguments.shares or arguments.unranked == "last"
    if by_shares and not settled and election.depends_on_shares():
        warnings.warn(_UNCOMPARED, stacklevel=1)
    results = [election.consensus(method) for method in methods]
    status = 0
    try:
        (print_as_json if arguments.json else print_as_text)(election, results)
    finally:  # neither a closed pipe nor a failed write may lose the other result
        if arguments.certificate is not None:
            status = _save_certificate(arguments, election, results)
    if any(result.search and result.search.stopped_by == "interrupt" for result in results):
        raise KeyboardInterrupt
    return status


def _save_certificate(
    arguments: argparse.Namespace, election: Election, results: Sequence[Consensus]
) -> int:
    """The exit status: 1 if there is no proof, but an older file could pass for one."""
    path = arguments.certificate
    search, order = next((result.search, result.orders[0]) for result in results if result.search)
    if search.optimal:
        profile = election.profile
        ballots = {
            "voters": spell_number(profile.voters),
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
