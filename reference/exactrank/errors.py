"""The errors that exactrank raises on purpose. The command line turns each into exit status 2."""

import math
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple


class ExactrankError(Exception):
    """The base of every error below."""


class Reading(NamedTuple):
    """One way to settle a refusal: the `options` to add to the command, and what that `means`."""

    options: tuple[str, ...]
    means: str

    def __str__(self) -> str:
        return f"with {shlex.join(self.options)}: {self.means}"


class InvalidInputError(ExactrankError, ValueError):
    """The input has no meaning, or no single one.

    `cause` says why. Each of the `readings` has been tried, and gives an answer.
    """

    def __init__(self, cause: str = "", readings: Iterable[Reading] = ()) -> None:
        super().__init__(cause)
        self.cause, self.readings = cause, tuple(readings)

    def __str__(self) -> str:
        return "\n  ".join([self.cause, *map(str, self.readings)])


class InexactError(InvalidInputError, TypeError):
    """Something other than an exact number was given to the exact layer."""


class TieError(ExactrankError):
    """One answer was asked for where several are equally good."""


class LimitError(ExactrankError):
    """The input is meaningful but past a stated limit."""


class MissingExtraError(ExactrankError, ImportError):
    """An optional dependency is not installed."""


def shown(value: object, to_text: Callable[[object], str] = str) -> str:
    """`to_text(value)`, with an abridged form of any number that Python finds too long to print."""
    try:
        return to_text(value)
    except ValueError:
        if isinstance(value, Fraction):
            top, bottom = shown(value.numerator), shown(value.denominator)
            return (
                f"Fraction({top}, {bottom})"
                if to_text is repr
                else f"{top}/{bottom}".removesuffix("/1")
            )
        if not isinstance(value, int):
            return f"<a {type(value).__name__} with a very long number>"
        dropped = int(math.log10(abs(value))) - 12
        first = str(abs(value) // 10**dropped)
        return f"{'-' * (value < 0)}{first[:12]}...({len(first) + dropped:,} digits)"


def require_type(value: object, kind: type, what: str, advice: str) -> None:
    """Refuse a value of another type, and say how to get the right one."""
    if not isinstance(value, kind):
        a = "an" if kind.__name__[0] in "AEIOU" else "a"
        raise InvalidInputError(
            f"{what} must be {a} {kind.__name__}, not {type(value).__name__}; {advice}"
        )


def require_within(size: int, limit: int, what: str, lifted_by: str | None = None) -> None:
    """Refuse a `size` above `limit`, naming the argument that lifts it if there is one."""
    if size > limit:
        asked = f"{size:,}" if size <= 10**18 else "more than 10^18"
        advice = f"; raise {lifted_by} to go further" if lifted_by else ""
        raise LimitError(f"{what}: {asked} is past the limit of {limit:,}{advice}")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the extra."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the [{extra}] extra: in the checkout, run pip install '.[{extra}]'"
        ) from error
