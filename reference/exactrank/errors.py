"""The errors that exactrank raises on purpose. The command line turns each into exit status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExactrankError(Exception):
    """The base of every error below."""


class InvalidInputError(ExactrankError, ValueError):
    """The input has no meaning, or no single one. The message names the cause."""


class InexactError(InvalidInputError, TypeError):
    """Something other than an exact number was given to the exact layer."""


class TieError(ExactrankError):
    """One answer was asked for where several are equally good."""


class LimitError(ExactrankError):
    """The input is meaningful but past a stated limit."""


class MissingExtraError(ExactrankError, ImportError):
    """An optional dependency is not installed."""


def require_within(size: int, limit: int, what: str, lifted_by: str | None = None) -> None:
    """Refuse a `size` above `limit`, naming the argument that lifts it if there is one."""
    if size > limit:
        shown = f"{size:,}" if size <= 10**18 else "more than 10^18"
        advice = f"; raise {lifted_by} to go further" if lifted_by else ""
        raise LimitError(f"{what}: {shown} is past the limit of {limit:,}{advice}")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the extra."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the [{extra}] extra: in the checkout, run pip install '.[{extra}]'"
        ) from error
