"""Writes docs/api.md from the public names and their docstrings: `python -m tests.api_page`."""

import dataclasses
import importlib
import inspect
import textwrap
from functools import cached_property
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MODULES = (
    "exactrank",
    "exactrank.oracle",
    "exactrank.learn",
    "exactrank.formats",
    "exactrank_proofs",
)
SCIKIT_LEARN_METHODS = ("get_params", "set_params", "fit", "predict", "predict_proba", "score")
NOT_CONSTRUCTED = (  # by users: these are results, or have named constructors
    *("Ranking", "Optima", "KemenyResult", "Report", "Counterexample"),
    *("Evaluation", "TopLabels", "Claim", "Decision", "Result"),
)
OPERATORS = {
    "__len__": "len(x)",
    "__iter__": "iter(x)",
    "__contains__": "y in x",
    "__getitem__": "x[key]",
    "__ge__": "x >= y",
}
HEAD = """\
<!-- Generated from the docstrings by: python -m tests.api_page -->

# API reference

These names, imported from these five modules, are the public interface. A program that uses them
keeps working in later releases. Submodules and names that start with an underscore are internal.
`help(name)` has the full text and the types.

Estimators have scikit-learn's methods, with `fit(X, y, sample_weight=None, *, classes=None)`.
Classes shown without arguments are for reading, not for constructing or subclassing.
"""


def summary(thing):
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())


def signature(function):
    def spelled(parameter):
        plain = parameter.replace(annotation=parameter.empty)
        return plain.replace(default=Default()) if is_opaque(plain.default) else plain

    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([spelled(p) for p in parameters if p.name != "self"]))


def is_opaque(default):
    return default is not inspect.Parameter.empty and "<" in repr(default)


class Default:
    """Stands for a default that has no spelling as code."""

    def __repr__(self):
        return "..."


def item(call, text, indent=""):
    line = f"- `{call}`: {text}" if text else f"- `{call}`"
    return textwrap.fill(
        line,
        100,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("exactrank")]
    names = list(dict.fromkeys(name for base in ours for name in vars(base)))
    fields = [f.name for f in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    fields = list(getattr(cls, "_fields", fields))
    brief = [name for name in fields if name[0] != "_" and cls.__name__ in NOT_CONSTRUCTED]
    for name in names:
        if name.startswith("_") or name in fields:
            continue
        member = getattr(cls, name)
        if name not in vars(cls) and "get_params" in names and name in SCIKIT_LEARN_METHODS:
            brief.append(name)
        elif isinstance(member, property | cached_property):
            yield item(f".{name}", summary(member), "  ")
        elif callable(member):
            yield item(f".{name}{signature(member)}", summary(member), "  ")
    others = [*(f".{name}" for name in brief), *(OPERATORS[n] for n in names if n in OPERATORS)]
    if others:
        yield item("`, `".join(others), "", "  ")


def entries(name, thing):
    if not callable(thing):
        yield item(name, f"A {type(thing).__name__} of every `{type(thing[0]).__name__}`.")
    elif not inspect.isclass(thing):
        yield item(name + signature(thing), summary(thing))
    else:
        built = name not in NOT_CONSTRUCTED and not issubclass(thing, Exception)
        yield item(name + (signature(thing) if built else ""), summary(thing))
        yield from members(thing)


def page():
    lines = [HEAD]
    for module in map(importlib.import_module, MODULES):
        lines += [f"## `{module.__name__}`", "", summary(module), ""]
        for name in module.__all__:
            lines += entries(name, getattr(module, name))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
