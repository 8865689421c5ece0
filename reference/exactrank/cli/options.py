"""Options that several commands share, and the user's own code that an argument may name."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from operator import attrgetter
from typing import Any

from exactrank.errors import InvalidInputError


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def at_least(least: int) -> Callable[[str], int]:
    """An argument type: a whole number that is `least` or more."""

    def whole_number(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) <= 18 and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return whole_number


def load_object(name: str) -> object:
    """The user's `module:name`, looking in the current folder as well."""
    module, _, attribute = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return attrgetter(attribute)(import_module(module))
    except SystemExit as stop:
        raise InvalidInputError(f"the code of {name} called exit while it was loaded") from stop
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise InvalidInputError(f"cannot load {name}: {type(error).__name__}: {error}") from error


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
