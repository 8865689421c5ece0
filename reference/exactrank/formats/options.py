"""The keywords of the readers: those that are given, and those that a refusal tries and offers."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import chain, count, islice, zip_longest
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from exactrank.checks import not_negative, require_option
from exactrank.errors import ExactrankError, InvalidInputError, Reading

RankingColumns: TypeAlias = Literal["positions", "order", "scores"]
BallotColumns: TypeAlias = Literal["positions", "order", "scores", "wins"]
Repeats: TypeAlias = Literal["refuse", "first"]
DecimalMark: TypeAlias = Literal["point", "comma"]
Names: TypeAlias = Literal["fold", "exact"]
Words: TypeAlias = tuple[str | int, ...]
Result = TypeVar("Result")

MAX_READINGS = 6
_OFFERS_TRIED = 8
_TRIALS_OF_AN_OFFER = 10
_SEVERAL_WORDS = {"pairs": [3], "pair_scores": [4], "outcomes": [2, 3], "long": [3]}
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
        not_negative(self.skip_lines, "--skip-lines")
        for name in LIST_KEYWORDS:
            setattr(self, name, _as_words(getattr(self, name)))
        for name, choices in (*_CHOICES.items(), ("ranking_columns", BallotColumns)):
            if (value := getattr(self, name)) is not None:
                require_option(value, choices, name)
        for name, sizes in _SEVERAL_WORDS.items():
            if len(getattr(self, name)) not in (0, *sizes):
                raise InvalidInputError(f"{flag(name)} takes {' or '.join(map(str, sizes))} words")
        for name in filter(self.has, _CLASHES):
            if other := next(filter(self.has, _CLASHES[name].split()), None):
                raise InvalidInputError(f"{flag(name)} does not go with {flag(other)}")
        self.reading = self.ranking_columns or ("scores" if self.lower_is_better else None)

    def has(self, name: str) -> bool:
        """Whether this keyword is given, or this value of `ranking_columns`."""
        return bool(getattr(self, name, name == self.ranking_columns))


LIST_KEYWORDS = tuple(field.name for field in fields(Options) if field.default == ())


def _as_words(given: Any) -> Words:
    """The value of a keyword that takes none, one or several."""
    return () if given is None else (given,) if isinstance(given, str | int) else tuple(given)


def flag(name: str) -> str:
    """A keyword, or a value of `ranking_columns`, as the command line writes it."""
    reading = name in get_args(BallotColumns)
    return f"--ranking-columns {name}" if reading else f"--{name.replace('_', '-')}"


class Offer:
    """Keywords that may settle a refusal, and what they mean. A list adds to those given."""

    def __init__(self, means: str, **keywords: Any) -> None:
        self.means, self.keywords = means, keywords

    def after(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords that are `given`, with these added."""
        joined = {**given, **self.keywords}
        for key in (key for key, more in self.keywords.items() if isinstance(more, list)):
            joined[key] = [*dict.fromkeys([*_as_words(given.get(key)), *joined[key]])]
        return joined


AS_ORDER = Offer("the cells are alternatives, best first", ranking_columns="order")
AS_POSITIONS = Offer("the numbers are positions, and 1 is best", ranking_columns="positions")
AS_WRITTEN = Offer("each name is meant as it is written", names="exact")
AS_SCORES = Offer("the greatest number is best", ranking_columns="scores")


class UnsettledError(InvalidInputError):
    """A refusal on its way from a reader to `tried`. Its `offers` may be made lazily."""

    def __init__(self, cause: str = "", offers: Iterable[Offer] = ()) -> None:
        super().__init__(cause)
        self.offers = offers


def tried(read: Callable[..., Result], given: Mapping[str, Any]) -> Result:
    """`read(**given)`, whose refusal carries those of its offers that lead to an answer.

    An offer that meets another refusal is joined with that one's offers, so that a reading is
    complete. Each offer gets one reading before any gets a second.
    """
    try:
        return read(**given)
    except UnsettledError as error:
        cause, offers = error.cause, list(islice(error.offers, _OFFERS_TRIED))

    def complete(offer: Offer, trials: Iterator[int]) -> Iterator[Offer]:
        try:
            with warnings.catch_warnings(action="ignore"):
                read(**offer.after(given))
        except ExactrankError as error:
            settled = {key for key, x in offer.keywords.items() if not isinstance(x, list)}
            for more in getattr(error, "offers", ()):
                if settled.isdisjoint(more.keywords) and next(trials) < _TRIALS_OF_AN_OFFER:
                    both = Offer(f"{offer.means}; {more.means}", **more.after(offer.keywords))
                    yield from complete(both, trials)
        else:
            yield offer

    found: dict[str, tuple[int, Reading]] = {}
    turns = zip_longest(*(complete(offer, count()) for offer in offers))
    for k, offer in chain.from_iterable(map(enumerate, turns)):
        if offer:
            new = {key: x for key, x in offer.keywords.items() if x != given.get(key)}
            found.setdefault(repr(sorted(new.items())), (k, Reading((*_words(new),), offer.means)))
        if len(found) == MAX_READINGS:
            break
    raise InvalidInputError(cause, [x for _, x in sorted(found.values(), key=lambda x: x[0])])


def _words(keywords: Mapping[str, Any]) -> Iterator[str]:
    for key, value in keywords.items():
        if isinstance(value, bool):
            yield flag(key if value else f"no_{key}")
        elif key in _SEVERAL_WORDS:
            yield from (flag(key), *map(str, value))
        else:
            for word in map(str, _as_words(value)):
                yield from [f"{flag(key)}={word}"] if word[:1] == "-" else [flag(key), word]
