"""BLT, the format of programs that count transferable votes.

3 1          candidates and seats
-2           withdrawn candidates, if any
4 3 1=2 0    a count, the candidates from best to worst, and 0
0
"Oak"        the names, and then a title
"""

import re
from collections import Counter
from itertools import pairwise

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.decimals import decimal_mark, whole_number
from exactrank.formats.names import composed
from exactrank.formats.options import Offer
from exactrank.formats.orders import MAX_ALTERNATIVES, Chain, by_number, named_profile, once_each
from exactrank.formats.reading import Source, listed, quoted

_SIZES = re.compile(r"([0-9]{1,15})\s++[0-9]{1,15}(?!\S)")
_TEXT = re.compile(r'(?:"((?:[^"]|""){0,1001}+)"|["“]([^"”]*+)["”])[\s,;]*+')
_WORD = re.compile(r'\([^()]*+\)|\[[^\[\]]*+\]|["“#].*|[^\s#=]++(?:\s*+=\s*+[^\s#=]++)*+|=')
_COMMENT = re.compile(r'"[^"\n]*+"|#.*|(/\*(?s:.*?)(?:\*/|\Z))')
_NAME_COMMENT = re.compile(r"\s*+#\s*+ALTERNATIVE\sNAME\s([0-9]{1,9}):(.*)")

Lines = list[tuple[int, str]]
Ballots = list[tuple[int, list[str]]]  # each one's line, and its words up to the 0


def is_blt(source: Source) -> bool:
    """Whether the file's name says so, or it has two numbers, a closing 0 and names."""
    top = _content(source.lines[:100])
    return source.suffix == "blt" or (
        any(_SIZES.fullmatch(" ".join(_words(line))) for _, line in top[:1])
        and any(_words(line)[-2:] in (["0"], ["0", "0"]) for _, line in _content(source.lines))
        and any('"' in line or _NAME_COMMENT.match(line) for line in source.lines)
    )


def read_blt(source: Source) -> Profile:
    """The profile, without the withdrawn candidates. The seats and the title are not used."""
    (top, first), *lines = _content(source.lines) or [(0, "")]
    if not (sizes := _SIZES.match(first)):
        cause = "BLT starts with the numbers of candidates and seats"
        raise source.error(cause, Offer("this line is a title", skip_lines=top), line=top)
    require_within(m := int(sizes[1]), MAX_ALTERNATIVES, f"{source.where(top)}: alternatives")
    numbers, withdrawn, lines = _options(source, [(top, first[sizes.end() :]), *lines], m)

    def profile(ballots: Ballots, rest: Lines) -> Profile:
        ballots, names = _with_counts(source, ballots, numbers), _names(source, rest, m)
        counts, tally = {words[0] for _, words in ballots}, Counter[Chain]()
        weights = all(count.endswith(".000") for count in counts)  # all to three decimals
        mark = decimal_mark(source, () if weights else counts, None, whole=True)
        for line, (count, *places) in ballots:
            with source.at(line):
                tiers = (by_number(x.split("="), numbers) for x in places if x not in ("-", "0"))
                kept = (tuple(names[i] for i in tier if i not in withdrawn) for tier in tiers)
                tally[once_each(source, tuple(filter(None, kept)))] += whole_number(count, mark)
        skipped = tuple(names[i] for i in sorted(withdrawn))
        read_as = source.read_as("ballots", skipped=skipped, unranked="last")
        labels = tuple(name for i, name in enumerate(names) if i not in withdrawn)
        return named_profile(source, tally, read_as, labels)

    # The published grammar ends a ballot at any 0. Other programs end it with its line.
    found: list[tuple[Ballots, Profile]] = []
    errors, ways = [], [True] if source.options.blank else [True, False]
    for by_line in [False] if source.options.delimiter == "0" else ways:
        try:
            ballots, rest = _split(source, lines, by_line=by_line)
            if not found or ballots != found[0][0]:
                found.append((ballots, profile(ballots, rest)))
        except InvalidInputError as error:
            errors.append(error)
    if not found:
        raise errors[0 if any(_words(line) == ["0"] for _, line in lines) else -1]
    # `1 3 0 3 0` is more likely a faulty line than a ballot and then three empty ones.
    suspect = any(a == b and not words[1:] for (a, _), (b, words) in pairwise(found[0][0]))
    if found[0][1] != found[-1][1] or (errors and suspect):
        skips = Offer("each line is a ballot, in which 0 skips a place", blank=["0"])
        ends = Offer("each 0 ends a ballot", delimiter="0")
        raise source.error("a 0 inside a line may skip a place or end a ballot", skips, ends)
    return found[0][1]


def _content(lines: list[str]) -> Lines:
    """The numbered lines, without comments and without the padding that a spreadsheet adds."""
    text = _COMMENT.sub(lambda x: " " + "\n" * x[1].count("\n") if x[1] else x[0], "\n".join(lines))
    tidy = (line.strip().rstrip(",;").rstrip() for line in text.split("\n"))
    return [(number, line) for number, line in enumerate(tidy, start=1) if line[:1] not in "#"]


def _words(line: str) -> list[str]:
    return [word for word in _WORD.findall(line) if word[0] != "#"]


