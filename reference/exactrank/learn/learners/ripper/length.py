"""Description lengths, in bits, by which Ripper judges a set of rules."""

import math
from functools import lru_cache


def subset_length(n: float, k: float, q: float) -> float:
    """S(n, k, q): the cost of naming k things among n, if each is named with probability q."""
    bits = 0.0
    if k > 0:
        bits -= k * math.log2(q) if q > 0 else -math.inf
    if n > k:
        bits -= (n - k) * math.log2(1 - q) if q < 1 else -math.inf
    return bits


@lru_cache(maxsize=1024)
def rule_length(k: int, possible: int) -> float:
    """The cost of a rule with k of the `possible` conditions, halved since they are redundant."""
    if k == 0:
        return 0.0
    size = math.log2(k) + (2 * math.log2(math.log2(k)) if k > 1 else 0)
    return (size + subset_length(possible, k, k / possible)) / 2


def data_length(c: float, u: float, fp: float, fn: float, r: float) -> float:
    """The cost of `fp` false positives in c covered rows and `fn` false negatives in u others.

    `r` is the part of all errors that is expected to be false positives.
    """
    if c > u:
        q_covered, q_uncovered = r * (fp + fn) / c, fn / u if u else 0
    else:
        q_covered, q_uncovered = fp / c if c else 0, (1 - r) * (fp + fn) / u
    errors = subset_length(c, fp, q_covered) + subset_length(u, fn, q_uncovered)
    return math.log2(c + u + 1) + errors
