"""PrefLib's files of orders (soc, soi, toc, toi), in the current layout and the legacy one.

# NUMBER ALTERNATIVES: 3     or     3
# ALTERNATIVE NAME 1: tea           1,tea
# NUMBER VOTERS: 5                  5,5,1       voters, their sum again, and distinct orders
5: 1,{2,3}                          5,1,{2,3}
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.blt import Lines, is_blt
from exactrank.formats.decimals import decimal_mark, whole_number
from exactrank.formats.names import composed
from exactrank.formats.orders import MAX_ALTERNATIVES, Chain, by_number, named_profile, once_each
from exactrank.formats.reading import Source, listed, quoted

_TYPES = ("soc", "soi", "toc", "toi")
_KNOWN_KEY = re.compile(r"#\s*+(ALTERNATIVE NAME|NUMBER ALTERNATIVES|DATA TYPE)", re.IGNORECASE)
_TOTAL_KEYS = "NUMBER ALTERNATIVES", "NUMBER VOTERS", "NUMBER UNIQUE ORDERS"
_TOTALS = re.compile(r"\d++\s*+,\s*+(\d++)\s*+,\s*+(\d++)")
_LEGACY_NAME = re.compile(r'^([^,]*+),?\s*+("?)(.*)\2$')
_PLACE = re.compile(r"\s*+(?:\{\s*+([^{}]*+)\}\s*+|(.[^,]*+))(?:,|$)")


def is_preflib(source: Source) -> bool:
    """Whether the file has one of PrefLib's extensions or headers."""
    keyed = any(_KNOWN_KEY.match(line) for _, line in islice(_content(source), 50))
    return source.suffix in _TYPES or (keyed and not is_blt(source))  # BLT may have keys too


def read_preflib(source: Source) -> Profile:
    """The profile. A header that disagrees with the orders is refused."""
    lines = list(_content(source))
    kind, totals, declared = _header(source, [line for line in lines if line[1][0] == "#"])
    body = [line for line in lines if line[1][0] != "#"]
    names = _names(source, declared, totals["NUMBER ALTERNATIVES"] or 0, body)
    index = {number: (name,) for number, name in names.items()}
    counts = {line.partition(":")[0].strip() for _, line in body}
    points = totals["NUMBER VOTERS"] and any(re.search(r"\.(?!000)\d{3}$", x) for x in counts)
    mark = "comma" if points else decimal_mark(source, counts, None, whole=True)  # the total checks
    tally: Counter[Chain] = Counter()
    for number, line in body:
        with source.at(number):
            count, colon, order = line.partition(":")
            if not colon:
                cause = "is no ballot such as 3: 1,{2,3}, and no part of a whole header"
                raise InvalidInputError(f"{quoted(line)} {cause}")
            tally[_tiers(source, order, index)] += whole_number(count, mark)
    actual = [len(names)], [tally.total()], [len(tally), len(body)]
    for (what, total), own in zip(totals.items(), actual, strict=True):
        if total is not None and total not in own:
            cause = f"the header says {total:,} {what[7:].lower()}, but the file has {own[0]:,}"
            raise source.error(f"{cause}; it may be cut short, or the header needs correcting")
    if kind in ("soc", "toc") and any(sum(map(len, x)) < len(names) for x in +tally):
        cause = f"the type {kind} says that orders are complete, but some are not"
        raise source.error(f"{cause}; the file may be cut short, or its type is {kind[:2]}i")
    # PrefLib ends every line. Totals do not show a cut inside the last, but these signs do.
    last, orders = source.lines[-1].strip(), totals["NUMBER UNIQUE ORDERS"]
    padded = any(source.lines[number - 1].endswith(",") for number, _ in lines[:1])
    if last and orders and (len(tally) < orders or (last.endswith((",", ":")) and not padded)):
        cause = "the file seems cut short inside this line; if it is whole, add a line end"
        raise source.error(cause, line=len(source.lines))
    return named_profile(source, tally, source.read_as("ballots"), tuple(names.values()))


