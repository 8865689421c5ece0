"""PrefLib's files of orders (soc, soi, toc, toi), in the current layout and the legacy one.

# NUMBER ALTERNATIVES: 3     or     3
# ALTERNATIVE NAME 1: tea           1,tea
# NUMBER VOTERS: 5                  5,5,1       voters, their sum again, and distinct orders
5: 1,{2,3}                          5,1,{2,3}
"""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.blt import Lines, is_blt
from exactrank.formats.counting import MAX_ALTERNATIVES, named_profile, once_each
from exactrank.formats.decimals import decimal_mark, whole_number
from exactrank.formats.names import composed
from exactrank.formats.orders import Chain
from exactrank.formats.reading import Source, listed, quoted

_TYPES = ("soc", "soi", "toc", "toi")
_KNOWN_KEY = re.compile(r"#\s*+(ALTERNATIVE NAME|NUMBER ALTERNATIVES|DATA TYPE)", re.IGNORECASE)
_TOTAL_KEYS = "NUMBER ALTERNATIVES", "NUMBER VOTERS", "NUMBER UNIQUE ORDERS"
_TOTALS = re.compile(r"\d++\s*+,\s*+(\d++)\s*+,\s*+(\d++)")
_ORDER = re.compile(r"(?:(?:\{[^{}]*+\}|[^{},]++)(?:,|\Z))*+")
_TIER = re.compile(r"\{([^{}]*+)\}|([^{},]++)")


def is_preflib(source: Source) -> bool:
    """Whether the file has one of PrefLib's extensions or headers."""
    top = list(islice(filter(None, map(_tidy, source.lines)), MAX_ALTERNATIVES + 2))
    m = int(top[0]) if top and re.fullmatch("[0-9]{1,6}", top[0]) else 0
    numbered = all(line.startswith(f"{i},") for i, line in enumerate(top[1 : m + 1], start=1))
    legacy = 1 < m < len(top) - 1 and numbered and bool(_TOTALS.fullmatch(top[m + 1]))
    current = any(map(_KNOWN_KEY.match, top[:50])) and not is_blt(source)  # which may use them too
    return source.suffix in _TYPES or legacy or current


def read_preflib(source: Source) -> Profile:
    """The profile. A header that disagrees with the orders is refused."""
    lines = [(n, text) for n, line in enumerate(source.lines, start=1) if (text := _tidy(line))]
    sign = "," if lines and lines[0][1].isdecimal() else ":"
    lines = _with_current_header(source, lines) if sign == "," else lines
    kind, totals, declared = _header(source, [line for line in lines if line[1][0] == "#"])
    if not (body := [line for line in lines if line[1][0] != "#"]):
        raise source.error("it has no ballots")
    names = _names(source, declared, totals["NUMBER ALTERNATIVES"] or 0, body)
    index = {str(number): (name,) for number, name in names.items()}
    counts = {line.partition(sign)[0].strip() for _, line in body}
    points = totals["NUMBER VOTERS"] and any(re.search(r"\.(?!000)\d{3}$", x) for x in counts)
    mark = "comma" if points else decimal_mark(source, counts, None, whole=True)  # the total checks
    tally: Counter[Chain] = Counter()
    for number, line in body:
        with source.at(number):
            count, found, order = line.partition(sign)
            if not found and sign == ":":
                raise InvalidInputError(f"{quoted(line)} is not a ballot such as 3: 1,{{2,3}}")
            tally[_tiers(source, order, index)] += whole_number(count, mark)
    actual = [len(declared) or len(names)], [tally.total()], [len(tally), len(body)]
    for (what, total), own in zip(totals.items(), actual, strict=True):
        if total is not None and total not in own:
            cause = f"the header says {total:,} {what[7:].lower()}, but the file has {own[0]:,}"
            raise source.error(f"{cause}; it may be cut short, or the header needs correcting")
    if kind in ("soc", "soi") and any(sum(map(len, x)) > len(x) for x in +tally):
        source.warn(f"the type {kind} says that orders are strict, but some have ties")
    if kind in ("soc", "toc") and any(sum(map(len, x)) < len(names) for x in +tally):
        cause = f"the type {kind} says that orders are complete, but some are not"
        raise source.error(f"{cause}; the file may be cut short, or its type is {kind[:2]}i")
    # PrefLib ends every line. Totals do not show a cut inside the last, but these signs do.
    last, orders = source.lines[-1].strip(), totals["NUMBER UNIQUE ORDERS"]
    open_end = last.endswith((",", ":")) and not source.lines[lines[0][0] - 1].endswith(",")
    if last and orders and (open_end or len(tally) < orders):
        cause = "the file seems cut short inside this line; if it is whole, add a line end"
        raise source.error(cause, line=len(source.lines))
    return named_profile(source, tally, source.read_as("ballots"), tuple(names.values()))


def _tidy(line: str) -> str:
    """Without padding, which includes the commas that a spreadsheet adds."""
    return line.strip().rstrip(", \t")


def _with_current_header(source: Source, lines: Lines) -> Lines:
    """The lines of a legacy file, with its header written as it would be today."""
    first, m = lines[0][0], int(lines[0][1][:9])
    last, text = lines[min(m + 1, len(lines) - 1)]
    if len(lines) < m + 2 or not (totals := _TOTALS.fullmatch(text)):
        raise source.error(f"expected voters,sum,unique after {m:,} names", line=last)
    header = [(first, f"# NUMBER ALTERNATIVES: {m}")]
    for number, line in lines[1 : m + 1]:
        alternative, _, name = line.partition(",")
        name = re.sub(r'^"(.*)"$', r"\1", name.strip())
        header.append((number, f"# ALTERNATIVE NAME {alternative}: {name}"))
    header += [(last, f"# {key}: {totals[k]}") for k, key in enumerate(_TOTAL_KEYS[1:], start=1)]
    return header + lines[m + 2 :]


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


def _names(source: Source, declared: dict[int, str], m: int, body: Lines) -> dict[int, str]:
    """A distinct name for each alternative, by its number. An unnamed one is called by that."""
    numbers = set(declared)
    if len(numbers) < m:
        numbers.update(range(m) if 0 in numbers else range(1, m + 1))
    if not numbers:
        source.warn("the header declares no alternatives, so they are those on the ballots")
        orders = (line.partition(":")[2] for _, line in body)
        numbers = {int(x) for order in orders for x in re.findall("[0-9]{1,9}", order)}
    names = {number: declared.get(number) or str(number) for number in sorted(numbers)}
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
    order = "".join(map(str.strip, re.split("([{},])", order)))
    if not _ORDER.fullmatch(order):
        raise InvalidInputError(f"{quoted(order)} is not an order such as 1,{{2,3}},4")
    groups = tuple(tuple((x or one).split(",")) for x, one in _TIER.findall(order) if x or one)
    if unknown := [x for group in groups for x in group if x not in index]:
        raise InvalidInputError(f"{quoted(unknown[0])} is not one of the alternatives")
    return tuple(tuple(sorted(index[x][0] for x in group)) for group in once_each(source, groups))
