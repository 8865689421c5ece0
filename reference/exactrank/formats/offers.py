"""The readings that a refusal offers. A reader suggests options, and each is tried first."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, count, islice, zip_longest
from typing import Any, TypeVar

from exactrank.errors import ExactrankError, InvalidInputError, Reading
from exactrank.formats.options import SEVERAL_WORDS, as_words, flag

MAX_READINGS = 6
_OFFERS_TRIED = 8
_TRIALS_OF_AN_OFFER = 10

Result = TypeVar("Result")


class Offer:
    """Keywords that may settle a refusal, and what they mean. A list adds to those given."""

    def __init__(self, means: str, **keywords: Any) -> None:
        self.means, self.keywords = means, keywords

    def after(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords that are `given`, with these added."""
        lists = {key: x for key, x in self.keywords.items() if isinstance(x, list)}
        lists = {key: [*dict.fromkeys([*as_words(given.get(key)), *x])] for key, x in lists.items()}
        return {**given, **self.keywords, **lists}


AS_ORDER = Offer("the cells are alternatives, best first", ranking_columns="order")
AS_POSITIONS = Offer("the numbers are positions, and 1 is best", ranking_columns="positions")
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
        elif key in SEVERAL_WORDS:
            yield from (flag(key), *map(str, value))
        else:
            for word in map(str, as_words(value)):
                yield from [f"{flag(key)}={word}"] if word[:1] == "-" else [flag(key), word]
