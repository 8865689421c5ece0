"""The types of the subset, and terms: pieces of Lean text, each with the Python type it stands for.

Lean's types are coarser than these. Every container is a `List` there, and a `Fraction` and an
`Exact` are both a `Rat`. The finer ones tell where Python would act otherwise.
"""

from collections import abc
from fractions import Fraction
from types import UnionType
from typing import NamedTuple, Union, get_args, get_origin

from exactrank import Distribution, Optima, Ranking, Relation, distribution, ranking, scalar
from exactrank.errors import ExactrankError


class Refused(ExactrankError):
    """The code is outside the subset that can be translated."""


def need(condition: object, otherwise: str) -> None:
    """Refuse the code unless the condition holds."""
    if not condition:
        raise Refused(otherwise)


class Type(NamedTuple):
    """A kind with its parts. Those of a function are its parameters, and then its result."""

    kind: str
    parts: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return f"{self.kind}[{', '.join(map(str, self.parts))}]" if self.parts else self.kind

    def mentions(self, *kinds: str) -> bool:
        """Whether one of these kinds occurs in the type."""
        return self.kind in kinds or any(part.mentions(*kinds) for part in self.parts)


class Term(NamedTuple):
    """Lean text for a `do` block. `(← x)` in it stands for a step that may fail."""

    code: str
    type: Type


def of(kind: str, *parts: Type) -> Type:
    """The type `kind[parts]`."""
    return Type(kind, parts)


BOOL, INT, FRACTION, STR, NONE = map(of, ("bool", "int", "Fraction", "str", "None"))
LABEL, RANKING, RELATION, OPTIMA = map(of, ("Label", "Ranking", "Relation", "Optima"))
EXACT = of("Exact")  # an int or a Fraction
OUTCOME = of("T")  # the one type variable
NUMBERS = (BOOL, INT, FRACTION, EXACT)

SEQUENCES = ("list", "tuple", "range", "Sequence")  # a "Product" is a tuple of a fixed length
ITERABLES = (*SEQUENCES, "Iterable")  # an "Iterable" may be an iterator, so it is read only once

_PLAIN: dict[object, Type] = {bool: BOOL, int: INT, Fraction: FRACTION, str: STR, type(None): NONE}
_PLAIN |= {ranking.L: LABEL, distribution.T: OUTCOME, scalar.S: FRACTION}
_CONTAINERS: dict[object, str] = {list: "list", set: "set", dict: "dict", abc.Mapping: "dict"}
_CONTAINERS |= {abc.Sequence: "Sequence", abc.Collection: "Sequence"}
_CONTAINERS |= {abc.Iterable: "Iterable", abc.Iterator: "Iterable"}
_LEAN = {"bool": "Bool", "int": "Int", "Fraction": "Rat", "Exact": "Rat", "T": "T"}
_LEAN |= {"str": "Unit", "None": "Unit", "Optional": "Option", "dict": "Py.Dict"}
_LEAN |= dict.fromkeys((*ITERABLES, "set"), "List")


def annotated(hint: object) -> Type:
    """The type that an annotation declares."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is None:
        need(hint in _PLAIN, f"the type {hint}")
        return _PLAIN[hint]
    if origin is abc.Callable and arguments[0] is not ...:
        return of("Callable", *map(annotated, arguments[0]), annotated(arguments[1]))
    parts = tuple(annotated(argument) for argument in arguments if argument is not ...)
    if origin in (Union, UnionType) and set(parts) == {INT, FRACTION}:
        return EXACT
    if origin in (Union, UnionType) and parts[1:] == (NONE,):
        return of("Optional", parts[0])
    if origin in (Ranking, Optima, Relation) and parts in ((LABEL,), (LABEL, FRACTION)):
        return of(origin.__name__)
    if origin is Distribution and parts[1:] in ((), (FRACTION,)):
        need(parts[0] in (RANKING, LABEL, OUTCOME), f"a distribution over {parts[0]}")
        return of("Distribution", parts[0])
    if origin is tuple and (... in arguments or len(parts) > 1):
        return Type("tuple" if ... in arguments else "Product", parts)
    need(origin in _CONTAINERS, f"the type {hint}")
    return Type(_CONTAINERS[origin], parts)


def lean(t: Type) -> str:
    """Lean's text for a type."""
    parts = [lean(part) for part in t.parts]
    if t.kind == "Callable":
        return f"({' → '.join([*parts[:-1], f'Option {parts[-1]}'])})"
    if t.kind == "Product":
        return f"({' × '.join(parts)})"
    name = _LEAN.get(t.kind, f"Py.{t.kind}")
    return f"({name} {' '.join(parts)})" if parts else name


def constant(value: object) -> Term:
    """The term for a constant. A string can only be passed on, so its text is dropped."""
    if type(value) is bool:
        return Term(str(value).lower(), BOOL)
    if type(value) is int:
        return Term(f"({value} : Int)", INT)
    if type(value) is Fraction:
        return Term(f"({value.numerator} / {value.denominator} : Rat)", FRACTION)
    need(value is None or type(value) is str, f"a constant of type {type(value).__name__}")
    return Term("()", NONE if value is None else STR)


def fits(have: Type, want: Type) -> bool:
    """Whether every value of the one type is also one of the other, with the same Lean text."""
    if (have, want) == (FRACTION, EXACT):
        return True
    if have.kind == "Callable" and have.parts[:-1] != want.parts[:-1]:
        return False
    wider = have.kind in SEQUENCES and want.kind in ("Sequence", "Iterable")
    same_shape = (have.kind == want.kind or wider) and len(have.parts) == len(want.parts)
    return same_shape and all(map(fits, have.parts, want.parts))


def convert(term: Term, want: Type) -> str:
    """The text of a term where a value of this type is wanted."""
    if fits(term.type, want):
        return term.code
    if want.kind == "Optional":
        return "none" if term.type == NONE else f"(some {convert(term, want.parts[0])})"
    need((term.type, want) == (INT, EXACT), f"{term.type} where {want} is needed")
    return f"(Int.cast {term.code} : Rat)"


def common(*types: Type) -> Type:
    """The first of the types that all the others fit, or else `Exact`."""
    return next((t for t in types if all(fits(other, t) for other in types)), EXACT)


def item(term: Term, *kinds: str) -> Type:
    """The type of the items of a container, which must be of one of these kinds."""
    need(term.type.kind in kinds, f"{term.type} where a {' or '.join(kinds)} is needed")
    need(not term.type.parts[0].mentions("Iterable"), "an iterator inside a container")
    return term.type.parts[0]


def numbers(*terms: Term) -> tuple[list[str], Type]:
    """The texts of some numbers in one Lean type, and the Python type of their sum."""
    types = [term.type for term in terms]
    need(set(types) <= set(NUMBERS), f"arithmetic on {' and '.join(map(str, types))}")
    result = FRACTION if FRACTION in types else EXACT if EXACT in types else INT
    whole = (Term(f"(Py.int {term.code})", INT) if term.type == BOOL else term for term in terms)
    return [convert(term, INT if result == INT else EXACT) for term in whole], result


def comparable(t: Type) -> bool:
    """Whether Python's `==` on this type is Lean's `=`, and its values can be hashed."""
    if t.kind in ("tuple", "Product"):
        return all(map(comparable, t.parts))
    return t in (*NUMBERS, LABEL)
