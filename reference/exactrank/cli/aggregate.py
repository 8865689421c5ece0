"""Find the consensus of ballots, from a PrefLib, BLT or CSV file, or of a log of duels.

methods:
  weighted-voting  by the Borda count, which minimises Spearman's distance; also called borda
  copeland         by the majority duels won, a draw counting half
  kemeny           the order that contradicts the fewest preferences, with a proof
  bradley-terry    by the Plackett-Luce weights of greatest likelihood, in floating point
  ric-p            iterated choice by pairwise coupling
  a loss name      the least total of that loss; all but spearman and kendall need complete
                   ballots without ties, and those that try every order need few alternatives

A tie is half a win for each side. Where some pairs met more often than others, or never, take
bradley-terry or kemeny.
"""

import argparse
import json
import math
import warnings
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from exactrank.ballots import Profile
from exactrank.cli.aggregate_report import READINGS, print_as_json, print_as_text
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import progress
from exactrank.cli.reading import add_ballot_options, ballot_options_given, load_ballots
from exactrank.consensus.election import LISTED_ORDERS, METHODS, SEARCHES, Election, known_method
from exactrank.consensus.plot import plot_stability
from exactrank.consensus.resampling import RESAMPLES, check_resampling, resample
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import check_output, holds_a_file, write_file
from exactrank.numerals import format_number
from exactrank.plots import check_plot
from exactrank.ranking import Ranking
from exactrank.spec.risk import MAX_EVALUATIONS

EXAMPLE = """\
exactrank aggregate ballots.soi --method kemeny --certificate proof.json
exactrank aggregate ballots.csv --method weighted-voting --method copeland --unranked last
exactrank aggregate duels.csv --method bradley-terry --stability --plot leaderboard.pdf"""

ORDERS_IN_TEXT = 10
BOUND_VERSION = 2  # of a Kemeny certificate that records its ballots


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


def run(arguments: argparse.Namespace) -> int:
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
