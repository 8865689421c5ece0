"""PrefLib's files of orders (soc, soi, toc, toi), in the current layout and the legacy one."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice

from exactrank.ballots import Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.blt import is_blt
from exactrank.formats.counting import MAX_ALTERNATIVES, once_each, profile_of
from exactrank.formats.decimals import DecimalMark, decimal_mark, whole_number
from exactrank.formats.names import composed
from exactrank.formats.reading import Source, quoted

_TYPES = ("soc", "soi", "toc", "toi")
_KEY = re.compile(r"#\s*+([^:]*+):(.*)")
_KNOWN_KEY = re.compile(r"#\s*+(ALTERNATIVE NAME|NUMBER ALTERNATIVES|DATA TYPE)", re.IGNORECASE)
_NAME_KEY = re.compile(r"ALTERNATIVE NAME (\S+)")
_ORDER = re.compile(r"(?:(?:\{[^{}]*+\}|[^{},]++)(?:,|\Z))*+")
_TIER = re.compile(r"\{([^{}]*+)\}|([^{},]++)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_TOTALS = re.compile(r"\d++\s*+,\s*+\d++\s*+,\s*+\d++")

Lines = list[tuple[int, str]]


@dataclass
class _Header:
    """What a file says of itself. Any of it may be absent."""

    names: dict[int, str] = field(default_factory=dict)
    alternatives: int | None = None
    voters: int | None = None
    orders: int | None = None
    data_type: str = ""

    def add(self, key: str, value: str) -> None:
        if named := _NAME_KEY.fullmatch(key):
            self.add_name(named[1], value)
        elif key == "NUMBER ALTERNATIVES":
            self.alternatives = whole_number(value)
            require_within(self.alternatives, MAX_ALTERNATIVES, "alternatives")
        elif key == "NUMBER VOTERS":
            self.voters = whole_number(
                value.replace(".", ",") if _GROUPED.fullmatch(value) else value
            )
        elif key == "NUMBER UNIQUE ORDERS":
            self.orders = whole_number(value)
        elif key == "DATA TYPE":
            self.data_type = value.lower()
            if value and self.data_type not in _TYPES:
                cause = f"the data type is {quoted(value)}; ballots are {', '.join(_TYPES)}"
                raise InvalidInputError(cause)

    def add_name(self, alternative: str, name: str) -> None:
        number, name = whole_number(alternative), composed(name)
        if self.names.setdefault(number, name) != name:
            raise InvalidInputError(f"alternative {number} has two names")


def is_preflib(source: Source) -> bool:
    """Whether the file has one of PrefLib's extensions or headers."""
    if source.suffix in _TYPES:
        return True
    top = list(islice(filter(None, map(_tidy, source.lines)), MAX_ALTERNATIVES + 2))
    if any(_KNOWN_KEY.match(line) for line in top[:50]):
        return not is_blt(source)  # which may have its names in such comments
    m = int(top[0]) if top and re.fullmatch("[0-9]{1,6}", top[0]) else 0
    numbered = all(line.startswith(f"{i},") for i, line in enumerate(top[1 : m + 1], start=1))
    return 1 < m < len(top) - 1 and numbered and bool(_TOTALS.fullmatch(top[m + 1]))


def read_preflib(
    source: Source, *, keep_first: bool, decimal: DecimalMark | None = None
) -> Profile:
    """The profile. A header that disagrees with the orders is refused."""
    source = replace(source, format="PrefLib")
    lines = [(n, text) for n, line in enumerate(source.lines, start=1) if (text := _tidy(line))]
    legacy = bool(lines) and lines[0][1].isdecimal()
    header, body = (_legacy_header if legacy else _current_header)(source, lines)
    if not body:
        raise source.error("it has no ballots")
    names = _names(source, header, body)
    index = {str(number): (i,) for i, number in enumerate(names)}
    tally: Counter[Tiers] = Counter()
    counts = {line.partition("," if legacy else ":")[0].strip() for _, line in body}
    if header.voters and any(_GROUPED.fullmatch(x) and not x.endswith(".000") for x in counts):
        decimal = decimal or "comma"  # the header's total confirms it, or refuses the file
    mark = decimal_mark(source, counts, decimal, ",", whole=True)
    for number, line in body:
        with source.at(number):
            count, found, order = line.partition("," if legacy else ":")
            if not (found or legacy):
                raise InvalidInputError(
                    f"expected a ballot such as 3: 1,{{2,3}}, not {quoted(line)}"
                )
            tally[_tiers(order, index, keep_first=keep_first)] += whole_number(count, mark)
    profile = profile_of(source, tuple(names.values()), tally, source.read_as("ballots"))
    _compare(source, header, profile, orders=(len(tally), len(body)))
    # PrefLib ends every line. Totals do not show a cut inside the last, but these signs do.
    last = source.lines[-1].strip()
    open_end = last.endswith((",", ":")) and not source.lines[lines[0][0] - 1].endswith(",")
    if last and header.orders and (open_end or len(tally) < header.orders):
        cause = "the file seems cut short inside this line; if it is whole, add a line end"
        raise source.error(cause, len(source.lines))
    return replace(profile, read_as=source.read_as("ballots"))  # with the latest warnings


