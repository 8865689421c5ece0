"""What headings declare: counts, voters, places, and questions that span several columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from os.path import commonprefix

from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.names import MAX_NAME_CHARACTERS, folded, loosely

# `says` matches these against a heading's words.
VOTES = "((number|no|num|n) )?(of )?(voters|votes)"
COUNT = f"counts?|n|freq|frequency|weight|multiplicity|(number of|num) ballots|{VOTES}"
MAY_COUNT = (
    "((vote|ballot|voter|response|game|duel|total|row) )?(counts?|weights?|total|tally|times|qty"
    "|quantity|copies|cnt|wt|papers|w|shares|anzahl|stimmen|nombre|votos|voti|aantal"
    "|occurrences|repetitions|gewicht|poids|peso|stake|(voting )?power|population)"
    "|(.* )?(voters|votes|ballots|people|respondents|responses)( .*)?"
    "|(number|num|no|n) (of )?(students|games|duels|matches)"
)
PERSON = "voter|respondent|judge"
_RECORD = "id|timestamp|cast vote record|unnamed 0"
VOTER = f"{PERSON}|{_RECORD}|({PERSON}|ballot|user|cvr|row) ?(id|no|number|name)"
GROUP = "age|seed|round|week|season|precinct|ward|district"
_ABOUT = "id|uuid|index|date|time|t(ime)?stamp|year|e ?mail|name|comments?|remarks?|notes?"
BOOKKEEPING = f"(.* )?({_ABOUT})|{GROUP}|no|nr|number|row|fold|run"
TASK = "(.* )?(task|benchmark|data ?set|problem|instance|sample|question|query|metric|race)s?( .*)?"
ALTERNATIVE = (
    "(alternative|candidate|item|method|model|option|system|team|player|algorithm|classifier"
    "|solver|product|movie|film|project|entry|contestant|driver)s?( ?(name|id))?"
)
ORDER = "(order|ordering|ranking|ballot|preference)s?|vote"
_PICKED = "choice|chosen|selected|preferred|preference|verdict|judge?ment|label|vote|better|ftr"
OUTCOME = f"((match|game|final|human) )?(result|outcome|winner|won( by)?|{_PICKED})"
_SIDE = "(winner|loser|home|away)( .*)?"
KNOWN = f"{COUNT}|{VOTER}|{BOOKKEEPING}|{TASK}|{ALTERNATIVE}|{ORDER}|{OUTCOME}|{_SIDE}"
POSITION = "rank|ranking|position|place|preference"
COSTS = (
    r"(.* )?(errors?|loss|latency|time|runtime|seconds|ms|cost|price|rmse|mse|mae|wer|cer"
    r"|perplexity|ppl|strokes|penalty|regret)( .*)?"
)
RATED = r"(?!.*\b(rank|order))(.* )?(rate|ratings?|scores?|points?|pts?|stars?)( .*)?"
SUMMARY = "(.* )?(total|sum|mean|median|average|avg)( .*)?|overall( score)?"
TOTAL = r"(\w+ )?((sub)?totals?|sum|mean|median|average|avg|gesamt|summe)( \w+)?|overall( score)?"
POINTS = r"\d+ (points?|pts?|stars?)"

NO_CHOICE = re.compile(
    r"(?i)[-–—]++|\W*+((left )?blank|skip(ped)?|none( of .*)?|exhausted|(under|over)([ _-]?voted?)?"
    r"|abst(ain|ention)|(un|not )(ranked|sure|decided|applicable)|keine (angabe|antwort|wahl)"
    r"|no[ _](\w+ )?(selection|preference|opinion|choice|answer|vote|ranking|one)s?|nobody"
    r"|((?<=\W)|please )(select|choose)( one)?|(i )?do(n.t| not) (know|mind|have a preference))\W*+"
)

LAST = 10**6  # the place of `last`

_WORST, _BEST = "(?:worst|least|lowest)", "(?:best|most|highest|top|favou?rite)"
_MEANS = r"\s*+(?:[=(]|is|being|for|as|means|to(?= your))\s*+(?:the |your )?"
_WORST_FIRST = re.compile(
    rf"(?i)\b(?:1{_MEANS}{_WORST}|(?:[2-9]|[1-9]\d){_MEANS}{_BEST}|{_BEST} ?= ?(?!1\b)\d+"
    rf"|{_WORST}(?: \w++){{0,2}}? (?:first|to (?:the |your )?{_BEST})|^(?:least|worst)|\d stars"
    rf"|1 ?[-–:] ?{_WORST}|(?<=\()[2-9] ?[-–:] ?{_BEST}|higher (?!up)(?:\w+ ){{,3}}better)\b"
)
_HEADINGS_KEPT = 1 << 15
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_PLACE_OF_WORD = {word: k for k, word in enumerate(_ORDINALS.split(), start=1)} | {"last": LAST}
_WORD = "(?:rank|ranking|choice|place|preference|pref|position|pos)"
_ORDINAL = rf"(?:(\d{{1,6}})(?:st|nd|rd|th)|({'|'.join(_PLACE_OF_WORD)}))"
_PLACE = re.compile(rf"{_WORD}[ _#.-]*(\d{{1,6}})|{_ORDINAL}(?:[ _-]?{_WORD})?")
_PLACE_WITHIN = re.compile(
    rf"(?<![^\W_])(?:{_WORD}[ _#.-]*\d{{1,6}}|{_ORDINAL}(?:[ _-]?{_WORD}|(?=\]$)))(?![^\W_])"
)
_LAST_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?=\D*+$)")
_ONE_NUMBER = re.compile(r"[^\d+−-]*+(\d{1,6})\D*+")
_CODE = re.compile(r"(.+?)(?:_\d++)++(_[A-Z]++)?")
_ASKS = r"(?:rank|ranking|rate|rating|score|position)s?"
_QUESTION_AND_ITEM = (
    r"(?P<stem>.*?)(?<! - )\[(?P<item>(?:[^][]|\[[^][]*+\])++)\]",
    r"(?P<stem>.+?)(?: - |!!|::|\|\|)(?P<item>.+)",
    rf"(?P<stem>(?>(?:.*?[\W_])??{_ASKS}(?![^\W_]))[^-:/_?]*+)[-:/_?]++(?P<item>.+)",
    rf"(?P<stem>{_ASKS})[ .](?P<item>.+)",
    rf"(?P<item>.+?)[ _.-](?P<stem>{_ASKS})",
)


@lru_cache(_HEADINGS_KEPT)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers in a heading, in lower case: `HomeTeam_2` has three."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name[:MAX_NAME_CHARACTERS])
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def says(name: str, *patterns: str) -> bool:
    """Whether the heading's words are one of these kinds."""
    return re.fullmatch("|".join(patterns), " ".join(words(name))) is not None


