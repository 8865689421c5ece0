"""Options and kinds of argument that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter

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
