"""BLT, the format of programs that count transferable votes.

3 1          candidates and seats
-2           withdrawn candidates, if any
4 3 1=2 0    a count, the candidates from best to worst, and 0
0
"Oak"        the names, and then a title
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from exactrank.ballots import Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.counting import MAX_ALTERNATIVES, once_each, profile_of
from exactrank.formats.decimals import DecimalMark, decimal_mark, whole_number
from exactrank.formats.names import composed, repeated
from exactrank.formats.offers import offer
from exactrank.formats.reading import Source, quoted

_SIZES = re.compile(r"([0-9]{1,15})\s++[0-9]{1,15}(?!\S)")
_TEXT = re.compile(r'(?:"((?:[^"]|"")*+)"|["“]([^"”]*+)["”])[\s,;]*+')
_WORD = re.compile(r'\([^()]*+\)|\[[^\[\]]*+\]|["“#].*|[^\s#=]++(?:\s*+=\s*+[^\s#=]++)*+|=')
_COMMENT = re.compile(r'"[^"\n]*+"|#.*|(/\*(?s:.*?)(?:\*/|\Z))')
_NAME_COMMENT = re.compile(r"\s*+#\s*+ALTERNATIVE NAME ([0-9]{1,9}):(.*)")

Lines: TypeAlias = list[tuple[int, str]]


class _Ballot(NamedTuple):
    """A ballot's line, whether an id precedes it, and its words up to the closing 0."""

    line: int
    has_id: bool
    words: list[str]


def is_blt(source: Source) -> bool:
    """Whether the file's name says so, or it has two numbers, a closing 0 and names."""
    if source.suffix == "blt":
        return True
    top = replace(source, lines=source.lines[:100])
    if not any(_SIZES.fullmatch(" ".join(_words(line))) for _, line in _content(top)[:1]):
        return False
    closed = any(_words(line)[-2:] in (["0"], ["0", "0"]) for _, line in _content(source))
    return closed and any('"' in x or _NAME_COMMENT.match(x) for x in source.lines)


def read_blt(
    source: Source,
    *,
    keep_first: bool,
    decimal: DecimalMark | None = None,
    count_column: str | int | None = None,
    blank: Collection[str] = (),
    delimiter: str | None = None,
) -> Profile:
    """The profile, without the withdrawn candidates. The seats and the title are not used."""
    source = replace(source, format="BLT")
    (top, first), *lines = _content(source) or [(0, "")]
    if not (sizes := _SIZES.match(first)):
        cause = "BLT starts with the numbers of candidates and seats"
        raise source.error(cause, top, [offer("this line is a title", skip_lines=top)])
    m = int(sizes[1])
    require_within(m, MAX_ALTERNATIVES, f"{source.where(top)}: alternatives")
    numbers = {str(i + 1): i for i in range(m)}
    withdrawn, lines = _withdrawn(source, [(top, first[sizes.end() :]), *lines], numbers)
    index = {i: at for at, i in enumerate(i for i in range(m) if i not in withdrawn)}

    def profile(ballots: list[_Ballot], rest: Lines) -> Profile:
        counted = _have_counts(source, ballots, numbers, count_column)
        counts = {b.words[0] for b in ballots if counted and b.words}
        weights = all(count.endswith(".000") for count in counts)  # all to three decimals
        mark = decimal_mark(source, () if weights else counts, decimal, " ", whole=True)
        tally: Counter[Tiers] = Counter()
        for line, has_id, words in ballots:
            with source.at(line):
                count, *places = words or [""] if counted or not has_id else ["1", *words]
                tiers = [_tier(word, numbers) for word in places if word not in ("-", "0")]
                order = tuple(tuple(str(i + 1) for i in tier if i in index) for tier in tiers)
                order = once_each(tuple(filter(None, order)), keep_first=keep_first)
                coded = tuple(tuple(sorted(index[numbers[x]] for x in tier)) for tier in order)
                tally[coded] += whole_number(count, mark)
        names = _names(source, rest, m)
        skipped = [names[i] for i in sorted(withdrawn)]
        read_as = replace(source.read_as("ballots", skipped=skipped), unranked="last")
        return profile_of(source, tuple(names[i] for i in index), tally, read_as)

    # The published grammar ends a ballot at any 0. Other programs end it with its line.
    found, errors = [], []
    ways = [_by_zeros] if delimiter == "0" else [_by_lines] if blank else [_by_lines, _by_zeros]
    for split in ways:
        try:
            ballots, rest = split(source, lines)
            found.append((profile(ballots, rest), ballots))
        except InvalidInputError as error:
            errors.append(error)
        else:
            if all(_words(line).count("0") == 1 for _, line in lines[: len(ballots)]):
                break
    if not found:
        raise errors[0 if any(_words(line) == ["0"] for _, line in lines) else -1]
    # `1 3 0 3 0` is more likely a faulty line than a ballot and then three empty ones.
    suspect = any(a.line == b.line and not b.words[1:] for a, b in pairwise(found[0][1]))
    if found[0][0] != found[-1][0] or (errors and suspect):
        by_line = offer("each line is a ballot, in which 0 skips a place", blank=["0"])
        offers = [by_line, offer("each 0 ends a ballot", delimiter="0")]
        raise source.error("a 0 inside a line may skip a place or end a ballot", offers=offers)
    return found[0][0]


