"""The options with which commands read data sets and ballots."""

import argparse
from pathlib import Path

from exactrank.cli.options import at_least
from exactrank.formats import Dataset, Features, Profile, read_ballots, read_dataset, read_queries


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_dataset` and `load_queries`."""
    group = parser.add_argument_group(
        "reading the data", "A COLUMN is a name, or a number from 1. Most files need none of these."
    )
    group.add_argument(
        "--target", metavar="COLUMN", help="the class or the orders (default: L1..Lm, or the last)"
    )
    group.add_argument(
        "--nominal",
        action="append",
        default=[],
        metavar="COLUMN",
        help="take a column as categories, even if it looks numeric; may be repeated",
    )
    group.add_argument(
        "--ranking-columns",
        choices=("positions", "order"),
        default="positions",
        help="Lj is the position of label j (the default), or the label in place j",
    )
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark of numbers")
    _add_file_options(group)


def add_ballot_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_ballots`."""
    group = parser.add_argument_group(
        "reading CSV ballots",
        "A COLUMN is a name, or a number from 1. Most files need none of these.",
    )
    group.add_argument(
        "--count-column", metavar="COLUMN", help="the column that counts voters, or 'none'"
    )
    group.add_argument(
        "--ranking-columns",
        choices=("positions", "order"),
        help="a cell is the position of its column's alternative, or the alternative in that place",
    )
    _add_file_options(group)


def _add_file_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="drop a column, such as an id; may be repeated",
    )
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument(
        "--delimiter", metavar="D", help="comma, semicolon, tab, pipe, space, or one character"
    )
    group.add_argument(
        "--skip-lines", type=at_least(0), default=0, metavar="N", help="skip the first N lines"
    )
    group.add_argument(
        "--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252; such as cp1251"
    )


def load_dataset(path: str | Path, arguments: argparse.Namespace) -> Dataset:
    """Read a training file as the options say."""
    return read_dataset(
        path,
        target=arguments.target,
        ignore=arguments.ignore,
        nominal=arguments.nominal,
        ranking_columns=arguments.ranking_columns,
        header=arguments.header,
        delimiter=arguments.delimiter,
        decimal=arguments.decimal,
        skip_lines=arguments.skip_lines,
        encoding=arguments.encoding,
    )


def load_queries(path: str | Path, training: Dataset, arguments: argparse.Namespace) -> Features:
    """Read a query file. Its header is found by its names, so `--skip-lines` does not apply."""
    return read_queries(
        path,
        training,
        ignore=arguments.ignore,
        header=arguments.header,
        delimiter=arguments.delimiter,
        decimal=arguments.decimal,
        encoding=arguments.encoding,
    )


def load_ballots(path: str | Path, arguments: argparse.Namespace) -> Profile:
    """Read ballots as the options say."""
    return read_ballots(
        path,
        header=arguments.header,
        count_column=arguments.count_column,
        ignore=arguments.ignore,
        ranking_columns=arguments.ranking_columns,
        delimiter=arguments.delimiter,
        skip_lines=arguments.skip_lines,
        encoding=arguments.encoding,
    )
