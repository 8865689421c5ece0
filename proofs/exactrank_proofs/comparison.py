"""A seeded test of the translator's contract: where Lean gives `some v`, Python returns v.

The primitives are written by hand in Lean, so no proof notices a slip in their Python. This runs
both texts on the same good and bad inputs. `Python/Encoding.lean` is the other end.
"""

import inspect
import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from operator import index
from typing import Any, Literal

import exactrank
from exactrank import Distribution, Ranking, Relation, spec
from exactrank_proofs.translator import Translation
from exactrank_proofs.translator.primitives import PRIMITIVES, with_outcome
from exactrank_proofs.translator.terms import FRACTION, LABEL, OPTIMA, RANKING, Type, lean, of

# The number of labels in each case.
SIZES = (*range(1, 5), 12, 13) * 12
PRIMITIVE_SIZES = (*range(1, 5),) * 20 + (*range(5, 41),) * 3
TWIN_SIZES = range(1, 25)
STRANGER = 99  # a label that is not among those of a case

_LABELS, _MATRIX = of("list", LABEL), of("list", of("list", FRACTION))


def twins() -> dict[Callable[..., object], Callable[..., object]]:
    """Public functions that are not translated, each with the translated one that it must equal."""
    return {exactrank.marginals: spec.marginals, exactrank.couple: spec.couple}


@dataclass(frozen=True)
class Case:
    """One call: its name, its arguments, and what Python returned, or None if it raised."""

    name: str
    m: int
    arguments: dict[str, object]
    line: list[int]
    python: list[int] | None

    def verdict(self, line: str) -> Literal["equal", "both refuse", "Lean refuses", "wrong"]:
        """How Lean's answer compares. Only `wrong` breaks the contract."""
        answered, *value = json.loads(line)
        if not answered:
            return "both refuse" if self.python is None else "Lean refuses"
        return "equal" if value == self.python else "wrong"


def plan(
    translation: Translation, functions: Iterable[Callable[..., object]]
) -> tuple[str, list[Case]]:
    """A Lean program that answers a line for each case, and the cases for these functions."""
    calls = ["pure [1]"]  # this answers where Python cannot even make the arguments
    cases: list[Case] = []
    for f in functions:
        name, generic = translation.function(twins().get(f, f))
        sizes = PRIMITIVE_SIZES if f in PRIMITIVES else TWIN_SIZES if f in twins() else SIZES
        shown = f"exactrank.{f.__name__}" if f in twins() else name
        rng = random.Random(name)
        for t in dict.fromkeys(with_outcome(generic, outcome) for outcome in (RANKING, LABEL)):
            for m in sizes:
                cases.append(_case(f, shown, t, len(calls), _Draw(rng, m, f in PRIMITIVES)))
            calls.append(_call(name, t))
    head = "import Python.Encoding\nimport Python.Generated\nopen Python Encoding\n"
    body = "".join(
        f"def call{i} : StateM (List Int) (List Int) := {c}\n" for i, c in enumerate(calls)
    )
    table = ", ".join(f"call{i}" for i in range(len(calls)))
    return f"{head}{body}def main := answer #[{table}]\n", cases


def _stand_in(t: Type) -> tuple[Type, str, Callable[[Any], object]]:
    """The data that stands for an argument, and how Lean and Python make the argument of it."""
    if t.kind != "Callable":
        return t, "{}", lambda data: data
    if t.parts[0] == RANKING:
        loss: Any = spec.footrule if t.parts[1] == RANKING else spec.position_error
        return of("None"), f"(Py.as_number spec.{loss.__name__})", lambda _: loss
    if t.parts[0] == LABEL:  # the entries of a relation, to which a number may be added
        return (
            of("Product", of("Relation"), of("Exact")),
            "(fun a b => ({0}.1.__getitem__ (a, b)).map (· + if {0}.2 < 0 then {0}.2 else 0))",
            lambda data: lambda a, b: data[0][a, b] + min(data[1], 0),
        )
    return (  # a choice of the first two that remain of some labels
        _LABELS,
        f"(fun rest => some (({{}}.filter (· ∈ {STRANGER} :: rest)).take 2))",
        lambda data: lambda rest: [a for a in data if a in (STRANGER, *rest)][:2],
    )


def _call(name: str, t: Type) -> str:
    stand_ins = list(enumerate(map(_stand_in, t.parts[:-1])))
    reads = "".join(f"  let x{i} : {lean(data)} ← Coded.read\n" for i, (data, _, _) in stand_ins)
    call = " ".join([name, *(text.format(f"x{i}") for i, (_, text, _) in stand_ins)])
    return f"do\n{reads}  pure (Coded.write ({'members <$> ' * (t.parts[-1] == OPTIMA)}{call}))"