def _content(source: Source) -> Lines:
    """The lines without `/* comments */`, and without the padding that a spreadsheet adds."""
    text = "\n".join(source.lines)
    if "/*" in text:
        text = _COMMENT.sub(lambda x: " " + "\n" * x[1].count("\n") if x[1] else x[0], text)
    tidy = (line.strip().rstrip(",;").rstrip() for line in text.split("\n"))
    return [(number, line) for number, line in enumerate(tidy, start=1) if line[:1] not in "#"]


def _words(line: str) -> list[str]:
    if line.replace(" ", "").isdecimal():
        return line.split()
    return [word for word in _WORD.findall(line) if word[0] != "#"]


def _tier(word: str, numbers: dict[str, int]) -> list[int]:
    try:
        return [numbers[number.strip()] for number in word.split("=")]
    except KeyError as error:
        cause = f"{quoted(error.args[0])} is not a candidate from 1 to {len(set(numbers.values()))}"
        raise InvalidInputError(cause) from None


def _withdrawn(source: Source, lines: Lines, numbers: dict[str, int]) -> tuple[set[int], Lines]:
    """The candidates that `-2` or Droop's `[withdrawn 2]` withdraws, and the lines after them.

    Droop's `[nick a b c]` adds to `numbers` a short name for each candidate.
    """
    withdrawn: set[int] = set()
    for at, (number, line) in enumerate(lines):
        for k, word in enumerate(words := _words(line)):
            if not re.fullmatch(r"-\d+|\[(?:withdrawn|nick|tie|undeclared|droop)\s.*\]", word):
                return withdrawn, [(number, " ".join(words[k:])), *lines[at + 1 :]]
            option, *given = ["withdrawn", word[1:]] if word[0] == "-" else word[1:-1].split()
            if option == "nick":
                numbers |= (
                    dict(zip(given, range(len(set(numbers.values()))), strict=False)) | numbers
                )
            with source.at(number):
                for candidate in given if option == "withdrawn" else ():
                    withdrawn.update(_tier(candidate, numbers))
    return withdrawn, []


def _by_lines(source: Source, lines: Lines) -> tuple[list[_Ballot], Lines]:
    """A ballot on each line, up to a lone 0. All end with 0, or none does."""
    ballots: list[_Ballot] = []
    closed = None
    for at, (number, line) in enumerate(lines):
        if (words := _words(line)) == ["0"]:
            return ballots, lines[at + 1 :]
        closed = words[-1] == "0" if closed is None else closed
        if closed != (words[-1] == "0"):
            raise source.error("only some ballots end with 0", number)
        has_id = words[0][0] == "("
        ballots.append(_Ballot(number, has_id, words[has_id : len(words) - closed]))
    raise source.error("no lone 0 ends the ballots; the file may be cut short")


