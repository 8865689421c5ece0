"""The options with which commands read data sets and ballots."""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from inspect import getfullargspec
from pathlib import Path
from typing import Any, TypeAlias, get_args

from exactrank.cli.options import at_least
from exactrank.errors import InvalidInputError
from exactrank.formats import Dataset, Features, Profile, read_ballots, read_dataset
from exactrank.formats.ballots import ballots_in
from exactrank.formats.dataset import dataset_in, queries_in
from exactrank.formats.options import (
    BallotColumns,
    Names,
    Offer,
    RankingColumns,
    UnsettledError,
    tried,
)
from exactrank.formats.reading import opened

Check: TypeAlias = Callable[[Dataset, argparse.Namespace], object]
"""Refuses a data set that the command cannot use with these arguments."""


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_dataset` and `load_queries`."""
    group = _file_options(parser, "reading the data")
    use = "the class or the orders (default: L1..Lm, 'class' or the last), or a label of a ranking"
    _add_columns(group, "--target", use)
    parser.set_defaults(id=None)
    _add_columns(group, "--nominal", "take a column as categories, even if it looks numeric")
    _add_columns(group, "--numeric", "take a column as numbers, even if it looks like an id")
    group.add_argument(
        "--ranking-columns",
        choices=get_args(RankingColumns),
        help="a target column holds its label's position (the default) or score, or a place",
    )


def add_ballot_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `load_ballots`."""
    group = _file_options(parser, "reading CSV ballots")
    group.add_argument(
        "--count-column", metavar="COLUMN", help="the column that counts voters, or 'none'"
    )
    group.add_argument(
        "--ranking-columns",
        choices=get_args(BallotColumns),
        help="a cell is its column's position or score (greatest best), a place's alternative, "
        "or how often its row beat its column",
    )
    _add_columns(group, "--lower-is-better", "for scores: 'all', or a voter for whom it is")
    _add_columns(group, "--column", "use only these columns, or this question of a survey")
    group.add_argument(
        "--pairs", nargs=3, metavar=("A", "B", "WINNER"), help="the columns of a log of duels"
    )
    group.add_argument(
        "--outcomes",
        nargs="+",
        metavar="CELL",
        help="FIRST SECOND [TIE]: the cells of the winner's column, such as H A D or 1 0 0.5",
    )
    group.add_argument(
        "--pair-scores",
        nargs=4,
        metavar=("A", "B", "SCORE_A", "SCORE_B"),
        help="the columns of duels, which the greater score wins; also a pair of 0/1 flags, "
        "or with --ranking-columns wins, two counts of wins",
    )
    group.add_argument(
        "--long",
        nargs=3,
        metavar=("VOTER", "ALTERNATIVE", "VALUE"),
        help="the columns of a table with a row for each voter and alternative",
    )
    group.add_argument(
        "--blank",
        action="append",
        default=[],
        metavar="TEXT",
        help="a cell that names no alternative, such as 0 or undervote; may be repeated",
    )
    group.add_argument(
        "--repeats",
        choices=("refuse", "first"),
        default="refuse",
        help="refuse an alternative that is ranked twice (the default), or keep its best place",
    )
    group.add_argument("--transpose", action="store_true", help="each column is a voter")


def _file_options(parser: argparse.ArgumentParser, title: str) -> argparse._ArgumentGroup:
    about = "A COLUMN is a name, or a number from 1. Most files need none of these."
    group = parser.add_argument_group(title, about)
    _add_columns(group, "--ignore", "drop a column, or the rows with a cell such as Total")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument(
        "--delimiter", metavar="D", help="comma, semicolon, tab, pipe, space, or one character"
    )
    group.add_argument(
        "--names",
        choices=get_args(Names),
        help="whether names that differ in case, width or spacing are one",
    )
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark of numbers")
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


def load_dataset(
    path: str | Path, arguments: argparse.Namespace, check: Check | None = None
) -> Dataset:
    """Read a training file as the options say. A refusal offers only readings that pass `check`."""
    return load_training_and_queries(path, None, arguments, check)[0]


def load_training_and_queries(
    path: str | Path,
    query: str | Path | None,
    arguments: argparse.Namespace,
    check: Check | None = None,
) -> tuple[Dataset, Features, list[str] | None]:
    """A training file, and the queries and their ids. An offered reading must suit both files."""
    source, queries = opened(path), None if query is None else opened(query)

    def read(**given: Any) -> tuple[Dataset, Features, list[str] | None]:
        training = dataset_in(source(**given))
        if check:
            check(training, argparse.Namespace(**vars(arguments) | given))
        if queries is None:
            return training, training.features, None
        return training, *queries_in(queries(**given | {"skip_lines": 0}), training)

    return tried(read, keywords(read_dataset, arguments))


def load_queries(
    path: str | Path, training: Dataset, arguments: argparse.Namespace
) -> tuple[Features, list[str] | None]:
    """Read a query file and its `--id` column. The header is found by its names, not skipped to."""
    source = opened(path)
    return tried(
        lambda **given: queries_in(source(**given | {"skip_lines": 0}), training),
        keywords(read_dataset, arguments),
    )


def load_ballots(
    path: str | Path,
    arguments: argparse.Namespace,
    check: Callable[[Profile, argparse.Namespace], object] | None = None,
) -> Profile:
    """Read ballots as the options say. A refusal offers only readings that pass `check`.

    If that refuses with readings of its own, such as `--shares all`, they are joined.
    """
    source, first = opened(path), keywords(read_ballots, arguments)

    def read(**given: Any) -> Profile:
        profile = ballots_in(source(**{name: given[name] for name in first}))
        try:
            if check and given != first:
                check(profile, argparse.Namespace(**vars(arguments) | given))
        except InvalidInputError as error:
            offers = [Offer(y, **{x[0][2:]: x[1]}) for x, y in error.readings if len(x) == 2]
            raise UnsettledError(error.cause, offers) from None
        return profile

    return tried(read, first)


def ballot_options_given(arguments: argparse.Namespace) -> dict[str, object]:
    """The keywords of `read_ballots` that differ from their defaults."""
    add_ballot_options(parser := argparse.ArgumentParser())
    options = keywords(read_ballots, arguments)
    return {name: value for name, value in options.items() if value != parser.get_default(name)}


def reading_fields(dataset: Dataset) -> dict[str, object]:
    """How a data set was read, for JSON. `target` is a name, or a list of several."""
    if (read_as := dataset.read_as) is None:
        return {}
    target = read_as.target
    return {"target": target[0] if len(target) == 1 else target, "read_as": asdict(read_as)}


def keywords(reader: object, arguments: argparse.Namespace) -> dict[str, Any]:
    """The reader's keywords, each of which has an option of the same name."""
    return {name: getattr(arguments, name) for name in getfullargspec(reader).kwonlyargs}
