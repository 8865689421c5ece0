"""The command `oracle serve`."""

import argparse
import sys

from exactrank.errors import InvalidInputError
from exactrank.oracle.wire import serve


def add_serve(parser: argparse.ArgumentParser) -> None:
    """Answer the oracle protocol exactly: one JSON request a line in, one reply a line out.

    A bad line gets an error reply and the server goes on. It ends when its input does.

    example:
      echo '{"id": 1, "op": "coupling", "input": {"relation": [[0, 0.6], [0.4, 0]]}}' |
        exactrank oracle serve
    """
    """There are no options: each request says all that is needed."""


def run_serve(arguments: argparse.Namespace) -> int:
    if sys.stdin is None:
        raise InvalidInputError("standard input is closed, so there are no requests to read")
    serve(sys.stdin.buffer, sys.stdout.buffer)
    return 0
