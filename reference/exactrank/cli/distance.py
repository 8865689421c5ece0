"""The command `distance`."""

import argparse
from fractions import Fraction

from exactrank import kendall_tau, spearman_rho
from exactrank.cli.options import add_json
from exactrank.cli.output import print_json, print_table
from exactrank.errors import InvalidInputError
from exactrank.formats.orders import parse_order
from exactrank.losses import RANKING_LOSSES
from exactrank.numerals import format_number


def add_distance(parser: argparse.ArgumentParser) -> None:
    """Give every distance and correlation between two orders of the same labels, exactly.

    example:
      exactrank distance 'a>d>b>c' 'd>a>b>c'
    """
    parser.add_argument("first", metavar="A", help="an order, best first, in quotes: 'a>b>c'")
    parser.add_argument("second", metavar="B", help="another order of the same labels")
    add_json(parser)


def run_distance(arguments: argparse.Namespace) -> int:
    a, b = parse_order(arguments.first), parse_order(arguments.second)
    if len(a) == len(b) == 1 and a != b:
        raise InvalidInputError(
            f"{arguments.first!r} and {arguments.second!r} are two single labels; "
            "write an order as 'a>b>c', in quotes"
        )
    values: dict[str, int | Fraction | None] = {
        name: loss(a, b) for name, loss in RANKING_LOSSES.items()
    }
    for correlation in (spearman_rho, kendall_tau):
        values[correlation.__name__] = correlation(a, b) if len(a) > 1 else None
    printed = {name: None if x is None else format_number(x) for name, x in values.items()}
    if arguments.json:
        print_json(printed)
    else:
        rows = [(name, text or "undefined for one label") for name, text in printed.items()]
        print_table(["measure", "value"], rows, right=["value"])
    return 0
