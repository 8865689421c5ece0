"""What is not translated: Python's operators and builtins, and the primitives of exactrank.

Each becomes a definition of Lean's own library, or one that is written by hand in `Prelude.lean`.
"""

import ast
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from exactrank import Distribution, Optima, Ranking, Relation, checks, scalar
from exactrank import distribution as distributions
from exactrank import ranking as rankings
from exactrank import relation as relations
from exactrank.optima import ListedOptima
from exactrank_proofs.translator.terms import (
    BOOL,
    EXACT,
    FRACTION,
    INT,
    ITERABLES,
    LABEL,
    NONE,
    NUMBERS,
    OPTIMA,
    OUTCOME,
    RANKING,
    RELATION,
    SEQUENCES,
    STR,
    Refused,
    Term,
    Type,
    comparable,
    constant,
    convert,
    item,
    need,
    numbers,
    of,
)

CLASSES = {"Ranking": Ranking, "Relation": Relation, "Distribution": Distribution}

_ANY_LABELS, _LABELS = of("Iterable", LABEL), of("tuple", LABEL)
_RANKINGS, _DISTRIBUTION = of("Iterable", RANKING), of("Distribution", OUTCOME)

# The types of each primitive's parameters, and then of its result.
PRIMITIVES: dict[Callable[..., object], tuple[Type, ...]] = {
    Ranking.from_order: (_ANY_LABELS, RANKING),
    vars(Ranking)["order"].fget: (RANKING, _LABELS),
    Ranking.position: (RANKING, LABEL, INT),
    Ranking.prefers: (RANKING, LABEL, LABEL, BOOL),
    Ranking.__len__: (RANKING, INT),
    rankings.distinct_labels: (_ANY_LABELS, _LABELS),
    rankings.require_ranking: (RANKING, STR, NONE),
    rankings.require_same_labels: (_ANY_LABELS, _ANY_LABELS, STR, NONE),
    rankings.true_positions: (RANKING, RANKING, of("list", INT)),
    Relation.__getitem__: (RELATION, of("Product", LABEL, LABEL), FRACTION),
    Relation.restricted_to: (RELATION, _ANY_LABELS, RELATION),
    relations.relation_of: (_ANY_LABELS, of("Callable", LABEL, LABEL, FRACTION), RELATION),
    relations.labels_of: (RELATION, _LABELS),
    relations.exact_labels_of: (RELATION, _LABELS),
    Distribution.items: (_DISTRIBUTION, of("Iterable", of("Product", OUTCOME, FRACTION))),
    Distribution.probability: (of("Distribution", LABEL), LABEL, FRACTION),
    distributions.distribution_of: (of("dict", LABEL, EXACT), of("Distribution", LABEL)),
    distributions.require_distribution: (_DISTRIBUTION, NONE),
    distributions.ranked_labels: (of("Distribution", RANKING), _LABELS),
    Optima.from_scores: (of("dict", LABEL, EXACT), OPTIMA),
    Optima.from_rankings: (_RANKINGS, of("Optional", _ANY_LABELS), OPTIMA),
    ListedOptima: (_ANY_LABELS, _RANKINGS, OPTIMA),
    scalar.exact: (EXACT, STR, FRACTION),
    scalar.total: (of("Iterable", FRACTION), FRACTION),
    checks.loss_value: (EXACT, EXACT),
    checks.labels_to_rank: (_DISTRIBUTION, of("Optional", _ANY_LABELS), INT, _LABELS),
    checks.choice: (of("Callable", _LABELS, of("Sequence", LABEL)), _LABELS, of("list", LABEL)),
}

BUILTINS: dict[object, str] = {
    f: f.__name__
    for f in (
        *(abs, all, any, dict, enumerate, int, len, list, map, max, min, range, reversed, sum),
        *(tuple, zip, Fraction, bisect_left, combinations, partial, permutations),
    )
}

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_COMPARISONS = {ast.Eq: "=", ast.NotEq: "≠", ast.In: "∈", ast.NotIn: "∉"}
_COMPARISONS |= {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}


def apply(function: Term, arguments: list[Term]) -> Term:
    """A function with its first arguments. The first distribution says what the outcomes are."""
    need(function.type.kind == "Callable", f"a call of {function.type}")
    need(len(arguments) < len(function.type.parts), "too many arguments")
    found = (a.type.parts[0] for a in arguments if a.type.kind == "Distribution")
    wanted = with_outcome(function.type, next(found, OUTCOME)).parts
    code = " ".join([function.code, *map(convert, arguments, wanted)])
    return Term(f"({code})", of("Callable", *wanted[len(arguments) :]))


def with_outcome(t: Type, outcome: Type) -> Type:
    """The type with this one for the type variable."""
    return outcome if t == OUTCOME else of(t.kind, *(with_outcome(p, outcome) for p in t.parts))


def call(function: Term, arguments: list[Term]) -> Term:
    """The result of a function, given all its arguments."""
    code, t = apply(function, arguments)
    need(len(t.parts) == 1, "too few arguments")
    return Term(f"(← {code[1:-1]})", t.parts[0])


def primitive(f: Callable[..., object]) -> Term:
    """The namesake of a primitive in the prelude."""
    name = f.__name__ if isinstance(f, type) else f.__qualname__
    return Term(f"Py.{name}", of("Callable", *PRIMITIVES[f]))


