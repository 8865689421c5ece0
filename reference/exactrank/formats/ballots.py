"""Ballots from PrefLib and CSV files."""

from collections.abc import Iterable
from pathlib import Path

from exactrank.ballots import Ballot, Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.csv.ballots import read_csv_ballots
from exactrank.formats.csv.layout import Options
from exactrank.formats.elections.preflib import is_preflib, read_preflib
from exactrank.formats.reading import read_source
from exactrank.formats.tables.arff import is_arff
from exactrank.formats.tables.targets import RankingColumns

__all__ = ["Ballot", "Profile", "read_ballots"]  # pickles of release 0.1.0 name the types here


def read_ballots(
    path: str | Path,
    *,
    header: bool | None = None,
    count_column: str | int | None = None,
    ignore: Iterable[str | int] = (),
    ranking_columns: RankingColumns | None = None,
    delimiter: str | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Profile:
    """Read ballots from a PrefLib file (soc, soi, toc, toi, or legacy) or a CSV file.

    A CSV row is one ballot: `a>b=c` in one cell, an alternative in each cell from best to worst,
    or positions under a header of alternatives. `count_column` names the column that counts
    voters, or is `"none"`. The options settle a file that can be read in two ways; an error says
    when one is needed. Equal ballots are merged.
    """
    if ranking_columns not in (None, "positions", "order"):
        raise InvalidInputError(f"ranking_columns is positions or order, not {ranking_columns!r}")
    source = read_source(path, encoding, skip_lines)
    if is_preflib(source):
        return read_preflib(source)
    if is_arff(source):
        raise source.error("it is an ARFF data set; ballots are PrefLib or CSV")
    options = Options(header, count_column, ignore, ranking_columns, delimiter)
    return read_csv_ballots(source, options)