def _tidy(line: str) -> str:
    """Without padding, which includes the commas that a spreadsheet adds."""
    return line.strip().rstrip(", \t")


def _current_header(source: Source, lines: Lines) -> tuple[_Header, Lines]:
    header = _Header()
    for number, line in lines:
        if found := _KEY.fullmatch(line):
            with source.at(number):
                header.add(" ".join(found[1].upper().split()), found[2].strip())
    return header, [(number, line) for number, line in lines if line[0] != "#"]


def _legacy_header(source: Source, lines: Lines) -> tuple[_Header, Lines]:
    header = _Header()
    with source.at(lines[0][0]):
        header.add("NUMBER ALTERNATIVES", lines[0][1])
    m = header.alternatives or 0
    if len(lines) < m + 2:
        raise source.error(f"it ends before the {m:,} names and the totals", lines[-1][0])
    for number, line in lines[1 : m + 1]:
        alternative, _, name = line.partition(",")
        with source.at(number):
            header.add_name(alternative, re.sub(r'^"(.*)"$', r"\1", name.strip()))
    number, totals = lines[m + 1]
    with source.at(number):
        if not _TOTALS.fullmatch(totals):
            cause = f"expected voters,sum,unique after {m:,} names, not {quoted(totals)}"
            raise InvalidInputError(cause)
        _, header.voters, header.orders = map(whole_number, totals.split(","))
    return header, lines[m + 2 :]


def _names(source: Source, header: _Header, body: Lines) -> dict[int, str]:
    """A distinct name for each alternative, by its number. An unnamed one is called by that."""
    numbers = set(header.names)
    if len(numbers) < (header.alternatives or 0):
        first = 0 if 0 in numbers else 1
        numbers.update(range(first, first + (header.alternatives or 0)))
    if not numbers:
        source.warn("the header declares no alternatives, so they are those on the ballots")
        orders = (line.partition(":")[2] for _, line in body)
        numbers = {int(x) for order in orders for x in re.findall("[0-9]{1,9}", order)}
    require_within(len(numbers), MAX_ALTERNATIVES, f"{source.where()}: alternatives")
    names = {number: header.names.get(number) or str(number) for number in sorted(numbers)}
    uses = Counter(names.values())
    if shared := [name for name, times in uses.items() if times > 1]:
        source.warn(f"several alternatives are called {quoted(shared[0])}; each gets its number")
        names = {n: f"{name} ({n})" if uses[name] > 1 else name for n, name in names.items()}
    if len(set(names.values())) < len(names):
        raise source.error("the names of the alternatives cannot be told apart")
    return names


def _tiers(order: str, index: dict[str, tuple[int]], *, keep_first: bool) -> Tiers:
    order = order.strip()
    if " " in order or "\t" in order:
        order = "".join(map(str.strip, re.split("([{},])", order)))
    try:
        if "{" not in order:
            tiers: Tiers = tuple(map(index.__getitem__, order.split(","))) if order else ()
            if len(set(tiers)) == len(tiers):
                return tiers
        if not _ORDER.fullmatch(order):
            raise InvalidInputError(f"{quoted(order)} is not an order such as 1,{{2,3}},4")
        groups = [(tied or one).split(",") for tied, one in _TIER.findall(order) if tied or one]
        once = once_each(tuple(map(tuple, groups)), keep_first=keep_first, spell=str)
        return tuple(tuple(sorted(index[x][0] for x in group)) for group in once)
    except KeyError as error:
        raise InvalidInputError(f"{quoted(error.args[0])} is not one of the alternatives") from None


def _compare(source: Source, header: _Header, profile: Profile, orders: tuple[int, int]) -> None:
    """Refuse a file that has lost or gained something since its header was written."""
    for what, said, found in (
        ("alternatives", header.alternatives, (len(header.names) or len(profile.labels),)),
        ("voters", header.voters, (profile.voters,)),
        ("distinct orders", header.orders, orders),
    ):
        if said is not None and said not in found:
            cause = f"the header says {said:,} {what}, but the file has {found[0]:,}"
            raise source.error(f"{cause}; it may be cut short, or the header needs correcting")
    kind = header.data_type or source.suffix
    m, ballots = len(profile.labels), profile.ballots
    if kind in ("soc", "soi") and any(sum(map(len, b.tiers)) > len(b.tiers) for b in ballots):
        source.warn(f"the type {kind} says that orders are strict, but some have ties")
    if kind in ("soc", "toc") and any(sum(map(len, b.tiers)) < m for b in ballots):
        cause = f"the type {kind} says that orders are complete, but some are not"
        raise source.error(f"{cause}; the file may be cut short, or its type is {kind[:2]}i")
