"""Corners of Python that the translation must get right, and code that it must refuse."""

# ruff: noqa
# fmt: off
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, permutations
from math import fsum

from exactrank import Distribution, checks
from exactrank.ranking import L, Ranking
from exactrank.scalar import HALF, Exact, total

def bits(x: int, y: int) -> list[int]: return [x & y, x & -x, (x * 3 ** 50) & (y * 7 ** 30)]
def power(x: int, n: int) -> int: return x ** n
def quotient(x: Fraction, y: int) -> Exact: return abs(x / y) + Fraction(y, 3) - HALF
def guarded(x: int, y: int) -> Exact: return Fraction(x, y) if y else -x
def logic(x: int, y: int) -> list[bool]: return [x < y <= 3, x >= y or not x, x > 0 and y != 1, x == y]
def counted(xs: Sequence[int]) -> list[int]: return [sum(x > 0 for x in xs), int(any(x > 1 for x in xs)), int(all(x < 1 for x in xs)), len(xs)]
def spread(xs: Sequence[int]) -> int: return max(xs) - min(xs)
def summed(xs: Sequence[Fraction]) -> Exact: return total(xs) + sum(xs)
def item(xs: Sequence[int], i: int) -> int: return xs[i]
def parts(xs: Sequence[int], i: int, j: int) -> list[Sequence[int]]: return [xs[i:j], xs[i:], xs[:j]]
def repeated(x: int, n: int) -> list[int]: return [*[x, 1] * n, *range(n)]
def numbered(xs: Sequence[int], i: int) -> list[tuple[int, int]]: return list(enumerate(reversed(xs), start=i))
def zipped(xs: Sequence[int], i: int) -> list[tuple[int, int]]: return list(zip(xs, [x + 1 for x in xs if x != i], strict=True))
def pairs(xs: Sequence[int]) -> list[tuple[int, int]]: return list(combinations(xs, 2))
def orders(labels: Sequence[L]) -> list[tuple[L, ...]]: return [*permutations(labels[-3:]), tuple(labels)]
def table(xs: Sequence[int], key: int) -> int: return {x & 1: i for i, x in enumerate(xs[:2])}[key & 1]
def nested(xs: Sequence[int]) -> list[int]: return [x * y for x in xs if x for y in range(x) if y != 1]
def member(xs: Sequence[int], x: int) -> list[bool]: return [x in xs, (x, 1) not in {(y, 1) for y in {0, *xs}}]
def shadowed(x: int) -> int: return sum(x for x in range(x)) + x
def mapped(xs: Sequence[int], n: int) -> list[int]: return list(map(partial(power, n), xs))
def squares(n: int) -> list[int]: return [bisect_left([x * x for x in range(n)], y) for y in range(n)]
def unsorted(xs: Sequence[int], x: int) -> int: return bisect_left(xs, x)
def refuses(x: int) -> int:
    if x < 0:
        raise ValueError(x)
    return x
def stores(n: int, i: int) -> list[int]:
    xs = [0] * n
    xs[i] = n
    xs[0] += 2
    return xs
def loops(xs: Sequence[int]) -> tuple[int, int]:
    a, b = 0, 1
    for x in xs:
        a, b = b, a + x
        n = x
        while n > 0:
            n -= 2
            b += 1
    return a, b
def rebinds_its_source(xs: list[int]) -> list[int]:
    for x in xs:
        xs = [x, *xs[:2]]
    return xs

ACCEPTED = [f for f in list(globals().values()) if getattr(f, "__module__", "") == __name__]