def _options(source: Source, lines: Lines, m: int) -> tuple[dict[str, int], set[int], Lines]:
    """The index for each way to write a candidate, the withdrawn ones, and the other lines.

    Droop writes `-2` as `[withdrawn 2]`, and gives short names by `[nick a b c]`.
    """
    numbers, withdrawn = {str(i + 1): i for i in range(m)}, set[int]()
    for at, (number, line) in enumerate(lines):
        for k, word in enumerate(words := _words(line)):
            if not re.fullmatch(r"-\d+|\[(?:withdrawn|nick|tie|undeclared|droop)\s.*\]", word):
                return numbers, withdrawn, [(number, " ".join(words[k:])), *lines[at + 1 :]]
            option, *given = ["withdrawn", word[1:]] if word[0] == "-" else word[1:-1].split()
            if option == "nick":
                numbers = {nick: i for i, nick in enumerate(given[:m])} | numbers
            elif option == "withdrawn":
                with source.at(number):
                    withdrawn.update(by_number(given, numbers))
    return numbers, withdrawn, []


def _split(source: Source, lines: Lines, *, by_line: bool) -> tuple[Ballots, Lines]:
    """The ballots up to a lone 0, and the lines after. Each ends at a 0, or else with its line."""
    ballots, ballot = Ballots(), list[str]()
    closed = any(_words(line)[-1] == "0" for _, line in lines[:1])
    for at, (number, line) in enumerate(lines):
        if (words := _words(line)) != ["0"] and by_line:
            if closed != (words[-1] == "0"):
                raise source.error("only some ballots end with 0", line=number)
            ballots.append((number, words[:-1] if closed else words))
            continue
        for k, word in enumerate(words):
            if word != "0":
                ballot.append(word)
            elif ballot:
                ballots.append((number, ballot))
                ballot = []
            else:
                rest = [(number, " ".join(words[k + 1 :]))] if words[k + 1 :] else []
                return ballots, rest + lines[at + 1 :]
    raise source.error("no lone 0 ends the ballots; the file may be cut short")


def _with_counts(source: Source, ballots: Ballots, numbers: dict[str, int]) -> Ballots:
    """The ballots without ids, each with a count first. It follows an id in OpenSTV, not Droop."""
    plain = [(line, words[1:] if words[0][0] == "(" else words) for line, words in ballots]
    ids, given = all(words[0][0] == "(" for _, words in ballots), source.options.count_column
    counted = given != "none" or not ids
    if ids and given is None:
        firsts = {words[0] if words else "-" for _, words in plain}
        repeats = sum(len(set(words)) < len(words) for _, words in plain)
        too_great = any(re.fullmatch(r"[\d.,]+", word) and word not in numbers for word in firsts)
        counted = too_great or 2 * repeats > len(plain) or (repeats > 0 and firsts == {"1"})
        if not counted and (repeats or firsts == {"1"}):
            offers = Offer("it is a count", count_column=1), Offer("it is not", count_column="none")
            cause = "the number after a ballot's id may be a count, or the first choice"
            raise source.error(cause, *offers, line=ballots[0][0])
    return [(line, words or [""] if counted else ["1", *words]) for line, words in plain]


def _names(source: Source, lines: Lines, m: int) -> list[str]:
    """The names in comments; or the first on each line, if parties follow; or the first m."""
    for number, line in lines[:1] + lines[m + 1 :]:  # as when two files were joined
        if re.fullmatch(r"0|\d++(?:[\s=]++\d++)++", " ".join(_words(line))):
            raise source.error("ballots go on after the 0 that ends them", line=number)
    rows = [_texts(line) for _, line in lines[: m + 1]]
    texts = [text for row in rows for text in row]
    commented = {int(x[1]): x[2] for x in map(_NAME_COMMENT.match, source.lines) if x}
    if len(texts) <= max(1, m - 1) and commented.keys() == set(range(1, m + 1)):
        texts = [*(commented[number] for number in sorted(commented)), ""]
    elif len(rows) >= m > 1 and len(texts) > m + 1 and any(row[1:] for row in rows[:m]):
        if 2 * sum(len(row) == 2 for row in rows[:m]) <= m:
            raise source.error("a second text on a line may be a party or a name", line=lines[0][0])
        uses = Counter(row[0] for row in rows[:m])
        texts = [f"{x[0]} ({x[-1]})" if uses[x[0]] > 1 and x[1:] else x[0] for x in rows[:m]]
        texts += [""] * bool(rows[m:] or rows[m - 1][1:])
    with source.at():
        names = [composed(text.strip()) for text in texts[:m]]
    if len(named := sorted(set(names) - {""})) < m:
        raise source.error(f"it has {m:,} candidates, but {len(named):,} names: {listed(named)}")
    stems = {re.sub(r"(?:\d+|\b\w)\Z", "", name) for name in names}  # as of Option A and Option B
    if len(texts) == m > 0 and (m == 1 or len(stems) > 1):
        cause = f"{quoted(names[-1])} may be the title, with a name too few; if not, add a title"
        raise source.error(cause, line=lines[-1][0])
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
