"""Lists of distinct ids, best first, which may differ in length and in their members."""

from collections.abc import Sequence
from fractions import Fraction

from exactrank import checks
from exactrank.ranking import L
from exactrank.scalar import Exact

__all__ = ["rank_biased_overlap", "reciprocal_rank_fusion"]


def rank_biased_overlap(first: Sequence[L], second: Sequence[L], p: Exact) -> Fraction:
    """How alike the lists `first` and `second` are, from 0 to 1.

    Each depth weighs `p` times the one before, 0 < p < 1. This is the extrapolated form for uneven
    lists, (32) in Webber, Moffat and Zobel, *A Similarity Measure for Indefinite Rankings*: what is
    unseen of a list agrees as well as what is seen.
    """
    (short, long), p = sorted(checks.id_lists([first, second]), key=len), checks.persistence(p)
    s, n = checks.overlap_depth(short), len(long)
    overlap = [len(set(short[:d]) & set(long[:d])) for d in range(n + 1)]

    def agreement(d: int) -> Fraction:
        return Fraction(overlap[d], d) + Fraction(overlap[s] * max(0, d - s), s * d)

    return sum((1 - p) * p ** (d - 1) * agreement(d) for d in range(1, n + 1)) + p**n * agreement(n)


def reciprocal_rank_fusion(lists: Sequence[Sequence[L]], k: Exact = 60) -> dict[L, Fraction]:
    """Each id's score: the sum of 1/(k + position) over the `lists` that hold it, from position 1.

    `Optima.from_scores` gives the fused orders. The rule is from Cormack, Clarke and Büttcher,
    *Reciprocal Rank Fusion Outperforms Condorcet and Individual Rank Learning Methods*.
    """
    k, scores = checks.not_negative(k, "k"), dict[L, Fraction]()
    for ids in checks.id_lists(lists):
        for position, label in enumerate(ids, start=1):
            scores[label] = scores.get(label, 0) + 1 / (k + position)
    return scores
