"""Re-check certificates with the independent checker, and say what each establishes.

The checker is one file, exactrank_proofs/checker.py, which shares no code with the library.
The exit status is 1 if a certificate is invalid, and 2 if a file cannot be read as one.
"""

import argparse
import warnings

from exactrank.cli.ballot_file import BallotFile
from exactrank.cli.options import add_json
from exactrank.cli.output import print_json, print_line, progress
from exactrank.cli.reading import add_ballot_options, ballot_options_given
from exactrank.errors import InvalidInputError
from exactrank_proofs import lean
from exactrank_proofs.checker import VERDICTS, check_file

EXAMPLE = """exactrank verify --certificates proofs
exactrank check-certificate proofs/*.json
exactrank check-certificate proof.json --ballots ballots.csv"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a certificate from verify, decide or aggregate"
    )
    parser.add_argument(
        "--lean", action="store_true", help="use the checker proved in Lean for Kemeny certificates"
    )
    parser.add_argument(
        "--ballots",
        metavar="BALLOTS",
        help="also tally this file again, as the certificate records or as the options below say, "
        "and require the same names, voters and shares",
    )
    add_ballot_options(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.ballots is None and ballot_options_given(arguments):
        raise InvalidInputError("the options for reading ballots need --ballots")
    checked = []
    ballots = None if arguments.ballots is None else BallotFile(arguments)
    with progress("building the proved checker") as report:
        proved = lean.program("check", report) if arguments.lean else None
    with progress("checking certificates") as report:
        for file in arguments.files:
            verdict = lean.check_file(proved, file) if proved else None
            if proved and not verdict:
                warnings.warn(f"{file} is not Kemeny's, so Python checks it", stacklevel=1)
            status, message = verdict or check_file(file)
            if ballots and status == 0:
                status, about = ballots.compare(file)
                message = about if status else f"{message}; {about}"
            checked.append((file, status, message))
            report(len(checked), len(arguments.files))
    if arguments.json:
        rows = [
            {"file": file, "valid": not status, "reason" if status else "establishes": message}
            for file, status, message in checked
        ]
        print_json({"certificates": rows})
    else:
        for file, status, message in checked:
            if status < 2:
                print_line(f"{file}: {VERDICTS[status]}: {message}")
    if unreadable := [f"{file}: {message}" for file, status, message in checked if status == 2]:
        raise InvalidInputError("; ".join(unreadable))
    return max(status for _, status, _ in checked)