def _content(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines in the current layout, without the commas that a spreadsheet adds."""
    tidy = (line.strip().rstrip(", \t") for line in source.lines)
    lines = ((number, line) for number, line in enumerate(tidy, start=1) if line)
    top = list(islice(lines, 1))
    m = int(top[0][1]) if top and re.fullmatch("[0-9]{1,6}", top[0][1]) else 0
    top += islice(lines, m + 1)
    totals = _TOTALS.fullmatch(top[-1][1]) if len(top) == m + 2 > 2 else None
    numbered = all(line.startswith(f"{i},") for i, (_, line) in enumerate(top[1:-1], start=1))
    if not (totals and ((numbered and m > 1) or source.suffix in _TYPES)):
        return chain(top, lines)
    sizes = zip(_TOTAL_KEYS, (m, *totals.groups()), strict=True)
    header = [(top[0][0], f"# {key}: {size}") for key, size in sizes]
    header += [(n, _LEGACY_NAME.sub(r"# ALTERNATIVE NAME \1: \3", line)) for n, line in top[1:-1]]
    return chain(header, ((n, x.replace(",", ":", 1) if "," in x else f"{x}:") for n, x in lines))


def _header(source: Source, lines: Lines) -> tuple[str, dict[str, int | None], dict[int, str]]:
    """The file's type, its totals, and the names by their numbers. Any of it may be absent."""
    totals: dict[str, int | None] = dict.fromkeys(_TOTAL_KEYS)
    kind, names = source.suffix, dict[int, str]()
    for number, line in (x for x in lines if ":" in x[1]):
        key, _, value = line[1:].partition(":")
        key, value = " ".join(key.upper().split()), value.strip()
        with source.at(number):
            if named := re.fullmatch(r"ALTERNATIVE NAME (\S+)", key):
                if names.setdefault(whole_number(named[1]), composed(value)) != composed(value):
                    raise InvalidInputError(f"alternative {named[1]} has two names")
            elif key in _TOTAL_KEYS:
                totals[key] = whole_number(value, "comma" if value[-4:-3] == "." else "point")
                require_within(totals["NUMBER ALTERNATIVES"] or 0, MAX_ALTERNATIVES, "alternatives")
            elif key == "DATA TYPE" and value and (kind := value.lower()) not in _TYPES:
                raise InvalidInputError(f"the type {quoted(value)} is none of {listed(_TYPES)}")
    return kind, totals, names


def _names(source: Source, declared: dict[int, str], m: int, body: Lines) -> dict[str, str]:
    """A distinct name for each alternative, by its number. An unnamed one is called by that."""
    if not (numbers := set(declared or range(1, m + 1))):
        source.warn("the header declares no alternatives, so they are those on the ballots")
        orders = (line.partition(":")[2] for _, line in body)
        numbers = {int(x) for order in orders for x in re.findall("[0-9]{1,9}", order)}
    names = {str(number): declared.get(number) or str(number) for number in sorted(numbers)}
    uses = Counter(names.values())
    if shared := [name for name, times in uses.items() if times > 1]:
        source.warn(f"several alternatives are called {quoted(shared[0])}; each gets its number")
        names = {n: f"{name} ({n})" if uses[name] > 1 else name for n, name in names.items()}
    return names


def _tiers(source: Source, order: str, index: dict[str, tuple[str]]) -> Chain:
    with suppress(KeyError):  # the usual order has no ties or repeats, and this is much the faster
        tiers = tuple(map(index.__getitem__, order.strip().replace(", ", ",").split(",")))
        if len(set(tiers)) == len(tiers):
            return tiers
    places = ((tie or one).split(",") for tie, one in _PLACE.findall(order) if tie or one)
    return once_each(source, tuple(tuple(sorted(chain(*by_number(x, index)))) for x in places))
