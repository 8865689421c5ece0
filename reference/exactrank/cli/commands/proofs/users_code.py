"""Loading and running a user's own loss, aggregator or claim."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from exactrank.cli.options import load_object
from exactrank.errors import InvalidInputError


def load_function(name: str) -> Any:
    """The function that `module:function` names. Any other name is left as it is."""
    if ":" not in name:
        return name
    if not callable(function := load_object(name)):
        raise InvalidInputError(f"{name} is not a function")
    return function


def source_files(*names: str) -> list[str]:
    """The files of the modules that these names loaded, which no output may replace."""
    modules = (sys.modules.get(name.partition(":")[0]) for name in names if ":" in name)
    return [file for module in modules if (file := getattr(module, "__file__", None))]


@contextmanager
def users_code(*names: str) -> Iterator[None]:
    """Neither what the user's code prints nor its exit status is part of the answer."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SystemExit as stop:
        own = " or ".join(name for name in names if ":" in name)
        raise InvalidInputError(f"the code of {own} called exit, so there is no answer") from stop
