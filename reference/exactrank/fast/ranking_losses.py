"""The edit distances between two rankings of the same m labels, in O(m log m) steps."""

from bisect import bisect_left
from fractions import Fraction

from exactrank.checks import two_or_more
from exactrank.ranking import L, Ranking, true_positions


def kendall(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The number of pairs that `predicted` and `true` order differently, HF (6).

    The printed (6) counts only one direction of disagreement; both count here.
    """
    return inversions(true_positions(predicted, true))


def inversions(values: list[int]) -> int:
    """The pairs in which the greater stands first, among m values from 1 to m."""
    m = len(values)
    tree = [0] * (m + 1)  # a Fenwick tree of the values seen so far
    pairs = 0
    for value in reversed(values):
        node = value - 1
        while node:  # add how many smaller values stand to the right
            pairs += tree[node]
            node &= node - 1
        node = value
        while node <= m:  # record this one
            tree[node] += 1
            node += node & -node
    return pairs


def kendall_tau(predicted: Ranking[L], true: Ranking[L]) -> Fraction:
    """Kendall's rank correlation of `predicted` and `true`, 1 - 4D / (m(m - 1)), for m ≥ 2."""
    distance, m = kendall(predicted, true), two_or_more(len(true), "Kendall's tau")
    return 1 - Fraction(4 * distance, m * (m - 1))


def cayley(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The fewest swaps of any two labels that turn `predicted` into `true`: m less the cycles."""
    places = [position - 1 for position in true_positions(predicted, true)]
    swaps = 0
    for i in range(len(places)):
        while places[i] != i:  # send the label at i to its true place, which splits a cycle
            place = places[i]
            places[i] = places[place]
            places[place] = place
            swaps += 1
    return swaps


def ulam(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The fewest moves of one label that turn `predicted` into `true`.

    This is m less the length of their longest common subsequence.
    """
    values = true_positions(predicted, true)
    m = len(values)
    # ends[k] is the least end of an increasing subsequence of length k + 1, or m + 1 if none is.
    ends = [m + 1] * m
    for value in values:
        ends[bisect_left(ends, value)] = value
    return m - bisect_left(ends, m + 1)
