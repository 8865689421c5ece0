"""Writes docs/api.md from the public docstrings: `python -m tests.tools.api_page`."""

import ast
import dataclasses
import importlib
import inspect
import re
import sys
import textwrap
import typing
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
MODULES = (
    "exactrank",
    "exactrank.spec",
    "exactrank.oracle",
    "exactrank.learn",
    "exactrank.formats",
    "exactrank.consensus",
    "exactrank_proofs",
)
SCIKIT_LEARN_METHODS = ("get_params", "set_params", "fit", "predict", "predict_proba", "score")
NOT_CONSTRUCTED = (  # by users: these are results, or have named constructors
    *("Ranking", "Optima", "KemenyResult", "Report", "Counterexample"),
    *("Consensus", "Stability", "Evaluation", "TopLabels", "Claim", "Decision", "Result"),
)
OPERATORS = {
    "__len__": "len(x)",
    "__iter__": "iter(x)",
    "__contains__": "y in x",
    "__getitem__": "x[key]",
    "__ge__": "x >= y",
}
HEAD = """\
<!-- Generated from the docstrings by: python -m tests.tools.api_page -->

# API reference

These names, imported from these modules, are the public interface. A program that uses them
keeps working in later releases. Submodules and names that start with an underscore are internal.
`help(name)` has the full text.

In the types, `L` and `K` are labels, and `T` is an outcome. `Exact` is `int | Fraction`. `S` is
`Fraction`, unless the numbers are SymPy's symbols, `Sym`.

Estimators have scikit-learn's methods, with `fit(X, y, sample_weight=None, *, classes=None)`.
Classes shown without arguments are for reading, not for constructing or subclassing.
"""


def summary(thing):
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())


@cache
def syntax(thing):
    """The source has the types as they were written, with their short names."""
    if inspect.isclass(thing):  # whose `__module__` is its public package, and not its file
        return next(
            node
            for name, module in list(sys.modules.items())
            if name.startswith("exactrank") and vars(module).get(thing.__name__) is thing
            for node in ast.parse(inspect.getsource(module)).body
            if isinstance(node, ast.ClassDef) and node.name == thing.__name__
        )
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def signatures(function, *, returns=True):
    """One for each overload."""
    for overload in typing.get_overloads(function) or [function]:
        node = syntax.__wrapped__(overload)
        node.args.args = [a for a in node.args.args if a.arg not in ("self", "cls")]
        for defaults in (node.args.defaults, node.args.kw_defaults):
            defaults[:] = [value_of(default, overload) for default in defaults]
        result = f" -> {ast.unparse(node.returns)}" if returns else ""
        yield re.sub(r"'(\w+\[[^']*)'", r"\1", f"({ast.unparse(node.args)}){result}")


def value_of(default, function):
    """A default that is the name of a number or a text shows as its value."""
    value = inspect.unwrap(function).__globals__.get(getattr(default, "id", None))
    return ast.Constant(value) if isinstance(value, int | float | str) else default


def fields(cls):
    """The public fields of a dataclass or named tuple, with their types and defaults."""
    if not (dataclasses.is_dataclass(cls) or hasattr(cls, "_fields") or typing.is_typeddict(cls)):
        return {}
    return {
        node.target.id: ast.unparse(node)
        for base in reversed(our_bases(cls))
        for node in syntax(base).body
        if isinstance(node, ast.AnnAssign) and node.target.id[0] != "_"
        if "ClassVar" not in ast.unparse(node.annotation)
    }


def our_bases(cls):
    return [base for base in cls.__mro__ if base.__module__.startswith("exactrank")]


def calls(name, forms):
    return "` or `".join(name + signature for signature in forms)


def item(call, text, indent=""):
    return indent + (f"- `{call}`: {text}" if text else f"- `{call}`")


def members(cls, described):
    """An inherited member that has been `described` above is only named."""
    names = list(dict.fromkeys(name for base in our_bases(cls) for name in vars(base)))
    brief = list(fields(cls).values()) if constructors(cls) == [""] else []
    for name in names:
        if name.startswith("_") or name in fields(cls):
            continue
        member = getattr(cls, name)
        if (name not in vars(cls) and "get_params" in names and name in SCIKIT_LEARN_METHODS) or (
            name not in vars(cls) and (name, summary(member)) in described
        ):
            brief.append(name)
        elif isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            yield item(f".{name}: {ast.unparse(syntax(getter).returns)}", summary(member), "  ")
        elif inspect.isroutine(member):
            yield item(calls(f".{name}", signatures(member)), summary(member), "  ")
        described.add((name, summary(member)))
    others = [*(f".{name}" for name in brief), *(OPERATORS[n] for n in names if n in OPERATORS)]
    if others:
        yield item("`, `".join(others), "", "  ")


def constructors(cls):
    if cls.__name__ in NOT_CONSTRUCTED or issubclass(cls, Exception):
        return [""]
    if fields(cls) and not typing.is_typeddict(cls):
        return [f"({', '.join(fields(cls).values())})"]
    if getattr(cls, "_is_protocol", False) or typing.is_typeddict(cls):
        return [""]
    return ["()"] if cls.__init__ is object.__init__ else signatures(cls.__init__, returns=False)


def entries(name, thing, described):
    if inspect.ismodule(thing):
        yield item(name, f"The module `{thing.__name__}`, below.")
    elif inspect.isclass(thing):
        yield item(calls(name, constructors(thing)), summary(thing))
        yield from members(thing, described)
    elif inspect.isroutine(thing):
        yield item(calls(name, signatures(thing)), summary(thing))
    elif isinstance(thing, Mapping):
        yield item(name, f"A mapping with the keys {', '.join(f'`{key}`' for key in thing)}.")
    elif isinstance(thing, tuple):
        yield item(name, f"A tuple of every `{type(thing[0]).__name__}`.")
    else:
        yield item(name, f"The type `{str(thing).replace('typing.', '')}`.")


def page():
    lines, shown, described = [HEAD], [], set()
    for module in map(importlib.import_module, MODULES):
        lines += [f"## `{module.__name__}`", "", summary(module), ""]
        again = [name for name in module.__all__ if getattr(module, name) in shown]
        for name in module.__all__:
            if name not in again:
                lines += entries(name, getattr(module, name), described)
                shown.append(getattr(module, name))
        if again:
            lines.append(item("`, `".join(again), "The same as above."))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
