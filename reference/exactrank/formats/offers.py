"""The readings that a refusal offers. A reader suggests options, and each is tried first."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple, TypeVar, get_args

from exactrank.errors import ExactrankError, InvalidInputError, Reading

MAX_READINGS = 6
MAX_TRIALS = 40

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
    complete.
    """
    try:
        return read(**keywords)
    except UnsettledError as error:
        cause, pending = error.cause, list(islice(error.offers, MAX_TRIALS))
    readings: dict[frozenset[str], Reading] = {}
    waiting, found = len(pending), 0  # the refusal's own offers, and the readings before this one
    for trial in range(MAX_TRIALS):
        full = found < len(readings) >= MAX_READINGS - waiting
        if waiting and (full or trial + 3 * waiting > MAX_TRIALS):
            del pending[:-waiting]  # one offer's chains must not crowd out the other offers
        if not pending or len(readings) == MAX_READINGS:
            break
        if len(pending) == waiting:
            waiting, found = waiting - 1, len(readings)
        means, added = pending.pop(0)
        so_far = _joined(keywords, added)
        try:
            with warnings.catch_warnings(action="ignore"):
                read(**so_far)
        except UnsettledError as error:
            pending[:0] = [
                Offer(f"{means}; {further.means}", _joined(added, further.keywords))
                for further in islice(error.offers, MAX_TRIALS)
                if _joined(so_far, further.keywords) != so_far
                and not any(key in added and not _repeats(key, added) for key in further.keywords)
            ]
        except ExactrankError:
            continue
        else:
            options = tuple(_options(added))
            readings.setdefault(frozenset(map(repr, added.items())), Reading(options, means))
    raise InvalidInputError(cause, readings.values())


def _repeats(key: str, keywords: Mapping[str, Any]) -> bool:
    return isinstance(keywords[key], list | tuple) and key not in _SEVERAL_WORDS


def _joined(given: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    joined = {**given, **added}
    for key in added:
        if _repeats(key, added) and given.get(key):
            joined[key] = tuple(dict.fromkeys((*one_or_several(given[key]), *added[key])))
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
