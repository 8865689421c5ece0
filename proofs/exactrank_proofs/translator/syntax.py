"""From the syntax of a Python function to the text of a Lean definition, in the monad `Option`.

Lean's values never change, and it evaluates them at once. Python acts the same if

1. an iterator is read only once;
2. an iterator or a function that is kept holds no name that is assigned again;
3. a list that is changed in place was made in this function, and nothing else holds it.

`Scope` refuses code that may break one of these.
"""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FunctionType
from typing import Any, get_type_hints

from exactrank import Optima, Ranking, Relation
from exactrank_proofs.translator.primitives import (
    BUILTINS,
    CLASSES,
    PRIMITIVES,
    apply,
    builtin,
    call,
    comparison,
    operation,
    primitive,
)
from exactrank_proofs.translator.terms import (
    BOOL,
    INT,
    ITERABLES,
    NONE,
    NUMBERS,
    RELATION,
    SEQUENCES,
    Refused,
    Term,
    Type,
    annotated,
    common,
    comparable,
    constant,
    convert,
    item,
    lean,
    need,
    of,
)

_LOCAL = object()


@dataclass(frozen=True)
class Definition:
    """A translated function: the Python object, its name and type in Lean, and its Lean text."""

    function: FunctionType
    term: Term
    text: str


class Translation:
    """The functions that are translated so far, each after those that it calls."""

    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self._started: set[str] = set()

    def function(self, f: Any) -> Term:
        """The term for a primitive, or for a function, which is translated if need be."""
        if f in PRIMITIVES:
            return primitive(f)
        need(inspect.isfunction(f) and not vars(f), f"a call of {getattr(f, '__name__', f)}")
        name = f"{f.__module__.split('.')[:2][-1]}.{f.__name__}"  # as in spec.kendall
        if name not in self._started:
            self._started.add(name)
            self.definitions[name] = self._define(f, name)
        need(name in self.definitions, f"{name} calls itself")
        need(self.definitions[name].function is f, f"two functions are named {name}")
        return self.definitions[name].term

    def _define(self, f: FunctionType, name: str) -> Definition:
        code = f.__code__
        with _at(f, code.co_firstlineno):
            need(Path(code.co_filename).is_file(), "a function without a source file")
            tree = ast.parse(Path(code.co_filename).read_bytes())
            compiled = compile(tree, code.co_filename, "exec", dont_inherit=True)
            need(code in compiled.co_consts, "the function is not the one at the top of its file")
            nodes = [node for node in tree.body if node.lineno == code.co_firstlineno]
            if not (nodes and isinstance(nodes[0], ast.FunctionDef)):
                raise Refused("a function that is not a plain `def`")
            hints, names = get_type_hints(f), [*inspect.signature(f).parameters, "return"]
            need(hints.keys() >= set(names), "a missing annotation")
            t = of("Callable", *(annotated(hints[name]) for name in names))
            head = f"def {name}" + " {T : Type} [Py.Outcome T]" * t.mentions("T")
            return Definition(f, Term(name, t), "\n".join(Scope(self, f).define(nodes[0], head, t)))


@contextmanager
def _at(f: FunctionType, line: int) -> Iterator[None]:
    """Give the place of a refusal, unless an inner one is known."""
    try:
        yield
    except (Refused, NameError) as refusal:  # an annotation may hold a name that is not defined
        if refusal.__cause__:
            raise
        place = f"{f.__code__.co_filename}, line {line}"
        raise Refused(f"{place}: cannot translate {f.__name__}: {refusal}") from refusal


def _names(node: ast.AST) -> list[str]:
    return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]


def _assigned(statements: list[ast.stmt]) -> Iterator[tuple[str, bool]]:
    """Each name that is assigned, and whether in place. Those in a loop come twice."""
    for statement in statements:
        match statement:
            case ast.Assign([target]) | ast.AnnAssign(target) | ast.AugAssign(target):
                if isinstance(target, ast.Subscript):
                    yield from ((name, True) for name in _names(target.value))
                else:
                    yield from ((name, False) for name in _names(target))
            case ast.FunctionDef(name):
                yield name, False
            case ast.If(_, body):
                yield from _assigned(body)
            case ast.While(_, body):
                yield from _assigned(body * 2)
            case ast.For(target, _, body):
                yield from _assigned([ast.Assign([target], target), *body] * 2)


