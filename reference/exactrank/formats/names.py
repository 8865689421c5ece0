"""Names of labels, values and columns: tidying, ordering and matching them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from exactrank.errors import require_within
from exactrank.formats.options import Names, Offer, UnsettledError
from exactrank.formats.reading import quoted

MAX_NAME_CHARACTERS = 1_000

_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060"))


def composed(name: str) -> str:
    """The name in Unicode's composed form, so that the two ways to store `é` are one name."""
    if len(name) > MAX_NAME_CHARACTERS:
        require_within(len(name), MAX_NAME_CHARACTERS, f"characters in the name {quoted(name)}")
    return unicodedata.normalize("NFC", name)


def in_natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """Distinct names, sorted with 2 before 10 and L2 before L10: row order plays no part."""

    def key(name: str) -> tuple[float, list[tuple[int, str]], str]:
        value = float(name) if _PLAIN_NUMBER.fullmatch(name) else float("inf")
        parts = re.split("([0-9]+)", name)
        return value, [(len(part) * (i % 2), part) for i, part in enumerate(parts)], name

    return tuple(sorted(set(names), key=key))


def folded(name: str) -> str:
    """What is left of a name without its case, width and spacing."""
    plain = unicodedata.normalize("NFKC", name[:MAX_NAME_CHARACTERS]).translate(_INVISIBLE)
    return " ".join(plain.casefold().split())


@lru_cache(1 << 15)
def loosely(name: str) -> str:
    """`folded`, and also without a final full stop or the way in which a number is written."""
    plain = folded(name).removesuffix(".")
    return repr(float(plain)) if _PLAIN_NUMBER.fullmatch(plain) else plain


def usual_names(
    uses: Mapping[str, int], names: Names | None, together: Iterable[Collection[str]] | None
) -> dict[str, str]:
    """For each name that is another way to write a commoner one, that one.

    Unless `names` says, those that are equal when `folded` are one, but not if some ballot or
    header in `together` has two of them. Other look-alikes are refused; without `together`, all.
    """
    commonest: dict[str, str] = {}
    by_use = sorted(uses, key=lambda x: (-uses[x], x.isupper(), x)) if names != "exact" else ()
    usual = {name: commonest.setdefault(loosely(name), name) for name in by_use}
    if names is None and len(commonest) < len(usual):
        alike = (Counter(usual.get(name) for name in set(ballot)) for ballot in together or ())
        apart = {first for times in alike for first in times if times[first] > 1}
        usual = {name: first for name, first in usual.items() if first not in apart}
        for name, first in usual.items():
            if name != first and (together is None or folded(name) != folded(first)):
                pair = f"{quoted(first)} and {quoted(name)}"
                offers = Offer(f"{pair} are one", names="fold"), Offer("they differ", names="exact")
                raise UnsettledError(f"{pair} may be one; give --names fold or exact", offers)
    return {name: first for name, first in usual.items() if name != first}


def repeated(names: Sequence[str]) -> str | None:
    """The name that occurs most, if any occurs twice."""
    return Counter(names).most_common(1)[0][0] if len(set(names)) < len(names) else None


def rearranged(names: Iterable[str]) -> tuple[str, str] | None:
    """Two names with the same words in another order, as orders have that were not split."""
    seen: dict[frozenset[str], tuple[list[str], str]] = {}
    for name in names:
        words = re.findall(r"\w+(?:\.\d+)?", name)
        other_words, other = seen.setdefault(frozenset(words), (words, name))
        if other_words != words and len(other_words) == len(words):
            return other, name
    return None
