"""How a file was read, which every result repeats."""

import re
from dataclasses import dataclass
from typing import Literal

# What each layout is, in words.
LAYOUTS = {
    "orders": "an order in each cell",
    "places": "an alternative in each cell, best first",
    "positions": "positions, 1 being best",
    "scores": "scores, the greatest being best",
    "long positions": "a row for each voter and alternative, with its position",
    "long scores": "a row for each voter and alternative, with its score",
    "duels": "duels",
    "ballots": "ballots",
    "classes": "classes",
}
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class ReadAs:
    """A file's `format` and `layout`, and what became of its columns.

    `columns` hold the ballots, or the features of a data set. `count` is the column that counts
    voters, and `warnings` tell what was passed over. `unranked` is `"last"` if the file declares
    choices, as BLT and headings such as `1st choice` do: a choice beats all that are left off.
    """

    format: str
    layout: str
    columns: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    count: str | None = None
    skipped: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unranked: Literal["last"] | None = None

    def __str__(self) -> str:
        parts = {
            "target": self.target,
            "features" if self.target else "from": self.columns,
            "voters counted by": () if self.count is None else (self.count,),
            "skipped": self.skipped,
        }
        named = (f"{what} {_some(names)}" for what, names in parts.items() if names)
        return "; ".join([f"{self.format}, {LAYOUTS[self.layout]}", *named])


def _some(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    spelt = (x if re.fullmatch(r"column \d+", x) else repr(x) for x in names[:_NAMES_SHOWN])
    return ", ".join(spelt) + more
