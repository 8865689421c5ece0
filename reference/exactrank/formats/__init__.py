"""Reading data sets (ARFF, CSV), ballots (PrefLib, CSV) and orders such as `a>b>c`."""

from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactrank.ballots import Ballot, Profile
    from exactrank.consensus.tally import ballot_distribution, ballot_relation
    from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
    from exactrank.formats.ballot_files import read_ballots
    from exactrank.formats.dataset_files import read_dataset, read_queries
    from exactrank.formats.orders import parse_order
    from exactrank.formats.preferences import parse_preferences

__all__ = [
    "Attribute",
    "Ballot",
    "Classes",
    "Dataset",
    "Features",
    "Preferences",
    "Profile",
    "ballot_distribution",
    "ballot_relation",
    "parse_order",
    "parse_preferences",
    "read_ballots",
    "read_dataset",
    "read_queries",
]

# Names load on first use, so that the oracle's server, which needs none, starts without numpy.
_MODULES = ("ballot_files", "ballots", "dataset", "dataset_files", "orders", "preferences")

if not TYPE_CHECKING:  # or a misspelt name would pass the type checker

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
        modules = chain(modules, map(import_module, ["exactrank.consensus.tally"]))
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
