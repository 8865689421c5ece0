"""The keywords of `read_ballots` that say how a table holds ballots."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from exactrank.formats.decimals import DecimalMark
from exactrank.formats.targets import RankingColumns

Repeats: TypeAlias = Literal["refuse", "first"]


@dataclass(frozen=True)
class Options:
    """`blank` holds its texts as `loosely` spells them."""

    header: bool | None
    count_column: str | int | None
    column: tuple[str | int, ...]
    ignore: tuple[str | int, ...]
    ranking_columns: RankingColumns | None
    pairs: tuple[str | int, ...]
    blank: frozenset[str]
    repeats: Repeats
    transpose: bool
    decimal: DecimalMark | None
    delimiter: str | None
