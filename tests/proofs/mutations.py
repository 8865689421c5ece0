"""Certificates of every kind, and ways to damage them.

`python -m tests.proofs.mutations SECONDS` feeds the checker damaged files for that much CPU time.
"""

import copy
import json
import random
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

from exactrank import footrule, kendall
from exactrank_proofs import CLAIMS, certify, decide, worst_case
from exactrank_proofs.checker import check_file
from tests.proofs.test_decide import hedged

FROZEN = Path(__file__).parent / "frozen"
ODD_VALUES = [None, True, -1, 0, 2, 10**30, 0.5, 1e308, "", "1/0", "1e999999999", "-1", "٣", "x"]
ODD_VALUES += [[], {}, [[]], [0], {"order": []}, "9" * 5000, "\ud800", "kendall", "theorem-1"]


@cache
def certificates():
    """One of each kind, at the smallest size that is not trivial."""
    found = {c.id: certify(c.id, max(3, c.sizes[0])) for c in CLAIMS if c.certify}
    losses = {
        "named-yes": "ap",
        "named-no": "kendall_by_true_position",
        "table-yes": lambda s, t: kendall(s, t) + (t.order == (1, 0, 2)),
        "table-mixture": hedged,
        "table-no": footrule,
    }
    worst = {
        "worst-copeland": ("copeland", "kendall", 3),
        "worst-kemeny": ("kemeny", "footrule", 3),
        "worst-voting": ("weighted-voting", "ap", 3),
        "worst-table": ("copeland", lambda s, t: 1 + kendall(s, t) * (1 + s.order[0]), 2),
        "worst-infinite": ("kemeny", lambda s, t: int(s == t), 2),
        "worst-negative": ("kemeny", lambda s, t: -kendall(s, t), 2),
    }
    found |= {name: worst_case(*arguments).certificate for name, arguments in worst.items()}
    return found | {name: decide(loss, 3).certificate for name, loss in losses.items()}


def places(value, path=()):
    """The path and value of everything within a JSON value."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield (*path, key), value[key]
        yield from places(value[key], (*path, key))


def edited(certificate, path, *new):
    """A copy with the value at `path` replaced, or dropped if no new value is given."""
    parent = result = copy.deepcopy(certificate)
    for key in path[:-1]:
        parent = parent[key]
    if new:
        parent[path[-1]] = new[0]
    else:
        del parent[path[-1]]
    return result


def damaged(certificate, rng):
    """The bytes of a certificate with a few values, or a few bytes, changed."""
    if rng.random() < 0.3:
        data = bytearray(json.dumps(certificate).encode(rng.choice(["utf-8", "utf-16"])))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 9)] = rng.choices(b'019-/"[]{},:e.\0\xff', k=at % 3)
        return bytes(data)
    for _ in range(rng.randint(1, 2)):
        (path, _), (_, other) = rng.choices(list(places(certificate)), k=2)
        certificate = edited(
            certificate, path, *rng.choice([[], [other], [rng.choice(ODD_VALUES)]])
        )
    return json.dumps(certificate).encode()


def fuzz(file, seed):
    """The checker's status on one damaged file. An exception is a bug."""
    rng = random.Random(seed)
    file.write_bytes(damaged(rng.choice(samples()), rng))
    status, message = check_file(str(file))
    assert min(message) >= " ", message
    return status


@cache
def samples():
    files = [*sorted(FROZEN.glob("*.json")), FROZEN.parents[1] / "fast" / "kemeny-v1.json"]
    return [json.loads(file.read_bytes()) for file in files]


if __name__ == "__main__":
    statuses, slowest = Counter(), 0.0
    with tempfile.TemporaryDirectory() as folder:
        while (start := time.process_time()) < float(sys.argv[1]):
            statuses[fuzz(Path(folder, "damaged.json"), statuses.total())] += 1
            slowest = max(slowest, time.process_time() - start)
    print(f"files by status: {dict(sorted(statuses.items()))}; slowest {slowest:.2f} s")
