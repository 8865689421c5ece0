"""The options with which commands read data sets and ballots."""

import argparse
from inspect import getfullargspec
from pathlib import Path
from typing import Any

from exactrank.cli.options import at_least
from exactrank.formats import Dataset, Features, Profile, read_ballots, read_dataset
from exactrank.formats.dataset import read_identified
from exactrank.formats.reading import read_source


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_dataset` and `load_queries`."""
    group = _file_options(parser, "reading the data")
    group.add_argument(
        "--target", metavar="COLUMN", help="the class or the orders (default: L1..Lm, or the last)"
    )
    _add_columns(group, "--nominal", "take a column as categories, even if it looks numeric")
    group.add_argument(
        "--ranking-columns",
        choices=("positions", "order"),
        default="positions",
        help="Lj is the position of label j (the default), or the label in place j",
    )
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark of numbers")


def add_ballot_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_ballots`."""
    group = _file_options(parser, "reading CSV ballots")
    group.add_argument(
        "--count-column", metavar="COLUMN", help="the column that counts voters, or 'none'"
    )
    group.add_argument(
        "--ranking-columns",
        choices=("positions", "order"),
        help="a cell is the position of its column's alternative, or the alternative in that place",
    )


def _file_options(parser: argparse.ArgumentParser, title: str) -> argparse._ArgumentGroup:
    about = "A COLUMN is a name, or a number from 1. Most files need none of these."
    group = parser.add_argument_group(title, about)
    _add_columns(group, "--ignore", "drop a column, such as an id")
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
        "--encoding", metavar="NAME", help="if not UTF-8 or UTF-16; such as cp1252 or gbk"
    )
    return group


def _add_columns(group: argparse._ArgumentGroup, option: str, use: str) -> None:
    use += "; may be repeated"
    group.add_argument(option, action="append", default=[], metavar="COLUMN", help=use)


def load_dataset(path: str | Path, arguments: argparse.Namespace) -> Dataset:
    """Read a training file as the options say."""
    return read_dataset(path, **keywords(read_dataset, arguments))


def load_queries(
    path: str | Path, training: Dataset, arguments: argparse.Namespace
) -> tuple[Features, list[str] | None]:
    """Read a query file and its `--id` column. The header is found by its names, not skipped to."""
    options = (arguments.id, arguments.ignore, arguments.header, arguments.delimiter)
    source = read_source(path, arguments.encoding)
    return read_identified(source, training, *options, arguments.decimal)


def load_ballots(path: str | Path, arguments: argparse.Namespace) -> Profile:
    """Read ballots as the options say."""
    return read_ballots(path, **keywords(read_ballots, arguments))


def keywords(reader: object, arguments: argparse.Namespace) -> dict[str, Any]:
    """The reader's keywords, each of which has an option of the same name."""
    return {name: getattr(arguments, name) for name in getfullargspec(reader).kwonlyargs}