def divides_ints(x: int, y: int) -> Exact: return x / y
def divides_an_empty_sum(xs: Sequence[Fraction]) -> Exact: return sum(xs) / 2
def has_a_float(x: int) -> Exact: return x * 0.5
def int_for_fraction(x: int) -> Fraction: return x
def value_of_or(x: int, y: int) -> int: return x or y
def identity(x: int, y: int) -> bool: return x is y
def orders_labels(a: L, b: L) -> bool: return a < b
def compares_strings(a: str) -> bool: return a == "a"
def list_against_tuple(xs: list[int]) -> bool: return xs == tuple(xs)
def set_of_lists(xs: list[int]) -> bool: return xs in {xs}
def order_of_a_set(xs: list[int]) -> list[int]: return [x for x in {*xs}]
def reads_twice(xs: Iterable[int]) -> int: return sum(xs) + sum(xs)
def reads_for_each(xs: Iterable[int], ys: Sequence[int]) -> int: return sum(sum(xs) for _ in ys)
def length_of_an_iterator(xs: Iterable[int]) -> int: return len(xs)
def binds_late(xs: Sequence[int]) -> int: return sum(sum(g) for g in [(x for _ in xs) for x in xs])
def binds_later(y: int, xs: list[int]) -> list[int]: return [x for x in xs if y for y in xs]
def zips_loosely(xs: list[int]) -> list[tuple[int, int]]: return list(zip(xs, xs[1:]))
def foreign_function(xs: Sequence[Fraction]) -> Fraction: return fsum(xs)
def recurses(x: int) -> int: return recurses(x - 1) if x > 0 else 0
def lacks_a_type(x) -> int: return x
def fixed_labels(r: Ranking[str]) -> int: return len(r)
def tuples_for_rankings(P: Distribution[tuple[L, ...]]) -> tuple[L, ...]: return checks.labels_to_rank(P, None, 9)
def looks_up_a_string(d: dict[str, int]) -> int: return d["b"]
def awaits(xs: list[int]) -> int: return sum(x async for x in xs)
def unknown_type(x: "Unknown") -> int: return 0
def prints(x: int) -> None: print(x)
def wrong_arity(x: int) -> int: return power(x)
def takes_all(*xs: int) -> int: return 0
@cache
def decorated(x: int) -> int: return x
def reads_in_a_loop(xs: Iterable[int]) -> int:
    n = 0
    for _ in range(2):
        n += sum(xs)
    return n
def lazy_over_a_change(x: int, ys: Sequence[int]) -> int:
    terms = (x for _ in ys)
    x = 2
    return sum(terms)
def closure_over_a_change(x: int) -> int:
    def get() -> int: return x
    x = 2
    return get()
def changes_an_argument(xs: list[int]) -> int:
    xs[0] = 1
    return 0
def changes_an_alias(xs: list[int]) -> int:
    ys = xs
    ys[0] = 1
    return xs[0]
def aliases_an_array(n: int) -> int:
    xs = [0] * n
    both = (xs, n)
    xs[0] = 1
    ys, _ = both
    return ys[0]
def changes_a_shared_row(n: int) -> int:
    rows = [[0]] * n
    rows[0][0] = 1
    return rows[1][0]
def changes_what_it_loops_over(n: int) -> int:
    xs = [0] * n
    for x in xs:
        xs[1] = x + 1
    return xs[1]
def repeats_in_place(xs: list[int]) -> int:
    ys = xs
    ys *= 2
    return len(xs)
def changes_from_inside(n: int) -> int:
    xs = [0] * n
    def poke() -> None:
        xs[0] = 1
    poke()
    return xs[0]
def reads_after_a_loop(xs: list[int]) -> int:
    for x in xs:
        y = x
    return y
def loops_over_a_name(x: int, xs: list[int]) -> int:
    for x in xs:
        y = x
    return x
def breaks(x: int) -> int:
    while x:
        break
    return x
def returns_early(x: int) -> int:
    if x:
        return 1
    return x
def local_too_early(x: int) -> int:
    y = abs(x)
    abs = 1
    return y
def local_that_is_never_set(x: int) -> int:
    if x < 0:
        abs = 1
        raise ValueError
    return abs(x)
def local_in_an_annotation(x: int) -> int:
    def get() -> int: return x
    int = 1
    return get()
def hidden_generator(x: int) -> int:
    if x < 0:
        raise ValueError((yield))
    return x

REFUSED = [f for f in list(globals().values()) if getattr(f, "__module__", "") == __name__ and f not in ACCEPTED]
