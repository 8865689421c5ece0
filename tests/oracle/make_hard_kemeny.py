"""Makes the relations on which local search misses Kemeny's optimum, with their certificates.

`python -m tests.oracle.make_hard_kemeny` rewrites the file in the package, in a few minutes. A
relation is changed one duel at a time, and a change stays if no more restarts find the best order.
"""

import json
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

import exactrank
from exactrank import Relation, kemeny_search

FILE = Path(exactrank.__file__).parent / "oracle/operations/hard_kemeny.jsonl"
LARGEST_MARGIN = 8
# The labels, and how many changes are tried.
EVOLVED = [(9, 1500), (10, 1500), (12, 1500), (12, 1500), (14, 1000), (16, 800)]
# Which of those are joined into one. A restart must be lucky in each part.
JOINED = [(1, 1), (2, 3), (1, 1, 1), (5, 4)]


def improved(margins, orders):
    """The local optima that moving one label at a time leads to, and their summed margins."""
    orders, places = orders.copy(), np.arange(len(margins))
    active = np.arange(len(orders))
    while len(active):
        now = orders[active]
        passed = margins[now[:, :, None], now[:, None, :]].cumsum(axis=2, dtype=np.int16)
        own = np.diagonal(passed, axis1=1, axis2=2)[:, :, None]
        gains = own - np.pad(passed, ((0, 0), (0, 0), (1, 0)))
        gains = gains.reshape(len(now), -1)
        source, gap = np.divmod(gains.argmax(axis=1), len(margins) + 1)
        keys = np.tile(2 * places + 1, (len(now), 1))
        keys[np.arange(len(now)), source] = 2 * gap
        better = gains.max(axis=1) > 0
        active = active[better]
        orders[active] = np.take_along_axis(now, keys.argsort(axis=1), axis=1)[better]
    return orders, np.triu(margins[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2))


def ease(margins, best, starts):
    """How many starts find the best order known, and that order. Sorting by votes counts more."""
    votes = [np.argsort(-m.sum(axis=1), kind="stable") for m in (margins, np.sign(margins))]
    orders, values = improved(margins, np.vstack([best, *votes, starts]))
    found = values == values.max()
    return 20 * found[1:3].sum() + found[3:].sum(), orders[values.argmax()]


def hard_margins(m, changes, rng):
    upper = np.triu(rng.choice([-4, 4], (m, m)), 1).astype(np.int8)
    margins, best = upper - upper.T, np.arange(m)
    for step in range(changes):
        if step % 25 == 0:  # new starts, so that the relation is not fitted to some of them
            starts = rng.permuted(np.tile(np.arange(m), (300, 1)), axis=1)
            least, best = ease(margins, best, starts)
        other, (a, b) = margins.copy(), rng.choice(m, 2, replace=False)
        other[a, b] = rng.integers(-LARGEST_MARGIN, LARGEST_MARGIN + 1)
        other[b, a] = -other[a, b]
        found, order = ease(other, best, starts)
        if found < least or (found == least and found > 0):
            margins, least, best = other, found, order
    return margins


def joined(parts):
    """Each part beats the later ones, but for one duel that closes a cycle through them all."""
    m = sum(map(len, parts))
    margins = np.triu(np.full((m, m), 4, dtype=np.int8), 1)
    margins[0, -1], start = -1, 0
    margins -= margins.T
    for part in parts:
        margins[start : start + len(part), start : start + len(part)] = part
        start += len(part)
    return margins


def main():
    made = [hard_margins(*how, np.random.default_rng(seed)) for seed, how in enumerate(EVOLVED)]
    lines, rng = [], np.random.default_rng(0)
    for margins in made + [joined([made[i] for i in parts]) for parts in JOINED]:
        m = len(margins)
        rows = [
            [Fraction(LARGEST_MARGIN + d, 2 * LARGEST_MARGIN) for d in row]
            for row in margins.tolist()
        ]
        result = kemeny_search(Relation(range(m), rows))
        lines.append(json.dumps(result.certificate(), separators=(",", ":")) + "\n")
        starts = rng.permuted(np.tile(np.arange(m), (5000, 1)), axis=1)
        found, _ = ease(margins, np.array(result.ranking.order), starts)
        print(f"m = {m}: {found} of 5,000 restarts find the optimum", file=sys.stderr)
    FILE.write_text("".join(lines))


if __name__ == "__main__":
    main()