def _case(f: Callable[..., object], name: str, t: Type, number: int, draw: "_Draw") -> Case:
    line, arguments = [number], {}
    for parameter, part in zip(inspect.signature(f).parameters, t.parts[:-1], strict=True):
        data_type, _, make = _stand_in(part)
        try:
            data = draw.limit(parameter) if parameter.startswith("max_") else draw.value(data_type)
        except Exception as error:
            return Case("a constructor", len(draw.labels), {parameter: error}, [0], None)
        line += _encode(data, data_type)
        arguments[parameter] = make(data)
    try:
        python = list(_encode(f(**arguments), t.parts[-1]))
    except Exception:  # the contract does not say which
        python = None
    return Case(name, len(draw.labels), arguments, line, python)


def _encode(value: Any, t: Type) -> Iterator[int]:
    """The integers for a value. One of another type raises.

    Private fields are read where the public way to them is a primitive, and so under test.
    """
    match t.kind:
        case "str" | "None":
            pass
        case "int" | "Label" | "bool":
            yield int(index(value))
        case "Fraction" if not isinstance(value, Fraction):  # to divide an int may give a float
            raise TypeError(value)
        case "Fraction" | "Exact":
            yield from (value.numerator, value.denominator)
        case "Ranking":
            yield from _encode(value._order, _LABELS)
        case "Relation":
            yield from (*_encode(value.labels, _LABELS), *_encode(value.matrix, _MATRIX))
        case "Optima":
            yield from _encode(sorted(ranking.order for ranking in value), of("list", _LABELS))
        case "Distribution":
            yield from _encode(value._probabilities, of("dict", *t.parts, FRACTION))
        case "dict":
            yield from _encode(value.items(), of("list", of("Product", *t.parts)))
        case "Optional":
            yield from _encode([] if value is None else [value], of("list", *t.parts))
        case "Product":
            for x, part in zip(value, t.parts, strict=True):
                yield from _encode(x, part)
        case _:
            yield len(items := list(value))
            for x in items:
                yield from _encode(x, t.parts[0])


class _Draw:
    """The arguments of one case. Most are about the same m labels, and some are wrong."""

    def __init__(self, rng: random.Random, m: int, is_primitive: bool) -> None:
        self.rng, self.is_primitive = rng, is_primitive
        self.labels = rng.sample(range(2 * m), m)

    def seldom(self) -> bool:
        return self.rng.random() < 0.12

    def limit(self, name: str) -> int:
        """A limit that stops a translated function from trying many rankings."""
        if name == "max_labels":
            return self.rng.choice([2, 3, 4, 4])
        return self.rng.choice([2, 6, 18, 96, *[10**60 if self.is_primitive else 100] * 4])

    def order(self, labels: Sequence[int]) -> Ranking[int]:
        return Ranking.from_order(self.rng.sample(labels, len(labels)))

    def shares(self, count: int) -> list[Fraction]:
        """Probabilities, with zeros and ties if they are few, and with few ties in any case."""
        weights = [self.rng.randint(i == 0, count**2) for i in range(count)]
        return [Fraction(weight, sum(weights)) for weight in weights]

    def value(self, t: Type) -> Any:
        rng, m = self.rng, len(self.labels)
        labels = [STRANGER, *self.labels[1:]] if self.seldom() else self.labels
        match t.kind, t.parts:
            case "str" | "None", _:
                return "an argument"
            case "int", _:
                return rng.randint(-m - 2, m + 2)
            case "Fraction" | "Exact", _:
                return Fraction(rng.randint(-2, 4 * m), 4)
            case "Label", _:
                return STRANGER if self.seldom() else rng.choice(labels)
            case "Ranking", _:
                return self.order(labels[1:] if m > 1 and self.seldom() else labels)
            case "Relation", _:
                rows = [[Fraction(0)] * m for _ in labels]
                for i, j in combinations(range(m), 2):
                    rows[i][j] = Fraction(rng.randint(0, 8), 8)
                    rows[j][i] = 1 - rows[i][j]
                return Relation(rng.sample(labels, m), rows)
            case "Distribution", (outcome,):
                ys = labels if outcome == LABEL else [self.order(labels) for _ in range(3)]
                return Distribution(zip(ys, self.shares(len(ys)), strict=True))
            case "dict", _:
                shares = self.shares(m)
                shares[0] -= self.seldom()
                shares[-1] += self.seldom() or shares[0] < 0
                return dict(zip(labels, shares, strict=True))
            case "Optional", (inner,):
                return None if rng.random() < 0.3 else self.value(inner)
            case "Product", parts:
                return tuple(map(self.value, parts))
            case _, (item,) if item == LABEL:
                listed = rng.sample(labels, rng.randint(0, m) if self.seldom() else m)
                return (*listed, *listed[: self.seldom()])
            case _, (item,) if item == FRACTION and not self.seldom():
                return [self.value(item) for _ in labels]
            case _:
                count = rng.randint(0, 3 if t.parts[0] == RANKING else m)
                return [self.value(t.parts[0]) for _ in range(count)]
