"""The options that `oracle check` and `oracle vectors` share: which cases to make."""

import argparse

from exactrank.cli.options import at_least
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.operations import OPERATIONS


def add_case_options(parser: argparse.ArgumentParser, default_ops: str) -> None:
    """Add `--op`, `--seed`, `--thorough` and `--max-labels`."""
    parser.add_argument(
        "--op",
        action="append",
        choices=OPERATIONS,
        metavar="OP",
        help=f"an operation; may be repeated (default: {default_ops}). One of: %(choices)s",
    )
    parser.add_argument(
        "--seed", type=at_least(0), default=0, metavar="N", help="seed of the cases (default: 0)"
    )
    parser.add_argument("--thorough", action="store_true", help="many more cases, and larger ones")
    parser.add_argument(
        "--max-labels", type=at_least(2), metavar="M", help="use at most M labels in a case"
    )


def plans(arguments: argparse.Namespace) -> list[Plan]:
    """One plan for each operation that was named, or for every operation."""
    return [
        Plan(OPERATIONS[name], arguments.seed, arguments.thorough, max_labels=arguments.max_labels)
        for name in dict.fromkeys(arguments.op or OPERATIONS)
    ]
