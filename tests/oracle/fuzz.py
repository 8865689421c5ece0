"""Seeded mutations of valid requests. `python -m tests.oracle.fuzz N` tries N of them."""

import json
import random
import sys
import time
from collections import Counter

from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import to_json
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.wire import reply_to

SHORT = r"""
null true false 0 -1 1 2 3 7 1.0 0.5 -0.0 1e2 1e999999999 1e-999999999 0e99999 NaN -Infinity
"" "1/0" "1/2" "-1/3" "1e-1999" "abc" "\ud800" "\u0000" "٣" "kendall"
[] {} [[]] [0] [0,0] [[0]] {"order":[]} {"order":[0]} {"positions":[1]} {"order":5}
"""
ODD = [
    *SHORT.split(),
    "9" * 1999,
    "9" * 4299,
    "9" * 5000,
    "0." + "3" * 1990,
    f'"1/{"7" * 1990}"',
    "[" * 40 + "]" * 40,
]


def requests():
    for operation in OPERATIONS.values():
        for m in (2, 3, 4):
            for case in Plan(operation).cases(m)[:4]:
                yield {"id": 1, "op": operation.name, "input": case.input.to_json() | {"limit": 5}}
    yield {"id": 0, "op": "hello", "input": {"protocol": 1}}


def with_odd_value(value, rng):
    """The JSON text of the value, with one part replaced, dropped or repeated."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(ODD)
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    chosen = rng.choice([len(items) - 1, rng.randrange(len(items))])
    parts = [
        (f'"{key}":' if isinstance(value, dict) else "")
        + (with_odd_value(entry, rng) if i == chosen else json.dumps(entry))
        for i, (key, entry) in enumerate(items)
    ]
    if rng.random() < 0.1:
        parts[chosen : chosen + 1] = parts[:1] * rng.choice([0, 2])
    return ("{%s}" if isinstance(value, dict) else "[%s]") % ",".join(parts)


def mutated(request, rng):
    if rng.random() < 0.1:
        request = request | {"op": rng.choice(list(OPERATIONS))}
    if rng.random() < 0.7:
        return with_odd_value(request, rng).encode()
    line = bytearray(json.dumps(request).encode())
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(line))
        line[at : at + rng.randint(0, 2)] = [rng.choice([*b'0123[]{}",-./e\\', rng.randrange(256)])]
    return bytes(line)


def fuzz(lines, seed=0):
    """The number of replies of each kind. Raises if one is not a proper reply."""
    rng, valid, kinds = random.Random(seed), list(requests()), Counter()
    for _ in range(lines):
        line = mutated(rng.choice(valid), rng)
        try:
            text = to_json(reply_to(line))
            reply = json.loads(text, parse_int=str, parse_constant=lambda name: 1 / 0)
            assert set(reply) in ({"id", "result"}, {"id", "error"})
            assert text.isascii()
        except Exception as error:
            error.add_note(repr(line[:2000]))
            raise
        kinds[reply["error"]["kind"] if "error" in reply else "result"] += 1
    return kinds


if __name__ == "__main__":
    print(dict(fuzz(int(sys.argv[1]), seed=1)), f"in {time.process_time():.0f} s of CPU")