def _by_zeros(source: Source, lines: Lines) -> tuple[list[_Ballot], Lines]:
    """Ballots that each end with 0, whatever the lines, up to one more 0."""
    ballots: list[_Ballot] = []
    ballot = None
    for at, (number, line) in enumerate(lines):
        for k, word in enumerate(words := _words(line)):
            if ballot is None and word == "0":
                rest = [(number, " ".join(words[k + 1 :]))] if words[k + 1 :] else []
                return ballots, rest + lines[at + 1 :]
            if ballot is None:
                ballots.append(ballot := _Ballot(number, word[0] == "(", []))
            if word == "0":
                ballot = None
            elif word[0] != "(" or ballot.words:
                ballot.words.append(word)
    raise source.error("no lone 0 ends the ballots; the file may be cut short")


def _have_counts(
    source: Source, ballots: list[_Ballot], numbers: Collection[str], count_column: str | int | None
) -> bool:
    """Whether a count follows a ballot's id, as in OpenSTV. In Droop the id takes its place."""
    if not ballots or not all(ballot.has_id for ballot in ballots):
        return True
    if count_column is not None:
        return count_column != "none"
    firsts = {ballot.words[0] if ballot.words else "-" for ballot in ballots}
    repeats = sum(len(set(ballot.words)) < len(ballot.words) for ballot in ballots)
    if any(re.fullmatch(r"[\d.,]+", word) and word not in numbers for word in firsts):
        return True
    if (repeats and firsts == {"1"}) or 2 * repeats > len(ballots):
        return True
    if repeats or firsts == {"1"}:
        counts = offer("it is a count", count_column=1)
        none = offer("it is the first choice", count_column="none")
        cause = "the number after a ballot's id may be a count or a candidate"
        raise source.error(cause, ballots[0].line, [counts, none])
    return False


def _names(source: Source, lines: Lines, m: int) -> list[str]:
    """The names in comments; or the first on each line, if parties follow; or the first m."""
    for number, line in lines[:1] + lines[m + 1 :]:  # as when two files were joined
        if re.fullmatch(r"0|\d++(?:[\s=]++\d++)++", " ".join(_words(line))):
            raise source.error("ballots go on after the 0 that ends them", number)
    rows = [_texts(line) for _, line in lines[: m + 1]]
    texts = [text for row in rows for text in row]
    commented = {int(x[1]): x[2] for x in map(_NAME_COMMENT.match, source.lines) if x}
    if len(texts) <= max(1, m - 1) and commented.keys() == set(range(1, m + 1)):
        texts = [*(commented[number] for number in sorted(commented)), ""]
    elif len(rows) >= m > 1 and len(texts) > m + 1 and any(row[1:] for row in rows[:m]):
        if 2 * sum(len(row) == 2 for row in rows[:m]) <= m:
            raise source.error("a second text on a line may be a party or a name", lines[0][0])
        uses = Counter(row[0] for row in rows[:m])
        texts = [f"{x[0]} ({x[-1]})" if uses[x[0]] > 1 and x[1:] else x[0] for x in rows[:m]]
        texts += [""] * bool(rows[m:] or rows[m - 1][1:])
    if len(texts) < m:
        raise source.error(f"it has {m:,} candidates, but only {len(texts):,} names")
    names = [composed(text.strip(), source.where()) for text in texts[:m]]
    if not all(names):
        raise source.error("a name is empty")
    if twice := repeated(names):
        raise source.error(f"two candidates are called {quoted(twice)}")
    stems = {re.sub(r"(?:\d+|\b\w)\Z", "", name) for name in names}  # as of Option A and Option B
    if len(texts) == m > 0 and (m == 1 or len(stems) > 1):
        cause = f"{quoted(names[-1])} may be the title, with a name too few; if not, add a title"
        raise source.error(cause, lines[-1][0])
    return names


def _texts(line: str) -> list[str]:
    """The texts in quotes at the start of a line, or else the line."""
    at, texts = 0, []
    while found := _TEXT.match(line, at):
        texts.append((found[1] or found[2] or "").replace('""', '"'))
        at = found.end()
    if texts and line[at : at + 1] not in "#" and line[-1] in '"”':  # "Al "Bo" Cy"
        texts = [line[1:-1]]
    return texts or [line]