def worst_first(name: str) -> bool:
    """Whether the heading says so, as `5 = best` and `from least to most` do."""
    return _WORST_FIRST.search(name[:MAX_NAME_CHARACTERS]) is not None


def place_of(text: str) -> int | None:
    """The place that a text such as `2nd`, `second choice` or `rank 2` stands for."""
    if not (found := _PLACE.fullmatch(loosely(text))):
        return None
    return _PLACE_OF_WORD[found[3]] if found[3] else int(found[1] or found[2])


@lru_cache(_HEADINGS_KEPT)
def place_in(name: str) -> tuple[str, int, bool] | None:
    """A heading's stem and number, and whether it is a place, as in `Mayor 2nd choice`."""
    text = folded(name).removesuffix(".")
    found = _PLACE.fullmatch(text) or _PLACE_WITHIN.search(text) or _LAST_NUMBER.search(text)
    if not found:
        return None
    stem = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())
    stem = re.sub(r"\[ ]|\(\d+\)", "", stem).strip(" :_-")  # each rank may have an id
    place = place_of(found[0])
    return (stem, int(found[0]), False) if place is None else (stem, place, True)


def counts_up(numbers: Sequence[int]) -> bool:
    """Whether two or more numbers are 1..k or 0..k, in any order."""
    least = min(numbers, default=0)
    return least <= 1 < len(numbers) and sorted(numbers) == [*range(least, least + len(numbers))]


def numbered(names: Sequence[str]) -> bool:
    """Whether the names count up under one stem, as `Platz 1` and `Platz 2` do."""
    found = [x for x in map(place_in, names) if x]
    alike = len(found) == len(names) and len({stem for stem, _, _ in found}) == 1
    return alike and counts_up([number for _, number, _ in found])


def number_in(cell: str) -> str:
    """The one whole number in a cell such as `2. Wahl` or `3 points`, or else ''."""
    return found[1] if (found := _ONE_NUMBER.fullmatch(cell)) else ""


def bare(cell: str) -> str:
    """A score without its `%`, or a margin such as `± 0.3`."""
    return cell.partition("±")[0].rstrip().removesuffix("%").rstrip()


def is_mark(cell: str) -> bool:
    """Whether the cell could be a position or a score: a number, a percentage or a place."""
    return cell.isdecimal() or is_number(bare(cell)) or bool(place_of(cell))


@lru_cache(1 << 10)
def is_no_choice(cell: str) -> bool:
    """Whether the cell is a usual way to say that nothing was chosen."""
    return cell.lower() in NOT_AVAILABLE or NO_CHOICE.fullmatch(cell) is not None


@lru_cache(1)
def questions(names: tuple[str, ...], codes: tuple[str, ...]) -> dict[str, dict[int, str]]:
    """The items of each question by column, from `Question [item]`, `rank_item` and the like.

    Codes such as `Q1_2` above the names, or in their stead, also tell what belongs together.
    """
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for column, (name, code) in enumerate(zip_longest(names, codes[: len(names)], fillvalue="")):
        text = re.sub(" [–—] ", " - ", name[:MAX_NAME_CHARACTERS].replace("\xa0", " "))
        if re.search("_TEXT$|_DO(_|$)", code or name):  # free text, and the order of display
            continue
        ways = (re.fullmatch(f"(?is){pattern}", text) for pattern in _QUESTION_AND_ITEM)
        if found := _CODE.fullmatch(code[:100] or (text if re.match(r"Q\d", text) else "")):
            groups[found[1] + (found[2] or "")][column] = text
        elif found := next(filter(None, ways), None):
            groups[found["stem"].strip()][column] = found["item"].strip()
    return {stem: _shortened(x, coded=bool(codes)) for stem, x in groups.items() if len(x) > 1}


def _shortened(items: dict[int, str], *, coded: bool) -> dict[int, str]:
    """Without the question that each item starts with, up to a dash."""
    shared = commonprefix(list(items.values()))  # noqa: RUF071
    parts = "(?:[^- ]*+ [^-]*+-)*" if coded else ""  # of several words each, unlike `gpt-`
    question = re.findall(f"(?s)^.* - |^{parts}", shared)[0]
    return {column: item.removeprefix(question).strip() for column, item in items.items()}
