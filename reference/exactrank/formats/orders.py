"""Orders as text: `a>b>c`, with ties (`a=b`) and several chains (`a>b; c>d`).

A label that holds one of the signs goes in double quotes: `"<=50K" > ">50K"`.
"""

import re
from typing import TypeAlias

from exactrank.errors import InvalidInputError
from exactrank.formats.names import MAX_NAME_CHARACTERS, composed
from exactrank.formats.reading import quoted
from exactrank.ranking import Ranking, distinct_labels

Tier: TypeAlias = tuple[str, ...]
"""Labels that tie, sorted."""
Chain: TypeAlias = tuple[Tier, ...]
"""Tiers, best first."""

_BEFORE = ">≻＞"
_LABEL_AND_SIGN = re.compile(rf'\s*+(?:"((?:[^"]|"")*+)"\s*+|([^{_BEFORE}=;]*+))([{_BEFORE}=;]|\Z)')
_BETWEEN_LABELS = re.compile(rf"[^\s{_BEFORE}=<-]\s*+[{_BEFORE}]\s*+[^\s{_BEFORE}=]")
_MORE_THAN_BEFORE = re.compile(rf'[{_BEFORE[1:]}=;"<]|->')


def looks_like_order(text: str) -> bool:
    """Whether `>` stands between two labels, as it does not in the class names `>50` or `a->b`."""
    return _BETWEEN_LABELS.search(text) is not None


def parse_order(text: str) -> Ranking[str]:
    """The ranking written as `a>b>c`, best first. Ties and several chains are refused.

    >>> parse_order("tea > coffee > water").position("coffee")
    2
    """
    if not (order := parse_ballot(text)):
        raise InvalidInputError("the order is empty; write one as a>b>c")
    if tied := next((" with ".join(map(quoted, tier[:2])) for tier in order if tier[1:]), None):
        raise InvalidInputError(f"{quoted(text)} ties {tied}; a ranking has no ties")
    return Ranking.from_order(label for (label,) in order)


def parse_chains(text: str) -> list[Chain]:
    """The chains of `a>b=c; d>e`. No label appears twice in one chain."""
    chains = _chains(text)
    for chain in chains:
        distinct_labels([label for tier in chain for label in tier])
    return chains


def parse_ballot(text: str) -> Chain:
    """The one chain of a ballot, which may be empty. Its reader decides on labels that repeat."""
    order, *others = _chains(text) if text.strip() else [()]
    if others:
        raise InvalidInputError(f"{quoted(text)} has several chains; write one, as a>b>c")
    return order


def _chains(text: str) -> list[Chain]:
    if not _MORE_THAN_BEFORE.search(text):  # the usual case, and much the faster
        labels = list(map(str.strip, text.split(">")))
        if len(text) > MAX_NAME_CHARACTERS or not text.isascii():
            labels = list(map(composed, labels))
        if all(labels):
            return [tuple(zip(labels))]
    if text.count("->") == text.count(">") > 0 and '"' not in text:  # but A>A->B ranks grades
        advice = "write an order as a>b>c, with a space after a label that ends in '-'"
        raise InvalidInputError(f"{quoted(text)} has arrows; {advice}")
    chains: list[list[list[str]]] = []
    sign = ";"
    for in_quotes, bare, after in _LABEL_AND_SIGN.findall(text.strip().removesuffix(";")):
        if "<" in bare or not (label := in_quotes.replace('""', '"') or bare.strip()):
            fault = "has '<'" if "<" in bare else "lacks a label beside a sign"
            advice = "write the best first, as a>b>c; a label with >, <, = or ; needs double quotes"
            raise InvalidInputError(f"{quoted(text)} {fault}; {advice}")
        if sign == ";":
            chains.append([])
        if sign != "=":
            chains[-1].append([])
        chains[-1][-1].append(composed(label))
        if not (sign := after):
            break
    return [tuple(tuple(sorted(tier)) for tier in chain) for chain in chains]
