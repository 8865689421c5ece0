"""Ballots from PrefLib, BLT and CSV files, and from data frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

from exactrank.ballots import Ballot, Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.arff import is_arff
from exactrank.formats.blt import is_blt, read_blt
from exactrank.formats.csv.ballots import read_csv_ballots, read_table_of_ballots
from exactrank.formats.csv.options import Options, Repeats
from exactrank.formats.decimals import DecimalMark, require_mark
from exactrank.formats.elections.frames import Frame, frame_rows
from exactrank.formats.names import loosely, one_or_several
from exactrank.formats.preflib import is_preflib, read_preflib
from exactrank.formats.reading import Source, read_source
from exactrank.formats.targets import RankingColumns, require_reading

__all__ = ["Ballot", "Profile", "read_ballots"]  # pickles of release 0.1.0 name the types here


def read_ballots(
    path: str | Path | Frame,
    *,
    header: bool | None = None,
    count_column: str | int | None = None,
    column: Iterable[str | int] = (),
    ignore: Iterable[str | int] = (),
    ranking_columns: RankingColumns | None = None,
    pairs: Sequence[str | int] | None = None,
    blank: Iterable[str | int] = (),
    repeats: Repeats = "refuse",
    transpose: bool = False,
    decimal: DecimalMark | None = None,
    delimiter: str | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Profile:
    """Read ballots from a PrefLib, BLT or CSV file, or from a data frame. `"-"` is standard input.

    A row of a table is one ballot: `a>b=c` in one cell, an alternative in each cell from best to
    worst, positions or scores under a header of alternatives, or a duel in the columns
    `pairs=(a, b, winner)`. `count_column` names the column that counts voters, or is `"none"`.
    The options settle a file that can be read in two ways; an error says when one is needed.
    Equal ballots are merged, and the profile's `read_as` says how the file was read.
    """
    require_reading(ranking_columns or "positions")
    require_mark(decimal)
    if repeats not in get_args(Repeats):
        raise InvalidInputError(f"repeats is 'refuse' or 'first', not {repeats!r}")
    if pairs is not None and (len(one_or_several(pairs)) != 3 or ranking_columns or transpose):
        raise InvalidInputError(
            "--pairs takes three columns, A B WINNER, and neither --ranking-columns nor --transpose"
        )
    options = Options(
        header,
        count_column,
        one_or_several(column),
        one_or_several(ignore),
        ranking_columns,
        tuple(pairs or ()),
        frozenset(loosely(str(text)) for text in one_or_several(blank)),
        repeats,
        transpose,
        decimal,
        delimiter,
    )
    if isinstance(path, Frame):
        source = Source("the data frame", [], format="data frame", unit="row")
        return read_table_of_ballots(source, frame_rows(path), replace(options, header=True), ",")
    if not isinstance(path, str | PathLike):
        raise InvalidInputError(
            f"read_ballots takes a file's name or a data frame, not a {type(path).__name__}; "
            "parse_ballots and parse_duels take lists"
        )
    source = read_source(path, encoding, skip_lines)
    if is_preflib(source):
        _refuse_table_options(source, options, "PrefLib")
        return read_preflib(source, keep_first=repeats == "first", decimal=decimal)
    if is_blt(source):
        _refuse_table_options(source, options, "BLT")
        return read_blt(source, keep_first=repeats == "first", decimal=decimal)
    if is_arff(source):
        raise source.error("it is an ARFF data set; ballots are PrefLib, BLT or CSV")
    return read_csv_ballots(source, options)


def _refuse_table_options(source: Source, options: Options, kind: str) -> None:
    scores = options.ranking_columns == "scores"
    if options.column or options.pairs or options.blank or options.transpose or scores:
        raise source.error(
            f"it is {kind}; --column, --pairs, --blank, --transpose and scores are for CSV files"
        )
