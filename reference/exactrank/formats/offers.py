"""The readings that a refusal offers. A reader suggests options, and each is tried first."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, islice, zip_longest
from typing import Any, NamedTuple, TypeVar, get_args

from exactrank.errors import ExactrankError, InvalidInputError, Reading

MAX_READINGS = 6

_OFFERS_TRIED = 8
_TRIALS_OF_AN_OFFER = 10

_SEVERAL_WORDS = ("pairs", "pair_scores", "outcomes", "long")  # other lists repeat their option

Result = TypeVar("Result")


class Offer(NamedTuple):
    """Keywords of a reader that may settle a refusal, and what they mean. Not yet tried."""

    means: str
    keywords: Mapping[str, Any]


def offer(means: str, **keywords: object) -> Offer:
    """An `Offer`. The list of an option that can be repeated is added to what the user gave."""
    return Offer(means, keywords)


class UnsettledError(InvalidInputError):
    """A refusal on its way from a reader to `tried`. Its `offers` may be made lazily."""

    def __init__(self, cause: str = "", offers: Iterable[Offer] = ()) -> None:
        super().__init__(cause)
        self.offers = offers


def tried(read: Callable[..., Result], keywords: Mapping[str, Any]) -> Result:
    """`read(**keywords)`, whose refusal carries those of its offers that lead to an answer.

    An offer that meets another refusal is joined with that one's offers, so that a reading is
    complete. Each offer gets one reading before any gets a second.
    """
    try:
        return read(**keywords)
    except UnsettledError as error:
        cause, offers = error.cause, list(islice(error.offers, _OFFERS_TRIED))

    def complete(means: str, added: Mapping[str, Any], trials: Iterator[int]) -> Iterator[Offer]:
        try:
            with warnings.catch_warnings(action="ignore"):
                read(**_joined(keywords, added))
        except UnsettledError as error:
            for more, further in error.offers:
                new = all(key not in added or _repeats(key, added) for key in further)
                if new and next(trials) < _TRIALS_OF_AN_OFFER:
                    yield from complete(f"{means}; {more}", _joined(added, further), trials)
        except ExactrankError:
            return
        else:
            yield Offer(means, {key: x for key, x in added.items() if x != keywords.get(key)})

    found: list[tuple[int, Offer]] = []
    for turn in zip_longest(*(complete(*first, count()) for first in offers)):
        for k, reading in enumerate(turn):
            if reading and all(reading.keywords != other.keywords for _, other in found):
                found.append((k, reading))
        if len(found) >= MAX_READINGS:
            break
    in_order = (reading for _, reading in sorted(found[:MAX_READINGS], key=lambda pair: pair[0]))
    raise InvalidInputError(cause, [Reading((*_options(x),), means) for means, x in in_order])


def _repeats(key: str, keywords: Mapping[str, Any]) -> bool:
    return isinstance(keywords[key], list | tuple) and key not in _SEVERAL_WORDS


def _joined(given: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    joined = {**given, **added}
    for key in added:
        if _repeats(key, added) and given.get(key):
            joined[key] = list(dict.fromkeys((*one_or_several(given[key]), *added[key])))
    return joined


def _options(keywords: Mapping[str, Any]) -> Iterator[str]:
    for key, value in keywords.items():
        option = key.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{option}" if value else f"--no-{option}"
        elif key in _SEVERAL_WORDS:
            yield from (f"--{option}", *map(str, value))
        else:
            for word in map(str, one_or_several(value)):
                yield from [f"--{option}={word}"] if word[:1] == "-" else [f"--{option}", word]


def one_or_several(names: str | int | Iterable[str | int]) -> tuple[str | int, ...]:
    """The names that a keyword gives, which may be a single one."""
    return (names,) if isinstance(names, str | int) else tuple(names)


def require_choice(keyword: str, value: object, choices: object) -> None:
    """Refuse a value that is neither None nor one of the `Literal` type `choices`."""
    if value is not None and value not in get_args(choices):
        allowed = " or ".join(map(repr, get_args(choices)))
        raise InvalidInputError(f"{keyword} is {allowed}, not {value!r}")
