"""BLT, the format of programs that count transferable votes.

3 1          candidates and seats
-2           withdrawn candidates, if any
4 3 1=2 0    a count, the candidates from best to worst, and 0
0
"Oak"        the names, and then a title
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.elections.counting import (
    MAX_ALTERNATIVES,
    named_profile,
    once_each,
    whole_number,
)
from exactrank.formats.names import composed, repeated
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source, quoted

_SIZES = re.compile(r"([0-9]{1,15})\s++[0-9]{1,15}")
_NAME = re.compile(r'["“]((?:[^"”]|"")*+)["”]\s*+')
_BALLOT_ID = re.compile(r"^\([^)]*+\)")


def is_blt(source: Source) -> bool:
    """Whether the file's name says so, or it starts with two numbers and has a lone 0."""
    if source.suffix == "blt":
        return True
    lines = _content(source)
    starts_so = _SIZES.fullmatch(_numbers(next(lines, (0, ""))[1]))
    return (
        bool(starts_so)
        and any(_numbers(x) == "0" for _, x in lines)
        and any('"' in x for _, x in lines)
    )


def read_blt(source: Source, *, keep_first: bool) -> Profile:
    """The profile, without the withdrawn candidates. The seats and the title are not used."""
    source = replace(source, format="BLT")
    lines = list(_content(source))
    if not (lines and (sizes := _SIZES.fullmatch(_numbers(lines[0][1])))):
        cause = "BLT starts with the numbers of candidates and seats; --skip-lines skips a title"
        raise source.error(cause, lines[0][0] if lines else None)
    m = int(sizes[1])
    require_within(m, MAX_ALTERNATIVES, f"{source.where(lines[0][0])}: alternatives")
    end = next((i for i, (_, line) in enumerate(lines) if _numbers(line) == "0"), None)
    if end is None:
        raise source.error("no line with a lone 0 ends the ballots; the file may be cut short")
    names = _names(source, lines[end + 1 :], m)
    name_of = {str(number): name for number, name in enumerate(names, start=1)}
    withdrawn: set[str] = set()
    tally: Counter[Chain] = Counter()
    for number, line in lines[1:end]:
        words = re.sub(r" ?= ?", "=", " ".join(_BALLOT_ID.sub("", _numbers(line)).split())).split()
        with source.at(number):
            if words and not tally and all(word.startswith("-") for word in words):
                withdrawn.update(_candidate(word[1:], name_of) for word in words)
                continue
            if len(words) < 2 or words[-1] != "0":
                raise InvalidInputError(f"expected a ballot such as 4 2 1=3 0, not {quoted(line)}")
            places = (word.split("=") for word in words[1:-1] if word != "-")
            tiers = ([_candidate(x, name_of) for x in place] for place in places)
            order = tuple(
                filter(None, (tuple(sorted(x for x in t if x not in withdrawn)) for t in tiers))
            )
            order = once_each(order, keep_first=keep_first)
            tally[order] += whole_number(words[0], "point")
    read_as = source.read_as("ballots", skipped=[x for x in names if x in withdrawn])
    return named_profile(source, tally, read_as, tuple(x for x in names if x not in withdrawn))


def _content(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are no comments, without the padding that a spreadsheet adds."""
    for number, line in enumerate(source.lines, start=1):
        if (text := line.strip().rstrip(",;").rstrip()) and text[0] != "#":
            yield number, text


def _numbers(line: str) -> str:
    return line.partition("#")[0].rstrip()


def _candidate(number: str, name_of: dict[str, str]) -> str:
    if number not in name_of:
        raise InvalidInputError(f"{quoted(number)} is not a candidate from 1 to {len(name_of)}")
    return name_of[number]


def _names(source: Source, lines: Sequence[tuple[int, str]], m: int) -> list[str]:
    texts = list(islice((text for _, line in lines for text in _texts(line)), m + 1))
    if len(texts) < m:
        raise source.error(f"it has {m:,} candidates, but only {len(texts):,} names")
    names = [composed(text.strip(), source.where()) for text in texts[:m]]
    if not all(names) or (twice := repeated(names)):
        cause = (
            f"two candidates are called {quoted(twice)}"
            if all(names) and twice
            else "a name is empty"
        )
        raise source.error(cause)
    if len(texts) == m > 0:
        source.warn(f"it has no title after the names, unless {quoted(names[-1])} is the title")
    return names


def _texts(line: str) -> Iterator[str]:
    """The names in quotes at the start of a line, or else the line."""
    at = 0
    while found := _NAME.match(line, at):
        yield found[1].replace('""', '"')
        at = found.end()
    if not at:
        yield line