@dataclass
class Scope:
    """The local names at one point of a function. A name whose type is None cannot be read."""

    translation: Translation
    source: FunctionType
    names: dict[str, Type | None] = field(default_factory=dict)
    changing: frozenset[str] = frozenset()
    arrays: frozenset[str] = frozenset()  # the lists that are changed in place

    def inner(self, *hidden: str) -> "Scope":
        """The scope of code that may run many times, and so may read no iterator (rule 1)."""
        names = {n: t if t and not t.mentions("Iterable") else None for n, t in self.names.items()}
        return replace(self, names=names | dict.fromkeys(hidden))

    # Statements

    def define(self, node: ast.FunctionDef, head: str, t: Type) -> list[str]:
        """The lines of a function, after its `head`. This scope becomes that of its body."""
        a, body = node.args, node.body[ast.get_docstring(node) is not None :]
        need(not (node.decorator_list or a.vararg or a.kwarg or a.posonlyargs), "this signature")
        scoping = ast.Yield | ast.YieldFrom | ast.NamedExpr  # these count even where they never run
        need(not any(isinstance(inner, scoping) for inner in ast.walk(node)), "`yield` or `:=`")
        parameters, assigned = [p.arg for p in a.args + a.kwonlyargs], list(_assigned(body))
        times = Counter([*parameters, *(name for name, _ in assigned)])
        self.changing = frozenset(name for name in times if times[name] > 1)
        self.arrays = frozenset(name for name, in_place in assigned if in_place)
        self.names |= dict.fromkeys(times)
        for name, part in zip(parameters, t.parts[:-1], strict=True):
            head += f" ({self.bind(ast.Name(name), part)} : {lean(part)})"
        last = body.pop() if body and isinstance(body[-1], ast.Return) else node
        lines = self.block(body)
        with _at(self.source, last.lineno):
            result = self.typed(getattr(last, "value", None) or ast.Constant(None), t.parts[-1])
        return [f"{head} : Option {lean(t.parts[-1])} := do", *lines, f"  pure {result}"]

    def block(self, statements: list[ast.stmt]) -> list[str]:
        """The lines of some statements, indented."""
        lines = []
        for statement in statements:
            with _at(self.source, statement.lineno):
                lines += self.statement(statement)
        return [f"  {line}" for line in lines]

    def statement(self, s: ast.stmt) -> list[str]:
        """The lines of one statement. To assign a name again is to shadow it."""
        match s:
            case ast.If(test, [*before, ast.Raise()], []):
                plain = all(isinstance(b, ast.Assign) and len(b.targets) == 1 for b in before)
                need(plain, "a statement before `raise` that is not an assignment")
                return [f"Py.refuse_if {self.condition(test)}"]
            case ast.Assign([ast.Subscript(ast.Name() as array, place)], value):
                xs, i = self.term(array), self.typed(place, INT)
                x = convert(self.kept(value), item(xs, "list"))
                return [f"let {xs.code} ← Py.store {xs.code} {i} {x}"]
            case ast.AugAssign(target, op, value):
                need(self.term(target).type in NUMBERS, "an augmented assignment to a container")
                return self.statement(ast.Assign([target], ast.BinOp(target, op, value)))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                term = self.kept(value)
                t = self.hint(s.annotation) if isinstance(s, ast.AnnAssign) else term.type
                t = self.names.get(getattr(target, "id", "")) or t
                fresh = isinstance(value, ast.List | ast.ListComp | ast.BinOp)  # a new object
                pattern = self.bind(target, t, fresh=fresh)
                return [f"let {pattern} : {lean(t)} := {convert(term, t)}"]
            case ast.Expr(ast.Call() as value):
                return [f"let _ := {self.typed(value, NONE)}"]
            case ast.FunctionDef(name, ast.arguments(args=args, kwonlyargs=[], defaults=[])):
                t = of("Callable", *(self.hint(p.annotation) for p in args), self.hint(s.returns))
                inner = self.inner(*self.changing)  # rule 2
                return inner.define(s, f"let {self.bind(ast.Name(name), t)}", t)
            case ast.While(test, body, []):
                state, inner = self.state(s), self.inner()
                again = f"(fun {state} => do pure {inner.condition(test)})"
                head = f"Py.loop {again} (fun {state} => do"
                return [f"let {state} ← {head}", *inner.block(body), f"  pure {state}) {state}"]
            case ast.For(target, source, body, []):
                need(not any(map(self.names.get, _names(target))), "a loop over a name in use")
                xs, state, inner = self.kept(source), self.state(s), self.inner()
                head = f"List.foldlM (fun {state} {inner.bind(target, item(xs, *ITERABLES))} => do"
                end = f"  pure {state}) {state} {xs.code}"
                return [f"let {state} ← {head}", *inner.block(body), end]
        raise Refused(f"this {type(s).__name__} statement")

    def state(self, s: ast.stmt) -> str:
        """The tuple of the names that a loop may change. Its new names are lost after it."""
        names = sorted({name for name, _ in _assigned([s]) if self.names[name]})
        need(all(self.inner().names[name] for name in names), "an iterator that is assigned again")
        return f"({', '.join(self.term(ast.Name(name)).code for name in names)})"

    def bind(self, target: ast.expr, t: Type, *, fresh: bool = False) -> str:
        """Give types to the names in a target, and return its pattern."""
        match target:
            case ast.Tuple(targets) if t.kind == "Product" and len(targets) == len(t.parts):
                return f"({', '.join(map(self.bind, targets, t.parts))})"
            case ast.Name("_"):
                return "_"
            case ast.Name(name) if name.isascii():
                need(self.names[name] in (None, t), f"a second type for {name}")
                need(fresh or name not in self.arrays, f"a change to {name}, which may be shared")
                self.names[name] = t
                return f"{name}'"  # no name of Python's has a prime, so none of Lean's is hidden
        raise Refused(f"an assignment of {t} to {ast.unparse(target)}")

    def kept(self, node: ast.expr) -> Term:
        """A value that outlives its statement (rules 2 and 3)."""
        term, read = self.term(node), set(_names(node))
        lazy = term.type.mentions("Iterable", "Callable")
        need(not (lazy and read & self.changing), "an iterator or a function that may change")
        need(not (term.type.mentions("list", "Sequence") and read & self.arrays), "a shared list")
        return term

    def hint(self, node: ast.expr | None) -> Type:
        """The type that a local annotation declares. Unlike Python, the translator checks it."""
        if node is None:
            raise Refused("a missing annotation")
        need(self.names.keys().isdisjoint(_names(node)), "a local name in an annotation")
        return annotated(eval(ast.unparse(node), self.source.__globals__))

    # Expressions

    def outer(self, node: ast.expr) -> Any:
        """The object that a global name stands for, or `_LOCAL` if the node is no such name."""
        match node:
            case ast.Name(name) if name not in self.names:
                return self.source.__globals__.get(name, getattr(builtins, name, ...))
            case ast.Attribute(owner, name):
                found = self.outer(owner)
                if inspect.ismodule(found) or found is Ranking or found is Optima:
                    return getattr(found, name, ...)
        return _LOCAL

    def typed(self, node: ast.expr, want: Type) -> str:
        """The text of an expression where a value of this type is wanted."""
        return convert(self.term(node), want)

    def condition(self, node: ast.expr) -> str:
        """The text of a test: a bool, or an int, which is true unless it is 0."""
        term = self.term(node)
        if term.type == INT:
            return comparison(term, ast.NotEq(), constant(0))
        return convert(term, BOOL)

    def term(self, node: ast.expr) -> Term:
        """An expression."""
        if callable(found := self.outer(node)):
            term = self.translation.function(found)
            need(not inspect.getfullargspec(found).kwonlyargs, "keywords of a function as a value")
            return term
        if found is not _LOCAL:
            return constant(found)
        match node:
            case ast.Constant(value):
                return constant(value)
            case ast.Name(name):
                if (t := self.names[name]) is None:
                    raise Refused(f"{name} may be unbound, changed or used up here")
                self.names[name] = None if t.mentions("Iterable") else t  # rule 1
                return Term(f"{name}'", t)
            case ast.UnaryOp(ast.Not(), x):
                return Term(f"(!{self.condition(x)})", BOOL)
            case ast.UnaryOp(ast.USub(), x):
                return operation(constant(0), ast.Sub(), self.term(x))
            case ast.BinOp(x, op, y):
                return operation(self.term(x), op, self.term(y))
            case ast.BoolOp(op, operands):  # all are evaluated: at worst, that gives `none`
                sign = " && " if isinstance(op, ast.And) else " || "
                return Term(f"({sign.join(self.typed(x, BOOL) for x in operands)})", BOOL)
            case ast.Compare(left, ops, rights):
                terms = [self.term(x) for x in [left, *rights]]
                return Term(f"({' && '.join(map(comparison, terms, ops, terms[1:]))})", BOOL)
            case ast.IfExp(test, x, y):
                code, terms = self.condition(test), [self.term(x), self.term(y)]
                t = common(*(term.type for term in terms))
                yes, no = (f"(do pure {convert(term, t)})" for term in terms)
                return Term(f"(← (ite {code} {yes} {no} : Option {lean(t)}))", t)
            case ast.Tuple([_, _, *_] as xs) if not any(isinstance(x, ast.Starred) for x in xs):
                codes, types = zip(*map(self.term, xs), strict=True)
                return Term(f"({', '.join(codes)})", of("Product", *types))
            case ast.List(xs) | ast.Tuple(xs) | ast.Set(xs) if xs:
                parts = [self.displayed(x) for x in xs]
                t = common(*(part.type for part in parts))
                return _container(node, Term(f"({' ++ '.join(convert(p, t) for p in parts)})", t))
            case ast.ListComp(x, loops) | ast.SetComp(x, loops) | ast.GeneratorExp(x, loops):
                return _container(node, self.comprehension(x, loops, isinstance(node, ast.SetComp)))
            case ast.DictComp(key, x, loops):
                return builtin("dict", [self.comprehension(ast.Tuple([key, x]), loops, False)], {})
            case ast.Subscript(x, place):
                return self.subscript(self.term(x), place)
            case ast.Attribute(x, name):
                return self.attribute(self.term(x), name)
            case ast.Call(f, positional, keywords):
                given = [self.term(x) for x in positional]
                return self.called(f, given, {k.arg or "**": self.term(k.value) for k in keywords})
        raise Refused(f"this {type(node).__name__} expression")

    def displayed(self, node: ast.expr) -> Term:
        """An entry `x` or `*xs` of a display, as a list."""
        if isinstance(node, ast.Starred):
            return builtin("list", [self.term(node.value)], {})
        term = self.term(node)
        return Term(f"[{term.code}]", of("list", term.type))

    def comprehension(self, x: ast.expr, loops: list[ast.comprehension], to_set: bool) -> Term:
        """The list of the values of x. A set has no order, so only a set can be made from it.

        Each loop fills the hole `{}` in the text of the one before, and leaves a hole itself.
        """
        own = [name for loop in loops for name in _names(loop.target)]
        need(len(set(own) - {"_"}) == len(own) - own.count("_"), "a name that is bound twice")
        need(not any(loop.is_async for loop in loops), "`async`")
        source, inner, code = self.term(loops[0].iter), self.inner(*own), "{}"
        for i, loop in enumerate(loops):
            source = inner.term(loop.iter) if i else source
            pattern = inner.bind(loop.target, item(source, *ITERABLES, *["set"] * to_set))
            xs = source.code
            for test in loop.ifs:
                xs = f"(← Py.filter (fun {pattern} => do pure {inner.condition(test)}) {xs})"
            step = f"(← Py.map (fun {pattern} => do pure {{}}) {xs})"
            code = code.format(step if loop is loops[-1] else f"(List.flatten {step})")
        term = inner.term(x)
        return Term(code.format(term.code), of("list", term.type))

    def subscript(self, x: Term, place: ast.expr) -> Term:
        """`x[place]`."""
        if x.type == RELATION:
            return call(primitive(Relation.__getitem__), [x, self.term(place)])
        if x.type.kind == "dict":
            need(comparable(item(x, "dict")), f"a key of {x.type}")
            key = self.typed(place, item(x, "dict"))
            return Term(f"(← List.lookup {key} {x.code})", x.type.parts[1])
        t = item(x, *SEQUENCES)
        if isinstance(place, ast.Slice):
            need(place.step is None, "a slice with a step")
            ends = (place.lower, place.upper)
            low, high = (f"(some {self.typed(end, INT)})" if end else "none" for end in ends)
            return Term(f"(Py.slice {x.code} {low} {high})", x.type)
        return Term(f"(← Py.index {x.code} {self.typed(place, INT)})", t)

    def attribute(self, x: Term, name: str) -> Term:
        """A property of x, or a method that is bound to it."""
        member: Any = vars(CLASSES.get(x.type.kind, object)).get(name)
        f = getattr(member, "fget", member)
        need(f in PRIMITIVES, f"{x.type}.{name}")
        return (apply if f is member else call)(primitive(f), [x])

    def called(self, node: ast.expr, given: list[Term], named: dict[str, Term]) -> Term:
        """A call. Lean gets every argument, defaults too, in the order of the signature."""
        f: Callable[..., object] = self.outer(node)
        if not callable(f):
            need(not named, "keywords in the call of a local function")
            return call(self.term(node), given)
        if f in BUILTINS:
            return builtin(BUILTINS[f], given, named)
        function, signature = self.translation.function(f), inspect.signature(f)
        try:
            bound = signature.bind(*given, **named).arguments
        except TypeError as error:
            raise Refused(str(error)) from None
        parameters = signature.parameters.values()
        return call(function, [bound.get(p.name) or constant(p.default) for p in parameters])


def _container(node: ast.expr, items: Term) -> Term:
    """The container that a display or a comprehension makes of a list of items."""
    t = item(items, "list")
    if isinstance(node, ast.Set | ast.SetComp):
        need(comparable(t), f"a set of {t}")
        return Term(f"(List.eraseDups {items.code})", of("set", t))
    kinds: dict[type, str] = {ast.Tuple: "tuple", ast.GeneratorExp: "Iterable"}
    return Term(items.code, of(kinds.get(type(node), "list"), t))
