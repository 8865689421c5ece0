"""Every function of an `Implementation`, held to its definition on awkward numbers."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise, permutations
from numbers import Number, Rational
from random import Random
from textwrap import shorten
from typing import Any

from exactrank import Distribution, LimitError, Optima, Ranking, Relation, spec
from exactrank.errors import shown
from exactrank_proofs.claims import inputs, second
from exactrank_proofs.claims.statement import Cases, Refuted, claim
from exactrank_proofs.implementation import Implementation

SPOT_SIZES = (1, 3, 4, 5, 6, 7, 9, 12, 33, 70, 300, 2000)

# The functions, their inputs, and the most labels that they are given.
FUNCTIONS: list[tuple[str, Callable[[Random, int], inputs.Inputs], int]] = [
    ("spearman footrule kendall cayley hamming zero_one", inputs.pairs_of_rankings, 2000),
    ("ulam", inputs.pairs_of_rankings, 300),
    ("position_error normalized_position_error", inputs.places, 2000),
    ("top_k", inputs.cutoffs, 2000),
    ("weighted_position_error", inputs.weights, 300),
    ("search_cost", inputs.costs, 300),
    ("first_target_error last_target_error", inputs.sets_of_targets, 300),
    ("expected_loss", inputs.risks, 70),
    ("risk_minimizers", inputs.losses, 6),
    ("marginals top_label_distribution", inputs.profiles, 33),
    ("relation_from_pairs", inputs.duels, 12),
    ("plackett_luce", inputs.models, 12),
    ("weighted_votes weighted_voting hard_votes copeland margin", inputs.relations, 70),
    ("is_strictly_transitive coupling_system", inputs.relations, 12),
    ("couple ric_p", inputs.fewer_relations, 12),
    ("kendall_risk", inputs.predictions, 70),
    ("kemeny", inputs.fewer_relations, 9),
    ("sort_by_probability", inputs.probabilities, 300),
    ("sort_by_probability_over_cost", inputs.priced, 300),
    ("condition", inputs.exclusions, 300),
    ("iterated_choice", inputs.choices, 70),
]
NEED_TWO_LABELS = ("normalized_position_error", "margin", "relation_from_pairs", "condition")


def _observe_model(code: Implementation, weights: Mapping[int, Fraction]) -> object:
    model = code.plackett_luce(weights)
    return model.probability(Ranking.from_order(sorted(weights))), model.marginals()


def _definition(name: str, function: object, m: int) -> Callable[..., object]:
    """The one in `spec`, unless that is missing, is too slow or is the code under check."""
    plain, own = getattr(spec, name, None), getattr(Implementation, name)
    found: Callable[..., object] = own if plain in (None, function) else plain
    if hasattr(second, name) and (plain in (None, own, function) or m > 4):
        found = getattr(second, name)
    return partial(found, max_labels=m) if found is spec.iterated_choice else found


def _plain(value: object) -> object:
    """A result as built-in values, so that it is not asked whether it is equal."""
    if isinstance(value, Relation):
        return {pair: _plain(value[pair]) for pair in permutations(value.labels, 2)}
    if isinstance(value, Distribution | Mapping):
        return {key: _plain(x) for key, x in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Number) and not isinstance(value, Rational):
        raise TypeError(f"the {type(value).__name__} {value} is not an exact number")
    return value


def _agree(found: Any, expected: object) -> bool:
    """Equality. Optima may be too many to list, and then their count and a sample must agree."""
    if not isinstance(expected, Optima):
        return bool(_plain(found) == _plain(expected))
    most = 121 if len(expected.labels) <= 5 else 10
    some, wanted = list(islice(found, most)), list(islice(expected, most))
    order = wanted[0].order
    swaps = islice(enumerate(pairwise(order)), 0, None, 1 + len(order) // 20)
    near = (Ranking.from_order((*order[:i], b, a, *order[i + 2 :])) for i, (a, b) in swaps)
    return (
        (found.count, len(some), len(set(some))) == (expected.count, len(wanted), len(wanted))
        and all(ranking in expected for ranking in some)
        and all((r in found) == (r in expected) for r in (*wanted, *near))
    )


def compare(code: Implementation, name: str, m: int) -> Cases:
    """Hold one function to its definition, on its inputs of m labels."""
    [(draw, most)] = [(draw, most) for names, draw, most in FUNCTIONS if name in names.split()]
    if m > most or (m == 1 and name in NEED_TWO_LABELS):
        return
    function: Callable[..., object] = getattr(code, name)
    definition = _definition(name, function, m)
    if name == "plackett_luce":
        function = partial(_observe_model, code)
    for arguments in draw(Random(m), m):
        plain = [x for x in arguments if not isinstance(x, inputs.Keyword)]
        keywords = dict(x for x in arguments if isinstance(x, inputs.Keyword))
        expected = definition(*plain, **keywords)
        try:
            if _agree(found := function(*plain, **keywords), expected):
                yield
                continue
        except Exception as error:  # a wrong implementation may raise anything
            if isinstance(error, LimitError) and m > 7:
                return
            found = f"{type(error).__name__}: {error}"
        call, found, expected = (shorten(shown(x), 400) for x in (arguments, found, expected))
        raise Refuted(f"{name} gives {found}, and by definition {expected}, for {call}")


@claim("definitions", "`exactrank.spec`", "sampled", range(2, 8), spot_sizes=SPOT_SIZES)
def definitions(code: Implementation, m: int) -> Cases:
    """Each function that the other claims use agrees with its definition, and returns no float.

    The inputs are seeded, and have draws, zeros, ones, thirds, sevenths, margins of 10⁻⁶⁰, and
    labels other than 0, ..., m − 1. Whatever `--max-m` is, they go from one label up to 9 for
    `kemeny`, 6 for `risk_minimizers`, and from 12 to 2,000 for the others; past 7, code may decline
    by raising `LimitError`. No function is compared with itself: where `spec` is too slow, has no
    function, or is the library's only code, a second plain definition stands in.
    """
    for field in fields(code):
        yield from compare(code, field.name, m)