def operation(x: Term, op: ast.operator, y: Term) -> Term:
    """`x op y`."""
    match x.type.kind, op, y.type.kind:
        case "list", ast.Mult(), "int":
            return Term(f"(Py.times {x.code} {y.code})", x.type)
        case "int", ast.BitAnd(), "int":
            return Term(f"(Py.and {x.code} {y.code})", INT)
        case "int", ast.Pow(), "int":
            return Term(f"(← Py.pow {x.code} {y.code})", INT)
        case _, ast.Div(), _:
            (a, b), t = numbers(x, y)
            need(t == FRACTION, "a `/` that may divide two ints, and so give a float")
            return Term(f"(← Py.div {a} {b})", t)
    need(type(op) in _SIGNS, f"the operator {type(op).__name__} on {x.type} and {y.type}")
    (a, b), t = numbers(x, y)
    return Term(f"({a} {_SIGNS[type(op)]} {b})", t)


def comparison(x: Term, op: ast.cmpop, y: Term) -> str:
    """The text of `x op y`, a Bool."""
    need(type(op) in _COMPARISONS, "`is`")
    sign, a, b = _COMPARISONS[type(op)], x.code, y.code
    if sign in "∈∉":
        need(comparable(x.type) and x.type == item(y, *SEQUENCES, "set"), f"{x.type} in {y.type}")
    elif not (sign in "=≠" and comparable(x.type) and x.type == y.type):
        (a, b), _ = numbers(x, y)
    return f"(decide ({a} {sign} {b}))"


def builtin(name: str, given: list[Term], named: dict[str, Term]) -> Term:
    """A call of one of `BUILTINS`."""
    match name, given, list(named):
        case "abs", [x], []:
            (code,), t = numbers(x)
            return Term(f"(Py.abs {code})", t)
        case "int", [x], [] if x.type in (BOOL, INT):
            return Term(numbers(x)[0][0], INT)
        case "Fraction", [_] | [_, _], []:
            (a, b, *_), _ = numbers(*given, constant(Fraction(1)))
            return Term(f"(← Py.div {a} {b})" if given[1:] else a, FRACTION)
        case "sum", [xs], [] if (t := item(xs, *ITERABLES)) in NUMBERS:
            if t == BOOL:
                return Term(f"(List.sum (List.map Py.int {xs.code}))", INT)
            return Term(f"(List.sum {xs.code})", EXACT if t == FRACTION else t)  # 0 is an int
        case "min" | "max", [xs], [] if item(xs, *ITERABLES) in (INT, FRACTION, EXACT):
            return Term(f"(← List.{name}? {xs.code})", item(xs, *ITERABLES))
        case "all" | "any", [xs], [] if item(xs, *ITERABLES) == BOOL:
            return Term(f"(List.{name} {xs.code} id)", BOOL)
        case "len", [x], [] if x.type == RANKING:
            return call(primitive(Ranking.__len__), given)
        case "len", [xs], [] if xs.type.kind in SEQUENCES:
            return Term(f"(Py.len {xs.code})", INT)
        case "list" | "tuple", [xs], []:
            return Term(xs.code, of(name, item(xs, *ITERABLES)))
        case "dict", [xs], [] if (t := item(xs, *ITERABLES)).kind == "Product":
            need(t.parts[:-1] in ((LABEL,), (INT,)), f"a dict of {t}")
            return Term(f"(← Py.dict {xs.code})", of("dict", *t.parts))
        case "range", [n], []:
            return Term(f"(Py.range {convert(n, INT)})", of("range", INT))
        case "reversed", [xs], []:
            return _iterator(f"(List.reverse {xs.code})", item(xs, *SEQUENCES))
        case "enumerate", [xs], [] | ["start"]:
            start = convert(named.get("start", constant(0)), INT)
            return _iterator(f"(Py.enumerate {xs.code} {start})", INT, item(xs, *ITERABLES))
        case "zip", [xs, ys], ["strict"] if named["strict"] == constant(True):
            code = f"(← Py.zip {xs.code} {ys.code})"
            return _iterator(code, item(xs, *ITERABLES), item(ys, *ITERABLES))
        case "combinations", [xs, k], [] if k == constant(2):
            return _iterator(f"(Py.combinations2 {xs.code})", *[item(xs, *ITERABLES)] * 2)
        case "permutations", [xs], [] if item(xs, *ITERABLES) == LABEL:
            return _iterator(f"(← Py.permutations {xs.code})", _LABELS)
        case "bisect_left", [xs, x], [] if item(xs, *SEQUENCES) == x.type == INT:
            return Term(f"(← Py.bisect_left {xs.code} {x.code})", INT)
        case "map", [f, xs], [] if "←" not in f.code:
            code, t = call(f, [Term("x", item(xs, *ITERABLES))])
            return _iterator(f"(← Py.map (fun x => do pure {code}) {xs.code})", t)
        case "partial", [f, *first], [] if not any(x.type.mentions("Iterable") for x in first):
            return apply(f, first)
    raise Refused(f"this use of {name}")


def _iterator(code: str, *items: Type) -> Term:
    return Term(code, of("Iterable", of("Product", *items) if items[1:] else items[0]))
