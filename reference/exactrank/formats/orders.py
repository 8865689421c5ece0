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
    chain, *others = parse_chains(text)
    if others:
        raise InvalidInputError(f"{quoted(text)} has several chains; a ranking is one, as a>b>c")
    for tier in chain:
        if len(tier) > 1:
            raise InvalidInputError(
                f"{quoted(text)} ties {quoted(tier[0])} with {quoted(tier[1])}; "
                "a ranking has no ties"
            )
    return Ranking.from_order(tier[0] for tier in chain)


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
        raise InvalidInputError(f"{quoted(text)} has several chains, but a ballot is one order")
    return order


def _chains(text: str) -> list[Chain]:
    if not _MORE_THAN_BEFORE.search(text):  # the usual case, and much the faster
        labels = list(map(str.strip, text.split(">")))
        if len(text) > MAX_NAME_CHARACTERS or not text.isascii():
            labels = list(map(composed, labels))
        if all(labels):
            return [tuple(zip(labels))]
    if not text.strip():
        raise InvalidInputError("the order is empty; write one as a>b>c")
    if text.count("->") == text.count(">") > 0 and '"' not in text:  # but A>A->B ranks grades
        raise InvalidInputError(
            f"{quoted(text)} has arrows; write an order as a>b>c, "
            "with a space after a label that ends in '-'"
        )
    chains: list[list[list[str]]] = []
    sign = ";"
    for found in _LABEL_AND_SIGN.finditer(text.strip().removesuffix(";")):
        if sign == ";":
            chains.append([])
        if sign != "=":
            chains[-1].append([])
        chains[-1][-1].append(_label(found, text))
        if not (sign := found[3]):
            break
    return [tuple(tuple(sorted(tier)) for tier in chain) for chain in chains]


def _label(found: re.Match[str], text: str) -> str:
    in_quotes, bare, _ = found.groups()
    if bare and "<" in bare:
        raise InvalidInputError(
            f"{quoted(text)} has '<'; write an order best first, as a>b>c, "
            "and put a label that holds '<' in double quotes"
        )
    label = bare.strip() if in_quotes is None else in_quotes.replace('""', '"')
    if not label:
        raise InvalidInputError(
            f"{quoted(text)} lacks a label beside a sign; "
            "put a label that holds >, = or ; in double quotes"
        )
    return composed(label)
