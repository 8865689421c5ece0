"""The keywords of the readers, and which of them go together."""

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias, get_args

from exactrank.errors import InvalidInputError

RankingColumns: TypeAlias = Literal["positions", "order", "scores"]
BallotColumns: TypeAlias = Literal["positions", "order", "scores", "wins"]
Repeats: TypeAlias = Literal["refuse", "first"]
DecimalMark: TypeAlias = Literal["point", "comma"]
Names: TypeAlias = Literal["fold", "exact"]
Words: TypeAlias = tuple[str | int, ...]

SEVERAL_WORDS = {"pairs": [3], "pair_scores": [4], "outcomes": [2, 3], "long": [3]}
_CHOICES = {"repeats": Repeats, "names": Names, "decimal": DecimalMark}
_CLASHES = {
    "pairs": "pair_scores long transpose ranking_columns lower_is_better",
    "outcomes": "pair_scores long transpose ranking_columns lower_is_better",
    "pair_scores": "long transpose positions order",
    "long": "transpose order wins",
    "lower_is_better": "positions order wins",
}


@dataclass(kw_only=True)
class Options:
    """The keywords of `read_dataset` and `read_ballots`. Lists and single words become tuples."""

    encoding: str | None = None
    skip_lines: int = 0
    delimiter: str | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None
    names: Names | None = None
    ignore: Words = ()
    ranking_columns: BallotColumns | None = None
    target: Words = ()
    id: str | None = None
    nominal: Words = ()
    numeric: Words = ()
    count_column: str | int | None = None
    column: Words = ()
    lower_is_better: Words = ()
    pairs: Words = ()
    pair_scores: Words = ()
    outcomes: Words = ()
    long: Words = ()
    blank: Words = ()
    repeats: Repeats = "refuse"
    transpose: bool = False

    def __post_init__(self) -> None:
        for name in LIST_KEYWORDS:
            setattr(self, name, as_words(getattr(self, name)))
        for name, choices in (*_CHOICES.items(), ("ranking_columns", BallotColumns)):
            if (value := getattr(self, name)) not in (None, *get_args(choices)):
                allowed = " or ".join(map(repr, get_args(choices)))
                raise InvalidInputError(f"{name} is {allowed}, not {value!r}")
        for name, sizes in SEVERAL_WORDS.items():
            if len(getattr(self, name)) not in (0, *sizes):
                raise InvalidInputError(f"{flag(name)} takes {' or '.join(map(str, sizes))} words")
        for name in filter(self.has, _CLASHES):
            if other := next(filter(self.has, _CLASHES[name].split()), None):
                raise InvalidInputError(f"{flag(name)} does not go with {flag(other)}")

    def has(self, name: str) -> bool:
        """Whether this keyword is given, or this value of `ranking_columns`."""
        return bool(getattr(self, name, name == self.ranking_columns))

    @property
    def reading(self) -> BallotColumns | None:
        """`ranking_columns`, which `lower_is_better` implies to be scores."""
        return self.ranking_columns or ("scores" if self.lower_is_better else None)


LIST_KEYWORDS = tuple(field.name for field in fields(Options) if field.default == ())


def as_words(given: Any) -> Words:
    """The value of a keyword that takes none, one or several."""
    return () if given is None else (given,) if isinstance(given, str | int) else tuple(given)


def flag(name: str) -> str:
    """A keyword, or a value of `ranking_columns`, as the command line writes it."""
    reading = name in get_args(BallotColumns)
    return f"--ranking-columns {name}" if reading else f"--{name.replace('_', '-')}"
